"""The selected target's two weights over time. In replay the plot is also the timeline: click or drag to seek."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from app.capture.clip import Event
from app.capture.frames import Role
from app.gui import theme
from app.pipeline.history import FAULT_CODES, History

_WHOLE_CLIP_S = 75.0  # A longer clip scrolls, as live cameras do.
_SCROLLING_S = 30.0


class WeightPlot(pg.PlotWidget):  # type: ignore[misc]
    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__(background=theme.CANVAS, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(110)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.setYRange(-0.04, 1.24, padding=0)
        self.getPlotItem().setContentsMargins(0, 0, 12, 0)
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.getAxis("bottom").tickStrings = lambda values, *_: [f"{value:g} s" for value in values]
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.BORDER)
            self.getAxis(side).setTextPen(theme.MUTED)
        self.shades = [self.plot(pen=None, fillLevel=0, brush=theme.translucent(c, 48)) for c in theme.CAMERA_COLOURS]
        self.curves = [self.plot(pen=pg.mkPen(colour, width=2)) for colour in theme.CAMERA_COLOURS]
        self._playhead = self.addLine(x=0, pen=pg.mkPen(theme.TEXT))
        self._event_items: list[object] = []
        self._duration_s: float | None = None
        self._frozen = False

    def reset(self, duration_s: float | None, events: tuple[Event, ...]) -> None:
        self._duration_s = duration_s
        for item in self._event_items:
            self.removeItem(item)
        self._event_items = []
        for event in events:
            name = pg.TextItem(
                html=f'<span style="color: {theme.MUTED}">{html.escape(event.name)}</span>', anchor=(0.5, 0.85)
            )
            name.setPos((event.start_s + event.end_s) / 2, 1.07)
            bar = pg.PlotCurveItem([event.start_s, event.end_s], [1.05, 1.05], pen=pg.mkPen(theme.MUTED, width=2))
            self._event_items += [name, bar]
            self.addItem(name)
            self.addItem(bar)
        self.show_history(None, 0.0)

    def show_cameras(self, present: list[bool]) -> None:
        """A camera that the rig never had is not a dead one."""
        for curve, shade, shown in zip(self.curves, self.shades, present, strict=True):
            curve.setVisible(shown)
            shade.setVisible(shown)

    def show_history(self, history: History | None, time_s: float) -> None:
        if self._duration_s is not None and self._duration_s <= _WHOLE_CLIP_S:
            span = 0.0, max(self._duration_s, 0.1)
        elif self._frozen:
            span = tuple(self.viewRange()[0])
        else:
            start_s = max(time_s - _SCROLLING_S * (0.97 if self._duration_s is None else 0.75), 0.0)
            span = start_s, start_s + _SCROLLING_S
        self.setXRange(*span, padding=0)
        self._playhead.setValue(time_s)
        rows = history.between(span[0], span[1] + 1e-3) if history else None
        for role in Role:
            if rows is None or len(rows) < 2:
                self.curves[role].setData([], [])
                self.shades[role].setData([], [])
                continue
            times = rows["time_s"]
            self.curves[role].setData(times, rows["weights"][:, role], connect=np.append(np.diff(times) < 1.5, False))
            is_dead = np.isin(rows["cameras"][:, role], FAULT_CODES)
            edges = np.flatnonzero(np.diff(is_dead, prepend=False, append=False)).clip(max=len(times) - 1)
            self.shades[role].setData(np.repeat(times[edges], 2), np.tile([0.0, 1.0, 1.0, 0.0], len(edges) // 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._frozen = self._duration_s is not None  # Or the axis would run away under the pointer.
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._frozen:
            self.sought.emit(self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._frozen = False
