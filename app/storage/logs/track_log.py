"""The track log: one CSV row per target and frame."""

import csv
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from duotrack.model.errors import UserError
from tracker_core import Box, CameraStatus, State, TrackResult

TRACK_FILE = "track.csv"
HEADER = "frame,time_s,target,x,y,w,h,state,confidence,weight_visible,weight_thermal,clock"
_FLUSH_S = 0.5
_FORMULA_STARTS = tuple("=+-@\t\r'")


def as_cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def iso_time(clock: float | None) -> str:
    return "" if clock is None else datetime.fromtimestamp(clock).astimezone().isoformat(timespec="milliseconds")


def from_iso_time(text: str) -> float | None:
    """None also where a spreadsheet has rewritten it."""
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        return None


class TrackLog:
    """Written as it happens. Raises FileExistsError unless told to overwrite.

    With `names`, which may go on changing, each row ends with its target's name.
    """

    def __init__(self, path: Path, *, overwrite: bool = False, names: Mapping[int, str] | None = None) -> None:
        self._names = names
        self._file = path.open("w" if overwrite else "x", encoding="utf-8", newline="")
        self._writer = csv.writer(self._file, lineterminator="\n")
        self._writer.writerow(HEADER.split(",") + ["name"] * (names is not None))
        self._flushed_s = time.monotonic()

    def write(self, frame: int, time_s: float, clock: float | None, results: Mapping[int, TrackResult]) -> None:
        iso = iso_time(clock)
        for target, result in results.items():
            box = (f"{value:.2f}" for value in result.box)
            shares = (f"{value:.4f}" for value in (result.confidence, *result.weights))
            name = () if self._names is None else (as_cell(self._names[target]),)
            self._writer.writerow((frame, f"{time_s:.4f}", target, *box, result.state, *shares, iso, *name))
        if time.monotonic() - self._flushed_s > _FLUSH_S:
            self.flush()

    def flush(self) -> None:
        self._file.flush()
        self._flushed_s = time.monotonic()

    def close(self) -> None:
        self._file.close()


class LogRow(NamedTuple):
    time_s: float
    clock: float | None
    target: int
    result: TrackResult


def read_track_log(path: Path) -> Iterator[LogRow]:
    """In the order written. A log does not say how the cameras were."""
    cameras = CameraStatus.OK, CameraStatus.OK
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.reader(line for line in file if line.endswith("\n"))  # A crash may have cut the last one short.
        next(rows, None)
        for row in filter(any, rows):
            try:
                time_s, x, y, w, h, confidence, visible, thermal = map(float, row[1:2] + row[3:7] + row[8:11])
                result = TrackResult(Box(x, y, w, h), (visible, thermal), confidence, State(row[7]), cameras)
                yield LogRow(time_s, from_iso_time("".join(row[11:12])), int(row[2]), result)
            except ValueError:
                raise UserError(f"{path}, line {rows.line_num}, is not a row of a track log.") from None
