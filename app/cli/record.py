"""`duotrack record`."""

import math
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from calibration import Calibration
from duotrack.capture.inputs import open_cameras
from duotrack.cli.options import camera_settings, input_options
from duotrack.cli.stopping import stop_request
from duotrack.model.errors import UserError
from duotrack.model.events import EventKind
from duotrack.station.state import State
from duotrack.station.station import Station
from duotrack.storage.files import check_folder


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
        rig.wait_until_live()
        station = Station(rig, calibration)
        if problem := station.state.run.alignment(rig.pair(rig.span[-1])).problem:
            click.echo(f"{problem} Both are recorded, and can be aligned later.", err=True)
        station.start_recording(output, pre_roll=False)
        with (
            stop_request() as stop,
            tqdm(bar_format="Recording {elapsed}{postfix}", disable=None) as bar,
            closing(station.states()) as states,
        ):
            end_s = time.monotonic() + (seconds or math.inf)
            for state in states:
                if not state.is_recording or stop.is_set() or time.monotonic() > end_s:
                    break
                parts = [f"{role.label} {status.health}" for role, status in state.feeds.items()]
                hours = state.recording and state.recording.hours_left
                bar.set_postfix_str(", ".join(parts + [f"room for {hours or 0:.1f} h"] * bool(hours)), refresh=False)
                bar.update()
    _sum_up(station.state)


def _sum_up(state: State) -> None:
    made = state.recording
    assert made
    if made.error:
        raise UserError(f"Recording stopped. {made.error}")
    dropped = f" {made.dropped} have no pictures, as writing fell behind." if made.dropped else ""
    click.echo(f"Recorded {made.pairs} pairs ({made.duration_s:.1f} s) in {made.folder}.{dropped}")
    for at, event in enumerate(state.events):
        if event.kind is EventKind.CAMERA_LOST:
            back = next((later for later in state.events[at + 1 :] if later.camera is event.camera), None)
            lasted = f"for {back.time_s - event.time_s:.1f} s" if back else "to the end"
            click.echo(f"{event.text} from {datetime.fromtimestamp(event.clock or 0):%Y-%m-%d %H:%M:%S} {lasted}.")
        elif event.kind is EventKind.FAILURE:
            click.echo(event.text)
    for role, status in state.feeds.items():
        if status.is_gone:
            raise UserError(f"The {role.label} camera did not come back. {status.detail}")
