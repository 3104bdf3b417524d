"""Which frame of which segment belongs to each pair.

Each segment has an index of its own, so that any can be deleted. `pairs.csv` says the same in one table: it is what
other programs read, and all that a recording from the first release has.
"""

from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.storage.recordings.format import INDEX_HEADER, NO_FRAME, PAIRS_FILE, PAIRS_HEADER, Description
from duotrack.storage.tables import read_rows, to_number

Table = NDArray[np.float64]


def read_pairs(folder: Path, description: Description) -> Table:
    """A row for each pair, with the columns of `PAIRS_HEADER`."""
    indexes, lacking = [], []
    for role in Role:
        camera = description.cameras.get(role.label)
        for number, segment in enumerate(camera.segments if camera else (), 1):
            if (folder / segment.index_file).is_file():
                indexes.append((role, number, _read_table(folder / segment.index_file, INDEX_HEADER)))
            elif (folder / segment.file).is_file():
                lacking.append(segment.index_file)
    if indexes and not lacking:
        table = _joined(indexes)
    elif (folder / PAIRS_FILE).is_file():
        table = _read_table(folder / PAIRS_FILE, PAIRS_HEADER)
    else:
        missing = lacking[0] if indexes else PAIRS_FILE
        raise UserError(f"{folder / missing} is missing, so the recording's videos cannot be paired.")
    if not len(table):
        raise UserError(f"{folder} holds no frames.")
    if (np.diff(table[:, 1]) < 0).any():
        raise UserError(f"{folder} is damaged: its pairs are not in order of time.")
    return table


def _joined(indexes: list[tuple[Role, int, Table]]) -> Table:
    pairs = np.concatenate([rows[:, :3] for _, _, rows in indexes])
    numbers, firsts = np.unique(pairs[:, 0], return_index=True)
    table = np.hstack([pairs[firsts], np.zeros((len(firsts), 6))])
    for role, segment, rows in indexes:
        framed = rows[rows[:, 3] != NO_FRAME]
        places = np.searchsorted(numbers, framed[:, 0])
        table[places, 3 + 3 * role] = segment
        table[places, 4 + 3 * role : 6 + 3 * role] = framed[:, 3:]
    return table


def _read_table(path: Path, header: str) -> Table:
    columns = header.split(",")
    # Whatever follows the last line end is left out: a crash may have cut it short.
    first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")[:-1] or [""]
    if not lines:
        return np.empty((0, len(columns)))
    if first == header:
        with suppress(ValueError):
            table = np.loadtxt(lines, delimiter=",", ndmin=2, usecols=range(len(columns)))
            if len(table) and np.isfinite(table).all():
                return table
    return _read_edited_table(path, columns)


def _read_edited_table(path: Path, columns: list[str]) -> Table:
    """Slower, but takes the table as a spreadsheet saves it, and names the line that is wrong."""
    rows = dropwhile(lambda row: not set(columns) <= {cell.lower() for cell in row.cells}, read_rows(path))
    if (header := next(rows, None)) is None:
        raise UserError(f"{path} is damaged: its header should be {','.join(columns)}.")
    places = [[cell.lower() for cell in header.cells].index(name) for name in columns]
    table = []
    for line, cells in rows:
        table.append([to_number(cells[place] if place < len(cells) else "", path, line) for place in places])
        if not np.isfinite(table[-1]).all():
            raise UserError(f"{path}, line {line}: expected a number, found NaN")
    return np.array(table).reshape(-1, len(columns))
