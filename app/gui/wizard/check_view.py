"""Both pictures in one, with each point's residual as an arrow."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter

from calibration.fitting import PointState
from duotrack.gui import theme
from duotrack.gui.wizard import marks
from duotrack.gui.wizard.editor import PointEditor
from duotrack.gui.wizard.panel import STATE_COLOURS
from duotrack.gui.wizard.zoom_view import ZoomView

_ARROW_GAIN = 10  # Good residuals are under a pixel, too short to see at their true length.


class CheckView(ZoomView):
    def __init__(self, editor: PointEditor) -> None:
        title = f"Green arrows show each pair's error, {_ARROW_GAIN} times enlarged"
        super().__init__(editor.cameras[0], title, theme.TEXT)
        self._editor = editor
        editor.changed.connect(self.update)

    def paint_over(self, painter: QPainter) -> None:
        if not (fit := self._editor.fit):
            return
        for index, (pair, state, residual) in enumerate(
            zip(self._editor.pairs, fit.states, fit.residuals, strict=True)
        ):
            start, colour = self.position_of(pair.visible), STATE_COLOURS[state]
            if state in (PointState.USED, PointState.WRONG) and np.isfinite(residual).all():
                reach = QPointF(*residual) * self.scale * (_ARROW_GAIN if state is PointState.USED else 1)
                marks.draw_arrow(painter, QLineF(start, start + reach), colour)
            number = index + 1 if self._editor.stands_out(index) else None
            marks.draw_point(painter, start, number, colour, selected=index == self._editor.selected)
