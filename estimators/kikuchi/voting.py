"""Rounding: from estimates v_S of the products x^S back to x."""

from collections.abc import Iterator
from math import comb
from typing import Any

import numpy as np

from ..core.inputs import Array, integer, numbers
from ..core.limits import afford
from .subsets import gather, padded, subsets, unions

_SLICE = 2**20  # entries gathered at a time: 8 MiB


def voting_matrix(v: Any, n: int, level: int) -> Array:
    """V[i, j] = the sum of v[S] v[S - i + j] over the sets S with i and without j.

    If v[S] = x^S, then V[i, j] = C(n - 2, level - 1) x_i x_j. It costs n^2 C(n, level - 1) operations.

    Parameters
    ----------
    v : array_like
        A value for each subset of size `level`, in the order of `itertools.combinations`.
    n : int
        The number of indices.
    level : int
        The size of the subsets.

    Returns
    -------
    array
        The symmetric n x n matrix V, with a zero diagonal.

    Examples
    --------
    >>> voting_matrix([-1, 1, -1], n=3, level=2).tolist()
    [[0.0, -1.0, 1.0], [-1.0, 0.0, -1.0], [1.0, -1.0, 0.0]]
    """
    v = _on_subsets("v", v, n, integer("level", level))
    V = sum((G @ G.T for _, G in _extensions(v, n, level - 1)), start=np.zeros((n, n)))
    np.fill_diagonal(V, 0)
    return V


def odd_votes(u: Any, w: Any, n: int, level: int) -> Array:
    """For each i, the sum of u[S] w[S + i] over the sets S of size `level` without i.

    >>> odd_votes([1, -1, 1], [-1, 1, -1], n=3, level=1).tolist()
    [2.0, -2.0, 2.0]
    """
    u, w = _on_subsets("u", u, n, integer("level", level)), _on_subsets("w", w, n, level + 1)
    return sum((G @ u[cores] for cores, G in _extensions(w, n, level)), start=np.zeros(n))


def _on_subsets(name: str, v: Any, n: int, size: int) -> Array:
    v = numbers(v, name)
    n = integer("n", n, minimum=size)
    if v.shape != (comb(n, size),):
        raise ValueError(f"{name} needs one entry for each of the C({n}, {size}) subsets, but has shape {v.shape}")
    return v


def _extensions(v: Array, n: int, size: int) -> Iterator[tuple[slice, Array]]:
    """G[i, R] = v[R + i], in slices of the sets R of the given size."""
    afford("voting", flops=n * n * comb(n, size), memory=4 * size * comb(n, size), instead="use a lower level")
    singles, cores, block = subsets(n, 1), subsets(n, size), padded(v)
    step = max(1, _SLICE // n)
    for r in range(0, len(cores), step):
        yield slice(r, r + step), gather(block, unions(n, singles, cores[r : r + step]))
