"""The picture area: the two cameras side by side, or one laid over the other."""

import cv2
import numpy as np
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from calibration import Aligner, Calibration, CameraGeometry, PointPair
from calibration.structure import resized, stretched, to_grey
from duotrack.gui.wizard.check_view import CheckView
from duotrack.gui.wizard.editor import PointEditor, spot_of
from duotrack.gui.wizard.frame_bar import FrameBar
from duotrack.gui.wizard.point_view import PointView
from duotrack.model.frames import Image, Role
from duotrack.render.overlay import OVERLAYS, overlay_warped

_OVERLAY_SIDE = 1280


class Pictures(QWidget):
    def __init__(self, editor: PointEditor, frames: FrameBar) -> None:
        super().__init__()
        self._editor, self._frames = editor, frames
        self._shown: tuple[Image, Image] | None = None  # 8-bit: visible BGR, thermal grey.
        self._overlaid: Calibration | None = None  # What the overlay on show was made with.
        self.views = PointView(editor, Role.VISIBLE), PointView(editor, Role.THERMAL)
        self.check = CheckView(editor)
        self.kinds = QButtonGroup(self)

        apart, together = QWidget(), QWidget()
        row, column, choices = QHBoxLayout(apart), QVBoxLayout(together), QHBoxLayout()
        for view, other in (self.views, self.views[::-1]):
            row.addWidget(view, stretch=1)
            view.hovered.connect(other.follow)
        for number, kind in enumerate(OVERLAYS):
            button = QPushButton(kind, autoDefault=False)
            button.setCheckable(True)
            button.setChecked(number == 0)
            self.kinds.addButton(button, number)
            choices.addWidget(button)
        choices.addStretch()
        column.addLayout(choices)
        column.addWidget(self.check, stretch=1)
        self._stack = QStackedLayout(self)
        for page, layout in ((apart, row), (together, column)):
            layout.setContentsMargins(0, 0, 0, 0)
            self._stack.addWidget(page)
        self.setFocusProxy(self.views[0])

        frames.changed.connect(self._show_frames)
        editor.changed.connect(self._follow_points)
        self.kinds.buttonClicked.connect(self._draw_overlay)

    def set_mode(self, *, overlaid: bool, editable: bool) -> None:
        self._stack.setCurrentIndex(int(overlaid))
        self.setFocusProxy(self.check if overlaid else self.views[0])
        for view in self.views:
            view.editable = editable
            view.update()
        self._draw_overlay()

    def reveal(self, pair: PointPair) -> None:
        for view in self.views:
            view.reveal(spot_of(pair, view.role))
        self.check.reveal(pair.visible)

    def _show_frames(self) -> None:
        images = self._frames.images
        self._shown = None
        if images:
            visible, thermal = images
            colour = visible if visible.ndim == 3 else cv2.cvtColor(visible, cv2.COLOR_GRAY2BGR)
            self._shown = colour, stretched(to_grey(thermal))
        for view in self.views:
            view.frame = images[view.role] if images else None
            view.show_picture(self._shown[view.role] if self._shown else None)
        self._overlaid = None
        self._editor.show_frame(self._frames.index)

    def _follow_points(self) -> None:
        fit, pending = self._editor.fit, self._editor.pending
        if not fit or fit.calibration is not self._overlaid:
            self._draw_overlay()
        if pending and (prediction := self.views[1 - pending[0]].prediction):
            self.views[1 - pending[0]].reveal(prediction)

    def _draw_overlay(self) -> None:
        if self._stack.currentIndex() == 0:
            return
        self._overlaid = self._editor.fit.calibration if self._editor.fit else None
        picture = self._shown[0] if self._shown else None
        if self._shown and self._overlaid:
            visible, thermal = self._shown
            small, to_small = resized(visible, min(1, _OVERLAY_SIDE / max(visible.shape)))
            calibration = self._overlaid.carried(to_small, np.eye(3), CameraGeometry.of(small), self._overlaid.thermal)
            picture = overlay_warped(list(OVERLAYS)[self.kinds.checkedId()], small, Aligner(calibration).warp(thermal))
        self.check.show_picture(picture)
