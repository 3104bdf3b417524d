"""The look of the window: colours, style sheet and icons."""

import qtawesome
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

CANVAS = "#0b0d10"  # Behind pictures and plots.
WINDOW = "#14171c"
PANEL = "#1d2128"
BORDER = "#2f3540"
TEXT = "#e3e7ee"
MUTED = "#8f99a8"
ACCENT = "#3d8bfd"
VISIBLE = "#56b4ff"
THERMAL = "#ff9f43"
GOOD = "#3ddc84"
WARNING = "#ffd24a"
DANGER = "#ff5c5c"

CAMERA_COLOURS = (VISIBLE, THERMAL)

# A button with the property primary=true is the one to press; a label with muted=true is secondary text.
_STYLE_SHEET = f"""
QToolBar {{ background: {WINDOW}; border: none; padding: 4px 6px; spacing: 2px; }}
QToolBar::separator {{ background: {BORDER}; width: 1px; margin: 6px 8px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 8px; }}
QToolButton:hover, QToolButton:checked {{ background: {BORDER}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ background: {PANEL}; border: 1px solid {BORDER}; border-radius: 5px; padding: 6px 14px; }}
QPushButton:hover, QPushButton:checked {{ background: {BORDER}; }}
QPushButton[primary="true"] {{ background: {ACCENT}; border-color: {ACCENT}; color: white; }}
QPushButton:disabled {{ background: {WINDOW}; border-color: {BORDER}; color: {MUTED}; }}
QLineEdit {{ background: {CANVAS}; border: 1px solid {BORDER}; border-radius: 4px; padding: 4px 6px; }}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QMenu {{ background: {PANEL}; border: 1px solid {BORDER}; }}
QMenu::item:selected {{ background: {BORDER}; }}
QMenu::item:disabled {{ color: {MUTED}; }}
QStatusBar {{ color: {MUTED}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {PANEL}; color: {TEXT}; border: 1px solid {BORDER}; padding: 4px; }}
QLabel[muted="true"] {{ color: {MUTED}; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor(PANEL), QColor(WINDOW))
    role = QPalette.ColorRole
    colours = {
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText),
        CANVAS: (role.Base,),
        PANEL: (role.AlternateBase,),
        ACCENT: (role.Highlight, role.Link, role.Accent),
        MUTED: (role.PlaceholderText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(MUTED).darker(140))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE_SHEET)


def icon(name: str, colour: str = TEXT) -> QIcon:
    """A Material Design icon by name, such as "play"."""
    found: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=QColor(MUTED).darker(170))
    return found


def translucent(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result
