"""The strip under the views: play, step and seek, over the weight plot."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSlider, QToolButton, QVBoxLayout, QWidget

from app.capture.frames import Role
from app.gui import theme
from app.gui.controller import Controller
from app.gui.weight_plot import WeightPlot
from app.gui.widgets import action, plain_label
from tracker_core import TRACKERS

_REFRESH_MS = 80  # The plot is the costliest thing to paint, and need not follow every frame.


def clock_text(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:05.2f}"


class Timeline(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._stale = False
        self.plot = WeightPlot()
        self.play = action(self, "Play or pause", self._toggle, "Space", "play")
        self._icons = theme.icon("play"), theme.icon("pause")
        self._playing = False
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self._seek)
        self._position = plain_label(colour=theme.MUTED)
        self.caption = plain_label(colour=theme.MUTED)

        self.plot.setToolTip("Blue: visible. Orange: thermal. A shaded stretch is where that camera was down.")

        self._transport = QWidget()
        transport = QHBoxLayout(self._transport)
        transport.setContentsMargins(0, 0, 16, 0)
        for each in (
            action(self, "Back to the start", lambda: self._seek(0), "Home", "skip-backward"),
            action(self, "Previous frame", lambda: self._step_by(-1), "Left", "step-backward"),
            self.play,
            action(self, "Next frame", lambda: self._step_by(1), "Right", "step-forward"),
        ):
            tool = QToolButton()
            tool.setDefaultAction(each)
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            transport.addWidget(tool)
        transport.addWidget(self.slider, 1)
        transport.addWidget(self._position)
        row = QHBoxLayout()
        row.addWidget(self._transport, 1)
        row.addWidget(self.caption)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self.plot, 1)

        self.plot.sought.connect(
            lambda time_s: self._seek(controller.replay.clip.index_at(time_s) if controller.replay else 0)
        )
        controller.opened.connect(self._reset)
        controller.stepped.connect(lambda: setattr(self, "_stale", True))
        timer = QTimer(self, interval=_REFRESH_MS)
        timer.timeout.connect(self._refresh)
        timer.start()

    def _toggle(self) -> None:
        if (replay := self._controller.replay) and not self._controller.holding:
            if replay.playing:
                replay.pause()
            else:
                replay.play()

    def _seek(self, index: int) -> None:
        if self._controller.replay:
            self._controller.replay.seek(index)

    def _step_by(self, count: int) -> None:
        if self._controller.replay:
            self._controller.replay.step_by(count)

    def _reset(self) -> None:
        clip = self._controller.replay.clip if self._controller.replay else None
        self._transport.setVisible(clip is not None)
        self.plot.reset(float(clip.times[-1]) if clip else None, clip.events if clip else ())
        assert self._controller.session
        self.plot.show_cameras([self._controller.session.engine.source.has(role) for role in Role])
        self._move_slider(0, len(clip) if clip else 1)

    def _move_slider(self, index: int, count: int) -> None:
        self.slider.blockSignals(True)
        self.slider.setRange(0, count - 1)
        self.slider.setPageStep(max(count // 20, 1))
        self.slider.setValue(index)
        self.slider.blockSignals(False)

    def _refresh(self) -> None:
        replay, step, target = self._controller.replay, self._controller.step, self._controller.target
        if replay and replay.playing != self._playing:
            self._playing = replay.playing
            self.play.setIcon(self._icons[self._playing])
        if not (self._stale and step):
            return
        self._stale = False
        choice = target.choice if target else self._controller.choice
        self.caption.setText(f"Weights  ·  {TRACKERS[choice.name].title} tracker")
        self.plot.show_history(target.history if target else None, step.pair.time_s)
        if replay:
            times = f"{clock_text(step.pair.time_s)} / {clock_text(replay.clip.times[-1])}"
            self._position.setText(f"{times}   frame {step.pair.index:0{len(str(len(replay.clip)))}}")
            if not self.slider.isSliderDown():
                self._move_slider(step.pair.index, len(replay.clip))
