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


DEFAULT_TRACKER = "collaborative"
TRACKERS = {
    info.name: info
    for info in (
        TrackerInfo(
            "collaborative",
            "Collaborative",
            "Fast and accurate. It trusts the better camera, says when the target is hidden, and finds it again.",
            models.CollaborativeSettings,
            "tracker_core.collaborative.tracker:CollaborativeTracker",
            advanced=False,
        ),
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
        TrackerInfo(
            "cca-isr",
            "CCA-ISR",
            "Inverse sparse representation with canonical correlation (Ding et al.), and an SVM on the codes.",
            models.CcaIsrSettings,
            "tracker_core.sparse.cca_isr:CcaIsrTracker",
        ),
        TrackerInfo(
            "l1-pf",
            "L1-PF",
            "Baseline: both cameras joined into one vector and coded on target templates.",
            models.ParticleSettings,
            "tracker_core.sparse.baselines:L1Tracker",
        ),
        TrackerInfo(
            "jsr",
            "JSR",
            "Baseline: joint sparse codes with no weights.",
            models.ParticleSettings,
            "tracker_core.sparse.baselines:JointSparseTracker",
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
    rows, columns = np.mgrid[:96, :128]
    tracker = create_tracker(name)
    # A spot that drifts and then vanishes, seen by both cameras and by one, takes every path.
    for step, (height, both) in enumerate([(200, True)] * 4 + [(0, True), (0, True), (0, False), (0, False)]):
        ripples = 25 * np.sin(rows / 3 + step**2) * np.sin(columns / 4 + step**2)
        scene = (height * np.exp(-((rows - 36) ** 2 + (columns - 40 - step) ** 2) / 80) + ripples + 25).astype(
            np.float32
        )
        frames = np.dstack([scene, scene / 2, scene / 3]).astype(np.uint8), scene if both else None
        if step == 0:
            tracker.start(*frames, Box(30, 26, 20, 20), time_s=0)
        else:
            tracker.update(*frames, time_s=step)
    # A still camera at video rate takes the short cuts.
    for step in range(16):
        scene = (
            200 * np.exp(-((rows - 36) ** 2 + (columns - 40 - step / 2) ** 2) / 80)
            + 25 * np.sin(rows / 3) * np.sin(columns / 4)
            + 25
        )
        if step == 0:
            tracker.start(scene.astype(np.uint8), None, Box(30, 26, 20, 20))
        else:
            tracker.update(scene.astype(np.uint8), None)
