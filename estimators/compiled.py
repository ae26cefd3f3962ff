"""Compilation of inner loops. Import this only from modules that are themselves loaded on first use."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, releasing the GIL and cached on disk wherever numba finds a writable folder."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # a read-only install with no writable home
            return numba.njit(nogil=True, **options)(function)

    return compile_lazily
