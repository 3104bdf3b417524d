"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from calibration import Calibration, load_calibration
from duotrack.capture.timeline import Timeline
from duotrack.model.errors import UserError
from duotrack.model.messages import first_problem
from duotrack.model.spec import SourceSpec, Specs
from duotrack.storage.user.settings import settings_path
from tracker_core import TRACKERS

Command = Callable[..., None]

_PER_CAMERA = {
    "flip": "none, horizontal or vertical.",
    "rotation": "0, 90, 180 or 270 degrees clockwise.",
    "fps": "Frame rate of image folders (25 unless given) or USB cameras.",
    "size": "Frame size to ask of USB cameras, such as 1280x720.",
    "deinterlace": "yes for an analog grabber.",
    "trust-certificate": "yes to accept an rtsps:// camera's certificate unchecked.",
}

TRACKER_NAMES = click.Choice(list(TRACKERS), case_sensitive=False)


def _load(context: click.Context, _parameter: click.Parameter, path: Path | None) -> Calibration | None:
    context.meta["calibration"] = path
    return load_calibration(path) if path else None


def files_read(source: Timeline, *others: Path | None) -> list[Path]:
    """All that the running command reads, and so may not write."""
    calibration = click.get_current_context().meta["calibration"]
    return [*source.about.files, *filter(None, (calibration, settings_path(), *others))]


def input_options(command: Command) -> Command:
    """Adds `inputs`, `calibration`, and the keywords that `camera_settings` takes."""
    for name, text in reversed(_PER_CAMERA.items()):
        command = click.option(f"--{name}", metavar="V[,T]", help=f"{text} One value, or one per camera.")(command)
    command = click.option("--offset", type=float, default=0.0, help="Seconds added to the thermal timestamps.")(
        command
    )
    command = click.option("--calibration", type=click.Path(path_type=Path), callback=_load, help="A rig's file.")(
        command
    )
    return click.argument("inputs", metavar="INPUT", nargs=-1, required=True)(command)


def frame_range(length: int, start: int, count: int | None) -> range:
    """What `--start` and `--frames` choose from footage of this length."""
    if start >= length:
        raise UserError(f"--start {start} is past the end: the last frame is {length - 1}.")
    return range(start, length)[:count]


def camera_settings(offset: float, **options: str | None) -> Specs:
    fields: tuple[dict[str, Any], dict[str, Any]] = ({}, {"offset_s": offset})
    for name, text in options.items():
        values = (text or "").lower().split(",")
        if len(values) > 2:
            raise UserError(f"--{name.replace('_', '-')} takes one value, or one for each of the two cameras.")
        for camera, value in zip(fields, map(str.strip, values * 2), strict=False):
            if value:
                camera[name] = value.split("x") if name == "size" else int(value) if value.isdecimal() else value
    try:
        return SourceSpec(**fields[0]), SourceSpec(**fields[1])
    except ValidationError as error:
        place, reason = first_problem(error)
        raise UserError(f"--{place.partition('.')[0].removesuffix('_s').replace('_', '-')}: {reason}.") from None
