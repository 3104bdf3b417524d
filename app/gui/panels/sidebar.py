"""The tabs beside the pictures."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QScrollArea, QTabWidget, QWidget

from duotrack.gui.controller import Controller
from duotrack.gui.panels.demonstration import DemonstrationPanel
from duotrack.gui.panels.targets import TargetPanel
from duotrack.gui.panels.tracker import TrackerPanel


class Sidebar(QTabWidget):
    def __init__(self, window: QWidget, controller: Controller, projector: QAction) -> None:
        super().__init__()
        self.targets = TargetPanel(window, controller)
        self.tracker = TrackerPanel(controller)
        self.demonstration = DemonstrationPanel(window, controller, projector)
        self.addTab(self.targets, "Targets")
        for panel, title in ((self.tracker, "Tracker"), (self.demonstration, "Demonstrate")):
            area = QScrollArea(widgetResizable=True)
            area.setFrameShape(QFrame.Shape.NoFrame)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setWidget(panel)
            self.addTab(area, title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setUsesScrollButtons(False)
        self.restyle()

    def restyle(self) -> None:
        self.ensurePolished()
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Targets Tracker Demonstrate") + 84)
        self.targets.restyle()
