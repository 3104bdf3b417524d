"""The track log: one CSV row per target and frame."""

import csv
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from tracker_core import TrackResult

HEADER = "frame,time_s,target,x,y,w,h,state,confidence,weight_visible,weight_thermal,clock"
_FLUSH_S = 0.5


class TrackLog:
    """Written as it happens. Raises FileExistsError unless told to overwrite."""

    def __init__(self, path: Path, *, overwrite: bool = False) -> None:
        self._file = path.open("w" if overwrite else "x", encoding="utf-8", newline="")
        self._writer = csv.writer(self._file, lineterminator="\n")
        self._writer.writerow(HEADER.split(","))
        self._flushed_s = time.monotonic()

    def write(self, frame: int, time_s: float, clock: float | None, results: Mapping[int, TrackResult]) -> None:
        iso = "" if clock is None else datetime.fromtimestamp(clock).astimezone().isoformat(timespec="milliseconds")
        for target, result in results.items():
            box = (f"{value:.2f}" for value in result.box)
            shares = (f"{value:.4f}" for value in (result.confidence, *result.weights))
            self._writer.writerow((frame, f"{time_s:.4f}", target, *box, result.state, *shares, iso))
        if time.monotonic() - self._flushed_s > _FLUSH_S:
            self.flush()

    def flush(self) -> None:
        self._file.flush()
        self._flushed_s = time.monotonic()

    def close(self) -> None:
        self._file.close()
