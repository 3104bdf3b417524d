"""Targets from one click, targets that start by themselves, and cameras that disagree."""

import av
import numpy as np
import pytest

from calibration import Calibration, CameraGeometry
from duotrack.capture.inputs import open_input
from duotrack.cli.main import run
from duotrack.model.choice import TrackerChoice
from duotrack.pipeline import engine
from duotrack.pipeline.replay import ReplayEngine
from duotrack.pipeline.run import Run
from duotrack.pipeline.saved import read_results
from tests.support.operating import rows_of
from tests.support.passers import EVERY, frames_of, passer, passing
from tests.support.synthetic import SIZE, fake_rig, is_near, write_video
from tracker_core import Box, SceneReader

LAST = 2 * EVERY + 22


def write_pair(folder, visible, thermal):
    return [write_video(folder / "visible.mp4", visible), write_video(folder / "thermal.mkv", thermal)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_pair(tmp_path_factory.mktemp("passers"), *frames_of(LAST + 1))


def box_of(row):
    return Box(*(float(row[key]) for key in "xywh"))


def test_a_click_after_a_seek_has_the_seconds_before_and_is_kept_as_its_box(operate, files, monkeypatch):
    station, read, usual = operate(open_input(files)), [], SceneReader.read
    station.until()
    monkeypatch.setattr(SceneReader, "read", lambda self, *pair: read.append(pair[2]) or usual(self, *pair))
    station.point_at(*passer(170).centre, station.at(170).pair)
    state = station.until()
    assert read == pytest.approx(np.arange(95, 171) / 25)
    assert state.target.plan.boxes[170].overlap(passer(170)) > 0.5
    assert is_near(station.at(185).results[1].box, passer(185))
    station.undo()
    assert not station.until().run.targets


def test_a_click_on_nothing_says_to_drag_and_changes_nothing(operate, tmp_path):
    flat = np.random.default_rng(0).integers(100, 103, (5, 240, 320, 3), np.uint8)
    station = operate(open_input([write_video(tmp_path / "flat.mp4", list(flat))]))
    station.point_at(60, 60, station.at(3).pair)
    assert not station.until().run.targets and not station.state.can_undo and "drag a box" in station.errors[0]


def test_track_mixes_points_with_boxes(files, tmp_path, capsys):
    command = [
        "track",
        *files,
        "--start",
        "170",
        "--frames",
        "10",
        "-o",
        str(tmp_path / "log.csv"),
        "--box",
        "9,9,40,40",
    ]
    for wrong, cause in (("999,5", "outside"), ("5", "two numbers")):
        assert run([*command, "--point", wrong]) == 1
        assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())
    assert run([*command, "--point", "{},{}".format(*passer(170).centre)]) == 0
    rows = rows_of(tmp_path / "log.csv")
    assert [row["target"] for row in rows] == ["1", "2"] * 10 and is_near(box_of(rows[-1]), passer(179))


def test_track_follows_each_arrival_until_it_has_gone(files, tmp_path):
    outputs = ["-o", str(tmp_path / "log.csv"), "--video", str(tmp_path / "v.mp4"), "--plot", str(tmp_path / "p.png")]
    assert run(["track", *files, "--auto-start", *outputs]) == 0
    rows = rows_of(tmp_path / "log.csv")
    for number in (1, 2):
        by_frame = {int(row["frame"]) - EVERY * (number - 1): row for row in rows if row["target"] == str(number)}
        assert 25 < min(by_frame) < 55 and max(by_frame) < 125
        assert all(is_near(box_of(by_frame[frame]), passer(frame)) for frame in range(55, 85))
    assert {row["target"] for row in rows} == {"1", "2"} and "lost" not in {row["state"] for row in rows}
    with open_input(files) as clip, av.open(str(tmp_path / "v.mp4")) as video:
        assert all(
            each.plan.is_automatic and each.plan.end for each in read_results(tmp_path / "log.csv", clip).values()
        )
        assert video.streams.video[0].frames == LAST + 1 and (tmp_path / "p.png").is_file()


def test_with_no_arrival_the_log_has_only_its_header(files, tmp_path):
    outputs = ["-o", str(tmp_path / "log.csv"), "--plot", str(tmp_path / "p.png")]
    assert run(["track", *files, "--auto-start", "--frames", "20", *outputs]) == 0
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 1


def test_nothing_is_kept_of_a_target_that_has_gone_where_there_is_no_going_back(files):
    with open_input(files) as clip:
        unattended, seen = ReplayEngine(Run(clip), can_go_back=False), set()
        unattended.auto_tracker = TrackerChoice()
        for cursor in clip.span:
            seen |= unattended.step(unattended.due(cursor)).results.keys()
    assert seen == {1, 2} and not unattended.run.targets and not unattended.run.annotations.plans


def test_in_a_clip_arrivals_are_found_once_listed_while_there_and_raise_no_alarm(operate, files):
    station = operate(open_input(files))
    assert not station.at(70).results
    station.at(0)
    station.set_auto_start(True)
    station.at(LAST)
    assert (list(station.state.run.targets), station.state.listed, station.texts()) == ([1, 2], [], [])
    assert not (station.state.can_undo or station.state.selected or station.state.rings)
    assert is_near(station.at(70).results[1].box, passer(70)) and station.state.listed == [1]
    station.at(10)
    station.draw(Box(9, 9, 40, 40), station.state.step.pair)
    station.at(LAST)
    assert (list(station.state.run.targets), station.state.listed) == ([1, 2, 3], [3])
    assert is_near(station.at(180).results[2].box, passer(180))


def test_a_drawn_target_gets_no_twin_and_at_the_limit_arrivals_wait(operate, files, monkeypatch):
    station = operate(open_input(files))
    station.draw_at(32, passer(32))
    station.set_auto_start(True)
    assert list(station.at(85).results) == [1]
    monkeypatch.setattr(engine, "MAX_TARGETS", 1)
    station.draw_at(86, Box(9, 9, 40, 40))
    assert list(station.at(EVERY + 55).results) == [1] and not station.errors
    station.remove()
    assert is_near(station.at(EVERY + 70).results[2].box, passer(70))


def test_live_an_arrival_is_recorded_and_forgotten_even_after_the_switch_is_off(operate, tmp_path):
    station = operate(fake_rig(render=lambda role, _, number: passing(role, min(number, EVERY - 1)))[0])
    station.set_auto_start(True)
    station.start_recording(tmp_path / "night")
    station.until(lambda state: state.listed == [1])
    station.set_auto_start(False)
    station.until(lambda state: not state.run.targets)
    station.close()
    assert station.texts() == ["Recording started", "Recording ended"]
    replayed = operate(open_input([str(tmp_path / "night")]))
    first = replayed.until().run.targets[1].history.indices()[0]
    assert not replayed.state.listed and replayed.at(first).results and replayed.state.listed == [1]


def test_cameras_that_disagree_are_reported_once_until_they_are_aligned(operate, tmp_path, capsys):
    visible, thermal = frames_of(60)
    files = write_pair(tmp_path, visible, [np.roll(image, 30, axis=1) for image in thermal])
    assert run(["track", *files, "--box", "9,9,40,40", "-o", str(tmp_path / "log.csv")]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("The cameras disagree: the thermal picture is 30 px right")
    station = operate(open_input(files))
    station.at(59)
    assert line.startswith(station.state.disagreement) and station.state.disagreement
    station.calibrate(Calibration(np.eye(3), CameraGeometry(*SIZE), CameraGeometry(*SIZE)).nudged(-30, 0))
    assert not station.until().disagreement


def test_an_arrival_that_is_drawn_again_is_the_users(operate, files):
    station = operate(open_input(files))
    station.set_auto_start(True)
    first = station.at(EVERY + 20) and station.state.run.targets[1].history.indices()[0]
    station.at(first)
    station.select(1)
    station.draw_at(first, Box(9, 9, 40, 40))
    assert is_near(station.at(EVERY + 20).results[1].box, Box(9, 9, 40, 40)) and station.state.listed == [1]
