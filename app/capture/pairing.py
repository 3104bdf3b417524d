"""Pairing two cameras' frames by time.

The oldest waiting frame is paired with the other camera's next one if that is close enough, and otherwise goes out
alone. So every frame is used exactly once, pairs follow the faster camera, and neither camera can starve the other.
"""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from duotrack.model.frames import Frame, Frames, Role

# In frame periods of the faster camera. A little over a half, or two equal cameras that are half a period apart would
# change partners with every bit of jitter.
LIVE_TOLERANCE = 0.65
REPLAY_TOLERANCE = 0.55

MAX_WAITING = 256
_USUAL_PERIOD_S = 1 / 25
_LONGEST_WAIT_S = 0.1


def _reach_s(own_period: float, other_period: float, tolerance: float) -> float:
    """How much later than a frame its partner may be."""
    if own_period < 0.8 * other_period:
        return own_period / 2  # Any later, and this camera's next frame is the nearer one.
    return tolerance * min(own_period, other_period)


def pair_by_time(visible: NDArray[np.float64], thermal: NDArray[np.float64]) -> NDArray[np.int64]:
    """Pair two ascending lists of times. Returns (pairs, 2) frame numbers, with -1 for no frame."""
    periods = [float(np.median(np.diff(t))) if len(t) > 1 else _USUAL_PERIOD_S for t in (visible, thermal)]
    reach = [_reach_s(periods[role], periods[1 - role], REPLAY_TOLERANCE) for role in Role]
    visible_times, thermal_times = [*visible.tolist(), math.inf], [*thermal.tolist(), math.inf]
    rows = []
    v = t = 0
    while v < len(visible) or t < len(thermal):
        skew = thermal_times[t] - visible_times[v]
        take_visible, take_thermal = skew >= -reach[Role.THERMAL], skew <= reach[Role.VISIBLE]
        rows.append((v if take_visible else -1, t if take_thermal else -1))
        v += take_visible
        t += take_thermal
    return np.array(rows, dtype=np.int64)


def with_nearest_partners(frames: NDArray[np.int64], times: tuple[NDArray[np.float64], ...]) -> NDArray[np.int64]:
    """`frames`, where each lone frame of the slower camera has the other's nearest, if that is under a period away.

    Live pairing uses a frame once and cannot wait, so jitter leaves many alone when the cameras are out of phase.
    """
    if min(map(len, times)) < 2:
        return frames
    periods = [float(np.median(np.diff(each))) for each in times]
    slower = int(periods[Role.THERMAL] > periods[Role.VISIBLE])
    others, frames = times[1 - slower], frames.copy()
    lone = np.flatnonzero((frames[:, slower] >= 0) & (frames[:, 1 - slower] < 0))
    wanted = times[slower][frames[lone, slower]]
    nearest = np.searchsorted((others[1:] + others[:-1]) / 2, wanted)
    is_near = np.abs(others[nearest] - wanted) < 0.98 * min(periods)
    frames[lone[is_near], 1 - slower] = nearest[is_near]
    return frames


class RateMeter:
    """The recent frame period. A mean rather than a median, because network cameras deliver in bursts."""

    def __init__(self) -> None:
        self.last_s = -math.inf
        self.period_s = _USUAL_PERIOD_S
        self._intervals: deque[float] = deque(maxlen=48)
        self._after_gap = False

    @property
    def is_known(self) -> bool:
        return len(self._intervals) >= 3

    def tick(self, time_s: float) -> None:
        interval, self.last_s = time_s - self.last_s, time_s
        # One long interval is a pause; two in a row are a slower rate.
        is_gap = interval > max(0.3, 4 * self.period_s)
        if math.isfinite(interval) and (not is_gap or self._after_gap):
            self._intervals.append(interval)
            if self.is_known:
                self.period_s = max(sum(self._intervals) / len(self._intervals), 1e-3)
        self._after_gap = is_gap


class LivePairer:
    """Pairs frames as they arrive, waiting for a partner only while one can still come. Not thread-safe.

    `offsets` are what was added to each camera's arrival times: a frame stamped t turns up at t - offset.
    """

    def __init__(self, offsets: tuple[float, float] = (0.0, 0.0)) -> None:
        self.offsets = offsets
        self._waiting: tuple[deque[Frame], deque[Frame]] = (deque(maxlen=MAX_WAITING), deque(maxlen=MAX_WAITING))
        self._meters = (RateMeter(), RateMeter())

    @property
    def waiting(self) -> int:
        return sum(map(len, self._waiting))

    def push(self, role: Role, frame: Frame) -> None:
        self._waiting[role].append(frame)
        self._meters[role].tick(frame.time_s)

    def due_s(self) -> float:
        """When `pop` will next have a pair, if nothing more arrives."""
        if not self.waiting:
            return math.inf
        role, limit_s = self._oldest()
        other = self._meters[1 - role]
        silent = other.last_s < limit_s - max(0.5, 3 * other.period_s)
        if self._waiting[1 - role] or silent:
            return -math.inf
        frame_s = self._waiting[role][0].time_s
        too_soon_for_another = other.is_known and other.last_s + 0.75 * other.period_s > limit_s
        if too_soon_for_another:
            return -math.inf
        return min(limit_s, frame_s + _LONGEST_WAIT_S) - self.offsets[1 - role]

    def pop(self, now_s: float) -> Frames | None:
        if now_s < self.due_s():
            return None
        role, limit_s = self._oldest()
        frame, others = self._waiting[role].popleft(), self._waiting[1 - role]
        partner = others.popleft() if others and others[0].time_s <= limit_s else None
        return (frame, partner) if role is Role.VISIBLE else (partner, frame)

    def _oldest(self) -> tuple[Role, float]:
        """The camera with the oldest waiting frame, and the latest time that its partner may have."""
        time_s, role = min((self._waiting[role][0].time_s, role) for role in Role if self._waiting[role])
        return role, time_s + _reach_s(self._meters[role].period_s, self._meters[1 - role].period_s, LIVE_TOLERANCE)
