"""USB cameras and analog frame grabbers: `usb:0`."""

import sys

import cv2

from duotrack.capture.drivers.camera import Camera, CameraError, CameraRefusedError
from duotrack.model.clock import now_s
from duotrack.model.frames import Frame, Image, Size, size_of
from duotrack.model.spec import SourceSpec

BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


def open_device(spec: SourceSpec, size: Size | None, fourcc: str | None, backend: int) -> cv2.VideoCapture:
    if not spec.target.isdecimal() or int(spec.target) > 255:
        raise CameraRefusedError(f"{spec.name} needs a device number, as in {spec.kind}:0. See `duotrack cameras`.")
    device = cv2.VideoCapture(int(spec.target), backend)
    if not device.isOpened():
        raise CameraError(f"{spec.name} cannot be opened: it is not plugged in, or another program is using it.")
    if spec.fps and backend == cv2.CAP_DSHOW:  # This rebuilds the device without its format, so it comes first.
        device.set(cv2.CAP_PROP_FPS, spec.fps)
    if size:
        device.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        device.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    if fourcc:
        device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*fourcc))
    if spec.fps and backend != cv2.CAP_DSHOW:  # Video4Linux has rates for each format, so there it comes last.
        device.set(cv2.CAP_PROP_FPS, spec.fps)
    return device


def deinterlace(image: Image) -> Image:
    """Keep one field, stretched back to full height: moving edges lose their comb, and the size stays."""
    return cv2.resize(image[::2], size_of(image), interpolation=cv2.INTER_LINEAR)


class UsbCamera(Camera):
    def __init__(self, spec: SourceSpec) -> None:
        self._spec = spec
        # Uncompressed, USB 2 carries 720p at about 10 fps. Grabbers and small sizes keep their own format.
        self._device = open_device(spec, spec.size, "MJPG" if spec.size and spec.size[0] > 800 else None, BACKEND)

    def read(self) -> Frame | None:
        if not self._device.grab():
            return None
        arrived_s = now_s()
        ok, image = self._device.retrieve()
        if BACKEND == cv2.CAP_DSHOW:  # Its `grab` returns at once, and `retrieve` waits for the frame.
            arrived_s = now_s()
        if not ok:
            return None
        if self._spec.size and size_of(image) != self._spec.size:
            self.warning = "{} gives {}x{}, not the size asked for.".format(self._spec.name, *size_of(image))
        return Frame(deinterlace(image) if self._spec.deinterlace else image, arrived_s)

    def close(self) -> None:
        self._device.release()
