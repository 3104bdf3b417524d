"""One moment as image files."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from duotrack.model.errors import UserError
from duotrack.model.frames import Pair, Role
from duotrack.storage.files import as_file_name, unused_path


def save_snapshot(pair: Pair, source: str, folder: Path, save_view: Callable[[Path], bool]) -> Path:
    """The view as `NAME.png`, and beside it each camera's frame at its own size and depth, if it has a recent one.

    NAME is the footage's time of day, or else its name and time.
    """
    if not any(map(pair.recent, Role)):
        raise UserError("No camera has a picture of this moment.")
    if pair.clock is None:
        name = f"{as_file_name(source)}_{pair.time_s:.2f}s"
    else:
        name = f"{datetime.fromtimestamp(pair.clock):%Y-%m-%d_%H-%M-%S}"
    folder.mkdir(parents=True, exist_ok=True)
    if not save_view(view := unused_path(folder / f"{name}.png")):
        raise UserError(f"{view} could not be written.")
    for role in Role:
        if frame := pair.recent(role):
            suffix = ".tiff" if frame.image.dtype == np.float32 else ".png"
            path = unused_path(view.with_name(f"{view.stem}-{role.label}{suffix}"))
            path.write_bytes(cv2.imencode(suffix, frame.image)[1].tobytes())
    return view
