"""Going through a clip. No pair is skipped, and an edit is worked in by going back to a checkpoint."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from calibration import Calibration
from duotrack.model.annotations import Annotations, Drawn, Plan
from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Pair
from duotrack.pipeline.engine import CHECKPOINT_STEP, Engine, Kept
from duotrack.pipeline.head import Head
from duotrack.pipeline.run import LAST, Run
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Target, Targets
from tracker_core import Box

MAX_CATCH_UP = 1500  # Pairs. After a longer jump ahead, a target waits where it was left.
_MAX_CHECKPOINTS = 16  # Of 2 to 5 MB for each target.

# What has been done on a pair, under the annotations as they are.
_NOTHING, _SCENE, _FOLLOWED = range(3)


class ReplayEngine(Engine):
    def __init__(self, run: Run, *, can_go_back: bool = True) -> None:
        super().__init__(run)
        self.keeps_ended = self._can_go_back = can_go_back
        self._done = np.zeros(len(run.timeline.span), np.int8)
        self._reviewed = np.zeros(len(self._done), bool)  # For arrivals, which are looked for once on each pair.
        self._admitted_from: list[int] = []  # Where that was last switched on.
        self._wanted = 0  # The pairs stepped on the way to this one only bring the head there.
        self._saved: Targets = {}
        self._recalibrated_from = LAST

    def show_saved(self, targets: Targets) -> None:
        """A recording's own results, each shown as it was until a change recomputes it."""
        self._saved, self._last_number = targets, max(targets, default=0)
        self.run = replace(self.run, annotations=Annotations({n: t.plan for n, t in targets.items()}), targets=targets)

    def change_from(self, cursor: int) -> int:
        return cursor

    def reach(self, cursor: int) -> int:
        return max(cursor - MAX_CATCH_UP, 0)

    def due(self, cursor: int, *, playing: bool = False) -> int | None:
        done = self._done
        if self.auto_tracker and done[cursor] and not self._reviewed[cursor]:
            self._forget_from(cursor)
        if done[cursor]:
            return None
        if self._head and self._head.index == cursor - 1 and cursor and done[cursor - 1]:
            self._wanted = cursor
            return cursor
        first = self.reach(cursor)
        near = done[(before := max(first - 1, 0)) : cursor + 1]
        left_off = before + 1 + np.flatnonzero((near[:-1] == _FOLLOWED) & (near[1:] == _NOTHING))
        origins = [*self._admitted_from, *(at for target in self.run.targets.values() for at in _origins(target))]
        wanted = min([cursor, *left_off[:1].tolist(), *(at for at in origins if first <= at < cursor and not done[at])])
        if self._head and self._head.index < wanted == self._wanted:
            return self._head.index + 1  # It is on its way.
        self._wanted, is_idle = wanted, not self.auto_tracker and cursor not in origins
        return self._resume(wanted, hurry=playing and is_idle and wanted == cursor)

    def _resume(self, wanted: int, *, hurry: bool) -> int:
        """Put the head at the nearest place from which it can get to `wanted`. Returns its next pair.

        In a hurry, a clip that is playing with nothing to track is not held up for a lead-in.
        """
        head = self._head
        if head is None or head.index != wanted - 1:
            unfollowed = np.flatnonzero(self._done[:wanted] != _FOLLOWED)
            began = int(unfollowed[-1]) + 1 if len(unfollowed) else 0  # No tracker runs into this pair.
            first = began if hurry and began == wanted else self._lead_in(began)
            usable = [
                each
                for each in (*filter(None, [head]), *self._checkpoints.values())
                if first - CHECKPOINT_STEP <= each.index < wanted
                and (each.index >= began or (each.first <= first and not each.followers))
            ]
            best = max(usable, key=lambda each: each.index, default=None)
            if head and head is not best and head.index >= 0 and self._done[head.index] == _FOLLOWED:
                self._keep_checkpoint(head)
            if head is None or head is not best:
                self._head, self._scene = deepcopy(best) or Head(first, first - 1), None
        assert self._head
        return self._head.index + 1

    def step(self, index: int) -> Step:
        step = super().step(index)
        assert self._head
        if index == self._wanted:
            self._mark(self._head)
            self._reviewed[index] |= self.auto_tracker is not None
        if self._can_go_back and index % CHECKPOINT_STEP == 0 and self._done[index] and index not in self._checkpoints:
            self._keep_checkpoint(deepcopy(self._head))
        return step

    def admit_arrivals(self, tracker: TrackerChoice | None, cursor: int) -> None:
        super().admit_arrivals(tracker, cursor)
        self._admitted_from = [cursor] if tracker else []
        if tracker and not self._reviewed[cursor]:
            self._forget_from(cursor)

    def _admits_arrivals(self, index: int) -> bool:
        return index == self._wanted and not self._reviewed[index]

    def _mark(self, head: Head) -> None:
        self._done[head.index] = _FOLLOWED if head.followers or self.auto_tracker else _SCENE
        if head.followers:  # Whatever was done further on was done without them.
            self._forget_from(head.index + 1)

    def _keep_checkpoint(self, head: Head) -> None:
        self._checkpoints[head.index] = head
        if len(self._checkpoints) > _MAX_CHECKPOINTS:
            # The gaps grow with age, since most changes are made near the present.
            kept = sorted(self._checkpoints)
            costs = {b: (c - a) / (kept[-1] - a) ** 0.5 for a, b, c in zip(kept, kept[1:], kept[2:], strict=False)}
            del self._checkpoints[min(costs, key=costs.__getitem__)]

    def _forget_from(self, index: int) -> None:
        self._done[index:], self._forked = _NOTHING, None
        self._checkpoints = {at: each for at, each in self._checkpoints.items() if at < index}
        if self._head and self._head.index >= index:
            self._head = self._scene = None

    def calibrate(self, calibration: Calibration | None, cursor: int) -> int:
        super().calibrate(calibration, cursor)
        first = cursor if self.reach(cursor) else 0  # From the start, unless the targets could not then catch up.
        self._recalibrated_from = min(self._recalibrated_from, first)
        self._revise(self.run.annotations, {}, first)
        return first

    def revise(self, annotations: Annotations, kept: Kept) -> None:
        differing = (
            ()
            if annotations.spoils is self.run.annotations.spoils
            else {*annotations.spoils} ^ {*self.run.annotations.spoils}
        )
        self._revise(annotations, kept, min((change.frame for change in differing), default=LAST))

    def draw(self, annotations: Annotations, drawn: Drawn, pair: Pair) -> list[Step]:
        head, scene = (self._head, self._scene) if self._is_head(pair) and self._done[pair.index] else (None, None)
        begun, self._forked = self._begin_all(annotations, drawn, self.scene_at(pair)), None
        self._revise(annotations, {}, LAST)
        self._forget_from(pair.index)  # Even where the very same box was drawn before.
        for number in begun:
            self.run.targets[number].history.truncate(pair.index)
        if head:  # It is there already, so there is no need to go back.
            head.followers |= {number: follower for number, (follower, _) in begun.items()}
            self._head, self._scene = head, scene
            self._mark(head)
        return [self._note(pair, {number: result for number, (_, result) in begun.items()})]

    def _revise(self, annotations: Annotations, kept: Kept, pictures_from: int) -> None:
        """`pictures_from` is the first pair that now looks different."""
        disturbed = min(self._recalibrated_from, *(change.frame for change in annotations.spoils[:1]), LAST)
        targets, forget = {}, pictures_from
        for number, plan in annotations.plans.items():
            before, target = self.run.targets.get(number), self._with_plan(number, plan, kept)
            if before and before.plan is plan and pictures_from == LAST:
                targets[number] = before
                continue
            changed = before.plan.first_difference(plan) if before else self._arrival(number, target)
            first = min(pictures_from, LAST if changed is None else changed)
            targets[number] = self._recomputed(number, target, first, disturbed) if first < LAST else target
            forget = min(forget, first)
        self.run = replace(self.run, annotations=annotations, targets=targets)
        self._forget_from(max(forget, 0))

    def _arrival(self, number: int, target: Target) -> int | None:
        """Where there is work to do for a target that is new, or back after being removed."""
        if target.computed_from is None:
            return None
        first, last = target.history.first_from(0), target.history.last_before(LAST)
        if first is None or last is None:
            return min((*target.plan.boxes, *target.plan.trackers), default=None)
        self._checkpoints = {
            at: each for at, each in self._checkpoints.items() if at < first or number in each.followers
        }
        if self._head and self._head.index >= first and number not in self._head.followers:
            self._head = self._scene = None
        return last + 1

    def _recomputed(self, number: int, target: Target, first: int, disturbed: int) -> Target:
        """The target without its results from `first` on, and with the places from which to get them again."""
        failure = target.failure if target.failure and target.failure[0] < first else None
        if (saved := self._saved.get(number)) is None:
            target.history.truncate(first)
            return replace(target, starts=target.plan.boxes, failure=failure)
        changed = saved.plan.first_difference(target.plan)
        own_until = max(min(disturbed, LAST if changed is None else changed), 0)
        if target.computed_from is not None and target.computed_from == own_until:
            target.history.truncate(max(first, own_until))
        else:
            target = replace(target, history=saved.history.copy_before(own_until))
        starts = _resumption(saved, target.plan, own_until)
        return replace(target, starts=starts, computed_from=None if own_until == LAST else own_until, failure=failure)


def _resumption(saved: Target, plan: Plan, index: int) -> dict[int, Box]:
    """The boxes drawn from `index` on, after the first one there that the recording's tracker was sure of."""
    starts = {at: box for at, box in plan.boxes.items() if at >= index}
    at = saved.history.first_from(index, tracking=True)
    if at is not None and at < min(starts, default=LAST) and (result := saved.history.at(at)):
        starts[at] = result.box
    return starts


def _origins(target: Target) -> list[int]:
    """The pairs on which its tracker may begin."""
    return [*target.starts, *(target.plan.trackers if target.is_comparison and target.computed_from == 0 else ())]
