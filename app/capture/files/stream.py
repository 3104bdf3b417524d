"""The interface of a source that can be read in any order."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import NDArray

from duotrack.model.errors import UserError
from duotrack.model.frames import Image


class DamagedFrameError(UserError):
    """One frame cannot be read, though its neighbours may be."""


class Stream(ABC):
    times: NDArray[np.float64]  # Seconds, ascending, one per frame.

    @abstractmethod
    def read(self, index: int) -> Image:
        """Decode one frame, or raise `DamagedFrameError`."""

    def kelvin_per_count(self, index: int) -> float | None:
        return None

    def close(self) -> None:  # noqa: B027 (most streams hold nothing open)
        pass

    def twin(self) -> Self:
        """The same frames, through a decoder of its own where it has one."""
        return self
