"""The verdict, the figures behind it and the table of points."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from calibration.fitting import POINTS_NEEDED, PointState
from calibration.verdict import POINTS_TO_TRUST
from duotrack.gui import theme
from duotrack.gui.widgets import plain_label
from duotrack.gui.wizard.editor import PointEditor

STATE_COLOURS = {
    PointState.USED: theme.GOOD,
    PointState.WRONG: theme.DANGER,
    PointState.REPEATED: theme.WARNING,
    PointState.OFF: theme.MUTED,
}
_QUALITY_COLOURS = {"good": theme.GOOD, "fair": theme.WARNING, "poor": theme.DANGER}


class FitPanel(QWidget):
    pair_chosen = Signal(int)

    def __init__(self, editor: PointEditor) -> None:
        super().__init__()
        self._editor = editor
        self.quality, self.finding = plain_label(wrap=True), plain_label(wrap=True)
        self.finding.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.finding.setMinimumHeight(5 * self.fontMetrics().lineSpacing())
        self._error, self._coverage, self._shape = QLabel(), QLabel(), plain_label(colour=theme.MUTED, wrap=True)
        self._error.setToolTip("How far each point lands from its partner when the fit is made without it")
        self._coverage.setToolTip("The share of what both cameras see that lies within the points")
        self.model = QComboBox()
        self.model.addItem("Automatic", None)
        for model, needed in POINTS_NEEDED.items():
            self.model.addItem(f"{model.capitalize()} ({needed}+ pairs)", model)
        self.model.setCurrentIndex(max(0, self.model.findData(editor.model)))
        self.model.currentIndexChanged.connect(self._choose_model)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderLabels(["Pair", "Error", "Frame", ""])
        for column, characters in enumerate((8, 9, 7, 8)):
            self.table.setColumnWidth(column, characters * self.fontMetrics().horizontalAdvance("0"))
        self.table.itemChanged.connect(self._toggle)
        self.table.currentItemChanged.connect(self._choose_pair)

        figures = QFormLayout()
        figures.addRow("Leave-one-out error", self._error)
        figures.addRow("Coverage", self._coverage)
        figures.addRow("Fit", self.model)
        figures.addRow(self._shape)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 0, 0, 0)
        layout.addWidget(self.quality)
        layout.addWidget(self.finding)
        layout.addLayout(figures)
        layout.addWidget(self.table, stretch=1)
        self.setFixedWidth(38 * self.fontMetrics().horizontalAdvance("0"))
        editor.changed.connect(self._refresh)
        self._refresh()

    def _choose_model(self) -> None:
        self._editor.choose_model(self.model.currentData())

    def _toggle(self, item: QTreeWidgetItem) -> None:
        self._editor.toggle(self.table.indexOfTopLevelItem(item))

    def _choose_pair(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.pair_chosen.emit(self.table.indexOfTopLevelItem(item))

    def _refresh(self) -> None:
        editor, fit = self._editor, self._editor.fit
        colour = theme.current(_QUALITY_COLOURS[fit.verdict.quality] if fit else theme.MUTED)
        self.quality.setText(f"{fit.verdict.quality.capitalize()} fit" if fit else "No fit yet")
        self.quality.setStyleSheet(f"color: {colour}; font-size: 15pt; font-weight: 600;")
        begin = f"Match {POINTS_TO_TRUST} or more pairs, spread over the picture."
        self.finding.setText(str(fit.verdict) if fit else editor.problem if len(editor.pairs) > 1 else begin)
        self._error.setText(_pixels(fit.leave_one_out if fit else math.nan))
        self._coverage.setText(f"{fit.coverage:.0%}" if fit else "\N{EN DASH}")
        self._shape.setText(f"Fitted: {fit.description}" if fit else "")
        with QSignalBlocker(self.table):
            self._fill_table()

    def _fill_table(self) -> None:
        editor, table = self._editor, self.table
        errors = editor.fit.errors if editor.fit else [math.nan] * len(editor.pairs)
        while table.topLevelItemCount() > len(editor.pairs):
            table.takeTopLevelItem(table.topLevelItemCount() - 1)
        for index, pair in enumerate(editor.pairs):
            item, state = table.topLevelItem(index) or QTreeWidgetItem(table), editor.state_of(index)
            note = "" if state is PointState.USED else state.value
            for column, text in enumerate((index + 1, _pixels(errors[index]), pair.frame, note)):
                item.setText(column, "" if text is None else str(text))
                item.setForeground(column, QColor(theme.current(STATE_COLOURS[state] if note else theme.TEXT)))
            item.setCheckState(0, Qt.CheckState.Checked if pair.enabled else Qt.CheckState.Unchecked)
        table.setColumnHidden(2, len({pair.frame for pair in editor.pairs}) < 2)
        table.setCurrentIndex(table.model().index(-1 if editor.selected is None else editor.selected, 0))


def _pixels(value: float) -> str:
    return f"{value:.1f} px" if math.isfinite(value) else "\N{EN DASH}"
