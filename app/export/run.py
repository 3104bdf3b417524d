"""A run as the exports see it: its targets, and what happened to the cameras."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from duotrack.capture.files.clip import Clip, Event
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.pipeline.engine import Engine, Step
from duotrack.pipeline.spoiling import Spoiler
from duotrack.pipeline.target import Target
from tracker_core import TRACKERS

_EVERYTHING = 1 << 62


@dataclass(frozen=True)
class Run:
    engine: Engine
    selected: int = 1  # The target whose weights are plotted.

    @classmethod
    def copied_from(cls, engine: Engine, selected: int) -> Self:
        """The results so far, safe to read on one thread while tracking goes on in another."""
        copy = Engine(engine.source, engine.calibration)
        copy.spoil_changes = engine.spoil_changes
        copy.targets = {
            number: replace(target, history=target.history.copy_before(_EVERYTHING))
            for number, target in engine.targets.items()
        }
        return cls(copy, selected)

    @property
    def cameras(self) -> list[Role]:
        return [role for role in Role if self.engine.source.has(role)]

    @property
    def target(self) -> Target | None:
        return self.engine.targets.get(self.selected)

    @property
    def title(self) -> str:
        if (target := self.target) is None:
            return "No target"
        return f"{target.name}  ·  {TRACKERS[target.choice.name].title}" if target.starts else target.name

    @property
    def tracked(self) -> range:
        """From the first pair with a result to the last."""
        histories = [target.history for target in self.engine.targets.values()]
        firsts = [index for history in histories if (index := history.first_from(0)) is not None]
        lasts = [index for history in histories if (index := history.last_before(_EVERYTHING)) is not None]
        return range(min(firsts, default=0), max(lasts, default=-1) + 1)

    @property
    def marks(self) -> list[Event]:
        """The footage's own events, and each stretch in which a camera was spoiled."""
        source = self.engine.source
        marks = list(source.events) if isinstance(source, Clip) else []
        since_s: dict[str, float] = {}
        for change in self.engine.spoil_changes:
            names = [f"{Role(each.camera).label.capitalize()} {each.fault}" for each in change.spoils if each.amount]
            marks += [Event(name, start_s, change.time_s) for name, start_s in since_s.items() if name not in names]
            since_s = {name: since_s.get(name, change.time_s) for name in names}
        return marks + [Event(name, start_s, math.inf) for name, start_s in since_s.items()]

    @property
    def clip(self) -> Clip:
        if not isinstance(self.engine.source, Clip):
            raise UserError("Live cameras cannot be exported as they run. Record them, then open the recording.")
        return self.engine.source

    def steps(self, frames: range) -> Iterator[Step]:
        """The pairs as they were shown, with the results already computed."""
        spoiler = Spoiler()
        for index in frames:
            pair = spoiler.apply(self.clip.pair(index), self.engine.spoils_at(index))
            results = {number: target.history.at(index) for number, target in self.engine.targets.items()}
            yield Step(pair, self.engine.alignment(pair), {number: each for number, each in results.items() if each})
