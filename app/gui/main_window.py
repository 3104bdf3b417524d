"""The window: lays out the parts and connects them."""

from contextlib import closing
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QSplitter, QToolBar, QToolButton, QVBoxLayout, QWidget

from app.errors import UserError
from app.gui import theme
from app.gui.alignment_control import AlignmentControl
from app.gui.camera_views import CameraViews
from app.gui.controller import Controller
from app.gui.open_dialog import as_input
from app.gui.opening import Opener
from app.gui.recording_control import RecordingControl
from app.gui.status_bar import StatusBar
from app.gui.timeline import Timeline
from app.gui.widgets import Banner, action
from app.pipeline.engine import TrackerChoice
from app.storage.recording_format import DESCRIPTION_FILE
from app.storage.track_log import TrackLog
from tracker_core import DEFAULT_TRACKER


class MainWindow(QMainWindow):
    def __init__(self, tracker: str = DEFAULT_TRACKER) -> None:
        super().__init__()
        self.controller = controller = Controller(self, TrackerChoice(tracker))
        self.banner = Banner()
        self.cameras = CameraViews(controller)
        self.timeline = Timeline(controller)
        self.status = StatusBar(controller)
        self.opener = Opener(self, controller, self.banner)
        self.alignment = AlignmentControl(self, controller, self.banner)
        self.recording = RecordingControl(self, controller, self.banner)
        self._lay_out()
        self._add_toolbar()
        controller.failed.connect(self.banner.warn)
        controller.target_started.connect(self._clear_banner)
        self.alignment.edges.toggled.connect(self.cameras.show_edges)
        self.opener.alignment_check.connect(self.alignment.edges.setChecked)
        self.opener.calibration_given.connect(self.alignment.apply)
        for view in self.cameras.views:
            view.painted.connect(self.status.note_paint)

    def _lay_out(self) -> None:
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.cameras)
        splitter.addWidget(self.timeline)
        splitter.setSizes([700, 290])
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(10, 2, 10, 0)
        column.addWidget(self.banner)
        column.addWidget(splitter, 1)
        self.setStatusBar(self.status)
        self.status.addPermanentWidget(self.recording.label)
        self.setWindowTitle("duotrack")
        self.setWindowIcon(theme.icon("image-filter-center-focus", theme.THERMAL))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(self.screen().availableSize() * 0.9)

    def _add_toolbar(self) -> None:
        bar = QToolBar(movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.addToolBar(bar)
        files = QMenu("File", self)
        files.addAction(action(self, "Open videos or images…", self.opener.choose_files, "Ctrl+O"))
        files.addAction(action(self, "Open a recording or sequence…", self.opener.choose_folder, "Ctrl+Shift+O"))
        files.addAction(action(self, "Open the demo", self.opener.open_demo))
        files.addSeparator()
        files.addActions(
            [action(self, "Save the track log…", self._choose_log, "Ctrl+S"), self.recording.choose_folder]
        )
        files.addAction(action(self, "Quit", self.close, "Ctrl+Q"))
        bar.addWidget(_menu_button(files, "folder-open-outline"))
        bar.addAction(action(self, "Connect", self.opener.choose_cameras, "Ctrl+K", "cctv"))
        bar.addWidget(_menu_button(self.alignment.menu, "vector-combine"))
        bar.addAction(self.recording.toggle)
        bar.addSeparator()
        bar.addAction(action(self, "Remove box", self.controller.remove_target, "Del", "selection-remove"))
        bar.addAction(action(self, "Fit", self.cameras.fit, "0", "fit-to-screen-outline"))

    def _clear_banner(self) -> None:
        step = self.controller.step
        if not (step and step.alignment.problem):
            self.banner.hide()

    def _choose_log(self) -> None:
        if not (self.controller.replay and self.controller.target):
            raise UserError("Track a target in a clip first. With live cameras, Record keeps the track log.")
        if path := QFileDialog.getSaveFileName(self, "Save the track log", "track.csv", "CSV (*.csv)")[0]:
            self.save_log(Path(path))

    def save_log(self, path: Path) -> None:
        assert self.controller.replay
        timeline, targets = self.controller.replay.clip.timeline, self.controller.replay.engine.targets
        with closing(TrackLog(path, overwrite=True)) as log:
            for index in sorted({index for target in targets.values() for index in target.history.indices()}):
                results = {n: result for n, target in targets.items() if (result := target.history.at(index))}
                log.write(
                    index, timeline.times[index], None if timeline.clocks is None else timeline.clocks[index], results
                )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        calibrations = [path for path in paths if path.suffix.lower() == ".json" and path.name != DESCRIPTION_FILE]
        if footage := [path for path in paths if path not in calibrations]:
            self.opener.open_input(as_input(footage))
        if calibrations:
            self.alignment.load(calibrations[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.controller.close()
        super().closeEvent(event)


def _menu_button(menu: QMenu, icon: str) -> QToolButton:
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setText(menu.title())
    button.setIcon(theme.icon(icon))
    button.setMenu(menu)
    return button
