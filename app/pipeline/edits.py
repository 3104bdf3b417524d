"""What a user can change about the targets, and undoing it. Runs on the session's thread."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from duotrack.pipeline.engine import Engine, SpoilChange
from duotrack.pipeline.target import MAX_NAME, Start, Target, TrackerChoice
from tracker_core import Box

_UNDO_DEPTH = 20
_MAX_SPOIL_CHANGES = 5000


class Edits:
    """An edit replaces a target with a changed copy, so undoing is putting the earlier targets back."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._earlier: deque[dict[int, Target]] = deque(maxlen=_UNDO_DEPTH)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @contextmanager
    def undoable(self) -> Iterator[None]:
        before = self._engine.targets
        try:
            yield
        finally:
            if self._engine.targets is not before:
                self._earlier.append(before)

    def undo(self) -> None:
        if self._earlier:
            self._engine.targets = self._earlier.pop()

    def _versions(self) -> Iterable[tuple[int, Target]]:
        """Every target that there is, or that undoing could bring back."""
        sets = (self._engine.targets, *self._earlier)
        return {id(target): (number, target) for targets in sets for number, target in targets.items()}.values()

    def rivals(self, number: int) -> list[int]:
        return [other for other, target in self._engine.targets.items() if target.rival_of == number]

    def rename(self, number: int, name: str) -> None:
        for other, target in self._versions():
            if other == number:
                target.name = " ".join(name.split())[:MAX_NAME] or Target.numbered(number).name

    def remove(self, numbers: list[int]) -> None:
        targets = self._engine.targets
        kept = {n: target for n, target in targets.items() if n not in numbers and target.rival_of not in numbers}
        if len(kept) < len(targets):
            self._engine.targets = kept

    def rewind(self, index: int) -> None:
        self._engine.forget_scene()
        for _, target in self._versions():
            target.rewind(index)

    def spoil(self, change: SpoilChange) -> None:
        earlier = [each for each in self._engine.spoil_changes if each.frame < change.frame]
        is_change = change.spoils != (earlier[-1].spoils if earlier else ())
        self._engine.spoil_changes = (*earlier, *[change] * is_change)[-_MAX_SPOIL_CHANGES:]

    def change_tracker(self, choice: TrackerChoice, index: int, *, live: bool) -> None:
        """Each target's new tracker takes over the box that it last had a sure hold on, up to this pair."""
        targets = dict(self._engine.targets)
        for number, target in targets.items():
            has_ended = not target.starts and target.history.first_from(index) is None  # In a recording.
            if target.rival_of is None and not has_ended and (handover := _handover(target, index, live=live)):
                at, box = handover
                targets[number] = target.restarted(at, Start(box, choice))
                targets[number].starts |= {i: Start(s.box, choice) for i, s in target.starts.items() if i > at}
        if targets:
            self._engine.targets = targets

    def compare(self, number: int, rival: int, name: str, choice: TrackerChoice, index: int, reach: int) -> None:
        """Add a second tracker, from the drawn box if that is at most `reach` pairs back, else from here."""
        if (target := self._engine.targets.get(number)) is None:
            return
        self._engine.check_room()
        starts = {at: Start(start.box, choice) for at, start in target.starts.items() if reach and at >= index - reach}
        if min(starts, default=index + 1) > index and (handover := _handover(target, index, live=not reach)):
            starts[handover[0]] = Start(handover[1], choice)
        if starts:
            made = replace(Target.numbered(rival), name=name, choice=choice, starts=starts, rival_of=number)
            self.remove(self.rivals(number))
            self._engine.targets = {**self._engine.targets, rival: made}


def _handover(target: Target, index: int, *, live: bool) -> tuple[int, Box] | None:
    at = target.history.last_before(index + 1, tracking=not live)
    if at is not None and (result := target.history.at(at)):
        return at + live, result.box
    return min(((at, start.box) for at, start in target.starts.items()), default=None)
