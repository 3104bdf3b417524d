"""Where the user's files live, and writing them without losing any."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    return platformdirs.user_config_path("duotrack", appauthor=False)


def default_recordings_folder() -> Path:
    return platformdirs.user_videos_path() / "duotrack"


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def unused_path(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`, ... that is free."""
    return next(candidate for candidate in _numbered(path) if not candidate.exists())
