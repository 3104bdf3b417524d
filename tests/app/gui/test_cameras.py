"""Connecting, and what may and may not interrupt live cameras."""

from functools import partial

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from calibration import Calibration, CameraGeometry
from duotrack.capture.live.rig import LiveRig
from duotrack.gui.dialogs import camera_form, connect
from duotrack.gui.menus import sources
from duotrack.model.spec import SourceSpec
from duotrack.station import memory
from tests.support.driving import draw_live_target, until
from tests.support.operating import rows_of
from tests.support.synthetic import SIZE, FakeCamera, fake_rig

SPECS = tuple(SourceSpec(address=f"rtsp://ops:s3cret@cam.invalid/Streaming/Channels/{n}01") for n in "12")


@pytest.fixture(autouse=True)
def fake_cameras(monkeypatch):
    for module in (camera_form, sources):
        monkeypatch.setattr(module, "LiveRig", type("Rig", (LiveRig,), {"__init__": _with_fake_cameras}))
    monkeypatch.setattr(connect, "find_cameras", list)


def _with_fake_cameras(self, specs):
    LiveRig.__init__(self, specs, lambda _spec, role: FakeCamera(role))


@pytest.mark.parametrize("how", ["reject", "_connect"])
def test_the_connect_dialog_previews_running_cameras_and_leaves_them_as_they_are(qtbot, window, how):
    rig, cameras = fake_rig()
    window.opener.open(rig)
    draw_live_target(qtbot, window)
    station = window.controller.station
    window.opener.choose_cameras()
    dialog = window.findChild(connect.ConnectDialog)
    qtbot.waitUntil(lambda: all(form.preview._image is not None for form in dialog.forms))
    assert all(form._rig is rig for form in dialog.forms)
    getattr(dialog, how)()
    index = window.controller.step.pair.index
    until(qtbot, window, lambda step: step.pair.index > index + 3 and step.results)
    assert window.controller.station is station and [camera.attempts for camera in cameras] == [1, 1]


def test_with_no_store_the_password_is_asked_for_and_the_warning_stays_in_sight(qtbot, window):
    memory.remember_rig(LiveRig(SPECS), Calibration(np.eye(3), CameraGeometry(*SIZE), CameraGeometry(*SIZE)))
    window.opener.resume()
    dialog = window.findChild(connect.ConnectDialog)
    assert window.controller.station is None and "not moved" not in window.banner.text
    assert (dialog.host.text(), dialog.user.text()) == ("cam.invalid", "ops")
    dialog.connect_button.click()
    assert dialog.isVisible() and "Type the password" in dialog.problem.text()
    qtbot.keyClicks(dialog.forms[0].password, "s3cret\r")
    until(qtbot, window, lambda _: "not moved" in window.banner.text)
    assert window.controller.rig.specs == SPECS and "no password store" in window.banner.text


@pytest.mark.parametrize("how", ["quit", "open"])
def test_a_recording_is_not_ended_unasked(qtbot, window, clip_files, monkeypatch, how):
    window.opener.open(fake_rig()[0])
    window.recording.toggle.trigger()
    until(qtbot, window, lambda _: window.controller.state.is_recording)
    station = window.controller.station
    interrupt = window.close if how == "quit" else partial(window.opener.open_input, clip_files)
    for answer, goes_on in ((QMessageBox.StandardButton.No, True), (QMessageBox.StandardButton.Yes, False)):
        monkeypatch.setattr(QMessageBox, "question", lambda *_, answer=answer: answer)
        interrupt()
        assert (window.controller.station is station, station.state.is_recording) == (goes_on, goes_on)
    assert rows_of(station.state.recording.folder / "events.csv")[-1]["kind"] == "recording_ended"
