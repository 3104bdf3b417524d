"""Recorded footage as a list of pairs that can be read in any order."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from calibration import Calibration, CameraGeometry
from duotrack.capture.files.stream import DamagedFrameError, Stream
from duotrack.capture.pairing import pair_by_time
from duotrack.model.frames import Frame, Pair, Role, check_size, orient, size_of
from duotrack.model.spec import SourceSpec
from tracker_core import Box

Geometries = tuple[CameraGeometry | None, CameraGeometry | None]


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class Timeline:
    """One row per pair."""

    frames: NDArray[np.int64]  # (pairs, 2): each stream's frame number, or -1.
    times: NDArray[np.float64]
    clocks: NDArray[np.float64] | None = None


class Channel:
    """One stream of a clip, flipped, turned and shifted in time as its spec says."""

    def __init__(self, stream: Stream, spec: SourceSpec, geometry: CameraGeometry | None = None) -> None:
        self.stream = stream
        self.times = stream.times + spec.offset_s
        self._spec = spec
        self._cached: tuple[int, Frame] | None = None
        self._size = None
        if geometry is None:
            self._size = self.frame(0).size
            check_size(self._size, spec.name)
            geometry = spec.geometry(self._size)
        self.geometry = geometry

    def frame(self, index: int) -> Frame:
        if self._cached is None or self._cached[0] != index:
            image = orient(self.stream.read(index), self._spec.flip, self._spec.rotation)
            if self._size and size_of(image) != self._size:
                raise DamagedFrameError(f"Frame {index} of {self._spec.name} differs in size from the first.")
            self._cached = index, Frame(image, float(self.times[index]), self.stream.kelvin_per_count(index))
        return self._cached[1]


def _timeline_of(channels: tuple[Channel | None, Channel | None]) -> Timeline:
    times = [channel.times if channel else np.empty(0) for channel in channels]
    frames = pair_by_time(*times)
    # Frame number -1 picks the infinity appended here, so a pair takes the time of its earlier frame.
    pair_times = np.minimum(*(np.append(times[role], np.inf)[frames[:, role]] for role in Role))
    return Timeline(frames, pair_times - pair_times[0])


@dataclass(eq=False)
class Clip:
    """Safe to read from several threads. Frames that cannot be decoded come as None and are listed in `damaged`."""

    name: str
    channels: tuple[Channel | None, Channel | None]
    timeline: Timeline
    calibrations: list[tuple[int, Calibration | None]] = field(default_factory=list)  # From which pair on.
    first_box: tuple[int, Box] | None = None  # The first labelled pair, where the footage has labels.
    events: tuple[Event, ...] = ()
    notes: list[str] = field(default_factory=list)  # What the user should know about this footage.
    files: list[Path] = field(default_factory=list)  # All that it is read from. A folder stands for its images.
    damaged: dict[tuple[Role, int], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._latest = np.maximum.accumulate(self.timeline.frames, axis=0)
        self._lock = threading.Lock()

    @classmethod
    def paired_by_time(cls, name: str, channels: tuple[Channel | None, Channel | None]) -> Self:
        return cls(name, channels, _timeline_of(channels))

    def __len__(self) -> int:
        return len(self.timeline.times)

    def __iter__(self) -> Iterator[Pair]:
        return map(self.pair, range(len(self)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def times(self) -> NDArray[np.float64]:
        return self.timeline.times

    @property
    def geometries(self) -> Geometries:
        visible, thermal = self.channels
        return visible.geometry if visible else None, thermal.geometry if thermal else None

    def has(self, role: Role) -> bool:
        return self.channels[role] is not None

    def geometries_of(self, pair: Pair) -> Geometries:
        """As `geometries`, but following a recorded camera that came back at another size."""
        visible, thermal = (
            CameraGeometry(*frame.size, flip=usual.flip, rotation=usual.rotation) if frame and usual else usual
            for frame, usual in zip(pair.latest, self.geometries, strict=True)
        )
        return visible, thermal

    def calibration_at(self, index: int) -> Calibration | None:
        return next((calibration for first, calibration in reversed(self.calibrations) if first <= index), None)

    def index_at(self, time_s: float) -> int:
        """The pair on show at this time."""
        return max(int(np.searchsorted(self.times, time_s + 1e-6)) - 1, 0)

    def pair(self, index: int) -> Pair:
        with self._lock:
            visible, thermal = (self._frame(role, int(self._latest[index, role])) for role in Role)
        fresh = self.timeline.frames[index] >= 0
        clock = None if self.timeline.clocks is None else float(self.timeline.clocks[index])
        frames = (visible if fresh[0] else None, thermal if fresh[1] else None)
        return Pair(index, float(self.times[index]), frames, (visible, thermal), clock)

    def _frame(self, role: Role, number: int) -> Frame | None:
        channel = self.channels[role]
        if channel is None or number < 0 or (role, number) in self.damaged:
            return None
        try:
            return channel.frame(number)
        except DamagedFrameError as error:
            self.damaged[role, number] = str(error)
            return None

    def close(self) -> None:
        with self._lock:
            for channel in filter(None, self.channels):
                channel.stream.close()
