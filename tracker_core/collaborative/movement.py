"""What moves against the background near the target. It keeps the box from settling on scenery."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from tracker_core.arrays import Floats, f32, kernel
from tracker_core.camera_motion import STILL, Motion, align, detail
from tracker_core.collaborative.channels import FINE
from tracker_core.collaborative.view import View

NOTHING_MOVES = np.zeros((FINE, FINE), f32)
_LAG = 3  # Frames between the two pictures compared, so that a slow target shows.
_EDGE_SLACK = f32(0.15)  # A slight misalignment shows at edges, so they must differ by more.
_NOISE_FLOOR = 0.05  # In spreads.


@kernel
def _change(now: Floats, before: Floats, floor: float) -> Floats:
    """From 0 where the pictures agree, or `before` has no data, towards 1 where they clearly differ."""
    out = np.empty((FINE, FINE), f32)
    total = count = f32(0)
    for row in range(FINE):
        for column in range(FINE):
            difference = abs(now[row, column] - before[row, column])
            known = difference >= 0
            out[row, column] = difference if known else f32(0)
            total += out[row, column]
            count += f32(1) if known else f32(0)
    noise = f32(2 * total / (count + 1) + floor)
    for row in range(FINE - 2):
        above, here, below, line = now[row], now[row + 1], now[row + 2], out[row + 1]
        for column in range(FINE - 2):
            edge = abs(here[column + 2] - here[column]) + abs(below[column + 1] - above[column + 1])
            ratio = (line[column + 1] / (noise + _EDGE_SLACK * edge)) ** 2
            line[column + 1] = ratio / (f32(1) + ratio)
    out[0], out[-1], out[:, 0], out[:, -1] = 0, 0, 0, 0
    return out


@dataclass
class _Picture:
    pixels: Floats
    to_frame: Motion  # From its pixels to those of the newest frame.
    carried: bool = False  # Whether the camera has moved since.


class MovementDetector:
    """Compares views of one camera at a time, and starts afresh when given another's."""

    def __init__(self) -> None:
        self._past: deque[_Picture] = deque(maxlen=_LAG)
        self.camera: int | None = None

    def follow(self, motion: Motion) -> None:
        for picture in self._past if motion is not STILL else ():
            picture.to_frame, picture.carried = motion @ picture.to_frame, True

    def measure(self, camera: int, view: View) -> Floats:
        if camera != self.camera:
            self.camera = camera
            self._past.clear()
        pitch_x, pitch_y = (view.extent / FINE).tolist()
        left, top = (view.centre - view.extent * ((FINE - 1) / 2 / FINE)).tolist()
        now = _Picture(
            cv2.blur(view.grey, (3, 3)).view(f32), np.array([[pitch_x, 0, left], [0, pitch_y, top], [0, 0, 1]])
        )
        before = self._past[0] if self._past else None
        self._past.append(now)
        if before is None:
            return NOTHING_MOVES
        to_view = np.array([[1 / pitch_x, 0, -left / pitch_x], [0, 1 / pitch_y, -top / pitch_y], [0, 0, 1]])
        to_view = to_view @ before.to_frame
        if before.carried:  # The whole picture's motion is only roughly this neighbourhood's.
            rough = cv2.warpAffine(before.pixels, to_view[:2], (FINE, FINE), borderMode=cv2.BORDER_REPLICATE)
            to_view = align(detail(rough), detail(now.pixels), pitch_x / pitch_y) @ to_view
        aligned = cv2.warpAffine(before.pixels, to_view[:2], (FINE, FINE), borderValue=np.nan).view(f32)
        return _change(now.pixels, aligned, _NOISE_FLOOR * view.spread)
