"""`duotrack export`."""

from pathlib import Path
from typing import Any

import click

from calibration import Calibration
from duotrack.capture.inputs import open_input
from duotrack.cli.options import camera_settings, frame_range, input_options
from duotrack.cli.progress import progress_bar
from duotrack.export.dataset import LAYOUTS, export_dataset
from duotrack.export.labels import labels_of
from duotrack.export.outputs import seekable
from duotrack.model.errors import UserError
from duotrack.pipeline.run import Run
from duotrack.pipeline.saved import read_results, saved_targets
from duotrack.storage.datasets.layouts import Layout
from duotrack.storage.files import check_folder


@click.command()
@input_options
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="A new or empty folder.")
@click.option("--start", type=click.IntRange(min=0), default=0, help="The first frame, counting from 0.")
@click.option("--frames", type=click.IntRange(min=1), help="How many frames. [default: to the end]")
@click.option(
    "--labels",
    "log",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A track log of this footage. [default: a recording's own]",
)
@click.option("--target", "numbers", type=int, multiple=True, help="Label this target alone; may repeat.")
@click.option(
    "--layout",
    type=click.Choice([layout.value for layout in LAYOUTS], case_sensitive=False),
    default=Layout.PLAIN.value,
    show_default=True,
    help="plain is lossless; RGBT234 is 8-bit JPEG with one target, as published trackers read.",
)
def command(
    inputs: tuple[str, ...],
    calibration: Calibration | None,
    output: Path,
    start: int,
    frames: int | None,
    log: Path | None,
    numbers: tuple[int, ...],
    layout: str,
    **cameras: Any,
) -> None:
    """Export a range of footage as a data set. INPUT is a recording, or VISIBLE THERMAL."""
    check_folder(output)
    with open_input(inputs, camera_settings(**cameras)) as timeline, progress_bar() as progress:
        clip = seekable(run := Run(timeline, calibration))
        wanted = frame_range(len(clip), start, frames)
        labels = labels_of(read_results(log, clip) if log else saved_targets(clip), wanted)
        if unknown := [number for number in numbers if number not in labels]:
            raise UserError(f"There is no target {unknown[0]} in these frames' labels.")
        labels = {number: labels[number] for number in numbers or labels}
        made = export_dataset(run, output, wanted, labels, Layout(layout), progress)
    for note in clip.about.notes:
        click.echo(note, err=True)
    count = len(made.targets)
    labelled = f"a tracker's labels for {count} target{'s' * (count > 1)}" if count else "no labels"
    click.echo(f"Exported {made.images} of {len(wanted)} frames to {output}, with {labelled}.")
