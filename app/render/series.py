"""The weight plot's curves, shading and marks, as arrays."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from duotrack.model.events import Stretch
from duotrack.model.frames import Role
from duotrack.pipeline.history import FAULT_CODES, History
from duotrack.pipeline.run import Run
from tracker_core.metrics import overlaps

_GAP_S = 1.5  # Results further apart are not joined.


class Line(NamedTuple):
    x: NDArray[np.float64]
    y: NDArray[np.float64]


def weight_lines(history: History | None, start_s: float, end_s: float) -> list[tuple[Line, Line]]:
    """For each camera, its weight, with NaN at each gap, and the outline of the stretches where it was out."""
    rows = (history or History()).between(start_s, end_s + 1e-6)
    times, lines = rows["time_s"], []
    gaps = np.flatnonzero(np.diff(times) > _GAP_S) + 1
    for role in Role:
        is_out = np.isin(rows["cameras"][:, role], FAULT_CODES)
        edges = np.flatnonzero(np.diff(is_out, prepend=False, append=False)).clip(max=len(times) - 1)
        curve = Line(np.insert(times, gaps, times[gaps]), np.insert(rows["weights"][:, role], gaps, np.nan))
        lines.append((curve, Line(np.repeat(times[edges], 2), np.tile([0.0, 1.0, 1.0, 0.0], len(edges) // 2))))
    return lines


def overlap_line(history: History | None, labels: NDArray[np.float64] | None) -> Line:
    """How well the boxes cover the footage's labels, on the pairs that have both."""
    if history is None or labels is None:
        return Line(np.empty(0), np.empty(0))
    indices, rows = history.table()
    shares = overlaps(rows["box"], labels[:, indices])
    return Line(rows["time_s"][labelled := np.isfinite(shares)], shares[labelled])


def stretches(run: Run) -> list[Stretch]:
    """The footage's own, and one for each time that a camera was spoiled in one way, whatever the amount."""
    found = list(run.timeline.about.stretches)
    changes = [(change.time_s, change.spoils) for change in run.annotations.spoils]
    for role in Role:
        faults, since_s = "", 0.0
        for time_s, spoils in (*changes, (math.inf, ())):
            if (now := ", ".join(each.fault for each in spoils if each.camera == role and each.amount)) != faults:
                found += [Stretch(f"{role.label.title()} {faults}", since_s, time_s, role)] * bool(faults)
                faults, since_s = now, time_s
    return found
