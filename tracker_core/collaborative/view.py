"""One camera's picture of one place, as features."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, f32
from tracker_core.collaborative.channels import FINE, GRID, finish_cells, gradient_cells, level_and_spread
from tracker_core.collaborative.fourier import spectrum_of
from tracker_core.collaborative.pooling import box_features, grid_features, integrate
from tracker_core.frames import Image
from tracker_core.sampling import fill_gaps, sample
from tracker_core.scenery.foreground import UNIT, Foreground

CORE = 0.8  # The part of a box, along each side, that is surely the target's.
_NEIGHBOURHOOD = (13, 13)  # Fine cells over which gradients are normalised.
_NOISE_FLOOR = 0.42  # Gradient energy, in spreads, under which normalising stops amplifying.
_SCENERY_LEFT = 0.15  # Where the target is all foreground, about this much is left of the background's features.
_CHANGE_SAY = 0.6  # Of the foreground, in the likeness channel.
_CUBES = (np.arange(256) / UNIT) ** 3
_SOFT_STEP = (_CUBES / (1 + _CUBES)).astype(f32)
_NO_CHANGE = np.zeros((FINE, FINE), f32)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Feed(NamedTuple):
    image: Image
    foreground: Foreground | None


class View:
    """The region of size `extent` around `centre`. Positions in it are in filter cells, from its middle.

    `standout` is the share of the target that is usually foreground. The larger, the more the background is muted.
    """

    def __init__(
        self,
        feed: Feed,
        centre: Vector,
        extent: Vector,
        colour: bool,
        odds: Floats,
        bins: tuple[float, float] | None,
        standout: float = 0.0,
    ) -> None:
        self.centre, self.extent = centre, extent
        image, foreground = feed
        self.change: Floats = _NO_CHANGE  # From 0 for background to 1.
        if foreground is not None:
            self.change = cv2.LUT(foreground.around(centre, extent, (FINE, FINE)), _SOFT_STEP).view(f32)
        planes = sample(image, centre, extent, 2 * FINE, 3 if colour else 1)
        halved = cv2.resize(planes.reshape(-1, 2 * FINE), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        small = halved.reshape(-1, FINE, FINE).view(f32)
        self.grey: Floats = small[len(small) // 2]
        self.has_data: Floats | None = None  # None where every cell has.
        if image.dtype == f32:
            finite = np.isfinite(self.grey)
            self.has_data = None if fill_gaps(self.grey) == 1 else finite.astype(f32)
        self.level, spread = level_and_spread(self.grey)
        self.spread = spread + (1.0 if image.dtype == np.uint8 else 1e-6 * (1 + abs(self.level)))
        self._cells, self.energy = gradient_cells(planes)
        divisor = cv2.blur(self.energy, _NEIGHBOURHOOD).view(f32) + f32(_NOISE_FLOOR * self.spread)
        scale = (self.level, self.spread)
        near_change = cv2.dilate(self.change, _NEIGHBOURS).view(f32)
        muting = (_SCENERY_LEFT, 1 / (_SCENERY_LEFT + standout), _CHANGE_SAY)
        self.colours, self.likeness = finish_cells(
            self._cells, divisor, small, scale, bins or scale, odds, self.change, near_change, muting
        )
        self.spectrum = spectrum_of(grid_features(self._cells))
        self._sums: Floats | None = None

    def describe(self, boxes: Vector, side: int, centred: int) -> Floats:
        if self._sums is None:
            self._sums = integrate(self._cells)
        return box_features(self._sums, boxes, side, centred)


def mean_within(fine_map: Floats, position: Vector, cells: Vector) -> float:
    (x, y), (w, h) = (2 * position + GRID).tolist(), cells.tolist()
    return cv2.mean(fine_map[max(int(y - h), 0) : int(y + h) + 1, max(int(x - w), 0) : int(x + w) + 1])[0]
