"""The list of keys, made from the window's own actions so that it cannot fall out of date."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from duotrack.gui import theme
from duotrack.gui.widgets import plain_label

_MOUSE = [
    ("Click", "Add a target on what is there"),
    ("Drag", "Draw the selected target's box again"),
    ("Shift+drag", "Add a target"),
    ("Click a box", "Select it"),
    ("Drag inside it", "Move it"),
    ("Drag a grip", "Resize it"),
    ("Wheel", "Zoom"),
    ("Right drag", "Pan"),
]
_ROWS = 24  # In a column.


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, groups: Mapping[str, Sequence[QAction]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.sections = {"Mouse": _MOUSE} | {
            title: [
                (each.shortcut().toString(QKeySequence.SequenceFormat.NativeText), each.text().rstrip("…"))
                for each in actions
                if not each.shortcut().isEmpty()
            ]
            for title, actions in groups.items()
        }
        columns = QHBoxLayout()
        columns.setSpacing(32)
        form = None
        for title, rows in self.sections.items():
            if form is None or form.rowCount() + len(rows) > _ROWS:
                columns.addLayout(form := QFormLayout(horizontalSpacing=14, verticalSpacing=3))
            heading = plain_label(title, colour=theme.ACCENT)
            heading.setContentsMargins(0, 8, 0, 2)
            form.addRow(heading)
            for key, text in rows:
                form.addRow(plain_label(key), plain_label(text, colour=theme.MUTED))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 10, 20, 14)
        column.addLayout(columns)
        column.addWidget(buttons)
