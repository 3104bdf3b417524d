"""The bar above the pictures: shortcuts that fill in points, editing, and CSV files."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QFileDialog, QToolBar

from calibration import Calibration, CalibrationError, PointPair
from calibration.automatic import match_scene
from calibration.boards import Board, match_board
from calibration.fitting import check_points
from duotrack.gui.theme import icon
from duotrack.gui.wizard.editor import PointEditor
from duotrack.gui.wizard.frame_bar import FrameBar
from duotrack.model.errors import UserError
from duotrack.model.frames import Image
from duotrack.storage.points import read_points, write_points

Pairs = tuple[PointPair, ...]
_CSV = "Points (*.csv *.txt);;All files (*)"


class PointTools(QToolBar):
    said = Signal(str, bool)  # A message, and whether it reports a failure.

    def __init__(self, editor: PointEditor, frames: FrameBar) -> None:
        super().__init__()
        self._editor, self._frames = editor, frames
        self._job: tuple[Future[Pairs], int | None, bool] | None = None  # With its frame, and whether it replaces.
        self._poll = QTimer(self, interval=30)
        self._poll.timeout.connect(self._collect)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        self.automatic = self._add(
            "auto-fix", "Automatic", "Match the scene itself, or refine rough clicks", self._auto
        )
        self.find_board = self._add("dots-grid", "Board", "Find a circle grid or chessboard", self._board)
        self.board = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.board.addItems(["circles:6x4", "chess:9x6"])
        self.board.setToolTip("The board's kind and size: circles, or a chessboard's inner corners, across x down")
        self.board.setMinimumContentsLength(11)
        self.addWidget(self.board)
        self.addSeparator()
        keys = QKeySequence.StandardKey
        self.undo = self._add("undo", "", "Undo", editor.undo, QKeySequence.keyBindings(keys.Undo))
        self.redo = self._add("redo", "", "Redo", editor.redo, QKeySequence.keyBindings(keys.Redo))
        erase = [QKeySequence(Qt.Key.Key_Delete), QKeySequence(Qt.Key.Key_Backspace)]
        self.delete = self._add("close", "", "Delete the selected pair", editor.delete, erase)
        self.clear_all = self._add("delete-sweep-outline", "", "Delete all pairs", self._clear)
        self.addSeparator()
        self.load = self._add("tray-arrow-down", "Import", "Read points from a CSV file", self._import)
        self.store = self._add("tray-arrow-up", "Export", "Write the points to a CSV file", self._export)
        editor.changed.connect(self._refresh)
        frames.changed.connect(self._refresh)
        self._refresh()

    def stop(self) -> None:
        self._poll.stop()

    def _add(
        self, picture: str, text: str, tip: str, slot: Callable[[], None], keys: list[QKeySequence] | None = None
    ) -> QAction:
        action = self.addAction(icon(picture), text)
        action.setShortcuts(keys or [])
        action.setToolTip(f"{tip} ({keys[0].toString()})" if keys else tip)
        action.triggered.connect(slot)
        return action

    def _refresh(self) -> None:
        editor = self._editor
        for action in (self.automatic, self.find_board):
            action.setEnabled(self._job is None and self._frames.images is not None)
        self.undo.setEnabled(editor.can_undo)
        self.redo.setEnabled(editor.can_redo)
        self.delete.setEnabled(editor.selected is not None or editor.pending is not None)
        for action in (self.clear_all, self.store):
            action.setEnabled(bool(editor.pairs))

    def _clear(self) -> None:
        self._editor.replace_pairs(())

    def _auto(self) -> None:
        self._start("Matching the scene…", match_scene, replaces=True)

    def _board(self) -> None:
        try:
            board = Board.parse(self.board.currentText())
        except CalibrationError as error:
            self.said.emit(f"{error}.", True)
            return
        self._start(
            f"Looking for a {board}…",
            lambda visible, thermal, guess: match_board(visible, thermal, board, guess),
            replaces=False,
        )

    def _start(self, doing: str, match: Callable[[Image, Image, Calibration | None], Pairs], *, replaces: bool) -> None:
        self._frames.hold()
        if images := self._frames.images:
            pool = ThreadPoolExecutor(1, "matching")
            self._job = pool.submit(match, *images, self._editor.guess), self._frames.index, replaces
            pool.shutdown(wait=False)
            self._poll.start()
            self._refresh()
            self.said.emit(doing, False)

    def _collect(self) -> None:
        if not (self._job and self._job[0].done()):
            return
        (future, frame, replaces), self._job = self._job, None
        self._poll.stop()
        self._refresh()
        if isinstance(error := future.exception(), CalibrationError):
            self.said.emit(f"{error}.", True)
            return
        found = [replace(pair, frame=frame) for pair in future.result()]
        kept = [pair for pair in self._editor.pairs if not (replaces and pair.frame in (frame, None))]
        self._offer("Found", kept, found)

    def _offer(self, verb: str, kept: list[PointPair], new: list[PointPair]) -> None:
        dropped = len(self._editor.pairs) - len(kept)
        self._editor.replace_pairs([*kept, *new])
        replaced = f", in place of {dropped} that Undo brings back" if dropped else ""
        self.said.emit(f"{verb} {len(new)} pairs{replaced}. They can be edited like any others.", False)

    def _import(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Import points", filter=_CSV)[0]:
            try:
                pairs = read_points(Path(name))
                check_points(pairs, *self._editor.cameras)
            except (UserError, CalibrationError) as error:
                self.said.emit(str(error), True)
            else:
                self._offer("Imported", [], list(pairs))

    def _export(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Export points", "points.csv", _CSV)[0]:
            try:
                write_points(self._editor.pairs, Path(name))
            except UserError as error:
                self.said.emit(str(error), True)
            else:
                self.said.emit(f"Wrote {name}", False)
