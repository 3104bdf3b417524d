import pytest

from duotrack.capture.inputs import open_input
from duotrack.gui import notices, theme
from duotrack.gui.main_window import MainWindow
from duotrack.pipeline.warming import warm_up_once
from tests.support.driving import drag, until
from tests.support.synthetic import truth, write_clip
from tracker_core import DEFAULT_TRACKER


@pytest.fixture
def sounds(monkeypatch):
    played = []
    monkeypatch.setattr(notices, "play_sound", lambda: played.append(1))
    return played


@pytest.fixture
def window(qtbot, qapp, sounds):
    warm_up_once(DEFAULT_TRACKER)
    window = MainWindow()
    qtbot.addWidget(window, before_close_func=MainWindow.shut_down)
    window.resize(1366, 768)
    window.show()
    yield window
    if theme.line() != 2:
        theme.apply_theme(qapp)


@pytest.fixture(scope="session")
def clip_files(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip"))


@pytest.fixture
def tracking(qtbot, window, clip_files):
    """The window, paused on the first frame of a clip with one target drawn."""
    window.opener.open(open_input(clip_files))
    until(qtbot, window, lambda step: step.pair.index == 0)
    drag(qtbot, window.cameras.views[0], truth(0))
    until(qtbot, window, lambda step: step.results)
    return window
