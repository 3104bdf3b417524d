"""`duotrack track`: the pipeline without a window."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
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
from duotrack.export.plot import export_plot_picture
from duotrack.export.run import Run
from duotrack.export.video import video_writer
from duotrack.model.errors import UserError
from duotrack.model.frames import Pair
from duotrack.pipeline.engine import Engine, TrackerChoice
from duotrack.storage.files import check_file, check_unread
from duotrack.storage.logs.track_log import TrackLog
from duotrack.storage.tables import is_number, split_cells
from tracker_core import DEFAULT_TRACKER, Box, warm_up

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


def _live_pairs(rig: LiveRig, start: int, stack: ExitStack) -> Iterator[Pair]:
    """The newest each time, until Ctrl-C."""
    seen = rig.wait_until_live().index + start - 1
    stop = stack.enter_context(stop_request())
    while not stop.is_set():
        if pair := rig.wait_for_pair(seen, 0.2):
            seen = pair.index
            yield pair


def _report_on(clip: Clip) -> None:
    for note in clip.notes:
        click.echo(note, err=True)
    if clip.damaged:
        example = next(iter(clip.damaged.values()))
        click.echo(f"{len(clip.damaged)} frames could not be read and count as missing. {example}", err=True)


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
    with open_input(inputs, camera_settings(**cameras)) as source, ExitStack() as stack:
        _check_outputs(files_read(source), {"": output, ".mp4": video, ".png": plot}, overwrite=overwrite)
        if not boxes and isinstance(source, Clip) and source.first_box and start in (None, source.first_box[0]):
            start, boxes = source.first_box[0], [source.first_box[1]]
        if not boxes:
            raise UserError("Say what to track with --box x,y,w,h.")
        if isinstance(source, Clip):
            wanted = frame_range(len(source), start or 0, frames)
            pairs: Iterator[Pair] = map(source.pair, wanted)
            frames, end_s = len(wanted), float(source.times[wanted[-1]])
        else:
            warm_up(tracker)
            pairs, end_s = islice(_live_pairs(source, start or 0, stack), frames), math.inf
        if (first := next(pairs, None)) is None:
            raise click.Abort
        engine = Engine(source, calibration)
        if problem := engine.alignment(first).problem:
            raise UserError(f"{problem} Make one with `duotrack calibrate`, and pass it with --calibration.")
        for number, box in enumerate(boxes, 1):
            engine.start(number, box, first, choice)
        step = engine.step(first)
        film = video and stack.enter_context(video_writer(Run(engine), video, step, end_s, overwrite=overwrite))
        log = stack.enter_context(closing(TrackLog(output, overwrite=overwrite)))
        log.write(first.index, first.time_s, first.clock, step.results)
        for pair in tqdm(pairs, total=frames, initial=1, unit="frame", disable=None):
            step = engine.step(pair)
            log.write(pair.index, pair.time_s, pair.clock, step.results)
            if film:
                film(step)
    if plot:
        export_plot_picture(Run(engine), plot, overwrite=overwrite)
    if isinstance(source, Clip):
        _report_on(source)
