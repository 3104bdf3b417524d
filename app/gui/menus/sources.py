"""Every way of getting footage or cameras into the window."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from calibration import Calibration, CalibrationError
from duotrack.capture.files.demo import DEMO_ADDRESSES
from duotrack.capture.inputs import open_input, open_sources
from duotrack.capture.live.rig import LiveRig
from duotrack.capture.timeline import Timeline
from duotrack.gui import theme
from duotrack.gui.banner import Banner
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.connect import ConnectDialog
from duotrack.gui.dialogs.open import OpenDialog
from duotrack.model.messages import explain
from duotrack.model.spec import Specs
from duotrack.station import memory
from duotrack.station.station import Station
from duotrack.storage.user.settings import load_settings, update_settings


class Opener(QObject):
    """`may_close` is asked before whatever is open is closed. On failure, that stays open."""

    calibration_restored = Signal()

    def __init__(
        self, window: QWidget, controller: Controller, banner: Banner, may_close: Callable[[str], bool]
    ) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner, self._may_close = window, controller, banner, may_close
        self.recent = QMenu("Open recent", window)
        self.recent.aboutToShow.connect(self._fill_recent)

    def open(self, timeline: Timeline, calibration: Calibration | None = None) -> bool:
        if not self._may_close("open other cameras" if timeline.is_growing else "open this footage"):
            timeline.close()
            return False
        self._banner.clear()
        self._controller.open(timeline, calibration)
        self._window.setWindowTitle(f"{timeline.name} - duotrack")
        about = timeline.about
        if about.notes:
            self._banner.say(" ".join(about.notes), theme.WARNING, topic="notes")
        if about.first_box:
            text = "This clip comes with a labelled target. Track it, or click one of your own."
            self._banner.say(text, offer=("Track the labelled target", self._controller.track_label), topic="label")
        if about.arguments:
            memory.remember_input(about.arguments)
        if isinstance(timeline, LiveRig):
            memory.remember_rig(timeline, calibration)
            if not calibration:
                self._restore_calibration()
        return True

    def _restore_calibration(self) -> None:
        try:
            if calibration := memory.last_rig_calibration():
                self._controller.send(Station.calibrate, calibration)
                self.calibration_restored.emit()
        except CalibrationError as error:
            self._banner.warn(str(error))

    def _fill_recent(self) -> None:
        self.recent.clear()
        for arguments in load_settings().recent:
            text = " + ".join(str(Path(*Path(each).parts[-2:])) for each in arguments)
            self.recent.addAction(text.replace("&", "&&"), partial(self.open_input, arguments))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def open_input(self, arguments: Sequence[str]) -> bool:
        try:
            timeline = open_input(arguments)
        except Exception as error:
            self._banner.warn(explain(error))
            return False
        return self.open(timeline)

    def open_demo(self) -> None:
        if self.open_input(DEMO_ADDRESSES):
            self._controller.track_label()

    def resume(self) -> None:
        """The last cameras, or the demo if there never were any."""
        if memory.lacks_password(specs := memory.last_rig()):
            offer = "Enter the password", self.choose_cameras
            self._banner.say("The last cameras need their password.", offer=offer, topic="password")
            self.choose_cameras()
        elif any(specs):
            self.open(open_sources(specs))
        else:
            self.open_demo()

    def choose_files(self) -> None:
        dialog = OpenDialog(self._window)
        if dialog.exec() and dialog.source:
            self.open(dialog.source)
        dialog.deleteLater()

    def choose_folder(self) -> None:
        start = str(load_settings().browse_folder or "")
        if folder := QFileDialog.getExistingDirectory(self._window, "A recording or a benchmark sequence", start):
            update_settings(browse_folder=Path(folder).parent)
            self.open_input([folder])

    def choose_cameras(self) -> None:
        """The cameras that are running go on, with their targets, unless others are chosen."""
        rig = self._controller.rig
        dialog = ConnectDialog(self._window, rig.specs if rig else memory.last_rig(), rig)
        dialog.accepted.connect(lambda: self._connect(dialog.specs, keep=dialog.remember.isChecked()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _connect(self, specs: Specs, *, keep: bool) -> None:
        rig = self._controller.rig
        is_running = rig and rig.specs == specs and not any(each.is_gone for each in rig.statuses.values())
        if (
            (is_running or self.open(rig := LiveRig(specs)))
            and rig
            and not memory.remember_passwords(rig.specs, keep=keep)
        ):
            text = "This system has no password store, so the password will be asked for at the next start."
            self._banner.say(text, theme.WARNING, topic="password")
