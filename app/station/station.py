"""The one loop: take commands, move the cursor, step the engine, publish the state."""

import logging
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from pathlib import Path

from calibration import Calibration
from duotrack.capture.files.clip import Clip
from duotrack.capture.timeline import Timeline
from duotrack.model.annotations import Named
from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Pair
from duotrack.model.messages import explain
from duotrack.model.spoils import Spoil
from duotrack.pipeline.engine import Engine
from duotrack.pipeline.live import LiveEngine
from duotrack.pipeline.replay import ReplayEngine
from duotrack.pipeline.run import Run
from duotrack.pipeline.saved import saved_events, saved_targets
from duotrack.pipeline.step import Step
from duotrack.station.commands import Command, Commands
from duotrack.station.cursor import Cursor
from duotrack.station.edits import Edits
from duotrack.station.recording import Recording
from duotrack.station.reporter import Reporter
from duotrack.station.state import State
from duotrack.storage.logs.annotations import Footage
from duotrack.storage.logs.journal import Journal
from tracker_core import Box

log = logging.getLogger(__name__)

_MAX_UNTRACKED = 150  # Pairs played while a tracker loads. After more, the clip goes back to the box.
_CATCHING_UP = "Tracking through the frames in between: {} to go."


class Station:
    """Commands may come from any thread, return at once, and are carried out in order.

    With `on_error` it has an operator: it outlives any failure, keeps a journal, shows a recording's own targets, and
    can go back. Without, a failure is raised from `states`. With no `tracker` it only plays and records.
    """

    def __init__(
        self,
        timeline: Timeline,
        calibration: Calibration | None = None,
        tracker: TrackerChoice | None = None,
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        run = Run(timeline, calibration)
        self.timeline, self.state = timeline, State(run)
        self._tracker, self._on_error = tracker, on_error
        self._engine: Engine = LiveEngine(run) if timeline.is_growing else ReplayEngine(run, can_go_back=bool(on_error))
        self._journal = Journal(Footage(timeline.about.likenesses)) if on_error else None
        self._reporter = Reporter(lambda: self._engine.run, self._journal)
        self._edits = Edits(self._engine, self._reporter.add_annotation)
        self._recording = Recording(self._reporter)
        self._cursor = Cursor(timeline)
        self._commands = Commands(self._guarded)
        self._step: Step | None = None
        self._is_shown = self._is_stuck = self._is_closed = (
            False  # Stuck after a failure, until the next command or pair.
        )
        self._due: int | None = None
        self._skipped = 0
        self._thread: threading.Thread | None = None

    @property
    def generation(self) -> int:
        """Of the last command given."""
        return self._commands.given

    # The cursor.

    def play(self, playing: bool = True) -> None:
        self._commands.add(lambda: self._cursor.play(playing))

    def play_or_pause(self) -> None:
        self._commands.add(lambda: self._cursor.play(not self._cursor.playing))

    def seek(self, index: int) -> None:
        self._commands.add(lambda: self._cursor.seek(index))

    def step_by(self, count: int) -> None:
        self.play(False)
        self._commands.add(lambda: self._cursor.seek(self._cursor.index + count))

    def set_pace(self, speed: float, *, looping: bool = False) -> None:
        def set_pace() -> None:
            self._cursor.speed, self._cursor.looping = speed, looping

        self._commands.add(set_pace)

    def hold(self, index: int) -> None:
        """Keep this pair on show until `release`. Tracking and recording of live cameras go on."""
        self._commands.add(lambda: self._cursor.hold(index))

    def release(self) -> None:
        self._commands.add(self._cursor.release)

    # The targets.

    def draw(self, box: Box, pair: Pair, *, as_new: bool = False) -> None:
        """Start the selected target again from this box, or a new one."""
        self._start(lambda _: box, pair, as_new=as_new)

    def point_at(self, x: float, y: float, pair: Pair) -> None:
        """Start a new target on whatever stands out there."""
        self._start(lambda seen: self._engine.scene_at(seen).box_at(x, y), pair, as_new=True)

    def set_auto_start(self, is_on: bool) -> None:
        """Whatever comes into view becomes a target. Those that have started so go on, and end, when it is off."""
        tracker = self._tracker or TrackerChoice()
        wanted = tracker if is_on else None
        self._commands.add_edit(lambda: self._engine.admit_arrivals(wanted, self._cursor.index), tracker.name)

    def _start(self, find_box: Callable[[Pair], Box], pair: Pair, *, as_new: bool) -> None:
        tracker = self._tracker or TrackerChoice()

        def start() -> None:
            cursor, seen = self._cursor, self._pair(pair.index, pair)
            self._edits.draw(find_box(seen), seen, tracker, as_new=as_new)
            if not self.timeline.is_growing and cursor.index - pair.index > _MAX_UNTRACKED:
                cursor.playing |= cursor.is_at_end
                cursor.seek(pair.index)

        if not self.timeline.is_growing:
            self.seek(pair.index)
        self._commands.add_edit(start, tracker.name)

    def select(self, number: int) -> None:
        self._commands.add_edit(lambda: self._edits.select(number))

    def select_next(self, by: int) -> None:
        self._commands.add_edit(lambda: self._edits.select_next(by, self.state.listed))

    def rename(self, number: int, name: str) -> None:
        self._commands.add_edit(lambda: self._edits.apply(Named(number, name)))

    def remove(self, numbers: Iterable[int] | None = None) -> None:
        """These targets, or the selected one."""
        self._commands.add_edit(
            lambda: self._edits.remove([self._edits.selected] if numbers is None else numbers, self._cursor.index)
        )

    def use_tracker(self, tracker: TrackerChoice) -> None:
        self._tracker = tracker
        self._commands.add_edit(lambda: self._edits.retune(tracker, self._cursor.index), tracker.name)

    def compare(self, name: str, tracker: TrackerChoice | None) -> None:
        self._commands.add_edit(
            lambda: self._edits.compare(name, tracker, self._cursor.index), tracker.name if tracker else None
        )

    def undo(self) -> None:
        self._commands.add_edit(self._edits.undo)

    # The pictures.

    def spoil(self, spoils: tuple[Spoil, ...], *, throughout: bool = False) -> None:
        """From the pair on show; with `throughout`, from as far back as can be changed."""

        def spoil() -> None:
            # While playing, the pair on show is left as it is, which spares going back to a checkpoint.
            index = 0 if throughout else self._cursor.index + self._cursor.playing
            self._edits.spoil(spoils, self._engine.change_from(index))

        self._commands.add(spoil)

    def calibrate(self, calibration: Calibration | None) -> None:
        def calibrate() -> None:
            self._reporter.look_again_from(self._engine.calibrate(calibration, self._cursor.index))
            self._reporter.disagreement = None
            self._recording.calibrate(calibration)

        self._commands.add(calibrate)

    def start_recording(self, folder: Path | None = None, *, pre_roll: bool = True) -> None:
        """In a dated folder unless one is given, and beginning with the seconds that the rig remembers."""
        self._commands.add(lambda: self._recording.start(self._engine.run, folder, pre_roll=pre_roll))

    def stop_recording(self) -> None:
        self._commands.add(self._recording.stop)

    def acknowledge(self) -> None:
        self._commands.add(self._reporter.alarms.acknowledge)

    # Running.

    def start(self, publish: Callable[[State], None]) -> None:
        """Enter the timeline and run on a thread of its own, which calls `publish`."""

        def work() -> None:
            with self.timeline:
                for state in self.states():
                    publish(state)

        self._thread = threading.Thread(target=work, name="station", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Returns once every file is closed. `state` is then the last."""
        self._is_closed = True
        self._commands.wake()
        if self._thread:
            self._thread.join()

    def states(self) -> Generator[State, None, None]:
        """Run on this thread, on a timeline that has been entered, until closed. No step is left out."""
        self.timeline.subscribe(lambda _: self._commands.wake())
        if self._tracker:
            self._commands.warm(self._tracker.name)
        try:
            if self._on_error and isinstance(clip := self.timeline, Clip) and clip.about.recording:
                self._guarded(self._show)
                yield self._publish("Reading the recording's track log.")
                self._guarded(lambda: self._load_saved(clip))
            while not self._is_closed:
                if self._commands.carry_out(self._wait_s()):
                    self._is_shown = False
                self._is_stuck = not self._guarded(self._advance)
                self._cursor.playing &= self.timeline.is_growing or not self._is_stuck
                self._recording.check()
                yield self._publish()
        finally:
            self._recording.finish()
            if self._journal:
                with suppress(OSError):  # It has said so already.
                    self._journal.close()
            self._publish()

    def _load_saved(self, clip: Clip) -> None:
        assert isinstance(self._engine, ReplayEngine)
        self._is_shown = False
        self._engine.show_saved(saved_targets(clip))
        self._reporter.show_saved(saved_events(clip))
        if self._journal:
            self._journal.begin_with(self._engine.run.annotations)

    def _wait_s(self) -> float | None:
        if self._is_stuck:
            return None
        if self.timeline.span and (not self._is_shown or self._next() is not None):
            return 0
        return self._cursor.wait_s

    def _advance(self) -> None:
        """The picture first, if it is not on show; then one step towards its results, or towards the live end."""
        cursor, latest = self._cursor, self._reporter.latest
        if not self.timeline.span:
            return
        if self._is_shown and self._due is None and cursor.move_on():
            self._is_shown = False
        due = self._next()
        if due is None or (due != cursor.index and not self._is_shown):
            self._show()
        else:
            step = self._engine.step(due) if self._is_tracking else self._engine.run.recall(self._engine.pair(due))
            self._reporter.add_step(step)
            if self.timeline.is_growing and latest:
                self._skipped += max(step.pair.index - latest.pair.index - 1, 0)
            if cursor.is_live or due == cursor.index:
                cursor.index, self._step, self._is_shown = step.pair.index, step, True
            if step.failures and not self._on_error:
                raise next(iter(step.failures.values()))
        self._due = None if self.timeline.is_growing else self._next()

    @property
    def _is_tracking(self) -> bool:
        """The scene needs compiled code too, so until a tracker has loaded, pairs are only shown."""
        return self._commands.has_warmed

    def _next(self) -> int | None:
        if self._is_tracking:
            return self._engine.due(self._cursor.index, playing=self._cursor.playing)
        newest, latest = self.timeline.span[-1], self._reporter.latest
        return newest if self.timeline.is_growing and (latest is None or newest > latest.pair.index) else None

    def _show(self) -> None:
        if not self._is_shown:
            cursor, latest = self._cursor, self._reporter.latest
            if cursor.is_live:
                cursor.index = latest.pair.index if latest else self.timeline.span[-1]
            self._step = self._engine.run.recall(self._pair(cursor.index, self._step.pair if self._step else None))
            self._is_shown = True

    def _pair(self, index: int, held: Pair | None) -> Pair:
        """`held` serves where the cameras have forgotten it by now."""
        return held if held and held.index == index and index not in self.timeline.span else self._engine.pair(index)

    def _guarded(self, work: Command) -> bool:
        try:
            work()
        except Exception as error:
            if self._on_error is None:
                raise
            log.info("A command failed", exc_info=True)
            self._on_error(explain(error))
            return False
        return True

    def _publish(self, busy: str = "") -> State:
        reporter, commands, due = self._reporter, self._commands, None if self._is_stuck else self._due
        reporter.update_alarms(self._step)
        behind = (
            0
            if due is None or not (self._engine.run.targets or self._engine.auto_tracker)
            else self._cursor.index - due
        )
        self.state = State(
            run=self._engine.run,
            generation=commands.taken,
            step=self._step,
            is_settled=commands.are_done and due is None and self._step is not None and not busy,
            selected=self._edits.selected,
            can_undo=self._edits.can_undo,
            playing=self._cursor.playing,
            is_warming=commands.is_warming,
            busy=busy or (_CATCHING_UP.format(behind) if behind > 0 else ""),
            events=reporter.events,
            alarms=reporter.alarms.showing,
            failure=reporter.alarms.failure,
            rings=reporter.alarms.rings,
            feeds=self.timeline.statuses,
            skipped=self._skipped,
            recording=self._recording.status,
            log_folder=self._journal.folder if self._journal and reporter.journal else None,
            auto_start=self._engine.auto_tracker is not None,
            disagreement=f"The cameras disagree: {reporter.disagreement}." if reporter.disagreement else "",
        )
        return self.state
