"""One pair, with all that is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from duotrack.model.annotations import Annotation
from duotrack.model.frames import Pair, Role
from duotrack.model.spoils import Fault, Spoil
from duotrack.pipeline.alignment import Alignment
from tracker_core import CameraStatus, Disagreement, TrackResult


@dataclass(frozen=True, slots=True)
class Step:
    """Boxes are in visible pixels, or thermal ones with no visible camera."""

    pair: Pair  # As spoiled.
    alignment: Alignment
    spoils: tuple[Spoil, ...]
    results: Mapping[int, TrackResult]  # By target number.
    fresh: tuple[int, ...] = ()  # The targets whose results are new: not recalled, nor the same as last time.
    cameras: tuple[CameraStatus, CameraStatus] | None = None  # Where the scene was read just now.
    failures: Mapping[int, Exception] = field(default_factory=dict)  # Of the trackers that stopped here.
    disagreement: Disagreement | None = None
    annotations: tuple[Annotation, ...] = ()  # Of the targets that started or ended here by themselves.

    @property
    def fresh_results(self) -> dict[int, TrackResult]:
        return {number: self.results[number] for number in self.fresh}

    def faults(self, role: Role) -> list[Fault]:
        return [spoil.fault for spoil in self.spoils if spoil.camera == role]
