"""Telling one piece of footage from another by its first picture, whatever it has been re-encoded with."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from duotrack.model.frames import Image, Size, size_of

_SIDE = 24
_LIKE_LEVELS = 10  # Of 255: the most that any cell of the same picture may differ by.


@dataclass(frozen=True, slots=True)
class Likeness:
    size: Size
    cells: tuple[int, ...]  # The picture's mean grey in a grid.

    @classmethod
    def of(cls, image: Image) -> Self:
        step = max(len(image) // 240, 1)
        sample = np.nan_to_num(np.atleast_3d(image[::step, ::step]).mean(axis=2, dtype=np.float32))
        cells = cv2.resize(sample, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        if image.dtype != np.uint8:
            cells = 255 * (cells - cells.min()) / (np.ptp(cells) or 1)
        return cls(size_of(image), tuple(cells.round().astype(int).ravel().tolist()))

    def is_like(self, other: Self) -> bool:
        differences = (abs(a - b) for a, b in zip(self.cells, other.cells, strict=False))
        return self.size == other.size and max(differences, default=0) <= _LIKE_LEVELS
