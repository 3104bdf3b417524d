"""What happens at a moment, and what lasts a while."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from duotrack.model.frames import Pair, Role


class EventKind(StrEnum):
    TARGET_LOST = "target_lost"
    TARGET_FOUND = "target_found"
    CAMERA_LOST = "camera_lost"
    CAMERA_BACK = "camera_back"
    RECORDING_STARTED = "recording_started"
    RECORDING_ENDED = "recording_ended"
    FAILURE = "failure"  # A recording, a log or a tracker stopped by itself, or boxes no longer fit the picture.

    @property
    def is_alarm(self) -> bool:
        return self in (EventKind.TARGET_LOST, EventKind.CAMERA_LOST, EventKind.FAILURE)


@dataclass(frozen=True, slots=True)
class Event:
    kind: EventKind
    text: str
    frame: int = 0
    time_s: float = 0.0
    clock: float | None = None
    target: int | None = None
    camera: Role | None = None  # Not saved: the text names it.

    @classmethod
    def on(cls, pair: Pair, kind: EventKind, text: str, target: int | None = None, camera: Role | None = None) -> Self:
        return cls(kind, text, pair.index, pair.time_s, pair.clock, target, camera)


@dataclass(frozen=True, slots=True)
class Stretch:
    """A named span of time, marked over the plot."""

    name: str
    start_s: float
    end_s: float
    camera: Role | None = None
