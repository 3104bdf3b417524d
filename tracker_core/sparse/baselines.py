"""The two baselines that the CSR paper compares itself with."""

import numpy as np

from tracker_core.arrays import Floats, Vector
from tracker_core.settings import ParticleSettings
from tracker_core.sparse.coding import JointCoder
from tracker_core.sparse.csr import most_likely
from tracker_core.sparse.features import Poses, unit_rows
from tracker_core.sparse.particles import Choice, ParticleTracker


class _UnweightedTracker(ParticleTracker[ParticleSettings]):
    screens_cameras = False

    def _reported_weights(self) -> Vector:
        return np.full(2, 0.5)


class L1Tracker(_UnweightedTracker):
    """The cameras' features joined into one vector and coded on the target templates; the least residual wins."""

    def _choose(self, cameras: list[int], candidates: list[Floats], poses: Poses) -> Choice:
        templates = np.hstack([self.templates[camera].positives for camera in cameras])
        coder = JointCoder([unit_rows(templates)], [unit_rows(np.hstack(candidates))])
        coder.solve([1.0], self.settings.sparsity)
        errors = coder.residuals()[0]
        return Choice(int(errors.argmin()), np.ones(len(cameras)), float(np.clip(1 - errors.min(), 0, 1)))


class JointSparseTracker(_UnweightedTracker):
    """Joint codes with no weights, fused by taking each coefficient's minimum over the cameras."""

    def _choose(self, cameras: list[int], candidates: list[Floats], poses: Poses) -> Choice:
        coder = JointCoder([self.templates[camera].stacked for camera in cameras], candidates)
        coder.solve(np.ones(len(cameras)), self.settings.sparsity)
        coder.codes[:] = coder.codes.min(axis=0)
        return most_likely(coder, self.settings.positives, np.ones(len(cameras)))
