"""Ways to see two aligned pictures at once. Where thermal has no data, the visible picture shows dimmed."""

from collections.abc import Callable

import cv2
import numpy as np

from app.capture.frames import Image
from app.pipeline.display import with_edges


def _blend(visible: Image, thermal: Image) -> Image:
    return cv2.addWeighted(visible, 0.55, cv2.applyColorMap(thermal, cv2.COLORMAP_INFERNO), 0.55, 0)


def _checkerboard(visible: Image, thermal: Image) -> Image:
    rows, columns = (np.arange(side) * 10 // max(thermal.shape) % 2 for side in thermal.shape)
    squares = (rows[:, None] != columns).astype(np.uint8)
    return cv2.copyTo(cv2.cvtColor(thermal, cv2.COLOR_GRAY2BGR), squares, visible.copy())


OVERLAYS: dict[str, Callable[[Image, Image], Image]] = {
    "Edges": with_edges,
    "Blend": _blend,
    "Checkerboard": _checkerboard,
}


def overlay(kind: str, visible: Image, thermal: Image) -> Image:
    """`visible` is BGR. `thermal` is float32 from 0 to 255 in the same pixels, with NaN for no data."""
    # The rim is left out, or it would show as an edge.
    covered = cv2.erode(np.isfinite(thermal).astype(np.uint8), np.ones((7, 7), np.uint8))
    return cv2.copyTo(OVERLAYS[kind](visible, np.nan_to_num(thermal).astype(np.uint8)), covered, visible // 3)
