"""Replaying a recording, with the very pairs that were seen live."""

from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calibration import CameraGeometry, load_calibration
from duotrack.capture.files.clip import Channel, Clip, Timeline
from duotrack.capture.files.stream import DamagedFrameError, Stream
from duotrack.capture.files.video import VideoFile
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Role, orient
from duotrack.model.spec import SourceSpec
from duotrack.storage.recordings.format import PAIRS_FILE, PAIRS_HEADER, RecordedCamera, read_description
from duotrack.storage.tables import read_rows, to_number

_COLUMNS = PAIRS_HEADER.split(",")
_UNFLUSHED_S = 1.5  # How much of the table may be ahead of the videos after a crash.


class RecordedStream(Stream):
    """One camera's segments. `rows` is (frames, 3): segment number, timestamp in ms, capture time."""

    def __init__(self, folder: Path, camera: RecordedCamera, role: Role, rows: NDArray[np.float64]) -> None:
        self.times = rows[:, 2]
        self._folder, self._camera, self._role = folder, camera, role
        self._places = rows[:, :2].astype(np.int64)
        self._file: VideoFile | None = None

    def read(self, index: int) -> Image:
        number, pts_ms = self._places[index].tolist()
        segment = self._camera.segments[number - 1]
        if self._file is None or self._file.path.name != segment.file:
            self.close()
            try:
                self._file = VideoFile(self._folder / segment.file, self._role)
            except UserError as error:
                raise DamagedFrameError(str(error)) from None
        image = self._file.at_milliseconds(pts_ms)
        return image if segment.upright else orient(image, self._camera.flip, self._camera.rotation)

    def kelvin_per_count(self, index: int) -> float | None:
        return self._camera.segments[int(self._places[index, 0]) - 1].kelvin_per_count

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


def _read_table(path: Path) -> NDArray[np.float64]:
    if not path.is_file():
        raise UserError(f"{path} is missing, so the recording's videos cannot be paired.")
    # Whatever follows the last line end is left out: a crash may have cut it short.
    header, *lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")[:-1] or [""]
    if not lines:
        raise UserError(f"{path.parent} holds no frames.")
    if header == PAIRS_HEADER:
        with suppress(ValueError):
            table = np.loadtxt(lines, delimiter=",", ndmin=2, usecols=range(len(_COLUMNS)))
            if len(table) and np.isfinite(table).all():
                return table
    return _read_edited_table(path)


def _read_edited_table(path: Path) -> NDArray[np.float64]:
    """Slower, but takes the table as a spreadsheet saves it, and names the line that is wrong."""
    rows = dropwhile(lambda row: not set(_COLUMNS) <= {cell.lower() for cell in row.cells}, read_rows(path))
    if (header := next(rows, None)) is None:
        raise UserError(f"{path} is damaged: its header should be {PAIRS_HEADER}.")
    places = [[cell.lower() for cell in header.cells].index(name) for name in _COLUMNS]
    table = []
    for line, cells in rows:
        table.append([to_number(cells[place] if place < len(cells) else "", path, line) for place in places])
        if not np.isfinite(table[-1]).all():
            raise UserError(f"{path}, line {line}: expected a number, found NaN")
    if not table:
        raise UserError(f"{path.parent} holds no frames.")
    return np.array(table)


def open_recording(folder: Path) -> Clip:
    description = read_description(folder)
    table = _read_table(folder / PAIRS_FILE)
    if (np.diff(table[:, 1]) < 0).any():
        raise UserError(f"{folder / PAIRS_FILE} is damaged: its rows are not in order of time.")
    frames = np.full((len(table), 2), -1, np.int64)
    channels: list[Channel | None] = [None, None]
    for role in Role:
        if camera := description.cameras.get(role.label):
            rows = table[:, 3 + 3 * role : 6 + 3 * role]
            present = (rows[:, 0] >= 1) & (rows[:, 0] <= len(camera.segments))
            frames[present, role] = np.arange(present.sum())
            geometry = CameraGeometry(camera.width, camera.height, flip=camera.flip, rotation=camera.rotation)
            stream = RecordedStream(folder, camera, role, rows[present])
            channels[role] = Channel(stream, SourceSpec().at(camera.source), geometry)
    if not any(channels):
        raise UserError(f"{folder} holds no frames.")
    count = _readable_length(channels, frames, table[:, 1])
    return Clip(
        folder.resolve().name,
        (channels[0], channels[1]),
        Timeline(frames[:count], table[:count, 1], table[:count, 2]),
        calibrations=[
            (c.frame, load_calibration(folder / c.file) if c.file else None) for c in description.calibrations
        ],
        files=[folder / name for name in description.file_names],
    )


def _readable_length(channels: list[Channel | None], frames: NDArray[np.int64], times: NDArray[np.float64]) -> int:
    """How many pairs remain without those, at the very end, whose frames never reached the disk."""
    length = len(frames)
    tail = int(np.searchsorted(times, times[-1] - _UNFLUSHED_S))
    for role, channel in enumerate(channels):
        pairs = tail + np.flatnonzero(frames[tail:, role] >= 0)
        if channel is None or not len(pairs) or _is_readable(channel, frames[pairs[-1], role]):
            continue
        length = min(length, next(int(pair) for pair in pairs if not _is_readable(channel, frames[pair, role])))
    return max(length, 1)


def _is_readable(channel: Channel, number: int) -> bool:
    try:
        channel.frame(number)
    except DamagedFrameError:
        return False
    return True
