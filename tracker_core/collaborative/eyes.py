"""Both cameras' models of one target: which take part, with what weight, and when each learns."""

import math
from collections.abc import Callable

import numpy as np

from tracker_core.arrays import Vector
from tracker_core.box import Box
from tracker_core.collaborative.camera_model import CameraModel
from tracker_core.collaborative.parallax import measure_parallax
from tracker_core.collaborative.reticle import Reticle, find_reticle
from tracker_core.collaborative.sighting import Lookout, Sighting
from tracker_core.collaborative.trajectory import Trajectory
from tracker_core.collaborative.view import Feed, View
from tracker_core.frames import Image
from tracker_core.result import CameraStatus, Disagreement
from tracker_core.scene import FRAME_INTERVAL_S, Scene
from tracker_core.settings import CollaborativeSettings

_DISAGREEING = 0.05  # What is left of a misaligned thermal camera's reliability.
_LESSON_S = 0.11  # Consecutive frames say much the same, so only some are learned, the more strongly.
_LONGEST_LESSON = 4  # In frames.


def _target_cells(size: Vector) -> Vector:
    """The target's size on the filter grid: squarer than the box, and coarser when it has few pixels."""
    stretch = np.clip((size[0] / size[1]) ** 0.29, 0.55, 1.8)
    cells: Vector = np.clip(np.sqrt(size.prod()) / 1.6, 4, 10.2) * np.array([stretch, 1 / stretch])
    return cells


class Eyes:
    def __init__(self, scene: Scene, path: Trajectory, settings: CollaborativeSettings) -> None:
        self.cells, self._settings = _target_cells(path.size), settings
        self.models: dict[int, CameraModel] = {}
        visible, thermal = settings.weights or (1.0, 1.0)
        self.weights = (visible / (visible + thermal), thermal / (visible + thermal))
        self._reliability = [0.0, 0.0]
        self._disagreement: Disagreement | None = None
        # The cameras learn on different frames, which evens out the time per frame.
        self._taught_s = [scene.time_s, scene.time_s - _LESSON_S / 2]
        # One frame cannot tell fine texture from noise, so a blank camera is dropped only if the next agrees.
        self._doubted = {camera for camera, status in enumerate(scene.cameras) if status is CameraStatus.BLANK}
        present = scene.present_images()
        self._reticles: dict[int, Reticle | None] = {c: find_reticle(image, path.box) for c, image in present.items()}
        feeds = self._feeds(scene, present)
        self.meet(scene, feeds, path)
        self.look(scene, {c: feed for c, feed in feeds.items() if not scene.cameras[c].is_fault}, path)

    @property
    def first_share(self) -> float:
        """Of the box that was foreground when the cameras met the target."""
        return sum(self.weights[camera] * model.first_share for camera, model in self.models.items())

    def usable(self, scene: Scene) -> dict[int, Feed]:
        """By camera, what there is to look at."""
        adaptive = self._settings.weights is None
        while self._doubted:
            camera = self._doubted.pop()
            if adaptive and scene.cameras[camera] is CameraStatus.BLANK:
                self.models.pop(camera, None)
        return self._feeds(scene, scene.fresh_images() if adaptive else scene.present_images())

    def _feeds(self, scene: Scene, images: dict[int, Image]) -> dict[int, Feed]:
        fixed, feeds = self._settings.weights, {}
        is_mirrored = (
            scene.disagreement and scene.disagreement.mirrored and scene.cameras[0] is not CameraStatus.MISSING
        )
        for camera, image in images.items():
            if fixed[camera] > 0 if fixed else not (camera and is_mirrored):
                reticle = self._reticles.get(camera)
                if (erased := reticle.erased(image) if reticle else None) is None:
                    self._reticles[camera] = None
                foreground = scene.foregrounds.get(camera) if self._settings.movement else None
                feeds[camera] = Feed(image if erased is None else erased, foreground)
        return feeds

    def meet(self, scene: Scene, feeds: dict[int, Feed], path: Trajectory) -> None:
        """Show the target to any camera that has not seen it yet, or whose picture has turned out to lie elsewhere."""
        if len(feeds) == 2 and _differ(scene.disagreement, self._disagreement):
            self._disagreement = scene.disagreement
            self.models.pop(1, None)
        target = (path.centre, path.size, self.cells)
        for camera in feeds.keys() - self.models.keys():
            offset = np.zeros(2)
            if camera == 1 and 0 in feeds and self._settings.parallax:
                known = np.array(self._disagreement.offset) if self._disagreement else offset
                offset = measure_parallax(feeds[0].image, feeds[1].image, known, *target)
            self.models[camera] = CameraModel(feeds[camera], *target, offset, camera == 0 and self._settings.colour)

    def look(self, scene: Scene, feeds: dict[int, Feed], path: Trajectory) -> dict[int, View]:
        """Also sets the weights. A slow camera keeps its reliability between frames, and a broken one has none."""
        views = {c: self.models[c].look(feed, path.centre, path.size) for c, feed in feeds.items() if c in self.models}
        for camera, status in enumerate(scene.cameras):
            if camera in views:
                self._reliability[camera] = self.models[camera].reliability(views[camera]) + 1e-9
            elif status is not CameraStatus.SLOW:
                self._reliability[camera] = 0.0
        visible, thermal = self._reliability
        thermal *= _DISAGREEING if scene.disagreement else 1.0
        if self._settings.weights is None and visible + thermal > 0:
            self.weights = (visible / (visible + thermal), thermal / (visible + thermal))
        return views

    def lookout(
        self, feeds: dict[int, Feed], views: dict[int, View], is_wary: bool, objection: Callable[[Box], float]
    ) -> Lookout:
        total = sum(self.weights[camera] for camera in views)
        cameras = [self.models[c] for c in views], [feeds[c] for c in views], [self.weights[c] / total for c in views]
        return Lookout(*cameras, self.cells, self._settings.sparse_codes, is_wary, objection)

    def judge(self, sighting: Sighting, *, is_obscured: bool) -> None:
        for model, view, response, peak in zip(
            sighting.models, sighting.views, sighting.responses, sighting.peaks, strict=True
        ):
            model.judge(view, response, peak, is_obscured=is_obscured, is_plain=sighting.is_plain)

    def learn(self, time_s: float, sighting: Sighting, position: Vector, trust: float, others: list[Box]) -> None:
        for camera, model in self.models.items():
            waited_s = abs(time_s - self._taught_s[camera])
            if waited_s < _LESSON_S - FRAME_INTERVAL_S / 2 or model not in sighting.models or not model.is_fit:
                continue
            self._taught_s[camera] = time_s
            view = sighting.views[sighting.models.index(model)]
            frames = min(waited_s / FRAME_INTERVAL_S, _LONGEST_LESSON)
            model.learn(view, position, self._settings.learning_rate * frames, trust)
            if sighting.is_plain:
                model.remember(view, sighting.positions, sighting.chosen, others)


def _differ(one: Disagreement | None, other: Disagreement | None) -> bool:
    if one is None or other is None:
        return one is not other
    return one.mirrored != other.mirrored or math.dist(one.offset, other.offset) > 0.5 * math.hypot(*other.offset)
