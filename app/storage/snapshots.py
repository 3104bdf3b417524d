"""One pair as image files."""

from pathlib import Path

import cv2
import numpy as np

from duotrack.model.frames import Pair, Role
from duotrack.storage.files import unused_path


def save_snapshot(pair: Pair, beside: Path) -> None:
    """Each camera's frame at its own size and depth, as `NAME-visible.png` and `NAME-thermal.png`."""
    for role in Role:
        if frame := pair.latest[role]:
            suffix = ".tiff" if frame.image.dtype == np.float32 else ".png"
            path = unused_path(beside.with_name(f"{beside.stem}-{role.label}{suffix}"))
            path.write_bytes(cv2.imencode(suffix, frame.image)[1].tobytes())
