"""The calibration file: versioned JSON, checked field by field."""

import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from calibration.errors import CalibrationError
from calibration.geometry import CameraGeometry, Flip, Lens, Rotation
from calibration.model import Calibration, Model, PointPair, Quality

VERSION = 1
MAX_FILE_BYTES = 10_000_000
MAX_SIDE = 16384

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Side = Annotated[int, Field(strict=True, gt=1, le=MAX_SIDE)]
_Row = tuple[_Number, _Number, _Number]


class _Part(BaseModel):
    # A misspelt field would otherwise fall back to its default and misalign in silence.
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Distortion(_Part):
    k: Annotated[_Number, Field(gt=-1, lt=1)]
    centre: tuple[_Number, _Number]
    radius: Annotated[_Number, Field(gt=0)]


class _Camera(_Part):
    width: _Side
    height: _Side
    flip: Flip = "none"
    rotation: Rotation = 0
    distortion: _Distortion | None = None

    def geometry(self) -> CameraGeometry:
        return CameraGeometry(self.width, self.height, self.flip, self.rotation)

    def lens(self) -> Lens | None:
        return Lens(**self.distortion.model_dump()) if self.distortion else None


class _Point(_Part):
    visible: tuple[_Number, _Number]
    thermal: tuple[_Number, _Number]
    enabled: bool = True
    frame: Annotated[int, Field(ge=0)] | None = None
    error: float | None = None


class _Document(_Part):
    version: Annotated[int, Field(strict=True, ge=1)]
    name: str = ""
    quality: Quality = "unchecked"
    model: Model = "homography"
    homography: tuple[_Row, _Row, _Row]
    visible: _Camera
    thermal: _Camera
    points: list[_Point] = []


def encode(calibration: Calibration) -> str:
    def camera(geometry: CameraGeometry, lens: Lens | None) -> dict[str, Any]:
        return asdict(geometry) | {"distortion": lens and asdict(lens)}

    def point(pair: PointPair) -> dict[str, Any]:
        error = float(np.linalg.norm(calibration.to_visible(pair.thermal) - pair.visible))
        return asdict(pair) | {"error": round(error, 3) if np.isfinite(error) else None}

    document = {
        "version": VERSION,
        "name": calibration.name,
        "quality": calibration.quality,
        "model": calibration.model,
        "homography": calibration.homography.tolist(),
        "visible": camera(calibration.visible, calibration.visible_lens),
        "thermal": camera(calibration.thermal, calibration.thermal_lens),
        "points": [point(pair) for pair in calibration.points],
    }
    text = json.dumps(document, indent=2, ensure_ascii=False)
    # A row of numbers reads better on one line.
    return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"


def decode(text: str | bytes) -> Calibration:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CalibrationError(f"not a calibration file: the JSON is damaged ({error})") from error
    if not isinstance(content, dict):
        raise CalibrationError("not a calibration file: expected a JSON object with version and homography")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise CalibrationError(f"version: {version} is from a newer duotrack; this one reads up to {VERSION}")
    try:
        document = _Document.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])[1:]
        reasons = {"extra_forbidden": "no such field", "missing": "missing", "model_type": "must be an object"}
        raise CalibrationError(f"{field}: {reasons.get(first['type'], first['msg'])}") from error
    calibration = Calibration(
        np.array(document.homography),
        document.visible.geometry(),
        document.thermal.geometry(),
        document.visible.lens(),
        document.thermal.lens(),
        tuple(PointPair(point.visible, point.thermal, point.enabled, point.frame) for point in document.points),
        document.name,
        document.model,
        document.quality,
    )
    if calibration.is_folded:
        raise CalibrationError("homography: it folds the thermal picture over itself")
    if not len(calibration.overlap()):
        raise CalibrationError("homography: it puts the thermal picture outside the visible one")
    return calibration


def load_calibration(path: str | Path) -> Calibration:
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CalibrationError(f"not a calibration file: it is over {MAX_FILE_BYTES // 10**6} MB")
        return decode(path.read_bytes())
    except OSError as error:
        raise CalibrationError(f"Cannot read the calibration {path}: {error.strerror}") from error
    except CalibrationError as error:
        raise CalibrationError(f"{path}: {error}") from error


def save_calibration(calibration: Calibration, path: str | Path) -> None:
    try:
        write_atomically(Path(path), encode(calibration))
    except OSError as error:
        raise CalibrationError(f"Cannot save the calibration {path}: {error.strerror}") from error


def write_atomically(path: Path, text: str) -> None:
    """Leave either the old file or the whole new one, whatever interrupts the write."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
