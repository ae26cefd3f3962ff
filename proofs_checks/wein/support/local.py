"""The evidence that the local methods which are run are the ones whose thresholds are claimed."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

import estimators as est
from verify.harness import Comparison, Evidence, close, exhaustive

from . import ascent
from .runs import same_direction

SIDE = 4  # so small that infinitely many replicas can be averaged by quadrature
DEVIATION = 2.5  # of the noise; any but 1
TOLERANCE = 1e-6  # well above the errors of a numerical derivative and of a search that has settled
SKEWED_PRIOR = est.FiniteLaw([0, 1, 3], [0.5, 0.3, 0.2])

# Short runs on a weak spike end where their path took them. Long runs on a strong one settle, and stop early.
WEAK, STRONG = 0.3, 3
RUNS: dict[str, tuple[Callable[..., ascent.Outcome], list[tuple[float, dict[str, Any]]]]] = {
    "power": (ascent.power, [(WEAK, {"restarts": 3, "steps": 4}), (STRONG, {"restarts": 2, "steps": 60})]),
    "gradient": (ascent.gradient, [(WEAK, {"restarts": 3, "steps": 7}), (STRONG, {"restarts": 1, "steps": 90})]),
    "replicated-gradient": (
        ascent.replicated_gradient,
        [(WEAK, {"replicas": None, "steps": 17}), (WEAK, {"replicas": 6, "steps": 17})],
    ),
    "langevin": (ascent.langevin, [(WEAK, {"temperature": 0.7, "step": 0.3, "steps": 22})]),
    "amp": (
        ascent.amp,
        [(WEAK, {"prior": "gaussian", "steps": 4}), (WEAK, {"prior": SKEWED_PRIOR, "steps": 4})],
    ),
}
CASES = [{"order": order, "draw": draw} for order in (2, 3, 4, 5) for draw in range(2)]


def follows_its_definition(order: int, draw: int, *, name: str, rng: np.random.Generator) -> Iterator[Comparison]:
    """On a fresh tensor at each draw, the method ends where its definition does, and reports the same diagnostics."""
    definition, runs = RUNS[name]
    for lam, options in runs:
        Y, _ = est.spiked_tensor(SIDE, order, lam, symmetric=True, rng=rng)
        found = est.recover(DEVIATION * Y, name, rng=deepcopy(rng), **options)
        vector, diagnostics = definition(DEVIATION * Y, rng, **options)
        yield same_direction(found.vector, vector, TOLERANCE)
        yield same_diagnostics(found.diagnostics, diagnostics)


def same_diagnostics(found: Mapping[str, Any], expected: Mapping[str, Any]) -> Comparison:
    """The method reports each of the expected numbers."""
    reported = [float(found[name]) for name in expected]
    return close(reported, [float(value) for value in expected.values()], TOLERANCE, scale=1)


def methods_follow_their_definitions(rng: np.random.Generator) -> Iterator[Evidence]:
    """Each local method, step for step."""
    for name in RUNS:
        check = partial(follows_its_definition, name=name, rng=rng)
        yield exhaustive(f"The method {name} follows its definition", CASES, check)
