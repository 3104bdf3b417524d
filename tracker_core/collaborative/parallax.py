"""A calibration holds at one distance, so the thermal target may lie some pixels from the visible one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Vector
from tracker_core.collaborative.channels import COLOURS, FINE, GRID
from tracker_core.collaborative.view import Feed, View
from tracker_core.frames import Image
from tracker_core.scenery.agreement import MAX_PARALLAX_PX

_MIN_AGREEMENT, _MIN_GAIN = 0.55, 0.25  # Correlation at the offset, and its lead over no offset.


def measure_parallax(
    visible: Image, thermal: Image, known: Vector, centre: Vector, size: Vector, cells: Vector
) -> Vector:
    """The thermal target's offset in pixels, from where the two views' edges agree; `known` unless that is clear."""
    extent, no_odds = size / cells * GRID, np.zeros(COLOURS, np.float32)
    pitch = extent / FINE
    half = np.minimum(np.ceil(1.4 * cells), GRID - 4).astype(int)
    slack = np.minimum(np.ceil(MAX_PARALLAX_PX / pitch), GRID - half).astype(int)

    def edges(image: Image, at: Vector, reach: NDArray[np.int_]) -> cv2.typing.MatLike:
        view = View(Feed(image, None), at, extent, False, no_odds, None)
        x, y = reach.tolist()
        return cv2.GaussianBlur(np.sqrt(view.energy), (3, 3), 0)[GRID - y : GRID + y, GRID - x : GRID + x]

    agreement = cv2.matchTemplate(
        edges(thermal, centre + known, half + slack), edges(visible, centre, half), cv2.TM_CCOEFF_NORMED
    )
    _, best, _, place = cv2.minMaxLoc(agreement)
    clear = best > _MIN_AGREEMENT and best > agreement[slack[1], slack[0]] + _MIN_GAIN
    offset: Vector = known + (place - slack) * pitch * clear
    return offset
