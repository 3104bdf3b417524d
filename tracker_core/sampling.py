"""Cutting patches out of frames, at a cost that depends on the patch and not on the frame."""

import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, kernel
from tracker_core.frames import Image


@kernel
def _taps(centre: float, extent: float, count: int, limit: int, stride: int) -> tuple[NDArray[np.uint32], Floats]:
    """Two source offsets per output pixel and the second one's share: linear, or spread out when shrinking."""
    offsets, share = np.empty((2, count), np.uint32), np.empty(count, np.float32)
    step = extent / count
    for index in range(count):
        position = centre + (index + 0.5 - count / 2) * step - 0.5
        if step < 2:
            first = int(np.floor(position))
            second, share[index] = first + 1, position - first
        else:
            first, second = int(np.floor(position - step / 4 + 0.5)), int(np.floor(position + step / 4 + 0.5))
            share[index] = 0.5
        offsets[0, index] = min(max(first, 0), limit - 1) * stride
        offsets[1, index] = min(max(second, 0), limit - 1) * stride
    return offsets, share


@kernel
def _resample(image: Image, x: float, y: float, w: float, h: float, out: Floats) -> None:
    height, width, depth = image.shape
    planes, rows, columns = out.shape
    across, right_share = _taps(x, w, columns, width, depth)
    down, lower_share = _taps(y, h, rows, height, 1)
    lines = image.reshape(height, width * depth)
    for row in range(rows):
        upper, lower, fy = lines[down[0, row]], lines[down[1, row]], lower_share[row]
        for plane in range(planes):
            channel = np.uint32(plane if planes == depth else depth // 2)
            for column in range(columns):
                left, right, fx = across[0, column] + channel, across[1, column] + channel, right_share[column]
                a, b = np.float32(upper[left]), np.float32(upper[right])
                c, d = np.float32(lower[left]), np.float32(lower[right])
                top, bottom = a + (b - a) * fx, c + (d - c) * fx
                out[plane, row, column] = top + (bottom - top) * fy


def sample(image: Image, x: float, y: float, w: float, h: float, columns: int, rows: int, planes: int = 1) -> Floats:
    """The region of size (w, h) centred on (x, y), as (planes, rows, columns). Edge pixels repeat outside the frame.

    One plane of a colour frame is its green one, which carries most of the brightness and the least noise.
    """
    out = np.empty((planes, rows, columns), np.float32)
    _resample(image, float(x), float(y), float(w), float(h), out)
    return out


@kernel
def fill_gaps(plane: Floats) -> float:
    """Replace missing pixels by the mean of the others, in place. Returns the share that had data."""
    values = plane.reshape(-1)
    total, count = 0.0, 0
    for value in values:
        if abs(value) < np.inf:
            total += value
            count += 1
    if count < values.size:
        mean = total / max(count, 1)
        for index in range(values.size):
            if not abs(values[index]) < np.inf:
                values[index] = mean
    return count / values.size


@kernel
def affine_patches(plane: Floats, transforms: Floats, side: int) -> Floats:
    """(count, side, side) patches. Each (2, 3) transform takes the square -0.5..0.5 to pixels of `plane`."""
    height, width = plane.shape
    out = np.empty((len(transforms), side, side), np.float32)
    steps = ((np.arange(side) + 0.5) / side - 0.5).astype(np.float32)
    pixels = plane.reshape(-1)
    corner, fx, fy = np.empty(side, np.uint32), np.empty(side, np.float32), np.empty(side, np.float32)
    zero, half, x_end, y_end = np.float32(0), np.float32(0.5), np.float32(width - 1.001), np.float32(height - 1.001)
    one, below = np.uint32(1), np.uint32(width)
    for index in range(len(transforms)):
        t = transforms[index]
        xx, yx = t[0, 0], t[1, 0]
        for row in range(side):
            x0, y0 = t[0, 1] * steps[row] + t[0, 2] - half, t[1, 1] * steps[row] + t[1, 2] - half
            for column in range(side):
                x = min(max(x0 + xx * steps[column], zero), x_end)
                y = min(max(y0 + yx * steps[column], zero), y_end)
                left, top = np.int32(x), np.int32(y)
                corner[column] = top * np.int32(width) + left
                fx[column], fy[column] = x - np.float32(left), y - np.float32(top)
            for column in range(side):
                at = corner[column]
                upper = pixels[at] + (pixels[at + one] - pixels[at]) * fx[column]
                lower = pixels[at + below] + (pixels[at + below + one] - pixels[at + below]) * fx[column]
                out[index, row, column] = upper + (lower - upper) * fy[column]
    return out
