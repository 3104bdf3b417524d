"""How the whole picture moved between two frames: a shift, a zoom and a roll, from thumbnails."""

from collections.abc import Callable
from functools import cache, cached_property

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel, solve_in_place

Motion = Vector  # 3x3, from pixels of the earlier frame to pixels of the later one.

STILL: Motion = np.eye(3)
_NO_MOTION = 0.06  # Pixels of the half-size picture, summed over shift, zoom and roll.
_TO_EDGE = np.array([1, 1, 25, 25])
_MIN_MATCH, _GOOD_MATCH = 0.6, 0.85


def carried(point: Vector, motion: Motion) -> Vector:
    moved: Vector = motion[:2, :2] @ point + motion[:2, 2]
    return moved


class Pyramid:
    """A picture at full, half and quarter size, with local brightness and gain taken out. Built as it is needed."""

    def __init__(self, picture: Floats) -> None:
        self._picture = picture

    @cached_property
    def fine(self) -> Floats:
        return detail(self._picture)

    @cached_property
    def middle(self) -> Floats:
        return detail(cv2.resize(self._picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

    @cached_property
    def coarse(self) -> Floats:
        return detail(cv2.resize(self._picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA))


def detail(picture: cv2.typing.MatLike) -> Floats:
    band = cv2.subtract(cv2.blur(picture, (3, 3)), cv2.blur(picture, (9, 9))).view(f32)
    return band * f32(band.size / (cv2.norm(band, cv2.NORM_L1) + 1e-9))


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
            cost = float(difference / total) + 0.01 * (abs(dx) + abs(dy))
            if cost < best:
                best, shift = cost, (dx, dy)
    return shift


@kernel
def _refine(before: Floats, after: Floats, state: Vector, pixel_aspect: float, stride: int) -> float:
    """Robust Gauss-Newton on (dx, dy, zoom, roll) about the centre, in place. Returns how well the two then match."""
    height, width = before.shape
    match, scale, wide, tall = 0.0, 0.5, f32(pixel_aspect), f32(1 / pixel_aspect)
    terms = np.empty((6, (height // stride + 1) * (width // stride + 1)), f32)  # Four slopes, residual, magnitude.
    for _ in range(4):
        dx, dy, zoom, roll = f32(state[0]), f32(state[1]), f32(state[2]), f32(state[3])
        count = 0
        for row in range(2, height - 2, stride):
            for column in range(2 + row // stride % stride, width - 2, stride):
                x, y = f32(column - (width - 1) / 2), f32(row - (height - 1) / 2)
                u, v = f32(column) + dx + zoom * x - roll * y * tall, f32(row) + dy + zoom * y + roll * x * wide
                if u >= 0 and v >= 0 and u < f32(width - 1) and v < f32(height - 1):
                    left, top = np.uint32(u), np.uint32(v)
                    right, bottom, fx = left + np.uint32(1), top + np.uint32(1), u - f32(left)
                    upper = after[top, left] + (after[top, right] - after[top, left]) * fx
                    lower = after[bottom, left] + (after[bottom, right] - after[bottom, left]) * fx
                    seen = upper + (lower - upper) * (v - f32(top))
                    gx = (before[row, column + 1] - before[row, column - 1]) * f32(0.5)
                    gy = (before[row + 1, column] - before[row - 1, column]) * f32(0.5)
                    terms[0, count], terms[1, count] = gx, gy
                    terms[2, count], terms[3, count] = gx * x + gy * y, gy * x * wide - gx * y * tall
                    terms[4, count], terms[5, count] = before[row, column] - seen, abs(seen) + abs(before[row, column])
                    count += 1
        error, total = f32(0), f32(1e-6)
        for index in range(count):
            error, total = error + abs(terms[4, index]), total + terms[5, index]
            terms[5, index] = f32(1) / (f32(1) + (terms[4, index] * f32(1 / scale)) ** 2)  # Now the weight.
        system = np.empty((4, 5))  # The normal equations, with their right-hand side.
        for a in range(4):
            for b in range(5):
                product = f32(0)
                for index in range(count):
                    product += terms[5, index] * terms[a, index] * terms[b, index]
                system[a, b] = product
            system[a, a] += 1e-3
        match, scale = float(1 - error / total) if count else 0.0, float(error) / (count + 1) + 0.02
        solve_in_place(system)
        step = system[:, 4]
        for a in range(4):
            state[a] += step[a]
        if abs(step[0]) + abs(step[1]) + (abs(step[2]) + abs(step[3])) * width / 2 < 0.04:
            break
    return match


def _as_motion(state: Vector, x: float, y: float, pixel_aspect: float) -> Motion:
    dx, dy, zoom, roll = state.tolist()
    xy, yx = -roll / pixel_aspect, roll * pixel_aspect
    return np.array([[1 + zoom, xy, dx - zoom * x - xy * y], [yx, 1 + zoom, dy - yx * x - zoom * y], [0, 0, 1]])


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
        return np.eye(3)  # Unknown, which is not the same as known to be still.
    if np.abs(state) @ _TO_EDGE < _NO_MOTION:
        return STILL
    state[:2] *= 2
    _refine(before.fine, after.fine, state, pitch[0] / pitch[1], 3)
    state[:2] *= pitch
    return _as_motion(state, size[0] / 2, size[1] / 2, 1.0)


class MotionEstimator:
    def __init__(self) -> None:
        self._last: dict[int, Pyramid] = {}

    def advance(self, thumbnails: dict[int, Floats], size: tuple[int, int]) -> Callable[[], Motion]:
        """Take the fresh thumbnails, by camera. Returns a function for the motion, which only some trackers call."""
        now = {camera: Pyramid(thumbnail) for camera, thumbnail in thumbnails.items()}
        pairs = [(self._last[camera], now[camera]) for camera in now if camera in self._last]
        self._last = now or self._last
        return cache(lambda: _estimate(pairs, size))
