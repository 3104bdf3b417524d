"""Between the widgets and the station: the only place where its state enters the GUI thread."""

import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, Qt, Signal

from calibration import Calibration
from duotrack.capture.live.rig import LiveRig
from duotrack.capture.timeline import Timeline
from duotrack.model.choice import TrackerChoice
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Targets
from duotrack.station.state import State
from duotrack.station.station import Station
from tracker_core import Box

P = ParamSpec("P")


class Controller(QObject):
    opened = Signal(object)  # The Timeline.
    closing = Signal()
    changed = Signal(object)  # A State.
    stepped = Signal(object, object)  # The Step now on screen, and its State.
    drew = Signal()
    failed = Signal(str)
    _mail = Signal()

    def __init__(self, parent: QObject, choice: TrackerChoice) -> None:
        super().__init__(parent)
        self.choice = choice
        self.station: Station | None = None
        self.state: State | None = None
        self.step: Step | None = None  # The one on screen, which stays while a box is drawn on it.
        self.adding = False  # Whether the next box is a new target.
        self.holding = False
        # Only the newest state waits here, so a busy window never falls behind.
        self._inbox: State | None = None
        self._inbox_lock = threading.Lock()
        self._mail.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def rig(self) -> LiveRig | None:
        return self.station.timeline if self.station and isinstance(self.station.timeline, LiveRig) else None

    @property
    def targets(self) -> Targets:
        return self.state.run.targets if self.state else {}

    @property
    def is_current(self) -> bool:
        """No command has been given since the state was published."""
        return bool(self.state and self.station and self.state.generation == self.station.generation)

    @property
    def is_settled(self) -> bool:
        return bool(self.is_current and self.state and self.state.is_settled)

    def send(self, command: Callable[Concatenate[Station, P], None], *args: P.args, **kwargs: P.kwargs) -> None:
        if self.station:
            command(self.station, *args, **kwargs)

    def open(self, timeline: Timeline, calibration: Calibration | None = None) -> None:
        self.close()
        self.station = Station(timeline, calibration, self.choice, self.failed.emit)
        self.state = self.station.state
        self.opened.emit(timeline)
        self.station.start(self._post)

    def close(self) -> None:
        if self.station:
            self.closing.emit()
            self.station.close()
            self.changed.emit(self.station.state)
        self.station = self.state = self.step = self._inbox = None
        self.holding = self.adding = False

    def hold(self) -> None:
        """Keep the picture still while a box is drawn on it."""
        self.holding = True
        if self.step:
            self.send(Station.hold, self.step.pair.index)

    def release(self, box: Box | None, as_new: bool = False) -> None:
        self.holding = False
        if box:
            self.track(box, as_new=as_new)
        self.send(Station.release)

    def track(self, box: Box, *, as_new: bool = False) -> None:
        if self.step:
            self.send(Station.draw, box, self.step.pair, as_new=as_new or self.adding)
            self.adding = False
            self.drew.emit()

    def point_at(self, x: float, y: float) -> None:
        if self.step:
            self.send(Station.point_at, x, y, self.step.pair)
            self.adding = False
            self.drew.emit()

    def track_label(self) -> None:
        if (station := self.station) and (label := station.timeline.about.first_box):
            station.draw(label[1], station.timeline.pair(label[0]))
            station.play()
            self.drew.emit()

    def refresh(self) -> None:
        if self.step:
            self.stepped.emit(self.step, self.state)

    def _post(self, state: State) -> None:
        with self._inbox_lock:
            was_empty, self._inbox = self._inbox is None, state
        if was_empty:
            self._mail.emit()

    def _collect(self) -> None:
        with self._inbox_lock:
            state, self._inbox = self._inbox, None
        if not (state and self.station):
            return
        self.state = state
        if (self.is_current or self.step is None) and state.step is not self.step and not self.holding:
            self.step = state.step
            self.refresh()
        self.changed.emit(state)
