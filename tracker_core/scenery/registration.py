"""Where the background lies in a new picture, and how its brightness has changed: robust Gauss-Newton on landmarks."""

from typing import NamedTuple

import numpy as np

from tracker_core.arrays import Bytes, Floats, Vector, f32, kernel, solve_in_place

_BLOCK = 12  # Pixels along the side of the block that gives one edge and one arbitrary point.
_ROUNDS = 5
_SETTLED_PX = 0.08
_FEWEST_MARKS = 20
_SHIFT_DAMPING, _STRETCH_DAMPING = 30.0, 300.0  # A bare picture leaves the warp as it was.


class Fit(NamedTuple):
    warp: Vector  # 3x3, from the background's pixels to the picture's.
    gain: float  # With the offset, it takes the background's values to the picture's.
    offset: float
    residual: float  # In grey levels.
    misfit: float  # The same, as a share of the background's contrast.


@kernel
def landmarks(layers: Floats, grey: int, support: int) -> Floats:
    """Rows of (x, y, value, slope across, slope down): each block's sharpest known pixel, then its middle one."""
    rows, _, columns = layers.shape
    ground, known = layers[:, grey], layers[:, support]
    out, count = np.empty((2 * (rows // _BLOCK) * (columns // _BLOCK), 5), f32), 0
    for top in range(1, rows - _BLOCK, _BLOCK):
        for left in range(1, columns - _BLOCK, _BLOCK):
            best, sharp_x, sharp_y = f32(-1), left, top
            for y in range(top, top + _BLOCK, 2):
                for x in range(left, left + _BLOCK, 2):
                    edge = abs(ground[y, x + 1] - ground[y, x - 1]) + abs(ground[y + 1, x] - ground[y - 1, x])
                    if edge > best:
                        best, sharp_x, sharp_y = edge, x, y
            for x, y in ((sharp_x, sharp_y), (left + _BLOCK // 2, top + _BLOCK // 2)):
                if min(known[y - 1, x - 1], known[y + 1, x + 1], known[y - 1, x + 1], known[y + 1, x - 1]) > 0:
                    out[count, 0], out[count, 1], out[count, 2] = x, y, ground[y, x]
                    out[count, 3] = (ground[y, x + 1] - ground[y, x - 1]) / 2
                    out[count, 4] = (ground[y + 1, x] - ground[y - 1, x]) / 2
                    count += 1
    return out[:count]


@kernel
def _register(picture: Bytes, marks: Floats, warp: Vector, expected: float) -> tuple[float, float, float, float]:
    rows, columns, planes = picture.shape
    grey = picture[:, :, planes // 2]
    terms, system = np.empty((9, len(marks)), f32), np.empty((8, 9))  # The weighted Jacobian, then the residual.
    gain, offset, typical, contrast = 1.0, 0.0, expected, 0.0
    for _ in range(_ROUNDS):
        spread, count, error, mean, square = 2 * typical + 1, 0, 0.0, 0.0, 0.0
        for mark in range(len(marks)):
            x, y, value, across, down = marks[mark, 0], marks[mark, 1], marks[mark, 2], marks[mark, 3], marks[mark, 4]
            u, v = warp[0, 0] * x + warp[0, 1] * y + warp[0, 2], warp[1, 0] * x + warp[1, 1] * y + warp[1, 2]
            if not (0 <= u < columns - 1 and 0 <= v < rows - 1):
                continue
            left, top = int(u), int(v)
            upper = grey[top, left] * (left + 1 - u) + grey[top, left + 1] * (u - left)
            lower = grey[top + 1, left] * (left + 1 - u) + grey[top + 1, left + 1] * (u - left)
            residual = gain * value + offset - upper - (lower - upper) * (v - top)
            allowed = spread + 0.15 * (abs(across) + abs(down))
            weight = spread * allowed / (allowed * allowed + 0.6 * residual * residual)
            x, y, across, down = 2 * x / columns - 1, 2 * y / rows - 1, across * weight, down * weight
            terms[0, count], terms[1, count], terms[2, count] = across * x, across * y, across
            terms[3, count], terms[4, count], terms[5, count] = down * x, down * y, down
            terms[6, count], terms[7, count], terms[8, count] = (128 - value) * weight, -weight, residual * weight
            count, error, mean, square = count + 1, error + np.sqrt(abs(residual)), mean + value, square + value**2
        if count < _FEWEST_MARKS:
            return 1.0, 0.0, expected, np.inf
        for a in range(8):
            for b in range(a, 9):
                product = f32(0)
                for at in range(count):
                    product += terms[a, at] * terms[b, at]
                system[a, b] = product
            for b in range(a):
                system[a, b] = system[b, a]
            system[a, a] += 1e-3 if a >= 6 else _SHIFT_DAMPING if a % 3 == 2 else _STRETCH_DAMPING
        solve_in_place(system)
        moved = 0.0
        for axis in range(2):
            by_x, by_y, shift = system[3 * axis, 8], system[3 * axis + 1, 8], system[3 * axis + 2, 8]
            warp[axis, 0] += 2 * by_x / columns
            warp[axis, 1] += 2 * by_y / rows
            warp[axis, 2] += shift - by_x - by_y
            moved = max(moved, abs(by_x), abs(by_y), abs(shift))
        gain, offset = gain + system[6, 8], offset + system[7, 8] - 128 * system[6, 8]
        typical, contrast = (error / count) ** 2, np.sqrt(max(square / count - (mean / count) ** 2, 0.0))
        if moved < _SETTLED_PX and typical < 1.5 * expected + 0.3:
            break
    return gain, offset, typical, typical / (max(gain, 0.0) * contrast + 4)


def register(picture: Bytes, marks: Floats, guess: Vector, expected_residual: float) -> Fit:
    warp = guess.copy()
    return Fit(warp, *_register(picture, marks, warp, expected_residual))
