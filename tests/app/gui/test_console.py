import logging
import threading

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from calibration import Calibration, CameraGeometry
from duotrack.capture.inputs import open_input
from duotrack.export.log import export_log
from duotrack.gui.dialogs.help import HelpDialog
from duotrack.gui.main_window import MainWindow
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.pipeline import warming
from duotrack.render.overlay import overlay
from duotrack.station import station
from duotrack.storage.logs.journal import logs_folder, start_diagnostics
from duotrack.storage.recordings import recorder
from duotrack.storage.user.settings import load_settings
from tests.support.driving import LEFT, SHIFT, accept, drag, draw_live_target, events, point, rename, seek, until
from tests.support.operating import rows_of
from tests.support.synthetic import SIZE, fake_rig, is_near, picture, truth, write_images, write_video
from tracker_core import Box

ELSEWHERE = Box(30, 30, 50, 50)


@pytest.fixture(scope="module")
def vanishing(tmp_path_factory):
    """A clip whose cameras both go black from frame 10 to frame 69."""
    folder = tmp_path_factory.mktemp("vanishing")
    visible = [picture(Role.VISIBLE, 0, n) * (not 10 <= n < 70) for n in range(90)]
    return [write_video(folder / "visible.mp4", visible), "none"]


def test_add_select_adjust_remove_and_undo(qtbot, tracking):
    controller, view = tracking.controller, tracking.cameras.views[0]
    drag(qtbot, view, ELSEWHERE, keys=SHIFT)
    both = seek(qtbot, tracking, 20).results
    assert is_near(both[1].box, truth(0.8)) and is_near(both[2].box, ELSEWHERE)
    assert len({mark.colour for mark in view.marks}) == 2 and all(len(mark.trail) > 3 for mark in view.marks)
    assert controller.state.selected == 2
    qtbot.mouseClick(view, LEFT, pos=point(view, *both[1].box.centre))
    until(qtbot, tracking, lambda _: controller.state.selected == 1 and controller.is_settled)

    x, y, w, h = both[1].box
    drag(qtbot, view, Box(x + w, y + h / 2, 20, 5))
    assert np.allclose(list(seek(qtbot, tracking, 20).results[1].box), (x, y, w + 20, h), atol=1)
    drag(qtbot, view, Box(x + 10, y + 10, 30, -20))
    assert np.allclose(list(seek(qtbot, tracking, 20).results[1].box), (x + 30, y - 20, w + 20, h), atol=1)
    controller.station.remove()
    until(qtbot, tracking, lambda step: list(step.results) == [2] and controller.state.selected == 2)
    for _ in range(3):
        controller.station.undo()
    assert seek(qtbot, tracking, 20).results == both


@pytest.mark.parametrize(("name", "cell"), [("=1+1", "'=1+1"), ("<b>x</b>", "<b>x</b>")])
def test_a_lost_target_is_announced_and_its_name_stays_text(qtbot, window, sounds, vanishing, name, cell, tmp_path):
    window.opener.open(open_input(vanishing))
    until(qtbot, window, lambda step: step.pair.index == 0)
    view = window.cameras.views[0]
    drag(qtbot, view, truth(0))
    until(qtbot, window, lambda step: step.results)
    rename(qtbot, window, name)
    window.notices.mute.setChecked(name == "=1+1")
    seek(qtbot, window, 65)
    until(qtbot, window, lambda _: view.alarm == f"{name} lost" and name in window.transport.caption.text())
    assert len(sounds) == (not window.notices.mute.isChecked())
    assert view.marks[0].label == f"{name}: lost"
    assert all(
        each.textFormat() == Qt.TextFormat.PlainText for each in window.findChildren(QLabel) if name in each.text()
    )
    assert events(window) == [f"{name} lost", "Visible camera blank"]
    panel = window.sidebar.targets
    assert panel.targets.topLevelItem(0).text(0) == name
    assert "<b>" not in panel.events.topLevelItem(0).toolTip(1)

    folder = window.controller.state.log_folder
    export_log(window.controller.state.run, tmp_path / "saved.csv")
    assert rows_of(folder / "track.csv")[-1]["name"] == rows_of(tmp_path / "saved.csv")[-1]["name"] == cell
    assert len(rows_of(folder / "track.csv")) == 66
    saved = rows_of(folder / "events.csv")[-1]
    assert saved["text"] == f"{cell} lost"
    qtbot.mouseClick(
        panel.events.viewport(), LEFT, pos=panel.events.visualItemRect(panel.events.topLevelItem(0)).center()
    )
    until(qtbot, window, lambda step: step.pair.index == int(saved["frame"]))
    until(qtbot, window, lambda _: folder.name in window.status.log.text())


def test_a_lost_camera_is_announced_and_the_recording_replays_with_its_targets_and_events(qtbot, window, sounds):
    rig, (_, thermal) = fake_rig()
    window.opener.open(rig)
    draw_live_target(qtbot, window)
    rename(qtbot, window, "Van")
    window.recording.toggle.trigger()
    until(qtbot, window, lambda _: window.controller.state.is_recording)
    folder, view = window.controller.state.recording.folder, window.cameras.views[0]
    thermal.fault = "unplugged"
    until(qtbot, window, lambda _: "Thermal camera" in view.alarm and sounds)
    thermal.fault = None
    until(qtbot, window, lambda _: not view.alarm and "Thermal camera back" in events(window))
    window.recording.toggle.trigger()
    until(qtbot, window, lambda _: "Recording ended" in events(window))

    until(qtbot, window, lambda _: load_settings().recent == [[str(folder)]])
    window.opener.open_input([str(folder)])
    row = rows_of(folder / "track.csv")[-1]
    step = seek(qtbot, window, int(row["frame"]))
    assert (step.results[1].box.x, step.fresh, window.controller.state.target.name) == (float(row["x"]), (), "Van")
    assert events(window)[:2] == ["Recording ended", "Thermal camera back"]
    window.sidebar.demonstration.keys[0].trigger()
    assert not seek(qtbot, window, step.pair.index).spoils


def test_a_recording_that_stops_stays_on_screen_until_acknowledged(qtbot, window, sounds, monkeypatch):
    window.opener.open(fake_rig()[0])
    until(qtbot, window, lambda step: all(step.pair.frames))
    window.recording.toggle.trigger()

    def full(*_):
        raise UserError("The disk is full.")

    monkeypatch.setattr(recorder.SegmentWriter, "write", full)
    until(qtbot, window, lambda _: "Recording stopped" in window.cameras.views[0].alarm and sounds)
    assert "disk is full" in events(window)[0]
    window.cancel.trigger()
    until(qtbot, window, lambda _: not window.cameras.views[0].alarm)


def test_nudging_and_switching_calibrations_recompute(qtbot, tracking):
    geometry = CameraGeometry(*SIZE)
    true = Calibration(np.eye(3), geometry, geometry)
    tracking.alignment.apply(true)
    aligned = seek(qtbot, tracking, 25).results
    for _ in range(3):
        tracking.alignment.nudges[1].trigger()
        seek(qtbot, tracking, 25)
    step = seek(qtbot, tracking, 25)
    assert np.allclose(step.alignment.aligner.to_visible([(10, 10)]), [(13, 10)])
    assert step.results != aligned
    tracking.alignment.apply(true)
    assert seek(qtbot, tracking, 25).results == aligned


def test_the_rim_of_the_thermal_picture_is_no_edge():
    covered = np.pad(np.ones((60, 80), np.uint8), 20)
    visible, thermal = np.full((100, 120, 3), 90, np.uint8), covered * 200
    assert overlay("Edges", visible, thermal, covered).max() == 90
    thermal[40:60, 50:70] = 20
    assert overlay("Edges", visible, thermal, covered).max() == 255


def test_temperatures_palettes_and_a_snapshot(qtbot, window, user_folders):
    window.opener.open(fake_rig(render=lambda role, _, number: picture(role, 0, number))[0])
    until(qtbot, window, lambda step: all(step.pair.frames))
    view, detail = window.cameras.views[1], window.cameras.details[1]
    drag(qtbot, view, truth(0))
    view.pointer = QPointF(point(view, 20.5, 20.5))
    until(qtbot, window, lambda _: "max" in detail.text() and "cursor" in detail.text())
    celsius = picture(Role.THERMAL, 0) / 100 - 273.15
    hottest, cursor = (float(detail.text().split(word)[1].split()[0]) for word in ("max", "cursor"))
    assert (hottest, cursor) == pytest.approx((celsius.max(), celsius[20, 20]), abs=0.2)

    grey = view.grab().toImage().pixelColor(view.rect().center())
    window.view.palettes[2].trigger()
    assert grey.saturation() == 0 < view.grab().toImage().pixelColor(view.rect().center()).saturation()
    window.recording.snapshot.trigger()
    (raw,) = user_folders.rglob("*-thermal.png")
    assert np.array_equal(cv2.imread(str(raw), -1), window.controller.step.pair.latest[1].image)
    assert len(list(raw.parent.iterdir())) == 3


def test_a_sequence_shows_its_truth_and_the_running_overlap(qtbot, window, tmp_path):
    for role, name in zip(Role, ("visible", "infrared"), strict=True):
        write_images(tmp_path / name, [picture(role, n / 25, n) for n in range(12)])
        (tmp_path / f"{name}.txt").write_text("".join("{},{},{},{}\n".format(*truth(n / 25)) for n in range(12)))
    window.opener.open_input([str(tmp_path)])
    accept(qtbot, window, "label")
    until(qtbot, window, lambda _: window.transport.slider.value() == 11 and "mean" in window.transport.caption.text())
    assert window.cameras.views[0].marks[-1].box == truth(11 / 25)
    assert len(window.transport.plot.overlap.yData) == 12
    assert 0.7 < float(window.transport.caption.text().split("mean")[1]) <= 1


def test_the_picture_moves_and_the_window_says_so_while_the_tracker_compiles(qtbot, window, clip_files, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(warming, "_warm", set())
    monkeypatch.setattr(warming, "warm_up", lambda _: compiled.wait(30))
    window.notices.loading.setInterval(250)
    window.opener.open(open_input(clip_files))
    until(qtbot, window, lambda step: step.pair.index == 0)
    drag(qtbot, window.cameras.views[0], truth(0))
    window.transport.play.trigger()
    until(qtbot, window, lambda step: step.pair.index > 10 and "Compiling" in window.banner.text)
    assert not window.controller.step.results
    compiled.set()
    until(qtbot, window, lambda step: step.results and "Compiling" not in window.banner.text)
    assert is_near(window.controller.step.results[1].box, truth(window.controller.step.pair.time_s))


def test_a_clip_that_ran_out_during_the_compile_starts_again(qtbot, window, clip_files, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(warming, "_warm", set())
    monkeypatch.setattr(warming, "warm_up", lambda _: compiled.wait(30))
    monkeypatch.setattr(station, "_MAX_UNTRACKED", 20)
    window.opener.open(open_input(clip_files))
    until(qtbot, window, lambda step: step.pair.index == 0)
    drag(qtbot, window.cameras.views[0], truth(0))
    window.controller.station.set_pace(4)
    window.transport.play.trigger()
    until(qtbot, window, lambda step: step.pair.index == 49)
    window.controller.station.set_pace(0.5)
    compiled.set()
    until(qtbot, window, lambda step: step.results and 0 < step.pair.index < 49)


def test_layout_and_settings_are_remembered(qtbot, tracking, clip_files):
    for each in (tracking.view.modes[1], tracking.view.palettes[3], tracking.view.trails, tracking.notices.mute):
        each.trigger()
    tracking.sidebar.tracker.editors["search_range"].setValue(2)
    until(
        qtbot, tracking, lambda _: tracking.controller.state.target.plan.tracker_at(0).settings == {"search_range": 2}
    )
    tracking.resize(700, 560)
    size = tracking.size()
    tracking.close()
    again = MainWindow()
    qtbot.addWidget(again)
    assert again.view.modes[1].isChecked() and again.view.palettes[3].isChecked() and again.notices.mute.isChecked()
    assert not again.view.trails.isChecked()
    assert (again.controller.choice.settings, again.size()) == ({"search_range": 2}, size)
    again.opener.recent.aboutToShow.emit()
    again.opener.recent.actions()[0].trigger()
    assert len(again.controller.station.timeline) == 50


def test_help_lists_every_key_and_none_is_used_twice(window):
    keys = [each.shortcut().toString() for each in window.actions() if not each.shortcut().isEmpty()]
    listed = [key for rows in HelpDialog(window, window.key_groups()).sections.values() for key, _ in rows]
    assert len(set(keys)) == len(keys) > 30
    assert set(keys) <= set(listed)


def test_the_diagnostic_log_rotates_and_holds_no_password(monkeypatch):
    logger = logging.getLogger("duotrack")
    for name in ("level", "propagate"):
        monkeypatch.setattr(logger, name, getattr(logger, name))
    monkeypatch.setattr(logger, "handlers", [])
    handler = start_diagnostics()
    for _ in range(60):
        logger.error("." * 100_000, exc_info=OSError("rtsp://admin:s3cret@camera.invalid/1"))
    handler.close()
    texts = [path.read_text() for path in logs_folder().iterdir()]
    assert len(texts) == 4
    assert all("camera.invalid" in text and "s3cret" not in text for text in texts)
