"""Threads for compiled loops, as many as the BLAS library is allowed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that compiled loops call, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from .inputs import Array

Item = TypeVar("Item")
Result = TypeVar("Result")
_lock = Lock()
_holds: list[Any] = []


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """The BLAS thread limit in force."""
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread: once woken, its threads spin and take the cores from compiled loops.

    The limit belongs to the process, so when callers on several threads overlap, the last to leave restores it.
    """
    with _lock:
        _holds.append(_holds[0] if _holds else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            hold = _holds.pop()
            if not _holds:
                hold.restore_original_limits()


def thread_map(function: Callable[[Item], Result], items: Iterable[Item], most: int = 64) -> Iterator[Result]:
    """`map` on at most `most` threads, in order, with BLAS held to one thread meanwhile and few results waiting."""
    items = iter(items)
    head = list(islice(items, most))
    workers = min(len(head), thread_count()) if len(head) > 1 else 1
    if workers <= 1:
        yield from map(function, chain(head, items))
        return
    with one_blas_thread(), ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Result]] = deque()
        for item in chain(head, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def read_only(array: Array) -> Array:
    """A contiguous view that cannot be written. Kernels read through one, so that each is compiled only once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
