import re
from dataclasses import replace

import numpy as np
import pytest

from calibration import CalibrationError, CameraGeometry
from calibration.file import decode, encode
from calibration.fitting import fit_calibration
from calibration.geometry import project
from calibration.model import point_pairs

VISIBLE, THERMAL = CameraGeometry(640, 480), CameraGeometry(384, 288)
TRUE = np.array([[1.5, -0.03, 35], [0.03, 1.5, 20], [1e-4, -5e-5, 1]])
SPREAD = THERMAL.grid(4) * 0.9 + 15


def clicks(thermal, noise=0.5, seed=0):
    return np.random.default_rng(seed).normal(project(TRUE, thermal), noise), thermal.copy()


def fit(visible, thermal, model=None):
    return fit_calibration(point_pairs(visible, thermal), VISIBLE, THERMAL, model)


def error(result):
    return np.linalg.norm(result.calibration.to_visible(SPREAD) - project(TRUE, SPREAD), axis=1).mean()


def test_good_points_give_a_good_homography():
    result = fit(*clicks(SPREAD))
    assert (result.description, result.verdict.quality, set(result.states)) == ("homography", "good", {"used"})
    assert error(result) < 0.5
    assert result.coverage == pytest.approx(0.81, abs=0.1)


@pytest.mark.parametrize("model", ["affine", "homography"])
def test_the_leave_one_out_error_is_what_refitting_gives(model):
    visible, thermal = np.random.default_rng(0).normal(SPREAD * (1.5, 1.4), 0.5), SPREAD
    misses = [
        fit(np.delete(visible, i, 0), np.delete(thermal, i, 0), model).calibration.to_visible(thermal[i]) - visible[i]
        for i in range(len(visible))
    ]
    refitted = np.sqrt(2 * np.mean(np.square(misses)))
    assert fit(visible, thermal, model).leave_one_out == pytest.approx(refitted, rel=0.01)


@pytest.mark.parametrize("count", [5, 6, 8, 12])
def test_one_wrong_pair_is_left_out_even_of_a_few(count):
    visible, thermal = clicks(SPREAD[[0, 3, 12, 15, 5, 10, 2, 13, 7, 8, 1, 14][:count]])
    visible[4] += (60, -45)
    result = fit(visible, thermal)
    assert [index for index, state in enumerate(result.states) if state == "wrong"] == [4]
    assert result.errors[4] == pytest.approx(75, abs=6)


def test_a_mirrored_camera_is_recognised():
    visible, thermal = clicks(SPREAD)
    thermal[:, 0] = 383 - thermal[:, 0]
    result = fit(visible, thermal)
    assert (result.verdict.quality, result.calibration.is_mirrored) == ("good", True)
    assert fit(visible[[0, 3, 12]], thermal[[0, 3, 12]]).calibration.is_mirrored


def test_barrel_distortion_is_fitted_out_to_the_edges():
    def rig(thermal):
        offsets = (thermal - THERMAL.centre) / 240
        squared = (offsets**2).sum(axis=1, keepdims=True)
        return VISIBLE.centre + 440 * offsets * (1 - 0.25 * squared + 0.05 * squared**2)

    thermal = THERMAL.grid(5) * 0.96 + 6
    result = fit(np.random.default_rng(0).normal(rig(thermal), 0.5), thermal)
    assert result.calibration.has_lens
    assert np.linalg.norm(result.calibration.to_visible(THERMAL.grid(15)) - rig(THERMAL.grid(15)), axis=1).max() < 1.5


@pytest.mark.parametrize(
    ("thermal", "finding"),
    [
        (np.linspace((20, 30), (360, 250), 8), "one line"),
        (SPREAD / 8 + 100, "bunched"),
        (np.tile(SPREAD[[0, 15]], (5, 1)), "Two distinct"),
        (np.tile(SPREAD[[0, 3, 12, 15]], (3, 1)), "Add 2 more"),
    ],
)
def test_degenerate_points_are_never_good(thermal, finding):
    result = fit(*clicks(thermal, noise=0.2))
    assert result.verdict.quality == result.calibration.quality != "good"
    assert finding in str(result.verdict)


def test_a_folded_fit_cannot_be_used():
    visible, thermal = clicks(SPREAD[[0, 3, 12, 15]])
    verdict = fit(visible[[0, 1, 3, 2]], thermal, "homography").verdict
    assert (verdict.usable, "folds" in verdict.finding) == (False, True)


def test_switched_off_pairs_have_no_say():
    visible, thermal = clicks(SPREAD)
    visible[:9] += 30
    pairs = [replace(pair, enabled=index >= 9) for index, pair in enumerate(point_pairs(visible, thermal))]
    result = fit_calibration(pairs, VISIBLE, THERMAL)
    assert result.states[:9] == ("off",) * 9
    assert result.errors[9:].max() < 3


def test_points_outside_the_frame_are_named():
    with pytest.raises(CalibrationError, match=r"Point \d+ .* outside the 384x288 thermal frame"):
        fit(*clicks(SPREAD)[::-1])


@pytest.mark.parametrize("seed", range(12))
def test_nonsense_is_never_good_and_what_can_be_saved_opens_again(seed):
    random = np.random.default_rng(seed)
    visible, thermal = random.uniform(0, 280, (2, 2 + seed, 2))
    result = fit(visible, thermal)
    assert result.verdict.quality != "good"
    if result.verdict.usable:
        assert decode(encode(result.calibration)) == result.calibration


def test_a_verdict_gives_its_limit_in_the_pixels_of_its_error():
    thermal, visible = CameraGeometry(160, 120), CameraGeometry(640, 480)
    felt = thermal.grid(5)
    seen = 4 * felt + 1.5 + np.random.default_rng(0).normal(0, 3.5, felt.shape)
    verdict = fit_calibration(point_pairs(seen, felt), visible, thermal).verdict
    error, limit = map(float, re.findall(r"\d+\.\d", verdict.finding))
    assert verdict.quality == "good" and 2.5 < error < limit == pytest.approx(10, abs=0.5)
