"""Between two full looks at a target in plain sight, matching its last few pixels is enough to move the box."""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel, vertex
from tracker_core.box import Box
from tracker_core.collaborative.view import Feed
from tracker_core.sampling import sample

_SIDE, _REACH = 16, 2  # In pixels of the patch.
_WIDE = _SIDE + 2 * _REACH
_LEAST_CORRELATION = 0.8
_TAPER = np.outer(*[np.hanning(_SIDE + 4)[2:-2]] * 2).astype(f32)
_TAPER /= _TAPER.sum()


@kernel
def _add_correlations(patch: Floats, wide: Floats, weight: float, scores: Vector) -> None:
    """At each shift, weighted towards the middle of the patch."""
    for dy in range(2 * _REACH + 1):
        for dx in range(2 * _REACH + 1):
            a = b = aa = bb = ab = f32(0)
            for y in range(_SIDE):
                old, new, taper = patch[y], wide[y + dy, dx:], _TAPER[y]
                for x in range(_SIDE):
                    u, v, w = old[x] - patch[0, 0], new[x] - patch[0, 0], taper[x]
                    a, b, aa, bb, ab = a + w * u, b + w * v, aa + w * u * u, bb + w * v * v, ab + w * u * v
            scores[dy, dx] += weight * (ab - a * b) / np.sqrt((aa - a * a) * (bb - b * b) + 1e-12)


class Glance:
    def __init__(
        self, feeds: dict[int, Feed], offsets: dict[int, Vector], centre: Vector, size: Vector, box: Box
    ) -> None:
        """`box` is the one that was reported with this centre and size."""
        self._offsets, self._size, self.box = offsets, size, box
        self._patches = {c: sample(feeds[c].image, centre + at, size, _SIDE)[0] for c, at in offsets.items()}

    def find(self, feeds: dict[int, Feed], weights: tuple[float, float], expected: Vector) -> Vector | None:
        """The target's centre; None unless it is clearly there, and a full look is needed."""
        if feeds.keys() != self._patches.keys():
            return None
        scores, extent = np.zeros((2 * _REACH + 1,) * 2), self._size * (_WIDE / _SIDE)
        for camera, patch in self._patches.items():
            wide = sample(feeds[camera].image, expected + self._offsets[camera], extent, _WIDE)[0]
            _add_correlations(patch, wide, weights[camera], scores)
        y, x = divmod(int(scores.argmax()), len(scores))
        if not (scores[y, x] > _LEAST_CORRELATION and 0 < min(x, y) <= max(x, y) < 2 * _REACH):
            return None
        shift = x + vertex(*scores[y, x - 1 : x + 2]) - _REACH, y + vertex(*scores[y - 1 : y + 2, x]) - _REACH
        return expected + self._size * shift / _SIDE
