"""The built-in scene as a source: `demo:visible` and `demo:thermal`."""

import math
import time
from functools import cache

import numpy as np

from duotrack.capture.drivers.camera import Camera, now_s
from duotrack.capture.files.stream import Stream
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Image, Role, conform
from duotrack_resources.demo import DemoScene

DEMO_ADDRESSES = ("demo:visible", "demo:thermal")


@cache
def demo_scene() -> DemoScene:
    return DemoScene()


class DemoStream(Stream):
    def __init__(self, camera: str, role: Role) -> None:
        if camera not in ("visible", "thermal"):
            raise UserError(f"There is no demo:{camera}; the demo has demo:visible and demo:thermal.")
        scene = demo_scene()
        self._render = scene.visible if camera == "visible" else scene.thermal
        self._role = role
        self.times = np.arange(scene.frame_count, dtype=np.float64) / scene.fps

    def read(self, index: int) -> Image:
        return conform(self._render(index), self._role)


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
