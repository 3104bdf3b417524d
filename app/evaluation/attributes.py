"""Which sequences show which difficulty, from the files that each benchmark ships."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from duotrack.model.errors import UserError
from duotrack.storage.tables import is_number, read_rows

Flags = Iterator[tuple[str, str, str]]  # Attribute, sequence, and "0" or "1".


def read_attributes(dataset: Path) -> dict[str, set[str]]:
    """For each attribute, its sequences' names in lower case. The files may lie in `dataset` or beside it."""
    readers = {"attributes.csv": _table, "attr_txt": _rgbt234, "AttriSeqsTxt": _lasher}
    members: dict[str, set[str]] = defaultdict(set)
    for path in (folder / name for folder in (dataset, dataset.resolve().parent) for name in readers):
        if not path.exists():
            continue
        for attribute, sequence, flag in readers[path.name](path):
            if flag and not is_number(flag):
                raise UserError(f"{path}: {attribute} of {sequence} must be 0 or 1, not {flag[:40]!r}")
            if flag and float(flag.replace(",", ".")):
                members[attribute].add(sequence.lower())
        break
    return dict(members)


def _table(path: Path) -> Flags:
    header: list[str] = []
    for _, cells in read_rows(path):
        if header:
            yield from ((name, cells[0], flag) for name, flag in zip(header[1:], cells[1:], strict=False) if name)
        elif cells[0].lower() == "sequence":
            header = cells
    if not header:
        raise UserError(f'{path} needs a header row that starts with "sequence"')


def _cells(path: Path) -> list[str]:
    return [cell for row in read_rows(path) for cell in row.cells if cell]


def _rgbt234(folder: Path) -> Flags:
    index = folder / "SequencesName.txt"
    sequences = _cells(index)
    for path in sorted(set(folder.glob("*.txt")) - {index}):
        yield from ((path.stem, name, flag) for name, flag in _zipped(sequences, path))


def _lasher(folder: Path) -> Flags:
    attributes = _cells(folder.parent / "Attributes_order.txt")
    for path in sorted(folder.glob("*.txt")):
        yield from ((name, path.stem, flag) for name, flag in _zipped(attributes, path))


def _zipped(names: list[str], path: Path) -> Iterator[tuple[str, str]]:
    flags = _cells(path)
    if len(flags) != len(names):
        raise UserError(f"{path} has {len(flags)} entries where {len(names)} are expected")
    return zip(names, flags, strict=True)
