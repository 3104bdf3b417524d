"""Reading a track log, with its annotations, back onto the footage that it was made from."""

from bisect import bisect_left
from dataclasses import replace
from pathlib import Path

import numpy as np

from duotrack.capture.files.clip import Clip
from duotrack.model.annotations import Annotations, Plan, default_name
from duotrack.model.errors import UserError
from duotrack.model.events import Event
from duotrack.pipeline.history import CAPACITY, History
from duotrack.pipeline.target import Target
from duotrack.storage.logs.annotations import Footage, annotations_of, read_annotations
from duotrack.storage.logs.events import EVENTS_FILE, NAMES_FILE, read_events, read_names
from duotrack.storage.logs.track_log import TRACK_FILE, LogRow, read_track_log

_EXACT_S = 0.002  # Times of day are written to the millisecond.


def _nearest(times: list[float], time_s: float) -> tuple[int, float]:
    """Its place, and how far off it is."""
    at = min(bisect_left(times, time_s), len(times) - 1)
    at -= at > 0 and time_s - times[at - 1] <= abs(times[at] - time_s)
    return at, abs(times[at] - time_s)


class _Placer:
    """Finds a row's pair by time, since a log of one camera, or of a live session, numbers its frames otherwise."""

    def __init__(self, clip: Clip) -> None:
        self._times = clip.times.tolist()
        self._clocks = None if clip.table.clocks is None else clip.table.clocks.tolist()
        channel, numbers = clip.channels[clip.cameras[0]], clip.table.frames[:, clip.cameras[0]]
        assert channel
        self._framed = np.flatnonzero(numbers >= 0).tolist() or [0]
        self._frame_times = channel.times.tolist() or [0.0]
        self._reach_s = 0.45 * float(np.median(np.diff(channel.times))) if len(channel.times) > 1 else _EXACT_S
        self.end_s = self._times[-1] + 2 * self._reach_s

    def place(self, row: LogRow) -> tuple[int, float] | None:
        """The pair, and how far off in time it is."""
        index, off_s = _nearest(self._times, row.time_s)
        if self._clocks and row.clock is not None:
            if abs(self._clocks[index] - row.clock) > _EXACT_S:
                index, off_s = _nearest(self._clocks, row.clock + 0.0005)  # A log's are rounded down.
            else:
                off_s = 0.0
            return (index, 0.0) if off_s <= _EXACT_S else None
        if off_s <= _EXACT_S:
            return index, 0.0
        number, off_s = _nearest(self._frame_times, row.time_s)
        return (self._framed[min(number, len(self._framed) - 1)], off_s) if off_s <= self._reach_s else None


def read_results(log: Path, clip: Clip) -> dict[int, Target]:
    """Each target as the window last had it. A row takes the place of its target's rows from that time on."""
    footage, annotations, removed = read_annotations(log)
    is_own = log.resolve().parent == clip.about.recording and log.name == TRACK_FILE
    is_vouched_for = is_own or _check_likeness(log, footage, clip)
    placer, histories = _Placer(clip), dict[int, History]()
    latest: dict[int, tuple[float, int, float]] = {}  # Each target's last row: its time, pair, and how far off.
    has_rows, is_exact = False, dict[int, bool]()  # By pair: whether some row has its very time.
    for row in read_track_log(log):
        has_rows = True
        by_clock = row.clock is not None and clip.table.clocks is not None
        if not (is_vouched_for or by_clock):
            _check_row(log, row, clip, placer.end_s, is_first=row.target not in histories)
        if (place := placer.place(row)) is None:
            continue
        index, off_s = place
        is_exact[index] = is_exact.get(index) or off_s <= _EXACT_S
        time_s, last, last_off_s = latest.get(row.target, (0.0, -1, 0.0))
        if index != last or row.time_s <= time_s or off_s < last_off_s:
            if row.target not in histories:
                histories[row.target] = History(max(CAPACITY, len(clip)))
            histories[row.target].truncate(index)
            histories[row.target].add(index, clip.time_at(index), row.result)
            latest[row.target] = row.time_s, index, off_s
    if has_rows and not is_vouched_for and 3 * sum(is_exact.values()) <= len(is_exact):
        raise _other_footage(log, clip, "its times are not those of these frames")
    plans = _plans(log, annotations, footage, clip, sorted(histories.keys() - removed))
    return {number: Target(plan, histories[number], computed_from=None) for number, plan in plans.items()}


def _other_footage(log: Path, clip: Clip, cause: str) -> UserError:
    return UserError(f"{log} is not a track log of {clip.name}: {cause}.")


def _check_likeness(log: Path, footage: Footage, clip: Clip) -> bool:
    """Whether the log is known to be of this footage. Raises if it is known not to be."""
    for camera, likeness in footage.likenesses.items():
        if (found := clip.about.likenesses.get(camera)) is None:
            raise _other_footage(log, clip, f"its boxes are on a {camera} video or image folder")
        if not likeness.is_like(found):
            raise _other_footage(log, clip, f"{annotations_of(log).name} has another first {camera} picture")
        return True  # Boxes are in the first camera's pixels, so the other may be any.
    return False


def _check_row(log: Path, row: LogRow, clip: Clip, end_s: float, *, is_first: bool) -> None:
    if row.time_s > end_s:
        raise _other_footage(log, clip, f"it has a row at {row.time_s:.2f} s, which is past the end")
    frame, (x, y, w, h) = clip.geometries[clip.cameras[0]], row.result.box
    if is_first and frame and (x + w > frame.width + 1 or y + h > frame.height + 1):
        raise _other_footage(log, clip, f"the first box of target {row.target} is outside the picture")


def _plans(log: Path, annotations: Annotations, footage: Footage, clip: Clip, numbers: list[int]) -> dict[int, Plan]:
    names = read_names(log.with_name(NAMES_FILE)) if log.with_name(NAMES_FILE).is_file() else {}

    def place(frame: int) -> int:
        frame -= footage.first_frame
        recorded_as = clip.table.recorded_as
        return (
            frame if recorded_as is None else -1 if frame < recorded_as[0] else int(np.searchsorted(recorded_as, frame))
        )

    return {n: annotations.plans.get(n, Plan(names.get(n, default_name(n)))).renumbered(place) for n in numbers}


def saved_targets(clip: Clip) -> dict[int, Target]:
    """Those that were tracked while it was recorded."""
    log = clip.about.recording and clip.about.recording / TRACK_FILE
    return read_results(log, clip) if log and log.is_file() else {}


def saved_events(clip: Clip) -> list[Event]:
    """Each is placed by its time of day, since its frame number is that of the live session."""
    folder, clocks = clip.about.recording, clip.table.clocks
    if folder is None or clocks is None or not (folder / EVENTS_FILE).is_file():
        return []
    events = []
    for event in read_events(folder / EVENTS_FILE):
        frame = min(int(np.searchsorted(clocks, (event.clock or 0) - _EXACT_S)), len(clip) - 1)
        events.append(replace(event, frame=frame, time_s=clip.time_at(frame)))
    return events
