"""Cutting patches out of frames, at a cost that depends on the patch and not on the frame."""

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, kernel
from tracker_core.frames import Image

_MAX_STEP = 3.5


def sample(image: Image, centre: Vector, extent: Vector, side: int, planes: int = 1) -> Floats:
    """The region of size `extent` around `centre`, as (planes, side, side). Edge pixels repeat outside the frame."""
    (x, y), (w, h) = centre.tolist(), extent.tolist()
    # Shrinking a lot, average four scattered pixels for each: less aliasing, at a cost that is still bounded.
    fine = 2 if w * h > (_MAX_STEP * side) ** 2 else 1
    across, down = w / side / fine, h / side / fine
    to_image = np.array([[across, 0, x + (across - w - 1) / 2], [0, down, y + (down - h - 1) / 2]])
    flags = (cv2.INTER_NEAREST if fine > 1 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(image, to_image, (side * fine, side * fine), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if fine > 1:
        patch = cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA)
    return as_planes(patch, planes)


def as_planes(patch: Image, planes: int = 1) -> Floats:
    if patch.ndim == 2:
        return patch.astype(np.float32)[None]
    if planes == 1:
        return cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)[None]
    return np.array(cv2.split(patch), np.float32)


@kernel
def fill_gaps(plane: Floats) -> float:
    """Replace missing pixels by the mean of the others, in place. Returns the share that had data."""
    values = plane.reshape(-1)
    total, count = 0.0, 0
    for value in values:
        if abs(value) < np.inf:
            total += float(value)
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
