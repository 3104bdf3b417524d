"""`duotrack track`: the pipeline without a window."""

import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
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
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Target
from duotrack.pipeline.warming import warm_up_once
from duotrack.station.state import State
from duotrack.station.station import Station
from duotrack.storage.files import check_file, check_unread
from duotrack.storage.logs.annotations import annotations_of, write_annotations
from duotrack.storage.logs.track_log import TrackLog
from duotrack.storage.tables import is_number, split_cells
from tracker_core import DEFAULT_TRACKER, Box

_FILE = click.Path(path_type=Path, dir_okay=False)


def _parse_numbers(text: str, option: str, names: str) -> list[float]:
    cells = [cell for cell in split_cells(text.strip().strip("()[]")) if cell]
    if len(cells) != len(names) or not all(map(is_number, cells)):
        raise UserError(
            f"{option} takes {'four' if len(names) == 4 else 'two'} numbers, {','.join(names)}, not {text!r}."
        )
    return [float(cell.replace(",", ".")) for cell in cells]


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


def _first_step(station: Station, states: Iterator[State], start: int) -> Step:
    """Take the station to the pair that the targets start on."""
    if isinstance(station.timeline, LiveRig):
        start += station.timeline.wait_until_live().index
    else:
        station.seek(start)
    first = next(s.step for s in states if s.is_settled and s.step and s.step.cameras and s.step.pair.index >= start)
    if problem := first.alignment.problem:
        raise UserError(f"{problem} Make one with `duotrack calibrate`, and pass it with --calibration.")
    return first


def _steps(station: Station, states: Iterator[State], stack: ExitStack) -> Iterator[tuple[Run, Step]]:
    """To the end of a clip, or with live cameras until Ctrl-C. Each run keeps target 1, for the plot."""
    timeline, last, plotted, has_warned = station.timeline, -1, dict[int, Target](), False
    stop = stack.enter_context(stop_request()) if timeline.is_growing else None
    for state in states:
        if state.disagreement and not has_warned:
            has_warned = True
            tqdm.write(f"{state.disagreement} Align them with `duotrack calibrate`.", file=sys.stderr)
        if state.is_settled and state.step and state.step.pair.index > last:
            plotted = {1: state.run.targets[1]} if 1 in state.run.targets else plotted
            yield replace(state.run, targets={**plotted, **state.run.targets}), state.step
            if last < 0 and not timeline.is_growing:
                station.set_pace(math.inf)
                station.play()
            last = state.step.pair.index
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
@click.option("--point", "point_texts", multiple=True, metavar="X,Y", help="A target from one point on it; may repeat.")
@click.option("--auto-start", is_flag=True, help="Track whatever moves into a fixed camera's view, until it has gone.")
@click.option("-o", "--output", type=_FILE, required=True, help="The track log.")
@click.option("--video", type=_FILE, help="Also write an MP4 of the views, the boxes and the weight plot.")
@click.option("--plot", type=_FILE, help="Also write the first target's weight plot as a PNG.")
@click.option("--overwrite", is_flag=True, help="Replace output files that exist.")
@click.option("--start", type=click.IntRange(min=0), help="The frame that the targets start on, counting from 0.")
@click.option("--frames", type=click.IntRange(min=1), help="Stop after this many frames.")
@click.option("--tracker", type=TRACKER_NAMES, default=DEFAULT_TRACKER, show_default=True)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A tracker setting; may repeat.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the trackers that draw random numbers.")
def command(
    inputs: tuple[str, ...],
    calibration: Calibration | None,
    box_texts: tuple[str, ...],
    point_texts: tuple[str, ...],
    auto_start: bool,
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
    boxes = [Box(*_parse_numbers(text, "--box", "xywh")) for text in box_texts]
    points = [_parse_numbers(text, "--point", "xy") for text in point_texts]
    choice = TrackerChoice(tracker, seed, dict(setting.partition("=")[::2] for setting in settings))
    with open_input(inputs, camera_settings(**cameras)) as timeline, ExitStack() as stack:
        _check_outputs(files_read(timeline), {"": output, ".mp4": video, ".png": plot}, overwrite=overwrite)
        check_unread(annotations_of(output), files_read(timeline))
        if not (boxes or points or auto_start):
            if (label := timeline.about.first_box) is None or start not in (None, label[0]):
                raise UserError("Say what to track, with --box x,y,w,h, --point x,y or --auto-start.")
            start, boxes = label[0], [label[1]]
        end_s = math.inf
        if not timeline.is_growing:
            wanted = frame_range(len(timeline.span), start or 0, frames)
            frames, end_s = len(wanted), timeline.time_at(wanted[-1])
        warm_up_once(tracker)
        station = Station(timeline, calibration, choice)
        states = stack.enter_context(closing(station.states()))
        pair = _first_step(station, states, start or 0).pair
        for box in boxes:
            station.draw(box, pair, as_new=True)
        for x, y in points:
            station.point_at(x, y, pair)
        station.set_auto_start(auto_start)
        steps = islice(_steps(station, states, stack), frames)
        run, first = next(steps)
        film = video and stack.enter_context(video_writer(run, 1, video, first, end_s, overwrite=overwrite))
        log = stack.enter_context(closing(TrackLog(output, overwrite=overwrite)))
        is_annotated = annotate_log(run, output)
        for run, step in tqdm(chain([(run, first)], steps), total=frames, unit="frame", disable=None):  # noqa: B020
            if step.annotations and is_annotated:
                write_annotations(output, *step.annotations)
            log.write(step.pair.index, step.pair.time_s, step.pair.clock, step.results)
            if film and step is not first:
                film(run, step)
    if plot and run.targets:
        export_plot_picture(run, 1, plot, overwrite=overwrite)
    elif plot:
        click.echo(f"Nothing arrived, so {plot} was not written.", err=True)
    _report_on(station)
