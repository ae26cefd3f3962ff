"""The Kikuchi matrix as one matrix product, with nothing stored of the size of its nonzeros."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array, Rng, generator, integer, real
from ..core.limits import afford, limits
from ..linalg.spectral import TIE, fix_sign, top_eigenpairs, unit
from .entries import Clauses, SubsetValues, as_entries
from .sliced import SlicedProduct
from .subsets import subsets

MEMORY = 2**28  # bytes of working memory, by default
_CHEAP = 1e9  # operations of a product up to which the default level is one above unfolding
_DIRECT_ROWS = 150  # up to here, a dense solver on the flattening beats Lanczos
_LANCZOS_PRODUCTS, _LANCZOS_VECTORS = 200, 30  # what an eigenvector is budgeted to take
_CLAUSE_BYTES = 60  # for each nonzero of a sparse flattening, with the sets and positions from which it is built


def kikuchi_operator(
    T: Any, level: int, *, n: int | None = None, order: int | None = None, memory: float = MEMORY
) -> "KikuchiOperator":
    """The Kikuchi matrix: M[S, S'] = Y[S ^ S'] where that symmetric difference has `order` elements, and 0 elsewhere.

    Parameters
    ----------
    T : array_like or Clauses
        A symmetric tensor, whose entries with a repeated index are ignored and may be NaN or missing; or its
        C(n, order) values, in the order of `itertools.combinations`; or sparse data.
    level : int
        The size of the subsets S, at least order // 2.
    n, order : int, optional
        Needed with a list of values. Otherwise they are only checked.
    memory : float, default 2**28
        The bytes in which a product works, besides the vectors and the flattened data.

    Returns
    -------
    KikuchiOperator
        A `LinearOperator` that also has `degree`, `toarray()` and `top()`. Rows are the subsets of size `level`, in the
        order of `itertools.combinations`. So are the columns, except that at odd orders their size is level + 1.

    Notes
    -----
    With h = order // 2, a product costs 2 C(n, level - h) C(n, h) C(n, order - h) operations, or for m clauses
    2 C(n, level - h) C(order, h) m.

    Examples
    --------
    >>> M = kikuchi_operator([1, 2, 3, 4, 5], 2, n=5, order=4)
    >>> M.shape, M.degree, (M @ np.ones(10)).tolist()[:3]
    ((10, 10), 3, [6.0, 7.0, 8.0])
    """
    return KikuchiOperator(as_entries(T, n, order), level, memory)


@dataclass(frozen=True)
class Dimensions:
    rows: int
    columns: int
    degree: int  # positions in a row that hold an entry of Y
    column_degree: int

    @classmethod
    def of(cls, n: int, order: int, level: int) -> "Dimensions":
        h = order // 2
        column_level = integer("level", level, minimum=h) + order % 2
        if level > n - order + h:
            raise ValueError(f"level must lie from {h} to {n - order + h} for n = {n} and order {order}, not {level}")
        return cls(
            rows=comb(n, level),
            columns=comb(n, column_level),
            degree=comb(level, h) * comb(n - level, order - h),
            column_degree=comb(column_level, order - h) * comb(n - column_level, h),
        )


class KikuchiOperator(LinearOperator):
    """Write S = R + B and S' = R + A. Gather V[A, R] = v[R + A], multiply by F[B, A] = Y[A + B], add into R + B."""

    def __init__(self, data: SubsetValues | Clauses, level: int, memory: float = MEMORY) -> None:
        n, order, h = data.n, data.order, data.order // 2
        size = Dimensions.of(n, order, level)
        self.n, self.order, self.level = n, order, int(level)
        self.degree, self.flops = size.degree, _flops(data, level)
        shape = size.rows, size.columns
        self._ways = 2 if order % 2 else 1  # at odd orders M and M' differ, and each has a product of its own
        # Complementing S and S' keeps S ^ S' and reverses the order, so high levels cost no more than low ones.
        core = min(level - h, n - order - level + h)
        self._complemented = core < level - h
        self._memory = real("memory", memory, above=0)
        tables = 4 * comb(n, core) * (data.parts(h) + data.parts(order - h))  # the positions of R + B and R + A
        workspace = min(int(self._memory), 3 * tables)  # those, and V and W, which have a float for each
        flattening = (8 if isinstance(data, SubsetValues) else _CLAUSE_BYTES) * data.nonzeros()
        cores, vectors = 4 * core * comb(n, core), 16 * sum(shape)
        self.bytes = flattening + cores + vectors + workspace
        self._afford("a product with", self.flops, self.bytes)
        super().__init__(np.dtype(float), shape)
        self._flat, self._cores = data.flatten(), subsets(n, core)
        self._products: dict[bool, SlicedProduct] = {}

    def _afford(self, job: str, flops: int, memory: int) -> None:
        lowest = self.level == self.order // 2
        afford(
            f"{job} the Kikuchi matrix at n = {self.n}, level {self.level}",
            flops=flops,
            memory=memory,
            instead="use a smaller n" if lowest else f"use a level nearer to {self.order // 2}",
        )

    def _product(self, transposed: bool) -> SlicedProduct:
        swapped = self.order % 2 == 1 and transposed != self._complemented
        if swapped not in self._products:
            flat = self._flat.transposed() if swapped else self._flat
            self._products[swapped] = SlicedProduct(self.n, flat, self._cores, self._memory / self._ways)
        return self._products[swapped]

    def _multiply(self, X: Array, transposed: bool) -> Array:
        if np.iscomplexobj(X):
            return self._multiply(X.real, transposed) + 1j * self._multiply(X.imag, transposed)
        flip = slice(None, None, -1 if self._complemented else 1)
        columns = np.asarray(X).reshape(len(X), -1)
        return self._product(transposed)(columns[flip])[flip]

    def _matmat(self, X: Array) -> Array:
        return self._multiply(X, transposed=False)

    def _rmatmat(self, X: Array) -> Array:
        return self._multiply(X, transposed=True)

    _matvec, _rmatvec = _matmat, _rmatmat

    def toarray(self) -> Array:
        """The whole matrix."""
        self._afford("storing", self.flops * self.shape[0], 16 * self.shape[0] * max(self.shape))
        return self.rmatmat(np.eye(self.shape[0])).T

    def top(self, rng: Rng = 0, tol: float = 1e-7) -> tuple[float, Array]:
        """The largest eigenvalue and its vector; for odd orders, the largest singular value and its left vector.

        The value is a Rayleigh quotient, so it approaches the truth from below.
        """
        odd = self.order % 2
        flops = _LANCZOS_PRODUCTS * self._ways * self.flops
        self._afford("the top eigenvector of", flops, self.bytes + 8 * _LANCZOS_VECTORS * self.shape[0])
        scale = max(self._flat.F.max(), -self._flat.F.min()) or 1.0  # M M' would overflow long before M does
        if self.level == self.order // 2 and isinstance(self._flat.F, np.ndarray) and self.shape[0] <= _DIRECT_ROWS:
            M = self._flat.F / scale
            values, vectors = _dense_top(M @ M.T if odd else M, rng)
        else:
            values, vectors = self._lanczos(scale, rng, tol)
        value = np.sqrt(values[0]) if odd else values[0]
        return float(value * scale), vectors[:, 0]

    def _lanczos(self, scale: float, rng: Rng, tol: float) -> tuple[Array, Array]:
        """The top eigenpair of M / scale, or for odd orders of M M' / scale^2."""

        def step(u: Array) -> Array:
            u = self._multiply(u, transposed=True) / scale
            return self._multiply(u, transposed=False) / scale if self.order % 2 else u

        square = LinearOperator((self.shape[0],) * 2, matvec=step, matmat=step, dtype=float)
        return top_eigenpairs(square, rng=rng, tol=tol)


def _dense_top(A: Array, rng: Rng) -> tuple[Array, Array]:
    """The top eigenpair. In a repeated eigenvalue rounding would pick the vector, so a random start does instead."""
    values, vectors = top_eigenpairs(A, 2)
    start, least = generator(rng).standard_normal(len(A)), values[0] - TIE * abs(values[0])
    if values[-1] >= least:
        spectrum, basis = np.linalg.eigh(A)
        tied = basis[:, spectrum >= least]
        vectors = fix_sign(unit(tied @ (start @ tied)))[:, None]
    return values[:1], vectors[:, :1]


def _flops(data: SubsetValues | Clauses, level: int) -> int:
    """Of one product: two for each entry of the flattening and each core, or each core of the complements."""
    core = level - data.order // 2
    return 2 * data.nonzeros() * comb(data.n, min(core, data.n - data.order - core))


def default_level(data: SubsetValues | Clauses) -> int:
    """One above unfolding where that is cheap. For matrices the first level already reaches the threshold."""
    h = data.order // 2
    if data.order == 2 or data.n < data.order + 2:
        return h
    flops = _flops(data, h + 1)
    is_cheap = flops <= _CHEAP and limits().allow(flops=2 * _LANCZOS_PRODUCTS * flops)
    return h + 1 if is_cheap else h
