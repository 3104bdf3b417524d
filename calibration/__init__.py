"""Aligning a thermal camera with a visible one.

Fitting and matching (`calibration.fitting`, `.automatic`, `.boards`) are imported by name, so that applying a
calibration does not load SciPy.
"""

from calibration.aligner import Aligner
from calibration.errors import CalibrationError
from calibration.file import load_calibration, save_calibration
from calibration.geometry import CameraGeometry, Flip, Lens, Rotation
from calibration.model import Calibration, PointPair

__all__ = [
    "Aligner",
    "Calibration",
    "CalibrationError",
    "CameraGeometry",
    "Flip",
    "Lens",
    "PointPair",
    "Rotation",
    "load_calibration",
    "save_calibration",
]
