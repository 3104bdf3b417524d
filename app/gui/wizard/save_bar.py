"""Naming the calibration, and what must be acknowledged before it is saved."""

from itertools import count

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from calibration.verdict import ONE_DISTANCE
from duotrack.gui import theme
from duotrack.gui.widgets import plain_label
from duotrack.gui.wizard.editor import PointEditor
from duotrack.model.errors import UserError
from duotrack.storage.user.calibrations import MAX_NAME_LENGTH, path_for


class SaveBar(QWidget):
    changed = Signal()

    def __init__(self, editor: PointEditor, name: str) -> None:
        super().__init__()
        self._editor = editor
        fresh = (candidate for number in count(1) if not path_for(candidate := f"Calibration {number}").exists())
        self.name = QLineEdit(name or next(fresh), maxLength=MAX_NAME_LENGTH)
        self.anyway = QCheckBox("Save it anyway, marked as poor")
        self.can_save = self.replaces = False
        self._note = plain_label(colour=theme.MUTED, wrap=True)
        row = QHBoxLayout()
        row.addWidget(QLabel("Name"))
        row.addWidget(self.name, stretch=1)
        row.addWidget(self.anyway)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row)
        layout.addWidget(self._note)
        for signal in (self.name.textChanged, self.anyway.toggled, editor.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        verdict = self._editor.fit.verdict if self._editor.fit else None
        usable = verdict is not None and verdict.usable
        poor = verdict is not None and verdict.quality == "poor"
        self.anyway.setVisible(usable and poor)
        try:
            self.replaces = path_for(self.name.text()).exists()
        except UserError as error:
            self.can_save = self.replaces = False
            self._note.setText(str(error))
        else:
            self.can_save = usable and (not poor or self.anyway.isChecked())
            self._note.setText(
                "This replaces the saved calibration of the same name." if self.replaces else ONE_DISTANCE
            )
        self.changed.emit()
