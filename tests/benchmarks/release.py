"""The command line and the pipeline, small to large: `python -m tests.benchmarks.release [PART...]`. Linux only.

PART is `sizes`, `exports`, `long`, `seek` or `start`; all of them unless given. `start` needs a display.
"""

import os
import subprocess
import sys
import time

import numpy as np

from duotrack.capture.inputs import open_input
from duotrack.model.annotations import Annotations, Drawn
from duotrack.model.choice import TrackerChoice
from duotrack.pipeline.replay import ReplayEngine
from duotrack.pipeline.run import Run
from tests.benchmarks.footage import FPS, RIGS, first_box, scratch_folder, timed_command, write_recording
from tracker_core import Box, warm_up

FRAMES = 60

# Prints the time of the second new picture, and of the first box after the drawn one.
_STARTING = """
import os, time
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
from duotrack.cli.main import load, main
load("duotrack.gui.application")
from duotrack.gui.controller import Controller
seen, boxed, init = set(), set(), Controller.__init__
def note(step, _state):
    for indices, name, counts in ((seen, "moving", True), (boxed, "tracking", step.results)):
        if counts and len(indices) < 2:
            indices.add(step.pair.index)
            if len(indices) == 2:
                print(name, time.time(), flush=True)
    if len(boxed) == 2:
        os._exit(0)
def watched(self, *arguments):
    init(self, *arguments)
    self.stepped.connect(note)
Controller.__init__ = watched
main()
"""


def track(recording, rig, *options):
    box = ",".join(map(str, first_box(RIGS[rig])))
    return timed_command("track", recording, "--box", box, "-o", recording.parent / "log.csv", "--overwrite", *options)


def sizes(folder):
    for rig in RIGS:
        recording = write_recording(folder / rig, RIGS[rig], FRAMES)
        with open_input([str(recording)]) as clip:
            engine, spent = ReplayEngine(Run(clip), can_go_back=False), np.zeros(3)
            engine.revise(Annotations().after(Drawn(1, 0, Box(*first_box(RIGS[rig])), TrackerChoice())), {})
            engine.step(engine.due(0))
            for index in range(1, FRAMES):
                stamps = [time.perf_counter()]
                pair = clip.pair(index)
                stamps.append(time.perf_counter())
                engine.run.alignment(pair).images(pair)
                stamps.append(time.perf_counter())
                engine.step(engine.due(index))
                spent += np.diff([*stamps, time.perf_counter()])
        decode, align, step = 1000 * spent / (FRAMES - 1)
        seconds, memory = track(recording, rig)
        print(
            f"{rig}: a pair takes {decode:.1f} ms to decode and {step:.1f} ms to track, "
            f"{align:.1f} of them aligning; `track` on {FRAMES} frames {seconds:.1f} s, {memory:.0f} MB"
        )


def exports(folder):
    for rig in RIGS:
        recording = write_recording(folder / rig, RIGS[rig], FRAMES)
        video = track(recording, rig, "--video", folder / "out.mp4")[0]
        dataset = timed_command("export", recording, "--labels", folder / "log.csv", "-o", folder / f"{rig} set")[0]
        print(f"{rig}, {FRAMES} frames: `track --video` {video:.1f} s, `export` {dataset:.1f} s")


def long(folder):
    for segments in (1, 10):
        seconds, memory = track(write_recording(folder / str(segments), RIGS["640x480"], 270, segments), "640x480")
        print(f"`track` on {270 * segments} frames of 640x480: {seconds:.1f} s, {memory:.0f} MB")


def seek(folder):
    """Segments last 5 s here, not two minutes, to keep the making short. Key frames are as far apart as ever."""
    for rig in ("640x480", "1080p", "4K"):
        recording = write_recording(folder / rig, RIGS[rig], 5 * FPS, 720)
        began = time.perf_counter()
        with open_input([str(recording)]) as clip:
            opened_s, seeks = time.perf_counter() - began, []
            for index in np.random.default_rng(0).integers(len(clip), size=30).tolist():
                began = time.perf_counter()
                assert all(clip.pair(index).frames)
                seeks.append(1000 * (time.perf_counter() - began))
        print(
            f"an hour of {rig}: opens in {opened_s:.2f} s; "
            f"seek median {np.median(seeks):.0f} ms, worst {max(seeks):.0f} ms"
        )


def start(folder):
    for _ in range(3):
        began = time.time()
        lines = subprocess.run([sys.executable, "-c", _STARTING], stdout=subprocess.PIPE, text=True, timeout=200).stdout
        times = (f"{name} after {float(when) - began:.2f} s" for name, when in map(str.split, lines.splitlines()))
        print("the demo is", ", ".join(times) or "not shown")


if __name__ == "__main__":
    warm_up()
    parts = {part.__name__: part for part in (sizes, exports, long, seek, start)}
    for name in sys.argv[1:] or parts:
        with scratch_folder() as scratch:
            parts[name](scratch)
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
