"""What is drawn over a picture: boxes, trails, the grips that adjust a box, and the alarm frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF, QTransform

from duotrack.gui import theme
from tracker_core import Box

_GRIP_PX = 3


@dataclass(frozen=True, slots=True)
class Mark:
    box: Box
    colour: str
    label: str = ""
    dashed: bool = False
    number: int = 0  # The target's, where a click may select it.
    selected: bool = False
    label_below: bool = False
    trail: Sequence[QPointF] = ()


class Grip(Enum):
    """Which of a box's left, top, right and bottom edges a drag moves. Corners are left for drawing a new box."""

    LEFT = (1, 0, 0, 0)
    TOP = (0, 1, 0, 0)
    RIGHT = (0, 0, 1, 0)
    BOTTOM = (0, 0, 0, 1)
    INSIDE = (1, 1, 1, 1)

    @property
    def cursor(self) -> Qt.CursorShape:
        if self is Grip.INSIDE:
            return Qt.CursorShape.SizeAllCursor
        return Qt.CursorShape.SizeHorCursor if self in (Grip.LEFT, Grip.RIGHT) else Qt.CursorShape.SizeVerCursor

    def place(self, rectangle: QRectF) -> QPointF:
        left, top, right, bottom = self.value
        return rectangle.center() + QPointF((right - left) * rectangle.width(), (bottom - top) * rectangle.height()) / 2


def grip_at(rectangle: QRectF, point: QPointF) -> Grip | None:
    nearest = min(Grip, key=lambda grip: (grip.place(rectangle) - point).manhattanLength())
    if (nearest.place(rectangle) - point).manhattanLength() <= 2 * _GRIP_PX + 1:
        return nearest
    return Grip.INSIDE if rectangle.adjusted(4, 4, -4, -4).contains(point) else None


def adjusted(rectangle: QRectF, grip: Grip, by: QPointF) -> QRectF:
    left, top, right, bottom = grip.value
    return rectangle.adjusted(left * by.x(), top * by.y(), right * by.x(), bottom * by.y()).normalized()


def paint_marks(painter: QPainter, marks: Sequence[Mark], to_widget: QTransform, area: QRect, *, grips: bool) -> None:
    for mark in marks:
        if mark.trail:
            painter.setPen(QPen(theme.translucent(mark.colour, 190), 0.75 * theme.LINE))
            painter.drawPolyline(to_widget.map(QPolygonF(mark.trail)))
    for mark in sorted(marks, key=lambda mark: (mark.label_below, mark.selected)):  # Thin lines over thick ones.
        rectangle = to_widget.mapRect(QRectF(*mark.box))
        width = theme.LINE * (1.25 if mark.selected else 0.8)
        painter.setPen(QPen(theme.translucent(theme.INK, 140), width + 2))
        painter.drawRect(rectangle)
        painter.setPen(QPen(QColor(mark.colour), width, Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine))
        painter.drawRect(rectangle)
        for grip in (Grip.LEFT, Grip.TOP, Grip.RIGHT, Grip.BOTTOM) if grips and mark.selected else ():
            corner = QPointF(_GRIP_PX, _GRIP_PX)
            painter.fillRect(QRectF(grip.place(rectangle) - corner, grip.place(rectangle) + corner), theme.CHALK)
        if mark.label and rectangle.intersects(area):
            _paint_label(painter, mark, rectangle, area)


def _paint_label(painter: QPainter, mark: Mark, rectangle: QRectF, area: QRect) -> None:
    width, height = painter.fontMetrics().horizontalAdvance(mark.label) + 10, painter.fontMetrics().height() + 2
    x = min(max(rectangle.x() - 1, 0), area.width() - width)
    y = rectangle.bottom() + 4 if mark.label_below else rectangle.y() - height - 4
    tag = QRectF(x, min(max(y, 0), area.height() - height), width, height)
    is_filled = mark.selected or mark.colour == theme.ALARM
    painter.fillRect(tag, QColor(mark.colour) if is_filled else theme.translucent(theme.INK, 190))
    painter.setPen(QColor(theme.CHALK if mark.colour == theme.ALARM else theme.INK if is_filled else mark.colour))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, mark.label)


def paint_alarm(painter: QPainter, text: str, area: QRect) -> None:
    painter.setPen(QPen(QColor(theme.ALARM), 8))
    painter.drawRect(area)
    usual, font = QFont(painter.font()), QFont(painter.font())
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * 1.25)
    painter.setFont(font)
    strip = QRect(0, 0, area.width(), painter.fontMetrics().height() + 12)
    painter.fillRect(strip, theme.ALARM)
    painter.setPen(QColor(theme.CHALK))
    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width() - 110)
    painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, short)
    painter.setFont(usual)
    painter.drawText(strip.adjusted(0, 0, -10, 0), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "Esc")
