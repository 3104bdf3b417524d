"""Choosing live cameras."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFileDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from duotrack.capture.drivers.magnity_sdk import load_sdk
from duotrack.capture.drivers.registry import find_cameras
from duotrack.capture.drivers.rtsp import BRANDS, dual_spectrum_addresses
from duotrack.capture.inputs import open_sources
from duotrack.capture.live.rig import LiveRig
from duotrack.gui import theme
from duotrack.gui.dialogs.camera_form import CameraForm
from duotrack.gui.widgets import button, plain_label
from duotrack.model.address import Address
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.model.spec import Specs
from duotrack.storage.user.settings import update_settings


class ConnectDialog(QDialog):
    """Once accepted, `specs` are the cameras chosen. Those that are `running` are previewed without being reopened."""

    def __init__(self, parent: QWidget, specs: Specs, running: LiveRig | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Connect cameras")
        self.specs = specs
        self.forms = [CameraForm(role, running) for role in Role]
        self.brand = QComboBox()
        self.brand.addItems(list(BRANDS))
        self.host = QLineEdit(placeholderText="Address")
        self.user = QLineEdit(placeholderText="User")
        self.password = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
        self.remember = QCheckBox("Keep passwords in the system's password store")
        self.remember.setChecked(True)
        self.problem = plain_label(colour=theme.DANGER, wrap=True)
        self.connect_button = button("Connect", self._connect)
        self.connect_button.setProperty("primary", True)
        self.connect_button.setDefault(True)
        dual = plain_label("Dual-spectrum camera"), self.brand, self.host, self.user, self.password
        extras = button("Search again", self._search), button("Magnity SDK…", self._choose_sdk), self.remember
        column = QVBoxLayout(self)
        for widgets in (
            self.forms,
            (*dual, button("Fill in both", self.fill_in)),
            (self.problem,),
            (*extras, button("Cancel", self.reject), self.connect_button),
        ):
            column.addLayout(row := QHBoxLayout())
            for widget in widgets:
                row.addWidget(widget, int(widget is self.remember))
        for form, spec in zip(self.forms, specs, strict=True):
            if spec:
                form.set_spec(spec)
            form.password.editingFinished.connect(partial(self._share_password, form))
        self.password.editingFinished.connect(self._use_password)
        for brand, paths in BRANDS.items():
            if specs[0] and specs[0].name.endswith(paths[0]):
                self.brand.setCurrentText(brand)
                self.user.setText(specs[0].address.account[0])
                self.host.setText(specs[0].address.account[1])
        self._ask_for_passwords()
        QTimer.singleShot(0, self, self._search)

    def fill_in(self) -> None:
        self.problem.setText("" if self.host.text().strip() else "Type the camera's address first.")
        if not self.problem.text():
            login = self.user.text().strip(), self.password.text()
            addresses = dual_spectrum_addresses(self.brand.currentText(), self.host.text(), *login)
            for form, address in zip(self.forms, addresses, strict=True):
                form.password.clear()
                form.set_address(Address.parse(address))
                form.update_preview()

    def _ask_for_passwords(self) -> None:
        if lacking := [form for form in self.forms if form.typed_address.lacks_password]:
            self.problem.setText(f"Type the password for {lacking[0].typed_address}.")
            lacking[0].password.setFocus()

    def _use_password(self) -> None:
        """Typed beside the host and user, it serves the addresses that are there already."""
        if self.forms[0].typed_address.lacks_password:
            self.forms[0].password.setText(self.password.text())
            self.forms[0].password.editingFinished.emit()

    def _share_password(self, typed_in: CameraForm) -> None:
        """The two streams of one camera have one login."""
        for form in self.forms:
            if form.typed_address.lacks_password and form.typed_address.account == typed_in.typed_address.account:
                form.password.setText(typed_in.password.text())
                form.update_preview()
        self.problem.clear()

    def _search(self) -> None:
        cameras = find_cameras()
        for form in self.forms:
            form.offer(cameras)

    def _choose_sdk(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "The Magnity SDK's library", filter="Libraries (*.dll *.so*)")[0]:
            try:
                load_sdk(Path(path))
            except UserError as error:
                self.problem.setText(str(error))
                return
            update_settings(magnity_sdk=Path(path))
            self.forms[Role.THERMAL].stop_preview()
            self._search()

    def _connect(self) -> None:
        self.problem.clear()
        try:
            self.specs = self.forms[0].spec(), self.forms[1].spec()
            open_sources(self.specs)
            self._ask_for_passwords()
        except UserError as error:
            self.problem.setText(str(error))
        if not self.problem.text():
            self.accept()

    def done(self, result: int) -> None:
        self.hide()
        for form in self.forms:
            form.stop_preview()  # A USB camera can be open only once.
        super().done(result)
