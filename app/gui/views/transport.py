"""The strip under the views: play, step and seek, over the weight plot."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QVBoxLayout, QWidget

from duotrack.capture.timeline import Timeline
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.views.weight_plot import WeightPlot
from duotrack.gui.widgets import Slider, action, plain_label, switch, tool_button
from duotrack.render.series import overlap_line, stretches
from duotrack.station.station import Station
from tracker_core import TRACKERS

_REFRESH_MS = 80  # The plot is the costliest thing to paint, and need not follow every frame.
_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


def clock_text(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:05.2f}"


class Transport(QWidget):
    def __init__(self, window: QWidget, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._stale = False
        self._clip: Timeline | None = None  # Live cameras have no transport.
        self.plot = WeightPlot()
        self.play = action(window, "Play or pause", self._toggle, "Space", "play")
        self._icons = theme.icon("play"), theme.icon("pause")
        self._playing = False
        self.slider = Slider()
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self._seek)
        self._position = plain_label(colour=theme.MUTED)
        self.caption = plain_label(colour=theme.MUTED)

        self.plot.setToolTip("Blue: visible. Orange: thermal. A shaded stretch is where that camera was down.")

        self.speed = 1.0
        speeds = QMenu(self)
        for speed in _SPEEDS:
            speeds.addAction(f"{speed:g}x", partial(self._set_speed, speed))
        self._speed_button = tool_button(speeds)
        self._speed_button.setToolTip("Speed (- and +)")
        self.slower = action(window, "Slower", lambda: self._change_speed(-1), "-")
        self.faster = action(window, "Faster", lambda: self._change_speed(1), "+")
        self.faster.setShortcuts([QKeySequence("+"), QKeySequence("=")])
        self.loop = switch(window, "Loop", lambda _: self._set_speed(self.speed), "L", "loop")
        self.loop.setIcon(theme.icon("repeat"))
        self.keys = [
            self.slower,
            self.faster,
            action(window, "Back five seconds", lambda: self._jump(-5), "Shift+Left"),
            action(window, "On five seconds", lambda: self._jump(5), "Shift+Right"),
        ]

        self._buttons = QWidget()
        transport = QHBoxLayout(self._buttons)
        transport.setContentsMargins(0, 0, 0, 0)
        for each in (
            action(window, "Back to the start", lambda: self._seek(0), "Home", "skip-backward"),
            action(window, "Previous frame", lambda: self._step_by(-1), "Left", "step-backward"),
            self.play,
            action(window, "Next frame", lambda: self._step_by(1), "Right", "step-forward"),
            self.loop,
        ):
            transport.addWidget(tool_button(each))
            self.keys.insert(-4, each)
        transport.addWidget(self._speed_button)
        transport.addWidget(self.slider, 1)
        transport.addWidget(self._position)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.caption)
        column.addWidget(self.plot, 1)
        column.addWidget(self._buttons)

        self.plot.sought.connect(self._seek_time)
        controller.opened.connect(self._reset)
        for signal in (controller.changed, controller.stepped):
            signal.connect(lambda: setattr(self, "_stale", True))
        timer = QTimer(self, interval=_REFRESH_MS)
        timer.timeout.connect(self._refresh)
        timer.start()

    def _toggle(self) -> None:
        if not self._controller.holding:
            self._send(Station.play_or_pause)

    def _send(self, command: Callable[[Station], None]) -> None:
        if self._clip:
            self._controller.send(command)

    def _seek(self, index: int) -> None:
        self._send(lambda station: station.seek(index))

    def _step_by(self, count: int) -> None:
        self._send(lambda station: station.step_by(count))

    def _seek_time(self, time_s: float) -> None:
        self._send(lambda station: station.seek(station.timeline.index_at(time_s)))

    def _jump(self, seconds: float) -> None:
        if step := self._controller.step:
            self._seek_time(step.pair.time_s + seconds)

    def _change_speed(self, by: int) -> None:
        self._set_speed(_SPEEDS[min(max(_SPEEDS.index(self.speed) + by, 0), len(_SPEEDS) - 1)])

    def _set_speed(self, speed: float) -> None:
        self.speed = speed
        self._speed_button.setText(f"{speed:g}x")
        self._send(lambda station: station.set_pace(speed, looping=self.loop.isChecked()))

    def _reset(self, timeline: Timeline) -> None:
        self._clip = clip = None if timeline.is_growing else timeline
        self._set_speed(1.0)
        self._buttons.setVisible(clip is not None)
        self.plot.reset(clip.time_at(clip.span[-1]) if clip else None, timeline.cameras)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, clip.span[-1] if clip else 0)

    def _refresh(self) -> None:
        state, step = self._controller.state, self._controller.step
        if not (state and step and self._stale and self.isVisible()):
            return
        if state.playing != self._playing:
            self._playing = state.playing
            self.play.setIcon(self._icons[self._playing])
        self._stale, target, pair = False, state.target, step.pair
        history = target.history if target else None
        self.plot.show_history(history, pair.time_s)
        self.plot.show_stretches(stretches(state.run))
        tracker = target.tracker_name(pair.index) if target else self._controller.choice.name
        parts = [f"Weights of {target.name}" if target else "Weights"]
        parts += [f"{TRACKERS[tracker].title} tracker"] if tracker else []
        about = state.run.timeline.about
        self.plot.overlap.setData(*(overlap := overlap_line(history, about.labels)))
        if len(so_far := overlap.y[overlap.x <= pair.time_s]):
            parts.append(
                f"overlap with the {about.labels_name.lower()} (green) {so_far[-1]:.2f}, mean {so_far.mean():.2f}"
            )
        self.caption.setText("  ·  ".join(parts))
        if clip := self._clip:
            times = f"{clock_text(pair.time_s)} / {clock_text(clip.time_at(clip.span[-1]))}"
            self._position.setText(f"{times}   frame {pair.index:0{len(str(len(clip.span)))}}")
            if not self.slider.isSliderDown() and self._controller.is_current:
                with QSignalBlocker(self.slider):
                    self.slider.setValue(pair.index)
