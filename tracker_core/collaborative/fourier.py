"""The 2-D Fourier transform of a view's grid. At these sizes two matrix products beat an FFT.

Spectra are real arrays of shape (kx, channels, 2, ky), where the third axis is (real, imaginary).
"""

import numpy as np

from tracker_core.arrays import Floats, Vector, f32, kernel
from tracker_core.collaborative.channels import FINE, GRID


@kernel
def _swapped(blocks: Floats) -> Floats:
    count, first, second, length = blocks.shape
    out = np.empty((count, second, first, length), f32)
    for k in range(count):
        for a in range(first):
            for b in range(second):
                for at in range(length):
                    out[k, b, a, at] = blocks[k, a, b, at]
    return out


class Transform:
    """Between spectra and maps sampled at given positions, in cells. Few positions make it cheap; more upsample."""

    def __init__(self, columns: Vector, rows: Vector) -> None:
        kx, ky = np.fft.rfftfreq(GRID), np.fft.fftfreq(GRID)
        along_x, along_y = np.exp(-2j * np.pi * kx[:, None] * columns), np.exp(-2j * np.pi * rows[:, None] * ky)
        across = np.stack([along_x.real, along_x.imag], axis=1)
        mirrored = np.where((kx == 0) | (kx == 0.5), 1, 2)[:, None, None]  # The half of the spectrum not stored.
        self._across = across.reshape(-1, len(columns)).astype(f32)
        self._back = (across * mirrored / GRID**2).reshape(-1, len(columns)).astype(f32)
        self._down = np.block([[along_y.real, along_y.imag], [-along_y.imag, along_y.real]]).astype(f32)

    def forward(self, maps: Floats) -> Floats:
        channels, rows, columns = maps.shape
        half = (self._across @ maps.reshape(-1, columns).T).reshape(-1, 2, channels, rows)
        return (_swapped(half).reshape(-1, 2 * rows) @ self._down).reshape(-1, channels, 2, GRID)

    def inverse(self, spectrum: Floats) -> Floats:
        count, channels, _, _ = spectrum.shape
        half = (spectrum.reshape(count * channels, -1) @ self._down.T).reshape(count, channels, 2, -1)
        maps: Floats = _swapped(half).reshape(2 * count, -1).T @ self._back
        return maps.reshape(channels, half.shape[3], -1)


_CELL_CENTRES = np.linspace(-(GRID - 1) / 2, (GRID - 1) / 2, GRID)
_FINE_CENTRES = np.linspace(-(FINE - 1) / 4, (FINE - 1) / 4, FINE)
spectrum_of = Transform(_CELL_CENTRES, _CELL_CENTRES).forward
fine_maps_of = Transform(_FINE_CENTRES, _FINE_CENTRES).inverse
