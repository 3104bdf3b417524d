"""A correlation filter the size of the target, fitted by least squares to every view it has learned.

The views are summed up exactly by their channels' cross-spectra, so memory and time do not grow. Each new view costs
one step of preconditioned descent on the filter's taps.
"""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.collaborative.channels import CHANNELS, GRID
from tracker_core.collaborative.fourier import Transform, fine_maps_of

_SUPPORT = 1.05  # The filter's size over the target's.
_RIDGE = 20.0
_LABEL_SIGMA = 0.092  # In target sizes.


@kernel
def _correlate(spectrum: Floats, taps: Floats) -> Floats:
    out = np.zeros((len(spectrum), 1, 2, GRID), f32)
    for k in range(len(spectrum)):
        for c in range(CHANNELS):
            x, f, total = spectrum[k, c], taps[k, c], out[k, 0]
            for j in range(GRID):
                total[0, j] += x[0, j] * f[0, j] + x[1, j] * f[1, j]
            for j in range(GRID):
                total[1, j] += x[1, j] * f[0, j] - x[0, j] * f[1, j]
    return out


@kernel
def _accumulate(cross: Floats, spectrum: Floats, rate: float) -> None:
    """Blend x x^H into the upper triangle of the cross-spectra."""
    keep, add = f32(1 - rate), f32(rate)
    for k in range(len(spectrum)):
        pair, x, s = 0, spectrum[k], cross[k]
        for a in range(CHANNELS):
            for b in range(a, CHANNELS):
                for j in range(GRID):
                    ar, ai, br, bi = x[a, 0, j], x[a, 1, j], x[b, 0, j], x[b, 1, j]
                    s[pair, j] = keep * s[pair, j] + add * (ar * br + ai * bi)
                    s[pair, j + GRID] = keep * s[pair, j + GRID] + add * (ai * br - ar * bi)
                pair += 1


@kernel
def _multiply(cross: Floats, spectrum: Floats) -> Floats:
    out = np.zeros_like(spectrum)
    for k in range(len(spectrum)):
        pair, x, y, s = 0, spectrum[k].reshape(CHANNELS, -1), out[k].reshape(CHANNELS, -1), cross[k]
        for a in range(CHANNELS):
            for b in range(a, CHANNELS):
                for j in range(GRID):
                    real, imaginary, br, bi = s[pair, j], s[pair, j + GRID], x[b, j], x[b, j + GRID]
                    y[a, j] += real * br - imaginary * bi
                    y[a, j + GRID] += real * bi + imaginary * br
                if a != b:
                    for j in range(GRID):
                        real, imaginary, ar, ai = s[pair, j], s[pair, j + GRID], x[a, j], x[a, j + GRID]
                        y[b, j] += real * ar + imaginary * ai
                        y[b, j + GRID] += real * ai - imaginary * ar
                pair += 1
    return out


@kernel
def _surprise(spectrum: Floats, taps: Floats, label: Floats, x: float, y: float) -> Floats:
    """The features correlated with the error of the present filter, for a target at cell (x, y)."""
    error, out = _correlate(spectrum, taps), np.empty_like(spectrum)
    turns = np.exp(-2j * np.pi * y / GRID * ((np.arange(GRID) + GRID // 2) % GRID - GRID // 2))
    for k in range(len(spectrum)):
        e, turn = error[k, 0], np.exp(-2j * np.pi * x / GRID * k)
        for j in range(GRID):
            wanted = label[k, j] * turn * turns[j]
            e[0, j], e[1, j] = wanted.real - e[0, j], wanted.imag - e[1, j]
        for c in range(CHANNELS):
            for j in range(GRID):
                out[k, c, 0, j] = spectrum[k, c, 0, j] * e[0, j] + spectrum[k, c, 1, j] * e[1, j]
            for j in range(GRID):
                out[k, c, 1, j] = spectrum[k, c, 1, j] * e[0, j] - spectrum[k, c, 0, j] * e[1, j]
    return out


@kernel
def _whiten(cross: Floats, spectrum: Floats, floor: float) -> Floats:
    """Divide by each channel's power spectrum, in place: the conjugate gradients' preconditioner."""
    for k in range(len(spectrum)):
        pair = 0
        for c in range(CHANNELS):
            for j in range(GRID):
                gain = f32(1) / (cross[k, pair, j] + f32(floor))
                spectrum[k, c, 0, j] *= gain
                spectrum[k, c, 1, j] *= gain
            pair += CHANNELS - c
    return spectrum


class PositionFilter:
    """`cells` is the target's (width, height) in filter cells. A perfect match responds with 1."""

    def __init__(self, cells: Vector) -> None:
        reach = np.minimum(np.round(cells * _SUPPORT / 2), GRID // 2 - 3)
        xs, ys = (np.arange(-half, half + 1) for half in reach)
        self._transform = Transform(xs, ys)
        radius_squared = (2 * xs / cells[0]) ** 2 + (2 * ys[:, None] / cells[1]) ** 2
        self._penalty = (_RIDGE * (1 + 2 * radius_squared**2)).astype(f32)  # Corners hold background.
        self._floor = float(self._penalty.mean())
        self._damping = np.minimum(1, np.sqrt(self._floor / self._penalty))
        variance = _LABEL_SIGMA**2 * cells.prod()
        frequency_squared = np.fft.rfftfreq(GRID)[:, None] ** 2 + np.fft.fftfreq(GRID) ** 2
        self._label = (2 * np.pi * variance * np.exp(-2 * np.pi**2 * variance * frequency_squared)).astype(f32)
        self._cross = np.zeros((len(self._label), CHANNELS * (CHANNELS + 1) // 2, 2 * GRID), f32)
        self._taps = np.zeros((CHANNELS, len(ys), len(xs)), f32)
        self._residual = np.zeros_like(self._taps)  # Of the normal equations.
        self._spectrum = self._transform.forward(self._taps)

    def respond(self, spectrum: Floats) -> Floats:
        """How well the target fits at each fine cell of a view."""
        response: Floats = fine_maps_of(_correlate(spectrum, self._spectrum))[0]
        return response

    def learn(self, spectrum: Floats, position: Vector, rate: float, steps: int = 1) -> None:
        _accumulate(self._cross, spectrum, rate)
        surprise = self._transform.inverse(_surprise(spectrum, self._spectrum, self._label, *position.tolist()))
        self._residual += f32(rate) * (surprise - self._penalty * self._taps - self._residual)
        self._descend(steps)

    def _descend(self, steps: int) -> None:
        """Conjugate gradients."""
        forward, inverse = self._transform.forward, self._transform.inverse
        direction, previous = np.zeros_like(self._taps), f32(1)
        for _ in range(steps):
            eased = self._damping * inverse(_whiten(self._cross, forward(self._damping * self._residual), self._floor))
            progress = np.vdot(self._residual, eased)
            if progress < 1e-12:
                break
            direction, previous = eased + progress / previous * direction, progress
            change = forward(direction)
            bent = inverse(_multiply(self._cross, change)) + self._penalty * direction
            length = progress / np.vdot(direction, bent)
            self._taps += length * direction
            self._spectrum += length * change
            self._residual -= length * bent
