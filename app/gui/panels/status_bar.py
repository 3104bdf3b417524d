"""The bottom line: what the tracker is doing, and how live capture is keeping up."""

import html
from collections import deque
from pathlib import Path
from statistics import median

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from duotrack.capture.files.clip import Clip
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import action, plain_label, tool_button
from duotrack.model.clock import now_s
from duotrack.storage.logs.journal import logs_folder


class StatusBar(QStatusBar):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.activity, self.capture = plain_label(colour=theme.MUTED), plain_label(colour=theme.MUTED)
        self.activity.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.latencies_s: deque[float] = deque(maxlen=30)  # From a frame's arrival to its box on screen.
        self._skews_s: deque[float] = deque(maxlen=30)
        self._measured = -1
        self.setContentsMargins(8, 0, 8, 0)
        self.setMinimumWidth(200)  # Or a long line would widen the window.
        self.setSizeGripEnabled(False)
        self.addWidget(self.activity, 1)
        self.addPermanentWidget(self.capture)
        self.open_logs = action(self, "Show the logs", self._open_logs)
        self.log = tool_button(self.open_logs)
        self.log.setStyleSheet("padding: 1px 6px;")
        self.addPermanentWidget(self.log)
        self.log.hide()
        controller.opened.connect(self._reset)
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self._refresh)
        timer.start()

    def _reset(self) -> None:
        self.latencies_s.clear()
        self._skews_s.clear()

    @property
    def _log_folder(self) -> Path | None:
        return self._controller.state.log_folder if self._controller.state else None

    def _open_logs(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._log_folder or logs_folder()))

    def note_paint(self) -> None:
        step = self._controller.step
        if step and step.pair.index != self._measured:
            self._measured = step.pair.index
            if arrivals := [frame.arrived_s for frame in step.pair.frames if frame and frame.arrived_s]:
                self.latencies_s.append(now_s() - min(arrivals))
            if step.pair.skew_s is not None:
                self._skews_s.append(abs(step.pair.skew_s))

    def _refresh(self) -> None:
        if (state := self._controller.state) is None:
            return
        step, timeline = self._controller.step, state.run.timeline
        result = step.results.get(state.selected) if step else None
        if state.is_warming:
            text = "Loading the tracker."
        elif state.busy:
            text = state.busy
        elif self._controller.adding:
            text = "Click the new target, or drag a box around it. Esc cancels."
        elif result:
            text = f"{result.state.title()}  ·  confidence {result.confidence:.0%}  ·  drag to redraw, click to add"
        elif state.auto_start:
            text = "Whatever moves into view becomes a target. Click one to see its weights."
        else:
            text = "Click the target in either view, or drag a box around it. Scroll to zoom; right drag to pan."
        self.activity.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.activity.width() - 12)
        )
        folder = self._log_folder
        self.log.setVisible(folder is not None)
        if folder:
            shown = Path("~") / folder.relative_to(Path.home()) if folder.is_relative_to(Path.home()) else folder
            room = self.width() // (6 if state.feeds else 3)
            short = self.fontMetrics().elidedText(str(shown), Qt.TextElideMode.ElideLeft, room)
            self.log.setText(f"Log: {short}".replace("&", "&&"))
            self.log.setToolTip(f"<p>The track log and events are being written to {html.escape(str(folder))}")
        parts = []
        if state.feeds:
            parts += [status.detail for status in state.feeds.values() if status.fps and status.detail]
            timings = (("skew", self._skews_s), ("latency", self.latencies_s))
            parts += [f"{name} {1000 * median(values):.0f} ms" for name, values in timings if values]
            parts.append(f"{state.skipped} skipped")
        elif isinstance(timeline, Clip) and timeline.damaged:
            parts.append(f"{len(timeline.damaged)} unreadable frames")
        self.capture.setText("  ·  ".join(parts))
