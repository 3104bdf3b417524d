"""Read the scene and follow every target, one pair after another.

Results are derived from the annotations. What a change to them means depends on whether the past can be gone over
again, which is all that `ReplayEngine` and `LiveEngine` differ in.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from threadpoolctl import threadpool_limits

from calibration import Calibration
from duotrack.model.annotations import Annotation, Annotations, Drawn, Plan, Removed
from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Pair
from duotrack.model.messages import explain
from duotrack.pipeline.head import Follower, Head, begin
from duotrack.pipeline.run import Run
from duotrack.pipeline.spoiling import Spoiler
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Target
from tracker_core import Scene, SceneReader, State, TrackerError, TrackResult

MAX_TARGETS = 64
LEAD_IN_S = 3.0  # The scene learns its background, so it is read from this long before a target starts.
CHECKPOINT_STEP = 20  # Pairs.

Kept = dict[int, tuple[Target, Follower | None]]  # Targets as they were before an edit, for undoing it.


class Engine(ABC):
    """For one thread. `run` is replaced, never changed, so others may hold it."""

    keeps_ended = False  # Whether a target that has ended can be looked at again.

    def __init__(self, run: Run) -> None:
        # Trackers multiply small matrices, where BLAS threads only spin against the cameras and the window.
        threadpool_limits(1, "blas")
        self.run = run
        self.auto_tracker: TrackerChoice | None = None  # While there is one, arrivals become targets.
        self._last_number = 0
        self._spoiler = Spoiler()
        self._forked: tuple[Pair, SceneReader, Scene] | None = None  # So that a click and its box share one.
        self._head: Head | None = None
        self._scene: tuple[Pair, Scene] | None = None  # The head's.
        self._checkpoints: dict[int, Head] = {}

    @abstractmethod
    def due(self, cursor: int, *, playing: bool = False) -> int | None:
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

    def admit_arrivals(self, tracker: TrackerChoice | None, cursor: int) -> None:
        self.auto_tracker = tracker

    def pair(self, index: int) -> Pair:
        return self.run.pair(index, self._spoiler)

    def keep(self, numbers: Iterable[int]) -> Kept:
        followers = self._head.followers if self._head else {}
        return {n: (self.run.targets[n], followers.get(n)) for n in numbers if n in self.run.targets}

    def new_number(self, index: int) -> int | None:
        """Never one that was used before, so that it means one target throughout a log. None at the limit."""
        targets = self.run.targets
        running = [each for each in targets.values() if each.computed_from is not None and not each.has_ended(index)]
        if len(running) >= MAX_TARGETS:
            return None
        self._last_number = max(self._last_number, *targets, 0) + 1
        return self._last_number

    def scene_at(self, pair: Pair) -> Scene:
        return self._scene[1] if self._scene and self._is_head(pair) else self._fork(pair)[1]

    def step(self, index: int) -> Step:
        pair, self._forked = self.pair(index), None
        head = self._head = self._head or Head(index, index)
        head.index = index = pair.index
        scene = self._read(head.reader, pair)
        self._scene = pair, scene
        targets = {n: t for n, t in self.run.targets.items() if t.computed_from is not None and not t.has_ended(index)}
        head.followers = {number: each for number, each in head.followers.items() if number in targets}
        results, failures = dict[int, TrackResult](), {}
        for number, target in targets.items():
            try:
                if result := self._follow(head, number, results, scene):
                    results[number] = result
            except Exception as error:  # It stops alone.
                head.followers.pop(number, None)
                if not target.failure:
                    failures[number] = error
                    self._put(number, replace(target, failure=(index, explain(error))))
        annotations = self._review(head, results, scene)
        fresh = tuple(n for n, result in results.items() if self.run.targets[n].history.add(index, pair.time_s, result))
        shown = {
            n: result for n, each in self.run.targets.items() if (result := results.get(n) or each.shown_at(index))
        }
        known = self.run.alignment(pair), self.run.annotations.spoils_at(index), shown
        return Step(pair, *known, fresh, scene.cameras, failures, scene.disagreement, annotations)

    def _follow(self, head: Head, number: int, others: Mapping[int, TrackResult], scene: Scene) -> TrackResult | None:
        target, index = self.run.targets[number], head.index
        follower, choice, box = head.followers.get(number), target.plan.tracker_at(index), target.starts.get(index)
        result = follower.follow(scene) if follower else None
        if box is None and (follower is None or follower.choice != choice):
            # A new tracker takes over only a target that is in sight. Until then the old one goes on seeking it.
            lead = result or self._compared_result(target, index, others)
            box = lead.box if lead and lead.state is State.TRACKING else None
        if box:
            head.followers[number], result = begin(choice, scene, box)
        return result

    def _admits_arrivals(self, index: int) -> bool:
        return self.auto_tracker is not None

    def _review(self, head: Head, results: dict[int, TrackResult], scene: Scene) -> tuple[Annotation, ...]:
        """Start, refit and end the targets that go by themselves, in `results` too."""
        index, targets = head.index, self.run.targets
        started = {n: result for n, result in results.items() if targets[n].plan.is_automatic}
        if not (started or self.auto_tracker):
            return ()
        others = (
            results.get(n) or t.shown_at(index) for n, t in targets.items() if not (n in started or t.is_comparison)
        )
        news, made = head.arrivals.review(scene, started, filter(None, others)), list[Annotation]()
        if gone := tuple(number for number in news.gone if targets[number].plan.end is None):
            made.append(Removed(gone, index))
            self._adopt(made[-1])
            for number in [n for n in results if n not in self.run.targets or self.run.targets[n].has_ended(index)]:
                del results[number], head.followers[number]
        if self.auto_tracker and self._admits_arrivals(index):
            for known, box in (*news.refitted.items(), *((None, box) for box in news.arrived)):
                with suppress(TrackerError):  # Too little of it is in the picture yet.
                    follower, result = begin(self.auto_tracker, scene, box)
                    if numbered := known or self.new_number(index):
                        made.append(Drawn(numbered, index, box, self.auto_tracker, is_automatic=True))
                        self._adopt(made[-1])
                        head.followers[numbered], results[numbered] = follower, result
        return tuple(made)

    def _adopt(self, annotation: Annotation) -> None:
        """One of the engine's own, which changes nothing that has been computed."""
        before = self.run.annotations.plans
        self._use(self.run.annotations.after(annotation), {})
        for number, target in self.run.targets.items() if self.keeps_ended else ():
            if target.plan is not before.get(number) and target.computed_from == 0:
                self._put(number, replace(target, starts=target.plan.boxes))

    def _use(self, annotations: Annotations, kept: Kept) -> None:
        plans = {number: plan for number, plan in annotations.plans.items() if self.keeps_ended or plan.end is None}
        targets = {number: self._with_plan(number, plan, kept) for number, plan in plans.items()}
        self.run = replace(self.run, annotations=replace(annotations, plans=plans), targets=targets)

    def _compared_result(self, target: Target, index: int, results: Mapping[int, TrackResult]) -> TrackResult | None:
        other = self.run.targets.get(number := target.plan.compared_with or 0)
        is_due = not target.failure and index >= max(min(target.plan.trackers, default=0), target.computed_from or 0)
        return results.get(number) or other.history.at(index) if other and is_due else None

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
        """Whether the head is on this pair, and has had its lead-in or has trackers to go on with."""
        head = self._head
        is_there = head and self._scene and self._scene[0].index == head.index == pair.index
        return bool(head and is_there and (head.followers or head.first <= self._lead_in(pair.index)))

    def _lead_in(self, index: int) -> int:
        timeline = self.run.timeline
        return min(timeline.index_at(timeline.time_at(index) - LEAD_IN_S), index)

    def _fork(self, pair: Pair) -> tuple[SceneReader, Scene]:
        """A reader of its own, brought up to a pair that the head has passed or not reached."""
        if not (self._forked and self._forked[0] is pair):
            first = self._lead_in(pair.index)
            earliest = max(first - CHECKPOINT_STEP, self.run.timeline.span[0] - 1)
            near = [at for at, head in self._checkpoints.items() if earliest <= at < pair.index and head.first <= first]
            reader = deepcopy(self._checkpoints[max(near)].reader) if near else SceneReader()
            for index in range(max(near) + 1 if near else first, pair.index):
                self._read(reader, self.pair(index))
            self._forked = pair, reader, self._read(reader, pair)
        return self._forked[1:]
