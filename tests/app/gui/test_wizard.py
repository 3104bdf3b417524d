from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from calibration import Aligner, CameraGeometry, load_calibration
from calibration.model import point_pairs
from duotrack.gui.wizard import AlignmentWizard
from duotrack.storage.user.calibrations import saved_calibrations
from duotrack_resources.demo import DemoScene
from tracker_core import create_tracker
from tracker_core.metrics import overlaps

DEMO = DemoScene()
RIG = DEMO.calibration
FELT = np.array([(30, 30), (350, 260), (350, 30), (30, 260), (190, 150), (190, 30), (30, 150), (350, 150)], float)
SEEN = RIG.to_visible(FELT)
WITH_POINTS = replace(RIG, points=point_pairs(SEEN, FELT, frame=12), name="Street")
LEFT = Qt.MouseButton.LeftButton


class Recorded:
    count = DEMO.frame_count
    start_index = 0
    geometries = RIG.visible, RIG.thermal

    def pair(self, index):
        return DEMO.visible(index), DEMO.thermal(index)


class Live(Recorded):
    count = None
    reads = 0

    def pair(self, index):
        self.reads += 1
        return (DEMO.visible(0), None) if self.reads == 1 else super().pair(self.reads)


@pytest.fixture
def open_wizard(qtbot):
    def open_wizard(calibration=None, frames=None):
        wizard = AlignmentWizard(frames or Recorded(), calibration)
        qtbot.addWidget(wizard)
        wizard.resize(1300, 700)
        with qtbot.waitActive(wizard):
            wizard.show()
        return wizard

    return open_wizard


def click(qtbot, view, spot):
    qtbot.mouseClick(view, LEFT, pos=view.position_of(tuple(spot)).toPoint())


def press(qtbot, wizard, action):
    qtbot.mouseClick(wizard.tools.widgetForAction(action), LEFT)


def go_on(qtbot, wizard, times=1):
    for _ in range(times):
        qtbot.mouseClick(wizard.next, LEFT)
        QApplication.processEvents()


def error(calibration):
    return np.linalg.norm(calibration.to_visible(FELT) - SEEN, axis=1).mean()


def test_the_whole_wizard_by_mouse_gives_a_calibration_that_tracks(qtbot, open_wizard):
    wizard = open_wizard()
    visible, thermal = wizard.pictures.views
    slider = wizard.frame_bar.slider
    qtbot.mouseClick(slider, LEFT, pos=slider.rect().center())
    qtbot.waitUntil(lambda: wizard.editor.frame > 0)
    go_on(qtbot, wizard)
    assert not wizard.next.isEnabled()

    for number, (seen, felt) in enumerate(zip(SEEN, FELT, strict=True)):
        click(qtbot, visible, seen)
        assert thermal.prediction == (pytest.approx(tuple(felt), abs=6) if number > 1 else None)
        click(qtbot, thermal, felt + (0, 40) * np.array(number == 7))
    assert wizard.panel.table.topLevelItem(7).text(3) == "wrong"
    qtbot.mousePress(thermal, LEFT, pos=thermal.position_of(wizard.editor.pairs[7].thermal).toPoint())
    qtbot.mouseMove(thermal, thermal.position_of(tuple(FELT[7])).toPoint())
    qtbot.mouseRelease(thermal, LEFT)
    qtbot.waitUntil(lambda: set(wizard.editor.fit.states) == {"used"})

    go_on(qtbot, wizard)
    previews = []
    for button in wizard.pictures.kinds.buttons():
        qtbot.mouseClick(button, LEFT)
        previews.append(bytes(wizard.pictures.check.grab().toImage().bits()))
    assert (len(set(previews)), wizard.panel.quality.text()) == (3, "Good fit")
    go_on(qtbot, wizard)
    qtbot.keyClicks(wizard.save_bar.name, "Street 20 m")
    with qtbot.waitSignal(wizard.calibrated) as saved:
        go_on(qtbot, wizard)
    calibration, path = saved.args
    assert (load_calibration(path), list(saved_calibrations())) == (calibration, ["Street 20 m"])
    assert error(calibration) < 1.5

    # Into the power cut, where only a well-aligned thermal picture can hold the target.
    aligner, tracker = Aligner(calibration), create_tracker()
    tracker.start(DEMO.visible(75), aligner.warp(DEMO.thermal(75)), DEMO.truth(75))
    results = [tracker.update(DEMO.visible(index), aligner.warp(DEMO.thermal(index))) for index in range(76, 121)]
    assert overlaps(np.array([[*results[-1].box]]), np.array([[[*DEMO.truth(120)]]]))[0] > 0.3


def test_points_are_nudged_switched_off_deleted_and_brought_back(qtbot, open_wizard):
    wizard = open_wizard(WITH_POINTS)
    editor, view = wizard.editor, wizard.pictures.views[1]
    qtbot.waitUntil(lambda: editor.frame == 12)
    click(qtbot, view, FELT[2])
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Space):
        qtbot.keyClick(view, key)
    assert (editor.pairs[2].thermal, editor.fit.states[2]) == ((350.5, 30), "off")
    qtbot.keyClick(view, Qt.Key.Key_Delete)
    assert wizard.panel.table.topLevelItemCount() == 7
    for _ in range(3):
        qtbot.keyClick(view, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert editor.pairs == WITH_POINTS.points
    press(qtbot, wizard, wizard.tools.redo)
    assert editor.pairs[2].thermal == (350.5, 30)


def test_zooming_keeps_the_spot_under_the_pointer_and_places_between_pixels(qtbot, open_wizard):
    wizard = open_wizard(WITH_POINTS)
    view = wizard.pictures.views[1]
    position = QPointF(view.position_of((120, 140)).toPoint())
    spot, scale = view.to_picture(position), view.scale
    buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        position, position, QPoint(), QPoint(0, 1200), buttons, keys, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(view, wheel)
    assert view.scale > 8 * scale
    assert view.to_picture(position) == pytest.approx(spot)
    click(qtbot, view, (121.3, 140.7))
    assert wizard.editor.pending[1] == pytest.approx((121.3, 140.7), abs=0.1)
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    assert (wizard.editor.pending, wizard.isVisible()) == (None, True)


def test_live_cameras_are_frozen_and_matched_automatically(qtbot, open_wizard):
    frames = Live()
    wizard = open_wizard(frames=frames)
    qtbot.waitUntil(wizard.next.isEnabled)
    go_on(qtbot, wizard)
    reads = frames.reads
    press(qtbot, wizard, wizard.tools.automatic)
    qtbot.waitUntil(lambda: wizard.editor.fit is not None, timeout=60_000)
    assert error(wizard.editor.fit.calibration) < 1
    press(qtbot, wizard, wizard.tools.find_board)
    qtbot.waitUntil(lambda: "No 6x4 circle grid" in wizard.message.text(), timeout=60_000)
    assert frames.reads == reads


def test_a_poor_fit_is_saved_only_on_purpose_and_never_as_good(qtbot, open_wizard):
    line = np.linspace(FELT[0], FELT[1], 7)
    wizard = open_wizard(replace(RIG, points=point_pairs(RIG.to_visible(line), line), model="similarity"))
    go_on(qtbot, wizard, times=3)
    assert (saved_calibrations(), "one line" in wizard.panel.finding.text()) == ({}, True)
    qtbot.mouseClick(wizard.save_bar.anyway, LEFT, pos=QPoint(8, wizard.save_bar.anyway.height() // 2))
    go_on(qtbot, wizard)
    assert load_calibration(saved_calibrations()["Demo rig"]).quality == "poor"


def test_points_are_exported_and_imported_and_a_bad_file_changes_nothing(qtbot, open_wizard, monkeypatch, tmp_path):
    file = tmp_path / "points.csv"
    for chooser in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, chooser, lambda *_, **__: (str(file), ""))
    wizard = open_wizard(WITH_POINTS)
    for action in (wizard.tools.store, wizard.tools.clear_all, wizard.tools.load):
        action.trigger()
    assert error(wizard.editor.fit.calibration) < 0.01
    file.write_text("visible_x,visible_y,thermal_x,thermal_y\n1,2,3000,4")
    wizard.tools.load.trigger()
    assert (len(wizard.editor.pairs), "outside" in wizard.message.text()) == (8, True)

    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    qtbot.mouseClick(wizard.cancel, LEFT)
    assert wizard.isVisible()


def test_a_calibration_for_other_frames_is_explained_and_left_out(open_wizard):
    wizard = open_wizard(replace(WITH_POINTS, visible=CameraGeometry(1920, 1080)))
    assert (wizard.editor.pairs, "1920x1080" in wizard.message.text()) == ((), True)
