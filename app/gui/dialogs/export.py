"""One export from start to finish: where to, which frames, then its progress on a thread of its own."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from duotrack.capture.timeline import Timeline
from duotrack.export.outputs import Progress
from duotrack.gui import theme
from duotrack.gui.widgets import button, plain_label
from duotrack.model.errors import UserError
from duotrack.model.messages import explain
from duotrack.storage.files import unused_path

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    path: Path
    overwrite: bool
    progress: Progress


Work = Callable[[Request], object]


class _CancelledError(Exception):
    pass


class _Job(threading.Thread):
    """The dialog polls it, so it never touches Qt."""

    def __init__(self, work: Work, path: Path, overwrite: bool) -> None:
        super().__init__(name="export", daemon=True)
        self.path, self.share, self.error, self.cancelled = path, 0.0, "", False
        self._work, self._overwrite = work, overwrite

    def run(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._work(Request(self.path, self._overwrite, self._advance))
        except _CancelledError:
            self.error = "Cancelled."
        except Exception as error:
            self.error = explain(error)
            log.warning("Export failed: %s", self.error, exc_info=not isinstance(error, UserError | OSError))

    def _advance(self, done: int, total: int) -> None:
        if self.cancelled:
            raise _CancelledError
        self.share = done / total


class FrameRange(QWidget):
    """A first and a last frame, with their times. The window can still be used, to find them."""

    def __init__(self, clip: Timeline, frames: range, here: Callable[[], int]) -> None:
        super().__init__()
        self._clip = clip
        self.first, self.last = QSpinBox(), QSpinBox()
        self._times = plain_label(colour=theme.MUTED)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for box, value in ((self.first, frames[0]), (self.last, frames[-1])):
            box.setRange(0, clip.span[-1])
            box.setValue(value)
            box.valueChanged.connect(self._show_times)
        for widget in (self.first, plain_label("to"), self.last):
            row.addWidget(widget)
        row.addWidget(self._times, 1)
        row.addWidget(button("From here", lambda: self.first.setValue(here())))
        row.addWidget(button("To here", lambda: self.last.setValue(here())))
        self._show_times()

    @property
    def frames(self) -> range:
        first, last = sorted((self.first.value(), self.last.value()))
        return range(first, last + 1)

    def _show_times(self) -> None:
        first_s, last_s = (self._clip.time_at(self.frames[end]) for end in (0, -1))
        self._times.setText(f"{first_s:.1f} s to {last_s:.1f} s")


class ExportDialog(QDialog):
    """`prepare` reads the form on the GUI thread and returns the work. A `suffix` of "" asks for a folder."""

    def __init__(
        self, parent: QWidget, title: str, about: str, path: Path, suffix: str, prepare: Callable[[], Work]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(620)
        self._suffix, self._prepare = suffix, prepare
        self._job: _Job | None = None
        self._confirmed: Path | None = None  # The file that the user has been told exists.
        self.saved: Path | None = None
        self.path = QLineEdit(str(path))
        self.path.textChanged.connect(self._forget_warning)
        self.message = plain_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = QProgressBar(maximum=1000)
        self.start_button, self.close_button = button("Export", self._go), button("Cancel", self.reject)
        self.start_button.setProperty("primary", True)
        self.start_button.setDefault(True)
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._poll)

        self._fields, place, buttons = QWidget(), QHBoxLayout(), QHBoxLayout()
        self.form = QFormLayout(self._fields)
        self.form.setContentsMargins(0, 4, 0, 0)
        place.addWidget(self.path, 1)
        place.addWidget(button("Browse…", self._browse))
        self.form.addRow("Save as" if suffix else "New folder", place)
        buttons.addStretch()
        buttons.addWidget(self.close_button)
        buttons.addWidget(self.start_button)
        column = QVBoxLayout(self)
        for widget in (plain_label(about, colour=theme.MUTED, wrap=True), self._fields, self.bar, self.message):
            column.addWidget(widget)
        column.addLayout(buttons)
        self.bar.hide()

    def stop(self) -> None:
        """Cancel, and wait until what was half written is gone."""
        if job := self._job:
            job.cancelled = True
            job.join()
            self._poll()
        self.reject()

    def reject(self) -> None:
        if self._job:
            self._job.cancelled = True
        else:
            super().reject()

    def _browse(self) -> None:
        now = Path(self.path.text())
        if self._suffix:
            unasked = QFileDialog.Option.DontConfirmOverwrite  # This dialog asks, once it knows the whole name.
            chosen = QFileDialog.getSaveFileName(self, "Save as", str(now), f"*{self._suffix}", options=unasked)[0]
        elif chosen := QFileDialog.getExistingDirectory(self, "Where the new folder goes", str(now.parent)):
            chosen = str(unused_path(Path(chosen) / (now.name or "data set")))
        if chosen:
            self.path.setText(chosen)

    def _say(self, text: str, colour: str = theme.TEXT) -> None:
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {theme.current(colour)};")
        self._fit()

    def _fit(self) -> None:
        """Qt does not make a window taller for text that wraps."""
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), max(self.height(), layout.totalHeightForWidth(self.width())))

    def _forget_warning(self) -> None:
        self._confirmed = None
        self.start_button.setText("Export")
        self._say("")

    def _go(self) -> None:
        if self.saved:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self.saved.parent if self._suffix else self.saved))
            self.accept()
            return
        if not (text := self.path.text().strip().strip('"')):
            self._say("Say where to save it.", theme.DANGER)
            return
        path = Path(text if text.lower().endswith(self._suffix) else text + self._suffix).expanduser().absolute()
        if self._suffix and path.is_file() and path != self._confirmed:
            self._confirmed = path
            self._say(f"{path.name} already exists. Replace it, or change the name.", theme.WARNING)
            self.start_button.setText("Replace")
            return
        self._job = _Job(self._prepare(), path, overwrite=path == self._confirmed)
        self._forget_warning()
        self._show_working(True)
        self._job.start()

    def _show_working(self, working: bool) -> None:
        self._fields.setEnabled(not working)
        self.start_button.setEnabled(not working)
        self.bar.setVisible(working)
        self.message.setVisible(not working)
        self.bar.setValue(0)
        self._fit()
        if working:
            self._timer.start()
        else:
            self._timer.stop()

    def _poll(self) -> None:
        if (job := self._job) is None:
            return
        self.bar.setValue(round(job.share * self.bar.maximum()))
        if job.is_alive():
            return
        self._job = None
        self._show_working(False)
        if job.cancelled and job.error:
            self.reject()
        elif job.error:
            self._say(job.error, theme.DANGER)
        else:
            self.saved = job.path
            self._fields.setEnabled(False)
            self._say(f"Saved {job.path}", theme.GOOD)
            self.start_button.setText("Show folder")
            self.close_button.setText("Close")
            self.close_button.setDefault(True)
