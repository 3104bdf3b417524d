"""Spoiling a camera on purpose, to show the weights adapt. Spoiled pairs are never recorded."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from duotrack.model.frames import Frame, Image, Pair, Role, size_of
from duotrack.model.spoils import Fault, Spoil

CYCLE_S = 2.0  # Below full strength, a freeze or an unplugged cable takes that share of each cycle.

_NOISE_UNIT = 32  # One standard deviation of the stored 8-bit noise.
_NOISE_PERIOD = 1_000_003  # A prime, so that rows of no frame size repeat.
_DEPTHS = {"uint8": cv2.CV_8U, "uint16": cv2.CV_16U, "float32": cv2.CV_32F}


@dataclass(frozen=True, slots=True)
class _Exposure:
    """What the effects need to know of one frame, so that they act alike at any depth."""

    black: float
    span: float
    time_s: float
    random: np.random.Generator


def _exposure_of(frame: Frame, role: Role) -> _Exposure:
    black, white = 0.0, 255.0
    if frame.image.dtype != np.uint8:
        step = max(len(frame.image) // 64, 1)
        sample = frame.image[::step, ::step]
        if len(sample := sample[np.isfinite(sample)]):
            black, white = np.percentile(sample, (0.5, 99.8)).tolist()
    # Seeded by the frame, not the pair, so that a slow camera's frame looks the same in each pair that shows it.
    seed = role, abs(round(1000 * frame.time_s))
    return _Exposure(black, white - black or 1.0, frame.time_s, np.random.default_rng(seed))


@lru_cache(maxsize=2)
def _noise_store(count: int) -> Image:
    """Drawing fresh noise for a 1080p frame takes longer than the frame lasts, so each takes a slice of this."""
    normal = np.random.default_rng(0).standard_normal(_NOISE_PERIOD, np.float32)
    return np.resize(np.clip(np.rint(normal * _NOISE_UNIT), -127, 127).astype(np.int8), count + _NOISE_PERIOD)


def _through_sensor(image: Image, exposure: _Exposure, gain: float, lift: float, noise: float) -> Image:
    """Scale the contrast by `gain`, then add `lift` and noise, both as shares of the range."""
    first = int(exposure.random.integers(_NOISE_PERIOD))
    grain = _noise_store(image.size)[first : first + image.size].reshape(image.shape)
    offset = (1 - gain) * exposure.black + lift * exposure.span
    return cv2.addWeighted(
        image, gain, grain, noise * exposure.span / _NOISE_UNIT, offset, dtype=_DEPTHS[image.dtype.name]
    )


def _darkness(image: Image, amount: float, exposure: _Exposure) -> Image:
    return _through_sensor(image, exposure, (1 - amount) ** 2.5, 0.03 * amount, 0.02 * amount)


def _noise(image: Image, amount: float, exposure: _Exposure) -> Image:
    return _through_sensor(image, exposure, 1 - amount**3, 0.5 * amount**3, 0.45 * amount**1.3)


def _fog(image: Image, amount: float, exposure: _Exposure) -> Image:
    width, height = size_of(image)
    shrink = 1 + amount**2 * width / 80  # Scattering blurs as well as veils.
    small = cv2.resize(image, (math.ceil(width / shrink), math.ceil(height / shrink)), interpolation=cv2.INTER_LINEAR)
    soft = cv2.resize(cv2.GaussianBlur(small, (0, 0), 0.3 + 0.7 * amount), (width, height))
    transmission = (1 - amount) ** 1.6
    return _through_sensor(soft, exposure, transmission, 0.72 * (1 - transmission), 0.012 * amount)


def _glare(image: Image, amount: float, exposure: _Exposure) -> Image:
    """A lamp that sways near the middle, with a bloom and a streak that widen until all is white."""
    width, height = size_of(image)
    x = np.linspace(-0.5, 0.5, 96, dtype=np.float32) - 0.06 * math.sin(0.8 * exposure.time_s)
    y = (np.linspace(-0.45, 0.55, 72, dtype=np.float32) * (height / width))[:, None]
    reach = 0.06 + 0.3 * amount
    bloom = 1.8 * amount**0.7 / (1 + (x**2 + y**2) / reach**2) ** 1.5
    streak = 0.5 * amount * np.exp(-((y / (0.08 * reach)) ** 2) - np.abs(x) / (2 * reach))
    light = (bloom + streak + amount**6) * exposure.span
    if image.dtype == np.uint8:
        glow = cv2.resize(light.clip(max=255).astype(np.uint8), (width, height))
        return cv2.add(image, cv2.cvtColor(glow, cv2.COLOR_GRAY2BGR) if image.ndim == 3 else glow)
    lit = np.clip(image + cv2.resize(light, (width, height)), None, exposure.black + exposure.span)
    return np.asarray(lit, image.dtype)


# In the order that light meets them on its way into the camera.
_EFFECTS: dict[Fault, Callable[[Image, float, _Exposure], Image]] = {
    Fault.FOG: _fog,
    Fault.DARKNESS: _darkness,
    Fault.GLARE: _glare,
    Fault.NOISE: _noise,
}


def _degraded(frame: Frame | None, role: Role, amounts: dict[Fault, float]) -> Frame | None:
    faults = [fault for fault in _EFFECTS if amounts.get(fault)]
    if frame is None or not faults:
        return frame
    image, exposure = frame.image, _exposure_of(frame, role)
    for fault in faults:
        image = _EFFECTS[fault](image, amounts[fault], exposure)
    return replace(frame, image=image, kelvin_per_count=None, encoded=None)  # Its temperatures would be false.


@dataclass(slots=True)
class _Freeze:
    """The picture that a camera stuck on, and the pairs that have shown it."""

    image: Image
    first: int
    last: int
    last_s: float
    thawed: bool = False

    def covers(self, pair: Pair) -> bool:
        goes_on = not self.thawed and pair.time_s - self.last_s < CYCLE_S / 2
        return self.first <= pair.index and (pair.index <= self.last or goes_on)


class Spoiler:
    """The same pair and spoils give the same pictures, except that a freeze holds the picture it first met."""

    def __init__(self) -> None:
        self._freezes: dict[Role, _Freeze] = {}

    def apply(self, pair: Pair, spoils: Sequence[Spoil]) -> Pair:
        """A spoiled copy of `pair`, whose own arrays are left as they are."""
        visible, thermal = (
            self._spoil(pair, role, {spoil.fault: spoil.amount for spoil in spoils if spoil.camera == role})
            for role in Role
        )
        return replace(pair, frames=(visible[0], thermal[0]), latest=(visible[1], thermal[1])) if spoils else pair

    def _spoil(self, pair: Pair, role: Role, amounts: dict[Fault, float]) -> tuple[Frame | None, Frame | None]:
        """The camera's new frame and its latest one."""
        phase = pair.time_s % CYCLE_S / CYCLE_S
        fresh = pair.frames[role]
        latest = fresh or pair.latest[role]
        if latest and phase < amounts.get(Fault.UNPLUG, 0):
            return None, Frame(np.zeros(latest.image.shape, np.uint8), latest.time_s)
        latest, freeze = _degraded(latest, role, amounts), self._freezes.get(role)
        if latest and phase < amounts.get(Fault.FREEZE, 0):
            if freeze is None or not freeze.covers(pair) or freeze.image.shape != latest.image.shape:
                freeze = self._freezes[role] = _Freeze(latest.image, pair.index, pair.index, pair.time_s)
            if pair.index >= freeze.last:
                freeze.last, freeze.last_s, freeze.thawed = pair.index, pair.time_s, False
            latest = replace(latest, image=freeze.image, encoded=None)
        elif freeze and pair.index > freeze.last:
            freeze.thawed = True
        return latest if fresh else None, latest
