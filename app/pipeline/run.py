"""Footage with its annotations and results: all that is needed to show any pair again."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from calibration import Calibration
from duotrack.capture.timeline import Timeline
from duotrack.model.annotations import Annotations
from duotrack.model.frames import Pair
from duotrack.pipeline.alignment import Alignment, align
from duotrack.pipeline.spoiling import Spoiler
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Targets

LAST = 1 << 62  # Later than any pair.


@dataclass(frozen=True)
class Run:
    timeline: Timeline
    calibration: Calibration | None = None  # Overrides the footage's own.
    annotations: Annotations = field(default_factory=Annotations)
    targets: Targets = field(default_factory=dict)

    def copied(self) -> Self:
        """With histories that stay as they are now, while tracking goes on."""
        return replace(
            self, targets={n: replace(t, history=t.history.copy_before(LAST)) for n, t in self.targets.items()}
        )

    @property
    def tracked(self) -> range:
        """From the first pair with a result to the last."""
        histories = [target.history for target in self.targets.values()]
        firsts = [index for history in histories if (index := history.first_from(0)) is not None]
        lasts = [index for history in histories if (index := history.last_before(LAST)) is not None]
        return range(min(firsts, default=0), max(lasts, default=-1) + 1)

    def calibration_at(self, index: int) -> Calibration | None:
        return self.calibration or self.timeline.calibration_at(index)

    def alignment(self, pair: Pair) -> Alignment:
        return align(
            self.calibration_at(pair.index), self.timeline.geometries_of(pair), len(self.timeline.cameras) == 2
        )

    def pair(self, index: int, spoiler: Spoiler) -> Pair:
        return spoiler.apply(self.timeline.pair(index), self.annotations.spoils_at(index))

    def recall(self, pair: Pair) -> Step:
        """The results already computed for a pair that `pair` gave."""
        results = {n: result for n, target in self.targets.items() if (result := target.shown_at(pair.index))}
        return Step(pair, self.alignment(pair), self.annotations.spoils_at(pair.index), results)

    def steps(self, frames: range) -> Iterator[Step]:
        spoiler = Spoiler()
        return (self.recall(self.pair(index, spoiler)) for index in frames)
