"""Large frames at 30 fps through the window: `python -m tests.benchmarks.live_window [1080p|4K] [TRACKER]`.

The cameras are simulated, so the figures leave out a real camera's own delay and its decoding.
"""

import sys
import threading
import time

import cv2
import numpy as np

from calibration import Calibration, CameraGeometry
from duotrack.model.frames import Role
from tests.benchmarks.footage import RIGS, first_box, scratch_folder
from tests.support.benchmarking import benchmark_window, wait
from tests.support.synthetic import fake_rig, picture
from tracker_core import DEFAULT_TRACKER, Box

SECONDS = 10


def cpu_seconds():
    """By thread. Unlike the latencies, these hold on a busy machine."""
    used = {each.name: time.clock_gettime(time.pthread_getcpuclockid(each.ident)) for each in threading.enumerate()}
    return used | {"libraries' own": time.process_time() - sum(used.values())}


def measure(window, label):
    window.status.latencies_s = latencies = []
    skipped = window.controller.state.skipped
    before = cpu_seconds()
    wait(SECONDS)
    shares = {name: (used - before.get(name, 0)) / SECONDS for name, used in cpu_seconds().items()}
    median, worst = 1000 * np.percentile(latencies, (50, 99))
    skipped = window.controller.state.skipped - skipped
    fps = len(latencies) / SECONDS
    print(f"{label}: {fps:.1f} fps shown, {skipped} skipped, median {median:.0f} ms, p99 {worst:.0f} ms")
    print("  of one core:", ", ".join(f"{name} {share:.0%}" for name, share in shares.items() if share > 0.01))


def main(window, folder, sizes):
    frames = [[cv2.resize(picture(role, n / 30, n), sizes[role]) for n in range(16)] for role in Role]
    rig, _ = fake_rig((30, 30), lambda role, _time, number: frames[role][abs(number % 30 - 15)])
    scale = np.diag([*np.divide(*sizes), 1])
    window.controller.open(rig, Calibration(scale, *(CameraGeometry(*size) for size in sizes)))
    wait(1)
    window.controller.track(Box(*first_box(sizes, 0.2)))
    wait(5)
    measure(window, "tracking")
    window.controller.station.start_recording(folder / "recording")
    measure(window, "tracking and recording")
    made = window.controller.state.recording
    window.controller.close()
    print(f"{made.pairs} pairs recorded, {made.dropped} dropped")


if __name__ == "__main__":
    with benchmark_window(sys.argv[2] if len(sys.argv) > 2 else DEFAULT_TRACKER) as window, scratch_folder() as scratch:
        main(window, scratch, RIGS[sys.argv[1] if len(sys.argv) > 1 else "1080p"])
