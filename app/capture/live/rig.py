"""One or two live cameras as a single stream of pairs."""

import threading
import time
from bisect import bisect_right
from collections import deque
from dataclasses import replace
from typing import Self

from duotrack.capture.drivers.camera import Camera, CameraError
from duotrack.capture.drivers.registry import connect
from duotrack.capture.live.feed import DEFAULT_PATIENCE, Account, Connect, Feed, Patience
from duotrack.capture.live.offset import thermal_delay_s
from duotrack.capture.pairing import LivePairer
from duotrack.capture.timeline import About, Listener, Timeline
from duotrack.model.clock import now_s
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Frames, Pair, Role
from duotrack.model.health import FeedStatus, Health
from duotrack.model.spec import Specs
from duotrack.storage.user.passwords import recall_password

MAX_OFFSET_S = 2.0
HISTORY_S = 5.0  # For catching up after a box is drawn, and for the start of a recording.
HISTORY_BYTES = 700 << 20
_KEY_FRAME_WAIT_S = 90.0
_HEARTBEAT_S = 0.4  # With every camera down, empty pairs keep time moving for the tracker and the recording.


def with_passwords(specs: Specs) -> Specs:
    visible, thermal = (s and s.at(recall_password(s.address, role)) for role, s in zip(Role, specs, strict=True))
    return visible, thermal


class LiveRig(Timeline):
    """Pairs are numbered from 0, and timed in seconds since the rig was made. The last few seconds are kept."""

    is_growing = True

    def __init__(self, specs: Specs, connect: Connect = connect, patience: Patience = DEFAULT_PATIENCE) -> None:
        visible, thermal = specs = with_passwords(specs)
        if visible and thermal and visible.address == thermal.address:
            raise UserError(f"{visible.name} cannot be both the visible and the thermal camera.")
        self.specs = specs
        self.about, self.geometries = About(), (None, None)
        self.name = " + ".join(spec.name for spec in specs if spec)
        accounts = {spec.address.account: Account() for spec in specs if spec}
        self.feeds = {
            role: Feed(spec, role, connect, self._receive, patience, accounts[spec.address.account])
            for role, spec in zip(Role, specs, strict=True)
            if spec
        }
        self._origin_s = now_s()
        self._pairer = LivePairer()
        self._history: deque[Pair] = deque()
        self._history_bytes = 0
        self._listeners: list[Listener] = []
        lock = threading.RLock()
        self._arrived, self._paired = threading.Condition(lock), threading.Condition(lock)
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="pairing", daemon=True)
        self.set_offsets((visible.offset_s if visible else 0.0, thermal.offset_s if thermal else 0.0))

    def __enter__(self) -> Self:
        self.start()
        return self

    def start(self) -> None:
        for feed in self.feeds.values():
            feed.start()
        self._thread.start()

    def close(self) -> None:
        with self._paired:
            self._closed = True
            self._arrived.notify_all()
            self._paired.notify_all()
        for feed in self.feeds.values():
            feed.stop()
        for feed in self.feeds.values():
            feed.join(0.3)
        if self._thread.is_alive():
            self._thread.join()

    @property
    def cameras(self) -> list[Role]:
        return list(self.feeds)

    @property
    def span(self) -> range:
        with self._paired:
            return range(self._history[0].index, self._history[-1].index + 1) if self._history else range(0)

    def time_at(self, index: int) -> float:
        return self._read(index).time_s

    def index_at(self, time_s: float) -> int:
        with self._paired:
            return self._history[max(bisect_right(self._history, time_s, key=lambda pair: pair.time_s) - 1, 0)].index

    def _read(self, index: int) -> Pair:
        """The oldest that there is, in place of one that has just been forgotten."""
        with self._paired:
            return self._history[max(index - self._history[0].index, 0)]

    @property
    def statuses(self) -> dict[Role, FeedStatus]:
        return {role: feed.status for role, feed in self.feeds.items()}

    @property
    def offsets(self) -> tuple[float, float]:
        return self._pairer.offsets

    def set_offsets(self, offsets: tuple[float, float]) -> None:
        if abs(offsets[0] - offsets[1]) > MAX_OFFSET_S:
            raise UserError(f"Live cameras can be offset from each other by at most {MAX_OFFSET_S:g} s.")
        # Only the difference matters, and no frame should be stamped later than it arrived.
        self._pairer.offsets = offsets[0] - max(offsets), offsets[1] - max(offsets)

    def measure_delay(self) -> float:
        """Offset the thermal camera by its delay over the last few seconds. Returns its new offset."""
        delay_s = thermal_delay_s([self._read(index) for index in self.span])
        offset_s = self.offsets[Role.THERMAL] - self.offsets[Role.VISIBLE] - delay_s
        self.set_offsets((0.0, offset_s))
        visible, thermal = (
            spec and spec.model_copy(update={"offset_s": each})
            for spec, each in zip(self.specs, (0.0, offset_s), strict=True)
        )
        self.specs = visible, thermal
        return offset_s

    @property
    def shutters(self) -> list[Camera]:
        """The connected cameras whose shutter can be triggered."""
        return [camera for feed in self.feeds.values() if (camera := feed.camera) and camera.has_shutter]

    @property
    def newest(self) -> Pair | None:
        with self._paired:
            return self._history[-1] if self._history else None

    def wait_for_pair(self, after: int = -1, timeout_s: float = 1.0) -> Pair | None:
        """The newest pair, as soon as there is one numbered above `after`."""
        with self._paired:
            self._paired.wait_for(
                lambda: self._closed or (self._history and self._history[-1].index > after), timeout_s
            )
            newest = self.newest
        return newest if newest and newest.index > after else None

    def wait_until_live(self, timeout_s: float = 15.0) -> Pair:
        """The first pair in which every camera has a picture. Raises with the cause if one cannot be reached."""
        began_s, seen = now_s(), -1
        while True:
            if pair := self.wait_for_pair(seen, 0.1):
                if all(pair.latest[role] for role in self.feeds) and any(pair.frames):
                    return pair
                seen = pair.index
            for role, status in self.statuses.items():
                if status.is_gone:
                    raise CameraError(status.detail)
                limit_s = _KEY_FRAME_WAIT_S if self.feeds[role].awaits_key_frame else timeout_s
                if status.health is not Health.LIVE and now_s() - began_s > limit_s:
                    raise CameraError(f"{self.feeds[role].spec.name} sent no picture in {limit_s:g} s.")

    def subscribe(self, listener: Listener, *, with_history: bool = False) -> list[Pair]:
        """With history, it is first given the pairs that are remembered, and those are returned."""
        with self._paired:
            past = list(self._history) if with_history else []
            for pair in past:
                listener(pair)
            self._listeners = [*self._listeners, listener]
        return past

    def unsubscribe(self, listener: Listener) -> None:
        with self._paired:
            self._listeners = [other for other in self._listeners if other != listener]

    def _elapsed_s(self) -> float:
        return now_s() - self._origin_s

    def _receive(self, role: Role, frame: Frame) -> None:
        with self._arrived:
            self._pairer.push(role, replace(frame, time_s=frame.time_s - self._origin_s + self.offsets[role]))
            self._arrived.notify()

    def _run(self) -> None:
        published_s = self._elapsed_s()
        with self._arrived:
            while not self._closed:
                now = self._elapsed_s()
                if frames := self._pairer.pop(now):
                    self._publish(frames, min(frame.time_s for frame in frames if frame))
                    published_s = now
                elif not self._pairer.waiting and now - published_s > _HEARTBEAT_S:
                    self._publish((None, None), now + min(self.offsets))
                    published_s = now
                else:
                    self._arrived.wait(min(self._pairer.due_s() - now, 0.1))
                for feed in self.feeds.values():
                    feed.watch()

    def _publish(self, frames: Frames, time_s: float) -> None:
        index, latest = 0, frames
        if previous := self.newest:
            index, time_s = previous.index + 1, max(time_s, previous.time_s + 1e-3)
            latest = (frames[0] or previous.latest[0], frames[1] or previous.latest[1])
        pair = Pair(index, time_s, frames, latest, clock=time.time() - (self._elapsed_s() - time_s))
        self._history.append(pair)
        visible, thermal = (
            seen or (spec.geometry(frame.size) if spec and frame else None)
            for seen, spec, frame in zip(self.geometries, self.specs, frames, strict=True)
        )
        self.geometries = visible, thermal
        self._history_bytes += pair.nbytes
        while self._history_bytes > HISTORY_BYTES or time_s - self._history[0].time_s > HISTORY_S:
            self._history_bytes -= self._history.popleft().nbytes
        for listener in self._listeners:
            listener(pair)
        self._paired.notify_all()
