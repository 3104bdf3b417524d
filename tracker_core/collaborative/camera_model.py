"""All that one camera has learned about the target, and how far that camera can be trusted."""

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector
from tracker_core.box import Box
from tracker_core.collaborative.channels import FINE, GRID
from tracker_core.collaborative.colours import ColourModel
from tracker_core.collaborative.memory import Memory, signatures
from tracker_core.collaborative.portrait import Portrait
from tracker_core.collaborative.position_filter import PositionFilter
from tracker_core.collaborative.size_filter import SCALE_RUNG, SHAPE_RUNG, SizeFilter
from tracker_core.collaborative.view import CORE, Feed, View, mean_within

_MIDDLE = np.zeros(2)
_AROUND = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_FIRST_STEPS = 10
_MIRRORED_SHARE = 0.3  # Targets turn round, so the first view is also learned mirrored.
_HALF_CLEAR, _LEAST_CLARITY = 0.8, 0.15  # The detail, in spreads, at which clarity is one half; the least to learn.
_USUAL_RATE, _BEST_FADE, _SHARPNESS_RATE = 0.04, 0.997, 0.3
_OBSCURED_SAY = 0.1  # Of a half-hidden target, on what counts as a usual match.
_SUDDEN_DROP = 0.35  # A peak under this share of the usual one is an accident of this camera's, and teaches nothing.
_NO_PEAK, _OUTDATING = 0.05, 0.15
_SHARPNESS_POWER, _CLARITY_POWER = 1.6, 4
_APART = 0.6  # In target sizes.


class CameraModel:
    """`cells` is the target's size in filter cells, which stays fixed: views stretch to fit.

    `offset` leads from the box to this camera's picture of the target, in pixels.
    """

    def __init__(self, feed: Feed, centre: Vector, size: Vector, cells: Vector, offset: Vector, colour: bool) -> None:
        self._cells, self._colour, self.offset = cells, colour, offset
        self._colours, self._view_sizes = ColourModel(), GRID / cells
        self._bins: tuple[float, float] | None = None
        view = self.look(feed, centre, size)
        self._bins, self._level = (view.level, view.spread), view.level
        self.first_share = mean_within(view.change, _MIDDLE, CORE * cells)
        self._colours.learn(view.colours, view.change, _MIDDLE, cells, 1.0)
        view, mirrored = self.look(feed, centre, size), self.look(feed, centre, size * (-1, 1))
        self.portrait = Portrait(feed.image, Box.around(*centre, *size), offset, self._sees_colour(feed))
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
        self._clarity = self._clarity_of(view)
        self._learned_worth = 2 * self._clarity**_CLARITY_POWER
        self._frames, self.is_fit = 0, True

    def look(self, feed: Feed, centre: Vector, size: Vector) -> View:
        extent, colour = size * self._view_sizes, self._sees_colour(feed)
        return View(feed, centre + self.offset, extent, colour, self._colours.odds, self._bins)

    def _sees_colour(self, feed: Feed) -> bool:
        return self._colour and feed.image.shape[2] == 3 and feed.image.dtype == np.uint8

    def reliability(self, view: View) -> float:
        """How well this camera has lately picked the target out, times how much it can see right now."""
        self._clarity = self._clarity_of(view)
        return float((self._sharpness + 0.5) ** _SHARPNESS_POWER * self._clarity)

    def _clarity_of(self, view: View) -> float:
        """From 0 to 1: whether there is detail, and data, where the target should be. Smoke and glare remove it."""
        detail = mean_within(view.energy, _MIDDLE, self._cells) / view.spread
        covered = 1.0 if view.has_data is None else mean_within(view.has_data, _MIDDLE, self._cells)
        return detail**2 / (detail**2 + _HALF_CLEAR**2) * covered**2

    def judge(self, view: View, response: Floats, peak: float, *, is_obscured: bool, is_plain: bool) -> None:
        """Note how this camera did where the cameras together put the target."""
        peak, is_clear = max(peak, 0.0), self._clarity > _LEAST_CLARITY
        self.is_fit = is_clear and peak + _NO_PEAK > _SUDDEN_DROP * self.usual_peak
        self._frames += 1
        rate = max(_USUAL_RATE, 1 / (self._frames + 1)) * (_OBSCURED_SAY if is_obscured else 1)
        if is_plain and is_clear and not self.is_fit:
            # The other camera has the target in plain sight, so what this one has learned is going out of date.
            rate, self._learned_worth = max(rate, _OUTDATING), (1 - 2 * _OUTDATING) * self._learned_worth
        self.usual_peak += rate * (peak - self.usual_peak)
        self.best_peak = max(self.usual_peak, self.best_peak * _BEST_FADE if self._frames > 20 else 0)
        sharpness = peak / (cv2.norm(response) / FINE + 0.01)
        self._sharpness += max(_SHARPNESS_RATE, 1 / self._frames) * (sharpness - self._sharpness)
        if self._bins is not None:
            jumped = abs(view.level - self._level) > view.spread or not 0.4 < view.spread / self._bins[1] < 2.5
            if jumped:  # The camera changed its gain, and the grey bins must follow.
                self._bins = (view.level, view.spread)
        self._level = view.level

    def learn(self, view: View, position: Vector, rate: float, trust: float) -> None:
        # A clear view outweighs those learned in smoke or in the dark.
        worth = self._clarity**_CLARITY_POWER
        self._learned_worth = (1 - rate) * self._learned_worth + worth + 1e-9
        colour_rate, rate = 2 * rate, max(rate, worth / self._learned_worth) if rate else 0.0
        self.position.learn(view.spectrum, position, rate * trust)
        self._colours.learn(view.colours, view.change, position, self._cells, colour_rate * trust)

    def remember(self, view: View, positions: Vector, chosen: int, others: list[Box]) -> None:
        """File the chosen candidate as the target; and as other things, neighbours and candidates that lie apart."""
        target = positions[chosen]
        places = [(np.add(box.centre, self.offset) - view.centre) / view.extent * GRID for box in others]
        rest = np.array([*places, *positions])
        is_apart = (np.abs(rest - target) / self._cells).max(axis=1) > _APART
        in_view = (np.abs(rest) < (GRID - 0.7 * self._cells) / 2).all(axis=1)
        first, *rows = signatures(view, np.vstack([target, rest[is_apart & in_view][:3]]), self._cells)
        self.memory.remember_target(first)
        for row in rows:
            self.memory.remember_other(row)
