"""Between the widgets and the session: the only place where the worker's results enter the GUI thread."""

import threading

from PySide6.QtCore import QObject, Qt, Signal

from app.capture.clip import Clip
from app.capture.inputs import Source
from app.pipeline.engine import Step, Target, TrackerChoice
from app.pipeline.live_session import LiveSession
from app.pipeline.replay_session import ReplaySession
from app.pipeline.session import Session, Update, warm_up_once
from calibration import Calibration
from tracker_core import Box


class Controller(QObject):
    opened = Signal()
    closing = Signal()
    stepped = Signal(object)  # A Step.
    target_started = Signal()
    failed = Signal(str)
    _mail = Signal()

    def __init__(self, parent: QObject, choice: TrackerChoice) -> None:
        super().__init__(parent)
        self.choice = choice
        self.session: Session | None = None
        self.step: Step | None = None  # The one on screen.
        self.selected = 1  # The target that a drawn box goes to, and whose weights are plotted.
        self.holding = False
        self._resume = False
        # Only the newest update waits here, so a busy window never falls behind.
        self._inbox: Update | None = None
        self._inbox_lock = threading.Lock()
        self._mail.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def replay(self) -> ReplaySession | None:
        return self.session if isinstance(self.session, ReplaySession) else None

    @property
    def live(self) -> LiveSession | None:
        return self.session if isinstance(self.session, LiveSession) else None

    @property
    def target(self) -> Target | None:
        return self.session.engine.targets.get(self.selected) if self.session else None

    def open(self, source: Source, calibration: Calibration | None = None) -> None:
        self.close()
        kind = ReplaySession if isinstance(source, Clip) else LiveSession
        self.session = kind(source, calibration, self._post, self.failed.emit)
        if self.replay and self.replay.clip.first_box:
            self.replay.seek(self.replay.clip.first_box[0])
        self.opened.emit()
        self.session.start()
        threading.Thread(target=warm_up_once, args=(self.choice.name,), name="warm-up", daemon=True).start()

    def close(self) -> None:
        if self.session:
            self.closing.emit()
            self.session.close()
        self.session = self.step = self._inbox = None
        self.holding, self.selected = False, 1

    def hold(self) -> None:
        """Keep the picture still while a box is drawn on it."""
        self.holding = True
        self._resume = bool(self.replay and self.replay.playing)
        if self.replay and self.step:
            self.replay.pause(at=self.step.pair.index)

    def release(self, box: Box | None) -> None:
        self.holding = False
        if box:
            self.track(box)
        if self.replay and self._resume:
            self.replay.play()

    def track(self, box: Box) -> None:
        if self.session and self.step:
            self.session.start_target(self.selected, box, self.step.pair, self.choice)
            self.target_started.emit()

    def track_label(self) -> None:
        if (replay := self.replay) and replay.clip.first_box:
            index, box = replay.clip.first_box
            replay.start_target(self.selected, box, replay.clip.pair(index), self.choice)
            replay.play()
            self.target_started.emit()

    def remove_target(self) -> None:
        if self.session:
            self.session.remove_target(self.selected)

    def _post(self, update: Update) -> None:
        with self._inbox_lock:
            was_empty, self._inbox = self._inbox is None, update
        if was_empty:
            self._mail.emit()

    def _collect(self) -> None:
        with self._inbox_lock:
            update, self._inbox = self._inbox, None
        if (
            update
            and self.session
            and not self.holding
            and (self.step is None or update.generation == self.session.generation)
        ):
            self.step = update.step
            self.stepped.emit(update.step)
