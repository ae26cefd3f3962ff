import pytest
from threadpoolctl import threadpool_limits

from estimators.threads import one_blas_thread, thread_count, thread_map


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
