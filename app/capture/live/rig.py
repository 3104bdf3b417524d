"""One or two live cameras as a single stream of pairs."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self

from duotrack.capture.drivers.camera import CameraError, now_s
from duotrack.capture.drivers.registry import connect
from duotrack.capture.files.clip import Geometries
from duotrack.capture.live.feed import DEFAULT_PATIENCE, Connect, Feed, FeedStatus, Health, Patience
from duotrack.capture.pairing import LivePairer
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Frames, Pair, Role
from duotrack.model.spec import Specs
from duotrack.storage.user.passwords import recall_password

MAX_OFFSET_S = 2.0
HISTORY_S = 5.0  # For catching up after a box is drawn, and for the start of a recording.
HISTORY_BYTES = 700 << 20
_HEARTBEAT_S = 0.4  # With every camera down, empty pairs keep time moving for the tracker and the recording.

Listener = Callable[[Pair], None]


def with_passwords(specs: Specs) -> Specs:
    visible, thermal = (s and s.at(recall_password(s.address, role)) for role, s in zip(Role, specs, strict=True))
    return visible, thermal


class LiveRig:
    """Pairs are numbered from 0, and timed in seconds since the rig was made."""

    def __init__(self, specs: Specs, connect: Connect = connect, patience: Patience = DEFAULT_PATIENCE) -> None:
        visible, thermal = specs = with_passwords(specs)
        if visible and thermal and visible.address == thermal.address:
            raise UserError(f"{visible.name} cannot be both the visible and the thermal camera.")
        self.specs = specs
        self.files: list[Path] = []
        self.name = " + ".join(spec.name for spec in specs if spec)
        self.feeds = {r: Feed(s, r, connect, self._receive, patience) for r, s in zip(Role, specs, strict=True) if s}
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

    def __exit__(self, *_: object) -> None:
        self.close()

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

    def has(self, role: Role) -> bool:
        return role in self.feeds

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

    @property
    def newest(self) -> Pair | None:
        with self._paired:
            return self._history[-1] if self._history else None

    @property
    def geometries(self) -> Geometries:
        """None for a camera that has not yet sent a frame."""
        newest = self.newest
        return self.geometries_of(newest) if newest else (None, None)

    def geometries_of(self, pair: Pair) -> Geometries:
        visible, thermal = (
            s.geometry(f.size) if s and f else None for s, f in zip(self.specs, pair.latest, strict=True)
        )
        return visible, thermal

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
        deadline, seen = now_s() + timeout_s, -1
        while True:
            if pair := self.wait_for_pair(seen, 0.1):
                if all(pair.latest[role] for role in self.feeds) and any(pair.frames):
                    return pair
                seen = pair.index
            for role, status in self.statuses.items():
                if status.health in (Health.FAILED, Health.DISCONNECTED):
                    raise CameraError(status.detail)
                if status.health is not Health.LIVE and now_s() > deadline:
                    raise CameraError(f"{self.feeds[role].spec.name} sent no picture in {timeout_s:g} s.")

    def pairs_after(self, index: int) -> list[Pair]:
        """As many of them as are still remembered."""
        with self._paired:
            return [pair for pair in self._history if pair.index > index]

    def subscribe(self, listener: Listener, *, with_history: bool = False) -> None:
        """`listener` gets every pair in order, on the pairing thread, and must return at once."""
        with self._paired:
            for pair in self._history if with_history else ():
                listener(pair)
            self._listeners = [*self._listeners, listener]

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
        self._history_bytes += pair.nbytes
        while self._history_bytes > HISTORY_BYTES or time_s - self._history[0].time_s > HISTORY_S:
            self._history_bytes -= self._history.popleft().nbytes
        for listener in self._listeners:
            listener(pair)
        self._paired.notify_all()
