"""Pairs by number, from files or from cameras."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

import cv2

from calibration import Calibration, CameraGeometry
from calibration.model import ASPECT_TOLERANCE
from duotrack.model.events import Stretch
from duotrack.model.frames import Frame, Frames, Pair, Role
from duotrack.model.health import FeedStatus
from duotrack.model.likeness import Likeness
from duotrack.storage.datasets.labels import Boxes
from tracker_core import Box

Geometries = tuple[CameraGeometry | None, CameraGeometry | None]
Listener = Callable[[Pair], None]


@dataclass
class About:
    """What comes with footage, beyond its pictures. It is filled in as the footage is opened."""

    arguments: list[str] = field(default_factory=list)  # The INPUT that opens it again.
    files: list[Path] = field(default_factory=list)  # All that it is read from. A folder stands for its images.
    recording: Path | None = None
    likenesses: dict[str, Likeness] = field(default_factory=dict)  # By camera.
    calibrations: list[tuple[int, Calibration | None]] = field(default_factory=list)  # From which pair on.
    first_box: tuple[int, Box] | None = None  # The first labelled pair.
    labels: Boxes | None = None  # Of the first target: (1 or 2, pairs, 4), with NaN on a pair that has none.
    labels_name: str = "Truth"
    stretches: tuple[Stretch, ...] = ()
    notes: list[str] = field(default_factory=list)  # What the user should know.
    is_demonstration: bool = False  # The demo or a benchmark, whose pictures nobody relies on.


class Timeline(ABC):
    """Use it as a context manager: cameras run between entering and leaving. Any thread may read it."""

    is_growing: ClassVar[bool]
    name: str
    about: About
    geometries: Geometries  # Each camera's, as first seen. Boxes are in these pixels.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @property
    @abstractmethod
    def cameras(self) -> Sequence[Role]: ...

    @property
    @abstractmethod
    def span(self) -> range:
        """The pairs that can be read now."""

    @abstractmethod
    def time_at(self, index: int) -> float: ...

    @abstractmethod
    def index_at(self, time_s: float) -> int:
        """The pair on show at this time."""

    @abstractmethod
    def _read(self, index: int) -> Pair: ...

    @property
    def statuses(self) -> Mapping[Role, FeedStatus]:
        """Of the cameras that are live."""
        return {}

    def subscribe(self, listener: Listener) -> list[Pair]:
        """`listener` gets each new pair as the cameras sent it, on another thread, and must return at once."""
        return []

    def pair(self, index: int) -> Pair:
        """A camera that has come back at another resolution is scaled to its first, so that boxes still fit."""
        pair = self._read(index)
        latest: Frames = _scaled(pair.latest[0], self.geometries[0]), _scaled(pair.latest[1], self.geometries[1])
        if latest[0] is pair.latest[0] and latest[1] is pair.latest[1]:
            return pair
        return replace(pair, frames=(pair.frames[0] and latest[0], pair.frames[1] and latest[1]), latest=latest)

    def geometries_of(self, pair: Pair) -> Geometries:
        """As `geometries`, but following a camera that came back in another shape."""
        visible, thermal = (
            CameraGeometry(*frame.size, flip=usual.flip, rotation=usual.rotation) if frame and usual else usual
            for frame, usual in zip(pair.latest, self.geometries, strict=True)
        )
        return visible, thermal

    def calibration_at(self, index: int) -> Calibration | None:
        return next((each for first, each in reversed(self.about.calibrations) if first <= index), None)


def _scaled(frame: Frame | None, usual: CameraGeometry | None) -> Frame | None:
    if frame is None or usual is None or frame.size == (usual.width, usual.height):
        return frame
    if abs(frame.size[0] * usual.height / (frame.size[1] * usual.width) - 1) > ASPECT_TOLERANCE:
        return frame  # It may be a crop or a stretch.
    return replace(frame, image=cv2.resize(frame.image, (usual.width, usual.height), interpolation=cv2.INTER_AREA))
