"""The runner that claims and sweeps share: seeds by name, and tasks on local processes or a Dask cluster."""

import hashlib
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import joblib
import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_TURN = threading.Lock()
_SCHEDULER_SECONDS = 10  # to wait for a scheduler's answer
_TASKS_PER_WORKER = 2  # handed over at a time, which is what the workers' queue holds
_QUEUE_SECONDS = 1  # to wait for them to reach it
_POLL_SECONDS = 0.001  # between looks at that queue
_SEED_BYTES = 16  # of a name's digest: the 128 bits that NumPy's SeedSequence pools
_KILLED_BY_SIGNAL = 128  # plus the signal's number is the exit status, as a shell reports it
_WATCH_SECONDS = 0.5  # between a worker's looks at its parent


def seeded(seed: int, *name: object) -> np.random.Generator:
    """A generator that depends on the seed and the task's name alone, so order and workers change nothing."""
    digest = hashlib.sha256("\0".join(map(str, name)).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:_SEED_BYTES])])


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    lost: Callable[[Task, str], Result],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `work(task)` for every task as it finishes, or `lost(task, why)` for one that kills its worker.

    Every task runs on one BLAS thread: that avoids oversubscription, and makes rounding the same for any `jobs`.
    Local workers end when the generator is exhausted or closed, or with this process.
    """
    if scheduler:
        return _on_cluster(work, tasks, lost, scheduler)
    jobs = min(jobs or joblib.cpu_count(), len(tasks))
    if jobs > 1:
        return _on_processes(work, tasks, lost, jobs)
    return (on_one_thread(work, task) for task in tasks)


def on_one_thread(work: Callable[[Task], Result], task: Task) -> Result:
    import scipy.linalg  # noqa: F401  (it brings its own BLAS, which must be loaded to be limited)

    with threadpool_limits(1):
        return work(task)


def _on_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], lost: Callable[[Task, str], Result], jobs: int
) -> Generator[Result, None, None]:
    while tasks:
        tasks, _ = yield from _until_a_death(work, tasks, jobs)
        # One death fails every unfinished task. The culprit was among the first of them, so try those alone.
        suspects, tasks = tasks[:jobs], tasks[jobs:]
        for task in suspects:
            unfinished, why = yield from _until_a_death(work, [task], 1)
            if unfinished:
                yield lost(task, why)


def _until_a_death(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int
) -> Generator[Result, None, tuple[list[Task], str]]:
    """Yield results from new workers. If one of them dies, return the unfinished tasks in order, and the cause."""
    unfinished, why = dict(enumerate(tasks)), ""
    waiting = enumerate(tasks)
    handed_over: dict[Future[Result], int] = {}
    with _sigterm_as_exit():
        pool = ProcessPoolExecutor(jobs, env=_ONE_THREAD, initializer=_serve, initargs=(os.getpid(),))
        try:
            while True:
                try:
                    with _children_deaf_to_ctrl_c():  # workers start inside `submit`
                        for number, task in islice(waiting, _TASKS_PER_WORKER * jobs - len(handed_over)):
                            handed_over[pool.submit(on_one_thread, work, task)] = number
                except BrokenExecutor as death:
                    why = str(death)
                if not handed_over:
                    break
                for future in wait(handed_over, return_when=FIRST_COMPLETED).done:
                    number = handed_over.pop(future)
                    if isinstance(future.exception(), BrokenExecutor):
                        why = str(future.exception())
                    else:
                        del unfinished[number]
                        yield future.result()
            pool.shutdown()
        except BaseException:
            _kill(pool, handed_over)
            raise
    return list(unfinished.values()), why.strip().partition("\n")[0]


def _kill(pool: ProcessPoolExecutor, futures: Collection[Future[Any]]) -> None:
    """End the workers now. In joblib 1.6 that prints a KeyError unless every task has reached their queue."""
    deadline = time.monotonic() + _QUEUE_SECONDS
    while time.monotonic() < deadline and not all(future.running() or future.done() for future in futures):
        time.sleep(_POLL_SECONDS)
    pool.shutdown(kill_workers=True)


@contextmanager
def _sigterm_as_exit() -> Iterator[None]:
    """Let SIGTERM unwind the stack, unless the program handles it already. By default it would skip all cleanup."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(_KILLED_BY_SIGNAL + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal sends Ctrl-C to the workers too. An inherited mask covers them even while they are starting."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # or it would start along with the first worker, and that clears the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """Set up a worker: it leaves Ctrl-C to its parent, and does not outlive a parent that is killed outright."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # there a process keeps its parent's number for good
        threading.Thread(target=end_with_parent, daemon=True).start()


def _on_cluster(
    work: Callable[[Task], Result], tasks: Sequence[Task], lost: Callable[[Task, str], Result], address: str
) -> Generator[Result, None, None]:
    with _client(address) as client:
        # Dask blames a death on every task that the worker had been given. Only one that kills when alone is lost.
        suspects = yield from _submitted(client, work, tasks)
        for suspect, _ in suspects:
            for task, why in (yield from _submitted(client, work, [suspect])):
                yield lost(task, why)


def _submitted(
    client: Any, work: Callable[[Task], Result], tasks: Sequence[Task]
) -> Generator[Result, None, list[tuple[Task, str]]]:
    """Yield results from a cluster. Return the tasks that Dask gave up because workers died, each with the cause."""
    from distributed import KilledWorker, as_completed

    futures = {client.submit(_in_turn, work, task, pure=False): task for task in tasks}
    given_up = []
    for future, _ in as_completed(futures, loop=client.loop, with_results=True, raise_errors=False):
        try:
            yield future.result()
        except KilledWorker as death:
            given_up.append((futures[future], str(death)))
    return given_up


@contextmanager
def _client(address: str) -> Iterator[Any]:
    """A connection to a Dask scheduler. Its loss, which Dask reports in many ways, becomes one error."""
    try:
        import distributed
    except ImportError:
        raise ValueError("--scheduler needs Dask: install spikecheck with its 'cluster' extra") from None
    with _no_logging():
        try:
            client = distributed.Client(address, timeout=_SCHEDULER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ValueError(f"no Dask scheduler answers at {address}: {error}") from None
        try:
            yield client
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | distributed.comm.CommClosedError):
                raise
            raise ConnectionError(
                f"the Dask scheduler at {address} went away or canceled the work: run the command again once it is back"
            ) from None
        finally:
            with suppress(OSError, CancelledError):
                client.close()


@contextmanager
def _no_logging() -> Iterator[None]:
    """Dask, Tornado and asyncio each log a traceback for every call that a lost connection cuts short."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(before)


def _in_turn(work: Callable[[Task], Result], task: Task) -> Result:
    """Thread limits belong to the whole process, so a worker with several threads still takes one task at a time."""
    with _TURN:
        return on_one_thread(work, task)
