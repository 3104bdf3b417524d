"""What goes over a picture: each box's colour, line, label and trail, and where its label fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from duotrack.capture.timeline import About
from duotrack.model.frames import Role, Size
from duotrack.model.spoils import Fault
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Target, Targets
from duotrack.render import colours
from tracker_core import Box, State

_TRAIL_S = 3.0
_TRAIL_STEP_S = 0.12
_MAX_TRAILS = 16  # More are a tangle, and take the trackers' time.
_LABEL_GAP = 4
_LABEL_ROWS = 3  # How far from its box a label may go.


@dataclass(frozen=True, slots=True)
class Mark:
    box: Box
    colour: str
    label: str = ""
    dashed: bool = False
    number: int = 0  # The target's, where a click may select it.
    selected: bool = False
    label_below: bool = False
    trail: tuple[tuple[float, float], ...] = ()

    @property
    def is_urgent(self) -> bool:
        return self.colour == colours.ALARM


def target_marks(step: Step, targets: Targets, selected: int, *, trails: bool = False) -> list[Mark]:
    return [
        Mark(
            result.box,
            colours.ALARM if result.state is State.LOST else colours.target_colour(number),
            target.name if result.state is State.TRACKING else f"{target.name}: {result.state}",
            dashed=result.state is not State.TRACKING,
            number=number,
            selected=number == selected,
            label_below=target.is_comparison,  # It shares its target's box.
            trail=_trail(target, step.pair.time_s)
            if trails and (number == selected or len(step.results) <= _MAX_TRAILS)
            else (),
        )
        for number, result in step.results.items()
        if (target := targets.get(number))
    ]


def label_marks(step: Step, about: About) -> list[Mark]:
    """The box that the footage comes with on this pair, if any."""
    if about.labels is not None:
        boxes = [box for box in about.labels[:, step.pair.index].tolist() if np.isfinite(box).all()]
        return [Mark(Box(*box), colours.CHALK, about.labels_name, dashed=True, label_below=True) for box in boxes[:1]]
    if about.first_box and about.first_box[0] == step.pair.index and not step.results:
        return [Mark(about.first_box[1], colours.CHALK, dashed=True)]
    return []


def _trail(target: Target, time_s: float) -> tuple[tuple[float, float], ...]:
    """Where the middle of the box has been, at times that stay the same from frame to frame."""
    rows = target.history.between(time_s - _TRAIL_S, time_s + 1e-6)
    ticks, kept = rows["time_s"] // _TRAIL_STEP_S, np.ones(len(rows), bool)
    kept[:-1] = ticks[1:] > ticks[:-1]
    return tuple([(x + w / 2, y + h / 2) for x, y, w, h in rows["box"][kept].tolist()])


def place_labels(
    marks: Sequence[Mark], to_view: Callable[[Box], Box], measure: Callable[[str], Size], view: Size
) -> list[tuple[Mark, Box]]:
    """Each label at the nearest place above or below its box where it covers no other. With none, it is left out.

    The selected target and the lost ones choose first.
    """
    placed: list[tuple[Mark, Box]] = []
    for mark in sorted(marks, key=lambda mark: (not mark.selected, not mark.is_urgent)):
        box = to_view(mark.box)
        if not mark.label or box.x > view[0] or box.y > view[1] or box.x + box.w < 0 or box.y + box.h < 0:
            continue
        width, height = measure(mark.label)
        x = max(min(box.x - 1, view[0] - width), 0)
        in_the_way = [other.y for _, other in placed if other.x < x + width and x < other.x + other.w]
        above, below = box.y - height - _LABEL_GAP, box.y + box.h + _LABEL_GAP
        sides = ((below, 1), (above, -1)) if mark.label_below else ((above, -1), (below, 1))
        rows = (y + way * row * (height + 1) for row in range(_LABEL_ROWS) for y, way in sides)
        for y in (min(max(y, 0), view[1] - height) for y in rows):
            if all(abs(y - other) >= height for other in in_the_way):
                placed.append((mark, Box(x, y, width, height)))
                break
    return placed


def is_unplugged(step: Step, role: Role) -> bool:
    """For the demonstration, on this very pair."""
    is_pulled, frame = Fault.UNPLUG in step.faults(role), step.pair.latest[role]
    return bool(is_pulled and frame and step.pair.frames[role] is None and not frame.image[::16, ::16].any())
