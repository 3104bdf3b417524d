"""Fits the box's edges to the patch of target colours, when those colours stand clearly apart."""

import numpy as np

from tracker_core.arrays import Floats, Vector, kernel
from tracker_core.collaborative.channels import FINE, GRID

_MIN_CONTRAST = 0.8  # Between the mean likeness inside and around the box, which can reach 2.
_GAIN, _SHRINKING = 0.3, 0.1
_DEAD_ZONE = 0.03  # In box sizes.
_OUTWARD = np.array([-1, -1, 1, 1])
_REACH = 0.35  # How far from each edge to look, in box sizes.
_CALIBRATION_FRAMES = 3


@kernel
def _total(sums: Floats, left: int, top: int, right: int, bottom: int) -> float:
    return float(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])


@kernel
def _cell(position: float) -> int:
    return min(max(int(position + 0.5), 0), FINE)


@kernel
def _edges(likeness: Floats, x: float, y: float, w: float, h: float) -> tuple[Vector, Vector, float]:
    """Shifts of (left, top, right, bottom) in box sizes, how clearly the patch ends at each, and its contrast."""
    sums = np.zeros((FINE + 1, FINE + 1), np.float32)
    for row in range(FINE):
        running = 0.0
        for column in range(FINE):
            running += likeness[row, column]
            sums[row + 1, column + 1] = sums[row, column + 1] + running
    box = (x - w / 2, y - h / 2, x + w / 2, y + h / 2)
    left, top, right, bottom = _cell(box[0]), _cell(box[1]), _cell(box[2]), _cell(box[3])
    wide = (_cell(x - w), _cell(y - h), _cell(x + w), _cell(y + h))
    area, within = max((right - left) * (bottom - top), 1), _total(sums, left, top, right, bottom)
    inside = within / area
    outside = (_total(sums, *wide) - within) / max((wide[2] - wide[0]) * (wide[3] - wide[1]) - area, 1)
    threshold = outside + 0.4 * (inside - outside)
    shifts, clarity = np.zeros(4), np.zeros(4)
    for edge in range(4):
        size, outward = (w, h)[edge % 2], 1 if edge > 1 else -1
        places = np.arange(_cell(box[edge] - _REACH * size), _cell(box[edge] + _REACH * size) + 1)
        gains = np.empty(len(places))
        for index, place in enumerate(places):
            if edge % 2:
                swept = _total(sums, left, 0, right, int(place)) / max(right - left, 1)
            else:
                swept = _total(sums, 0, top, int(place), bottom) / max(bottom - top, 1)
            gains[index] = (swept - threshold * place) * outward / size
        votes = np.exp((gains - gains.max()) * 60)
        shifts[edge] = ((votes * places).sum() / votes.sum() - box[edge]) / size
        clarity[edge] = (gains.max() - gains[-1 if outward > 0 else 0]) / _REACH
    return shifts, clarity, inside - outside


class Outline:
    def __init__(self) -> None:
        self._margins = np.zeros(4)  # Between the patch and the box as the user drew it.
        self._frames = 0

    def correction(self, likeness: Floats, position: Vector, cells: Vector) -> Vector | None:
        """How far to move (left, top, right, bottom), in box sizes, if at all."""
        shifts, clarity, contrast = _edges(likeness, *(2 * position + GRID).tolist(), *(2 * cells).tolist())
        if self._frames < _CALIBRATION_FRAMES:
            self._frames += 1
            self._margins += (shifts.clip(-0.2, 0.2) - self._margins) / self._frames
            return None
        if contrast <= _MIN_CONTRAST:
            return None
        growth = (shifts - self._margins) * _OUTWARD
        # Parts of a target often match the background, so a small patch says less than a large one.
        growth = np.maximum(growth - _DEAD_ZONE, 0) + _SHRINKING * np.minimum(growth + _DEAD_ZONE, 0)
        gain = _GAIN * min((contrast - _MIN_CONTRAST) / 0.4, 1) * np.minimum(clarity / 0.3, 1)
        correction: Vector = gain * growth * _OUTWARD
        return correction
