"""Compilation of inner loops. Import this only from modules that are themselves loaded on first use."""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from inspect import getsource
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

# `from .module import names`, at the top level. Parsing the modules would add a tenth of a second to an import.
_RELATIVE_IMPORT = re.compile(r"^from (\.\S*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, releasing the GIL and cached on disk wherever numba finds a writable folder."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError, OSError):  # a read-only install with no writable home, or one without sources
            compiled._cache = _KernelCache(function)  # what cache=True does, with a cache of our own
        return compiled

    return compile_lazily


class _KernelCache(FunctionCache):
    """numba's cache, changed so that it can only ever cost time.

    A kernel holds the code of its callees and the values of its constants, while numba watches only the kernel's own
    file. So the cache's files are named after all the source that went into them.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        fingerprint = _fingerprint(function.__module__)
        self._cache_file = IndexDataCacheFile(self.cache_path, f"{self._impl.filename_base}.{fingerprint}", fingerprint)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk, or a folder that has become read-only
            super().save_overload(sig, data)


@cache
def _fingerprint(module: str) -> str:
    """A digest of a module's source, and of all that it takes from its own package, directly or not."""
    reached = [module]
    for name in reached:  # which grows meanwhile
        reached += [other for other in _relative_imports(name) if other not in reached]
    sources = [getsource(sys.modules[name]) for name in reached]
    return hashlib.sha256(repr((numba.__version__, sources)).encode()).hexdigest()[:16]


@cache
def _relative_imports(name: str) -> list[str]:
    """The modules that the relative imports at the top of a loaded module name."""
    module, names = sys.modules[name], []
    for relative, imported in _RELATIVE_IMPORT.findall(getsource(module)):
        origin = resolve_name(relative, module.__package__)
        for word in re.findall(r"\w+", imported):
            submodule = f"{origin}.{word}"
            names.append(submodule if submodule in sys.modules else origin)
    return [name for name in dict.fromkeys(names) if name in sys.modules]
