"""The annotations that go with a track log: one JSON object on each line, appended as it happens."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from duotrack.model.annotations import Annotation, Annotations, Plan, Restored, targets_of
from duotrack.model.errors import UserError
from duotrack.model.likeness import Likeness
from duotrack.model.messages import first_problem

VERSION = 1


@dataclass(frozen=True)
class Footage:
    """What the annotations were made on."""

    likenesses: Mapping[str, Likeness] = field(default_factory=dict)  # By camera, for files.
    first_frame: int = 0  # In a recording: the live frame that is its frame 0.
    version: int = VERSION
    kind: Literal["footage"] = "footage"


@cache
def _lines() -> TypeAdapter[Footage | Annotation]:
    return TypeAdapter(Annotated[Footage | Annotation, Field(discriminator="kind")])


def annotations_of(log: Path) -> Path:
    return log.with_name(f"{log.stem}.annotations.jsonl")


def write_annotations(log: Path, *lines: Footage | Annotation, anew: bool = False) -> None:
    with annotations_of(log).open("wb" if anew else "ab") as file:
        file.writelines(to_json(line) + b"\n" for line in lines)


def read_annotations(log: Path) -> tuple[Footage, Annotations, set[int]]:
    """With the numbers of the targets that were taken away. A log from the first release has none of the three."""
    footage, annotations, seen = Footage(), Annotations(), set[int]()
    if not (path := annotations_of(log)).is_file():
        return footage, annotations, seen
    ended: dict[int, Plan] = {}  # Set aside, so that each of a night's lines need not go over thousands of them.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(file, 1):
            try:
                line = _lines().validate_json(text)
            except ValidationError as error:
                if not (text.strip() and text.endswith("\n")):  # A crash may have cut the last one short.
                    continue
                problem = ": ".join(filter(None, first_problem(error)))
                raise UserError(f"{path}, line {number}, is damaged: {problem}.") from None
            if not isinstance(line, Footage):
                back = {number: ended.pop(number) for number in targets_of(line) if number in ended}
                annotations = annotations.after(Restored(back)).after(line)
                seen.update(annotations.plans)
                over = {number: plan for number, plan in annotations.plans.items() if plan.end is not None}
                annotations = annotations.after(Restored(dict.fromkeys(over)))
                ended |= over
            elif (footage := line).version > VERSION:
                raise UserError(f"{path} was made by a newer duotrack. Update to open it.")
    annotations = annotations.after(Restored(ended))
    return footage, annotations, seen - annotations.plans.keys()
