"""The trackers' speed, scaling, memory, and the worth of each part, on one thread.

python -m tests.benchmarks.trackers ../shared [speed] [sizes] [memory] [parts] [upsets] [--tracker NAME]
"""

import argparse
import itertools
import resource  # Unix only.
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from duotrack.evaluation.peers import Peer
from tests.tracker_core.footage import STARTS, tracks
from tests.tracker_core.scenes import Stage
from tracker_core import DEFAULT_TRACKER, TRACKERS, Box, create_tracker, warm_up


def timed_updates(tracker, pairs, box, fps=30):
    """The result for each pair after the first, and the seconds that it took."""
    tracker.start(*pairs[0], box, 0)
    for index, pair in enumerate(pairs[1:], 1):
        began = time.perf_counter()
        result = tracker.update(*pair, index / fps)
        yield result, time.perf_counter() - began


def update_times(tracker, pairs, box):
    return [seconds for _, seconds in timed_updates(tracker, pairs, box)]


def speed(shared, name):
    """Both cameras against NanoTrack on the visible one, clip by clip in turn, decoding left out."""
    ours, theirs = [], []
    for track in (whole.starting_at(0) for whole in tracks(shared / "footage/paired")):
        ours += update_times(create_tracker(name), track.pairs, track.first_box)
        peer = Peer("nanotrack", shared / "peers/nanotrack", 0)
        theirs += update_times(peer, [(visible, None) for visible, _ in track.pairs], track.first_box)
    print(f"{name}: {1 / np.mean(ours):.0f} fps, p99 {1e3 * np.percentile(ours, 99):.1f} ms")
    print(f"NanoTrack: {1 / np.mean(theirs):.0f} fps; ratio {np.mean(theirs) / np.mean(ours):.2f}")


def pacing(width, height, side, frames=20):
    """Pairs of a target that walks there and back, so that they can be looped."""
    stage = Stage(width, height)
    boxes = [Box.around(width / 2 + side * n / 30, height / 2, side, side) for n in range(frames)]
    pairs = [stage.pair(box) for box in boxes]
    return pairs + pairs[-2:0:-1], boxes[0]


def sizes(shared, name):
    cases = ((320, 240, 20), (640, 480, 30), (1920, 1080, 400), (3840, 2160, 800))
    clips = [pacing(*case) for case in cases]
    rounds = [[np.mean(update_times(create_tracker(name), p * 10, box)) for p, box in clips] for _ in range(7)]
    for (width, height, side), seconds in zip(cases, np.median(rounds, axis=0), strict=True):
        print(f"{width}x{height}, {side} px target: {1e3 * seconds:.2f} ms")


def memory(shared, name):
    pairs, box = pacing(320, 240, 30)
    stage, tracker = Stage(), create_tracker(name)
    tracker.start(*pairs[0], box)
    script = pairs * 10 + [stage.pair() for _ in range(40)] + [(None, None)] * 10
    for frame, pair in zip(range(1, 100_001), itertools.cycle(script), strict=False):
        tracker.update(*pair)
        if frame in (1000, 10_000, 100_000):
            print(f"frame {frame}: peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.1f} MiB")


def parts(shared, name):
    """Mean success with each switch off, from three starts forwards and three backwards."""
    switches = [key for key, field in TRACKERS[name].settings.model_fields.items() if field.default is True]
    variants = {"nothing": {}, "adaptive weights": {"weights": (1, 1)}} | {key: {key: False} for key in switches}
    scores = {removed: [] for removed in variants}
    for track in tracks(shared / "footage/paired"):
        runs = [whole.starting_at(share) for whole in (track, track.reversed()) for share in STARTS]
        for removed, found in scores.items():
            found += [run.success(name, **variants[removed]) for run in runs]
    for removed, found in scores.items():
        change = np.subtract(found, scores["nothing"])
        error = change.std() / np.sqrt(len(change))
        print(f"without {removed}: {np.mean(found):.1f} ({change.mean():+.1f} ± {error:.1f})", flush=True)


def upsets(shared, name):
    """The two parts that the clips seldom call on, under the conditions that they are for."""
    runs = [track.starting_at(0) for track in tracks(shared / "footage/paired")]
    offset = [replace(run, pairs=[(v, np.roll(t, 12, axis=1)) for v, t in run.pairs]) for run in runs]
    for part, upset in (("parallax", offset), ("recovery", [far_return(run) for run in runs])):
        on, off = (np.mean([run.success(name, **{part: used}) for run in upset]) for used in (True, False))
        print(f"{part}: {on:.1f} with, {off:.1f} without")


def far_return(run):
    """Both cameras go dark for frames 25 to 34, and come back with the scene moved by a quarter of its width."""
    width = run.pairs[0][0].shape[1]
    shift = width // 4 if run.first_box.x < width / 2 else -width // 4
    moved = [[np.roll(frame, shift, axis=1) for frame in pair] for pair in run.pairs[35:]]
    truths = run.truths.copy()
    truths[:, 35:, 0] += shift
    return replace(run, pairs=run.pairs[:25] + [(None, None)] * 10 + moved, truths=truths)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (speed, sizes, memory, parts, upsets)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("sections", nargs="+", choices=sections)
    parser.add_argument("--tracker", default=DEFAULT_TRACKER)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    warm_up(options.tracker)
    with threadpool_limits(1):
        for section in options.sections:
            sections[section](options.shared, options.tracker)
