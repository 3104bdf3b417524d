"""Choosing the tracker and its settings. The form is made from what each tracker says of itself."""

import html
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import button, plain_label
from duotrack.model.choice import TrackerChoice
from duotrack.station.memory import last_tracker, remember_tracker
from duotrack.station.station import Station
from tracker_core import TRACKERS

Editor = QCheckBox | QDoubleSpinBox | QLineEdit

_PAUSE_MS = 400  # After the last change, before the targets are handed over.


def _editor(field: FieldInfo, value: Any) -> Editor:
    if field.annotation is bool:
        tick = QCheckBox(field.title or "")
        tick.setChecked(bool(value))
        return tick
    limits = {key: getattr(rule, key) for rule in field.metadata for key in ("ge", "gt", "le") if hasattr(rule, key)}
    if field.annotation in (int, float) and "le" in limits and not 0 < field.default < 1e-3:
        decimals = 0 if field.annotation is int else max(3, len(f"{field.default:.6f}".rstrip("0").partition(".")[2]))
        box = QDoubleSpinBox(decimals=decimals, maximum=limits["le"])
        box.setKeyboardTracking(False)
        box.setMinimum(limits["ge"] if "ge" in limits else limits.get("gt", 0) + 10**-decimals)
        box.setSingleStep(max(float(f"{field.default / 10:.0e}"), 10**-decimals))
        box.setValue(float(value))
        return box
    text = ", ".join(map(str, value)) if isinstance(value, tuple) else "" if value is None else str(value)
    return QLineEdit(text, placeholderText="Unset")


def _value(editor: Editor) -> object:
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    return editor.value() if isinstance(editor, QDoubleSpinBox) else editor.text().strip() or None


class TrackerPanel(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.editors: dict[str, Editor] = {}
        self.trackers = QComboBox()
        self.trackers.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.trackers.activated.connect(lambda: self._choose(last_tracker(self.trackers.currentData())))
        self.advanced = QCheckBox("Advanced")
        self.advanced.setChecked(TRACKERS[controller.choice.name].advanced)
        self.advanced.setToolTip("The research trackers, and every setting")
        self.advanced.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.advanced.toggled.connect(self._build)
        self._summary = plain_label(colour=theme.MUTED, wrap=True)
        self.problem = plain_label(colour=theme.DANGER, wrap=True)
        self._form = QFormLayout()
        self._timer = QTimer(self, interval=_PAUSE_MS, singleShot=True)
        self._timer.timeout.connect(self._apply)
        defaults = button("Restore the defaults", lambda: self._choose(TrackerChoice(controller.choice.name)))
        defaults.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 10, 2, 0)
        for each in (self.trackers, self._summary, self.advanced, self.problem):
            column.addWidget(each)
        column.addLayout(self._form)
        column.addSpacing(8)
        column.addWidget(defaults)
        note = "A change applies to every target from the frame on show, or once it is in sight again."
        column.addWidget(plain_label(note, colour=theme.MUTED, wrap=True))
        column.addStretch()
        self._build()

    def _build(self) -> None:
        choice, everything = self._controller.choice, self.advanced.isChecked()
        self._timer.stop()
        self.trackers.clear()
        for name, info in TRACKERS.items():
            if everything or not info.advanced or name == choice.name:
                self.trackers.addItem(info.title, name)
        self.trackers.setCurrentIndex(self.trackers.findData(choice.name))
        self._summary.setText(TRACKERS[choice.name].summary)
        self.problem.hide()
        while self._form.rowCount():
            self._form.removeRow(0)
        self.editors = {}
        values = TRACKERS[choice.name].settings.model_validate(choice.settings)
        fields = {name: field for name, field in type(values).model_fields.items() if field.title}
        main = [name for name, field in fields.items() if field.json_schema_extra == {"main": True}]
        for name in main + [name for name in fields if everything and name not in main]:
            self._add_row(name, fields[name], getattr(values, name), explained=name in main)

    def _add_row(self, name: str, field: FieldInfo, value: object, *, explained: bool) -> None:
        editor = self.editors[name] = _editor(field, value)
        editor.setToolTip(f"<p>{html.escape(field.description or '')}</p>")
        if isinstance(editor, QCheckBox):
            editor.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            editor.toggled.connect(lambda: self._timer.start())
            self._form.addRow(editor)
        else:
            editor.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            editor.setMinimumWidth(70)
            changed = editor.valueChanged if isinstance(editor, QDoubleSpinBox) else editor.editingFinished
            changed.connect(lambda: self._timer.start())
            self._form.addRow(field.title or name, editor)
        if explained:
            self._form.addRow(plain_label(field.description or "", colour=theme.MUTED, wrap=True))

    def _apply(self) -> None:
        now = self._controller.choice
        model = TRACKERS[now.name].settings
        settings = {**now.settings, **{name: _value(editor) for name, editor in self.editors.items()}}
        self.problem.setText(problem := TrackerChoice(now.name, settings=settings).problem)
        self.problem.setVisible(bool(problem))
        if not problem and (checked := model.model_validate(settings)) != model.model_validate(now.settings):
            self._use(TrackerChoice(now.name, now.seed, checked.model_dump(mode="json", exclude_defaults=True)))

    def _choose(self, choice: TrackerChoice) -> None:
        if choice != self._controller.choice:
            self._use(choice)
        self._build()

    def _use(self, choice: TrackerChoice) -> None:
        self._controller.choice = choice
        self._controller.send(Station.use_tracker, choice)
        remember_tracker(choice)
