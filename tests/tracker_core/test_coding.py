import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from tracker_core.sparse.coding import JointCoder
from tracker_core.sparse.csr import optimal_weights, weight_penalties
from tracker_core.sparse.features import unit_rows


def problem(seed, modalities):
    """Templates that are much alike, as real ones are."""
    random = np.random.default_rng(seed)
    common = random.random((modalities, 1, 24))
    return [
        np.array([unit_rows(m) for m in (common + random.random((modalities, n, 24))).astype("f4")]) for n in (30, 5)
    ]


def gradient(templates, candidates, weights, codes):
    return weights[:, None, None] * (codes @ templates - candidates) @ templates.transpose(0, 2, 1)


def objective(templates, candidates, weights, sparsity, codes):
    misfit = np.square(codes @ templates - candidates).sum(axis=(1, 2))
    return weights @ misfit / 2 + sparsity * np.linalg.norm(codes, axis=0).sum()


def plain_apg(templates, candidates, weights, sparsity):
    step = 1 / max(weight * np.linalg.norm(rows, 2) ** 2 for weight, rows in zip(weights, templates, strict=True))
    codes = ahead = np.zeros((len(weights), candidates.shape[1], templates.shape[1]))
    for k in range(3000):
        clipped = np.maximum(ahead - step * gradient(templates, candidates, weights, ahead), 0)
        shrunk = clipped * np.maximum(1 - step * sparsity / (np.linalg.norm(clipped, axis=0) + 1e-30), 0)
        codes, ahead = shrunk, shrunk + k / (k + 3) * (shrunk - codes)
    return codes


@pytest.mark.parametrize("weights", [[1.0], [0.25, 0.25], [0.81, 0.01], [0.2, 0.5, 0.1]])
@pytest.mark.parametrize("sparsity", [0.001, 0.05])
def test_reaches_the_minimum_that_plain_apg_does(weights, sparsity):
    weights, data = np.array(weights), problem(0, len(weights))
    best = objective(*data, weights, sparsity, plain_apg(*data, weights, sparsity))
    coder = JointCoder(*data)
    coder.solve(weights, sparsity)
    at_zero = objective(*data, weights, sparsity, 0 * coder.codes)
    assert objective(*data, weights, sparsity, coder.codes) - best < 0.01 * at_zero
    coder.solve(weights, sparsity, tolerance=1e-6)
    assert objective(*data, weights, sparsity, coder.codes) == pytest.approx(best, rel=1e-3)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.floats(0.02, 1), st.floats(0.001, 0.3))
def test_meets_the_optimality_conditions(seed, weight, sparsity):
    weights, data = np.array([weight, 0.3]), problem(seed, 2)
    coder = JointCoder(*data)
    coder.solve(weights, sparsity, tolerance=1e-6)
    pull, lengths = np.maximum(-gradient(*data, weights, coder.codes), 0), np.linalg.norm(coder.codes, axis=0)
    used = lengths > 0
    assert (coder.codes >= 0).all()
    assert (np.linalg.norm(pull, axis=0)[~used] <= sparsity + 1e-4).all()
    np.testing.assert_allclose(pull[:, used], sparsity * coder.codes[:, used] / lengths[used], atol=2e-4)


def test_residuals_use_only_the_templates_asked_for():
    templates, candidates = problem(1, 2)
    coder = JointCoder(templates, candidates)
    coder.solve([0.25, 0.25], 0.01)
    expected = np.square(candidates - coder.codes[:, :, 10:] @ templates[:, 10:]).sum(axis=2)
    np.testing.assert_allclose(coder.residuals(first=10), expected, atol=1e-5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.tuples(*[st.floats(0.01, 20)] * 2), st.tuples(*[st.floats(0, 10)] * 2), st.sampled_from([2, 3, 4]))
def test_weights_are_what_a_numerical_minimiser_finds(errors, penalties, power):
    errors, penalties = np.array(errors), np.array(penalties)

    def cost(weights):
        return (weights**power * (errors / 2 + penalties) + (1 - weights) ** power).sum()

    found = minimize(cost, [0.5, 0.5], bounds=[(0, 1)] * 2, tol=1e-14).x
    np.testing.assert_allclose(optimal_weights(errors, penalties, power), found, atol=1e-3)


def test_the_camera_with_the_clearer_margin_is_penalised_less():
    clear, vague = weight_penalties(np.array([0.6, 0.3]), beta=2)
    assert (clear, vague) == pytest.approx((2 * np.exp(-1), 2 * np.exp(-0.5)))
    assert len(set(weight_penalties(np.zeros(2), beta=2))) == 1
