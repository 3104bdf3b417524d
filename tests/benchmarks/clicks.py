"""How often one click makes a fitting box: `python -m tests.benchmarks.clicks FOLDER...`.

Each target is clicked near its middle at three times in mid-track, after the 3 s before have been read.
"""

import sys
from pathlib import Path

import numpy as np

from tests.tracker_core.footage import tracks
from tracker_core import Box, SceneReader, TrackerError


def clicks(track, random):
    labelled = np.flatnonzero(track.truths[0, :, 2] > 0)
    for index in labelled[(np.array([0.3, 0.5, 0.7]) * len(labelled)).astype(int)]:
        reader, truth = SceneReader(), Box(*track.truths[0, index].tolist())
        for earlier in range(max(index - round(3 * track.fps), 0), index + 1):
            scene = reader.read(*track.pairs[earlier], earlier / track.fps)
        point = truth.x + truth.w * random.uniform(0.38, 0.62), truth.y + truth.h * random.uniform(0.3, 0.6)
        try:
            yield scene.box_at(*point).overlap(truth)
        except TrackerError:
            yield -1


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        random = np.random.default_rng(0)
        found = np.array([each for track in tracks(folder) for each in clicks(track, random)])
        print(f"{folder.name}: {len(found)} clicks, {np.mean(found > 0.5):.0%} fit, {np.mean(found < 0):.0%} refused")
