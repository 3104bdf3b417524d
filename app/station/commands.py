"""The station's queue. Edits wait in order while a tracker loads, and everything else goes on."""

import logging
import threading
from collections import deque
from collections.abc import Callable

from duotrack.pipeline.warming import is_warm, warm_up_once

log = logging.getLogger(__name__)

Command = Callable[[], object]


class Commands:
    """Any thread may add one. Each gets the next generation number."""

    def __init__(self, run: Callable[[Command], object]) -> None:
        self.given = self.taken = 0
        self._run = run
        self._queue: deque[tuple[int, Command]] = deque()
        self._edits: deque[tuple[str | None, Command]] = deque()  # Each with the tracker that it needs.
        self._trackers: frozenset[str] = frozenset()
        self._adding = threading.Lock()
        self._woken = threading.Event()

    @property
    def is_warming(self) -> bool:
        return not all(map(is_warm, self._trackers))

    @property
    def has_warmed(self) -> bool:
        return any(map(is_warm, self._trackers))

    @property
    def are_done(self) -> bool:
        return self.taken == self.given and not self._edits

    def add(self, command: Command) -> None:
        with self._adding:
            self.given += 1
            self._queue.append((self.given, command))
        self.wake()

    def add_edit(self, edit: Command, tracker: str | None = None) -> None:
        def queue_up() -> None:
            self._edits.append((tracker, edit))
            if tracker:
                self.warm(tracker)
            self._run_edits()

        self.add(queue_up)

    def wake(self) -> None:
        self._woken.set()

    def warm(self, name: str) -> None:
        """Load a tracker on a thread of its own, so that the picture keeps moving."""

        def warm() -> None:
            try:
                warm_up_once(name)
            except Exception:
                log.exception("%s could not be loaded", name)
            self.add(self._run_edits)

        is_new, self._trackers = name not in self._trackers, self._trackers | {name}
        if is_new and not is_warm(name):
            threading.Thread(target=warm, name="warm-up", daemon=True).start()

    def carry_out(self, wait_s: float | None) -> bool:
        """Wait at most this long to be woken, then run what has come. Returns whether anything had."""
        self._woken.wait(wait_s)
        self._woken.clear()
        count = len(self._queue)
        for _ in range(count):
            self.taken, command = self._queue.popleft()
            self._run(command)
        return count > 0

    def _run_edits(self) -> None:
        while self._edits and ((tracker := self._edits[0][0]) is None or is_warm(tracker)):
            self._run(self._edits.popleft()[1])
