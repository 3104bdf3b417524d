"""Any failure as one line that is safe to show."""

from collections.abc import Iterable
from pathlib import Path

import click
from pydantic import ValidationError

from calibration import CalibrationError
from duotrack.model.address import Address, redact
from duotrack.model.errors import UserError
from tracker_core import TrackerError


def hide_passwords(text: str, typed: Iterable[str] = ()) -> str:
    """`typed` are the user's own words, which a message may quote as they are, as a path, or escaped."""
    for address in map(Address.parse, typed):
        whole = address.reveal()
        for form in (whole, str(Path(whole))) if address.has_password else ():
            text = text.replace(repr(form)[1:-1], address.shown).replace(form, address.shown)
    return redact(text)


def explain(error: Exception, typed: Iterable[str] = ()) -> str:
    if isinstance(error, click.ClickException):
        text = error.format_message()
    elif isinstance(error, UserError | TrackerError | CalibrationError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    else:
        text = f"Unexpected {type(error).__name__}: {error}"
    return " ".join(hide_passwords(text, typed).splitlines())


def first_problem(error: ValidationError) -> tuple[str, str]:
    """The field that is wrong, which may be none in particular, and why."""
    problem = error.errors()[0]
    return ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
