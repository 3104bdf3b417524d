"""Inverse sparse coding with canonical correlation (Ding et al.). Numbers in brackets are the paper's equations.

    min over U, P of  sum_i |P_i' D_i - P_i' Y_i U_i|^2  +  lambda1 |U|_2,1  -  lambda2 Tr(P_1' Y_1 Y_2' P_2)     [2]

Samples are rows here: `candidates` is (cameras, K, d), `templates` is (cameras, N, d), codes are (cameras, K, N) and
projections are (cameras, d, r). P = [P_1; P_2] is held to P'P = I, without which [5] has no minimum.
"""

import numpy as np
from scipy.linalg.lapack import spotrf, strtri

from tracker_core.arrays import Floats, f32, kernel

_RIDGE = 3  # In mean eigenvalues of the covariance.


def _transposed(stack: Floats) -> Floats:
    return stack.transpose(0, 2, 1)


def whitening(candidates: Floats) -> Floats:
    """Each camera's W with W'(YY' + ridge)W = I. On samples times W, P'P = I is the constraint of regularised CCA."""
    covariances = _transposed(candidates) @ candidates
    for covariance in covariances:
        covariance[np.diag_indices_from(covariance)] += _RIDGE * covariance.diagonal().mean() + 1e-9
    return np.array([strtri(spotrf(covariance)[0])[0] for covariance in covariances])


def objective(
    candidates: Floats, templates: Floats, codes: Floats, projections: Floats, sparsity: float, correlation: float
) -> float:
    projected = candidates @ projections
    misfit = np.square(templates @ projections - _transposed(codes) @ projected).sum(dtype=np.float64)
    agreement = (projected[0] * projected[-1]).sum(dtype=np.float64) if len(candidates) == 2 else 0.0
    return float(misfit + sparsity * np.sqrt(np.square(codes).sum(axis=(0, 2))).sum() - correlation * agreement)


def projection_cost(candidates: Floats, templates: Floats, codes: Floats, correlation: float) -> Floats:
    """The matrix A of [3-5], made symmetric: the P step minimises Tr(P'AP)."""
    used = np.flatnonzero(codes.any(axis=(0, 2)))
    misfit = templates - _transposed(codes[:, used]) @ candidates[:, used]
    cross = f32(-correlation / 2) * (candidates[0].T @ candidates[1])
    return np.block([[misfit[0].T @ misfit[0], cross], [cross.T, misfit[1].T @ misfit[1]]])


def best_projections(cost: Floats, size: int, start: Floats | None = None) -> Floats:
    """The P step: A's lowest eigenvectors. From a `start`, one Rayleigh-Ritz step towards them, which cannot rise."""
    if start is None or 3 * size > len(cost):
        basis = np.linalg.eigh(cost)[1][:, :size]
    else:
        previous = start.reshape(len(cost), size)
        space = np.linalg.qr(np.hstack([previous, cost @ previous]))[0]
        basis = space @ np.linalg.eigh(space.T @ cost @ space)[1][:, :size]
    return np.ascontiguousarray(basis, f32).reshape(2, -1, size)


@kernel
def _proximal_step(ahead: Floats, gradient: Floats, codes: Floats, step: float, shrink: float, momentum: float) -> None:
    """[6-9], in place: descend from `ahead`, clip, shrink each candidate's row, and look ahead again."""
    cameras, count, width = codes.shape
    for row in range(count):
        length = f32(0)
        for camera in range(cameras):
            point, slope = ahead[camera, row], gradient[camera, row]
            for column in range(width):
                point[column] = max(point[column] - f32(step) * slope[column], f32(0))
                length += point[column] ** 2
        factor = f32(max(0, 1 - shrink / (np.sqrt(length) + 1e-20)))
        for camera in range(cameras):
            point, code = ahead[camera, row], codes[camera, row]
            for column in range(width):
                value = factor * point[column]
                point[column], code[column] = value + f32(momentum) * (value - code[column]), value


def improve_codes(candidates: Floats, templates: Floats, codes: Floats, sparsity: float, iterations: int) -> None:
    """The U step, in place, on projected samples: accelerated proximal gradient with U >= 0.

    The step is 1 / L for these candidates. The paper's fixed 0.01 diverges.
    """
    largest = max(float(np.linalg.eigvalsh(rows.T @ rows)[-1]) for rows in candidates)
    step = 1 / (largest + 1e-9)  # Of half the gradient.
    ahead, gradient = codes.copy(), np.empty_like(codes)
    for iteration in range(iterations):
        np.matmul(candidates, _transposed(candidates) @ ahead - _transposed(templates), out=gradient)
        _proximal_step(ahead, gradient, codes, step, step * sparsity / 2, iteration / (iteration + 3))
