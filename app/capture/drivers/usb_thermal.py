"""16-bit USB thermal cameras: `lepton:0`, `boson:0` and `p2pro:0` (which also serves the Topdon TC001)."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from duotrack.capture.drivers.camera import Camera, CameraRefusedError
from duotrack.capture.drivers.usb import BACKEND, open_device
from duotrack.model.clock import now_s
from duotrack.model.frames import Frame, Image, Size
from duotrack.model.spec import SourceSpec

# DirectShow reportedly turns 16-bit data that is labelled YUYV into a green picture, where Media Foundation keeps it.
_RAW_YUYV_BACKEND = cv2.CAP_MSMF if sys.platform == "win32" else BACKEND
_MACOS = "where OpenCV gives only 8-bit colour"

Decoded = tuple[Image, float | None]  # The picture, and kelvin per count where it holds temperatures.


def _picture_of(raw: Image, sizes: dict[Size, int], camera: str) -> Image:
    """Drop the telemetry rows. `sizes` maps each frame size that the camera sends to its picture's height.

    Back ends hand over the same bytes as 16-bit rows, as two 8-bit channels, or as one flat row.
    """
    for (width, height), rows in sizes.items():
        if raw.nbytes == 2 * width * height and (raw.shape[0] == 1 or raw.shape[:2] == (height, width)):
            return np.ascontiguousarray(raw).reshape(-1).view("<u2").reshape(height, width)[:rows]
    raise CameraRefusedError(
        f"This device sends {raw.shape[1]}x{raw.shape[0]} frames, which a {camera} does not. "
        "Check the device number with `duotrack cameras`."
    )


def _is_eight_bit(raw: Image) -> bool:
    return raw.dtype == np.uint8 and raw.shape[0] > 1 and raw.shape[2:] != (2,)


def decode_lepton(raw: Image) -> Decoded:
    if _is_eight_bit(raw):
        return raw, None
    image = _picture_of(raw, {(160, 120): 120, (160, 122): 120, (80, 60): 60, (80, 63): 60}, "Lepton")
    # Radiometric models send centikelvin. The others send 14-bit counts, which would read as under -109 °C.
    return image, 0.01 if image.max() >= 1 << 14 else None


def decode_boson(raw: Image) -> Decoded:
    if _is_eight_bit(raw):
        return raw, None
    if raw.nbytes in (2 * 320 * 258, 2 * 640 * 514):  # Nothing says whether the extra rows are above or below.
        raise CameraRefusedError("This Boson adds telemetry rows to its frames. Turn telemetry off in its settings.")
    return _picture_of(raw, {(320, 256): 256, (640, 512): 512}, "Boson"), None


def decode_p2pro(raw: Image) -> Decoded:
    # The upper half is the camera's own 8-bit preview.
    return _picture_of(raw, {(256, 384): 384}, "P2 Pro or TC001")[192:], 1 / 64


@dataclass(frozen=True, slots=True)
class Model:
    usb_id: tuple[int, int]
    size: Size | None
    fourcc: str | None
    decode: Callable[[Image], Decoded]
    backend: int = BACKEND


MODELS = {
    "lepton": Model((0x1E4E, 0x0100), None, "Y16 ", decode_lepton),
    # A Boson 320 has no 16-bit format at the size that it starts in. A Boson 640 keeps its own.
    "boson": Model((0x09CB, 0x4007), (320, 256), "Y16 ", decode_boson),
    "p2pro": Model((0x0BDA, 0x5830), (256, 384), None, decode_p2pro, _RAW_YUYV_BACKEND),
}


class UsbThermalCamera(Camera):
    def __init__(self, spec: SourceSpec) -> None:
        self._name = spec.name
        self._model = MODELS[spec.kind]
        if sys.platform == "darwin" and spec.kind == "p2pro":
            raise CameraRefusedError(f"{spec.name} cannot be read on macOS, {_MACOS}. Use Linux or Windows.")
        self._device = open_device(spec, spec.size or self._model.size, self._model.fourcc, self._model.backend)
        self._device.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # Only takes effect after the format is set.

    def read(self) -> Frame | None:
        ok, raw = self._device.read()
        if not ok:
            return None
        arrived_s = now_s()
        image, kelvin_per_count = self._model.decode(raw)
        if image.dtype == np.uint8:
            cause = f"is on macOS, {_MACOS}" if sys.platform == "darwin" else "sends 8-bit pictures instead of 16-bit"
            self.warning = f"{self._name} {cause}, so there are no temperatures."
        return Frame(image, arrived_s, kelvin_per_count)

    def close(self) -> None:
        self._device.release()
