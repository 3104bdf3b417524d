"""A recording's life: starting it, feeding it, and saying when it ends."""

from datetime import datetime
from pathlib import Path

from calibration import Calibration
from duotrack.capture.live.rig import LiveRig
from duotrack.model.annotations import Restored
from duotrack.model.errors import UserError
from duotrack.model.events import EventKind
from duotrack.model.messages import explain
from duotrack.pipeline.run import Run
from duotrack.station.reporter import Reporter
from duotrack.storage.files import unused_path
from duotrack.storage.recordings.recorder import Recorder, RecordingStatus
from duotrack.storage.user.settings import recordings_folder


class Recording:
    """For the station's thread. Pairs go to the recorder straight from the rig, so none is skipped or spoiled."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._recorder: Recorder | None = None
        self._rig: LiveRig | None = None  # While it is feeding the recorder.
        self._has_failed = False

    @property
    def status(self) -> RecordingStatus | None:
        return self._recorder.status if self._recorder else None

    def start(self, run: Run, folder: Path | None, *, pre_roll: bool) -> None:
        if not isinstance(rig := run.timeline, LiveRig):
            raise UserError("Only live cameras can be recorded.")
        if self._rig:
            return
        self.finish()
        try:
            folder = folder or unused_path(recordings_folder() / f"{datetime.now():%Y-%m-%d_%H-%M-%S}")
            recorder = Recorder(rig.specs, folder, run.calibration_at(0))
        except (UserError, OSError) as error:
            raise UserError(f"Cannot record. {explain(error)}") from error
        self._recorder, self._rig, self._has_failed = recorder, rig, False
        recorder.start()
        recorder.add_annotation(Restored(run.annotations.plans), {n: each.name for n, each in run.targets.items()})
        for pair in rig.subscribe(recorder.add_pair, with_history=pre_roll):
            past = {n: result for n, target in run.targets.items() if (result := target.history.at(pair.index))}
            recorder.add_results(pair, {} if run.annotations.spoils_at(pair.index) else past)
        self._reporter.sinks.append(recorder)
        self._reporter.note(EventKind.RECORDING_STARTED, "Recording started")

    def calibrate(self, calibration: Calibration | None) -> None:
        if self._rig and self._recorder:
            self._recorder.add_calibration(calibration)

    def stop(self) -> None:
        """Returns while the last pairs are still being written."""
        if self._rig and self._recorder:
            if not self._recorder.status.error:
                self._reporter.note(EventKind.RECORDING_ENDED, "Recording ended")
            self._rig.unsubscribe(self._recorder.add_pair)
            self._reporter.sinks.remove(self._recorder)
            self._recorder.stop()
            self._rig = None

    def check(self) -> None:
        """Call now and then, to notice that it has stopped by itself."""
        if (status := self.status) and status.error and not self._has_failed:
            self._has_failed = True
            self.stop()
            self._reporter.note(EventKind.FAILURE, f"Recording stopped. {status.error}")

    def finish(self) -> None:
        self.stop()
        if self._recorder:
            self._recorder.join()
        self.check()
