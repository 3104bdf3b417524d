"""`duotrack track`: the pipeline without a window."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from calibration import Calibration
from duotrack.capture.files.clip import Clip
from duotrack.capture.inputs import open_input
from duotrack.capture.live.rig import LiveRig
from duotrack.cli.options import TRACKER_NAMES, camera_settings, files_read, frame_range, input_options
from duotrack.cli.stopping import stop_request
from duotrack.export.log import annotate_log
from duotrack.export.plot import export_plot_picture
from duotrack.export.video import video_writer
from duotrack.model.choice import TrackerChoice
from duotrack.model.errors import UserError
from duotrack.model.events import EventKind
from duotrack.pipeline.step import Step
from duotrack.pipeline.warming import warm_up_once
from duotrack.station.station import Station
from duotrack.storage.files import check_file, check_unread
from duotrack.storage.logs.annotations import annotations_of
from duotrack.storage.logs.track_log import TrackLog
from duotrack.storage.tables import is_number, split_cells
from tracker_core import DEFAULT_TRACKER, Box

_FILE = click.Path(path_type=Path, dir_okay=False)


def _parse_box(text: str) -> Box:
    cells = [cell for cell in split_cells(text.strip().strip("()[]")) if cell]
    if len(cells) != 4 or not all(map(is_number, cells)):
        raise UserError(f"--box takes four numbers, x,y,w,h, not {text!r}.")
    return Box(*(float(cell.replace(",", ".")) for cell in cells))


def _check_outputs(read: list[Path], outputs: dict[str, Path | None], *, overwrite: bool) -> None:
    """`outputs` are by the ending that each must have."""
    taken = []
    for suffix, path in outputs.items():
        if path is None:
            continue
        if path.resolve() in taken:
            raise UserError(f"{path} is named twice. Give each output a file of its own.")
        if not path.name.lower().endswith(suffix):
            raise UserError(f"{path} should end in {suffix}.")
        check_unread(path, read)
        check_file(path, overwrite=overwrite)
        taken.append(path.resolve())


def _steps(station: Station, boxes: list[Box], start: int, stack: ExitStack) -> Iterator[Step]:
    """From the pair that the boxes are on to the end of a clip, or with live cameras until Ctrl-C."""
    timeline, states = station.timeline, stack.enter_context(closing(station.states()))
    if isinstance(timeline, LiveRig):
        start += timeline.wait_until_live().index
    else:
        station.seek(start)
    first = next(s.step for s in states if s.is_settled and s.step and s.step.cameras and s.step.pair.index >= start)
    if problem := first.alignment.problem:
        raise UserError(f"{problem} Make one with `duotrack calibrate`, and pass it with --calibration.")
    for box in boxes:
        station.draw(box, first.pair, as_new=True)
    stop = stack.enter_context(stop_request()) if timeline.is_growing else None
    last = -1
    for state in states:
        if state.step and state.step.pair.index > last:
            last = state.step.pair.index
            yield state.step
            if last == first.pair.index and not timeline.is_growing and last < timeline.span[-1]:
                station.set_pace(math.inf)
                station.play()
        if stop.is_set() if stop else last == timeline.span[-1]:
            return


def _report_on(station: Station) -> None:
    timeline = station.timeline
    lines = [*timeline.about.notes, *(each.text for each in station.state.events if each.kind is EventKind.FAILURE)]
    if isinstance(timeline, Clip) and timeline.damaged:
        example = next(iter(timeline.damaged.values()))
        lines.append(f"{len(timeline.damaged)} frames could not be read and count as missing. {example}")
    for line in lines:
        click.echo(line, err=True)


@click.command()
@input_options
@click.option("--box", "box_texts", multiple=True, metavar="X,Y,W,H", help="A target; may repeat. [default: the label]")
@click.option("-o", "--output", type=_FILE, required=True, help="The track log.")
@click.option("--video", type=_FILE, help="Also write an MP4 of the views, the boxes and the weight plot.")
@click.option("--plot", type=_FILE, help="Also write the first target's weight plot as a PNG.")
@click.option("--overwrite", is_flag=True, help="Replace output files that exist.")
@click.option("--start", type=click.IntRange(min=0), help="The frame that the boxes are on, counting from 0.")
@click.option("--frames", type=click.IntRange(min=1), help="Stop after this many frames.")
@click.option("--tracker", type=TRACKER_NAMES, default=DEFAULT_TRACKER, show_default=True)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A tracker setting; may repeat.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the trackers that draw random numbers.")
def command(
    inputs: tuple[str, ...],
    calibration: Calibration | None,
    box_texts: tuple[str, ...],
    output: Path,
    video: Path | None,
    plot: Path | None,
    overwrite: bool,
    start: int | None,
    frames: int | None,
    tracker: str,
    settings: tuple[str, ...],
    seed: int,
    **cameras: Any,
) -> None:
    """Track without a window. INPUT is VISIBLE THERMAL, or one folder. Live cameras run until Ctrl-C."""
    boxes = [_parse_box(text) for text in box_texts]
    choice = TrackerChoice(tracker, seed, dict(setting.partition("=")[::2] for setting in settings))
    with open_input(inputs, camera_settings(**cameras)) as timeline, ExitStack() as stack:
        _check_outputs(files_read(timeline), {"": output, ".mp4": video, ".png": plot}, overwrite=overwrite)
        check_unread(annotations_of(output), files_read(timeline))
        if not boxes and (label := timeline.about.first_box) and start in (None, label[0]):
            start, boxes = label[0], [label[1]]
        if not boxes:
            raise UserError("Say what to track with --box x,y,w,h.")
        end_s = math.inf
        if not timeline.is_growing:
            wanted = frame_range(len(timeline.span), start or 0, frames)
            frames, end_s = len(wanted), timeline.time_at(wanted[-1])
        warm_up_once(tracker)
        station = Station(timeline, calibration, choice)
        steps = islice(_steps(station, boxes, start or 0, stack), frames)
        first, run = next(steps), station.state.run
        film = video and stack.enter_context(video_writer(run, 1, video, first, end_s, overwrite=overwrite))
        log = stack.enter_context(closing(TrackLog(output, overwrite=overwrite)))
        stack.callback(lambda: annotate_log(station.state.run, output))
        annotate_log(run, output)  # Also now, or after a crash those of the log that it replaced would remain.
        for step in tqdm(chain([first], steps), total=frames, unit="frame", disable=None):
            log.write(step.pair.index, step.pair.time_s, step.pair.clock, step.results)
            if film and step is not first:
                film(station.state.run, step)
    if plot:
        export_plot_picture(station.state.run, 1, plot, overwrite=overwrite)
    _report_on(station)
