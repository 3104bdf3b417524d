"""Tables of numbers as people, scripts and spreadsheets save them."""

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

from duotrack.model.errors import UserError

MAX_TABLE_BYTES = 200_000_000
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan)", re.IGNORECASE)
_BARE = re.compile(r"[-+\d.e,]*|[-+\d.e]+([ \t][-+\d.e]+)*")  # Nothing but numbers and one kind of separator.


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(path: Path) -> list[Row]:
    """The cells of each row that is not empty, split at semicolons, tabs, commas or spaces."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise UserError(f"{path} is too large for a table: the limit is {MAX_TABLE_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text: save it as CSV (UTF-8)")
    rows = []
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            cells = split_cells(line)
        except csv.Error as error:
            raise UserError(f"{path}, line {number}: {error}") from error
        if any(cells):
            rows.append(Row(number, cells))
    _refuse_thousands(rows, path)
    return rows


def _refuse_thousands(rows: list[Row], path: Path) -> None:
    """1,217 may be a pixel past the thousandth, unless other numbers show that commas are decimal marks."""
    with_commas = [(line, cell) for line, cells in rows for cell in cells if "," in cell and is_number(cell)]
    if with_commas and all(re.fullmatch(r"-?[1-9],\d{3}", cell) for _, cell in with_commas):
        line, cell = with_commas[0]
        raise UserError(f"{path}, line {line}: {cell} is ambiguous; write it without a thousands separator")


def split_cells(line: str) -> list[str]:
    """Split at the separator that leaves the fewest digits outside numbers, so "1,5;2,5" keeps its decimal commas."""
    line = line.replace("\N{MINUS SIGN}", "-")
    if _BARE.fullmatch(line):
        return line.split(",") if "," in line else line.split()
    ways = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in ";\t|," if mark in line]
    ways = [[cell.strip() for cell in cells] for cells in ways]
    ways.append([cell.strip('",') for cell in line.split()])

    def merit(cells: list[str]) -> tuple[int, int]:
        stray_digits = sum(sum(map(str.isdigit, cell)) for cell in cells if not is_number(cell))
        return -stray_digits, 0 if cells is ways[-1] else len(cells)

    return max(ways, key=merit)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def to_number(cell: str, path: Path, line: int) -> float:
    """A comma is a decimal mark."""
    try:
        if not math.isinf(value := float(cell.replace(",", "."))):
            return value
    except ValueError:
        pass
    raise UserError(f"{path}, line {line}: expected a number, found {repr(cell[:40]) if cell else 'an empty cell'}")
