"""Appendix B.4: the open hypergraphs of Definition B.13, their mean, and how two of them overlap."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import comb, factorial, prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import Comparison, Erratum, control, equal, erratum, exhaustive, fuzz, grid, limit

from ..support.tensors import levels
from ..support.tensors.families import OUTLIERS, evaluates_to_listed_sum, open_families, with_room
from ..support.tensors.overlap_checks import every_edge_set, every_meeting
from ..support.tensors.overlaps import Meeting
from ..support.tensors.regimes import log4
from ..support.tensors.sampling import sampled_signal
from ..support.tensors.setting import DECADES, LAM, tensor_claim

ONE_COPY = ((0, 1, 2), (1, 2, 3), (3, 4, 4))  # of length 2 and width 1, from the root 0
COPY_VERTICES = 5
OUTCOME_LAM = Fraction(1, 2)  # away from 0 and 1, so that a wrong power of it shows
POWER_N = 1000  # the exact mean is a formula, so any n that holds a copy serves
BIASED_EXAMPLES = 20  # the control stops at the first law that refutes it


def open_size(n: int, length: int, v: int, *, level_0_choices: int) -> Fraction:
    """(C(n, v) C(n, 2v))^(ℓ−1) · (the choices of level 0) · C(n, v) ((2v)!)^(2ℓ−1) / 2^((3v−1)/2)."""
    inner_levels = (comb(n, v) * comb(n, 2 * v)) ** (length - 1)
    layers = factorial(2 * v) ** (2 * length - 1)
    return Fraction(inner_levels * level_0_choices * comb(n, v) * layers, 2 ** ((3 * v - 1) // 2))


def printed_open_size(n: int, length: int, v: int) -> Fraction:
    """The size in Lemma B.14, in which level 0 has C(n, (v − 1)/2) choices."""
    return open_size(n, length, v, level_0_choices=comb(n, (v - 1) // 2))


def open_size_over_printed(n: int) -> Fraction:
    """|S_i| over the printed size, at v = 3 and ℓ = log₄ n."""
    length = log4(n)
    return est.tensor_recovery(order=3, length=length, width=3).size(n) / printed_open_size(n, length, v=3)


def printed_signal(length: int, v: int) -> Any:
    """λ^(2(ℓ − 1)v)."""
    return LAM ** (2 * (length - 1) * v)


def corrected_signal(length: int, v: int) -> Any:
    """λ^((2ℓ − 1)v)."""
    return LAM ** ((2 * length - 1) * v)


def mean_is_signal_times_size(n: int, length: int, width: int, *, signal: Callable[[int, int], Any]) -> Comparison:
    """E[P_i x_i] is the `signal`, a power of λ, times |S_i|, as an identity in λ."""
    family, definition = open_families(order=3, length=length, width=width)
    return equal(verify.mean(family, n=n, lam=LAM), signal(length, width) * definition.size(n))


def signal_erratum(lengths: Sequence[int], widths: Sequence[int]) -> Erratum:
    """The printed power of λ leaves out one layer."""
    smallest = grid(n=[COPY_VERTICES], length=[2], width=[1])
    shapes = grid(length=[length for length in (2, *lengths) if length > 1], width=widths)
    cases = [{"n": with_room(POWER_N, levels.recovery(order=3, **shape)), **shape} for shape in shapes]
    as_printed = partial(mean_is_signal_times_size, signal=printed_signal)
    as_corrected = partial(mean_is_signal_times_size, signal=corrected_signal)
    return erratum(
        "statement",
        "typo",
        printed=r"$\lambda^{2(\ell - 1)v}$",
        corrected=r"$\lambda^{(2\ell - 1)v}$, one factor for each edge",
        effect="None: the lemma's proof and Lemma B.19 use the right power.",
        refutation=exhaustive("The exact mean, against the printed one", smallest, as_printed),
        repair=exhaustive("The exact mean", cases, as_corrected, kind="symbolic"),
    )


def monomial_of_one_copy(Y: Any, x: Any) -> Any:
    """χ_α = Y₀₁₂ Y₁₂₃ Y₃₄₄."""
    return prod(Y[edge] for edge in ONE_COPY)


def mean_matches_outcomes(x: tuple[Fraction, ...], noise: Any) -> Comparison:
    """At n = 5, where every copy has the same mean, E[P₀ | x] is |S₀| times E[χ_α | x] summed over every outcome."""
    family, definition = open_families(order=3, length=2)
    of_one_copy = outcomes.expectation(monomial_of_one_copy, ONE_COPY, x=x, lam=OUTCOME_LAM, noise=noise)
    return equal(verify.mean(family, x=x, lam=OUTCOME_LAM, at=(0,)), definition.size(COPY_VERTICES) * of_one_copy)


@tensor_claim(
    "lemma-B.14",
    title="The mean of the open polynomial",
    location="Appendix B.4; Definitions 3.1 and B.13",
    statement=r"""$E[P_i x_i]$ is $\lambda^{2(\ell - 1)v}$ times the size of the family, which is
    $$(1 - o(1)) \left( \binom{n}{v} \binom{n}{2v} \right)^{\ell - 1} \binom{n}{(v-1)/2} \binom{n}{v}
    \frac{((2v)!)^{2\ell - 1}}{2^{(3v-1)/2}}.$$""",
    hypotheses=r"""The width $v$ is odd. A free vertex of an end level fills two slots of its layer, so that at width 1
    the last edge is $(u, w, w)$.""",
    finite_form=r"""The size equals the count level by level, and its ratio to the printed one tends to 1. The mean is
    an identity in $\lambda$. The polynomial that is sampled equals the sum over the listed copies, and the mean for a
    fixed spike is fuzzed against the sum over every outcome of the noise.""",
    asymptotic=True,
    full={"n": 9, "length": (2, 3, 4, 10, 20), "examples": 200},
    most={"n": 14, "length": 1000, "width": 3, "examples": 5000},
)
def lemma_b_14(
    rng: np.random.Generator,
    n: int = 7,
    length: tuple[int, ...] = (2, 3),
    width: tuple[int, ...] = (1, 3),
    examples: int = 10,
) -> Iterator[object]:
    yield signal_erratum(length, width)
    yield limit(
        "The size over the printed one, at width 3 and length log₄ n",
        open_size_over_printed,
        DECADES,
        to=1,
        within=1e-6,
    )
    families = open_families(order=3, length=2)
    is_evaluated = partial(evaluates_to_listed_sum, at=[(0, 1, 2), (1, 2, 2)], families=families, n=n, rng=rng)
    yield exhaustive("The evaluated polynomial", grid(outlier=OUTLIERS), is_evaluated)

    fuzzed = partial(fuzz, check=mean_matches_outcomes, rng=rng)
    spikes, noises = strategies.spikes(COPY_VERTICES), strategies.noises(finite=True, atoms=2)
    yield fuzzed("The mean given x at n = 5, from every outcome on one copy", examples=examples, x=spikes, noise=noises)
    ones, biased = st.just((1,) * COPY_VERTICES), strategies.biased_laws()
    yield control(fuzzed("The noise may have a mean", examples=BIASED_EXAMPLES, x=ones, noise=biased))
    yield sampled_signal("The mean of ⟨P, x⟩", families.catalog, n=n, rng=rng, lam=Fraction(5, 4))


LONGEST_LAID = 3  # up to this length, one copy can be laid on another in every way
# The edge sets of these are listed whatever lengths are asked for.
WIDE_AND_LONG = (levels.recovery(order=3, length=2, width=3), levels.recovery(order=3, length=5))


def printed_path(met: Meeting) -> bool:
    """k_t = 1 for all t."""
    return set(met.edges) == {1}


def corrected_path(met: Meeting) -> bool:
    """k is even, and k_t = 1 in the first k layers."""
    return met.k % 2 == 0 and met.edges[: met.k] == (1,) * met.k


def spans(met: Meeting) -> bool:
    """3k − 1 ≤ 2r ≤ 3k, and every k_t ≥ 1."""
    return 3 * met.k - 1 <= 2 * met.r <= 3 * met.k and min(met.edges) >= 1


def spans_with_equality(met: Meeting) -> bool:
    """Too narrow: 2r = 3k, and every k_t ≥ 1."""
    return 2 * met.r == 3 * met.k and min(met.edges) >= 1


def falls_under_a_case(
    met: Meeting, *, path: Callable[[Meeting], bool], last_case: Callable[[Meeting], bool], **shown_only: object
) -> bool:
    """2r > 3k; or 2r = 3k on such a `path` from the root; or r = k = 0; or the last case holds."""
    has_spare_vertices = 2 * met.r > 3 * met.k
    is_path = 2 * met.r == 3 * met.k and met.rooted and path(met)
    is_disjoint = met.r == met.k == 0
    return has_spare_vertices or is_path or is_disjoint or last_case(met)


def path_erratum(lengths: Sequence[int]) -> Erratum:
    """A shared path may stop before the last layer."""
    smallest = every_meeting(levels.recovery(order=3, length=2))
    laid = [length for length in range(2, LONGEST_LAID + 1) if length in (2, *lengths)]
    every = [case for length in laid for case in every_meeting(levels.recovery(order=3, length=length))]
    as_printed = partial(falls_under_a_case, path=printed_path, last_case=spans)
    as_corrected = partial(falls_under_a_case, path=corrected_path, last_case=spans)
    return erratum(
        "statement",
        "typo",
        printed=r"In the second case, $k_t = 1$ for all $t \in [2\ell]$.",
        corrected=r"$k_t = 1$ in the first $k$ layers, where $k$ is even, and $k_t = 0$ after them.",
        effect="None: the proof of Lemma B.19 sums over paths of every length.",
        refutation=exhaustive("Every overlap falls under a printed case", smallest, as_printed),
        repair=exhaustive("Every overlap", every, as_corrected),
    )


@tensor_claim(
    "lemma-B.15",
    title="How two open hypergraphs can overlap",
    location="Appendix B.4",
    statement=r"""Two copies with the same root that share $k$ edges and $r$ other vertices fall into one of four cases:
    $2r > 3k$; $2r = 3k$ and they share a path from the root, with $k_t = 1$ for all $t$; $r = k = 0$; or
    $3k - 1 \le 2r \le 3k$ and every $k_t \ge 1$.""",
    hypotheses=r"Both copies belong to $S_{\ell,v,i}$, and $k_t$ counts the shared edges in layer $t$ of the first.",
    finite_form="""Every way to lay one copy on another at width 1. For longer and wider families, every set of edges of
    a random copy, with at most one more vertex.""",
    full={"length": (2, 3), "trials": 8},
    most={"length": 8, "trials": 1000},
)
def lemma_b_15(rng: np.random.Generator, length: tuple[int, ...] = (2,), trials: int = 1) -> Iterator[object]:
    yield path_erratum(length)

    asked_for = [levels.recovery(order=3, length=ell) for ell in length if ell > 1]
    edge_sets = every_edge_set([*WIDE_AND_LONG, *asked_for], trials=trials, rng=rng)
    as_corrected = partial(falls_under_a_case, path=corrected_path, last_case=spans)
    yield exhaustive("Every edge set of wider and longer copies", edge_sets, as_corrected)

    smallest = every_meeting(levels.recovery(order=3, length=2))
    too_narrow = partial(falls_under_a_case, path=corrected_path, last_case=spans_with_equality)
    yield control(exhaustive("2r is never below 3k", smallest, too_narrow))
