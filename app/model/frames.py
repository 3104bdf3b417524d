"""Frames and pairs, as every source hands them over."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from duotrack.model.encoded import Encoded
from duotrack.model.errors import UserError

Image = NDArray[Any]
Size = tuple[int, int]  # Width, height.

MAX_SIDE = 8192
STALE_S = 1.0
ZERO_KELVIN_C = -273.15


class Role(IntEnum):
    """Indexes everything that comes in twos."""

    VISIBLE = 0
    THERMAL = 1

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, slots=True)
class Frame:
    """Visible images are 8-bit BGR or grey; thermal ones are 2-D, at the depth the camera gives."""

    image: Image
    time_s: float
    kelvin_per_count: float | None = None  # Set where the camera measures temperature.
    arrived_s: float | None = None  # On `time.perf_counter`, for live frames.
    encoded: Encoded | None = None

    @property
    def size(self) -> Size:
        return size_of(self.image)

    def celsius(self, counts: float) -> float | None:
        return None if self.kelvin_per_count is None else counts * self.kelvin_per_count + ZERO_KELVIN_C


Frames = tuple[Frame | None, Frame | None]


@dataclass(frozen=True, slots=True)
class Pair:
    """One moment, unaligned.

    `frames` holds what is new at this moment, and None for a camera with nothing new. `latest` holds each camera's
    most recent frame however old it is: that is for looking at, never for tracking.
    """

    index: int
    time_s: float
    frames: Frames
    latest: Frames
    clock: float | None = None  # Time of day as a Unix time, where known.

    @property
    def images(self) -> tuple[Image | None, Image | None]:
        visible, thermal = self.frames
        return visible.image if visible else None, thermal.image if thermal else None

    def recent(self, role: Role) -> Frame | None:
        """The camera's latest frame, unless that is too old to stand for this moment."""
        frame = self.latest[role]
        return frame if frame and (self.frames[role] or self.time_s - frame.time_s <= STALE_S) else None

    @property
    def skew_s(self) -> float | None:
        visible, thermal = self.frames
        return thermal.time_s - visible.time_s if visible and thermal else None

    @property
    def nbytes(self) -> int:
        return sum(frame.image.nbytes for frame in self.frames if frame)


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def check_size(size: Size, name: str) -> None:
    if max(size) > MAX_SIDE:
        raise UserError(f"{name} is {size[0]}x{size[1]}; the limit is {MAX_SIDE} pixels a side.")


def conform(image: Image, role: Role) -> Image:
    """Give a decoded image the channels and depth that `Frame` promises for its role."""
    if image.dtype not in (np.uint8, np.uint16):
        image = image.astype(np.float32)
    if image.ndim == 3 and image.shape[2] == 4:
        image = cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)
    if role is Role.THERMAL:
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
    if image.dtype != np.uint8:
        # A thermal camera given as the visible one: its counts fill a sliver of their range.
        return cv2.normalize(image, np.empty(image.shape, np.uint8), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return image


_FLIPS = {"horizontal": 1, "vertical": 0}
_ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def orient(image: Image, flip: str, rotation: int) -> Image:
    """Flip, then turn clockwise."""
    if flip in _FLIPS:
        image = cv2.flip(image, _FLIPS[flip])
    return cv2.rotate(image, _ROTATIONS[rotation]) if rotation else image
