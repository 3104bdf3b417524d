"""What is wrong right now, until the operator has acknowledged it, and when to sound."""

import math

from duotrack.model.clock import now_s
from duotrack.model.events import Event, EventKind
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from tracker_core import State

_QUIET_S = 2.0  # Between two sounds.


class Alarms:
    def __init__(self) -> None:
        self.showing: tuple[str, ...] = ()
        self.failure = ""  # Stays up until it is acknowledged.
        self.rings = 0
        self._acknowledged: set[str] = set()  # Or a camera that is dark all night would hide every later alarm.
        self._rung_s = -math.inf

    def acknowledge(self) -> None:
        self.failure = ""
        self._acknowledged.update(self.showing)

    def hear(self, event: Event, run: Run) -> None:
        if event.kind is EventKind.FAILURE:
            self.failure = event.text
            self._acknowledged.discard(_headline(event.text))
        elif event.kind is EventKind.RECORDING_STARTED:
            self.failure = ""
        # A camera that failed in a clip is nothing that anyone can go and mend.
        is_urgent = event.kind.is_alarm and (run.timeline.is_growing or event.kind is not EventKind.CAMERA_LOST)
        target = run.targets.get(event.target or 0)
        if is_urgent and not (target and target.is_comparison) and now_s() - self._rung_s > _QUIET_S:
            self._rung_s, self.rings = now_s(), self.rings + 1

    def update(self, step: Step | None, run: Run, cameras_down: list[str]) -> None:
        causes = [*[_headline(self.failure)] * bool(self.failure), *cameras_down]
        for number, result in step.results.items() if step else ():
            if result.state is State.LOST and (target := run.targets.get(number)) and not target.is_comparison:
                causes.append(f"{target.name} lost")
        self._acknowledged.intersection_update(causes)
        self.showing = tuple(cause for cause in causes if cause not in self._acknowledged)


def _headline(text: str) -> str:
    return text.partition(". ")[0]
