"""The strip under the views: play, step and seek, over the weight plot."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QSlider, QVBoxLayout, QWidget

from duotrack.capture.files.clip import Clip
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.views.weight_plot import WeightPlot
from duotrack.gui.widgets import action, plain_label, switch, tool_button
from duotrack.model.frames import Role
from tracker_core import TRACKERS
from tracker_core.metrics import overlaps

_REFRESH_MS = 80  # The plot is the costliest thing to paint, and need not follow every frame.
_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


def clock_text(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:05.2f}"


class Timeline(QWidget):
    def __init__(self, window: QWidget, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._stale = False
        self.plot = WeightPlot()
        self.play = action(window, "Play or pause", self._toggle, "Space", "play")
        self._icons = theme.icon("play"), theme.icon("pause")
        self._playing = False
        self.slider = QSlider(Qt.Orientation.Horizontal)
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

        self._transport = QWidget()
        transport = QHBoxLayout(self._transport)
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
        column.addWidget(self._transport)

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

    def _jump(self, seconds: float) -> None:
        if (replay := self._controller.replay) and (step := self._controller.step):
            replay.seek(replay.clip.index_at(step.pair.time_s + seconds))

    def _change_speed(self, by: int) -> None:
        self._set_speed(_SPEEDS[min(max(_SPEEDS.index(self.speed) + by, 0), len(_SPEEDS) - 1)])

    def _set_speed(self, speed: float) -> None:
        self.speed = speed
        self._speed_button.setText(f"{speed:g}x")
        if replay := self._controller.replay:
            replay.speed, replay.looping = speed, self.loop.isChecked()

    def _reset(self) -> None:
        self._set_speed(1.0)
        self.plot.overlap.setData([], [])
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
        session = self._controller.session
        if not (session and step and (self._stale or session.busy) and self.isVisible()):
            return
        self._stale = False
        choice = target.choice if target else self._controller.choice
        self.plot.show_history(target.history if target else None, step.pair.time_s)
        self.plot.show_spoils(session.engine.spoil_changes)
        parts = [f"Weights of {target.name}" if target else "Weights", f"{TRACKERS[choice.name].title} tracker"]
        if replay and (overlap := self._show_overlap(replay.clip, step.pair.time_s)):
            parts.append(overlap)
        self.caption.setText("  ·  ".join(parts))
        if replay:
            times = f"{clock_text(step.pair.time_s)} / {clock_text(replay.clip.times[-1])}"
            self._position.setText(f"{times}   frame {step.pair.index:0{len(str(len(replay.clip)))}}")
            if not self.slider.isSliderDown():
                self._move_slider(step.pair.index, len(replay.clip))

    def _show_overlap(self, clip: Clip, time_s: float) -> str:
        """Plot how well the selected target's box covers the truth, and sum it up as far as this time."""
        truths, target = self._controller.truths, self._controller.target
        if truths is None or target is None:
            self.plot.overlap.setData([], [])
            return ""
        rows = target.history.between(0, np.inf)
        shares = overlaps(rows["box"], truths[:, np.searchsorted(clip.times, rows["time_s"])])
        times, shares = rows["time_s"][labelled := np.isfinite(shares)], shares[labelled]
        self.plot.overlap.setData(times, shares)
        so_far = shares[times <= time_s]
        return f"overlap with the truth (green) {so_far[-1]:.2f}, mean {so_far.mean():.2f}" if len(so_far) else ""
