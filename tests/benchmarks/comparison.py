"""Trackers and peers on any folder of labelled sequences that `duotrack evaluate` reads.

python -m tests.benchmarks.comparison FOLDER [NAME[:CAMERA]...] [--models FOLDER]

Each target is tracked from three labelled frames, at its clip's own rate.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from duotrack.evaluation.peers import PEERS, Peer
from tests.benchmarks.trackers import timed_updates
from tests.tracker_core.footage import STARTS, tracks
from tracker_core import DEFAULT_TRACKER, TRACKERS, create_tracker, warm_up


def measure(tracker, run, camera):
    """Success, % silently wrong, % needlessly doubted, seconds, frames."""
    if all(frame is not None for frame in run.pairs[0]):
        pairs = [(None if camera == "thermal" else v, None if camera == "visible" else t) for v, t in run.pairs]
    else:
        pairs = run.pairs
    results, seconds = zip(*timed_updates(tracker, pairs, run.first_box, run.fps), strict=True)
    return run.score(results), *run.honesty(results), sum(seconds), len(seconds)


def main(folder, entrants, models):
    for entrant in entrants:
        name, _, camera = entrant.partition(":")
        if name in TRACKERS:
            warm_up(name)
        rows = [
            measure(Peer(name, models, 0) if name in PEERS else create_tracker(name), track.starting_at(share), camera)
            for track in tracks(folder)
            for share in STARTS
        ]
        success, wrong, doubted, seconds, frames = np.mean(rows, axis=0)
        shares = f"silently wrong {wrong:.1f}%, needlessly doubted {doubted:.1f}%"
        print(f"{entrant}: success {success:.1f}, {shares}, {frames / seconds:.0f} fps", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("entrants", nargs="*", default=[DEFAULT_TRACKER])
    parser.add_argument("--models", type=Path, help="The folder of a peer's weights.")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main(options.folder, options.entrants, options.models)
