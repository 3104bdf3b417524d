"""What an exported data set says about itself, beyond its images and labels. docs/export.md describes the files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from duotrack.model.errors import UserError
from duotrack.storage.descriptions import read_versioned
from duotrack.storage.tables import read_rows, to_number

VERSION = 1
DESCRIPTION_FILE = "duotrack-dataset.json"
TIMES_FILE = "timestamps.csv"
TIMES_HEADER = "image,frame,time_s,visible_time_s,thermal_time_s,clock,kelvin_per_count,calibration"


class LabelledTarget(BaseModel):
    name: str
    files: list[str]
    made_by_tracker: bool
    tracker: str | None = None  # A track log does not say which.


class DatasetDescription(BaseModel):
    version: int = VERSION
    source: str
    layout: str
    images: int
    first_frame: int
    last_frame: int
    targets: list[LabelledTarget] = []


def has_tracker_labels(folder: Path) -> bool:
    path = folder / DESCRIPTION_FILE
    return path.is_file() and any(t.made_by_tracker for t in read_versioned(path, DatasetDescription, VERSION).targets)


def read_image_times(folder: Path) -> NDArray[np.float64] | None:
    """When each image of an exported data set was taken, in seconds from the first."""
    path = folder / TIMES_FILE
    if not (path.is_file() and (folder / DESCRIPTION_FILE).is_file()):
        return None
    column = TIMES_HEADER.split(",").index("time_s")
    rows = [row for row in read_rows(path) if row.cells[0].isdecimal() and len(row.cells) > column]
    times = np.array([to_number(cells[column], path, line) for line, cells in rows])
    if not len(times) or not (np.diff(times) >= 0).all():
        raise UserError(f"{path} does not hold ascending times.")
    return np.asarray(times - times[0])
