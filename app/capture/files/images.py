"""Image files and folders of them."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns

from duotrack.capture.files.stream import DamagedFrameError, Stream
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Role, conform
from duotrack.storage.files import is_image

DEFAULT_FPS = 25.0
_SAMPLED = 9


def read_image(path: Path) -> Image:
    """Read at full depth. Python opens the file, as OpenCV cannot open non-ASCII paths on Windows."""
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    except (OSError, cv2.error):
        image = None
    if image is None:
        raise DamagedFrameError(f"{path} is not a readable image.")
    return image


def write_image(path: Path, image: Image, suffix: str) -> None:
    """In the format that `suffix` names."""
    path.write_bytes(cv2.imencode(suffix, image)[1].data)


def list_images(folder: Path) -> list[Path]:
    return natsorted(filter(is_image, folder.iterdir()), key=lambda path: path.name, alg=ns.IGNORECASE)


class ImageStream(Stream):
    def __init__(self, path: Path, role: Role, fps: float) -> None:
        self._paths = list_images(path) if path.is_dir() else [path]
        if not self._paths:
            raise UserError(f"{path} holds no images.")
        self._role = role
        self.times = np.arange(len(self._paths), dtype=np.float64) / fps

    def read(self, index: int) -> Image:
        image = read_image(self._paths[index])
        if self._role is Role.VISIBLE and image.dtype != np.uint8:
            image = cv2.convertScaleAbs(image, alpha=255 / self._white)
        return conform(image, self._role)

    @cached_property
    def _white(self) -> float:
        """Deep visible files rarely fill their range (10 or 12 bits in 16). One scale for all keeps darkness dark."""
        peaks = [1.0]
        for index in set(np.linspace(0, len(self._paths) - 1, _SAMPLED, dtype=int).tolist()):
            with suppress(DamagedFrameError):
                peaks.append(float(np.nanmax(read_image(self._paths[index]))))
        return float(2 ** np.ceil(np.log2(max(peaks))))
