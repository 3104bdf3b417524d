"""One camera's picture, with zoom, pan and boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.capture.frames import Image, Size
from app.gui import theme
from tracker_core import Box

_MAX_ZOOM = 32.0
_CLICK_PX = 4  # A shorter drag is a click.


@dataclass(frozen=True, slots=True)
class Mark:
    box: Box
    colour: str
    label: str = ""
    dashed: bool = False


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
    """Left drag draws a box, the wheel zooms, and the other buttons pan."""

    drawing_started = Signal()
    drawing_ended = Signal(object)  # A Box, or None for a click.
    viewport_changed = Signal()
    painted = Signal()

    def __init__(self, viewport: Viewport | None = None) -> None:
        super().__init__()
        self.viewport = viewport or Viewport()
        self.marks: Sequence[Mark] = ()
        self.notice = ""
        self.can_draw = False
        self._image: Image | None = None
        self._size: Size = (4, 3)
        self._drag: QRectF | None = None
        self._pan_from: QPointF | None = None
        self.setMinimumSize(200, 150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_image(self, image: Image | None, size: Size | None = None) -> None:
        """`size` is the frame that the image spans and that boxes refer to, where that is not its own."""
        self._image = image
        if image is not None:
            self._size = size or (image.shape[1], image.shape[0])
        self.setCursor(Qt.CursorShape.CrossCursor if self.can_draw else Qt.CursorShape.ArrowCursor)
        self.update()

    def to_widget(self) -> QTransform:
        (width, height), port = self._size, self.viewport
        scale = min(self.width() / width, self.height() / height) * port.zoom
        left, top = self.width() / 2 - port.x * width * scale, self.height() / 2 - port.y * height * scale
        return QTransform(scale, 0, 0, scale, left, top)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            if self._image is not None:
                self._paint_image(painter, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mark in self.marks:
                self._paint_mark(painter, self.to_widget().mapRect(QRectF(*mark.box)), mark)
            if self._drag is not None:
                painter.setPen(QPen(QColor(theme.TEXT), 1.5, Qt.PenStyle.DashLine))
                painter.drawRect(self._drag.normalized())
            if self.notice:
                painter.fillRect(self.rect(), theme.translucent(theme.CANVAS, 170))
                painter.setPen(QColor(theme.TEXT))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.notice)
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

    def _paint_mark(self, painter: QPainter, rectangle: QRectF, mark: Mark) -> None:
        painter.setPen(QPen(theme.translucent(theme.CANVAS, 140), 4))
        painter.drawRect(rectangle)
        painter.setPen(QPen(QColor(mark.colour), 2, Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine))
        painter.drawRect(rectangle)
        if mark.label:
            width, height = self.fontMetrics().horizontalAdvance(mark.label) + 10, self.fontMetrics().height() + 2
            tag = QRectF(
                min(max(rectangle.x() - 1, 0), self.width() - width), max(rectangle.y() - height - 1, 0), width, height
            )
            painter.fillRect(tag, QColor(mark.colour))
            painter.setPen(QColor(theme.CANVAS))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, mark.label)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self._pan_from = event.position()
        elif self.can_draw and self._image is not None:
            self._drag = QRectF(event.position(), event.position())
            self.drawing_started.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is not None:
            self._drag.setBottomRight(event.position())
            self.update()
        elif self._pan_from is not None:
            self._shift(self._fraction(self._pan_from) - self._fraction(event.position()))
            self._pan_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        if self._drag is not None and event.button() == Qt.MouseButton.LeftButton:
            drag, self._drag = QRectF(self._drag.topLeft(), event.position()).normalized(), None
            box = self.to_widget().inverted()[0].mapRect(drag)
            is_click = max(drag.width(), drag.height()) < _CLICK_PX
            self.drawing_ended.emit(None if is_click else Box(box.x(), box.y(), box.width(), box.height()))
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
