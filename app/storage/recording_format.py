"""The files of a recording, as docs/formats.md describes them."""

from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from app.errors import UserError
from calibration import Flip, Rotation
from calibration.file import write_atomically

VERSION = 1
DESCRIPTION_FILE = "recording.json"
PAIRS_FILE = "pairs.csv"
TRACK_FILE = "track.csv"

# A camera's three columns are its segment's number (0 for no frame), the frame's timestamp in it, and its capture time.
PAIRS_HEADER = (
    "frame,time_s,unix_time,visible_segment,visible_pts_ms,visible_time_s,thermal_segment,thermal_pts_ms,thermal_time_s"
)

_FILE_NAME = r"^\w[\w.-]*$"  # Recordings get passed around, so one cannot point outside its own folder.


class Segment(BaseModel):
    file: str = Field(pattern=_FILE_NAME)
    upright: bool  # False for video copied from the camera, which has yet to be flipped and turned.
    kelvin_per_count: float | None = None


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


class _Versioned(BaseModel):
    version: int


def is_recording(folder: Path) -> bool:
    return (folder / DESCRIPTION_FILE).is_file()


def write_description(description: Description, folder: Path) -> None:
    write_atomically(folder / DESCRIPTION_FILE, description.model_dump_json(indent=2))


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION_FILE
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if _Versioned.model_validate_json(text).version > VERSION:
            raise UserError(f"{folder} was recorded by a newer duotrack. Update to open it.")
        return Description.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{path} is damaged: {'.'.join(map(str, problem['loc']))} {problem['msg']}.") from None
