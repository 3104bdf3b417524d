"""What the tracker gains from knowing the scene."""

import cv2
import numpy as np
import pytest

from tests.tracker_core.scenes import Stage, overlap, run, texture, walk
from tracker_core import Box, SceneReader, create_tracker

NAME = "collaborative"


def with_look_alike(stage, target, other):
    """The other passes in front, and has most of the target's pattern."""
    looks = zip(stage.pair(target, other), stage.pair(target, (other, 8)), strict=True)
    return [cv2.addWeighted(same, 0.6, different, 0.4, 0) for same, different in looks]


def crossing(speed, frames=130):
    stage, boxes = Stage(), walk(frames, dx=0.5, dy=0)
    others = [Box(box.x + speed * (index - 60), 78, 28, 42) for index, box in enumerate(boxes)]
    return boxes, others, [with_look_alike(stage, *both) for both in zip(boxes, others, strict=True)]


def together(pairs, boxes):
    reader, trackers = SceneReader(), [create_tracker() for _ in boxes]
    scene = reader.read(*pairs[0])
    results = [[tracker.start_on(scene, box) for tracker, box in zip(trackers, boxes, strict=True)]]
    for pair in pairs[1:]:
        scene = reader.read(*pair)
        results.append([tracker.update_on(scene) for tracker in trackers])
    return results


@pytest.mark.parametrize("speed", [0.7, -1.5, 1.2])
def test_comes_out_of_a_crossing_on_the_one_who_went_in(speed):
    boxes, _, pairs = crossing(speed)
    results = run(NAME, pairs, boxes[0])
    assert results[-1].state == "tracking"
    assert overlap(results[-1], boxes[-1]) > 0.75
    assert not any(r.state == "tracking" and overlap(r, box) < 0.1 for r, box in zip(results, boxes, strict=True))


def test_is_occluded_while_someone_else_covers_it():
    stage, boxes = Stage(), walk(90, dx=0.5, dy=0)
    pairs = [stage.pair(box, (Box(box.x + 1.2 * (n - 50) - 3, 76, 32, 48), 8)) for n, box in enumerate(boxes)]
    results = run(NAME, pairs, boxes[0])
    assert [results[index].state for index in (15, 50, 89)] == ["tracking", "occluded", "tracking"]
    assert overlap(results[-1], boxes[-1]) > 0.75


def test_two_targets_do_not_end_on_one_person():
    """One of two twins walks behind the other, and never comes out."""
    stage, standing = Stage(), Box(150, 80, 26, 40)
    walkers = [Box(min(90 + 1.5 * n, 150), 80, 26, 40) for n in range(90)]
    leaving = [Box(150, 80 + 1.5 * max(n - 50, 0), 26, 40) for n in range(90)]
    pairs = [stage.pair(*([a, b] if n < 45 else [b])) for n, (a, b) in enumerate(zip(walkers, leaving, strict=True))]
    last = together(pairs, [walkers[0], standing])[-1]
    assert sorted(result.state == "tracking" for result in last) == [False, True]


def test_two_trackers_put_on_one_target_both_keep_it():
    stage, boxes = Stage(), walk(40)
    last = together([stage.pair(box) for box in boxes], [boxes[0], Box(61, 81, 25, 39)])[-1]
    assert all(result.state == "tracking" and overlap(result, boxes[-1]) > 0.7 for result in last)


def test_a_twin_seen_elsewhere_is_not_the_target_found_again():
    stage, boxes = Stage(), walk(120, dx=1, dy=0)
    twins = [Box(250 - 0.8 * n, 170, 26, 40) for n in range(120)]
    pairs = [
        stage.pair(twin, *([box] if n < 40 else [])) for n, (box, twin) in enumerate(zip(boxes, twins, strict=True))
    ]
    results = run(NAME, pairs, boxes[0])
    assert "tracking" not in {result.state for result in results[45:]}


def test_a_target_that_stops_for_long_is_still_tracked():
    stage, boxes = Stage(), walk(40) + walk(40)[-1:] * 400
    results = run(NAME, [stage.pair(box) for box in boxes], boxes[0])
    assert {result.state for result in results} == {"tracking"}
    assert overlap(results[-1], boxes[-1]) > 0.8


def test_a_target_that_was_still_when_boxed_keeps_the_box_when_someone_comes_out_from_behind():
    stage, box = Stage(), Box(120, 80, 26, 40)
    results = run(NAME, [stage.pair((Box(124 + 1.5 * n, 80, 24, 40), 8), box) for n in range(70)], box)
    assert results[-1].state == "tracking"
    assert overlap(results[-1], box) > 0.8


def test_a_target_boxed_behind_a_sign_takes_the_box_along():
    stage, boxes = Stage(), walk(60, dx=2, dy=0)
    sign = texture(5, 30, 18, 3, 0, 255).clip(0, 255).astype("u1")
    pairs = [(stage.pair(box)[0], None) for box in boxes]
    for visible, _ in pairs:
        visible[88:106, 58:88] = sign
    assert overlap(run(NAME, pairs, boxes[0])[-1], boxes[-1]) > 0.6


def test_a_burned_in_cross_does_not_hold_the_box():
    stage, boxes = Stage(), [Box(60 + 0.8 * n, 80, 20, 26) for n in range(60)]
    faint = [cv2.addWeighted(stage.pair(box)[1], 0.2, stage.pair()[1], 0.8, 0) for box in boxes]
    pairs = [(None, cv2.drawMarker(frame, (70, 93), 255, cv2.MARKER_CROSS, 21, 2)) for frame in faint]
    results = run(NAME, pairs, boxes[0])
    assert min(overlap(result, box) for result, box in zip(results, boxes, strict=True)) > 0.5


@pytest.mark.parametrize("depth", ["u1", "u2", "f4"])
def test_a_switch_to_black_hot_changes_little(depth):
    stage, boxes = Stage(), walk(50)
    frames = [stage.pair(box)[1].astype(depth) for box in boxes]
    results = run(NAME, [(None, 255 - frame if n > 20 else frame) for n, frame in enumerate(frames)], boxes[0])
    assert results[-1].state == "tracking"
    assert min(overlap(result, box) for result, box in zip(results, boxes, strict=True)) > 0.7


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_misaligned_camera_loses_its_weight_and_the_result_says_by_how_much(mirrored):
    stage, boxes, pairs = Stage(), walk(40), []
    for box in boxes:
        visible = stage.pair(box)[0]
        thermal = 255 - visible[..., 1]
        pairs.append((visible, thermal[:, ::-1] if mirrored else np.roll(thermal, (10, -25), (0, 1))))
    last = run(NAME, pairs, boxes[0])[-1]
    assert overlap(last, boxes[-1]) > 0.75
    assert last.weights[1] < 0.15
    assert last.disagreement.mirrored == mirrored
    assert last.disagreement.offset == pytest.approx((0, 0) if mirrored else (-25, 10), abs=2)


def test_cameras_that_agree_or_show_nothing_in_common_are_not_said_to_disagree():
    stage, boxes = Stage(), walk(20)
    unrelated = [stage.pair(box) for box in boxes]
    for pairs in (unrelated, [(visible, 255 - visible[..., 1]) for visible, _ in unrelated]):
        assert not any(result.disagreement for result in run(NAME, pairs, boxes[0]))


def test_stored_settings_that_name_hindsight_still_open():
    assert create_tracker(hindsight=False, colour=False).settings == create_tracker(colour=False).settings
