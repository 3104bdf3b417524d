"""Choosing live cameras."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFileDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from duotrack.capture.drivers.magnity_sdk import load_sdk
from duotrack.capture.drivers.registry import find_cameras
from duotrack.capture.drivers.rtsp import BRANDS, dual_spectrum_addresses
from duotrack.capture.inputs import Source, open_sources
from duotrack.gui import theme
from duotrack.gui.dialogs.camera_form import CameraForm
from duotrack.gui.widgets import button, plain_label
from duotrack.model.address import Address
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.model.spec import Specs
from duotrack.storage.user.settings import update_settings


class ConnectDialog(QDialog):
    """Once accepted, `source` holds the cameras, not yet started."""

    def __init__(self, parent: QWidget, specs: Specs) -> None:
        super().__init__(parent)
        self.setWindowTitle("Connect cameras")
        self.source: Source | None = None
        self.forms = [CameraForm(role) for role in Role]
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
        QTimer.singleShot(0, self, self._search)

    def fill_in(self) -> None:
        self.problem.setText("" if self.host.text().strip() else "Type the camera's address first.")
        if not self.problem.text():
            login = self.user.text().strip(), self.password.text()
            addresses = dual_spectrum_addresses(self.brand.currentText(), self.host.text(), *login)
            for form, address in zip(self.forms, addresses, strict=True):
                form.set_address(Address.parse(address))
                form.update_preview()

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
        try:
            self.source = open_sources((self.forms[0].spec(), self.forms[1].spec()))
        except UserError as error:
            self.problem.setText(str(error))
        else:
            self.accept()

    def done(self, result: int) -> None:
        self.hide()
        for form in self.forms:
            form.stop_preview()  # A USB camera can be open only once.
        super().done(result)
