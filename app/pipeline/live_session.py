"""Following live cameras: always the newest pair, counting those skipped."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from calibration import Calibration
from duotrack.capture.drivers.camera import now_s
from duotrack.capture.live.rig import LiveRig
from duotrack.model.frames import Pair
from duotrack.pipeline.engine import SpoilChange, Step, TrackerChoice
from duotrack.pipeline.session import Session
from duotrack.pipeline.spoiling import Spoil
from duotrack.storage.logs.events import EVENTS_FILE, NAMES_FILE, Incident, append_incident, write_names
from duotrack.storage.recordings.recorder import Recorder
from tracker_core import Box, TrackResult

_CATCH_UP_SPEED = 2.0  # At least this many times real time, skipping pairs if the tracker is too slow for that.


class LiveSession(Session):
    skipped = 0
    recorder: Recorder | None = None  # Given the results and changes of calibration while it is set.
    _seen = -1
    _recorded_names: Mapping[int, str] = {}

    @property
    def rig(self) -> LiveRig:
        assert isinstance(self.engine.source, LiveRig)
        return self.engine.source

    @property
    def _present(self) -> int:
        return self._seen

    @property
    def _reach(self) -> int:
        return 0

    def attach(self, recorder: Recorder) -> None:
        """Start logging results to `recorder`, beginning with those of the seconds before it was started."""

        def attach() -> None:
            self.recorder, self._recorded_names = recorder, {}
            for pair in self.rig.pairs_after(-1):
                past = {number: target.history.at(pair.index) for number, target in self.engine.targets.items()}
                self._record(pair, {number: result for number, result in past.items() if result})

        self._submit(attach)

    def set_calibration(self, calibration: Calibration | None) -> None:
        super().set_calibration(calibration)
        if recorder := self.recorder:
            recorder.set_calibration(calibration)

    def _start_target(self, number: int, box: Box, pair: Pair, choice: TrackerChoice) -> None:
        for step in self.engine.start(number, box, pair, choice, self._catching_up(pair)):
            self._log(step)
            self._seen = max(self._seen, step.pair.index)

    def _spoil(self, spoils: tuple[Spoil, ...]) -> None:
        self.edits.spoil(SpoilChange(self._seen + 1, self._latest.time_s if self._latest else 0.0, spoils))

    def _catching_up(self, pair: Pair) -> Iterator[Pair]:
        """The pairs from a held one up to the present, which moves on while they are being tracked."""
        spent_s = 0.0
        while not self._closed.is_set() and (later := self.rig.pairs_after(pair.index)):
            due_s = pair.time_s + _CATCH_UP_SPEED * spent_s
            pair = next((each for each in later if each.time_s >= due_s), later[-1])
            began_s = now_s()
            yield self._spoiled(pair)
            spent_s = now_s() - began_s
            if pair is later[-1]:
                return

    def _idle_s(self) -> float:
        return 0

    def _advance(self) -> None:
        if pair := self.rig.wait_for_pair(self._seen, 0.05):
            self.skipped += pair.index - self._seen - 1
            self._seen = pair.index
            step = self._track(pair)
            self._watch_cameras(step, self.rig.statuses)
            self._publish(step)

    def _log(self, step: Step) -> None:
        super()._log(step)
        self._record(step.pair, {number: step.results[number] for number in step.fresh})

    def _record(self, pair: Pair, results: Mapping[int, TrackResult]) -> None:
        """Results on spoiled pairs stay out of the recording, whose pictures they would not fit."""
        if (recorder := self.recorder) and not self.engine.spoils_at(pair.index):
            recorder.add_results(pair, results)
            names = {number: self.engine.targets[number].name for number in results}
            if names.items() - self._recorded_names.items():
                self._recorded_names = {**self._recorded_names, **names}
                with suppress(OSError):  # The recorder reports a failing disk.
                    write_names(recorder.folder / NAMES_FILE, self._recorded_names)

    def _report(self, incident: Incident) -> None:
        super()._report(incident)
        if (recorder := self.recorder) and not self.engine.spoils_at(incident.frame):
            with suppress(OSError):
                append_incident(recorder.folder / EVENTS_FILE, incident)
