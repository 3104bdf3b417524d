"""Align and track, one pair at a time. No threads: the window's session and the command line both drive this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from threadpoolctl import threadpool_limits

from app.capture.clip import Clip
from app.capture.frames import Pair, Role
from app.capture.inputs import Source
from app.errors import UserError
from app.pipeline.alignment import Alignment, align
from app.pipeline.history import History
from calibration import Calibration
from tracker_core import DEFAULT_TRACKER, Box, Scene, SceneReader, Tracker, TrackResult, create_tracker

MAX_TARGETS = 64


@dataclass(frozen=True)
class TrackerChoice:
    name: str = DEFAULT_TRACKER
    seed: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)

    def create(self) -> Tracker:
        return create_tracker(self.name, self.seed, **self.settings)


@dataclass
class Target:
    tracker: Tracker
    choice: TrackerChoice
    history: History
    last_index: int  # The last pair that the tracker saw.


@dataclass(frozen=True, slots=True)
class Step:
    """Results travel with their pair. Boxes are in visible pixels, or thermal ones with no visible camera."""

    pair: Pair
    alignment: Alignment
    results: Mapping[int, TrackResult]  # By target number.


class Engine:
    def __init__(self, source: Source, calibration: Calibration | None = None) -> None:
        # Trackers multiply small matrices, where BLAS threads only spin against the cameras and the window.
        threadpool_limits(1, "blas")
        self.source = source
        self.calibration = calibration  # Overrides the source's own.
        self.targets: dict[int, Target] = {}  # Replaced, never changed in place, so other threads may read it.
        self._align = lru_cache(maxsize=2)(align)
        self._reader: SceneReader | None = None
        self._scene: tuple[int, Alignment, Scene] | None = None

    def calibration_at(self, index: int) -> Calibration | None:
        return self.calibration or (self.source.calibration_at(index) if isinstance(self.source, Clip) else None)

    def alignment(self, pair: Pair) -> Alignment:
        has_both = all(map(self.source.has, Role))
        return self._align(self.calibration_at(pair.index), self.source.geometries_of(pair), has_both)

    def start(self, number: int, box: Box, pair: Pair, choice: TrackerChoice, later: Iterable[Pair] = ()) -> list[Step]:
        """Start or restart a target, replacing its results from `pair` on, and take it alone through `later`.

        Returns its results so far. A box that is refused changes nothing.
        """
        if number not in self.targets and len(self.targets) >= MAX_TARGETS:
            raise UserError(f"At most {MAX_TARGETS} targets can be tracked at once.")
        others_are_ahead = not isinstance(self.source, Clip) and any(other != number for other in self.targets)
        kept = self._reader, self._scene
        tracker = choice.create()
        try:
            result = tracker.start_on(self._read(pair), box)
            history = self.targets[number].history if number in self.targets else History()
            history.add(pair.index, pair.time_s, result)
            target = Target(tracker, choice, history, pair.index)
            self.targets = {**self.targets, number: target}
            steps = [Step(pair, self.alignment(pair), {number: result})]
            return steps + [Step(each, self.alignment(each), {number: self._update(target, each)}) for each in later]
        finally:
            if others_are_ahead:
                self._reader, self._scene = kept

    def remove(self, number: int) -> None:
        self.targets = {other: target for other, target in self.targets.items() if other != number}

    def step(self, pair: Pair) -> Step:
        """Track each target that is due, and recall the others. In replay a tracker never jumps over a pair."""
        results = {}
        for number, target in self.targets.items():
            if self._follows(target.last_index, pair.index):
                results[number] = self._update(target, pair)
            elif result := target.history.at(pair.index):
                results[number] = result
        return Step(pair, self.alignment(pair), results)

    def _follows(self, before: int, index: int) -> bool:
        return index == before + 1 if isinstance(self.source, Clip) else index > before

    def _update(self, target: Target, pair: Pair) -> TrackResult:
        result = target.tracker.update_on(self._read(pair))
        target.history.add(pair.index, pair.time_s, result)
        target.last_index = pair.index
        return result

    def _read(self, pair: Pair) -> Scene:
        """The whole-frame work, done once per pair for all targets."""
        alignment = self.alignment(pair)
        if self._scene and self._scene[:2] == (pair.index, alignment):
            return self._scene[2]
        if self._reader is None or self._scene is None or not self._follows(self._scene[0], pair.index):
            self._reader = SceneReader()
        scene = self._reader.read(*alignment.images(pair), pair.time_s)
        self._scene = pair.index, alignment, scene
        return scene
