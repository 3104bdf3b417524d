"""A reticle burned in where a target is boxed would be its sharpest feature, and would hold the box for good."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracker_core.box import Box
from tracker_core.frames import Image

_THINNER_THAN, _LONGER_THAN = 5, 11  # Pixels.
_BRIGHT, _STEP = 235, 20  # Grey levels: of a drawn line, and by which it stands over both its sides.
_SQUARE = np.ones((_THINNER_THAN, _THINNER_THAN), np.uint8)
_FRINGE = np.ones((3, 3), np.uint8)
_LINES = np.ones((1, _LONGER_THAN), np.uint8), np.ones((_LONGER_THAN, 1), np.uint8)
_STILL_THERE = 0.9


def _brightest(patch: Image) -> Image:
    brightest: Image = patch.max(axis=2)
    return brightest


@dataclass(frozen=True)
class Reticle:
    region: tuple[slice, slice]
    lines: Image  # Boolean, over the region.
    cover: Image  # The same with the lines' fringes, in bytes.
    shape: tuple[int, ...]  # Of the frame.

    def erased(self, image: Image) -> Image | None:
        """A copy without the lines; or None if they have gone, and so were part of the scene."""
        if image.shape != self.shape or image.dtype != np.uint8:
            return None
        if np.mean(_brightest(image[self.region])[self.lines] > _BRIGHT) < _STILL_THERE:
            return None
        copy = image.copy()
        patch = copy[self.region]
        patch[:] = cv2.inpaint(patch, self.cover, 2, cv2.INPAINT_NS).reshape(patch.shape)
        copy.flags.writeable = False
        return copy


def find_reticle(image: Image, box: Box) -> Reticle | None:
    """Thin, bright, exactly level and upright lines in and around the box. It takes both kinds to make one."""
    if image.dtype != np.uint8:
        return None
    x, y, w, h = map(round, box)
    region = np.s_[
        max(y - _LONGER_THAN, 0) : y + h + _LONGER_THAN,
        max(x - _LONGER_THAN, 0) : x + w + _LONGER_THAN,
    ]
    grey = _brightest(image[region])
    thin = ((cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, _SQUARE) > _STEP) & (grey > _BRIGHT)).view(np.uint8)
    level, upright = (cv2.morphologyEx(thin, cv2.MORPH_OPEN, line, borderValue=0) for line in _LINES)
    if not (level.any() and upright.any()):
        return None
    lines = cv2.max(level, upright)
    return Reticle(region, lines > 0, cv2.dilate(lines, _FRINGE), image.shape)
