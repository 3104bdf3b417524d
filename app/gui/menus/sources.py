"""Every way of getting a source into the window."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from calibration import Calibration, CalibrationError, load_calibration
from duotrack.capture.files.clip import Clip
from duotrack.capture.files.demo import DEMO_ADDRESSES
from duotrack.capture.inputs import Source, open_input, open_sources
from duotrack.capture.live.rig import LiveRig
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.connect import ConnectDialog
from duotrack.gui.dialogs.open import OpenDialog
from duotrack.gui.widgets import Banner
from duotrack.model.messages import explain
from duotrack.pipeline.origin import input_of
from duotrack.storage.user.passwords import forget_password, keep_password
from duotrack.storage.user.settings import SavedRig, load_settings, update_settings

_MAX_RECENT = 10


class Opener(QObject):
    alignment_check = Signal(bool)  # Whether to show the overlay that reveals a camera that has moved.
    calibration_given = Signal(object)

    def __init__(self, window: QWidget, controller: Controller, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner = window, controller, banner
        self.recent = QMenu("Open recent", window)
        self.recent.aboutToShow.connect(self._fill_recent)

    def open(self, source: Source, calibration: Calibration | None = None) -> None:
        self._banner.hide()
        self.alignment_check.emit(False)
        self._controller.open(source, calibration)
        self._window.setWindowTitle(f"{source.name} - duotrack")
        if isinstance(source, Clip) and source.first_box:
            text = " ".join(
                [*source.notes, "This clip comes with a labelled target. Track it, or drag a box of your own."]
            )
            self._banner.say(text, offer=("Track the labelled target", self._controller.track_label))
        elif isinstance(source, Clip) and source.notes:
            self._banner.say(" ".join(source.notes), theme.WARNING)
        elif isinstance(source, LiveRig):
            self._remember(source, calibration)
        if isinstance(source, Clip) and (arguments := input_of(source)):
            others = [each for each in load_settings().recent if each != arguments]
            update_settings(recent=[arguments, *others][:_MAX_RECENT])

    def _fill_recent(self) -> None:
        self.recent.clear()
        for arguments in load_settings().recent:
            text = " + ".join(str(Path(*Path(each).parts[-2:])) for each in arguments)
            self.recent.addAction(text.replace("&", "&&"), partial(self.open_input, arguments))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def open_input(self, arguments: Sequence[str]) -> None:
        """On failure, whatever was open stays open."""
        try:
            source = open_input(arguments)
        except Exception as error:
            self._banner.warn(explain(error))
        else:
            self.open(source)

    def open_demo(self) -> None:
        self.open(open_input(DEMO_ADDRESSES))
        self._controller.track_label()

    def resume(self) -> None:
        """The last cameras, or the demo if there never were any."""
        if rig := load_settings().rig:
            self.open(open_sources(rig.specs))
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
        live, saved = self._controller.live, load_settings().rig
        if live and live.recorder:
            self._banner.warn("Stop the recording before changing cameras.")
            return
        specs = saved.specs if saved else (None, None)
        if live:
            # The running rig has the passwords, and the saved one has any delay measured since.
            visible, thermal = (
                kept.model_copy(update={"address": now.address}) if kept and now else now
                for kept, now in zip(specs, live.rig.specs, strict=True)
            )
            specs = visible, thermal
            self._controller.close()  # The previews need the cameras.
        dialog = ConnectDialog(self._window, specs)
        if dialog.exec() and isinstance(dialog.source, LiveRig):
            self.open(dialog.source)
            for role, feed in dialog.source.feeds.items():
                if not dialog.remember.isChecked():
                    forget_password(feed.spec.address)
                elif not keep_password(feed.spec.address, role):
                    self._banner.say(
                        "This system has no password store, so the password must be typed at the next start."
                    )
        elif live:
            self.open(open_sources(specs))
        dialog.deleteLater()

    def _remember(self, rig: LiveRig, calibration: Calibration | None) -> None:
        saved = load_settings().rig
        names = [[spec and spec.name for spec in specs] for specs in (rig.specs, saved.specs if saved else ())]
        path = saved.calibration if saved and names[0] == names[1] else None
        update_settings(rig=SavedRig(visible=rig.specs[0], thermal=rig.specs[1], calibration=path))
        if calibration:
            self.calibration_given.emit(calibration)
        elif path and self._controller.session:
            try:
                self._controller.session.set_calibration(load_calibration(path))
            except CalibrationError as error:
                self._banner.warn(str(error))
                return
            self.alignment_check.emit(True)
            text = "Check that the cameras have not moved: the orange thermal edges should lie on the visible ones."
            self._banner.say(text, offer=("They line up", lambda: self.alignment_check.emit(False)))
