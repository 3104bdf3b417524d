"""Ways to see two aligned pictures at once. Where thermal has no data, the visible picture shows dimmed."""

from collections.abc import Callable

import cv2
import numpy as np

from app.capture.frames import Image

_EDGE_COLOUR = 60, 200, 255
_EDGE_SIDE = 960  # Edges are found at no more than this width, so that their lines stay thick enough to see.


def _blend(visible: Image, thermal: Image) -> Image:
    return cv2.addWeighted(visible, 0.55, cv2.applyColorMap(thermal, cv2.COLORMAP_INFERNO), 0.55, 0)


def _edges(visible: Image, thermal: Image) -> Image:
    shrink = min(1, _EDGE_SIDE / max(thermal.shape))
    smooth = cv2.GaussianBlur(
        cv2.resize(thermal, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), (0, 0), 1.2
    )
    dx, dy = cv2.spatialGradient(smooth)
    strong = max(float(np.percentile(np.abs(dx[::2, ::2]) + np.abs(dy[::2, ::2]), 88)), 8)
    lines = cv2.resize(
        cv2.Canny(dx, dy, strong / 2, strong), thermal.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )
    picture = visible.copy()
    picture[lines > 0] = _EDGE_COLOUR
    return picture


def _checkerboard(visible: Image, thermal: Image) -> Image:
    rows, columns = (np.arange(side) * 10 // max(thermal.shape) % 2 for side in thermal.shape)
    squares = (rows[:, None] != columns).astype(np.uint8)
    return cv2.copyTo(cv2.cvtColor(thermal, cv2.COLOR_GRAY2BGR), squares, visible.copy())


OVERLAYS: dict[str, Callable[[Image, Image], Image]] = {"Edges": _edges, "Blend": _blend, "Checkerboard": _checkerboard}


def overlay(kind: str, visible: Image, thermal: Image) -> Image:
    """`visible` is BGR. `thermal` is float32 from 0 to 255 in the same pixels, with NaN for no data."""
    # The rim is left out, or it would show as an edge.
    covered = cv2.erode(np.isfinite(thermal).astype(np.uint8), np.ones((7, 7), np.uint8))
    return cv2.copyTo(OVERLAYS[kind](visible, np.nan_to_num(thermal).astype(np.uint8)), covered, visible // 3)
