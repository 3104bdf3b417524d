"""The look of the window: colours, style sheet and icons.

Colours are named by their value in the dark look. `current` gives one as it is in the look in force.
"""

import qtawesome
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from duotrack.render import colours

CANVAS = colours.INK  # Behind pictures and plots.
WINDOW = "#14171c"
PANEL = "#1d2128"
ACCENT = "#3d8bfd"
GOOD = "#3ddc84"
WARNING = "#ffd24a"
DANGER = "#ff5c5c"
BORDER, TEXT, MUTED = colours.BORDER, colours.TEXT, colours.MUTED
CAMERA_COLOURS = VISIBLE, THERMAL = colours.VISIBLE, colours.THERMAL

_PROJECTOR = {
    CANVAS: "#ffffff",
    WINDOW: "#eef0f4",
    PANEL: "#fafbfc",
    BORDER: "#c8ced8",
    TEXT: "#11151b",
    MUTED: "#4a5462",
    ACCENT: "#1763d6",
    VISIBLE: "#0a66c8",
    THERMAL: "#d95700",
    GOOD: "#0d7d3c",
    WARNING: "#946200",
    DANGER: "#c41616",
}
_ICON_COLOUR = QColor(TEXT)  # Icons keep this very object, and read it at each paint.


def is_projector() -> bool:
    application = QApplication.instance()
    return bool(application and application.property("projector"))


def current(colour: str) -> str:
    return _PROJECTOR[colour] if is_projector() else colour


def line() -> int:
    """The width of boxes and curves, in pixels."""
    return 4 if is_projector() else 2


def _style_sheet(points: float) -> str:
    # A button with the property primary=true is the one to press.
    tones = "".join(f'QLabel[tone="{tone}"] {{ color: {current(tone)}; }}\n' for tone in _PROJECTOR)
    canvas, window, panel, border, text, muted, accent = map(
        current, (CANVAS, WINDOW, PANEL, BORDER, TEXT, MUTED, ACCENT)
    )
    return f"""{tones}
QWidget {{ font-size: {points:g}pt; }}
QToolBar {{ background: {window}; border: none; padding: 4px 6px; spacing: 2px; }}
QToolBar::separator {{ background: {border}; width: 1px; margin: 6px 8px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 8px; }}
QToolButton:hover, QToolButton:checked {{ background: {border}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ background: {panel}; border: 1px solid {border}; border-radius: 5px; padding: 6px 14px; }}
QPushButton:hover, QPushButton:checked {{ background: {border}; }}
QPushButton[primary="true"] {{ background: {accent}; border-color: {accent}; color: white; }}
QPushButton:disabled {{ background: {window}; border-color: {border}; color: {muted}; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {muted}; border-radius: 2px; background: {canvas}; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::sub-page:horizontal:enabled {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; background: {text}; border-radius: 6px; }}
QSlider::handle:horizontal:disabled {{ background: {border}; }}
QLineEdit {{ background: {canvas}; border: 1px solid {border}; border-radius: 4px; padding: 4px 6px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QMenu {{ background: {panel}; border: 1px solid {border}; }}
QMenu::item:selected {{ background: {border}; color: {text}; }}
QMenu::item:disabled {{ color: {muted}; }}
QStatusBar {{ color: {muted}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {panel}; color: {text}; border: 1px solid {border}; padding: 4px; }}
QLabel[muted="true"] {{ color: {muted}; }}
Message {{ background: {panel}; }}
QTabBar#steps::tab {{ color: {muted}; padding: 8px 22px; border-bottom: 2px solid {border}; }}
QTabBar#steps {{ font-size: {1.2 * points:g}pt; }}
QTabBar#steps::tab:enabled {{ color: {text}; }}
QTabBar#steps::tab:selected {{ border-color: {accent}; }}
Sidebar::pane {{ border: none; }}
Sidebar > QTabBar::tab {{ color: {muted}; padding: 4px 10px 5px; border-bottom: 2px solid {border}; }}
Sidebar > QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
Sidebar QTreeView {{ border: none; }}
Sidebar QTreeView::item {{ padding: 2px 0; }}
Sidebar QTreeView::item:selected {{ background: {border}; color: {text}; }}
Sidebar QTreeView QLineEdit {{ padding: 0; }}
"""


def apply_theme(application: QApplication, *, projector: bool = False) -> None:
    application.setProperty("projector", projector)
    _ICON_COLOUR.setRgb(QColor(current(TEXT)).rgb())
    if not application.styleSheet():
        application.setStyle("Fusion")
    palette = QPalette(QColor(current(PANEL)), QColor(current(WINDOW)))
    role = QPalette.ColorRole
    tones = {
        TEXT: (role.WindowText, role.Text, role.ButtonText),
        CANVAS: (role.Base,),
        PANEL: (role.AlternateBase,),
        ACCENT: (role.Highlight, role.Link, role.Accent),
        MUTED: (role.PlaceholderText,),
    }
    for colour, roles in tones.items():
        for each in roles:
            palette.setColor(each, QColor(current(colour)))
    palette.setColor(role.HighlightedText, QColor(colours.CHALK))
    for each in tones[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, translucent(current(MUTED), 150))
    application.setPalette(palette)
    points = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont).pointSizeF()
    application.setStyleSheet(_style_sheet(points * (1.4 if projector else 1)))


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
