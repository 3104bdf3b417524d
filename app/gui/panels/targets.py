"""The list of targets, and the list of events below it."""

import html
from datetime import datetime

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.views.transport import clock_text
from duotrack.gui.widgets import action, plain_label, switch, tool_button
from duotrack.model.events import Event
from duotrack.render.colours import target_colour
from duotrack.station.station import Station
from tracker_core import State

_NUMBER = Qt.ItemDataRole.UserRole


def _two_columns(stretched: int) -> QTreeWidget:
    """Its items are always plain text."""
    tree = QTreeWidget()
    tree.setColumnCount(2)
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
    tree.header().setStretchLastSection(False)
    tree.header().setResizeContentsPrecision(0)
    tree.header().setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)
    tree.header().setSectionResizeMode(1 - stretched, QHeaderView.ResizeMode.ResizeToContents)
    return tree


class TargetPanel(QWidget):
    def __init__(self, window: QWidget, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._rows: dict[int, QTreeWidgetItem] = {}
        self._names: dict[int, str] = {}  # As last shown, so that one being typed is left alone.
        self._events: tuple[Event, ...] = ()
        self.targets, self.events = _two_columns(0), _two_columns(1)
        self.events.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.add = switch(window, "Add a target", self._set_adding, "N")
        self.add.setIcon(theme.icon("plus-box-outline"))
        self.add.setIconText("Add target")
        self.auto = switch(window, "Track whatever arrives", self._set_auto_start, "A", "auto-start")
        self.auto.setIcon(theme.icon("motion-sensor"))
        self.rename = action(window, "Rename the target", self._rename, "F2", "pencil-outline")
        self.remove = action(
            window, "Remove the target", lambda: controller.send(Station.remove), "Del", "trash-can-outline"
        )
        self.undo = action(window, "Undo", lambda: controller.send(Station.undo), "Ctrl+Z", "undo")
        self.keys = [
            self.add,
            self.auto,
            action(window, "Select the next target", lambda: controller.send(Station.select_next, 1), "Down"),
            action(window, "Select the previous target", lambda: controller.send(Station.select_next, -1), "Up"),
            self.rename,
            self.remove,
            action(
                window,
                "Remove every target",
                lambda: controller.send(Station.remove, list(controller.targets)),
                "Shift+Del",
            ),
            self.undo,
        ]
        row = QHBoxLayout()
        row.setSpacing(0)
        row.addWidget(tool_button(self.add, text=True))
        row.addWidget(tool_button(self.auto))
        row.addStretch()
        for each in (self.rename, self.remove, self.undo):
            row.addWidget(tool_button(each))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.addLayout(row)
        column.addWidget(self.targets, 2)
        column.addSpacing(4)
        column.addWidget(plain_label("Events", colour=theme.MUTED))
        column.addWidget(self.events, 3)
        self.targets.itemClicked.connect(lambda item: controller.send(Station.select, item.data(0, _NUMBER)))
        self.targets.itemDoubleClicked.connect(lambda item: self.targets.editItem(item, 0))
        self.targets.itemChanged.connect(self._renamed)
        self.events.itemClicked.connect(self._jump)
        controller.opened.connect(self.restyle)
        controller.opened.connect(lambda: self._set_auto_start(self.auto.isChecked()))
        timer = QTimer(self, interval=150)
        timer.timeout.connect(self.refresh)
        timer.start()

    def restyle(self) -> None:
        self._events = ()
        self.events.clear()

    def _set_adding(self, adding: bool) -> None:
        self._controller.adding = adding
        self._controller.refresh()

    def _set_auto_start(self, is_on: bool) -> None:
        self._controller.send(Station.set_auto_start, is_on)

    def _rename(self) -> None:
        if (state := self._controller.state) and (item := self._rows.get(state.selected)):
            self.targets.editItem(item, 0)

    def _renamed(self, item: QTreeWidgetItem, column: int) -> None:
        number = item.data(0, _NUMBER)
        if column == 0 and item.text(0) != self._names.get(number):
            self._controller.send(Station.rename, number, item.text(0))
            self._names.pop(number, None)

    def _jump(self, item: QTreeWidgetItem) -> None:
        event = self._events[-1 - self.events.indexOfTopLevelItem(item)]
        if event.target and event.target in self._controller.targets:
            self._controller.send(Station.select, event.target)
        if not self._controller.rig:
            self._controller.send(Station.seek, event.frame)

    def refresh(self) -> None:
        state = self._controller.state
        self.add.setChecked(self._controller.adding)
        self.undo.setEnabled(bool(state and state.can_undo))
        for each in (self.rename, self.remove):
            each.setEnabled(bool(state and state.target))
        self.targets.blockSignals(True)
        self._show_targets(state.listed if state else [], state.selected if state else 0)
        self.targets.blockSignals(False)
        self._show_events(state.events if state else ())

    def _show_targets(self, listed: list[int], selected: int) -> None:
        targets, step = self._controller.targets, self._controller.step
        if listed != list(self._rows):  # Rows that stay are left alone: a name may be being typed in one.
            for number in self._rows.keys() - set(listed):
                self.targets.takeTopLevelItem(self.targets.indexOfTopLevelItem(self._rows[number]))
                self._names.pop(number, None)
            self._rows = {
                number: self._rows.get(number) or self._new_row(number, at) for at, number in enumerate(listed)
            }
        colours = {State.TRACKING: theme.MUTED, State.OCCLUDED: theme.WARNING, State.LOST: theme.DANGER}
        for number, item in self._rows.items():
            target, result = targets[number], step.results.get(number) if step else None
            if self._names.get(number) != target.name:
                self._names[number] = target.name
                item.setText(0, target.name)
            if result:
                text, colour = result.state.title(), colours[result.state]
            else:
                text, colour = ("Stopped", theme.DANGER) if target.failure else ("Not here", theme.MUTED)
            item.setText(1, f"{text} ")
            item.setForeground(1, QColor(theme.current(colour)))
            item.setSelected(number == selected)

    def _new_row(self, number: int, place: int) -> QTreeWidgetItem:
        item = QTreeWidgetItem()
        item.setData(0, _NUMBER, number)
        item.setIcon(0, theme.swatch(target_colour(number)))
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.targets.insertTopLevelItem(place, item)
        return item

    def _show_events(self, events: tuple[Event, ...]) -> None:
        """Newest first. Only the rows that changed are touched, since there may be a thousand."""
        if events is self._events:
            return
        kept, shown = set(map(id, events)), set(map(id, self._events))
        for row, event in reversed(list(enumerate(reversed(self._events)))):
            if id(event) not in kept:
                self.events.takeTopLevelItem(row)
        for row, event in enumerate(reversed(events)):
            if id(event) not in shown:
                clock = event.clock
                when = clock_text(event.time_s) if clock is None else f"{datetime.fromtimestamp(clock):%H:%M:%S}"
                item = QTreeWidgetItem([f"{when} ", event.text])
                item.setForeground(0, QColor(theme.current(theme.MUTED)))
                item.setForeground(1, QColor(theme.current(theme.DANGER if event.kind.is_alarm else theme.TEXT)))
                item.setToolTip(1, f"<p>{html.escape(event.text)}</p>")
                self.events.insertTopLevelItem(row, item)
        self._events = events
