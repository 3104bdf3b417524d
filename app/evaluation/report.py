"""The HTML report: one file that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np

from calibration.file import write_atomically
from duotrack.evaluation import plots
from duotrack.evaluation.dataset import Case, Dataset
from duotrack.evaluation.standings import Standing, problems
from tracker_core.metrics import Floats, Score, overlaps

_TIMELINE_POINTS = 300


class _Timeline(NamedTuple):
    """SVG polyline points in a 1000 x 100 box."""

    colour: str
    overlap: str
    thermal_weight: str


def write_report(folder: Path, dataset: Dataset, standings: Sequence[Standing]) -> Path:
    def charts(title: str, scores: list[Score | None]) -> list[str]:
        lines = [plots.Line(standings[rank].name, rank, score) for rank, score in enumerate(scores) if score]
        return [plot(dataset.protocol, lines, title) for plot in (plots.precision_plot, plots.success_plot) if lines]

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("duotrack.evaluation", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html.jinja").render(
        dataset=dataset,
        standings=standings,
        colour=plots.colour,
        problems=problems(dataset, standings),
        overall=charts("all sequences", [standing.overall for standing in standings]),
        by_attribute=[
            chart
            for name, members in dataset.attributes.items()
            for chart in charts(f"{name} ({len(members)})", [each.by_attribute.get(name) for each in standings])
        ],
        timelines={case.name: _timelines(case, standings) for case in dataset.cases},
        statistics=plots.statistics_plots(dataset),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "report.html", page)
    return folder / "report.html"


def _timelines(case: Case, standings: Sequence[Standing]) -> list[_Timeline]:
    timelines = []
    for rank, standing in enumerate(standings):
        if (boxes := standing.results.boxes.get(case.name)) is not None:
            trace = standing.results.traces.get(case.name)
            weights = np.concatenate([np.full(case.first, np.nan), trace.visible_weights if trace else []])
            lines = (_polyline(values, case.frames) for values in (overlaps(boxes, case.truths), 1 - weights))
            timelines.append(_Timeline(plots.colour(rank), *lines))
    return timelines


def _polyline(values: Floats, frames: int) -> str:
    known = np.flatnonzero(np.isfinite(values[:frames]))
    shown = known[:: len(known) // _TIMELINE_POINTS + 1]
    return " ".join(f"{1000 * frame / max(frames - 1, 1):.0f},{100 * (1 - values[frame]):.0f}" for frame in shown)
