"""The search for a missing target: a fixed number of views each frame, ever further out."""

from collections.abc import Callable

import numpy as np

from tracker_core.arrays import Vector
from tracker_core.collaborative.channels import GRID
from tracker_core.collaborative.sighting import Sighting

_MIN_MATCH, _MIN_EVIDENCE = 0.6, 0.25  # Far from where it vanished, only a clear likeness is the same target.
_VIEWS_PER_FRAME = 2
_SCALES = (1, 0.75, 1, 1.33)  # One for each pass over the frame: the target may be nearer or further by now.
_NEARBY = 24  # Tiles that are revisited in turn while a long sweep is far away.


class Sweep:
    def __init__(self, centre: Vector, size: Vector, cells: Vector, frame_size: tuple[int, int]) -> None:
        step = size / cells * np.maximum(GRID - 1.6 * cells, 6)
        first, last = np.ceil(-centre / step - 0.4), np.floor((frame_size - centre) / step + 0.4)
        xs, ys = np.meshgrid(np.arange(first[0], last[0] + 1), np.arange(first[1], last[1] + 1))
        offsets = np.column_stack([xs.ravel(), ys.ravel()]) * step
        self._tiles = centre + offsets[np.argsort(np.hypot(*offsets.T), kind="stable")]
        self._size, self._cells = size, cells
        self._swept = self._visits = 0
        self._lead: tuple[Vector, Vector] | None = None

    def step(self, look: Callable[[Vector, Vector], Sighting]) -> tuple[Sighting, Vector] | None:
        """The target and its size, once it has been seen in the same place in two frames running."""
        seen = []
        if self._lead is not None:
            sighting, size = look(*self._lead), self._lead[1]
            if self._merit(sighting) > _MIN_MATCH and (np.abs(sighting.position) < self._cells / 2).all():
                return sighting, size
        for _ in range(_VIEWS_PER_FRAME - (self._lead is not None)):
            centre, size = self._next_tile()
            seen.append((look(centre, size), size))
        best, size = max(seen, key=lambda entry: self._merit(entry[0]))
        self._lead = (best.centre, size) if self._merit(best) > 0.8 * _MIN_MATCH else None
        return None

    @staticmethod
    def _merit(sighting: Sighting) -> float:
        return sighting.match if sighting.evidence > _MIN_EVIDENCE else 0.0

    def _next_tile(self) -> tuple[Vector, Vector]:
        self._visits += 1
        passes, index = divmod(self._swept, len(self._tiles))
        if index > 3 * _NEARBY and self._visits % 4 == 0:
            return self._tiles[self._visits // 4 % _NEARBY], self._size
        self._swept += 1
        return self._tiles[index], self._size * _SCALES[passes % len(_SCALES)]
