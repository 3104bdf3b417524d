"""What a visible and a thermal picture have in common: the direction of their edges."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.geometry import Floats, resizing

Image = NDArray[Any]


def to_grey(frame: Image) -> Image:
    """float32, with anything that is not a number replaced by the typical value."""
    grey = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if frame.ndim == 3 else frame).astype(np.float32)
    known = np.isfinite(grey)
    typical = np.median(grey[known][::7]) if known.any() else 0
    return np.where(known, grey - typical, np.float32(0))


def stretched(grey: Image, clip_percent: float = 0.5) -> NDArray[np.uint8]:
    """The picture spread over 0 to 255, ignoring its few most extreme pixels."""
    low, high = np.percentile(grey, (clip_percent, 100 - clip_percent))
    return np.asarray(np.clip((grey - low) * (255 / max(high - low, 1e-6)), 0, 255).astype(np.uint8))


def resized(image: Image, factor: float) -> tuple[Image, Floats]:
    """The picture at another scale, and the matrix that takes its old pixels to the new ones."""
    height, width = image.shape[:2]
    size = max(2, round(width * factor)), max(2, round(height * factor))
    result = cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)
    return result, resizing(size[0] / width, size[1] / height)


def shrunk(grey: Image, side: float) -> tuple[Image, Floats]:
    """As `resized`, to at most as many pixels as a square of this side."""
    return resized(grey, min(1, side / grey.size**0.5))


def edge_field(grey: Image, blur: float) -> Image:
    """(height, width, 2): the gradient with its angle doubled, so that an edge is the same either way round.

    Each vector is scaled by the contrast around it, so faint and strong edges count alike and flat noise does not.
    """
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    dx, dy = cv2.Scharr(smooth, cv2.CV_32F, 1, 0), cv2.Scharr(smooth, cv2.CV_32F, 0, 1)
    energy = dx * dx + dy * dy
    floor = 0.5 * float(np.median(energy[::3, ::3])) + 1e-3 * float(energy.mean()) + 1e-12
    weight = 1 / (energy + 0.5 * cv2.blur(energy, (7, 7)) + floor)
    field = cv2.merge([(dx * dx - dy * dy) * weight, 2 * dx * dy * weight])
    # Without its local mean, a field of upright lines does not match every other such field.
    return np.asarray(field - cv2.blur(field, (15, 15)))
