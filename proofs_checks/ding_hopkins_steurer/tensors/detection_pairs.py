"""Appendix B.3: counting the pairs of closed hypergraphs, and summing over their profiles."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import exp, factorial, lgamma, log, log2, sqrt
from typing import Any

from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    Untested,
    at_least,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
)

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.families import closed_families, lengths_from
from ..support.tensors.overlap_checks import pair_counts_agree
from ..support.tensors.pair_bounds import (
    HOW_PAIRS_ARE_CHECKED,
    PER_SHARED_VERTEX,
    fewest_vertices,
    roomy,
    the_power_of_length,
    the_power_of_width,
    the_whole_bound,
)
from ..support.tensors.profile_checks import GENERIC_PSI, LISTED_SHAPES, LISTING_ETA, listed_sum
from ..support.tensors.profiles import Counts, every_profile, ring_range
from ..support.tensors.setting import DECADES, tensor_claim
from .pair_count_proofs import the_bound_for_all_n
from .profile_proofs import the_ring_sum_for_all_lengths


def printed_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any) -> Any:
    """|S|² n^(−r) v^(2r − 4k) ℓ^(2r − 3k) v^(k/2) 4^r."""
    return size**2 * n**-r * v ** (2 * r - 4 * k) * length ** (2 * r - 3 * k) * v ** (k / 2) * PER_SHARED_VERTEX**r


def log_printed_factor(edges: Counts, vertices: Sequence[int]) -> float:
    """log Π r_t! / k_t!."""
    return sum(lgamma(r_t + 1) - lgamma(k_t + 1) for k_t, r_t in zip(edges, vertices, strict=True))


def log_corrected_factor(edges: Counts, vertices: Sequence[int]) -> float:
    """log Π (2k_t)! / r_t!."""
    return sum(lgamma(2 * k_t + 1) - lgamma(r_t + 1) for k_t, r_t in zip(edges, vertices, strict=True))


def corrected_factor_is_within(v: int, edges: Counts, vertices: Sequence[int]) -> Comparison:
    """The corrected factor is at most v^(k/2) 4^r, in r-th roots."""
    k, r = sum(edges), sum(vertices)
    return at_most(exp((log_corrected_factor(edges, vertices) - k / 2 * log(v)) / r), PER_SHARED_VERTEX)


def root_of_printed_factor(v: int) -> float:
    """The r-th root of the printed factor at k = 0 and r = r₀ = v, over v. It would vanish if the root were bounded."""
    return exp(log_printed_factor(edges=(0,), vertices=(v,)) / v) / v


def factors_count_a_whole_copy(width: int) -> Iterator[Comparison]:
    """With everything shared at length 2, the two factors agree: each is the number of copies over (n)_r."""
    definition = levels.detection(order=3, length=2, width=width)
    edges, r = (width,) * len(definition.joins), definition.vertices
    for log_factor in (log_corrected_factor, log_printed_factor):
        yield close(exp(log_factor(edges, definition.free)), definition.size(n=r) / factorial(r))


def tightest_profiles(widths: Sequence[int]) -> Iterator[dict[str, Any]]:
    """At length 2, each layer shares no edge, one, half or all. The fewest r_t make the corrected factor largest."""
    for v in widths:
        definition = levels.detection(order=3, length=2, width=v)
        for edges in product((0, 1, v // 2, v), repeat=len(definition.joins)):
            if any(edges):
                yield {"v": v, "edges": edges, "vertices": fewest_vertices(definition, edges)}


def inverted_factor_erratum() -> Erratum:
    """The last display of the proof has the wrong factor."""
    widths = DECADES[:4]
    cases = tightest_profiles(widths)
    return erratum(
        "proof",
        "typo",
        printed=r"The last display has the factor $\prod_t r_t!/k_t!$, which it bounds by $v^{k/2} \exp(O(r))$.",
        corrected=r"""The choice of $\alpha \cap \beta$ contributes $\prod_t (2k_t)!/r_t!$. The printed factor is about
        as large when every shared vertex lies on two shared edges, but at $k = 0$ and $r = r_0 = v$ it is $v!$.""",
        effect="None: the lemma's bound is right, and the proof's earlier display has the right factor.",
        symbols=notation.of_tensors("copy closed-k,r k_t,r_t"),
        sides=(
            "the r-th root of the printed factor, for k = 0 and r = r₀ = v and divided by v,",
            "its limit under the printed bound",
        ),
        refutation=limit(
            "With k = 0 and r = r₀ = v, the r-th root of the printed factor is o(v)",
            root_of_printed_factor,
            widths,
            to=0,
            within=0.1,
            name="v",
        ),
        repair=exhaustive("The corrected factor is at most v^(k/2) 4^r", cases, corrected_factor_is_within),
    )


@tensor_claim(
    "lemma-B.8",
    title="Counting pairs of closed hypergraphs",
    location="Appendix B.3",
    statement=r"""The pairs that share $r_t$ vertices in level $t$ and $k_t$ edges in layer $t$ of the first copy number
    at most $$|S_{\ell,v}|^2 n^{-r} v^{2r - 4k} \ell^{2r - 3k} v^{k/2} \exp(O(r)).$$""",
    hypotheses=r"$\ell = O(\log n)$, $v = o(n^{1 - \Omega(1)})$, and the totals have $k, r \le \ell v$.",
    finite_form=HOW_PAIRS_ARE_CHECKED,
    depends=("lemma-B.6", "lemma-B.7"),
    asymptotic=True,
    most={"n": 10**100},
)
def lemma_b_8(n: tuple[int, ...] = (30, 10**3, 10**12)) -> Iterator[object]:
    ring = partial(levels.detection, order=3)
    cases = grid(order=[3], length=[2], width=[1], route=["closed", "subsets"], n=roomy(n, ring(length=2)))
    yield exhaustive(
        "The pairs by k and r, counted three ways", cases, partial(pair_counts_agree, build=closed_families)
    )

    yield the_bound_for_all_n(printed_pair_bound, closed_families, grid(order=[3], length=[2]), at="at length 2")
    yield the_whole_bound(printed_pair_bound, ring(length=2), sizes=n)
    yield the_power_of_length(printed_pair_bound, ring)
    yield the_power_of_width(printed_pair_bound, ring)

    yield inverted_factor_erratum()
    yield exhaustive("Both factors, on a whole copy", grid(width=[1, 2, 3]), factors_count_a_whole_copy)


LARGEST_PSI = 0.75  # the finite form's ψ ≤ 3/4
SHORTEST_BOUNDED = 16  # from this length on, the sum lies between these two multiples of ℓ/η
LEAST_MULTIPLE, MOST_MULTIPLE = 2, 4
RING_LENGTHS = (4, 8, 16, 64, 256)  # at the last, 4ℓ/η is below 0.01

# At length 2 and width 1: the k_t of no edge, one, two adjacent, two opposite, and a whole ring.
RING_EDGES = ((0, 0, 0, 0), (1, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0), (1, 1, 1, 1))
MOST_RING_VERTICES = 8  # 2v in each of 4 levels


def in_ring_range(k: Counts, r: Counts) -> bool:
    """r_t ≥ δ(t) max(k_(t−1), k_t) for every t, where k_(−1) is the last k_t."""
    delta = (1, 2)  # at even t and at odd t
    return all(r[t] >= delta[t % 2] * max(k[t - 1], k[t]) for t in range(len(r)))


def ring_transfer_matches_listing(length: int, width: int) -> Comparison:
    """The transfer matrices give the sum over the k_t, r_t ∈ {0, …, 2v} in the range. Both take 1/η for η."""
    every = every_profile(layers=2 * length, levels=2 * length, largest=2 * width)
    allowed = [(k, r) for k, r in every if in_ring_range(k, r)]
    by_transfer = ring_range(length, width).total(LISTING_ETA, GENERIC_PSI)
    return close(by_transfer, listed_sum(allowed, p=3, eta=LISTING_ETA, psi=GENERIC_PSI))


def printed_eta(length: int) -> float:
    """η = ℓ² log₂ ℓ, which is ω(ℓ²)."""
    return length**2 * log2(length)


def linear_eta(length: int) -> float:
    """Too small: η = ℓ."""
    return length


def ring_sum(length: int, width: int, psi: float = LARGEST_PSI, eta: Callable[[int], float] = printed_eta) -> float:
    """Σ η^(−r + 3k/2) ψ^k over the profiles in the range that have 2r ≥ 3k + 1, by transfer matrices."""
    return ring_range(length, width).total(1 / eta(length), psi)


def ring_sum_with_half_a_power_more(length: int, width: int, psi: float) -> float:
    """Wrong: Σ η^(−r + 2k) ψ^k, which is the sum at ψ √η."""
    return ring_sum(length, width, psi * sqrt(printed_eta(length)))


def length_over_eta(length: int) -> float:
    """ℓ/η = 1 / (ℓ log₂ ℓ)."""
    return 1 / (length * log2(length))


def ring_sum_is_of_size(length: int, width: int, psi: float, *, the_sum: Callable[..., float]) -> Iterator[Comparison]:
    """2ℓ/η ≤ the sum ≤ 4ℓ/η."""
    multiple = the_sum(length, width, psi) / length_over_eta(length)
    yield at_most(multiple, MOST_MULTIPLE)
    yield at_least(multiple, LEAST_MULTIPLE)


def ring_sum_over_leading_term(length: int, *, width: int) -> float:
    """The sum over (2 + ψ² / (1 − ψ²)) ℓ/η: a lone vertex in any of 2ℓ levels, or a run between two even levels."""
    psi = LARGEST_PSI
    return ring_sum(length, width, psi) / ((2 + psi**2 / (1 - psi**2)) * length_over_eta(length))


def printed_choices_squared(length: int, *, k: int, r: int) -> Fraction:
    """ℓ^(2r − 3k), the square of the printed count."""
    return Fraction(length) ** (2 * r - 3 * k)


def choices_squared(length: int, *, k: int, r: int) -> Fraction:
    """(2ℓ)^(2r − 3k), the square of the count over 2ℓ levels."""
    return printed_choices_squared(2 * length, k=k, r=r)


def choices_are_within(edges: Sequence[int], r: int, *, bound: Callable[..., Fraction]) -> Comparison:
    """At length 2 and width 1, the squared number of (r_t) with the sum r that go with the k_t is at most the bound."""
    choices = ring_range(length=2, width=1).choices(edges, r)
    return at_most(choices**2, bound(length=2, k=sum(edges), r=r))


def choices_attain_the_bound(length: int, k_t: int, r: int) -> Comparison:
    """At width 2, with the same k_t in every layer, the squared number of (r_t) is (2ℓ)^(2r − 3k)."""
    edges = (k_t,) * (2 * length)
    choices = ring_range(length, width=2).choices(edges, r)
    return equal(choices**2, choices_squared(length, k=sum(edges), r=r))


# One vertex more than the shared edges need, which may lie in any level.
ONE_SPARE_VERTEX = ({"length": 2, "k_t": 0, "r": 1}, {"length": 2, "k_t": 1, "r": 7}, {"length": 3, "k_t": 0, "r": 1})


def the_choices() -> Iterator[Evidence]:
    """The r_t can be chosen in at most (2ℓ)^(r − 3k/2) ways, which is attained. With ℓ for 2ℓ that fails."""
    profiles = list(grid(edges=RING_EDGES, r=range(MOST_RING_VERTICES + 1)))
    over_all_levels = partial(choices_are_within, bound=choices_squared)
    over_half = partial(choices_are_within, bound=printed_choices_squared)
    yield exhaustive("The choices of the shared vertices, squared, at length 2", profiles, over_all_levels)
    yield exhaustive("One spare vertex attains that count", ONE_SPARE_VERTEX, choices_attain_the_bound)
    yield control(exhaustive("That count with ℓ for the 2ℓ levels", profiles, over_half))


LEVELS_READING = Reading(
    printed=r"Once the $k_t$ are fixed for $t \in [\ell]$, the $r_t$ can be chosen in $\ell^{r - 3k/2}$ ways.",
    read_as=r"There $\ell$ is the number of levels. In the lemma's notation the count is at most $(2\ell)^{r - 3k/2}$.",
    because=r"The same line lets $t$ run over $[\ell]$, and $\eta$ absorbs the constant.",
)
SQUARE_HAS_ROOM = Untested(
    what=r"The exponent 2 in $\eta = \omega(\ell^2)$",
    because=r"""It is more than the lemma needs, so its near misses are true as well. The sum is of order $\ell / \eta$,
    and stops vanishing only at $\eta = \ell$.""",
)


@tensor_claim(
    "lemma-B.11",
    title="The sum over closed profiles",
    location="Appendix B.3",
    statement=r"""Sum $\eta^{-r + 3k/2} \psi^k$ over all $r_t, k_t \in \{0, 1, \ldots, 2v\}$ around a ring of $2\ell$
    levels with $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ and $2r \ge 3k + 1$. The result is $o(1)$.""",
    hypotheses=r"$\eta = \omega(\ell^2)$, $\psi < 1$ is constant, and $\delta(t)$ is 1 for even $t$ and 2 for odd $t$.",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^2 \log_2 \ell$ and
    $\psi \le 3/4$ the sum lies between $2 \ell / \eta$ and $4 \ell / \eta$ from $\ell = 16$ on. Its leading term is
    $(2 + \psi^2 / (1 - \psi^2)) \ell / \eta$.""",
    asymptotic=True,
    full={"width": (1, 2, 3, 5, 8), "length": (16, 32, 64, 256, 1024, 4096)},
    most={"length": 10**6, "width": 40},
)
def lemma_b_11(length: tuple[int, ...] = (16, 64, 256), width: tuple[int, ...] = (1, 2)) -> Iterator[object]:
    yield the_ring_sum_for_all_lengths()
    yield exhaustive("Term by term", LISTED_SHAPES, ring_transfer_matches_listing)
    cases = grid(length=lengths_from(SHORTEST_BOUNDED, length), width=width, psi=[0.25, LARGEST_PSI])
    yield exhaustive("The sum is of order ℓ/η", cases, partial(ring_sum_is_of_size, the_sum=ring_sum))
    shortest = grid(length=[SHORTEST_BOUNDED], width=[1], psi=[0.25])  # on long rings the wrong sum overflows
    near_miss = partial(ring_sum_is_of_size, the_sum=ring_sum_with_half_a_power_more)
    yield control(exhaustive("The exponent −r + 2k", shortest, near_miss))

    along_lengths = partial(limit, along=RING_LENGTHS, within=0.01, name="length")
    the_sum = partial(ring_sum, width=2)
    yield along_lengths("The sum, at width 2", the_sum, to=0)
    yield along_lengths("The sum over its leading term, at width 2", partial(ring_sum_over_leading_term, width=2), to=1)
    rejected = along_lengths("ψ may exceed 1, at width 2", partial(the_sum, psi=1.05), to=0)
    yield control(rejected.with_sides("the sum", "the claimed limit"))
    rejected = along_lengths("η = ℓ is enough, at width 2", partial(the_sum, eta=linear_eta), to=0)
    yield control(rejected.with_sides("the sum", "the claimed limit"))
    yield SQUARE_HAS_ROOM

    yield LEVELS_READING
    yield the_choices()
