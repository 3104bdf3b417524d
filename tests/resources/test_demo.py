import numpy as np
import pytest

from calibration import Aligner
from duotrack_resources.demo import DemoScene

DEMO = DemoScene()


def during(name):
    event = next(event for event in DEMO.events if event.name == name)
    return round((event.start_s + event.end_s) / 2 * DEMO.fps)


def inside(image, index):
    x, y, w, h = map(round, DEMO.truth(index))
    return image[y : y + h, x : x + w]


def red_share(index):
    blue, _, red = inside(DEMO.visible(index), index).astype(int).T
    return np.mean(red > 3 * blue + 20)


def thermal_contrast(index):
    return np.ptp(np.percentile(inside(Aligner(DEMO.calibration).warp(DEMO.thermal(index)), index), (15, 85))) / 100


def test_frames_are_the_same_in_any_order_and_differ_by_seed():
    first = DEMO.visible(400), DEMO.thermal(400)
    again = DemoScene()
    again.visible(7)
    assert np.array_equal(again.visible(400), first[0])
    assert np.array_equal(again.thermal(400), first[1])
    assert not np.array_equal(DemoScene(1).visible(400), first[0])
    assert (first[0].shape, first[1].shape, first[1].dtype) == ((480, 640, 3), (288, 384), np.uint16)


@pytest.mark.parametrize("index", [0, 200, 540, 680, 900])
def test_the_truth_holds_the_target_in_both_cameras(index):
    assert red_share(index) > 0.05
    assert thermal_contrast(index) > 5


def test_each_event_does_what_it_is_named_for():
    assert DEMO.visible(during("Lights fail")).mean() < 15
    assert inside(DEMO.visible(index := during("Headlight glare")), index).min() > 240
    assert thermal_contrast(during("Warm wall")) < 2
    assert np.array_equal(DEMO.thermal(index := during("Thermal shutter")), DEMO.thermal(index - 20))
    assert red_share(during("Lorry passes")) == 0


def test_the_scene_loops():
    assert tuple(DEMO.truth(DEMO.frame_count - 1)) == pytest.approx(tuple(DEMO.truth(0)), abs=2)
