"""Writing a recording, on a thread of its own."""

import queue
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TextIO

from calibration import Calibration, save_calibration
from duotrack.model.annotations import Annotation
from duotrack.model.clock import now_s
from duotrack.model.events import Event
from duotrack.model.frames import Frame, Pair, Role
from duotrack.model.messages import explain
from duotrack.model.spec import Specs
from duotrack.storage.files import check_folder, check_space
from duotrack.storage.logs.annotations import Footage, write_annotations
from duotrack.storage.logs.events import EVENTS_FILE, NAMES_FILE, append_event, write_names
from duotrack.storage.logs.track_log import TRACK_FILE, TrackLog
from duotrack.storage.recordings import format as layout
from duotrack.storage.recordings.segments import SegmentWriter, suffix_for
from tracker_core import TrackResult

_BACKLOG_BYTES = 1000 << 20  # More than a rig remembers, all of which comes at once at the start.
_MAX_JOBS = 100_000


@dataclass(frozen=True, slots=True)
class RecordingStatus:
    folder: Path
    is_running: bool
    pairs: int
    dropped: int
    duration_s: float
    hours_left: float | None
    error: str  # Why it stopped by itself.


def _open_table(path: Path, header: str) -> TextIO:
    file = path.open("x", encoding="utf-8", buffering=1)
    file.write(header + "\n")
    return file


class Recorder:
    """Every `add_` returns at once. If writing falls behind, pictures are dropped and counted."""

    def __init__(self, specs: Specs, folder: Path, calibration: Calibration | None = None) -> None:
        check_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        check_space(folder)
        self._specs, self._folder = specs, folder
        self._error = ""
        self._pairs = self._dropped = self._closed_bytes = 0
        self._duration_s = 0.0
        self._hours_left: float | None = None
        self._description = layout.Description(started=datetime.now().astimezone())
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._queued_bytes = self._written_bytes = 0  # Each counted by one thread alone.
        self._first: tuple[int, float] | None = None
        self._names: dict[int, str] = {}
        self._writers: dict[Role, tuple[SegmentWriter, TextIO]] = {}  # Each with its index.
        self._files = ExitStack()
        self._table = self._files.enter_context(_open_table(folder / layout.PAIRS_FILE, layout.PAIRS_HEADER))
        self._log = self._files.enter_context(closing(TrackLog(folder / TRACK_FILE)))
        self._write_calibration(calibration)
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    @property
    def status(self) -> RecordingStatus:
        progress = self._pairs, self._dropped, self._duration_s, self._hours_left
        return RecordingStatus(self._folder, self._thread.is_alive(), *progress, self._error)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """What is already queued is still written."""
        self._jobs.put(None)

    def join(self) -> None:
        self._thread.join()

    def add_calibration(self, calibration: Calibration | None) -> None:
        self._submit(partial(self._write_calibration, calibration))

    def add_results(self, pair: Pair, results: Mapping[int, TrackResult]) -> None:
        if results and self._first and pair.index >= self._first[0]:
            frame, time_s = pair.index - self._first[0], pair.time_s - self._first[1]
            self._submit(partial(self._log.write, frame, time_s, pair.clock, results))

    def add_event(self, event: Event) -> None:
        self._submit(partial(append_event, self._folder / EVENTS_FILE, event))

    def add_annotation(self, annotation: Annotation, names: Mapping[int, str]) -> None:
        self._submit(partial(write_annotations, self._folder / TRACK_FILE, annotation))
        if names.items() - self._names.items():
            self._names = {**self._names, **names}
            self._submit(partial(write_names, self._folder / NAMES_FILE, self._names))

    def add_pair(self, pair: Pair) -> None:
        if self._first is None:
            if not any(pair.frames):
                return  # A box is drawn on frame 0, so that must have a picture.
            self._first = pair.index, pair.time_s
            self._submit(partial(write_annotations, self._folder / TRACK_FILE, Footage(first_frame=pair.index)))
        if self._queued_bytes - self._written_bytes > _BACKLOG_BYTES:
            self._dropped += 1
            pair = replace(pair, frames=(None, None))
        self._queued_bytes += pair.nbytes
        self._submit(partial(self._write_pair, replace(pair, latest=(None, None))))

    def _submit(self, job: Callable[[], None]) -> None:
        if self._jobs.qsize() > _MAX_JOBS:
            self._error = "The disk is not taking data."
        if not self._error:
            self._jobs.put(job)

    def _run(self) -> None:
        checked_s = now_s()
        try:
            with self._files:
                for role in Role:
                    self._files.callback(self._close_segment, role)
                while not self._error and (job := self._jobs.get()):
                    job()
                    if now_s() - checked_s > 0.5:
                        checked_s = now_s()
                        self._log.flush()
                        self._check_space()
        except Exception as error:  # Whatever it was, the operator must hear that nothing more is being kept.
            self._error = f"{explain(error)} What was written is kept in {self._folder}."
        finally:
            self._jobs = queue.SimpleQueue()

    def _check_space(self) -> None:
        room = check_space(self._folder)
        if self._duration_s > 1:
            written = self._closed_bytes + sum(writer.size for writer, _ in self._writers.values())
            self._hours_left = room / max(written / self._duration_s, 1) / 3600

    def _write_calibration(self, calibration: Calibration | None) -> None:
        changes = self._description.calibrations
        name = f"calibration-{len(changes) + 1}.json"
        if calibration:
            save_calibration(calibration, self._folder / name)
        changes.append(layout.CalibrationChange(frame=self._pairs, file=name if calibration else None))
        layout.write_description(self._description, self._folder)

    def _write_pair(self, pair: Pair) -> None:
        assert self._first
        self._duration_s = pair.time_s - self._first[1]
        row = when = f"{self._pairs},{self._duration_s:.4f},{pair.clock:.3f}"
        for role, frame in zip(Role, pair.frames, strict=True):
            if frame:
                place = f"{self._write_frame(role, frame)},{frame.time_s - self._first[1]:.4f}"
                row += f",{len(self._description.cameras[role.label].segments)},{place}"
            else:
                place, row = f"{layout.NO_FRAME},0", row + ",0,0,0"
            if role in self._writers:
                self._writers[role][1].write(f"{when},{place}\n")
        self._table.write(row + "\n")
        self._pairs += 1
        self._written_bytes += pair.nbytes

    def _write_frame(self, role: Role, frame: Frame) -> int:
        if frame.encoded and frame.encoded.is_leading and not self._continues(role, frame):
            frame = replace(frame, encoded=None)
        if not self._continues(role, frame):
            self._close_segment(role)
            self._open_segment(role, frame)
        return self._writers[role][0].write(frame)

    def _continues(self, role: Role, frame: Frame) -> bool:
        return role in self._writers and self._writers[role][0].accepts(frame)

    def _open_segment(self, role: Role, frame: Frame) -> None:
        spec, (width, height) = self._specs[role], frame.size
        assert spec
        first_seen = layout.RecordedCamera(
            source=spec.name, width=width, height=height, flip=spec.flip, rotation=spec.rotation
        )
        segments = self._description.cameras.setdefault(role.label, first_seen).segments
        name = f"{role.label}-{len(segments) + 1:04}{suffix_for(frame)}"
        segments.append(layout.Segment(file=name, upright=not frame.encoded, kelvin_per_count=frame.kelvin_per_count))
        layout.write_description(self._description, self._folder)
        index = _open_table(self._folder / segments[-1].index_file, layout.INDEX_HEADER)
        self._writers[role] = SegmentWriter(self._folder / name, frame), index

    def _close_segment(self, role: Role) -> None:
        if role in self._writers:
            writer, index = self._writers.pop(role)
            with index:
                writer.close()
            self._closed_bytes += writer.size
