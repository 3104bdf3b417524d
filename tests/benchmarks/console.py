"""Targets on live 640x480 pairs at 30 fps in the window: `python -m tests.benchmarks.console [SECONDS] [TARGETS]`.

Run it on a display, or under `xvfb-run`. The cameras are simulated, so decoding is left out.
"""

import sys

import numpy as np

from tests.support.benchmarking import Crowd, benchmark_window, gui_gaps_ms, wait
from tests.support.synthetic import fake_rig, is_near
from tracker_core import DEFAULT_TRACKER


def boxes_now(crowd, controller):
    while not (controller.step and (boxes := crowd.boxes_on(controller.step.pair))):
        wait(0.02)
    return boxes


def main(seconds, count):
    crowd = Crowd((640, 480), count)
    with benchmark_window(DEFAULT_TRACKER) as window:
        controller = window.controller
        window.opener.open(fake_rig((30, 30), crowd.at_rate(30))[0])
        for number in range(count):
            controller.track(boxes_now(crowd, controller)[number], as_new=True)
            wait(0.15)
        wait(2)
        window.status.latencies_s = latencies = []
        first, skipped = controller.step.pair.index, controller.state.skipped
        gaps = gui_gaps_ms(seconds)
        skipped = controller.state.skipped - skipped
        tracked, shown = controller.step.pair.index - first - skipped, len(latencies)
        truths = boxes_now(crowd, controller)
        held = sum(is_near(result.box, truths[number - 1]) for number, result in controller.step.results.items())
        print(f"{tracked / seconds:.1f} fps tracked, {shown / seconds:.1f} fps shown, {skipped} pairs skipped")
        print(f"{held} of {count} targets held; median latency {1000 * np.median(latencies):.0f} ms")
        longest, p99 = gaps.max(), np.percentile(gaps, 99)
        print(f"GUI thread: longest stall {longest:.0f} ms, p99 {p99:.0f} ms, {sum(gaps > 50)} over 50 ms")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 20, int(sys.argv[2]) if len(sys.argv) > 2 else 32)
