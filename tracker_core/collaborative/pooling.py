"""Inner loops that pool fine cells into features: over a whole view, or over any boxes in it."""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.collaborative.channels import CHANNELS, DIRECTIONS, FINE, GRID

_CLIP = f32(0.4)  # One strong edge must not outvote the rest.


@kernel
def _encode(pooled: Floats, centred: int, out: Floats) -> None:
    """(cells, channels) to (channels, cells): edges of either polarity, then their sign, then the other channels.

    The first `centred` channels lose their mean.
    """
    count = len(pooled)
    for start in range(0, count, 64):  # In blocks that stay in the cache.
        block = pooled[start : start + 64].reshape(-1)
        for channel in range(CHANNELS):
            line = out[channel, start : start + 64]
            for index in range(len(line)):
                line[index] = block[index * CHANNELS + channel]
    for channel in range(DIRECTIONS // 2):
        one, opposite = out[channel], out[channel + DIRECTIONS // 2]
        for index in range(count):
            a, b = one[index], opposite[index]
            one[index], opposite[index] = f32(3) * min(a + b, _CLIP), f32(2.4) * (min(a, _CLIP) - min(b, _CLIP))
    for channel in range(centred):
        line, total = out[channel], f32(0)
        for index in range(count):
            total += line[index]
        total /= f32(count)
        for index in range(count):
            line[index] -= total


@kernel
def grid_features(cells: Floats) -> Floats:
    """(channels, GRID, GRID). Pooling with weights 1, 3, 3, 1 lets features change smoothly as the target moves."""
    lines = cells.reshape(FINE, -1)
    pooled, line = np.empty((GRID, GRID * CHANNELS), f32), np.empty((FINE + 2) * CHANNELS, f32)
    smooth = np.empty(FINE * CHANNELS, f32)
    for row in range(GRID):
        a, b, c, d = lines[max(2 * row - 1, 0)], lines[2 * row], lines[2 * row + 1], lines[min(2 * row + 2, FINE - 1)]
        for at in range(FINE * CHANNELS):
            line[CHANNELS + at] = (a[at] + d[at] + f32(3) * (b[at] + c[at])) * f32(1 / 64)
        for at in range(CHANNELS):
            line[at], line[(FINE + 1) * CHANNELS + at] = line[CHANNELS + at], line[FINE * CHANNELS + at]
        for at in range((FINE - 1) * CHANNELS):  # Twice the work needed, but in one loop that vectorises.
            smooth[at] = line[at] + line[at + 3 * CHANNELS] + f32(3) * (line[at + CHANNELS] + line[at + 2 * CHANNELS])
        for column in range(GRID):
            for channel in range(CHANNELS):
                pooled[row, column * CHANNELS + channel] = smooth[2 * column * CHANNELS + channel]
    out = np.empty((CHANNELS, GRID * GRID), f32)
    _encode(pooled.reshape(-1, CHANNELS), len(out), out)
    return out.reshape(CHANNELS, GRID, GRID)


@kernel
def integrate(cells: Floats) -> Floats:
    """Sum each channel up to and including each cell, in place. Returns a (FINE, FINE * channels) view."""
    sums = cells.reshape(FINE, -1)
    for row in range(FINE):
        line, above = sums[row], sums[max(row - 1, 0)]
        for at in range((FINE - 1) * CHANNELS):
            line[at + CHANNELS] += line[at]
        for at in range(FINE * CHANNELS if row else 0):
            line[at] += above[at]
    return sums


@kernel
def box_features(sums: Floats, boxes: Vector, side: int, centred: int) -> Floats:
    """One row for each centred (x, y, w, h) box, given in filter cells, pooled on a lattice of side x side."""
    out = np.empty((len(boxes), CHANNELS, side * side), f32)
    corners, pooled = np.empty((side + 1, (side + 1) * CHANNELS), f32), np.empty((side, side * CHANNELS), f32)
    depth = np.uint64(CHANNELS)
    for index in range(len(boxes)):
        x, y = 2 * boxes[index, 0] + GRID - 1, 2 * boxes[index, 1] + GRID - 1
        w, h = 2 * boxes[index, 2], 2 * boxes[index, 3]
        for row in range(side + 1):
            v = min(max(y + (row / side - 0.5) * h, 0), FINE - 1.001)
            above, below, fy = sums[int(v)], sums[int(v) + 1], f32(v - int(v))
            for column in range(side + 1):
                u = min(max(x + (column / side - 0.5) * w, 0), FINE - 1.001)
                at, fx, to = np.uint64(int(u) * CHANNELS), f32(u - int(u)), np.uint64(column * CHANNELS)
                for channel in range(CHANNELS):
                    lane = np.uint64(channel)
                    left, right = at + lane, at + lane + depth
                    top = above[left] + (above[right] - above[left]) * fx
                    bottom = below[left] + (below[right] - below[left]) * fx
                    corners[row, to + lane] = top + (bottom - top) * fy
        gain = f32(side * side / (w * h))
        for row in range(side):
            above, below, line = corners[row], corners[row + 1], pooled[row]
            for entry in range(side * CHANNELS):
                line[entry] = (below[entry + CHANNELS] - below[entry] - above[entry + CHANNELS] + above[entry]) * gain
        _encode(pooled.reshape(-1, CHANNELS), centred, out[index])
    return out.reshape(len(boxes), -1)
