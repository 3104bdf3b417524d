"""Where steps and annotations go once they exist: to the observers, and with the events to every sink."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from duotrack.model.annotations import Annotation, Spoiled
from duotrack.model.errors import UserError
from duotrack.model.events import Event, EventKind
from duotrack.model.frames import Pair
from duotrack.model.messages import explain
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from duotrack.station.alarms import Alarms
from duotrack.station.watch import CameraWatch, target_events
from tracker_core import Disagreement, TrackResult

log = logging.getLogger(__name__)

MAX_EVENTS = 1000  # In the state. The files keep them all.


class Sink(Protocol):
    """Called on the station's thread, so one that may be slow puts its work on a queue."""

    def add_results(self, pair: Pair, results: Mapping[int, TrackResult]) -> None: ...
    def add_event(self, event: Event) -> None: ...
    def add_annotation(self, annotation: Annotation, names: Mapping[int, str]) -> None: ...


class Reporter:
    def __init__(self, current_run: Callable[[], Run], journal: Sink | None) -> None:
        self._current_run = current_run
        self.journal = journal  # Hears everything. None once it could not be written.
        self.sinks: list[Sink] = []  # These hear nothing of spoiled pictures.
        self.alarms = Alarms()
        self.events: tuple[Event, ...] = ()
        self.latest: Step | None = None
        self.disagreement: Disagreement | None = None  # The first found under the calibration in force.
        self._saved: frozenset[Event] = frozenset()
        self._cameras = {role: CameraWatch(role) for role in current_run().timeline.cameras}

    def show_saved(self, events: list[Event]) -> None:
        self.events = tuple(events[-MAX_EVENTS:])
        self._saved = frozenset(self.events)

    def add_step(self, step: Step, *, is_newest: bool = True) -> None:
        """One that is not the newest has only the results of a target that is catching up."""
        run = self._current_run()
        for annotation in step.annotations:
            self.add_annotation(annotation, ())
        self.disagreement = self.disagreement or (None if step.spoils else step.disagreement)
        if step.fresh:
            results = step.fresh_results
            self._send(lambda sink: sink.add_results(step.pair, results), is_spoiled=bool(step.spoils))
            if self.events and self.events[-1].frame >= step.pair.index:
                self._forget(step.pair.index, lambda event: event.target in results)
        for error in step.failures.values():
            log.info("A tracker failed", exc_info=error)
        events = list(target_events(step, run))
        if is_newest:
            self.latest, feeds = step, run.timeline.statuses
            for role, watch in self._cameras.items() if feeds or (step.cameras and not self._saved) else ():
                events += watch.observe(step, feeds.get(role))
        for event in events:
            self._report(event, is_spoiled=bool(step.spoils))

    def add_annotation(self, annotation: Annotation, steps: Iterable[Step]) -> None:
        names = {number: target.name for number, target in self._current_run().targets.items()}
        self._send(lambda sink: sink.add_annotation(annotation, names), is_spoiled=isinstance(annotation, Spoiled))
        if isinstance(annotation, Spoiled):
            self.look_again_from(annotation.frame)
        for step in steps:
            self.add_step(step, is_newest=step.cameras is not None)

    def note(self, kind: EventKind, text: str) -> None:
        """An event of the station's own, at the present."""
        self._report(Event.on(self.latest.pair, kind, text) if self.latest else Event(kind, text))

    def look_again_from(self, index: int) -> None:
        """The pictures from here on have changed."""
        self._forget(index, lambda event: event.camera is not None)
        for watch in self._cameras.values():
            watch.forget_from(index)

    def update_alarms(self, shown: Step | None) -> None:
        """Live, they are about the present wherever the cursor is. In a clip they are about the pair on show."""
        run, down = self._current_run(), []
        if run.timeline.is_growing and (shown := self.latest):
            faults = {role: watch.fault_at(shown.pair.index) for role, watch in self._cameras.items()}
            down = [f"{role.label.title()} camera {fault}" for role, fault in faults.items() if fault]
        self.alarms.update(shown, run, down)

    def _forget(self, index: int, is_stale: Callable[[Event], bool]) -> None:
        """Drop events that are about to be worked out again."""
        kept = tuple(each for each in self.events if each.frame < index or not is_stale(each) or each in self._saved)
        self.events = kept if len(kept) < len(self.events) else self.events

    def _report(self, event: Event, *, is_spoiled: bool = False) -> None:
        log.info("Frame %d: %s", event.frame, event.text)
        self.events = tuple(sorted((*self.events[1 - MAX_EVENTS :], event), key=lambda each: each.frame))
        self.alarms.hear(event, self._current_run())
        self._send(lambda sink: sink.add_event(event), is_spoiled=is_spoiled)

    def _send(self, write: Callable[[Sink], None], *, is_spoiled: bool) -> None:
        for sink in () if is_spoiled else self.sinks:
            write(sink)
        try:
            if self.journal:
                write(self.journal)
        except (OSError, UserError) as error:  # Tracking goes on without it.
            self.journal = None
            self.note(EventKind.FAILURE, f"The track log stopped. {explain(error)}")
