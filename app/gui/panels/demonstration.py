"""Demonstration mode: spoiling a camera on purpose, and a second tracker to compare with."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QSlider, QVBoxLayout, QWidget

from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import action, button, plain_label
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.pipeline.engine import Step, TrackerChoice
from duotrack.pipeline.spoiling import Fault, Spoil
from tracker_core import TRACKERS

_NO_RIVAL = "None"


def rival_choices(choice: TrackerChoice) -> dict[str, TrackerChoice]:
    """What this tracker can be compared with, by name."""
    can_fix = "weights" in TRACKERS[choice.name].settings.model_fields
    fixed = choice if can_fix else TrackerChoice("csr-ii")  # The sparse trackers' own fixed-weight variant.
    return {
        "Fixed weights": TrackerChoice(fixed.name, choice.seed, {**fixed.settings, "weights": (0.5, 0.5)}),
        **{f"{r.label.title()} alone": TrackerChoice(choice.name, choice.seed, choice.settings, r) for r in Role},
        **{info.title: TrackerChoice(name) for name, info in TRACKERS.items()},
    }


class DemonstrationPanel(QWidget):
    def __init__(self, window: QWidget, controller: Controller, projector: QAction) -> None:
        super().__init__()
        self._controller = controller
        self.enabled = QCheckBox("Demonstration mode")
        self.enabled.toggled.connect(self._enable)
        self.sliders: dict[tuple[Role, Fault], QSlider] = {}
        self._controls = QWidget()
        grid = QGridLayout(self._controls)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(8)
        for row, fault in enumerate(Fault, 1):
            grid.addWidget(plain_label(fault.title()), row, 0)
            for role in Role:
                slider = self.sliders[role, fault] = QSlider(Qt.Orientation.Horizontal)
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
        self.rival.addItems([_NO_RIVAL, *rival_choices(controller.choice)])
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
        controller.stepped.connect(self._follow)

    def _reset(self) -> None:
        self._set_sliders(())
        self.enabled.blockSignals(True)
        self.enabled.setChecked(self._controller.replay is not None)
        self.enabled.blockSignals(False)
        self._controls.setEnabled(self.enabled.isChecked())
        assert self._controller.session
        for (role, _), slider in self.sliders.items():
            slider.setEnabled(self._controller.session.engine.source.has(role))

    def _enable(self, enabled: bool) -> None:
        self._controls.setEnabled(enabled)
        if not enabled and self._controller.replay:
            self._set_sliders(())
            self._controller.replay.clear_spoils()
        elif not enabled:
            self._restore()

    def _set_sliders(self, spoils: tuple[Spoil, ...]) -> None:
        amounts = {(spoil.camera, spoil.fault): round(100 * spoil.amount) for spoil in spoils}
        for key, slider in self.sliders.items():
            if slider.value() != amounts.get(key, 0) and not slider.isSliderDown():
                slider.blockSignals(True)
                slider.setValue(amounts.get(key, 0))
                slider.blockSignals(False)

    def _spoil(self) -> None:
        amounts = {key: slider.value() / 100 for key, slider in self.sliders.items()}
        if session := self._controller.session:
            session.set_spoils(tuple(Spoil(*key, amount) for key, amount in amounts.items() if amount))

    def _flip(self, role: Role, fault: Fault) -> None:
        if (slider := self.sliders[role, fault]).isEnabled():
            slider.setValue(0 if slider.value() else 100)

    def _restore(self) -> None:
        self._set_sliders(())
        self._spoil()

    def _rivals(self) -> list[int]:
        return [n for n, target in self._controller.targets.items() if target.rival_of == self._controller.primary]

    def _compare(self, name: str) -> None:
        controller = self._controller
        if (target := controller.targets.get(controller.primary)) is None or controller.session is None:
            self.rival.setCurrentText(_NO_RIVAL)
            raise UserError("Draw a box first: the second tracker starts from it.")
        if name == _NO_RIVAL:
            controller.session.remove_targets(self._rivals())
        else:
            controller.session.compare(controller.primary, name, rival_choices(target.choice)[name])

    def _follow(self, step: Step) -> None:
        """The controls show what is in force on the pair on show."""
        session = self._controller.session
        if session and session.is_settled:
            self._set_sliders(session.engine.spoils_at(step.pair.index + session.playing))
            if self.isVisible() and not self.rival.view().isVisible():
                names = [self._controller.targets[number].name for number in self._rivals()]
                self.rival.setCurrentText(names[0] if names else _NO_RIVAL)
