"""Video files, streamed, with exact seeking."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import islice
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from duotrack.capture.files.images import DEFAULT_FPS
from duotrack.capture.files.stream import DamagedFrameError, Stream
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Role, check_size, orient

_DECODE_AHEAD_S = 1.0  # Nearer than this, decoding on is cheaper than seeking.
_UNPROBED = {"probesize": "32", "analyzeduration": "1", "skip_frame": "all"}  # Probing decodes a frame to no purpose.
_TEXT_FORMATS = ("tty", "bin", "xbin", "idf", "adf")  # FFmpeg would render these text files as pictures.


class FrameConverter:
    """Turns decoded frames into arrays, keeping the scaler's tables from one to the next."""

    def __init__(self, role: Role) -> None:
        self._role = role
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Image:
        deep = frame.format.components[0].bits > 8
        layout = "bgr24" if self._role is Role.VISIBLE else "gray16le" if deep else "gray"
        image = np.ascontiguousarray(self._reformatter.reformat(frame, format=layout).to_ndarray())
        return orient(image, "none", round(-frame.rotation / 90) % 4 * 90)


class VideoFile:
    """Finds frames by their timestamp, which stays exact where frame numbers do not (gaps, variable rates).

    `for_jumps` suits the recorder's own files, with frequent key frames and none reordered. It spares the probing
    and the decoder's threads, whose buffers take longer to allocate than a few frames take to decode.
    """

    def __init__(
        self, path: Path, role: Role, convert: FrameConverter | None = None, *, for_jumps: bool = False
    ) -> None:
        self.path, self.role, self.for_jumps = path, role, for_jumps
        self._convert = convert or FrameConverter(role)
        self._open()

    def _open(self) -> None:
        try:
            self._container = av.open(str(self.path.absolute()), options=_UNPROBED if self.for_jumps else {})
        except av.FFmpegError as error:
            raise UserError(f"{self.path} is not a video, or is cut short ({error.strerror}).") from None
        if not self._container.streams.video or self._container.format.name in _TEXT_FORMATS:
            self._container.close()
            raise UserError(f"{self.path} holds no video.")
        self._stream = self._container.streams.video[0]
        if self._stream.codec_context is None:
            raise UserError(f"{self.path} uses a video codec that cannot be decoded.")
        check_size((self._stream.codec_context.width, self._stream.codec_context.height), str(self.path))
        self._stream.codec_context.thread_type = "SLICE" if self.for_jumps else "AUTO"
        self.tick_s = float(self._stream.time_base or 1)
        self.fps = float(self._stream.guessed_rate or self._stream.average_rate or DEFAULT_FPS)
        self._frames = self._decode()
        self._current: av.VideoFrame | None = None
        self._decoded = 0

    def _rewind(self) -> None:
        self.close()
        self._open()

    def _decode(self) -> Iterator[av.VideoFrame]:
        with suppress(av.FFmpegError):  # A file that is cut short ends here.
            for packet in self._container.demux(self._stream):
                with suppress(av.InvalidDataError):
                    yield from packet.decode()

    def timestamps(self) -> list[int | None]:
        """Every frame's timestamp, in file order, found without decoding."""
        stamps = []
        with suppress(av.FFmpegError):
            for packet in self._container.demux(self._stream):
                if packet.size and not packet.is_discard:
                    stamps.append(packet.pts)
        self._rewind()
        return stamps

    def at_timestamp(self, pts: int) -> Image:
        current = self._current.pts if self._current else None
        ahead_s = _DECODE_AHEAD_S / (4 if self.for_jumps else 1)
        if current is None or not 0 <= (pts - current) * self.tick_s <= ahead_s:
            self._seek(pts)
        while self._current is not None and (self._current.pts is None or self._current.pts < pts):
            self._current = next(self._frames, None)
        if self._current is None or self._current.pts != pts:
            raise DamagedFrameError(f"{self.path} is damaged at {pts * self.tick_s:.2f} s.")
        return self._convert(self._current)

    def at_milliseconds(self, pts_ms: int) -> Image:
        return self.at_timestamp(round(pts_ms / 1000 / self.tick_s))

    def _seek(self, pts: int) -> None:
        # Some containers land after the frame asked for, so back off until one lands at or before it.
        for back_s in (0, 1, 4, 16):
            with suppress(av.FFmpegError):
                self._container.seek(pts - round(back_s / self.tick_s), stream=self._stream)
                self._frames = self._decode()
                self._current = next(self._frames, None)
                if self._current is not None and self._current.pts is not None and self._current.pts <= pts:
                    return
        self._rewind()
        self._current = next(self._frames, None)

    def at_position(self, index: int) -> Image:
        """For files without timestamps, where the only exact way to a frame is to count from the start."""
        if index < self._decoded:
            self._rewind()
        frame = next(islice(self._frames, index - self._decoded, None), None)
        self._decoded = index + 1
        if frame is None:
            raise DamagedFrameError(f"{self.path} is damaged at frame {index}.")
        return self._convert(frame)

    @property
    def is_deep_grey(self) -> bool:
        layout = self._stream.codec_context.format
        return layout is not None and len(layout.components) == 1 and layout.components[0].bits > 8

    @property
    def reorders_without_timestamps(self) -> bool:
        """AVI stores no presentation times, so those that FFmpeg makes up are wrong once frames are reordered."""
        return self._container.format.name == "avi" and self._stream.codec_context.has_b_frames

    def close(self) -> None:
        self._container.close()


class VideoStream(Stream):
    def __init__(self, path: Path, role: Role) -> None:
        self._file = VideoFile(path, role)
        stamps = self._file.timestamps()
        if not stamps:
            raise UserError(f"{path} holds no frames.")
        known = sorted({stamp for stamp in stamps if stamp is not None})
        self._stamps = known if len(known) == len(stamps) and not self._file.reorders_without_timestamps else None
        if self._stamps:
            self.times = (np.array(known, dtype=np.float64) - known[0]) * self._file.tick_s
        else:
            self.times = np.arange(len(stamps), dtype=np.float64) / self._file.fps

    @property
    def fps(self) -> float:
        return self._file.fps

    def read(self, index: int) -> Image:
        return self._file.at_timestamp(self._stamps[index]) if self._stamps else self._file.at_position(index)

    def close(self) -> None:
        self._file.close()

    def twin(self) -> Self:
        twin = copy(self)
        twin._file = VideoFile(self._file.path, self._file.role)
        return twin
