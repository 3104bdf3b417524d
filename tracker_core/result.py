"""What a tracker says about one pair of frames."""

from dataclasses import dataclass
from enum import StrEnum

from tracker_core.box import Box


class State(StrEnum):
    TRACKING = "tracking"
    OCCLUDED = "occluded"
    LOST = "lost"


class CameraStatus(StrEnum):
    OK = "ok"
    SLOW = "slow"  # Between two frames of a slow camera: nothing new to see, but the weight holds.
    MISSING = "missing"
    FROZEN = "frozen"
    BLANK = "blank"  # Flat, or nothing but noise.

    @property
    def is_fault(self) -> bool:
        return self not in (CameraStatus.OK, CameraStatus.SLOW)


@dataclass(frozen=True, slots=True)
class TrackResult:
    """`weights` and `cameras` are ordered (visible, thermal). The weights sum to 1; confidence runs from 0 to 1."""

    box: Box
    weights: tuple[float, float]
    confidence: float
    state: State
    cameras: tuple[CameraStatus, CameraStatus]
