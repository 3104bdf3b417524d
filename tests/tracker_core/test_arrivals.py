"""Targets that start by themselves, or from one click."""

import av
import cv2
import numpy as np
import pytest

from tests.tracker_core.scenes import Stage, overlap
from tracker_core import Arrivals, Box, SceneReader, TrackerError, create_tracker


def watch(pairs):
    """For each pair, the results by target number."""
    reader, arrivals, trackers, count, steps = SceneReader(), Arrivals(), {}, 0, []
    for pair in pairs:
        scene = reader.read(*pair)
        results = {number: tracker.update_on(scene) for number, tracker in trackers.items()}
        news = arrivals.review(scene, results)
        for number in news.gone:
            del trackers[number], results[number]
        for number, box in [*news.refitted.items(), *enumerate(news.arrived, count + 1)]:
            results[number] = trackers.setdefault(number, create_tracker()).start_on(scene, box)
        count += len(news.arrived)
        steps.append(results)
    return steps


def test_someone_who_walks_through_is_one_target_that_ends():
    stage, boxes = Stage(), [Box(3 * n - 90, 100, 24, 50) for n in range(190)]
    steps = watch(stage.pair(box) for box in boxes)
    assert {number for results in steps for number in results} == {1}
    assert all(overlap(steps[index][1], boxes[index]) > 0.6 for index in range(50, 120))
    assert not steps[-1]


def shaken(index, pair):
    dx, dy = np.random.default_rng(index).uniform(-3, 3, 2)
    shift = np.array([[1, 0, dx], [0, 1, dy]])
    return [cv2.warpAffine(frame, shift, (320, 240), borderMode=cv2.BORDER_REFLECT) for frame in pair]


def headlights(index, pair):
    return cv2.circle(pair[0], (3 * index, 150), 25, (255, 255, 255), -1), pair[1]


NUISANCES = {
    "shake": lambda stage, n: shaken(n, stage.pair()),
    "gain jump": lambda stage, n: (None, stage.pair()[1].astype("u2") * (2 if n < 40 else 3) + 7000 + 300 * (n >= 40)),
    "lights on": lambda stage, n: (stage.pair()[0] // (4 if n < 40 else 1), None),
    "pan": lambda stage, n: stage.pair(pan=max(n - 20, 0) * 3),
    "headlights": lambda stage, n: headlights(n, stage.pair()),
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_a_nuisance_starts_nothing(nuisance):
    stage = Stage()
    assert not any(watch(NUISANCES[nuisance](stage, index) for index in range(90)))


def test_trees_in_wind_start_nothing(footage):
    with av.open(footage / "movers/quiet-wavingtrees/visible.mp4") as video:
        assert not any(watch((frame.to_ndarray(format="bgr24"), None) for frame in video.decode(video=0)))


@pytest.mark.xfail(strict=True, reason="Its blob breaks into pieces, whose boxes jump as if they had moved.")
def test_a_boldly_patterned_thing_that_swings_starts_nothing():
    stage = Stage()
    assert not any(watch(stage.pair((Box(150 + 5 * np.sin(n / 4), 60, 40, 50), 9)) for n in range(90)))


def test_a_drawn_target_is_not_started_again():
    stage, reader, tracker, with_it, without = Stage(), SceneReader(), create_tracker(), [], []
    for index in range(60):
        box = Box(40 + 2 * index, 100, 24, 50)
        scene = reader.read(*stage.pair(box))
        result = tracker.update_on(scene) if index else tracker.start_on(scene, box)
        with_it += Arrivals().review(scene, {}, [result]).arrived
        without += Arrivals().review(scene, {}).arrived
    assert without
    assert not with_it


@pytest.mark.parametrize(("frames", "cameras"), [(40, (0,)), (40, (0, 1)), (1, (1,))])
def test_a_click_makes_a_fitting_box(frames, cameras):
    stage, reader = Stage(), SceneReader()
    for index in range(frames):
        box = Box(60 + 2 * index, 90, 24, 56)
        scene = reader.read(*(frame if camera in cameras else None for camera, frame in enumerate(stage.pair(box))))
    assert scene.box_at(box.x + 10, box.y + 22).overlap(box) > 0.6


def test_a_click_on_nothing_says_to_drag_a_box():
    ramp = np.linspace(60, 120, 320) + np.random.default_rng(0).normal(0, 2, (240, 320))
    scene = SceneReader().read(None, ramp.astype("u1"))
    with pytest.raises(TrackerError, match="drag a box"):
        scene.box_at(150, 120)
    with pytest.raises(TrackerError, match="outside the 320x240"):
        scene.box_at(400, 120)
