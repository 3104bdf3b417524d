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
class Disagreement:
    """The thermal picture lies `offset` (x, y) pixels from the visible one; if `mirrored`, once it is flipped back."""

    offset: tuple[float, float]
    mirrored: bool = False

    def __str__(self) -> str:
        if self.mirrored:
            return "the thermal picture is mirrored"
        x, y = self.offset
        across, down = "right" if x >= 0 else "left", "down" if y >= 0 else "up"
        return f"the thermal picture is {abs(x):.0f} px {across} and {abs(y):.0f} px {down}"


@dataclass(frozen=True, slots=True)
class TrackResult:
    """`weights` and `cameras` are ordered (visible, thermal). The weights sum to 1; confidence runs from 0 to 1."""

    box: Box
    weights: tuple[float, float]
    confidence: float
    state: State
    cameras: tuple[CameraStatus, CameraStatus]
    disagreement: Disagreement | None = None
