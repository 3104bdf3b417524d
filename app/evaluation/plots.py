"""The report's charts, as SVG data addresses."""

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from duotrack.evaluation.dataset import Dataset
from tracker_core.metrics import Floats, Protocol, Score, centres

_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#444444"
_DASHES = "-", "--", ":", "-."


class Line(NamedTuple):
    """One tracker's curve. `rank` is its overall place, which fixes its colour throughout the report."""

    name: str
    rank: int
    score: Score


def colour(rank: int) -> str:
    return _COLOURS[rank % len(_COLOURS)]


def precision_plot(protocol: Protocol, lines: Sequence[Line], title: str) -> str:
    curves = [(line.score.precision, line, line.score.precision_curve) for line in lines]
    return _curves(protocol.distances, curves, f"Precision: {title}", "Centre error threshold (px)", "lower right")


def success_plot(protocol: Protocol, lines: Sequence[Line], title: str) -> str:
    curves = [(line.score.success, line, line.score.success_curve) for line in lines]
    return _curves(protocol.overlaps, curves, f"Success: {title}", "Overlap threshold", "lower left")


def _curves(
    thresholds: Floats,
    curves: list[tuple[float, Line, Floats]],
    title: str,
    axis: str,
    corner: Literal["lower left", "lower right"],
) -> str:
    figure, axes = _chart(title, axis, "Share of frames", (5.2, 3.9))
    handles, labels = [], []
    for value, line, curve in sorted(curves, key=lambda item: -item[0]):
        dashes = _DASHES[line.rank // len(_COLOURS) % len(_DASHES)]
        handles += axes.plot(thresholds, curve, color=colour(line.rank), linestyle=dashes, linewidth=1.8)
        labels.append(f"{line.name} [{value:.1f}]")
    axes.set(xlim=(0, thresholds[-1]), ylim=(0, 1.01))
    for text in axes.legend(handles, labels, loc=corner, fontsize=8).get_texts():
        text.set_parse_math(False)
    return _address(figure)


def statistics_plots(dataset: Dataset) -> list[tuple[str, str]]:
    """Histograms of the first truth's sizes, speeds and changes of scale, each with a caption."""
    sizes, speeds, changes = [], [], []
    for case in dataset.cases:
        frames = np.flatnonzero(case.truths[0, :, 2] > 0)
        boxes = case.truths[0, frames]
        areas = boxes[:, 2] * boxes[:, 3]
        sizes.append(np.sqrt(areas))
        speeds.append(np.linalg.norm(np.diff(centres(boxes), axis=0), axis=1) / np.diff(frames))
        changes.append(areas / areas[0])
    charts = (
        ("Target size", "Square root of the area (px)", sizes),
        ("Target speed", "Pixels a frame", speeds),
        ("Scale change", "Area over the first box's", changes),
    )
    return [_histogram(title, axis, parts) for title, axis, parts in charts if any(map(len, parts))]


def _histogram(title: str, axis: str, parts: Iterable[Floats]) -> tuple[str, str]:
    values = np.concatenate(list(parts))
    median, high = np.percentile(values, (50, 99))
    figure, axes = _chart(title, axis, "Frames", (3.6, 2.7))
    axes.hist(np.minimum(values, high), bins=30, color=_COLOURS[0])
    return _address(figure), f"Median {median:.1f}; 99% of frames under {high:.1f}."


def _chart(title: str, x_label: str, y_label: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    figure = Figure(size)
    figure.subplots_adjust(0.72 / size[0], 0.52 / size[1], 1 - 0.15 / size[0], 1 - 0.35 / size[1])
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.set_title(title, fontsize=11, parse_math=False)
    axes.grid(color="#e4e7ec")
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _address(figure: Figure) -> str:
    buffer = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "duotrack"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
