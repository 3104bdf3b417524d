"""Thermal frames as pictures. Nothing here reaches a tracker."""

import math

import cv2
import numpy as np

from app.capture.frames import Frame, Image, Size
from calibration import Aligner

_MAX_WIDTH = 1024  # Of the aligned picture: thermal cameras have no more detail than this.
_SETTLE_S = 0.7


class ThermalDisplay:
    """Maps deep frames to 8 bits with a steady range, and draws them in the visible camera's frame."""

    def __init__(self) -> None:
        self.locked = False
        self._range: Image | None = None
        self._time_s = -math.inf
        self._maps: tuple[Aligner, Image, Image] | None = None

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
            return grey, frame.size
        size = aligner.calibration.visible.width, aligner.calibration.visible.height
        if self._maps is None or self._maps[0] is not aligner:
            shrink = max(size[0] / _MAX_WIDTH, 1)
            axes = [(np.arange(n := round(side / shrink)) + 0.5) * side / n - 0.5 for side in size]
            grid = np.stack(np.meshgrid(*axes), axis=-1)
            sources = np.nan_to_num(aligner.to_thermal(grid.reshape(-1, 2)), nan=-9).reshape(grid.shape)
            self._maps = aligner, sources[..., 0].astype(np.float32), sources[..., 1].astype(np.float32)
        return cv2.remap(grey, self._maps[1], self._maps[2], cv2.INTER_LINEAR, borderValue=(13,)), size


def with_edges(visible: Image, thermal: Image) -> Image:
    """The aligned thermal picture's edges over the visible one: they trace its outlines if the calibration holds."""
    base = cv2.resize(visible, thermal.shape[1::-1], interpolation=cv2.INTER_AREA)
    base = cv2.cvtColor(base, cv2.COLOR_GRAY2BGR) if base.ndim == 2 else base
    base[cv2.Canny(cv2.GaussianBlur(thermal, (0, 0), 1.2), 30, 80) > 0] = (67, 159, 255)
    return base
