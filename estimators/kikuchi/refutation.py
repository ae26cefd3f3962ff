"""A certificate that no assignment satisfies many clauses of a k-XOR formula, for even k."""

from dataclasses import dataclass
from fractions import Fraction
from math import acosh, comb, cosh, floor, pi, sqrt

import numpy as np
from scipy.linalg import LinAlgError, cholesky

from ..core.inputs import Rng, generator, real
from ..core.limits import afford
from ..linalg.spectral import top_eigenpairs
from .entries import Clauses
from .operator import KikuchiOperator, default_level

_FACTORED = 3000  # rows up to which the matrix is stored and factored
_CHEBYSHEV_DEGREE = 250  # leaves the randomized bound about 2% above the eigenvalue
_ROUGH = 1e-3  # the tolerance of the eigenvalues that place the Chebyshev polynomial; the bound holds for any
_WIDENING = 1.01  # of the lowest eigenvalue, which Lanczos approaches from above
_FIRST_MARGIN = 1e-9  # by which t exceeds the proposal; it grows tenfold until the factorization succeeds
_LEAST_FAILURE, _MOST_GROWTH = 1e-100, 1e100  # their ratio must stay within the range of floats


@dataclass(frozen=True)
class Refutation:
    """No assignment satisfies more than `satisfiable` of the `clauses`, except with `failure_probability`.

    Attributes
    ----------
    satisfiable : int
        The bound on the number of clauses that hold together.
    clauses : int
        The number of clauses.
    level : int
        The level of the Kikuchi matrix.
    eigenvalue_bound : float
        At least the largest eigenvalue of that matrix.
    failure_probability : float
        Over `rng` alone, whatever the formula; 0 for a proof.
    refuted : bool
        Whether the bound is below the number of clauses.

    Examples
    --------
    >>> result = refute(Clauses([[0, 1], [1, 2], [0, 2]], [-1, -1, -1], n=3))
    >>> result.refuted, result.satisfiable, result.clauses, result.failure_probability
    (True, 2, 3, 0.0)
    """

    satisfiable: int
    clauses: int
    level: int
    eigenvalue_bound: float
    failure_probability: float

    @property
    def refuted(self) -> bool:
        return self.satisfiable < self.clauses


def refute(formula: Clauses, level: int | None = None, rng: Rng = 0, *, failure: float = 1e-12) -> Refutation:
    """Bound the number of clauses of a k-XOR formula that any assignment satisfies.

    Parameters
    ----------
    formula : Clauses
        m clauses of an even size k, with every value +1 or -1.
    level : int, optional
        The level of the Kikuchi matrix M. By default k/2 + 1 where that is cheap and k > 2, else k/2.
    rng : int or Generator, default 0
        The source of randomness.
    failure : float, default 1e-12
        The chance of a wrong bound that is allowed beyond 3000 rows. With 0 the bound is proved at any size.

    Returns
    -------
    Refutation
        The bound m/2 + C(n, k) t / (2 d), where d is the degree of M and t is at least its top eigenvalue.

    Notes
    -----
    Lanczos approaches that eigenvalue from below, so its value is only a proposal for t:

    - Up to 3000 rows, or with `failure=0`, a Cholesky factorization of t I - M proves the bound. Its rounding
      errors are accounted for, so `failure_probability` is 0. This takes rows^3 / 3 operations.
    - Beyond, t comes from a Chebyshev polynomial of M applied to a Gaussian vector, in 250 more products. For any
      formula chosen without regard to `rng`, it is too low with probability at most `failure`. That analysis is
      for exact arithmetic; the recurrence is stable, but its rounding is not part of the proof.

    Examples
    --------
    >>> cycle = Clauses([[0, 1], [1, 2], [0, 2]], [-1, -1, -1], n=3)
    >>> refute(cycle, 1).satisfiable
    2
    """
    if not isinstance(formula, Clauses) or (np.abs(formula.values) != 1).any():
        raise ValueError("a formula must be Clauses(variables, values, n) with every value +1 or -1")
    if formula.order % 2:
        raise ValueError(f"the certificate needs clauses of even size, not {formula.order}")
    if real("failure", failure) != 0 and not _LEAST_FAILURE <= failure < 1:
        raise ValueError(f"failure must be 0 or a probability from {_LEAST_FAILURE} to below 1, not {failure}")
    M = KikuchiOperator(formula, default_level(formula) if level is None else level)
    random, rows = generator(rng), M.shape[0]
    proved = failure == 0 or rows <= _FACTORED
    if proved:
        afford("a proof by Cholesky", flops=rows**3 // 3, memory=24 * rows**2, instead="allow failure=1e-12")
    if not formula.flatten().F.count_nonzero():  # every clause stands beside its negation
        t, proved = 0.0, True
    elif proved:
        proposal, _ = M.top(random)
        t = cholesky_bound(M, proposal)
    else:
        proposal, _ = M.top(random, tol=_ROUGH)
        t = chebyshev_bound(M, proposal, failure, random)
    m = len(formula.values)
    bound = floor(Fraction(m, 2) + comb(formula.n, formula.order) * Fraction(t) / (2 * M.degree))
    return Refutation(
        satisfiable=min(bound, m),
        clauses=m,
        level=M.level,
        eigenvalue_bound=t,
        failure_probability=0.0 if proved else failure,
    )


def cholesky_bound(M: KikuchiOperator, proposal: float) -> float:
    """A proved upper bound on the top eigenvalue of an integer matrix with zero diagonal, from any proposal > 0.

    A factorization of A that runs to its end is exact for some A + E with |E| <= g |R'| |R|, where g is about
    (rows + 1) 2^-53. Hence ||E|| <= g trace(A) / (1 - g), and A = t I - M has no eigenvalue below minus that.
    """
    A, margin = -M.toarray(), _FIRST_MARGIN
    while True:
        t = proposal * (1 + margin)
        np.fill_diagonal(A, t)
        try:
            cholesky(A, check_finite=False)
        except LinAlgError:
            margin *= 10
        else:
            rounding = (len(A) + 1) ** 2 * 2.0**-51  # four times g trace(A) / t
            return t * (1 + rounding)


def chebyshev_bound(M: KikuchiOperator, proposal: float, failure: float, rng: np.random.Generator) -> float:
    """An upper bound on the top eigenvalue, from any proposal > 0, that is wrong with probability at most `failure`.

    For a polynomial q, ||q(M) g|| >= |q(top)| |g_1|, where the component g_1 along the top eigenvector is standard
    normal and so exceeds failure sqrt(pi / 2) in magnitude with probability at least 1 - failure.
    """
    negated, _ = top_eigenpairs(-M, rng=rng, tol=_ROUGH)
    lowest = -_WIDENING * negated[0]
    center, radius = (proposal + lowest) / 2, (proposal - lowest) / 2
    previous = rng.standard_normal(M.shape[0])
    current, degree = (M @ previous - center * previous) / radius, 1
    while degree < _CHEBYSHEV_DEGREE and np.abs(current).max() < _MOST_GROWTH:  # stopping early only weakens the bound
        previous, current = current, 2 * (M @ current - center * current) / radius - previous
        degree += 1
    growth = float(np.linalg.norm(current)) / (failure * sqrt(pi / 2))
    return float(center + radius * cosh(acosh(max(growth, 1.0)) / degree))
