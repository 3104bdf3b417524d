"""What is drawn over the pictures: numbered points, residual arrows and the loupe."""

import math

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from calibration.structure import stretched, to_grey
from duotrack.gui import theme
from duotrack.model.frames import Image

MARK_RADIUS = 7
LOUPE_SIDE = 144
_SHADOW = QColor(0, 0, 0, 170)


def stroke(painter: QPainter, path: QPainterPath, colour: str, width: float = 1.5) -> None:
    """Edged in black, so that it shows on any picture."""
    painter.strokePath(path, QPen(_SHADOW, width + 2))
    painter.strokePath(path, QPen(QColor(colour), width))


def _cross(centre: QPointF, inner: float, outer: float) -> QPainterPath:
    """Open in the middle, so that the spot itself stays in view."""
    path = QPainterPath()
    for direction in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
        path.moveTo(centre + direction * inner)
        path.lineTo(centre + direction * outer)
    return path


def draw_label(painter: QPainter, corner: QPointF, text: str, colour: str) -> None:
    metrics = painter.fontMetrics()
    box = QRectF(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 8, metrics.height())
    plate = QPainterPath()
    plate.addRoundedRect(box, 3, 3)
    painter.fillPath(plate, _SHADOW)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def draw_point(painter: QPainter, centre: QPointF, number: int | None, colour: str, *, selected: bool) -> None:
    path = _cross(centre, 2.5, MARK_RADIUS)
    if selected:
        path.addEllipse(centre, MARK_RADIUS + 3, MARK_RADIUS + 3)
    stroke(painter, path, colour)
    if number:
        draw_label(painter, centre + QPointF(MARK_RADIUS, MARK_RADIUS - 2), str(number), colour)


def draw_prediction(painter: QPainter, centre: QPointF) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(_SHADOW, 3.5), QPen(QColor(theme.WARNING), 1.5, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawEllipse(centre, 13, 13)


def draw_arrow(painter: QPainter, line: QLineF, colour: str) -> None:
    path = QPainterPath(line.p1())
    path.lineTo(line.p2())
    for turn in (155, -155):
        path.moveTo(line.p2())
        path.lineTo(line.p2() + QLineF.fromPolar(min(7, line.length() / 2), line.angle() + turn).p2())
    stroke(painter, path, colour)


def draw_loupe(painter: QPainter, corner: QPointF, frame: Image, spot: tuple[float, float], reach: int) -> None:
    """The `reach` pixels around `spot`, at the frame's full depth and stretched to their own contrast."""
    x, y = spot
    left, top = max(0, math.floor(x) - reach - 2), max(0, math.floor(y) - reach - 2)
    patch = stretched(to_grey(frame[top : top + 2 * reach + 6, left : left + 2 * reach + 6]), clip_percent=1)
    zoom, middle = LOUPE_SIDE / (2 * reach), (LOUPE_SIDE - 1) / 2
    matrix = np.array([[zoom, 0, middle - zoom * (x - left)], [0, zoom, middle - zoom * (y - top)]])
    enlarged = cv2.warpAffine(patch, matrix, (LOUPE_SIDE, LOUPE_SIDE), flags=cv2.INTER_CUBIC)
    box = QRectF(corner.x(), corner.y(), LOUPE_SIDE, LOUPE_SIDE)
    painter.drawImage(box, QImage(enlarged.data, LOUPE_SIDE, LOUPE_SIDE, LOUPE_SIDE, QImage.Format.Format_Grayscale8))
    path = _cross(box.center(), 4, 22)
    path.addRect(box)
    stroke(painter, path, theme.WARNING, 1)
    draw_label(painter, corner + QPointF(3, 3), f"{x:.1f}, {y:.1f}", theme.TEXT)
