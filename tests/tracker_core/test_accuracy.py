"""Floors a few points under the scores on real clips, to catch a change that costs accuracy."""

import pytest

from tests.tracker_core.footage import tracks


@pytest.mark.parametrize(
    ("name", "clip", "floor"),
    [
        ("collaborative", "paired/Quarreling", 70),
        ("collaborative", "paired/aftertree", 74),
        ("collaborative", "paired/elecbike3", 77),
        ("collaborative", "paired/stairs", 80),
        ("collaborative", "single/tld-pedestrian2", 74),
        ("collaborative", "single/tir-airplane", 74),
        ("collaborative", "single/vot-car", 78),
        ("csr", "paired/stairs", 65),
        ("cca-isr", "paired/stairs", 50),
    ],
)
def test_success_on_real_footage(footage, name, clip, floor):
    (track,) = tracks(footage / clip)
    assert track.starting_at(0).success(name) > floor


def test_a_nearer_look_alike_does_not_leave_with_the_box(footage):
    track = next(each for each in tracks(footage / "paired/smoke-clearing") if "." not in each.name).starting_at(0)
    assert track.success("collaborative") > 75
