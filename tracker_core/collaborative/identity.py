"""Whether what is in a box is the one who was boxed."""

import math
from collections.abc import Iterator

from tracker_core.arrays import Vector
from tracker_core.box import Box
from tracker_core.collaborative.portrait import Portrait
from tracker_core.collaborative.sighting import Lookout
from tracker_core.frames import Image

# Strangeness: under which a doubt is settled, over which the box is not vouched for, and that raises a doubt itself.
_FAMILIAR, _STRANGE, _STARTLING = 1.3, 1.8, 3.5
_LOOK_S, _SETTLED_LOOK_S = 0.09, 0.19
_MEMORY_S, _DOUBTFUL_MEMORY_S = 2.5, 10.0  # Time constants of the portraits.
_SMOOTHING, _STRANGEST = 0.5, 6.0
_LEAST_WEIGHT = 0.15
_PLACES = 4


def _portraits(lookout: Lookout) -> Iterator[tuple[Portrait, Image, float]]:
    for model, (image, _), weight in zip(lookout.models, lookout.feeds, lookout.weights, strict=True):
        if weight > _LEAST_WEIGHT and model.portrait.suits(image):
            yield model.portrait, image, weight


def _pooled(values: list[tuple[float, float]]) -> float:
    """The weighted geometric mean of (value, weight) pairs, or 1."""
    total = sum(weight for _, weight in values)
    return math.exp(sum(weight * math.log(value + 1e-3) for value, weight in values) / total) if values else 1.0


def strangeness(lookout: Lookout, box: Box) -> float:
    """About 1 for the target, and 2 or more for someone else."""
    return _pooled([(portrait.strangeness(image, box), weight) for portrait, image, weight in _portraits(lookout)])


def likely_places(lookout: Lookout, size: Vector) -> list[Box]:
    """Anywhere in the frame, by the better camera's portrait."""
    best = max(_portraits(lookout), key=lambda each: each[2], default=None)
    return best[0].search(best[1], size, _PLACES) if best else []


class Identity:
    """An absence or a crossing raises a doubt. It lasts until the box again looks as the target did before."""

    def __init__(self, time_s: float) -> None:
        self.in_doubt = False
        self._strangeness, self._looked_s = 1.0, time_s

    @property
    def is_strange(self) -> bool:
        return self.in_doubt and self._strangeness > _STRANGE

    def check(self, lookout: Lookout, box: Box, time_s: float, *, is_plain: bool, is_alone: bool) -> None:
        waited_s = abs(time_s - self._looked_s)
        if waited_s < (_SETTLED_LOOK_S if is_plain and is_alone and not self.in_doubt else _LOOK_S):
            return
        self._looked_s = time_s
        looks = [(portrait, portrait.look(image, box), weight) for portrait, image, weight in _portraits(lookout)]
        now = _pooled([(look.strangeness, weight) for _, look, weight in looks])
        self._strangeness += _SMOOTHING * (min(now, _STRANGEST) - self._strangeness)
        limit = _FAMILIAR if self.in_doubt else _STARTLING if is_alone else _STRANGE
        self.in_doubt = self._strangeness > limit or (not is_plain and (self.in_doubt or not is_alone))
        if is_alone or not self.in_doubt:
            rate = min(waited_s, _SETTLED_LOOK_S) / (_DOUBTFUL_MEMORY_S if self.in_doubt else _MEMORY_S)
            for portrait, look, _ in looks:
                portrait.learn(look, rate, is_sure=not self.in_doubt)
