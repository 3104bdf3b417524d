"""Choosing the pair of frames to work on: scrubbing a recording, or freezing live cameras."""

from typing import Protocol

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSpinBox, QWidget

from calibration import CameraGeometry
from duotrack.gui.theme import icon
from duotrack.gui.widgets import Slider
from duotrack.model.frames import Image, size_of

_LIVE_MS, _SCRUB_MS = 66, 15


class WizardFrames(Protocol):
    @property
    def count(self) -> int | None:
        """None for live cameras."""

    @property
    def start_index(self) -> int: ...

    @property
    def geometries(self) -> tuple[CameraGeometry, CameraGeometry]: ...

    def pair(self, index: int, /) -> tuple[Image | None, Image | None]:
        """The unaligned visible and thermal frames; the newest ones when live."""


class FrameBar(QWidget):
    changed = Signal()

    def __init__(self, frames: WizardFrames) -> None:
        super().__init__()
        self._frames = frames
        self._sizes = [(camera.width, camera.height) for camera in frames.geometries]
        self.images: tuple[Image, Image] | None = None  # None while either camera has no picture.
        self.index: int | None = None
        self.is_live = frames.count is None
        self._timer = QTimer(self, singleShot=not self.is_live, interval=_LIVE_MS if self.is_live else _SCRUB_MS)
        self._timer.timeout.connect(self.read)

        self.slider = Slider()
        number = QSpinBox()
        number.setKeyboardTracking(False)
        for control, other in ((self.slider, number), (number, self.slider)):
            control.setRange(0, (frames.count or 1) - 1)
            control.setValue(frames.start_index)
            control.setAccessibleName("Frame")
            control.valueChanged.connect(other.setValue)
        self.slider.valueChanged.connect(self._read_soon)
        self.freeze = QPushButton(autoDefault=False)
        self.freeze.setCheckable(True)
        self.freeze.toggled.connect(self._set_frozen)
        self._status = QLabel()
        self._status.setProperty("muted", True)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.freeze, self._status) if self.is_live else (QLabel("Frame"), self.slider, number):
            layout.addWidget(widget, stretch=int(widget in (self.slider, self._status)))
        if self.is_live:
            self._set_frozen(False)

    def hold(self) -> None:
        """Keep the pictures still, so that they can be clicked on."""
        if self.is_live and self.images:
            self.freeze.setChecked(True)

    def stop(self) -> None:
        self._timer.stop()

    def read(self) -> None:
        self.index = None if self.is_live else self.slider.value()
        visible, thermal = self._frames.pair(self.slider.value())
        self.images = None
        if visible is not None and thermal is not None and [size_of(visible), size_of(thermal)] == self._sizes:
            self.images = visible, thermal
        self.changed.emit()

    def _read_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _set_frozen(self, frozen: bool) -> None:
        self.freeze.setText("Go live" if frozen else "Freeze")
        self.freeze.setIcon(icon("play" if frozen else "pause"))
        self._status.setText("Frozen. Go live to gather points from another moment." if frozen else "Live")
        if frozen:
            self._timer.stop()
        else:
            self._timer.start()
