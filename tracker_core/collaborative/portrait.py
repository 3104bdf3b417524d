"""Who the target is: its colours, or temperatures, band by band from head to foot.

The filters see shape and ignore brightness, so to them people are much alike. This does the opposite, and
changes slowly.
"""

from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.box import Box
from tracker_core.frames import Image
from tracker_core.sampling import fill_gaps, sample

_SIDE, _BANDS, _BINS = 16, 8, 20
_CENTRAL = np.exp(-((np.linspace(-1, 1, _SIDE) / 0.5) ** 2)).astype(f32)  # The sides of a box hold background.
_FIRST_DISTANCE, _LEAST_DISTANCE = 0.08, 0.025
_SKETCH = (3, 6)  # Columns and rows of the miniature with which a whole frame is searched.
_LARGEST_SEARCH = 160 * 120  # Pixels.


@kernel
def _histograms(planes: Floats) -> Floats:
    """The square roots of each band's smoothed shares, as a unit vector."""
    counts, values = np.zeros((len(planes), _BANDS, _BINS + 6), f32), np.empty(3, f32)
    for row in range(_SIDE):
        for column in range(_SIDE):
            values[0] = planes[0, row, column] / 16 + 2
            if len(planes) == 3:
                blue, green, red = planes[0, row, column], planes[1, row, column], planes[2, row, column]
                mean = max((blue + green + red) / 3, 0)
                values[0] = np.sqrt(mean) + 2
                values[1] = 20 * (red - blue) / (mean + 20) + _BINS / 2
                values[2] = 40 * (green - (red + blue) / 2) / (mean + 20) + _BINS / 2
            for plane in range(len(planes)):
                at = min(max(values[plane], 0), _BINS - 1)
                line, lower = counts[plane, row * _BANDS // _SIDE], int(at)
                line[lower + 2] += (lower + 1 - at) * _CENTRAL[column]
                line[lower + 3] += (at - lower) * _CENTRAL[column]
    flat = counts.reshape(-1)
    out, total = np.empty(len(flat) - 4, f32), f32(0)
    for index in range(len(out)):
        out[index] = flat[index] + flat[index + 4] + 3 * (flat[index + 1] + flat[index + 3]) + 4 * flat[index + 2]
        total += out[index]
    for index in range(len(out)):
        out[index] = np.sqrt(out[index] / total)
    return out


class Look(NamedTuple):
    patch: Floats
    shares: Floats
    strangeness: float  # The squared Hellinger distance from the portrait, over the usual one.


class Portrait:
    """One camera's. `offset` leads from a box to that camera's picture of the target."""

    def __init__(self, image: Image, box: Box, offset: Vector, colour: bool) -> None:
        self._offset, self._form, self._planes = offset, (image.dtype, image.shape[2]), 3 if colour else 1
        self.begin(image, box)

    def begin(self, image: Image, box: Box) -> None:
        self._zero, self._gain = 0.0, 1.0
        if image.dtype != np.uint8:
            around = self._patch(image, Box.around(*box.centre, 2 * box.w, 1.5 * box.h))
            low, high = np.percentile(around, (2, 98)).tolist()
            self._gain = 180 / (high - low + 1e-9)
            self._zero = low - 30 / self._gain
        self._sketch = self._patch(image, box)
        self._shares = _histograms(self._sketch)
        self._usual, self._lessons = _FIRST_DISTANCE, 0

    def suits(self, image: Image) -> bool:
        return self._form == (image.dtype, image.shape[2])

    def look(self, image: Image, box: Box) -> Look:
        patch = self._patch(image, box)
        shares = _histograms(patch)
        return Look(patch, shares, cv2.norm(shares, self._shares, cv2.NORM_L2SQR) / self._usual)

    def strangeness(self, image: Image, box: Box) -> float:
        return self.look(image, box).strangeness

    def learn(self, look: Look, rate: float, *, is_sure: bool) -> None:
        if is_sure:
            self._lessons += 1
            rate = max(rate, 1 / (self._lessons + 3))
        self._usual += rate * ((min(look.strangeness, 3) - 1) * self._usual + _LEAST_DISTANCE)
        self._shares += f32(rate) * (look.shares - self._shares)
        self._sketch += f32(rate) * (look.patch - self._sketch)

    def search(self, image: Image, size: Vector, count: int) -> list[Box]:
        """The places in the whole frame that are most like a miniature of the target."""
        height, width = image.shape[:2]
        pitch = size / _SKETCH
        pitch *= max(np.sqrt(width * height / pitch.prod() / _LARGEST_SEARCH), 1)
        columns, rows = np.maximum(np.round((width, height) / pitch), 1).astype(int).tolist()
        shape = np.maximum(np.round(size / pitch), 1).astype(int).tolist()
        if shape[0] >= columns or shape[1] >= rows:
            return []
        picture = cv2.resize(cv2.resize(image, (2 * columns, 2 * rows)), (columns, rows)).astype(f32)
        if picture.ndim == 3 and self._planes == 1:
            picture = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).view(f32)
        picture = np.nan_to_num((picture - f32(self._zero)) * f32(self._gain), posinf=0, neginf=0)
        sketch = cv2.resize(self._sketch.transpose(1, 2, 0), shape, interpolation=cv2.INTER_AREA).view(f32)
        errors = _errors(picture.reshape(rows, -1), sketch.reshape(shape[1], -1), self._planes)
        boxes = []
        for _ in range(count):
            x, y = cv2.minMaxLoc(errors)[2]
            errors[max(y - shape[1] // 2, 0) : y + shape[1] // 2 + 1, max(x - shape[0] + 1, 0) : x + shape[0]] = np.inf
            centre = ((x + shape[0] / 2) * width / columns, (y + shape[1] / 2) * height / rows) - self._offset
            boxes.append(Box.around(*centre.tolist(), *size.tolist()))
        return boxes

    def _patch(self, image: Image, box: Box) -> Floats:
        planes = sample(image, self._offset + box.centre, np.array([box.w, box.h]), _SIDE, self._planes)
        if image.dtype == np.uint8:
            return planes
        fill_gaps(planes)
        return (planes - f32(self._zero)) * f32(self._gain)


@kernel
def _errors(picture: Floats, sketch: Floats, planes: int) -> Floats:
    """Absolute differences at each place. Both have their planes interleaved along rows."""
    rows, length = len(picture) - len(sketch) + 1, picture.shape[1] - sketch.shape[1] + planes
    out, line = np.zeros((rows, length // planes), f32), np.empty(length, f32)
    for row in range(rows):
        for plane in range(planes):
            line[:] = 0
            for y in range(len(sketch)):
                for x in range(plane, sketch.shape[1], planes):
                    source, value = picture[row + y, x:], sketch[y, x]
                    for at in range(length - planes + 1):
                        line[at] += abs(source[at] - value)
            for column in range(out.shape[1]):
                out[row, column] += line[column * planes]
    return out
