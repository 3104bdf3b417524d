"""Faults put on a camera on purpose, to show the weights adapt."""

from dataclasses import dataclass
from enum import StrEnum

from duotrack.model.frames import Role


class Fault(StrEnum):
    DARKNESS = "darkness"
    GLARE = "glare"
    FOG = "fog"
    NOISE = "noise"
    FREEZE = "freeze"
    UNPLUG = "unplug"


@dataclass(frozen=True, slots=True)
class Spoil:
    camera: Role
    fault: Fault
    amount: float  # 0 changes nothing, and 1 leaves the camera useless.

    def __post_init__(self) -> None:
        if not 0 <= self.amount <= 1:
            raise ValueError(f"A spoil's amount is from 0 to 1: {self}")
