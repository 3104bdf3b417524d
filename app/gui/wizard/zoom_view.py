"""The window's picture view, addressed in calibration pixels: (0, 0) is the centre of the first one."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication

from calibration import CameraGeometry
from duotrack.gui.views.image_view import ImageView, Viewport
from duotrack.gui.wizard.editor import Spot
from duotrack.gui.wizard.marks import draw_label
from duotrack.model.frames import Image

_HALF_PIXEL = QPointF(0.5, 0.5)


class ZoomView(ImageView):
    """Any button drags the picture, and a left press that does not move is a click."""

    def __init__(self, camera: CameraGeometry, title: str, colour: str) -> None:
        super().__init__()
        self._camera, self._title, self._colour = camera, title, colour
        self._pressed_at: QPointF | None = None  # Until the pointer has moved too far for a click.
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(title)

    def show_picture(self, picture: Image | None) -> None:
        self.notice = "Both cameras must show a picture" if picture is None else ""
        self.show_image(picture, (self._camera.width, self._camera.height))

    @property
    def scale(self) -> float:
        return self.to_widget().m11()

    def position_of(self, spot: Spot) -> QPointF:
        return self.to_widget().map(QPointF(*spot) + _HALF_PIXEL)

    def to_picture(self, position: QPointF) -> Spot:
        spot = self.to_widget().inverted()[0].map(position) - _HALF_PIXEL
        return spot.x(), spot.y()

    def contains(self, spot: Spot) -> bool:
        return not self.notice and QRectF(-0.5, -0.5, self._camera.width, self._camera.height).contains(*spot)

    def reveal(self, spot: Spot) -> None:
        view, position = QRectF(self.rect()), self.position_of(spot)
        if not view.adjusted(20, 20, -20, -20).contains(position):
            self._shift(self._fraction(position) - self._fraction(view.center()))

    def clicked(self, spot: Spot) -> None:
        pass

    def paint_over(self, painter: QPainter) -> None:
        pass

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pan_from = self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        wobble = QApplication.startDragDistance() / 2
        if self._pressed_at is None or (event.position() - self._pressed_at).manhattanLength() > wobble:
            self._pressed_at = None
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = self._pressed_at is not None and event.button() is Qt.MouseButton.LeftButton
        self._pressed_at = None
        if is_click and self.contains(spot := self.to_picture(event.position())):
            self.clicked(spot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_0:
            self.viewport = Viewport()
            self.update()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.notice:
                self.paint_over(painter)
            draw_label(painter, QPointF(8, 8), self._title, self._colour)
