"""The two cameras: side by side, one over the other, or one alone."""

from enum import StrEnum

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from duotrack.capture.timeline import Timeline
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.views.image_view import ImageView, Viewport
from duotrack.gui.widgets import plain_label
from duotrack.model.frames import Role
from duotrack.pipeline.step import Step
from duotrack.render.marks import is_unplugged, label_marks, target_marks
from duotrack.render.overlay import overlay
from duotrack.render.thermal import PALETTES, ThermalDisplay, celsius_in, coloured
from duotrack.station.state import State
from duotrack.station.station import Station
from tracker_core import Box


class Mode(StrEnum):
    SIDE_BY_SIDE = "Side by side"
    BLEND = "Blend"
    EDGES = "Edge overlay"
    VISIBLE = "Visible alone"
    THERMAL = "Thermal alone"


_OVERLAYS = {Mode.BLEND: "Blend", Mode.EDGES: "Edges"}


class CameraViews(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._viewport = Viewport()
        self.display = ThermalDisplay()
        self._mode, self.palette_name = Mode.SIDE_BY_SIDE, next(iter(PALETTES))
        self._show_edges, self._show_trails, self._locked = False, True, False
        self.views = [ImageView(self._viewport) for _ in Role]
        self.details = [plain_label(colour=theme.MUTED) for _ in Role]
        self._titles = [plain_label(colour=colour) for colour in theme.CAMERA_COLOURS]
        self._panels = [QWidget() for _ in Role]
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(10)
        for role, view, detail, panel in zip(Role, self.views, self.details, self._panels, strict=True):
            detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            detail.setAlignment(Qt.AlignmentFlag.AlignRight)
            heading = QHBoxLayout()
            heading.setContentsMargins(0, 4, 0, 0)
            heading.addWidget(self._titles[role])
            heading.addWidget(detail, 1)
            column = QVBoxLayout(panel)
            column.setContentsMargins(0, 0, 0, 0)
            column.addLayout(heading)
            column.addWidget(view, 1)
            row.addWidget(panel, 1)
            view.drawing_started.connect(controller.hold)
            view.drawing_ended.connect(controller.release)
            view.pointed.connect(controller.point_at)
            view.picked.connect(lambda number: controller.send(Station.select, number))
            view.viewport_changed.connect(self.views[1 - role].update)
        controller.opened.connect(self._reset)
        controller.stepped.connect(self._show)
        controller.changed.connect(self._show_alarms)
        timer = QTimer(self, interval=150)  # Figures that changed with every frame could not be read.
        timer.timeout.connect(self._show_details)
        timer.start()

    def fit(self) -> None:
        self._viewport.zoom = 1.0
        self._viewport.move(0, 0)
        self.update()

    def set_mode(self, mode: str) -> None:
        self._mode = Mode(mode)
        self._controller.refresh()

    def set_palette(self, palette: str) -> None:
        self.palette_name = palette
        self._controller.refresh()

    def show_edges(self, shown: bool) -> None:
        self._show_edges = shown
        self._controller.refresh()

    def show_trails(self, shown: bool) -> None:
        self._show_trails = shown
        self._controller.refresh()

    def lock_range(self, locked: bool) -> None:
        self._locked = locked

    def _show_alarms(self, state: State) -> None:
        text = "  ·  ".join(state.alarms)
        for view in self.views:
            if view.alarm != text:
                view.alarm = text
                view.update()

    def _reset(self, timeline: Timeline) -> None:
        self.display = ThermalDisplay()
        self.fit()
        self._arrange(timeline, None)
        for view in self.views:
            view.cancel_drag()
            view.marks, view.notice = (), "Opening…"
            view.show_image(None)

    def _arrange(self, timeline: Timeline, step: Step | None) -> Mode:
        """Show the panels of the chosen mode, or of the nearest that this input allows."""
        has_visible, has_thermal = (role in timeline.cameras for role in Role)
        mode = self._mode if has_visible and has_thermal else Mode.VISIBLE if has_visible else Mode.THERMAL
        if mode in _OVERLAYS and (step is None or step.alignment.problem or not all(step.pair.latest)):
            mode = Mode.SIDE_BY_SIDE
        self._panels[Role.VISIBLE].setVisible(mode is not Mode.THERMAL)
        self._panels[Role.THERMAL].setVisible(mode in (Mode.SIDE_BY_SIDE, Mode.THERMAL))
        self._titles[Role.VISIBLE].setText(f"●  {mode if mode in _OVERLAYS else 'Visible'}")
        self._titles[Role.THERMAL].setText("●  Thermal")
        return mode

    def _show(self, step: Step, state: State) -> None:
        mode = self._arrange(state.run.timeline, step)
        marks = target_marks(step, state.run.targets, state.selected, trails=self._show_trails)
        marks += label_marks(step, state.run.timeline.about)
        for role, view in zip(Role, self.views, strict=True):
            view.can_draw = role is Role.VISIBLE or not step.alignment.problem
            view.can_adjust = not self._controller.adding
            view.marks = marks if view.can_draw else ()
            view.notice = self._notice(step, state, role)
        visible, thermal = step.pair.latest
        if is_unplugged(step, Role.THERMAL):
            thermal = None
        # Or the automatic range would undo what the demonstration does to the contrast.
        self.display.locked = self._locked or bool(step.faults(Role.THERMAL))
        grey, size = self.display.picture(thermal, step.alignment.aligner) if thermal else (None, None)
        picture = None if grey is None else coloured(grey, self.palette_name, self.display.covered)
        self.views[Role.THERMAL].show_image(picture, size)
        kind = _OVERLAYS.get(mode, "Edges" if self._show_edges else None)
        if kind and visible and grey is not None and not step.alignment.problem:
            self.views[Role.VISIBLE].show_image(overlay(kind, visible.image, grey, self.display.covered), visible.size)
        else:
            self.views[Role.VISIBLE].show_image(visible.image if visible else None)

    def _notice(self, step: Step, state: State, role: Role) -> str:
        if is_unplugged(step, role):
            return "Unplugged for the demonstration"
        return state.feeds[role].notice if role in state.feeds else "" if step.pair.recent(role) else "No picture"

    def _show_details(self) -> None:
        step, state = self._controller.step, self._controller.state
        for role in Role:
            parts = self._details(step, state, role) if step and state else []
            label = self.details[role]
            # The size and the rate come first, and are the first to go where there is no room.
            while len(parts) > 1 and label.fontMetrics().horizontalAdvance("  ·  ".join(parts)) > label.width():
                del parts[0]
            label.setText("  ·  ".join(parts))

    def _details(self, step: Step, state: State, role: Role) -> list[str]:
        frame = step.pair.latest[role]
        parts = ["{}x{}".format(*frame.size)] if frame else []
        if role in state.feeds:
            parts.append(f"{state.feeds[role].fps:.1f} fps")
        if role is Role.THERMAL and self._locked and frame:
            span = self.display.range_celsius(frame)
            parts.append("locked at {:.0f} to {:.0f} °C".format(*span) if span else "range locked")
        if role is (Role.THERMAL if self._panels[Role.THERMAL].isVisible() else Role.VISIBLE):
            parts += self._temperatures(step, state.selected)
        if result := step.results.get(state.selected):
            parts += [result.cameras[role]] * result.cameras[role].is_fault
            parts.append(f"weight {result.weights[role]:.2f}")
        return parts

    def _temperatures(self, step: Step, selected: int) -> list[str]:
        frame, aligner, parts = step.pair.recent(Role.THERMAL), step.alignment.aligner, []
        if frame is None:
            return []
        result = None if step.alignment.problem else step.results.get(selected)
        if result and (inside := celsius_in(frame, aligner, result.box)):
            parts.append("box {:.1f} °C, max {:.1f}".format(*inside))
        for role, view in zip(Role, self.views, strict=True):
            if view.pointer is not None and (role is Role.THERMAL or not step.alignment.problem):
                point = view.to_widget().inverted()[0].map(view.pointer)
                if under := celsius_in(frame, aligner, Box(point.x(), point.y(), 0.01, 0.01)):
                    parts.append(f"cursor {under[0]:.1f} °C")
        return parts
