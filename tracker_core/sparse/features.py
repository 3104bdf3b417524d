"""Feature vectors of boxes, as the papers' trackers use them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, kernel
from tracker_core.frames import Image
from tracker_core.health import is_smooth, something_stands_out
from tracker_core.sampling import affine_patches, fill_gaps, sample
from tracker_core.settings import ParticleSettings

Poses = NDArray[np.float64]  # Rows of the six affine parameters: x, y, log width, log height, rotation, skew.

_WINDOW_BOXES = 4  # Holds the ring of negatives.
_LAYOUT = 8  # Side of the coarse copy of a region.
_MIN_COVERAGE = 0.25


@kernel
def _histograms(regions: Floats, patch: int, bins: int) -> Floats:
    """Square-rooted histograms of values in 0..1, each value shared between its two nearest bins."""
    count, side, _ = regions.shape
    across = side // patch
    out = np.zeros((count, across * across * bins), np.float32)
    starts = (np.arange(side) // patch * bins).astype(np.uint32)
    top = np.float32(bins - 1.001)
    for index in range(count):
        counts = out[index]
        for row in range(side):
            base = np.uint32(row // patch * across * bins)
            for column in range(side):
                level = regions[index, row, column] * top
                lower = np.uint32(level)
                at, share = base + starts[column] + lower, level - np.float32(lower)
                counts[at] += np.float32(1) - share
                counts[at + np.uint32(1)] += share
        for at in range(counts.size):
            counts[at] = np.sqrt(counts[at])
    return out


@kernel
def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1, in place."""
    for row in rows:
        squares = np.float32(1e-24)
        for index in range(len(row)):
            squares += row[index] * row[index]
        row *= np.float32(1 / np.sqrt(squares))
    return rows


class Surroundings:
    """One camera's picture around the target, on a grey scale that ignores the camera's gain and depth."""

    def __init__(self, image: Image, pose: Poses, settings: ParticleSettings) -> None:
        self._settings = settings
        self._centre, extent = pose[:2].copy(), np.exp(pose[2:4]) * _WINDOW_BOXES
        self._side = _WINDOW_BOXES * settings.region
        self._zoom = self._side / extent
        plane = sample(image, self._centre, extent, self._side)[0]
        covered = fill_gaps(plane) > _MIN_COVERAGE
        # Pixels that were enlarged agree with their neighbours even in noise, so judge them at their own pitch.
        across, down = np.ceil(2 * self._zoom).astype(int)
        native = np.ascontiguousarray(plane[::down, ::across])
        self.is_blank = not (covered and (is_smooth(native) or something_stands_out(native)))
        near = slice(self._side // 4, self._side * 3 // 4, 2)  # Something bright further off must not shift the scale.
        low, high = np.percentile(plane[near, near], (0.5, 99.5))
        self._plane = np.clip((plane - low) / (high - low + 1e-6), 0, 1).astype(np.float32)

    def features(self, poses: Poses) -> Floats:
        """One unit-length row per pose."""
        width, height = np.exp(poses[:, 2:4].T)
        cos, sin, skew = np.cos(poses[:, 4]), np.sin(poses[:, 4]), poses[:, 5]
        x, y = (poses[:, :2] - self._centre).T
        rows = [[cos * width, (skew * cos - sin) * height, x], [sin * width, (skew * sin + cos) * height, y]]
        transforms = np.array(rows).transpose(2, 0, 1) * self._zoom[:, None]
        transforms[:, :, 2] += self._side / 2
        regions = affine_patches(self._plane, np.ascontiguousarray(transforms, np.float32), self._settings.region)
        histograms = unit_rows(_histograms(regions, self._settings.patch, self._settings.bins))
        count, side, _ = regions.shape
        shrink = cv2.resize(np.eye(side, dtype=np.float32), (side, _LAYOUT), interpolation=cv2.INTER_AREA)
        # As matrix products, this is several times faster than resizing each region.
        coarse = (shrink @ (regions.reshape(-1, side) @ shrink.T).reshape(count, side, -1)).reshape(count, -1)
        layout = unit_rows(np.subtract(coarse, coarse.mean(axis=1, keepdims=True), dtype=np.float32))
        return unit_rows(np.hstack([histograms, np.float32(self._settings.layout) * layout]))
