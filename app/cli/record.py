"""`duotrack record`."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from app.capture.inputs import open_input
from app.capture.rig import LiveRig
from app.cli.options import camera_settings, input_options
from app.errors import UserError
from app.storage.recorder import Recorder
from calibration import Calibration


@click.command()
@input_options
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="A new or empty folder.")
@click.option("--seconds", type=click.FloatRange(min=0, min_open=True), help="Stop after this long, not at Ctrl-C.")
def command(
    inputs: tuple[str, ...], calibration: Calibration | None, output: Path, seconds: float | None, **cameras: Any
) -> None:
    """Record live cameras. INPUT is VISIBLE THERMAL, or one camera."""
    with open_input(inputs, camera_settings(**cameras)) as rig:
        if not isinstance(rig, LiveRig):
            raise UserError("Only live cameras can be recorded. `duotrack cameras` lists those attached.")
        rig.wait_until_live()
        recorder = Recorder(rig, output, calibration)
        recorder.start()
        began_s = time.monotonic()
        try:
            with suppress(KeyboardInterrupt), tqdm(bar_format="Recording {elapsed}{postfix}", disable=None) as bar:
                while recorder.is_running and (seconds is None or time.monotonic() - began_s < seconds):
                    time.sleep(0.1)
                    health = ", ".join(f"{role.label} {status.health}" for role, status in rig.statuses.items())
                    bar.set_postfix_str(
                        health + (f", room for {recorder.hours_left:.1f} h" if recorder.hours_left else "")
                    )
        finally:
            recorder.stop()
    if recorder.error:
        raise UserError(recorder.error)
    dropped = f" {recorder.dropped} have no pictures, as writing fell behind." if recorder.dropped else ""
    click.echo(f"Recorded {recorder.pairs} pairs ({recorder.duration_s:.1f} s) in {output}.{dropped}")
