import copy
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tracker_core.scenes import Stage, overlap, run, walk
from tracker_core import TRACKERS, Box, SceneReader, TrackerError, create_tracker

ADAPTIVE = ["collaborative", "csr", "csr-i", "cca-isr"]
BOXES = walk(36)
STAGE = Stage()
PAIRS = [STAGE.pair(box) for box in BOXES]


def assert_sound(result):
    assert np.isfinite(tuple(result.box)).all()
    assert min(result.box.w, result.box.h) > 3.99
    assert min(result.weights) >= 0
    assert sum(result.weights) == pytest.approx(1)
    assert 0 <= result.confidence <= 1


@pytest.mark.parametrize("name", TRACKERS)
@pytest.mark.parametrize("cameras", [(0, 1), (0,), (1,)])
def test_follows_a_target_with_either_camera_or_both(name, cameras):
    pairs = [[frame if camera in cameras else None for camera, frame in enumerate(pair)] for pair in PAIRS[:20]]
    results = run(name, pairs, BOXES[0])
    assert results[0].box == BOXES[0]
    assert overlap(results[-1], BOXES[19]) > 0.6
    for result in results:
        assert_sound(result)


@pytest.mark.parametrize("name", TRACKERS)
def test_repeats_exactly_and_leaves_the_callers_arrays_alone(name):
    expected = run(name, PAIRS[:6], BOXES[0])
    tracker, results = create_tracker(name), []
    tracker.start(*PAIRS[9], BOXES[9])  # An earlier target leaves no trace.
    for index, pair in enumerate(PAIRS[:6]):
        visible, thermal = pair[0].copy(), pair[1].copy()
        results.append(tracker.update(visible, thermal) if index else tracker.start(visible, thermal, BOXES[0]))
        assert np.array_equal(visible, pair[0])
        assert np.array_equal(thermal, pair[1])
        references = weakref.ref(visible), weakref.ref(thermal)
        del visible, thermal
        assert all(reference() is None for reference in references)
    assert results == expected


@pytest.mark.parametrize("name", ADAPTIVE)
@pytest.mark.parametrize("camera", [0, 1])
@pytest.mark.parametrize("fault", ["blank", "noise", "frozen", "missing"])
def test_a_broken_camera_loses_its_weight_and_earns_it_back(name, camera, fault):
    random, pairs = np.random.default_rng(0), [list(pair) for pair in PAIRS[:26]]
    for pair in pairs[6:16]:
        noise = random.integers(0, 256, pair[camera].shape, dtype="u1")
        pair[camera] = {"blank": noise * 0, "noise": noise, "frozen": PAIRS[5][camera], "missing": None}[fault]
    results = run(name, pairs, BOXES[0])
    assert np.mean([result.weights[camera] for result in results[1:6]]) > 0.15
    assert results[15].weights[camera] < 0.01
    assert results[15].cameras[camera] == fault.replace("noise", "blank")
    assert np.mean([result.weights[camera] for result in results[20:]]) > 0.15
    assert overlap(results[-1], BOXES[25]) > 0.55


@pytest.mark.parametrize("name", ["csr-ii", "collaborative"])
def test_fixed_weights_get_no_help_with_a_dead_camera(name):
    pairs = [(visible * (index < 3), thermal) for index, (visible, thermal) in enumerate(PAIRS[:8])]
    last = run(name, pairs, BOXES[0], weights="0.6,0.2")[-1]
    assert last.weights == pytest.approx((0.75, 0.25))
    assert last.cameras[0] == "blank"


@pytest.mark.parametrize("name", ["collaborative", "csr"])
@pytest.mark.parametrize("repeats", [True, False])
def test_a_slow_camera_holds_its_weight(name, repeats):
    pairs = [(pair[0], PAIRS[n - n % 3][1] if repeats or n % 3 == 0 else None) for n, pair in enumerate(PAIRS)]
    results = run(name, pairs, BOXES[0])
    assert not any(result.cameras[1].is_fault for result in results)
    assert min(result.weights[1] for result in results) > 0.15
    assert overlap(results[-1], BOXES[-1]) > 0.6


@pytest.mark.parametrize("name", ["collaborative", "csr"])
def test_a_camera_that_was_dark_at_the_start_joins_later(name):
    results = run(name, [(visible * (n > 8), thermal) for n, (visible, thermal) in enumerate(PAIRS)], BOXES[0])
    assert results[5].weights[0] == 0
    assert results[-1].weights[0] > 0.2


@pytest.mark.parametrize("name", ["collaborative", "csr"])
def test_three_hundred_black_frames_leave_the_box_bounded(name):
    black = (PAIRS[0][0] * 0, PAIRS[0][1] * 0)
    last = run(name, PAIRS[:5] + [black] * 300, BOXES[0])[-1]
    assert_sound(last)
    assert last.state == "lost"
    assert last.box.w * last.box.h < 2 * 26 * 40


@pytest.mark.parametrize("name", ["collaborative", "csr"])
@pytest.mark.parametrize("step", [(-6, 0), (6, 0), (0, -6), (0, 6)])
def test_a_target_may_leave_by_any_edge(name, step):
    boxes = [Box(147 + step[0] * n, 100 + step[1] * n, 26, 40) for n in range(40)]
    results = run(name, [STAGE.pair(box) for box in boxes], boxes[0])
    for result in results:
        assert_sound(result)
    assert name == "csr" or results[-1].state != "tracking"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(["collaborative", "csr"]),
    st.tuples(*[st.floats(-50, 330)] * 2, *[st.sampled_from([-300, -20, 4, 5, 10, 60, 500])] * 2),
    st.lists(st.sampled_from(["both", "none", "grey", "deep", "no data", "holes", "strided"]), min_size=3, max_size=8),
)
def test_any_box_and_mix_of_frames_works_or_names_the_box(name, box, kinds):
    tracker = create_tracker(name)
    try:
        assert_sound(tracker.start(*PAIRS[0], Box(*box)))
    except TrackerError as error:
        assert "outside" in str(error) or "too small" in str(error)
        return
    for kind, (visible, thermal) in zip(kinds, PAIRS[1:], strict=False):
        frames = {
            "both": (visible, thermal),
            "none": (None, None),
            "grey": (visible[..., 1], np.dstack([thermal] * 3)),
            "deep": (visible / 255, thermal.astype("u2") * 200),
            "no data": (None, np.full(thermal.shape, np.nan, "f4")),
            "holes": (visible, np.where(thermal % 7, thermal, np.inf)),
            "strided": (np.asfortranarray(visible), thermal[::-1][::-1]),
        }
        assert_sound(tracker.update(*frames[kind]))


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((5, 5, 0, 0), "empty"),
        ((5, 5, 1, 1), "too small"),
        ((400, 5, 20, 20), "outside"),
        ((5, np.nan, 9, 9), "finite"),
    ],
)
def test_an_unusable_box_is_named(box, cause):
    with pytest.raises(TrackerError, match=cause):
        create_tracker().start(*PAIRS[0], Box(*box))


def test_a_reversed_box_is_put_right_and_one_half_outside_is_clipped():
    assert create_tracker().start(*PAIRS[0], Box(86, 120, -26, -40)).box == BOXES[0]
    assert create_tracker().start(*PAIRS[0], Box(-10, 5, 30, 20)).box == Box(0, 5, 20, 20)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: create_tracker("kcf"), "choose from collaborative"),
        (lambda: create_tracker("csr", lamda=1), "no setting 'lamda'"),
        (lambda: create_tracker("csr", exponent=1), "'exponent'.*greater than 1"),
        (lambda: create_tracker("csr", patch=5), "multiple of patch"),
        (lambda: create_tracker("csr-ii", weights=(0, 0)), "above 0"),
        (lambda: create_tracker().update(*PAIRS[0]), "start before update"),
        (lambda: create_tracker().start(None, None, BOXES[0]), "at least one camera"),
        (lambda: create_tracker().start(PAIRS[0][0], PAIRS[0][1][:99], BOXES[0]), "320x240 and 320x99"),
        (lambda: create_tracker().start(np.zeros(5), None, BOXES[0]), "visible frame has shape"),
    ],
)
def test_misuse_is_named(call, cause):
    with pytest.raises(TrackerError, match=cause):
        call()


def test_trackers_sharing_scenes_give_what_they_give_alone_and_can_be_copied():
    reader, names = SceneReader(), ["collaborative", "csr"]
    trackers, scene = [create_tracker(name) for name in names], reader.read(*PAIRS[0])
    for tracker in trackers:
        tracker.start_on(scene, BOXES[0])
    for pair in PAIRS[1:8]:
        reader, trackers = copy.deepcopy((reader, trackers))
        scene = reader.read(*pair)
        results = [tracker.update_on(scene) for tracker in trackers]
    assert results == [run(name, PAIRS[:8], BOXES[0])[-1] for name in names]
