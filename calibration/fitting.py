"""From matched points to a judged calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from scipy.spatial import KDTree

from calibration.errors import CalibrationError
from calibration.geometry import CameraGeometry, Floats, as_points, hull_area
from calibration.model import Calibration, Model, PointPair
from calibration.solver import Mask, Shape, Solution, solve
from calibration.verdict import Verdict, coarse_pixel, coverage, is_collinear, judge

MAX_POINTS = 5000
POINTS_NEEDED: dict[Model, int] = {"similarity": 2, "affine": 3, "homography": 4}
_POINTS_FOR_A_LENS = 9
_SPAN_FOR_A_LENS = 0.35  # Of a frame. A curve fitted to a smaller patch runs wild outside it.
_REPEAT_DISTANCE = 1.5
_NEVER_WRONG = 3.0  # In pixels of the coarser camera.
# Among few points, a pair that a simple shape misses may be showing perspective: only gross errors count as wrong.
_POINTS_TO_OUTVOTE, _GROSS_ERROR = 8, 0.04
_WRONG_OVER_MEDIAN = 4.0  # 4.7 sigma, as the median of a 2-D Gaussian error is 1.18 sigma.
# A richer shape must bring the leave-one-out error down to this share of a simpler one's.
_RICHER_MATRIX, _EXTRA_LENS = 0.93, 0.75


class PointState(StrEnum):
    USED = "used"
    WRONG = "wrong"
    REPEATED = "repeated"
    OFF = "off"


@dataclass(frozen=True)
class Fit:
    """`residuals` (n, 2) run from each visible point to where its thermal partner lands, in visible pixels."""

    calibration: Calibration
    states: tuple[PointState, ...]
    residuals: Floats
    leave_one_out: float  # Root mean square; infinite when there are no points to spare.
    coverage: float
    verdict: Verdict

    @property
    def errors(self) -> Floats:
        return np.asarray(np.linalg.norm(self.residuals, axis=1))

    @property
    def description(self) -> str:
        calibration = self.calibration
        lens = " with lens distortion" if calibration.has_lens else ""
        return calibration.model + lens + (", one camera mirrored" if calibration.is_mirrored else "")


def fit_calibration(
    pairs: Sequence[PointPair], visible: CameraGeometry, thermal: CameraGeometry, model: Model | None = None
) -> Fit:
    """Fit the enabled pairs, leaving out wrong ones. With no `model`, the leave-one-out error chooses it."""
    check_points(pairs, visible, thermal)
    seen, felt = as_points([pair.visible for pair in pairs]), as_points([pair.thermal for pair in pairs])
    enabled = np.array([pair.enabled for pair in pairs], dtype=bool)
    distinct = _without_repeats(np.hstack([seen, felt]), enabled)
    needed = POINTS_NEEDED[model or "similarity"]
    if distinct.sum() < needed:
        raise CalibrationError(
            f"The {model or 'simplest'} fit needs {needed} distinct point pairs, not {distinct.sum()}"
        )
    for name, points in (("visible", seen), ("thermal", felt)):
        if np.ptp(points[distinct], axis=0).max() < _REPEAT_DISTANCE:
            raise CalibrationError(f"All the {name} points are at the same spot")

    solution, agreed = _solve_robustly(seen[distinct], felt[distinct], (visible, thermal), model)
    used = distinct.copy()
    used[distinct] = agreed
    if np.linalg.matrix_rank(solution.homography) < 3:
        raise CalibrationError("The points lie on one line: add some away from it")
    calibration = Calibration(
        solution.homography / solution.homography[2, 2],
        visible,
        thermal,
        solution.visible_lens,
        solution.thermal_lens,
        tuple(pairs),
        model=solution.shape.model,
    )
    error = _score(solution, agreed)
    verdict = judge(calibration, seen[used], felt[used], int((~agreed).sum()), error)
    states = np.select([used, distinct, enabled], ["used", "wrong", "repeated"], "off")
    return Fit(
        replace(calibration, quality=verdict.quality),
        tuple(map(PointState, states.tolist())),
        calibration.to_visible(felt) - seen,
        error,
        coverage(calibration, seen[used]),
        verdict,
    )


def check_points(pairs: Sequence[PointPair], visible: CameraGeometry, thermal: CameraGeometry) -> None:
    """Refuse too many points, and points that cannot have come from these frames."""
    if len(pairs) > MAX_POINTS:
        raise CalibrationError(f"{len(pairs)} point pairs are too many: the limit is {MAX_POINTS}")
    for name, camera in (("visible", visible), ("thermal", thermal)):
        points = as_points([getattr(pair, name) for pair in pairs])
        inside = (np.abs(points - camera.centre) <= np.add(camera.centre, 0.02 * camera.diagonal)).all(axis=1)
        for index in np.flatnonzero(~inside).tolist():
            if pairs[index].enabled:
                x, y = points[index]
                raise CalibrationError(
                    f"Point {index + 1} ({x:g}, {y:g}) lies outside the {camera.width}x{camera.height} {name} frame"
                )


def _without_repeats(pairs: Floats, enabled: Mask) -> Mask:
    """A pair given twice would vouch for itself in the leave-one-out error."""
    distinct, kept = enabled.copy(), np.flatnonzero(enabled)
    tree = KDTree(pairs[kept])
    for position, index in enumerate(kept):
        if distinct[index]:
            twins = kept[tree.query_ball_point(tree.data[position], _REPEAT_DISTANCE, p=np.inf)]
            distinct[twins[twins > index]] = False
    return distinct


def _solve_robustly(
    visible: Floats, thermal: Floats, cameras: tuple[CameraGeometry, CameraGeometry], model: Model | None
) -> tuple[Solution, Mask]:
    """Start from the majority, then alternate between choosing a shape and asking which points agree with it."""
    floor = _NEVER_WRONG * coarse_pixel(visible, thermal)
    if len(visible) < _POINTS_TO_OUTVOTE:
        floor = max(floor, _GROSS_ERROR * float(np.linalg.norm(np.ptp(visible, axis=0))))
    fewest = max(POINTS_NEEDED[model or "affine"], len(visible) // 2 + 1)

    def agreeing(errors: Floats, typical: float) -> Mask:
        chosen = errors <= max(floor, _WRONG_OVER_MEDIAN * typical)
        chosen[np.argsort(errors)[:fewest]] = True
        return chosen

    used = agreeing(*_least_median(visible, thermal))
    solution = _best_solution(visible, thermal, used, cameras, model)
    for _ in range(6):
        agreed = agreeing(solution.surprise, float(np.median(solution.surprise[used])))
        if (agreed == used).all():
            break
        used = agreed
        solution = _best_solution(visible, thermal, used, cameras, model)
    return solution, used


def _least_median(visible: Floats, thermal: Floats) -> tuple[Floats, float]:
    """Errors under the best of many exact fits to a few points, and the typical one among the other points."""
    count = len(visible)
    if count < 4:
        return np.zeros(count), 0.0
    # As complex numbers, a similarity is az + b or its mirror image, and an affine map is az + b conj(z) + c.
    target, source = visible @ np.array([1, 1j]), thermal @ np.array([1, 1j])
    columns = np.column_stack([source, source.conj(), np.ones(count)])
    designs = [columns] if count >= _POINTS_TO_OUTVOTE else [columns[:, [0, 2]], columns[:, [1, 2]]]
    size = designs[0].shape[1]
    samples = np.random.default_rng(0).integers(count, size=(300, size))
    errors = np.vstack(
        [
            np.abs((np.linalg.pinv(design[samples]) @ target[samples][..., None])[..., 0] @ design.T - target)
            for design in designs
        ]
    )
    typical = np.sort(errors, axis=1)[:, (count + size - 1) // 2]
    return errors[typical.argmin()], float(typical.min())


def _best_solution(
    visible: Floats, thermal: Floats, used: Mask, cameras: tuple[CameraGeometry, CameraGeometry], model: Model | None
) -> Solution:
    count, flat = used.sum(), is_collinear(visible[used]) or is_collinear(thermal[used])
    models = [model] if model else [name for name, needed in POINTS_NEEDED.items() if count > needed and not flat]
    solutions = [solve(Shape(name), visible, thermal, used, cameras) for name in models or ["similarity"]]

    def choose(best: Solution, others: list[Solution], margin: float) -> Solution:
        rival = min(others, key=lambda other: _score(other, used), default=best)
        return rival if _score(rival, used) < margin * _score(best, used) - 0.01 else best

    best = solutions[0]
    for richer in solutions[1:]:
        best = choose(best, [richer], _RICHER_MATRIX)
    sides = zip((visible, thermal), cameras, strict=True)
    span = max(hull_area(points[used]) / (camera.width * camera.height) for points, camera in sides)
    if count < _POINTS_FOR_A_LENS or span < _SPAN_FOR_A_LENS:
        return best
    for lenses in ([(True, False), (False, True)], [(True, True)]):
        bent = [solve(Shape(model or "homography", *which), visible, thermal, used, cameras) for which in lenses]
        best = choose(best, [solution for solution in bent if _is_plausible(solution)], _EXTRA_LENS)
    return best


def _is_plausible(solution: Solution) -> bool:
    return all(abs(lens.k) < 0.9 for lens in (solution.visible_lens, solution.thermal_lens) if lens)


def _score(solution: Solution, used: Mask) -> float:
    return float(np.sqrt(np.mean(solution.held_out[used] ** 2)))
