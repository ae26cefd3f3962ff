"""The symmetric difference matrix, and why its top eigenvector is the spike."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product
from math import comb, sqrt
from typing import Any

import numpy as np
import sympy

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import Clauses, KikuchiOperator
from estimators.kikuchi.operator import Dimensions
from estimators.models.noise import as_prior
from verify.harness import Comparison, Reading, Table, close, control, equal, exhaustive, grid, sampled_mean
from verify.kikuchi import kikuchi_degree, kikuchi_spectrum

from .matrix_proofs import matrix_is_proved, unfolding_is_proved
from .signal_proofs import eigenvalues_are_proved
from .support import brute
from .support.draws import integer_data, integer_vector, signs
from .support.setting import (
    DEGREE,
    EVEN,
    LANCZOS_TOLERANCE,
    Count,
    degree_with_one_more_inside,
    degree_with_one_more_outside,
    even_levels,
    n_above_p,
    slide,
)

SMALL_MEMORY = 4000  # bytes: so few that the operator has to work in slices
LARGEST_FULL_ORDER = 6  # beyond it the n^p entries of a full tensor are too many to write out
EVERY_LEVEL = list(grid(n=[6, 7], order=[2, 3, 4, 5, 6], level=range(7)))  # those just outside the range too


def operator_is_the_matrix(n: int, order: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """M is symmetric, the operator equals it whatever form Y comes in, and (Mv)_S is the sum of Y_(S △ T) v_T."""
    values = integer_data(n, order, rng)
    v = integer_vector(n, level, rng)
    Y = brute.on_sets(n, order, values)
    M = brute.kikuchi_matrix(Y, n, level)
    yield equal(M, M.T)

    from_clauses = est.kikuchi_operator(Clauses(list(Y), values, n), level)
    yield equal(from_clauses.toarray(), M)
    in_slices = est.kikuchi_operator(values, level, n=n, order=order, memory=SMALL_MEMORY)
    yield equal(in_slices.toarray(), M)
    from_values = est.kikuchi_operator(values, level, n=n, order=order)
    yield equal(from_values @ v, brute.messages(Y, brute.on_sets(n, level, v)))
    yield equal(from_values @ (v + 1j * v[::-1]), M @ (v + 1j * v[::-1]))
    if order <= LARGEST_FULL_ORDER:
        from_tensor = est.kikuchi_operator(brute.full_tensor(Y, n), level)
        yield equal(from_tensor.toarray(), M)


def every_row_holds(n: int, order: int, level: int, *, d: Count) -> Iterator[Comparison]:
    """If every Y_U is 1, every row of M sums to d, which is the degree that the operator reports."""
    M = est.kikuchi_operator(np.ones(comb(n, order)), level, n=n, order=order)
    row_sums = M @ np.ones(M.shape[1])
    yield equal(sorted(set(row_sums)), [d(n, order, level)])
    yield equal(M.degree, d(n, order, level))


def is_accepted(count: Callable[[int, int, int], Any], n: int, order: int, level: int) -> bool:
    """Whether a formula in n, p and l takes this level."""
    try:
        count(n, order, level)
    except ValueError:
        return False
    return True


def levels_are_those_with_entries(n: int, order: int, level: int) -> Iterator[Comparison]:
    """The operator and the formula for d take just the levels at which some S △ T has p elements."""
    has_entries = bool(brute.kikuchi_matrix(dict.fromkeys(brute.sets(n, order), 1), n, level).any())
    yield equal(is_accepted(Dimensions.of, n, order, level), has_entries)
    yield equal(is_accepted(kikuchi_degree, n, order, level), has_entries)


@slide(
    "kikuchi-matrix",
    title="The symmetric difference matrix",
    location="“The Algorithm” and “Intuition for Symmetric Difference Matrix”; the count of entries is not printed",
    statement=rf"""Rows and columns of $M$ stand for the sets of size $\ell$ in $[n]$, and
    $M_{{S,T}} = Y_{{S \Delta T}}$ where $|S \Delta T| = p$, with 0 elsewhere. A product $Mv$ passes messages between
    sets: $v_S \leftarrow \sum_{{T:|S \Delta T|=p}} Y_{{S \Delta T}} v_T$. Supplied here: $M$ is symmetric, and each row
    holds {DEGREE} entries of $Y$.""",
    hypotheses=EVEN,
    finite_form="""At every level, on random integers, the fast operator equals the matrix written out from the
    definition, whether it is given a list of values, clauses or (up to order 6) a tensor, and under a small memory cap.
    Outside the range of levels the matrix has no entries.""",
    full={"n": (4, 5, 6, 7, 8, 9, 10), "order": (2, 4, 6, 8)},
    most={"n": 10, "order": 10},
)
def matrix(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    yield from matrix_is_proved()
    cases = even_levels(n, order)
    yield exhaustive(
        "The operator is the matrix, and its product the messages", cases, partial(operator_is_the_matrix, rng=rng)
    )
    yield exhaustive("Every row holds d entries", cases, partial(every_row_holds, d=kikuchi_degree))
    one_more_outside = partial(every_row_holds, d=degree_with_one_more_outside)
    yield control(exhaustive("d counts n − ℓ + 1 elements outside S", cases, one_more_outside))
    one_more_inside = partial(every_row_holds, d=degree_with_one_more_inside)
    yield control(exhaustive("d counts ℓ + 1 elements inside S", cases, one_more_inside))
    yield exhaustive("The range of levels, at even and odd orders", EVERY_LEVEL, levels_are_those_with_entries)


LAM = 3  # of the exact checks: an integer, and not 1, so that a lost factor λ shows
SAMPLED = {"n": 8, "order": 4, "level": 3}  # small, since a sampled mean takes hundreds of tensors
SAMPLED_SPIKE = (1, -1, -1, 1, 1, 1, -1, 1)  # any x with both signs
NOISES = {"gaussian": 1, "rademacher": 2.25, "pareto(2.1)": 1}  # the variance of each; the last barely has one


def quotient_variance(n: int, order: int, level: int) -> float:
    """d² / C(n, p), under noise of variance 1."""
    return kikuchi_degree(n, order, level) ** 2 / comb(n, order)


def quotient_is_the_score(n: int, order: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """v'Mv / v'v = Σ_U w_U Y_U for v_S = x^S, where w_U = d x^U / C(n, p). So its variance is Σ_U w_U²."""
    x = signs(n, rng)
    v = brute.products(x, level)
    values = integer_data(n, order, rng)
    quotient = v @ (est.kikuchi_operator(values, level, n=n, order=order) @ v) / len(v)
    weights = kikuchi_degree(n, order, level) * brute.products(x, order) / comb(n, order)
    yield close(quotient, weights @ values, scale=1)
    yield close(quotient_variance(n, order, level), weights @ weights)


def spectrum_with_one_more_outside(n: int, order: int, level: int, lam: int) -> dict[Any, int]:
    """The spectrum with n − l + 1 − m in the last binomial and the same multiplicities, which is wrong."""
    eigenvalues = kikuchi_spectrum(n + 1, order, level, lam)
    return dict(zip(eigenvalues, kikuchi_spectrum(n, order, level, lam).values(), strict=False))


def signal_matrix(x: list[int], order: int, level: int) -> KikuchiOperator:
    """M for Y_U = λ x^U."""
    return est.kikuchi_operator(LAM * brute.products(x, order), level, n=len(x), order=order)


def products_are_an_eigenvector(n: int, order: int, level: int, *, d: Count, rng: np.random.Generator) -> Comparison:
    """Mv = λ d v for v_S = x^S."""
    x = signs(n, rng)
    v = brute.products(x, level)
    return equal(signal_matrix(x, order, level) @ v, LAM * d(n, order, level) * v)


def spectrum_is(
    n: int, order: int, level: int, *, spectrum: Callable[..., Mapping[Any, int]], rng: np.random.Generator
) -> Comparison:
    """The computed eigenvalues of M are those of `spectrum`, with their multiplicities."""
    M = signal_matrix(signs(n, rng), order, level).toarray()
    return close(np.linalg.eigvalsh(M), brute.with_multiplicity(spectrum(n, order, level, lam=LAM)))


def top_of_negative_signal(n: int, order: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """For Y_U = −x^U the top eigenvalue may be repeated. The operator finds it, and a unit vector in its eigenspace."""
    M = est.kikuchi_operator(-brute.products(signs(n, rng), order), level, n=n, order=order)
    top, v = M.top(rng)
    yield close(top, float(max(kikuchi_spectrum(n, order, level, lam=-1))), LANCZOS_TOLERANCE)
    yield close(v @ (M @ v), top, LANCZOS_TOLERANCE)


def rayleigh_quotients(count: int, *, n: int, order: int, level: int, noise: str, rng: np.random.Generator) -> Array:
    """Draws of v'Mv / v'v for v_S = x^S, at λ = 1 and the variance that `NOISES` gives."""
    v = brute.products(SAMPLED_SPIKE, level)
    signal = brute.products(SAMPLED_SPIKE, order)
    data = signal + sqrt(NOISES[noise]) * as_prior(noise).sample((count, len(signal)), rng)
    return np.array([v @ (est.kikuchi_operator(Y, level, n=n, order=order) @ v) / len(v) for Y in data])


@slide(
    "kikuchi-signal",
    title="The spectrum of the signal",
    location="“Intuition for Symmetric Difference Matrix”; the eigenvalues are not printed",
    statement=r"""For $Y = \lambda x^{\otimes p}$ the products $x^S$ form an eigenvector of $M$, with eigenvalue
    $\lambda d$. With $h = p/2$, the whole spectrum is that of the Johnson scheme:
    $$\lambda \sum_s (-1)^s \binom{m}{s} \binom{\ell-m}{h-s} \binom{n-\ell-m}{h-s}$$ with multiplicity
    $\binom{n}{m} - \binom{n}{m-1}$, for $0 \le m \le \min(\ell, n-\ell)$.""",
    hypotheses=rf"{EVEN} $x \in \{{\pm 1\}}^n$.",
    finite_form=r"""The eigenvector is checked exactly, and the spectrum against the computed eigenvalues. Under noise
    of variance 1, the Rayleigh quotient of $x^S$ has mean $\lambda d$ and variance $d^2 / \binom{n}{p}$.""",
    depends=["kikuchi-matrix"],
    printed=False,
    full={"n": (4, 5, 6, 7, 8, 9, 10, 11, 12)},
    most={"n": 14, "order": 14},
)
def signal(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6, 8, 9), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    yield from eigenvalues_are_proved()
    cases = even_levels(n, order)
    eigenvector = partial(products_are_an_eigenvector, rng=rng)
    yield exhaustive("The products are an eigenvector", cases, partial(eigenvector, d=kikuchi_degree))
    one_more_inside = partial(eigenvector, d=degree_with_one_more_inside)
    yield control(exhaustive("d counts ℓ + 1 elements inside S", cases, one_more_inside))
    yield exhaustive("The whole spectrum", cases, partial(spectrum_is, spectrum=kikuchi_spectrum, rng=rng))
    shifted = partial(spectrum_is, spectrum=spectrum_with_one_more_outside, rng=rng)
    yield control(exhaustive("The last binomial has n − ℓ − m + 1", cases, shifted))
    yield exhaustive("The other end of the spectrum", cases, partial(top_of_negative_signal, rng=rng))
    yield exhaustive("The Rayleigh quotient weighs all Y_U alike", cases, partial(quotient_is_the_score, rng=rng))
    for noise, variance in NOISES.items():
        yield sampled_mean(
            f"The Rayleigh quotient under {noise} noise of variance {variance} (n = 8, p = 4, level 3, λ = 1)",
            partial(rayleigh_quotients, **SAMPLED, noise=noise, rng=rng),
            exact=kikuchi_degree(**SAMPLED),
            variance=variance * quotient_variance(**SAMPLED),
            wrong=degree_with_one_more_outside(**SAMPLED),
            variant="d counts n − ℓ + 1 elements outside S",
        )
    rows = list(kikuchi_spectrum(n=50, order=4, level=4).items())
    yield Table("The spectrum at n = 50, p = 4, level 4, λ = 1", ["eigenvalue", "multiplicity"], rows)


TRIPLES = [{"n": 7, "order": 6, "level": 3}]  # the least order at which (p/2)! is not p/2


def orderings(order: Any) -> Any:
    """(p/2)!, the orderings of a set of size p/2."""
    return sympy.factorial(order // 2)


def rotations(order: Any) -> Any:
    """p/2, which is wrong from p = 6 on: the factorial is left out."""
    return order // 2


def sets_to_orderings(n: int, level: int) -> Array:
    """P: P_(t, S) is 1 if the tuple t is an ordering of the set S, and else 0."""
    sets = brute.sets(n, level)
    tuples = product(range(n), repeat=level)
    return np.array([[tuple(sorted(t)) == S for S in sets] for t in tuples], dtype=float)


def flattening_is_the_matrix(
    n: int, order: int, level: int, *, factor: Callable[[int], int], rng: np.random.Generator
) -> Iterator[Comparison]:
    """The flattening's top eigenvalue is `factor` times M's, the flattening is P M P', and P'P is `factor` times I."""
    positive_values = rng.integers(1, 100, comb(n, order))
    Y = brute.full_tensor(brute.on_sets(n, order, positive_values), n)
    flattening = Y.reshape(n**level, -1)
    P = sets_to_orderings(n, level)

    top = est.recover(Y, "kikuchi", level=level).diagnostics["eigenvalue"]
    yield close(int(factor(order)) * top, np.linalg.eigvalsh(flattening)[-1], tolerance=LANCZOS_TOLERANCE)
    yield equal(P @ (est.kikuchi_operator(Y, level) @ P.T), flattening)
    yield equal(P.T @ P, int(factor(order)) * np.eye(comb(n, level)))


@slide(
    "kikuchi-unfolding",
    title="The lowest level is tensor unfolding",
    location="“The Algorithm”; the factor is not printed",
    statement=r"""At $\ell = p/2$ the method is tensor unfolding. Supplied here: $M$ and the tensor flattened to a
    square matrix have the same nonzero eigenvalues, up to the factor $(p/2)!$, and the same eigenvectors once each set
    is repeated in all its orders.""",
    hypotheses="$p$ is even, and the entries of the tensor with a repeated index are zero.",
    finite_form=r"""With $P$ the matrix that takes a set to its orderings, the flattening equals $P M P^\top$, and
    $P^\top P = (p/2)! \, I$. The eigenvalue that the Kikuchi method reports is set against the flattening's.""",
    depends=["kikuchi-matrix"],
    full={"n": (6, 7, 8, 9, 10)},
    most={"n": 13, "order": 12},
)
def unfolding(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    yield from unfolding_is_proved(orderings, wrong_factor=rotations)
    lowest = [case for case in n_above_p(even_levels(n, order)) if case["level"] == case["order"] // 2]
    unfolds = partial(flattening_is_the_matrix, rng=rng)
    yield exhaustive("The flattening is M, up to (p/2)!", lowest, partial(unfolds, factor=orderings))
    yield control(exhaustive("The factor is p/2", TRIPLES, partial(unfolds, factor=rotations)))
    yield Reading(
        printed=r"The level $\ell = p/2$ is identified with tensor unfolding.",
        read_as="""$M$ and the flattened tensor have the same spectrum up to a factor, once the entries with a repeated
        index are set to zero.""",
        because="""The flattening has a row for each tuple and $M$ one for each set, and the slides' model observes only
        sets of distinct indices. Neither a factor nor repeated rows change what the algorithm finds.""",
    )
