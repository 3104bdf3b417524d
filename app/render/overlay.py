"""Ways to see two aligned pictures at once. Where thermal has no data, the visible picture shows dimmed."""

from collections.abc import Callable

import cv2
import numpy as np

from duotrack.model.frames import Image


def _edges(visible: Image, thermal: Image) -> Image:
    """They trace the visible picture's outlines if the calibration holds."""
    drawn = visible.copy()
    drawn[cv2.Canny(cv2.GaussianBlur(thermal, (0, 0), 1.2), 30, 80) > 0] = (67, 159, 255)
    return drawn


def _blend(visible: Image, thermal: Image) -> Image:
    return cv2.addWeighted(visible, 0.55, cv2.applyColorMap(thermal, cv2.COLORMAP_INFERNO), 0.55, 0)


def _checkerboard(visible: Image, thermal: Image) -> Image:
    rows, columns = (np.arange(side) * 10 // max(thermal.shape) % 2 for side in thermal.shape)
    squares = (rows[:, None] != columns).astype(np.uint8)
    return cv2.copyTo(cv2.cvtColor(thermal, cv2.COLOR_GRAY2BGR), squares, visible.copy())


OVERLAYS: dict[str, Callable[[Image, Image], Image]] = {
    "Edges": _edges,
    "Blend": _blend,
    "Checkerboard": _checkerboard,
}


def overlay(kind: str, visible: Image, thermal: Image, covered: Image | None) -> Image:
    """`thermal` is 8-bit grey and spans the visible frame. `covered` is 0 where it has no data."""
    base = cv2.resize(visible, thermal.shape[1::-1])
    base = cv2.cvtColor(base, cv2.COLOR_GRAY2BGR) if base.ndim == 2 else base
    drawn = OVERLAYS[kind](base, thermal)
    if covered is None:
        return drawn
    # The rim is left out, or it would show as an edge.
    return cv2.copyTo(drawn, cv2.erode(covered, np.ones((9, 9), np.uint8)), cv2.convertScaleAbs(base, alpha=1 / 3))


def overlay_warped(kind: str, visible: Image, thermal: Image) -> Image:
    """`thermal` is float32 from 0 to 255, with NaN for no data."""
    return overlay(kind, visible, np.nan_to_num(thermal).astype(np.uint8), np.isfinite(thermal).astype(np.uint8))
