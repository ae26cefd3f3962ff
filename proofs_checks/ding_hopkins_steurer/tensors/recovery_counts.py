"""Appendix B.4: counting the pairs of open hypergraphs at order 3, and summing over their profiles."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from verify.harness import Comparison, Erratum, close, control, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.families import open_families
from ..support.tensors.overlap_checks import (
    PER_SHARED_VERTEX,
    corrected_block,
    on_every_profile,
    on_paths_from_root,
    on_runs_of_layers,
    over_n_per_edge,
    over_v_per_edge,
    pair_counts_agree,
    printed_block,
)
from ..support.tensors.profile_checks import (
    LISTED_SHAPES,
    LISTING_ETA,
    OPEN_LENGTHS,
    OPEN_PSI,
    PSI_ABOVE_1,
    RANGES,
    open_sum,
    open_sum_is_within,
)
from ..support.tensors.profiles import Counts, every_profile
from ..support.tensors.setting import tensor_claim


def printed_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any) -> Any:
    """|S_i|² n^(−r) v^(2r − 7k/2) ℓ^(2r − 3k) 4^r."""
    return size**2 * n**-r * v ** (2 * r - 7 * k / 2) * length ** (2 * r - 3 * k) * PER_SHARED_VERTEX**r


def open_pair_counts_agree(length: int, n: int) -> Comparison:
    """At this length, the two counts of the pairs with each (k, r) agree."""
    return pair_counts_agree(n, families=open_families(order=3, length=length))


def swapped_levels_erratum() -> Erratum:
    """The proof exchanges the odd levels and the even ones. At order 3, p₁ = 1 and p₂ = 2."""
    definition = levels.recovery(order=3, length=2)
    return erratum(
        "proof",
        "typo",
        printed=r"""In $N_{\alpha \cap \beta}$, an edge takes one vertex of an odd level and two of an even one:
        $\binom{r_{2t-1}}{k_{2t-1}}$ and $\binom{r_{2t}}{2k_{2t}}$. The proof of Lemma B.25 repeats this.""",
        corrected=r"$\binom{r_{2t-1}}{2k_{2t-1}}$ and $\binom{r_{2t}}{k_{2t}}$, as in the proof of Lemma B.8.",
        effect=r"None: either way these factors are at most $e^{O(r)}$.",
        refutation=on_paths_from_root(
            "Paths from the root, against the printed count", definition, block=printed_block
        ),
        repair=on_paths_from_root(
            "Paths from the root, against the corrected count", definition, block=corrected_block
        ),
    )


@tensor_claim(
    "lemma-B.17",
    title="Counting pairs of open hypergraphs",
    location="Appendix B.4",
    statement=r"""The pairs with one root that share $r_t$ other vertices in level $t$ and $k_t$ edges in layer $t$ of
    the first copy number at most $$|S_{\ell,v,i}|^2 n^{-r} v^{2r - 7k/2} \ell^{2r - 3k} e^{O(r)}.$$""",
    hypotheses=r"$\ell = O(\log n)$, $v = o(n)$, and the totals $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $4^r$ for $e^{O(r)}$. At width 1 and each given length, every profile with $r \ge 1$ is counted
    exactly, also beyond $k, r \le \ell v$. At $r = 0$ the bound is the number of all pairs. An $n$ below 5 times the
    vertices of a copy is raised to that. The power of $v$ is checked at length 3 up to $v = 10^4$, on the edge sets
    that both copies hold in the same layers.""",
    depends=("lemma-B.14",),
    asymptotic=True,
    full={"length": (2, 3)},
    most={"n": 10**100, "length": 4},
)
def lemma_b_17(n: tuple[int, ...] = (30, 10**3, 10**12), length: tuple[int, ...] = (2,)) -> Iterator[object]:
    yield exhaustive("The pairs by k and r, counted two ways", grid(length=length, n=n), open_pair_counts_agree)

    for ell in length:
        definition = levels.recovery(order=3, length=ell)
        yield on_every_profile(f"The bound on every profile, at length {ell}", definition, n, bound=printed_pair_bound)
    definition = levels.recovery(order=3, length=2)
    over_n = partial(over_n_per_edge, printed_pair_bound)
    yield control(on_every_profile("One more factor 1/n for each shared edge", definition, n, bound=over_n))

    yield on_runs_of_layers("The power of the width", levels.recovery, order=3, bound=printed_pair_bound)
    over_v = partial(over_v_per_edge, printed_pair_bound)
    yield control(on_runs_of_layers("One more factor 1/v for each shared edge", levels.recovery, order=3, bound=over_v))
    yield swapped_levels_erratum()


def inner_levels_fit(k: Counts, r: Counts) -> bool:
    """r_t ≥ δ(t) max(k_(t−1), k_t) for 1 ≤ t ≤ 2ℓ − 2."""
    delta = (1, 2)  # at even t and at odd t
    return all(r[t] >= delta[t % 2] * max(k[t - 1], k[t]) for t in range(1, len(r) - 1))


def in_printed_range(k: Counts, r: Counts, v: int) -> bool:
    """r₀ + 1 ≥ k₀, the inner levels fit, and v ≥ r_(2ℓ−1) ≥ 2k_(2ℓ−2), since no layer follows the last level."""
    return r[0] + 1 >= k[0] and inner_levels_fit(k, r) and v >= r[-1] >= 2 * k[-1]


def in_wider_range(k: Counts, r: Counts, v: int) -> bool:
    """As Lemma B.19 needs: 2r₀ + 1 ≥ k₀, the inner levels fit, and 2v ≥ r_(2ℓ−1) ≥ k_(2ℓ−2)."""
    return 2 * r[0] + 1 >= k[0] and inner_levels_fit(k, r) and 2 * v >= r[-1] >= k[-1]


def listed_sum(length: int, v: int, *, in_range: Callable[..., bool], eta: float, psi: float) -> float:
    """Σ η^(r − 3k/2) ψ^k, term by term, over the k_t, r_t ∈ {0, …, 2v} in the range that have 2r ≥ 3k + 1."""
    total = 0.0
    for edges, vertices in every_profile(layers=2 * length - 1, levels=2 * length, largest=2 * v):
        k, r = sum(edges), sum(vertices)
        if 2 * r >= 3 * k + 1 and in_range(edges, vertices, v):
            total += eta ** (r - 3 * k / 2) * psi**k
    return total


def transfer_matches_listing(length: int, width: int, *, range_name: str, in_range: Callable[..., bool]) -> Comparison:
    """The transfer matrices of that range give the listed sum."""
    by_transfer = RANGES[range_name](order=3, length=length, width=width).total(LISTING_ETA, OPEN_PSI)
    return close(by_transfer, listed_sum(length, width, in_range=in_range, eta=LISTING_ETA, psi=OPEN_PSI))


def eight_root_eta(length: int) -> float:
    """8 √η = 8 ℓ⁻⁵."""
    return 8 / length**5


@tensor_claim(
    "lemma-B.18",
    title="The sum over open profiles",
    location="Appendix B.4",
    statement=r"""Sum $\eta^{r - 3k/2} \psi^k$ over the profiles on $2\ell$ levels in a row with $r_0 + 1 \ge k_0$,
    $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \ge 1$, and $2r \ge 3k + 1$. The result is $o(1)$.""",
    hypotheses=r"""$\eta = O(\ell^{-10})$, $\psi < 1$ is constant, and $\delta(t)$ is 1 for even $t$ and 2 for odd $t$.
    Every $k_t$ and $r_t$ is at most $2v$, and the last $r_t$ at most $v$.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^{-10}$ and $\psi = 1/2$
    the sum is, from $\ell = 2$ on, at most $8 \sqrt{\eta}$, on the printed range and on the wider one that
    Lemma B.19 needs. That is checked at widths 1 and 3, and 5 in the full profile. No layer follows the last level.""",
    asymptotic=True,
    full={"width": (1, 3, 5), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"length": 10**6, "width": 30},
)
def lemma_b_18(length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)) -> Iterator[object]:
    as_printed = partial(transfer_matches_listing, range_name="printed", in_range=in_printed_range)
    yield exhaustive("Term by term, on the printed range", LISTED_SHAPES, as_printed)
    as_widened = partial(transfer_matches_listing, range_name="wider", in_range=in_wider_range)
    yield exhaustive("Term by term, on the wider range", LISTED_SHAPES, as_widened)

    cases = grid(length=[2, *length], width=width, range_name=["printed", "wider"])
    yield exhaustive("The bound, on both ranges", cases, partial(open_sum_is_within, order=3, bound=eight_root_eta))

    vanishes = partial(limit, along=OPEN_LENGTHS, to=0, within=1e-6, name="length")
    the_sum = partial(open_sum, order=3, width=1, range_name="wider")
    yield vanishes("The sum, on the wider range at width 1", the_sum)
    yield control(vanishes("ψ may exceed 1, on the wider range at width 1", partial(the_sum, psi=PSI_ABOVE_1)))
