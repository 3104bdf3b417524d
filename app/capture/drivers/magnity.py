"""Magnity network cameras such as the MAG32: `magnity:192.168.1.10`."""

import ctypes
import queue
import threading
import time
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address
from itertools import count

import numpy as np

from duotrack.capture.drivers.camera import Camera, CameraError, CameraRefusedError
from duotrack.capture.drivers.magnity_sdk import (
    STREAM_TEMPERATURE,
    CamInfo,
    FrameCallback,
    OutputPara,
    Terminal,
    load_sdk,
)
from duotrack.model.clock import now_s
from duotrack.model.frames import ZERO_KELVIN_C, Frame
from duotrack.storage.user.settings import load_settings

KELVIN_PER_COUNT = 1 / 64  # Sixteen bits then reach 750 °C, in steps well under the sensor's noise.

_DISCOVERY_CHANNEL = 0
_LINK_TIMEOUT_MS = 1000
_MAX_CAMERAS = 32

_discovery_lock = threading.Lock()
_channel_lock = threading.Lock()
_channels_in_use: set[int] = set()


def _sdk() -> ctypes.CDLL:
    # A library is code, so its path comes from the user's own settings and from nowhere else.
    return load_sdk(load_settings().magnity_sdk)


def _open_channel(sdk: ctypes.CDLL, channel: int, undo: ExitStack) -> None:
    if not sdk.MAG_NewChannel(channel):
        raise CameraError("The Magnity SDK could not open a channel.")
    undo.callback(sdk.MAG_DelChannel, channel)
    if not sdk.MAG_Initialize(channel, None):
        raise CameraError("The Magnity SDK could not start. Check that the network is up.")
    undo.callback(sdk.MAG_Free, channel)


def discover() -> list[tuple[str, str]]:
    """The name and address of each camera that answers on the local network."""
    sdk = _sdk()
    with _discovery_lock, ExitStack() as undo:
        _open_channel(sdk, _DISCOVERY_CHANNEL, undo)
        sdk.MAG_EnumCameras()
        time.sleep(0.1)  # The call returns before the cameras answer.
        terminals = (Terminal * _MAX_CAMERAS)()
        found = sdk.MAG_GetTerminalList(terminals, ctypes.sizeof(terminals))
    return [
        (terminal.name.decode(errors="replace"), str(IPv4Address(terminal.camera_ip.to_bytes(4, "little"))))
        for terminal in terminals[:found]
    ]


class MagnityCamera(Camera):
    has_shutter = True

    def __init__(self, address: str) -> None:
        try:
            ip = int.from_bytes(IPv4Address(address).packed, "little")  # Network byte order.
        except ValueError:
            raise CameraRefusedError(f"magnity:{address} needs an IP address, as in magnity:192.168.1.10.") from None
        self._address = address
        self._sdk = sdk = _sdk()
        self._frames: queue.Queue[Frame] = queue.Queue(maxsize=8)
        self._callback = FrameCallback(self._on_frame)  # Must outlive the stream.
        with ExitStack() as undo:
            with _channel_lock:
                self._channel = channel = next(n for n in count(_DISCOVERY_CHANNEL + 1) if n not in _channels_in_use)
                _channels_in_use.add(channel)
            undo.callback(_channels_in_use.discard, channel)
            _open_channel(sdk, channel, undo)
            if not sdk.MAG_LinkCamera(channel, ip, _LINK_TIMEOUT_MS):
                raise CameraError(
                    f"No Magnity camera answers at {address}, or another program is using it. On a direct cable, it "
                    "needs a static address or a DHCP server, which duotrack does not start."
                )
            undo.callback(sdk.MAG_DisLinkCamera, channel)
            info = CamInfo()
            sdk.MAG_GetCamInfo(channel, info, ctypes.sizeof(info))
            self._millidegrees = np.empty((info.fpa_h, info.fpa_w), np.int32)
            output = OutputPara(info.fpa_w, info.fpa_h, info.fpa_w, info.fpa_h, 16, info.fpa_h)
            if not (
                info.fpa_w and sdk.MAG_StartProcessImage(channel, output, self._callback, STREAM_TEMPERATURE, None)
            ):
                raise CameraError(f"The Magnity camera at {address} would not start its stream.")
            undo.callback(sdk.MAG_StopProcessImage, channel)
            self._undo = undo.pop_all()

    def _on_frame(self, *_: object) -> None:
        """Runs on the SDK's thread, where the frame needs no lock."""
        arrived_s, data = now_s(), self._millidegrees
        pointer = data.ctypes.data_as(ctypes.POINTER(ctypes.c_int32))
        if self._sdk.MAG_GetTemperatureData(self._channel, pointer, data.nbytes, True):
            counts = (data[::-1] / 1000 - ZERO_KELVIN_C) / KELVIN_PER_COUNT  # The bottom row comes first.
            with suppress(queue.Full):
                image = np.clip(np.rint(counts), 0, 0xFFFF).astype(np.uint16)
                self._frames.put_nowait(Frame(image, arrived_s, KELVIN_PER_COUNT))

    def read(self) -> Frame | None:
        try:
            return self._frames.get(timeout=0.2)
        except queue.Empty:
            if not self._sdk.MAG_IsLinked(self._channel):
                raise CameraError(f"The link to the Magnity camera at {self._address} was lost.") from None
            return None

    def trigger_shutter(self) -> None:
        if not self._sdk.MAG_TriggerFFC(self._channel):
            raise CameraError(f"The Magnity camera at {self._address} did not close its shutter.")

    def close(self) -> None:
        self._undo.close()
