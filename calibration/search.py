"""A coarse search over scale, rotation and shift for where the thermal picture lies in the visible one."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy import fft

from calibration.geometry import Floats, project, translation
from calibration.structure import Image, edge_field, resized

_SIDE = 72  # The narrower view is searched at about this many pixels a side.
_VIEW_RATIOS = np.geomspace(0.3, 2.6, 37)  # The thermal view's size over the visible view's.
_DEGREES = (0, -4, 4, -8, 8, -12, 12)
_LEAST_OVERLAP = 0.4


def likely_placements(visible: Image, thermal: Image, count: int) -> list[Floats]:
    """The best few distinct thermal-to-visible similarities for two grey pictures, best first."""
    height, width = thermal.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]], dtype=np.float64)
    chosen: list[Floats] = []
    for _, matrix in sorted(_placements(visible, thermal), key=lambda placement: -placement[0]):
        outline = project(matrix, corners)
        apart = 0.06 * np.linalg.norm(outline[0] - outline[3])
        if all(np.linalg.norm(project(other, corners) - outline, axis=1).mean() > apart for other in chosen):
            chosen.append(matrix)
        if len(chosen) == count:
            break
    return chosen


def _placements(visible: Image, thermal: Image) -> Iterator[tuple[float, Floats]]:
    """For each scale and rotation, the best shift and how far its correlation stands out from chance."""
    for ratio in _VIEW_RATIOS:
        fixed, to_fixed = resized(visible, _SIDE * max(1, 1 / ratio) / visible.size**0.5)
        moving, to_moving = resized(thermal, _SIDE * max(1, ratio) / thermal.size**0.5)
        fixed_field, moving_field = edge_field(fixed, 0.6), edge_field(moving, 0.6)
        # Shifts that wrap around in this much padding overlap too little to be considered.
        sides = list(zip(fixed.shape, moving.shape, strict=True))
        shape = [fft.next_fast_len(int(max(pair) + (1 - _LEAST_OVERLAP) * min(pair)) + 1) for pair in sides]
        (shifts_y, rows), (shifts_x, columns) = (
            _overlaps(size, *pair) for size, pair in zip(shape, sides, strict=True)
        )
        area = np.outer(rows, columns)
        weight = np.where(area >= _LEAST_OVERLAP * rows.max() * columns.max(), np.maximum(area, 1) ** -0.5, 0)
        weight = (weight / (fixed_field.std() * moving_field.std() + 1e-9)).astype(np.float32)
        spectrum = fft.fft2(fixed_field.view(np.complex64)[..., 0], shape)
        height, width = moving.shape
        for degrees in _DEGREES:
            turn = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (0, 0, 1)])
            turned = cv2.warpAffine(moving_field, turn[:2], (width, height), flags=cv2.INTER_CUBIC)
            phase = np.complex64(np.exp(-2j * np.radians(degrees)))  # The edges turn with the picture.
            other = fft.fft2(turned.view(np.complex64)[..., 0] * phase, shape)
            scores = fft.ifft2(spectrum * other.conj(), overwrite_x=True).real * weight
            y, x = divmod(int(scores.argmax()), shape[1])
            yield (
                float(scores[y, x]),
                np.linalg.inv(to_fixed) @ translation(shifts_x[x], shifts_y[y]) @ turn @ to_moving,
            )


def _overlaps(size: int, fixed: int, moving: int) -> tuple[Image, Image]:
    """Along one axis of a circular correlation: the shift at each index, and the length that overlaps there."""
    shifts = np.arange(size)
    shifts[shifts > (size + fixed - moving) / 2] -= size
    return shifts, np.clip(np.minimum(fixed, shifts + moving) - np.maximum(0, shifts), 0, None)
