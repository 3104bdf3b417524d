"""ctypes declarations for Magnity's ThermoGroup SDK."""

import ctypes
import sys
from ctypes import POINTER, Structure, c_char, c_int32, c_uint8, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from duotrack.capture.drivers.camera import CameraRefusedError

if sys.platform == "win32":
    LIBRARY_NAME = "ThermoGroupSDKLib.dll"
    _Library, _callback_type = ctypes.WinDLL, ctypes.WINFUNCTYPE
else:
    LIBRARY_NAME = "libthermogroupsdk.so"
    _Library, _callback_type = ctypes.CDLL, ctypes.CFUNCTYPE

STREAM_TEMPERATURE = 2


class OutputPara(Structure):
    _fields_ = tuple((name, c_uint32) for name in ("fpa_w", "fpa_h", "bmp_w", "bmp_h", "bar_w", "bar_h"))


class CamInfo(Structure):
    _fields_ = (
        ("fpa_w", c_uint32),
        ("fpa_h", c_uint32),
        ("pad", c_uint32 * 2),
        ("name", c_char * 32),
        ("type", c_char * 8),
        *((name, c_uint32) for name in ("max_fps", "cur_fps", "video_w", "video_h")),
    )


class Terminal(Structure):
    _fields_ = (
        ("name", c_char * 32),
        *((name, c_uint32) for name in ("version", "camera_ip", "controller_ip")),
        ("mac", c_uint8 * 6),
        ("pad", c_uint8 * 10),
    )


# Channel, housing temperature, frames to the next shutter, state, stream, user pointer.
FrameCallback = _callback_type(None, c_uint32, c_int32, c_uint32, c_uint32, c_uint32, c_void_p)

_BOOL, _CHANNEL = c_int32, c_uint32
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # The result, then the arguments.
    "NewChannel": (_BOOL, _CHANNEL),
    "DelChannel": (None, _CHANNEL),
    "Initialize": (_BOOL, _CHANNEL, c_void_p),
    "Free": (None, _CHANNEL),
    "EnumCameras": (_BOOL,),
    "GetTerminalList": (c_uint32, POINTER(Terminal), c_uint32),
    "LinkCamera": (_BOOL, _CHANNEL, c_uint32, c_uint32),
    "IsLinked": (_BOOL, _CHANNEL),
    "DisLinkCamera": (None, _CHANNEL),
    "GetCamInfo": (None, _CHANNEL, POINTER(CamInfo), c_uint32),
    "StartProcessImage": (_BOOL, _CHANNEL, POINTER(OutputPara), FrameCallback, c_uint32, c_void_p),
    "StopProcessImage": (None, _CHANNEL),
    "GetTemperatureData": (_BOOL, _CHANNEL, POINTER(c_int32), c_uint32, _BOOL),
    "TriggerFFC": (_BOOL, _CHANNEL),
}


@cache
def load_sdk(path: Path | None) -> ctypes.CDLL:
    """Load the library at `path`, or by its usual name from the system's own library folders."""
    try:
        sdk = _Library(str(path or LIBRARY_NAME))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(sdk, f"MAG_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        problem = f"{path} is not a usable Magnity SDK ({error})" if path else "The Magnity SDK was not found"
        raise CameraRefusedError(
            f"{problem}. Install the {8 * ctypes.sizeof(c_void_p)}-bit ThermoGroup SDK that came with the camera, then "
            f"choose its {LIBRARY_NAME} in the Connect dialog or with `duotrack cameras --magnity-sdk PATH`."
        ) from None
    return sdk
