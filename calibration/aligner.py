"""Applying a calibration to every frame."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibration.errors import CalibrationError
from calibration.geometry import Floats, as_points, project, resizing, translation
from calibration.model import Calibration

_NO_DATA = (np.nan,) * 4
_MAP_STEP = 4
_WORTH_RESIZING = 1.3
_OVERSAMPLING = 1.45  # Warped pixels per thermal pixel, along a side, past which more add no detail.


class Aligner:
    """Maps thermal frames and points into visible pixels."""

    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        # Resizing costs a fraction of warping, so a much enlarged picture is warped small and then resized.
        visible = calibration.visible
        step = _magnification(calibration) / _OVERSAMPLING
        step = step if step >= _WORTH_RESIZING else 1
        self._size = width, height = math.ceil(visible.width / step), math.ceil(visible.height / step)
        enlarge = resizing(visible.width / width, visible.height / height)
        self._to_padded = translation(1, 1) @ np.linalg.inv(calibration.homography) @ enlarge
        self._maps = _lens_maps(calibration, enlarge, width, height) if calibration.has_lens else []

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
        # NumPy asks for huge pages and OpenCV does not, so the outputs are allocated here.
        warped = np.empty(self._size[::-1], np.float32)
        if self._maps:
            cv2.remap(padded, self._maps[0], self._maps[1], cv2.INTER_LINEAR, warped, cv2.BORDER_CONSTANT, _NO_DATA)
        else:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpPerspective(padded, self._to_padded, self._size, warped, flags, cv2.BORDER_CONSTANT, _NO_DATA)
        if self._size == (visible.width, visible.height):
            return warped
        aligned = np.empty((visible.height, visible.width), np.float32)
        cv2.resize(warped, (visible.width, visible.height), aligned)
        return aligned

    def to_visible(self, points: ArrayLike) -> Floats:
        return self.calibration.to_visible(points)

    def to_thermal(self, points: ArrayLike) -> Floats:
        return self.calibration.to_thermal(points)


def _magnification(calibration: Calibration) -> float:
    """The fewest visible pixels that one thermal pixel spans, anywhere in the frame."""
    grid = calibration.thermal.grid(3)
    spans = [calibration.to_visible(grid + step) - calibration.to_visible(grid) for step in np.eye(2)]
    return float(np.nan_to_num(np.linalg.norm(spans, axis=-1), nan=1).min())


def _lens_maps(calibration: Calibration, to_visible: Floats, width: int, height: int) -> list[NDArray[Any]]:
    """For each warped pixel, its x and y in the padded thermal frame, interpolated from a coarser grid."""
    step = _MAP_STEP
    columns, rows = width // step + 3, height // step + 3
    nodes = as_points(np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1))
    pixels = project(to_visible @ translation(-step, -step) @ resizing(step, step), nodes)
    coarse = (calibration.to_thermal(pixels) + 1).T.astype(np.float32).reshape(2, rows, columns)
    fine = (cv2.resize(axis, None, fx=step, fy=step)[step : step + height, step : step + width] for axis in coarse)
    return [np.nan_to_num(axis, nan=-9) for axis in fine]
