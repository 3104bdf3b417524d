import subprocess
import sys
import time

import av
import cv2
import numpy as np
import pytest

from calibration import Calibration, CameraGeometry
from duotrack.capture.inputs import open_input
from duotrack.capture.live import rig as rig_module
from duotrack.export.labels import labels_of
from duotrack.export.video import export_video
from duotrack.model.choice import TrackerChoice
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.model.spoils import Fault, Spoil
from duotrack.pipeline.saved import read_results
from duotrack.render.colours import target_colour
from duotrack.storage.recordings import recorder
from duotrack.storage.snapshots import save_snapshot
from tests.support.operating import rows_of
from tests.support.synthetic import SIZE, fake_rig, is_near, near_colour, picture, truth
from tracker_core import Box, State


def follows(state, number=1):
    frame, result = state.step.pair.frames[0], state.step.results.get(number)
    return frame and result and result.state is State.TRACKING and is_near(result.box, truth(frame.arrived_s))


@pytest.fixture
def cameras_and_station(operate):
    rig, cameras = fake_rig()
    return cameras, operate(rig)


@pytest.fixture
def station(cameras_and_station):
    return cameras_and_station[1]


def test_the_station_imports_no_qt():
    script = "import sys, duotrack.cli.track, duotrack.cli.record; sys.exit(any('PySide' in m for m in sys.modules))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_tracking_goes_on_while_the_cursor_is_back_and_a_box_drawn_there_catches_up(station):
    station.draw_live()
    past = station.run_for(1.0).step.pair.index - 15
    pair = station.at(past).pair
    history = station.state.run.targets[1].history
    station.until(lambda _: history.at(past + 40))
    assert station.state.step.pair.index == past
    station.draw(truth(pair.latest[0].arrived_s), pair, as_new=True)
    station.play()
    state = station.until(lambda state: follows(state, 2))
    assert state.run.targets[2].history.indices()[:2] == [past, past + 1]


def test_a_box_on_a_picture_that_the_cameras_have_forgotten_still_starts(station, monkeypatch):
    monkeypatch.setattr(rig_module, "HISTORY_S", 0.3)
    pair = station.until(lambda state: state.step.pair.frames[0]).step.pair
    station.hold(pair.index)
    station.until(lambda _: station.timeline.span[0] > pair.index + 2)
    station.select(0)
    assert station.until().step.pair.index == pair.index
    station.draw(truth(pair.frames[0].arrived_s), pair)
    station.release()
    station.until(follows)


def test_a_lost_target_stays_lost_and_sought_through_a_change_of_setting(cameras_and_station):
    cameras, station = cameras_and_station
    for camera in cameras:
        camera.render = lambda role, _, number: picture(role, 0, number)
    station.run_for(0.2)
    station.draw_live(truth(0))
    station.run_for(0.6)
    for camera in cameras:
        camera.render = lambda role, _, number: picture(role, None, number)
    station.until(lambda state: state.alarms == ("Target 1 lost",))
    station.use_tracker(TrackerChoice(settings={"weights": (0.9, 0.1)}))
    assert station.run_for(0.5).step.results[1].state is State.LOST and station.texts() == ["Target 1 lost"]
    for camera in cameras:
        camera.render = lambda role, _, number: picture(role, 0, number)
    state = station.until(lambda state: np.allclose(state.step.results[1].weights, (0.9, 0.1)))
    assert is_near(state.step.results[1].box, truth(0)) and station.texts()[-1] == "Target 1 found again"


def test_the_alarm_follows_the_camera_whatever_the_targets_do(cameras_and_station):
    (visible, _), station = cameras_and_station
    station.until(lambda state: all(state.step.pair.frames))
    visible.render = lambda role, time_s, number: picture(role, time_s, number) * 0 + number % 2
    assert station.until(lambda state: state.alarms == ("Visible camera blank",)).rings == 1
    station.draw_live()
    station.remove()
    assert station.run_for(1.0).alarms == ("Visible camera blank",)
    station.acknowledge()
    assert not station.until().alarms and station.texts() == ["Visible camera blank"]
    visible.render = picture
    station.until(lambda state: state.events[-1].text == "Visible camera back")


def test_undo_brings_back_a_live_target_and_its_earlier_box(station):
    station.draw_live()
    station.run_for(0.3)
    for edit in (station.remove, lambda: station.draw_live(Box(20, 20, 40, 40))):
        edit()
        assert not follows(station.run_for(0.1))
        station.undo()
        station.until(follows)


def test_a_recording_replays_with_its_names_comparisons_removals_and_events(cameras_and_station, operate, tmp_path):
    (_, thermal), live = cameras_and_station
    live.draw_live()
    live.rename(1, "Wrong")
    live.compare("Visible alone", TrackerChoice(only=Role.VISIBLE))
    live.start_recording(folder := tmp_path / "night")
    live.draw_live(Box(20, 20, 40, 40), as_new=True)
    live.undo()
    live.draw_live(Box(20, 20, 40, 40), as_new=True)
    live.run_for(0.3)
    live.remove()
    live.rename(1, "Van")
    thermal.fault = "unplugged"
    live.until(lambda state: state.alarms)
    live.close()
    assert [row["kind"] for row in rows_of(folder / "events.csv")] == [
        "recording_started",
        "camera_lost",
        "recording_ended",
    ]

    station = operate(open_input([str(folder)]))
    targets = station.until().run.targets
    assert {n: (t.name, t.plan.compared_with) for n, t in targets.items()} == {
        1: ("Van", None),
        2: ("Visible alone", 1),
        4: ("Target 4", None),
    }
    assert list(labels_of(targets, station.timeline.span)) == [1, 4] and station.texts()[-1] == "Recording ended"
    from_journal = read_results(live.state.log_folder / "track.csv", station.timeline)
    assert from_journal[1].history.indices() == targets[1].history.indices()

    last = targets[1].history.indices()[-1]
    saved = station.at(last).results
    station.at(targets[4].history.indices()[0] + 1)
    station.use_tracker(TrackerChoice(settings={"weights": (0.9, 0.1)}))
    again = station.at(last).results
    assert list(again) == [1, 2] and again[1] != saved[1] and is_near(again[1].box, saved[1].box)
    station.undo()
    assert station.at(last).results == saved


def test_a_pair_that_the_live_tracker_skipped_has_a_box_on_screen_and_in_the_video(station, operate, tmp_path):
    station.draw_live()
    station.start_recording(folder := tmp_path / "night")
    station.run_for(0.6)
    station.close()
    lines = (folder / "track.csv").read_text().splitlines(keepends=True)
    skipped = int(lines.pop(-4).split(",")[0])
    (folder / "track.csv").write_text("".join(lines))
    replayed = operate(open_input([str(folder)]))
    assert replayed.at(skipped).results and not replayed.state.target.history.at(skipped)
    export_video(replayed.state.run, 1, tmp_path / "v.mp4", range(skipped, skipped + 1))
    with av.open(str(tmp_path / "v.mp4")) as video:
        assert near_colour(next(video.decode()).to_ndarray(format="bgr24")[:480], target_colour(1)).sum() > 400


def test_nothing_spoiled_reaches_a_recording(station, tmp_path):
    station.draw_live()
    station.start_recording(folder := tmp_path / "night")
    station.spoil((Spoil(Role.VISIBLE, Fault.DARKNESS, 1),))
    station.until(lambda state: state.alarms and state.step.results[1].weights[0] < 0.1)
    station.close()
    with open_input([str(folder)]) as clip:
        assert min(pair.latest[0].image.mean() for pair in clip if pair.latest[0]) > 60
    assert all(float(row["weight_visible"]) > 0.1 for row in rows_of(folder / "track.csv"))
    assert [row["kind"] for row in rows_of(folder / "events.csv")] == ["recording_started", "recording_ended"]


def test_a_recording_that_stops_is_an_alarm_until_acknowledged(station, monkeypatch):
    def full(*_):
        raise UserError("The disk is full.")

    station.start_recording()
    station.until(lambda state: state.is_recording)
    monkeypatch.setattr(recorder.SegmentWriter, "write", full)
    state = station.until(lambda state: state.alarms == ("Recording stopped",) and not state.is_recording)
    assert "disk is full" in state.failure and state.rings == 1
    station.acknowledge()
    assert not station.run_for(0.2).alarms


def test_a_snapshot_leaves_out_a_camera_that_has_dropped_and_bears_the_footages_time(cameras_and_station, tmp_path):
    (_, thermal), station = cameras_and_station
    station.until(lambda state: all(state.step.pair.frames))
    thermal.fault = "unplugged"
    pair = station.run_for(1.3).step.pair
    time.sleep(1)
    view = save_snapshot(pair, "rig", tmp_path, lambda path: path.touch() or True)
    assert view.stem == time.strftime("%Y-%m-%d_%H-%M-%S", time.localtime(pair.clock))
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{view.stem}-visible.png", view.name]
    with open_input(["demo:visible", "demo:thermal"]) as clip:
        assert save_snapshot(clip.pair(clip.index_at(2)), clip.name, tmp_path, lambda _: True).name == "Demo_2.00s.png"


@pytest.mark.parametrize(("size", "is_scaled"), [((640, 480), True), ((640, 360), False)])
def test_a_camera_that_comes_back_larger_keeps_its_target_and_another_shape_is_an_alarm(
    cameras_and_station, size, is_scaled
):
    (visible, _), station = cameras_and_station
    station.draw_live()
    visible.render = lambda *moment: cv2.resize(picture(*moment), size)
    state = station.run_for(0.7)
    assert ("Visible camera changed shape" in state.alarms) != is_scaled
    if is_scaled:
        assert min(station.until(follows).step.results[1].weights) > 0.1


def test_another_calibration_recomputes_a_recordings_targets_under_their_names(station, operate, tmp_path):
    station.draw_live()
    station.rename(1, "Van")
    station.start_recording(folder := tmp_path / "night")
    station.run_for(0.6)
    station.close()
    replayed = operate(open_input([str(folder)]))
    last = replayed.until().target.history.indices()[-1]
    saved = replayed.at(last).results[1]
    replayed.calibrate(Calibration(np.eye(3), CameraGeometry(*SIZE), CameraGeometry(*SIZE)).nudged(2, 0))
    assert replayed.at(last).results[1] != saved and is_near(replayed.state.step.results[1].box, saved.box)
    assert read_results(replayed.state.log_folder / "track.csv", replayed.timeline)[1].name == "Van"
