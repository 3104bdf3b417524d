"""One video file of a recording. Flushed often, it stays readable when its writer is killed."""

from pathlib import Path

import av
from av.container import OutputContainer

from duotrack.model.encoded import Encoded, PacketGroup
from duotrack.model.frames import Frame
from duotrack.storage.encoding import MILLISECOND, Encoder

SEGMENT_S = 120.0

_MUXERS = {".mkv": {"flush_packets": "1", "cluster_time_limit": "250"}, ".nut": {"flush_packets": "1"}}
_MAX_FFV1_PIXELS = 200_000
_H264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23"}
_GROUP_PIXELS = 52_000_000  # Between key frames, and so the most that a seek decodes: 25 frames of 1080p.
_BITS_PER_PIXEL_SECOND = 4  # A ceiling: 8 Mbit/s at 1080p.


def suffix_for(frame: Frame) -> str:
    """Matroska, except for large 16-bit frames.

    There FFV1 takes half a core at 640x512 and 30 Hz. FFVHuff is over ten times faster for 9% more space, but PyAV
    will not put it in Matroska.
    """
    return ".nut" if frame.image.itemsize == 2 and frame.image.size > _MAX_FFV1_PIXELS else ".mkv"


def _kind_of(frame: Frame) -> tuple[object, ...]:
    return frame.image.shape, frame.image.dtype, frame.kelvin_per_count, frame.encoded and frame.encoded.group.format


class _Copier:
    """Writes a network camera's own packets, from the key frame that the first frame depends on."""

    def __init__(self, container: OutputContainer, first: Encoded) -> None:
        source = first.group.format
        self._container = container
        self._stream = container.add_mux_stream(source.codec, width=source.width, height=source.height)
        self._stream.time_base = MILLISECOND
        self._origin_ms = first.group.packets[0].pts_ms
        self.group = first.group
        self._taken = self._written = 0  # Packets of this group, and in the file.

    def write(self, frame: Encoded) -> int:
        if frame.group is not self.group:
            self._copy_rest(self.group)
            self.group, self._taken = frame.group, 0
        self._copy_rest(self.group)
        return frame.pts_ms - self._origin_ms

    def _copy_rest(self, group: PacketGroup) -> None:
        for kept in group.packets[self._taken :]:
            # Frames shown before the file's first key frame could not be decoded from it.
            if kept.pts_ms - self._origin_ms >= self._written:
                # The muxer takes the stream's parameter sets from its first packet.
                packet = av.Packet(kept.data if self._written else (group.format.extradata or b"") + kept.data)
                packet.stream, packet.time_base, packet.is_keyframe = self._stream, MILLISECOND, self._taken == 0
                # Matroska stores no decoding times, but the muxer wants them ascending and no later than presentation.
                packet.pts, packet.dts = kept.pts_ms - self._origin_ms, self._written
                self._container.mux(packet)
                self._written += 1
            self._taken += 1


class SegmentWriter:
    """Copies a network camera's packets, keeps 16-bit frames losslessly, and compresses the rest."""

    def __init__(self, path: Path, first: Frame) -> None:
        self._path, self._kind, self._start_s = path, _kind_of(first), first.time_s
        self._container = av.open(str(path.absolute()), "w", container_options=_MUXERS[path.suffix])
        self._sink: _Copier | Encoder
        if first.encoded:
            self._sink = _Copier(self._container, first.encoded)
        else:
            pixels = first.size[0] * first.size[1]
            ceiling = str(max(_BITS_PER_PIXEL_SECOND * pixels, 2_000_000))
            group = str(min(max(_GROUP_PIXELS // pixels, 5), 25))
            options = {**_H264, "g": group, "maxrate": ceiling, "bufsize": ceiling}
            self._sink = Encoder(self._container, first.image, options, threads=1)  # The other cores are for tracking.

    @property
    def size(self) -> int:
        return self._path.stat().st_size if self._path.exists() else 0

    def accepts(self, frame: Frame) -> bool:
        # Copied video is cut at a key frame, or the first frame after one that was not delivered.
        copied = frame.encoded
        mid_group = (
            copied is not None
            and isinstance(self._sink, _Copier)
            and (copied.is_leading or (copied.group is self._sink.group and not copied.is_key))
        )
        return _kind_of(frame) == self._kind and (mid_group or frame.time_s - self._start_s < SEGMENT_S)

    def write(self, frame: Frame) -> int:
        """Returns the frame's timestamp in the file, in milliseconds."""
        if isinstance(self._sink, Encoder):
            return self._sink.write(frame.image, frame.time_s - self._start_s)
        assert frame.encoded
        return self._sink.write(frame.encoded)

    def close(self) -> None:
        try:
            if isinstance(self._sink, Encoder):
                self._sink.finish()
        finally:
            self._container.close()
