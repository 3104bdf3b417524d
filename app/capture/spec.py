"""How a source is named and set up, and how its password is kept out of sight."""

import re

from pydantic import BaseModel, ConfigDict, Field

from app.capture.frames import Size
from calibration import CameraGeometry, Flip, Rotation

HIDDEN = "***"
NO_SOURCE = "none"
LIVE_KINDS = ("usb", "rtsp", "rtsps", "magnity", "lepton", "boson", "p2pro")


# Up to the last "@", because people paste passwords that hold "@", "/" or spaces unescaped.
_LOGIN_PASSWORD = re.compile(r"(:[/\\]+[^:/@\s]*:).*@")
_BARE_PASSWORD = re.compile(r"^([^:/\\@\s]{2,}:)(?![/\\])\S*@")  # With the "rtsp://" forgotten.
_QUERY_PASSWORD = re.compile(r"((?:password|passwd|pwd|pass|token)=)[^&\s]+", re.IGNORECASE)


def redact(text: str) -> str:
    """Hide the password of any address in `text`."""
    for login in (_LOGIN_PASSWORD, _BARE_PASSWORD):
        text = login.sub(rf"\g<1>{HIDDEN}@", text)
    return _QUERY_PASSWORD.sub(rf"\g<1>{HIDDEN}", text)


class SourceSpec(BaseModel):
    """A file, folder or camera. `address` may hold a password: show `name` instead."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    address: str = Field(repr=False)
    flip: Flip = "none"
    rotation: Rotation = 0
    offset_s: float = 0.0  # Added to the source's timestamps: negative for a camera that runs late.
    fps: float | None = Field(default=None, ge=0.01, le=1000)  # Of an image folder, or asked of a USB camera.
    size: Size | None = None  # Asked of a USB camera.
    deinterlace: bool = False

    @property
    def name(self) -> str:
        return redact(self.address)

    @property
    def kind(self) -> str:
        """The part before the colon for a camera or the demo, and "file" for anything else."""
        prefix, colon, _ = self.address.partition(":")
        return prefix.lower() if colon and prefix.lower() in (*LIVE_KINDS, "demo") else "file"

    @property
    def target(self) -> str:
        return self.address.partition(":")[2].strip()

    @property
    def is_live(self) -> bool:
        return self.kind in LIVE_KINDS

    def geometry(self, oriented_size: Size) -> CameraGeometry:
        return CameraGeometry(*oriented_size, flip=self.flip, rotation=self.rotation)


Specs = tuple[SourceSpec | None, SourceSpec | None]
