"""The Record and Snapshot buttons."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from duotrack.gui import theme
from duotrack.gui.banner import Banner
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import action, plain_label
from duotrack.model.errors import UserError
from duotrack.station.memory import remember_input
from duotrack.station.state import State
from duotrack.station.station import Station
from duotrack.storage.snapshots import save_snapshot
from duotrack.storage.user.settings import recordings_folder, update_settings


class RecordingControl(QObject):
    def __init__(self, window: QWidget, controller: Controller, banner: Banner, pictures: QWidget) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner, self._pictures = window, controller, banner, pictures
        self._announced: Path | None = None
        self.label = plain_label(colour=theme.DANGER)
        self.toggle = action(window, "Record", self._toggle, "Ctrl+R", "record-circle-outline")
        self.toggle.setEnabled(False)
        self.snapshot = action(window, "Snapshot", self._snapshot, "S", "camera-outline")
        self.choose_folder = action(window, "Folder for recordings and snapshots…", self._choose_folder)
        controller.opened.connect(lambda timeline: self.toggle.setEnabled(timeline.is_growing))
        controller.changed.connect(self._follow)

    @property
    def _is_recording(self) -> bool:
        return bool(self._controller.station and self._controller.station.state.is_recording)

    def may_end(self, in_order_to: str) -> bool:
        """Whether the cameras may be closed. The user is asked if that would end a recording."""
        if not self._is_recording:
            return True
        buttons = QMessageBox.StandardButton
        question = f"A recording is running. End it and {in_order_to}?"
        return (
            QMessageBox.question(self._window, "Recording", question, buttons.Yes | buttons.No, buttons.No)
            == buttons.Yes
        )

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Folder for recordings"):
            update_settings(recordings_folder=Path(folder))

    def _toggle(self) -> None:
        self._controller.send(Station.stop_recording if self._is_recording else Station.start_recording)

    def _snapshot(self) -> None:
        station, step = self._controller.station, self._controller.step
        if not (station and step):
            raise UserError("There is no picture to save yet.")

        def save_view(path: Path) -> bool:
            return self._pictures.grab().save(str(path), quality=85)  # For PNG, higher is quicker.

        path = save_snapshot(step.pair, station.timeline.name, recordings_folder() / "snapshots", save_view)
        self._banner.say(f"Saved {path}, with each camera's own frame beside it.", theme.GOOD)

    def _follow(self, state: State) -> None:
        parts, made = [], state.recording
        if made and made.is_running:
            parts.append(f"●  Recording {int(made.duration_s // 60)}:{int(made.duration_s % 60):02}")
            parts += [f"room for {made.hours_left:.1f} h"] if made.hours_left else []
            parts += [f"{made.dropped} pairs dropped"] if made.dropped else []
        elif made and made.folder != self._announced:
            self._announced = made.folder
            if not made.error:
                self._banner.say(f"Recorded in {made.folder}", theme.GOOD)
                remember_input([str(made.folder.resolve())])
        self.toggle.setText("Stop recording" if parts else "Record")
        self.label.setText("  ·  ".join(parts))
