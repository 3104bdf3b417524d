"""One video file of a recording. Matroska, flushed often, stays readable when its writer is killed."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from app.capture.encoded import PacketGroup
from app.capture.frames import Frame

SEGMENT_S = 120.0

_MILLISECOND = Fraction(1, 1000)
_MUXER = {"flush_packets": "1", "cluster_time_limit": "250"}
_BITS_PER_PIXEL_SECOND = 4  # A ceiling: 8 Mbit/s at 1080p.


def _kind_of(frame: Frame) -> tuple[object, ...]:
    return frame.image.shape, frame.image.dtype, frame.kelvin_per_count, frame.encoded and frame.encoded.group.format


class SegmentWriter:
    """Copies a network camera's packets, keeps 16-bit frames losslessly, and compresses the rest."""

    def __init__(self, path: Path, first: Frame) -> None:
        self._kind, self._start_s = _kind_of(first), first.time_s
        self._container = av.open(str(path.absolute()), "w", format="matroska", container_options=_MUXER)
        self._last_ms = -1
        self._group: PacketGroup | None = None
        self._copied = 0
        width, height = first.size
        if first.encoded:
            source = first.encoded.group.format
            self._origin_ms = first.encoded.group.packets[0].pts_ms
            self._stream = self._container.add_mux_stream(source.codec, width=source.width, height=source.height)
            self._stream.time_base = _MILLISECOND
            self._extradata = source.extradata or b""
            return
        if first.image.dtype == np.uint16:
            codec, layout, options = "ffv1", "gray16le", {"level": "3", "g": "1", "slicecrc": "1"}
        else:
            ceiling = str(max(_BITS_PER_PIXEL_SECOND * width * height, 2_000_000))
            options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "21", "g": "25"}
            options |= {"maxrate": ceiling, "bufsize": ceiling}
            codec, layout = "libx264", "yuv444p" if width % 2 or height % 2 else "yuv420p"
        stream = self._container.add_stream(codec, rate=30, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = width, height, layout
        stream.time_base = stream.codec_context.time_base = _MILLISECOND
        stream.codec_context.thread_count = 1  # The other cores are for tracking.
        self._stream = stream

    def accepts(self, frame: Frame) -> bool:
        # Copied video is cut at a key frame.
        mid_group = frame.encoded is not None and frame.encoded.group is self._group
        return _kind_of(frame) == self._kind and (mid_group or frame.time_s - self._start_s < SEGMENT_S)

    def write(self, frame: Frame) -> int:
        """Returns the frame's timestamp in the file, in milliseconds."""
        if frame.encoded:
            self._copy(frame.encoded.group)
            return frame.encoded.pts_ms - self._origin_ms
        assert isinstance(self._stream, av.VideoStream)
        image = frame.image
        layout = "gray16le" if image.dtype == np.uint16 else "gray" if image.ndim == 2 else "bgr24"
        if layout == "bgr24" and self._stream.pix_fmt == "yuv420p":
            image, layout = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), "yuv420p"  # Faster than FFmpeg's scaler.
        picture = av.VideoFrame.from_ndarray(image, format=layout)
        picture.pts = self._last_ms = max(round(1000 * (frame.time_s - self._start_s)), self._last_ms + 1)
        picture.time_base = _MILLISECOND
        self._container.mux(self._stream.encode(picture))
        return self._last_ms

    def _copy(self, group: PacketGroup) -> None:
        if group is not self._group:
            if self._group:
                self._copy(self._group)
            self._group, self._copied = group, 0
        for kept in group.packets[self._copied :]:
            # The muxer takes the stream's parameter sets from its first packet.
            packet = av.Packet(self._extradata + kept.data if self._last_ms < 0 else kept.data)
            packet.stream, packet.time_base, packet.is_keyframe = self._stream, _MILLISECOND, self._copied == 0
            # Matroska stores no decoding times, but the muxer wants them ascending and no later than presentation.
            self._last_ms += 1
            packet.pts, packet.dts = kept.pts_ms - self._origin_ms, self._last_ms
            if packet.pts >= self._last_ms:
                self._container.mux(packet)
            self._copied += 1

    def close(self) -> None:
        try:
            if self._group is None and isinstance(self._stream, av.VideoStream):
                self._container.mux(self._stream.encode(None))
        finally:
            self._container.close()
