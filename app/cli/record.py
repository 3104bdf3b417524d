"""`duotrack record`."""

import math
import time
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from calibration import Calibration
from duotrack.capture.files.demo import demo_scene
from duotrack.capture.inputs import open_cameras
from duotrack.cli.options import camera_settings, input_options
from duotrack.cli.stopping import stop_request
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.pipeline.alignment import align
from duotrack.storage.files import check_folder
from duotrack.storage.recordings.recorder import Recorder


@click.command()
@input_options
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="A new or empty folder.")
@click.option("--seconds", type=click.FloatRange(min=0, min_open=True), help="Stop after this long, not at Ctrl-C.")
def command(
    inputs: tuple[str, ...], calibration: Calibration | None, output: Path, seconds: float | None, **cameras: Any
) -> None:
    """Record live cameras. INPUT is VISIBLE THERMAL, or one camera."""
    check_folder(output)
    with open_cameras(inputs, camera_settings(**cameras)) as rig:
        if calibration is None and all(spec and spec.kind == "demo" for spec in rig.specs):
            calibration = demo_scene().calibration
        rig.wait_until_live()
        if problem := align(calibration, rig.geometries, all(map(rig.has, Role))).problem:
            click.echo(f"{problem} Both are recorded, and can be aligned later.", err=True)
        recorder = Recorder(rig, output, calibration)
        with stop_request() as stop, tqdm(bar_format="Recording {elapsed}{postfix}", disable=None) as bar:
            recorder.start(pre_roll=False)
            end_s = time.monotonic() + (seconds or math.inf)
            try:
                while recorder.is_running and not stop.is_set() and time.monotonic() < end_s:
                    time.sleep(0.1)
                    parts = [f"{role.label} {status.health}" for role, status in rig.statuses.items()]
                    parts += [f"room for {recorder.hours_left:.1f} h"] if recorder.hours_left else []
                    bar.set_postfix_str(", ".join(parts))
            finally:
                recorder.stop()
    if recorder.error:
        raise UserError(f"Recording stopped. {recorder.error}")
    dropped = f" {recorder.dropped} have no pictures, as writing fell behind." if recorder.dropped else ""
    click.echo(f"Recorded {recorder.pairs} pairs ({recorder.duration_s:.1f} s) in {output}.{dropped}")
