"""Matching points from the scene itself: a coarse search, then small patches matched one by one."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from calibration.errors import CalibrationError
from calibration.fitting import fit_calibration
from calibration.geometry import CameraGeometry, Lens, project
from calibration.model import Calibration, PointPair, point_pairs
from calibration.patches import FINE, ROUGH, Matches, match_patches
from calibration.search import likely_placements
from calibration.structure import Image, shrunk, to_grey

_WORKING_SIDE = 900
_SEARCH_SIDE = 320
_SMALLEST_SIDE = 48
_LEAST_SHARE = 0.3  # Of the patches, those that must agree. Between unrelated pictures about 0.15 do, by chance.
_TRIAL_BARRELS = -0.07, -0.15, -0.25, -0.35
_LENS_LEAD = 0.04  # The share of patches that a lens must add.
_POINT_SPACING = 0.11  # Of the matched area's side. Closer patches overlap, and would repeat each other's errors.


def match_scene(visible: Image, thermal: Image, guess: Calibration | None = None) -> tuple[PointPair, ...]:
    """Well-spread point pairs for two unaligned frames. Raises `CalibrationError` when it is unsure.

    A `guess`, such as a fit to a few rough clicks, is tried before the search and reaches rigs that the search
    does not cover.
    """
    if min(*visible.shape[:2], *thermal.shape[:2]) < _SMALLEST_SIDE:
        raise CalibrationError(f"Automatic matching needs frames of at least {_SMALLEST_SIDE} pixels a side")
    (seen, to_seen), (felt, to_felt) = (shrunk(to_grey(frame), _WORKING_SIDE) for frame in (visible, thermal))
    cameras = CameraGeometry.of(seen), CameraGeometry.of(felt)
    best = _settle(seen, felt, [guess.carried(to_seen, to_felt, *cameras)] if guess else [])
    best = best or _search(seen, felt, mirrored=False) or _search(seen, felt, mirrored=True)
    if best is None:
        raise CalibrationError(
            "The pictures share too little structure to be sure of a match: try another frame, or click a few pairs"
        )
    keep = _spread_out(best)
    return point_pairs(
        project(np.linalg.inv(to_seen), best.visible[keep]), project(np.linalg.inv(to_felt), best.thermal[keep])
    )


def _search(visible: Image, thermal: Image, *, mirrored: bool) -> Matches | None:
    cameras = CameraGeometry.of(visible), CameraGeometry.of(thermal)
    flip = replace(cameras[1], flip="horizontal" if mirrored else "none").from_sensor()
    (seen, to_seen), (felt, to_felt) = shrunk(visible, _SEARCH_SIDE), shrunk(thermal, _SEARCH_SIDE)
    placements = likely_placements(seen, cv2.flip(felt, 1) if mirrored else felt, count=5)
    guesses = [Calibration(np.linalg.inv(to_seen) @ matrix @ to_felt @ flip, *cameras) for matrix in placements]
    return _settle(visible, thermal, guesses)


def _settle(visible: Image, thermal: Image, guesses: list[Calibration]) -> Matches | None:
    """Refine the guess that the most patches agree with; None unless enough of them do in the end."""
    rough = [matches for guess in guesses if (matches := match_patches(visible, thermal, guess, ROUGH))]
    best = max(rough, key=lambda matches: matches.share, default=None)
    for step in (ROUGH, FINE, FINE):
        best = best and match_patches(visible, thermal, best.calibration, step)
    return _follow_lens(visible, thermal, best) if best and best.share >= _LEAST_SHARE else None


def _follow_lens(visible: Image, thermal: Image, best: Matches) -> Matches:
    """Through a wide-angle lens only the middle agrees at first. Each fitted curve brings in patches further out."""
    trials = [matches for guess in _bent(best) if (matches := match_patches(visible, thermal, guess, FINE))]
    best = max([best, *trials], key=lambda matches: matches.share - _LENS_LEAD * matches.calibration.has_lens)
    for _ in range(3):
        pairs = point_pairs(best.visible, best.thermal)
        fitted = fit_calibration(pairs, best.calibration.visible, best.calibration.thermal).calibration
        wider = match_patches(visible, thermal, fitted, FINE) if fitted.has_lens else None
        if wider is None or wider.share <= best.share:
            break
        best = wider
    return best


def _bent(matches: Matches) -> Iterator[Calibration]:
    """Fits to the same points through typical wide-angle lenses, since the middle alone hardly shows a curve."""
    flat = matches.calibration
    for k in _TRIAL_BARRELS:
        visible_lens, thermal_lens = Lens.of(flat.visible, k), Lens.of(flat.thermal, k)
        for seen, felt, lenses in (
            (visible_lens.straighten(matches.visible), matches.thermal, (visible_lens, None)),
            (matches.visible, thermal_lens.straighten(matches.thermal), (None, thermal_lens)),
        ):
            if (matrix := cv2.findHomography(felt, seen)[0]) is not None:
                yield Calibration(matrix.astype(np.float64), flat.visible, flat.thermal, *lenses)


def _spread_out(matches: Matches) -> list[int]:
    """The best-matched patches that keep their distance from each other, in reading order."""
    spacing = _POINT_SPACING * np.ptp(matches.visible, axis=0).prod() ** 0.5
    keep: list[int] = []
    for index in np.argsort(-matches.scores):
        if (np.linalg.norm(matches.visible[keep] - matches.visible[index], axis=1) > spacing).all():
            keep.append(int(index))
    return sorted(keep)
