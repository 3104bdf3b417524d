"""The connected patches that differ from the background."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.arrays import Bytes
from tracker_core.box import Box
from tracker_core.scenery.foreground import UNIT, Foreground

MAX_BLOBS = 96
_LEAST_PIXELS = 8
_STRONG, _STRONG_SHARE = 2 * UNIT, 0.15  # Something real has pixels well past the threshold.
_HEAT_VOUCHES = 3  # A visible change counts for at most this many times the thermal one.
_STACKED_OVERLAP, _STACKED_GAP = 0.6, 0.25  # Shares of the narrower piece's width, and of the taller one's height.
_LEAST_SPLIT_PX, _FLANK, _NOTCH = 12, 0.42, 0.65  # The flanks' share of the height, and the notch's of theirs.
_FEET_SAY, _SHADOW_DEPTH = 0.3, 0.15  # Columns this thin, beside the thickest, are a shadow on the ground.
_WIDEST = 0.6  # A person, in heights.
_CLOSING = np.ones((3, 3), np.uint8)


class Blob(NamedTuple):
    box: Box
    area: float  # Frame pixels.
    strength: float  # The share of it that is well past the threshold.

    def joined(self, part: "Blob") -> "Blob":
        return Blob(self.box.joined(part.box), self.area + part.area, self.strength)


def joint_change(foregrounds: Mapping[int, Foreground]) -> Bytes:
    """Heat has no shadows or pools of light, so where the thermal camera sees, it must see a little of any change."""
    maps = [foreground.whole() for foreground in foregrounds.values()]
    if len(maps) == 1:
        return maps[0]
    visible, thermal = maps
    vouched = cv2.convertScaleAbs(thermal, alpha=_HEAT_VOUCHES)
    if (blind := foregrounds[1].blind) is not None:
        vouched = cv2.max(vouched, blind)
    return cv2.max(thermal, cv2.min(visible, vouched)).view(np.uint8)


def find_blobs(change: Bytes, frame_size: tuple[int, int]) -> list[Blob]:
    """Largest first."""
    mask = cv2.morphologyEx(cv2.threshold(change, UNIT, 1, cv2.THRESH_BINARY)[1], cv2.MORPH_CLOSE, _CLOSING)
    strong = cv2.threshold(change, _STRONG, 1, cv2.THRESH_BINARY)[1]
    across, down = frame_size[0] / change.shape[1], frame_size[1] / len(change)
    pieces = []
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(outline)
        if w * h >= _LEAST_PIXELS and min(w, h) > 1:
            pixels = cv2.countNonZero(mask[y : y + h, x : x + w])
            strength = cv2.countNonZero(strong[y : y + h, x : x + w]) / pixels
            if pixels >= _LEAST_PIXELS and strength > _STRONG_SHARE:
                for left, part in _side_by_side(mask[y : y + h, x : x + w]):
                    dx, dy, w, h = cv2.boundingRect(part)
                    box = Box((x + left + dx) * across, (y + dy) * down, w * across, h * down)
                    pieces.append(Blob(box, cv2.countNonZero(part) * across * down, strength))
    pieces.sort(key=lambda piece: -piece.area)
    blobs: list[Blob] = []
    for piece in pieces[:MAX_BLOBS]:
        whole = next((index for index, blob in enumerate(blobs) if _is_part(piece.box, blob.box)), None)
        if whole is None:
            blobs.append(piece)
        else:
            blobs[whole] = blobs[whole].joined(piece)
    return blobs


def _side_by_side(mask: cv2.typing.MatLike) -> list[tuple[int, cv2.typing.MatLike]]:
    """Cuts people who touch apart, at the notches between their heads. Each part comes with its first column."""
    height, width = mask.shape
    if height < _LEAST_SPLIT_PX or width < 0.5 * height:
        return [(0, mask)]
    depth = mask[: 2 * height // 3].sum(axis=0) + _FEET_SAY * mask[2 * height // 3 :].sum(axis=0)
    flanks = np.minimum(np.maximum.accumulate(depth), np.maximum.accumulate(depth[::-1])[::-1])
    cut = int((flanks - depth).argmax())
    if flanks[cut] < _FLANK * height or depth[cut] > _NOTCH * flanks[cut] or min(cut, width - cut) < 0.12 * height:
        left, right = np.flatnonzero(depth >= _SHADOW_DEPTH * depth.max())[[0, -1]].tolist()
        return [(left, mask[:, left : right + 1])]
    parts = [*_side_by_side(mask[:, :cut]), *((cut + left, part) for left, part in _side_by_side(mask[:, cut:]))]
    return parts if _are_upright(parts, height) else [(0, mask)]


def _are_upright(parts: list[tuple[int, cv2.typing.MatLike]], height: int) -> bool:
    return sum(part.shape[1] for _, part in parts) < _WIDEST * height * len(parts)


def _is_part(piece: Box, whole: Box) -> bool:
    """A belt the colour of the ground cuts someone in two, one piece above the other."""
    shared = min(piece.x + piece.w, whole.x + whole.w) - max(piece.x, whole.x)
    gap = max(piece.y, whole.y) - min(piece.y + piece.h, whole.y + whole.h)
    if shared < _STACKED_OVERLAP * min(piece.w, whole.w):
        return False
    return gap < _STACKED_GAP * min(max(piece.h, whole.h), 2 * min(piece.h, whole.h)) and (
        piece.common_area(whole) > 0.5 * piece.area or whole.h < 2.2 * whole.w
    )
