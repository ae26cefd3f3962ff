"""Message passing on a sparse matrix plus a matrix of rank one, in time proportional to the nonzeros.

Stored entries carry explicit messages. Across any other entry L = c u_i u_j, the message from i to j is the
alternating series z_i(t) - L z_j(t - 1) + L^2 z_i(t - 2) - ... in the earlier sums z, and it can be added up over all
i at once, since every entrywise power of L has rank one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse

from ..core.compiled import kernel
from ..core.inputs import Array
from ..core.limits import afford
from ..data.rank_one import SparsePlusRankOne
from .dense import without

_DWARFS = 1e5  # an entry this many times a typical row would cost the series five of its digits
_NEGLIGIBLE = 2.0**-80  # of a typical sum, whose own rounding is 2^-53
_SAMPLE_STEP = 7  # every so many sums show the size of a typical one
_MESSAGE_BYTES = 64  # for a stored entry: its two ends, two values and four messages

_GRAPHS: "WeakKeyDictionary[SparsePlusRankOne, MessageGraph]" = WeakKeyDictionary()


def message_graph(Y: SparsePlusRankOne) -> "MessageGraph":
    """It is made once for each matrix."""
    if Y not in _GRAPHS:
        _GRAPHS[Y] = _message_graph(Y)
    return _GRAPHS[Y]


def _message_graph(Y: SparsePlusRankOne) -> "MessageGraph":
    """The entries that carry explicit messages: those of the sparse part, and the whole of any heavy row."""
    S, n = Y.sparse.astype(float), Y.shape[0]
    u, sign = Y.direction.astype(float) * np.sqrt(abs(float(Y.weight))), np.sign(float(Y.weight))
    heavy = _heavy_rows(S, u)
    entries = S.nnz + 2 * n * len(heavy)
    afford(f"passing {entries:,} messages", memory=_MESSAGE_BYTES * entries, instead="cap the largest entries")
    if len(heavy):  # move their rows and columns of L into S
        pick = scipy.sparse.csr_array((np.ones(len(heavy)), (heavy, np.arange(len(heavy)))), (n, len(heavy)))
        light = u.copy()
        light[heavy] = 0
        half = pick @ scipy.sparse.csr_array(sign * np.outer(u[heavy], (u + light) / 2))
        S, u = S + half + half.T, light
    upper = scipy.sparse.triu(S, 1, format="coo")
    i, j = upper.coords
    low_rank = sign * u[i] * u[j]
    ends = np.stack([i, j], axis=1)
    return MessageGraph(ends, values=upper.data + low_rank, low_rank=low_rank, u=u, sign=sign)


def _heavy_rows(S: Any, u: Array) -> Array:
    """The rows to store in full because the series would cancel there: L outweighs a typical row, or S dwarfs it."""
    if not u.any():
        return np.flatnonzero(u)
    largest, low = abs(S).max(axis=1).toarray(), u * u
    sizes = largest + np.abs(u) * np.median(np.abs(u)) * np.sqrt(len(u))
    typical = np.median(sizes[sizes > 0]) if sizes.any() else 0.0
    outweighs = low > typical
    is_dwarfed = (largest > _DWARFS * typical) & (low > 0)
    return np.flatnonzero(outweighs | is_dwarfed)


@dataclass(frozen=True, eq=False)
class MessageGraph:
    """A `SparsePlusRankOne` as message passing reads it: stored entries, and L = sign * u u' everywhere else."""

    ends: Array  # (i, j) with i < j, for each stored entry
    values: Array  # of the whole matrix there
    low_rank: Array  # of L = sign * u u' there
    u: Array
    sign: float


class SparseMessages:
    """The walks on Y that start with weights v."""

    def __init__(self, Y: SparsePlusRankOne, v: Array) -> None:
        self.graph = message_graph(Y)
        # For each stored entry and direction: the weight of the walks that end there, and what the series has there.
        self.W = np.zeros((len(self.graph.ends), 2, 2))
        self.sums = np.stack([np.zeros(len(v)), v], axis=1)
        self.size = np.abs(self.graph.u).max() or 1.0
        self.history = [(1.0, v)]  # the latest first: the series' coefficient, and the sums

    def advance(self, first: float, second: float) -> Iterator[Array]:
        """Take two steps, with Y multiplied by `first` and then by `second`; yield the sums by end vertex."""
        return map(self._step, (first, second))

    def _step(self, gain: float) -> Array:
        graph = self.graph
        u = graph.u / self.size
        sums = np.zeros_like(self.sums)
        # The stored entries, each less what the series will give it; then the series, across every pair.
        _pass(graph.ends, graph.values, graph.low_rank, self.W, old=self.sums, new=sums, gain=gain)
        terms = [(c * gain * graph.sign * self.size**2, z) for c, z in self.history]
        power = np.ones(len(u))
        for k, (c, z) in enumerate(terms):
            power = power * u
            if k % 2:
                sums[:, 1] -= c * z * power * (power.sum() - power)
            else:
                sums[:, 1] += c * power * (power @ z - power * z)
        self.sums = sums
        total = sums.sum(axis=1)
        # A term far below the rounding of every sum stays there, and dropping it keeps the cost of a step bounded.
        floor = _NEGLIGIBLE * np.median(np.abs(total[::_SAMPLE_STEP]))
        while terms and abs(terms[-1][0]) * np.abs(terms[-1][1]).sum() <= floor:
            terms.pop()
        self.history = [(1.0, total), *terms]
        return total


@kernel()
def _pass(ends: Array, values: Array, low_rank: Array, W: Array, old: Array, new: Array, gain: float) -> None:
    """One step across each stored entry, both ways. A row of `old` or `new` is a sum's largest term and its rest."""
    for e in range(len(ends)):
        into_i, into_j = (W[e, 0, 0], W[e, 0, 1]), (W[e, 1, 0], W[e, 1, 1])
        for side, (back, series_back) in enumerate((into_j, into_i)):
            head, tail = ends[e, side], ends[e, 1 - side]
            term = (values[e] * gain) * without(back, old[tail, 0], old[tail, 1])
            series = (low_rank[e] * gain) * (old[tail, 0] + old[tail, 1] - series_back)
            W[e, side, 0], W[e, side, 1] = term, series
            if abs(term) > abs(new[head, 0]):
                term, new[head, 0] = new[head, 0], term
            new[head, 1] += term - series
