"""Writing an export so that it appears whole or not at all, and replaces nothing unasked."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from duotrack.capture.files.clip import Clip
from duotrack.model.errors import UserError
from duotrack.pipeline.run import Run
from duotrack.storage.files import DRAFT_FOLDER, check_file, check_folder, unused_path

Progress = Callable[[int, int], None]  # Given how much is done, of how much. It cancels the export by raising.


def no_progress(_done: int, _total: int) -> None:
    pass


def seekable(run: Run) -> Clip:
    if not isinstance(run.timeline, Clip):
        raise UserError("Live cameras cannot be exported as they run. Record them, then open the recording.")
    return run.timeline


@contextmanager
def drafted_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """A hidden file beside `path`, which takes its place if all goes well."""
    check_file(path, overwrite=overwrite)
    draft = unused_path(path.with_name(f".duotrack-{os.getpid()}{path.suffix}"))
    draft.touch()
    try:
        yield draft
        check_file(path, overwrite=overwrite)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def drafted_folder(path: Path) -> Iterator[Path]:
    """A hidden folder inside `path`, whose contents move up if all goes well."""
    check_folder(path)
    existed, draft = path.exists(), path / DRAFT_FOLDER
    draft.mkdir(parents=True)
    try:
        yield draft
        for made in list(draft.iterdir()):
            made.rename(unused_path(path / made.name))
    finally:
        shutil.rmtree(draft)
        if not existed and not any(path.iterdir()):
            path.rmdir()
