"""The collaborative tracker's loop: predict, look, decide, resize, learn."""

import numpy as np

from tracker_core.arrays import Vector, f32
from tracker_core.box import Box
from tracker_core.camera_motion import STILL
from tracker_core.collaborative.company import Company
from tracker_core.collaborative.eyes import Eyes
from tracker_core.collaborative.ground import STANDS_OUT, Ground
from tracker_core.collaborative.outline import Outline
from tracker_core.collaborative.sighting import Lookout, Sighting
from tracker_core.collaborative.silhouette import fit_to_silhouette
from tracker_core.collaborative.size_filter import follow_size
from tracker_core.collaborative.sweep import Sweep
from tracker_core.collaborative.trajectory import Trajectory
from tracker_core.collaborative.view import View
from tracker_core.result import CameraStatus, State, TrackResult
from tracker_core.scene import Scene
from tracker_core.scenery.scenery import Claim
from tracker_core.settings import CollaborativeSettings
from tracker_core.tracker import Tracker

# The least match that is followed, that ends an absence, and that is followed while someone crosses.
_FOLLOW, _RESUME, _CROSSING = 0.2, 0.5, 0.5
_OFF_COURSE, _PATIENCE = 0.25, 0.08  # What a jump adds to those, and what each second in a crossing takes off.
_OWN_COLOURS = 0.15  # What the target's own colours take off, where it has such.
_RESUME_EVIDENCE, _CLEAR_EVIDENCE = -0.4, 0.35
# The least match that teaches the filters, that does so in a crossing, and that counts as plain sight.
_LEARN, _LEARN_CROSSING, _PLAIN = 0.3, 0.75, 0.6
_UNMISTAKABLE = 0.85  # A match that outweighs the background.
_CONFIDENT, _CONFIDENT_CROSSING = 0.5, 0.5  # Below this a target that is still followed is reported as occluded.
_SWEEP_AFTER_S, _LOST_AFTER_S, _CLAIM_LASTS_S = 0.1, 1.0, 3.0
_CAUTION = 1.5  # A poor match counts for its value to this power when resizing and learning.
_CROSSING_SAY = 0.3  # Of a sighting in a crossing, on the course and the size.
_MOVING_OUTLINE = 0.5  # What foreground adds to a cell's likeness when the outline is fitted.
_SCALE_GAIN, _SHAPE_GAIN = 1.1, 0.55
_DISTINCT_COLOURS, _COLOURS_RATE = 0.4, 0.05


class CollaborativeTracker(Tracker):
    """It draws no random numbers, so the seed has no effect."""

    def __init__(self, settings: CollaborativeSettings, seed: int) -> None:
        self.settings = settings

    def _begin(self, scene: Scene, box: Box) -> TrackResult:
        self._company = Company((scene.time_s, box))
        return self._take(scene, box)

    def _take(self, scene: Scene, box: Box) -> TrackResult:
        self._path, self._outline = Trajectory(box, scene.time_s), Outline()
        self._eyes = Eyes(scene, self._path, self.settings)
        self._ground = Ground(scene, box, self._eyes.standout)
        self._sweep: Sweep | None = None
        self._frames, self._seen_at, self._missing = 0, scene.time_s, False
        self._usual_contrast = 0.0
        self._box, self._state, self._confidence = box, State.TRACKING, 1.0
        return self._result(scene)

    def _follow(self, scene: Scene) -> TrackResult:
        eyes = self._eyes
        images = eyes.usable(scene)
        if not images and any(scene.cameras[camera] is not CameraStatus.BLANK for camera in scene.present_images()):
            eyes.look(scene, {}, self._path)
            return self._result(scene)  # The same picture as before, so the same answer.
        self._path.predict(scene.time_s, scene.camera_motion() if self.settings.camera_motion else STILL, scene.size)
        self._box = self._path.box
        self._company.look_around(scene, self._box)
        views = eyes.look(scene, images, self._path)
        # Between the frames of a slow camera that carries most of the weight, the other has only its share of a say.
        say = sum(eyes.weights[camera] for camera in views) if CameraStatus.SLOW in scene.cameras else 1.0
        sighting = None
        if views:
            lookout = eyes.lookout(images, views, self._missing, lambda box: self._company.objection(box, self._box))
            sighting = self._find_near(scene, lookout, views) or (self._find_far(scene, lookout) if say > 0.5 else None)
        if sighting is not None:
            self._accept(scene, sighting, say)
            if self.settings.movement and (box := self._ground.walked_out(scene, self._box, sighting.share)):
                return self._take(scene, box)
        elif say > 0.5 and (eyes.models or not images):
            self._miss(scene)
        if not eyes.models or (sighting is not None and self._state is State.TRACKING):
            eyes.meet(scene, images, self._path)
        return self._result(scene)

    def _find_near(self, scene: Scene, lookout: Lookout, views: dict[int, View]) -> Sighting | None:
        near = lookout.sight(list(views.values()), self._path.reach * self.settings.search_range)
        self._company.feel(scene, self._box, near.contact if self._ground.usual_share > STANDS_OUT else 0.0)
        needed = _RESUME if self._missing else _FOLLOW
        if self._company.is_crossing and near.evidence < _CLEAR_EVIDENCE:
            needed = max(needed, _CROSSING - _PATIENCE * (scene.time_s - self._seen_at))
        else:
            needed -= self._colours_vouch(near)
        self.dbg = (
            near.match,
            near.confidence,
            near.evidence,
            near.share,
            self._ground.usual_share,
            near.prior,
            self._company.is_crossing,
            self._missing,
            near.contrast,
            self._usual_contrast,
        )
        is_good = near.match > needed + _OFF_COURSE * (1 - near.prior)
        is_good = is_good and (not self._missing or near.evidence > _RESUME_EVIDENCE)
        return near if is_good and self._is_free(scene, near) else None

    def _find_far(self, scene: Scene, lookout: Lookout) -> Sighting | None:
        if not self.settings.recovery or scene.time_s - self._seen_at < _SWEEP_AFTER_S:
            return None
        self._sweep = self._sweep or Sweep(self._path.centre, self._path.size, self._eyes.cells, scene.size)

        def merit(sighting: Sighting) -> float:
            if self._company.is_taken(sighting.box) or not self._is_free(scene, sighting):
                return 0.0
            return sighting.match + self._colours_vouch(sighting)

        found = self._sweep.step(lookout.search, merit, self._company.unknown_movers(scene, self._box))
        if found is not None:
            self._path.jump(found.box)
        return found

    def _colours_vouch(self, sighting: Sighting) -> float:
        if self._usual_contrast < _DISTINCT_COLOURS or sighting.evidence < _RESUME_EVIDENCE:
            return 0.0
        return _OWN_COLOURS * min(max((sighting.contrast / self._usual_contrast - 0.5) / 0.4, 0), 1)

    def _is_free(self, scene: Scene, sighting: Sighting) -> bool:
        """Neither empty ground nor another target's person."""
        if sighting.match < _UNMISTAKABLE and self._ground.is_empty(scene, sighting.box, sighting.share):
            return False
        return not self._company.must_yield(sighting.box, self._confidence)

    def _miss(self, scene: Scene) -> None:
        if not self._missing:
            self._path.resume_course()
        self._missing, self._confidence = True, min(self._confidence, _FOLLOW) * 0.9
        self._state = State.LOST if scene.time_s - self._seen_at > _LOST_AFTER_S else State.OCCLUDED

    def _accept(self, scene: Scene, sighting: Sighting, say: float) -> None:
        self._missing, self._seen_at, self._sweep = False, scene.time_s, None
        self._frames += 1
        sure, gain, crossing = min(sighting.match, 1.0), min(1.0, say / 0.4), self._company.is_crossing
        is_obscured = crossing and sure < _LEARN_CROSSING and sighting.evidence < _CLEAR_EVIDENCE
        trust, weight = gain * sure**_CAUTION, _CROSSING_SAY if is_obscured else 1.0
        self._path.correct(np.array(sighting.box.centre), gain * (0.85 + 0.15 * sure), weight)
        position = self._resize(scene, sighting, trust * weight)
        self._eyes.judge(sighting, is_obscured=is_obscured)
        if sure > _LEARN and not is_obscured:
            self._eyes.learn(
                scene.time_s, sighting, position, trust, remember=sure > _PLAIN, others=self._company.others
            )
        if sure > _PLAIN:
            self._path.keep_course()
            self._ground.note(sighting.share)
            self._company.note_strangers(scene, self._box)
            self._usual_contrast += max(_COLOURS_RATE, 1 / self._frames) * (sighting.contrast - self._usual_contrast)
        confidence = min(max(sighting.confidence, 0.0), self._path.share_inside(scene.size) ** 1.5, 1.0)
        rising = self._state is not State.TRACKING and confidence < 0.8  # A flicker is no return.
        self._confidence += (0.3 if rising else 0.7) * gain * (confidence - self._confidence)
        is_confident = self._confidence >= (_CONFIDENT_CROSSING if crossing else _CONFIDENT)
        self._state = State.TRACKING if is_confident else State.OCCLUDED

    def _resize(self, scene: Scene, sighting: Sighting, trust: float) -> Vector:
        """Follow scale and shape on alternate frames. Returns the target's position, which the outline may move."""
        position, change, cameras = sighting.position, np.zeros(2), (sighting.views, sighting.weights)
        cells = self._eyes.cells
        if self._frames % 2:
            change = follow_size([model.scale for model in sighting.models], *cameras, position, _SCALE_GAIN * trust)
        elif self._frames % 4 == 0 and self.settings.shape:
            change = follow_size([model.shape for model in sighting.models], *cameras, position, _SHAPE_GAIN * trust)
        if self.settings.outline:
            likeness = sighting.likeness + f32(_MOVING_OUTLINE) * sighting.change
            edges = self._outline.correction(likeness, position, cells * np.exp(change))
            if edges is not None:
                shift = (edges[:2] + edges[2:]) / 2
                self._path.centre = self._path.centre + shift * self._path.size
                position, change = position + shift * cells, change + np.log1p(edges[2:] - edges[:2])
        self._path.resize(change, scene.size)
        self._box = self._path.box
        if self.settings.outline:
            self._box = fit_to_silhouette(
                self._box, sighting.change, sighting.likeness, position, cells * np.exp(change)
            )
        return position

    def _result(self, scene: Scene) -> TrackResult:
        if scene.time_s - self._seen_at < _CLAIM_LASTS_S:
            claim = Claim(self._box.joined(self._path.box), 0.0 if self._missing else self._confidence)
            scene.scenery.claim(self._company.name, claim)
        return TrackResult(self._box, self._eyes.weights, self._confidence, self._state, scene.cameras)
