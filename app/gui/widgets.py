"""Small pieces that several parts of the window use."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QMouseEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QLabel,
    QMenu,
    QPushButton,
    QSlider,
    QStyle,
    QToolButton,
    QWidget,
)

from duotrack.gui import theme

_HANDLE_PX = 12


def plain_label(text: str = "", *, colour: str | None = None, wrap: bool = False) -> QLabel:
    """File names and messages stay text, whatever markup they hold."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("tone", colour or theme.TEXT)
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
        # While its menu has the mouse, a button never hears that the pointer has left it.
        does.aboutToHide.connect(lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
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


class Slider(QSlider):
    """A click goes to that place, and from there on is a drag."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(event.button() == Qt.MouseButton.LeftButton)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            x, width = round(event.position().x()) - _HANDLE_PX // 2, self.width() - _HANDLE_PX
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), x, width))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
