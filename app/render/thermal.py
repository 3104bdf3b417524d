"""Thermal frames as pictures. Nothing here reaches a tracker."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from calibration import Aligner
from duotrack.model.frames import Frame, Image, Size
from tracker_core import Box

_MAX_WIDTH = 1024  # Of the aligned picture: thermal cameras have no more detail than this.
_SETTLE_S = 0.7

PALETTES: dict[str, Callable[[Image], Image]] = {
    "White hot": lambda grey: grey,
    "Black hot": cv2.bitwise_not,
    "Iron": lambda grey: cv2.applyColorMap(grey, cv2.COLORMAP_INFERNO),
    "Rainbow": lambda grey: cv2.applyColorMap(grey, cv2.COLORMAP_TURBO),
}


class ThermalDisplay:
    """Maps deep frames to 8 bits with a steady range, and draws them in the visible camera's frame."""

    def __init__(self) -> None:
        self.locked = False
        self._range: Image | None = None
        self._time_s = -math.inf
        self._maps: tuple[Aligner, Image, Image] | None = None
        self.covered: Image | None = None  # Where the last picture has data, unless that is everywhere.

    def range_celsius(self, frame: Frame) -> tuple[float, float] | None:
        low, high = (None, None) if self._range is None else map(frame.celsius, self._range.tolist())
        return None if low is None or high is None else (low, high)

    def grey(self, frame: Frame) -> Image:
        image = frame.image
        if image.dtype == np.uint8:
            return image
        sample = image[:: max(len(image) // 96, 1), :: max(len(image) // 96, 1)]
        if (self._range is None or not self.locked) and np.isfinite(sample).any():
            # Percentiles, so that a dead pixel or a flame does not take the contrast.
            wanted = np.percentile(sample[np.isfinite(sample)], (0.5, 99.8))
            kept = math.exp(-abs(frame.time_s - self._time_s) / _SETTLE_S)
            self._range = wanted if self._range is None else wanted + kept * (self._range - wanted)
            self._time_s = frame.time_s
        low, high = (0.0, 1.0) if self._range is None else self._range.tolist()
        gain = 255 / max(high - low, 1e-6)
        return cv2.addWeighted(image, gain, image, 0, -low * gain, dtype=cv2.CV_8U)

    def picture(self, frame: Frame, aligner: Aligner | None) -> tuple[Image, Size]:
        """A grey picture, and the size of the frame that it spans."""
        grey = self.grey(frame)
        if aligner is None:
            self.covered = self._maps = None
            return grey, frame.size
        size = aligner.calibration.visible.width, aligner.calibration.visible.height
        if self._maps is None or self._maps[0] is not aligner:
            shrink = max(size[0] / _MAX_WIDTH, 1)
            axes = [(np.arange(n := round(side / shrink)) + 0.5) * side / n - 0.5 for side in size]
            grid = np.stack(np.meshgrid(*axes), axis=-1)
            sources = np.nan_to_num(aligner.to_thermal(grid.reshape(-1, 2)), nan=-9).reshape(grid.shape)
            self._maps = aligner, sources[..., 0].astype(np.float32), sources[..., 1].astype(np.float32)
            whole = np.ones(grey.shape, np.uint8)
            self.covered = cv2.remap(whole, self._maps[1], self._maps[2], cv2.INTER_NEAREST, borderValue=(0,))
        return cv2.remap(grey, self._maps[1], self._maps[2], cv2.INTER_LINEAR, borderValue=(13,)), size


def coloured(grey: Image, palette: str, covered: Image | None) -> Image:
    """Where there is no data stays dark in any palette."""
    picture = PALETTES[palette](grey)
    if covered is None or picture is grey:
        return picture
    return cv2.copyTo(picture, covered, np.full_like(picture, 13))


def celsius_in(frame: Frame, aligner: Aligner | None, box: Box) -> tuple[float, float] | None:
    """The mean and the highest temperature in a box of visible pixels, where the camera measures it."""
    if frame.kelvin_per_count is None:
        return None
    x, y, w, h = box
    corners = np.array([(x, y), (x + w, y), (x, y + h), (x + w, y + h)]) - 0.5
    corners = (aligner.to_thermal(corners) if aligner else corners) + 0.5
    if not np.isfinite(corners).all():
        return None
    (left, top), (right, bottom) = np.floor([corners.min(axis=0), corners.max(axis=0) + 0.999]).clip(0).astype(int)
    counts = frame.image[top:bottom, left:right]
    if not counts.size:
        return None
    mean, highest = frame.celsius(float(counts.mean())), frame.celsius(float(counts.max()))
    return None if mean is None or highest is None else (mean, highest)
