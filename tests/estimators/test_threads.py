import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController, threadpool_limits

from estimators.core import threads
from estimators.core.threads import one_blas_thread, thread_count, thread_map


@pytest.mark.parametrize("limit", [1, 2])
def test_results_come_in_order_and_blas_is_held_meanwhile(limit):
    with threadpool_limits(limit):
        assert list(thread_map(lambda k: (k, thread_count()), range(200))) == [(k, 1) for k in range(200)]
        assert thread_count() == limit


def test_items_run_at_the_same_time():
    meeting = threading.Barrier(2, timeout=60)  # which one thread alone would break
    with threadpool_limits(2):
        assert sorted(thread_map(lambda k: meeting.wait(), [0, 1])) == [0, 1]


def test_a_limit_of_one_thread_is_kept():
    with threadpool_limits(1):
        assert set(thread_map(lambda k: threading.get_ident(), range(9))) == {threading.get_ident()}


@pytest.fixture
def two_blas_threads():
    """A limit that no living thread owns, as at the start of a program."""
    before = thread_count()

    def limit(count):
        with ThreadPoolExecutor(1) as passing:
            passing.submit(threadpool_limits, count).result()

    limit(2)
    yield
    limit(before)


@pytest.mark.parametrize("first_to_leave", [0, 1])
def test_holds_that_overlap_on_two_threads_restore_the_limit(two_blas_threads, first_to_leave):
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        callers = [(one, one_blas_thread()), (other, one_blas_thread())]
        for thread, hold in callers:
            thread.submit(hold.__enter__).result()
            assert thread_count() == 1
        for thread, hold in (callers[first_to_leave], callers[1 - first_to_leave]):
            thread.submit(hold.__exit__, None, None, None).result()
        assert thread_count() == 2
        with threadpool_limits(1):  # neither thread has kept the limit for itself
            assert thread_count() == 1


def test_a_hold_does_not_bring_back_a_limit_that_has_ended(two_blas_threads):
    with ThreadPoolExecutor(1) as other:
        hold = one_blas_thread()
        with threadpool_limits(1):
            other.submit(hold.__enter__).result()
        other.submit(hold.__exit__, None, None, None).result()
    assert thread_count() == 2


def test_a_blas_that_cannot_be_seen_leaves_every_core_to_the_kernels(monkeypatch):
    monkeypatch.setattr(threads, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert thread_count() == 8
    meeting = threading.Barrier(8, timeout=60)
    assert sorted(thread_map(lambda k: meeting.wait(), range(8))) == list(range(8))
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert thread_count() == 3
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "1")
    assert thread_count() == 1


def test_an_error_reaches_the_caller_and_restores_the_limit():
    with threadpool_limits(2):
        before = thread_count()
        with pytest.raises(ZeroDivisionError):
            list(thread_map(lambda k: 1 / k, [2, 1, 0, 1]))
        assert thread_count() == before


def test_no_work_runs_on_after_an_early_exit():
    running = set()

    def work(k):
        running.add(k)
        time.sleep(0.01)
        running.remove(k)

    with threadpool_limits(2):
        results = thread_map(work, range(50))
        next(results)
        results.close()
    assert not running


def test_calls_may_nest():
    def inner(k):
        return list(thread_map(abs, [-k, k]))

    with threadpool_limits(2):
        assert list(thread_map(inner, range(9))) == [[k, k] for k in range(9)]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    def both():
        with threadpool_limits(2):
            assert list(thread_map(abs, [-1, -2, -3])) == [1, 2, 3]

    both()
    child = multiprocessing.get_context("fork").Process(target=both)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_loky_worker_uses_threads_and_exits():
    with ProcessPoolExecutor(1) as workers:
        assert workers.submit(lambda: list(thread_map(abs, [-1, -2]))).result(120) == [1, 2]


def test_a_library_with_a_single_threaded_blas_costs_no_thread():
    script = "import scs, threadpoolctl; from estimators.core.threads import thread_count as count\n"
    script += "with threadpoolctl.threadpool_limits(2): print(count())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2\n"
