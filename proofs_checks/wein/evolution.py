"""The evidence that AMP's threshold rests on: state evolution predicts the algorithm, and stalls at that strength."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

import estimators as est
from verify.harness import close, control, exhaustive, grid, mean_above, mean_below

from .support.thresholds import amp_threshold, state_evolution

_TENSORS = 140
_LEAST_SIDE = 16


def amp_follows_state_evolution(rng: np.random.Generator, n: int, trials: int) -> Iterator[object]:
    """`trials` matrices of a fixed size, then tensors of order 3 and side n."""
    if n < _LEAST_SIDE:
        raise ValueError(f"state evolution is asymptotic, so the tensors need a side of at least {_LEAST_SIDE}")

    def stalls(n: int, order: int) -> object:
        return close(n * state_evolution(n, order, float(amp_threshold(n, order)), 1 / n, 1), 1)

    title = "At AMP's threshold, a random start is a fixed point of state evolution"
    yield exhaustive(title, grid(n=[10, 1000, 10**6], order=[2, 3, 4, 5]), stalls)

    def amp(snr: float, steps: int) -> Iterator[est.Recovery]:
        for _ in range(trials):
            Y, _ = est.spiked_matrix(400, snr, prior=np.ones(400), rng=rng)
            yield est.recover(Y, "amp", start=np.arange(400) < 40, steps=steps)

    found = np.array([est.overlap(v, np.ones(400)) for v in amp(2, 3)])
    one, three = (abs(found - state_evolution(400, 2, 0.1, 0.1, steps)) < 0.12 for steps in (1, 3))
    yield mean_above("Three steps of AMP end within 0.12 of state evolution (n = 400, p = 2)", three, 0.5)
    yield control(mean_above("They end within 0.12 of its first step", one, 0.5))
    weak = np.array([v.diagnostics["field_strength"] < 1 for v in amp(0, 6)])
    yield mean_above("On pure noise the Onsager term keeps AMP's field weak", weak, 0.5)

    # From order 3 on, the factor (p - 1)! and the power p - 1 of the overlap matter.
    x, start, lam = np.ones(n), np.arange(n) < 0.4 * n, 3.6 / n
    tensors = (est.spiked_tensor(n, 3, lam, prior=x, symmetric=True, rng=rng)[0] for _ in range(_TENSORS))
    found = np.array([est.overlap(est.recover(T, "amp", start=start, steps=2), x) for T in tensors])
    predicted, first = state_evolution(n, 3, lam, start.mean(), 2), float(start.mean())
    title = f"Two steps of AMP (n = {n}, p = 3) end on average less than 0.1"
    yield mean_above(f"{title} below state evolution", found, predicted - 0.1)
    yield mean_below(f"{title} above it", found, predicted + 0.1)
    wrong = {
        "State evolution without the (p − 1)!": state_evolution(n, 3, lam * sqrt(2), first, 2),
        "State evolution that is linear in the overlap": state_evolution(n, 2, lam * sqrt(n / 2), first, 2),
    }
    for variant, overlap in wrong.items():
        yield control(mean_above(variant, found, overlap - 0.1))
