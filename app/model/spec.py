"""How a source is named and set up."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from calibration import CameraGeometry, Flip, Rotation
from duotrack.model.address import Address
from duotrack.model.frames import Size

NO_SOURCE = "none"
LIVE_KINDS = ("usb", "rtsp", "rtsps", "magnity", "lepton", "boson", "p2pro")


class SourceSpec(BaseModel):
    """A file, folder or camera."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    address: Address = Address.parse("")
    flip: Flip = "none"
    rotation: Rotation = 0
    offset_s: float = 0.0  # Added to the source's timestamps: negative for a camera that runs late.
    fps: float | None = Field(default=None, ge=0.01, le=1000)  # Of an image folder, or asked of a USB camera.
    size: Size | None = None  # Asked of a USB camera.
    deinterlace: bool = False
    trust_certificate: bool = False  # Of an rtsps:// camera, which has usually signed its own.

    @property
    def name(self) -> str:
        return self.address.shown

    @property
    def path(self) -> Path:
        return Path(self.address.reveal())

    def at(self, address: Address | str) -> Self:
        """The same settings for another source."""
        return self.model_copy(update={"address": Address.parse(address) if isinstance(address, str) else address})

    @property
    def kind(self) -> str:
        """The part before the colon for a camera or the demo, and "file" for anything else."""
        prefix, colon, _ = self.name.partition(":")
        return prefix.lower() if colon and prefix.lower() in (*LIVE_KINDS, "demo") else "file"

    @property
    def target(self) -> str:
        return self.name.partition(":")[2].strip()

    @property
    def is_live(self) -> bool:
        return self.kind in LIVE_KINDS

    def geometry(self, oriented_size: Size) -> CameraGeometry:
        return CameraGeometry(*oriented_size, flip=self.flip, rotation=self.rotation)


Specs = tuple[SourceSpec | None, SourceSpec | None]
