"""The tracker of Ding et al.: candidates reconstruct the dictionary, and an SVM on their codes picks the winner."""

from collections import deque

import numpy as np
from sklearn.svm import LinearSVC

from tracker_core.arrays import Floats, Vector
from tracker_core.settings import CcaIsrSettings
from tracker_core.sparse.features import Poses, unit_rows
from tracker_core.sparse.inverse_coding import best_projections, improve_codes, projection_cost, whitening
from tracker_core.sparse.particles import Choice, ParticleTracker, Templates

_SAMPLES_PER_FRAME = 5  # Of each class.
_AVERAGED = 4  # The best candidates, whose mean is the box. The very best alone jitters.
_FAR = 0.25  # Box sizes from the winner, beyond which a candidate is a negative sample.


def _unit(stack: Floats) -> Floats:
    return unit_rows(stack.reshape(-1, stack.shape[2])).reshape(stack.shape)


class RollingTemplates(Templates):
    """Every positive adds to the score, so one swap in 200 would change nothing. Winners replace the oldest two."""

    _admitted = 0

    def _admit(self, winner: Floats, nearest: int) -> None:
        rolling = self.positives[max(1, len(self.positives) // 4) :]  # The first quarter never changes.
        rolling[(2 * self._admitted + np.arange(2)) % len(rolling)] = winner
        self._admitted += 1


class CodeClassifier:
    """Scores one camera's codes: target mass minus background mass, plus a linear SVM once there is one.

    The SVM learns from the tracker's own winners, so alone it would follow any drift.
    """

    def __init__(self, settings: CcaIsrSettings) -> None:
        self._settings = settings
        self._mass = np.repeat([1.0, -1.0], [settings.positives, settings.negatives])
        self.coefficients: Vector = self._mass
        self._samples: deque[tuple[Floats, Floats]] = deque(maxlen=settings.svm_interval)
        self._frames = 0

    def learn(self, near: Floats, far: Floats) -> None:
        self._samples.append((near, far))
        self._frames += 1
        since_first = self._frames - self._settings.svm_start
        if since_first < 0 or since_first % self._settings.svm_interval:
            return
        positives, negatives = (np.concatenate(codes) for codes in zip(*self._samples, strict=True))
        scale = float(np.linalg.norm(positives, axis=1).mean())
        if scale > 0 and len(negatives):
            labels = np.repeat([1, -1], [len(positives), len(negatives)])
            svm = LinearSVC(C=self._settings.svm_cost, dual=False).fit(
                np.vstack([positives, negatives]) / scale, labels
            )
            self.coefficients = self._mass + svm.coef_[0] / (np.abs(svm.coef_[0]).mean() + 1e-12)


class CcaIsrTracker(ParticleTracker[CcaIsrSettings]):
    """The model has no weights. Those reported are each camera's share of the winner's score."""

    dictionary = RollingTemplates

    def _reset_model(self) -> None:
        self._projections: Floats | None = None
        self._classifiers = [CodeClassifier(self.settings) for _ in range(2)]

    def _choose(self, cameras: list[int], candidates: list[Floats], poses: Poses) -> Choice:
        codes = self._encode(np.array(candidates), np.array([self.templates[camera].stacked for camera in cameras]))
        scores = np.array([code @ self._classifiers[c].coefficients for c, code in zip(cameras, codes, strict=True)])
        totals = scores.sum(axis=0)
        best = totals.argsort()[-_AVERAGED:]
        winner, pose = int(best[-1]), poses[best].mean(axis=0)
        distances = np.abs((poses[:, :2] - pose[:2]) / np.exp(pose[2:4])).max(axis=1)
        near, far = distances.argsort()[:_SAMPLES_PER_FRAME], np.flatnonzero(distances > _FAR)
        hardest = far[totals[far].argsort()[-_SAMPLES_PER_FRAME:]]
        for camera, code in zip(cameras, codes, strict=True):
            self._classifiers[camera].learn(code[near], code[hardest])
        on_target = codes[:, winner, : self.settings.positives].sum() / (codes[:, winner].sum() + 1e-12)
        return Choice(winner, np.maximum(scores[:, winner], 0), min(float(on_target), 1.0), pose)

    def _encode(self, candidates: Floats, templates: Floats) -> Floats:
        settings = self.settings
        # What the whole neighbourhood shares says nothing about which candidate is best, and would make the step tiny.
        background = templates[:, settings.positives :].mean(axis=1, keepdims=True)
        candidates, templates = candidates - background, templates - background
        white = whitening(candidates)
        candidates, templates = _unit(candidates @ white), _unit(templates @ white)
        codes = np.zeros((len(candidates), candidates.shape[1], templates.shape[1]), np.float32)
        if not settings.cca or len(candidates) == 1:
            improve_codes(candidates, templates, codes, settings.sparsity, settings.iterations)
            return codes
        size = min(settings.subspace, 2 * candidates.shape[2])
        for turn in range(settings.rounds):
            if turn > 0 or self._projections is None:  # Otherwise the last frame's P starts the alternation.
                cost = projection_cost(candidates, templates, codes, settings.correlation)
                self._projections = best_projections(cost, size, self._projections)
            # Unscaled, the candidate with the longest projection would win, not the one most like the target.
            projected = _unit(candidates @ self._projections), _unit(templates @ self._projections)
            improve_codes(*projected, codes, settings.sparsity, settings.iterations)
        return codes
