"""Every tracker and peer on the real clips: `python -m tests.benchmarks.comparison ../shared [NAME[:CAMERA]...]`.

Each target is tracked from three labelled frames. The papers' trackers are random, so paired clips get three seeds.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from duotrack.evaluation.peers import PEERS, Peer, installed_peers
from tests.benchmarks.trackers import timed_updates
from tests.tracker_core.footage import STARTS, tracks
from tracker_core import DEFAULT_TRACKER, TRACKERS, create_tracker, warm_up


def measure(make, runs, camera):
    """Mean success, and frames per second."""
    scores, seconds = [], []
    for run in runs:
        pairs = [(None if camera == "thermal" else v, None if camera == "visible" else t) for v, t in run.pairs]
        results, times = zip(*timed_updates(make(), pairs, run.first_box), strict=True)
        seconds += times
        scores.append(run.score(results))
    return np.mean(scores), 1 / np.mean(seconds)


def main(shared, entrants):
    paired, single = (
        [track.starting_at(share) for track in tracks(shared / "footage" / group) for share in STARTS]
        for group in ("paired", "single")
    )
    for entrant in entrants:
        name, _, camera = entrant.partition(":")

        def make(seed=0, name=name):
            return Peer(name, shared / "peers" / name, seed) if name in PEERS else create_tracker(name, seed)

        if name in TRACKERS:
            warm_up(name)
        seeds = range(1 if name in (*PEERS, DEFAULT_TRACKER) else 3)
        scores, rates = np.transpose([measure(lambda seed=seed: make(seed), paired, camera) for seed in seeds])
        alone = "" if camera else f"; single {measure(make, single, camera)[0]:.1f}"
        print(f"{entrant}: paired {scores.mean():.1f} {scores.round(1)} at {rates.mean():.0f} fps{alone}", flush=True)


if __name__ == "__main__":
    peers = [name for name in ("nanotrack", "csrt") if name in installed_peers()]
    fed = [name + camera for name in (DEFAULT_TRACKER, *peers) for camera in (":visible", ":thermal")]
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main(Path(sys.argv[1]), sys.argv[2:] or [*TRACKERS, *peers, *fed])
