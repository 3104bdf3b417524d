"""Least squares for one kind of transform, with what it takes to judge the result."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from calibration.geometry import CameraGeometry, Floats, Lens, map_points, project, translation
from calibration.model import Model

Mask = NDArray[np.bool_]
_UNSEEN = 1e4  # The residual, in pixels, of a point that a trial lens cannot map.
_STEP = 1e-6


class Shape(NamedTuple):
    """What is fitted: a kind of matrix, and radial distortion in either camera."""

    model: Model
    visible_lens: bool = False
    thermal_lens: bool = False

    @property
    def lenses(self) -> int:
        return self.visible_lens + self.thermal_lens

    @property
    def unknowns(self) -> int:
        return {"similarity": 4, "affine": 6, "homography": 8}[self.model] + self.lenses


@dataclass(frozen=True)
class Solution:
    """The arrays have one entry for every point, whether it was used or not."""

    shape: Shape
    homography: Floats
    visible_lens: Lens | None
    thermal_lens: Lens | None
    held_out: Floats  # The error when the point is left out of the fit; infinite if the fit needs it.
    surprise: Floats  # The error over its expected spread, so that far points are not blamed for being far.


def solve(
    shape: Shape, visible: Floats, thermal: Floats, used: Mask, cameras: tuple[CameraGeometry, CameraGeometry]
) -> Solution:
    """Linear least squares on normalised points, refined to minimise the distances in the visible frame."""
    to_unit_visible, to_unit_thermal = _normalisation(visible[used]), _normalisation(thermal[used])
    to_pixels = np.linalg.inv(to_unit_visible)
    start, hand = _linear(shape.model, project(to_unit_visible, visible[used]), project(to_unit_thermal, thermal[used]))

    def unpack(values: Floats) -> tuple[Lens | None, Floats, Lens | None]:
        return (
            Lens.of(cameras[1], values[-1]) if shape.thermal_lens else None,
            to_pixels @ _matrix(shape.model, values, hand) @ to_unit_thermal,
            Lens.of(cameras[0], values[len(start)]) if shape.visible_lens else None,
        )

    def misses(values: Floats) -> Floats:
        offsets = map_points(thermal, *unpack(values)) - visible
        return np.where(np.isfinite(offsets), offsets, _UNSEEN)

    values = np.append(start, np.zeros(shape.lenses))
    if shape.model == "homography" or shape.lenses:
        values = least_squares(lambda v: misses(v)[used].ravel(), values, method="lm", ftol=1e-5, x_scale=1).x
    residuals = misses(values)
    jacobian = np.stack([(misses(values + step) - residuals) / _STEP for step in np.eye(len(values)) * _STEP], axis=-1)
    thermal_lens, homography, visible_lens = unpack(values)
    return Solution(shape, homography, visible_lens, thermal_lens, *_leave_one_out(residuals, jacobian, used))


def _leave_one_out(residuals: Floats, jacobian: Floats, used: Mask) -> tuple[Floats, Floats]:
    """From each point's 2x2 leverage L, without refitting: a used point's held-out error is (I - L)^-1 r."""
    rows = jacobian[used].reshape(-1, jacobian.shape[-1])
    leverage = jacobian @ np.linalg.pinv(rows.T @ rows, hermitian=True) @ jacobian.transpose(0, 2, 1)
    spreads, axes = np.linalg.eigh(np.eye(2) + np.where(used, -1, 1)[:, None, None] * leverage)
    along = np.einsum("nij,ni->nj", axes, residuals)
    essential = spreads[:, 0] < 1e-6
    spreads = np.maximum(spreads, 1e-6)
    held_out = np.linalg.norm(np.where(used[:, None], along / spreads, along), axis=1)
    return np.where(essential, np.inf, held_out), np.linalg.norm(along / np.sqrt(spreads), axis=1)


def _normalisation(points: Floats) -> Floats:
    centre = points.mean(axis=0)
    scale = 1 / max(float(np.sqrt(np.mean((points - centre) ** 2))), 1e-9)
    return np.diag([scale, scale, 1]) @ translation(*-centre)


def _linear(model: Model, visible: Floats, thermal: Floats) -> tuple[Floats, int]:
    """The parameters of `_matrix`, and -1 if a similarity fits clearly better mirrored."""
    (x, y), (u, v) = thermal.T, visible.T
    one, zero = np.ones_like(x), np.zeros_like(x)

    def fit(rows_u: list[Floats], rows_v: list[Floats]) -> tuple[Floats, float]:
        design, target = np.hstack([rows_u, rows_v]).T, np.concatenate([u, v])
        values = np.linalg.lstsq(design, target)[0].astype(np.float64)
        return values, float(np.linalg.norm(design @ values - target))

    if model == "similarity":
        plain, mirrored = (fit([hand * x, -y, one, zero], [y, hand * x, zero, one]) for hand in (1, -1))
        return (mirrored[0], -1) if mirrored[1] < 0.5 * plain[1] - 0.05 else (plain[0], 1)
    rows_u, rows_v = [x, y, one, zero, zero, zero], [zero, zero, zero, x, y, one]
    if model == "homography":
        rows_u, rows_v = [*rows_u, -u * x, -u * y], [*rows_v, -v * x, -v * y]
    return fit(rows_u, rows_v)[0], 1


def _matrix(model: Model, values: Floats, hand: int) -> Floats:
    if model == "similarity":
        a, b, dx, dy = values[:4]
        return np.array([[hand * a, -b, dx], [hand * b, a, dy], [0, 0, 1]])
    last_row = (*values[6:8], 1) if model == "homography" else (0, 0, 1)
    return np.array([values[:3], values[3:6], last_row])
