"""Demonstration mode: spoiling a camera on purpose, and a second tracker to compare with."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QVBoxLayout, QWidget

from duotrack.capture.timeline import Timeline
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import Slider, action, button, plain_label
from duotrack.model.frames import Role
from duotrack.model.spoils import Fault, Spoil
from duotrack.station.state import State
from duotrack.station.station import Station

_NO_RIVAL = "None"


class DemonstrationPanel(QWidget):
    def __init__(self, window: QWidget, controller: Controller, projector: QAction) -> None:
        super().__init__()
        self._controller = controller
        self.enabled = QCheckBox("Demonstration mode")
        self.enabled.toggled.connect(self._enable)
        self.sliders: dict[tuple[Role, Fault], Slider] = {}
        self._controls = QWidget()
        grid = QGridLayout(self._controls)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(8)
        for row, fault in enumerate(Fault, 1):
            grid.addWidget(plain_label(fault.title()), row, 0)
            for role in Role:
                slider = self.sliders[role, fault] = Slider()
                slider.setRange(0, 100)
                slider.setPageStep(25)
                slider.setAccessibleName(f"{role.label} {fault}")
                slider.valueChanged.connect(self._spoil)
                grid.addWidget(slider, row, 1 + role)
        for role in Role:
            grid.addWidget(plain_label(role.label.title(), colour=theme.CAMERA_COLOURS[role]), 0, 1 + role)
        self.restore = action(window, "Restore both cameras", self._restore, "R")
        self.keys = [
            action(window, "Darken the visible camera, or stop", lambda: self._flip(Role.VISIBLE, Fault.DARKNESS), "V"),
            action(window, "Fog the thermal camera, or stop", lambda: self._flip(Role.THERMAL, Fault.FOG), "T"),
            self.restore,
        ]
        grid.addWidget(button("Restore both cameras", self._restore), len(Fault) + 1, 0, 1, 3)
        self.rival = QComboBox()
        self.rival.addItems([_NO_RIVAL, *controller.choice.comparisons()])
        self.rival.insertSeparator(4)
        self.rival.textActivated.connect(self._compare)
        look = QCheckBox("Projector look")
        look.toggled.connect(projector.setChecked)
        projector.toggled.connect(look.setChecked)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 10, 2, 0)
        column.addWidget(self.enabled)
        note = "Spoil a camera and watch its weight fall. Recordings stay unspoiled."
        column.addWidget(plain_label(note, colour=theme.MUTED, wrap=True))
        column.addWidget(self._controls)
        column.addSpacing(12)
        column.addWidget(plain_label("Second tracker on the same box"))
        column.addWidget(self.rival)
        column.addSpacing(12)
        column.addWidget(look)
        column.addStretch()
        for child in self.findChildren(QWidget):  # So that Space and the arrows go on driving the clip.
            if child.window() is self:
                child.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        controller.opened.connect(self._reset)
        controller.changed.connect(self._follow)

    def _reset(self, timeline: Timeline) -> None:
        self._set_sliders(())
        with QSignalBlocker(self.enabled):
            self.enabled.setChecked(timeline.about.is_demonstration)
        self._controls.setEnabled(self.enabled.isChecked())
        for (role, _), slider in self.sliders.items():
            slider.setEnabled(role in timeline.cameras)

    def _enable(self, enabled: bool) -> None:
        self._controls.setEnabled(enabled)
        if not enabled:
            self._set_sliders(())
            self._controller.send(Station.spoil, (), throughout=True)

    def _set_sliders(self, spoils: tuple[Spoil, ...]) -> None:
        amounts = {(spoil.camera, spoil.fault): round(100 * spoil.amount) for spoil in spoils}
        for key, slider in self.sliders.items():
            if slider.value() != amounts.get(key, 0) and not slider.isSliderDown():
                with QSignalBlocker(slider):
                    slider.setValue(amounts.get(key, 0))

    def _spoil(self) -> None:
        amounts = {key: slider.value() / 100 for key, slider in self.sliders.items()}
        self._controller.send(Station.spoil, tuple(Spoil(*key, amount) for key, amount in amounts.items() if amount))

    def _flip(self, role: Role, fault: Fault) -> None:
        if (slider := self.sliders[role, fault]).isEnabled():
            slider.setValue(0 if slider.value() else 100)

    def _restore(self) -> None:
        self._set_sliders(())
        self._spoil()

    def _compare(self, name: str) -> None:
        self._controller.send(Station.compare, name, self._controller.choice.comparisons().get(name))

    def _follow(self, state: State) -> None:
        """The controls show what is in force on the pair on show."""
        if state.step and self._controller.is_settled:
            annotations = state.run.annotations
            self._set_sliders(annotations.spoils_at(state.step.pair.index + state.playing))
            if self.isVisible() and not self.rival.view().isVisible():
                names = [annotations.plans[number].name for number in annotations.comparisons_of(state.primary)]
                self.rival.setCurrentText(names[0] if names else _NO_RIVAL)
