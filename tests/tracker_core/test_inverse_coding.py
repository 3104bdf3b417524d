import numpy as np
import pytest
import scipy.linalg
from scipy.optimize import minimize

from tracker_core.settings import CcaIsrSettings
from tracker_core.sparse.cca_isr import CodeClassifier
from tracker_core.sparse.inverse_coding import best_projections, improve_codes, objective, projection_cost, whitening

RANDOM = np.random.default_rng(0)
CANDIDATES, TEMPLATES = (RANDOM.normal(0, 0.4, (2, count, 10)).astype("f4") for count in (12, 4))
CODES = RANDOM.uniform(0, 0.1, (2, 12, 4)).astype("f4")
IDENTITY = np.array([np.eye(10, dtype="f4")] * 2)


def test_the_u_step_finds_what_a_general_minimiser_does():
    def cost(flat):
        codes = flat.reshape(CODES.shape)
        misfit = np.square(TEMPLATES - codes.transpose(0, 2, 1) @ CANDIDATES).sum()
        return misfit + 0.1 * np.sqrt(np.square(codes).sum(axis=(0, 2)) + 1e-12).sum()

    reference = minimize(cost, CODES.ravel().astype(float), bounds=[(0, None)] * CODES.size, options={"maxfun": 10**5})
    codes = np.zeros_like(CODES)
    improve_codes(CANDIDATES, TEMPLATES, codes, 0.1, iterations=500)
    assert objective(CANDIDATES, TEMPLATES, codes, IDENTITY, 0.1, 0) == pytest.approx(reference.fun, rel=1e-3)


def test_whitening_turns_the_covariance_with_its_ridge_into_the_identity():
    for rows, white in zip(CANDIDATES, whitening(CANDIDATES), strict=True):
        covariance = rows.T @ rows + 3 * np.square(rows).sum() / 10 * np.eye(10)
        np.testing.assert_allclose(white.T @ covariance @ white, np.eye(10), atol=1e-5)


def test_the_p_step_finds_the_lowest_eigenvalues_from_cold_and_from_a_warm_start():
    cost = projection_cost(CANDIDATES, TEMPLATES, CODES, 1.0)
    lowest = scipy.linalg.eigvalsh(cost.astype(float), subset_by_index=(0, 2)).sum()
    warm = np.linalg.qr(RANDOM.normal(size=(20, 3)))[0].astype("f4").reshape(2, 10, 3)
    for _ in range(60):
        warm = best_projections(cost, 3, warm)
    for projections in (best_projections(cost, 3), warm):
        stacked = projections.reshape(20, 3)
        np.testing.assert_allclose(stacked.T @ stacked, np.eye(3), atol=1e-4)
        assert objective(CANDIDATES, TEMPLATES, CODES, projections, 0, 1.0) == pytest.approx(lowest, rel=1e-3)


def test_alternating_lowers_the_objective():
    codes, projections, values = np.zeros_like(CODES), None, []
    for _ in range(5):
        projections = best_projections(projection_cost(CANDIDATES, TEMPLATES, codes, 1.0), 4, projections)
        values.append(objective(CANDIDATES, TEMPLATES, codes, projections, 0.1, 1.0))
        improve_codes(CANDIDATES @ projections, TEMPLATES @ projections, codes, 0.1, iterations=50)
        values.append(objective(CANDIDATES, TEMPLATES, codes, projections, 0.1, 1.0))
    assert (np.diff(values) < 1e-4).all()
    assert values[-1] < values[0] - 0.1


def test_the_svm_can_overrule_code_mass_after_ten_frames():
    classifier = CodeClassifier(CcaIsrSettings(positives=2, negatives=2))
    near, far = np.array([[0, 0, 1, 0]], "f4"), np.array([[1, 0, 0, 0]], "f4")  # The reverse of what mass would say.
    for frame in range(10):
        assert (near - far) @ classifier.coefficients < 0, frame
        classifier.learn(near, far)
    assert (near - far) @ classifier.coefficients > 0
