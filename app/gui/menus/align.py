"""The Align menu: the wizard, saved calibrations, nudging, and the camera delay."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from calibration import Calibration, CalibrationError, CameraGeometry, load_calibration
from duotrack.capture.timeline import Timeline
from duotrack.gui import theme
from duotrack.gui.banner import Banner
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import action
from duotrack.model.errors import UserError
from duotrack.model.frames import Image
from duotrack.pipeline.step import Step
from duotrack.station.memory import remember_rig
from duotrack.station.state import State
from duotrack.station.station import Station
from duotrack.storage.user.calibrations import save_named, saved_calibrations

_NUDGES = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_WAVE_MS = 5000
_TOPIC = "alignment"


@dataclass(frozen=True)
class SourceFrames:
    """A source as the wizard wants it."""

    source: Timeline
    start_index: int
    geometries: tuple[CameraGeometry, CameraGeometry]

    @property
    def count(self) -> int | None:
        return None if self.source.is_growing else len(self.source.span)

    def pair(self, index: int) -> tuple[Image | None, Image | None]:
        visible, thermal = self.source.pair(self.source.span[-1] if self.source.is_growing else index).latest
        return visible.image if visible else None, thermal.image if thermal else None


class AlignmentControl(QObject):
    def __init__(self, window: QWidget, controller: Controller, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner = window, controller, banner
        self._problem: str | None = None
        self._is_unchecked, self._disagreement = False, ""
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
        controller.opened.connect(self._reset)
        controller.stepped.connect(self._check)
        controller.changed.connect(self._tell_of_disagreement)

    @property
    def _calibration(self) -> Calibration | None:
        state, step = self._controller.state, self._controller.step
        return state.run.calibration_at(step.pair.index) if state and step else None

    def load(self, path: Path) -> None:
        try:
            self.apply(load_calibration(path))
        except CalibrationError as error:
            self._banner.warn(str(error))

    def apply(self, calibration: Calibration) -> None:
        self._controller.send(Station.calibrate, calibration)
        if rig := self._controller.rig:
            remember_rig(rig, calibration)

    def ask_for_a_check(self) -> None:
        """Of a calibration from an earlier day, as soon as there are two pictures to check it on."""
        self._is_unchecked = True

    def _reset(self) -> None:
        self._problem, self._is_unchecked, self._disagreement = None, False, ""
        self.edges.setChecked(False)

    def _check(self, step: Step) -> None:
        if step.alignment.problem != self._problem:
            self._problem = step.alignment.problem
            self._banner.dismiss(_TOPIC)
            if self._problem:
                text = f"{self._problem} Until they are aligned, only the visible camera tracks."
                self._banner.say(text, theme.WARNING, ("Align the cameras…", self._open_wizard), _TOPIC)
        if self._is_unchecked and step.alignment.aligner and all(step.pair.latest):
            self._is_unchecked = False
            self.edges.setChecked(True)
            text = "Check that the cameras have not moved: the orange thermal edges should lie on the visible ones."
            self._banner.say(text, offer=("They line up", lambda: self.edges.setChecked(False)), topic=_TOPIC)

    def _tell_of_disagreement(self, state: State) -> None:
        if state.disagreement != self._disagreement:
            self._disagreement = state.disagreement
            self._banner.dismiss("disagreement")
            if state.disagreement:
                offer = "Align the cameras…", self._open_wizard
                self._banner.say(state.disagreement, theme.WARNING, offer, "disagreement")

    def _fill_menu(self) -> None:
        self._saved.clear()
        for name, path in saved_calibrations().items():
            self._saved.addAction(name.replace("&", "&&"), partial(self.load, path))
        self._saved.setEnabled(not self._saved.isEmpty())
        rig = self._controller.rig
        self._delay.setEnabled(bool(rig and len(rig.cameras) == 2))
        self._shutter.setEnabled(bool(rig and rig.shutters))

    def _browse(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open a calibration", filter="Calibrations (*.json)")[0]:
            self.load(Path(path))

    def _open_wizard(self) -> None:
        from duotrack.gui.wizard import AlignmentWizard  # Brings in SciPy, which would slow every start.

        station, step = self._controller.station, self._controller.step
        visible, thermal = station.timeline.geometries_of(step.pair) if station and step else (None, None)
        if not (station and step and visible and thermal):
            raise UserError("Aligning needs a picture from both cameras.")
        station.play(station.timeline.is_growing)
        frames = SourceFrames(station.timeline, step.pair.index, (visible, thermal))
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
        for camera in self._controller.rig.shutters if self._controller.rig else ():
            camera.trigger_shutter()

    def _measure_delay(self) -> None:
        self._banner.say("Wave a hand in front of both cameras for five seconds, with pauses.")
        QTimer.singleShot(_WAVE_MS, self, self._apply_delay)

    def _apply_delay(self) -> None:
        if rig := self._controller.rig:
            offset_s = rig.measure_delay()
            remember_rig(rig)
            self._banner.say(f"The thermal timestamps are now offset by {1000 * offset_s:+.0f} ms.", theme.GOOD)
