"""`duotrack view`."""

from typing import Any

import click

from app.capture.inputs import open_input
from app.cli.options import camera_settings, input_options, tracker_option
from calibration import Calibration


@click.command()
@input_options
@tracker_option
def command(inputs: tuple[str, ...], calibration: Calibration | None, tracker: str, **cameras: Any) -> None:
    """Open the window on INPUT: VISIBLE THERMAL, or one folder."""
    source = open_input(inputs, camera_settings(**cameras))
    from app.gui.application import run_window

    run_window(source, calibration, tracker)
