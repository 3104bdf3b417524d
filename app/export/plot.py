"""The weight plot as a picture and as a table."""

import csv
import math
from pathlib import Path

from duotrack.capture.files.images import write_image
from duotrack.export.outputs import Progress, drafted_file, no_progress
from duotrack.model.errors import UserError
from duotrack.pipeline.run import Run
from duotrack.render.series import stretches
from duotrack.storage.files import check_unread
from duotrack.storage.logs.track_log import as_cell

PICTURE_SIZE = 2560, 800
HEADER = "frame,time_s,target,name,weight_visible,weight_thermal,confidence,state,visible,thermal,events"
_NOTHING = "There are no weights to export yet: track a target first."


def export_plot_picture(run: Run, selected: int, path: Path, *, overwrite: bool = False) -> None:
    """The selected target's weights, on white, for a paper or a slide."""
    from duotrack.export.chart import PAPER, WeightChart  # Matplotlib takes half a second to load.

    if (target := run.targets.get(selected)) is None or not len(
        times := target.history.between(-math.inf, math.inf)["time_s"]
    ):
        raise UserError(_NOTHING)
    check_unread(path, run.timeline.about.files)
    with drafted_file(path, overwrite=overwrite) as draft:
        chart = WeightChart(PICTURE_SIZE, PAPER, run.timeline.cameras)
        chart.lay_out(run, selected, float(times[0]), float(times[-1]))
        write_image(draft, chart.picture(target.history), ".png")


def export_plot_table(run: Run, path: Path, *, overwrite: bool = False, progress: Progress = no_progress) -> None:
    """Every target's weights, one target after another."""
    total = sum(len(target.history.indices()) for target in run.targets.values())
    if not total:
        raise UserError(_NOTHING)
    check_unread(path, run.timeline.about.files)
    marks, done = stretches(run), 0
    with drafted_file(path, overwrite=overwrite) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(HEADER.split(","))
        for number, target in run.targets.items():
            times = target.history.between(-math.inf, math.inf)["time_s"].tolist()
            for index, time_s in zip(target.history.indices(), times, strict=True):
                if result := target.history.at(index):
                    shares = (f"{value:.4f}" for value in (*result.weights, result.confidence))
                    events = as_cell("; ".join(mark.name for mark in marks if mark.start_s <= time_s < mark.end_s))
                    name = as_cell(target.name)
                    writer.writerow(
                        (index, f"{time_s:.4f}", number, name, *shares, result.state, *result.cameras, events)
                    )
                progress(done := done + 1, total)
