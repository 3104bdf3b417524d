"""Which pair is on show, and when it moves on."""

from duotrack.capture.timeline import Timeline
from duotrack.model.clock import now_s

_LAST_INTERVAL_S = 0.04


class Cursor:
    """On a timeline that grows, playing means keeping to its live end."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.index = timeline.about.first_box[0] if timeline.about.first_box else 0
        self.playing = timeline.is_growing
        self.held = False  # While a box is drawn.
        self.speed, self.looping = 1.0, False
        self._moved_s = 0.0

    @property
    def is_live(self) -> bool:
        return self._timeline.is_growing and self.playing and not self.held

    @property
    def is_at_end(self) -> bool:
        return self.index >= self._timeline.span.stop - 1

    @property
    def wait_s(self) -> float | None:
        """Until it is time for the next pair; None if it is not moving by the clock."""
        timeline = self._timeline
        if not self.playing or self.held or timeline.is_growing:
            return None
        interval_s = (
            _LAST_INTERVAL_S if self.is_at_end else timeline.time_at(self.index + 1) - timeline.time_at(self.index)
        )
        return self._moved_s + interval_s / self.speed - now_s()

    def seek(self, index: int) -> None:
        if span := self._timeline.span:
            self.index, self._moved_s = min(max(index, span[0]), span[-1]), now_s()
            self.playing &= not self._timeline.is_growing

    def hold(self, index: int) -> None:
        self.index, self.held = index, True

    def release(self) -> None:
        self.held, self._moved_s = False, now_s()

    def play(self, playing: bool) -> None:
        if playing and self.is_at_end and not self._timeline.is_growing:
            self.index = 0
        self.playing, self._moved_s = playing, now_s()

    def move_on(self) -> bool:
        """To the next pair, if it is time."""
        if (wait_s := self.wait_s) is None or wait_s > 0:
            return False
        if self.is_at_end and not (self.looping and self.index):
            self.playing = False
        else:
            self.index = 0 if self.is_at_end else self.index + 1
        self._moved_s = now_s() + max(wait_s, -0.1)  # A little lateness is made up for.
        return True
