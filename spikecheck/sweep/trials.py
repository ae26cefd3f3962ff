"""One task of a sweep: draw an instance and run a method on it."""

import time

import estimators as est
from verify.parallel import seeded

from .grid import Instance, Method
from .journal import Row

Task = tuple[Method, Instance]


def run_trial(task: Task) -> Row:
    method, (noise, prior, order, n, snr, _, seed) = task
    try:
        # The seed of the input leaves the method out, so that methods are compared on the same instances.
        T, x = est.spiked_tensor(n, order, snr * n ** (-order / 4), noise, prior, order == 2, seeded(seed, *task[1]))
        start = time.perf_counter()
        estimate = est.recover(T, method.name, seeded(seed, method.label, *task[1]), **method.options)
        return row(task, overlap=est.overlap(estimate.vector, x), seconds=round(time.perf_counter() - start, 6))
    except Exception as error:  # one refusal or crash must not cost the rest of the sweep
        return row(task, str(error) if isinstance(error, ValueError) else repr(error))


def row(task: Task, error: str = "", *, overlap: float | None = None, seconds: float | None = None) -> Row:
    return {"method": task[0].label, **task[1]._asdict(), "overlap": overlap, "seconds": seconds, "error": error}
