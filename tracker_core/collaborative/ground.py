"""Whether a box holds a target or only ground."""

import math

from tracker_core.box import Box
from tracker_core.scene import Scene

STANDS_OUT = 0.25  # The share of a box that is foreground, from which its absence means something.
_EMPTY = 0.3  # Of the usual share.
_KNOWN = 0.6
_STIRRED = 0.25
_RATE = 0.03
_YOUNG_S = 1.0  # A background this new cannot yet tell what was boxed from what lies behind it.
_BORN_WITHIN_S, _LEAVES_WITHIN_S = 1.5, 4.0
_LEAST_HEIGHT, _MOST_HEIGHT = 0.6, 1.6  # Of a mover that may be what was boxed, over the box's.


class Ground:
    def __init__(self, scene: Scene, box: Box, share: float) -> None:
        """`share` is how much of the box is foreground."""
        self.usual_share, self._sightings = share, 0
        self._started_s = scene.time_s
        is_young = all(foreground.age_s < _YOUNG_S for foreground in scene.foregrounds.values())
        self._doubted = is_young
        self._stirred = 0.0
        if is_young or share < STANDS_OUT:
            for camera in scene.foregrounds:
                scene.scenery.backgrounds[camera].forget(box)

    def note(self, share: float) -> None:
        self._sightings += 1
        self.usual_share += max(_RATE, 1 / self._sightings) * (share - self.usual_share)

    def is_empty(self, scene: Scene, box: Box, share: float) -> bool:
        """A target that stops keeps its share, since no ground is learned under it."""
        return self.usual_share > STANDS_OUT and share < _EMPTY * self.usual_share and _known(scene, box) > _KNOWN

    def walked_out(self, scene: Scene, box: Box, share: float) -> Box | None:
        """Where the target is, if it was boxed on a post or a bush, and has since left the box behind."""
        if not self._doubted:
            return None
        self._stirred = max(self._stirred, share)
        elapsed_s = scene.time_s - self._started_s
        if elapsed_s > _LEAVES_WITHIN_S or _known(scene, box) > 0.3:  # The box has left its first ground.
            self._doubted = False
            return None
        for mover in scene.movers:
            if (
                mover.born_s - self._started_s < _BORN_WITHIN_S
                and mover.is_established
                and mover.is_alone
                and mover.fit > 0.45
                and _LEAST_HEIGHT < mover.box.h / box.h < _MOST_HEIGHT
                and 0.4 < mover.box.area / box.area < 2.2
                and mover.first.common_area(box) > 0.25 * min(mover.first.area, box.area)
                and mover.box.common_area(box) < 0.25 * min(mover.box.area, box.area)
                and math.dist(mover.box.centre, box.centre) > math.dist(mover.first.centre, box.centre) + 0.3 * box.w
                and share < 0.15
                and self._stirred > _STIRRED
            ):
                self._doubted = False
                return Box.around(*mover.box_at(scene.time_s).centre, box.w, box.h)
        return None


def _known(scene: Scene, box: Box) -> float:
    return max((scene.scenery.backgrounds[camera].known_share(box) for camera in scene.foregrounds), default=0.0)
