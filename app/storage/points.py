"""Matched points as CSV."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from calibration import PointPair
from calibration.file import write_atomically
from duotrack.model.errors import UserError
from duotrack.storage.tables import read_rows, to_number

COLUMNS = ("visible_x", "visible_y", "thermal_x", "thermal_y")


def read_points(path: Path) -> tuple[PointPair, ...]:
    """The header names the columns, so they may come in any order and among others."""
    rows = iter(read_rows(path))
    for line, cells in rows:
        names = [_plain(cell) for cell in cells]
        found = [names.count(_plain(column)) for column in COLUMNS]
        if found == [1, 1, 1, 1]:
            break
        if sum(found) > 1:
            wrong = next(column for column, count in zip(COLUMNS, found, strict=True) if count != 1)
            raise UserError(f"{path}, line {line}: the header needs one column named {wrong}")
    else:
        raise UserError(f"{path} has no header row with {', '.join(COLUMNS)}")
    places = [names.index(_plain(column)) for column in COLUMNS]
    pairs = []
    for line, cells in rows:
        if any(cells[len(names) :]) or len(cells) <= max(places):
            raise UserError(f"{path}, line {line}: expected {len(names)} values as in the header, found {len(cells)}")
        vx, vy, tx, ty = values = [to_number(cells[place], path, line) for place in places]
        if any(map(math.isnan, values)):
            raise UserError(f"{path}, line {line}: expected a number, found NaN")
        pairs.append(PointPair((vx, vy), (tx, ty)))
    if not pairs:
        raise UserError(f"{path} holds no points")
    return tuple(pairs)


def _plain(name: str) -> str:
    """So that "Visible X (px)" is visible_x."""
    return re.sub(r"\(.*\)|[^a-z0-9]", "", name.lower())


def write_points(pairs: Iterable[PointPair], path: Path) -> None:
    """Pairs that are switched off are left out."""
    rows = [",".join(f"{value:.3f}" for value in (*pair.visible, *pair.thermal)) for pair in pairs if pair.enabled]
    try:
        write_atomically(path, "\n".join([",".join(COLUMNS), *rows, ""]))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}") from error
