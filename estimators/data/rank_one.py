"""A sparse matrix plus one of rank one, which is the form of a centered graph."""

from dataclasses import dataclass
from numbers import Rational
from typing import Any

import numpy as np
import scipy.sparse

from ..core.inputs import SYMMETRY_TOLERANCE, Array, numbers, rational, real


@dataclass(frozen=True, eq=False)
class SparsePlusRankOne:
    """The symmetric matrix sparse + weight * direction direction', which is the form of a centered graph.

    `evaluate` and `nonbacktracking_operator` take it in place of Y, and never make it dense. With integers and a
    Fraction as its weight, `evaluate` is exact on it.

    Parameters
    ----------
    sparse : sparse array or array_like
        A symmetric n x n matrix. Walks never read the diagonal, and NaN there stands for 0.
    direction : array_like
        A vector of n entries.
    weight : float or Fraction, default 1
        Of either sign.

    Examples
    --------
    >>> edge = scipy.sparse.csr_array([[0, 1], [1, 0]])
    >>> SparsePlusRankOne(edge, direction=[1, 1], weight=-0.5).toarray().tolist()
    [[-0.5, 0.5], [0.5, -0.5]]
    """

    sparse: Any
    direction: Array
    weight: Any = 1

    def __post_init__(self) -> None:
        S, u = scipy.sparse.csr_array(self.sparse), numbers(self.direction, "direction", keep_integers=True)
        if u.ndim != 1 or not len(u) or S.shape != (len(u), len(u)):
            raise ValueError(f"the sparse part has shape {S.shape}, which does not fit a direction of shape {u.shape}")
        if S.dtype.kind == "f" and np.isnan(S.diagonal()).any():  # which no walk reads
            S = S.copy()
            S.setdiag(np.where(np.isnan(S.diagonal()), 0, S.diagonal()))
        numbers(S.data, "the sparse part")
        S = S.astype(float) if S.dtype.kind == "f" else S
        if (S != S.T).nnz and (S.dtype.kind != "f" or ((abs(S - S.T) - SYMMETRY_TOLERANCE * abs(S)).data > 0).any()):
            raise ValueError("the sparse part is not symmetric")
        weight = (rational if isinstance(self.weight, Rational) else real)("weight", self.weight)
        for name, value in (("sparse", S), ("direction", u), ("weight", weight)):
            object.__setattr__(self, name, value)

    @property
    def shape(self) -> tuple[int, int]:
        return self.sparse.shape

    def toarray(self) -> Array:
        """The dense matrix, in floats."""
        u = self.direction.astype(float)
        return self.sparse.toarray() + float(self.weight) * np.outer(u, u)
