"""Replaying a recording, with the very pairs that were seen live."""

from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from calibration import CameraGeometry, load_calibration
from duotrack.capture.files.clip import Channel, Clip, PairTable
from duotrack.capture.files.stream import DamagedFrameError, Stream
from duotrack.capture.files.video import FrameConverter, VideoFile
from duotrack.capture.timeline import About
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Role, orient
from duotrack.model.spec import SourceSpec
from duotrack.storage.recordings.format import RecordedCamera, read_description
from duotrack.storage.recordings.index import read_pairs

_PLAYING_FRAMES = 15  # This many in order after a jump, or any from the start, are taken for playing.
_UNFLUSHED_S = 1.5  # How much of the table may be ahead of the videos after a crash.


class RecordedStream(Stream):
    """One camera's segments. `rows` is (frames, 3): segment number, timestamp in ms, capture time."""

    def __init__(self, folder: Path, camera: RecordedCamera, role: Role, rows: NDArray[np.float64]) -> None:
        self.times = rows[:, 2]
        self._folder, self._camera, self._role = folder, camera, role
        self._places = rows[:, :2].astype(np.int64)
        self._file: VideoFile | None = None
        self._convert = FrameConverter(role)
        self._last, self._playing_from = -1, 0

    def read(self, index: int) -> Image:
        number, pts_ms = self._places[index].tolist()
        segment = self._camera.segments[number - 1]
        if index != self._last + 1:
            self._playing_from = index and index + _PLAYING_FRAMES
        self._last, for_jumps = index, segment.upright and index < self._playing_from
        if self._file is None or (self._file.path.name, self._file.for_jumps) != (segment.file, for_jumps):
            self.close()
            try:
                self._file = VideoFile(self._folder / segment.file, self._role, self._convert, for_jumps=for_jumps)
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

    def twin(self) -> Self:
        twin = copy(self)
        twin._file, twin._convert = None, FrameConverter(self._role)
        return twin


def open_recording(folder: Path) -> Clip:
    description = read_description(folder)
    table = read_pairs(folder, description)
    frames = np.full((len(table), 2), -1, np.int64)
    channels: list[Channel | None] = [None, None]
    about = About([str(folder.resolve())], [folder / name for name in description.file_names], folder.resolve())
    for role in Role:
        if camera := description.cameras.get(role.label):
            missing = {n: each.file for n, each in enumerate(camera.segments, 1) if not (folder / each.file).is_file()}
            if missing:
                first, *others = missing.values()
                more = f" and {len(others)} more segments are" if others else " is"
                about.notes.append(f"{first}{more} missing, so the {role.label} camera has no pictures there.")
            rows = table[:, 3 + 3 * role : 6 + 3 * role]
            present = (rows[:, 0] >= 1) & (rows[:, 0] <= len(camera.segments)) & ~np.isin(rows[:, 0], list(missing))
            frames[present, role] = np.arange(present.sum())
            geometry = CameraGeometry(camera.width, camera.height, flip=camera.flip, rotation=camera.rotation)
            channels[role] = channel = Channel(
                RecordedStream(folder, camera, role, rows[present]), SourceSpec(), geometry
            )
            _drop_unwritten(channel, frames[np.searchsorted(table[:, 1], table[-1, 1] - _UNFLUSHED_S) :, role])
    if (frames < 0).all():
        raise UserError(" ".join([f"{folder} holds no frames.", *about.notes]))
    # A crash leaves pairs at the end that have lost all of their frames.
    lost = table[:, 3::3].any(axis=1) & (frames < 0).all(axis=1)
    count = np.flatnonzero(~lost)[-1] + 1
    numbers, times, clocks = table[:count, :3].T.copy()
    about.calibrations = [
        (int(np.searchsorted(numbers, change.frame)), load_calibration(folder / change.file) if change.file else None)
        for change in description.calibrations
    ]
    return Clip(
        folder.resolve().name, (channels[0], channels[1]), PairTable(frames[:count], times, clocks, numbers), about
    )


def _drop_unwritten(channel: Channel, last_frames: NDArray[np.int64]) -> None:
    """Set to -1, in place, the numbers of the frames at the very end that never reached the disk."""
    numbers = last_frames[last_frames >= 0].tolist()
    if numbers and not _is_readable(channel, numbers[-1]):
        last_frames[last_frames >= next(number for number in numbers if not _is_readable(channel, number))] = -1


def _is_readable(channel: Channel, number: int) -> bool:
    try:
        channel.frame(number)
    except DamagedFrameError:
        return False
    return True
