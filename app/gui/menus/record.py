"""The Record button, and what it reports."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import Banner, action, plain_label
from duotrack.model.errors import UserError
from duotrack.model.messages import explain
from duotrack.storage.files import default_recordings_folder, unused_path
from duotrack.storage.logs.events import Kind
from duotrack.storage.recordings.recorder import Recorder
from duotrack.storage.user.settings import load_settings, update_settings


class RecordingControl(QObject):
    def __init__(self, window: QWidget, controller: Controller, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner = window, controller, banner
        self.recorder: Recorder | None = None
        self.label = plain_label(colour=theme.DANGER)
        self.toggle = action(window, "Record", self._toggle, "Ctrl+R", "record-circle-outline")
        self.choose_folder = action(window, "Folder for recordings and snapshots…", self._choose_folder)
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._refresh)
        controller.opened.connect(self._refresh)
        controller.closing.connect(self._finish)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Folder for recordings"):
            update_settings(recordings_folder=Path(folder))

    def _toggle(self) -> None:
        live = self._controller.live
        if live and self.recorder:
            live.recorder = None
            self.recorder.stop(wait=False)
        elif live:
            parent = load_settings().recordings_folder or default_recordings_folder()
            recorder = Recorder(
                live.rig, unused_path(parent / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"), live.engine.calibration
            )
            try:
                recorder.start()
            except (UserError, OSError) as error:
                self._banner.warn(f"Cannot record. {explain(error)}")
                return
            self.recorder = recorder
            live.attach(recorder)
            live.note(Kind.RECORDING_STARTED, "Recording started")
            self._timer.start()
        self._refresh()

    def _finish(self) -> None:
        if self.recorder:
            self.recorder.stop()
            self._refresh()

    def _refresh(self) -> None:
        live, recorder = self._controller.live, self.recorder
        if recorder and not recorder.is_running:
            error = recorder.error and f"Recording stopped. {recorder.error}"
            self._banner.say(error or f"Recorded in {recorder.folder}", theme.DANGER if error else theme.GOOD)
            self._timer.stop()
            self.recorder = recorder = None
            if live:
                live.recorder = None
                live.note(Kind.FAILURE if error else Kind.RECORDING_ENDED, error or "Recording ended")
        self.toggle.setEnabled(live is not None)
        self.toggle.setText("Stop recording" if recorder else "Record")
        parts = []
        if recorder:
            parts.append(f"●  Recording {int(recorder.duration_s // 60)}:{int(recorder.duration_s % 60):02}")
            parts += [f"room for {recorder.hours_left:.1f} h"] if recorder.hours_left else []
            parts += [f"{recorder.dropped} pairs dropped"] if recorder.dropped else []
        self.label.setText("  ·  ".join(parts))
