"""The two cameras side by side."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from app.capture.feed import Health
from app.capture.frames import Role
from app.gui import theme
from app.gui.controller import Controller
from app.gui.image_view import ImageView, Mark, Viewport
from app.gui.widgets import plain_label
from app.pipeline.display import ThermalDisplay, with_edges
from app.pipeline.engine import Step
from tracker_core import State

_STATE_COLOURS = {State.TRACKING: theme.GOOD, State.OCCLUDED: theme.WARNING, State.LOST: theme.DANGER}
_STALE_S = 1.0


class CameraViews(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._viewport = Viewport()
        self._display = ThermalDisplay()
        self._show_edges = False
        self.views = [ImageView(self._viewport) for _ in Role]
        self._details = [plain_label(colour=theme.MUTED) for _ in Role]
        self._panels = [QWidget() for _ in Role]
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(16)
        for role, view, detail, panel in zip(Role, self.views, self._details, self._panels, strict=True):
            heading = QHBoxLayout()
            heading.addWidget(plain_label(f"●  {role.label.title()}", colour=theme.CAMERA_COLOURS[role]), 1)
            heading.addWidget(detail)
            column = QVBoxLayout(panel)
            column.setContentsMargins(0, 0, 0, 0)
            column.addLayout(heading)
            column.addWidget(view, 1)
            row.addWidget(panel, 1)
            view.drawing_started.connect(controller.hold)
            view.drawing_ended.connect(controller.release)
            view.viewport_changed.connect(self.views[1 - role].update)
        controller.opened.connect(self._reset)
        controller.stepped.connect(self._show)

    def fit(self) -> None:
        self._viewport.zoom = 1.0
        self._viewport.move(0, 0)
        self.update()

    def show_edges(self, shown: bool) -> None:
        self._show_edges = shown
        if self._controller.step:
            self._show(self._controller.step)

    def _reset(self) -> None:
        assert self._controller.session
        self._display = ThermalDisplay()
        self.fit()
        for role, view in zip(Role, self.views, strict=True):
            self._panels[role].setVisible(self._controller.session.engine.source.has(role))
            view.marks, view.notice = (), "Opening…"
            view.show_image(None)

    def _show(self, step: Step) -> None:
        marks = self._marks(step)
        for role, view in zip(Role, self.views, strict=True):
            view.can_draw = role is Role.VISIBLE or not step.alignment.problem
            view.marks = marks if view.can_draw else ()
            view.notice = self._notice(step, role)
            self._details[role].setText(self._detail(step, role))
        visible, thermal = step.pair.latest
        picture, size = self._display.picture(thermal, step.alignment.aligner) if thermal else (None, None)
        self.views[Role.THERMAL].show_image(picture, size)
        if visible and picture is not None and self._show_edges and not step.alignment.problem:
            self.views[Role.VISIBLE].show_image(with_edges(visible.image, picture), visible.size)
        else:
            self.views[Role.VISIBLE].show_image(visible.image if visible else None)

    def _marks(self, step: Step) -> list[Mark]:
        marks = [
            Mark(
                result.box, _STATE_COLOURS[result.state], "" if result.state is State.TRACKING else result.state.title()
            )
            for result in step.results.values()
        ]
        label = self._controller.replay.clip.first_box if self._controller.replay else None
        if not marks and label and label[0] == step.pair.index:
            marks.append(Mark(label[1], theme.TEXT, dashed=True))
        return marks

    def _notice(self, step: Step, role: Role) -> str:
        live, frame = self._controller.live, step.pair.latest[role]
        if live and live.rig.has(role):
            status = live.rig.feeds[role].status
            return "" if status.health is Health.LIVE else f"{status.health.title()}\n{status.detail}"
        is_stale = frame is None or (step.pair.frames[role] is None and step.pair.time_s - frame.time_s > _STALE_S)
        return "No picture" if is_stale else ""

    def _detail(self, step: Step, role: Role) -> str:
        frame, live = step.pair.latest[role], self._controller.live
        parts = ["{}x{}".format(*frame.size)] if frame else []
        if live and live.rig.has(role):
            parts.append(f"{live.rig.feeds[role].status.fps:.1f} fps")
        if result := step.results.get(self._controller.selected):
            parts += [result.cameras[role]] * result.cameras[role].is_fault
            parts.append(f"weight {result.weights[role]:.2f}")
        return "  ·  ".join(parts)
