"""Running every entrant over every case, in parallel, skipping what an earlier run finished."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from duotrack.evaluation.dataset import Case, Dataset
from duotrack.evaluation.entrants import Entrant
from duotrack.evaluation.results import Results, ResultSlot, Trace
from duotrack.evaluation.worker import Control, prepare, run_case
from duotrack.model.errors import UserError
from duotrack.model.messages import explain
from duotrack.storage.datasets.layouts import Layout

Progress = Callable[[int, int], None]  # Frames done, and frames to do.


@dataclass(frozen=True)
class _Job:
    entrant: Entrant
    case: Case
    slot: ResultSlot
    results: Results

    @property
    def frames(self) -> int:
        return self.case.frames - self.case.first

    def finish(self, trace: Trace) -> None:
        self.results.boxes[self.case.name] = self.slot.store(trace)
        self.results.traces[self.case.name] = trace


def run_entrants(
    dataset: Dataset, entrants: Sequence[Entrant], output: Path, *, jobs: int, resume: bool, progress: Progress
) -> tuple[list[Results], int]:
    """Each entrant's results, and how many runs were taken from `output` instead of being run again."""
    if not any(case.sequence.visible or case.sequence.thermal for case in dataset.cases):
        raise UserError(f"{dataset.folder} has labels but no frames: it can only score result files (--results)")
    output.mkdir(parents=True, exist_ok=True)
    everyone = [Results(entrant.name) for entrant in entrants]
    pending, resumed = [], 0
    for entrant, results in zip(entrants, everyone, strict=True):
        for case in dataset.cases:
            streams = case.sequence.visible, case.sequence.thermal
            missing = [stream is None for stream, used in zip(streams, entrant.cameras, strict=True) if used]
            if case.sequence.layout != Layout.PLAIN and any(missing):
                results.failed[case.name] = "a folder of its frames is missing"
            elif not any(streams):
                results.failed[case.name] = "it has no frames"
            elif not all(missing):  # A tracker limited to one camera sits out the clips without it.
                job = _Job(entrant, case, ResultSlot(output, dataset, entrant, case), results)
                if resume and (trace := job.slot.finished()):
                    job.finish(trace)
                    resumed += 1
                else:
                    pending.append(job)
    if pending:
        _run(sorted(pending, key=lambda job: -job.frames), jobs, progress)  # Longest first keeps every core busy.
    return everyone, resumed


def _run(pending: list[_Job], workers: int, progress: Progress) -> None:
    context = multiprocessing.get_context("spawn")
    control = Control(context.Value("q", 0), context.Event())
    total = sum(job.frames for job in pending)
    pool = ProcessPoolExecutor(min(workers, len(pending)), context, initializer=prepare, initargs=(control,))
    try:
        running = {pool.submit(run_case, job.entrant, job.case): job for job in pending}
        while running:
            for future in wait(running, timeout=0.2).done:
                job = running.pop(future)
                if isinstance(error := future.exception(), Exception):
                    job.results.failed[job.case.name] = explain(error)
                else:
                    job.finish(future.result())
            progress(min(control.frames_done.value, total) if running else total, total)
    finally:
        control.stop.set()
        pool.shutdown(cancel_futures=True)
