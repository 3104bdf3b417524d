"""One camera's picture, with zoom, pan and boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from duotrack.gui import theme
from duotrack.gui.views.marks import Grip, adjusted, grip_at, paint_alarm, paint_marks
from duotrack.model.frames import Image, Size
from duotrack.render import colours
from duotrack.render.marks import Mark
from tracker_core import Box

_MAX_ZOOM = 32.0
_CLICK_PX = 4  # A shorter drag is a click.


@dataclass
class Viewport:
    """Shared by views that move together. The centre is in fractions of the frame."""

    zoom: float = 1.0
    x: float = 0.5
    y: float = 0.5

    def move(self, dx: float, dy: float) -> None:
        margin = 0.5 / self.zoom
        self.x, self.y = (min(max(value, margin), 1 - margin) for value in (self.x + dx, self.y + dy))


class ImageView(QWidget):
    """Left drag draws a box or adjusts the selected one, a click selects or points, the wheel zooms.

    Other buttons pan.
    """

    drawing_started = Signal()
    drawing_ended = Signal(object, bool)  # A Box, or None for a click; and whether it is meant as a new target.
    picked = Signal(int)  # The number of a target that was clicked.
    pointed = Signal(float, float)  # A click on the picture but on no box, in its pixels. It comes before the end.
    viewport_changed = Signal()
    painted = Signal()

    def __init__(self, viewport: Viewport | None = None) -> None:
        super().__init__()
        self.viewport = viewport or Viewport()
        self.marks: Sequence[Mark] = ()
        self.notice = ""
        self.alarm = ""
        self.can_draw = False
        self.can_adjust = True
        self.pointer: QPointF | None = None  # In the widget, while the mouse is over it.
        self._adjusting: tuple[Grip, QRectF] | None = None
        self._drag_from = QPointF()
        self._image: Image | None = None
        self._size: Size = (4, 3)
        self._drag: QRectF | None = None
        self._pan_from: QPointF | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(200, 150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_image(self, image: Image | None, size: Size | None = None) -> None:
        """`size` is the frame that the image spans and that boxes refer to, where that is not its own."""
        self._image = image
        if image is not None:
            self._size = size or (image.shape[1], image.shape[0])
        self.update()

    def to_widget(self) -> QTransform:
        (width, height), port = self._size, self.viewport
        scale = min(self.width() / width, self.height() / height) * port.zoom
        left, top = self.width() / 2 - port.x * width * scale, self.height() / 2 - port.y * height * scale
        return QTransform(scale, 0, 0, scale, left, top)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current(theme.CANVAS)))
            if self._image is not None:
                self._paint_image(painter, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_marks(painter, self.marks, self.to_widget(), self.rect(), grips=self.pointer is not None)
            if self._drag is not None:
                painter.setPen(QPen(QColor(colours.CHALK), 1.5, Qt.PenStyle.DashLine))
                painter.drawRect(self._drag.normalized())
            if self.notice:
                painter.fillRect(self.rect(), theme.translucent(colours.INK, 170))
                painter.setPen(QColor(colours.CHALK))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.notice)
            if self.alarm:
                paint_alarm(painter, self.alarm, self.rect())
        self.painted.emit()

    def _paint_image(self, painter: QPainter, image: Image) -> None:
        # OpenCV scales several times faster than QPainter, so the picture is made at the screen's own resolution.
        ratio = self.devicePixelRatioF()
        whole = self.to_widget().mapRect(QRectF(0, 0, *self._size))
        seen = whole.intersected(QRectF(self.rect())).toRect()
        width, height = round(seen.width() * ratio), round(seen.height() * ratio)
        if width < 1 or height < 1:
            return
        while whole.width() * ratio < image.shape[1] / 2 and min(image.shape[:2]) > 1:
            image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale = np.array([whole.width() / image.shape[1], whole.height() / image.shape[0]]) * ratio
        shift = np.array([whole.x() - seen.x(), whole.y() - seen.y()]) * ratio + (scale - 1) / 2
        pixels = cv2.warpAffine(
            image, np.column_stack([np.diag(scale), shift]), (width, height), borderMode=cv2.BORDER_REPLICATE
        )
        pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGRA if pixels.ndim == 2 else cv2.COLOR_BGR2BGRA)
        painter.drawImage(seen, QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32))

    def _grip_at(self, event: QMouseEvent) -> tuple[Grip, QRectF] | None:
        selected = next((mark for mark in self.marks if mark.selected), None)
        if selected is None or not self.can_adjust or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return None
        rectangle = self.to_widget().mapRect(QRectF(*selected.box))
        grip = grip_at(rectangle, event.position())
        return None if grip is None else (grip, rectangle)

    def _dragged_to(self, position: QPointF) -> QRectF:
        if self._adjusting:
            return adjusted(self._adjusting[1], self._adjusting[0], position - self._drag_from)
        return QRectF(self._drag_from, position).normalized()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self._pan_from = event.position()
        elif self.can_draw and self._image is not None and self._drag is None:
            self._drag_from, self._adjusting = event.position(), self._grip_at(event)
            self._drag = self._dragged_to(self._drag_from)
            self.drawing_started.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position()
        if self._drag is not None:
            self._drag = self._dragged_to(event.position())
        elif self._pan_from is not None:
            self._shift(self._fraction(self._pan_from) - self._fraction(event.position()))
            self._pan_from = event.position()
        elif grip := self._grip_at(event):
            self.setCursor(grip[0].cursor)
        else:
            self.setCursor(Qt.CursorShape.CrossCursor if self.can_draw else Qt.CursorShape.ArrowCursor)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        if self._drag is None or event.button() != Qt.MouseButton.LeftButton:
            return
        to_frame, moved = self.to_widget().inverted()[0], event.position() - self._drag_from
        box, self._drag = to_frame.mapRect(self._dragged_to(event.position())), None
        as_new = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier) and not self._adjusting
        if max(abs(moved.x()), abs(moved.y())) >= _CLICK_PX:
            self.drawing_ended.emit(Box(box.x(), box.y(), box.width(), box.height()), as_new)
        else:
            point = to_frame.map(self._drag_from)
            under = [mark for mark in self.marks if mark.number and QRectF(*mark.box).contains(point)]
            if under and self.can_adjust and not as_new:
                self.picked.emit(min(under, key=lambda mark: (mark.selected, mark.box.w * mark.box.h)).number)
            elif QRectF(0, 0, *self._size).contains(point) and not self._adjusting:
                self.pointed.emit(point.x(), point.y())
            self.drawing_ended.emit(None, False)
        self.update()

    def cancel_drag(self) -> None:
        if self._drag is not None:
            self._drag = None
            self.drawing_ended.emit(None, False)
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        anchor = self._fraction(event.position())
        self.viewport.zoom = min(max(self.viewport.zoom * 1.25 ** (event.angleDelta().y() / 120), 1.0), _MAX_ZOOM)
        self._shift(anchor - self._fraction(event.position()))

    def _fraction(self, position: QPointF) -> QPointF:
        point = self.to_widget().inverted()[0].map(position)
        return QPointF(point.x() / self._size[0], point.y() / self._size[1])

    def _shift(self, by: QPointF) -> None:
        self.viewport.move(by.x(), by.y())
        self.update()
        self.viewport_changed.emit()
