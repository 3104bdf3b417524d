"""Following cameras: always the newest pair, and what is past stays as it was."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from duotrack.model.annotations import Annotations, Drawn
from duotrack.model.clock import now_s
from duotrack.model.frames import Pair
from duotrack.pipeline.engine import CHECKPOINT_STEP, Engine, Kept
from duotrack.pipeline.head import Head
from duotrack.pipeline.step import Step

_CATCH_UP_SPEED = 2.0  # At least this many times real time, skipping pairs if the tracker is too slow for that.


class LiveEngine(Engine):
    """Its checkpoints hold the scene alone, for a box that is drawn on a picture of some seconds ago."""

    def due(self, cursor: int, *, playing: bool = False) -> int | None:
        span = self.run.timeline.span
        return span[-1] if span and (self._head is None or span[-1] > self._head.index) else None

    def change_from(self, cursor: int) -> int:
        return (self._head.index if self._head else cursor) + 1

    def reach(self, cursor: int) -> int:
        return self.change_from(cursor)

    def step(self, index: int) -> Step:
        step = super().step(index)
        assert self._head
        if index >= max(self._checkpoints, default=-CHECKPOINT_STEP) + CHECKPOINT_STEP:
            oldest = self.run.timeline.span[0] - 1
            self._checkpoints = {at: each for at, each in self._checkpoints.items() if at >= oldest}
            self._checkpoints[index] = Head(self._head.first, index, deepcopy(self._head.reader))
        return step

    def revise(self, annotations: Annotations, kept: Kept) -> None:
        before = self.run.targets
        self._use(annotations, kept)
        for number, (target, follower) in kept.items():
            is_back = number not in before or before[number].plan.boxes != target.plan.boxes
            if self._head and follower and is_back and number in self.run.targets:
                self._put(number, replace(self.run.targets[number], failure=None))
                self._head.followers[number] = follower

    def draw(self, annotations: Annotations, drawn: Drawn, pair: Pair) -> list[Step]:
        """The new trackers go alone from that pair to the head, and there join the others."""
        steps = [] if self._head and self._head.index >= pair.index else [self.step(self.run.timeline.span[-1])]
        assert self._head
        reader, scene = (None, self.scene_at(pair)) if self._is_head(pair) else self._fork(pair)
        begun, self._forked = self._begin_all(annotations, drawn, scene), None
        caught_up = [(pair, {number: result for number, (_, result) in begun.items()})]
        for later in self._catching_up(pair, self._head.index):
            assert reader
            scene = self._read(reader, later)
            caught_up.append((later, {number: each.follow(scene) for number, (each, _) in begun.items()}))
        self.revise(annotations, {})
        if reader and self._head.followers.keys() <= begun.keys() and caught_up[-1][0].index == self._head.index:
            self._head.reader, self._scene = reader, (caught_up[-1][0], scene)  # This one knows the new target's past.
        for number, (follower, _) in begun.items():
            self._put(number, replace(self.run.targets[number], failure=None))
            self.run.targets[number].history.truncate(pair.index)
            self._head.followers[number] = follower
        return steps + [self._note(*each) for each in caught_up]

    def _catching_up(self, pair: Pair, last: int) -> Iterator[Pair]:
        timeline, spent_s = self.run.timeline, 0.0
        while pair.index < last:
            due = timeline.index_at(pair.time_s + _CATCH_UP_SPEED * spent_s)
            began_s = now_s()
            if (pair := self.pair(min(max(due, pair.index + 1), last))).index > last:
                return  # The cameras have forgotten even the head's pair.
            yield pair
            spent_s = now_s() - began_s
