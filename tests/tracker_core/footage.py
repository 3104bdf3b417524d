"""Labelled clips in memory, and their success scores."""

from dataclasses import dataclass

import numpy as np

from duotrack.capture.files.opening import open_sequence
from duotrack.evaluation.dataset import load_dataset
from tests.tracker_core.scenes import run
from tracker_core import Box
from tracker_core.metrics import PROTOCOLS

STARTS = (0, 0.25, 0.5)  # Several runs of each clip steady the score of so few.


@dataclass
class Track:
    name: str
    pairs: list
    truths: np.ndarray

    def reversed(self):
        return Track(self.name, self.pairs[::-1], self.truths[:, ::-1])

    def starting_at(self, share):
        """From the labelled frame that lies this far through the labels, to the last."""
        labelled = np.flatnonzero(self.truths[0, :, 2] > 0)
        span = slice(labelled[int(share * len(labelled))], labelled[-1] + 1)
        return Track(self.name, self.pairs[span], self.truths[:, span])

    @property
    def first_box(self):
        return Box(*self.truths[0, 0].tolist())

    def success(self, name, **settings):
        return self.score(run(name, self.pairs, self.first_box, **settings)[1:])

    def score(self, results):
        """The success of results for every frame after the first."""
        boxes = np.array([tuple(result.box) for result in results])
        return PROTOCOLS["plain"].score(boxes, self.truths[:, 1:]).success


def tracks(folder):
    for case in load_dataset(folder).cases:
        with open_sequence(case.sequence) as clip:
            pairs = [[c.frame(index).image if c else None for c in clip.channels] for index in range(case.frames)]
        yield Track(case.name, pairs, case.truths)
