"""Trackers for an aligned visible and thermal camera: arrays in, results out."""

from tracker_core.box import Box
from tracker_core.result import CameraStatus, State, TrackResult

__all__ = ["Box", "CameraStatus", "State", "TrackResult"]
