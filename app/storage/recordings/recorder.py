"""Recording a live rig, on a thread of its own."""

import queue
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from calibration import Calibration, save_calibration
from duotrack.capture.drivers.camera import now_s
from duotrack.capture.live.rig import HISTORY_BYTES, LiveRig
from duotrack.model.frames import Frame, Pair, Role
from duotrack.model.messages import explain
from duotrack.storage.files import check_folder, check_space
from duotrack.storage.logs.track_log import TrackLog
from duotrack.storage.recordings import format as layout
from duotrack.storage.recordings.segments import SegmentWriter, suffix_for
from tracker_core import TrackResult

_BACKLOG_BYTES = HISTORY_BYTES + (300 << 20)
_MAX_JOBS = 100_000


class Recorder:
    """Starts with the seconds that the rig remembers. If writing falls behind, pictures are dropped and counted."""

    def __init__(self, rig: LiveRig, folder: Path, calibration: Calibration | None = None) -> None:
        self.folder = folder
        self.error: str | None = None  # Why it stopped by itself.
        self.pairs = self.dropped = 0
        self.duration_s = 0.0
        self.hours_left: float | None = None
        self._rig, self._calibration = rig, calibration
        self._description = layout.Description(started=datetime.now().astimezone())
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._queued_bytes = self._written_bytes = 0  # Each counted by one thread alone.
        self._first: tuple[int, float] | None = None
        self._writers: dict[Role, SegmentWriter] = {}
        self._closed_bytes = 0
        self._files = ExitStack()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def start(self, *, pre_roll: bool = True) -> None:
        check_folder(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._check_space()
        self._table = self._files.enter_context(
            (self.folder / layout.PAIRS_FILE).open("x", encoding="utf-8", buffering=1)
        )
        self._table.write(layout.PAIRS_HEADER + "\n")
        self._log = self._files.enter_context(closing(TrackLog(self.folder / layout.TRACK_FILE)))
        self._write_calibration(self._calibration)
        self._rig.subscribe(self._add_pair, with_history=pre_roll)
        self._thread.start()

    def stop(self, *, wait: bool = True) -> None:
        """What is already queued is still written."""
        self._rig.unsubscribe(self._add_pair)
        self._jobs.put(None)
        if wait:
            self._thread.join()

    def set_calibration(self, calibration: Calibration | None) -> None:
        self._submit(partial(self._write_calibration, calibration))

    def add_results(self, pair: Pair, results: Mapping[int, TrackResult]) -> None:
        if results and self._first and pair.index >= self._first[0]:
            frame, time_s = pair.index - self._first[0], pair.time_s - self._first[1]
            self._submit(partial(self._log.write, frame, time_s, pair.clock, results))

    def _submit(self, job: Callable[[], None]) -> None:
        if self._jobs.qsize() > _MAX_JOBS:
            self.error = "The disk is not taking data."
        if not self.error:
            self._jobs.put(job)

    def _add_pair(self, pair: Pair) -> None:
        if self._first is None and not any(pair.frames):
            return  # A box is drawn on frame 0, so that must have a picture.
        self._first = self._first or (pair.index, pair.time_s)
        if self._queued_bytes - self._written_bytes > _BACKLOG_BYTES:
            self.dropped += 1
            pair = replace(pair, frames=(None, None))
        self._queued_bytes += pair.nbytes
        self._submit(partial(self._write_pair, replace(pair, latest=(None, None))))

    def _run(self) -> None:
        checked_s = now_s()
        try:
            with self._files:
                self._files.callback(self._close_segments)
                while not self.error and (job := self._jobs.get()):
                    job()
                    if now_s() - checked_s > 0.5:
                        checked_s = now_s()
                        self._log.flush()
                        self._check_space()
        except Exception as error:  # Whatever it was, the operator must hear that nothing more is being kept.
            self.error = f"{explain(error)} What was written is kept in {self.folder}."
        finally:
            self._rig.unsubscribe(self._add_pair)
            self._jobs = queue.SimpleQueue()

    def _check_space(self) -> None:
        room = check_space(self.folder)
        if self.duration_s > 1:
            current = (self.folder / camera.segments[-1].file for camera in self._description.cameras.values())
            written = self._closed_bytes + sum(path.stat().st_size for path in current if path.exists())
            self.hours_left = room / max(written / self.duration_s, 1) / 3600

    def _write_calibration(self, calibration: Calibration | None) -> None:
        changes = self._description.calibrations
        name = f"calibration-{len(changes) + 1}.json"
        if calibration:
            save_calibration(calibration, self.folder / name)
        changes.append(layout.CalibrationChange(frame=self.pairs, file=name if calibration else None))
        layout.write_description(self._description, self.folder)

    def _write_pair(self, pair: Pair) -> None:
        assert self._first
        self.duration_s = pair.time_s - self._first[1]
        row = f"{self.pairs},{self.duration_s:.4f},{pair.clock:.3f}"
        for role, frame in zip(Role, pair.frames, strict=True):
            if frame is None:
                row += ",0,0,0"
                continue
            if frame.encoded and frame.encoded.is_leading and not self._continues(role, frame):
                frame = replace(frame, encoded=None)
            pts_ms = self._writer_for(role, frame).write(frame)
            row += (
                f",{len(self._description.cameras[role.label].segments)},{pts_ms},{frame.time_s - self._first[1]:.4f}"
            )
        self._table.write(row + "\n")
        self.pairs += 1
        self._written_bytes += pair.nbytes

    def _continues(self, role: Role, frame: Frame) -> bool:
        return role in self._writers and self._writers[role].accepts(frame)

    def _writer_for(self, role: Role, frame: Frame) -> SegmentWriter:
        if self._continues(role, frame):
            return self._writers[role]
        spec, (width, height) = self._rig.feeds[role].spec, frame.size
        first_seen = layout.RecordedCamera(
            source=spec.name, width=width, height=height, flip=spec.flip, rotation=spec.rotation
        )
        segments = self._description.cameras.setdefault(role.label, first_seen).segments
        if role in self._writers:
            self._writers.pop(role).close()
            self._closed_bytes += (self.folder / segments[-1].file).stat().st_size
        name = f"{role.label}-{len(segments) + 1:04}{suffix_for(frame)}"
        segments.append(layout.Segment(file=name, upright=not frame.encoded, kelvin_per_count=frame.kelvin_per_count))
        layout.write_description(self._description, self.folder)
        self._writers[role] = SegmentWriter(self.folder / name, frame)
        return self._writers[role]

    def _close_segments(self) -> None:
        with ExitStack() as stack:
            for writer in self._writers.values():
                stack.callback(writer.close)
