import pickle

import cv2
import numpy as np
import pytest

from tests.tracker_core.scenes import Stage, overlap, run, walk
from tracker_core import Box, create_tracker

NAME = "collaborative"


def follow(boxes, spoil=lambda index, visible, thermal: (visible, thermal)):
    stage = Stage()
    return run(NAME, [spoil(index, *stage.pair(box)) for index, box in enumerate(boxes)], boxes[0])


@pytest.mark.parametrize("growth", [(1.01, 1.01), (0.992, 0.992), (1.005, 0.998)])
def test_follows_width_and_height(growth):
    boxes = [Box.around(120 + n, 120, 36 * growth[0] ** n, 44 * growth[1] ** n) for n in range(70)]
    assert overlap(follow(boxes)[-1], boxes[-1]) > 0.78


def test_a_jolt_of_the_camera_carries_the_box_along():
    stage, pans = Stage(), [0] * 10 + [70] * 5 + [10] * 5
    boxes = [Box(150 - pan, 100, 20, 24) for pan in pans]
    results = run(NAME, [stage.pair(box, pan=pan) for box, pan in zip(boxes, pans, strict=True)], boxes[0])
    assert min(overlap(result, box) for result, box in zip(results, boxes, strict=True)) > 0.7


def test_says_occluded_then_lost_and_takes_the_target_back_rather_than_another():
    stage, boxes = Stage(), walk(30)
    other, returned = (Box(110, 140, 26, 40), 8), Box(260, 20, 26, 40)
    pairs = [stage.pair(box, other) for box in boxes]
    pairs += [stage.pair(other) for _ in range(45)] + [stage.pair(returned, other) for _ in range(30)]
    results = run(NAME, pairs, boxes[0])
    assert [results[index].state for index in (29, 35, 74, 104)] == ["tracking", "occluded", "lost", "tracking"]
    assert results[29].confidence > 0.7
    assert results[74].confidence < 0.2
    assert overlap(results[-1], returned) > 0.6


def gain_jump(index, thermal):
    return thermal.astype("u2") * (2 if index < 20 else 5) + (29000 if index < 20 else 7000)


def hot_spot_and_dead_pixels(index, thermal):
    deep = thermal.astype("u2") + 29000
    deep[::37, ::41] = 0
    deep[60:70, 70:80] = 47000 if index > 15 else 29000
    return deep


@pytest.mark.parametrize("spoil", [gain_jump, hot_spot_and_dead_pixels])
def test_thermal_alone_survives(spoil):
    boxes = walk(45)
    results = follow(boxes, lambda index, _, thermal: (None, spoil(index, thermal)))
    assert overlap(results[-1], boxes[-1]) > 0.75


def test_parallax_does_not_pull_the_box_off_the_visible_target():
    boxes = walk(45)
    results = follow(boxes, lambda index, visible, thermal: (visible * (index < 30), np.roll(thermal, 12, axis=1)))
    assert overlap(results[-1], boxes[-1]) > 0.7


def test_goes_on_with_the_visible_camera_where_the_thermal_one_does_not_see():
    boxes, unseen = walk(70), np.arange(320) > 120
    results = follow(boxes, lambda _, visible, thermal: (visible, np.where(unseen, np.nan, thermal).astype("f4")))
    assert results[5].weights[1] > 0.25
    assert results[-1].weights[1] < 0.02
    assert overlap(results[-1], boxes[-1]) > 0.75


def test_smoke_over_the_target_takes_the_visible_cameras_weight():
    def smoke(index, visible, thermal):
        if index > 10:
            visible[50:] = cv2.blur(visible, (41, 41))[50:]
        return visible, thermal

    boxes = walk(30)
    results = follow(boxes, smoke)
    assert results[-1].cameras[0] == "ok"
    assert results[-1].weights[0] < 0.15
    assert overlap(results[-1], boxes[-1]) > 0.75


def test_a_camera_in_which_the_target_has_changed_beyond_recognition_earns_its_weight_back():
    boxes = walk(130)
    results = follow(boxes, lambda index, visible, thermal: (visible if index < 20 else 255 - visible, thermal))
    assert max(result.weights[0] for result in results[28:50]) < 0.15
    assert results[-1].weights[0] > 0.35
    assert overlap(results[-1], boxes[-1]) > 0.8


def test_coasts_with_no_frames_and_uses_the_time_between_them():
    stage, tracker, boxes = Stage(), create_tracker(), walk(45, dx=4, dy=0)
    tracker.start(*stage.pair(boxes[0]), boxes[0], time_s=0)
    for index in range(1, 20):
        tracker.update(*stage.pair(boxes[index]), time_s=index / 30)
    assert overlap(tracker.update(None, None, time_s=23 / 30), boxes[23]) > 0.7
    assert overlap(tracker.update(*stage.pair(boxes[36]), time_s=36 / 30), boxes[36]) > 0.7


def test_a_still_scene_is_no_fault_even_when_its_frames_repeat():
    stage, box = Stage(), walk(1)[0]
    for pairs in ([stage.pair(box) for _ in range(20)], [stage.pair(box)] * 20):
        results = run(NAME, pairs, box)
        assert {result.state for result in results} == {"tracking"}
        assert overlap(results[-1], box) > 0.93


def test_its_state_does_not_grow():
    stage, tracker, sizes = Stage(), create_tracker(), []
    pairs = [stage.pair(box) for box in walk(10)]
    tracker.start(*pairs[0], walk(1)[0])
    for _ in range(16):
        for pair in pairs[1:] + pairs[-2::-1]:
            tracker.update(*pair)
        sizes.append(len(pickle.dumps(tracker)))
    assert sizes[-1] < sizes[6] + 1000
