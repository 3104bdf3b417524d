"""MediaMTX on loopback, with the synthetic target published to it."""

import socket
import subprocess
import threading
import time
from contextlib import suppress

import av

from duotrack.model.clock import now_s
from duotrack.model.frames import Role
from tests.support.synthetic import SIZE, picture, wait_for

PASSWORD = "s3cret@pass"
_CONFIG = """
rtspAddress: 127.0.0.1:{port}
{transport}
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {{user: any, permissions: [{{action: publish}}]}}
  - {{user: admin, pass: "{password}", permissions: [{{action: read}}]}}
paths:
  all_others:
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RtspServer:
    """Change the attributes before `start`."""

    transport, publish_over, group = "rtspTransports: [tcp]", "tcp", 20
    password = PASSWORD

    def __init__(self, program, folder):
        self.port = free_port()
        self._program, self._config, self.log = program, folder / "mediamtx.yml", folder / "mediamtx.log"

    def url(self, password=PASSWORD):
        return f"rtsp://admin:{password}@127.0.0.1:{self.port}/visible"

    def start(self):
        self._config.write_text(_CONFIG.format(port=self.port, password=self.password, transport=self.transport))
        with self.log.open("w") as log:
            self.process = subprocess.Popen([self._program, self._config], stdout=log, cwd=self._config.parent)
        wait_for(lambda: "[RTSP]" in self.log.read_text())
        self._stopped = threading.Event()
        self._publisher = threading.Thread(target=self._publish, daemon=True)
        self._publisher.start()
        wait_for(lambda: "is publishing" in self.log.read_text())

    def kill(self):
        self._stopped.set()
        self.process.kill()
        self.process.wait()
        self._publisher.join(5)

    def _publish(self):
        url = f"rtsp://127.0.0.1:{self.port}/visible"
        options = {"rtsp_transport": self.publish_over}
        with suppress(av.FFmpegError), av.open(url, "w", format="rtsp", options=options) as output:
            stream = output.add_stream(
                "libx264", rate=25, options={"tune": "zerolatency", "preset": "ultrafast", "g": str(self.group)}
            )
            stream.codec_context.width, stream.codec_context.height = SIZE
            number = 0
            while not self._stopped.is_set():
                time.sleep(0.04 - now_s() % 0.04)
                frame = av.VideoFrame.from_ndarray(picture(Role.VISIBLE, now_s(), number), format="bgr24")
                frame.pts, number = number, number + 1
                output.mux(stream.encode(frame))
