"""The built-in scene as a live camera."""

import math
import time
from functools import cache

from duotrack.capture.drivers.camera import Camera
from duotrack.capture.files.demo import DemoStream, demo_scene
from duotrack.model.clock import now_s
from duotrack.model.frames import Frame, Role


class DemoCamera(Camera):
    """The scene in real time, round and round, for trying what needs live cameras."""

    def __init__(self, camera: str, role: Role) -> None:
        self._stream = DemoStream(camera, role)
        self._fps = demo_scene().fps

    def read(self) -> Frame:
        # Both cameras count from the same moment, whenever each connects.
        number = math.floor((now_s() - _demo_epoch_s()) * self._fps) + 1
        due_s = _demo_epoch_s() + number / self._fps
        image = self._stream.read(number % len(self._stream.times))
        time.sleep(max(due_s - now_s(), 0))
        return Frame(image, due_s)

    def close(self) -> None:
        pass


@cache
def _demo_epoch_s() -> float:
    return now_s()
