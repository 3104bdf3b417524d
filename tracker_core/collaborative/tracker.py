"""The collaborative tracker's loop: predict, look, decide, resize, learn."""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32
from tracker_core.box import Box
from tracker_core.camera_motion import STILL, Motion
from tracker_core.collaborative.camera_model import CameraModel
from tracker_core.collaborative.hindsight import Hindsight, Past, copies
from tracker_core.collaborative.movement import NOTHING_MOVES, MovementDetector
from tracker_core.collaborative.outline import Outline
from tracker_core.collaborative.parallax import measure_parallax
from tracker_core.collaborative.sighting import Lookout, Sighting
from tracker_core.collaborative.size_filter import follow_size
from tracker_core.collaborative.sweep import Sweep
from tracker_core.collaborative.trajectory import Trajectory
from tracker_core.collaborative.view import View
from tracker_core.frames import Image
from tracker_core.result import CameraStatus, State, TrackResult
from tracker_core.scene import Scene
from tracker_core.settings import CollaborativeSettings
from tracker_core.tracker import Tracker

# The least match that is followed, that ends an absence, that teaches the filters, and that is remembered.
_FOLLOW, _RESUME, _LEARN, _REMEMBER = 0.27, 0.38, 0.35, 0.6
_RESUME_EVIDENCE = -0.4
_CONFIDENT = 0.5  # Below this a target that is still followed is reported as occluded.
_VOUCH = 0.7  # The confidence at which one camera may show the target anew to the other.
_SWEEP_AFTER_S, _LOST_AFTER_S = 0.1, 1.0
_CAUTION = 1.5  # A poor match counts for its value to this power when resizing and learning.
_MOVING_OUTLINE = 0.5  # What moving adds to a cell's likeness when the outline is fitted.
_SCALE_GAIN, _SHAPE_GAIN = 1.1, 0.55


def _target_cells(box: Box) -> Vector:
    """The target's size on the filter grid: squarer than the box, and coarser when it has few pixels."""
    stretch = np.clip((box.w / box.h) ** 0.29, 0.55, 1.8)
    cells: Vector = np.clip(np.sqrt(box.w * box.h) / 1.6, 4, 10.2) * np.array([stretch, 1 / stretch])
    return cells


class CollaborativeTracker(Tracker):
    """It draws no random numbers, so the seed has no effect."""

    def __init__(self, settings: CollaborativeSettings, seed: int) -> None:
        self.settings = settings

    def _begin(self, scene: Scene, box: Box) -> TrackResult:
        self._path, self._cells = Trajectory(box, scene.time_s), _target_cells(box)
        self._movement, self._outline, self._hindsight = MovementDetector(), Outline(), Hindsight()
        self._sweep: Sweep | None = None
        self._models: dict[int, CameraModel] = {}
        self._reliability = [0.0, 0.0]
        visible, thermal = self.settings.weights or (1.0, 1.0)
        self._weights = (visible / (visible + thermal), thermal / (visible + thermal))
        self._frames, self._seen_at, self._missing = 0, scene.time_s, False
        self._state, self._confidence = State.TRACKING, 1.0
        # One frame cannot tell fine texture from noise, so a blank camera is dropped only if the next agrees.
        self._doubted = {camera for camera, status in enumerate(scene.cameras) if status is CameraStatus.BLANK}
        images = self._wanted(scene.present_images())
        self._meet(images)
        self._weigh(scene, self._look({c: image for c, image in images.items() if not scene.cameras[c].is_fault}))
        return self._result(scene, box)

    def _follow(self, scene: Scene) -> TrackResult:
        adaptive = self.settings.weights is None
        images = self._wanted(scene.fresh_images() if adaptive else scene.present_images())
        while self._doubted:
            camera = self._doubted.pop()
            if adaptive and scene.cameras[camera] is CameraStatus.BLANK:
                self._models.pop(camera, None)
        if not images and any(scene.cameras[camera] is not CameraStatus.BLANK for camera in scene.present_images()):
            self._weigh(scene, {})
            return self._result(scene)  # The same picture as before, so the same answer.
        motion = scene.camera_motion() if self.settings.camera_motion else STILL
        self._path.predict(scene.time_s, motion, scene.size)
        self._movement.follow(motion)
        if self.settings.hindsight:
            self._reconsider(images, motion)
        views = self._look(images)
        self._weigh(scene, views)
        # Between the frames of a slow camera that carries most of the weight, the other has only its share of a say.
        say = sum(self._weights[camera] for camera in views) if CameraStatus.SLOW in scene.cameras else 1.0
        sighting = self._find(scene, images, views, say) if views else None
        if sighting is not None:
            self._accept(scene, sighting, say)
        elif say > 0.5 and (self._models or not images):
            self._miss(scene, [self._models[camera] for camera in views])
        if not self._models or (sighting is not None and self._state is State.TRACKING):
            worse = int(self._weights[1] < self._weights[0])
            if self._confidence > _VOUCH and len(views) == 2 and self._models[worse].is_stale:
                del self._models[worse]
            self._meet(images)
        return self._result(scene)

    def _wanted(self, images: dict[int, Image]) -> dict[int, Image]:
        fixed = self.settings.weights
        return images if fixed is None else {camera: image for camera, image in images.items() if fixed[camera] > 0}

    def _look(self, images: dict[int, Image]) -> dict[int, View]:
        centre, size = self._path.centre, self._path.size
        return {c: self._models[c].look(image, centre, size) for c, image in images.items() if c in self._models}

    def _meet(self, images: dict[int, Image]) -> None:
        """Show the target to any camera that has not seen it yet."""
        for camera in images.keys() - self._models.keys():
            target = (self._path.centre, self._path.size, self._cells)
            displaced = camera == 1 and 0 in images and self.settings.parallax
            offset = measure_parallax(images, *target) if displaced else np.zeros(2)
            self._models[camera] = CameraModel(images[camera], *target, offset, camera == 0 and self.settings.colour)

    def _weigh(self, scene: Scene, views: dict[int, View]) -> None:
        """A slow camera keeps its reliability between frames, and a broken one has none."""
        for camera, status in enumerate(scene.cameras):
            if camera in views:
                self._reliability[camera] = self._models[camera].reliability(views[camera]) + 1e-9
            elif status is not CameraStatus.SLOW:
                self._reliability[camera] = 0.0
        visible, thermal = self._reliability
        if self.settings.weights is None and visible + thermal > 0:
            self._weights = (visible / (visible + thermal), thermal / (visible + thermal))

    def _lookout(self, models: dict[int, CameraModel], images: dict[int, Image], searching: bool) -> Lookout:
        total = sum(self._weights[camera] for camera in models)
        pictures, weights = [images[c] for c in models], [self._weights[c] / total for c in models]
        return Lookout(list(models.values()), pictures, weights, self._cells, self.settings.sparse_codes, searching)

    def _reconsider(self, images: dict[int, Image], motion: Motion) -> None:
        def lookout_of(past: Past) -> Lookout | None:
            models = {camera: past.models[camera] for camera in images if camera in past.models}
            return self._lookout(models, images, True) if sum(self._weights[c] for c in models) >= 0.5 else None

        self._hindsight.note(self._models, self._path, self._confidence, motion)
        if found := self._hindsight.review(lookout_of, self._path):
            past, centre = found
            self._models = copies(past.models)
            self._path.jump(centre, past.size)

    def _find(self, scene: Scene, images: dict[int, Image], views: dict[int, View], say: float) -> Sighting | None:
        """Look where the target should be and then, if it has been missing, further afield."""
        lookout = self._lookout({camera: self._models[camera] for camera in views}, images, self._missing)
        reach = self._path.reach * self.settings.search_range
        near = lookout.sight(list(views.values()), reach, self._moving(views))
        if near.match > _RESUME and near.evidence > _RESUME_EVIDENCE if self._missing else near.match > _FOLLOW:
            return near
        if not self.settings.recovery or scene.time_s - self._seen_at < _SWEEP_AFTER_S or say <= 0.5:
            return None
        self._sweep = self._sweep or Sweep(self._path.centre, self._path.size, self._cells, scene.size)
        if (found := self._sweep.step(lookout.search)) is None:
            return None
        self._path.jump(found[0].centre, found[1])
        return found[0]

    def _moving(self, views: dict[int, View]) -> Floats:
        """One camera is enough to see movement: the one watched so far, while it is good."""
        watched = self._movement.camera
        if watched is None or self._weights[watched] < 0.35:
            watched = int(self._weights[1] > self._weights[0])
        usable = self.settings.movement and watched in views
        return self._movement.measure(watched, views[watched]) if usable else NOTHING_MOVES

    def _miss(self, scene: Scene, looked: list[CameraModel]) -> None:
        self._missing, self._confidence = True, min(self._confidence, _FOLLOW) * 0.9
        self._state = State.LOST if scene.time_s - self._seen_at > _LOST_AFTER_S else State.OCCLUDED
        for model in looked:  # The longer it is away, the more it may have changed.
            model.usual_peak = max(model.usual_peak * 0.995, min(model.usual_peak, 0.6 * model.best_peak))

    def _accept(self, scene: Scene, sighting: Sighting, say: float) -> None:
        self._missing, self._seen_at, self._sweep = False, scene.time_s, None
        self._frames += 1
        sure, gain = min(sighting.match, 1.0), min(1.0, say / 0.4)
        self._path.correct(sighting.centre, gain * (0.85 + 0.15 * sure))
        trust = gain * sure**_CAUTION
        position = self._resize(scene, sighting, trust)
        for index, (model, view) in enumerate(zip(sighting.models, sighting.views, strict=True)):
            fit = model.judge(view, sighting.responses[index], sighting.peaks[index])
            if fit and sure > _LEARN and model.lesson_is_due(index):
                model.learn(view, position, sighting.moving, self.settings.learning_rate, trust)
                if sure > _REMEMBER:
                    model.remember(view, sighting.positions, sighting.chosen)
        confidence = min(max(sighting.confidence, 0.0), self._path.share_inside(scene.size) ** 1.5, 1.0)
        rising = self._state is not State.TRACKING and confidence < 0.8  # A flicker is no return.
        self._confidence += (0.3 if rising else 0.7) * gain * (confidence - self._confidence)
        self._state = State.TRACKING if self._confidence >= _CONFIDENT else State.OCCLUDED

    def _resize(self, scene: Scene, sighting: Sighting, trust: float) -> Vector:
        """Follow scale and shape on alternate frames. Returns the target's position, which the outline may move."""
        position, change, cameras = sighting.position, np.zeros(2), (sighting.views, sighting.weights)
        if self._frames % 2:
            change = follow_size([model.scale for model in sighting.models], *cameras, position, _SCALE_GAIN * trust)
        elif self._frames % 4 == 0 and self.settings.shape:
            change = follow_size([model.shape for model in sighting.models], *cameras, position, _SHAPE_GAIN * trust)
        if self.settings.outline:
            likeness = sighting.likeness + f32(_MOVING_OUTLINE) * sighting.moving
            edges = self._outline.correction(likeness, position, self._cells * np.exp(change))
            if edges is not None:
                shift = (edges[:2] + edges[2:]) / 2
                self._path.centre = self._path.centre + shift * self._path.size
                position, change = position + shift * self._cells, change + np.log1p(edges[2:] - edges[:2])
        self._path.resize(change, scene.size)
        return position

    def _result(self, scene: Scene, box: Box | None = None) -> TrackResult:
        return TrackResult(box or self._path.box, self._weights, self._confidence, self._state, scene.cameras)
