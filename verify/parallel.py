"""The runner that claims and sweeps share: seeds by name, and tasks on local processes or a Dask cluster."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from typing import Any, TypeVar

import joblib
import numpy as np
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_TURN = threading.Lock()


def seeded(seed: int, *name: object) -> np.random.Generator:
    """A generator that depends on the seed and the task's name alone, so order and workers change nothing."""
    digest = hashlib.sha256("\0".join(map(str, name)).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:16])])


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    lost: Callable[[Task, str], Result],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Yield `work(task)` for every task as it finishes, or `lost(task, why)` for one that kills its worker.

    Every task runs on one BLAS thread: that avoids oversubscription, and makes rounding the same for any `jobs`.
    """
    if scheduler:
        return _on_cluster(work, tasks, lost, scheduler)
    jobs = min(jobs or joblib.cpu_count(), len(tasks))
    return _on_processes(work, tasks, lost, jobs) if jobs > 1 else (on_one_thread(work, task) for task in tasks)


def on_one_thread(work: Callable[[Task], Result], task: Task) -> Result:
    import scipy.linalg  # noqa: F401  (it brings its own BLAS, which must be loaded to be limited)

    with threadpool_limits(1):
        return work(task)


def _on_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], lost: Callable[[Task, str], Result], jobs: int
) -> Iterator[Result]:
    pool = get_reusable_executor(jobs, env=_ONE_THREAD)
    futures = {pool.submit(on_one_thread, work, task): task for task in tasks}
    broken = []
    try:
        for future in as_completed(futures):
            try:
                yield future.result()
            except BrokenExecutor as error:
                broken.append((futures[future], str(error).strip().splitlines()[0]))
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    if len(tasks) == 1 and broken:
        yield lost(*broken[0])
    elif broken:
        # One death fails every unfinished task. The culprit was among the first of them, so try those alone.
        unfinished = {id(task) for task, _ in broken}
        again = [task for task in tasks if id(task) in unfinished]
        for group in [*([task] for task in again[:jobs]), again[jobs:]]:
            yield from _on_processes(work, group, lost, jobs)


def _on_cluster(
    work: Callable[[Task], Result], tasks: Sequence[Task], lost: Callable[[Task, str], Result], address: str
) -> Iterator[Result]:
    try:
        import distributed
    except ImportError:
        raise ValueError("--scheduler needs Dask: install spikecheck with its 'cluster' extra") from None
    try:
        client: Any = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = {client.submit(_in_turn, work, task, pure=False): task for task in tasks}
        for future, _ in distributed.as_completed(futures, loop=client.loop, with_results=True, raise_errors=False):
            try:
                yield future.result()
            except distributed.KilledWorker as error:
                yield lost(futures[future], str(error))


def _in_turn(work: Callable[[Task], Result], task: Task) -> Result:
    """Thread limits belong to the whole process, so a worker with several threads still takes one task at a time."""
    with _TURN:
        return on_one_thread(work, task)
