"""Inner loops that turn pixels into feature channels, in fine cells of 2x2 pixels."""

import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, f32, kernel

GRID = 32  # Filter cells along a view's side. Each is 2x2 fine cells.
FINE = 2 * GRID
DIRECTIONS = 12
BRIGHTNESS, WARMTH, LEAFINESS, LIKENESS = range(DIRECTIONS, DIRECTIONS + 4)
CHANNELS = DIRECTIONS + 4
COLOURS = 8 * 16 * 16  # Bins of brightness, warmth and leafiness. A grey picture uses the first 32.


Slope = tuple[np.float32, np.float32, np.float32]  # Across, down, and length squared.


@kernel
def _slope(planes: Floats, plane: int, row: int, column: int) -> Slope:
    y, x, one = np.uint64(row), np.uint64(column), np.uint64(1)  # Unsigned indices let the loop vectorise.
    across, down = (
        planes[plane, y, x + one] - planes[plane, y, x - one],
        planes[plane, y + one, x] - planes[plane, y - one, x],
    )
    return across, down, across * across + down * down


@kernel
def _stronger(one: Slope, other: Slope) -> Slope:
    first = one[2] > other[2]
    return one[0] if first else other[0], one[1] if first else other[1], max(one[2], other[2])


@kernel
def gradient_cells(planes: Floats) -> tuple[Floats, Floats]:
    """Each fine cell's histogram of gradient directions, and its total. Missing pixels have no gradient."""
    side = 2 * FINE
    cells, energy = np.zeros((FINE, FINE, CHANNELS), f32), np.zeros((FINE, FINE), f32)
    gx, gy, length = np.zeros(side, f32), np.zeros(side, f32), np.zeros(side, f32)
    lower, upper, share = np.zeros(side, np.uint32), np.zeros(side, np.uint32), np.zeros(side, f32)
    for row in range(1, side - 1):
        if len(planes) == 3:  # The plane with the strongest gradient speaks for the pixel.
            for column in range(1, side - 1):
                blue, green, red = (
                    _slope(planes, 0, row, column),
                    _slope(planes, 1, row, column),
                    _slope(planes, 2, row, column),
                )
                gx[column], gy[column], length[column] = _stronger(_stronger(blue, green), red)
        else:
            for column in range(1, side - 1):
                x, y, square = _slope(planes, 0, row, column)
                known = square < f32(np.inf)
                gx[column], gy[column] = x if known else f32(0), y if known else f32(0)
                length[column] = square if known else f32(0)
        for column in range(side):
            x, y = gx[column], gy[column]
            # atan2 in units of one direction, by a cubic that vectorises.
            ratio = (abs(y) - abs(x)) / (abs(y) + abs(x) + f32(1e-20))
            angle = f32(1.5) + ratio * (f32(1.875) - f32(0.375) * ratio * ratio)
            angle = f32(6) - angle if x < 0 else angle
            angle = f32(12) - angle if y < 0 else angle
            first = min(max(np.int32(angle), np.int32(0)), np.int32(DIRECTIONS - 1))
            length[column] = np.sqrt(length[column])
            share[column] = (angle - f32(first)) * length[column]
            start = (column >> 1) * CHANNELS
            lower[column], upper[column] = start + first, start + (first + 1 if first < DIRECTIONS - 1 else 0)
        line, totals = cells[row // 2].reshape(-1), energy[row // 2]
        for parity in range(2):  # Neighbours add to the same bin, and would wait for each other.
            for column in range(parity, side, 2):
                line[lower[column]] += length[column] - share[column]
                line[upper[column]] += share[column]
        for column in range(FINE):
            totals[column] += length[2 * column] + length[2 * column + 1]
    return cells, energy


def level_and_spread(plane: Floats) -> tuple[float, float]:
    """The median, and a standard deviation that a hot spot or a dead pixel cannot take over."""
    level, spread = _capped_spread(np.sort(plane[2::5, 2::5], axis=None))  # Numba is slow to compile a sort.
    return level, spread or float(plane.std())


@kernel
def _capped_spread(ordered: Floats) -> tuple[float, float]:
    level, low, high = ordered[len(ordered) // 2], 0, len(ordered) - 1
    for _ in range(len(ordered) // 10):  # Drop the furthest tenth.
        if level - ordered[low] > ordered[high] - level:
            low += 1
        else:
            high -= 1
    cap, total = 6 * max(level - ordered[low], ordered[high] - level), 0.0
    for value in ordered:
        total += min(abs(value - level), cap) ** 2
    return float(level), float(np.sqrt(total / len(ordered)))


@kernel
def finish_cells(
    cells: Floats,
    divisor: Floats,
    small: Floats,
    scale: tuple[float, float],
    bins: tuple[float, float],
    odds: Floats,
    change: Floats,
    say: float,
) -> tuple[NDArray[np.uint16], Floats]:
    """Normalise the gradients and add the other channels, in place. Returns each cell's colour bin and its odds.

    `scale` and `bins` are the (level, spread) for the brightness channel and for a grey picture's bins.
    `change` is the foreground, which joins the colours' odds in the likeness channel, with this `say`.
    """
    colours, likeness = np.empty((FINE, FINE), np.uint16), np.empty((FINE, FINE), f32)
    grey, warmth, leafiness, gain = np.empty(FINE, f32), np.zeros(FINE, f32), np.zeros(FINE, f32), np.empty(FINE, f32)
    for row in range(FINE):
        if len(small) == 3:
            for column in range(FINE):
                blue, green, red = small[0, row, column], small[1, row, column], small[2, row, column]
                mean = (blue + green + red) * f32(1 / 3)
                warm, leafy = red - blue, green - (red + blue) * f32(0.5)
                # Chroma relative to brightness, compressed so that faint tints count.
                warm /= f32(0.3) * (mean + f32(20)) + abs(warm)
                leafy /= f32(0.2) * (mean + f32(20)) + abs(leafy)
                grey[column], warmth[column], leafiness[column] = mean, warm, leafy
            for column in range(FINE):
                tint = np.int32(warmth[column] * f32(7.5) + f32(8.5)) * 16
                tint += np.int32(leafiness[column] * f32(7.5) + f32(8.5))
                colours[row, column] = np.int32(grey[column] * f32(1 / 32)) * 256 + tint
        else:
            for column in range(FINE):
                grey[column] = small[0, row, column]
                level = (grey[column] - f32(bins[0])) * f32(1 / bins[1])
                colours[row, column] = np.int32(f32(16) + f32(16) * level / (f32(2) + abs(level))) & 31
        for column in range(FINE):
            level = (grey[column] - f32(scale[0])) * f32(1 / scale[1])
            grey[column] = f32(0.55) * level / (f32(1) + f32(0.5) * abs(level))
            gain[column] = f32(1) / divisor[row, column]
        for column in range(FINE):
            cell, factor, like = cells[row, column], gain[column], odds[colours[row, column]]
            for channel in range(CHANNELS):
                cell[channel] *= factor
            cell[BRIGHTNESS], cell[LIKENESS], likeness[row, column] = (
                grey[column],
                f32(0.9) * like + f32(say) * change[row, column],
                like,
            )
            cell[WARMTH], cell[LEAFINESS] = f32(1.5) * warmth[column], f32(1.5) * leafiness[column]
    return colours, likeness
