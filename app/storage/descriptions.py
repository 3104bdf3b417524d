"""Reading the versioned JSON file that describes a recording or a data set."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from duotrack.model.errors import UserError
from duotrack.model.messages import first_problem

Model = TypeVar("Model", bound=BaseModel)


class _Versioned(BaseModel):
    version: int


def read_versioned(path: Path, model: type[Model], newest: int) -> Model:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if _Versioned.model_validate_json(text).version > newest:
            raise UserError(f"{path.parent} was made by a newer duotrack. Update to open it.")
        return model.model_validate_json(text)
    except ValidationError as error:
        raise UserError(f"{path} is damaged: {': '.join(filter(None, first_problem(error)))}.") from None
