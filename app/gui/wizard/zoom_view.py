"""A picture that zooms and pans, and tells a click from a drag. (0, 0) is the centre of its first pixel."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.capture.frames import Image
from app.gui import theme
from app.gui.wizard.editor import Spot
from app.gui.wizard.marks import draw_label
from calibration import CameraGeometry

_MAX_SCALE = 40


class ZoomView(QWidget):
    def __init__(self, camera: CameraGeometry, title: str, colour: str) -> None:
        super().__init__()
        self._title, self._colour = title, colour
        self._picture: QImage | None = None
        self._size = QSizeF(camera.width, camera.height)
        self._zoom = 1.0
        self._centre = QPointF(*camera.centre)
        self._press: tuple[QPointF, QPointF] | None = None  # The pointer and the centre when it went down.
        self._panning = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 200)
        self.setAccessibleName(title)

    def show_picture(self, picture: Image | None) -> None:
        """BGR or grey, at any resolution: it is stretched over the camera's frame."""
        self._picture = None
        if picture is not None:
            picture = np.ascontiguousarray(picture)
            kind = QImage.Format.Format_BGR888 if picture.ndim == 3 else QImage.Format.Format_Grayscale8
            self._picture = QImage(picture.data, picture.shape[1], picture.shape[0], picture.strides[0], kind).copy()
        self.update()

    @property
    def scale(self) -> float:
        return self._zoom * min(self.width() / self._size.width(), self.height() / self._size.height())

    def to_widget(self, spot: Spot) -> QPointF:
        return (QPointF(*spot) - self._centre) * self.scale + QRectF(self.rect()).center()

    def to_picture(self, position: QPointF) -> Spot:
        spot = (position - QRectF(self.rect()).center()) / self.scale + self._centre
        return spot.x(), spot.y()

    def contains(self, spot: Spot) -> bool:
        return self._picture is not None and QRectF(QPointF(-0.5, -0.5), self._size).contains(QPointF(*spot))

    def reveal(self, spot: Spot) -> None:
        if not QRectF(self.rect()).adjusted(20, 20, -20, -20).contains(self.to_widget(spot)):
            self._look_at(QPointF(*spot))

    def clicked(self, spot: Spot) -> None:
        pass

    def paint_over(self, painter: QPainter) -> None:
        pass

    def _look_at(self, centre: QPointF) -> None:
        def within(value: float, side: float, room: int) -> float:
            slack = max(0, side - room / self.scale) / 2
            return float(np.clip(value, (side - 1) / 2 - slack, (side - 1) / 2 + slack))

        x = within(centre.x(), self._size.width(), self.width())
        self._centre = QPointF(x, within(centre.y(), self._size.height(), self.height()))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._look_at(self._centre)

    def wheelEvent(self, event: QWheelEvent) -> None:
        anchor, closest = QPointF(*self.to_picture(event.position())), _MAX_SCALE * self._zoom / self.scale
        self._zoom = max(1, min(self._zoom * 1.25 ** (event.angleDelta().y() / 120), closest))
        self._look_at(self._centre + anchor - QPointF(*self.to_picture(event.position())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press, self._panning = (event.position(), self._centre), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            moved = event.position() - self._press[0]
            self._panning |= moved.manhattanLength() > QApplication.startDragDistance() / 2
            if self._panning:
                self._look_at(self._press[1] - moved / self.scale)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        is_click = press and not self._panning and event.button() is Qt.MouseButton.LeftButton
        if is_click and self.contains(spot := self.to_picture(event.position())):
            self.clicked(spot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_0:
            self._zoom = 1
            self._look_at(self._centre)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            if self._picture is None:
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Both cameras must show a picture")
            else:
                painter.drawImage(QRectF(self.to_widget((-0.5, -0.5)), self._size * self.scale), self._picture)
                self.paint_over(painter)
            draw_label(painter, QPointF(8, 8), self._title, self._colour)
