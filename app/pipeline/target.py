"""One target: what has been said about it, and the results so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from duotrack.model.annotations import Plan
from duotrack.pipeline.history import History
from tracker_core import Box, TrackResult

_LONGEST_SKIP = 15  # Pairs.


@dataclass(frozen=True)
class Target:
    plan: Plan
    history: History = field(default_factory=History)  # The one part that goes on changing.
    starts: Mapping[int, Box] = field(default_factory=dict)  # Where a tracker is to begin, by pair.
    computed_from: int | None = 0  # Results before this are a recording's own; all of them, with None.
    failure: tuple[int, str] | None = None  # On which pair its tracker stopped, and why.

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def is_comparison(self) -> bool:
        return self.plan.compared_with is not None

    def has_ended(self, index: int) -> bool:
        return self.plan.end is not None and index >= self.plan.end

    def tracker_name(self, index: int) -> str | None:
        """None where a log does not say which it was."""
        return self.plan.tracker_at(index).name if self.plan.trackers or self.starts else None

    def shown_at(self, index: int) -> TrackResult | None:
        """A pair that a live tracker skipped keeps the box before it, which would otherwise flicker."""
        if self.has_ended(index) or (self.plan.is_automatic and index < min(self.plan.boxes, default=index)):
            return None
        if result := self.history.at(index):
            return result
        before, after = self.history.last_before(index), self.history.first_from(index)
        return None if before is None or after is None or after - before > _LONGEST_SKIP else self.history.at(before)


Targets = Mapping[int, Target]
