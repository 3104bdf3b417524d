"""The event list on disk, and the targets' names that go with a recording."""

import csv
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from calibration.file import write_atomically
from duotrack.model.errors import UserError
from duotrack.model.events import Event, EventKind
from duotrack.storage.logs.track_log import as_cell, from_iso_time, iso_time

EVENTS_FILE = "events.csv"
NAMES_FILE = "targets.json"
_HEADER = ("clock", "frame", "time_s", "kind", "target", "text")


def append_event(path: Path, event: Event) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        if not file.tell():
            writer.writerow(_HEADER)
        when = iso_time(event.clock), event.frame, f"{event.time_s:.4f}"
        writer.writerow((*when, event.kind, event.target, as_cell(event.text)))


def read_events(path: Path) -> list[Event]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            return [
                Event(
                    EventKind(row["kind"]),
                    row["text"].removeprefix("'"),
                    int(row["frame"]),
                    float(row["time_s"]),
                    from_iso_time(row["clock"]),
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
