"""Checking and improving a guess by matching the edges of small patches, each on its own."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.aligner import Aligner
from calibration.geometry import CameraGeometry, Floats, as_points, hull_area, project
from calibration.model import Calibration
from calibration.structure import Image, edge_field, resized, shrunk, to_grey

_BLUR = 0.8
_GRID = 40
_FEWEST_PATCHES = 8


@dataclass(frozen=True)
class Pass:
    """One round of matching, in pixels of a picture in which the shared view is `side` pixels square."""

    side: int
    patch: int
    reach: int
    cells: int
    tolerance: float
    perspective: bool


ROUGH = Pass(side=150, patch=29, reach=8, cells=8, tolerance=1.5, perspective=False)
FINE = Pass(side=300, patch=45, reach=10, cells=13, tolerance=2.0, perspective=True)


@dataclass(frozen=True)
class Matches:
    """The patches that agree on one correction, and their `share` of all that were tried."""

    calibration: Calibration
    visible: Floats
    thermal: Floats
    scores: Floats
    share: float


def match_patches(visible: Image, thermal: Image, guess: Calibration, step: Pass) -> Matches | None:
    """None when the guess leaves the two grey pictures too little in common to tell."""
    overlap = guess.overlap(_GRID)
    if len(overlap) < 30 or guess.is_folded:
        return None
    seen, to_seen = resized(visible, step.side * _GRID / (visible.size * len(overlap)) ** 0.5)
    thermal_area = hull_area(guess.to_thermal(overlap))
    felt, to_felt = shrunk(thermal, 1.2 * step.side * (thermal.size / max(thermal_area, 1)) ** 0.5)
    warped = Aligner(guess.carried(to_seen, to_felt, CameraGeometry.of(seen), CameraGeometry.of(felt))).warp(felt)
    covered = cv2.erode(np.isfinite(warped).astype(np.uint8), np.ones((7, 7), np.uint8))
    x, y, width, height = cv2.boundingRect(covered)
    if min(width, height) < 2 * step.patch:
        return None
    crop = np.s_[y : y + height, x : x + width]
    blur = _BLUR * max(1, to_seen[0, 0])  # An enlarged picture has only noise at its finest scale.
    moving = edge_field(to_grey(warped[crop]), blur) * covered[crop][..., None]
    centres, shifts, scores = _shifts(edge_field(seen[crop], blur), moving, covered[crop], step)
    tried, peaked = len(centres), np.isfinite(shifts[:, 0])
    if peaked.sum() < _FEWEST_PATCHES:
        return None
    centres = centres[peaked] + (x, y)
    found = centres + shifts[peaked]
    if step.perspective:
        correction, agreed = cv2.findHomography(centres, found, cv2.RANSAC, step.tolerance)
    else:
        correction, agreed = cv2.estimateAffine2D(centres, found, ransacReprojThreshold=step.tolerance)
    if correction is None or agreed.sum() < _FEWEST_PATCHES:
        return None
    keep, from_seen = agreed.ravel() > 0, np.linalg.inv(to_seen)
    matrix = np.vstack([correction, (0, 0, 1)])[:3]
    return Matches(
        replace(guess, homography=from_seen @ matrix @ to_seen @ guess.homography),
        project(from_seen, found[keep]),
        guess.to_thermal(project(from_seen, centres[keep])),
        scores[peaked][keep],
        float(keep.sum() / tried),
    )


def _shifts(fixed: Image, moving: Image, covered: Image, step: Pass) -> tuple[Floats, Floats, Floats]:
    """Centres of patches on a grid over `moving`, the shift at which each matches `fixed` best, and how well."""
    half, reach = step.patch // 2, step.reach
    padded = cv2.copyMakeBorder(fixed, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    rows, columns = (np.linspace(half, side - half - 1, step.cells).astype(int) for side in covered.shape)
    centres = [(x, y) for y in rows for x in columns if covered[y, x]]
    shifts, scores = np.full((len(centres), 2), np.nan), np.zeros(len(centres))
    for index, (x, y) in enumerate(centres):
        patch = moving[y - half : y + half + 1, x - half : x + half + 1]
        window = padded[y - half : y + half + 2 * reach + 1, x - half : x + half + 2 * reach + 1]
        surface = cv2.matchTemplate(window, patch, cv2.TM_CCORR_NORMED)
        _, scores[index], _, (u, v) = cv2.minMaxLoc(surface)
        if 0 < u < 2 * reach and 0 < v < 2 * reach:  # A best match on the rim is a slope, not a peak.
            shifts[index] = u + _vertex(surface[v, u - 1 : u + 2]), v + _vertex(surface[v - 1 : v + 2, u])
    return as_points(centres), shifts - reach, scores


def _vertex(values: Image) -> float:
    """Where the parabola through three values peaks, relative to the middle one."""
    before, peak, after = values.tolist()
    return float(0.5 * (after - before) / max(2 * peak - before - after, 1e-9))
