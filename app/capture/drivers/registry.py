"""Which driver serves which address, and which cameras are attached."""

from contextlib import suppress
from dataclasses import dataclass

from cv2_enumerate_cameras import enumerate_cameras

from duotrack.capture.drivers import magnity
from duotrack.capture.drivers.camera import Camera, CameraError
from duotrack.capture.drivers.demo import DemoCamera
from duotrack.capture.drivers.rtsp import RtspCamera
from duotrack.capture.drivers.usb import BACKEND, UsbCamera
from duotrack.capture.drivers.usb_thermal import MODELS, UsbThermalCamera
from duotrack.model.frames import Role
from duotrack.model.spec import SourceSpec


@dataclass(frozen=True, slots=True)
class FoundCamera:
    address: str
    name: str
    is_thermal: bool


def connect(spec: SourceSpec, role: Role) -> Camera:
    if spec.kind == "usb":
        return UsbCamera(spec)
    if spec.kind == "demo":
        return DemoCamera(spec.target.lower(), role)
    if spec.kind == "magnity":
        return magnity.MagnityCamera(spec.target)
    if spec.kind in MODELS:
        return UsbThermalCamera(spec)
    return RtspCamera(spec, role)


def find_cameras() -> list[FoundCamera]:
    """USB devices, without opening them, and Magnity cameras where their SDK is installed."""
    kinds = {model.usb_id: kind for kind, model in MODELS.items()}
    found = []
    # Windows' two back ends number cameras apart, so each is listed by the one that will open it.
    for backend in dict.fromkeys([BACKEND, *(model.backend for model in MODELS.values())]):
        for device in enumerate_cameras(backend):
            kind = kinds.get((device.vid or 0, device.pid or 0), "usb")
            if backend == (MODELS[kind].backend if kind in MODELS else BACKEND):
                found.append(FoundCamera(f"{kind}:{device.index}", device.name, is_thermal=kind != "usb"))
    with suppress(CameraError):
        found += [FoundCamera(f"magnity:{address}", name, is_thermal=True) for name, address in magnity.discover()]
    return found
