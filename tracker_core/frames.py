"""Checks on what callers pass in, and the one shape that frames have inside the package."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker_core.box import Box
from tracker_core.errors import TrackerError

Image = NDArray[Any]

CAMERA_NAMES = ("visible", "thermal")
MIN_BOX_SIDE = 4
MAX_FRAME_SIDE = 16384


def as_image(frame: Image, camera: str) -> Image:
    """A read-only (height, width, 1 or 3) view in uint8, uint16 or float32. It copies only when it must."""
    if not isinstance(frame, np.ndarray) or frame.dtype.kind not in "uif":
        raise TrackerError(f"The {camera} frame must be a NumPy array of numbers, or None")
    image = frame[..., None] if frame.ndim == 2 else frame
    if image.ndim != 3 or image.shape[2] not in (1, 3, 4) or image.size == 0:
        raise TrackerError(
            f"The {camera} frame has shape {frame.shape}; expected (height, width) or (height, width, 3)"
        )
    if max(image.shape) > MAX_FRAME_SIDE:
        raise TrackerError(f"The {camera} frame is over {MAX_FRAME_SIDE} px on a side")
    kept = image.dtype in (np.uint8, np.uint16)
    image = np.ascontiguousarray(image[..., :3], dtype=image.dtype if kept else np.float32).view()
    image.flags.writeable = False
    return image


def usable_box(box: Box, width: int, height: int) -> Box:
    """The box put the right way round and clipped to the frame."""
    x, y, w, h = map(float, box)
    text = f"{x:g},{y:g},{w:g},{h:g}"
    if not all(map(math.isfinite, (x, y, w, h))):
        raise TrackerError(f"The box {text} is not four finite numbers")
    if w == 0 or h == 0:
        raise TrackerError(f"The box {text} is empty")
    left, right = max(min(x, x + w), 0.0), min(max(x, x + w), width)
    top, bottom = max(min(y, y + h), 0.0), min(max(y, y + h), height)
    if right <= left or bottom <= top:
        raise TrackerError(f"The box {text} is outside the {width}x{height} frame")
    if min(right - left, bottom - top) < MIN_BOX_SIDE - 1e-6:
        raise TrackerError(f"The box {text} is too small: each side needs {MIN_BOX_SIDE} px inside the frame")
    if (left, top, right, bottom) == (x, y, x + w, y + h):
        return Box(x, y, w, h)
    return Box(left, top, right - left, bottom - top)
