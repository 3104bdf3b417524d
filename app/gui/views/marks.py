"""Painting over a picture: the marks, the grips that adjust a box, and the alarm frame."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF, QTransform

from duotrack.gui import theme
from duotrack.render import colours
from duotrack.render.marks import Mark, place_labels
from tracker_core import Box

_GRIP_PX = 3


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


@lru_cache(maxsize=128)
def _polygon(points: tuple[tuple[float, float], ...]) -> QPolygonF:
    """Made once for both views."""
    return QPolygonF([QPointF(x, y) for x, y in points])


def paint_marks(painter: QPainter, marks: Sequence[Mark], to_widget: QTransform, area: QRect, *, grips: bool) -> None:
    line, shadow, metrics = theme.line(), theme.translucent(colours.INK, 140), painter.fontMetrics()
    scale, left, top = to_widget.m11(), to_widget.dx(), to_widget.dy()

    def to_view(box: Box) -> Box:
        return Box(box.x * scale + left, box.y * scale + top, box.w * scale, box.h * scale)

    for mark in marks:
        if mark.trail:
            # Qt draws a line of one pixel several times faster, which counts with dozens of targets.
            painter.setPen(QPen(theme.translucent(mark.colour, 190), line * (0.75 if mark.selected else 0.5)))
            painter.drawPolyline(to_widget.map(_polygon(mark.trail)))
    for mark in sorted(marks, key=lambda mark: (mark.label_below, mark.selected)):  # Thin lines over thick ones.
        rectangle, width = QRectF(*to_view(mark.box)), line * (1.25 if mark.selected else 0.8)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(shadow, width + 2))
        painter.drawRect(rectangle)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(mark.colour), width, Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine))
        painter.drawRect(rectangle)
        for grip in (Grip.LEFT, Grip.TOP, Grip.RIGHT, Grip.BOTTOM) if grips and mark.selected else ():
            corner = QPointF(_GRIP_PX, _GRIP_PX)
            painter.fillRect(QRectF(grip.place(rectangle) - corner, grip.place(rectangle) + corner), colours.CHALK)
    height, view = metrics.height() + 2, (area.width(), area.height())
    for mark, place in place_labels(marks, to_view, lambda text: (metrics.horizontalAdvance(text) + 10, height), view):
        tag, is_filled = QRectF(*place), mark.selected or mark.is_urgent
        painter.fillRect(tag, QColor(mark.colour) if is_filled else theme.translucent(colours.INK, 190))
        painter.setPen(QColor(colours.CHALK if mark.is_urgent else colours.INK if is_filled else mark.colour))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, mark.label)


def paint_alarm(painter: QPainter, text: str, area: QRect) -> None:
    painter.setPen(QPen(QColor(colours.ALARM), 8))
    painter.drawRect(area)
    usual, font = QFont(painter.font()), QFont(painter.font())
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * 1.25)
    painter.setFont(font)
    strip = QRect(0, 0, area.width(), painter.fontMetrics().height() + 12)
    painter.fillRect(strip, colours.ALARM)
    painter.setPen(QColor(colours.CHALK))
    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width() - 110)
    painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, short)
    painter.setFont(usual)
    painter.drawText(strip.adjusted(0, 0, -10, 0), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "Esc")
