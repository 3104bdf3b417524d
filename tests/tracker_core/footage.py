"""Labelled clips in memory, and their success scores."""

from dataclasses import dataclass

import numpy as np

from duotrack.capture.files.opening import open_sequence
from duotrack.evaluation.dataset import load_dataset
from tests.tracker_core.scenes import run
from tracker_core import Box
from tracker_core.metrics import PROTOCOLS, overlaps

STARTS = (0, 0.25, 0.5)  # Several runs of each clip steady the score of so few.


@dataclass
class Track:
    name: str
    pairs: list
    truths: np.ndarray
    fps: float

    def reversed(self):
        return Track(self.name, self.pairs[::-1], self.truths[:, ::-1], self.fps)

    def starting_at(self, share):
        """From the labelled frame that lies this far through the labels, to the last."""
        shown, labelled = (np.flatnonzero(each) for each in (self.truths[0, :, 2] > 0, self.truths[0, :, 2] >= 0))
        span = slice(shown[int(share * len(shown))], labelled[-1] + 1)
        return Track(self.name, self.pairs[span], self.truths[:, span], self.fps)

    @property
    def first_box(self):
        return Box(*self.truths[0, 0].tolist())

    def success(self, name, **settings):
        return self.score(run(name, self.pairs, self.first_box, **settings)[1:])

    def score(self, results):
        """The success of results for every frame after the first."""
        boxes = np.array([tuple(result.box) for result in results])
        return PROTOCOLS["plain"].score(boxes, self.truths[:, 1:]).success

    def honesty(self, results):
        """Of labelled frames, the % silently wrong, and the % needlessly doubted."""
        boxes, truths = np.array([tuple(result.box) for result in results]), self.truths[:, 1:]
        overlap = np.where(truths[0, :, 2] > 0, np.nan_to_num(overlaps(boxes, truths)), 0)
        claimed, labelled = np.array([result.state == "tracking" for result in results]), truths[0, :, 2] >= 0
        return [100 * np.mean(each[labelled]) for each in ((overlap < 0.1) & claimed, (overlap > 0.5) & ~claimed)]


def tracks(folder):
    for case in load_dataset(folder).cases:
        with open_sequence(case.sequence) as clip:
            pairs = [[c.frame(index).image if c else None for c in clip.channels] for index in range(case.frames)]
            fps = 1 / float(np.median(np.diff(clip.times)))
        yield Track(case.name, pairs, case.truths, fps)
