"""Where the target is, how big, and where it is heading."""

import math

import numpy as np

from tracker_core.arrays import Vector
from tracker_core.box import Box
from tracker_core.camera_motion import Motion, carried
from tracker_core.frames import MIN_BOX_SIDE
from tracker_core.scene import FRAME_INTERVAL_S

_VELOCITY_RATE = 0.2
_LARGEST_SURPRISE = 0.35  # In target sizes. A bigger jump is more likely a slip than a change of speed.
_COASTING = 0.985  # Share of the velocity kept for each frame without a sighting.
_COURSE_FRAMES, _SPREADING = 15, 0.06  # How far back the course goes; what each frame unseen adds to the reach.
_SHAPE_LEAN = 0.024
_LONGEST_STEP = 15  # Frames. A velocity says little about what happened over a longer gap.


class Trajectory:
    """Time is counted in frames of 1/30 s. The velocity is against the background, not across the picture."""

    def __init__(self, box: Box, time_s: float) -> None:
        self.centre, self.size = np.array(box.centre), np.array([box.w, box.h])
        self._first_shape = math.log(box.w / box.h)
        self.velocity = np.zeros(2)
        self._course = np.zeros(2)  # The velocity from plain sightings only, which an occluder has not dragged along.
        self._time_s, self._step = time_s, 1.0
        self._unseen = 0.0  # Frames since the last correction.
        self._corrections = self._plain_sightings = 0
        self._wander = 0.1  # The usual error of a prediction, in target sizes.

    @property
    def box(self) -> Box:
        return Box.around(*self.centre.tolist(), *self.size.tolist())

    @property
    def side(self) -> float:
        return math.sqrt(self.size[0] * self.size[1])

    @property
    def reach(self) -> float:
        """The spread, in pixels, of where the target may be."""
        return (1 + 2 * self._wander) * self.side * (1 + _SPREADING * max(self._unseen - 3, 0))

    def share_inside(self, frame_size: tuple[int, int]) -> float:
        (x, y, w, h), (width, height) = self.box, frame_size
        return max(min(x + w, width) - max(x, 0), 0) * max(min(y + h, height) - max(y, 0), 0) / (w * h)

    def expected_at(self, time_s: float) -> Vector:
        """Before a still camera."""
        expected: Vector = self.centre + (time_s - self._time_s) / FRAME_INTERVAL_S * self.velocity
        return expected

    def predict(self, time_s: float, motion: Motion, frame_size: tuple[int, int]) -> None:
        frames = min(max(time_s - self._time_s, 0) / FRAME_INTERVAL_S, _LONGEST_STEP)
        if self._unseen > 3:
            self.velocity *= _COASTING**frames
        self._time_s, self._step, self._unseen = time_s, frames, self._unseen + frames
        moved = carried(self.centre, motion) + frames * self.velocity
        self.centre = np.minimum(np.maximum(moved, 0), frame_size)

    def correct(self, centre: Vector, gain: float, steering: float) -> None:
        """`steering` is the say that the error has in the velocity."""
        error = centre - self.centre
        distance = math.hypot(*error.tolist()) / self.side
        self._corrections += 1
        self._wander += 0.1 * (min(distance, 0.5) - self._wander)
        rate = max(_VELOCITY_RATE * min(max(self._step, 1), 3) ** 0.7, 1 / self._corrections) * min(
            1, _LARGEST_SURPRISE / (distance + 1e-6)
        )
        self.velocity += steering * rate * gain / max(self._unseen, 0.25) * error
        self.centre, self._unseen = self.centre + gain * error, 0

    def keep_course(self) -> None:
        self._plain_sightings += 1
        rate = min(max(self._step / _COURSE_FRAMES, self._plain_sightings**-0.7), 1)
        self._course += rate * (self.velocity - self._course)

    def resume_course(self) -> None:
        self.velocity = self._course.copy()

    def jump(self, box: Box) -> None:
        self.centre, self.size, self.velocity = np.array(box.centre), np.array([box.w, box.h]), np.zeros(2)

    def resize(self, log_change: Vector, frame_size: tuple[int, int]) -> None:
        # Shape drifts more easily than it truly changes, so it leans back towards the drawn one.
        lean = _SHAPE_LEAN * (self._first_shape - math.log(self.size[0] / self.size[1]))
        size = self.size * np.exp(log_change + np.array([0.75 * lean, -0.25 * lean]))
        self.size = np.maximum(np.minimum(size, frame_size), MIN_BOX_SIDE)
