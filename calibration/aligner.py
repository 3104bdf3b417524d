"""Applying a calibration to every frame."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibration.errors import CalibrationError
from calibration.geometry import Floats, resizing, translation
from calibration.model import Calibration

_NO_DATA = (np.nan,) * 4
_MAP_STEP = 4  # Lens maps are smooth: computed at every 4th pixel they err by under 0.01 px.


class Aligner:
    """Maps thermal frames and points into visible pixels."""

    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        self._to_padded = translation(1, 1) @ np.linalg.inv(calibration.homography)
        self._maps = _lens_maps(calibration) if calibration.visible_lens or calibration.thermal_lens else None

    def warp(self, thermal: NDArray[Any]) -> NDArray[np.float32]:
        """The thermal frame as float32 in visible pixels, with NaN where the thermal camera does not see."""
        expected, visible = self.calibration.thermal, self.calibration.visible
        if thermal.shape[:2] != (expected.height, expected.width):
            raise CalibrationError(
                f"The calibration is for {expected.width}x{expected.height} thermal frames, "
                f"and this one is {thermal.shape[1]}x{thermal.shape[0]}"
            )
        grey = thermal if thermal.ndim == 2 else cv2.cvtColor(thermal, cv2.COLOR_BGR2GRAY)
        # One repeated pixel all round keeps the outermost ones from being blended with NaN.
        padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE).astype(np.float32, copy=False)
        aligned = np.empty((visible.height, visible.width), np.float32)
        if self._maps:
            cv2.remap(padded, *self._maps, cv2.INTER_LINEAR, aligned, cv2.BORDER_CONSTANT, _NO_DATA)
        else:
            size, flags = (visible.width, visible.height), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpPerspective(padded, self._to_padded, size, aligned, flags, cv2.BORDER_CONSTANT, _NO_DATA)
        return aligned

    def to_visible(self, points: ArrayLike) -> Floats:
        return self.calibration.to_visible(points)

    def to_thermal(self, points: ArrayLike) -> Floats:
        return self.calibration.to_thermal(points)


def _lens_maps(calibration: Calibration) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each visible pixel, its x and y in the padded thermal frame."""
    width, height, step = calibration.visible.width, calibration.visible.height, _MAP_STEP
    columns, rows = width // step + 3, height // step + 3
    scale, _, first = (translation(-step, -step) @ resizing(step, step))[0]
    nodes = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1) * scale + first
    coarse = (calibration.to_thermal(nodes) + 1).astype(np.float32).reshape(rows, columns, 2)
    x, y = (
        np.nan_to_num(cv2.resize(plane, None, fx=step, fy=step)[step : step + height, step : step + width], nan=-9)
        for plane in cv2.split(coarse)
    )
    return np.asarray(x, np.float32), np.asarray(y, np.float32)
