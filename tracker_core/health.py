"""Whether a camera is delivering a live picture of something."""

import cv2
import numpy as np

from tracker_core.arrays import Floats, kernel
from tracker_core.frames import Image
from tracker_core.result import CameraStatus
from tracker_core.sampling import as_planes, fill_gaps

SLOW_CAMERA_S = 0.16  # The longest gap or repeat that is not a fault; a 9 Hz camera's is 0.115 s.
THUMBNAIL_SIZE = (128, 96)
_INVERTED_CORRELATION = -0.6
_COMPARED_ROWS = 360
_WATCH_REPEATS_S = 2.0
_NOISE_CORRELATION = 0.3
_STANDS_OUT_SIGMAS = 8


@kernel
def _correlation(first: Floats, second: Floats) -> float:
    """Pearson's r of two flat arrays; 0 if either is constant."""
    origin_a, origin_b = first[0], second[0]
    a = b = aa = bb = ab = np.float32(0)
    for index in range(first.size):
        u, v = first[index] - origin_a, second[index] - origin_b
        a, b, aa, bb, ab = a + u, b + v, aa + u * u, bb + v * v, ab + u * v
    spread = (aa - a * a / first.size) * (bb - b * b / first.size)
    return float((ab - a * b / first.size) / np.sqrt(spread)) if spread > 0 else 0.0


def is_smooth(plane: Floats) -> bool:
    """Neighbours agree in a picture of something, and not in noise or a flat field."""
    values = plane.reshape(-1)
    return _correlation(values[:-1], values[1:]) > _NOISE_CORRELATION


def something_stands_out(plane: Floats) -> bool:
    """A small target on an empty sky: too few pixels to make a picture smooth, but far outside its noise."""
    cleaned = cv2.blur(cv2.medianBlur(plane, 3), (3, 3))  # The median drops dead pixels.
    low, high, _, _ = cv2.minMaxLoc(cleaned)
    noise = float(np.abs(np.diff(plane[::4], axis=1)).mean()) / 3
    return high - low > 2 * _STANDS_OUT_SIGMAS * noise and high > low


class CameraMonitor:
    """Follows one camera through time and names its status."""

    def __init__(self, *, may_invert: bool) -> None:
        """With `may_invert`, a switch between white hot and black hot is noticed and undone."""
        self.thumbnail: Floats | None = None  # Of the newest frame.
        self._may_invert, self._inverted = may_invert, False
        self._rows: bytes | None = None
        self._fresh_at = self._alike_at = -np.inf
        self._blank = False

    def check(self, image: Image | None, time_s: float) -> CameraStatus:
        if image is not None:
            previous, self.thumbnail = self.thumbnail, _shrunk(self.upright(image), *THUMBNAIL_SIZE)
            if self._may_invert and previous is not None and _is_negative(previous, self.thumbnail):
                self._inverted = not self._inverted
                self.thumbnail = _shrunk(self.upright(image), *THUMBNAIL_SIZE)
            alike = previous is not None and cv2.norm(previous, self.thumbnail, cv2.NORM_INF) == 0
            if not self._repeats(image, alike, time_s):
                self._fresh_at, self._blank = time_s, _is_blank(image, self.thumbnail, previous)
                return CameraStatus.BLANK if self._blank else CameraStatus.OK
        late = abs(time_s - self._fresh_at) > SLOW_CAMERA_S
        if late and image is None:
            return CameraStatus.MISSING
        if self._blank:
            return CameraStatus.BLANK
        return CameraStatus.FROZEN if late else CameraStatus.SLOW

    def upright(self, image: Image) -> Image:
        """The frame in the polarity that the camera began with."""
        if not self._inverted:
            return image
        return -image if image.dtype == np.float32 else ~image

    def _repeats(self, image: Image, alike: bool, time_s: float) -> bool:
        """A thumbnail can miss a small target in a noiseless scene, so a seeming repeat is read closely."""
        if alike:
            self._alike_at = time_s
        earlier, watching = self._rows, time_s - self._alike_at < _WATCH_REPEATS_S
        self._rows = image[:: max(1, len(image) // _COMPARED_ROWS)].tobytes() if watching else None
        return alike and earlier in (None, self._rows)


def _is_negative(before: Floats, after: Floats) -> bool:
    return _correlation(before.reshape(-1), after.reshape(-1)) < _INVERTED_CORRELATION


def _is_blank(image: Image, thumbnail: Floats, previous: Floats | None) -> bool:
    if is_smooth(thumbnail):
        return False
    # Gravel is as rough as noise, but it stays put.
    if previous is not None and _correlation(previous.reshape(-1), thumbnail.reshape(-1)) > 0.6:
        return False
    return not something_stands_out(_shrunk(image, min(image.shape[1], 480), min(len(image), 360)))


def _shrunk(image: Image, columns: int, rows: int) -> Floats:
    plane: Floats = as_planes(cv2.resize(image, (max(columns, 2), max(rows, 2))))[0]
    if image.dtype == np.float32:
        fill_gaps(plane)
    return plane
