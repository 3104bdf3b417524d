import cv2
import numpy as np
import pytest

from duotrack.capture.inputs import open_input
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.model.spec import SourceSpec
from duotrack.render.thermal import ThermalDisplay
from tests.support.synthetic import picture, write_images, write_video


def flat(level):
    return np.full((48, 64, 3), level, np.uint8)


def bar(column):
    image = flat(20)
    image[:, column] = 240
    return image


@pytest.mark.parametrize("name", ["gap.mp4", "gap.mkv", "gap.ts", "even.avi", "even.h264"])
def test_seeking_is_exact(tmp_path, name):
    stamps = [40 * n + 500 * (n > 30) for n in range(60)] if "gap" in name else None
    with open_input([write_video(tmp_path / name, [bar(n) for n in range(60)], stamps_ms=stamps)]) as clip:
        in_order = [pair.images[0] for pair in clip]
        assert [image.mean(axis=(0, 2)).argmax() for image in in_order] == list(range(60))
        for index in (59, 0, 31, 30, 45, 13, 12, 11):
            assert np.array_equal(clip.pair(index).images[0], in_order[index])


def test_a_flash_lands_in_one_pair_across_rates_and_starts(tmp_path):
    visible = write_video(tmp_path / "v.mp4", [flat(250 * (n == 10)) for n in range(20)], fps=10)
    thermal = write_video(tmp_path / "t.mp4", [flat(250 * (n == 18)) for n in range(80)], fps=30)
    with open_input([visible, thermal], (None, SourceSpec(offset_s=0.4))) as clip:
        lit = [[image is not None and image.mean() > 128 for image in pair.images] for pair in clip]
        assert clip.pair(len(clip) - 1).frames[Role.VISIBLE] is None
    assert [each for each in lit if any(each)] == [[True, True]]


@pytest.mark.parametrize("kind", [".png", ".tiff", ".mkv"])
def test_16_bit_keeps_its_depth_and_shows_full_contrast(tmp_path, monkeypatch, kind):
    monkeypatch.delattr(cv2, "imread")
    images, path = [picture(Role.THERMAL, n, n) for n in range(11)], tmp_path / f"测试 é{kind}"
    address = write_video(path, images) if kind == ".mkv" else write_images(path, images, kind)
    with open_input(["none", address]) as clip:
        assert all(np.array_equal(pair.images[1], image) for pair, image in zip(clip, images, strict=True))
        assert np.ptp(ThermalDisplay().grey(clip.pair(0).frames[1])) == 255


def test_folders_of_unequal_length_need_their_rates(tmp_path):
    folders = [write_images(tmp_path / str(count), [flat(9)] * count) for count in (3, 6)]
    with pytest.raises(UserError, match="3 visible and 6 thermal"):
        open_input(folders)
    assert len(open_input(folders, (SourceSpec(fps=25), SourceSpec(fps=50)))) == 6


def test_a_damaged_image_is_a_missing_frame(tmp_path):
    folder = write_images(tmp_path / "v", [flat(9)] * 3)
    (tmp_path / "v/2.png").write_bytes(b"")
    with open_input([folder]) as clip:
        assert [pair.frames[0] is not None for pair in clip] == [True, False, True]
        assert len(clip.damaged) == 1


def test_a_lone_16_bit_source_is_thermal(tmp_path):
    images = [picture(Role.THERMAL, 0, number) for number in range(3)]
    for source in (write_images(tmp_path / "t", images, ".tiff"), write_video(tmp_path / "t.mkv", images)):
        with open_input([source]) as clip:
            assert clip.cameras == [Role.THERMAL]
            assert np.array_equal(clip.pair(2).images[Role.THERMAL], images[2])


def test_deep_visible_images_share_one_scale(tmp_path):
    bright = picture(Role.VISIBLE, 0).astype(np.uint16) * 16
    with open_input([write_images(tmp_path / "v", [bright, bright // 10])]) as clip:
        means = [pair.images[Role.VISIBLE].mean() for pair in clip]
    assert means == pytest.approx([bright.mean() / 16, bright.mean() / 160], rel=0.05)
