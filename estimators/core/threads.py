"""Threads for compiled loops, as many as the BLAS library is allowed."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from itertools import chain, islice
from threading import Lock, local
from typing import TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that compiled loops call, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from .inputs import Array

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 64  # in one `thread_map`, which reads that many items ahead
_LIMIT_VARIABLES = ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS")  # Accelerate's own, then the customary one
_lock = Lock()
_thread = local()  # `pooled` is set on the threads of a pool, which would wait forever for work queued behind their own


@lru_cache(maxsize=4)
def _pool(workers: int) -> ThreadPoolExecutor:
    """Threads outlive a call, since a product can be too short to repay starting them."""
    return ThreadPoolExecutor(workers, initializer=setattr, initargs=(_thread, "pooled", True))


if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads, so none may hold the lock
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
    os.register_at_fork(after_in_child=_pool.cache_clear)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _blas_threads() -> int | None:
    """The BLAS thread limit in force, or None if threadpoolctl sees no BLAS, as with Apple's Accelerate.

    SCS brings a BLAS that was built without threads, and that is no limit.
    """
    threaded = [blas for blas in _blas().lib_controllers if getattr(blas, "threading_layer", None) != "disabled"]
    return max((blas.num_threads for blas in threaded), default=None)


def thread_count() -> int:
    """The threads that a loop may use: as many as BLAS may, or else as the environment says, or else every core."""
    if threads := _blas_threads():
        return threads
    for variable in _LIMIT_VARIABLES:
        limit = os.environ.get(variable, "")
        if limit.isdecimal() and int(limit) > 0:
            return int(limit)
    return os.cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread: once woken, its threads spin and take the cores from compiled loops.

    The limit belongs to the process, and threadpoolctl lets only the thread that set it change it again. So the caller
    that lowers the limit is the one that restores it, and a caller that overlaps with it changes nothing.
    """
    hold = ExitStack()
    try:
        with _lock:
            if _blas_threads() not in (None, 1):
                hold.enter_context(_blas().limit(limits=1))
                if _blas_threads() != 1:  # the limit is another thread's, so there will be nothing to restore
                    hold.close()
        yield
    finally:
        with _lock:
            hold.close()


def thread_map(function: Callable[[Item], Result], items: Iterable[Item], most: int = MOST_THREADS) -> Iterator[Result]:
    """`map` on at most `most` threads, in order, with BLAS held to one thread meanwhile and few results waiting."""
    items = iter(items)
    head = list(islice(items, most))
    workers = min(len(head), thread_count()) if len(head) > 1 else 1
    if workers <= 1 or hasattr(_thread, "pooled"):
        yield from map(function, chain(head, items))
        return
    pool = _pool(workers)
    pending: deque[Future[Result]] = deque()
    with one_blas_thread():
        try:
            for item in chain(head, items):
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:  # after an error or an early exit, no work runs on
            wait([future for future in pending if not future.cancel()])


def read_only(array: Array) -> Array:
    """A contiguous view that cannot be written. Kernels read through one, so that each is compiled only once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
