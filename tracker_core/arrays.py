"""Array type names, and the one way that inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

f32 = np.float32
Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Vector = NDArray[np.float64]
Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in fast-math but the promise of no NaN, which marks missing data here.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder can be written: compile in each run.
        compiled.enable_caching()
    return cast(Function, compiled)


@kernel
def solve_in_place(system: Vector) -> None:
    """Gauss-Jordan on positive definite normal equations. The last column is the right-hand side, then the answer."""
    count = len(system)
    for pivot in range(count):
        for column in range(count, pivot - 1, -1):
            system[pivot, column] /= system[pivot, pivot]
        for row in range(count):
            for column in range(count, pivot - 1 if row != pivot else count, -1):
                system[row, column] -= system[row, pivot] * system[pivot, column]


@kernel
def vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples is highest, from the middle one."""
    return min(max(0.5 * (after - before) / max(2 * peak - before - after, 1e-9), -0.5), 0.5)
