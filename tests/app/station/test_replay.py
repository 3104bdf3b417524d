import random
from dataclasses import replace

import numpy as np
import pytest

from calibration import Calibration, CameraGeometry
from duotrack.capture.inputs import open_input
from duotrack.cli.main import run
from duotrack.export.labels import labels_of
from duotrack.export.log import export_log
from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Role
from duotrack.model.spoils import Fault, Spoil
from duotrack.pipeline import head, replay
from duotrack.pipeline.saved import read_results
from duotrack.storage.logs.annotations import read_annotations
from duotrack.storage.logs.journal import Journal
from tests.support.operating import rows_of
from tests.support.synthetic import SIZE, is_near, picture, truth, write_clip, write_video
from tracker_core import Box, SceneReader

ELSEWHERE = Box(30, 30, 50, 50)
FIXED = TrackerChoice(settings={"weights": (0.9, 0.1)})
LAST = 129


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip"), LAST + 1)


@pytest.fixture
def station(operate, files):
    station = operate(open_input(files))
    station.draw_at(0)
    return station


def results_of(station):
    targets = station.until().run.targets
    return {n: [target.history.at(index) for index in range(LAST + 1)] for n, target in targets.items()}


def test_a_refused_box_or_a_look_elsewhere_loses_nothing(station, monkeypatch):
    monkeypatch.setattr(replay, "MAX_CATCH_UP", 30)
    seen = [station.at(index).results for index in range(6)]
    assert not station.at(100).results
    station.draw_at(2, Box(5, 5, 1, 1))
    assert len(station.errors) == 1 and not station.state.run.annotations.plans[1].boxes.get(2)
    assert [station.at(index).results for index in range(6)] == seen
    assert all(is_near(station.at(index).results[1].box, truth(index / 25)) for index in (30, 55, 80, 100))


def test_undo_takes_back_a_name_and_leaves_the_target(station):
    station.rename(1, "  Red   coat ")
    assert station.until().target.name == "Red coat"
    station.undo()
    assert station.until().target.name == "Target 1"


def test_a_drawn_box_outlives_an_earlier_redraw(station):
    station.draw_at(119, ELSEWHERE)
    station.draw_at(60)
    assert is_near(station.at(118).results[1].box, truth(118 / 25))
    assert station.at(119).results[1].box == ELSEWHERE


def test_a_target_that_is_brought_back_goes_on_as_if_it_had_stayed(station, operate, files):
    station.draw_at(5, ELSEWHERE, as_new=True)
    station.at(30)
    station.remove([1])
    assert list(station.at(90).results) == [2]
    station.undo()
    station.at(LAST)
    kept = operate(open_input(files))
    kept.draw_at(0)
    kept.draw_at(5, ELSEWHERE, as_new=True)
    kept.at(LAST)
    assert results_of(station) == results_of(kept)


@pytest.mark.parametrize(("seed", "kinds"), [(0, 3), (1, 3), (2, 6), (3, 6)])
def test_results_follow_from_the_annotations_whatever_the_way_to_them(station, files, seed, kinds):
    """Taking a target away recomputes no other, so with that among the edits, trackers get scenes of their own."""
    trackers = (FIXED, TrackerChoice()) if kinds == 3 else [TrackerChoice(only=role) for role in Role]
    station.use_tracker(trackers[0])
    station.draw_at(0)
    station.rename(1, "First")
    rng = random.Random(seed)
    for _ in range(14):
        index = station.at(rng.randrange(LAST)).pair.index
        rng.choice(
            (
                lambda: station.draw(truth(index / 25), station.state.step.pair, as_new=rng.random() < 0.3),  # noqa: B023
                lambda: station.use_tracker(rng.choice(trackers)),
                lambda: station.spoil((Spoil(Role.VISIBLE, Fault.FOG, rng.choice((0.3, 0.6))),)),
                lambda: station.compare("Second", TrackerChoice(only=Role.THERMAL)),
                lambda: len(station.state.run.targets) > 1 and station.remove(),
                lambda: len(station.state.run.targets) > 1 and station.undo(),
            )[:kinds]
        )()
    station.at(LAST)
    log = station.state.log_folder / "track.csv"
    _, annotations, _ = read_annotations(log)
    with open_input(files) as clip:
        afresh = replay.ReplayEngine(
            replace(station.state.run, timeline=clip, annotations=type(annotations)(), targets={})
        )
        afresh.revise(annotations, {})
        while (index := afresh.due(LAST)) is not None:
            afresh.step(index)
        logged = read_results(log, clip)
    assert logged.keys() == afresh.run.targets.keys() == station.state.run.targets.keys()
    for number, target in station.state.run.targets.items():
        indices, rows = target.history.table()
        for other, pixels in ((afresh.run.targets[number], 0), (logged[number], 0.01)):
            assert other.history.indices() == indices.tolist()
            assert np.allclose(other.history.table()[1]["box"], rows["box"], atol=pixels, rtol=0)


def test_labels_from_the_log_are_the_windows(station, files, tmp_path):
    station.compare("Thermal alone", TrackerChoice(only=Role.THERMAL))
    station.draw_at(3, ELSEWHERE, as_new=True)
    station.at(49)
    station.remove()
    station.draw_at(10, ELSEWHERE)
    station.at(20)
    (shown,) = labels_of(station.state.run.targets, range(50)).values()
    export_log(station.state.run, tmp_path / "saved.csv")
    for log in (station.state.log_folder / "track.csv", tmp_path / "saved.csv"):
        out = tmp_path / log.stem
        assert run(["export", *files, "--frames", "50", "--labels", str(log), "-o", str(out)]) == 0
        (file,) = out.glob("groundtruth*")
        assert np.allclose(np.loadtxt(file, delimiter=",")[:21], [list(shown.boxes[n]) for n in range(21)], atol=0.01)
        assert np.isnan(np.loadtxt(file, delimiter=",")[21:]).all()


def test_the_scene_is_read_once_for_each_pair_in_order_with_or_without_targets(operate, files, monkeypatch):
    read, usual = [], SceneReader.read
    station = operate(open_input(files))
    station.until()
    monkeypatch.setattr(SceneReader, "read", lambda self, *pair: read.append(pair[2]) or usual(self, *pair))
    for index in range(1, 30):
        station.at(index)
    for box in (truth(29 / 25), ELSEWHERE):
        station.draw_at(29, box, as_new=True)
    station.at(60)
    assert read == pytest.approx(np.arange(1, 61) / 25)


def test_a_change_of_tracker_or_calibration_recomputes_and_can_be_taken_back(station):
    before = {index: station.at(index).results for index in (45, 9)}
    station.at(10)
    station.use_tracker(FIXED)
    assert np.allclose(station.at(45).results[1].weights, (0.9, 0.1)) and station.at(9).results == before[9]
    station.undo()
    assert station.at(45).results == before[45]
    true = Calibration(np.eye(3), CameraGeometry(*SIZE), CameraGeometry(*SIZE))
    station.calibrate(true.nudged(3, 0))
    assert station.at(45).results != before[45]
    station.calibrate(None)
    assert station.at(45).results == before[45]


def test_a_tracker_that_raises_stops_alone_and_keeps_its_history(station, monkeypatch):
    station.compare("Second", FIXED)
    before, follow = station.at(10).results, head.Follower.follow
    monkeypatch.setattr(
        head.Follower, "follow", lambda self, scene: 1 / 0 if self.choice is FIXED else follow(self, scene)
    )
    assert list(station.at(40).results) == [1]
    assert station.state.alarms == ("Second stopped",) and len(station.texts()) == 1
    assert station.at(10).results == before


def test_tracking_outlives_a_log_that_cannot_be_written(station, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Journal, "add_results", full)
    assert is_near(station.at(10).results[1].box, truth(0.4))
    assert station.texts() == ["The track log stopped. No space left on device."]


def test_a_dark_stretch_is_listed_once_without_a_target_and_sounds_nothing(operate, tmp_path):
    images = [picture(Role.VISIBLE, 0, n) * (not 10 <= n < 40) for n in range(70)]
    station = operate(open_input([write_video(tmp_path / "v.mp4", images)]))
    station.set_pace(50)
    for _ in range(2):
        station.play()
        station.until(lambda state: not state.playing)
    station.draw_at(0)
    station.remove()
    station.at(69)
    assert station.texts() == ["Visible camera blank", "Visible camera back"] and not station.state.rings
    assert len(rows_of(station.state.log_folder / "events.csv")) == 2


def test_at_most_64_targets(station):
    for _ in range(64):
        station.draw(ELSEWHERE, station.state.step.pair, as_new=True)
    assert len(station.until().run.targets) == 64 and "At most 64" in station.errors[0]


def test_a_jump_whose_lead_in_passes_a_box_that_is_out_of_reach_arrives(operate, files, monkeypatch):
    monkeypatch.setattr(replay, "MAX_CATCH_UP", 30)
    station = operate(open_input(files))
    station.draw_at(60)
    assert is_near(station.at(120).results[1].box, truth(120 / 25))
