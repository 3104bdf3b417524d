"""A tracker's results as the labels of a data set."""

from dataclasses import dataclass

from duotrack.pipeline.target import Targets
from tracker_core import Box, State


@dataclass(frozen=True)
class Labels:
    """One target's boxes, by pair. Where the tracker was not sure of its target, there is none."""

    name: str
    tracker: str | None
    boxes: dict[int, Box]


def labels_of(targets: Targets, frames: range) -> dict[int, Labels]:
    """By number, for the targets that have results there. A comparison is not another target."""
    labels = {}
    for number, target in targets.items():
        results = {index: target.history.at(index) for index in target.history.indices() if index in frames}
        if results and not target.is_comparison:
            boxes = {index: each.box for index, each in results.items() if each and each.state is State.TRACKING}
            labels[number] = Labels(target.name, target.tracker_name(frames[-1]), boxes)
    return labels
