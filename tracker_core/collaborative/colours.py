"""Which colours, or temperatures, belong to the target rather than to its surroundings."""

import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.collaborative.channels import COLOURS, FINE, GRID

_SURROUND = 1.25  # Box sizes from the centre.
_MOVING_BONUS = 4  # What moves is more surely the target than the background inside its box.


@kernel
def _learn(shares: Floats, odds: Floats, colours: NDArray[np.uint16], moving: Floats, box: Vector, rate: float) -> None:
    x, y, w, h = box[0], box[1], box[2], box[3]
    seen = np.zeros((2, COLOURS), f32)
    inside = outside = 1e-9
    for row in range(max(0, int(y - _SURROUND * h)), min(FINE, int(y + _SURROUND * h) + 1)):
        for column in range(max(0, int(x - _SURROUND * w)), min(FINE, int(x + _SURROUND * w) + 1)):
            u, v = abs(column + 0.5 - x) * 2 / w, abs(row + 0.5 - y) * 2 / h
            if u > 1 or v > 1:
                seen[1, colours[row, column]] += 1
                outside += 1
            else:
                weight = max(1 - u * u - v * v, 0) * (1 + _MOVING_BONUS * moving[row, column])
                seen[0, colours[row, column]] += weight
                inside += weight
    tiny = f32(1e-12)  # Keeps unused bins from fading into denormals, which are slow.
    for colour in range(COLOURS):
        target = shares[0, colour] + f32(rate) * (seen[0, colour] * f32(1 / inside) + tiny - shares[0, colour])
        around = shares[1, colour] + f32(rate) * (seen[1, colour] * f32(1 / outside) + tiny - shares[1, colour])
        shares[0, colour], shares[1, colour] = target, around
        odds[colour] = (target - around) / (target + around + f32(2e-3))


class ColourModel:
    """`odds` runs from -1 for a colour of the surroundings to 1 for one of the target alone."""

    def __init__(self) -> None:
        self._shares = np.zeros((2, COLOURS), f32)
        self.odds = np.zeros(COLOURS, f32)

    def learn(self, colours: NDArray[np.uint16], moving: Floats, position: Vector, cells: Vector, rate: float) -> None:
        _learn(self._shares, self.odds, colours, moving, np.concatenate([2 * position + GRID, 2 * cells]), rate)
