"""Playing a clip. No pair is skipped, so a run is repeatable."""

from app.capture.camera import now_s
from app.capture.clip import Clip
from app.capture.frames import Pair
from app.pipeline.engine import TrackerChoice
from app.pipeline.session import Session
from tracker_core import Box

MAX_CATCH_UP = 1500  # Pairs. After a longer jump ahead, a target waits where it was left.


class ReplaySession(Session):
    speed = 1.0
    _position = 0
    _shown = False
    _due_s = 0.0

    @property
    def clip(self) -> Clip:
        assert isinstance(self.engine.source, Clip)
        return self.engine.source

    def play(self) -> None:
        def begin() -> None:
            if self._position == len(self.clip) - 1:
                self._position = 0
            self.playing = True

        self.playing = True
        self._submit(begin)

    def pause(self, at: int | None = None) -> None:
        def stop() -> None:
            self.playing = False
            self._position = self._position if at is None else at

        self.playing = False
        self._submit(stop)

    def seek(self, index: int) -> None:
        self._submit(lambda: self._move_to(index))

    def step_by(self, count: int) -> None:
        self.pause()
        self._submit(lambda: self._move_to(self._position + count))

    def _move_to(self, index: int) -> None:
        self._position = min(max(index, 0), len(self.clip) - 1)

    def _start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None:
        self._position = pair.index
        self.engine.start(number, box, pair, choice)

    def _on_command(self) -> None:
        self._shown = False

    def _behind(self) -> int | None:
        """The earliest pair that a target must still see to reach the one on show."""
        waiting = (target.last_index + 1 for target in self.engine.targets.values())
        return min((index for index in waiting if 0 <= self._position - index <= MAX_CATCH_UP), default=None)

    def _idle_s(self) -> float | None:
        if not self._shown or self._behind() is not None:
            return 0
        return max(self._due_s - now_s(), 0) if self.playing else None

    def _advance(self) -> None:
        try:
            self._work()
        except Exception:
            self.playing, self.busy = False, ""
            self.engine.targets = {}  # Or the same failure would come round again at once.
            raise

    def _work(self) -> None:
        if not self._shown:
            self._shown, self._due_s = True, now_s()
        elif (index := self._behind()) is not None:
            self.busy = f"Tracking through the frames in between: {self._position - index} to go."
            if index < self._position:
                self.engine.step(self.clip.pair(index))
                return
        elif self.playing and self._position < len(self.clip) - 1:
            self._position += 1
        self.busy = ""
        times, at = self.clip.times, self._position
        step = self.engine.step(self.clip.pair(at))
        if at == len(times) - 1:
            self.playing = False
        else:
            self._due_s = max(self._due_s + float(times[at + 1] - times[at]) / self.speed, now_s() - 0.1)
        self._publish(step)
