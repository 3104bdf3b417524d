"""Between the widgets and the session: the only place where the worker's results enter the GUI thread."""

import threading

from PySide6.QtCore import QObject, Qt, Signal

from calibration import Calibration
from duotrack.capture.files.clip import Clip
from duotrack.capture.inputs import Source
from duotrack.model.errors import UserError
from duotrack.pipeline.engine import Step, Target, TrackerChoice
from duotrack.pipeline.live_session import LiveSession
from duotrack.pipeline.origin import truths_of
from duotrack.pipeline.replay_session import ReplaySession
from duotrack.pipeline.session import Session, Update
from duotrack.storage.datasets.labels import Boxes
from duotrack.storage.logs.events import Incident
from tracker_core import Box


class Controller(QObject):
    opened = Signal()
    closing = Signal()
    stepped = Signal(object)  # A Step. Sent again when the selection changes.
    target_started = Signal()
    happened = Signal(object)  # An Incident.
    failed = Signal(str)
    _mail = Signal()

    def __init__(self, parent: QObject, choice: TrackerChoice) -> None:
        super().__init__(parent)
        self.choice = choice
        self.session: Session | None = None
        self.step: Step | None = None  # The one on screen.
        self.truths: Boxes | None = None  # Of an open sequence: (1 or 2, pairs, 4).
        self.selected = 0  # The target that a drawn box goes to, and whose weights are plotted.
        self.adding = False  # Whether the next box is a new target instead.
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
    def targets(self) -> dict[int, Target]:
        return self.session.engine.targets if self.session else {}

    @property
    def target(self) -> Target | None:
        return self.targets.get(self.selected)

    @property
    def primary(self) -> int:
        """The selected target, or the one whose box it shares."""
        target = self.target
        return target.rival_of if target and target.rival_of else self.selected

    def open(self, source: Source, calibration: Calibration | None = None) -> None:
        self.close()
        kind = ReplaySession if isinstance(source, Clip) else LiveSession
        self.session = kind(source, calibration, self)
        if isinstance(source, Clip) and source.first_box and self.replay:
            self.replay.seek(source.first_box[0])
            try:
                self.truths = truths_of(source)
            except UserError as error:
                self.failed.emit(str(error))
        self.opened.emit()
        self.session.start()
        self.session.warm(self.choice.name)

    def close(self) -> None:
        if self.session:
            self.closing.emit()
            self.session.close()
        self.session = self.step = self._inbox = self.truths = None
        self.holding, self.adding, self.selected = False, False, 0

    def hold(self) -> None:
        """Keep the picture still while a box is drawn on it."""
        self.holding = True
        self._resume = bool(self.replay and self.replay.playing)
        if self.replay and self.step:
            self.replay.pause(at=self.step.pair.index)

    def release(self, box: Box | None, *, as_new: bool = False) -> None:
        self.holding = False
        if box:
            self.track(box, as_new=as_new)
        if self.replay and self._resume:
            self.replay.play()

    def track(self, box: Box, *, as_new: bool = False) -> None:
        if self.session and self.step:
            is_new = as_new or self.adding or not self.selected
            self.selected, self.adding = self.session.new_number() if is_new else self.primary, False
            self.session.start_target(self.selected, box, self.step.pair, self.choice)
            self.target_started.emit()

    def track_label(self) -> None:
        if (replay := self.replay) and replay.clip.first_box:
            index, box = replay.clip.first_box
            self.selected = self.primary or replay.new_number()
            replay.start_target(self.selected, box, replay.clip.pair(index), self.choice)
            replay.play()
            self.target_started.emit()

    def select(self, number: int) -> None:
        self.selected = number
        self.refresh()

    def select_next(self, by: int) -> None:
        if numbers := list(self.targets):
            at = numbers.index(self.selected) + by if self.selected in numbers else 0
            self.select(numbers[at % len(numbers)])

    def refresh(self) -> None:
        if self.step:
            self.stepped.emit(self.step)

    def remove_target(self) -> None:
        if self.session:
            self.session.remove_targets([self.selected])

    def remove_all(self) -> None:
        if self.session:
            self.session.remove_targets(list(self.targets))

    def undo(self) -> None:
        if self.session:
            self.session.undo()

    def set_choice(self, choice: TrackerChoice) -> None:
        self.choice = choice
        if self.session:
            self.session.change_tracker(choice)

    def on_update(self, update: Update) -> None:
        with self._inbox_lock:
            was_empty, self._inbox = self._inbox is None, update
        if was_empty:
            self._mail.emit()

    def on_incident(self, incident: Incident) -> None:
        self.happened.emit(incident)

    def on_error(self, message: str) -> None:
        self.failed.emit(message)

    def _collect(self) -> None:
        with self._inbox_lock:
            update, self._inbox = self._inbox, None
        if not (update and self.session) or self.holding:
            return
        is_current = update.generation == self.session.generation
        if is_current and self.session.is_settled and self.selected not in self.targets:
            self.selected = max((n for n, target in self.targets.items() if not target.rival_of), default=0)
        if is_current or self.step is None:
            self.step = update.step
            self.stepped.emit(update.step)
