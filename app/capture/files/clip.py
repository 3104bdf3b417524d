"""Recorded footage as a list of pairs that can be read in any order."""

import threading
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from calibration import CameraGeometry
from duotrack.capture.files.stream import DamagedFrameError, Stream
from duotrack.capture.pairing import pair_by_time, with_nearest_partners
from duotrack.capture.timeline import About, Timeline
from duotrack.model.frames import Frame, Pair, Role, check_size, orient, size_of
from duotrack.model.spec import SourceSpec


@dataclass(frozen=True, slots=True)
class PairTable:
    """One row per pair."""

    frames: NDArray[np.int64]  # (pairs, 2): each stream's frame number, or -1.
    times: NDArray[np.float64]
    clocks: NDArray[np.float64] | None = None
    recorded_as: NDArray[np.float64] | None = None  # A recording's own numbers, which skip any deleted segments.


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

    def start_at(self, time_s: float) -> None:
        self.times = self.times - time_s
        if self._cached:
            self._cached = self._cached[0], replace(self._cached[1], time_s=self._cached[1].time_s - time_s)

    def twin(self) -> Self:
        twin = copy(self)
        twin.stream = self.stream.twin()
        return twin


Channels = tuple[Channel | None, Channel | None]


class Clip(Timeline):
    """Frames that cannot be decoded come as None, and are listed in `damaged`."""

    is_growing = False

    def __init__(self, name: str, channels: Channels, table: PairTable, about: About | None = None) -> None:
        self.name, self.channels, self.table, self.about = name, channels, table, about or About()
        visible, thermal = channels
        self.geometries = visible.geometry if visible else None, thermal.geometry if thermal else None
        self.damaged: dict[tuple[Role, int], str] = {}
        self._latest = np.maximum.accumulate(table.frames, axis=0)
        self._lock = threading.Lock()

    @classmethod
    def paired_by_time(cls, name: str, channels: Channels) -> Self:
        first_s = min(float(channel.times[0]) for channel in channels if channel)
        for channel in filter(None, channels):
            channel.start_at(first_s)
        times = [channel.times if channel else np.empty(0) for channel in channels]
        frames = pair_by_time(*times)
        # Frame number -1 picks the infinity appended here, so a pair takes the time of its earlier frame.
        pair_times = np.minimum(*(np.append(times[role], np.inf)[frames[:, role]] for role in Role))
        return cls(name, channels, PairTable(frames, pair_times))

    def twin(self, *, partnered: bool = False) -> Self:
        """The same footage with decoders of its own, for reading elsewhere while this one plays.

        With `partnered`, a frame of the slower camera that was left alone gets the other camera's nearest.
        """
        visible, thermal = (channel.twin() if channel else None for channel in self.channels)
        frames = self.table.frames
        if partnered and visible and thermal:
            frames = with_nearest_partners(frames, (visible.times, thermal.times))
        return type(self)(self.name, (visible, thermal), replace(self.table, frames=frames), self.about)

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Pair]:
        return map(self.pair, self.span)

    @property
    def times(self) -> NDArray[np.float64]:
        return self.table.times

    @property
    def cameras(self) -> list[Role]:
        return [role for role in Role if self.channels[role]]

    @property
    def span(self) -> range:
        return range(len(self))

    def time_at(self, index: int) -> float:
        return float(self.times[index])

    def clock_at(self, index: int) -> float | None:
        return None if self.table.clocks is None else float(self.table.clocks[index])

    def index_at(self, time_s: float) -> int:
        return max(int(np.searchsorted(self.times, time_s + 1e-6)) - 1, 0)

    def _read(self, index: int) -> Pair:
        with self._lock:
            visible, thermal = (self._frame(role, int(self._latest[index, role])) for role in Role)
        fresh = self.table.frames[index] >= 0
        frames = (visible if fresh[0] else None, thermal if fresh[1] else None)
        return Pair(index, self.time_at(index), frames, (visible, thermal), self.clock_at(index))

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
