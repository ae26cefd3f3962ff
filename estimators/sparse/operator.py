"""The value of a family with several roots on sparse data. It has too many entries to hold, so it gives parts."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core import inputs
from ..core.inputs import Array
from ..families import Family
from .data import SparseData
from .evaluation import job_name, plain_values, product_of, root_range
from .levels import INDEX
from .numbers import Numbers
from .terms import VECTOR, polynomial
from .values import Values


class SparseValue(LinearOperator):
    """What `evaluate` returns for a family with two roots on sparse data: the matrix P, which is never formed.

    It is a SciPy `LinearOperator`. ``P @ v`` costs what a family with one root does, and ``P[i, j]`` gives entries;
    i and j may be arrays of indices. Both are exact on integers, and on floats have a
    relative error of at most 1e-6 in the norm of what is returned.

    Parameters
    ----------
    family : Family
        With two roots.
    data : object
        As `evaluate` has checked them.

    Examples
    --------
    >>> import networkx as nx
    >>> from estimators import evaluate, walk
    >>> P = evaluate(walk(3), nx.cycle_graph(6))
    >>> P[0, [0, 1, 3]].tolist(), (P @ [1, 1, 1, 1, 1, 1]).tolist()
    ([0, 0, 2], [2, 2, 2, 2, 2, 2])
    """

    def __init__(self, family: Family, data: SparseData) -> None:
        polynomial(family, data.reading)  # so that what cannot be planned is refused now
        self.family, self.data = family, data
        self.ranges = [root_range(family, data, root) for root in range(2)]
        super().__init__(np.int64 if data.is_exact else float, [each.stop - each.start for each in self.ranges])

    def __getitem__(self, indices: Any) -> Any:
        if not isinstance(indices, tuple) or len(indices) != 2:
            raise ValueError("index the value by a row and a column, as in P[i, j]; each may be an array of indices")
        return entries_of(self.family, self.data, indices)

    def _matvec(self, v: Any) -> Array:
        v = inputs.numbers(np.ravel(v), "the vector", keep_integers=True)
        is_exact = self.data.is_exact and v.dtype.kind != "f"
        padded = np.zeros(self.data.top.n, dtype=v.dtype)
        padded[self.ranges[1]] = v
        P = polynomial(self.family, self.data.reading, times_vector=True)
        values = Values(
            [P], self.data, {**self.data.loads, VECTOR: Numbers(padded)}, job_name([self.family], self.data)
        )
        return product_of(self.family, [P], values, self.data.top.n, is_exact)[self.ranges[0]]

    def _adjoint(self) -> "SparseValue":
        return SparseValue(self.family.transposed(), self.data)

    _transpose = _adjoint


def entries_of(family: Family, data: SparseData, indices: Any) -> Any:
    """The entries of the value at an index, or an array of indices, for each root."""
    if not isinstance(indices, tuple | list | np.ndarray) or len(indices) != family.roots:
        raise ValueError(f"{family} needs an index, or an array of indices, for each of its roots: {family.roots}")
    if not family.roots:
        raise ValueError(f"{family} has no root, so it has no entries to choose")
    vertices = [_vertices(index, root_range(family, data, root)) for root, index in enumerate(indices)]
    if family.roots == 1:
        return plain_values([family], data)[0][vertices[0] - root_range(family, data, 0).start]
    try:
        chosen = np.array(np.broadcast_arrays(*vertices))
    except ValueError:
        raise ValueError(f"the arrays of indices have the shapes {[each.shape for each in vertices]}") from None
    shape, chosen = chosen.shape[1:], chosen.reshape(family.roots, -1)
    distinct = np.diff(np.sort(chosen, axis=0), axis=0).min(axis=0) > 0

    found = np.zeros(0, dtype=np.int64 if data.is_exact else float)
    if distinct.any():
        top = copy(data.top)  # which shares what is known of the graph
        top.chosen = chosen[:, distinct].astype(INDEX)
        P = polynomial(family, data.reading)
        values = Values([P], replace(data, top=top), data.loads, job_name([family], data))
        found = product_of(family, [P], values, top.chosen.shape[1], data.is_exact)
    entries = np.zeros(len(distinct), dtype=found.dtype)
    entries[distinct] = found
    return entries.reshape(shape) if shape else entries.item()


def _vertices(index: Any, allowed: slice) -> Array:
    """Negative indices count from the end."""
    size, index = allowed.stop - allowed.start, np.asarray(index)
    if index.dtype.kind not in "iu" and index.size:
        raise ValueError(f"indices must be integers, not {index.tolist()!r:.40}; a whole column is P @ a unit vector")
    if (outside := (index < -size) | (index >= size)).any():
        raise ValueError(f"the index {index[outside].flat[0]} is outside a side of {size}")
    return allowed.start + index.astype(np.int64) % size
