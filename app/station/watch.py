"""Noticing what an operator must hear about: targets and cameras that are lost, and that come back."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from dataclasses import replace

from duotrack.model.events import Event, EventKind
from duotrack.model.frames import Role, Size
from duotrack.model.health import FeedStatus, Health
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from tracker_core import CameraStatus, State

_SETTLE_S = 0.5  # A camera's state must last this long, so that a flicker makes no list of events.
_SHUTTER_S = 3.5  # A live thermal camera freezes for up to 3 s while it closes its shutter.
_MAX_CHANGES = 1000


def target_events(step: Step, run: Run) -> Iterator[Event]:
    for number in step.fresh:
        target, is_lost = run.targets[number], step.results[number].state is State.LOST
        if is_lost != (target.history.state_before(step.pair.index) is State.LOST):
            kind, verb = (EventKind.TARGET_LOST, "lost") if is_lost else (EventKind.TARGET_FOUND, "found again")
            yield Event.on(step.pair, kind, f"{target.name} {verb}", number)
    for number in step.failures:
        target = run.targets[number]
        yield Event.on(step.pair, EventKind.FAILURE, f"{target.name} stopped. {target.failure and target.failure[1]}")


class CameraWatch:
    """One camera, judged by its connection and its picture, with or without targets."""

    def __init__(self, role: Role) -> None:
        self._role, self._name = role, f"{role.label.title()} camera"
        self._changes: list[tuple[int, str]] = []  # From which pair on it was down, and how; "" for up.
        self._pending: Event | None = None
        self._size: Size | None = None
        self._last = -1

    def fault_at(self, index: int) -> str:
        at = bisect_right(self._changes, index, key=lambda change: change[0])
        return self._changes[at - 1][1] if at else ""

    def forget_from(self, index: int) -> None:
        self._changes = [change for change in self._changes if change[0] < index]

    def observe(self, step: Step, feed: FeedStatus | None) -> Iterator[Event]:
        """`feed` is given for a live camera. A stretch that is gone over again makes no new events."""
        pair, role = step.pair, self._role
        if feed is None and pair.index != self._last + 1:
            self._pending = self._size = None
        self._last = pair.index
        if frame := pair.frames[role]:
            if frame.size != (self._size or frame.size):
                sizes = "{}x{} became {}x{}".format(*(self._size or ()), *frame.size)
                yield Event.on(pair, EventKind.FAILURE, f"{self._name} changed shape. Boxes may not fit: {sizes}.")
            self._size = frame.size
        down = self.fault_at(pair.index)
        fault = self._fault(step, feed, down)
        if bool(fault) == bool(down):
            self._pending = None
            return
        kind = EventKind.CAMERA_LOST if fault else EventKind.CAMERA_BACK
        since = self._pending = self._pending or Event.on(pair, kind, "", camera=role)
        may_be_shutter = feed and role is Role.THERMAL and fault in (Health.FROZEN, CameraStatus.FROZEN)
        if pair.time_s - since.time_s >= (_SHUTTER_S if may_be_shutter else _SETTLE_S):
            self._pending = None
            insort(self._changes, (since.frame, fault), key=lambda change: change[0])
            del self._changes[:-_MAX_CHANGES]
            yield replace(since, text=f"{self._name} {fault or 'back'}")

    def _fault(self, step: Step, feed: FeedStatus | None, down: str) -> str:
        if feed and feed.health is not Health.LIVE:
            return down if feed.health is Health.CONNECTING else feed.health
        if step.cameras is None or (self._role is Role.THERMAL and step.alignment.problem):
            return ""
        return step.cameras[self._role] if step.cameras[self._role].is_fault else ""
