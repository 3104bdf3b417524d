"""The two cameras: side by side, one over the other, or one alone."""

from enum import StrEnum

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from duotrack.capture.live.feed import Health
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.views.image_view import ImageView, Viewport
from duotrack.gui.views.marks import Mark
from duotrack.gui.widgets import plain_label
from duotrack.model.frames import Role
from duotrack.pipeline.engine import Step, Target
from duotrack.pipeline.spoiling import Fault
from duotrack.render.overlay import overlay
from duotrack.render.thermal import PALETTES, ThermalDisplay, celsius_in, coloured
from tracker_core import Box, State

_STALE_S = 1.0
_TRAIL_S = 3.0
_TRAIL_STEP_S = 0.12


class Mode(StrEnum):
    SIDE_BY_SIDE = "Side by side"
    BLEND = "Blend"
    EDGES = "Edge overlay"
    VISIBLE = "Visible alone"
    THERMAL = "Thermal alone"


_OVERLAYS = {Mode.BLEND: "Blend", Mode.EDGES: "Edges"}


class CameraViews(QWidget):
    palette_changed = Signal(str)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._viewport = Viewport()
        self.display = ThermalDisplay()
        self._mode, self._palette = Mode.SIDE_BY_SIDE, next(iter(PALETTES))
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
            view.drawing_ended.connect(lambda box, as_new: controller.release(box, as_new=as_new))
            view.picked.connect(controller.select)
            view.viewport_changed.connect(self.views[1 - role].update)
        controller.opened.connect(self._reset)
        controller.stepped.connect(self._show)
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
        self._palette = palette
        self.palette_changed.emit(palette)
        self._controller.refresh()

    def show_edges(self, shown: bool) -> None:
        self._show_edges = shown
        self._controller.refresh()

    def show_trails(self, shown: bool) -> None:
        self._show_trails = shown
        self._controller.refresh()

    def lock_range(self, locked: bool) -> None:
        self._locked = locked

    def show_alarm(self, text: str) -> None:
        for view in self.views:
            if view.alarm != text:
                view.alarm = text
                view.update()

    def _reset(self) -> None:
        self.display = ThermalDisplay()
        self.fit()
        self._arrange(None)
        for view in self.views:
            view.cancel_drag()
            view.marks, view.notice = (), "Opening…"
            view.show_image(None)

    def _arrange(self, step: Step | None) -> Mode:
        """Show the panels of the chosen mode, or of the nearest that this input allows."""
        assert self._controller.session
        has_visible, has_thermal = map(self._controller.session.engine.source.has, Role)
        mode = self._mode if has_visible and has_thermal else Mode.VISIBLE if has_visible else Mode.THERMAL
        if mode in _OVERLAYS and (step is None or step.alignment.problem or not all(step.pair.latest)):
            mode = Mode.SIDE_BY_SIDE
        self._panels[Role.VISIBLE].setVisible(mode is not Mode.THERMAL)
        self._panels[Role.THERMAL].setVisible(mode in (Mode.SIDE_BY_SIDE, Mode.THERMAL))
        self._titles[Role.VISIBLE].setText(f"●  {mode if mode in _OVERLAYS else 'Visible'}")
        self._titles[Role.THERMAL].setText("●  Thermal")
        return mode

    def _show(self, step: Step) -> None:
        mode, marks = self._arrange(step), self._marks(step)
        for role, view in zip(Role, self.views, strict=True):
            view.can_draw = role is Role.VISIBLE or not step.alignment.problem
            view.can_adjust = not self._controller.adding
            view.marks = marks if view.can_draw else ()
            view.notice = self._notice(step, role)
        visible, thermal = step.pair.latest
        if self._is_unplugged(step, Role.THERMAL):
            thermal = None
        # Or the automatic range would undo what the demonstration does to the contrast.
        self.display.locked = self._locked or bool(self._faults(step, Role.THERMAL))
        grey, size = self.display.picture(thermal, step.alignment.aligner) if thermal else (None, None)
        picture = None if grey is None else coloured(grey, self._palette, self.display.covered)
        self.views[Role.THERMAL].show_image(picture, size)
        kind = _OVERLAYS.get(mode, "Edges" if self._show_edges else None)
        if kind and visible and grey is not None and not step.alignment.problem:
            self.views[Role.VISIBLE].show_image(overlay(kind, visible.image, grey, self.display.covered), visible.size)
        else:
            self.views[Role.VISIBLE].show_image(visible.image if visible else None)

    def _marks(self, step: Step) -> list[Mark]:
        controller, marks = self._controller, []
        for number, result in step.results.items():
            if target := controller.targets.get(number):
                is_sure = result.state is State.TRACKING
                mark = Mark(
                    result.box,
                    theme.ALARM if result.state is State.LOST else target.colour,
                    target.name if is_sure else f"{target.name}: {result.state}",
                    dashed=not is_sure,
                    number=number,
                    selected=number == controller.selected,
                    label_below=target.rival_of is not None,
                    trail=_trail(target, step.pair.time_s) if self._show_trails else (),
                )
                marks.append(mark)
        label = controller.replay.clip.first_box if controller.replay else None
        if controller.truths is not None:
            boxes = [box for box in controller.truths[:, step.pair.index].tolist() if np.isfinite(box).all()]
            marks += [Mark(Box(*box), theme.CHALK, "Truth", dashed=True, label_below=True) for box in boxes[:1]]
        elif not marks and label and label[0] == step.pair.index:
            marks.append(Mark(label[1], theme.CHALK, dashed=True))
        return marks

    def _faults(self, step: Step, role: Role) -> list[Fault]:
        assert self._controller.session
        spoils = self._controller.session.engine.spoils_at(step.pair.index)
        return [spoil.fault for spoil in spoils if spoil.camera == role]

    def _is_unplugged(self, step: Step, role: Role) -> bool:
        is_pulled, frame = Fault.UNPLUG in self._faults(step, role), step.pair.latest[role]
        return bool(is_pulled and frame and step.pair.frames[role] is None and not frame.image[::16, ::16].any())

    def _notice(self, step: Step, role: Role) -> str:
        live, frame = self._controller.live, step.pair.latest[role]
        if self._is_unplugged(step, role):
            return "Unplugged for the demonstration"
        if live and live.rig.has(role):
            status = live.rig.feeds[role].status
            return "" if status.health is Health.LIVE else f"{status.health.title()}\n{status.detail}"
        is_stale = frame is None or (step.pair.frames[role] is None and step.pair.time_s - frame.time_s > _STALE_S)
        return "No picture" if is_stale else ""

    def _show_details(self) -> None:
        step = self._controller.step
        for role in Role:
            parts = self._details(step, role) if step else []
            label = self.details[role]
            # The size and the rate come first, and are the first to go where there is no room.
            while len(parts) > 1 and label.fontMetrics().horizontalAdvance("  ·  ".join(parts)) > label.width():
                del parts[0]
            label.setText("  ·  ".join(parts))

    def _details(self, step: Step, role: Role) -> list[str]:
        frame, live = step.pair.latest[role], self._controller.live
        parts = ["{}x{}".format(*frame.size)] if frame else []
        if live and live.rig.has(role):
            parts.append(f"{live.rig.feeds[role].status.fps:.1f} fps")
        if role is Role.THERMAL and self._locked and frame:
            span = self.display.range_celsius(frame)
            parts.append("locked at {:.0f} to {:.0f} °C".format(*span) if span else "range locked")
        if role is (Role.THERMAL if self._panels[Role.THERMAL].isVisible() else Role.VISIBLE):
            parts += self._temperatures(step)
        if result := step.results.get(self._controller.selected):
            parts += [result.cameras[role]] * result.cameras[role].is_fault
            parts.append(f"weight {result.weights[role]:.2f}")
        return parts

    def _temperatures(self, step: Step) -> list[str]:
        frame, aligner, parts = step.pair.latest[Role.THERMAL], step.alignment.aligner, []
        if frame is None:
            return []
        result = None if step.alignment.problem else step.results.get(self._controller.selected)
        if result and (inside := celsius_in(frame, aligner, result.box)):
            parts.append("box {:.1f} °C, max {:.1f}".format(*inside))
        for role, view in zip(Role, self.views, strict=True):
            if view.pointer is not None and (role is Role.THERMAL or not step.alignment.problem):
                point = view.to_widget().inverted()[0].map(view.pointer)
                if under := celsius_in(frame, aligner, Box(point.x(), point.y(), 0.01, 0.01)):
                    parts.append(f"cursor {under[0]:.1f} °C")
        return parts


def _trail(target: Target, time_s: float) -> list[QPointF]:
    """Where the middle of the box has been, at times that stay the same from frame to frame."""
    rows = target.history.between(time_s - _TRAIL_S, time_s + 1e-6)
    kept = np.diff(rows["time_s"] // _TRAIL_STEP_S, append=np.inf) > 0
    return [QPointF(x + w / 2, y + h / 2) for x, y, w, h in rows["box"][kept].tolist()]
