"""Small pieces that several parts of the window use."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QHBoxLayout, QLabel, QMenu, QPushButton, QToolButton, QWidget

from duotrack.gui import theme


def plain_label(text: str = "", *, colour: str | None = None, wrap: bool = False) -> QLabel:
    """File names and messages stay text, whatever markup they hold."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("tone", theme.tone(colour or theme.TEXT))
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


def switch(window: QWidget, text: str, run: Callable[[bool], object], key: str = "", remember: str = "") -> QAction:
    """An action with a tick. One with a `remember` name is as it was left at the next start."""
    made = action(window, text, lambda: None, key)
    made.setCheckable(True)
    made.setObjectName(remember)
    made.toggled.connect(run)
    return made


def choices(window: QWidget, keys: Mapping[str, str], run: Callable[[str], object], remember: str) -> list[QAction]:
    """Switches of which one is on, at first the first. `keys` has each one's text and key."""
    group = QActionGroup(window)
    for text, key in keys.items():
        group.addAction(switch(window, text, lambda _: None, key, f"{remember}: {text}"))
    group.actions()[0].setChecked(True)
    for each in group.actions():
        each.toggled.connect(lambda on, chosen=each: run(chosen.text()) if on else None)
    return group.actions()


def tool_button(does: QAction | QMenu, *, icon: str = "", text: bool = False) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if isinstance(does, QMenu):
        made.setText(does.title())
        made.setMenu(does)
    else:
        made.setDefaultAction(does)
    if icon:
        made.setIcon(theme.icon(icon))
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


class WarmingNotice(QFrame):
    """Shows itself once a tracker has been loading for longer than it usually does."""

    _PATIENCE_S = 3

    def __init__(self, is_warming: Callable[[], bool]) -> None:
        super().__init__()
        self._is_warming, self._waited_s = is_warming, 0.0
        self.label = plain_label(colour=theme.WARNING, wrap=True)
        QHBoxLayout(self).addWidget(self.label)
        self.hide()
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self._refresh)
        timer.start()

    def _refresh(self) -> None:
        self._waited_s = self._waited_s + 0.25 if self._is_warming() else 0.0
        self.setVisible(self._waited_s >= self._PATIENCE_S)
        if self._waited_s:
            self.label.setText(
                f"Compiling the tracker for this computer: {self._waited_s:.0f} s. This happens once and takes up to "
                "a minute. Tracking starts by itself when it is done."
            )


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

    def say(self, text: str, colour: str = "", offer: tuple[str, Callable[[], object]] | None = None) -> None:
        self.label.setText(text)
        self.setStyleSheet(f"Banner {{ border-left: 4px solid {colour or theme.ACCENT}; }}")
        caption, self._run = offer or ("", self.hide)
        self.button.setText(caption)
        self.button.setVisible(offer is not None)
        self.show()

    def warn(self, text: str) -> None:
        self.say(text, theme.DANGER)

    def _accept(self) -> None:
        self.hide()
        self._run()
