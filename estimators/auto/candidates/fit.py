"""Fits for a spike that dwarfs the noise, where the diagonal, gaps and offset are what limits an eigenvector."""

from dataclasses import dataclass
from functools import reduce
from math import exp, sqrt
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.special import gammaln

from ...core.inputs import Array
from ...data.entries import Entries, pair_at

_PATIENCE = 10  # steps that together must gain as much as the noise of one entry
_VARIED = 1e-3  # a factor that varies less than this fits any small noise on a large constant to rounding


@dataclass(frozen=True, eq=False)
class Fit:
    """The entries seen are close to `offset + strength * v v'`, for the unit vector v."""

    vector: Array
    strength: float
    offset: float
    unexplained: float  # the share of their mean square

    @property
    def centered_share(self) -> float:
        """Of the vector's squared norm, apart from its mean."""
        return 1 - len(self.vector) * float(self.vector.mean()) ** 2


def least_squares(entries: Entries, start: Array, sign: int, center: bool) -> Fit:
    """The best fit of a spike with this sign, and with `center` of a constant, by descent from `start`."""
    from scipy.optimize import minimize  # slow to import, and few inputs come here
    from scipy.spatial.distance import squareform

    n, count = len(start), 2 * entries.count
    Y = squareform(entries.values, checks=False)
    unseen = np.flatnonzero(~entries.seen)
    gaps = coo_array((np.ones(len(unseen)), tuple(pair_at(unseen, n))), shape=(n, n)).tocsr()
    gaps = gaps + gaps.T
    norm = sqrt(count)

    def over_seen(v: Array) -> Array:
        return v.sum() - v - (gaps @ v if len(unseen) else 0)

    def loss(x: Array) -> tuple[float, Array]:
        """|Y / norm - offset - sign x x'|^2 over the entries seen, at the best offset; and its gradient."""
        pull, squares, sums = sign * (Y @ x) / norm, over_seen(x * x), over_seen(x)
        mean = x @ sums / count if center else 0.0
        return 1 - 2 * x @ pull + x * x @ squares - count * mean**2, 4 * (x * squares - pull - mean * sums)

    start = start / np.linalg.norm(start)
    lost = start @ over_seen(start) if center else 0.0
    size = abs(start @ Y @ start) / norm / max(start**2 @ over_seen(start**2) - lost**2 / count, 1e-6)
    options = {"maxiter": 300, "ftol": 1e-16, "gtol": 1e-10}
    losses: list[float] = []

    def stop_if_stalled(intermediate_result: Any) -> None:
        """A vector that mimics row effects gains ever less, without end."""
        losses.append(intermediate_result.fun)
        if len(losses) > _PATIENCE and losses[-1 - _PATIENCE] - losses[-1] < losses[-1] / count:
            raise StopIteration

    first = start * sqrt(max(size, 1e-3))
    best = minimize(loss, first, jac=True, method="L-BFGS-B", options=options, callback=stop_if_stalled)
    x, square = best.x, float(best.x @ best.x)
    offset = -sign * norm * float(x @ over_seen(x)) / count if center else 0.0
    return Fit(x / sqrt(square) if square else start, sign * norm * square, offset, max(float(best.fun), 0.0))


def exact_factor(Y: Array) -> tuple[Array, int] | None:
    """(x, sign) if Y, diagonal included, is a multiple of x^(p) to rounding, and is not constant.

    >>> exact_factor(-np.outer([1.0, 2.0], [1.0, 2.0]))
    (array([0.5, 1. ]), -1)
    """
    k = int(np.abs(Y[(np.arange(len(Y)),) * Y.ndim]).argmax())
    fiber = Y[(k,) * (Y.ndim - 1)]
    if not fiber[k] or np.abs(fiber).max() / 2 > abs(fiber[k]):
        return None
    x = fiber / fiber[k]
    if np.ptp(x) < _VARIED:
        return None
    face = reduce(np.multiply.outer, [x] * (Y.ndim - 1)) * fiber[k]
    if not all(np.allclose(part, face * a, rtol=1e-9, atol=0) for part, a in zip(Y, x, strict=True)):
        return None
    return x, int(np.sign(fiber[k]))


def coincidence(values: Array, vector: Array) -> float:
    """The chance that noise with these values has an exact fit like the vector's.

    Values that all differ have one with probability 0. Tied ones, such as coin flips or counts, have one in as many
    of their arrangements as the vector's coordinates have.

    >>> round(coincidence(np.array([1.0, 1, -1, -1, -1, -1]), np.array([1.0, 1, -1, -1])), 2)
    0.4
    """
    if len(np.unique(np.abs(values))) == len(values):
        return 0.0
    coordinates = np.round(vector / np.abs(vector).max(), 3)
    return exp(min(log_arrangements(coordinates) - log_arrangements(values), 0))


def log_arrangements(values: Array) -> float:
    repeats = np.unique(values, return_counts=True)[1]
    return float(gammaln(len(values) + 1) - gammaln(repeats + 1).sum())
