"""Second thoughts after an occlusion: whatever passed in front may have taken the box, and been learned.

For a while after confidence dips, the models as they were before it look on. If they keep finding the target
somewhere other than in the box, they take over again.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tracker_core.arrays import Vector
from tracker_core.camera_motion import Motion, carried
from tracker_core.collaborative.camera_model import CameraModel
from tracker_core.collaborative.sighting import Lookout
from tracker_core.collaborative.trajectory import Trajectory

_CLEAR, _DIP = 0.7, 0.6  # The confidence above which models are worth keeping, and under which doubt begins.
_KEPT, _SPACING = 3, 25  # An occlusion begins before confidence falls, so the newest may be spoiled already.
_DOUBT_FRAMES, _CALM_FRAMES = 120, 20  # How long doubt lasts, and the calm after which a dip is a new one.
_LOOK_EVERY, _CONFIRMATIONS = 2, 3
_MIN_MATCH, _MIN_LEAD = 0.5, 0.15
_EVIDENCE_AFAR = 0.35  # Needed a target's size or more from the ghost, where a look-alike is as likely; less, nearer.
_APART = 0.4  # In target sizes.
_PACE_RATE, _COASTING = 0.06, 0.99


@dataclass(frozen=True)
class Past:
    models: dict[int, CameraModel]
    size: Vector


def copies(models: dict[int, CameraModel]) -> dict[int, CameraModel]:
    return {camera: model.copy() for camera, model in models.items()}


@dataclass
class _Doubt:
    pasts: deque[Past]  # The first is the next to look.
    ghost: Vector  # Where the target would be, had it gone on as before.
    velocity: Vector
    frames: int = 0
    looks: int = 0
    lead: Vector | None = None  # Where the first past saw the target in the last frame.
    agreed: int = 0


class Hindsight:
    def __init__(self) -> None:
        self._recent: deque[Past] = deque(maxlen=_KEPT)
        self._doubt: _Doubt | None = None
        self._pace = np.zeros(2)  # Steadier than the trajectory's velocity, which an occluder drags along.
        self._clear_frames, self._calm_frames, self._since_kept = 0, 0, _SPACING

    def note(self, models: dict[int, CameraModel], path: Trajectory, confidence: float, motion: Motion) -> None:
        if doubt := self._doubt:
            doubt.frames += 1
            doubt.ghost, doubt.velocity = carried(doubt.ghost, motion) + doubt.velocity, _COASTING * doubt.velocity
            doubt.lead = None if doubt.lead is None else carried(doubt.lead, motion)
            self._doubt = doubt if doubt.frames < _DOUBT_FRAMES else None
        self._since_kept += 1
        if confidence > _CLEAR:
            self._clear_frames += 1
            self._pace = self._pace + max(_PACE_RATE, 1 / self._clear_frames) * (path.velocity - self._pace)
            if self._since_kept >= _SPACING:
                self._recent.append(Past(copies(models), path.size))
                self._since_kept = 0
        elif confidence < _DIP and self._recent and (self._doubt is None or self._calm_frames > _CALM_FRAMES):
            self._doubt = _Doubt(deque(self._recent), path.centre, self._pace)
        self._calm_frames = self._calm_frames + 1 if confidence >= _DIP else 0

    def review(self, lookout_of: Callable[[Past], Lookout | None], path: Trajectory) -> tuple[Past, Vector] | None:
        """The models to go back to and where they see the target, once they have seen it there often enough."""
        doubt = self._doubt
        if doubt is None or (doubt.lead is None and doubt.frames % _LOOK_EVERY):
            return None
        if doubt.lead is None:
            doubt.looks += 1
        past, at_ghost = doubt.pasts[0], doubt.looks % 2
        place = doubt.lead if doubt.lead is not None else doubt.ghost if at_ghost else path.centre
        lookout = lookout_of(past)
        doubt.lead = None if lookout is None else _elsewhere(lookout, place, past.size, path, doubt.ghost)
        if doubt.lead is None:
            doubt.agreed = 0
            doubt.pasts.rotate(at_ghost)
            return None
        doubt.agreed += 1
        if doubt.agreed < _CONFIRMATIONS:
            return None
        self._recent, self._since_kept = deque([past], _KEPT), 0
        self._doubt = _Doubt(deque([past]), doubt.lead, doubt.velocity)
        return past, doubt.lead


def _elsewhere(lookout: Lookout, place: Vector, size: Vector, path: Trajectory, ghost: Vector) -> Vector | None:
    """Where the target is near `place`, if that is outside the box and a clearly better match than the box."""

    def is_apart(centre: Vector) -> bool:
        return bool(np.abs((centre - path.centre) / size).max() > _APART)

    found = lookout.search(place, size)
    astray = min(float(np.linalg.norm(found.centre - ghost)) / path.side, 1)
    if found.match < _MIN_MATCH or found.evidence < _EVIDENCE_AFAR * astray or not is_apart(found.centre):
        return None
    boxed = lookout.search(path.centre, size, 0.3 * path.side)
    return found.centre if is_apart(boxed.centre) or found.match > boxed.match + _MIN_LEAD else None
