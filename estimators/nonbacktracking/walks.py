"""The sum over non-backtracking walks of one length, as a matrix and as an operator."""

from math import log2
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array, fill_diagonal_gaps, integer, numbers, symmetric
from ..core.integers import bit_length, exactly, moduli_for, reduced
from ..core.limits import afford
from ..core.magnitudes import in_range
from ..data.rank_one import SparsePlusRankOne
from ..exact.evaluation import as_items, floats_by_inversion, integers_by_inversion
from ..exact.layout import Layout
from ..families import nonbacktracking_walk
from .messages import Matrix, entries_of, step_cost, typical_growth, walk_sum

NAME = "the sum over non-backtracking walks"
_TOLERANCE = 1e-11  # of a probe's error, against the row's largest entry; beyond it, the row is computed again
_PROBES = 2  # one random vector could miss an error by being nearly orthogonal to it
_CALL_FLOPS = 200_000  # what a matrix product is charged beside its arithmetic, however small it is


def nonbacktracking_matrix(Y: Any, length: int, *, k: int = 2, closed: bool = False) -> Array:
    """N[i, j] = the sum, over the walks i = v_0, ..., v_length = j, of the product of Y along the walk.

    A walk never stays put (v_t != v_(t+1)) and never turns straight back (v_t != v_(t+2)). The cost is about
    length^2 / 4 matrix products, and about 15 * length if Y has entries so wild that the products would cancel.

    Parameters
    ----------
    Y : array_like or SparsePlusRankOne
        A symmetric matrix. Its diagonal is never read, and may be NaN or missing.
    length : int
        The number of steps.
    k : int, default 2
        Positions at most k steps apart hold different vertices. Any other k than 2 gives the value of
        `nonbacktracking_walk(length, k)`, at the cost that `plan` states: at most length * n^(k + 1) above 2.
    closed : bool, default False
        Whether the diagonal holds the closed walks, which needs k = 2. Otherwise it is zero.

    Returns
    -------
    array
        The symmetric matrix N. Integers give exact integers.

    Examples
    --------
    >>> nonbacktracking_matrix(np.ones((4, 4), dtype=int), 3)[0].tolist()
    [0, 2, 2, 2]
    """
    length = integer("length", length)
    Y = walk_data(Y.toarray() if isinstance(Y, SparsePlusRankOne) else Y, keep_integers=True)
    n = len(Y)
    if integer("k", k) != 2:
        if closed:
            raise ValueError(f"closed=True works only with k = 2, not with k = {k}")
        return _with_memory(Y, length, k)
    if Y.dtype.kind == "f":
        afford_matrix(n, length)
        N = float_matrix(Y, length)
    else:
        N = _integer_matrix(Y, length)
    if not closed:
        np.fill_diagonal(N, 0)
    return in_range(N, NAME, length, Y) if N.dtype.kind == "f" else N


def _with_memory(Y: Array, length: int, k: int) -> Array:
    """The matrix for any k, by the engine of `evaluate`."""
    family, layout = nonbacktracking_walk(length, k), Layout.square(len(Y))
    items = as_items(family, Y, layout)
    if Y.dtype.kind != "f":
        return integers_by_inversion(family, items, layout)[0]
    mantissa, exponent = floats_by_inversion(family, items, layout)
    with np.errstate(over="ignore", under="ignore"):
        return in_range(np.ldexp(mantissa[0], exponent[0]), NAME, length, Y)


def nonbacktracking_operator(Y: Any, length: int) -> LinearOperator:
    """`nonbacktracking_matrix(Y, length, closed=True)` as an operator. No entry, however large, causes cancellation.

    The closed walks stay, as they do in Algorithm 3: taking them out would cost as much as the matrix.

    Parameters
    ----------
    Y : array_like or SparsePlusRankOne
        A symmetric matrix. Its diagonal is never read, and may be NaN or missing.
    length : int
        The number of steps.

    Returns
    -------
    LinearOperator
        Each vector costs length * n^2 operations, or for a `SparsePlusRankOne`, length times its nonzeros.

    Examples
    --------
    >>> (nonbacktracking_operator(np.ones((4, 4)), 3) @ [1, 0, 0, 0]).tolist()
    [6.0, 2.0, 2.0, 2.0]
    """
    length = integer("length", length)
    Y = Y if isinstance(Y, SparsePlusRankOne) else walk_data(Y)
    afford_steps(Y, length)
    growth, entries = typical_growth(Y), entries_of(Y)

    def multiply(v: Array) -> Array:
        sums = product(Y, length, numbers(v, "the vector").ravel(), growth)
        return in_range(sums, NAME, degree=length, Y=entries)

    return LinearOperator(Y.shape, matvec=multiply, rmatvec=multiply, dtype=float)


def walk_data(Y: Any, *, keep_integers: bool = False) -> Array:
    """Y as a symmetric matrix. No walk reads its diagonal, which may therefore be NaN or missing."""
    return symmetric(Y, 2, keep_integers=keep_integers, fill=fill_diagonal_gaps)


def product(Y: Matrix, length: int, v: Array, growth: int, shift: int = 0) -> Array:
    """N v / 2**shift, closed walks included."""
    with np.errstate(over="ignore", invalid="ignore"):
        z, exponent = walk_sum(Y, v, length, growth)
        return np.ldexp(z, exponent - shift)


def afford_steps(Y: Matrix, steps: int) -> None:
    flops, memory = step_cost(Y)
    afford(f"passing messages for {steps} steps", flops=steps * flops, memory=memory, instead="use a shorter length")


def afford_matrix(n: int, length: int, passes: int = 1) -> None:
    products = length**2 // 4
    matrices = 3 * length // 2 + 2 * passes + 1  # the sums and odd powers of `_recurrence`, and what each pass leaves
    afford(
        f"the non-backtracking matrix of length {length} at n = {n}",
        flops=passes * products * (2 * n**3 + _CALL_FLOPS),
        memory=8 * n * n * matrices,
        instead="use nonbacktracking_operator",
    )


def float_matrix(Y: Array, length: int) -> Array:
    """The recurrence, with the rows that a random probe by message passing finds inaccurate computed again."""
    n, growth = len(Y), typical_growth(Y)
    probe = np.random.default_rng(0).standard_normal((_PROBES, n))
    with np.errstate(over="ignore", invalid="ignore"):
        N = _recurrence(Y, length)
        error = np.abs([N @ v - product(Y, length, v, growth) for v in probe]).max(axis=0)
        sizes = np.abs(N)
        np.fill_diagonal(sizes, 0)
        wrong = np.flatnonzero(~(error < _TOLERANCE * sizes.max(axis=1)))
    afford_steps(Y, length * len(wrong))
    for i in wrong.tolist():
        N[i] = product(Y, length, np.eye(1, n, i)[0], growth)
    return np.triu(N) + np.triu(N, 1).T


def _integer_matrix(Y: Array, length: int) -> Array:
    n = len(Y)
    afford_matrix(n, length)
    # This also bounds every term of the recurrence, so floats are exact when they can hold the result.
    bits = length * (bit_length(Y) + log2(n)) + log2(length) + 1
    moduli = moduli_for(bits, terms=n * length)
    afford_matrix(n, length, passes=len(moduli))
    return exactly(lambda Y, p: _recurrence(Y, length, p), Y, moduli)


def _recurrence(Y: Array, length: int, modulus: int = 0) -> Array:
    """N_t = sum over odd k of Y_k N_(t-k) - sum over even k of diag(Y_k 1) N_(t-k), with Y_k the entrywise power."""
    Y = Y.copy()
    np.fill_diagonal(Y, 0)
    power, factors = Y, [Y]  # Y_k for odd k, and for even k the diagonal of -diag(Y_k 1), as a column
    for k in range(2, length + 1):
        power = reduced(power * Y, modulus)
        factors.append(power if k % 2 else reduced(-power.sum(axis=1, keepdims=True), modulus))
    sums: list[Array] = []  # the latest first
    for last in factors:
        N = last.copy() if len(sums) % 2 == 0 else np.diag(last[:, 0])
        for k, (factor, shorter) in enumerate(zip(factors, sums, strict=False), start=1):
            N += factor @ shorter if k % 2 else factor * shorter
        sums.insert(0, reduced(N, modulus))
    return sums[0]
