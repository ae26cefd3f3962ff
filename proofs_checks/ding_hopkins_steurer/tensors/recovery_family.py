"""Appendix B.4: the open hypergraphs of Definition B.13, their mean, and how two of them overlap."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import prod
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import binomial, factorial

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import Comparison, Erratum, Reading, control, equal, erratum, exhaustive, fuzz, grid, limit, proof

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.families import OUTLIERS, evaluates_to_listed_sum, lengths_from, open_families, with_room
from ..support.tensors.overlap_checks import every_edge_set, every_meeting
from ..support.tensors.overlaps import Meeting
from ..support.tensors.regimes import log4
from ..support.tensors.sampling import sampled_signal
from ..support.tensors.setting import DECADES, LAM, tensor_claim
from ..support.tensors.size_proofs import OPEN_MEAN_SCOPE, mean_of_one_copy, open_mean_proofs, run_gives_the_size
from ..support.tensors.template_checks import symmetric_data_agree, templates_give_the_copies
from .level_proofs import the_row_for_all_lengths

ONE_COPY = ((0, 1, 2), (1, 2, 3), (3, 4, 4))  # of length 2 and width 1, from the root 0
COPY_VERTICES = 5
OUTCOME_LAM = Fraction(1, 2)  # away from 0 and 1, so that a wrong power of it shows
POWER_N = 1000  # the exact mean is a formula, so any n that holds a copy serves
BIASED_EXAMPLES = 20  # the control stops at the first law that refutes it


def open_size(n: Any, length: Any, v: Any, *, level_0_choices: Any) -> Any:
    """(C(n, v) C(n, 2v))^(ℓ−1) · (the choices of level 0) · C(n, v) ((2v)!)^(2ℓ−1) / 2^((3v−1)/2)."""
    inner_levels = (binomial(n, v) * binomial(n, 2 * v)) ** (length - 1)
    layers = factorial(2 * v) ** (2 * length - 1)
    return inner_levels * level_0_choices * binomial(n, v) * layers / 2 ** ((3 * v - 1) // 2)


def printed_open_size(n: Any, length: Any, v: Any) -> Any:
    """The size in Lemma B.14, in which level 0 has C(n, (v − 1)/2) choices."""
    return open_size(n, length, v, level_0_choices=binomial(n, (v - 1) // 2))


def with_root_counted(n: Any, length: Any, v: Any) -> Any:
    """Wrong: C(n, (v + 1)/2) for level 0."""
    return open_size(n, length, v, level_0_choices=binomial(n, (v + 1) // 2))


def with_one_more_halving(n: Any, length: Any, v: Any) -> Any:
    """Wrong: 2^((3v + 1)/2) in the denominator."""
    return printed_open_size(n, length, v) / 2


def with_one_more_layer(n: Any, length: Any, v: Any) -> Any:
    """Wrong: ((2v)!)^(2ℓ)."""
    return printed_open_size(n, length, v) * factorial(2 * v)


def with_one_more_period(n: Any, length: Any, v: Any) -> Any:
    """Wrong: (C(n, v) C(n, 2v))^ℓ."""
    return printed_open_size(n, length, v) * binomial(n, v) * binomial(n, 2 * v)


NEAR_SIZES = {
    "Level 0 has (v + 1)/2 free vertices": with_root_counted,
    "The power (3v + 1)/2 of 2": with_one_more_halving,
    "The power 2ℓ of (2v)!": with_one_more_layer,
    "The power ℓ of the inner levels": with_one_more_period,
}


def open_size_over(formula: Callable[..., Any], n: int, *, v: int) -> Fraction:
    """|S_i| over the formula, at ℓ = log₄ n."""
    length = log4(n)
    return Fraction(est.tensor_recovery(order=3, length=length, width=v).size(n), formula(n, length, v))


# A single layer is the smallest wide family, and the only one in which two edges could coincide.
OPEN_SHAPES = (
    {"order": 3, "length": 2, "width": 1},
    {"order": 3, "length": 1, "width": 3},
    {"order": 3, "length": 2, "width": 3},
    {"order": 5, "length": 2, "width": 1},
)


def the_size(rng: np.random.Generator) -> Iterator[object]:
    """The size is that of the templates, and its ratio to the printed one tends to 1, unlike that to a near miss."""
    by_templates = partial(templates_give_the_copies, build=open_families, rng=rng)
    yield exhaustive("The size, template by template", OPEN_SHAPES, by_templates)
    tends_to_1 = partial(limit, along=DECADES, to=1, within=1e-6)
    as_printed = partial(open_size_over, printed_open_size, v=5)
    yield tends_to_1("The size over the printed one, at width 5 and length log₄ n", as_printed)
    for wrong, formula in NEAR_SIZES.items():
        rejected = tends_to_1(wrong, partial(open_size_over, formula, v=5))
        yield control(rejected.with_sides("the size over the formula", "the claimed limit"))


def printed_signal(length: int, v: int) -> Any:
    """λ^(2(ℓ − 1)v)."""
    return LAM ** (2 * (length - 1) * v)


def corrected_signal(length: Any, v: Any) -> Any:
    """λ^((2ℓ − 1)v)."""
    return LAM ** ((2 * length - 1) * v)


def mean_is_signal_times_size(n: int, length: int, width: int, *, signal: Callable[[int, int], Any]) -> Comparison:
    """E[P_i x_i] is the `signal`, a power of λ, times |S_i|, as an identity in λ."""
    family, definition = open_families(order=3, length=length, width=width)
    return equal(verify.mean(family, n=n, lam=LAM), signal(length, width) * definition.size(n))


def signal_one_short(length: int, v: int) -> Any:
    """Wrong: λ^((2ℓ − 1)v − 1)."""
    return corrected_signal(length, v) / LAM


def signal_erratum(lengths: Sequence[int], widths: Sequence[int]) -> Erratum:
    """The printed power of λ leaves out one layer."""
    smallest = grid(n=[COPY_VERTICES], length=[2], width=[1])
    shapes = grid(length=lengths_from(2, lengths), width=widths)
    cases = [{"n": with_room(POWER_N, levels.recovery(order=3, **shape)), **shape} for shape in shapes]
    as_printed = partial(mean_is_signal_times_size, signal=printed_signal)
    as_corrected = partial(mean_is_signal_times_size, signal=corrected_signal)
    return erratum(
        "statement",
        "typo",
        printed=r"$\lambda^{2(\ell - 1)v}$",
        corrected=r"$\lambda^{(2\ell - 1)v}$, one factor for each edge",
        effect="None: the first line of its proof has the right power, and so has the proof of Lemma B.16.",
        harmless=True,
        symbols=notation.of_tensors(
            "Y p=3 copy",
            r"The power of $\lambda$ is a factor of $E[P_i(Y) x_i]$, where $P_i$ sums the product of "
            "$Y$ over the copies with root $i$.",
        ),
        sides=("the exact mean", "the mean with the printed power"),
        refutation=exhaustive("The exact mean, against the printed one", smallest, as_printed),
        repair=exhaustive("The exact mean", cases, as_corrected, kind="symbolic"),
    )


def proof_gives_the_mean(length: int, width: int, n: int) -> Iterator[Comparison]:
    """The proof's count is the size, and with the proof's mean of one copy it gives the exact mean."""
    family, definition = open_families(order=3, length=length, width=width)
    yield run_gives_the_size(length, width, n, build=levels.recovery)
    yield equal(mean_of_one_copy(definition, LAM) * definition.size(n), verify.mean(family, n=n, lam=LAM))


def the_mean_for_all_n() -> Iterator[object]:
    """The proof of the lemma, the test of its encoding, and the length that it leaves out."""
    yield proof(
        "The mean is the corrected one, up to a factor 1 − (3ℓv)²/n",
        partial(open_mean_proofs, printed_open_size, corrected_signal),
        scope=OPEN_MEAN_SCOPE,
        covers="whole",
        wrong=partial(open_mean_proofs, with_one_more_halving, corrected_signal),
        variant="The same with the power (3v + 1)/2 of 2",
    )
    cases = grid(length=[2, 3], width=[1, 3], n=[29])
    yield exhaustive("The proof's product is the mean", cases, proof_gives_the_mean)
    yield control(exhaustive("So it is at length 1", grid(length=[1], width=[3], n=[29]), proof_gives_the_mean))


def monomial_of_one_copy(Y: Any, x: Any) -> Any:
    """χ_α = Y₀₁₂ Y₁₂₃ Y₃₄₄."""
    return prod(Y[edge] for edge in ONE_COPY)


def mean_matches_outcomes(x: tuple[Fraction, ...], noise: Any) -> Comparison:
    """At n = 5, where every copy has the same mean, E[P₀ | x] is |S₀| times E[χ_α | x] summed over every outcome."""
    family, definition = open_families(order=3, length=2)
    of_one_copy = outcomes.expectation(monomial_of_one_copy, ONE_COPY, x=x, lam=OUTCOME_LAM, noise=noise)
    return equal(verify.mean(family, x=x, lam=OUTCOME_LAM, at=(0,)), definition.size(COPY_VERTICES) * of_one_copy)


OPEN_READINGS = (
    Reading(
        location="Definition 3.1",
        printed=r"Level $2\ell - 1$ has one vertex, and the last edge $(u, v, v')$ takes $v$ and $v'$ from that level.",
        read_as=r"$v = v'$: the one vertex fills two slots of the last edge.",
        because="Definition B.13 gives the vertices of that level degree 2, and Figure 1 ends in a repeated vertex.",
    ),
    Reading(
        location="Definition B.13",
        printed=r"""Level 0 has $(v - 1)/2$ vertices besides the root. They, and those of the last level, have degree 2
        in a bipartite connection with the next level.""",
        read_as=r"""The width $v$ is odd. Each such vertex fills two slots of its layer, possibly in one edge. Every
        edge lists level $t$ and then level $t + 1$, in any order within a block, and a copy is a set of distinct
        edges.""",
        because=r"The printed size, with its factor $2^{(3v-1)/2}$, comes out so.",
    ),
    Reading(
        printed=r"No least length.",
        read_as=r"$\ell \ge 2$.",
        because=r"""The length that is used is logarithmic. At $\ell = 1$ both levels of the one layer repeat their
        vertices, so from width 3 on two edges could coincide, and the family is smaller by a constant factor.""",
    ),
)


@tensor_claim(
    "lemma-B.14",
    title="The mean of the open polynomial",
    location="Appendix B.4; Definitions 3.1 and B.13",
    statement=r"""$$E[P_i(Y) x_i] = (1 - o(1)) \lambda^{2(\ell - 1)v} \left( \binom{n}{v} \binom{n}{2v}
    \right)^{\ell - 1} \binom{n}{(v-1)/2} \binom{n}{v} \frac{((2v)!)^{2\ell - 1}}{2^{(3v-1)/2}}.$$""",
    hypotheses=r"""The entries of $x$ and $W$ are independent, with mean 0 and variance 1. As in Lemma B.6,
    $\ell v = o(\sqrt{n})$.""",
    finite_form=r"""The mean is a power of $\lambda$ times the size of the family, as an identity in $\lambda$. The size
    equals the count level by level, and its ratio to the printed one tends to 1. The polynomial that is sampled equals
    the sum over the listed copies, and the mean for a fixed spike is fuzzed against the sum over every outcome of the
    noise.""",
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
    yield OPEN_READINGS
    yield signal_erratum(length, width)
    yield the_mean_for_all_n()
    one_short = partial(mean_is_signal_times_size, signal=signal_one_short)
    yield control(exhaustive("One power of λ fewer", grid(n=[POWER_N], length=[2], width=[3]), one_short))
    yield the_size(rng)

    families = open_families(order=3, length=2)
    n = with_room(n, families.definition)
    is_evaluated = partial(evaluates_to_listed_sum, at=[(0, 1, 2), (1, 2, 2)], families=families, rng=rng)
    yield exhaustive("The evaluated polynomial", grid(n=[n], outlier=OUTLIERS), is_evaluated)
    when_symmetric = partial(symmetric_data_agree, build=open_families, rng=rng)
    yield exhaustive("The same copies, on symmetric data", OPEN_SHAPES[:1], when_symmetric)

    fuzzed = partial(fuzz, check=mean_matches_outcomes, rng=rng)
    spikes, noises = strategies.spikes(COPY_VERTICES), strategies.noises(finite=True, atoms=2)
    yield fuzzed("The mean given x at n = 5, from every outcome on one copy", examples=examples, x=spikes, noise=noises)
    ones, biased = st.just((1,) * COPY_VERTICES), strategies.biased_laws()
    yield control(fuzzed("The noise may have a mean", examples=BIASED_EXAMPLES, x=ones, noise=biased))
    yield sampled_signal("The mean of ⟨P, x⟩", families.catalog, n=n, rng=rng, lam=Fraction(5, 4))


LONGEST_LAID = 3  # up to this length, one copy can be laid on another in every way
# The edge sets of these are listed whatever lengths are asked for.
WIDE_AND_LONG = (levels.recovery(order=3, length=2, width=3), levels.recovery(order=3, length=5))


def has_spare_vertices(met: Meeting) -> bool:
    """The first case: 2r > 3k."""
    return 2 * met.r > 3 * met.k


def is_path(met: Meeting) -> bool:
    """The second case: 2r = 3k > 0, and what is shared is a path from the root, with k_t = 1 in the first k layers."""
    return 2 * met.r == 3 * met.k > 0 and met.rooted and met.edges[: met.k] == (1,) * met.k


def is_disjoint(met: Meeting) -> bool:
    """The third case: r = k = 0."""
    return met.r == met.k == 0


def spans(met: Meeting) -> bool:
    """The last case: 3k ≥ 2r ≥ 3k − 1, and k_t ≥ 1 for all t."""
    return 3 * met.k >= 2 * met.r >= 3 * met.k - 1 and min(met.edges) >= 1


def is_printed_path(met: Meeting) -> bool:
    """The second case, with the printed k_t = 1 for all t."""
    return is_path(met) and set(met.edges) == {1}


def has_more_spare_vertices(met: Meeting) -> bool:
    """Too narrow: 2r > 3k + 1."""
    return 2 * met.r > 3 * met.k + 1


def spans_with_equality(met: Meeting) -> bool:
    """Too narrow: the last case, with 2r = 3k."""
    return spans(met) and 2 * met.r == 3 * met.k


def spans_twice(met: Meeting) -> bool:
    """Too narrow: the last case, with k_t ≥ 2."""
    return spans(met) and min(met.edges) >= 2


CASES = (has_spare_vertices, is_path, is_disjoint, spans)
PRINTED_CASES = (has_spare_vertices, is_printed_path, is_disjoint, spans)
NARROWER_CASES = {
    "In the first case, 2r > 3k + 1": (has_more_spare_vertices, is_path, is_disjoint, spans),
    "In the last case, 2r = 3k": (has_spare_vertices, is_path, is_disjoint, spans_with_equality),
    "In the last case, every k_t ≥ 2": (has_spare_vertices, is_path, is_disjoint, spans_twice),
}


def falls_under_one(cases: Sequence[Callable[[Meeting], bool]], met: Meeting, **shown_only: object) -> Comparison:
    """Exactly one of the cases holds."""
    return equal(len([case for case in cases if case(met)]), 1)


def path_erratum(lengths: Sequence[int]) -> Erratum:
    """A shared path may stop before the last layer."""
    laid = sorted({min(length, LONGEST_LAID) for length in lengths})
    every = [{"length": ell, **case} for ell in laid for case in every_meeting(levels.recovery(order=3, length=ell))]
    return erratum(
        "statement",
        "typo",
        printed=r"The second case explains its path by $k_t = 1$ for all $t \in [2\ell]$.",
        corrected=r"$k_t = 1$ along the path, and $k_t = 0$ after it.",
        effect="""None: the words before the parenthesis are right, the proof treats paths that stop early, and the
        proof of Lemma B.19 sums over them.""",
        harmless=True,
        symbols=notation.of_tensors("copy k,r k_t,r_t s"),
        sides=("the number of printed cases that cover this overlap", "the number that the lemma needs"),
        refutation=exhaustive(
            "Every overlap, against the printed cases", every, partial(falls_under_one, PRINTED_CASES)
        ),
        repair=exhaustive("Every overlap", every, partial(falls_under_one, CASES)),
    )


@tensor_claim(
    "lemma-B.15",
    title="How two open hypergraphs can overlap",
    location="Appendix B.4",
    statement=r"""Two copies with the same root that share $k$ edges and $r$ other vertices fall into one of four cases:
    $2r > 3k$; $2r = 3k$, and they share a path from the root ($k_t = 1$ for all $t \in [2\ell]$); $r = k = 0$; or
    $3k \ge 2r \ge 3k - 1$ and every $k_t \ge 1$.""",
    hypotheses=r"Both copies belong to $S_{\ell,v,i}$, and $k_t$ counts the shared edges in layer $t$ of the first.",
    finite_form="""Every way to lay one copy on another at width 1, up to length 3. For longer and wider families, every
    set of edges of a random copy, with at most one more vertex. Each falls under exactly one case.""",
    full={"length": (2, 3), "trials": 8},
    most={"length": 8, "trials": 1000},
)
def lemma_b_15(rng: np.random.Generator, length: tuple[int, ...] = (2,), trials: int = 1) -> Iterator[object]:
    yield path_erratum(lengths_from(2, length))
    yield the_row_for_all_lengths(CASES, rng)

    asked_for = [levels.recovery(order=3, length=ell) for ell in length]
    edge_sets = every_edge_set([*WIDE_AND_LONG, *asked_for], trials=trials, rng=rng)
    yield exhaustive("Every edge set of wider and longer copies", edge_sets, partial(falls_under_one, CASES))

    smallest = every_meeting(levels.recovery(order=3, length=2))
    for wrong, cases in NARROWER_CASES.items():
        yield control(exhaustive(wrong, smallest, partial(falls_under_one, cases)))
