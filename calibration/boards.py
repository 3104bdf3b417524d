"""Matching points from a circle grid or a chessboard that both cameras see."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np

from calibration.errors import CalibrationError
from calibration.geometry import CameraGeometry, Floats, as_points, project
from calibration.model import Calibration, PointPair, point_pairs
from calibration.patches import ROUGH, match_patches
from calibration.structure import Image, shrunk, stretched, to_grey

MIN_SIDE, MAX_SIDE = 3, 40
_SEARCH_SIDES = 640, 1400
_CLEAR_LEAD = 0.15  # The share of patches by which a mirrored or turned reading must beat the upright one.


@dataclass(frozen=True, slots=True)
class Board:
    """`columns` and `rows` count circles, or a chessboard's inner corners."""

    kind: Literal["circles", "chess"]
    columns: int
    rows: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*(circles|chess)\s*:\s*(\d{1,4})\s*[x\u00d7]\s*(\d{1,4})\s*", text.lower())
        if not match:
            raise CalibrationError(f"A board is written circles:6x4 or chess:9x6, not {text!r}")
        columns, rows = int(match[2]), int(match[3])
        if not MIN_SIDE <= min(columns, rows) <= max(columns, rows) <= MAX_SIDE:
            raise CalibrationError(f"A board has {MIN_SIDE} to {MAX_SIDE} points a side, not {columns}x{rows}")
        return cls("circles" if match[1] == "circles" else "chess", columns, rows)

    def __str__(self) -> str:
        size = f"{self.columns}x{self.rows}"
        return f"{size} circle grid" if self.kind == "circles" else f"chessboard with {size} inner corners"


def match_board(
    visible: Image, thermal: Image, board: Board, guess: Calibration | None = None
) -> tuple[PointPair, ...]:
    """The board's points in both frames. A `guess` settles which way round the board is in the thermal one."""
    greys = to_grey(visible), to_grey(thermal)
    seen, felt = (find_board(grey, board) for grey in greys)
    if seen is None or felt is None:
        where = "the thermal" if seen is not None else "the visible" if felt is not None else "either"
        raise CalibrationError(f"No {board} found in {where} picture: all of it must be in view, with clear contrast")
    readings = list(_readings(felt.reshape(board.rows, board.columns, 2)))
    if guess:
        return point_pairs(seen, min(readings, key=lambda points: np.abs(guess.to_visible(points) - seen).sum()))

    # A board looks the same mirrored or upside down. What surrounds it does not.
    cameras = CameraGeometry.of(visible), CameraGeometry.of(thermal)
    readings.sort(key=lambda points: -np.sum((points - points.mean(axis=0)) * (seen - seen.mean(axis=0))))
    fits = (Calibration(cv2.findHomography(points, seen)[0].astype(np.float64), *cameras) for points in readings)
    support = [matches.share if (matches := match_patches(*greys, fit, ROUGH)) else 0 for fit in fits]
    support[0] += _CLEAR_LEAD
    return point_pairs(seen, readings[int(np.argmax(support))])


def find_board(grey: Image, board: Board) -> Floats | None:
    """The board's points row by row, whether it is dark on light or light on dark."""
    for side in _SEARCH_SIDES:
        small, to_small = shrunk(grey, side)
        for picture in _exposures(small, part=board.kind == "circles"):
            points = _find_circles(picture, board) if board.kind == "circles" else _find_corners(picture, board)
            if points is not None and _is_grid(points, board):
                return project(np.linalg.inv(to_small), points)
        if small.shape == grey.shape:
            break
    return None


def _exposures(grey: Image, *, part: bool) -> Iterator[Image]:
    """The picture and its negative; then with touching circles parted; then with uneven light or heat taken out."""
    size = round(grey.size**0.5 / 6) | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size // 8 | 1,) * 2)
    for version in (grey, grey - cv2.blur(cv2.blur(grey, (size, size)), (size, size))):
        picture = stretched(cv2.GaussianBlur(version, (0, 0), 0.8))
        yield from (picture, ~picture)
        if part:
            yield from (cv2.dilate(picture, disc), cv2.dilate(~picture, disc))


def _find_circles(picture: Image, board: Board) -> Floats | None:
    blobs = cv2.SimpleBlobDetector.Params()
    blobs.minThreshold, blobs.maxThreshold, blobs.thresholdStep = 8, 248, 10
    blobs.minArea, blobs.maxArea = 16, picture.size / (board.columns * board.rows)
    blobs.minInertiaRatio, blobs.minConvexity, blobs.minDistBetweenBlobs = 0.25, 0.9, 6
    detector = cv2.SimpleBlobDetector.create(blobs)
    count = len(detector.detect(picture))
    if not board.columns * board.rows <= count <= 4 * board.columns * board.rows + 150:  # Clutter takes minutes.
        return None
    for flags in (0, cv2.CALIB_CB_CLUSTERING):
        size = board.columns, board.rows
        found, points = cv2.findCirclesGrid(picture, size, None, cv2.CALIB_CB_SYMMETRIC_GRID | flags, detector)
        if found and _is_grid(as_points(points), board):
            return as_points(points)
    return None


def _find_corners(picture: Image, board: Board) -> Floats | None:
    found, points = cv2.findChessboardCornersSB(picture, (board.columns, board.rows), flags=cv2.CALIB_CB_ACCURACY)
    return as_points(points) if found else None


def _is_grid(points: Floats, board: Board) -> bool:
    """Whether the points are a flat grid seen in perspective, to within a quarter of a cell."""
    ideal = as_points(np.stack(np.meshgrid(np.arange(board.columns), np.arange(board.rows)), axis=-1))
    matrix = cv2.findHomography(points, ideal)[0]
    return matrix is not None and bool(np.abs(project(matrix.astype(np.float64), points) - ideal).max() < 0.25)


def _readings(grid: Floats) -> Iterator[Floats]:
    """Every order in which a detector may have listed the same grid."""
    for turned in (grid, grid.transpose(1, 0, 2)) if grid.shape[0] == grid.shape[1] else (grid,):
        for flipped in (turned, turned[::-1], turned[:, ::-1], turned[::-1, ::-1]):
            yield as_points(flipped)
