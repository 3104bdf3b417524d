"""The two cameras that film the street."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration import Calibration, CameraGeometry
from duotrack_resources.demo import script
from duotrack_resources.demo.canvas import LEVELS_PER_DEGREE, Image, Sprite, tint
from duotrack_resources.demo.figures import LORRY_LENGTH, PERSON_SIZE, draw_lorry, draw_person
from duotrack_resources.demo.street import HEADLIGHTS, HEIGHT, WIDTH, build_street, pixels_per_metre, spot
from tracker_core import Box

_THERMAL = CameraGeometry(384, 288)
_THERMAL_TO_VISIBLE = np.array([[1.53, -0.028, 32.0], [0.034, 1.52, 20.0], [3e-5, -2e-5, 1.0]])
_LORRY_Y, _LORRY_SPEED = 428, 225  # Pixels, and pixels a second.
_LAMP_POST_Y = 360
_NIGHT_GAIN, _BLACK_LEVEL = 0.006, 12  # With the power out, what is left of the picture lies under the noise.
_NOISE_MARGIN = 64
_SHUTTER_STEP_CELSIUS = 0.6  # The drift that builds up between two closings of the shutter.


class DemoScene:
    """Any frame can be asked for, in any order and from any thread, and is the same every time."""

    fps = 30.0
    frame_count = round(script.DURATION_S * fps)
    events = script.EVENTS
    calibration = Calibration(_THERMAL_TO_VISIBLE, CameraGeometry(WIDTH, HEIGHT), _THERMAL, name="Demo rig")

    def __init__(self, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self._seed = seed
        self._street = build_street(random)
        self._lorry = draw_lorry(_LORRY_Y)
        self._glare = _glare()
        self._noise = random.standard_normal((HEIGHT + _NOISE_MARGIN, WIDTH + _NOISE_MARGIN), np.float32)
        self._grain = cv2.merge([np.rint(np.roll(self._noise, row, 0) + 1.5 * self._noise) for row in (1, 2, 3)])
        self._grain = self._grain.astype(np.int8)
        self._column_pattern = random.normal(0, 0.035, _THERMAL.width).astype(np.float32)
        self._sprites = lru_cache(maxsize=4)(self._draw_sprites)  # Both cameras ask for the same frame.

    def truth(self, index: int) -> Box:
        x, y = script.target_pose(index / self.fps).feet
        width, height = (side * pixels_per_metre(y) for side in PERSON_SIZE)
        return Box(x - width / 2, y - height + 1, width, height)

    def visible(self, index: int) -> NDArray[np.uint8]:
        """BGR, 640x480."""
        time_s, street = index / self.fps, self._street
        frame = street.lit.copy()
        for sprite, casts_shadow in self._sprites(index):
            if casts_shadow:
                _cast_shadow(frame, sprite)
            if clipped := _clip(sprite):
                patch, layers, cover, glow = clipped
                light = street.light[patch].mean(axis=0, keepdims=True) * 1.12
                frame[patch] = np.minimum(frame[patch] * (1 - cover) + layers[..., :3] * (light + glow), 255)
        image: Image = cv2.GaussianBlur(frame, (3, 3), 0.5)
        darkness = script.LIGHTS_FAIL.strength(time_s, 0.15)
        if darkness:
            image = cv2.convertScaleAbs(image, alpha=1 - (1 - _NIGHT_GAIN) * darkness, beta=_BLACK_LEVEL * darkness)
        if glare := script.GLARE.strength(time_s, 0.4):
            image = cv2.addWeighted(image, 1 - 0.45 * glare, self._glare, 1.6 * glare**2, 0)
        grain = self._grain[self._noise_patch(index, WIDTH, HEIGHT)]
        return np.asarray(cv2.addWeighted(image, 1, grain, 0.9 + 0.6 * darkness, 0, dtype=cv2.CV_8U), np.uint8)

    def thermal(self, index: int) -> NDArray[np.uint16]:
        """Hundredths of a kelvin, 384x288, in the thermal camera's own view."""
        if script.SHUTTER.start_s <= index / self.fps < script.SHUTTER.end_s:
            index = round(script.SHUTTER.start_s * self.fps)
        celsius = self._street.celsius.copy()
        for sprite, _ in self._sprites(index):
            if clipped := _clip(sprite):
                patch, layers, cover, _ = clipped
                celsius[patch] = celsius[patch] * (1 - cover[..., 0]) + layers[..., 3] / LEVELS_PER_DEGREE
        size, flags = (_THERMAL.width, _THERMAL.height), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpPerspective(cv2.GaussianBlur(celsius, (5, 5), 0.85), _THERMAL_TO_VISIBLE, size, flags=flags)
        drift = _SHUTTER_STEP_CELSIUS * ((index / self.fps - script.SHUTTER.end_s) / script.DURATION_S % 1)
        seen += 0.07 * self._noise[self._noise_patch(index, *size)] + (self._column_pattern + 273.15 + drift)
        return (seen * 100).astype(np.uint16)

    def _noise_patch(self, index: int, width: int, height: int) -> tuple[slice, slice]:
        """A different window on one sheet of noise for every frame."""
        top, left = divmod((index * 1237 + self._seed) % _NOISE_MARGIN**2, _NOISE_MARGIN)
        return np.s_[top : top + height, left : left + width]

    def _draw_sprites(self, index: int) -> list[tuple[Sprite, bool]]:
        """Everything that stands on the ground, from far to near, and whether it needs a shadow."""
        time_s = index / self.fps
        people = [(script.TARGET, script.target_pose(time_s))]
        people += [(person.outfit, person.pose(time_s)) for person in script.PASSERS_BY]
        placed = [
            (pose.feet[1], draw_person(outfit, pose), True) for outfit, pose in people if pose.feet[0] < WIDTH + 30
        ]
        placed += [(_LAMP_POST_Y, post, False) for post in self._street.lamp_posts]
        level_s = (script.LORRY.start_s + script.LORRY.end_s) / 2
        middle = script.target_pose(level_s).feet[0] + _LORRY_SPEED * (time_s - level_s)
        tail = round(middle - LORRY_LENGTH / 2 * pixels_per_metre(_LORRY_Y))
        placed.append((_LORRY_Y, self._lorry._replace(left=tail), False))
        return [(sprite, shadow) for _, sprite, shadow in sorted(placed, key=lambda item: item[0])]


def _clip(sprite: Sprite) -> tuple[tuple[slice, slice], Image, Image, Image] | None:
    height, width = sprite.cover.shape[:2]
    left, right = max(sprite.left, 0), min(sprite.left + width, WIDTH)
    if left >= right:
        return None
    inside = np.s_[:, left - sprite.left : right - sprite.left]
    patch = np.s_[sprite.top : sprite.top + height, left:right]
    return patch, sprite.layers[inside], sprite.cover[inside], sprite.glow[inside]


def _cast_shadow(frame: Image, sprite: Sprite) -> None:
    height, width = sprite.cover.shape[:2]
    flattened = cv2.resize(sprite.cover[::-1], (width, height // 4), interpolation=cv2.INTER_AREA)
    cover = cv2.blur(flattened, (7, 3))[..., None]
    if clipped := _clip(Sprite(sprite.left, sprite.top + height - 7, cover, cover, cover)):
        frame[clipped[0]] = frame[clipped[0]] * (1 - 0.6 * clipped[2])


def _glare() -> Image:
    veil = 60 + 125 * spot(542, 270, 290, 230)
    for x, y in HEADLIGHTS:
        veil += 70 * spot(x, y, 60, 60) + 28 * spot(x, y, 420, 5)
    return np.asarray(np.minimum(veil * tint(1, 0.96, 0.9), 255).astype(np.uint8))
