"""The weight plot without a window, for a picture of its own or under a video."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from duotrack.model.events import Stretch
from duotrack.model.frames import Image, Role, Size
from duotrack.pipeline.history import History
from duotrack.pipeline.run import LAST, Run
from duotrack.render import colours
from duotrack.render.series import stretches, weight_lines
from tracker_core import TRACKERS

_INCHES = 12.8  # Across, at any number of pixels, so that text keeps its share of the picture.
_MARK_ROWS = 1.06, 1.2


@dataclass(frozen=True)
class Look:
    background: str
    text: str
    muted: str
    grid: str
    cameras: tuple[str, str]


SCREEN = Look(colours.INK, colours.TEXT, colours.MUTED, colours.BORDER, (colours.VISIBLE, colours.THERMAL))
PAPER = Look("#ffffff", "#14171c", "#555e6b", "#e4e7ec", ("#0072b2", "#d55e00"))


@contextmanager
def _any_script() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The font shows a box instead.
        yield


class WeightChart:
    """The axes are drawn once per stretch of time, and the curves over them for each picture."""

    def __init__(self, size: Size, look: Look, cameras: Sequence[Role]) -> None:
        dpi = size[0] / _INCHES
        height = (size[1] + 0.01) / dpi
        self._figure = Figure((_INCHES + 0.01 / dpi, height), dpi, facecolor=look.background)
        self._canvas = FigureCanvasAgg(self._figure)
        self._place = 0.65 / _INCHES, 0.35 / height, 1 - 0.95 / _INCHES, 1 - 0.71 / height
        self._look, self._cameras = look, cameras

    def lay_out(self, run: Run, selected: int, start_s: float, end_s: float) -> None:
        look, target = self._look, run.targets.get(selected)
        tracker = target.tracker_name(LAST) if target else None
        title = (
            "No target"
            if target is None
            else f"{target.name}  ·  {TRACKERS[tracker].title}"
            if tracker
            else target.name
        )
        self._span = start_s, max(end_s, start_s + 0.1)
        self._figure.clear()
        self._axes = axes = self._figure.add_axes(self._place, facecolor=look.background)
        axes.set(xlim=self._span, ylim=(-0.03, 1.36))
        axes.set_title(title[:80], loc="left", color=look.text, fontsize=11, parse_math=False)
        axes.set_ylabel("Weight", color=look.muted, y=0.38)
        axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.xaxis.set_major_formatter("{x:g} s")
        axes.tick_params(colors=look.muted, length=0, pad=5)
        axes.grid(axis="y", color=look.grid)
        axes.spines[:].set_visible(False)
        self._draw_marks(stretches(run))
        keys: list[Line2D | Patch] = [
            Line2D([], [], color=look.cameras[role], linewidth=2, label=role.label.capitalize())
            for role in self._cameras
        ]
        keys.append(Patch(color=look.muted, alpha=0.3, linewidth=0, label="Camera out"))
        axes.legend(
            handles=keys,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            borderaxespad=0,
            ncols=3,
            frameon=False,
            labelcolor=look.text,
        )
        self._shades, self._curves = {}, {}
        for role in self._cameras:
            shade = Polygon([(0, 0)], color=look.cameras[role], alpha=0.2, linewidth=0, animated=True)
            axes.add_artist(shade)
            self._shades[role] = shade
            (self._curves[role],) = axes.plot([], [], color=look.cameras[role], linewidth=1.8, animated=True)
        self._playhead = axes.axvline(start_s, color=look.text, linewidth=1, animated=True)
        with _any_script():
            self._canvas.draw()  # type: ignore[no-untyped-call]
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)  # type: ignore[no-untyped-call]

    def _draw_marks(self, marks: Sequence[Stretch]) -> None:
        """Each on the first row with room for its name, or else as a bar alone."""
        start_s, end_s = self._span
        free_from_s = dict.fromkeys(_MARK_ROWS, -np.inf)
        for mark in sorted(marks, key=lambda mark: mark.start_s):
            left, right = max(mark.start_s, start_s), min(mark.end_s, end_s)
            if left > right:
                continue
            half_s = len(mark.name) * (end_s - start_s) / 340
            middle = min(max((left + right) / 2, start_s + half_s), end_s - half_s)
            row = next((y for y, free_s in free_from_s.items() if free_s <= min(middle - half_s, left)), None)
            self._axes.plot((left, right), [row or _MARK_ROWS[0]] * 2, color=self._look.muted, solid_capstyle="butt")
            if row:
                free_from_s[row] = max(middle + half_s, right)
                self._axes.text(
                    middle, row + 0.03, mark.name, color=self._look.muted, fontsize=9, ha="center", parse_math=False
                )

    def picture(self, history: History | None, until_s: float | None = None) -> Image:
        """In BGR. With `until_s`, the curves end there, at a playhead."""
        self._canvas.restore_region(self._background)  # type: ignore[no-untyped-call]
        end_s = self._span[1] if until_s is None else until_s
        lines = weight_lines(history, self._span[0], end_s)
        for role, shade in self._shades.items():
            if len(lines[role][1].x):
                shade.set_xy(np.column_stack(lines[role][1]))
                self._axes.draw_artist(shade)
        for role, curve in self._curves.items():
            curve.set_data(*lines[role][0])
            self._axes.draw_artist(curve)
        if until_s is not None:
            self._playhead.set_xdata([until_s, until_s])
            self._axes.draw_artist(self._playhead)
        return cv2.cvtColor(np.asarray(self._canvas.buffer_rgba()), cv2.COLOR_RGBA2BGR)  # type: ignore[no-untyped-call]
