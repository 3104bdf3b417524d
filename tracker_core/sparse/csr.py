"""Collaborative sparse representation. Numbers in brackets are equations of Li et al., IEEE TIP 25(12), 2016."""

import numpy as np

from tracker_core.arrays import Floats, Vector
from tracker_core.settings import CsrSettings, FixedCsrSettings
from tracker_core.sparse.coding import JointCoder
from tracker_core.sparse.features import Poses
from tracker_core.sparse.particles import Choice, ParticleTracker


def optimal_weights(errors: Vector, penalties: Vector, exponent: float) -> Vector:
    """[11]: the weights that minimise the objective for fixed codes, before they are scaled to sum to 1."""
    with np.errstate(over="ignore"):
        weights: Vector = 1 / (1 + (penalties + errors / 2) ** (1 / (exponent - 1)))
    return weights


def weight_penalties(margins: Vector, beta: float) -> Vector:
    """Phi: low for a camera whose last winner clearly told target from background, and equal when none did."""
    if margins.max() <= 0:
        return np.full(len(margins), beta / np.e)
    penalties: Vector = beta * np.exp(-margins / margins.max())
    return penalties


def most_likely(coder: JointCoder, positives: int, weights: Vector) -> Choice:
    """[12-14]. The logistic function keeps the order, so the winner is found without it."""
    on_target, on_background = coder.residuals(end=positives), coder.residuals(first=positives)
    winner = int((weights @ (_stretched(on_background) - _stretched(on_target))).argmax())
    target, background = weights @ on_target[:, winner], weights @ on_background[:, winner]
    return Choice(winner, weights, float(background / (target + background + 1e-12)))


def _stretched(errors: Floats) -> Floats:
    stretched: Floats = (errors - errors.min(axis=1, keepdims=True)) / (np.ptp(errors, axis=1, keepdims=True) + 1e-12)
    return stretched


class CsrTracker(ParticleTracker[CsrSettings]):
    def _reset_model(self) -> None:
        self._margins = np.zeros(2)  # Delta; 0 for a camera that had no part in the last frame.

    def _choose(self, cameras: list[int], candidates: list[Floats], poses: Poses) -> Choice:
        """Algorithm 1."""
        settings, power = self.settings, self.settings.exponent
        coder = JointCoder([self.templates[camera].stacked for camera in cameras], candidates)
        margins = self._margins[cameras] if self._margins[cameras].all() else np.zeros(len(cameras))
        weights, objective = np.full(len(cameras), 1 / len(cameras)), np.inf
        penalties = np.zeros(len(cameras))
        for turn in range(settings.rounds if len(cameras) > 1 else 1):
            coder.solve(weights**power, settings.sparsity)
            errors = coder.residuals().sum(axis=1, dtype=np.float64)
            if turn == 0:
                penalties = weight_penalties(margins, settings.penalty * errors.max())
            # Left as [11] gives them, the weights are so small that lambda zeroes every code.
            weights = optimal_weights(errors, penalties, power) + 1e-300
            weights /= weights.sum()
            terms = weights**power * (errors / 2 + penalties) + (1 - weights) ** power
            previous, objective = objective, terms.sum() + settings.sparsity * coder.group_norm()  # [4]
            if abs(previous - objective) < settings.tolerance:
                break
        choice = most_likely(coder, settings.positives, weights)
        code = coder.codes[:, choice.winner]
        self._margins[:] = 0
        self._margins[cameras] = abs(code[:, : settings.positives].max(1) - code[:, settings.positives :].max(1))
        return choice


class FixedCsrTracker(ParticleTracker[FixedCsrSettings]):
    """The paper's control: the same weights whatever the cameras show."""

    screens_cameras = False

    def _reported_weights(self) -> Vector:
        return np.array([weight / sum(self.settings.weights) for weight in self.settings.weights])

    def _choose(self, cameras: list[int], candidates: list[Floats], poses: Poses) -> Choice:
        weights = np.array(self.settings.weights)[cameras]
        coder = JointCoder([self.templates[camera].stacked for camera in cameras], candidates)
        coder.solve(weights**self.settings.exponent, self.settings.sparsity)
        return most_likely(coder, self.settings.positives, weights)
