"""A one-dimensional correlation filter along a ladder of box sizes. One ladder scales the box, another reshapes it."""

import numpy as np
from numpy.typing import NDArray

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.collaborative.channels import CHANNELS
from tracker_core.collaborative.view import View

SCALE_RUNG, SHAPE_RUNG = np.array([0.075, 0.075]), np.array([0.06, -0.06])
_LATTICE = 8
_LEAST_WEIGHT = 0.1  # An unreliable camera learns nothing.
_LABEL_SIGMA = 1.25  # In rungs.
_LEARNING_RATE = 0.022
_RUNGS = 9
_OFFSETS = np.arange(_RUNGS) - _RUNGS // 2
_FREQUENCIES = np.fft.rfftfreq(_RUNGS)[:4]  # The label has nothing higher.
_WAVES = np.exp(-2j * np.pi * _FREQUENCIES[:, None] * _OFFSETS) * np.hanning(_RUNGS + 2)[1:-1]
_FORWARD = np.stack([_WAVES.real, _WAVES.imag], axis=1).reshape(-1, _RUNGS).astype(f32)
_STEPS = np.linspace(-3, 3, 241)  # The changes, in rungs, that a response scores.
_INVERSE = np.exp(2j * np.pi * _FREQUENCIES[:, None] * _STEPS) * np.where(_FREQUENCIES == 0, 1, 2)[:, None] / _RUNGS


@kernel
def _match(numerator: Floats, denominator: Vector, spectra: Floats) -> NDArray[np.complex128]:
    out = np.empty(len(spectra), np.complex128)
    for k in range(len(spectra)):
        real = imaginary = f32(0)
        for j in range(spectra.shape[2]):
            real += spectra[k, 0, j] * numerator[k, 0, j] + spectra[k, 1, j] * numerator[k, 1, j]
            imaginary += spectra[k, 1, j] * numerator[k, 0, j] - spectra[k, 0, j] * numerator[k, 1, j]
        out[k] = complex(real, imaginary) / (denominator[k] + 0.01)
    return out


@kernel
def _blend(numerator: Floats, denominator: Vector, spectra: Floats, steps: float, rate: float) -> None:
    for k in range(len(spectra)):
        angle = 2 * np.pi * k / _RUNGS * steps
        cos, sin = f32(rate * np.cos(angle)), f32(rate * np.sin(angle))
        power, keep = f32(0), f32(1 - rate)
        for j in range(spectra.shape[2]):
            real, imaginary = spectra[k, 0, j], spectra[k, 1, j]
            numerator[k, 0, j] = keep * numerator[k, 0, j] + real * cos - imaginary * sin
            numerator[k, 1, j] = keep * numerator[k, 1, j] + real * sin + imaginary * cos
            power += real * real + imaginary * imaginary
        denominator[k] += rate * (power - denominator[k])


class SizeFilter:
    """`rung` is the change of (log width, log height) from one size on the ladder to the next."""

    def __init__(self, cells: Vector, rung: Vector) -> None:
        self.rung = rung
        self._boxes = np.hstack([np.zeros((_RUNGS, 2)), cells * np.exp(_OFFSETS[:, None] * rung)])
        self._numerator = np.zeros((len(_FREQUENCIES), 2, CHANNELS * _LATTICE**2), f32)
        self._denominator = np.zeros(len(_FREQUENCIES))
        self._inverse = _INVERSE * np.exp(-2 * (np.pi * _LABEL_SIGMA * _FREQUENCIES[:, None]) ** 2)
        self._views = 0

    def ladder(self, view: View, position: Vector) -> Floats:
        self._boxes[:, :2] = position
        return (_FORWARD @ view.describe(self._boxes, _LATTICE, CHANNELS)).reshape(len(_FREQUENCIES), 2, -1)

    def respond(self, ladder: Floats) -> Vector:
        response: Vector = (_match(self._numerator, self._denominator, ladder) @ self._inverse).real
        return response

    def learn(self, ladder: Floats, steps: float) -> None:
        """Learn a ladder on which the target's size lies `steps` rungs from the middle."""
        rate = max(_LEARNING_RATE, 1 / (self._views + 4)) if self._views else 1.0
        _blend(self._numerator, self._denominator, ladder, steps, rate)
        self._views += 1


def follow_size(
    filters: list[SizeFilter], views: list[View], weights: list[float], position: Vector, gain: float
) -> Vector:
    """The change of (log width, log height) that the cameras vote for, times `gain`. Each filter then learns it."""
    ladders = [size.ladder(view, position) for size, view in zip(filters, views, strict=True)]
    votes = np.dot(weights, [size.respond(ladder) for size, ladder in zip(filters, ladders, strict=True)])
    best = int(votes.argmax())
    steps = gain * float(_STEPS[best]) if votes[best] > 1e-4 else 0.0
    for size, ladder, weight in zip(filters, ladders, weights, strict=True):
        if weight > _LEAST_WEIGHT:
            size.learn(ladder, steps)
    return steps * filters[0].rung
