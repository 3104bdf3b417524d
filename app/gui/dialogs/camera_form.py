"""One camera's half of the Connect dialog: its address, settings and preview."""

import re

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QHBoxLayout, QLineEdit, QWidget

from duotrack.capture.drivers.registry import FoundCamera
from duotrack.capture.live.feed import Feed
from duotrack.capture.live.rig import MAX_OFFSET_S, LiveRig
from duotrack.gui import theme
from duotrack.gui.views.image_view import ImageView
from duotrack.gui.widgets import plain_label, rate_box
from duotrack.model.address import Address
from duotrack.model.errors import UserError
from duotrack.model.frames import Role, orient
from duotrack.model.health import Health
from duotrack.model.spec import SourceSpec
from duotrack.render.thermal import ThermalDisplay


def _choice(items: dict[str, object]) -> QComboBox:
    box = QComboBox()
    for text, value in items.items():
        box.addItem(text, value)
    return box


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget, 1)
    return row


class CameraForm(QWidget):
    def __init__(self, role: Role, running: LiveRig | None) -> None:
        super().__init__()
        self._role, self._running = role, running
        self._addresses: dict[str, Address] = {}  # By the text shown for each, which holds no password.
        self._rig: LiveRig | None = None  # Its own, or the running one.
        self._shown: SourceSpec | None = None
        self._exact_offset_s = 0.0  # The box rounds it, which would count as a change.
        self._display = ThermalDisplay()
        self.preview = ImageView()
        self.preview.setMinimumSize(380, 230)
        self.address = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.address.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.password = QLineEdit(placeholderText="If the address lacks it", echoMode=QLineEdit.EchoMode.Password)
        self._trust = QCheckBox("Trust its certificate")
        self._trust.setToolTip("For an rtsps:// camera that signed its own: it is then not checked.")
        self._flip = _choice({"Not flipped": "none", "Mirrored": "horizontal", "Upside down": "vertical"})
        self._rotation = _choice({"Not turned": 0, "90° clockwise": 90, "180°": 180, "90° anticlockwise": 270})
        self._size = _choice(dict.fromkeys(("Usual size", "640x480", "720x480", "720x576", "1280x720", "1920x1080")))
        self._fps = rate_box(240)
        self._deinterlace = QCheckBox("Deinterlace")
        self._offset = QDoubleSpinBox(
            suffix=" s", minimum=-MAX_OFFSET_S, maximum=MAX_OFFSET_S, decimals=3, singleStep=0.01
        )
        self._offset.setToolTip(
            "Added to this camera's timestamps: negative if it runs late. The Align menu measures it."
        )
        form = QFormLayout(self)
        form.addRow(plain_label(f"●  {role.label.title()} camera", colour=theme.CAMERA_COLOURS[role]))
        form.addRow(self.address)
        form.addRow(self.preview)
        form.addRow("Password", _row(self.password, self._trust))
        form.addRow("Mounting", _row(self._flip, self._rotation))
        form.addRow("USB", _row(self._size, self._fps, self._deinterlace))
        form.addRow("Time offset", self._offset)
        edit = self.address.lineEdit()
        assert edit
        edit.setPlaceholderText("None. Choose one, or type rtsp://… or magnity:ADDRESS")
        for signal in (edit.editingFinished, self.password.editingFinished, self._trust.clicked):
            signal.connect(self.update_preview)
        for box in (self.address, self._flip, self._rotation, self._size):
            box.activated.connect(self.update_preview)
        timer = QTimer(self, interval=66)
        timer.timeout.connect(self._refresh)
        timer.start()

    def offer(self, cameras: list[FoundCamera]) -> None:
        text = self.address.currentText()
        self.address.clear()
        for camera in cameras:
            self._addresses[shown := f"{camera.name} ({camera.address})"] = Address.parse(camera.address)
            self.address.addItem(shown)
        likely = (f"{c.name} ({c.address})" for c in cameras if c.is_thermal == (self._role is Role.THERMAL))
        self.address.setEditText(text or next(likely, ""))
        self.update_preview()

    def set_address(self, address: Address) -> None:
        self._addresses[address.shown] = address
        self.address.setEditText(address.shown)

    def set_spec(self, spec: SourceSpec) -> None:
        self.set_address(spec.address)
        self._flip.setCurrentIndex(self._flip.findData(spec.flip))
        self._rotation.setCurrentIndex(self._rotation.findData(spec.rotation))
        if spec.size:
            self._size.addItem("{}x{}".format(*spec.size))
            self._size.setCurrentIndex(self._size.count() - 1)
        self._fps.setValue(spec.fps or 0)
        self._deinterlace.setChecked(spec.deinterlace)
        self._offset.setValue(spec.offset_s)
        self._exact_offset_s = spec.offset_s
        self._trust.setChecked(spec.trust_certificate)

    @property
    def typed_address(self) -> Address:
        text = self.address.currentText().strip()
        address = self._addresses.get(text) or Address.parse(text)
        return address.with_password(self.password.text()) if self.password.text() else address

    def spec(self) -> SourceSpec | None:
        if not self.typed_address.shown:
            return None
        size = re.fullmatch(r"(\d+)x(\d+)", self._size.currentText())
        spec = SourceSpec(
            address=self.typed_address,
            trust_certificate=self._trust.isChecked(),
            flip=self._flip.currentData(),
            rotation=self._rotation.currentData(),
            offset_s=self._exact_offset_s
            if abs(self._offset.value() - self._exact_offset_s) < 6e-4
            else self._offset.value(),
            fps=self._fps.value() or None,
            size=(int(size[1]), int(size[2])) if size else None,
            deinterlace=self._deinterlace.isChecked(),
        )
        if not spec.is_live:
            raise UserError(f"{spec.name} is not a camera's address, such as usb:0, rtsp://… or magnity:ADDRESS.")
        return spec

    def update_preview(self) -> None:
        try:
            spec = self.spec()
        except UserError as error:
            self.stop_preview()
            self.preview.notice = str(error)
            return
        if self._rig and (self._shown == spec or self._was_refused(spec)):
            return
        self.stop_preview()
        if spec and self.isVisible():
            if Address.parse(self.address.currentText()).has_password:
                self.set_address(spec.address)
            self._shown, self._rig = spec, self._running
            if not ((feed := self._feed) and feed.status.health is not Health.FAILED):  # A USB camera opens only once.
                self._rig = LiveRig((spec, None) if self._role is Role.VISIBLE else (None, spec))
                self._rig.start()

    @property
    def _feed(self) -> Feed | None:
        feeds = self._rig.feeds.values() if self._rig else ()
        is_own = self._rig is not self._running
        return next(
            (each for each in feeds if is_own or (self._shown and each.spec.address == self._shown.address)), None
        )

    def _was_refused(self, spec: SourceSpec | None) -> bool:
        """A rejected password is not sent again because some other setting changed."""
        feed = self._feed
        same = (
            feed and spec and (feed.spec.address, feed.spec.trust_certificate) == (spec.address, spec.trust_certificate)
        )
        return bool(same and feed and feed.spec.kind.startswith("rtsp") and feed.status.health is Health.FAILED)

    def stop_preview(self) -> None:
        if self._rig and self._rig is not self._running:
            self._rig.close()
        self._rig, self.preview.notice = None, ""
        self.preview.show_image(None)

    def _refresh(self) -> None:
        if self._rig and self._shown and (feed := self._feed):
            pair, image = self._rig.newest, None
            if pair and (frame := pair.latest[feed.role]):  # Turned back, and then as the form says.
                image = orient(orient(self._display.grey(frame), "none", -feed.spec.rotation % 360), feed.spec.flip, 0)
                image = orient(image, self._shown.flip, self._shown.rotation)
            self.preview.notice = "Type its password." if feed.spec.address.lacks_password else feed.status.notice
            self.preview.show_image(image)
