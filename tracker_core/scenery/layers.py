"""Inner loops of the background model. Each pixel keeps two looks: the ground, and a rival that may replace it.

The layers are one (rows, fields, columns) array, so that a row's fields lie together in the cache.
"""

import numpy as np

from tracker_core.arrays import Bytes, Floats, Vector, f32, kernel
from tracker_core.scenery.foreground import UNIT

# Seconds for which each look has been seen, the usual distance from the ground, and then the two looks' planes.
SUPPORT, RIVAL_SUPPORT, NOISE, GROUND = range(4)

_NOISE_SPREADS = 2.5
_SHADOW_DEPTH = 0.4  # The share of the light that a shadow may take.
_SHADOW_SHARE = 0.45  # What such a darkening still counts for.
_LONGEST_SUPPORT_S = 20.0
_GROUND_S, _NOISE_S, _UNKNOWN_S = 1.5, 2.0, 0.15  # Time constants.
_NOISE_RISE, _NOISE_FALL = 0.6, 0.4  # The noise settles on the 60th percentile of the distance.


@kernel
def _unpack(line: Bytes, pixels: Floats) -> None:
    if len(pixels) == 1:
        for x in range(len(line)):
            pixels[0, x] = line[x]
        return
    for x in range(pixels.shape[1]):
        at = np.uint64(3 * x)
        pixels[0, x], pixels[1, x], pixels[2, x] = line[at], line[at + np.uint64(1)], line[at + np.uint64(2)]


@kernel
def _distances(pixels: Floats, look: Floats, out: Floats) -> None:
    """From one row of pixels to one look. Both are (planes, columns)."""
    if len(pixels) == 1:
        for x in range(len(out)):
            out[x] = abs(pixels[0, x] - look[0, x])
        return
    for x in range(len(out)):
        blue, green, red = pixels[0, x], pixels[1, x], pixels[2, x]
        old_blue, old_green, old_red = look[0, x], look[1, x], look[2, x]
        before = (old_blue + old_green + old_red) * f32(1 / 3) + f32(8)
        lighter = (blue + green + red) * f32(1 / 3) + f32(8) - before
        shade = min(lighter, f32(0)) / before
        warmer = red - blue - (old_red - old_blue) * (f32(1) + shade)
        leafier = green + green - red - blue - (old_green + old_green - old_red - old_blue) * (f32(1) + shade)
        excused = min(-shade, f32(_SHADOW_DEPTH)) * before * f32(1 - _SHADOW_SHARE)
        out[x] = abs(lighter) - excused + f32(0.6) * abs(warmer) + f32(0.4) * abs(leafier)


@kernel
def compare_and_learn(
    picture: Bytes,
    warp: Vector,
    layers: Floats,
    claimed: Bytes,
    floor: float,
    slack: float,
    step_s: float,
    turn: tuple[int, int],
) -> Bytes:
    """Each pixel's distance from the ground, in `UNIT`s of its threshold.

    Rows whose number is `turn[0]` modulo `turn[1]` then learn `step_s` seconds' worth, except where `claimed`.
    `slack` is the misalignment allowed, in pixels.
    `picture` has been resampled by `warp`, which tells where it has no data.
    """
    rows, columns, planes = picture.shape
    pixels = np.empty((planes, columns), f32)
    change = np.empty((rows, columns), np.uint8)
    near, rival, limit = np.empty(columns, f32), np.empty(columns, f32), np.empty(columns, f32)
    rate, rival_rate, swap = np.empty(columns, f32), np.empty(columns, f32), np.empty(columns, f32)
    dt, zero, one = f32(step_s), f32(0), f32(1)
    for y in range(rows):
        state = layers[y]
        _unpack(picture[y].reshape(-1), pixels)
        left, top = warp[0, 1] * y + warp[0, 2], warp[1, 1] * y + warp[1, 2]
        for start, stop, step in ((0, columns, 1), (columns - 1, -1, -1)):
            for x in range(start, stop, step):
                if -0.5 < left + warp[0, 0] * x < columns - 0.5 and -0.5 < top + warp[1, 0] * x < rows - 0.5:
                    break
                pixels[0, x] = np.nan
        support, rival_support, noise = state[SUPPORT], state[RIVAL_SUPPORT], state[NOISE]
        _distances(pixels, state[GROUND : GROUND + planes], near)
        grey = GROUND + planes // 2
        above, here, below = layers[max(y - 1, 0), grey], state[grey], layers[min(y + 1, rows - 1), grey]
        limit[0] = limit[-1] = 255
        for x in range(columns - 2):
            limit[x + 1] = abs(here[x + 2] - here[x]) + abs(below[x + 1] - above[x + 1])
        line = change[y]
        for x in range(columns):
            limit[x] = f32(floor) + f32(_NOISE_SPREADS) * noise[x] + f32(slack / 2) * limit[x]
            ratio = near[x] / limit[x] * f32(UNIT)
            line[x] = np.int32(min(ratio, f32(255)) if (ratio > 0) & (support[x] >= 0) else zero)
        if y % turn[1] != turn[0]:
            continue
        _distances(pixels, state[GROUND + planes :], rival)
        taken = claimed[y]
        for x in range(columns):
            seen, fits, held = near[x] >= 0, near[x] < limit[x], support[x]
            free = seen & (taken[x] == 0)
            known = max(f32(step_s / _GROUND_S), dt / (held + dt)) if free & fits else zero
            # Ground that a target has always covered is unknown: it trails the picture, and so shows movement.
            unknown = one if free | (held < 0) else min(f32(step_s / _UNKNOWN_S), one)
            rate[x] = known if held > 0 else (unknown if seen else zero)
            gained = min(max(held, zero) + dt, f32(_LONGEST_SUPPORT_S))
            support[x] = gained if free & (fits | (held <= 0)) else (max(held, zero) if seen else held)
            swap[x] = one if free & (not fits) & (held > 0) else zero
        for x in range(columns):
            pace = max(f32(step_s / _NOISE_S), dt / (abs(support[x]) + f32(2) * dt))
            drift = f32(_NOISE_RISE) if near[x] > noise[x] else f32(-_NOISE_FALL)
            noise[x] += pace * drift * (noise[x] + f32(0.5)) if (taken[x] == 0) & (near[x] >= 0) else zero
        for x in range(columns):
            unlike, held = swap[x] > 0, rival_support[x]
            again = unlike & (rival[x] < limit[x])
            afresh = unlike & (not again) & (held <= f32(2) * dt)
            rival_rate[x] = one if afresh else (max(dt / (held + dt), f32(0.1)) if again else zero)
            held = dt if afresh else (held + dt if again else max(held - (f32(2) if unlike else f32(0.2)) * dt, zero))
            wins = again & (held > support[x])
            swap[x] = one if wins else zero
            rival_support[x], support[x] = support[x] if wins else held, held if wins else support[x]
        for plane in range(planes):
            now, ground, other = pixels[plane], state[GROUND + plane], state[GROUND + planes + plane]
            for x in range(columns):
                first = ground[x] + rate[x] * (now[x] - ground[x]) if rate[x] > 0 else ground[x]
                second = other[x] + rival_rate[x] * (now[x] - other[x]) if rival_rate[x] > 0 else other[x]
                ground[x], other[x] = second if swap[x] > 0 else first, first if swap[x] > 0 else second
    return change
