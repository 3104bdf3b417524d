"""The frame that the papers' trackers share: draw candidates, let a model choose one, update the templates."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats
from tracker_core.box import Box
from tracker_core.frames import MIN_BOX_SIDE
from tracker_core.result import CameraStatus, State, TrackResult
from tracker_core.scene import Scene
from tracker_core.settings import ParticleSettings
from tracker_core.sparse.features import Poses, Surroundings
from tracker_core.tracker import Tracker

SettingsT = TypeVar("SettingsT", bound=ParticleSettings)

_RING = (0.3, 1.2)  # Where negatives lie, in box sizes from the target.
_POSITIVE_JITTER = 0.04  # In box sizes.
_MIN_SIGMA_PX = 3.0


class Templates:
    """One camera's dictionary. The first positive never changes."""

    def __init__(self, positives: Floats, negatives: Floats, threshold: float) -> None:
        self.positives, self.negatives = positives, negatives
        distances = np.sqrt(np.maximum(2 - 2 * positives @ positives.T, 0))
        self._reach = threshold * float(distances.sum()) / (len(positives) * (len(positives) - 1))

    @property
    def stacked(self) -> Floats:
        return np.concatenate([self.positives, self.negatives])

    def learn(self, winner: Floats, negatives: Floats) -> None:
        distances = np.linalg.norm(self.positives[1:] - winner, axis=1)
        if distances.min() < self._reach:
            self._admit(winner, 1 + int(distances.argmin()))
        self.negatives = negatives

    def _admit(self, winner: Floats, nearest: int) -> None:
        self.positives[nearest] = winner


@dataclass(frozen=True)
class Choice:
    """A model's verdict on one frame. `weights` has one entry for each camera that took part."""

    winner: int
    weights: NDArray[np.float64]
    confidence: float
    pose: Poses | None = None  # If not exactly the winner's.


class ParticleTracker(Tracker, Generic[SettingsT]):
    """These models cannot tell that the target is gone, so the state is `tracking` whenever a camera works."""

    # Whether a blank or frozen camera is taken out before weighing. A blank picture reconstructs perfectly.
    screens_cameras = True
    dictionary = Templates

    def __init__(self, settings: SettingsT, seed: int) -> None:
        self.settings, self._seed = settings, seed

    @abstractmethod
    def _choose(self, cameras: list[int], candidates: list[Floats], poses: Poses) -> Choice:
        """Pick among candidates, given as one feature array per camera in `cameras`."""

    def _reset_model(self) -> None:
        """Forget what the model learned about an earlier target."""

    def _reported_weights(self) -> NDArray[np.float64]:
        return self._weights

    def _begin(self, scene: Scene, box: Box) -> TrackResult:
        self._random = np.random.default_rng(self._seed)
        self._pose = np.array([*box.centre, np.log(box.w), np.log(box.h), 0, 0])
        self.templates: dict[int, Templates] = {}
        self._weights, self._velocity = np.full(2, 0.5), np.zeros(2)
        self._reset_model()
        views, statuses = self._look(scene, starting=True)
        self._learn(views, {})
        self._weigh(list(views), np.ones(len(views)), statuses)
        return self._result(statuses, 1.0, State.TRACKING, box)

    def _follow(self, scene: Scene) -> TrackResult:
        views, statuses = self._look(scene)
        cameras = [camera for camera in views if camera in self.templates]
        if not cameras:
            self._learn(views, {})
            self._weigh(list(views), np.ones(len(views)), statuses)
            waiting = any(status in (CameraStatus.SLOW, CameraStatus.FROZEN) for status in statuses)
            if waiting or views:
                return self._result(statuses, self._confidence, State.TRACKING)
            return self._result(statuses, 0.0, State.LOST)
        poses = self._draw_candidates(scene.size)
        candidates = [views[camera].features(poses) for camera in cameras]
        choice = self._choose(cameras, candidates, poses)
        pose = poses[choice.winner] if choice.pose is None else choice.pose
        self._velocity += 0.4 * (pose[:2] - self._pose[:2] - self._velocity)
        self._pose = pose
        self._learn(views, {camera: rows[choice.winner] for camera, rows in zip(cameras, candidates, strict=True)})
        self._weigh(cameras, choice.weights, statuses)
        return self._result(statuses, choice.confidence, State.TRACKING)

    def _look(self, scene: Scene, starting: bool = False) -> tuple[dict[int, Surroundings], list[CameraStatus]]:
        """The cameras that take part in this frame, and every camera's status."""
        views, statuses = {}, list(scene.cameras)
        for camera, image in scene.present_images().items():
            view = Surroundings(image, self._pose, self.settings)
            if view.is_blank and statuses[camera] is CameraStatus.OK:
                statuses[camera] = CameraStatus.BLANK
            stale = statuses[camera] in (CameraStatus.SLOW, CameraStatus.FROZEN)
            if statuses[camera] is CameraStatus.OK or (starting and stale) or not self.screens_cameras:
                views[camera] = view
        return views, statuses

    def _draw_candidates(self, frame_size: tuple[int, int]) -> Poses:
        """[1-3]. Sampling is the motion prior; the likelihood is not multiplied by it again."""
        settings = self.settings
        position = max(settings.sigma_position * np.exp(self._pose[2:4].mean()), _MIN_SIGMA_PX)
        x, y, scale, aspect, rotation, skew = self._random.standard_normal((6, settings.candidates))
        scale, aspect = scale * settings.sigma_scale, aspect * settings.sigma_aspect
        turns = (rotation * settings.sigma_rotation, skew * settings.sigma_skew)
        poses: Poses = self._pose + np.column_stack([x * position, y * position, scale, scale + aspect, *turns])
        poses[:, :2] += settings.momentum * self._velocity
        poses[0] = self._pose
        poses[:, :2] = np.clip(poses[:, :2], 0, frame_size)
        poses[:, 2:4] = np.clip(poses[:, 2:4], np.log(MIN_BOX_SIDE), np.log(frame_size))
        return poses

    def _shifted(self, offsets: Poses) -> Poses:
        poses = np.tile(self._pose, (len(offsets), 1))
        poses[:, :2] += offsets * np.exp(self._pose[2:4])
        return poses

    def _learn(self, views: dict[int, Surroundings], winners: dict[int, Floats]) -> None:
        """Redraw the negatives and offer each winner. A camera with no dictionary yet gets one."""
        angles = self._random.uniform(0, 2 * np.pi, self.settings.negatives)
        radii = self._random.uniform(*_RING, (self.settings.negatives, 1))
        ring = self._shifted(radii * np.column_stack([np.cos(angles), np.sin(angles)]))
        jitter = self._random.normal(0, _POSITIVE_JITTER, (self.settings.positives, 2))
        jitter[0] = 0
        for camera, view in views.items():
            if camera in winners:
                self.templates[camera].learn(winners[camera], view.features(ring))
            else:
                positives, threshold = view.features(self._shifted(jitter)), self.settings.update_thresholds[camera]
                self.templates[camera] = self.dictionary(positives, view.features(ring), threshold)

    def _weigh(self, cameras: list[int], weights: NDArray[np.float64], statuses: list[CameraStatus]) -> None:
        """A slow camera holds its weight, a broken one has none, and those that took part share the rest."""
        slow = [status is CameraStatus.SLOW and camera not in cameras for camera, status in enumerate(statuses)]
        shares = np.where(slow, self._weights, 0.0)
        if cameras:
            shares[cameras] = (1 - shares.sum()) * (weights + 1e-12) / (weights + 1e-12).sum()
        if shares.sum() > 0:
            self._weights = shares / shares.sum()

    def _result(
        self, statuses: list[CameraStatus], confidence: float, state: State, box: Box | None = None
    ) -> TrackResult:
        self._confidence = confidence
        visible, thermal = map(float, self._reported_weights())
        box = box or Box.around(*self._pose[:2], *np.exp(self._pose[2:4]))
        return TrackResult(box, (visible, thermal), confidence, state, (statuses[0], statuses[1]))
