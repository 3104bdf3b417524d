"""Scoring boxes against truth, by each benchmark's own rules.

Boxes are (frames, 4) as x, y, w, h. Truths are (1 or 2, frames, 4): NaN where unlabelled, zeros where absent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def overlaps(boxes: Floats, truths: Floats) -> Floats:
    """Per frame, the best intersection over union with any truth; NaN where there is no label or no box."""
    near = np.maximum(boxes[..., :2], truths[..., :2])
    far = np.minimum(boxes[..., :2] + boxes[..., 2:], truths[..., :2] + truths[..., 2:])
    common = np.clip(far - near, 0, None).prod(axis=-1)
    union = boxes[..., 2:].prod(axis=-1) + truths[..., 2:].prod(axis=-1) - common
    return np.asarray(np.fmax.reduce(np.minimum(common / np.maximum(union, 1e-12), 1)))


def centres(boxes: Floats) -> Floats:
    return boxes[..., :2] + boxes[..., 2:] / 2


def centre_errors(boxes: Floats, truths: Floats) -> Floats:
    """Per frame, the least distance in pixels to the centre of any truth that is present; else NaN."""
    distances = np.linalg.norm(centres(boxes) - centres(truths), axis=-1)
    return np.asarray(np.fmin.reduce(np.where(truths[..., 2] > 0, distances, np.nan)))


@dataclass(frozen=True)
class Score:
    """`precision` and `success` are percentages; the curves are shares of frames at each threshold."""

    precision: float
    success: float
    precision_curve: Floats
    success_curve: Floats
    frames: int


@dataclass(frozen=True)
class Protocol:
    name: str
    summary: str
    distance: float = 20  # The threshold, in pixels, that precision is quoted at.
    farthest: float = 50
    strictly_nearer: bool = False
    overlap_steps: int = 21
    trapezoid: bool = False
    pooled: bool = False  # Every frame weighs the same, not every sequence.
    absent: Literal["skipped", "missed", "as LasHeR"] = "missed"

    @property
    def distances(self) -> Floats:
        return np.linspace(0, self.farthest, 51)

    @property
    def overlaps(self) -> Floats:
        return np.linspace(0, 1, self.overlap_steps)

    def score(self, boxes: Floats, truths: Floats) -> Score:
        """One sequence. A frame with a label but no box is a miss."""
        if self.absent == "as LasHeR":
            error, overlap = _as_lasher(boxes, truths[:1])
        else:
            error, overlap = centre_errors(boxes, truths), overlaps(boxes, truths)
        widths = truths[..., 2]
        counted = (widths > 0 if self.absent == "skipped" else ~np.isnan(widths)).any(axis=0)
        nearer = np.less if self.strictly_nearer else np.less_equal
        precision_curve = nearer(error[counted, None], self.distances).mean(axis=0)
        success_curve = (overlap[counted, None] > self.overlaps).mean(axis=0)
        return self._from_curves(precision_curve, success_curve, int(counted.sum()))

    def combine(self, scores: Sequence[Score]) -> Score:
        frames = [score.frames for score in scores]
        weights = frames if self.pooled else None
        return self._from_curves(
            np.average([score.precision_curve for score in scores], axis=0, weights=weights),
            np.average([score.success_curve for score in scores], axis=0, weights=weights),
            sum(frames),
        )

    def _from_curves(self, precision_curve: Floats, success_curve: Floats, frames: int) -> Score:
        precision = np.interp(self.distance, self.distances, precision_curve)
        success = np.trapezoid(success_curve, self.overlaps) if self.trapezoid else success_curve.mean()
        return Score(100 * float(precision), 100 * float(success), precision_curve, success_curve, frames)


def _as_lasher(boxes: Floats, truths: Floats) -> tuple[Floats, Floats]:
    """The LasHeR toolkit's rules, kept so that scores compare with published ones.

    The first box is the truth and an empty box repeats the one before. A frame whose label has any number at or
    below 0 counts for precision and against success.
    """
    boxes = np.vstack([truths[0, :1], boxes[1:]])
    boxes = boxes[np.maximum.accumulate(np.where((boxes[:, 2:] > 0).all(axis=1), np.arange(len(boxes)), 0))]
    hidden = (truths[0] <= 0).any(axis=1)
    return np.where(hidden, 0, centre_errors(boxes, truths)), np.where(hidden, 0, overlaps(boxes, truths))


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            "GTOT",
            "best of two truths, frames pooled, precision under 5 px, success as the area under the curve",
            distance=5,
            farthest=25,
            strictly_nearer=True,
            overlap_steps=51,
            trapezoid=True,
            pooled=True,
        ),
        Protocol("RGBT234", "best of two truths, mean of sequences, precision at 20 px, success over 21 thresholds"),
        Protocol(
            "LasHeR",
            "one truth, mean of sequences, precision at 20 px, success over 21 thresholds",
            absent="as LasHeR",
        ),
        Protocol("VTUAV", "as RGBT234, on every tenth frame", absent="skipped"),
        Protocol(
            "plain",
            "frames with the target in view, mean of targets, precision at 20 px, success as the area under the curve",
            overlap_steps=51,
            trapezoid=True,
            absent="skipped",
        ),
    )
}
