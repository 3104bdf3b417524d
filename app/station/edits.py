"""What a user can change about the targets, turned into annotations, and undoing it."""

from collections import deque
from collections.abc import Callable, Iterable

from duotrack.model.annotations import Annotation, Compared, Drawn, Removed, Restored, Retuned, Spoiled
from duotrack.model.choice import TrackerChoice
from duotrack.model.errors import UserError
from duotrack.model.frames import Pair
from duotrack.model.spoils import Spoil
from duotrack.pipeline.engine import MAX_TARGETS, Engine, Kept
from duotrack.pipeline.step import Step
from tracker_core import Box

_UNDO_DEPTH = 20


class Edits:
    """For the station's thread. `save` is given each annotation that has taken effect, with its first results."""

    def __init__(self, engine: Engine, save: Callable[[Annotation, list[Step]], None]) -> None:
        self._engine, self._save = engine, save
        self._earlier: deque[tuple[Restored, Kept]] = deque(maxlen=_UNDO_DEPTH)
        self._selected = 0

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def selected(self) -> int:
        """The one chosen, or the newest that the user started once that has gone."""
        targets = self._engine.run.targets
        if self._selected not in targets:
            self._selected = max(
                (number for number, each in targets.items() if not (each.is_comparison or each.plan.is_automatic)),
                default=0,
            )
        return self._selected

    @property
    def primary(self) -> int:
        target = self._engine.run.targets.get(self.selected)
        return (target and target.plan.compared_with) or self.selected

    def select(self, number: int) -> None:
        self._selected = number

    def select_next(self, by: int, numbers: list[int]) -> None:
        if numbers:
            at = numbers.index(self.selected) + by if self.selected in numbers else 0
            self._selected = numbers[at % len(numbers)]

    def draw(self, box: Box, pair: Pair, tracker: TrackerChoice, *, as_new: bool) -> None:
        target = self._engine.run.targets.get(self.primary)
        is_new = as_new or target is None or (target.plan.is_automatic and not target.history.at(pair.index))
        number = self._new_number(pair.index) if is_new else self.primary
        self.apply(Drawn(number, pair.index, box, tracker), pair)
        self._selected = number

    def remove(self, numbers: Iterable[int], cursor: int) -> None:
        """A live target ends, and its past stands. In a clip it goes altogether."""
        is_live = self._engine.run.timeline.is_growing
        self.apply(Removed(tuple(numbers), self._engine.change_from(cursor) if is_live else None))

    def retune(self, tracker: TrackerChoice, cursor: int) -> None:
        self._engine.auto_tracker = tracker if self._engine.auto_tracker else None
        self.apply(Retuned(self._engine.change_from(cursor), tracker))

    def compare(self, name: str, tracker: TrackerChoice | None, cursor: int) -> None:
        """Give the selected target a second tracker, from a drawn box if one is within reach. None takes it away."""
        engine = self._engine
        if (target := engine.run.targets.get(self.primary)) is None:
            raise UserError("Draw a box first: the second tracker starts from it.")
        if tracker is None:
            self.remove(engine.run.annotations.comparisons_of(self.primary), cursor)
        else:
            first = min([engine.change_from(cursor), *(at for at in target.starts if at >= engine.reach(cursor))])
            self.apply(Compared(self._new_number(cursor), self.primary, name, first, tracker))

    def spoil(self, spoils: tuple[Spoil, ...], index: int) -> None:
        timeline = self._engine.run.timeline
        if timeline.span:
            self.apply(Spoiled(index, timeline.time_at(min(index, timeline.span[-1])), spoils))

    def undo(self) -> None:
        if self._earlier:
            restored, kept = self._earlier.pop()
            self._engine.revise(self._engine.run.annotations.after(restored), kept)
            self._save(restored, [])

    def apply(self, annotation: Annotation, pair: Pair | None = None) -> None:
        """`pair` is the one that a box was drawn on."""
        engine, before = self._engine, self._engine.run.annotations
        if (after := before.after(annotation)) == before and pair is None:
            return
        touched = [n for n in {*before.plans, *after.plans} if before.plans.get(n) is not after.plans.get(n)]
        earlier = Restored({number: before.plans.get(number) for number in touched}), engine.keep(touched)
        steps = []
        if isinstance(annotation, Drawn) and pair:
            steps = engine.draw(after, annotation, pair)
        else:
            engine.revise(after, {})
        if touched:
            self._earlier.append(earlier)
        self._save(annotation, steps)

    def _new_number(self, index: int) -> int:
        if (number := self._engine.new_number(index)) is None:
            raise UserError(f"At most {MAX_TARGETS} targets can be tracked at once.")
        return number
