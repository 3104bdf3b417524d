import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration import (
    Aligner,
    Calibration,
    CalibrationError,
    CameraGeometry,
    Lens,
    PointPair,
    load_calibration,
    save_calibration,
)
from calibration.file import decode, encode
from duotrack.model.frames import orient

VISIBLE, THERMAL = CameraGeometry(640, 480), CameraGeometry(160, 120)
PLAIN = Calibration(np.array([[3.2, 0.1, 60], [-0.1, 3.2, 50], [1e-4, 0, 1]]), VISIBLE, THERMAL)
BENT = replace(
    PLAIN,
    visible_lens=Lens.of(VISIBLE, -0.2),
    thermal_lens=Lens.of(THERMAL, -0.05),
    points=(PointPair((1, 2), (3, 4), enabled=False, frame=7),),
    name="Tür [\n1]",
)


def spot_frame(x, y):
    rows, columns = np.mgrid[:120, :160]
    return (30000 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 8)).astype(np.uint16)


def centroid(image):
    moments = cv2.moments(np.nan_to_num(image))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


@pytest.mark.parametrize("calibration", [PLAIN, BENT])
def test_pictures_and_points_land_in_the_same_place(calibration):
    aligner = Aligner(calibration)
    warped = aligner.warp(spot_frame(130, 30))
    assert (warped.dtype, warped.shape) == (np.float32, (480, 640))
    assert centroid(warped) == pytest.approx(aligner.to_visible([130, 30])[0], abs=0.15)
    assert aligner.to_thermal(aligner.to_visible(THERMAL.grid(4))) == pytest.approx(THERMAL.grid(4))
    assert np.isnan(warped[:20]).all()
    assert warped[240, 320] == 0


def test_the_identity_keeps_every_pixel():
    frame = spot_frame(0, 119) + 29000
    assert np.array_equal(Aligner(Calibration(np.eye(3), THERMAL, THERMAL)).warp(frame), frame)


def test_a_frame_of_another_size_is_refused():
    with pytest.raises(CalibrationError, match=r"160x120.*80x60"):
        Aligner(PLAIN).warp(np.zeros((60, 80)))


@pytest.mark.parametrize("flip", ["none", "horizontal", "vertical"])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_adapting_follows_resolution_flip_and_rotation(flip, rotation):
    frame = spot_frame(130, 30)
    changed = orient(cv2.resize(frame, None, fx=2, fy=2), flip, rotation)
    expected = orient(cv2.resize(Aligner(BENT).warp(frame), None, fx=0.5, fy=0.5), flip, 90)
    adapted = BENT.adapted(CameraGeometry(240, 320, flip, 90), CameraGeometry(*changed.shape[::-1], flip, rotation))
    assert centroid(Aligner(adapted).warp(changed)) == pytest.approx(centroid(expected), abs=0.15)


def test_another_shape_is_refused():
    with pytest.raises(CalibrationError, match=r"640x480 visible.*1280x720"):
        PLAIN.adapted(CameraGeometry(1280, 720), THERMAL)


def test_nudging_moves_every_point_alike():
    grid = THERMAL.grid(3)
    assert BENT.nudged(2, -3).to_visible(grid) == pytest.approx(BENT.to_visible(grid) + np.array([2, -3]))


def test_a_saved_calibration_opens_whole(tmp_path):
    save_calibration(BENT, tmp_path / "测试.json")
    assert load_calibration(tmp_path / "测试.json") == BENT != PLAIN


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    save_calibration(PLAIN, tmp_path / "rig.json")
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(CalibrationError, match="No space left"):
        save_calibration(BENT, tmp_path / "rig.json")
    assert [load_calibration(path) for path in tmp_path.iterdir()] == [PLAIN]


def test_version_1_stays_readable():
    calibration = load_calibration(Path(__file__).with_name("version-1.json"))
    assert (calibration.name, calibration.thermal.flip, len(calibration.points)) == ("Gate", "horizontal", 1)
    assert calibration.to_visible([79.5, 59.5])[0] == pytest.approx([319.5, 239.5])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version: 2 is from a newer"),
        ({"homography": [[1, 0, 0], [0, "1,5", 0], [0, 0, 1]]}, r"homography\[1\]\[1\]"),
        ({"homography": [[1, 0, 0], [0, 1, 0]]}, r"homography\[2\]: missing"),
        ({"homography": [[1, 2, 3], [2, 4, 6], [0, 0, 1]]}, "homography: .* inverted"),
        ({"homography": [[1, 0, 0], [0, 1, 0], [-0.02, 0, 1]]}, "homography: it folds"),
        ({"homography": [[1, 0, 5000], [0, 1, 0], [0, 0, 1]]}, "homography: .* outside"),
        ({"visible": {"width": 640}}, "visible.height: missing"),
        ({"thermal": {"width": 160, "height": 120, "rotation": 45}}, "thermal.rotation"),
        ({"thermal": {"width": 160, "height": 120, "flipp": "vertical"}}, "thermal.flipp: no such field"),
    ],
)
def test_an_edited_file_names_the_field(change, message):
    with pytest.raises(CalibrationError, match=message):
        decode(json.dumps(json.loads(encode(PLAIN)) | change))


@pytest.mark.parametrize("text", [b"", b"[1]", b"\xff\xd8\xff", encode(PLAIN)[:90]])
def test_other_files_are_not_calibrations(text):
    with pytest.raises(CalibrationError, match="not a calibration file"):
        decode(text)


def test_applying_a_calibration_does_not_load_scipy():
    subprocess.run([sys.executable, "-c", "import sys, calibration; assert 'scipy' not in sys.modules"], check=True)
