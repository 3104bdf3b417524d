"""The look of the window: colours, style sheet and icons. `apply_theme` rebinds the colours, so read them on use."""

import qtawesome
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

# Over pictures, in either look.
INK = "#0b0d10"
CHALK = "#f2f4f8"
ALARM = "#d92626"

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
LINE = 2  # Pixels, of boxes and curves.

_PROJECTOR = {
    "CANVAS": "#ffffff",
    "WINDOW": "#eef0f4",
    "PANEL": "#fafbfc",
    "BORDER": "#c8ced8",
    "TEXT": "#11151b",
    "MUTED": "#4a5462",
    "ACCENT": "#1763d6",
    "VISIBLE": "#0a66c8",
    "THERMAL": "#d95700",
    "GOOD": "#0d7d3c",
    "WARNING": "#946200",
    "DANGER": "#c41616",
}
_CONSOLE: dict[str, str] = {name: globals()[name] for name in _PROJECTOR}
_TONES = {colour: name for look in (_CONSOLE, _PROJECTOR) for name, colour in look.items()}
_ICON_COLOUR = QColor(TEXT)  # Icons keep this very object, and read it at each paint.


def tone(colour: str) -> str:
    """The name of a colour of either look. A label with this as its `tone` property follows a change of look."""
    return _TONES[colour]


def bright(colour: str) -> str:
    """A colour of either look, as it should be over a picture."""
    return _CONSOLE[tone(colour)]


def current(colour: str) -> str:
    """A colour of either look, as it is in this one."""
    return str(globals()[tone(colour)])


def _style_sheet(look: dict[str, str], points: float) -> str:
    # A button with the property primary=true is the one to press.
    tones = "".join(f'QLabel[tone="{name}"] {{ color: {colour}; }}\n' for name, colour in look.items())
    return f"""{tones}
QWidget {{ font-size: {points:g}pt; }}
QToolBar {{ background: {WINDOW}; border: none; padding: 4px 6px; spacing: 2px; }}
QToolBar::separator {{ background: {BORDER}; width: 1px; margin: 6px 8px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 8px; }}
QToolButton:hover, QToolButton:checked {{ background: {BORDER}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ background: {PANEL}; border: 1px solid {BORDER}; border-radius: 5px; padding: 6px 14px; }}
QPushButton:hover, QPushButton:checked {{ background: {BORDER}; }}
QPushButton[primary="true"] {{ background: {ACCENT}; border-color: {ACCENT}; color: white; }}
QPushButton:disabled {{ background: {WINDOW}; border-color: {BORDER}; color: {MUTED}; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {MUTED}; border-radius: 2px; background: {CANVAS}; }}
QSlider::groove:horizontal {{ height: 4px; background: {BORDER}; border-radius: 2px; }}
QSlider::sub-page:horizontal:enabled {{ background: {ACCENT}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; background: {TEXT}; border-radius: 6px; }}
QSlider::handle:horizontal:disabled {{ background: {BORDER}; }}
QLineEdit {{ background: {CANVAS}; border: 1px solid {BORDER}; border-radius: 4px; padding: 4px 6px; }}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QMenu {{ background: {PANEL}; border: 1px solid {BORDER}; }}
QMenu::item:selected {{ background: {BORDER}; color: {TEXT}; }}
QMenu::item:disabled {{ color: {MUTED}; }}
QStatusBar {{ color: {MUTED}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {PANEL}; color: {TEXT}; border: 1px solid {BORDER}; padding: 4px; }}
QLabel[muted="true"] {{ color: {MUTED}; }}
Banner {{ background: {PANEL}; }}
QTabBar#steps::tab {{ color: {MUTED}; padding: 8px 22px; border-bottom: 2px solid {BORDER}; }}
QTabBar#steps {{ font-size: {1.2 * points:g}pt; }}
QTabBar#steps::tab:enabled {{ color: {TEXT}; }}
QTabBar#steps::tab:selected {{ border-color: {ACCENT}; }}
Sidebar::pane {{ border: none; }}
Sidebar > QTabBar::tab {{ color: {MUTED}; padding: 4px 10px 5px; border-bottom: 2px solid {BORDER}; }}
Sidebar > QTabBar::tab:selected {{ color: {TEXT}; border-color: {ACCENT}; }}
Sidebar QTreeView {{ border: none; }}
Sidebar QTreeView::item {{ padding: 2px 0; }}
Sidebar QTreeView::item:selected {{ background: {BORDER}; color: {TEXT}; }}
Sidebar QTreeView QLineEdit {{ padding: 0; }}
"""


def apply_theme(application: QApplication, *, projector: bool = False) -> None:
    look = _PROJECTOR if projector else _CONSOLE
    globals().update(look, CAMERA_COLOURS=(look["VISIBLE"], look["THERMAL"]), LINE=4 if projector else 2)
    _ICON_COLOUR.setRgb(QColor(TEXT).rgb())
    if not application.styleSheet():
        application.setStyle("Fusion")
    palette = QPalette(QColor(PANEL), QColor(WINDOW))
    role = QPalette.ColorRole
    colours = {
        TEXT: (role.WindowText, role.Text, role.ButtonText),
        CHALK: (role.HighlightedText,),
        CANVAS: (role.Base,),
        PANEL: (role.AlternateBase,),
        ACCENT: (role.Highlight, role.Link, role.Accent),
        MUTED: (role.PlaceholderText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, translucent(MUTED, 150))
    application.setPalette(palette)
    points = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont).pointSizeF()
    application.setStyleSheet(_style_sheet(look, points * (1.4 if projector else 1)))


def icon(name: str, colour: str | None = None) -> QIcon:
    """A Material Design icon by name, such as "play"."""
    found: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour or _ICON_COLOUR, color_disabled=("#808a98", 130))
    return found


def swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(colour))
    made = QIcon(square)
    made.addPixmap(square, QIcon.Mode.Selected)  # Or a selected row would tint it.
    return made


def translucent(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result
