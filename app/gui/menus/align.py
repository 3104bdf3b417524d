"""The Align menu: the wizard, saved calibrations, nudging, and the camera delay."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from calibration import Calibration, CalibrationError, CameraGeometry, load_calibration, save_calibration
from duotrack.capture.files.clip import Clip
from duotrack.capture.inputs import Source
from duotrack.capture.live.offset import thermal_delay_s
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import Banner, action
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Role
from duotrack.pipeline.engine import Step
from duotrack.storage.files import config_folder
from duotrack.storage.user.calibrations import save_named, saved_calibrations
from duotrack.storage.user.settings import load_settings, update_settings

_NUDGES = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_WAVE_MS = 5000


@dataclass(frozen=True)
class SourceFrames:
    """A source as the wizard wants it."""

    source: Source
    start_index: int
    geometries: tuple[CameraGeometry, CameraGeometry]

    @property
    def count(self) -> int | None:
        return len(self.source) if isinstance(self.source, Clip) else None

    def pair(self, index: int) -> tuple[Image | None, Image | None]:
        pair = self.source.pair(index) if isinstance(self.source, Clip) else self.source.newest
        visible, thermal = pair.latest if pair else (None, None)
        return visible.image if visible else None, thermal.image if thermal else None


class AlignmentControl(QObject):
    def __init__(self, window: QWidget, controller: Controller, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner = window, controller, banner
        self._problem: str | None = None
        self.menu = QMenu("Align", window)
        self.wizard = action(window, "Align the cameras…", self._open_wizard, "Ctrl+L")
        self.edges = action(window, "Check with thermal edges", lambda: None, "E")
        self.edges.setCheckable(True)
        self._delay = action(window, "Measure the delay between the cameras", self._measure_delay)
        self._shutter = action(window, "Trigger the thermal shutter", self._trigger_shutter)
        self.menu.addActions([self.wizard, self.edges])
        self._saved = self.menu.addMenu("Saved calibrations")
        self.menu.addAction(action(window, "Open a calibration file…", self._browse))
        self.nudges = [
            action(window, f"Nudge {name.lower()}", partial(self._nudge, *by), f"Alt+{name}")
            for name, by in _NUDGES.items()
        ]
        self.keys = [self.wizard, self.edges, *self.nudges]
        self.menu.addMenu("Nudge the thermal picture").addActions(self.nudges)
        self.menu.addSeparator()
        self.menu.addActions([self._delay, self._shutter])
        self.menu.aboutToShow.connect(self._fill_menu)
        controller.opened.connect(lambda: setattr(self, "_problem", None))
        controller.stepped.connect(self._check)

    @property
    def _calibration(self) -> Calibration | None:
        session, step = self._controller.session, self._controller.step
        return session.engine.calibration_at(step.pair.index) if session and step else None

    def load(self, path: Path) -> None:
        try:
            self.apply(load_calibration(path))
        except CalibrationError as error:
            self._banner.warn(str(error))

    def apply(self, calibration: Calibration) -> None:
        if self._controller.session:
            self._controller.session.set_calibration(calibration)
        if self._controller.live and (rig := load_settings().rig):
            # A copy of its own, so that the rig comes back as it was left, nudges included.
            path = config_folder() / "rig-calibration.json"
            save_calibration(calibration, path)
            update_settings(rig=rig.model_copy(update={"calibration": path}))

    def _check(self, step: Step) -> None:
        if step.alignment.problem != self._problem:
            self._problem = step.alignment.problem
            if self._problem:
                text = f"{self._problem} Until they are aligned, only the visible camera tracks."
                self._banner.say(text, theme.WARNING, ("Align the cameras…", self._open_wizard))
            else:
                self._banner.hide()

    def _fill_menu(self) -> None:
        self._saved.clear()
        for name, path in saved_calibrations().items():
            self._saved.addAction(name.replace("&", "&&"), partial(self.load, path))
        self._saved.setEnabled(not self._saved.isEmpty())
        feeds = self._controller.live.rig.feeds if self._controller.live else {}
        self._delay.setEnabled(len(feeds) == 2)
        self._shutter.setEnabled(any(feed.camera and feed.camera.has_shutter for feed in feeds.values()))

    def _browse(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open a calibration", filter="Calibrations (*.json)")[0]:
            self.load(Path(path))

    def _open_wizard(self) -> None:
        from duotrack.gui.wizard import AlignmentWizard  # Brings in SciPy, which would slow every start.

        session, step = self._controller.session, self._controller.step
        visible, thermal = session.engine.source.geometries if session else (None, None)
        if not (session and step and visible and thermal):
            raise UserError("Aligning needs a picture from both cameras.")
        if self._controller.replay:
            self._controller.replay.pause()
        frames = SourceFrames(session.engine.source, step.pair.index, (visible, thermal))
        wizard = AlignmentWizard(frames, self._calibration, self._window)
        wizard.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        wizard.calibrated.connect(lambda calibration, _path: self.apply(calibration))
        wizard.open()

    def _nudge(self, dx: int, dy: int) -> None:
        if (calibration := self._calibration) is None:
            raise UserError("There is no calibration to nudge. Align the cameras first.")
        nudged = calibration.nudged(dx, dy)
        self.apply(nudged)
        self.edges.setChecked(True)
        name = f"{calibration.name.removesuffix(' nudged')[:50] or 'Calibration'} nudged"
        self._banner.say("The thermal picture was moved.", offer=(f"Save as {name}", lambda: save_named(nudged, name)))

    def _trigger_shutter(self) -> None:
        for feed in self._controller.live.rig.feeds.values() if self._controller.live else ():
            if feed.camera and feed.camera.has_shutter:
                feed.camera.trigger_shutter()

    def _measure_delay(self) -> None:
        self._banner.say("Wave a hand in front of both cameras for five seconds, with pauses.")
        QTimer.singleShot(_WAVE_MS, self, self._apply_delay)

    def _apply_delay(self) -> None:
        if (live := self._controller.live) is None:
            return
        delay_s = thermal_delay_s(live.rig.pairs_after(-1))
        offset_s = live.rig.offsets[Role.THERMAL] - live.rig.offsets[Role.VISIBLE] - delay_s
        live.rig.set_offsets((0.0, offset_s))
        if (rig := load_settings().rig) and rig.visible and rig.thermal:
            visible, thermal = (
                rig.visible.model_copy(update={"offset_s": 0.0}),
                rig.thermal.model_copy(update={"offset_s": offset_s}),
            )
            update_settings(rig=rig.model_copy(update={"visible": visible, "thermal": thermal}))
        self._banner.say(f"The thermal timestamps are now offset by {1000 * offset_s:+.0f} ms.", theme.GOOD)
