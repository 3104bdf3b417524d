"""The target's own patch of foreground, where it stands clear, and the box that fits it."""

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, kernel
from tracker_core.box import Box
from tracker_core.collaborative.channels import FINE, GRID
from tracker_core.frames import MIN_BOX_SIDE, Image

_LIKENESS_SAY, _THRESHOLD = 0.4, 0.6
_MOSTLY_INSIDE = 0.4
_HEIGHT_TOLERANCE = 0.1  # Limbs change a width, but a patch of another height is something else, or a part.
_GROWING, _SHRINKING = np.array([0.45, 0.6] * 2), np.array([1.0, 0.8] * 2)
_OUTWARD = np.array([-1, -1, 1, 1])


@kernel
def _own_patch(labels: Image, stats: Image, box: Vector) -> tuple[Vector, float, float]:
    """The bounds of the patches that lie mostly in the box, their area, and how far they are one patch alone in it."""
    inside = np.zeros(len(stats))
    for row in range(max(int(box[1] + 0.5), 0), min(int(box[3] + 0.5), FINE)):
        for column in range(max(int(box[0] + 0.5), 0), min(int(box[2] + 0.5), FINE)):
            inside[labels[row, column]] += 1
    bounds = np.empty(4)
    bounds[:2], bounds[2:] = FINE, 0
    area = largest = own = total = 0.0
    for label in range(1, len(stats)):
        x, y, w, h, cells = stats[label, 0], stats[label, 1], stats[label, 2], stats[label, 3], stats[label, 4]
        total += inside[label]
        if cells > 3 and inside[label] > _MOSTLY_INSIDE * cells:
            bounds[0], bounds[1] = min(bounds[0], x), min(bounds[1], y)
            bounds[2], bounds[3] = max(bounds[2], x + w), max(bounds[3], y + h)
            area, largest, own = area + cells, max(largest, cells), own + inside[label]
    return bounds, area, largest / area * own / total if area else 0.0


def fit_to_silhouette(box: Box, change: Floats, likeness: Floats, position: Vector, cells: Vector) -> Box:
    """`position` and `cells` give the same box in the view. This box is only reported: the filters keep their own."""
    mask = (cv2.scaleAdd(likeness, _LIKENESS_SAY, change) > _THRESHOLD).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    (x, y), (w, h) = (2 * position + GRID).tolist(), cells.tolist()
    edges = np.array([x - w, y - h, x + w, y + h])
    bounds, area, purity = _own_patch(labels, stats, edges)
    shifts = (bounds - edges) / (2 * w, 2 * h, 2 * w, 2 * h)
    fill = area / (4 * w * h)
    trust = purity * min(max((fill - 0.15) / 0.2, 0), 1) * min(max((1.35 - fill) / 0.4, 0), 1)
    trust /= 1 + (max(abs(shifts[1]), abs(shifts[3])) / _HEIGHT_TOLERANCE) ** 2
    left, top, right, bottom = (trust * shifts * np.where(shifts * _OUTWARD > 0, _GROWING, _SHRINKING)).tolist()
    size = max(box.w * (1 + right - left), MIN_BOX_SIDE), max(box.h * (1 + bottom - top), MIN_BOX_SIDE)
    return Box(box.x + left * box.w, box.y + top * box.h, *size)
