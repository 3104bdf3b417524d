"""Templates of the target and of what has been seen beside it, and the joint sparse codes that tell them apart."""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.collaborative.channels import DIRECTIONS, LIKENESS
from tracker_core.collaborative.view import View
from tracker_core.sparse.coding import JointCoder
from tracker_core.sparse.features import unit_rows

_SPARSITY = 0.02
_SAME_THING = 0.85  # Cosine above which a negative refreshes an old one instead of taking a new slot.
_LASTING, _RECENT, _NEGATIVES = 12, 6, 30
_POSITIVES = _LASTING + _RECENT
_LATTICE = 6


def signatures(view: View, positions: Vector, cells: Vector) -> Floats:
    """A unit row for the box at each position. Likeness is left out: it would only echo what is believed."""
    boxes = np.empty((len(positions), 4))
    boxes[:, :2], boxes[:, 2:] = positions, cells
    return unit_rows(view.describe(boxes, _LATTICE, DIRECTIONS)[:, : LIKENESS * _LATTICE**2].copy())


def _put(templates: Floats, gram: Floats, slot: int, signature: Floats) -> None:
    templates[slot] = signature
    gram[slot] = gram[:, slot] = templates @ signature


@kernel
def _spare_slot(gram: Floats, outgoing: int) -> int:
    """The most redundant lasting template, if the outgoing recent one adds more; else 0."""
    spare, worst, alike = 0, -np.inf, gram[outgoing, 0]
    for one in range(1, _LASTING):
        redundancy, alike = 2.0 if gram[one, one] == 0 else -1.0, max(alike, gram[outgoing, one])
        for other in range(_LASTING):
            redundancy = redundancy if other == one else max(redundancy, float(gram[one, other]))
        if redundancy > worst:
            spare, worst = one, redundancy
    return spare if alike < worst else 0


class Memory:
    """One camera's dictionary: lasting positives (the first never changes), recent positives, and negatives."""

    def __init__(self, first: Floats) -> None:
        self.templates = np.zeros((_POSITIVES + _NEGATIVES, len(first)), f32)
        self.gram = np.zeros((len(self.templates), len(self.templates)), f32)
        self._targets_seen = self._others_seen = 0
        _put(self.templates, self.gram, 0, first)

    def remember_target(self, signature: Floats) -> None:
        slot = _LASTING + self._targets_seen % _RECENT
        spare = _spare_slot(self.gram, slot)
        if spare and self._targets_seen >= _RECENT:
            _put(self.templates, self.gram, spare, self.templates[slot])
        _put(self.templates, self.gram, slot, signature)
        self._targets_seen += 1

    def remember_other(self, signature: Floats) -> None:
        alike = self.templates[_POSITIVES:] @ signature
        slot = int(alike.argmax())
        if alike[slot] <= _SAME_THING:
            slot, self._others_seen = self._others_seen % _NEGATIVES, self._others_seen + 1
        _put(self.templates, self.gram, _POSITIVES + slot, signature)


def evidence(memories: list[Memory], candidates: list[Floats], weights: list[float]) -> Floats:
    """(cameras, candidates), from 1 where only the target explains a candidate to -1 where only something else does."""
    coder = JointCoder([memory.templates for memory in memories], candidates, [memory.gram for memory in memories])
    coder.solve(weights, _SPARSITY)
    return coder.residuals(first=_POSITIVES) - coder.residuals(end=_POSITIVES)
