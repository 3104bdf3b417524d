"""Deciding whether, and where, the target is to be seen: near its course, or else further afield."""

import math

import numpy as np

from tracker_core.box import Box
from tracker_core.collaborative.company import Company
from tracker_core.collaborative.ground import STANDS_OUT, Ground
from tracker_core.collaborative.identity import likely_places, strangeness
from tracker_core.collaborative.sighting import Lookout, Sighting
from tracker_core.collaborative.sweep import Sweep
from tracker_core.collaborative.trajectory import Trajectory
from tracker_core.collaborative.view import View
from tracker_core.scene import Scene
from tracker_core.settings import CollaborativeSettings

# The least match that is followed, that ends an absence, and that is followed while someone crosses.
_FOLLOW, _RESUME, _CROSSING = 0.2, 0.5, 0.5
_OFF_COURSE, _PATIENCE = 0.25, 0.08  # What a jump adds to those, and what each second in a crossing takes off.
_STRANGENESS, _STRANGE_COST = (1.8, 3.5), (0.0, 0.3)  # What looking like someone else adds.
_OWN_COLOURS = 0.15  # What the target's own colours take off, where it has such.
_DISTINCT_COLOURS, _COLOURS_RATE = 0.4, 0.05
_RESUME_EVIDENCE = -0.4
_UNMISTAKABLE = 0.85  # A match that outweighs the background.
_SWEEP_AFTER_S = 0.1
_TOP_SPEED = 3.0  # Off its course, in target sizes a second. Nothing further away can be the target yet.
_NEAREST_MOVERS, _MOVER_SCALES = 4, (0.7, 1.4)


class Finder:
    def __init__(self, path: Trajectory, company: Company, ground: Ground, settings: CollaborativeSettings, time_s: float) -> None:
        self._path, self._company, self._ground, self._settings = path, company, ground, settings
        self.is_missing, self.seen_s = False, time_s
        self._sweep: Sweep | None = None
        self._may_be_anywhere = False
        self._usual_contrast, self._plain_sightings = 0.0, 0

    def near(self, scene: Scene, lookout: Lookout, views: list[View], confidence: float) -> Sighting | None:
        """`confidence` is the tracker's so far, which settles who keeps a person that two targets want."""
        expected, company = self._path.box, self._company
        near = lookout.sight(views, self._path.reach * self._settings.search_range)
        company.feel(scene, expected, near.contact if self._ground.usual_share > STANDS_OUT else 0.0)
        needed = (_RESUME if self.is_missing else _FOLLOW) + _OFF_COURSE * (1 - near.prior)
        if company.is_crossing and not near.is_distinct:
            needed += max(_CROSSING - _PATIENCE * (scene.time_s - self.seen_s) - _FOLLOW, 0) * (not self.is_missing)
        elif near.match < needed:
            needed -= self._colours_vouch(near)
        if self.is_missing or (company.is_crossing and not near.is_distinct):
            needed += _strange_cost(lookout, near.box)
        is_good = near.match > needed and (not self.is_missing or near.evidence > _RESUME_EVIDENCE)
        is_good = is_good and self._is_free(scene, near, confidence)
        company.note_lookalikes(near.candidates, near.box if is_good else expected, is_plain=is_good and near.is_plain)
        return near if is_good else None

    def far(self, scene: Scene, lookout: Lookout) -> Sighting | None:
        absent_s, path = scene.time_s - self.seen_s, self._path
        if not self._settings.recovery or absent_s < _SWEEP_AFTER_S:
            return None
        self._sweep = self._sweep or Sweep(path.centre, path.size, lookout.cells, scene.size)
        reach = math.inf if self._may_be_anywhere else (1 + _TOP_SPEED * absent_s) * path.side

        def merit(sighting: Sighting) -> float:
            if self._company.is_taken(sighting.box) or not self._is_free(scene, sighting, 0.0):
                return 0.0
            too_far = max(math.dist(sighting.box.centre, path.centre) / reach - 1, 0)
            return sighting.match + self._colours_vouch(sighting) - _strange_cost(lookout, sighting.box) - too_far

        def leads() -> list[Box]:
            movers = self._company.unknown_movers(scene, path.box)[:_NEAREST_MOVERS]
            scales = [np.clip(mover.h / path.size[1], *_MOVER_SCALES) for mover in movers]
            boxes = [Box.around(*mover.centre, *path.size * scale) for mover, scale in zip(movers, scales, strict=True)]
            free = [box for box in boxes + likely_places(lookout, path.size) if not self._company.is_taken(box)]
            return sorted(free, key=lambda box: strangeness(lookout, box))

        if found := self._sweep.step(lookout.search, merit, leads):
            path.jump(found.box)
        return found

    def note_found(self, time_s: float, sighting: Sighting) -> None:
        self.is_missing, self.seen_s, self._sweep, self._may_be_anywhere = False, time_s, None, False
        if sighting.is_plain:
            self._plain_sightings += 1
            rate = max(_COLOURS_RATE, 1 / self._plain_sightings)
            self._usual_contrast += rate * (sighting.contrast - self._usual_contrast)

    def note_missed(self, scene: Scene) -> None:
        if not self.is_missing:
            self._path.resume_course()
        self.is_missing = True
        # Through a blackout or a cut, the camera may have turned anywhere.
        self._may_be_anywhere |= all(foreground.age_s == 0 for foreground in scene.foregrounds.values())

    def _colours_vouch(self, sighting: Sighting) -> float:
        if self._usual_contrast < _DISTINCT_COLOURS or sighting.evidence < _RESUME_EVIDENCE:
            return 0.0
        return float(np.interp(sighting.contrast / self._usual_contrast, (0.5, 0.9), (0, _OWN_COLOURS)))

    def _is_free(self, scene: Scene, sighting: Sighting, confidence: float) -> bool:
        """Neither empty ground nor another target's person."""
        if sighting.match < _UNMISTAKABLE and self._ground.is_empty(scene, sighting.box, sighting.share):
            return False
        return not self._company.must_yield(sighting.box, confidence)


def _strange_cost(lookout: Lookout, box: Box) -> float:
    return float(np.interp(strangeness(lookout, box), _STRANGENESS, _STRANGE_COST))
