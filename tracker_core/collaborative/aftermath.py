"""Who came out of a crossing. Look-alikes still differ in height and in where their feet are."""

import math

from tracker_core.box import Box
from tracker_core.scene import Scene

_LASTS_S, _LONGEST_S = 1.5, 5.0  # After the target was last obscured, and after it was first.
_HEIGHT_SPREAD, _FEET_SPREAD, _WAY_SPREAD = 0.1, 0.08, 0.6  # In heights.
_FITTING, _LEAD = 3.5, 2.0  # Sums of those spreads.
_WIDTHS = (0.5, 1.5)
_APART, _LOOKS = 0.25, 2


class Aftermath:
    def __init__(self) -> None:
        self._before: Box | None = None
        self._strangers: frozenset[int] = frozenset()
        self._began_s = self._obscured_s = -math.inf
        self._claimant, self._looks = 0, 0

    def note_obscured(self, time_s: float, box: Box, strangers: set[int]) -> None:
        if time_s - self._obscured_s > _LASTS_S:
            self._before, self._strangers, self._began_s = box, frozenset(strangers), time_s
        self._obscured_s = time_s

    def rightful(self, scene: Scene, box: Box) -> Box | None:
        """Someone outside the box who fits the one who went in far better than the box now does."""
        before, time_s = self._before, scene.time_s
        if before is None or time_s - self._obscured_s > _LASTS_S or time_s - self._began_s > _LONGEST_S:
            return None
        fits = [
            (_misfit(mover.box, before), mover.number, mover.box)
            for mover in scene.movers
            if mover.alone_s == time_s
            and mover.number not in self._strangers
            and _WIDTHS[0] < mover.box.w / before.w < _WIDTHS[1]
            and mover.box.overlap(box) < _APART
        ]
        if not fits:
            return None
        misfit, number, found = min(fits)
        is_better = misfit < min(_FITTING, _misfit(box, before) - _LEAD)
        self._claimant, self._looks = number, is_better * (1 + self._looks * (number == self._claimant))
        return found if self._looks >= _LOOKS else None


def _misfit(box: Box, before: Box) -> float:
    taller, lower = math.log(box.h / before.h), (box.y + box.h - before.y - before.h) / before.h
    aside = (box.centre[0] - before.centre[0]) / before.h
    return abs(taller) / _HEIGHT_SPREAD + abs(lower) / _FEET_SPREAD + abs(aside) / _WAY_SPREAD
