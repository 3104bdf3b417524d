"""Templates of the target and of what has been seen beside it, and the joint sparse codes that tell them apart."""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32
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
    return unit_rows(view.describe(boxes, _LATTICE, DIRECTIONS)[:, : LIKENESS * _LATTICE**2])


class Memory:
    """One camera's dictionary: lasting positives (the first never changes), recent positives, and negatives."""

    def __init__(self, first: Floats) -> None:
        self.templates = np.zeros((_POSITIVES + _NEGATIVES, len(first)), f32)
        self.gram = np.zeros((len(self.templates), len(self.templates)), f32)
        self._targets_seen = self._others_seen = 0
        self._put(0, first)

    def remember_target(self, signature: Floats) -> None:
        slot = _LASTING + self._targets_seen % _RECENT
        if self._targets_seen >= _RECENT:
            # The outgoing recent view replaces the most redundant lasting one, if it adds more.
            alike = self.gram[:_LASTING, :_LASTING] - 2 * np.eye(_LASTING, dtype=f32)
            redundancy = np.where(self.gram.diagonal()[:_LASTING] > 0, alike.max(axis=1), 2)
            spare = 1 + int(redundancy[1:].argmax())
            if self.gram[slot, :_LASTING].max() < redundancy[spare]:
                self._put(spare, self.templates[slot])
        self._put(slot, signature)
        self._targets_seen += 1

    def remember_other(self, signature: Floats) -> None:
        alike = self.templates[_POSITIVES:] @ signature
        if alike.max() > _SAME_THING:
            self._put(_POSITIVES + int(alike.argmax()), signature)
        else:
            self._put(_POSITIVES + self._others_seen % _NEGATIVES, signature)
            self._others_seen += 1

    def _put(self, slot: int, signature: Floats) -> None:
        self.templates[slot] = signature
        self.gram[slot] = self.gram[:, slot] = self.templates @ signature


def evidence(memories: list[Memory], candidates: list[Floats], weights: list[float]) -> Floats:
    """(cameras, candidates), from 1 where only the target explains a candidate to -1 where only something else does."""
    coder = JointCoder([memory.templates for memory in memories], candidates, [memory.gram for memory in memories])
    coder.solve(weights, _SPARSITY)
    return coder.residuals(first=_POSITIVES) - coder.residuals(end=_POSITIVES)
