"""Where the user's files live, and writing them without losing any."""

import re
import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import platformdirs

from duotrack.model.errors import UserError

_IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"})
DRAFT_FOLDER = ".unfinished"
RESERVE_BYTES = 200 << 20  # Left free, so that files can be closed and the system goes on working.


def config_folder() -> Path:
    return platformdirs.user_config_path("duotrack", appauthor=False)


def as_file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:60] or "footage"


def check_file(path: Path, *, overwrite: bool) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give a file's name.")
    if path.exists() and not overwrite:
        raise UserError(f"{path} already exists. Choose another name, or add --overwrite.")
    if not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist.")


def check_unread(path: Path, read: Iterable[Path]) -> None:
    """Refuse an output that is an input, by any name or link. A folder in `read` stands for its images."""
    place, exists = path.resolve(), path.exists()
    for each in read:
        if each.is_dir():
            if place.parent == each.resolve() and is_image(place):
                raise UserError(f"{path} would be among the frames in {each}. Choose another folder.")
            if exists and any(image.exists() and image.samefile(path) for image in each.iterdir() if is_image(image)):
                raise UserError(f"{path} is a frame of {each}, and inputs are never replaced. Choose another name.")
        elif place == each.resolve() or (exists and each.exists() and each.samefile(path)):
            raise UserError(f"{path} belongs to the input, and inputs are never replaced. Choose another name.")


def is_image(path: Path) -> bool:
    return path.suffix.lower() in _IMAGE_SUFFIXES and not path.name.startswith(".")


def check_folder(path: Path) -> None:
    if (path / DRAFT_FOLDER).exists():
        raise UserError(f"{path} holds an export that was cut short: delete the hidden {DRAFT_FOLDER} in it.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} already exists and is not an empty folder. Choose a new one.")


def check_space(folder: Path) -> int:
    """How many more bytes may be written there. Raises if none."""
    room = shutil.disk_usage(folder).free - RESERVE_BYTES
    if room <= 0:
        raise UserError("The disk is full.")
    return room


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def unused_path(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`, ... that is free."""
    return next(candidate for candidate in _numbered(path) if not candidate.exists())
