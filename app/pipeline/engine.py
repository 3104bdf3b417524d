"""Read the scene and follow every target, one pair after another.

Results are derived from the annotations. What a change to them means depends on whether the past can be gone over
again, which is all that `ReplayEngine` and `LiveEngine` differ in.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from calibration import Calibration
from duotrack.model.annotations import Annotations, Drawn, Plan
from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Pair, Role
from duotrack.model.messages import explain
from duotrack.pipeline.run import Run
from duotrack.pipeline.spoiling import Spoiler
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Target
from tracker_core import Box, CameraStatus, Scene, SceneReader, State, Tracker, TrackResult

LEAD_IN_S = 0.3  # After a jump, the scene is read from this long before the pair that is wanted.
CHECKPOINT_STEP = 20  # Pairs.


@dataclass(frozen=True)
class Follower:
    """A running tracker."""

    choice: TrackerChoice
    tracker: Tracker

    def view_of(self, scene: Scene) -> Scene:
        if self.choice.only is None:
            return scene
        (visible, thermal), missing = scene.images, CameraStatus.MISSING
        if self.choice.only is Role.VISIBLE:
            return replace(scene, images=(visible, None), cameras=(scene.cameras[0], missing))
        return replace(scene, images=(None, thermal), cameras=(missing, scene.cameras[1]))

    def follow(self, scene: Scene) -> TrackResult:
        return self.tracker.update_on(self.view_of(scene))


def begin(choice: TrackerChoice, scene: Scene, box: Box) -> tuple[Follower, TrackResult]:
    follower = Follower(choice, choice.create())
    return follower, follower.tracker.start_on(follower.view_of(scene), box)


@dataclass
class Head:
    """Everything that is carried from one pair to the next. A checkpoint is a deep copy of it."""

    index: int  # The last pair that it saw.
    reader: SceneReader = field(default_factory=SceneReader)
    followers: dict[int, Follower] = field(default_factory=dict)


Kept = dict[int, tuple[Target, Follower | None]]  # Targets as they were before an edit, for undoing it.


class Engine(ABC):
    """For one thread. `run` is replaced, never changed, so others may hold it."""

    def __init__(self, run: Run) -> None:
        # Trackers multiply small matrices, where BLAS threads only spin against the cameras and the window.
        threadpool_limits(1, "blas")
        self.run = run
        self._spoiler = Spoiler()
        self._head: Head | None = None
        self._scene: tuple[Pair, Scene] | None = None  # The head's.
        self._checkpoints: dict[int, Head] = {}

    @abstractmethod
    def due(self, cursor: int) -> int | None:
        """The pair to `step` next, so that the one at `cursor` gets its results."""

    @abstractmethod
    def change_from(self, cursor: int) -> int:
        """The first pair that an edit made at `cursor` can affect."""

    @abstractmethod
    def reach(self, cursor: int) -> int:
        """The earliest pair from which a new tracker could still catch up with `cursor`."""

    @abstractmethod
    def revise(self, annotations: Annotations, kept: Kept) -> None:
        """Go by these from now on. `kept` is given where they undo an edit."""

    @abstractmethod
    def draw(self, annotations: Annotations, drawn: Drawn, pair: Pair) -> list[Step]:
        """As `revise`, for a new box. Returns the first results. A box that is refused changes nothing."""

    def calibrate(self, calibration: Calibration | None, cursor: int) -> int:
        """Returns the first pair that it changes."""
        self.run = replace(self.run, calibration=calibration)
        return self.change_from(cursor)

    def pair(self, index: int) -> Pair:
        return self.run.pair(index, self._spoiler)

    def keep(self, numbers: Iterable[int]) -> Kept:
        followers = self._head.followers if self._head else {}
        return {n: (self.run.targets[n], followers.get(n)) for n in numbers if n in self.run.targets}

    def scene_at(self, pair: Pair) -> Scene:
        return self._scene[1] if self._scene and self._is_head(pair) else self._fork(pair)[1]

    def step(self, index: int) -> Step:
        pair = self.pair(index)
        head = self._head = self._head or Head(index)
        head.index = pair.index
        scene = self._read(head.reader, pair)
        self._scene = pair, scene
        head.followers = {n: each for n, each in head.followers.items() if n in self.run.targets}
        results, fresh, failures = {}, [], {}
        for number, target in self.run.targets.items():
            try:
                result = self._follow(head, number, target, scene)
            except Exception as error:  # It stops alone.
                head.followers.pop(number, None)
                result = None
                if not target.failure:
                    failures[number] = error
                    self._put(number, replace(target, failure=(pair.index, explain(error))))
            if result and target.history.add(pair.index, pair.time_s, result):
                fresh.append(number)
            if result := result or target.shown_at(pair.index):
                results[number] = result
        spoils = self.run.annotations.spoils_at(pair.index)
        return Step(pair, self.run.alignment(pair), spoils, results, tuple(fresh), scene.cameras, failures)

    def _follow(self, head: Head, number: int, target: Target, scene: Scene) -> TrackResult | None:
        plan, index = target.plan, head.index
        if target.computed_from is None or (plan.end is not None and index >= plan.end):
            head.followers.pop(number, None)
            return None
        follower, choice = head.followers.get(number), plan.tracker_at(index)
        result = follower.follow(scene) if follower else None
        box = target.starts.get(index)
        if box is None and (follower is None or follower.choice != choice):
            # A new tracker takes over only a target that is in sight. Until then the old one goes on seeking it.
            lead = result or self._compared_result(target, index)
            box = lead.box if lead and lead.state is State.TRACKING else None
        if box:
            head.followers[number], result = begin(choice, scene, box)
        return result

    def _compared_result(self, target: Target, index: int) -> TrackResult | None:
        other = self.run.targets.get(target.plan.compared_with or 0)
        is_due = not target.failure and index >= max(min(target.plan.trackers, default=0), target.computed_from or 0)
        return other.history.at(index) if other and is_due else None

    def _begin_all(
        self, annotations: Annotations, drawn: Drawn, scene: Scene
    ) -> dict[int, tuple[Follower, TrackResult]]:
        numbers = drawn.target, *annotations.comparisons_of(drawn.target)
        return {n: begin(annotations.plans[n].tracker_at(drawn.frame), scene, drawn.box) for n in numbers}

    def _note(self, pair: Pair, results: dict[int, TrackResult]) -> Step:
        for number, result in results.items():
            self.run.targets[number].history.add(pair.index, pair.time_s, result)
        return Step(pair, self.run.alignment(pair), self.run.annotations.spoils_at(pair.index), results, tuple(results))

    def _put(self, number: int, target: Target) -> None:
        self.run = replace(self.run, targets={**self.run.targets, number: target})

    def _with_plan(self, number: int, plan: Plan, kept: Kept) -> Target:
        """The target as it is, or as it was before it was removed, or a new one."""
        target = self.run.targets.get(number) or (kept[number][0] if number in kept else Target(plan))
        return target if target.plan is plan else replace(target, plan=plan)

    def _read(self, reader: SceneReader, pair: Pair) -> Scene:
        return reader.read(*self.run.alignment(pair).images(pair), pair.time_s)

    def _is_head(self, pair: Pair) -> bool:
        return bool(self._head and self._scene and self._scene[0].index == self._head.index == pair.index)

    def _lead_in(self, index: int) -> int:
        timeline = self.run.timeline
        return min(timeline.index_at(timeline.time_at(index) - LEAD_IN_S), index)

    def _fork(self, pair: Pair) -> tuple[SceneReader, Scene]:
        """A reader of its own, brought up to a pair that the head has passed or not reached."""
        first = self._lead_in(pair.index)
        near = [
            at
            for at in self._checkpoints
            if max(first - CHECKPOINT_STEP, self.run.timeline.span[0] - 1) <= at < pair.index
        ]
        reader = deepcopy(self._checkpoints[max(near)].reader) if near else SceneReader()
        for index in range(max(near) + 1 if near else first, pair.index):
            self._read(reader, self.pair(index))
        return reader, self._read(reader, pair)
