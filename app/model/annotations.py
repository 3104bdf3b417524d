"""What the user did, as data. Results are derived from it.

`Annotations.after` is the one reader: editing, undoing, reopening, labels and exports all go through it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from duotrack.model.choice import TrackerChoice
from duotrack.model.spoils import Spoil
from tracker_core import Box

MAX_NAME = 40
_MAX_SPOIL_CHANGES = 5000


def default_name(number: int) -> str:
    return f"Target {number}"


@dataclass(frozen=True)
class Plan:
    """All that has been said about one target."""

    name: str
    boxes: Mapping[int, Box] = field(default_factory=dict)  # By the frame that each was drawn on.
    trackers: Mapping[int, TrackerChoice] = field(default_factory=dict)  # By the frame from which each is wanted.
    compared_with: int | None = None  # For a second tracker, the target whose boxes it shares.
    end: int | None = None  # The first frame without it.
    is_automatic: bool = False  # It started by itself and ends by itself, unless the user draws it again.

    def tracker_at(self, frame: int) -> TrackerChoice:
        since = max((at for at in self.trackers if at <= frame), default=min(self.trackers, default=None))
        return TrackerChoice() if since is None else self.trackers[since]

    def using(self, tracker: TrackerChoice, frame: int) -> Self:
        return replace(self, trackers={at: each for at, each in self.trackers.items() if at < frame} | {frame: tracker})

    def first_difference(self, other: Self) -> int | None:
        """The first frame on which the two could give different results."""
        frames = [at for at in {*self.boxes, *other.boxes} if self.boxes.get(at) != other.boxes.get(at)]
        frames += [at for at in {*self.trackers, *other.trackers} if self.trackers.get(at) != other.trackers.get(at)]
        frames += [end for end in (self.end, other.end) if end is not None and self.end != other.end]
        return min(frames, default=None)

    def renumbered(self, place: Callable[[int], int]) -> Self:
        boxes = {place(at): box for at, box in self.boxes.items()}
        trackers = {place(at): each for at, each in sorted(self.trackers.items())}
        return replace(self, boxes=boxes, trackers=trackers, end=None if self.end is None else place(self.end))


Changes = Mapping[int, Plan | None]  # By target number. None takes a target away, as if it had never been.


@dataclass(frozen=True)
class Drawn:
    target: int
    frame: int
    box: Box
    tracker: TrackerChoice
    is_automatic: bool = False
    kind: Literal["drawn"] = "drawn"


@dataclass(frozen=True)
class Named:
    target: int
    name: str
    kind: Literal["named"] = "named"


@dataclass(frozen=True)
class Removed:
    targets: tuple[int, ...]
    frame: int | None = None  # With a frame they end there, and their past stands.
    kind: Literal["removed"] = "removed"


@dataclass(frozen=True)
class Compared:
    """A second tracker on a target, in place of any that it had."""

    target: int
    compared_with: int
    name: str
    frame: int
    tracker: TrackerChoice
    kind: Literal["compared"] = "compared"


@dataclass(frozen=True)
class Retuned:
    """Another tracker, or other settings, for every target."""

    frame: int
    tracker: TrackerChoice
    kind: Literal["retuned"] = "retuned"


@dataclass(frozen=True)
class Restored:
    """Plans put back by undoing, or as they stood when a file was begun."""

    plans: Changes
    kind: Literal["restored"] = "restored"


@dataclass(frozen=True)
class Spoiled:
    """In force from this frame on, in place of any later ones."""

    frame: int
    time_s: float
    spoils: tuple[Spoil, ...]
    kind: Literal["spoiled"] = "spoiled"


Annotation = Drawn | Named | Removed | Compared | Retuned | Restored | Spoiled


def targets_of(annotation: Annotation) -> Iterable[int]:
    """Those that it names."""
    match annotation:
        case Drawn(number) | Named(number) | Compared(compared_with=number):
            return (number,)
        case Removed(numbers):
            return numbers
        case Restored(plans):
            return plans.keys()
    return ()


@dataclass(frozen=True)
class Annotations:
    plans: Mapping[int, Plan] = field(default_factory=dict)
    spoils: tuple[Spoiled, ...] = ()

    def after(self, annotation: Annotation) -> Self:
        if isinstance(annotation, Spoiled):
            earlier = [each for each in self.spoils if each.frame < annotation.frame]
            is_change = annotation.spoils != (earlier[-1].spoils if earlier else ())
            return replace(self, spoils=(*earlier, *[annotation] * is_change)[-_MAX_SPOIL_CHANGES:])
        plans = {**self.plans, **self._changes(annotation)}
        return replace(self, plans={number: plan for number, plan in sorted(plans.items()) if plan})

    def spoils_at(self, frame: int) -> tuple[Spoil, ...]:
        at = bisect_right(self.spoils, frame, key=lambda change: change.frame)
        return self.spoils[at - 1].spoils if at else ()

    def comparisons_of(self, number: int) -> list[int]:
        return [other for other, plan in self.plans.items() if plan.compared_with == number]

    def _changes(self, annotation: Annotation) -> Changes:
        plans = self.plans
        match annotation:
            case Drawn(number, frame, box, tracker, is_automatic):
                plan = plans.get(number, Plan(default_name(number))).using(tracker, frame)
                if plan.is_automatic:  # What it did by itself from here on gives way.
                    plan = replace(plan, boxes={at: each for at, each in plan.boxes.items() if at < frame}, end=None)
                drawn = {number: replace(plan, is_automatic=is_automatic)}
                drawn |= {other: plans[other] for other in self.comparisons_of(number)}
                return {
                    n: replace(p, boxes={**p.boxes, frame: box}, end=p.end if (p.end or 0) > frame else None)
                    for n, p in drawn.items()
                }
            case Named(number, name) if number in plans:
                return {number: replace(plans[number], name=" ".join(name.split())[:MAX_NAME] or default_name(number))}
            case Removed(numbers, frame):
                gone = [n for n, plan in plans.items() if n in numbers or plan.compared_with in numbers]
                return {n: None if frame is None else replace(plans[n], end=frame) for n in gone}
            case Compared(number, other, name, frame, tracker) if other in plans:
                boxes = {at: box for at, box in plans[other].boxes.items() if at >= frame}
                second = Plan(name, boxes, {frame: tracker}, other, plans[other].end)
                return {**dict.fromkeys(self.comparisons_of(other)), number: second}
            case Retuned(frame, tracker):
                return {n: plan.using(tracker, frame) for n, plan in plans.items() if plan.compared_with is None}
            case Restored(restored):
                return restored
        return {}
