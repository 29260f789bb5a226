"""numba's cache of compiled functions, read without the time and memory that loading its compiler takes."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Code that is already compiled needs only numba's allocator. A miss makes numba load the rest."""
        rtsys.initialize(target_context)
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(sig, target_context)
        if found is None:
            _explain_wait()
        return found


@cache
def _explain_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("framewire: compiling its inner loops, once for this install; it takes about a minute", file=sys.stderr)


def cached_jit(function: Callable[..., object]) -> Any:
    dispatcher = numba.njit(function)
    dispatcher._cache = _Cache(function)
    return dispatcher
