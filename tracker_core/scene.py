"""What is worked out once per pair of frames, however many targets there are."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tracker_core.box import Box
from tracker_core.errors import TrackerError
from tracker_core.frames import CAMERA_NAMES, Image, as_image
from tracker_core.result import CameraStatus, Disagreement

if TYPE_CHECKING:  # At run time these are imported late, since they bring in Numba, which is slow to load.
    from tracker_core.scenery.foreground import Foreground
    from tracker_core.scenery.movers import Mover
    from tracker_core.scenery.scenery import Scenery

FRAME_INTERVAL_S = 1 / 30
_SETTLED_S = 0.3


@dataclass(frozen=True)
class Scene:
    """One pair, ready for trackers. It views the caller's arrays, so trackers never keep it."""

    images: tuple[Image | None, Image | None]
    cameras: tuple[CameraStatus, CameraStatus]
    time_s: float
    size: tuple[int, int]  # (width, height) of the newest frame; (0, 0) before any.
    # The 3x3 map from the last fresh picture to this one. Worked out when first called, then shared.
    camera_motion: Callable[[], NDArray[np.float64]]
    foregrounds: Mapping[int, "Foreground"]  # By camera: what differs from the background.
    movers: tuple["Mover", ...]
    disagreement: Disagreement | None
    is_resting: bool  # The foregrounds and movers are those of a pair just before.
    scenery: "Scenery"  # The reader's own, where trackers leave their claims. It moves on with the next pair.

    @property
    def is_fixed(self) -> bool:
        """Whether the cameras have stayed put, so that the foregrounds and the movers can be believed."""
        return all(each.is_fixed and each.age_s > _SETTLED_S for each in self.foregrounds.values())

    def box_at(self, x: float, y: float) -> Box:
        """A box around whatever stands out at this point. Raises `TrackerError` where nothing does."""
        from tracker_core.scenery.pointing import box_at

        return box_at(self, x, y)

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
        from tracker_core.camera_motion import MotionEstimator
        from tracker_core.health import CameraMonitor
        from tracker_core.scenery.agreement import Agreement
        from tracker_core.scenery.scenery import Scenery

        self._monitors = (CameraMonitor(may_invert=False), CameraMonitor(may_invert=True))
        self._motion, self._agreement, self._scenery = MotionEstimator(), Agreement(), Scenery()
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
        if second is not None:
            second = as_image(self._monitors[1].upright(second), CAMERA_NAMES[1])
        return self._survey((first, second), cameras)

    def _survey(self, images: tuple[Image | None, Image | None], cameras: tuple[CameraStatus, CameraStatus]) -> Scene:
        from tracker_core.camera_motion import STILL

        fresh = {c: image for c, image in enumerate(images) if image is not None and cameras[c] is CameraStatus.OK}
        thumbnails = {
            c: each.thumbnail for c, each in enumerate(self._monitors) if c in fresh and each.thumbnail is not None
        }
        scenery, size, time_s = self._scenery, self._size, self._time_s
        motion = self._motion.advance(thumbnails, size)
        scenery.turn_page()
        is_resting = scenery.can_rest(cameras, time_s)
        if not is_resting:
            scenery.survey(fresh, cameras, time_s, motion)
            self._agreement.look(thumbnails, size, time_s)
            used = [0] if self._agreement.disagreement and 0 in scenery.foregrounds else list(scenery.foregrounds)
            if not used or used[-1] in fresh:  # The thermal camera sets the pace, where there is one.
                scenery.link_movers(used, size, time_s)
            if fresh and all(scenery.foregrounds[camera].is_still for camera in fresh):
                motion = STILL.copy
        found = scenery.foregrounds, scenery.movers.movers, self._agreement.disagreement, is_resting, scenery
        return Scene(images, cameras, time_s, size, motion, *found)
