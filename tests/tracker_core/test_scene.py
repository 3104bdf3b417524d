import cv2
import numpy as np
import pytest

from tests.tracker_core.scenes import texture
from tracker_core import SceneReader

PICTURE = texture(0, 640, 480, 30).clip(0, 255).astype("u1")


def statuses(frames):
    reader = SceneReader()
    return [reader.read(frame, None).cameras[0] for frame in frames]


def test_a_short_gap_or_repeat_is_slow_and_a_long_one_is_a_fault():
    assert statuses([PICTURE] * 7) == ["ok"] + ["slow"] * 4 + ["frozen"] * 2
    assert statuses([PICTURE] + [None] * 6) == ["ok"] + ["slow"] * 4 + ["missing"] * 2


def test_a_speck_on_an_empty_sky_is_a_picture():
    sky = np.random.default_rng(0).normal(7000, 4, (512, 640)).astype("u2")
    assert statuses([sky]) == ["blank"]
    sky[100, 100] = 0
    assert statuses([sky]) == ["blank"]
    sky[200:205, 300:305] += 200
    assert statuses([sky]) == ["ok"]


def test_a_speck_moving_in_a_noiseless_scene_is_not_a_freeze():
    frames = [cv2.resize(PICTURE, (1920, 1080)) for _ in range(14)]
    for index, frame in enumerate(frames):
        frame[502:506, 40 + index : 44 + index] = 255
    assert statuses(frames)[4:] == ["ok"] * 10


@pytest.mark.parametrize(("shift", "zoom", "degrees"), [((3, -2), 1, 0), ((-90, 40), 1, 0), ((5, 5), 1.03, 1.5)])
def test_camera_motion_is_recovered(shift, zoom, degrees):
    truth = cv2.getRotationMatrix2D((320, 240), degrees, zoom) + np.array([[0, 0, shift[0]], [0, 0, shift[1]]])
    reader = SceneReader()
    reader.read(PICTURE, None)
    motion = reader.read(
        cv2.warpAffine(PICTURE, truth, (640, 480), borderMode=cv2.BORDER_REFLECT), None
    ).camera_motion()
    for point in ((100, 100, 1), (540, 380, 1)):
        np.testing.assert_allclose(motion[:2] @ point, truth @ point, atol=1)
