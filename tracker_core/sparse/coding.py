"""Joint non-negative sparse codes over several modalities.

For each candidate, with one group per template across the M modalities:

    min over c >= 0 of  sum_m (w_m / 2) |y_m - T_m c_m|^2  +  lambda sum_j |(c_1j, ..., c_Mj)|

Templates are so alike that proximal gradient crawls. Codes have about ten non-zeros, so this is block coordinate
descent on a small working set, using only the Gram matrices.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, kernel

_TINY = 1e-12


@kernel
def _descend(
    grams: Floats,
    products: Floats,
    weights: tuple[float, ...],
    sparsity: float,
    tolerance: float,
    codes: Floats,
) -> None:
    modalities = len(weights)  # A tuple, so that these loops unroll.
    templates = grams.shape[1]
    members = np.empty(templates, np.uint32)
    slack = np.empty((modalities, templates), np.float32)  # T'(y - Tc)
    pull = np.empty(templates, np.float32)
    local_gram = np.empty((templates, templates, modalities), np.float32)
    local_slack, local_code = (
        np.empty((templates, modalities), np.float32),
        np.empty((templates, modalities), np.float32),
    )
    target, curvature, step = np.empty(modalities), np.empty(modalities), np.empty(modalities, np.float32)
    heaviest = max(weights)
    for candidate in range(products.shape[1]):
        size, settled = 0, True
        for j in range(templates):
            used = False
            for m in range(modalities):
                used |= codes[m, candidate, j] > 0
            if used:
                members[size], size, settled = j, size + 1, False
        for _ in range(4 * templates):
            pull[:] = 0
            for m in range(modalities):
                row, weight = slack[m], np.float32(weights[m])
                for j in range(templates):
                    row[j] = products[m, candidate, j]
                for member in members[:size]:
                    amount, column = codes[m, candidate, member], grams[m, member]
                    for j in range(templates):
                        row[j] -= amount * column[j]
                for j in range(templates):
                    pull[j] += (weight * max(row[j], np.float32(0))) ** 2
            for member in members[:size]:
                pull[member] = 0
            # The templates that most violate the optimality conditions join the working set.
            added = 0
            for _ in range(min(1 + size // 2, 4)):
                best, strongest = -1, np.float32((sparsity + tolerance * heaviest) ** 2)
                for j in range(templates):
                    if pull[j] > strongest:
                        best, strongest = j, pull[j]
                if best < 0:
                    break
                members[size + added], pull[best], added = best, 0, added + 1
            if added == 0 and settled:
                break
            size += added
            for a in range(size):
                for m in range(modalities):
                    local_slack[a, m], local_code[a, m] = slack[m, members[a]], codes[m, candidate, members[a]]
                    for b in range(size):
                        local_gram[a, b, m] = grams[m, members[a], members[b]]
            for _ in range(2 if added else 20):
                largest = 0.0
                for a in range(size):
                    length = mean_curvature = 0.0
                    for m in range(modalities):
                        curvature[m] = weights[m] * local_gram[a, a, m] + _TINY
                        target[m] = max(weights[m] * local_slack[a, m] + curvature[m] * local_code[a, m], 0.0)
                        length += target[m] ** 2
                        mean_curvature += target[m] ** 2 * curvature[m]
                    shrink = np.inf
                    if length > sparsity**2:
                        # Clip, then shrink: c_m = z_m / (d_m + lambda / t), where t = |c| is a fixed point.
                        shrink = sparsity * mean_curvature / (length * (np.sqrt(length) - sparsity))
                        if modalities > 1:
                            norm = 0.0
                            for m in range(modalities):
                                norm += local_code[a, m] ** 2
                            if norm > 0 and length > 4 * sparsity**2:
                                shrink = sparsity / np.sqrt(norm)
                            for _ in range(1 if length > 4 * sparsity**2 else 3):
                                norm = slope = 0.0
                                for m in range(modalities):
                                    inverse = 1 / (curvature[m] + shrink)
                                    norm += (target[m] * inverse) ** 2
                                    slope += (target[m] * inverse) ** 2 * inverse
                                # Newton's step on 1 / |c| = shrink / lambda, which is nearly linear.
                                root = np.sqrt(norm)
                                gradient = slope * sparsity - norm * root
                                if gradient < 0:
                                    shrink = max(shrink - norm * (sparsity - shrink * root) / gradient, shrink / 4)
                                else:
                                    shrink *= 4
                    moved = 0.0
                    for m in range(modalities):
                        value = np.float32(target[m] / (curvature[m] + shrink))
                        step[m], local_code[a, m] = value - local_code[a, m], value
                        moved = max(moved, abs(step[m]) * weights[m])
                    if moved > 0:
                        largest = max(largest, moved)
                        for b in range(size):
                            for m in range(modalities):
                                local_slack[b, m] -= step[m] * local_gram[a, b, m]
                settled = largest <= tolerance * heaviest
                if settled:
                    break
            kept = 0
            for a in range(size):
                used = False
                for m in range(modalities):
                    codes[m, candidate, members[a]] = local_code[a, m]
                    used |= local_code[a, m] > 0
                if used:
                    members[kept], kept = members[a], kept + 1
            size = kept


@kernel
def _residuals(grams: Floats, products: Floats, energies: Floats, codes: Floats, first: int, end: int) -> Floats:
    out = energies.copy()
    support = np.empty(grams.shape[1], np.uint32)
    for m in range(codes.shape[0]):
        for candidate in range(codes.shape[1]):
            code, size = codes[m, candidate], 0
            for j in range(first, end):
                if code[j] > 0:
                    support[size], size = j, size + 1
            for a in support[:size]:
                rebuilt = np.float32(0)
                for b in support[:size]:
                    rebuilt += grams[m, a, b] * code[b]
                out[m, candidate] += code[a] * (rebuilt - 2 * products[m, candidate, a])
            out[m, candidate] = max(out[m, candidate], 0)
    return out


class JointCoder:
    """Codes one frame's candidates. `codes` is (modalities, candidates, templates); each solve starts from the last.

    `templates` and `candidates` hold one array per modality, with a feature vector in each row. Pass `grams`
    where each T T' is already known.
    """

    def __init__(self, templates: Sequence[Floats], candidates: Sequence[Floats], grams: Sequence[Floats] = ()) -> None:
        self._grams = np.array(grams or [t @ t.T for t in templates])
        self._products = np.array([y @ t.T for t, y in zip(templates, candidates, strict=True)])
        self._energies = np.array([np.einsum("ij,ij->i", y, y) for y in candidates])
        self.codes: Floats = np.zeros_like(self._products)

    def solve(self, weights: Sequence[float] | NDArray[np.float64], sparsity: float, tolerance: float = 1e-2) -> None:
        """`tolerance` is the largest change of a coefficient that still counts as settled."""
        _descend(self._grams, self._products, tuple(map(float, weights)), float(sparsity), tolerance, self.codes)

    def residuals(self, first: int = 0, end: int | None = None) -> Floats:
        """(modalities, candidates) squared errors, using only the templates from `first` up to `end`."""
        end = self.codes.shape[2] if end is None else end
        return _residuals(self._grams, self._products, self._energies, self.codes, first, end)

    def group_norm(self) -> float:
        return float(np.sqrt(np.einsum("mkj,mkj->kj", self.codes, self.codes)).sum())
