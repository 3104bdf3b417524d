"""The window: lays out the parts and connects them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer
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
from duotrack.gui.banner import Banner
from duotrack.gui.controller import Controller
from duotrack.gui.dialogs.help import HelpDialog
from duotrack.gui.dialogs.open import as_input
from duotrack.gui.menus.align import AlignmentControl
from duotrack.gui.menus.exports import ExportControl
from duotrack.gui.menus.record import RecordingControl
from duotrack.gui.menus.sources import Opener
from duotrack.gui.menus.view import ViewMenu
from duotrack.gui.notices import Notices
from duotrack.gui.panels.sidebar import Sidebar
from duotrack.gui.panels.status_bar import StatusBar
from duotrack.gui.views.camera_views import CameraViews
from duotrack.gui.views.transport import Transport
from duotrack.gui.widgets import action, tool_button
from duotrack.station.memory import last_tracker
from duotrack.station.station import Station
from duotrack.storage.recordings.format import DESCRIPTION_FILE
from duotrack.storage.user.settings import load_settings, update_settings


class MainWindow(QMainWindow):
    def __init__(self, tracker: str | None = None) -> None:
        super().__init__()
        self.controller = controller = Controller(self, last_tracker(tracker))
        self.banner = Banner(self)
        self.cameras = CameraViews(controller)
        self.transport = Transport(self, controller)
        self.status = StatusBar(controller)
        self.recording = RecordingControl(self, controller, self.banner, self.cameras)
        self.opener = Opener(self, controller, self.banner, self.recording.may_end)
        self.alignment = AlignmentControl(self, controller, self.banner)
        self.exports = ExportControl(controller, self, lambda: self.cameras.palette_name)
        self.notices = Notices(self, controller, self.banner)
        self.view = ViewMenu(self, self.cameras, self._rearrange, self._restyle)
        self.sidebar = Sidebar(self, controller, self.view.projector)
        self.help = action(self, "Help", self._show_help, "F1", "help-circle-outline")
        self.cancel = action(self, "Cancel, acknowledge, or leave full screen", self._cancel, "Esc")
        self._windowed: tuple[bool, Qt.WindowState] | None = None  # In full screen: the side panel and state before.
        self._lay_out()
        self._add_toolbar()
        controller.failed.connect(self.banner.warn)
        controller.drew.connect(lambda: self.banner.dismiss("", "label"))
        controller.opened.connect(lambda: self.view.lock.setChecked(False))
        self.alignment.edges.toggled.connect(self.cameras.show_edges)
        self.opener.calibration_restored.connect(self.alignment.ask_for_a_check)
        self.sidebar.targets.rename.triggered.connect(lambda: self.sidebar.setCurrentIndex(0))
        for view in self.cameras.views:
            view.painted.connect(self.status.note_paint)
            view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # A click on a picture takes the keys back from a field.
        self._restore()

    def _lay_out(self) -> None:
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(self.cameras)
        self._splitter.addWidget(self.transport)
        self._splitter.setSizes([640, 360])
        row = QHBoxLayout()
        row.setSpacing(12)
        row.addWidget(self._splitter, 1)
        row.addWidget(self.sidebar)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(10, 2, 10, 2)
        column.addLayout(row, 1)
        self.transport.setMinimumHeight(170)  # Whatever it holds, so that a banner cannot push the pictures.
        self.banner.setParent(centre)
        self.banner.hide()
        self.banner.changed.connect(self._place_banner)
        self.cameras.installEventFilter(self)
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
        files.addActions([self.exports.log, *self.exports.actions])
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
        bar.addActions([self.recording.toggle, self.recording.snapshot])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addWidget(tool_button(self.notices.mute))
        bar.addAction(self.help)

    def key_groups(self) -> dict[str, list[QAction]]:
        return {
            "Targets": self.sidebar.targets.keys,
            "Watching": [
                self.recording.toggle,
                self.recording.snapshot,
                self.notices.mute,
                self.banner.accept,
                self.cancel,
                self.help,
            ],
            "View": self.view.keys,
            "Replay": self.transport.keys,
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
        elif self.banner.messages or (self.controller.state and self.controller.state.alarms):
            self.controller.send(Station.acknowledge)
            self.banner.clear()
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
        self.transport.setVisible(not is_full or self.view.projector.isChecked())
        self.sidebar.setVisible(self.view.sidebar.isChecked())

    def _restyle(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        theme.apply_theme(application, projector=self.view.projector.isChecked())
        QTimer.singleShot(0, self, self._restyle_parts)  # Once the new font has reached them.
        self._rearrange()

    def _restyle_parts(self) -> None:
        self.transport.plot.restyle()
        self.sidebar.restyle()
        self._place_banner()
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

    def _place_banner(self) -> None:
        """Under the pictures, where the plot makes room for it; over their foot when there is no plot."""
        width, is_under = self.cameras.width(), self.transport.isVisible()
        height = self.banner.heightForWidth(width) if self.banner.messages else 0
        foot = self._splitter.pos() + self.cameras.geometry().bottomLeft()
        self.banner.setGeometry(foot.x(), foot.y() + (5 if is_under else -height), width, height)
        self.transport.setContentsMargins(0, height and height + 4, 0, 0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self._place_banner()
        return False

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        calibrations = [path for path in paths if path.suffix.lower() == ".json" and path.name != DESCRIPTION_FILE]
        footage = [path for path in paths if path not in calibrations]
        if (not footage or self.opener.open_input(as_input(footage))) and calibrations:
            self.alignment.load(calibrations[0])

    def shut_down(self) -> None:
        """Close without asking."""
        try:
            if self.isVisible():
                self._remember()
        finally:
            self.hide()
            self.controller.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.recording.may_end("quit"))
        if event.isAccepted():
            self.shut_down()
