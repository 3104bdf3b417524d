"""Recording by copy, for each way that a network camera may compress."""

import shutil
import sys
import time
from contextlib import suppress

import av
import pytest

from duotrack.capture.inputs import open_input
from duotrack.model.clock import now_s
from duotrack.model.frames import Role
from duotrack.storage.recordings import segments
from duotrack.storage.recordings.format import read_description
from tests.support.rtsp_server import RtspServer
from tests.support.synthetic import SIZE, picture, recording, wait_for

X265 = "log-level=none:keyint=12:pools=none:frame-threads=1:rc-lookahead=4:b-adapt=0:scenecut=0:"
ENCODINGS = {
    "h264 with B-frames": ("libx264", {"x264-params": "keyint=12:bframes=2:b-adapt=0:threads=1"}),
    "h265": ("libx265", {"x265-params": X265 + "bframes=0:open-gop=0"}),
    "h265 with B-frames": ("libx265", {"x265-params": X265 + "bframes=2:open-gop=0"}),
    "h265 with open groups": ("libx265", {"x265-params": X265 + "bframes=3:open-gop=1"}),
}


class Server(RtspServer):
    def _publish(self):
        url, (codec, options) = f"rtsp://127.0.0.1:{self.port}/visible", self.encoding
        with suppress(av.FFmpegError), av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as output:
            stream = output.add_stream(codec, rate=25, options={"preset": "ultrafast", **options})
            stream.codec_context.width, stream.codec_context.height = SIZE
            for number in range(10_000):
                if self._stopped.is_set():
                    break
                time.sleep(0.04 - now_s() % 0.04)
                frame = av.VideoFrame.from_ndarray(picture(Role.VISIBLE, now_s(), number), format="bgr24")
                frame.pts = number
                output.mux(stream.encode(frame))


@pytest.fixture(params=ENCODINGS)
def server(request, tmp_path):
    if not (program := shutil.which("mediamtx")) or sys.platform == "win32":
        pytest.skip("needs mediamtx on PATH")
    server = Server(program, tmp_path)
    server.encoding = ENCODINGS[request.param]
    server.start()
    yield server
    server.kill()


def test_every_frame_replays_exactly_across_segments(server, tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_S", 0.7)
    seen = []
    with open_input([server.url()]) as rig:
        rig.subscribe(seen.append, with_history=True)
        rig.wait_until_live()
        with recording(rig, tmp_path / "night") as recorder:
            wait_for(lambda: recorder.status.pairs > 70 or recorder.status.error)
    assert not recorder.status.error
    written = read_description(recorder.status.folder).cameras["visible"].segments
    assert len(written) > 2
    assert not any(segment.upright for segment in written), "re-encoded"
    with open_input([str(recorder.status.folder)]) as clip:
        assert len(clip) == recorder.status.pairs
        live = [pair for pair in seen if pair.clock > clip.pair(0).clock - 0.0006]
        for index in [*range(len(clip)), *range(len(clip) - 1, 0, -7)]:
            replayed, wanted = clip.pair(index).images[0], live[index].images[0]
            assert replayed is None if wanted is None else (replayed == wanted).all(), index
        assert not clip.damaged
