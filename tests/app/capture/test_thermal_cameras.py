import ctypes
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from duotrack.capture.drivers import magnity
from duotrack.capture.drivers.camera import CameraError, CameraRefusedError
from duotrack.capture.drivers.usb import deinterlace
from duotrack.capture.drivers.usb_thermal import decode_boson, decode_lepton, decode_p2pro
from duotrack.capture.files.images import read_image
from duotrack.capture.inputs import open_input
from duotrack.model.frames import Frame, Role
from duotrack.model.health import Health
from duotrack.storage.user.settings import update_settings
from tests.support.synthetic import wait_for


@pytest.fixture
def sdk(tmp_path):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    library, source = tmp_path / "stand_in.so", Path(__file__).with_name("magnity_stand_in.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-pthread", "-o", library, source], check=True)
    update_settings(magnity_sdk=library)
    return ctypes.CDLL(str(library))


def calls(sdk):
    return (ctypes.c_char * 4096).in_dll(sdk, "calls").value.decode().strip()


def test_magnity_rows_units_and_call_order(sdk):
    camera = magnity.MagnityCamera("192.0.2.7")
    frame = wait_for(camera.read)
    camera.trigger_shutter()
    camera.close()
    assert frame.size == (384, 288)
    assert [frame.celsius(frame.image[row, 0]) for row in (0, -1)] == pytest.approx([267, -20], abs=0.01)
    assert calls(sdk) == "New Init Link Start FFC Stop DisLink Free Del"


def test_magnity_discovery_and_an_absent_camera(sdk):
    assert magnity.discover() == [("MAG32", "192.0.2.7")]
    with pytest.raises(CameraError, match=r"No Magnity camera answers.*DHCP server"):
        magnity.MagnityCamera("192.0.2.8")
    assert calls(sdk) == "New Init Enum Free Del New Init Link Free Del"


def test_magnity_reconnects(sdk):
    with open_input(["magnity:192.0.2.7"]) as rig:
        rig.wait_until_live()
        for plugged, health in ((0, Health.DISCONNECTED), (1, Health.LIVE)):
            ctypes.c_int.in_dll(sdk, "plugged").value = plugged
            wait_for(lambda health=health: rig.statuses[Role.THERMAL].health is health)
    assert calls(sdk).count("Start") == 2


def test_a_missing_sdk_says_what_to_install(tmp_path):
    update_settings(magnity_sdk=tmp_path / "absent.so")
    with pytest.raises(CameraRefusedError, match=r"Install the .* ThermoGroup SDK.*--magnity-sdk"):
        magnity.MagnityCamera("192.0.2.7")


@pytest.mark.parametrize("shape", [(384, 256, 2), (1, 196608)])
def test_a_real_tc001_frame(footage, shape):
    image, scale = decode_p2pro(np.fromfile(footage / "thermal-raw/tc001.raw", np.uint8, offset=8).reshape(shape))
    frame = Frame(image, 0, scale)
    assert image.shape == (192, 256)
    assert [frame.celsius(image.min()), frame.celsius(image.max())] == pytest.approx([16.0, 44.5], abs=0.1)


def test_a_real_boson_frame_keeps_its_counts(footage):
    raw = read_image(footage / "thermal-raw/boson/Boson_320_raw16_0.tiff")
    image, scale = decode_boson(raw)
    assert image.dtype == np.uint16 and np.array_equal(image, raw) and scale is None


def test_lepton_telemetry_and_formats_without_temperature():
    image, scale = decode_lepton(np.full((122, 160), 29815, np.uint16))
    assert image.shape == (120, 160)
    assert Frame(image, 0, scale).celsius(image[0, 0]) == pytest.approx(25)
    assert decode_lepton(np.full((60, 80), 8000, np.uint16))[1] is None
    assert decode_lepton(np.zeros((120, 160, 3), np.uint8))[1] is None


def test_a_webcam_is_not_taken_for_a_thermal_camera():
    with pytest.raises(CameraRefusedError, match="640x480"):
        decode_p2pro(np.zeros((480, 640, 2), np.uint8))


def test_deinterlacing_removes_the_comb():
    comb = np.tile(np.array([[200], [0]], np.uint8), (8, 16))
    assert np.array_equal(deinterlace(comb), np.full((16, 16), 200))
