"""Appendix A.6: the chance that a non-backtracking walk repeats no color within k steps."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import exp, isqrt, prod, sqrt
from typing import Any

import numpy as np

from estimators.coloring.colorings import draw
from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    at_least,
    bounded_mean,
    control,
    equal,
    exhaustive,
    grid,
    limit,
)

from ..support.matrices.setting import ONE, matrix_claim
from ..support.matrices.walks import Walk, colorful_probability, patterns
from .chunk_proofs import proof_for_paths

AROUND_A_TRIANGLE = (0, 1, 2, 0, 3)  # and out again: vertex 0 has three neighbors on this walk
SAMPLED_COLORINGS = 200_000  # these tell its chance 0.384 from the printed 0.41
ROUNDING = 1e-12  # of a fractional power
LENGTHS = (10, 100, 1000, 10_000)
LONG_LENGTHS = tuple(10**power for power in range(1, 8))  # the bound for every walk nears its limit only like 1/√ℓ


def probability(walk: Walk, k: int) -> Fraction:
    """The exact share of the colorings with ℓ + 1 colors under which the walk repeats no color within k steps."""
    return colorful_probability([walk], k, colors=len(walk))


def chance_per_step(length: Any, k: Any) -> Any:
    """1 − k / (ℓ + 1)."""
    return 1 - ONE * k / (length + 1)


def per_step_with_one_more_color(length: Any, k: Any) -> Any:
    """1 − k / (ℓ + 2), which is too large."""
    return chance_per_step(length + 1, k)


def printed_bound(length: int, k: int) -> Fraction:
    """(1 − k / (ℓ + 1))^ℓ."""
    return chance_per_step(length, k) ** length


def smaller_exponent(length: int, k: int) -> Fraction:
    """(1 − k / (ℓ + 1))^(ℓ − 1), which is too large."""
    return printed_bound(length, k) / chance_per_step(length, k)


def one_more_color(length: int, k: int) -> Fraction:
    """(1 − k / (ℓ + 2))^ℓ, which is too large."""
    return per_step_with_one_more_color(length, k) ** length


def shorter_chunks(length: int, k: int) -> Fraction:
    """(1 − (k − 1) / (ℓ + 1))^ℓ, which is too large."""
    return printed_bound(length, k - 1)


def most_colors_met(length: int, k: int) -> int:
    """D = min(ℓ, ⌊√(2kℓ)⌋). In a suitable order, each vertex of a walk must avoid at most D earlier ones."""
    return min(length, isqrt(2 * k * length))


def bound_for_every_walk(length: int, k: int) -> float:
    """(1 − D / (ℓ + 1))^(kℓ / D)."""
    D = most_colors_met(length, k)
    return (1 - D / (length + 1)) ** (k * length / D)


def chance_without_revisits(length: int, k: int) -> Fraction | int:
    """∏ (1 − min(t, k) / (ℓ + 1)) over t from 1 to ℓ: vertex t must avoid the last min(t, k) colors."""
    return prod(1 - Fraction(min(t, k), length + 1) for t in range(1, length + 1))


def printed_bound_holds(walk: Walk, k: int) -> Comparison:
    """The probability is at least the printed bound."""
    return at_least(probability(walk, k), printed_bound(len(walk) - 1, k))


def holds_for_every_walk(length: int, k: int, walk: Walk) -> Comparison:
    """The probability is at least the bound for every walk, up to rounding."""
    return at_least(probability(walk, k), bound_for_every_walk(length, k) * (1 - ROUNDING))


def holds_for_a_path(length: int, k: int, *, bound: Callable[[int, int], Fraction]) -> Iterator[Comparison]:
    """For a path the probability is the product, and at least the bound."""
    chance = probability(tuple(range(length + 1)), k)
    yield equal(chance, chance_without_revisits(length, k))
    yield at_least(chance, bound(length, k))


def is_attained(length: int) -> Comparison:
    """For a path and k = 1, the probability is the printed bound."""
    return equal(probability(tuple(range(length + 1)), k=1), printed_bound(length, k=1))


def for_paths(sizes: Sequence[dict[str, int]]) -> Iterator[Evidence]:
    """The printed bound holds for paths and is attained, and its neighbors fail."""
    yield exhaustive("The printed bound, for paths", sizes, partial(holds_for_a_path, bound=printed_bound))
    yield exhaustive("It is an equality at k = 1", grid(length=[2, 3, 5]), is_attained)
    near_misses = {
        "With the exponent ℓ − 1": smaller_exponent,
        "With ℓ + 2 in place of ℓ + 1": one_more_color,
        "With k − 1 in place of k": shorter_chunks,
    }
    for title, bound in near_misses.items():
        rejected = exhaustive(title, sizes, partial(holds_for_a_path, bound=bound))
        yield control(rejected.with_sides("the probability", "the bound"))


def loss_for_every_walk(length: int) -> float:
    """√ℓ (1 − e^k times the bound for every walk), at k = 3. It tends to k √(2k) / 2."""
    return sqrt(length) * (1 - exp(3) * bound_for_every_walk(length, k=3))


def for_other_walks(sizes: Sequence[dict[str, int]]) -> Iterator[Evidence]:
    """A walk that returns to a vertex can fall below the printed bound, but not below one with the same limit."""
    triangle = [{"walk": AROUND_A_TRIANGLE, "k": 1}]
    rejected = exhaustive("The printed bound, for a walk around a triangle and out", triangle, printed_bound_holds)
    yield control(rejected.with_sides("the probability", "the bound"))
    every_pattern = ({**size, "walk": walk} for size in sizes for walk in patterns(**size))
    yield exhaustive("The bound for every walk, on every pattern", every_pattern, holds_for_every_walk)
    title = "At k = 3 it tends to e^-3, short of it by a share 3√6/(2√ℓ)"
    yield limit(title, loss_for_every_walk, LONG_LENGTHS, to=3 * sqrt(6) / 2, within=0.01, name="length")


def is_exponential_in_k(length: int, k: int) -> Comparison:
    """The printed bound is at least 4^(−k)."""
    return at_least(printed_bound(length, k), Fraction(1, 4**k))


def is_exponential_in_root_k(length: int, k: int) -> Comparison:
    """The printed bound is at least 4^(−√k), which is wrong."""
    return at_least(printed_bound(length, k), 4 ** -sqrt(k))


def for_bounded_k() -> Iterator[Evidence]:
    """The bound is exp(−O(k)) while k is at most half of ℓ + 1, and tends to e^(−k)."""
    short = [case for case in grid(length=range(1, 61), k=range(1, 31)) if 2 * case["k"] <= case["length"] + 1]
    yield exhaustive("For 2k ≤ ℓ + 1 the bound is at least 4^-k", short, is_exponential_in_k)
    yield control(exhaustive("At least 4^-√k", short, is_exponential_in_root_k))
    as_long_as_the_walk = [{"length": length, "k": length} for length in range(1, 10)]
    yield control(exhaustive("At least 4^-k, where k = ℓ is not bounded", as_long_as_the_walk, is_exponential_in_k))
    yield limit(
        "At k = 3 it tends to e^-3", partial(printed_bound, k=3), LENGTHS, to=exp(-3), within=1e-4, name="length"
    )


def sampled_colorings(title: str, rng: np.random.Generator) -> list[Evidence]:
    """Random colorings of the walk around a triangle, at k = 1, succeed with the exact probability."""
    walk = AROUND_A_TRIANGLE
    length, vertices = len(walk) - 1, len(set(walk))
    colorings = draw(SAMPLED_COLORINGS, vertices, length + 1, balanced=False, rng=rng)
    along_the_walk = colorings[:, walk]
    changes_color = along_the_walk[:, 1:] != along_the_walk[:, :-1]
    return bounded_mean(
        title,
        changes_color.all(axis=1),
        exact=probability(walk, k=1),
        wrong=printed_bound(length, k=1),
        variant="The printed bound",
    )


READINGS = (
    Reading(
        printed=r"""For a fixed path $\alpha$, the probability of $F_{c, \alpha} = 1$ has the bound
            $\left(1 - \frac{k}{\ell + 1}\right)^\ell$.""",
        read_as=r"""A lower bound, for a walk that revisits no vertex. Other walks can fall slightly below it; all have
            probability at least $(1 - D / (\ell + 1))^{k \ell / D}$ with
            $D = \min(\ell, \lfloor \sqrt{2 k \ell} \rfloor)$, which has the same limit $e^{-k}$.""",
        because="That is the usual meaning of a path, and the line goes on to bound the expression from below.",
    ),
    Reading(
        printed=r"$\left(1 - \frac{k}{\ell + 1}\right)^\ell \ge \exp(-O(k))$.",
        read_as=r"For $k = O(1)$ and a growing $\ell$.",
        because="Theorem A.10, the only result of the section, assumes that.",
    ),
    Reading(
        printed=r"Each chunk of length $k$ is colorful.",
        read_as=r"A chunk has $k$ steps, and so $k + 1$ vertices.",
        because=r"Algorithm 3 compares each color with the $k$ before it, and the bound excludes $k$ colors a step.",
    ),
)


@matrix_claim(
    "chunk-probability",
    title="The chance that every chunk is colorful",
    location="Appendix A.6",
    statement=r"""Color the vertices uniformly with $\ell + 1$ colors. A fixed path of length $\ell$ repeats no color
        within $k$ steps with probability at least $\left(1 - \frac{k}{\ell + 1}\right)^\ell \ge \exp(-O(k))$.""",
    hypotheses=r"$k = O(1)$, as in Theorem A.10.",
    finite_form=r"""The exact probability, for paths and for every pattern of repeated vertices. The last inequality is
        proved as $(1 - k / (\ell + 1))^\ell \ge 4^{-k}$ for $2k \le \ell + 1$.""",
    full={"length": (2, 3, 4, 5, 6, 7)},
    most={"length": 8},
)
def chunk_probability(rng: np.random.Generator, length: tuple[int, ...] = (2, 3, 4, 5)) -> Iterator[object]:
    if min(length) < 1:
        raise ValueError(f"a walk has a length of at least 1, not {min(length)}")
    sizes = [{"length": steps, "k": k} for steps in length for k in range(1, steps + 1)]
    yield proof_for_paths(chance_per_step, wrong=per_step_with_one_more_color)
    yield for_paths(sizes)
    yield for_bounded_k()
    yield for_other_walks(sizes)
    yield sampled_colorings("Sampled colorings of the walk around a triangle", rng)
    yield READINGS
