"""The user's named calibrations: one file each, in one folder."""

import re
from dataclasses import replace
from pathlib import Path

from natsort import natsorted, ns

from calibration import Calibration, save_calibration
from duotrack.model.errors import UserError
from duotrack.storage.files import config_folder

MAX_NAME_LENGTH = 60
# What a file name may not hold, or be, on Windows.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_RESERVED = re.compile(r"\..*|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def calibrations_folder() -> Path:
    return config_folder() / "calibrations"


def saved_calibrations() -> dict[str, Path]:
    """Each calibration's name and file, in the order of their names."""
    paths = natsorted(calibrations_folder().glob("*.json"), alg=ns.IGNORECASE)
    return {path.stem: path for path in paths}


def path_for(name: str) -> Path:
    """The file that a calibration of this name is, or would be, kept in. Letter case makes no difference."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UserError(f"Give the calibration a name of 1 to {MAX_NAME_LENGTH} characters.")
    if forbidden := _FORBIDDEN.search(name):
        raise UserError(f"A calibration's name cannot contain {forbidden[0]!r}.")
    if _RESERVED.fullmatch(name):
        raise UserError(f"{name} cannot be used as a file name: choose another.")
    same = (path for other, path in saved_calibrations().items() if other.casefold() == name.casefold())
    return next(same, calibrations_folder() / f"{name}.json")


def save_named(calibration: Calibration, name: str) -> tuple[Calibration, Path]:
    """Save under this name, replacing any calibration that has it."""
    path, named = path_for(name), replace(calibration, name=name.strip())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot create {path.parent}: {error.strerror}") from error
    save_calibration(named, path)
    return named, path
