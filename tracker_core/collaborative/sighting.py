"""Looking for the target around one place: the filters propose a few candidates, and sparse codes help to choose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel, vertex
from tracker_core.box import Box
from tracker_core.collaborative.camera_model import CameraModel
from tracker_core.collaborative.channels import FINE, GRID
from tracker_core.collaborative.memory import evidence, signatures
from tracker_core.collaborative.view import CORE, Feed, View, mean_within

_CANDIDATES = 4
_CORE = 0.17  # Half of the motion prior is this much narrower: most moves are small, and a jump needs a reason.
_LIKENESS_HINT, _CHANGE_HINT = 0.22, 0.25  # Beside a filter response of up to 1.
_SURE, _RIVAL = 0.95, 0.55  # Codes are asked unless the best merit is this high, and no other has this share of it.
_CODES_SAY, _CODES_VETO = 0.45, 0.35  # In the choice of a candidate, and against its match.
_LOWEST_USUAL_PEAK = 0.1
_PLAIN, _DISTINCT_MATCH, _DISTINCT_EVIDENCE = 0.6, 0.75, 0.35
_OWN, _BESIDE = 1.15, np.array([2.15, 1.4])  # In box sizes: the target with its limbs, and the room around it.
_BESIDE_AREA = float(_BESIDE.prod())


@dataclass(frozen=True)
class Sighting:
    """The best candidate around one place. Lists have an entry for each camera that took part."""

    models: list[CameraModel]
    views: list[View]
    weights: list[float]
    responses: list[Floats]
    likeness: Floats  # Fused, per fine cell.
    change: Floats
    positions: Vector  # Of every candidate, in filter cells.
    chosen: int
    peaks: list[float]
    evidence: float  # From the sparse codes, -1 to 1; 1 when there was no doubt to put to them.
    match: float  # About 1 when the target fits as well as it has lately.
    confidence: float  # The same against the target at its best, so it stays low while the target is obscured.
    cells: Vector
    box: Box
    candidates: list[tuple[Box, float]]  # Each with its match.
    prior: float  # 1 on the expected spot, and less the further from it.

    @property
    def position(self) -> Vector:
        position: Vector = self.positions[self.chosen]
        return position

    @property
    def is_plain(self) -> bool:
        """In plain sight."""
        return self.match > _PLAIN

    @property
    def is_distinct(self) -> bool:
        """Clearly the target, and not someone who passes in front."""
        return self.match > _DISTINCT_MATCH or self.evidence > _DISTINCT_EVIDENCE

    @cached_property
    def share(self) -> float:
        """Of the box that is foreground."""
        return mean_within(self.change, self.position, CORE * self.cells)

    @cached_property
    def contrast(self) -> float:
        """How much more of the target's colours there is in the box than around it."""
        inside, around = (mean_within(self.likeness, self.position, reach * self.cells) for reach in (CORE, 2))
        return inside - around

    @property
    def contact(self) -> float:
        """The foreground beside the box, in box areas, less what there is everywhere."""
        inner = mean_within(self.change, self.position, _OWN * self.cells) * _OWN**2
        outer = mean_within(self.change, self.position, _BESIDE * self.cells) * _BESIDE_AREA
        everywhere = min(cv2.mean(self.change[:8])[0], cv2.mean(self.change[-8:])[0])
        return outer - inner - (_BESIDE_AREA - _OWN**2) * everywhere


@kernel
def _candidates(score: Floats, cells: Vector, reach: Vector) -> Vector:
    """Rows of (x, y, score, motion prior) for the best local maxima that leave the target inside the view."""
    found, count = np.zeros((FINE * FINE // 4, 4)), 0
    margin_x, margin_y = int(0.7 * cells[0]), int(0.7 * cells[1])
    floor = max(score[margin_y:-margin_y, margin_x:-margin_x].max(), 0) * 0.15
    for row in range(margin_y, FINE - margin_y):
        above, here, below = score[row - 1], score[row], score[row + 1]
        for at in range(margin_x, FINE - margin_x):
            value = here[at]
            if value <= floor or value <= max(here[at - 1], above[at - 1], above[at], above[at + 1]):
                continue
            if value >= max(here[at + 1], below[at - 1], below[at], below[at + 1]):
                x, y = at + vertex(here[at - 1], value, here[at + 1]), row + vertex(above[at], value, below[at])
                x, y = (x + 0.5 - GRID) / 2, (y + 0.5 - GRID) / 2
                found[count, 0], found[count, 1], found[count, 2] = x, y, value
                away = -0.5 * ((x / reach[0]) ** 2 + (y / reach[1]) ** 2)
                found[count, 3] = np.exp(away) * (1 + np.exp(away / _CORE**2)) / 2
                count += 1
    best = np.zeros((min(max(count, 1), _CANDIDATES), 4))
    for index in range(min(count, _CANDIDATES)):
        top = (found[:count, 2] * (found[:count, 3] + 0.5)).argmax()
        best[index], found[top, 2] = found[top], 0
    return best


def _fused(maps: list[Floats], weights: list[float]) -> Floats:
    return maps[0] if len(maps) == 1 else cv2.addWeighted(maps[0], weights[0], maps[1], weights[1], 0).view(f32)


@dataclass(frozen=True)
class Lookout:
    """The cameras that take part in one frame, with weights that sum to 1."""

    models: list[CameraModel]
    feeds: list[Feed]
    weights: list[float]
    cells: Vector
    use_codes: bool
    is_wary: bool  # The target is missing or in a crossing, so whatever is found has to prove itself.
    objection: Callable[[Box], float]  # Taken off the match of a candidate there.

    def search(self, centre: Vector, size: Vector, reach: float = np.inf) -> Sighting:
        views = [model.look(feed, centre, size) for model, feed in zip(self.models, self.feeds, strict=True)]
        return self.sight(views, reach)

    def sight(self, views: list[View], reach: float) -> Sighting:
        """`reach` is the spread of the motion prior around the views' middle, in frame pixels."""
        models, weights, cells = self.models, self.weights, self.cells
        responses = [model.position.respond(view.spectrum) for model, view in zip(models, views, strict=True)]
        likeness = _fused([view.likeness for view in views], weights)
        change = _fused([view.change for view in views], weights)
        window = (int(cells[0] * CORE) * 2 + 1, int(cells[1] * CORE) * 2 + 1)
        hints = cv2.blur(cv2.addWeighted(likeness, _LIKENESS_HINT, change, _CHANGE_HINT, 0), window)
        score = cv2.addWeighted(_fused(responses, weights), 1, hints, 1, -cv2.mean(hints)[0]).view(f32)
        pitch = views[0].extent / GRID
        found = _candidates(score, cells, reach / pitch)
        positions, prior = found[:, :2], found[:, 3]
        size, centres = (cells * pitch).tolist(), views[0].centre - models[0].offset + positions * pitch
        boxes = [Box.around(*centre, *size) for centre in centres.tolist()]
        objections = [self.objection(box) for box in boxes]
        usual = max(self._mean([model.usual_peak for model in models]), _LOWEST_USUAL_PEAK)
        merits = (found[:, 2] / usual + 0.2 - objections) * prior
        chosen, support = int(merits.argmax()), 1.0
        *rivals, best = sorted(merits.tolist())
        if self.use_codes and (self.is_wary or best < _SURE or (rivals and rivals[-1] > _RIVAL * best)):
            rows = [signatures(view, positions, cells) for view in views]
            supports = weights @ evidence([model.memory for model in models], rows, weights)
            chosen = int((merits + _CODES_SAY * supports * prior).argmax())
            support = float(supports[chosen])
        column, row = (int(2 * side + GRID) for side in positions[chosen].tolist())
        peaks = [float(response[row, column]) for response in responses]
        peak, against = self._mean(peaks), objections[chosen] - _CODES_VETO * min(support, 0)
        at_best = max(self._mean([model.best_peak for model in models]), 2 * _LOWEST_USUAL_PEAK)
        return Sighting(
            models,
            views,
            weights,
            responses,
            likeness,
            change,
            positions,
            chosen,
            peaks,
            evidence=support,
            match=peak / usual - against,
            confidence=peak / at_best - against,
            cells=cells,
            box=boxes[chosen],
            candidates=list(zip(boxes, (found[:, 2] / usual).tolist(), strict=True)),
            prior=float(prior[chosen]),
        )

    def _mean(self, values: list[float]) -> float:
        return sum(weight * value for weight, value in zip(self.weights, values, strict=True))
