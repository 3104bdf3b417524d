"""Arrays into a video stream, timed in milliseconds."""

from collections.abc import Mapping
from fractions import Fraction

import av
import cv2
import numpy as np
from av.container import OutputContainer

from duotrack.model.frames import Image, size_of

MILLISECOND = Fraction(1, 1000)
_LOSSLESS = {"matroska": ("ffv1", {"level": "3", "g": "1", "slicecrc": "1"}), "nut": ("ffvhuff", {"pred": "median"})}
_BT_601 = 6  # FFmpeg's number for OpenCV's colour matrix. Left unsaid, players assume another for large frames.


class Encoder:
    """16-bit frames are kept exactly; 8-bit ones become H.264 with the options given. Frames must match the first."""

    def __init__(self, container: OutputContainer, first: Image, h264: Mapping[str, str], threads: int = 0) -> None:
        width, height = size_of(first)
        if first.dtype == np.uint16:
            codec, options = _LOSSLESS[container.format.name]
            layout = "gray16le"
        else:
            codec, layout, options = "libx264", "yuv444p" if width % 2 or height % 2 else "yuv420p", dict(h264)
        stream = container.add_stream(codec, rate=30, options=dict(options))
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = width, height, layout
        stream.time_base = context.time_base = MILLISECOND
        context.thread_count = threads
        if codec == "libx264":
            context.colorspace = _BT_601
        self._container, self._stream = container, stream
        self._last_ms = -1

    def write(self, image: Image, time_s: float) -> int:
        """Returns the frame's timestamp in the file, which is always later than the one before."""
        layout = "gray16le" if image.dtype == np.uint16 else "gray" if image.ndim == 2 else "bgr24"
        if layout == "bgr24" and self._stream.codec_context.pix_fmt == "yuv420p":
            # Faster than FFmpeg's scaler, and the result is ours to hand over without a copy.
            planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            picture = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        else:
            picture = av.VideoFrame.from_ndarray(image, format=layout)
        picture.pts = self._last_ms = max(round(1000 * time_s), self._last_ms + 1)
        picture.time_base = MILLISECOND
        self._container.mux(self._stream.encode(picture))
        return self._last_ms

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))
