"""What is worked out once per pair of frames, however many targets there are."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracker_core.errors import TrackerError
from tracker_core.frames import CAMERA_NAMES, Image, as_image
from tracker_core.result import CameraStatus

FRAME_INTERVAL_S = 1 / 30


@dataclass(frozen=True)
class Scene:
    """One pair, ready for trackers. It views the caller's arrays, so trackers never keep it."""

    images: tuple[Image | None, Image | None]
    cameras: tuple[CameraStatus, CameraStatus]
    time_s: float
    size: tuple[int, int]  # (width, height) of the newest frame; (0, 0) before any.
    # The 3x3 map from the last fresh picture to this one. Worked out when first called, then shared.
    camera_motion: Callable[[], NDArray[np.float64]]

    def fresh_images(self) -> dict[int, Image]:
        """By camera index, the frames that are new and show something."""
        return {
            camera: image
            for camera, image in enumerate(self.images)
            if image is not None and self.cameras[camera] is CameraStatus.OK
        }

    def present_images(self) -> dict[int, Image]:
        return {camera: image for camera, image in enumerate(self.images) if image is not None}


class SceneReader:
    """Turns consecutive pairs into scenes. Use a new reader after a jump in time."""

    def __init__(self) -> None:
        # Imported here, since they bring in Numba, which is slow to load.
        from tracker_core.camera_motion import MotionEstimator
        from tracker_core.health import CameraMonitor

        self._monitors = (CameraMonitor(), CameraMonitor())
        self._motion = MotionEstimator()
        self._time_s = -FRAME_INTERVAL_S
        self._size = (0, 0)

    def read(self, visible: Image | None, thermal: Image | None, time_s: float | None = None) -> Scene:
        if time_s is not None and not math.isfinite(time_s):
            raise TrackerError(f"time_s must be a finite number of seconds, not {time_s}")
        first, second = (
            None if frame is None else as_image(frame, name)
            for frame, name in zip((visible, thermal), CAMERA_NAMES, strict=True)
        )
        sizes = [(image.shape[1], image.shape[0]) for image in (first, second) if image is not None]
        if len(set(sizes)) > 1:
            shown = " and ".join(f"{width}x{height}" for width, height in sizes)
            raise TrackerError(f"The visible and thermal frames are {shown}: align them with a calibration first")
        self._size = sizes[0] if sizes else self._size
        self._time_s = self._time_s + FRAME_INTERVAL_S if time_s is None else float(time_s)
        cameras = (self._monitors[0].check(first, self._time_s), self._monitors[1].check(second, self._time_s))
        thumbnails = {
            camera: monitor.thumbnail
            for camera, monitor in enumerate(self._monitors)
            if cameras[camera] is CameraStatus.OK and monitor.thumbnail is not None
        }
        return Scene((first, second), cameras, self._time_s, self._size, self._motion.advance(thumbnails, self._size))
