"""Synthetic scenes with known answers, and a loop to run a tracker over them."""

import cv2
import numpy as np

from tracker_core import Box, create_tracker
from tracker_core.metrics import overlaps


def texture(seed, width, height, grain, low=40, high=200, channels=3):
    coarse = np.random.default_rng(seed).uniform(low, high, (height // grain + 2, width // grain + 2, channels))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC).reshape(height, width, channels)


class Stage:
    """A textured backdrop in both cameras, on which textured figures are drawn."""

    def __init__(self, width=320, height=240):
        self.size = (width, height)
        self._backdrops = texture(1, 2 * width, height, 14), texture(2, 2 * width, height, 22, 40, 110, 1)
        self._noise = np.random.default_rng(3)

    def pair(self, *figures, pan=0):
        """Each figure is a Box, which is drawn as the target, or (Box, seed) for something else."""
        frames = []
        for backdrop, (low, high) in zip(self._backdrops, ((0, 255), (130, 250)), strict=True):
            frame = backdrop[:, pan : pan + self.size[0]].copy()
            for figure in figures:
                (x, y, w, h), seed = (figure, 7) if isinstance(figure, Box) else figure
                skin = texture(seed, 48, 48, 10, low, high, frame.shape[2])
                place = np.array([[w / 48, 0, x + w / 96 - 0.5], [0, h / 48, y + h / 96 - 0.5]])
                cv2.warpAffine(skin, place, self.size, frame, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
            frames.append((frame + self._noise.integers(-2, 3, frame.shape[:2])[..., None]).clip(0, 255).astype("u1"))
        return frames[0], frames[1][..., 0]


def walk(frames, dx=1.5, dy=0.4):
    return [Box(60 + dx * n, 80 + dy * n, 26, 40) for n in range(frames)]


def run(name, pairs, box, **settings):
    """One result for each pair, the first included."""
    tracker = create_tracker(name, **settings)
    return [tracker.start(*pairs[0], box)] + [tracker.update(*pair) for pair in pairs[1:]]


def overlap(result, box):
    return float(overlaps(np.array([tuple(result.box)]), np.array([[tuple(box)]]))[0])
