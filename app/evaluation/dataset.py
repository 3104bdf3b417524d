"""A folder of sequences as a list of targets to follow, with the protocol that scores them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from natsort import natsorted

from duotrack.evaluation.attributes import read_attributes
from duotrack.model.errors import UserError
from duotrack.storage.datasets.format import has_tracker_labels
from duotrack.storage.datasets.labels import Boxes
from duotrack.storage.datasets.layouts import Layout, Sequence, find_sequence
from tracker_core.metrics import PROTOCOLS, Protocol

_DEPTH = 3  # As in VTUAV/test_ST/test_ST_001/animal_001.


@dataclass(frozen=True, eq=False)
class Case:
    """One target in one sequence."""

    name: str
    sequence: Sequence
    truths: Boxes

    @property
    def frames(self) -> int:
        return int(self.truths.shape[1])

    @property
    def first(self) -> int:
        """The frame that tracking starts at."""
        return int(np.argmax(self.truths[0, :, 2] > 0))


@dataclass
class Dataset:
    folder: Path
    protocol: Protocol
    cases: list[Case] = field(default_factory=list)
    attributes: dict[str, set[str]] = field(default_factory=dict)  # The names of the cases that have each.
    broken: dict[str, str] = field(default_factory=dict)  # Why each of these cannot be scored.
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.folder.resolve().name


def load_dataset(folder: Path, protocol: str | None = None) -> Dataset:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    found = list(_sequences(folder, _DEPTH))
    sequences = [sequence for sequence in found if sequence.label_files]
    if not sequences:
        raise UserError(f"{folder} holds no labelled sequence in the GTOT, RGBT234, LasHeR, VTUAV or plain layout")
    layouts = sorted({sequence.layout for sequence in sequences})
    dataset = Dataset(folder, PROTOCOLS[protocol or (layouts[0] if len(layouts) == 1 else Layout.PLAIN)])
    if len(layouts) > 1 and not protocol:
        dataset.notes.append(f"The layouts differ ({', '.join(layouts)}), so all are scored by the plain protocol.")
    dataset.broken = {sequence.name: "it has no label file" for sequence in found if not sequence.label_files}
    names = Counter(target.lower() for sequence in sequences for target in sequence.label_files)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UserError(f"{folder} holds two sequences named {twice[0]}: evaluate their folders separately")
    for sequence in sequences:
        for target, files in sequence.label_files.items():
            try:
                truths = sequence.read_truths(target)
                if not (truths[0, :, 2] > 0).any():
                    raise UserError(f"{files[0]} labels no frame")
                dataset.cases.append(Case(target, sequence, truths))
            except UserError as error:
                dataset.broken[target] = str(error)
            if len(files) == 1 and sequence.layout in (Layout.GTOT, Layout.RGBT234, Layout.VTUAV):
                dataset.notes.append(f"{target} is scored against {files[0].name} alone: its partner is missing.")
    if made := [sequence.name for sequence in sequences if has_tracker_labels(sequence.folder)]:
        dataset.notes.append(f"A tracker made the labels of {', '.join(made)}: scores there show agreement with it.")
    for attribute, members in read_attributes(folder).items():
        if cases := {case.name for case in dataset.cases if case.sequence.name.lower() in members}:
            dataset.attributes[attribute] = cases
    return dataset


def _sequences(folder: Path, depth: int) -> Iterator[Sequence]:
    sequence = find_sequence(folder)
    inner = []
    if depth and not (sequence and sequence.label_files):
        children = natsorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
        inner = [each for child in children for each in _sequences(child, depth - 1)]
    yield from inner or filter(None, [sequence])
