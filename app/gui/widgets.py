"""Small pieces that several parts of the window use."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QHBoxLayout, QLabel, QPushButton, QToolButton, QWidget

from app.gui import theme


def plain_label(text: str = "", *, colour: str = theme.TEXT, wrap: bool = False) -> QLabel:
    """File names and messages stay text, whatever markup they hold."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setStyleSheet(f"color: {colour}; background: none;")
    label.setWordWrap(wrap)
    return label


def action(window: QWidget, text: str, run: Callable[[], object], key: str = "", icon: str = "") -> QAction:
    """An action whose key works anywhere in `window`."""
    made = QAction(text, window)
    if icon:
        made.setIcon(theme.icon(icon))
    if key:
        made.setShortcut(QKeySequence(key))
        made.setToolTip(f"{text.rstrip('…')} ({key})")
    made.triggered.connect(lambda: run())
    window.addAction(made)
    return made


def button(text: str, run: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: run())
    return made


def rate_box(maximum: float) -> QDoubleSpinBox:
    """A frame rate, where 0 leaves it to the source."""
    box = QDoubleSpinBox(suffix=" fps", maximum=maximum)
    box.setSpecialValueText("Usual rate")
    return box


class Banner(QFrame):
    """A message across the window, with at most one thing to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.label = plain_label(wrap=True)
        self._run: Callable[[], object] = self.hide
        self.button = button("", self._accept)
        self.button.setProperty("primary", True)
        dismiss = QToolButton()
        dismiss.setIcon(theme.icon("close"))
        dismiss.setToolTip("Dismiss")
        dismiss.clicked.connect(self.hide)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 4, 4, 4)
        row.addWidget(self.label, 1)
        row.addWidget(self.button)
        row.addWidget(dismiss)
        self.hide()

    def say(self, text: str, colour: str = theme.ACCENT, offer: tuple[str, Callable[[], object]] | None = None) -> None:
        self.label.setText(text)
        self.setStyleSheet(f"Banner {{ background: {theme.PANEL}; border-left: 4px solid {colour}; }}")
        caption, self._run = offer or ("", self.hide)
        self.button.setText(caption)
        self.button.setVisible(offer is not None)
        self.show()

    def warn(self, text: str) -> None:
        self.say(text, theme.DANGER)

    def _accept(self) -> None:
        self.hide()
        self._run()
