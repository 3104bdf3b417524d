"""`duotrack evaluate`."""

import hashlib
import json
import os
from pathlib import Path

import click
import platformdirs

from duotrack.cli.progress import progress_bar
from duotrack.evaluation.dataset import Dataset, load_dataset
from duotrack.evaluation.entrants import Entrant, make_entrants
from duotrack.evaluation.results import Results, read_results
from duotrack.evaluation.standings import as_json, as_table, problems, rank
from duotrack.model.errors import UserError
from duotrack.storage.files import check_file
from tracker_core import DEFAULT_TRACKER
from tracker_core.metrics import PROTOCOLS

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("evaluate")
@click.argument("folder", metavar="DATASET", type=click.Path(path_type=Path))
@click.option(
    "--tracker",
    "trackers",
    multiple=True,
    metavar="NAME[:CAMERA]",
    help=f"A tracker to run, ours or OpenCV's, on both cameras or one. May repeat. [default: {DEFAULT_TRACKER}]",
)
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A setting. Repeat a key to try each value."
)
@click.option("--results", "result_folders", multiple=True, type=_FOLDER, help="Result files to score. May repeat.")
@click.option("--report", type=_FOLDER, help="Write report.html, and the result files, into this folder.")
@click.option("-o", "--output", type=_FOLDER, help="Where the result files go.")
@click.option("--json", "print_json", is_flag=True, help="Print every score as JSON instead of a table.")
@click.option(
    "--protocol", type=click.Choice(list(PROTOCOLS), case_sensitive=False), help="[default: the layout's own]"
)
@click.option("--peer-weights", type=_FOLDER, help="The ONNX files of nanotrack, vit or dasiamrpn.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@click.option("-j", "--jobs", type=click.IntRange(1, 60), help="Sequences run at once. [default: one for each core]")
@click.option("--fresh", is_flag=True, help="Run again what an earlier run finished.")
@click.option("--overwrite", is_flag=True, help="Replace report.html if it exists.")
def command(
    folder: Path,
    trackers: tuple[str, ...],
    settings: tuple[str, ...],
    result_folders: tuple[Path, ...],
    report: Path | None,
    output: Path | None,
    print_json: bool,
    protocol: str | None,
    peer_weights: Path | None,
    seed: int,
    jobs: int | None,
    fresh: bool,
    overwrite: bool,
) -> None:
    """Score trackers or result files on a benchmark.

    DATASET is one sequence or a folder of them, in the GTOT, RGBT234, LasHeR, VTUAV or plain layout.
    """
    entrants = make_entrants(trackers or (() if result_folders else (DEFAULT_TRACKER,)), settings, seed, peer_weights)
    dataset = load_dataset(folder, protocol)
    if not dataset.cases:
        raise UserError(problems(dataset, [])[0])
    everyone = [results for each in result_folders for results in read_results(each, dataset)]
    names = [each.name for each in everyone] + [each.name for each in entrants]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two sets of results are named {twice[0]}: rename one's folder or files")
    if report:
        report.mkdir(parents=True, exist_ok=True)  # Fail now, not after the run.
        check_file(report / "report.html", overwrite=overwrite)
    _say(f"{dataset.protocol.name} protocol: {dataset.protocol.summary}.", *dataset.notes)
    if entrants:
        output = output or (report / "results" if report else _default_output(dataset))
        everyone += _run(dataset, entrants, output, jobs or min(os.cpu_count() or 1, 16), resume=not fresh)

    standings = rank(dataset, everyone)
    click.echo(json.dumps(as_json(dataset, standings), indent=2) if print_json else as_table(dataset, standings))
    if report:
        from duotrack.evaluation.report import write_report  # Matplotlib takes half a second to load.

        _say(f"Report: {write_report(report, dataset, standings)}")
    if left_out := problems(dataset, standings):
        _say(*(f"Left out: {line}" for line in left_out[:-1]))
        raise UserError(f"Left out: {left_out[-1]}")


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)


def _default_output(dataset: Dataset) -> Path:
    place = hashlib.sha256(bytes(dataset.folder.resolve())).hexdigest()[:8]
    return platformdirs.user_state_path("duotrack", appauthor=False) / "evaluations" / f"{dataset.name}-{place}"


def _run(dataset: Dataset, entrants: list[Entrant], output: Path, jobs: int, *, resume: bool) -> list[Results]:
    from duotrack.evaluation.runner import run_entrants  # Scoring result files needs no video decoder.

    with progress_bar() as progress:
        everyone, resumed = run_entrants(dataset, entrants, output, jobs=jobs, resume=resume, progress=progress)
    _say(f"Result files: {output}" + (f" ({resumed} from an earlier run; --fresh runs them again)" if resumed else ""))
    return everyone
