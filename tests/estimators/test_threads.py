import multiprocessing
import subprocess
import sys
import time

import pytest
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from estimators.threads import one_blas_thread, side_by_side, thread_count, thread_map


@pytest.mark.parametrize("threads", [1, 2])
def test_results_come_in_order_and_blas_is_held_meanwhile(threads):
    with threadpool_limits(threads):
        before = thread_count()
        assert list(thread_map(lambda k: (k, thread_count()), range(200))) == [(k, 1) for k in range(200)]
        assert thread_count() == before


def test_holds_that_overlap_restore_the_limit():
    with threadpool_limits(2):
        before, first, second = thread_count(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert thread_count() == 1
        second.__exit__(None, None, None)
        assert thread_count() == before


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
        return side_by_side(abs, [-k, k])

    with threadpool_limits(2):
        assert list(thread_map(inner, range(9))) == [[k, k] for k in range(9)]
    assert side_by_side(inner, [1, 2]) == [[1, 1], [2, 2]]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    def both():
        with threadpool_limits(2):
            assert list(thread_map(abs, [-1, -2, -3])) == side_by_side(abs, [-1, -2]) + [3]

    both()
    child = multiprocessing.get_context("fork").Process(target=both)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_loky_worker_uses_threads_and_exits():
    with ProcessPoolExecutor(1) as workers:
        assert workers.submit(side_by_side, abs, [-1, -2]).result(120) == [1, 2]


def test_a_library_with_a_single_threaded_blas_costs_no_thread():
    script = "import scs, threadpoolctl; from estimators.threads import thread_count as count\n"
    script += "with threadpoolctl.threadpool_limits(2): print(count())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2\n"
