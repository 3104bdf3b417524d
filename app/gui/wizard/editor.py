"""The points being edited, their history and their fit. No widgets."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from calibration import Calibration, CalibrationError, CameraGeometry, PointPair
from calibration.fitting import Fit, PointState, fit_calibration
from calibration.model import Model
from duotrack.model.frames import Role

Spot = tuple[float, float]
_HISTORY = 200
_REFIT_MS = 60


@dataclass(frozen=True, slots=True)
class _State:
    pairs: tuple[PointPair, ...] = ()
    pending: tuple[Role, Spot] | None = None  # The first half of a new pair.


def spot_of(pair: PointPair, role: Role) -> Spot:
    return pair.visible if role is Role.VISIBLE else pair.thermal


class PointEditor(QObject):
    changed = Signal()

    def __init__(self, cameras: tuple[CameraGeometry, CameraGeometry], opened: Calibration | None, parent: QObject):
        super().__init__(parent)
        self.cameras = cameras
        self.frame: int | None = None  # The one on show, which new pairs belong to.
        self.selected: int | None = None
        self.model: Model | None = None
        self.fit: Fit | None = None
        self.problem = ""  # Why there is no fit.
        self._opened = opened
        self._state = _State(opened.points if opened else ())
        self._undo: deque[_State] = deque(maxlen=_HISTORY)
        self._redo: list[_State] = []
        self._gesture: object = None
        self._refit_soon = QTimer(self, singleShot=True, interval=_REFIT_MS)
        self._refit_soon.timeout.connect(self.refit)
        self.refit()
        if opened and self.fit and self.fit.calibration.model != opened.model:
            self.choose_model(opened.model)

    @property
    def pairs(self) -> tuple[PointPair, ...]:
        return self._state.pairs

    @property
    def pending(self) -> tuple[Role, Spot] | None:
        return self._state.pending

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    @property
    def guess(self) -> Calibration | None:
        """The best mapping at hand."""
        return self.fit.calibration if self.fit and self.fit.verdict.usable else self._opened

    def state_of(self, index: int) -> PointState:
        if self.fit:
            return self.fit.states[index]
        return PointState.USED if self.pairs[index].enabled else PointState.OFF

    def stands_out(self, index: int) -> bool:
        return index == self.selected or self.state_of(index) is not PointState.USED

    def is_on_show(self, pair: PointPair) -> bool:
        return pair.frame is None or self.frame is None or pair.frame == self.frame

    def predict(self, role: Role, spot: Spot) -> Spot | None:
        """Where the other camera should see what `role` sees at `spot`."""
        if not (guess := self.guess):
            return None
        point = guess.to_thermal(spot) if role is Role.VISIBLE else guess.to_visible(spot)
        return (float(point[0, 0]), float(point[0, 1])) if self.cameras[1 - role].contains(point)[0] else None

    def show_frame(self, frame: int | None) -> None:
        self.frame = frame
        self.changed.emit()

    def select(self, index: int | None) -> None:
        if index != self.selected:
            self.selected, self._gesture = index, None
            self.changed.emit()

    def choose_model(self, model: Model | None) -> None:
        self.model = model
        self.refit()

    def place(self, role: Role, spot: Spot) -> None:
        """Begin a pair, or finish the one begun in the other picture."""
        if self.pending is None or self.pending[0] is role:
            self.selected = None
            self._commit(_State(self.pairs, (role, spot)))
            return
        visible, thermal = (spot, self.pending[1]) if role is Role.VISIBLE else (self.pending[1], spot)
        self.selected = len(self.pairs)
        self._commit(_State((*self.pairs, PointPair(visible, thermal, frame=self.frame))))

    def move(self, index: int | None, role: Role, spot: Spot, gesture: object) -> None:
        """Move one end of a pair, or the pending point. Consecutive moves of one `gesture` undo together."""
        camera = self.cameras[role]
        x, y = np.clip(spot, 0, (camera.width - 1, camera.height - 1)).tolist()
        if gesture != self._gesture:
            self._remember()
            self._gesture = gesture
        if index is None:
            self._state = replace(self._state, pending=(role, (x, y)))
        else:
            pair = self.pairs[index]
            moved = replace(pair, visible=(x, y)) if role is Role.VISIBLE else replace(pair, thermal=(x, y))
            self._state = self._with(index, moved)
            if not self._refit_soon.isActive():
                self._refit_soon.start()
        self.changed.emit()

    def toggle(self, index: int | None) -> None:
        if index is not None:
            self._commit(self._with(index, replace(self.pairs[index], enabled=not self.pairs[index].enabled)))

    def delete(self) -> None:
        """Remove the selected pair, or else the pending point."""
        if self.selected is None:
            self.drop_pending()
        else:
            index, self.selected = self.selected, None
            self._commit(self._with(index))

    def drop_pending(self) -> None:
        if self.pending:
            self._commit(_State(self.pairs))

    def replace_pairs(self, pairs: Iterable[PointPair]) -> None:
        self.selected = None
        self._commit(_State(tuple(pairs)))

    def undo(self) -> None:
        if self._undo:
            self._redo.append(self._state)
            self._restore(self._undo.pop())

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self._state)
            self._restore(self._redo.pop())

    def refit(self) -> None:
        self._refit_soon.stop()
        try:
            self.fit, self.problem = fit_calibration(self.pairs, *self.cameras, self.model), ""
        except CalibrationError as error:
            self.fit, self.problem = None, f"{error}."
        self.changed.emit()

    def _with(self, index: int, *pairs: PointPair) -> _State:
        return replace(self._state, pairs=(*self.pairs[:index], *pairs, *self.pairs[index + 1 :]))

    def _remember(self) -> None:
        self._undo.append(self._state)
        self._redo.clear()

    def _commit(self, state: _State) -> None:
        self._remember()
        self._restore(state)

    def _restore(self, state: _State) -> None:
        self._state, self._gesture = state, None
        if self.selected is not None and self.selected >= len(self.pairs):
            self.selected = None
        self.refit()
