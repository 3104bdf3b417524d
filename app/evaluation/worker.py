"""One tracker over one case, in a worker process."""

import signal
import time
from dataclasses import dataclass
from multiprocessing.sharedctypes import Synchronized
from multiprocessing.synchronize import Event

import cv2
from threadpoolctl import threadpool_limits

from duotrack.capture.files.opening import open_sequence
from duotrack.evaluation.dataset import Case
from duotrack.evaluation.entrants import Entrant
from duotrack.evaluation.results import Trace, rows_match
from duotrack.model.errors import UserError
from duotrack.pipeline.warming import warm_up_once
from tracker_core import Box


@dataclass(frozen=True)
class Control:
    """Shared between the processes of one run."""

    frames_done: "Synchronized[int]"
    stop: Event


_control: Control


def prepare(control: Control) -> None:
    global _control
    _control = control
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C and sets `stop`.
    cv2.setNumThreads(1)


def run_case(entrant: Entrant, case: Case) -> Trace:
    """One pass from the first labelled box. Benchmarks pair the cameras by frame number, not by time."""
    if not entrant.is_peer:
        warm_up_once(entrant.tracker)
    tracker, trace = entrant.create(), Trace()
    with open_sequence(case.sequence) as clip, threadpool_limits(1):
        channels = [channel if wanted else None for channel, wanted in zip(clip.channels, entrant.cameras, strict=True)]
        present = list(filter(None, channels))
        counts = [len(channel.times) for channel in present]
        if counts[0] != counts[-1]:
            raise UserError(f"it has {counts[0]} visible and {counts[1]} thermal frames")
        if not rows_match(counts[0], case):
            raise UserError(f"it has {counts[0]} frames, but its labels cover {case.frames}")
        for index in range(case.first, counts[0]):
            if _control.stop.is_set():
                raise UserError("the run was interrupted")
            visible, thermal = (channel.frame(index).image if channel else None for channel in channels)
            time_s = float(present[0].times[index])
            if index == case.first:
                result = tracker.start(visible, thermal, Box(*case.truths[0, index].tolist()), time_s)
            else:
                began = time.perf_counter()
                result = tracker.update(visible, thermal, time_s)
                trace.seconds += time.perf_counter() - began
            trace.boxes.append((result.box.x, result.box.y, result.box.w, result.box.h))
            trace.visible_weights.append(round(result.weights[0], 3))
            with _control.frames_done.get_lock():
                _control.frames_done.value += 1
    return trace
