"""Snapshots, and a clip's track log as it stands."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import Banner, action
from duotrack.model.errors import UserError
from duotrack.storage.files import check_unread, default_recordings_folder, unused_path
from duotrack.storage.logs.track_log import TrackLog
from duotrack.storage.snapshots import save_snapshot
from duotrack.storage.user.settings import load_settings


class Saving(QObject):
    def __init__(self, window: QWidget, controller: Controller, banner: Banner, pictures: QWidget) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner, self._pictures = window, controller, banner, pictures
        self.snapshot = action(window, "Snapshot", self._snapshot, "S", "camera-outline")
        self.log = action(window, "Save the track log…", self._choose_log, "Ctrl+S")

    def _snapshot(self) -> None:
        if (step := self._controller.step) is None:
            raise UserError("There is no picture to save yet.")
        parent = (load_settings().recordings_folder or default_recordings_folder()) / "snapshots"
        parent.mkdir(parents=True, exist_ok=True)
        path = unused_path(parent / f"{datetime.now():%Y-%m-%d_%H-%M-%S}.png")
        if not self._pictures.grab().save(str(path), quality=85):  # For PNG, higher is quicker.
            raise UserError(f"{path} could not be written.")
        save_snapshot(step.pair, path)
        self._banner.say(f"Saved {path}, with each camera's own frame beside it.", theme.GOOD)

    def _choose_log(self) -> None:
        if not (self._controller.replay and self._controller.targets):
            raise UserError("Track a target in a clip first. The log of live cameras is in File, Show the logs.")
        if path := QFileDialog.getSaveFileName(self._window, "Save the track log", "track.csv", "CSV (*.csv)")[0]:
            self.save_log(Path(path))

    def save_log(self, path: Path) -> None:
        assert self._controller.replay
        timeline, targets = self._controller.replay.clip.timeline, self._controller.targets
        check_unread(path, self._controller.replay.clip.files)
        names = {number: target.name for number, target in targets.items()}
        with closing(TrackLog(path, overwrite=True, names=names)) as log:
            for index in sorted({index for target in targets.values() for index in target.history.indices()}):
                results = {n: result for n, target in targets.items() if (result := target.history.at(index))}
                clock = None if timeline.clocks is None else timeline.clocks[index]
                log.write(index, timeline.times[index], clock, results)
