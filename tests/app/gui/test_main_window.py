import subprocess
import sys

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from duotrack.capture.files.demo import DEMO_ADDRESSES
from duotrack.capture.inputs import open_input
from duotrack.capture.live.rig import LiveRig
from duotrack.gui.dialogs.connect import ConnectDialog
from duotrack.model.frames import Role
from duotrack.model.spec import SourceSpec
from duotrack.storage.user.settings import load_settings, settings_path
from tests.support.driving import LEFT, drag, until
from tests.support.synthetic import FakeCamera, fake_rig, is_near, truth, write_clip


def test_drop_a_clip_drag_a_box_and_see_it_follow(qtbot, window, tmp_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in reversed(write_clip(tmp_path))])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    until(qtbot, window, lambda step: step.pair.images[Role.THERMAL].dtype == np.uint16)
    replay = window.controller.replay
    assert not replay.playing
    drag(qtbot, window.cameras.views[Role.THERMAL], truth(0))
    window.timeline.play.trigger()
    until(qtbot, window, lambda step: step.pair.index == 49)
    assert all(is_near(view.marks[0].box, truth(49 / 25)) for view in window.cameras.views)
    until(qtbot, window, lambda _: len(window.timeline.plot.curves[0].yData) == 50)
    assert np.allclose(sum(curve.yData for curve in window.timeline.plot.curves), 1)

    window.saving.save_log(tmp_path / "played.csv")
    window.timeline.slider.setValue(20)
    until(qtbot, window, lambda step: step.pair.index == 20 and is_near(step.results[1].box, truth(0.8)))
    window.timeline.slider.setValue(0)
    until(qtbot, window, lambda step: step.pair.index == 0)
    drag(qtbot, window.cameras.views[Role.THERMAL], truth(0))
    window.timeline.slider.setValue(49)
    until(qtbot, window, lambda step: step.pair.index == 49 and step.results)
    window.saving.save_log(tmp_path / "sought.csv")
    assert (tmp_path / "sought.csv").read_text() == (tmp_path / "played.csv").read_text()


def test_live_the_picture_holds_then_the_tracker_catches_up_and_records(qtbot, window):
    rig, (_, thermal) = fake_rig()
    window.opener.open(rig)
    until(qtbot, window, lambda step: all(step.pair.frames))
    held = window.controller.step.pair

    def wait():
        qtbot.wait(1200)
        assert window.controller.step.pair is held

    drag(qtbot, window.cameras.views[0], truth(held.frames[0].arrived_s), wait)
    until(qtbot, window, lambda step: step.results and step.pair.frames[0])
    step = window.controller.step
    assert is_near(step.results[1].box, truth(step.pair.frames[0].arrived_s))
    assert len(window.controller.target.history.indices()) > 5
    assert window.controller.target.history.indices()[:2] == [held.index, held.index + 1]
    window.recording.toggle.trigger()
    folder = window.recording.recorder.folder
    thermal.fault = "silent"
    until(qtbot, window, lambda step: "Stalled" in window.cameras.views[1].notice and step.results)
    window.recording.toggle.trigger()
    until(qtbot, window, lambda _: str(folder) in window.banner.label.text())
    assert len((folder / "track.csv").read_text().splitlines()) > 10


def test_unaligned_streams_lead_to_the_wizard(qtbot, window):
    clip = open_input(DEMO_ADDRESSES)
    (_, calibration), clip.calibrations = clip.calibrations[0], []
    window.opener.open(clip)
    until(qtbot, window, lambda step: step.alignment.problem)
    assert not window.cameras.views[Role.THERMAL].can_draw
    qtbot.mouseClick(window.banner.button, LEFT)
    (wizard,) = [child for child in window.children() if type(child).__name__ == "AlignmentWizard"]
    wizard.calibrated.emit(calibration, settings_path())
    until(qtbot, window, lambda step: step.alignment.aligner)
    wizard.reject()


def test_a_password_reaches_no_title_field_or_file(qtbot, window):
    spec = SourceSpec(address="rtsp://admin:s3cret@camera.invalid/1")
    window.opener.open(LiveRig((spec, None), lambda _spec, role: FakeCamera(role)))
    dialog = ConnectDialog(window, (spec, None))
    assert dialog.forms[0].spec() == spec
    assert load_settings().rig.visible.address.reveal() == spec.name
    assert "s3cret" not in window.windowTitle() + settings_path().read_text() + dialog.forms[0].address.currentText()


def test_closing_during_a_blocked_read_exits_with_0(pytestconfig):
    script = """
from PySide6.QtCore import QTimer
from duotrack.gui import application
from tests.support.driving import LEFT, drag, until
from tests.support.synthetic import fake_rig
rig, cameras = fake_rig()
cameras[1].fault = "block"
class Closing(application.MainWindow):
    def showEvent(self, event):
        QTimer.singleShot(700, self.close)
application.MainWindow = Closing
application.run_window(rig)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, timeout=60).returncode == 0
