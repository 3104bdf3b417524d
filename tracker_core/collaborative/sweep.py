"""The search for a missing target: a fixed number of views each frame, at movers and ever further out."""

from collections.abc import Callable

import numpy as np

from tracker_core.arrays import Vector
from tracker_core.box import Box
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
        self._swept = self._visits = self._movers_seen = 0
        self._lead: Box | None = None

    def step(
        self, look: Callable[[Vector, Vector], Sighting], merit: Callable[[Sighting], float], leads: Callable[[], list[Box]]
    ) -> Sighting | None:
        """The target, once it has been seen in the same place in two frames running."""

        def worth(sighting: Sighting) -> float:
            return merit(sighting) if sighting.evidence > _MIN_EVIDENCE else 0.0

        places = []
        if lead := self._lead:
            sighting = look(np.array(lead.centre), np.array([lead.w, lead.h]))
            if worth(sighting) > _MIN_MATCH and (np.abs(sighting.position) < self._cells / 2).all():
                return sighting
        elif likely := leads():
            turn, self._movers_seen = self._movers_seen, self._movers_seen + 1
            box = likely[0 if turn % 2 else turn // 2 % len(likely)]
            places.append((np.array(box.centre), np.array([box.w, box.h])))
        places += [self._next_tile() for _ in range(_VIEWS_PER_FRAME - bool(lead or places))]
        best = max((look(*place) for place in places), key=worth)
        self._lead = best.box if worth(best) > 0.8 * _MIN_MATCH else None
        return None

    def _next_tile(self) -> tuple[Vector, Vector]:
        self._visits += 1
        passes, index = divmod(self._swept, len(self._tiles))
        if index > 3 * _NEARBY and self._visits % 4 == 0:
            return self._tiles[self._visits // 4 % _NEARBY], self._size
        self._swept += 1
        return self._tiles[index], self._size * _SCALES[passes % len(_SCALES)]
