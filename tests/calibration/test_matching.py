from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration import CalibrationError, CameraGeometry, Lens
from calibration.automatic import match_scene
from calibration.boards import Board, match_board
from calibration.fitting import fit_calibration
from calibration.geometry import project
from calibration.model import point_pairs
from duotrack_resources.demo import DemoScene

DEMO = DemoScene()
VISIBLE, THERMAL = DEMO.visible(0), DEMO.thermal(0)
FELT = DEMO.calibration.thermal.grid(7) * 0.9 + 15
SEEN = DEMO.calibration.to_visible(FELT)


def fitted(pairs, visible=VISIBLE, thermal=THERMAL):
    return fit_calibration(pairs, CameraGeometry.of(visible), CameraGeometry.of(thermal)).calibration


def error(calibration, seen=SEEN, felt=FELT):
    return np.linalg.norm(calibration.to_visible(felt) - seen, axis=1).mean()


def test_the_demo_rig_is_recovered():
    assert error(fitted(match_scene(VISIBLE, THERMAL))) < 1


def test_a_mirrored_black_hot_camera_is_recovered():
    calibration = fitted(match_scene(VISIBLE, 65535 - THERMAL[:, ::-1]))
    assert error(calibration, felt=FELT * (-1, 1) + (383, 0)) < 1


def test_rough_clicks_are_refined_where_the_search_does_not_reach():
    upside_down, felt = THERMAL[::-1, ::-1], (383, 287) - FELT
    corners = [0, 6, 42, 48]
    rough = fitted(point_pairs(np.random.default_rng(1).normal(SEEN[corners] + 5, 5), felt[corners]))
    assert error(rough, felt=felt) > 3
    assert error(fitted(match_scene(VISIBLE, upside_down, rough)), felt=felt) < 1


@pytest.mark.parametrize("k", [-0.1, -0.2, -0.3])
def test_a_wide_angle_lens_is_followed(k):
    lens = Lens.of(DEMO.calibration.visible, k)
    pixels = np.stack(np.meshgrid(np.arange(640.0), np.arange(480.0)), axis=-1).reshape(-1, 2)
    bent = cv2.remap(VISIBLE, lens.straighten(pixels).reshape(480, 640, 2).astype(np.float32), None, cv2.INTER_LINEAR)
    assert error(fitted(match_scene(bent, THERMAL)), lens.bend(SEEN)) < 1


@pytest.mark.parametrize("visible", [DEMO.visible(0)[::-1, ::-1][:, 100:400], np.zeros((480, 640), np.uint8)])
def test_pictures_with_nothing_in_common_are_refused(visible):
    with pytest.raises(CalibrationError, match="too little structure"):
        match_scene(visible, THERMAL)


@pytest.mark.parametrize("number", [2, 4, 6])
def test_real_pairs_come_within_three_pixels(footage, number):
    folder = footage / f"unaligned/pair{number}"
    images = cv2.imread(str(folder / "visible.png")), cv2.imread(str(folder / "thermal.png"))
    points = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1)
    assert error(fitted(match_scene(*images), *images), points[:, :2], points[:, 2:]) < 3


def with_board(kind):
    """The demo's frames with one board in them: dark on light in visible, and the reverse in thermal."""
    board = np.full((240, 320), 230, np.uint8)
    for row, column in np.ndindex(5, 7):
        x, y = 20 + 40 * column, 20 + 40 * row
        if kind == "chess" and (row + column) % 2:
            board[y : y + 40, x : x + 40] = 20
        elif kind == "circles" and row and column:
            cv2.circle(board, (x, y), 13, 20, -1, cv2.LINE_AA)
    place = np.array([[0.9, 0.1, 150], [-0.08, 0.85, 170], [1e-4, 0, 1]])
    frames = cv2.cvtColor(VISIBLE, cv2.COLOR_BGR2GRAY), THERMAL.copy()
    faces = board, 30200 - board.astype(np.uint16) * 7
    matrices = place, np.linalg.inv(DEMO.calibration.homography) @ place
    for frame, face, matrix in zip(frames, faces, matrices, strict=True):
        cv2.warpPerspective(face, matrix, frame.shape[::-1], frame, borderMode=cv2.BORDER_TRANSPARENT)
    return frames


@pytest.mark.parametrize("kind", ["circles", "chess"])
@pytest.mark.parametrize("flip", ["none", "horizontal"])
def test_a_board_is_matched_in_either_polarity_and_the_right_way_round(kind, flip):
    visible, thermal = with_board(kind)
    pairs = match_board(visible, thermal[:, ::-1] if flip != "none" else thermal, Board.parse(f"{kind}:6x4"))
    felt = project(replace(DEMO.calibration.thermal, flip=flip).from_sensor(), np.array([p.thermal for p in pairs]))
    assert len(pairs) == 24
    assert error(DEMO.calibration, [pair.visible for pair in pairs], felt) < 0.7


def test_a_missing_board_names_the_camera():
    with pytest.raises(CalibrationError, match="6x4 circle grid found in the thermal picture"):
        match_board(with_board("circles")[0], THERMAL, Board.parse("Circles: 6X4"))


@pytest.mark.parametrize("number", [2, 4])
def test_real_circle_grids_are_found(footage, number):
    images = [
        cv2.imread(str(footage / "circle-grid" / name)) for name in (f"visible/{number}.jpg", f"thermal/{number}.png")
    ]
    pairs = match_board(*images, Board.parse("circles:6x4"))
    calibration = fitted(pairs, *images)
    assert not calibration.is_mirrored
    assert error(calibration, [pair.visible for pair in pairs], [pair.thermal for pair in pairs]) < 8
