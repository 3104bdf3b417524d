"""Whether a box holds a target or only ground."""

import math

from tracker_core.box import Box
from tracker_core.scene import Scene
from tracker_core.scenery.movers import Mover

STANDS_OUT = 0.25  # The share of a box that is foreground, from which its absence means something.
_EMPTY = 0.3  # Of the usual share.
_KNOWN, _MOVED_ON = 0.6, 0.3  # Shares of a box whose ground is known.
_RATE, _CONTRAST_RATE = 0.03, 0.15
_FAINT, _FADED, _PLAINLY_FOREGROUND = 0.22, 0.5, 0.4  # A contrast, its share of the best, and a share of the box.
_YOUNG_S = 1.0  # A background this new cannot yet tell what was boxed from what lies behind it.
_BORN_WITHIN_S, _LEAVES_WITHIN_S = 1.5, 4.0
_STIRRED, _QUIET = 0.27, 0.15  # The share of the box that was foreground as the target left, and is afterwards.
_WITHIN, _NEARBY = 0.25, 2.0
_HEIGHTS, _AREAS = (0.6, 1.6), (0.4, 2.2)  # Of a mover that may be what was boxed, over the box's.


class Ground:
    def __init__(self, scene: Scene, box: Box, share: float) -> None:
        """`share` is how much of the box is foreground."""
        self.usual_share, self._sightings = share, 0
        self._started_s = scene.time_s
        is_young = all(foreground.age_s < _YOUNG_S for foreground in scene.foregrounds.values())
        self._doubted = is_young
        self._most_share = self._best_contrast = 0.0
        self._contrast: float | None = None
        if is_young or share < STANDS_OUT:
            for camera in scene.foregrounds:
                scene.scenery.backgrounds[camera].forget(box)

    def note(self, share: float) -> None:
        self._sightings += 1
        self.usual_share += max(_RATE, 1 / self._sightings) * (share - self.usual_share)

    def has_faded(self, scene: Scene, contrast: float, share: float) -> bool:
        """Whether the box has come to look like its surroundings, as the target did not. It needs no background."""
        self._contrast = (
            contrast if self._contrast is None else self._contrast + _CONTRAST_RATE * (contrast - self._contrast)
        )
        self._best_contrast = max(self._best_contrast, self._contrast)
        is_foreground = scene.is_fixed and share > _PLAINLY_FOREGROUND
        return self._contrast < min(_FAINT, _FADED * self._best_contrast) and not is_foreground

    def is_empty(self, scene: Scene, box: Box, share: float) -> bool:
        """A target that stops keeps its share, since no ground is learned under it."""
        return self.usual_share > STANDS_OUT and share < _EMPTY * self.usual_share and _known(scene, box) > _KNOWN

    def walked_out(self, scene: Scene, box: Box, share: float) -> Box | None:
        """Where the target is, if it was boxed on a post or a bush, and has since left the box behind."""
        if not self._doubted:
            return None
        self._most_share = max(self._most_share, share)
        self._doubted = scene.time_s - self._started_s < _LEAVES_WITHIN_S and _known(scene, box) < _MOVED_ON
        if self._doubted and scene.is_fixed and share < _QUIET and self._most_share > _STIRRED:
            for mover in scene.movers:
                if mover.born_s - self._started_s < _BORN_WITHIN_S and _has_come_out(mover, box):
                    self._doubted = False
                    return Box.around(*mover.box_at(scene.time_s).centre, box.w, box.h)
        return None


def _has_come_out(mover: Mover, box: Box) -> bool:
    now, first = mover.box, mover.first
    return (
        mover.is_steady
        and mover.is_alone
        and _HEIGHTS[0] < now.h / box.h < _HEIGHTS[1]
        and _AREAS[0] < now.area / box.area < _AREAS[1]
        and first.common_area(box) > _WITHIN * min(first.area, box.area)
        and now.common_area(box) < _WITHIN * min(now.area, box.area)
        and math.dist(now.centre, box.centre) < _NEARBY * max(box.w, box.h)
    )


def _known(scene: Scene, box: Box) -> float:
    return max((scene.scenery.backgrounds[camera].known_share(box) for camera in scene.foregrounds), default=0.0)
