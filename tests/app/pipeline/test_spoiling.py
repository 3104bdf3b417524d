from dataclasses import replace

import numpy as np
import pytest

from duotrack.model.frames import Frame, Pair, Role
from duotrack.model.spoils import Fault, Spoil
from duotrack.pipeline.spoiling import Spoiler
from tests.support.synthetic import picture
from tracker_core import SceneReader


def pair_at(index, thermal_type=np.uint16):
    images = picture(Role.VISIBLE, index / 25, index), picture(Role.THERMAL, index / 25, index).astype(thermal_type)
    for image in images:
        image.flags.writeable = False
    frames = tuple(Frame(image, index / 25) for image in images)
    return Pair(index, index / 25, frames, frames)


@pytest.mark.parametrize("role", Role)
@pytest.mark.parametrize("fault", Fault)
def test_full_strength_kills_that_camera_alone(role, fault):
    spoiler, reader = Spoiler(), SceneReader()
    for index in range(10):
        pair = spoiler.apply(pair_at(index), [Spoil(role, fault, 1)])
        cameras = reader.read(*pair.images, pair.time_s).cameras
    assert cameras[role].is_fault
    assert not cameras[1 - role].is_fault
    assert pair.latest[role].size == pair.latest[1 - role].size


@pytest.mark.parametrize("thermal_type", [np.uint16, np.float32])
@pytest.mark.parametrize("role", Role)
@pytest.mark.parametrize("fault", [Fault.DARKNESS, Fault.GLARE, Fault.FOG, Fault.NOISE])
def test_more_does_more_and_the_same_each_time(role, fault, thermal_type):
    pair = pair_at(3, thermal_type)
    images = [Spoiler().apply(pair, [Spoil(role, fault, amount)]).images[role] for amount in (0, 0.2, 0.6, 0.6)]
    none, little, much, _ = (np.abs(image.astype(float) - pair.images[role]).mean() for image in images)
    assert none == 0 < little < much
    assert np.array_equal(images[2], images[3])
    assert (images[2].dtype, images[2].shape) == (pair.images[role].dtype, pair.images[role].shape)


def test_a_freeze_holds_its_picture_through_a_seek_and_the_next_takes_a_new_one():
    spoiler = Spoiler()

    def shown(index, amount=1):
        return spoiler.apply(pair_at(index), [Spoil(Role.VISIBLE, Fault.FREEZE, amount)]).images[0]

    for index, amount, expected in [(5, 1, 5), (9, 1, 5), (2, 0, 2), (7, 1, 5), (10, 1, 5), (11, 0, 11), (12, 1, 12)]:
        assert np.array_equal(shown(index, amount), pair_at(expected).images[0])


def test_a_loose_cable_drops_its_share_of_frames():
    pairs = [Spoiler().apply(pair_at(index), [Spoil(Role.THERMAL, Fault.UNPLUG, 0.29)]) for index in range(50)]
    assert sum(pair.frames[1] is None for pair in pairs) == 15


def test_a_slow_camera_gains_no_frames_and_its_picture_does_not_flicker():
    first, spoils = pair_at(0), [Spoil(Role.THERMAL, Fault.NOISE, 0.5)]
    between = Spoiler().apply(replace(first, index=1, time_s=0.04, frames=(first.frames[0], None)), spoils)
    assert between.frames[1] is None
    assert np.array_equal(between.latest[1].image, Spoiler().apply(first, spoils).images[1])
