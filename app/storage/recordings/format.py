"""The files of a recording, as docs/formats.md describes them."""

from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field

from calibration import Flip, Rotation
from calibration.file import write_atomically
from duotrack.storage.descriptions import read_versioned
from duotrack.storage.logs.annotations import annotations_of
from duotrack.storage.logs.events import EVENTS_FILE, NAMES_FILE
from duotrack.storage.logs.track_log import TRACK_FILE

VERSION = 1
DESCRIPTION_FILE = "recording.json"
PAIRS_FILE = "pairs.csv"

# A camera's three columns are its segment's number (0 for no frame), the frame's timestamp in it, and its capture time.
PAIRS_HEADER = (
    "frame,time_s,unix_time,visible_segment,visible_pts_ms,visible_time_s,thermal_segment,thermal_pts_ms,thermal_time_s"
)
INDEX_HEADER = "frame,time_s,unix_time,pts_ms,capture_time_s"  # A row for each pair while the segment was open.
NO_FRAME = -1  # As `pts_ms` in an index.

_FILE_NAME = r"^\w[\w.-]*$"  # Recordings get passed around, so one cannot point outside its own folder.


class Segment(BaseModel):
    file: str = Field(pattern=_FILE_NAME)
    upright: bool  # False for video copied from the camera, which has yet to be flipped and turned.
    kelvin_per_count: float | None = None

    @property
    def index_file(self) -> str:
        return f"{self.file.rpartition('.')[0]}.index.csv"


class RecordedCamera(BaseModel):
    source: str
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    flip: Flip
    rotation: Rotation
    segments: list[Segment] = []


class CalibrationChange(BaseModel):
    frame: int
    file: str | None = Field(pattern=_FILE_NAME)


class Description(BaseModel):
    version: int = VERSION
    started: AwareDatetime
    cameras: dict[str, RecordedCamera] = {}  # By role: "visible", "thermal".
    calibrations: list[CalibrationChange] = []

    @property
    def file_names(self) -> list[str]:
        """Of all that belongs to the recording, or could."""
        segments = [name for c in self.cameras.values() for each in c.segments for name in (each.file, each.index_file)]
        calibrations = [change.file for change in self.calibrations if change.file]
        logs = TRACK_FILE, annotations_of(Path(TRACK_FILE)).name, EVENTS_FILE, NAMES_FILE
        return [DESCRIPTION_FILE, PAIRS_FILE, *logs, *segments, *calibrations]


def is_recording(folder: Path) -> bool:
    return (folder / DESCRIPTION_FILE).is_file()


def recording_at(path: Path) -> Path | None:
    """The recording that `path` names, by its folder or by its description."""
    folder = path.parent if path.name.lower() == DESCRIPTION_FILE else path
    return folder if is_recording(folder) else None


def write_description(description: Description, folder: Path) -> None:
    write_atomically(folder / DESCRIPTION_FILE, description.model_dump_json(indent=2))


def read_description(folder: Path) -> Description:
    return read_versioned(folder / DESCRIPTION_FILE, Description, VERSION)
