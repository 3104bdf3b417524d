import threading

import av
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from duotrack.capture.inputs import open_input
from duotrack.evaluation.dataset import load_dataset
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.export import FrameRange
from duotrack.gui.menus import exports as export_control
from duotrack.gui.menus.exports import ExportControl
from duotrack.model.choice import TrackerChoice
from tests.support.synthetic import truth, write_clip


@pytest.fixture
def controller(qtbot, tmp_path_factory):
    qtbot.addWidget(window := QWidget())
    controller = Controller(window, TrackerChoice())
    controller.exports = ExportControl(controller, window, lambda: "White hot")
    assert not any(action.isEnabled() for action in controller.exports.actions)
    controller.open(open_input(write_clip(tmp_path_factory.mktemp("clip"), 20)))
    qtbot.waitUntil(lambda: controller.step is not None)
    controller.track(truth(0))
    controller.station.play()
    qtbot.waitUntil(lambda: controller.step.pair.index == 19 and 1 in controller.step.results, timeout=200_000)
    yield controller
    controller.close()


def begin(controller, action, path):
    getattr(controller.exports, action).trigger()
    controller.exports.dialog.path.setText(str(path))
    return controller.exports.dialog


def press(qtbot, dialog):
    qtbot.mouseClick(dialog.start_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: bool(dialog.message.text()), timeout=60_000)
    return dialog.message.text()


def test_each_export_writes_the_chosen_frames(qtbot, controller, tmp_path):
    for action in ("video", "picture", "table", "dataset"):
        dialog = begin(controller, action, tmp_path / "out")
        if frames := dialog.findChild(FrameRange):
            frames.first.setValue(5)
        assert press(qtbot, dialog).startswith("Saved")
    with av.open(str(tmp_path / "out.mp4")) as video:
        assert video.streams.video[0].frames == 15
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 21
    assert [case.frames for case in load_dataset(tmp_path / "out").cases] == [15]


def test_a_file_is_replaced_only_after_asking_and_a_folder_never(qtbot, controller, tmp_path):
    (mine := tmp_path / "out.csv").write_text("mine")
    assert "not an empty folder" in press(qtbot, begin(controller, "dataset", tmp_path))
    dialog = begin(controller, "table", tmp_path / "out")
    assert "already exists" in press(qtbot, dialog)
    assert (mine.read_text(), dialog.start_button.text()) == ("mine", "Replace")
    assert press(qtbot, dialog).startswith("Saved")
    assert mine.read_text().startswith("frame,")


@pytest.mark.parametrize("how", ["cancel", "close the clip"])
def test_stopping_leaves_no_file_and_no_thread(qtbot, controller, tmp_path, monkeypatch, how):
    under_way, export_video = threading.Event(), export_control.export_video

    def endless(*arguments, progress, **options):
        def stall(done, total):
            under_way.set()
            while not threading.Event().wait(0.01):
                progress(done, total)

        export_video(*arguments, progress=stall, **options)

    monkeypatch.setattr(export_control, "export_video", endless)
    dialog = begin(controller, "video", tmp_path / "out")
    dialog.start_button.click()
    qtbot.waitUntil(under_way.is_set, timeout=60_000)
    assert list(tmp_path.iterdir())
    dialog.close_button.click() if how == "cancel" else controller.close()
    qtbot.waitUntil(lambda: controller.exports.dialog is None)
    assert not list(tmp_path.iterdir())
    assert "export" not in [thread.name for thread in threading.enumerate()]
