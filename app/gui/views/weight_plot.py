"""The selected target's two weights over time. In replay the plot is also the timeline: click or drag to seek."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent, QResizeEvent

from duotrack.gui import theme
from duotrack.model.events import Stretch
from duotrack.model.frames import Role
from duotrack.pipeline.history import History
from duotrack.render.series import weight_lines

_WHOLE_CLIP_S = 75.0  # A longer clip scrolls, as live cameras do.
_SCROLLING_S = 30.0
_FAR_S = 1e6  # Where a stretch that is still going on ends.


class WeightPlot(pg.PlotWidget):  # type: ignore[misc]
    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__(background=theme.CANVAS, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(40)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.getPlotItem().setContentsMargins(0, 0, 12, 0)
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.getAxis("bottom").tickStrings = lambda values, *_: [f"{value:g} s" for value in values]
        self.shades = [self.plot(pen=None, fillLevel=0) for _ in Role]
        self.curves = [self.plot() for _ in Role]
        self.overlap = self.plot()
        self._playhead = self.addLine(x=0)
        self.stretches: list[Stretch] = []
        self._labels: list[object] = []
        self._duration_s: float | None = None
        self._frozen = False
        self.restyle()

    def restyle(self) -> None:
        self.ensurePolished()
        self.setBackground(theme.current(theme.CANVAS))
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.current(theme.BORDER))
            self.getAxis(side).setTextPen(theme.current(theme.MUTED))
            self.getAxis(side).setTickFont(QFont(self.font()))
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.5") + 14)
        self.getAxis("bottom").setHeight(self.fontMetrics().height() + 8)
        for curve, shade, colour in zip(
            self.curves, self.shades, map(theme.current, theme.CAMERA_COLOURS), strict=True
        ):
            curve.setPen(pg.mkPen(colour, width=theme.line()))
            shade.setFillBrush(theme.translucent(colour, 48))
        self.overlap.setPen(pg.mkPen(theme.current(theme.GOOD)))
        self._playhead.setPen(pg.mkPen(theme.current(theme.TEXT), width=theme.line() // 2))
        self._label_stretches()

    def reset(self, duration_s: float | None, cameras: Sequence[Role]) -> None:
        self._duration_s, self.stretches = duration_s, []
        for role in Role:  # A camera that the rig never had is not a dead one.
            self.curves[role].setVisible(role in cameras)
            self.shades[role].setVisible(role in cameras)
        self._label_stretches()
        self.show_history(None, 0.0)

    def show_stretches(self, stretches: Sequence[Stretch]) -> None:
        first_s, last_s = self.viewRange()[0]
        shown = [each for each in stretches if each.end_s > first_s and each.start_s < last_s]
        if shown != self.stretches:
            self.stretches = shown
            self._label_stretches()

    def _label_stretches(self) -> None:
        for item in self._labels:
            self.removeItem(item)
        self._labels = []
        # One row above the curves for the clip's own events, and one for each spoiled camera.
        tones = [(None, theme.MUTED, 0.5), *((role, theme.CAMERA_COLOURS[role], 0.0) for role in Role)]
        rows = [
            (theme.current(tone), [s for s in self.stretches if s.camera is r], anchor) for r, tone, anchor in tones
        ]
        rows = [row for row in rows if row[1]]
        share = (self.fontMetrics().height() + 5) / max(self.height() - 30, 60)
        step = 1.1 * share / max(1 - share * len(rows), 0.4)
        for number, (colour, events, anchor) in enumerate(rows):
            y = 1.06 + number * step
            for event in events:
                end_s = min(event.end_s, self._duration_s or _FAR_S) if event.camera is not None else event.end_s
                name = pg.TextItem(event.name, colour, anchor=(anchor, 0.85))
                name.setFont(self.font())
                name.setPos(event.start_s + anchor * (end_s - event.start_s), y + 0.02)
                bar = pg.PlotCurveItem([event.start_s, end_s], [y, y], pen=pg.mkPen(colour, width=theme.line()))
                self._labels += [name, bar]
        for item in self._labels:
            self.addItem(item)
        self.setYRange(-0.04, 1.07 + len(rows) * step, padding=0)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._label_stretches()

    def show_history(self, history: History | None, time_s: float) -> None:
        if self._duration_s is not None and self._duration_s <= _WHOLE_CLIP_S:
            span = 0.0, max(self._duration_s, 0.1)
        elif self._frozen:
            span = self.viewRange()[0]
        else:
            start_s = max(time_s - _SCROLLING_S * (0.97 if self._duration_s is None else 0.75), 0.0)
            span = start_s, start_s + _SCROLLING_S
        if list(span) != self.viewRange()[0]:
            self.setXRange(*span, padding=0)
        self._playhead.setValue(time_s)
        for curve, shade, (weights, outages) in zip(
            self.curves, self.shades, weight_lines(history, *span), strict=True
        ):
            curve.setData(*weights, connect="finite")
            shade.setData(*outages)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._frozen = self._duration_s is not None  # Or the axis would run away under the pointer.
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._frozen:
            self.sought.emit(self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._frozen = False
