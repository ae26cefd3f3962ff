"""A task that kills its worker costs no other task."""

import os
from concurrent.futures import BrokenExecutor

import pytest

from verify import parallel
from verify.parallel import run_tasks


def outcomes(tasks, fatal, **where):
    def square(k):  # local, so that workers need not import this file
        if k in fatal:
            os._exit(1)
        return k, k * k

    results = list(run_tasks(square, range(tasks), lost=lambda k, why: (k, "lost" if why else "no cause"), **where))
    return sorted(results)


def expected(tasks, fatal):
    return [(k, "lost" if k in fatal else k * k) for k in range(tasks)]


def test_a_crash_in_a_local_worker_loses_only_its_task():
    assert outcomes(40, {0, 17}, jobs=2) == expected(40, {0, 17})


def test_a_pool_that_breaks_while_tasks_are_handed_over_loses_none(monkeypatch):
    class Breaking(parallel.ProcessPoolExecutor):
        def submit(self, *call):
            if call[-1] == 3 and not broken:
                broken.append(self)
            if self in broken:
                raise BrokenExecutor("a worker died")
            return super().submit(*call)

    broken = []
    monkeypatch.setattr(parallel, "ProcessPoolExecutor", Breaking)
    assert outcomes(8, set(), jobs=2) == expected(8, set())
    assert broken


def test_a_crash_on_a_cluster_loses_only_its_task():
    distributed = pytest.importorskip("distributed")
    import dask

    options = {"n_workers": 1, "threads_per_worker": 4, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(scheduler_port=0, **options) as cluster,
    ):
        assert outcomes(8, {2}, scheduler=cluster.scheduler_address) == expected(8, {2})
        with pytest.raises(ZeroDivisionError):  # an error in the work is no lost scheduler
            list(run_tasks(lambda k: 1 / k, [0], lost=None, scheduler=cluster.scheduler_address))
