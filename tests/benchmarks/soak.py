"""A long live run through the window: `python -m tests.benchmarks.soak [FRAMES]`, 100,000 by default. Linux only.

Simulated 320x240 cameras run at 100 fps and drop out, while targets come and go and the views change.
Exits non-zero on any unexpected error.
"""

import os
import random
import sys
import threading
from pathlib import Path

import numpy as np

from tests.support.benchmarking import Crowd, benchmark_window, wait
from tests.support.synthetic import fake_rig
from tracker_core import DEFAULT_TRACKER

FPS = 100
WARM_UP = 0.3  # Of the run: the undo stack, the plot and the rig's memory of pairs have filled by then.


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def disturb(window, cameras, crowd, rng):
    controller = window.controller
    for camera in cameras:
        if rng.random() < (0.3 if camera.fault else 0.03):
            camera.fault = None if camera.fault else rng.choice(("repeat", "silent", "unplugged", "block"))
    if rng.random() < 0.3:
        if len(controller.targets) >= rng.randint(2, 4):
            controller.station.select(rng.choice(list(controller.targets)))
            controller.station.remove()
        elif boxes := crowd.boxes_on(controller.step.pair):
            controller.track(rng.choice(boxes), as_new=True)
    if rng.random() < 0.05:
        rng.choice(window.view.modes + window.view.palettes).trigger()


def main(frames):
    crowd, rng, errors, memory = Crowd((320, 240)), random.Random(0), [], []
    sys.excepthook = lambda _kind, error, _trace: errors.append(repr(error))
    threading.excepthook = lambda arguments: errors.append(repr(arguments.exc_value))
    with benchmark_window(DEFAULT_TRACKER) as window:
        controller = window.controller
        controller.failed.connect(lambda message: errors.append(message) if "Unexpected" in message else None)
        controller.changed.connect(
            lambda state: state.failure and state.failure not in errors and errors.append(state.failure)
        )
        rig, cameras = fake_rig((FPS, FPS), crowd.at_rate(FPS))
        window.opener.open(rig)
        wait(1)
        targets = 0
        while (done := controller.step.pair.index - controller.state.skipped) < frames:
            disturb(window, cameras, crowd, rng)
            wait(0.5)
            targets = max(targets, *controller.targets, 0)
            if not memory or 10 * done // frames > 10 * memory[-1][0] // frames:
                print(f"{done:>7} frames: {resident_mb():.0f} MB, {threading.active_count()} threads", flush=True)
            memory.append((done, resident_mb()))
        events = len(controller.state.events)
        for camera in cameras:
            camera.fault = None
    counts, megabytes = np.array([each for each in memory if each[0] >= WARM_UP * frames]).T
    slope = 10_000 * np.polyfit(counts, megabytes, 1)[0]
    print(f"{done} frames tracked, {targets} targets, {events} events, {len(errors)} errors", *errors[:5], sep="\n")
    print(f"After warm-up: {megabytes.min():.0f} to {megabytes.max():.0f} MB, {slope:+.1f} MB per 10,000 frames")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000))
