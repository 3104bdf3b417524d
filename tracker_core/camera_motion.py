"""How the whole picture moved between two frames: a shift, a zoom and a roll, from thumbnails."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, kernel

Motion = NDArray[np.float64]  # (2, 3), from pixels of the earlier frame to pixels of the later one.

STILL: Motion = np.eye(2, 3)
_MIN_MATCH, _GOOD_MATCH = 0.6, 0.85
f32 = np.float32


class Pyramid:
    """A picture at full, half and quarter size, with local brightness and gain taken out. Built as it is needed."""

    def __init__(self, picture: Floats) -> None:
        self._picture = picture

    @cached_property
    def fine(self) -> Floats:
        return _detail(self._picture)

    @cached_property
    def middle(self) -> Floats:
        return _detail(cv2.resize(self._picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

    @cached_property
    def coarse(self) -> Floats:
        return _detail(cv2.resize(self._picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA))


def _detail(picture: NDArray[Any]) -> Floats:
    detail = cv2.blur(picture, (3, 3)) - cv2.blur(picture, (9, 9))
    return np.multiply(detail, detail.size / (cv2.norm(detail, cv2.NORM_L1) + 1e-9), dtype=f32)


@kernel
def _search(before: Floats, after: Floats) -> tuple[int, int]:
    """The whole-pixel shift, up to a third of the picture, under which the two differ least."""
    height, width = before.shape
    best, shift = np.inf, (0, 0)
    for dy in range(-(height // 3), height // 3 + 1):
        for dx in range(-(width // 3), width // 3 + 1):
            difference, total = f32(0), f32(1e-6)
            for row in range(max(0, -dy), min(height, height - dy)):
                old, new = before[row, max(0, -dx) : width - max(0, dx)], after[row + dy, max(0, dx) :]
                for column in range(len(old)):
                    difference += abs(old[column] - new[column])
                    total += abs(old[column]) + abs(new[column])
            cost = difference / total + 0.01 * (abs(dx) + abs(dy))
            if cost < best:
                best, shift = cost, (dx, dy)
    return shift


@kernel
def _refine(before: Floats, after: Floats, state: NDArray[np.float64], pixel_aspect: float, stride: int) -> float:
    """Robust Gauss-Newton on (dx, dy, zoom, roll) about the centre, in place. Returns how well the two then match."""
    height, width = before.shape
    match, scale = 0.0, 0.5
    for _ in range(4):
        normal, pull = np.zeros((4, 4)), np.zeros(4)
        error, total, count = 0.0, 1e-6, 1
        dx, dy, zoom, roll = state
        for row in range(2, height - 2, stride):
            for column in range(2 + row // stride % stride, width - 2, stride):
                x, y = column - (width - 1) / 2, row - (height - 1) / 2
                u, v = column + dx + zoom * x - roll * y / pixel_aspect, row + dy + zoom * y + roll * x * pixel_aspect
                if not (0 <= u < width - 1 and 0 <= v < height - 1):
                    continue
                left, top = int(u), int(v)
                upper = after[top, left] + (after[top, left + 1] - after[top, left]) * (u - left)
                lower = after[top + 1, left] + (after[top + 1, left + 1] - after[top + 1, left]) * (u - left)
                seen = upper + (lower - upper) * (v - top)
                residual = before[row, column] - seen
                error, total, count = error + abs(residual), total + abs(seen) + abs(before[row, column]), count + 1
                gx = (before[row, column + 1] - before[row, column - 1]) / 2
                gy = (before[row + 1, column] - before[row - 1, column]) / 2
                weight = 1 / (1 + (residual / scale) ** 2)
                slope = (float(gx), float(gy), gx * x + gy * y, gy * x * pixel_aspect - gx * y / pixel_aspect)
                for a in range(4):
                    pull[a] += weight * slope[a] * residual
                    for b in range(4):
                        normal[a, b] += weight * slope[a] * slope[b]
        match, scale = 1 - error / total, error / count + 0.02
        step = np.zeros(4)
        for _ in range(8):  # Gauss-Seidel: the system is tiny and nearly diagonal.
            for a in range(4):
                step[a] += (pull[a] - (normal[a] * step).sum()) / (normal[a, a] + 1e-3)
        state += step
        if abs(step[0]) + abs(step[1]) + (abs(step[2]) + abs(step[3])) * width / 2 < 0.04:
            break
    return match


def _estimate(pairs: list[tuple[Pyramid, Pyramid]], size: tuple[int, int]) -> Motion:
    """From each camera's (earlier, later) pictures, going by the camera whose pictures match best."""
    trials = []
    for before, after in pairs:
        pitch = np.array(size) / before.middle.shape[::-1] / 2
        state = np.zeros(4)
        match = _refine(before.middle, after.middle, state, pitch[0] / pitch[1], 2)
        if match < _GOOD_MATCH:
            far = np.array([*_search(before.coarse, after.coarse), 0.0, 0.0]) * 2
            far_match = _refine(before.middle, after.middle, far, pitch[0] / pitch[1], 2)
            match, state = (far_match, far) if far_match > match else (match, state)
        trials.append((match, state, before, after))
        if match >= _GOOD_MATCH:
            break
    if not trials:
        return STILL
    match, state, before, after = max(trials, key=lambda trial: trial[0])
    if match < _MIN_MATCH:
        return STILL
    state[:2] *= 2
    _refine(before.fine, after.fine, state, pitch[0] / pitch[1], 3)
    linear = np.array([[1 + state[2], -state[3]], [state[3], 1 + state[2]]])
    centre = np.array(size) / 2
    return np.column_stack([linear, centre + state[:2] * pitch - linear @ centre])


class MotionEstimator:
    def __init__(self) -> None:
        self._last: dict[int, Pyramid] = {}

    def advance(self, thumbnails: dict[int, Floats], size: tuple[int, int]) -> Callable[[], Motion]:
        """Take the fresh thumbnails, by camera. Returns a function for the motion, which only some trackers call."""
        now = {camera: Pyramid(thumbnail) for camera, thumbnail in thumbnails.items()}
        pairs = [(self._last[camera], now[camera]) for camera in now if camera in self._last]
        self._last = now or self._last
        return cache(lambda: _estimate(pairs, size))
