"""Any failure as one line that is safe to show."""

import click

from app.capture.spec import redact
from app.errors import UserError
from calibration import CalibrationError
from tracker_core import TrackerError


def explain(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        text = error.format_message()
    elif isinstance(error, UserError | TrackerError | CalibrationError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    else:
        text = f"Unexpected {type(error).__name__}: {error}"
    return redact(" ".join(text.splitlines()))
