"""Measuring one camera's delay against the other from motion that both see."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Pair, Role

_STEP_S = 0.005
_MAX_LAG_S = 0.8
_UNSURE = "The cameras did not see the same motion. Wave a hand in front of both, with pauses, and try again."


def _motion(frames: list[Frame], grid: NDArray[np.float64]) -> NDArray[np.float64]:
    small = np.array([cv2.resize(frame.image, (64, 48), interpolation=cv2.INTER_AREA) for frame in frames], np.float32)
    change = np.diff(small.reshape(len(frames), -1), axis=0).std(axis=1)  # A change of exposure alone is no motion.
    times = np.array([frame.time_s for frame in frames])
    return np.asarray(np.interp(grid, (times[1:] + times[:-1]) / 2, change))


def thermal_delay_s(pairs: Sequence[Pair]) -> float:
    """How much later the thermal camera's timestamps are than the visible camera's, for the same moment."""
    frames = [[frame for pair in pairs if (frame := pair.frames[role])] for role in Role]
    if min(map(len, frames)) < 12:
        raise UserError("Both cameras must run for a few seconds before their delay can be measured.")
    grid = np.arange(max(each[0].time_s for each in frames), min(each[-1].time_s for each in frames), _STEP_S)
    visible, thermal = (_motion(each, grid) for each in frames)
    reach = min(round(_MAX_LAG_S / _STEP_S), len(grid) // 4)
    if reach < 20 or any(signal.std() <= 0.15 * signal.mean() for signal in (visible, thermal)):
        raise UserError(_UNSURE)
    scores = cv2.matchTemplate(
        thermal[None].astype(np.float32), visible[None, reach:-reach].astype(np.float32), cv2.TM_CCOEFF_NORMED
    )[0]
    best = int(scores.argmax())
    peaks = 1 + np.flatnonzero((scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:]))
    rivals = scores[peaks[np.abs(peaks - best) > 0.1 / _STEP_S]]  # Even waving matches at every beat.
    if best not in peaks or scores[best] < 0.7 or rivals.max(initial=0) > scores[best] - 0.1:
        raise UserError(_UNSURE)
    return (best - reach) * _STEP_S
