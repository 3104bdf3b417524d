"""The File menu's exports."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QComboBox, QWidget

from duotrack.export.dataset import export_dataset
from duotrack.export.labels import labels_of_run
from duotrack.export.plot import export_plot_picture, export_plot_table
from duotrack.export.run import Run
from duotrack.export.video import DEFAULT_PALETTE, export_video
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.export import ExportDialog, FrameRange, Request, Work
from duotrack.gui.widgets import action
from duotrack.storage.datasets.layouts import Layout
from duotrack.storage.files import default_recordings_folder, unused_path
from duotrack.storage.user.settings import load_settings

_LAYOUTS = {
    "Lossless, with every target": Layout.PLAIN,
    "RGBT234: 8-bit JPEG, with the selected target": Layout.RGBT234,
}


class ExportControl(QObject):
    """One export at a time, of the results as they are when it starts."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._window = controller, parent
        self.dialog: ExportDialog | None = None
        self.palette = DEFAULT_PALETTE  # Of the thermal view in a video.
        self._folder: Path | None = None
        self.video = action(parent, "Export video…", self._export_video, "Ctrl+E")
        self.picture = action(parent, "Export plot as PNG…", self._export_picture)
        self.table = action(parent, "Export plot as CSV…", self._export_table)
        self.dataset = action(parent, "Export data set…", self._export_dataset)
        self.actions = [self.video, self.picture, self.table, self.dataset]
        controller.opened.connect(self._refresh)
        controller.stepped.connect(self._refresh)
        controller.closing.connect(self._stop)
        self._refresh()

    def _refresh(self) -> None:
        controller = self._controller
        for each in (self.video, self.dataset):
            each.setEnabled(controller.replay is not None)
        self.picture.setEnabled(controller.target is not None)
        self.table.setEnabled(bool(controller.targets))

    def _stop(self) -> None:
        if self.dialog:
            self.dialog.stop()
        for each in self.actions:
            each.setEnabled(False)

    def _run(self) -> Run:
        assert self._controller.session
        return Run.copied_from(self._controller.session.engine, self._controller.selected)

    def _ask(self, title: str, about: str, ending: str, prepare: Callable[[], Work]) -> ExportDialog:
        assert self._controller.session
        if self.dialog:
            self.dialog.stop()
        folder = self._folder or load_settings().recordings_folder or default_recordings_folder()
        name = re.sub(r"[^\w-]+", "-", self._controller.session.engine.source.name).strip("-")[:60] or "export"
        path = unused_path(folder / f"{name}{ending}")
        self.dialog = dialog = ExportDialog(self._window, title, about, path, path.suffix, prepare)
        dialog.finished.connect(lambda: self._on_finished(dialog))
        return dialog

    def _on_finished(self, dialog: ExportDialog) -> None:
        self._folder = dialog.saved.parent if dialog.saved else self._folder
        self.dialog = None
        dialog.deleteLater()

    def _ask_frames(self, dialog: ExportDialog) -> FrameRange:
        """Playing and exporting would fight over the clip's decoder, so the window waits."""
        replay, step = self._controller.replay, self._controller.step
        assert replay
        here = step.pair.index if step else 0
        replay.pause(at=here)
        tracked = Run(replay.engine).tracked
        frames = FrameRange(replay.clip, tracked if len(tracked) > 1 else range(len(replay.clip)), here)
        dialog.form.addRow("Frames", frames)
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        return frames

    def _export_video(self) -> None:
        def prepare() -> Work:
            run, frames, palette = self._run(), chosen.frames, self.palette
            return lambda to: export_video(run, to.path, frames, palette, overwrite=to.overwrite, progress=to.progress)

        about = "An MP4 of both views with their boxes, over the weight plot. Frames not yet tracked have no boxes."
        dialog = self._ask("Export video", about, ".mp4", prepare)
        chosen = self._ask_frames(dialog)
        dialog.show()

    def _export_picture(self) -> None:
        def prepare() -> Work:
            run = self._run()
            return lambda to: export_plot_picture(run, to.path, overwrite=to.overwrite)

        self._ask("Export plot", "The selected target's weights so far, on white.", "-weights.png", prepare).show()

    def _export_table(self) -> None:
        def prepare() -> Work:
            run = self._run()
            return lambda to: export_plot_table(run, to.path, overwrite=to.overwrite, progress=to.progress)

        self._ask("Export plot", "Every target's weights so far, frame by frame.", "-weights.csv", prepare).show()

    def _export_dataset(self) -> None:
        def prepare() -> Work:
            run, frames, primary = self._run(), chosen.frames, self._controller.primary
            layout = _LAYOUTS[layouts.currentText()]

            def work(to: Request) -> None:
                labels = labels_of_run(run, frames)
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
