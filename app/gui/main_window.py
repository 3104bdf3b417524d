"""The window: lays out the parts and connects them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QSplitter,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from duotrack.gui import theme
from duotrack.gui.alarms import Alarms
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.help import HelpDialog
from duotrack.gui.dialogs.open import as_input
from duotrack.gui.menus.align import AlignmentControl
from duotrack.gui.menus.exports import ExportControl
from duotrack.gui.menus.record import RecordingControl
from duotrack.gui.menus.sources import Opener
from duotrack.gui.menus.view import ViewMenu
from duotrack.gui.panels.sidebar import Sidebar
from duotrack.gui.panels.status_bar import StatusBar
from duotrack.gui.panels.tracker import remembered_choice
from duotrack.gui.saving import Saving
from duotrack.gui.views.camera_views import CameraViews
from duotrack.gui.views.transport import Timeline
from duotrack.gui.widgets import Banner, WarmingNotice, action, tool_button
from duotrack.render.thermal import PALETTES
from duotrack.storage.recordings.format import DESCRIPTION_FILE
from duotrack.storage.user.settings import load_settings, update_settings


class MainWindow(QMainWindow):
    def __init__(self, tracker: str | None = None) -> None:
        super().__init__()
        self.controller = controller = Controller(self, remembered_choice(tracker))
        self.banner = Banner()
        self.warming = WarmingNotice(lambda: bool(controller.session and controller.session.is_warming))
        self.cameras = CameraViews(controller)
        self.timeline = Timeline(self, controller)
        self.status = StatusBar(controller)
        self.opener = Opener(self, controller, self.banner)
        self.alignment = AlignmentControl(self, controller, self.banner)
        self.recording = RecordingControl(self, controller, self.banner)
        self.saving = Saving(self, controller, self.banner, self.cameras)
        self.exports = ExportControl(controller, self)
        self.alarms = Alarms(self, controller, self.cameras, self.banner)
        self.view = ViewMenu(self, self.cameras, self._rearrange, self._restyle)
        self.sidebar = Sidebar(self, controller, self.view.projector)
        self.help = action(self, "Help", self._show_help, "F1", "help-circle-outline")
        self.cancel = action(self, "Cancel, acknowledge, or leave full screen", self._cancel, "Esc")
        self._windowed: tuple[bool, Qt.WindowState] | None = None  # In full screen: the side panel and state before.
        self._lay_out()
        self._add_toolbar()
        controller.failed.connect(self.banner.warn)
        controller.target_started.connect(self._clear_banner)
        controller.opened.connect(lambda: self.view.lock.setChecked(False))
        self.cameras.palette_changed.connect(lambda name: setattr(self.exports, "palette", name))
        self.alignment.edges.toggled.connect(self.cameras.show_edges)
        self.opener.alignment_check.connect(self.alignment.edges.setChecked)
        self.opener.calibration_given.connect(self.alignment.apply)
        self.sidebar.targets.rename.triggered.connect(lambda: self.sidebar.setCurrentIndex(0))
        for view in self.cameras.views:
            view.painted.connect(self.status.note_paint)
            view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # A click on a picture takes the keys back from a field.
        self.exports.palette = next(iter(PALETTES))
        self._restore()

    def _lay_out(self) -> None:
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(self.cameras)
        self._splitter.addWidget(self.timeline)
        self._splitter.setSizes([640, 360])
        row = QHBoxLayout()
        row.setSpacing(12)
        row.addWidget(self._splitter, 1)
        row.addWidget(self.sidebar)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(10, 2, 10, 2)
        column.addWidget(self.warming)
        column.addWidget(self.banner)
        column.addLayout(row, 1)
        self.setStatusBar(self.status)
        self.status.addPermanentWidget(self.recording.label)
        self.setWindowTitle("duotrack")
        self.setWindowIcon(theme.icon("image-filter-center-focus", theme.THERMAL))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize(self.screen().availableSize() * 0.92)

    def _add_toolbar(self) -> None:
        self.files = files = QMenu("File", self)
        files.addAction(action(self, "Open videos or images…", self.opener.choose_files, "Ctrl+O"))
        files.addAction(action(self, "Open a recording or sequence…", self.opener.choose_folder, "Ctrl+Shift+O"))
        files.addMenu(self.opener.recent)
        files.addAction(action(self, "Open the demo", self.opener.open_demo))
        files.addSeparator()
        files.addActions([self.saving.log, *self.exports.actions])
        files.addSeparator()
        files.addActions([self.status.open_logs, self.recording.choose_folder])
        files.addAction(action(self, "Quit", self.close, "Ctrl+Q"))
        self._connect = action(self, "Connect", self.opener.choose_cameras, "Ctrl+K", "cctv")
        self._toolbar = bar = QToolBar(movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.addToolBar(bar)
        bar.addWidget(tool_button(files, icon="folder-open-outline", text=True))
        bar.addAction(self._connect)
        bar.addWidget(tool_button(self.alignment.menu, icon="vector-combine", text=True))
        bar.addWidget(tool_button(self.view, icon="view-split-vertical", text=True))
        bar.addSeparator()
        bar.addActions([self.recording.toggle, self.saving.snapshot])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addWidget(tool_button(self.alarms.mute))
        bar.addAction(self.help)

    def key_groups(self) -> dict[str, list[QAction]]:
        return {
            "Targets": self.sidebar.targets.keys,
            "Watching": [self.recording.toggle, self.saving.snapshot, self.alarms.mute, self.cancel, self.help],
            "View": self.view.keys,
            "Replay": self.timeline.keys,
            "Demonstrating": self.sidebar.demonstration.keys,
            "Files": [*self.files.actions(), self._connect],
            "Alignment": self.alignment.keys,
        }

    def _show_help(self) -> None:
        dialog = HelpDialog(self, self.key_groups())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _cancel(self) -> None:
        if self.controller.holding or self.controller.adding:
            self.sidebar.targets.add.setChecked(False)
            for view in self.cameras.views:
                view.cancel_drag()
        elif self.alarms.showing or self.banner.isVisible():
            self.alarms.acknowledge()
            self.banner.hide()
        else:
            self.view.full_screen.setChecked(False)

    def _rearrange(self) -> None:
        """Full screen leaves the pictures alone, and for an audience the plot too."""
        is_full = self.view.full_screen.isChecked()
        if is_full and self._windowed is None:
            self._windowed = self.view.sidebar.isChecked(), self.windowState()
            self.view.sidebar.setChecked(False)
            self.showFullScreen()
        elif not is_full and self._windowed:
            (had_sidebar, state), self._windowed = self._windowed, None
            self.view.sidebar.setChecked(had_sidebar)
            self.setWindowState(state)
        self._toolbar.setVisible(not is_full)
        self.status.setVisible(not is_full)
        self.timeline.setVisible(not is_full or self.view.projector.isChecked())
        self.sidebar.setVisible(self.view.sidebar.isChecked())

    def _restyle(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        theme.apply_theme(application, projector=self.view.projector.isChecked())
        QTimer.singleShot(0, self, self._restyle_parts)  # Once the new font has reached them.
        self._rearrange()

    def _restyle_parts(self) -> None:
        self.timeline.plot.restyle()
        self.sidebar.restyle()
        self.controller.refresh()

    def _switches(self) -> dict[str, QAction]:
        return {each.objectName(): each for each in self.actions() if each.objectName()}

    def _restore(self) -> None:
        state = load_settings().window
        self.restoreGeometry(QByteArray.fromBase64(state.geometry.encode()))
        if len(state.split) == 2 and all(state.split):
            self._splitter.setSizes(state.split)
        for name, each in self._switches().items():
            # Of several choices, ticking one is what unticks the others.
            if name in state.switches and (state.switches[name] or not each.actionGroup()):
                each.setChecked(state.switches[name])

    def _remember(self) -> None:
        self.view.full_screen.setChecked(False)
        changes = {
            "geometry": bytes(self.saveGeometry().toBase64().data()).decode(),
            "split": self._splitter.sizes(),
            "switches": {name: each.isChecked() for name, each in self._switches().items()},
        }
        update_settings(window=load_settings().window.model_copy(update=changes))

    def _clear_banner(self) -> None:
        step = self.controller.step
        if not (step and step.alignment.problem) and not self.alarms.failure:
            self.banner.hide()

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
        try:
            if self.isVisible():
                self._remember()
        finally:
            self.hide()
            self.controller.close()
            super().closeEvent(event)
