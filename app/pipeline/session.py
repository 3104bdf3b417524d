"""The worker thread behind the window: takes commands, drives the engine, publishes steps."""

import logging
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from app.capture.frames import Pair
from app.capture.inputs import Source
from app.messages import explain
from app.pipeline.engine import Engine, Step, TrackerChoice
from calibration import Calibration
from tracker_core import Box, warm_up

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Update:
    step: Step
    generation: int  # Older than the session's, and it was overtaken by a seek or a new box.


class Session(ABC):
    """Public methods return at once. Both callbacks run on the worker thread. Closing the session closes its source."""

    def __init__(
        self,
        source: Source,
        calibration: Calibration | None,
        on_update: Callable[[Update], None],
        on_error: Callable[[str], None],
    ) -> None:
        self.engine = Engine(source, calibration)
        self.generation = 0
        self.playing = False
        self.busy = ""  # What the user is waiting for, if anything.
        self._on_update, self._on_error = on_update, on_error
        self._commands: queue.SimpleQueue[tuple[int, Callable[[], None]]] = queue.SimpleQueue()
        self._working_generation = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="tracking", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self, timeout_s: float = 1.0) -> None:
        self._closed.set()
        self._submit(lambda: None)
        self._thread.join(timeout_s)

    def start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None:
        def start() -> None:
            self.busy = "Starting the tracker. The very first time, this takes up to a minute."
            try:
                warm_up_once(choice.name)
                self._start_target(number, box, pair, choice)
            finally:
                self.busy = ""

        self._submit(start)

    def remove_target(self, number: int) -> None:
        self._submit(lambda: self.engine.remove(number))

    def set_calibration(self, calibration: Calibration | None) -> None:
        self._submit(lambda: setattr(self.engine, "calibration", calibration))

    def _submit(self, command: Callable[[], None]) -> None:
        self.generation += 1
        self._commands.put((self.generation, command))

    def _publish(self, step: Step) -> None:
        if not self._closed.is_set():
            self._on_update(Update(step, self._working_generation))

    def _run(self) -> None:
        with self.engine.source:
            while not self._closed.is_set():
                try:
                    with suppress(queue.Empty):
                        self._working_generation, command = self._commands.get(timeout=self._idle_s())
                        self._on_command()
                        command()
                    if self._commands.empty():
                        self._advance()
                except Exception as error:  # The window outlives any one failure.
                    log.debug("Tracking failed", exc_info=True)
                    self._on_error(explain(error))

    def _on_command(self) -> None:  # noqa: B027 (optional)
        pass

    @abstractmethod
    def _idle_s(self) -> float | None:
        """How long to wait for a command before advancing; None is for ever."""

    @abstractmethod
    def _advance(self) -> None: ...

    @abstractmethod
    def _start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None: ...


_warm: set[str] = set()
_warm_lock = threading.Lock()


def warm_up_once(name: str) -> None:
    with _warm_lock:
        if name not in _warm:
            warm_up(name)
            _warm.add(name)
