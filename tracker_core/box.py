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

    @property
    def area(self) -> float:
        return self.w * self.h

    def common_area(self, other: Self) -> float:
        if self.x >= other.x + other.w or other.x >= self.x + self.w:
            return 0.0
        across = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        down = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return across * down if down > 0 else 0.0

    def overlap(self, other: Self) -> float:
        """Intersection over union."""
        common = self.common_area(other)
        return common and common / (self.area + other.area - common)

    def joined(self, other: Self) -> Self:
        """The smallest box that holds both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        right, bottom = max(self.x + self.w, other.x + other.w), max(self.y + self.h, other.y + other.h)
        return type(self)(x, y, right - x, bottom - y)
