"""Appendix A.6: the chance that a non-backtracking walk repeats no color within k steps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import exp, inf, isqrt, log, prod

import numpy as np

from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    at_least,
    at_most,
    bounded_mean,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
)

from ..support.matrices.setting import matrix_claim
from ..support.matrices.walks import Walk, colorful_probability, patterns

AROUND_A_TRIANGLE = (0, 1, 2, 0, 3)  # and out again: vertex 0 has three neighbors on this walk
SAMPLED_COLORINGS = 200_000  # these tell its chance 0.384 from the printed 0.41
LENGTHS = tuple(10**power for power in range(1, 8))


def probability(walk: Walk, k: int) -> Fraction:
    """The exact share of the colorings with ℓ + 1 colors under which the walk repeats no color within k steps."""
    return colorful_probability([walk], k, colors=len(walk))


def printed_bound(length: int, k: int) -> Fraction:
    """(1 − k / (ℓ + 1))^ℓ."""
    return (1 - Fraction(k, length + 1)) ** length


def most_colors_met(length: int, k: int) -> int:
    """D = min(ℓ, ⌊√(2kℓ)⌋)."""
    return min(length, isqrt(2 * k * length))


def corrected_bound(length: int, k: int) -> float:
    """(1 − D / (ℓ + 1))^(kℓ / D)."""
    D = most_colors_met(length, k)
    return (1 - D / (length + 1)) ** (k * length / D)


def chance_without_revisits(length: int, k: int) -> Fraction | int:
    """∏ (1 − min(t, k) / (ℓ + 1)) over t from 1 to ℓ: vertex t must avoid the last min(t, k) colors."""
    return prod(1 - Fraction(min(t, k), length + 1) for t in range(1, length + 1))


def printed_bound_holds(walk: Walk, k: int) -> Comparison:
    """The probability is at least the printed bound."""
    return at_least(probability(walk, k), printed_bound(len(walk) - 1, k))


def corrected_bound_holds(length: int, k: int, walk: Walk) -> Comparison:
    """The probability is at least the corrected bound. Both are raised to the power D, which keeps them rational."""
    D = most_colors_met(length, k)
    return at_least(probability(walk, k) ** D, (1 - Fraction(D, length + 1)) ** (k * length))


def holds_without_revisits(length: int, k: int) -> Iterator[Comparison]:
    """For a self-avoiding walk the probability is the product, and at least the printed bound."""
    walk = tuple(range(length + 1))
    yield equal(probability(walk, k), chance_without_revisits(length, k))
    yield printed_bound_holds(walk, k)


def is_an_upper_bound(length: int, k: int) -> Comparison:
    """For a self-avoiding walk the probability is at most the printed bound, which is wrong."""
    walk = tuple(range(length + 1))
    return at_most(probability(walk, k), printed_bound(length, k))


def revisit_erratum(sizes: Sequence[dict[str, int]]) -> Erratum:
    """The bound fails for a walk that returns to a vertex."""
    every_pattern = ({**size, "walk": walk} for size in sizes for walk in patterns(**size))
    return erratum(
        "statement",
        "substantive",
        printed=r"For a fixed path, the probability is bounded by $(1 - k / (\ell + 1))^\ell$.",
        corrected=r"""That is a lower bound for a walk that revisits no vertex, which may be all that “path” means.
            One that returns to a vertex can meet more than $k$ earlier colors there; for every walk the probability is
            at least $(1 - D / (\ell + 1))^{k \ell / D}$, with
            $D = \min(\ell, \lfloor \sqrt{2 k \ell} \rfloor)$.""",
        effect=r"""None on the main theorems. For fixed $k$ the corrected bound also tends to $e^{-k}$, which is all
            that Theorem A.10 uses.""",
        refutation=exhaustive(
            "The probability for a walk around a triangle and out, against the printed bound",
            [{"walk": AROUND_A_TRIANGLE, "k": 1}],
            printed_bound_holds,
        ),
        repair=exhaustive(
            "The corrected bound, raised to the power D, on every pattern", every_pattern, corrected_bound_holds
        ),
    )


def constant_needed(length: int) -> float:
    """−log(1 − ℓ / (ℓ + 1)): at k = ℓ, the c for which the printed bound is exp(−ck). O(k) would keep it bounded."""
    return -log(1 - Fraction(length, length + 1))


def is_exponential_in_k(length: int, k: int) -> Comparison:
    """The printed bound is at least 4^(−k)."""
    return at_least(printed_bound(length, k), Fraction(1, 4**k))


def exponent_erratum() -> Erratum:
    """The bound is exp(−O(k)) only while k is well below ℓ."""
    short_chunks = (
        {"length": length, "k": k} for length in range(1, 61) for k in range(1, length + 1) if 2 * k <= length + 1
    )
    return erratum(
        "statement",
        "substantive",
        printed=r"$(1 - k / (\ell + 1))^\ell \ge \exp(-O(k))$.",
        corrected=r"""It needs $k$ to stay below a fixed share of $\ell$, say $2k \le \ell + 1$. At $k = \ell$ the left
            side is $(k + 1)^{-k}$.""",
        effect=r"None: Theorem A.10 has $k = O(1)$, which the authors may have in mind here too.",
        refutation=limit(
            "At k = ℓ, the constant that the exponent needs", constant_needed, LENGTHS, to=1, within=9, name="length"
        ),
        repair=exhaustive("For 2k ≤ ℓ + 1 the bound is at least 4^-k", short_chunks, is_exponential_in_k),
    )


def sampled_colorings(title: str, rng: np.random.Generator) -> list[Evidence]:
    """Random colorings of the walk around a triangle, at k = 1, succeed with the exact probability."""
    walk = AROUND_A_TRIANGLE
    length, vertices = len(walk) - 1, len(set(walk))
    colorings = rng.integers(length + 1, size=(SAMPLED_COLORINGS, vertices))
    along_the_walk = colorings[:, walk]
    changes_color = along_the_walk[:, 1:] != along_the_walk[:, :-1]
    return bounded_mean(
        title,
        changes_color.all(axis=1),
        exact=probability(walk, k=1),
        wrong=printed_bound(length, k=1),
        variant="The printed bound",
    )


@matrix_claim(
    "chunk-probability",
    title="The chance that every chunk is colorful",
    location="Appendix A.6",
    statement=r"""Color the vertices uniformly with $\ell + 1$ colors. A fixed $k$-step non-backtracking walk of length
        $\ell$ repeats no color within $k$ steps with probability at least
        $(1 - k / (\ell + 1))^\ell \ge \exp(-O(k))$.""",
    hypotheses=r"""A chunk of length $k$ has $k + 1$ vertices, as in Algorithm 3. The text says “bounded by”, and needs
        a lower bound.""",
    finite_form=r"""The exact probability, for every pattern of repeated vertices. The last inequality is checked as
        $(1 - k / (\ell + 1))^\ell \ge 4^{-k}$ for $2k \le \ell + 1$.""",
    full={"length": (2, 3, 4, 5, 6, 7)},
    most={"length": 8},
)
def chunk_probability(rng: np.random.Generator, length: tuple[int, ...] = (2, 3, 4, 5)) -> Iterator[object]:
    sizes = [{"length": steps, "k": k} for steps in length for k in range(1, steps + 1)]
    yield exhaustive("The printed bound, for walks that revisit no vertex", sizes, holds_without_revisits)
    yield revisit_erratum(sizes)
    yield exponent_erratum()

    along_length = partial(limit, along=LENGTHS, name="length")
    yield along_length("At k = ℓ that constant is log(ℓ + 1), which is unbounded", constant_needed, to=inf, beyond=16)
    at_k_2 = partial(corrected_bound, k=2)
    yield along_length("The corrected bound tends to e^-2, at k = 2", at_k_2, to=exp(-2), within=1e-3)
    yield control(exhaustive("Read as an upper bound", grid(length=[3], k=[2]), is_an_upper_bound))
    yield sampled_colorings("Sampled colorings of the counterexample", rng)
