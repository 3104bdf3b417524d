"""The order of calls that OpenCV's back ends need, against a stand-in for its capture."""

import sys
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from duotrack.capture.drivers import registry, usb, usb_thermal
from duotrack.capture.drivers.camera import CameraRefusedError
from duotrack.model.clock import now_s
from duotrack.model.spec import SourceSpec

FPS, WIDTH, FORMAT = cv2.CAP_PROP_FPS, cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FOURCC


@pytest.fixture
def settings(monkeypatch):
    def retrieve():
        time.sleep(0.05)
        return True, np.zeros((4, 4, 3), np.uint8)

    made = {}
    device = SimpleNamespace(
        isOpened=lambda: True, set=made.__setitem__, grab=lambda: True, retrieve=retrieve, read=retrieve
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: device)
    return made


@pytest.mark.parametrize(
    ("backend", "order"), [(cv2.CAP_DSHOW, [FPS, WIDTH, FORMAT]), (cv2.CAP_V4L2, [WIDTH, FORMAT, FPS])]
)
def test_directshow_gets_its_rate_first_and_is_stamped_after_the_wait(settings, monkeypatch, backend, order):
    monkeypatch.setattr(usb, "BACKEND", backend)
    camera = usb.UsbCamera(SourceSpec(address="usb:0", fps=30, size=(1280, 720)))
    assert [key for key in settings if key in order] == order
    began_s = now_s()
    assert camera.read().time_s - began_s >= 0.04 * (backend == cv2.CAP_DSHOW)


def test_a_boson_gets_its_size_before_its_format(settings):
    usb_thermal.UsbThermalCamera(SourceSpec(address="boson:0"))
    assert settings[WIDTH] == 320 and list(settings).index(WIDTH) < list(settings).index(FORMAT)


def test_macos_is_named_as_the_cause_of_8_bit_pictures(settings, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    camera = usb_thermal.UsbThermalCamera(SourceSpec(address="lepton:0"))
    camera.read()
    assert "macOS" in camera.warning
    with pytest.raises(CameraRefusedError, match="macOS"):
        usb_thermal.UsbThermalCamera(SourceSpec(address="p2pro:0"))


def test_each_camera_is_numbered_by_the_back_end_that_opens_it(monkeypatch):
    def listed(backend):
        ids = [(1, 1), usb_thermal.MODELS["p2pro"].usb_id][:: -1 if backend == cv2.CAP_MSMF else 1]
        return [SimpleNamespace(index=index, vid=vid, pid=pid, name="") for index, (vid, pid) in enumerate(ids)]

    monkeypatch.setattr(registry, "enumerate_cameras", listed)
    monkeypatch.setitem(usb_thermal.MODELS, "p2pro", usb_thermal.Model((2, 2), None, None, None, cv2.CAP_MSMF))
    assert [camera.address for camera in registry.find_cameras()] == ["usb:0", "p2pro:0"]
