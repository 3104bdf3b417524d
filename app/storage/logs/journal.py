"""What the window writes as it runs: a folder of logs for each input opened, and the diagnostic log."""

import logging
from collections.abc import Mapping
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from duotrack.model.address import redact
from duotrack.model.annotations import Annotation, Annotations, Restored
from duotrack.model.events import Event
from duotrack.model.frames import Pair
from duotrack.storage.files import check_space, unused_path
from duotrack.storage.logs.annotations import Footage, write_annotations
from duotrack.storage.logs.events import EVENTS_FILE, append_event
from duotrack.storage.logs.track_log import TRACK_FILE, TrackLog
from tracker_core import TrackResult

_SPACE_CHECK_STEP = 300


def logs_folder() -> Path:
    return platformdirs.user_data_path("duotrack", appauthor=False) / "logs"


class Journal:
    """The folder is made when there is first something to put in it. Every row is flushed at once."""

    def __init__(self, footage: Footage) -> None:
        self._first_lines: list[Footage | Annotation] = [footage]
        self.folder: Path | None = None
        self._name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
        self._parent = logs_folder()
        self._names: dict[int, str] = {}
        self._writes = 0
        self._log: TrackLog | None = None

    def begin_with(self, annotations: Annotations) -> None:
        """Those of a recording, whose targets may come to be recomputed."""
        self._first_lines.append(Restored(annotations.plans))
        self._names.update({number: plan.name for number, plan in annotations.plans.items()})

    def _path(self, name: str) -> Path:
        if self.folder is None:
            folder = unused_path(self._parent / self._name)
            folder.mkdir(parents=True)
            self.folder = folder
            write_annotations(folder / TRACK_FILE, *self._first_lines)
        return self.folder / name

    def add_results(self, pair: Pair, results: Mapping[int, TrackResult]) -> None:
        self._log = self._log or TrackLog(self._path(TRACK_FILE), names=self._names)
        if self._writes % _SPACE_CHECK_STEP == 0:
            check_space(self._parent)
        self._writes += 1
        self._log.write(pair.index, pair.time_s, pair.clock, results)
        self._log.flush()

    def add_event(self, event: Event) -> None:
        append_event(self._path(EVENTS_FILE), event)

    def add_annotation(self, annotation: Annotation, names: Mapping[int, str]) -> None:
        self._names.clear()
        self._names.update(names)
        write_annotations(self._path(TRACK_FILE), annotation)

    def close(self) -> None:
        if self._log:
            self._log.close()


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_diagnostics() -> logging.Handler:
    """Keeps the last 4 MB, tracebacks included."""
    logs_folder().mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(logs_folder() / "duotrack.log", maxBytes=1 << 20, backupCount=3, encoding="utf-8")
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(threadName)s %(name)s: %(message)s"))
    logger = logging.getLogger("duotrack")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False  # The terminal's handler does not hide passwords.
    return handler
