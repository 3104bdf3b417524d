"""Benchmark sequences on disk: where each layout keeps its frames and labels."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np
from natsort import natsorted

from duotrack.model.errors import UserError
from duotrack.storage.datasets.labels import Boxes, read_boxes

VTUAV_LABEL_STEP = 10
_VIDEO_SUFFIXES = {".mp4", ".mkv", ".avi", ".mov", ".mpg", ".mpeg", ".m4v", ".webm", ".wmv", ".ts"}


class Layout(StrEnum):
    GTOT = "GTOT"
    RGBT234 = "RGBT234"
    LASHER = "LasHeR"
    VTUAV = "VTUAV"
    PLAIN = "plain"  # visible.* and thermal.*, with one groundtruth*.txt per target.


# The visible and the thermal camera's frames, then their label files; all in lower case.
_NAMES = {
    Layout.GTOT: (("v", "i"), ("groundtruth_v.txt", "groundtruth_i.txt")),
    Layout.RGBT234: (("visible", "infrared"), ("visible.txt", "infrared.txt")),
    Layout.VTUAV: (("rgb", "ir"), ("rgb.txt", "ir.txt")),
}


@dataclass(frozen=True)
class Sequence:
    """One clip. `visible` and `thermal` are image folders or videos; labels are read on first use."""

    folder: Path
    layout: Layout
    visible: Path | None
    thermal: Path | None
    label_files: dict[str, tuple[Path, ...]]  # Per target, one file or one for each camera.

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def targets(self) -> dict[str, Boxes]:
        """Each target's truths, (1 or 2, frames, 4) as x, y, w, h: NaN where unlabelled, zeros where absent."""
        return {target: self.read_truths(target) for target in self.label_files}

    @property
    def truths(self) -> Boxes | None:
        """The first target's truths."""
        return next(iter(self.targets.values()), None)

    def read_truths(self, target: str) -> Boxes:
        files = self.label_files[target]
        tables = [read_boxes(file, two_corners=self.layout == Layout.GTOT) for file in files]
        if len(tables[0]) != len(tables[-1]):
            raise UserError(f"{files[0]} has {len(tables[0])} rows but {files[-1].name} has {len(tables[-1])}")
        truths = np.array(tables)
        truths[(truths[..., 2:] <= 0).any(axis=-1)] = 0
        if self.layout != Layout.VTUAV:
            return truths
        spread = np.full((len(truths), (truths.shape[1] - 1) * VTUAV_LABEL_STEP + 1, 4), np.nan)
        spread[:, ::VTUAV_LABEL_STEP] = truths
        return spread


def find_sequence(folder: Path) -> Sequence | None:
    """The sequence in `folder`, which may have frames, labels or both; None if it is in no known layout."""
    if not folder.is_dir():
        return None
    folder = folder.resolve() if folder.name in ("", "..") else folder
    entries = {path.name.lower(): path for path in _list(folder)}
    streams = {
        name if path.is_dir() else path.stem.lower(): path
        for name, path in entries.items()
        if path.suffix.lower() in _VIDEO_SUFFIXES or path.is_dir()
    }
    plain_labels = {
        folder.name + match[1]: (path,)
        for name, path in entries.items()
        if (match := re.fullmatch(r"groundtruth(?!_[vi]\.txt)(.*)\.txt", name))
    }
    for layout, ((visible, thermal), label_names) in _NAMES.items():
        labels = tuple(entries[name] for name in label_names if name in entries)
        if not labels and (plain_labels or visible not in streams or thermal not in streams):
            continue
        if layout == Layout.RGBT234 and _is_lasher(folder):
            layout, labels = Layout.LASHER, (entries["init.txt"],) if "init.txt" in entries else labels[:1]
        files = {folder.name: labels} if labels else {}
        return Sequence(folder, layout, streams.get(visible), streams.get(thermal), files)
    visible_path, thermal_path = (
        next((streams[name] for name in names if name in streams), None)
        for names in (("visible", "rgb", "v"), ("thermal", "infrared", "ir", "i"))
    )
    if not (plain_labels or visible_path or thermal_path):
        return None
    return Sequence(folder, Layout.PLAIN, visible_path, thermal_path, dict(natsorted(plain_labels.items())))


def _is_lasher(folder: Path) -> bool:
    """LasHeR and RGBT234 sequences look alike, so only the folders above can tell them apart."""
    return any("lasher" in parent.name.lower() for parent in folder.resolve().parents[:3])


def _list(folder: Path) -> list[Path]:
    try:
        return natsorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise UserError(f"Cannot read {folder}: {error.strerror}") from error
