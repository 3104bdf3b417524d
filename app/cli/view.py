"""`duotrack view`."""

from typing import Any

import click

from calibration import Calibration
from duotrack.capture.inputs import open_input
from duotrack.cli.main import load
from duotrack.cli.options import TRACKER_NAMES, camera_settings, input_options


@click.command()
@input_options
@click.option("--tracker", type=TRACKER_NAMES, help="[default: the one last chosen in the window]")
def command(inputs: tuple[str, ...], calibration: Calibration | None, tracker: str | None, **cameras: Any) -> None:
    """Open the window on INPUT: VISIBLE THERMAL, or one folder."""
    source = open_input(inputs, camera_settings(**cameras))
    load("duotrack.gui.application").run_window(source, calibration, tracker)
