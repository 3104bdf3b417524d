"""Who else is about: the movers that are known not to be the target, other targets, and whether one is crossing it."""

import math
from collections.abc import Hashable

from tracker_core.box import Box
from tracker_core.scene import Scene
from tracker_core.scenery.scenery import Claim

_SMALLEST, _LARGEST = 0.35, 6.0  # The area of something that could be taken for the target, over the target's.
_MINGLED = 0.3  # The overlap from which a stranger and the target may have swapped numbers.
_TOUCHING = 0.15  # The share of the target's box that another must cover.
_CONTACT, _USUAL_CONTACT_SAY, _CONTACT_RATE = 0.3, 0.7, 0.01  # Foreground beside the box, in box areas.
_FIRST_LOOKS = 1.2  # The usual contact is quick to settle: its rate is the count of looks to minus this power.
_CROSSING_LASTS_S = 0.4  # One who covers the target exactly does not show beside it.
_SAME_PLACE, _TAKEN = 0.5, 0.25  # Overlaps.
_STRANGER_SAY = 0.8
_LOOKALIKE_MATCH, _LOOKALIKE_LOOKS, _APART = 0.3, 3, 0.15


class Company:
    def __init__(self, name: Hashable) -> None:
        self.name = name  # Of this target's claims.
        self.is_crossing = False
        self.others: list[Box] = []
        self._lookalikes: list[tuple[Box, int]] = []
        self._avoided: list[Box] = []
        self._rivals: list[Claim] = []
        self.strangers: set[int] = set()
        self._twins: dict[Hashable, bool] = {}  # By claim: whether it was put on this very target, to compare.
        self._touched_s, self._usual_contact, self._looks = -math.inf, 0.0, 0

    def look_around(self, scene: Scene, expected: Box) -> None:
        claims, area = scene.scenery.claims, expected.area
        if claims.keys() != self._twins.keys():
            own = claims[self.name].box if self.name in claims else expected
            self._twins = {
                name: self._twins.get(name, claim.box.overlap(own) > _SAME_PLACE) for name, claim in claims.items()
            }
        self._rivals = [claim for name, claim in claims.items() if claim.confidence and not self._twins[name]]
        strangers = [mover.box_at(scene.time_s) for mover in scene.movers if mover.number in self.strangers]
        boxes = strangers + [claim.box for claim in self._rivals]
        self.others = [box for box in boxes if _SMALLEST * area < box.area < _LARGEST * area]
        self._avoided = self.others + [box for box, looks in self._lookalikes if looks >= _LOOKALIKE_LOOKS]

    def note_lookalikes(self, candidates: list[tuple[Box, float]], target: Box, *, is_plain: bool) -> None:
        """Other places where the filters keep responding. They serve where the camera moves, and movers do not."""
        known, self._lookalikes = self._lookalikes, []
        for box, match in candidates:
            if match > _LOOKALIKE_MATCH and box.overlap(target) < _APART:
                looks = max((looks for old, looks in known if old.overlap(box) > _MINGLED), default=0)
                if looks or is_plain:
                    self._lookalikes.append((box, looks + is_plain))

    def feel(self, scene: Scene, expected: Box, contact: float) -> None:
        """`contact` is the foreground beside the box. A shadow, or the rest of a larger thing, is always there."""
        self._looks += 1
        self._usual_contact += max(_CONTACT_RATE, self._looks**-_FIRST_LOOKS) * (contact - self._usual_contact)
        is_touched = contact > _CONTACT + _USUAL_CONTACT_SAY * self._usual_contact or any(
            box.common_area(expected) > _TOUCHING * expected.area for box in self.others
        )
        if is_touched and scene.is_fixed:
            self._touched_s = scene.time_s
        self.is_crossing = scene.time_s - self._touched_s < _CROSSING_LASTS_S

    def objection(self, expected: Box, box: Box) -> float:
        """Against a candidate that lies on someone else rather than on the target's course."""
        taken = max((other.overlap(box) for other in self._avoided), default=0.0)
        return taken and _STRANGER_SAY * taken * (1 - expected.overlap(box))

    def is_taken(self, box: Box) -> bool:
        return any(other.overlap(box) > _TAKEN for other in self._avoided)

    def must_yield(self, box: Box, confidence: float) -> bool:
        """Of two targets on one person, the less confident one lets go."""
        return any(rival.confidence > confidence and rival.box.overlap(box) > _SAME_PLACE for rival in self._rivals)

    def note_strangers(self, scene: Scene, target: Box) -> None:
        """Whoever is seen apart from the target, while it is in plain sight, is someone else."""
        self.strangers = {
            mover.number
            for mover in scene.movers
            if (
                mover.box.overlap(target) < _MINGLED
                if mover.number in self.strangers
                else mover.is_steady and not mover.box.common_area(target)
            )
        }

    def unknown_movers(self, scene: Scene, target: Box) -> list[Box]:
        """Those that could be the missing target, nearest first."""
        boxes = [mover.box_at(scene.time_s) for mover in scene.movers if mover.number not in self.strangers]
        likely = [box for box in boxes if _SMALLEST * target.area < box.area < _LARGEST * target.area]
        return sorted(likely, key=lambda box: math.dist(box.centre, target.centre))
