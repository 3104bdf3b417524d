"""Align and track, one pair at a time. No threads: the window's session and the command line both drive this."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from calibration import Calibration
from duotrack.capture.files.clip import Clip
from duotrack.capture.inputs import Source
from duotrack.model.errors import UserError
from duotrack.model.frames import Pair, Role
from duotrack.model.messages import explain
from duotrack.pipeline.alignment import Alignment, align
from duotrack.pipeline.spoiling import Spoil
from duotrack.pipeline.target import Start, Target, TrackerChoice
from tracker_core import Box, Scene, SceneReader, TrackResult

__all__ = ["MAX_TARGETS", "Engine", "SpoilChange", "Step", "Target", "TrackerChoice"]

MAX_TARGETS = 64


@dataclass(frozen=True, slots=True)
class Step:
    """Results travel with their pair. Boxes are in visible pixels, or thermal ones with no visible camera."""

    pair: Pair
    alignment: Alignment
    results: Mapping[int, TrackResult]  # By target number.
    fresh: tuple[int, ...] = ()  # The targets whose results were computed just now, not recalled.


class SpoilChange(NamedTuple):
    frame: int
    time_s: float
    spoils: tuple[Spoil, ...]  # In force from this pair on.


class Engine:
    """With `on_failure`, a tracker that raises stops alone, and a clip's trackers keep checkpoints to rewind to."""

    def __init__(
        self,
        source: Source,
        calibration: Calibration | None = None,
        on_failure: Callable[[Target, Pair, Exception], None] | None = None,
    ) -> None:
        # Trackers multiply small matrices, where BLAS threads only spin against the cameras and the window.
        threadpool_limits(1, "blas")
        self.source = source
        self.calibration = calibration  # Overrides the source's own.
        # These two are replaced, never changed in place, so other threads may read them.
        self.targets: dict[int, Target] = {}
        self.spoil_changes: tuple[SpoilChange, ...] = ()
        self._on_failure = on_failure
        self._is_clip = isinstance(source, Clip)
        self._align = lru_cache(maxsize=2)(align)
        self._reader: SceneReader | None = None
        self._scene: tuple[int, Alignment, Scene] | None = None

    def calibration_at(self, index: int) -> Calibration | None:
        return self.calibration or (self.source.calibration_at(index) if isinstance(self.source, Clip) else None)

    def spoils_at(self, index: int) -> tuple[Spoil, ...]:
        changes = self.spoil_changes
        at = bisect_right(changes, index, key=lambda change: change.frame)
        return changes[at - 1].spoils if at else ()

    def alignment(self, pair: Pair) -> Alignment:
        has_both = all(map(self.source.has, Role))
        return self._align(self.calibration_at(pair.index), self.source.geometries_of(pair), has_both)

    def check_room(self) -> None:
        if sum(bool(target.starts) for target in self.targets.values()) >= MAX_TARGETS:
            raise UserError(f"At most {MAX_TARGETS} targets can be tracked at once.")

    def start(self, number: int, box: Box, pair: Pair, choice: TrackerChoice, later: Iterable[Pair] = ()) -> list[Step]:
        """Start or restart a target, replacing its results from `pair` on, and take it alone through `later`.

        Returns its results so far. A box that is refused changes nothing.
        """
        if number not in self.targets:
            self.check_room()
        others_are_ahead = not self._is_clip and any(other != number for other in self.targets)
        kept = self._reader, self._scene
        target = (self.targets.get(number) or Target.numbered(number)).restarted(pair.index, Start(box, choice))
        try:
            steps = [Step(pair, self.alignment(pair), {number: self._update(target, pair)}, (number,))]
            self.targets = {**self.targets, number: target}
            for each in later:
                steps.append(Step(each, self.alignment(each), {number: self._update(target, each)}, (number,)))
            return steps
        finally:
            if others_are_ahead:
                self._reader, self._scene = kept

    def step(self, pair: Pair, *, track: bool = True) -> Step:
        """Track each target that is due, and recall the others. In replay a tracker never jumps over a pair."""
        results, fresh = {}, []
        for number, target in self.targets.items():
            if track and self._is_due(target, pair):
                try:
                    results[number] = self._update(target, pair)
                    fresh.append(number)
                except Exception as error:
                    if self._on_failure is None:
                        raise
                    target.error = explain(error)
                    self._on_failure(target, pair, error)
            elif result := target.history.at(pair.index):
                results[number] = result
        return Step(pair, self.alignment(pair), results, tuple(fresh))

    def forget_scene(self) -> None:
        """The pairs are about to look different."""
        self._scene = None

    def _is_due(self, target: Target, pair: Pair) -> bool:
        if self._is_clip:
            return pair.index in target.awaited()
        can_go_on = target.tracker is not None or any(pair.frames)
        return can_go_on and not target.error and pair.index > target.last_index

    def _update(self, target: Target, pair: Pair) -> TrackResult:
        if begun := [at for at in target.starts if target.last_index < at <= pair.index]:
            result = target.begin(target.starts[max(begun)], self._read(pair))
        else:
            checkpoint = target.checkpoints.get(pair.index - 1)
            result = target.follow(self._read(pair, checkpoint.reader if checkpoint else None))
        target.history.add(pair.index, pair.time_s, result)
        target.last_index = pair.index
        if self._is_clip and self._on_failure:
            target.keep_checkpoint(self._reader)
        return result

    def _read(self, pair: Pair, after_a_jump: SceneReader | None = None) -> Scene:
        """The whole-frame work, done once per pair for all targets."""
        alignment = self.alignment(pair)
        if self._scene and self._scene[:2] == (pair.index, alignment):
            return self._scene[2]
        gap = pair.index - self._scene[0] if self._scene else 0
        if self._reader is None or not (gap == 1 if self._is_clip else gap > 0):
            self._reader = deepcopy(after_a_jump) or SceneReader()
        scene = self._reader.read(*alignment.images(pair), pair.time_s)
        self._scene = pair.index, alignment, scene
        return scene
