import subprocess
import sys

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QPushButton, QToolButton

from duotrack.capture.files.demo import DEMO_ADDRESSES
from duotrack.capture.inputs import open_input
from duotrack.export.log import export_log
from duotrack.gui.dialogs.export import FrameRange
from duotrack.model.frames import Role
from duotrack.storage.user.settings import settings_path
from tests.support.driving import LEFT, drag, point, seek, until
from tests.support.passers import EVERY, frames_of, passer
from tests.support.synthetic import fake_rig, is_near, truth, write_clip, write_video


def test_drop_a_clip_drag_a_box_and_see_it_follow(qtbot, window, tmp_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in reversed(write_clip(tmp_path))])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    until(qtbot, window, lambda step: step.pair.images[Role.THERMAL].dtype == np.uint16)
    assert not window.controller.state.playing
    drag(qtbot, window.cameras.views[Role.THERMAL], truth(0))
    window.transport.play.trigger()
    until(qtbot, window, lambda step: step.pair.index == 49)
    assert all(is_near(view.marks[0].box, truth(49 / 25)) for view in window.cameras.views)
    until(qtbot, window, lambda _: len(window.transport.plot.curves[0].yData) == 50)
    assert np.allclose(sum(curve.yData for curve in window.transport.plot.curves), 1)

    export_log(window.controller.state.run, tmp_path / "played.csv")
    window.transport.slider.setValue(20)
    until(qtbot, window, lambda step: step.pair.index == 20 and is_near(step.results[1].box, truth(0.8)))
    window.transport.slider.setValue(0)
    until(qtbot, window, lambda step: step.pair.index == 0)
    drag(qtbot, window.cameras.views[Role.THERMAL], truth(0))
    window.transport.slider.setValue(49)
    until(qtbot, window, lambda step: step.pair.index == 49 and step.results)
    export_log(window.controller.state.run, tmp_path / "sought.csv")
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
    assert len(window.controller.state.target.history.indices()) > 5
    assert window.controller.state.target.history.indices()[:2] == [held.index, held.index + 1]
    window.recording.toggle.trigger()
    until(qtbot, window, lambda _: window.controller.state.is_recording)
    folder = window.controller.state.recording.folder
    thermal.fault = "silent"
    until(qtbot, window, lambda step: "Stalled" in window.cameras.views[1].notice and step.results)
    window.recording.toggle.trigger()
    until(qtbot, window, lambda _: str(folder) in window.banner.text)
    assert len((folder / "track.csv").read_text().splitlines()) > 10


def test_unaligned_streams_lead_to_the_wizard(qtbot, window):
    clip = open_input(DEMO_ADDRESSES)
    (_, calibration), clip.about.calibrations = clip.about.calibrations[0], []
    window.opener.open(clip)
    until(qtbot, window, lambda step: step.alignment.problem)
    assert not window.cameras.views[Role.THERMAL].can_draw
    window.banner.accept.trigger()
    (wizard,) = [child for child in window.children() if type(child).__name__ == "AlignmentWizard"]
    wizard.calibrated.emit(calibration, settings_path())
    until(qtbot, window, lambda step: step.alignment.aligner)
    wizard.reject()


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


def test_a_click_on_the_slider_goes_to_that_place(qtbot, tracking):
    slider = tracking.transport.slider
    qtbot.mouseClick(slider, LEFT, pos=QPoint(slider.width() * 4 // 5, slider.height() // 2))
    until(qtbot, tracking, lambda step: 38 <= step.pair.index <= 40)


def test_messages_move_no_picture_cover_no_other_and_have_a_key(qtbot, tracking):
    view, taken = tracking.cameras.views[0], []
    place = view.mapToGlobal(QPoint()), view.size()
    for topic in "abc":
        tracking.banner.say(topic, offer=("Take", lambda topic=topic: taken.append(topic)), topic=topic)
    qtbot.wait(50)
    assert (view.mapToGlobal(QPoint()), view.size()) == place and tracking.banner.text == "a\nb\nc"
    assert tracking.banner.mapToGlobal(QPoint()).y() >= place[0].y() + view.height()
    with qtbot.waitActive(tracking):
        tracking.activateWindow()
    qtbot.keyClick(tracking, Qt.Key.Key_Y)
    assert (taken, tracking.banner.text) == (["c"], "a\nb")


def test_the_range_of_an_export_is_found_in_the_window(qtbot, tracking):
    tracking.exports.video.trigger()
    assert not tracking.exports.dialog.isModal()
    frames = tracking.exports.dialog.findChild(FrameRange)
    for index, button in zip((12, 30), frames.findChildren(QPushButton), strict=True):
        seek(qtbot, tracking, index)
        button.click()
    assert frames.frames == range(12, 31)


def test_a_menus_button_is_not_left_highlighted(window):
    (button,) = [each for each in window.findChildren(QToolButton) if each.menu() is window.files]
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    window.files.popup(QPoint())
    window.files.hide()
    assert not button.underMouse()


def test_a_click_adds_a_target_and_the_switch_lists_arrivals_while_they_are_there(qtbot, window, tmp_path):
    visible, _ = frames_of(2 * EVERY)
    window.opener.open_input([write_video(tmp_path / "v.mp4", visible)])
    panel, view = window.sidebar.targets, window.cameras.views[0]
    assert not panel.auto.isChecked()
    seek(qtbot, window, 60)
    qtbot.mouseClick(view, LEFT, pos=point(view, *passer(60).centre))
    until(qtbot, window, lambda step: step.results and is_near(step.results[1].box, passer(60)))
    panel.undo.setEnabled(True)
    panel.undo.trigger()
    panel.auto.trigger()
    for index, names in ((EVERY + 20, []), (EVERY + 70, ["Target 3"]), (5, [])):
        seek(qtbot, window, index)
        panel.refresh()
        assert [panel.targets.topLevelItem(row).text(0) for row in range(panel.targets.topLevelItemCount())] == names


def test_cameras_that_disagree_lead_to_the_wizard(qtbot, window, tmp_path):
    visible, thermal = frames_of(40)
    mirrored = [image[:, ::-1].copy() for image in thermal]
    window.opener.open_input([write_video(tmp_path / "v.mp4", visible), write_video(tmp_path / "t.mkv", mirrored)])
    seek(qtbot, window, 39)
    assert window.banner.text == "The cameras disagree: the thermal picture is mirrored."
    window.banner.accept.trigger()
    (wizard,) = [child for child in window.children() if type(child).__name__ == "AlignmentWizard"]
    wizard.reject()
    seek(qtbot, window, 20)
    assert not window.banner.text
