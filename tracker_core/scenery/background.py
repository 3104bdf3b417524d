"""One camera's background, kept through shake, pans and jumps of gain.

The layers stay where they were begun, and each picture is warped onto them. They move only after a long drift.
"""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from tracker_core.arrays import Bytes, f32
from tracker_core.box import Box
from tracker_core.camera_motion import STILL, Motion
from tracker_core.frames import Image
from tracker_core.sampling import fill_gaps
from tracker_core.scenery.foreground import FIXED_TRAVEL, Foreground
from tracker_core.scenery.layers import GROUND, NOISE, RIVAL_SUPPORT, SUPPORT, compare_and_learn
from tracker_core.scenery.registration import Fit, landmarks, register

_PIXELS = 240 * 180  # Frames are shrunk by a whole factor to about this many.
_DEEP_CONTRAST = 25  # A 16-bit or float picture is scaled to about this standard deviation, in 8 bits.
_FLOOR, _FLOOR_RESIDUALS = 4.0, 1.5  # The least change that counts: grey levels, plus typical residuals.
_SLACK_PX, _MOVING_SLACK_PX = 0.3, 0.8  # The misalignment allowed at edges.
_FIRST_NOISE, _FIRST_SUPPORT_S, _KNOWN_S = 1.5, 0.03, 0.25
_LESSON_S = 0.3  # Each row learns about this often, once the background has some age.
_LANDMARKS_S, _TRAVEL_S, _LONGEST_STEP_S = 0.5, 1.0, 0.5
_WORSE = 1.2  # A residual this many times the last may mean that the camera has jumped.
_LARGEST_MISFIT = 0.35  # Past it this is another scene, if it lasts.
_BLOCKED_S = 0.5
_STILL_PX, _UNMOVED_PX, _LARGEST_DRIFT_PX = 0.3, 0.35, 10
_UNCHANGED_LEVELS = 2.0
_CLAIM_MARGIN = 0.1  # In box sizes.


def _shrunk(image: Image) -> Image:
    height, width, planes = image.shape
    factor = max(round(math.sqrt(width * height / _PIXELS)), 1)
    size = max(width // factor, 4), max(height // factor, 4)
    return cv2.resize(image, size).reshape(*size[::-1], planes)


class Background:
    _form: object = None
    _time_s = 0.0
    _scale: float | None = None

    def _begin(self, picture: Bytes, frame_size: tuple[int, int], time_s: float) -> None:
        (rows, columns, planes), (width, height) = picture.shape, frame_size
        self._size = columns, rows
        self._to_small = self._from_frame = np.array([[columns / width, 0, -0.5], [0, rows / height, -0.5], [0, 0, 1]])
        self._corners = np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1.0]])
        self._layers = np.zeros((rows, GROUND + 2 * planes, columns), f32)
        self._layers[:, SUPPORT], self._layers[:, NOISE] = _FIRST_SUPPORT_S, _FIRST_NOISE
        self._layers[:, GROUND : GROUND + planes] = picture.transpose(0, 2, 1)
        self._warp, self._residual, self._travel = STILL, _FIRST_NOISE, np.zeros((2, 4))
        self._time_s = self._begun_s = self._fitted_s = time_s
        self._frames, self._marked_s = 0, -np.inf

    def observe(
        self,
        image: Image,
        time_s: float,
        motion: Callable[[], Motion],
        claims: Sequence[Box],
    ) -> Foreground:
        """Nothing is learned under `claims`, so a target that stops stays foreground."""
        small, frame_size = _shrunk(image), (image.shape[1], len(image))
        form, (picture, blind) = (small.shape, small.dtype, frame_size), self._as_bytes(small)
        fit = self._fit(picture, time_s, motion) if form == self._form and time_s >= self._time_s else None
        if fit is not None and fit.misfit < _LARGEST_MISFIT:
            self._fitted_s = time_s
        elif (
            fit is not None
            and time_s - self._fitted_s < min(_BLOCKED_S, (self._fitted_s - self._begun_s) / 2)
            and cv2.norm(self._travel, cv2.NORM_INF) < FIXED_TRAVEL
        ):
            fit = Fit(self._warp, 1.0, 0.0, self._residual, 0.0)  # Something large may be passing.
        else:
            self._form = form
            self._begin(picture, frame_size, time_s)
            for box in claims:
                self.forget(box)
            return Foreground(np.zeros(picture.shape[:2], np.uint8), self._from_frame, frame_size, blind=blind)
        step_s, age_s = min(max(time_s - self._time_s, 1e-3), _LONGEST_STEP_S), time_s - self._begun_s
        shift = (fit.warp - self._warp)[:2] @ self._corners
        moved_px = cv2.norm(shift, cv2.NORM_INF)
        self._travel += (shift / self._size[0] - step_s * self._travel) / _TRAVEL_S
        self._time_s, self._warp, self._residual = time_s, fit.warp, fit.residual
        self._relight(fit)
        is_askew = self._settle()
        if is_askew:
            flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
            moved = cv2.warpAffine(picture, self._warp[:2], self._size, flags=flags, borderMode=border)
            picture = moved.reshape(picture.shape).view(np.uint8)
        claimed = np.zeros(picture.shape[:2], np.uint8)
        for box in claims:
            claimed[self._region(box, _CLAIM_MARGIN)] = 1
        self._frames += 1
        turns = max(round(min(_LESSON_S, age_s / 4) / step_s), 1)
        floor = _FLOOR + _FLOOR_RESIDUALS * fit.residual
        slack = _SLACK_PX + (_MOVING_SLACK_PX - _SLACK_PX) * min(moved_px, 1)
        lesson = step_s * turns, (self._frames % turns, turns)
        change = compare_and_learn(picture, self._warp, self._layers, claimed, floor, slack, *lesson)
        # The average of the travel starts from nothing.
        travel, is_still = cv2.norm(self._travel, cv2.NORM_INF) / min(age_s / _TRAVEL_S + 0.1, 1), moved_px < _STILL_PX
        return Foreground(change, self._from_frame, frame_size, age_s, travel, is_still, is_askew, blind)

    def forget(self, box: Box) -> None:
        """What was taken for ground here is a target."""
        rows, columns = self._region(box, _CLAIM_MARGIN)
        self._layers[rows, SUPPORT : RIVAL_SUPPORT + 1, columns] = 0

    def known_share(self, box: Box) -> float:
        """How much of the ground here has been seen with no target on it."""
        rows, columns = self._region(box, 0)
        support = self._layers[rows, SUPPORT, columns]
        return int(np.count_nonzero(support > _KNOWN_S)) / max(support.size, 1)

    def _region(self, box: Box, margin: float) -> tuple[slice, slice]:
        x, y, _ = (self._from_frame @ (*box.centre, 1)).tolist()
        reach = (0.5 + margin) * float(self._to_small[0, 0])
        across, down = box.w * reach, box.h * reach
        return (
            slice(max(round(y - down), 0), max(round(y + down) + 1, 0)),
            slice(max(round(x - across), 0), max(round(x + across) + 1, 0)),
        )

    def _fit(self, picture: Bytes, time_s: float, motion: Callable[[], Motion]) -> Fit:
        """Staying put is tried first, since something large that passes can fool the camera's motion."""
        if time_s - self._marked_s > min(_LANDMARKS_S, (time_s - self._begun_s) / 2):
            self._marks, self._marked_s = landmarks(self._layers, GROUND + picture.shape[2] // 2, SUPPORT), time_s
        fit = register(picture, self._marks, self._warp, self._residual)
        if (fit.residual > _WORSE * self._residual + 0.2 or fit.misfit > _LARGEST_MISFIT) and motion() is not STILL:
            guess = self._to_small @ motion() @ cv2.invert(self._to_small)[1] @ self._warp
            return min(fit, register(picture, self._marks, guess, self._residual), key=lambda each: each.misfit)
        return fit

    def _as_bytes(self, small: Image) -> tuple[Bytes, Bytes | None]:
        """The picture in 8 bits, and where it has no data."""
        if small.dtype == np.uint8:
            return small, None
        deep = small[..., small.shape[2] // 2].astype(f32)
        missing = ~np.isfinite(deep)
        blind = cv2.dilate(missing * np.uint8(255), np.ones((3, 3))).view(np.uint8) if fill_gaps(deep) < 1 else None
        level, spread = (float(each[0, 0]) for each in cv2.meanStdDev(deep))
        if self._scale is None or not 0.5 < (spread + 1e-6) * self._scale / _DEEP_CONTRAST < 2:
            self._scale = _DEEP_CONTRAST / (spread + 1e-6)
        picture = cv2.addWeighted(deep, self._scale, deep, 0, 128 - level * self._scale, dtype=cv2.CV_8U)
        return picture[..., None].view(np.uint8), blind

    def _relight(self, fit: Fit) -> None:
        if max(abs(fit.offset + (fit.gain - 1) * level) for level in (50, 200)) > _UNCHANGED_LEVELS:
            for values in (self._layers[:, GROUND:], self._marks[:, 2]):
                values *= f32(fit.gain)
                values += f32(fit.offset)

    def _settle(self) -> bool:
        """Carry the layers to the present view if it has drifted far. Returns whether the two still differ."""
        drift = cv2.norm((self._warp - STILL)[:2] @ self._corners, cv2.NORM_INF)
        if drift > _LARGEST_DRIFT_PX:
            self._carry_layers()
        is_askew = drift > _UNMOVED_PX
        self._from_frame = cv2.invert(self._warp)[1] @ self._to_small if is_askew else self._to_small
        return is_askew

    def _carry_layers(self) -> None:
        """By whole pixels where that is enough, so that they stay sharp."""
        middle = self._corners.mean(axis=1)
        carry, smoothing = np.eye(3), cv2.INTER_NEAREST
        carry[:2, 2] = np.round((self._warp @ middle - middle)[:2])
        if np.abs((self._warp - carry)[:2] @ self._corners).max() > _LARGEST_DRIFT_PX / 2:
            carry, smoothing = self._warp, cv2.INTER_LINEAR
        for field in range(self._layers.shape[1]):
            outside = {SUPPORT: -1, NOISE: self._residual}.get(field, 0)
            flags = smoothing if field >= GROUND else cv2.INTER_NEAREST
            plane = self._layers[:, field]
            plane[:] = cv2.warpAffine(plane, carry[:2], self._size, flags=flags, borderValue=outside)
        self._warp, self._marked_s = self._warp @ cv2.invert(carry)[1], -np.inf
