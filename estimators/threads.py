"""Threads for compiled loops, as many as the BLAS library is allowed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that compiled loops call, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from .inputs import Array

Item, Result = TypeVar("Item"), TypeVar("Result")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """The BLAS thread limit in force."""
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def one_blas_thread() -> Any:
    """A context for small BLAS calls between threaded kernels: once woken, BLAS threads spin and hold the cores."""
    return _blas().limit(limits=1)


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
