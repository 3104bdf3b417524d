"""The event list on disk, and the targets' names that go with a recording."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ValidationError

from calibration.file import write_atomically
from duotrack.model.errors import UserError
from duotrack.storage.logs.track_log import as_cell, iso_time

EVENTS_FILE = "events.csv"
NAMES_FILE = "targets.json"
_HEADER = ("clock", "frame", "time_s", "kind", "target", "text")


class Kind(StrEnum):
    TARGET_LOST = "target_lost"
    TARGET_FOUND = "target_found"
    CAMERA_LOST = "camera_lost"
    CAMERA_BACK = "camera_back"
    RECORDING_STARTED = "recording_started"
    RECORDING_ENDED = "recording_ended"
    FAILURE = "failure"  # A recording, a log or a tracker stopped by itself.

    @property
    def is_alarm(self) -> bool:
        return self in (Kind.TARGET_LOST, Kind.CAMERA_LOST, Kind.FAILURE)


@dataclass(frozen=True, slots=True)
class Incident:
    kind: Kind
    text: str
    frame: int
    time_s: float
    clock: float | None
    target: int | None = None
    camera: int | None = None  # A `Role`. Not saved: the text names it.


def append_incident(path: Path, incident: Incident) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        if not file.tell():
            writer.writerow(_HEADER)
        when = iso_time(incident.clock), incident.frame, f"{incident.time_s:.4f}"
        writer.writerow((*when, incident.kind, incident.target, as_cell(incident.text)))


def read_incidents(path: Path) -> list[Incident]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            return [
                Incident(
                    Kind(row["kind"]),
                    row["text"].removeprefix("'"),
                    int(row["frame"]),
                    float(row["time_s"]),
                    datetime.fromisoformat(row["clock"]).timestamp() if row["clock"] else None,
                    int(row["target"]) if row["target"] else None,
                )
                for row in csv.DictReader((line for line in file if line.endswith("\n")), restval="")
            ]
        except (KeyError, ValueError):
            raise UserError(f"{path} is not an event list.") from None


class _Names(BaseModel):
    version: int = 1
    names: dict[int, str]


def write_names(path: Path, names: Mapping[int, str]) -> None:
    write_atomically(path, _Names(names=dict(names)).model_dump_json(indent=2))


def read_names(path: Path) -> dict[int, str]:
    try:
        return _Names.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace")).names
    except ValidationError:
        raise UserError(f"{path} is not a list of target names.") from None
