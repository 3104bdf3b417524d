"""Saying in plain words whether a fit can be trusted, and what to do next."""

from dataclasses import dataclass

import numpy as np

from calibration.geometry import Floats, hull_area
from calibration.model import Calibration, Quality

POINTS_TO_TRUST = 6
# Errors are in pixels of the coarser camera: nobody can place a point more finely than that one sees.
GOOD_ERROR, FAIR_ERROR = 2.5, 5.0
GOOD_COVERAGE, FAIR_COVERAGE = 0.25, 0.05
GOOD_WRONG_SHARE, FAIR_WRONG_SHARE = 0.2, 0.34
ONE_DISTANCE = "A calibration holds at one distance: things much nearer or farther than the points will look shifted."


@dataclass(frozen=True, slots=True)
class Verdict:
    quality: Quality
    finding: str
    advice: str
    usable: bool = True  # False when the fit cannot be applied at all, even at the user's own risk.

    def __str__(self) -> str:
        return f"{self.finding} {self.advice}"


def coarse_pixel(visible: Floats, thermal: Floats) -> float:
    """The size of a pixel of the coarser camera, in visible pixels."""
    spreads = [np.median(np.linalg.norm(side - np.median(side, axis=0), axis=1)) for side in (visible, thermal)]
    return float(np.clip(spreads[0] / max(spreads[1], 1e-9), 1, 64))


def is_collinear(points: Floats) -> bool:
    length, breadth = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(breadth < 0.06 * length)


def coverage(calibration: Calibration, visible: Floats) -> float:
    """The share of what both cameras see that lies within the points."""
    shared = hull_area(calibration.overlap())
    return min(1.0, hull_area(visible) / shared) if shared else 0.0


def judge(calibration: Calibration, visible: Floats, thermal: Floats, wrong: int, error: float) -> Verdict:
    """`visible` and `thermal` are the points the fit used, `wrong` counts those it left out."""
    count, covered = len(visible), coverage(calibration, visible)
    relative_error, wrong_share = error / coarse_pixel(visible, thermal), wrong / (count + wrong)
    check_pairs = "Check that each number marks the same spot in both pictures, and that all are at a similar distance."
    spread_out = "Add points towards the corners of the area that both cameras see."
    if calibration.is_folded:
        return Verdict("poor", "The fit folds the thermal picture over itself.", check_pairs, usable=False)
    if not len(calibration.overlap()):
        return Verdict("poor", "The fit puts the thermal picture outside the visible one.", check_pairs, usable=False)
    disagree = f"{wrong} of {count + wrong} pairs disagree with the rest."
    bunched = f"The points span only {covered:.0%} of the shared view."
    add_more = f"Add {POINTS_TO_TRUST - count} more pairs."
    # Errors are shown in visible pixels, so the limit is too.
    by = f"{error:.1f} px, where good for these cameras is up to {GOOD_ERROR * coarse_pixel(visible, thermal):.1f}"
    off = f"The points disagree by {by}."
    checks: list[tuple[bool, Quality, str, str]] = [
        (count < 3, "poor", "Two distinct pairs cannot be checked.", add_more),
        (is_collinear(visible) or is_collinear(thermal), "poor", "The points lie on one line.", spread_out),
        (wrong_share > FAIR_WRONG_SHARE, "poor", disagree, check_pairs),
        (FAIR_ERROR < relative_error < np.inf, "poor", off, add_more if count < POINTS_TO_TRUST else check_pairs),
        (covered < FAIR_COVERAGE, "poor", f"The points are bunched together. {bunched}", spread_out),
        (
            count < POINTS_TO_TRUST,
            "fair",
            f"{count} pairs are too few to trust.",
            add_more,
        ),
        (relative_error == np.inf, "fair", "The fit rests on a single point in places.", spread_out),
        (wrong_share > GOOD_WRONG_SHARE, "fair", disagree, check_pairs),
        (relative_error > GOOD_ERROR, "fair", off, "Zoom in and adjust the pairs with the largest errors."),
        (covered < GOOD_COVERAGE, "fair", bunched, spread_out),
    ]
    for applies, quality, finding, advice in checks:
        if applies:
            return Verdict(quality, finding, advice)
    advice = (
        "Pairs marked wrong were left out; fix or delete them, or save as it is." if wrong else "It is ready to use."
    )
    return Verdict("good", f"The cameras line up to about {by}.", advice)
