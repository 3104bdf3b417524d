"""The one box convention: top-left corner and size, in 0-based float pixels of the reference frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class Box:
    x: float
    y: float
    w: float
    h: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y, self.w, self.h))

    @classmethod
    def around(cls, centre_x: float, centre_y: float, w: float, h: float) -> Self:
        return cls(float(centre_x - w / 2), float(centre_y - h / 2), float(w), float(h))

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2
