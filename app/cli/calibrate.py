"""`duotrack calibrate`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from calibration import Calibration, CalibrationError, PointPair, save_calibration
from calibration.automatic import match_scene
from calibration.boards import Board, match_board
from calibration.fitting import POINTS_NEEDED, Fit, PointState, fit_calibration
from calibration.model import Model
from calibration.verdict import ONE_DISTANCE
from duotrack.capture.files.clip import Clip
from duotrack.capture.inputs import open_input
from duotrack.capture.live.rig import LiveRig
from duotrack.cli.options import camera_settings, files_read, input_options
from duotrack.model.errors import UserError
from duotrack.model.frames import Image, Pair, Role
from duotrack.storage.files import check_file, check_unread
from duotrack.storage.points import read_points

_FRAMES_TRIED = 5
_FILE = click.Path(dir_okay=False, path_type=Path)

Matcher = Callable[[Image, Image, Calibration | None], tuple[PointPair, ...]]


@click.command("calibrate")
@input_options
@click.option("-o", "--output", type=_FILE, required=True, help="The calibration file to write.")
@click.option("--points", type=_FILE, help="Matched points as CSV: visible_x,visible_y,thermal_x,thermal_y.")
@click.option("--auto", is_flag=True, help="Match the scene itself, starting from --points if given.")
@click.option(
    "--board", "board_text", metavar="KIND:WxH", help="Find a board: circles:6x4, or chess:9x6 inner corners."
)
@click.option("--frame", "frames", type=click.IntRange(0), multiple=True, help="The frame to match. May repeat.")
@click.option("--model", type=click.Choice(list(POINTS_NEEDED)), help="[default: the one that predicts best]")
@click.option("--accept-poor", is_flag=True, help="Save a poor fit, marked as poor.")
@click.option("--overwrite", is_flag=True, help="Replace the output file if it exists.")
def command(
    inputs: tuple[str, ...],
    calibration: Calibration | None,
    offset: float,
    output: Path,
    points: Path | None,
    auto: bool,
    board_text: str | None,
    frames: tuple[int, ...],
    model: Model | None,
    accept_poor: bool,
    overwrite: bool,
    **cameras: str | None,
) -> None:
    """Align the thermal camera with the visible one.

    INPUT is VISIBLE THERMAL, or one folder. With --calibration, matching starts from that file.
    """
    if bool(board_text) == bool(points or auto):
        raise click.UsageError("Choose one way to match: --points FILE, --auto or --board KIND:WxH.")
    board = Board.parse(board_text) if board_text else None
    pairs = read_points(points) if points else ()
    with open_input(inputs, camera_settings(offset, **cameras)) as source:
        check_unread(output, files_read(source, points))
        check_file(output, overwrite=overwrite)
        if len(source.cameras) < len(Role):
            raise UserError("Aligning needs both cameras: give VISIBLE THERMAL.")
        if not isinstance(source, Clip):
            source.wait_until_live()
        visible, thermal = source.geometries
        if visible is None or thermal is None:
            raise UserError("Aligning needs a picture from both cameras.")
        guess = calibration and calibration.adapted(visible, thermal)
        if board:
            views = _matches(source, frames, lambda seen, felt, guess: match_board(seen, felt, board, guess), guess)
            # A board that moves is at several distances, so its views are pooled only on request.
            pairs = sum(views, ()) if frames else next(views)
        elif auto:
            guess = fit_calibration(pairs, visible, thermal).calibration if pairs else guess
            pairs = sum(_matches(source, frames, match_scene, guess), ())

    fit = fit_calibration(pairs, visible, thermal, model)
    click.echo("\n".join(_summary(fit)))
    if not fit.verdict.usable or (fit.verdict.quality == "poor" and not accept_poor):
        raise UserError(f"Not saved. {fit.verdict}")
    save_calibration(replace(fit.calibration, name=output.stem), output)
    click.echo(f"{fit.verdict.quality.capitalize()} fit. {fit.verdict}\nSaved {output}. {ONE_DISTANCE}")


def _moments(source: Clip | LiveRig, frames: tuple[int, ...]) -> Iterator[tuple[int | None, Pair]]:
    if not isinstance(source, Clip):
        if frames:
            raise UserError("--frame is for recordings; live cameras are matched as they are now.")
        yield None, source.wait_until_live()
        return
    if frames and max(frames) >= len(source):
        raise UserError(f"There is no frame {max(frames)}: {source.name} has frames 0 to {len(source) - 1}.")
    for index in dict.fromkeys(
        frames or np.linspace(0, len(source), _FRAMES_TRIED, endpoint=False, dtype=int).tolist()
    ):
        yield index, source.pair(index)


def _matches(
    source: Clip | LiveRig, frames: tuple[int, ...], match: Matcher, guess: Calibration | None
) -> Iterator[tuple[PointPair, ...]]:
    """The points of each frame that matches. Every frame that was asked for must, and at least one otherwise."""
    failures, tried = [], 0
    for index, pair in _moments(source, frames):
        tried += 1
        visible, thermal = pair.latest
        try:
            if visible is None or thermal is None:
                raise CalibrationError("A camera has no readable picture")
            yield tuple(replace(point, frame=index) for point in match(visible.image, thermal.image, guess))
        except CalibrationError as error:
            if frames:
                raise CalibrationError(f"Frame {index}: {error}") from error
            failures.append(error)
    if len(failures) == tried:
        raise failures[0]


def _summary(fit: Fit) -> Iterator[str]:
    yield f"Fitted: {fit.description}, to {fit.states.count(PointState.USED)} of {len(fit.states)} pairs"
    if np.isfinite(fit.leave_one_out):
        yield f"Leave-one-out error: {fit.leave_one_out:.2f} px"
    yield f"Coverage: {fit.coverage:.0%}"
    for number, (state, error) in enumerate(zip(fit.states, fit.errors, strict=True), start=1):
        if state is PointState.WRONG:
            yield f"Pair {number} is wrong by {error:.1f} px and was left out"
