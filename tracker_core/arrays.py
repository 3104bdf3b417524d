"""Array type names, and the one way that inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

f32 = np.float32
Floats = NDArray[np.float32]
Vector = NDArray[np.float64]
Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in fast-math but the promise of no NaN, which marks missing data here.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))
