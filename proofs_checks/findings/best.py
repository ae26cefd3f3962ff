"""How far the walks are from the best polynomial of their degree."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import estimators as est
import verify
from verify.harness import Comparison, Table, at_least, at_most, claim, control, equal, exhaustive, grid

from .source import SOURCE
from .support.exact import product_of_ends

SNR = 2  # so that s = 4
ROOTS = (10, 100, 1000)  # √n, which keeps λ rational
WITHIN = 100  # the longest walk's share is within WITHIN/n of its limit, which says nothing at n = 100

Basis = Callable[[int], Any]  # for a degree, what the estimate may be a combination of


def everything(degree: int) -> str:
    """All monomials."""
    return "all"


def all_lengths(degree: int) -> tuple[est.Family, ...]:
    """The self-avoiding walks of each length up to the degree."""
    return tuple(est.walk(length) for length in range(1, degree + 1))


def longest_alone(degree: int) -> tuple[est.Family, ...]:
    """The paper's estimator."""
    return (est.walk(degree),)


@cache
def explained(basis: Basis, degree: int, root: int) -> Any:
    """The largest squared correlation with x_i x_j within the basis, at n = root²."""
    model = est.Spiked(Fraction(SNR, root))
    return verify.best_estimator(model, degree, n=root**2, target=product_of_ends, basis=basis(degree)).explained


def share(basis: Basis, degree: int, root: int) -> Any:
    """That, over the best polynomial's."""
    return explained(basis, degree, root) / explained(everything, degree, root)


def is_the_walks_correlation(degree: int, root: int) -> Comparison:
    """The best multiple of one walk explains its squared correlation, which another route computes."""
    correlation = verify.correlation(est.walk(degree), n=root**2, lam=Fraction(SNR, root))
    off_diagonal = 1 - Fraction(1, root**2)  # that correlation is with all of x xᵀ, its diagonal too
    return equal(off_diagonal * explained(longest_alone, degree, root), correlation**2)


def is_nearly_best(basis: Basis, degree: int, root: int) -> list[Comparison]:
    """The share lies between 1 − 1/n and 1."""
    found = share(basis, degree, root)
    return [at_least(found, 1 - Fraction(1, root**2)), at_most(found, 1)]


def has_the_last_terms_share(degree: int, root: int, power: int = 2) -> Comparison:
    """The longest walk's share is near s^D / (s + s² + ... + s^D), where s = SNR^`power`."""
    terms = [SNR ** (power * length) for length in range(1, degree + 1)]
    distance = abs(share(longest_alone, degree, root) - Fraction(terms[-1], sum(terms)))
    return at_most(distance, Fraction(WITHIN, root**2))


def shares(degrees: range) -> Table:
    """The best squared correlation, and what the walks reach of it."""
    rows = []
    for degree in degrees:
        for root in ROOTS:
            best, alone = explained(everything, degree, root), share(longest_alone, degree, root)
            rows.append([degree, root**2, float(best), float(alone), float(1 - share(all_lengths, degree, root))])
    columns = ["D", "n", "the best polynomial", "share of the longest walk", "share that all lengths miss"]
    return Table("Squared correlations", columns, rows)


@claim(
    "walk-optimality",
    title="Under Gaussian noise, walks of all lengths together are nearly the best polynomial",
    source=SOURCE,
    hypotheses="Gaussian noise, $s = 4$, and $n = 10^2$, $10^4$ or $10^6$.",
    finite_form="Exact, at degrees 2 and 3. The full profile adds degree 4.",
    full={"degree": 4},
    most={"degree": 4},
)
def walk_optimality(degree: int = 3) -> Iterator[object]:
    r"""Of the largest squared correlation with $x_i x_j$ that a polynomial of degree $D \le 4$ has, the best
    combination of the self-avoiding walks of lengths 1 to $D$ misses a share of at most $1/n$. At the two larger
    sizes, the walk of length $D$ alone reaches the share $s^D / (s + s^2 + \dots + s^D)$, to within $100/n$."""
    if degree < 2:
        raise ValueError("degree must be at least 2: at degree 1 there is only one length")
    degrees = range(2, degree + 1)
    cases = list(grid(degree=degrees, root=ROOTS))
    yield exhaustive("One walk explains its squared correlation", cases, is_the_walks_correlation)
    yield exhaustive("All lengths together are nearly best", cases, partial(is_nearly_best, all_lengths))
    rejected = exhaustive("So is the longest walk alone", cases, partial(is_nearly_best, longest_alone))
    yield control(rejected.with_sides("the share", "the bound"))
    large = list(grid(degree=degrees, root=ROOTS[1:]))
    yield exhaustive("The share of the longest walk", large, has_the_last_terms_share)
    rejected = exhaustive("With √s for s", large, partial(has_the_last_terms_share, power=1))
    yield control(rejected.with_sides("the error in that share", "the allowed error"))
    yield shares(degrees)
