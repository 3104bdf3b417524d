"""The collaborative tracker's loop: predict, look, decide, resize, learn."""

from functools import partial

import cv2
import numpy as np

from tracker_core.arrays import Vector, f32
from tracker_core.box import Box
from tracker_core.camera_motion import STILL
from tracker_core.collaborative.aftermath import Aftermath
from tracker_core.collaborative.company import Company
from tracker_core.collaborative.eyes import Eyes
from tracker_core.collaborative.finder import Finder
from tracker_core.collaborative.glance import Glance
from tracker_core.collaborative.ground import Ground
from tracker_core.collaborative.identity import Identity, strangeness
from tracker_core.collaborative.outline import Outline
from tracker_core.collaborative.sighting import Lookout, Sighting
from tracker_core.collaborative.silhouette import fit_to_silhouette
from tracker_core.collaborative.size_filter import follow_size
from tracker_core.collaborative.trajectory import Trajectory
from tracker_core.collaborative.view import Feed
from tracker_core.result import CameraStatus, State, TrackResult
from tracker_core.scene import Scene
from tracker_core.scenery.scenery import Claim
from tracker_core.settings import CollaborativeSettings
from tracker_core.tracker import Tracker

_LEARN, _CALM = 0.3, 0.7  # The least match that teaches the filters, and after which a glance will do.
_SAME_PERSON = 2.0  # The most strangeness of someone who may take the box after a crossing.
_CONFIDENT = 0.5  # Below this a target that is still followed is reported as occluded.
_DOUBTED_CONFIDENCE, _MISSED_CONFIDENCE, _FADING = 0.45, 0.2, 0.9
_FOLLOWING, _RECOVERING, _CLEAR_RETURN = 0.7, 0.3, 0.8  # How fast confidence follows: a flicker is no return.
_LOST_AFTER_S, _CLAIM_LASTS_S = 1.0, 3.0
_CAUTION = 1.5  # A poor match counts for its value to this power when resizing and learning.
_OBSCURED_SAY = 0.3  # Of a sighting in a crossing, on the course and the size.
_FULL_SAY = 0.4  # The weight from which a camera alone moves the box all the way.
# What foreground adds to a cell's likeness when the outline is fitted; before a moving camera it is ragged.
_CHANGE_OUTLINE, _MOVING_CHANGE_OUTLINE = 0.5, 0.1
_LEAST_SILHOUETTE = 0.05  # In frame widths. The foreground is too coarse for a smaller target.
_SCALE_GAIN, _SHAPE_GAIN = 1.2, 0.6


class CollaborativeTracker(Tracker):
    """It draws no random numbers, so the seed has no effect."""

    def __init__(self, settings: CollaborativeSettings, seed: int) -> None:
        self.settings = settings

    def _begin(self, scene: Scene, box: Box) -> TrackResult:
        self._company = Company((scene.time_s, box))
        return self._take(scene, box)

    def _take(self, scene: Scene, box: Box) -> TrackResult:
        self._path, self._outline, self._identity = Trajectory(box, scene.time_s), Outline(), Identity(scene.time_s)
        self._eyes = Eyes(scene, self._path, self.settings)
        self._ground = Ground(scene, box, self._eyes.first_share)
        self._finder = Finder(self._path, self._company, self._ground, self.settings, scene.time_s)
        self._aftermath = Aftermath()
        self._glance: Glance | None = None
        self._frames, self._box, self._state, self._confidence = 0, box, State.TRACKING, 1.0
        return self._result(scene)

    def _follow(self, scene: Scene) -> TrackResult:
        eyes, finder, company = self._eyes, self._finder, self._company
        feeds = eyes.usable(scene)
        if not feeds and any(scene.cameras[camera] is not CameraStatus.BLANK for camera in scene.present_images()):
            eyes.look(scene, {}, self._path)
            return self._result(scene)  # The same picture as before, so the same answer.
        if self._glance and scene.is_resting and self._is_found_at_a_glance(scene, self._glance, feeds):
            return self._result(scene)
        self._glance = None
        self._path.predict(scene.time_s, scene.camera_motion() if self.settings.camera_motion else STILL, scene.size)
        self._box = self._path.box
        company.look_around(scene, self._box)
        views = eyes.look(scene, feeds, self._path)
        # Between the frames of a slow camera that carries most of the weight, the other has only its share of a say.
        say = sum(eyes.weights[camera] for camera in views) if CameraStatus.SLOW in scene.cameras else 1.0
        is_wary = finder.is_missing or company.is_crossing
        lookout = eyes.lookout(feeds, views, is_wary, partial(company.objection, self._box))
        sighting = finder.near(scene, lookout, list(views.values()), self._confidence) if views else None
        if sighting is None and views and say > 0.5:
            sighting = finder.far(scene, lookout)
        if sighting is not None:
            self._accept(scene, lookout, sighting, min(1.0, say / _FULL_SAY))
            if self.settings.movement and (box := self._belongs_elsewhere(scene, lookout, sighting)):
                return self._take(scene, box)
        elif say > 0.5 and (eyes.models or not feeds):
            self._miss(scene)
        if not eyes.models or (sighting is not None and self._state is State.TRACKING):
            eyes.meet(scene, feeds, self._path)
        if sighting and sighting.match > _CALM and self._state is State.TRACKING and scene.is_fixed:
            offsets = {camera: eyes.models[camera].offset for camera in views}
            self._glance = Glance(feeds, offsets, self._path.centre, self._path.size, self._box)
        return self._result(scene)

    def _belongs_elsewhere(self, scene: Scene, lookout: Lookout, sighting: Sighting) -> Box | None:
        box = self._aftermath.rightful(scene, self._box)
        if box and strangeness(lookout, box) < _SAME_PERSON and not self._company.must_yield(box, 0.0):
            return box
        return self._ground.walked_out(scene, self._box, sighting.share)

    def _is_found_at_a_glance(self, scene: Scene, glance: Glance, feeds: dict[int, Feed]) -> bool:
        centre = glance.find(feeds, self._eyes.weights, self._path.expected_at(scene.time_s))
        if centre is not None:
            (dx, dy), (x, y, w, h) = (centre - self._path.centre).tolist(), glance.box
            self._box = Box(x + dx, y + dy, w, h)
        return centre is not None

    def _miss(self, scene: Scene) -> None:
        self._finder.note_missed(scene)
        self._identity.in_doubt = True
        self._confidence = min(self._confidence, _MISSED_CONFIDENCE) * _FADING
        self._state = State.LOST if scene.time_s - self._finder.seen_s > _LOST_AFTER_S else State.OCCLUDED

    def _accept(self, scene: Scene, lookout: Lookout, sighting: Sighting, gain: float) -> None:
        self._finder.note_found(scene.time_s, sighting)
        self._frames += 1
        sure, company, identity = min(sighting.match, 1.0), self._company, self._identity
        is_obscured = company.is_crossing and (not sighting.is_distinct or identity.is_strange)
        if is_obscured:
            self._aftermath.note_obscured(scene.time_s, self._box, company.strangers)
        trust, say = gain * sure**_CAUTION, _OBSCURED_SAY if is_obscured else 1.0
        self._path.correct(np.array(sighting.box.centre), gain * (0.85 + 0.15 * sure), say)
        position = self._resize(scene, sighting, trust * say)
        self._eyes.judge(sighting, is_obscured=is_obscured)
        if sure > _LEARN and not is_obscured:
            self._eyes.learn(scene.time_s, sighting, position, trust, company.others)
        if sighting.is_plain:
            self._path.keep_course()
            self._ground.note(sighting.share)
            company.note_strangers(scene, self._box)
        identity.check(
            lookout, self._path.box, scene.time_s, is_plain=sighting.is_plain, is_alone=not company.is_crossing
        )
        confidence = min(max(sighting.confidence, 0.0), self._path.share_inside(scene.size) ** 1.5, 1.0)
        rate = _RECOVERING if self._state is not State.TRACKING and confidence < _CLEAR_RETURN else _FOLLOWING
        self._confidence += rate * gain * (confidence - self._confidence)
        if self._ground.has_faded(scene, sighting.contrast, sighting.share) or identity.is_strange:
            self._confidence = min(self._confidence, _DOUBTED_CONFIDENCE)
        self._state = State.TRACKING if self._confidence >= _CONFIDENT else State.OCCLUDED

    def _resize(self, scene: Scene, sighting: Sighting, trust: float) -> Vector:
        """Follow scale and shape on alternate frames. Returns the target's position, which the outline may move."""
        position, change, cameras = sighting.position, np.zeros(2), (sighting.views, sighting.weights)
        cells, maps = sighting.cells, (sighting.change, sighting.likeness)
        if self._frames % 2:
            change = follow_size([model.scale for model in sighting.models], *cameras, position, _SCALE_GAIN * trust)
        elif self._frames % 4 == 0 and self.settings.shape:
            change = follow_size([model.shape for model in sighting.models], *cameras, position, _SHAPE_GAIN * trust)
        if self.settings.outline:
            likeness = cv2.scaleAdd(
                sighting.change, _CHANGE_OUTLINE if scene.is_fixed else _MOVING_CHANGE_OUTLINE, sighting.likeness
            ).view(f32)
            edges = self._outline.correction(likeness, position, cells * np.exp(change))
            if edges is not None:
                shift = (edges[:2] + edges[2:]) / 2
                self._path.centre = self._path.centre + shift * self._path.size
                position, change = position + shift * cells, change + np.log1p(edges[2:] - edges[:2])
        self._path.resize(change, scene.size)
        self._box = self._path.box
        if self.settings.outline and scene.is_fixed and self._path.side > _LEAST_SILHOUETTE * scene.size[0]:
            self._box = fit_to_silhouette(self._box, *maps, position, cells * np.exp(change))
        return position

    def _result(self, scene: Scene) -> TrackResult:
        if scene.time_s - self._finder.seen_s < _CLAIM_LASTS_S:
            claim = Claim(self._box.joined(self._path.box), 0.0 if self._finder.is_missing else self._confidence)
            scene.scenery.claim(self._company.name, claim)
        return TrackResult(self._box, self._eyes.weights, self._confidence, self._state, scene.cameras)
