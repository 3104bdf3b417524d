"""All that one camera has learned about the target, and how far that camera can be trusted."""

from copy import deepcopy
from typing import Self

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector
from tracker_core.collaborative.channels import FINE, GRID
from tracker_core.collaborative.colours import ColourModel
from tracker_core.collaborative.memory import Memory, signatures
from tracker_core.collaborative.movement import NOTHING_MOVES
from tracker_core.collaborative.position_filter import PositionFilter
from tracker_core.collaborative.size_filter import SCALE_RUNG, SHAPE_RUNG, SizeFilter
from tracker_core.collaborative.view import View, mean_within
from tracker_core.frames import Image

_MIDDLE = np.zeros(2)
_AROUND = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_FIRST_STEPS = 10
_MIRRORED_SHARE = 0.3  # Targets turn round, so the first view is also learned mirrored.
_HALF_CLEAR = 0.8  # The detail, in spreads, at which clarity is one half.
_USUAL_RATE, _BEST_FADE, _SHARPNESS_RATE = 0.04, 0.997, 0.3
_CLEARED, _CLEARED_FRAMES = 0.2, 12  # A rise in clarity that outdates all that was learned.
_BLUNT, _BLUNT_FRAMES = 2.0, 90  # A sharpness little better than chance, for longer than a passing glare.
_LESSON_FRAMES = 3  # Consecutive frames say much the same, so one in three is learned, three times as strongly.


class CameraModel:
    """`cells` is the target's size in filter cells, which stays fixed: views stretch to fit.

    `offset` leads from the box to this camera's picture of the target, in pixels.
    """

    def __init__(self, image: Image, centre: Vector, size: Vector, cells: Vector, offset: Vector, colour: bool) -> None:
        self._cells, self._colour, self.offset = cells, colour, offset
        self._colours = ColourModel()
        self._bins: tuple[float, float] | None = None
        view = self.look(image, centre, size)
        self._bins, self._level = (view.level, view.spread), view.level
        self._colours.learn(view.colours, NOTHING_MOVES, _MIDDLE, cells, 1.0)
        view, mirrored = self.look(image, centre, size), self.look(image, centre, size * (-1, 1))
        self.position = PositionFilter(cells)
        self.position.learn(view.spectrum, _MIDDLE, 1.0, _FIRST_STEPS)
        self.position.learn(mirrored.spectrum, _MIDDLE, _MIRRORED_SHARE, _FIRST_STEPS)
        self.scale, self.shape = SizeFilter(cells, SCALE_RUNG), SizeFilter(cells, SHAPE_RUNG)
        for size_filter in (self.scale, self.shape):
            size_filter.learn(size_filter.ladder(view, _MIDDLE), 0.0)
        self.memory = Memory(signatures(view, _MIDDLE[None], cells)[0])
        for signature in signatures(view, _AROUND * np.minimum(cells, (GRID - cells) / 2), cells):
            self.memory.remember_other(signature)
        # The response at the target: lately, and at its best. No later view fits as well as the one just learned.
        self.usual_peak = self.best_peak = 0.7 * float(self.position.respond(view.spectrum).max())
        self._sharpness = 6.0  # The response at the target over its spread everywhere, smoothed.
        self._clarity = self._first_clarity = self._clarity_of(view)
        self._frames = self._lessons = self._cleared_frames = self._blunt_frames = 0

    def copy(self) -> Self:
        return deepcopy(self, {id(part): part for part in self.position.shareable})

    def look(self, image: Image, centre: Vector, size: Vector) -> View:
        colour = self._colour and image.shape[2] == 3 and image.dtype == np.uint8
        return View(image, centre + self.offset, size / self._cells * GRID, colour, self._colours.odds, self._bins)

    def reliability(self, view: View) -> float:
        """How well this camera has lately picked the target out, times how much it can see right now."""
        self._clarity = self._clarity_of(view)
        return float((self._sharpness + 0.5) ** 1.6 * self._clarity)

    def _clarity_of(self, view: View) -> float:
        """From 0 to 1: whether there is detail, and data, where the target should be. Smoke and glare remove it."""
        detail = mean_within(view.energy, _MIDDLE, self._cells) / view.spread
        covered = 1.0 if view.has_data is None else mean_within(view.has_data, _MIDDLE, self._cells)
        return detail**2 / (detail**2 + _HALF_CLEAR**2) * covered**2

    def judge(self, view: View, response: Floats, peak: float) -> bool:
        """Note how this camera did where the cameras together put the target. Returns whether it is fit to learn."""
        fit = self._clarity > 0.15 and peak > 0.35 * self.usual_peak
        self._frames += 1
        self.usual_peak += max(_USUAL_RATE, 1 / (self._frames + 1)) * (peak - self.usual_peak)
        self.best_peak = max(self.usual_peak, self.best_peak * _BEST_FADE if self._frames > 20 else 0)
        sharpness = max(peak, 0) / (cv2.norm(response) / FINE + 0.01)
        self._sharpness += max(_SHARPNESS_RATE, 1 / self._frames) * (sharpness - self._sharpness)
        gained = self._clarity - self._first_clarity if self._clarity > 0.6 else -1.0
        self._cleared_frames = self._cleared_frames + 1 if gained > _CLEARED else 0
        self._blunt_frames = self._blunt_frames + 1 if gained > -0.05 and self._sharpness < _BLUNT else 0
        if self._bins is not None:
            jumped = abs(view.level - self._level) > view.spread or not 0.4 < view.spread / self._bins[1] < 2.5
            if jumped:  # The camera changed its gain, and the grey bins must follow.
                self._bins = (view.level, view.spread)
        self._level = view.level
        return fit

    @property
    def is_stale(self) -> bool:
        """It sees clearly, but knows the target only as it looked in smoke or in the dark."""
        return self._cleared_frames > _CLEARED_FRAMES or self._blunt_frames > _BLUNT_FRAMES

    def lesson_is_due(self, turn: int) -> bool:
        """Cameras with different `turn`s learn on different frames, which evens out the time per frame."""
        self._lessons += 1
        return (self._lessons + turn) % _LESSON_FRAMES == 0

    def learn(self, view: View, position: Vector, moving: Floats, rate: float, trust: float) -> None:
        rate *= _LESSON_FRAMES
        self.position.learn(view.spectrum, position, max(rate, 1 / (self.position.views + 1) if rate else 0) * trust)
        self._colours.learn(view.colours, moving, position, self._cells, 2 * rate * trust)

    def remember(self, view: View, positions: Vector, chosen: int) -> None:
        """File the chosen candidate as the target, and candidates that lie apart from it as other things."""
        apart = (np.abs(positions - positions[chosen]) / self._cells).max(axis=1) > 0.6
        target, *others = signatures(view, positions[[chosen, *apart.nonzero()[0][:2]]], self._cells)
        self.memory.remember_target(target)
        for other in others:
            self.memory.remember_other(other)
