"""Playing a clip. No pair is skipped, so a run is repeatable."""

from calibration import Calibration
from duotrack.capture.drivers.camera import now_s
from duotrack.capture.files.clip import Clip
from duotrack.model.frames import Pair, Role
from duotrack.pipeline.engine import SpoilChange, Step, TrackerChoice
from duotrack.pipeline.origin import recording_folder
from duotrack.pipeline.saved import bridged, saved_incidents, saved_targets
from duotrack.pipeline.session import MAX_INCIDENTS, Session
from duotrack.pipeline.spoiling import Spoil
from duotrack.pipeline.watch import CameraWatch
from duotrack.storage.logs.events import Incident, Kind
from tracker_core import Box

MAX_CATCH_UP = 1500  # Pairs. After a longer jump ahead, a target waits where it was left.
_MAX_UNTRACKED = 150  # Pairs played while a tracker loads. After more, the clip goes back to the box.


class ReplaySession(Session):
    speed = 1.0
    looping = False
    _position = 0
    _shown = False
    _stuck = False  # After a failure, which would otherwise come round again at once.
    _due_s = 0.0
    _untracked = 0
    _watched = -1  # The last pair on which the cameras were judged.
    _saved: frozenset[Incident] = frozenset()
    _has_saved = True  # Results that a recording may hold, and that have yet to be read.

    @property
    def clip(self) -> Clip:
        assert isinstance(self.engine.source, Clip)
        return self.engine.source

    @property
    def _present(self) -> int:
        return self._position

    @property
    def _reach(self) -> int:
        return MAX_CATCH_UP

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

    def start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None:
        self.seek(pair.index)
        super().start_target(number, box, pair, choice)

    def _move_to(self, index: int) -> None:
        self._position = min(max(index, 0), len(self.clip) - 1)

    def _start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None:
        (step,) = self.engine.start(number, box, self._spoiled(self.clip.pair(pair.index)), choice)
        self._log(step)
        if self._untracked > _MAX_UNTRACKED:
            self.playing = self.playing or self._position == len(self.clip) - 1
            self._position = pair.index
        self._untracked = 0

    def _spoil(self, spoils: tuple[Spoil, ...]) -> None:
        # While playing, the pair on show is left as it is, which spares going back to a checkpoint.
        self._shown = self.playing
        index = min(self._position + self.playing, len(self.clip) - 1)
        before = self.engine.spoil_changes
        self.edits.spoil(SpoilChange(index, float(self.clip.times[index]), spoils))
        if self.engine.spoil_changes != before:
            self._rewind(index)

    def clear_spoils(self) -> None:
        def clear() -> None:
            if changes := self.engine.spoil_changes:
                self.engine.spoil_changes = ()
                self._rewind(changes[0].frame)

        self._submit(clear)

    def _calibrate(self, calibration: Calibration | None) -> None:
        super()._calibrate(calibration)
        # From the start, unless the targets could not then catch up with the pair on show.
        self._rewind(0 if self._position <= MAX_CATCH_UP else self._position)

    def _rewind(self, index: int) -> None:
        self.edits.rewind(index)
        if index > self._watched:
            return
        self._watched = index - 1
        self._forget(index, None)
        self.cameras = CameraWatch()
        for incident in self.incidents:
            if incident.camera is not None:
                self.cameras.down[incident.camera] = "lost" if incident.kind is Kind.CAMERA_LOST else ""

    def _forget(self, index: int, target: int | None) -> None:
        """Drop the events that are about to be worked out again: one target's, or the cameras'."""
        self.incidents = tuple(
            each for each in self.incidents if each.frame < index or each.target != target or each in self._saved
        )

    def _log(self, step: Step) -> None:
        for number in {each.target for each in self.incidents if each.frame >= step.pair.index} & {*step.fresh}:
            self._forget(step.pair.index, number)
        super()._log(step)
        if step.fresh and step.pair.index > self._watched and not self._saved:
            self._watched = step.pair.index
            self._watch_cameras(step, {role: None for role in Role if self.clip.has(role)})

    def _load_saved(self) -> None:
        self._has_saved = False
        if folder := recording_folder(self.clip):
            self.busy = "Reading the recording's track log."
            self.incidents = tuple(saved_incidents(folder, self.clip)[-MAX_INCIDENTS:])
            self._saved = frozenset(self.incidents)
            self.engine.targets = saved_targets(folder, self.clip) | self.engine.targets
            self._shown = False

    def _on_command(self) -> None:
        self._shown = self._stuck = False

    def _behind(self) -> int | None:
        """The earliest pair that a target must still see to reach the one on show."""
        waiting = (index for target in self.engine.targets.values() for index in target.awaited())
        return min((index for index in waiting if 0 <= self._position - index <= MAX_CATCH_UP), default=None)

    def _idle_s(self) -> float | None:
        if self._stuck:
            return None
        if not self._shown or self._has_saved or self._behind() is not None:
            return 0
        return max(self._due_s - now_s(), 0) if self.playing else None

    def _advance(self) -> None:
        try:
            self._work()
        except Exception:
            self.playing, self._stuck, self.busy = False, True, ""
            raise

    def _work(self) -> None:
        behind, last = self._behind(), len(self.clip) - 1
        is_behind = behind is not None and behind < self._position
        if not self._shown:
            self._shown, self._due_s = True, now_s()
            if is_behind:  # The picture first; its boxes follow.
                self._publish(self.engine.step(self._spoiled(self.clip.pair(self._position)), track=False))
                return
        elif self._has_saved:
            self._load_saved()
            return
        elif behind is not None and is_behind:
            self.busy = f"Tracking through the frames in between: {self._position - behind} to go."
            self._track(self.clip.pair(behind))
            return
        elif self.playing and behind is None:
            self._untracked = self._untracked + 1 if self._waiting else 0
            self._position = self._position + 1 if self._position < last else 0 if self.looping else last
        self.busy = ""
        times, at = self.clip.times, self._position
        step = self._track(self.clip.pair(at))
        if at == last and not (self.looping and last):
            self.playing = False
        interval_s = float(times[at + 1] - times[at]) if at < last else 0.04
        self._due_s = max(self._due_s + interval_s / self.speed, now_s() - 0.1)
        self._publish(bridged(step, self.engine.targets))
