"""Noticing what an operator must hear about: targets and cameras that are lost, and that come back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from duotrack.capture.live.feed import FeedStatus, Health
from duotrack.model.frames import Role
from duotrack.pipeline.engine import Step, Target
from duotrack.storage.logs.events import Incident, Kind
from tracker_core import CameraStatus, State

_SETTLE_S = 0.5  # A camera's state must last this long, so that a flicker makes no list of events.
_SHUTTER_S = 3.5  # A live thermal camera freezes for up to 3 s while it closes its shutter.


def target_incidents(step: Step, targets: Mapping[int, Target]) -> Iterator[Incident]:
    pair = step.pair
    for number in step.fresh:
        target = targets[number]
        earlier = target.history.last_before(pair.index)
        before = None if earlier is None else target.history.at(earlier)
        is_lost = step.results[number].state is State.LOST
        if is_lost != (before is not None and before.state is State.LOST):
            kind, verb = (Kind.TARGET_LOST, "lost") if is_lost else (Kind.TARGET_FOUND, "found again")
            yield Incident(kind, f"{target.name} {verb}", pair.index, pair.time_s, pair.clock, number)


class CameraWatch:
    def __init__(self) -> None:
        self.down: list[str] = ["", ""]  # For each camera that is lost, how.
        self._pending: list[Incident | None] = [None, None]

    def observe(
        self, step: Step, targets: Mapping[int, Target], feeds: Mapping[Role, FeedStatus | None]
    ) -> Iterator[Incident]:
        """`feeds` has the cameras that there are, with their status if they are live."""
        pair = step.pair
        seen = next((result for n, result in step.results.items() if targets[n].choice.only is None), None)
        for role, feed in feeds.items():
            fault = ""
            if feed and feed.health is Health.CONNECTING:
                fault = self.down[role]
            elif feed and feed.health is not Health.LIVE:
                fault = feed.health
            elif seen and seen.cameras[role].is_fault and not (role is Role.THERMAL and step.alignment.problem):
                fault = seen.cameras[role]
            if bool(fault) == bool(self.down[role]):
                self._pending[role] = None
                continue
            kind = Kind.CAMERA_LOST if fault else Kind.CAMERA_BACK
            since = self._pending[role] = self._pending[role] or Incident(kind, "", pair.index, pair.time_s, pair.clock)
            may_be_shutter = feed and role is Role.THERMAL and fault in (Health.FROZEN, CameraStatus.FROZEN)
            if pair.time_s - since.time_s >= (_SHUTTER_S if may_be_shutter else _SETTLE_S):
                self.down[role], self._pending[role] = fault, None
                yield replace(since, camera=role, text=f"{role.label.title()} camera {fault or 'back'}")
