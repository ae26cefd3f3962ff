"""The best polynomial of a given degree, from cold caches."""

from collections.abc import Callable, Iterator
from functools import partial

from sympy import sqrt, symbols

import estimators as est
import verify

from .measure import Row
from .symbolic import cold

LARGE = 10**6


def rows() -> Iterator[Row]:
    lam, rho, p = symbols("lam rho p")
    clique = est.PlantedSubgraph(rho, p), est.ErdosRenyi(p)
    sparse = est.Spiked(lam, prior={0: 1 - rho, 1 / sqrt(rho): rho / 2, -1 / sqrt(rho): rho / 2}), est.Spiked(0)
    jobs: list[tuple[str, Callable[[], object], float]] = [
        ("advantage of planted clique, degree 10, symbolic", partial(verify.advantage, *clique, 10), 10),
        ("advantage of sparse PCA, degree 8, symbolic", partial(verify.advantage, *sparse, 8), 10),
    ]
    models = {
        "Bernoulli spike": est.Spiked(0.01, prior={0: 0.9, 1: 0.1}),
        "two blocks": est.BlockModel([[0.03, 0.01], [0.01, 0.02]], weights=[0.4, 0.6]),
    }
    for name, model in models.items():
        estimator = partial(verify.best_estimator, model, n=LARGE)
        jobs.append((f"best estimator, {name}, degree 4", partial(estimator, 4), 30))
        jobs.append((f"best estimator, {name}, trees of 6 edges", partial(estimator, 6, basis="trees"), 30))
    for job, call, most in jobs:
        yield Row(job, cold(call), "s", at_most=most)
