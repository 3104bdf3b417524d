"""Drawing once for both cameras: every stroke has a colour and a temperature."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Point = tuple[float, float]
LEVELS_PER_DEGREE = 4  # Temperatures share a uint8 image with the colours: 0 to 63 °C.


class Paint(NamedTuple):
    red: float
    green: float
    blue: float
    celsius: float
    glows: bool = False

    def shade(self, factor: float, warmer: float = 0) -> "Paint":
        return Paint(self.red * factor, self.green * factor, self.blue * factor, self.celsius + warmer, self.glows)


class Sprite(NamedTuple):
    """`layers` is float32 blue, green, red and temperature level; `cover` and `glow` run from 0 to 1."""

    left: int
    top: int
    layers: Image
    cover: Image
    glow: Image


class Canvas:
    """An oversampled patch of the frame. Strokes are given in its own units, about an origin in frame pixels."""

    def __init__(
        self, bounds: tuple[float, float, float, float], origin: Point = (0, 0), unit: Point = (1, 1), detail: int = 2
    ) -> None:
        corners = np.reshape(bounds, (2, 2)) * unit + origin
        self._left, self._top = (int(value) for value in np.floor(corners.min(axis=0)))
        self._size = width, height = tuple(int(value) for value in np.ceil(np.ptp(corners, axis=0)))
        self._scale = np.multiply(unit, detail)
        self._offset = np.subtract(origin, (self._left, self._top)) * detail - 0.5
        self._layers = np.zeros((height * detail, width * detail, 4), np.uint8)
        self._masks = np.zeros((height * detail, width * detail, 2), np.uint8)

    def polygon(self, points: Sequence[Point] | Image, paint: Paint) -> None:
        outline = [np.rint((np.asarray(points) * self._scale + self._offset) * 16).astype(np.int32)]
        colour = paint.blue, paint.green, paint.red, paint.celsius * LEVELS_PER_DEGREE
        cv2.fillPoly(self._layers, outline, colour, shift=4)
        cv2.fillPoly(self._masks, outline, (255, 255 * paint.glows), shift=4)

    def box(self, left: float, top: float, right: float, bottom: float, paint: Paint) -> None:
        self.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], paint)

    def oval(self, centre: Point, radius_x: float, radius_y: float, paint: Paint) -> None:
        self.polygon(_CIRCLE * (radius_x, radius_y) + centre, paint)

    def limb(self, start: Point, end: Point, start_radius: float, end_radius: float, paint: Paint) -> None:
        """A tapered stroke with round ends."""
        along = _CIRCLE @ np.subtract(end, start) > 0
        self.polygon(np.where(along[:, None], _CIRCLE * end_radius + end, _CIRCLE * start_radius + start), paint)

    def text(self, words: str, centre: Point, height: float, paint: Paint) -> None:
        letters = np.zeros((60, 40 * len(words)), np.uint8)
        cv2.putText(letters, words, (4, 44), cv2.FONT_HERSHEY_DUPLEX, 1.2, (255,), 2)
        x, y, w, h = cv2.boundingRect(letters)
        zoom = height * abs(self._scale[1]) / h
        ink = cv2.resize(letters[y : y + h, x : x + w], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) > 110
        left, top = (centre * self._scale + self._offset - np.divide(ink.shape[::-1], 2)).astype(int)
        patch = np.s_[top : top + ink.shape[0], left : left + ink.shape[1]]
        self._layers[patch][ink] = paint.blue, paint.green, paint.red, paint.celsius * LEVELS_PER_DEGREE
        self._masks[patch][ink] = 255, 255 * paint.glows

    def finish(self) -> Sprite:
        layers, masks = (
            cv2.resize(image, self._size, interpolation=cv2.INTER_AREA).astype(np.float32)
            for image in (self._layers, self._masks)
        )
        return Sprite(self._left, self._top, layers, masks[..., :1] / 255, masks[..., 1:] / 255)


_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def clouds(random: np.random.Generator, width: int, height: int, *grains: float) -> Image:
    """Smooth noise of about unit spread, mixed from blotches of the given sizes in pixels."""
    total = np.zeros((height, width), np.float32)
    for grain in grains:
        coarse = random.standard_normal((int(height / grain) + 2, int(width / grain) + 2), np.float32)
        total += cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.asarray(total / len(grains) ** 0.5)


def tint(blue: float, green: float, red: float) -> Image:
    return np.array([blue, green, red], np.float32)
