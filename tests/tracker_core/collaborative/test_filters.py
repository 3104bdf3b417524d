import numpy as np

from tracker_core.collaborative.channels import CHANNELS, FINE, GRID, gradient_cells
from tracker_core.collaborative.fourier import Transform, spectrum_of
from tracker_core.collaborative.pooling import box_features, integrate
from tracker_core.collaborative.position_filter import PositionFilter

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(CHANNELS, GRID, GRID)).astype("f4")


def test_the_transform_is_numpys_and_inverts():
    transform = Transform(np.arange(float(GRID)), np.arange(float(GRID)))
    spectrum = transform.forward(FEATURES)
    as_complex = (spectrum[:, :, 0] + 1j * spectrum[:, :, 1]).transpose(1, 2, 0)
    np.testing.assert_allclose(as_complex, np.fft.rfft2(FEATURES), atol=1e-3)
    np.testing.assert_allclose(transform.inverse(spectrum), FEATURES, atol=1e-4)


def test_the_filter_finds_what_it_learned_after_a_shift():
    learned = PositionFilter(np.array([8.0, 10.0]))
    learned.learn(spectrum_of(FEATURES), np.array([1.25, -0.75]), 1.0, steps=10)
    response = learned.respond(spectrum_of(np.roll(FEATURES, (4, -3), axis=(1, 2))))
    row, column = np.unravel_index(response.argmax(), response.shape)
    assert ((column + 0.5 - GRID) / 2, (row + 0.5 - GRID) / 2) == (1.25 - 3, -0.75 + 4)
    assert response.max() > 6 * response.std()


def test_a_ramp_falls_in_the_bin_of_its_direction():
    rows, columns = np.mgrid[: 2 * FINE, : 2 * FINE]
    for direction in range(12):
        angle = np.radians(30 * direction)
        ramp = (np.cos(angle) * columns + np.sin(angle) * rows).astype("f4")
        for planes in (ramp[None], np.array([ramp * 0, ramp, -ramp / 2])):
            cells, energy = gradient_cells(planes)
            assert cells[9, 9, direction] > 0.95 * energy[9, 9] > 7


def test_box_features_are_means_over_the_boxs_parts():
    cells = RANDOM.random((FINE, FINE, CHANNELS)).astype("f4")
    expected = cells[28:40, 30:38, -1].reshape(2, 6, 2, 4).mean(axis=(1, 3))
    row = box_features(integrate(cells), np.array([[1.0, 1.0, 4.0, 6.0]]), 2, 0)[0]
    np.testing.assert_allclose(row[-4:], expected.ravel(), atol=1e-3)
