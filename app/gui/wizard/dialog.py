"""The four steps, and the way between them."""

from enum import IntEnum
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QMessageBox, QPushButton, QTabBar, QVBoxLayout, QWidget

from calibration import Calibration, CalibrationError
from duotrack.gui import theme
from duotrack.gui.widgets import plain_label
from duotrack.gui.wizard.editor import PointEditor
from duotrack.gui.wizard.frame_bar import FrameBar, WizardFrames
from duotrack.gui.wizard.panel import FitPanel
from duotrack.gui.wizard.pictures import Pictures
from duotrack.gui.wizard.save_bar import SaveBar
from duotrack.gui.wizard.tools import PointTools
from duotrack.model.errors import UserError
from duotrack.storage.user.calibrations import save_named


class Step(IntEnum):
    FRAMES = 0
    MATCH = 1
    CHECK = 2
    SAVE = 3


_TITLES = "Choose frames", "Match points", "Check", "Save"
_GUIDANCE = (
    "Pick a moment when both cameras show clear detail, at the distance where you will be tracking. "
    "If the scene is bare, have someone carry a warm object around it and mark that in several frames.",
    "Press Automatic, or click a spot in one picture and then the same spot in the other. Scroll to zoom and drag "
    "to pan. Drag a point to move it; the arrow keys nudge it and Space switches it off.",
    "Edges should meet all over the picture, for things at the distance you will be tracking at. "
    "Go back to fix a pair, or untick it here.",
    'Name it after the rig and the distance, such as "Gate 20 m", so that you can keep one for each. '
    "It applies as soon as it is saved.",
)


class AlignmentWizard(QDialog):
    """Makes a calibration, or edits the one given. `calibrated` carries it and its file once it is saved."""

    calibrated = Signal(Calibration, Path)

    def __init__(self, frames: WizardFrames, calibration: Calibration | None = None, parent: QWidget | None = None):
        super().__init__(parent)
        self.setWindowTitle("Align the cameras")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        misfit = ""
        try:
            calibration = calibration and calibration.adapted(*frames.geometries)
        except CalibrationError as error:
            calibration, misfit = None, f"{error}."
        self.editor = PointEditor(frames.geometries, calibration, self)
        self.frame_bar = FrameBar(frames)
        self.pictures = Pictures(self.editor, self.frame_bar)
        self.tools = PointTools(self.editor, self.frame_bar)
        self.panel = FitPanel(self.editor)
        self.save_bar = SaveBar(self.editor, calibration.name if calibration and calibration.points else "")
        self.steps = QTabBar(drawBase=False, expanding=True)
        for number, title in enumerate(_TITLES, start=1):
            self.steps.addTab(f"{number}   {title}")
        self.steps.setObjectName("steps")
        self.steps.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.guidance, self.message = plain_label(colour=theme.MUTED, wrap=True), plain_label(wrap=True)
        self.cancel, self.back, self.next = (
            QPushButton(text, autoDefault=False) for text in ("Cancel", "Back", "Next")
        )
        self.next.setProperty("primary", True)
        self._lay_out(scrubs=frames.count != 1)

        self.steps.currentChanged.connect(self._enter_step)
        self.cancel.clicked.connect(self._cancel)
        self.back.clicked.connect(self._go_back)
        self.next.clicked.connect(self._go_on)
        self.tools.said.connect(self._say)
        self.panel.pair_chosen.connect(self._show_pair)
        self.save_bar.name.returnPressed.connect(self.next.click)
        for signal in (self.save_bar.changed, self.frame_bar.changed):
            signal.connect(self._refresh_buttons)
        self.finished.connect(self.frame_bar.stop)
        self.finished.connect(self.tools.stop)

        self.frame_bar.read()
        if self.editor.pairs:
            self._show_frame_of(0)
        self.steps.setCurrentIndex(Step.MATCH if self.editor.pairs or frames.count == 1 else Step.FRAMES)
        self._enter_step()
        self._say(misfit, failure=True)

    @property
    def step(self) -> Step:
        return Step(self.steps.currentIndex())

    def _lay_out(self, *, scrubs: bool) -> None:
        work = QVBoxLayout()
        for widget in (self.tools, self.save_bar, self.pictures, self.frame_bar):
            work.addWidget(widget, stretch=int(widget is self.pictures))
        body = QHBoxLayout()
        body.addLayout(work, stretch=1)
        body.addWidget(self.panel)
        footer = QHBoxLayout()
        footer.addWidget(self.message, stretch=1)
        for button in (self.cancel, self.back, self.next):
            button.setMinimumWidth(90)
            footer.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        layout.addWidget(self.steps)
        layout.addWidget(self.guidance)
        layout.addLayout(body, stretch=1)
        layout.addLayout(footer)
        self.guidance.ensurePolished()
        self.guidance.setFixedHeight(2 * self.guidance.fontMetrics().lineSpacing() + 4)
        self.frame_bar.setVisible(scrubs)
        screen = self.screen().availableSize()
        self.resize(min(1700, round(screen.width() * 0.96)), min(900, round(screen.height() * 0.9)))

    def _enter_step(self) -> None:
        step = self.step
        self.guidance.setText(_GUIDANCE[step])
        self.tools.setVisible(step is Step.MATCH)
        self.panel.setVisible(step is not Step.FRAMES)
        self.save_bar.setVisible(step is Step.SAVE)
        self.pictures.set_mode(overlaid=step >= Step.CHECK, editable=step is Step.MATCH)
        self._say("")
        if step is Step.MATCH:
            self.frame_bar.hold()
        if step is Step.SAVE:
            self.save_bar.name.setFocus()
            self.save_bar.name.selectAll()
        else:
            self.pictures.setFocus()
        self._refresh_buttons()

    def _refresh_buttons(self) -> None:
        fit = self.editor.fit
        has_pictures = self.frame_bar.images is not None
        reachable = [
            True,
            has_pictures,
            fit is not None,
            fit is not None and fit.verdict.usable,
            self.save_bar.can_save,
        ]
        for step in Step:
            self.steps.setTabEnabled(step, reachable[step] or step <= self.step)
        self.back.setEnabled(self.step > Step.FRAMES)
        self.next.setEnabled(reachable[self.step + 1])
        self.next.setText("Next" if self.step < Step.SAVE else "Replace" if self.save_bar.replaces else "Save")

    def _say(self, text: str, failure: bool = False) -> None:
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {theme.current(theme.WARNING if failure else theme.TEXT)};")

    def _show_pair(self, index: int) -> None:
        self._show_frame_of(index)
        self.editor.select(index)
        self.pictures.reveal(self.editor.pairs[index])

    def _show_frame_of(self, index: int) -> None:
        if (frame := self.editor.pairs[index].frame) is not None and frame <= self.frame_bar.slider.maximum():
            self.frame_bar.slider.setValue(frame)

    def _go_back(self) -> None:
        self.steps.setCurrentIndex(self.step - 1)

    def _go_on(self) -> None:
        if self.step < Step.SAVE:
            self.steps.setCurrentIndex(self.step + 1)
            return
        self.editor.refit()
        if not (self.editor.fit and self.save_bar.can_save):
            return
        try:
            saved = save_named(self.editor.fit.calibration, self.save_bar.name.text())
        except (UserError, CalibrationError) as error:
            self._say(str(error), failure=True)
        else:
            self.calibrated.emit(*saved)
            self.accept()

    def _may_discard(self) -> bool:
        if not (self.editor.can_undo and self.editor.pairs):
            return True
        buttons = QMessageBox.StandardButton
        question = "Discard the points that have not been saved?"
        answer = QMessageBox.question(self, self.windowTitle(), question, buttons.Discard | buttons.Cancel)
        return answer == buttons.Discard

    def _cancel(self) -> None:
        if self._may_discard():
            self.reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.editor.pending:
            self.editor.drop_pending()
        else:
            self._cancel()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Ask when the user closes it, but never hold up the application's own exit."""
        if event.spontaneous() and not self._may_discard():
            event.ignore()
        else:
            super().closeEvent(event)
