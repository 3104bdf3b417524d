"""Files with one box per row: benchmark labels and tracker results."""

from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duotrack.model.errors import UserError
from duotrack.storage.tables import Row, is_number, read_rows, to_number

Boxes = NDArray[np.float64]


def read_boxes(path: Path, *, two_corners: bool = False) -> Boxes:
    """(rows, 4) boxes as x, y, w, h, from rows of that, of two opposite corners, or of four corners."""
    rows = list(dropwhile(_is_title, read_rows(path)))
    if not rows:
        raise UserError(f"{path} holds no boxes")
    numbers = [[to_number(cell, path, line) for cell in _trimmed(cells)] for line, cells in rows]
    width = 8 if len(numbers[0]) == 8 else 4
    for row, values in zip(rows, numbers, strict=True):
        if len(values) != width:
            raise UserError(f"{path}, line {row.line}: expected {width} numbers, found {len(values)}")
    table = np.array(numbers)
    table[np.isnan(table).any(axis=1)] = np.nan
    if width == 4 and not two_corners:
        return table
    corners = table.reshape(len(table), -1, 2)
    boxes = np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)])
    # The GTOT toolkit rounds four-corner rows as MATLAB does, halves away from zero.
    return np.trunc(boxes + np.copysign(0.5, boxes)) if width == 8 else boxes


def _is_title(row: Row) -> bool:
    """A first row with one mistyped number is no title: dropping it would shift every box by a frame."""
    return not is_number(row.cells[0]) and sum(map(is_number, row.cells)) < 3


def _trimmed(cells: list[str]) -> list[str]:
    return cells if cells[-1] else cells[: max(index for index, cell in enumerate(cells) if cell) + 1]


def format_boxes(boxes: Boxes, *, four_corners: bool = False) -> str:
    if four_corners:
        left, top, right, bottom = boxes[:, 0], boxes[:, 1], *(boxes[:, :2] + boxes[:, 2:]).T
        boxes = np.column_stack([left, top, right, top, right, bottom, left, bottom])
    return "".join(" ".join(f"{value:.2f}" for value in row) + "\n" for row in boxes)
