"""The built-in scene as a source: `demo:visible` and `demo:thermal`."""

from functools import cache

import numpy as np

from duotrack.capture.files.stream import Stream
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Role, conform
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
