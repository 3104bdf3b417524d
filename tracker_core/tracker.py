"""The interface that every tracker has."""

from abc import ABC, abstractmethod
from dataclasses import replace

from tracker_core.box import Box
from tracker_core.errors import TrackerError
from tracker_core.frames import Image, usable_box
from tracker_core.result import TrackResult
from tracker_core.scene import Scene, SceneReader


class Tracker(ABC):
    """Follows one target. Call `start` and `update` with frames, or `start_on` and `update_on` with shared scenes."""

    _reader: SceneReader | None = None
    _started = False

    def start(self, visible: Image | None, thermal: Image | None, box: Box, time_s: float | None = None) -> TrackResult:
        """Take the target in `box`, forgetting any earlier one."""
        reader = SceneReader()
        result = self.start_on(reader.read(visible, thermal, time_s), box)
        self._reader = reader
        return result

    def update(self, visible: Image | None, thermal: Image | None, time_s: float | None = None) -> TrackResult:
        """Find the target in the next pair. With neither frame, coast."""
        if self._reader is None:
            raise TrackerError("Call start before update")
        return self.update_on(self._reader.read(visible, thermal, time_s))

    def start_on(self, scene: Scene, box: Box) -> TrackResult:
        if not scene.present_images():
            raise TrackerError("Tracking needs a frame from at least one camera to start")
        result = self._begin(scene, usable_box(box, *scene.size))
        self._started = True
        return _with_disagreement(result, scene)

    def update_on(self, scene: Scene) -> TrackResult:
        if not self._started:
            raise TrackerError("Call start_on before update_on")
        return _with_disagreement(self._follow(scene), scene)

    @abstractmethod
    def _begin(self, scene: Scene, box: Box) -> TrackResult: ...

    @abstractmethod
    def _follow(self, scene: Scene) -> TrackResult: ...


def _with_disagreement(result: TrackResult, scene: Scene) -> TrackResult:
    return replace(result, disagreement=scene.disagreement) if scene.disagreement else result
