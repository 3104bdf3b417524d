"""Result files: other people's, and our own with what it takes to resume."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from calibration.file import write_atomically
from duotrack.evaluation.dataset import Case, Dataset
from duotrack.evaluation.entrants import Entrant
from duotrack.model.errors import UserError
from duotrack.storage.datasets.format import TIMES_FILE
from duotrack.storage.datasets.labels import Boxes, format_boxes, read_boxes
from duotrack.storage.datasets.layouts import VTUAV_LABEL_STEP, Layout


class Trace(BaseModel):
    """One run over one case. The lists have an entry for every frame from the case's first label on."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    version: int = 1
    fingerprint: str = ""
    boxes: list[tuple[float, float, float, float]] = []
    visible_weights: list[float] = []
    seconds: float = 0  # Spent in `update`, without decoding.


@dataclass
class Results:
    """What one tracker gave, by case name."""

    name: str
    boxes: dict[str, Boxes] = field(default_factory=dict)
    traces: dict[str, Trace] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def rows_match(rows: int, case: Case) -> bool:
    spare = VTUAV_LABEL_STEP if case.sequence.layout == Layout.VTUAV else 1
    return case.frames <= rows < case.frames + spare


def read_result(path: Path, case: Case) -> Boxes:
    boxes = read_boxes(path)
    if case.sequence.layout == Layout.VTUAV and (len(boxes) - 1) * VTUAV_LABEL_STEP + 1 == case.frames:
        boxes = np.repeat(boxes, VTUAV_LABEL_STEP, axis=0)  # Only the labelled frames were written.
    if not rows_match(len(boxes), case):
        raise UserError(f"{path} has {len(boxes)} rows, but the labels of {case.name} cover {case.frames} frames")
    return boxes[: case.frames]


def read_results(folder: Path, dataset: Dataset) -> list[Results]:
    """Files named `<Sequence>.txt` or `<Tracker>_<Sequence>.txt`; one folder may hold several trackers' files."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder of result files")
    cases = {case.name.lower(): case for case in dataset.cases}
    files: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() != ".txt" or path.name.startswith("."):
            continue
        parts = path.stem.split("_")  # Either name may itself hold underscores: the longest sequence name wins.
        for cut in range(len(parts)):
            if case := cases.get("_".join(parts[cut:]).lower()):
                files.setdefault("_".join(parts[:cut]) or folder.resolve().name, {})[case.name] = path
                break
    if not files:
        example = dataset.cases[0].name
        raise UserError(f"{folder} has no result file for these sequences, such as {example}.txt or NAME_{example}.txt")
    everyone = [Results(name) for name in files]
    for results in everyone:
        for case in dataset.cases:
            try:
                if case.name not in files[results.name]:
                    raise UserError(f"{folder} has no result file for it")
                results.boxes[case.name] = read_result(files[results.name][case.name], case)
            except UserError as error:
                results.failed[case.name] = str(error)
    return everyone


def _stamps(path: Path) -> list[object]:
    """A folder's own time stays as it is when an image in it is rewritten, so each file is asked."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [
        str(path.resolve()),
        [(each.name, (stat := each.stat()).st_mtime_ns, stat.st_size) for each in files if each.exists()],
    ]


class ResultSlot:
    """Where one entrant's run over one case is kept: a file for the toolkits, and its trace beside it."""

    def __init__(self, output: Path, dataset: Dataset, entrant: Entrant, case: Case) -> None:
        self._case = case
        self._corners = dataset.protocol.name in (Layout.GTOT, Layout.RGBT234)
        folder = output / entrant.file_name
        self._result = folder / (f"{entrant.file_name}_{case.name}.txt" if self._corners else f"{case.name}.txt")
        self._trace = folder / "traces" / f"{case.name}.json"
        sequence = case.sequence
        stamps = [_stamps(path) for path in (sequence.visible, sequence.thermal, sequence.folder / TIMES_FILE) if path]
        identity = [entrant.identity(), stamps, case.frames, case.first, case.truths[0, case.first].tolist()]
        self._fingerprint = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        if self._result.exists() and not self._trace.exists():
            raise UserError(
                f"{self._result} was not written by duotrack and would be replaced: choose another --output"
            )

    def finished(self) -> Trace | None:
        try:
            trace = Trace.model_validate_json(self._trace.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return trace if trace.fingerprint == self._fingerprint else None

    def store(self, trace: Trace) -> Boxes:
        """Returns the boxes as the file has them, so that scoring the file later gives the same figures."""
        self._trace.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._trace, trace.model_copy(update={"fingerprint": self._fingerprint}).model_dump_json())
        boxes = np.vstack([np.full((self._case.first, 4), np.nan), trace.boxes])
        write_atomically(self._result, format_boxes(boxes, four_corners=self._corners))
        return read_result(self._result, self._case)
