"""The trackers by name."""

import pkgutil
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import ValidationError

from tracker_core import settings as models
from tracker_core.box import Box
from tracker_core.errors import TrackerError
from tracker_core.tracker import Tracker


@dataclass(frozen=True)
class TrackerInfo:
    name: str
    title: str
    summary: str
    settings: type[models.Settings]
    implementation: str  # Imported on first use, to keep start-up quick.
    advanced: bool = True


DEFAULT_TRACKER = "csr"
TRACKERS = {
    info.name: info
    for info in (
        TrackerInfo(
            "csr",
            "CSR",
            "Collaborative sparse representation (Li et al. 2016): random candidates, adaptive weights.",
            models.CsrSettings,
            "tracker_core.sparse.csr:CsrTracker",
        ),
        TrackerInfo(
            "csr-i",
            "CSR-I",
            "CSR with weights from the reconstruction error alone.",
            models.CsrWithoutPenaltySettings,
            "tracker_core.sparse.csr:CsrTracker",
        ),
        TrackerInfo(
            "csr-ii",
            "CSR-II",
            "CSR with fixed weights.",
            models.FixedCsrSettings,
            "tracker_core.sparse.csr:FixedCsrTracker",
        ),
    )
}


def create_tracker(name: str = DEFAULT_TRACKER, seed: int = 0, **settings: Any) -> Tracker:
    """A new tracker. Further keywords are its settings, which `TRACKERS[name].settings` describes."""
    if name not in TRACKERS:
        raise TrackerError(f"There is no tracker named {name!r}; choose from {', '.join(TRACKERS)}")
    if seed < 0:
        raise TrackerError(f"The seed must be 0 or more, not {seed}")
    info = TRACKERS[name]
    try:
        checked = info.settings(**settings)
    except ValidationError as error:
        problem = error.errors()[0]
        field = f" {problem['loc'][0]!r}" if problem["loc"] else ""
        if problem["type"] == "extra_forbidden":
            raise TrackerError(
                f"{name} has no setting{field}; it has {', '.join(info.settings.model_fields)}"
            ) from None
        raise TrackerError(f"Bad setting{field} for {name}: {problem['msg'].removeprefix('Value error, ')}") from None
    tracker: Tracker = pkgutil.resolve_name(info.implementation)(checked, seed)
    return tracker


def warm_up(name: str = DEFAULT_TRACKER) -> None:
    """Compile a tracker's kernels, or load them from disk, so that no real frame has to wait."""
    rows, columns = np.mgrid[:72, :96]
    tracker = create_tracker(name)
    for step, depth in enumerate((np.uint8, np.uint8, np.uint8, np.uint16, np.float32, None)):
        spot = 200 * np.exp(-((rows - 36) ** 2 + (columns - 40 - step) ** 2) / 80) + (rows + columns) % 16
        visible = np.dstack([spot, spot / 2, spot / 3]).astype(np.uint8)
        thermal = None if depth is None else spot.astype(depth)
        if step == 0:
            tracker.start(visible, thermal, Box(30, 26, 20, 20))
        else:
            tracker.update(visible, thermal)
