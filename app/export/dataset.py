"""A range of footage as a data set: paired images, raw and aligned, with timestamps, calibration and labels."""

import csv
import math
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from calibration import Aligner, save_calibration
from duotrack.capture.files.images import write_image
from duotrack.export.labels import Labels
from duotrack.export.outputs import Progress, drafted_folder, no_progress, seekable
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Image, Pair, Role, size_of
from duotrack.pipeline.run import Run
from duotrack.render.thermal import ThermalDisplay
from duotrack.storage.datasets import format as dataset_format
from duotrack.storage.datasets.labels import format_boxes
from duotrack.storage.datasets.layouts import Layout
from duotrack.storage.files import check_space
from duotrack.storage.logs.track_log import iso_time

LAYOUTS = Layout.PLAIN, Layout.RGBT234
RAW_FOLDER = "thermal-raw"

_WRITING_THREADS = 2


class _Save(Protocol):
    def __call__(self, path: Path, image: Image) -> None: ...


@contextmanager
def _image_saver() -> Iterator[_Save]:
    """Compressing takes most of the time, so it runs beside the decoding, a few images behind."""
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(_WRITING_THREADS, "export") as pool:

        def save(path: Path, image: Image) -> None:
            path.parent.mkdir(exist_ok=True)
            pending.append(pool.submit(write_image, path, image, path.suffix))
            if len(pending) > 3 * _WRITING_THREADS:
                pending.popleft().result()

        yield save
        for each in pending:
            each.result()


def _lossless(image: Image) -> str:
    return ".tiff" if image.dtype == np.float32 else ".png"


def _aligned(image: Image, aligner: Aligner | None) -> Image:
    """Whole numbers cannot say "no data". Black there would be the strongest edge of all, so it gets the median."""
    if aligner is None:
        return image
    warped = aligner.warp(image)
    if image.dtype == np.float32:
        return warped
    np.copyto(warped, np.median(image[::4, ::4]), where=np.isnan(warped))
    return np.rint(warped, out=warped).astype(image.dtype)


class _Pictures:
    """Writes each pair's images, and each calibration as it comes into force."""

    def __init__(self, folder: Path, layout: Layout, save: _Save) -> None:
        self._folder, self._layout, self._save = folder, layout, save
        self._aligner: Aligner | None = None
        self._calibrations = 0
        self._size: tuple[int, int] | None = None
        self._display = ThermalDisplay()

    def write(self, name: str, pair: Pair, aligner: Aligner | None) -> str:
        """Returns the name of the pair's calibration file, if it has one."""
        visible, thermal = pair.frames
        size = size_of(next(image for image in pair.images if image is not None))
        if size != (self._size or size):
            raise UserError(f"The frames change size at frame {pair.index}. Export the two parts separately.")
        self._size, is_plain = size, self._layout is Layout.PLAIN
        if visible:
            self._save(self._folder / "visible" / f"{name}{'.png' if is_plain else '.jpg'}", visible.image)
        if thermal:
            self._write_thermal(name, thermal, aligner, is_plain=is_plain)
        if thermal and aligner and aligner is not self._aligner:
            self._aligner, self._calibrations = aligner, self._calibrations + 1
            save_calibration(aligner.calibration, self._folder / f"calibration-{self._calibrations}.json")
            sees = np.isfinite(aligner.warp(np.zeros(thermal.image.shape, np.uint8)))
            self._save(self._folder / "coverage" / f"calibration-{self._calibrations}.png", sees * np.uint8(255))
        return f"calibration-{self._calibrations}.json" if aligner else ""

    def _write_thermal(self, name: str, frame: Frame, aligner: Aligner | None, *, is_plain: bool) -> None:
        exact = f"{name}{_lossless(frame.image)}"
        self._save(self._folder / RAW_FOLDER / exact, frame.image)
        if is_plain:
            self._save(self._folder / "thermal" / exact, _aligned(frame.image, aligner))
        else:
            self._save(self._folder / "infrared" / f"{name}.jpg", _aligned(self._display.grey(frame), aligner))


def export_dataset(
    run: Run,
    folder: Path,
    frames: range,
    labels: Mapping[int, Labels],
    layout: Layout = Layout.PLAIN,
    progress: Progress = no_progress,
) -> dataset_format.DatasetDescription:
    """Takes the pairs of `frames` in which every camera has a readable frame of that moment."""
    clip = seekable(run).twin(partnered=True)
    wanted = [index for index in frames if (clip.table.frames[index, clip.cameras] >= 0).all()]
    labels = {number: each for number, each in labels.items() if not each.boxes.keys().isdisjoint(wanted)}
    if layout is Layout.RGBT234:
        wanted = _for_rgbt234(run, wanted, labels)
    taken: list[int] = []
    with (
        clip,
        drafted_folder(folder) as draft,
        _image_saver() as save,
        (draft / dataset_format.TIMES_FILE).open("w", encoding="utf-8", newline="") as file,
    ):
        pictures, table = _Pictures(draft, layout, save), csv.writer(file, lineterminator="\n")
        table.writerow(dataset_format.TIMES_HEADER.split(","))
        for done, pair in enumerate(map(clip.pair, wanted), 1):
            if all(pair.frames[role] for role in run.timeline.cameras):
                alignment = run.alignment(pair)
                if alignment.problem:
                    raise UserError(f"{alignment.problem} Align them, then export.")
                check_space(draft)
                name = f"{len(taken):06}"
                table.writerow((name, *_timing(pair), pictures.write(name, pair, alignment.aligner)))
                taken.append(pair.index)
            progress(done, len(wanted))
        if not taken:
            raise UserError("No pair in this range has a readable picture from every camera.")
        description = dataset_format.DatasetDescription(
            source=clip.name,
            layout=layout,
            images=len(taken),
            first_frame=taken[0],
            last_frame=taken[-1],
            targets=[_write_labels(draft, layout, number, each, taken) for number, each in labels.items()],
        )
        (draft / dataset_format.DESCRIPTION_FILE).write_text(description.model_dump_json(indent=2), encoding="utf-8")
    return description


def _for_rgbt234(run: Run, wanted: list[int], labels: Mapping[int, Labels]) -> list[int]:
    """That layout has two cameras and one target, and its tools start on the first row."""
    if len(run.timeline.cameras) < len(Role):
        raise UserError("The RGBT234 layout needs both cameras. Use the plain layout.")
    if len(labels) > 1:
        raise UserError(
            f"The RGBT234 layout holds one target: choose among {', '.join(map(str, labels))} with --target."
        )
    first = min((index for each in labels.values() for index in wanted if index in each.boxes), default=0)
    return [index for index in wanted if index >= first]


def _timing(pair: Pair) -> tuple[object, ...]:
    thermal = pair.frames[Role.THERMAL]
    captured = (f"{frame.time_s:.4f}" if frame else "" for frame in pair.frames)
    return pair.index, f"{pair.time_s:.4f}", *captured, iso_time(pair.clock), thermal and thermal.kelvin_per_count


def _write_labels(
    folder: Path, layout: Layout, number: int, labels: Labels, taken: list[int]
) -> dataset_format.LabelledTarget:
    if layout is Layout.PLAIN:
        files, unsure = [f"groundtruth-tracker-{number}.txt"], math.nan
    else:
        files, unsure = ["visible.txt", "infrared.txt", "init.txt"], 0.0  # Its loaders take numbers only.
    boxes = np.array([tuple(labels.boxes.get(index, (unsure,) * 4)) for index in taken])
    for name in files:
        (folder / name).write_text(format_boxes(boxes).replace(" ", ","), encoding="utf-8")
    return dataset_format.LabelledTarget(name=labels.name, files=files, made_by_tracker=True, tracker=labels.tracker)
