"""One task of a sweep: a method on a trial, as a row of the journal."""

import time

import estimators as est
from verify.trials import Ensemble, Trial

from .grid import Instance, Method
from .journal import Row

Task = tuple[Method, Instance]


def run_trial(task: Task) -> Row:
    method, instance = task
    try:
        trial = _trial(instance)
        Y, x = trial.draw()
        start = time.perf_counter()
        estimate = est.recover(Y, method.name, rng=trial.rng_for(method.label), **method.options)
        return row(task, overlap=est.overlap(estimate, x), seconds=round(time.perf_counter() - start, 6))
    except Exception as error:  # one refusal or crash must not cost the rest of the sweep
        return row(task, str(error) if isinstance(error, ValueError) else repr(error))


def _trial(instance: Instance) -> Trial:
    """A trial is named by its place in the grid. Stored sweeps resume by that name, so it may never change."""
    ensemble = Ensemble(
        n=instance.n, snr=instance.snr, order=instance.order, noise=instance.noise, prior=instance.prior
    )
    return Trial(ensemble, instance.seed, name=tuple(instance))


def row(task: Task, error: str = "", *, overlap: float | None = None, seconds: float | None = None) -> Row:
    method, instance = task
    return {"method": method.label, **instance._asdict(), "overlap": overlap, "seconds": seconds, "error": error}
