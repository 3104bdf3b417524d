"""Trackers for an aligned visible and thermal camera: arrays in, results out."""

from tracker_core.arrivals import Arrivals, News
from tracker_core.box import Box
from tracker_core.errors import TrackerError
from tracker_core.registry import DEFAULT_TRACKER, TRACKERS, TrackerInfo, create_tracker, warm_up
from tracker_core.result import CameraStatus, Disagreement, State, TrackResult
from tracker_core.scene import Scene, SceneReader
from tracker_core.tracker import Tracker

__all__ = [
    "DEFAULT_TRACKER",
    "TRACKERS",
    "Arrivals",
    "Box",
    "CameraStatus",
    "Disagreement",
    "News",
    "Scene",
    "SceneReader",
    "State",
    "TrackResult",
    "Tracker",
    "TrackerError",
    "TrackerInfo",
    "create_tracker",
    "warm_up",
]
