"""Whether the two cameras show the same things in the same places, from their edges."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from tracker_core.arrays import Floats, f32
from tracker_core.result import Disagreement

MAX_PARALLAX_PX = 14  # At 640 px across. A target nearer or further than the calibration may be this far off.

_SIZE = (128, 96)
_REACH = (32, 24)  # The largest offset sought, in those pixels.
_WINDOW = cv2.createHanningWindow(_SIZE, cv2.CV_32F) ** 0.5
_FIRST_INTERVAL_S, _LONGEST_INTERVAL_S = 0.15, 1.5
_KEEP = 0.6  # Of the evidence so far, at each look.
_CLEAR_SIGMAS, _CLEAR_LEAD = 5.5, 1.6  # A peak's height over the spread of all shifts, and over the best aligned one.


def _spectra(thumbnail: Floats) -> list[Floats]:
    across, down = (cv2.Sobel(thumbnail, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    length = cv2.magnitude(across, down)
    scale = 1 / (length**2 + cv2.blur(length, (9, 9)) ** 2 + f32(0.1 * length.mean() ** 2 + 1e-12))
    # Doubled angles, since an edge that is light to dark in one camera may be dark to light in the other.
    planes = (across**2 - down**2) * scale, 2 * across * down * scale
    return [cv2.dft((plane - cv2.blur(plane, (7, 7))) * _WINDOW).view(f32) for plane in planes]


class Agreement:
    def __init__(self) -> None:
        self.disagreement: Disagreement | None = None
        self._evidence: Floats | float = 0.0  # (as it is, mirrored) by shift.
        self._looked_s, self._interval_s = -math.inf, _FIRST_INTERVAL_S

    def look(self, thumbnails: Mapping[int, Floats], frame_size: tuple[int, int], time_s: float) -> None:
        if len(thumbnails) < 2 or abs(time_s - self._looked_s) < self._interval_s:
            return
        self._looked_s, self._interval_s = time_s, min(2 * self._interval_s, _LONGEST_INTERVAL_S)
        visible, thermal = (_spectra(thumbnails[camera]) for camera in (0, 1))
        mirrored = _spectra(cv2.flip(thumbnails[1], 1).view(f32))
        self._evidence = evidence = _KEEP * self._evidence + np.array(
            [_by_shift(visible, each) for each in (thermal, mirrored)]
        )
        width, height = frame_size
        is_mirrored, row, column = np.unravel_index(evidence.argmax(), evidence.shape)
        across, down = _REACH
        slack = int(MAX_PARALLAX_PX / 640 * _SIZE[0] + 0.5)
        aligned = evidence[0, down - slack : down + slack + 1, across - slack : across + slack + 1].max()
        best, spread = evidence.max(), evidence.std() + 1e-9
        if best > _CLEAR_SIGMAS * spread and best > _CLEAR_LEAD * aligned:
            x, y = _refined(evidence[is_mirrored], int(column), int(row))
            offset = (x - across) * width / _SIZE[0], (y - down) * height / _SIZE[1]
            self.disagreement = Disagreement(offset, bool(is_mirrored))
        elif aligned == best:
            self.disagreement = None


def _by_shift(visible: list[Floats], thermal: list[Floats]) -> Floats:
    product = sum(cv2.mulSpectrums(b, a, 0, conjB=True) for a, b in zip(visible, thermal, strict=True))
    scores = cv2.idft(np.asarray(product), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    across, down = _REACH
    return np.roll(scores, (down, across), (0, 1))[: 2 * down + 1, : 2 * across + 1].astype(f32)


def _refined(scores: Floats, column: int, row: int) -> tuple[float, float]:
    """The centre of mass of a peak."""
    left, top = max(column - 1, 0), max(row - 1, 0)
    moments = cv2.moments(np.maximum(scores[top : row + 2, left : column + 2], 0))
    return left + moments["m10"] / moments["m00"], top + moments["m01"] / moments["m00"]
