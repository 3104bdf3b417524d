"""One picture of an exported video: the views with their boxes, over the weight plot."""

import math
from datetime import datetime

import cv2
import numpy as np

from duotrack.export.chart import SCREEN, WeightChart
from duotrack.model.frames import Image, Role, Size, size_of
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from duotrack.render.colours import CHALK
from duotrack.render.marks import Mark, place_labels, target_marks
from duotrack.render.thermal import ThermalDisplay, coloured
from tracker_core import Box

PAGE_S = 60.0  # A longer video's plot shows this much at a time.

_FONT = cv2.FONT_HERSHEY_SIMPLEX


def _bgr(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#")))[::-1]


def _shrunk(image: Image, size: Size) -> Image:
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:  # Halving is OpenCV's fast way to average.
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


class Composer:
    """Pictures are 1280x720, or 1920x1080 where the first frame has the detail for it."""

    def __init__(self, run: Run, selected: int, first: Step, end_s: float, palette: str) -> None:
        self._run, self._selected, self._palette, cameras = run, selected, palette, run.timeline.cameras
        sizes = [each for each in run.timeline.geometries_of(first.pair) if each]
        self._scale = 1.5 if any(each.width > 800 for each in sizes) else 1.0
        self._width, self._height = round(1280 * self._scale), round(720 * self._scale)
        # Wide frames leave more height to the plot.
        shape = sizes[0].height / sizes[0].width if sizes else 1
        self._views_height = round(self._scale * np.clip(1280 / len(cameras) * shape, 360, 480))
        self._chart = WeightChart((self._width, self._height - self._views_height), SCREEN, cameras)
        self._start_s, self._end_s = first.pair.time_s, end_s
        self._layout: tuple[int, bool] | None = None  # The plot's page, and whether it has its target yet.
        self._display = ThermalDisplay()
        self._blank = np.full((self._views_height, self._width, 3), _bgr(SCREEN.background), np.uint8)

    def picture(self, run: Run, step: Step) -> Image:
        self._run = run
        views, pair = self._blank.copy(), step.pair
        width = self._width // len(self._run.timeline.cameras)
        for place, role in enumerate(self._run.timeline.cameras):
            self._draw_view(views[:, place * width : (place + 1) * width], role, step)
        when = f"{pair.time_s:.2f} s"
        if pair.clock is not None:
            when = f"{datetime.fromtimestamp(pair.clock).astimezone():%Y-%m-%d %H:%M:%S %z}   {when}"
        self._tag(views, when, 0, self._views_height, SCREEN.text)
        return np.vstack([views, self._plot(pair.time_s)])

    def _plot(self, time_s: float) -> Image:
        fits = self._end_s - self._start_s <= 1.25 * PAGE_S
        page = 0 if fits else math.floor((time_s - self._start_s) / PAGE_S)
        if (layout := (page, self._selected in self._run.targets)) != self._layout:
            self._layout, start_s = layout, self._start_s + page * PAGE_S
            self._chart.lay_out(self._run, self._selected, start_s, self._end_s if fits else start_s + PAGE_S)
        target = self._run.targets.get(self._selected)
        return self._chart.picture(target.history if target else None, time_s)

    def _draw_view(self, pane: Image, role: Role, step: Step) -> None:
        caption = role.label.capitalize()
        if frame := step.pair.latest[role]:
            is_thermal = role is Role.THERMAL
            image, size = frame.image, frame.size
            if is_thermal:
                grey, size = self._display.picture(frame, step.alignment.aligner)
                image = coloured(grey, self._palette, self._display.covered)
            zoom = min(pane.shape[1] / size[0], pane.shape[0] / size[1])
            width, height = (max(round(side * zoom), 1) for side in size)
            left, top = (pane.shape[1] - width) // 2, (pane.shape[0] - height) // 2
            pane = pane[top : top + height, left : left + width]
            pane[:] = _shrunk(image, (width, height))
            if is_thermal and step.alignment.problem:
                caption += ": not aligned"
            else:
                self._draw_marks(pane, target_marks(step, self._run.targets, self._selected), zoom)
        if chosen := step.results.get(self._selected):
            status = chosen.cameras[role]
            caption += f"  {chosen.weights[role]:.0%}" + (f"  {status}" if status.is_fault else "")
        self._tag(pane, caption, 0, 0, SCREEN.cameras[role])

    def _draw_marks(self, pane: Image, marks: list[Mark], zoom: float) -> None:
        def to_pane(box: Box) -> Box:
            return Box(*(round(value * zoom) for value in box))

        for mark in marks:
            x, y, w, h = map(int, to_pane(mark.box))
            thickness = round(self._scale * (1 if mark.dashed else 2))  # OpenCV has no dashes.
            cv2.rectangle(pane, (x, y), (x + w, y + h), _bgr(mark.colour), thickness, cv2.LINE_AA)
        for mark, place in place_labels(marks, to_pane, self._measure, size_of(pane)):
            self._tag(pane, mark.label, int(place.x), int(place.y), CHALK if mark.is_urgent else mark.colour)

    def _measure(self, text: str) -> Size:
        return cv2.getTextSize(text, _FONT, 0.5 * self._scale, 1)[0][0] + round(10 * self._scale), round(
            20 * self._scale
        )

    def _tag(self, pane: Image, text: str, left: int, top: int, colour: str) -> None:
        """Text on a dark patch, moved as needed to stay inside the pane."""
        size, margin, (width, height) = 0.5 * self._scale, round(5 * self._scale), self._measure(text)
        left, top = max(min(left, pane.shape[1] - width), 0), max(min(top, pane.shape[0] - height), 0)
        pane[top : top + height, left : left + width] //= 4
        cv2.putText(pane, text, (left + margin, top + height - margin), _FONT, size, _bgr(colour), 1, cv2.LINE_AA)
