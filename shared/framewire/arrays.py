"""Names for the array types in use, and the one way that inner loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Codes = NDArray[np.int8]
Floats = NDArray[np.float32]
Seconds = NDArray[np.float64]
Flags = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    """Compile with numba, once per install. No fastmath: its rounding differs even between fresh and cached code."""
    from framewire.machine_code import cached_jit  # a stage that compiles nothing is spared numba

    return cast(_Function, cached_jit(function))
