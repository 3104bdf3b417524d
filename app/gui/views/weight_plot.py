"""The selected target's two weights over time. In replay the plot is also the timeline: click or drag to seek."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent, QResizeEvent

from duotrack.capture.files.clip import Event
from duotrack.gui import theme
from duotrack.model.frames import Role
from duotrack.pipeline.engine import SpoilChange
from duotrack.pipeline.history import FAULT_CODES, History

_WHOLE_CLIP_S = 75.0  # A longer clip scrolls, as live cameras do.
_SCROLLING_S = 30.0
_FAR_S = 1e6  # Where a stretch that is still going on ends.


class WeightPlot(pg.PlotWidget):  # type: ignore[misc]
    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__(background=theme.CANVAS, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(110)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.getPlotItem().setContentsMargins(0, 0, 12, 0)
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.getAxis("bottom").tickStrings = lambda values, *_: [f"{value:g} s" for value in values]
        self.shades = [self.plot(pen=None, fillLevel=0) for _ in Role]
        self.curves = [self.plot() for _ in Role]
        self.overlap = self.plot()
        self._playhead = self.addLine(x=0)
        self._events: tuple[Event, ...] = ()
        self.spoiled: list[tuple[Role, Event]] = []
        self._labels: list[object] = []
        self._duration_s: float | None = None
        self._frozen = False
        self.restyle()

    def restyle(self) -> None:
        self.ensurePolished()
        self.setBackground(theme.CANVAS)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.BORDER)
            self.getAxis(side).setTextPen(theme.MUTED)
            self.getAxis(side).setTickFont(QFont(self.font()))
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.5") + 14)
        self.getAxis("bottom").setHeight(self.fontMetrics().height() + 8)
        for curve, shade, colour in zip(self.curves, self.shades, theme.CAMERA_COLOURS, strict=True):
            curve.setPen(pg.mkPen(colour, width=theme.LINE))
            shade.setFillBrush(theme.translucent(colour, 48))
        self.overlap.setPen(pg.mkPen(theme.GOOD))
        self._playhead.setPen(pg.mkPen(theme.TEXT, width=theme.LINE // 2))
        self._label_stretches()

    def reset(self, duration_s: float | None, events: tuple[Event, ...]) -> None:
        self._duration_s, self._events, self.spoiled = duration_s, events, []
        self._label_stretches()
        self.show_history(None, 0.0)

    def show_spoils(self, changes: Sequence[SpoilChange]) -> None:
        """One bar for each stretch in view where a camera was spoiled in one way, whatever the amount."""
        first_s, last_s = self.viewRange()[0]
        spoiled = []
        for role in Role:
            name, since_s = "", 0.0
            for change in (*changes, SpoilChange(0, self._duration_s or _FAR_S, ())):
                now = ", ".join(spoil.fault for spoil in change.spoils if spoil.camera == role)
                if now != name:
                    if name and change.time_s > first_s and since_s < last_s:
                        spoiled.append((role, Event(f"{role.label.title()}: {name}", since_s, change.time_s)))
                    name, since_s = now, change.time_s
        if spoiled != self.spoiled:
            self.spoiled = spoiled
            self._label_stretches()

    def _label_stretches(self) -> None:
        for item in self._labels:
            self.removeItem(item)
        self._labels = []
        # One row above the curves for the clip's own events, and one for each spoiled camera.
        rows = [(theme.MUTED, self._events, 0.5)]
        rows += [(theme.CAMERA_COLOURS[role], tuple(e for r, e in self.spoiled if r is role), 0.0) for role in Role]
        rows = [row for row in rows if row[1]]
        share = (self.fontMetrics().height() + 5) / max(self.height() - 30, 60)
        step = 1.1 * share / max(1 - share * len(rows), 0.4)
        for number, (colour, events, anchor) in enumerate(rows):
            y = 1.06 + number * step
            for event in events:
                name = pg.TextItem(event.name, colour, anchor=(anchor, 0.85))
                name.setFont(self.font())
                name.setPos(event.start_s + anchor * (event.end_s - event.start_s), y + 0.02)
                bar = pg.PlotCurveItem([event.start_s, event.end_s], [y, y], pen=pg.mkPen(colour, width=theme.LINE))
                self._labels += [name, bar]
        for item in self._labels:
            self.addItem(item)
        self.setYRange(-0.04, 1.07 + len(rows) * step, padding=0)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._label_stretches()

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
        if list(span) != self.viewRange()[0]:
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
