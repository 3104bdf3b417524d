"""One camera's picture, on which points are placed and moved."""

from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from duotrack.gui import theme
from duotrack.gui.wizard import marks
from duotrack.gui.wizard.editor import PointEditor, Spot, spot_of
from duotrack.gui.wizard.panel import STATE_COLOURS
from duotrack.gui.wizard.zoom_view import ZoomView
from duotrack.model.frames import Image, Role

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_NUDGE, _SHIFT_NUDGE = 0.25, 2.0
_MOST_NUMBERS = 30  # More would hide the picture; zooming in brings them back.


class PointView(ZoomView):
    hovered = Signal(object)  # The spot under the pointer, or None.

    def __init__(self, editor: PointEditor, role: Role) -> None:
        super().__init__(editor.cameras[role], role.label.capitalize(), theme.CAMERA_COLOURS[role])
        self.role = role
        self.frame: Image | None = None  # At full depth, for the loupe.
        self.editable = False
        self._editor = editor
        self._examined: Spot | None = None  # What the loupe shows.
        self._other_hover: Spot | None = None
        self._grip: tuple[int | None, QPointF, object] | None = None  # The pair, where it was gripped, the gesture.
        editor.changed.connect(self.update)

    def follow(self, spot: Spot | None) -> None:
        """Hear where the pointer is in the other camera's picture."""
        self._other_hover = spot
        self.update()

    @property
    def prediction(self) -> Spot | None:
        """Where the partner of the pending point, or of the pointer in the other picture, should be."""
        other, pending = Role(1 - self.role), self._editor.pending
        source = pending[1] if pending and pending[0] is other else self._other_hover
        return self._editor.predict(other, source) if source else None

    def _own_spot(self, index: int | None) -> Spot | None:
        """This camera's end of a pair or, for None, the pending point if it is in this picture."""
        if index is not None:
            return spot_of(self._editor.pairs[index], self.role)
        pending = self._editor.pending
        return pending[1] if pending and pending[0] is self.role else None

    def _grips(self, position: QPointF) -> list[int | None]:
        """What a press here would pick up, nearest first."""
        editor = self._editor
        shown = [index for index, pair in enumerate(editor.pairs) if editor.is_on_show(pair)]
        choices = [None] if editor.pending else shown  # A pair can be finished right beside an older point.
        distances = {
            i: QLineF(position, self.position_of(spot)).length() for i in choices if (spot := self._own_spot(i))
        }
        return sorted((i for i in distances if distances[i] <= marks.MARK_RADIUS + 2), key=distances.__getitem__)

    def clicked(self, spot: Spot) -> None:
        if self.editable:
            self._editor.place(self.role, spot)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        grips = self._grips(event.position()) if self.editable and event.button() is Qt.MouseButton.LeftButton else []
        if grips and (spot := self._own_spot(grips[0])):
            self._editor.select(grips[0])
            self._grip = grips[0], self.position_of(spot) - event.position(), object()
            self._examine(spot)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            index, grip, gesture = self._grip
            if index == self._editor.selected:  # Unless a key has deleted or undone it in the meantime.
                self._editor.move(index, self.role, self.to_picture(event.position() + grip), gesture)
                self._examine(self._own_spot(index))
            return
        super().mouseMoveEvent(event)
        if self.editable:
            spot = self.to_picture(event.position())
            self._examine(spot if self.contains(spot) else None)
            self.setCursor(
                Qt.CursorShape.SizeAllCursor if self._grips(event.position()) else Qt.CursorShape.CrossCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        super().mouseReleaseEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._examine(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, direction = self._editor.selected, _ARROWS.get(Qt.Key(event.key()))
        if self.editable and direction and (spot := self._own_spot(index)):
            step = _SHIFT_NUDGE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _NUDGE
            moved = spot[0] + step * direction[0], spot[1] + step * direction[1]
            self._editor.move(index, self.role, moved, gesture=self)
            self._examine(self._own_spot(index))
        elif self.editable and event.key() == Qt.Key.Key_Space:
            self._editor.toggle(index)
        else:
            super().keyPressEvent(event)

    def _examine(self, spot: Spot | None) -> None:
        self._examined = spot
        self.hovered.emit(spot)
        self.update()

    def paint_over(self, painter: QPainter) -> None:
        editor = self._editor
        centres = {index: self.position_of(spot_of(pair, self.role)) for index, pair in enumerate(editor.pairs)}
        in_view = {index: centre for index, centre in centres.items() if self.rect().contains(centre.toPoint())}
        for index, centre in in_view.items():
            pair, colour = editor.pairs[index], STATE_COLOURS[editor.state_of(index)]
            number = index + 1 if len(in_view) <= _MOST_NUMBERS or editor.stands_out(index) else None
            painter.setOpacity(1 if editor.is_on_show(pair) else 0.4)
            marks.draw_point(painter, centre, number, colour, selected=index == editor.selected)
        painter.setOpacity(1)
        if not self.editable:
            return
        if pending := self._own_spot(None):
            marks.draw_point(painter, self.position_of(pending), len(editor.pairs) + 1, theme.WARNING, selected=True)
        if prediction := self.prediction:
            marks.draw_prediction(painter, self.position_of(prediction))
        if self.frame is not None and (spot := self._examined or prediction):
            side, near = marks.LOUPE_SIDE, self.position_of(spot)
            in_the_way = near.x() > self.width() - side - 40 and near.y() < side + 40
            corner = QPointF(self.width() - side - 8, self.height() - side - 8 if in_the_way else 8)
            # About four times the picture's own magnification, and never so close that it shows only a few pixels.
            marks.draw_loupe(painter, corner, self.frame, spot, reach=max(8, round(side / 8 / self.scale)))
