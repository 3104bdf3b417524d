"""Choosing footage."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFileDialog, QGridLayout, QLineEdit, QWidget

from duotrack.capture.inputs import open_input
from duotrack.capture.timeline import Timeline
from duotrack.gui import theme
from duotrack.gui.widgets import button, plain_label, rate_box
from duotrack.model.frames import Role
from duotrack.model.messages import explain
from duotrack.model.spec import NO_SOURCE, SourceSpec
from duotrack.storage.user.settings import load_settings, update_settings

_THERMAL_NAME = re.compile(r"therm|infrared|lwir|(?<![a-z])(t?ir|i|t)(?![a-z])", re.IGNORECASE)


def as_input(paths: Sequence[Path]) -> list[str]:
    """Dropped files come in no order, so their names say which is the thermal one."""
    ordered = sorted(paths, key=lambda path: bool(_THERMAL_NAME.search(path.stem)))
    if len(paths) == 1 and paths[0].is_file() and _THERMAL_NAME.search(paths[0].stem):
        return [NO_SOURCE, str(paths[0])]
    return [str(path) for path in ordered]


class OpenDialog(QDialog):
    """Once accepted, `source` holds the footage."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open videos or images")
        self.source: Timeline | None = None
        self.paths = [QLineEdit(placeholderText="A video, an image or a folder of images") for _ in Role]
        self._rates = [rate_box(1000) for _ in Role]
        self._offset = QDoubleSpinBox(
            prefix="Thermal starts ", suffix=" s later", minimum=-3600, maximum=3600, decimals=3
        )
        self.problem = plain_label(colour=theme.DANGER, wrap=True)
        grid = QGridLayout(self)
        grid.setColumnMinimumWidth(1, 380)
        for role in Role:
            self._rates[role].setToolTip("The frame rate of a folder of images: 25 fps unless given.")
            name = plain_label(role.label.title(), colour=theme.CAMERA_COLOURS[role])
            browse = (
                button("File…", partial(self._browse, role, False)),
                button("Folder…", partial(self._browse, role, True)),
            )
            for column, widget in enumerate((name, self.paths[role], *browse, self._rates[role])):
                grid.addWidget(widget, role, column)
        self.open_button = button("Open", self._open)
        self.open_button.setProperty("primary", True)
        self.open_button.setDefault(True)
        grid.addWidget(self.problem, 2, 0, 1, 5)
        grid.addWidget(self._offset, 3, 1)
        grid.addWidget(button("Cancel", self.reject), 3, 3)
        grid.addWidget(self.open_button, 3, 4)

    def _browse(self, role: Role, folder: bool) -> None:
        start, title = str(load_settings().browse_folder or ""), f"The {role.label} footage"
        path = (
            QFileDialog.getExistingDirectory(self, title, start)
            if folder
            else QFileDialog.getOpenFileName(self, title, start)[0]
        )
        if path:
            self.paths[role].setText(path)
            update_settings(browse_folder=Path(path).parent)

    def _open(self) -> None:
        visible, thermal = (
            SourceSpec(fps=rate.value() or None, offset_s=offset)
            for rate, offset in zip(self._rates, (0.0, self._offset.value()), strict=True)
        )
        typed = [path.text().strip(' "') or NO_SOURCE for path in self.paths]
        try:
            self.source = open_input(typed, (visible, thermal))
        except Exception as error:
            self.problem.setText(explain(error, typed))
        else:
            self.accept()
