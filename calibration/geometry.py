"""Frames, lenses and the mapping between two cameras. Points are (n, 2) arrays; (0, 0) is a pixel's centre."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Flip = Literal["none", "horizontal", "vertical"]
Rotation = Literal[0, 90, 180, 270]


def as_points(points: ArrayLike) -> Floats:
    return np.asarray(points, dtype=np.float64).reshape(-1, 2)


def translation(dx: float, dy: float) -> Floats:
    return np.array([[1, 0, dx], [0, 1, dy], [0, 0, 1]], dtype=np.float64)


def resizing(scale_x: float, scale_y: float) -> Floats:
    """Where resizing a picture takes its pixels: the outer edges stay put, not the first pixel's centre."""
    return translation(-0.5, -0.5) @ np.diag([scale_x, scale_y, 1.0]) @ translation(0.5, 0.5)


def project(matrix: Floats, points: Floats) -> Floats:
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[:, :2] / np.where(mapped[:, 2:] == 0, np.nan, mapped[:, 2:])


def hull_area(points: Floats) -> float:
    return cv2.contourArea(cv2.convexHull(points.astype(np.float32))) if len(points) > 2 else 0.0


@dataclass(frozen=True, slots=True)
class CameraGeometry:
    """How a camera's frames arrive: flipped, then turned clockwise, which gives this size."""

    width: int
    height: int
    flip: Flip = "none"
    rotation: Rotation = 0

    @classmethod
    def of(cls, frame: NDArray[Any]) -> Self:
        return cls(frame.shape[1], frame.shape[0])

    @property
    def centre(self) -> tuple[float, float]:
        return (self.width - 1) / 2, (self.height - 1) / 2

    @property
    def diagonal(self) -> float:
        return float(np.hypot(self.width, self.height))

    @property
    def sensor_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.rotation in (90, 270) else (self.width, self.height)

    def from_sensor(self) -> Floats:
        """The matrix that takes a pixel of the unflipped, unturned frame to this one."""
        mirror = np.diag([-1 if self.flip == "horizontal" else 1, -1 if self.flip == "vertical" else 1, 1])
        turn = np.linalg.matrix_power(np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]), self.rotation // 90)
        width, height = self.sensor_size
        return np.asarray(translation(*self.centre) @ turn @ mirror @ translation((1 - width) / 2, (1 - height) / 2))

    def contains(self, points: Floats) -> NDArray[np.bool_]:
        x, y = points.T
        return np.asarray((x >= -0.5) & (x <= self.width - 0.5) & (y >= -0.5) & (y <= self.height - 0.5))

    def grid(self, count: int) -> Floats:
        """`count` x `count` points from corner to corner, row by row."""
        axes = np.linspace(0, self.width - 1, count), np.linspace(0, self.height - 1, count)
        return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


@dataclass(frozen=True, slots=True)
class Lens:
    """Radial distortion by the division model, which inverts in closed form. Barrel distortion has k < 0.

    straight = centre + (seen - centre) / (1 + k r²), with r = |seen - centre| / radius.
    """

    k: float
    centre: tuple[float, float]
    radius: float

    @classmethod
    def of(cls, camera: CameraGeometry, k: float) -> Self:
        return cls(float(k), camera.centre, camera.diagonal / 2)

    def straighten(self, points: Floats) -> Floats:
        offsets, bend = self._offsets(points)
        return np.asarray(self.centre + offsets / np.where(np.abs(bend) < 1, 1 + bend, np.nan))

    def bend(self, points: Floats) -> Floats:
        offsets, bend = self._offsets(points)
        with np.errstate(invalid="ignore"):
            return np.asarray(self.centre + offsets * 2 / (1 + np.sqrt(1 - 4 * bend)))

    def moved(self, similarity: Floats) -> Self:
        x, y = project(similarity, as_points(self.centre))[0]
        scale = np.sqrt(abs(np.linalg.det(similarity[:2, :2])))
        return replace(self, centre=(float(x), float(y)), radius=float(self.radius * scale))

    def _offsets(self, points: Floats) -> tuple[Floats, Floats]:
        offsets = points - self.centre
        return offsets, self.k / self.radius**2 * (offsets[:, :1] ** 2 + offsets[:, 1:] ** 2)


def map_points(points: Floats, source: Lens | None, homography: Floats, destination: Lens | None) -> Floats:
    """Out through one lens, across the homography and in through the other. NaN where a lens cannot see."""
    mapped = project(homography, source.straighten(points) if source else points)
    return destination.bend(mapped) if destination else mapped
