"""A tracker's results as the labels of a data set."""

from dataclasses import dataclass, field
from pathlib import Path

from duotrack.export.run import Run
from duotrack.storage.logs.events import NAMES_FILE, read_names
from duotrack.storage.logs.track_log import read_track_log
from tracker_core import Box, State, TrackResult


@dataclass
class Labels:
    """One target's boxes, by pair. Where the tracker was not sure of its target, there is none."""

    name: str
    tracker: str | None = None
    boxes: dict[int, Box] = field(default_factory=dict)

    def take(self, index: int, result: TrackResult | None) -> None:
        if result and result.state is State.TRACKING:
            self.boxes[index] = result.box
        else:
            self.boxes.pop(index, None)


def labels_of_run(run: Run, frames: range) -> dict[int, Labels]:
    """By target number. A second tracker on the same box is not another target."""
    labels = {}
    for number, target in run.engine.targets.items():
        if target.rival_of is None:
            labels[number] = each = Labels(target.name, target.choice.name if target.starts else None)
            for index in frames:
                each.take(index, target.history.at(index))
    return labels


def labels_of_log(path: Path, frames: range) -> dict[int, Labels]:
    """By target number. Where a box was redrawn, the later row counts."""
    names = read_names(path.with_name(NAMES_FILE)) if path.with_name(NAMES_FILE).is_file() else {}
    labels: dict[int, Labels] = {}
    for index, number, result in read_track_log(path):
        if index in frames:
            if number not in labels:
                labels[number] = Labels(names.get(number, f"Target {number}"))
            labels[number].take(index, result)
    return labels
