"""`duotrack track`: the pipeline without a window."""

from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from app.capture.clip import Clip
from app.capture.frames import Pair
from app.capture.inputs import open_input
from app.capture.rig import LiveRig
from app.cli.options import camera_settings, input_options, tracker_option
from app.errors import UserError
from app.pipeline.engine import Engine, TrackerChoice
from app.storage.track_log import TrackLog
from calibration import Calibration
from tracker_core import Box, warm_up


def _parse_box(text: str) -> Box:
    try:
        x, y, w, h = map(float, text.replace(",", " ").split())
    except ValueError:
        raise UserError(f"--box takes four numbers, x,y,w,h, not {text!r}.") from None
    return Box(x, y, w, h)


def _live_pairs(rig: LiveRig, start: int) -> Iterator[Pair]:
    seen = rig.wait_until_live().index + start - 1
    while True:
        if pair := rig.wait_for_pair(seen):
            seen = pair.index
            yield pair


@click.command()
@input_options
@click.option("--box", "box_texts", multiple=True, metavar="X,Y,W,H", help="A target; may repeat. [default: the label]")
@click.option("-o", "--output", type=click.Path(path_type=Path, dir_okay=False), required=True, help="The track log.")
@click.option("--overwrite", is_flag=True, help="Replace the track log if it exists.")
@click.option("--start", type=click.IntRange(min=0), help="The frame that the boxes are on, counting from 0.")
@click.option("--frames", type=click.IntRange(min=1), help="Stop after this many frames.")
@tracker_option
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A tracker setting; may repeat.")
@click.option("--seed", type=click.IntRange(min=0), default=0)
def command(
    inputs: tuple[str, ...],
    calibration: Calibration | None,
    box_texts: tuple[str, ...],
    output: Path,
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
    if output.exists() and not overwrite:
        raise UserError(f"{output} already exists. Choose another name, or add --overwrite.")
    with open_input(inputs, camera_settings(**cameras)) as source:
        if not boxes and isinstance(source, Clip) and source.first_box and start in (None, source.first_box[0]):
            start, boxes = source.first_box[0], [source.first_box[1]]
        if not boxes:
            raise UserError("Say what to track with --box x,y,w,h.")
        start = start or 0
        if isinstance(source, Clip):
            if start >= len(source):
                raise UserError(f"--start {start} is past the end: the last frame is {len(source) - 1}.")
            frames = min(frames or len(source), len(source) - start)
            pairs: Iterator[Pair] = map(source.pair, range(start, len(source)))
        else:
            warm_up(tracker)
            pairs = _live_pairs(source, start)
        engine, first = Engine(source, calibration), next(pairs)
        if problem := engine.alignment(first).problem:
            raise UserError(f"{problem} Make one with `duotrack calibrate`, and pass it with --calibration.")
        for number, box in enumerate(boxes, 1):
            engine.start(number, box, first, choice)
        stop_keys = (KeyboardInterrupt,) if isinstance(source, LiveRig) else ()
        with closing(TrackLog(output, overwrite=overwrite)) as log, suppress(*stop_keys):
            log.write(first.index, first.time_s, first.clock, engine.step(first).results)
            for pair in tqdm(islice(pairs, frames and frames - 1), total=frames, initial=1, unit="frame", disable=None):
                log.write(pair.index, pair.time_s, pair.clock, engine.step(pair).results)
        if isinstance(source, Clip):
            for note in source.notes:
                click.echo(note, err=True)
            if source.damaged:
                example = next(iter(source.damaged.values()))
                click.echo(f"{len(source.damaged)} frames could not be read and count as missing. {example}", err=True)
