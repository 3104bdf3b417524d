"""A target's past results, for plotting and for seeking back."""

import threading
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from tracker_core import Box, CameraStatus, State, TrackResult

CAPACITY = 1 << 17  # Over an hour at 30 fps, in 10 MB. When full, the oldest quarter goes.

_STATES, _STATUSES = list(State), list(CameraStatus)
FAULT_CODES = [code for code, status in enumerate(_STATUSES) if status.is_fault]
_ROW = np.dtype(
    [
        ("time_s", "f8"),
        ("box", "f8", 4),
        ("weights", "f8", 2),
        ("confidence", "f8"),
        ("state", "u1"),
        ("cameras", "u1", 2),
    ]
)


class History:
    """In frame order, with gaps allowed. One thread writes while others read."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.capacity = capacity
        self._rows = np.zeros(0, _ROW)
        self._indices = np.zeros(0, np.int64)
        self._count = 0
        self._lock = threading.Lock()

    def add(self, index: int, time_s: float, result: TrackResult) -> bool:
        """Results from this frame on are replaced, unless this one is the same as before. Returns whether it is new."""
        cameras = [_STATUSES.index(status) for status in result.cameras]
        row = (time_s, tuple(result.box), result.weights, result.confidence, _STATES.index(result.state), cameras)
        with self._lock:
            at = self._place(index)
            if at < self._count and self._indices[at] == index and self._rows[at] == np.array(row, _ROW):
                return False
            if at == len(self._rows) < self.capacity:
                room = min(max(2 * at, 256), self.capacity)
                self._rows, self._indices = np.resize(self._rows, room), np.resize(self._indices, room)
            elif at == len(self._rows):
                dropped = at // 4
                at -= dropped
                self._rows[:at], self._indices[:at] = self._rows[dropped:], self._indices[dropped:]
            self._rows[at], self._indices[at] = row, index
            self._count = at + 1
            return True

    def truncate(self, index: int) -> None:
        with self._lock:
            self._count = self._place(index)

    def copy_before(self, index: int) -> "History":
        copy = History(self.capacity)
        with self._lock:
            copy._count = count = self._place(index)
            copy._rows, copy._indices = self._rows[:count].copy(), self._indices[:count].copy()
        return copy

    def first_from(self, index: int, *, tracking: bool = False) -> int | None:
        """The earliest frame from here on with a result; with `tracking`, one where the target was in sight."""
        with self._lock:
            later = slice(self._place(index), self._count)
            found = self._indices[later]
            if tracking:
                found = found[self._rows["state"][later] == _STATES.index(State.TRACKING)]
            return int(found[0]) if len(found) else None

    def last_before(self, index: int) -> int | None:
        with self._lock:
            return int(self._indices[end - 1]) if (end := self._place(index)) else None

    def state_before(self, index: int) -> State | None:
        with self._lock:
            return _STATES[int(self._rows["state"][end - 1])] if (end := self._place(index)) else None

    def _place(self, index: int) -> int:
        return int(self._indices[: self._count].searchsorted(index))

    def at(self, index: int) -> TrackResult | None:
        with self._lock:
            at = self._place(index)
            if at == self._count or self._indices[at] != index:
                return None
            _, box, weights, confidence, state, cameras = self._rows[at].item()
            statuses = _STATUSES[cameras[0]], _STATUSES[cameras[1]]
            return TrackResult(Box(*box.tolist()), tuple(weights.tolist()), confidence, _STATES[state], statuses)

    def indices(self) -> list[int]:
        with self._lock:
            return [*self._indices[: self._count].tolist()]

    def table(self) -> tuple[NDArray[np.int64], NDArray[np.void]]:
        """A copy of every frame number, and of its row."""
        with self._lock:
            return self._indices[: self._count].copy(), self._rows[: self._count].copy()

    def between(self, start_s: float, end_s: float) -> NDArray[np.void]:
        """A copy of the rows in this stretch, with the fields of `_ROW`."""
        with self._lock:
            rows = self._rows[: self._count]
            first, last = (bisect_left(rows["time_s"], time_s) for time_s in (start_s, end_s))
            return rows[first:last].copy()
