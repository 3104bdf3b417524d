"""The worker thread behind the window: takes commands, drives the engine, publishes steps."""

import logging
import queue
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Protocol

from calibration import Calibration
from duotrack.capture.inputs import Source
from duotrack.capture.live.feed import FeedStatus
from duotrack.model.errors import UserError
from duotrack.model.frames import Pair, Role
from duotrack.model.messages import explain
from duotrack.pipeline.edits import Edits
from duotrack.pipeline.engine import Engine, Step, Target, TrackerChoice
from duotrack.pipeline.spoiling import Spoil, Spoiler
from duotrack.pipeline.warming import is_warm, warm_up_once
from duotrack.pipeline.watch import CameraWatch, target_incidents
from duotrack.storage.logs.events import Incident, Kind
from duotrack.storage.logs.journal import Journal
from tracker_core import Box

log = logging.getLogger(__name__)

MAX_INCIDENTS = 1000  # In the window's list. The file keeps them all.

Command = Callable[[], object]


@dataclass(frozen=True, slots=True)
class Update:
    step: Step
    generation: int  # Older than the session's, and it was overtaken by a seek or a new box.


class Listener(Protocol):
    """Called on the worker thread."""

    def on_update(self, update: Update) -> None: ...
    def on_incident(self, incident: Incident) -> None: ...
    def on_error(self, message: str) -> None: ...


class Session(ABC):
    """Public methods return at once. Closing the session closes its source."""

    def __init__(self, source: Source, calibration: Calibration | None, listener: Listener) -> None:
        self.engine = Engine(source, calibration, self._on_tracker_failure)
        self.edits = Edits(self.engine)
        self.journal: Journal | None = Journal()  # None once it could not be written.
        self.cameras = CameraWatch()
        self.incidents: tuple[Incident, ...] = ()  # Replaced, never changed in place.
        self.generation = 0
        self.playing = False
        self.busy = ""  # What the user is waiting for, if anything.
        self._listener = listener
        self._spoiler = Spoiler()
        self._latest: Pair | None = None
        self._last_number = 0
        self._commands: queue.SimpleQueue[tuple[int, Command]] = queue.SimpleQueue()
        self._waiting: deque[tuple[str | None, Command]] = deque()  # Edits, in order, behind a tracker that is loading.
        self._warming: set[str] = set()
        self._submitting = threading.Lock()
        self._working_generation = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="tracking", daemon=True)

    @property
    def is_warming(self) -> bool:
        return not all(map(is_warm, tuple(self._warming)))

    @property
    def is_settled(self) -> bool:
        """Every command given so far has been taken up."""
        return self._working_generation == self.generation and not self._waiting

    def start(self) -> None:
        self._thread.start()

    def close(self, timeout_s: float = 1.0) -> None:
        self._closed.set()
        self._submit(lambda: None)
        self._thread.join(timeout_s)

    def warm(self, name: str) -> None:
        """Load a tracker on a thread of its own, so that the picture keeps moving."""

        def warm() -> None:
            try:
                warm_up_once(name)
            except Exception:
                log.exception("%s could not be loaded", name)
            self._submit(self._run_edits)

        if not is_warm(name) and name not in self._warming:
            self._warming.add(name)
            threading.Thread(target=warm, name="warm-up", daemon=True).start()

    def new_number(self) -> int:
        """Never one that was used before, so that a number means one target throughout a log."""
        self._last_number = max(self._last_number, *self.engine.targets, 0) + 1
        return self._last_number

    def start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None:
        def start() -> None:
            self._start_target(number, box, pair, choice)
            for rival in self.edits.rivals(number):
                self._start_target(rival, box, pair, self.engine.targets[rival].choice)

        self._edit(start, choice)

    def remove_targets(self, numbers: list[int]) -> None:
        self._edit(lambda: self.edits.remove(numbers))

    def rename_target(self, number: int, name: str) -> None:
        self._edit(lambda: self.edits.rename(number, name))

    def change_tracker(self, choice: TrackerChoice) -> None:
        self._edit(lambda: self.edits.change_tracker(choice, self._present, live=not self._reach), choice)

    def compare(self, number: int, name: str, choice: TrackerChoice) -> None:
        rival = self.new_number()
        self._edit(lambda: self.edits.compare(number, rival, name, choice, self._present, self._reach), choice)

    def undo(self) -> None:
        self._in_turn(None, self.edits.undo)

    def note(self, kind: Kind, text: str) -> None:
        """Add an event that the session cannot see for itself."""
        self._submit(lambda: self._report_now(kind, text))

    def set_calibration(self, calibration: Calibration | None) -> None:
        self._submit(lambda: self._calibrate(calibration))

    def set_spoils(self, spoils: tuple[Spoil, ...]) -> None:
        self._submit(lambda: self._spoil(spoils))

    def _edit(self, change: Command, choice: TrackerChoice | None = None) -> None:
        def edit() -> None:
            with self.edits.undoable():
                change()

        if choice:
            self.warm(choice.name)
        self._in_turn(choice.name if choice else None, edit)

    def _in_turn(self, tracker: str | None, command: Command) -> None:
        def queue_up() -> None:
            self._waiting.append((tracker, command))
            self._run_edits()

        self._submit(queue_up)

    def _run_edits(self) -> None:
        while self._waiting and ((tracker := self._waiting[0][0]) is None or is_warm(tracker)):
            self._guarded(self._waiting[0][1])
            self._waiting.popleft()

    def _submit(self, command: Command) -> None:
        with self._submitting:
            self.generation += 1
            self._commands.put((self.generation, command))

    def _spoiled(self, pair: Pair) -> Pair:
        return self._spoiler.apply(pair, self.engine.spoils_at(pair.index))

    def _track(self, pair: Pair) -> Step:
        self._latest = pair
        step = self.engine.step(self._spoiled(pair))
        self._log(step)
        return step

    def _log(self, step: Step) -> None:
        targets = self.engine.targets
        if step.fresh:
            results = {number: step.results[number] for number in step.fresh}
            names = {number: targets[number].name for number in step.fresh}
            self._write(lambda journal: journal.add_results(step.pair, results, names))
        for incident in target_incidents(step, targets):
            self._report(incident)

    def _watch_cameras(self, step: Step, feeds: Mapping[Role, FeedStatus | None]) -> None:
        for incident in self.cameras.observe(step, self.engine.targets, feeds):
            self._report(incident)

    def _report(self, incident: Incident) -> None:
        log.info("Frame %d: %s", incident.frame, incident.text)
        self.incidents = tuple(sorted((*self.incidents[1 - MAX_INCIDENTS :], incident), key=lambda each: each.frame))
        self._write(lambda journal: journal.add_incident(incident))
        self._listener.on_incident(incident)

    def _report_now(self, kind: Kind, text: str) -> None:
        pair = self._latest or Pair(0, 0.0, (None, None), (None, None))
        self._report(Incident(kind, text, pair.index, pair.time_s, pair.clock))

    def _write(self, write: Callable[[Journal], None]) -> None:
        if journal := self.journal:
            try:
                write(journal)
            except (OSError, UserError) as error:  # Tracking goes on without it.
                self.journal = None
                with suppress(OSError):
                    journal.close()
                self._report_now(Kind.FAILURE, f"The track log stopped. {explain(error)}")

    def _on_tracker_failure(self, target: Target, pair: Pair, error: Exception) -> None:
        log.error("A tracker failed", exc_info=error)
        self._report(
            Incident(Kind.FAILURE, f"{target.name} stopped. {target.error}", pair.index, pair.time_s, pair.clock)
        )

    def _publish(self, step: Step) -> None:
        if not self._closed.is_set():
            self._listener.on_update(Update(step, self._working_generation))

    def _run(self) -> None:
        with self.engine.source, closing(self.journal or Journal()):
            while not self._closed.is_set():
                with suppress(queue.Empty):
                    self._working_generation, command = self._commands.get(timeout=self._idle_s())
                    self._on_command()
                    self._guarded(command)
                if self._commands.empty():
                    self._guarded(self._advance)

    def _guarded(self, work: Command) -> None:
        try:
            work()
        except Exception as error:  # The window outlives any one failure.
            log.info("A command failed", exc_info=True)
            self._listener.on_error(explain(error))

    def _on_command(self) -> None:  # noqa: B027 (optional)
        pass

    def _calibrate(self, calibration: Calibration | None) -> None:
        self.engine.calibration = calibration

    @property
    @abstractmethod
    def _present(self) -> int:
        """The pair on show."""

    @property
    @abstractmethod
    def _reach(self) -> int:
        """How many pairs back a tracker may start, and still catch up."""

    @abstractmethod
    def _idle_s(self) -> float | None:
        """How long to wait for a command before advancing; None is for ever."""

    @abstractmethod
    def _advance(self) -> None: ...

    @abstractmethod
    def _spoil(self, spoils: tuple[Spoil, ...]) -> None: ...

    @abstractmethod
    def _start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None: ...
