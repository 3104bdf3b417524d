"""The File menu's exports."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from duotrack.export.dataset import export_dataset
from duotrack.export.labels import labels_of
from duotrack.export.log import export_log
from duotrack.export.plot import export_plot_picture, export_plot_table
from duotrack.export.video import export_video
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.export import ExportDialog, FrameRange, Request, Work
from duotrack.gui.widgets import action
from duotrack.model.errors import UserError
from duotrack.station.state import State
from duotrack.storage.datasets.layouts import Layout
from duotrack.storage.files import as_file_name, unused_path
from duotrack.storage.user.settings import recordings_folder

_LAYOUTS = {
    "Lossless, with every target": Layout.PLAIN,
    "RGBT234: 8-bit JPEG, with the selected target": Layout.RGBT234,
}


class ExportControl(QObject):
    """One export at a time, of the results as they are when it starts."""

    def __init__(self, controller: Controller, parent: QWidget, palette: Callable[[], str]) -> None:
        super().__init__(parent)
        self._controller, self._window = controller, parent
        self.dialog: ExportDialog | None = None
        self._palette = palette  # Of the thermal view in a video.
        self._folder: Path | None = None
        self.video = action(parent, "Export video…", self._export_video, "Ctrl+E")
        self.picture = action(parent, "Export plot as PNG…", self._export_picture)
        self.table = action(parent, "Export plot as CSV…", self._export_table)
        self.dataset = action(parent, "Export data set…", self._export_dataset)
        self.log = action(parent, "Save the track log…", self._save_log, "Ctrl+S")
        self.actions = [self.video, self.picture, self.table, self.dataset]
        controller.opened.connect(self._refresh)
        controller.changed.connect(self._refresh)
        controller.closing.connect(self._stop)
        self._refresh()

    def _refresh(self) -> None:
        state = self._controller.state
        for each in (self.video, self.dataset):
            each.setEnabled(bool(state and not state.run.timeline.is_growing))
        self.picture.setEnabled(bool(state and state.target))
        self.table.setEnabled(bool(self._controller.targets))

    def _stop(self) -> None:
        if self.dialog:
            self.dialog.stop()
        for each in self.actions:
            each.setEnabled(False)

    @property
    def _state(self) -> State:
        if self._controller.state is None:
            raise UserError("Open some footage first.")
        return self._controller.state

    def _save_log(self) -> None:
        run = self._state.run.copied()
        if run.timeline.is_growing or not run.targets:
            raise UserError("Track a target in a clip first. The log of live cameras is in File, Show the logs.")
        if path := QFileDialog.getSaveFileName(self._window, "Save the track log", "track.csv", "CSV (*.csv)")[0]:
            export_log(run, Path(path))

    def _ask(self, title: str, about: str, ending: str, prepare: Callable[[], Work]) -> ExportDialog:
        if self.dialog:
            self.dialog.stop()
        path = unused_path(
            (self._folder or recordings_folder()) / f"{as_file_name(self._state.run.timeline.name)}{ending}"
        )
        self.dialog = dialog = ExportDialog(self._window, title, about, path, path.suffix, prepare)
        dialog.finished.connect(lambda: self._on_finished(dialog))
        return dialog

    def _on_finished(self, dialog: ExportDialog) -> None:
        self._folder = dialog.saved.parent if dialog.saved else self._folder
        self.dialog = None
        dialog.deleteLater()

    def _ask_frames(self, dialog: ExportDialog) -> FrameRange:
        controller, run = self._controller, self._state.run
        whole = run.tracked if len(run.tracked) > 1 else run.timeline.span
        frames = FrameRange(run.timeline, whole, lambda: controller.step.pair.index if controller.step else 0)
        dialog.form.addRow("Frames", frames)
        return frames

    def _export_video(self) -> None:
        def prepare() -> Work:
            run, selected, frames, palette = (
                self._state.run.copied(),
                self._state.selected,
                chosen.frames,
                self._palette(),
            )
            return lambda to: export_video(
                run, selected, to.path, frames, palette, overwrite=to.overwrite, progress=to.progress
            )

        about = "An MP4 of both views with their boxes, over the weight plot. Frames not yet tracked have no boxes."
        dialog = self._ask("Export video", about, ".mp4", prepare)
        chosen = self._ask_frames(dialog)
        dialog.show()

    def _export_picture(self) -> None:
        def prepare() -> Work:
            run, selected = self._state.run.copied(), self._state.selected
            return lambda to: export_plot_picture(run, selected, to.path, overwrite=to.overwrite)

        self._ask("Export plot", "The selected target's weights so far, on white.", "-weights.png", prepare).show()

    def _export_table(self) -> None:
        def prepare() -> Work:
            run = self._state.run.copied()
            return lambda to: export_plot_table(run, to.path, overwrite=to.overwrite, progress=to.progress)

        self._ask("Export plot", "Every target's weights so far, frame by frame.", "-weights.csv", prepare).show()

    def _export_dataset(self) -> None:
        def prepare() -> Work:
            run, frames, primary = self._state.run.copied(), chosen.frames, self._state.primary
            layout = _LAYOUTS[layouts.currentText()]

            def work(to: Request) -> None:
                labels = labels_of(run.targets, frames)
                labels = {n: each for n, each in labels.items() if layout is Layout.PLAIN or n == primary}
                export_dataset(run, to.path, frames, labels, layout, to.progress)

            return work

        about = (
            "Paired images, raw and aligned, with their timestamps and calibration. "
            "The boxes become labels, marked as a tracker's."
        )
        dialog = self._ask("Export data set", about, "-dataset", prepare)
        chosen, layouts = self._ask_frames(dialog), QComboBox()
        layouts.addItems(list(_LAYOUTS))
        dialog.form.addRow("Layout", layouts)
        dialog.show()
