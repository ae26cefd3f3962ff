"""Appendix C.3: counting the pairs of open hypergraphs at even orders, and summing over their profiles."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import comb, factorial
from typing import Any

import estimators as est
from verify.harness import Comparison, Erratum, at_least, close, control, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.families import open_families
from ..support.tensors.levels import Definition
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
from ..support.tensors.setting import DECADES, even_orders, tensor_claim
from .even_recovery import SPLIT

P1, P2 = levels.split(order=4)  # the errata are shown at order 4, where p₁ = 1 and p₂ = 3


def printed_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any, p: int) -> Any:
    """|S_ij|² n^(−r) v^(2r − 2(1 − p)k + (p − 2)k/2) ℓ^(2r − pk) 4^r."""
    power_of_v = 2 * r - 2 * (1 - p) * k + (p - 2) * k / 2
    return size**2 * n**-r * v**power_of_v * length ** (2 * r - p * k) * PER_SHARED_VERTEX**r


def derived_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any, p: int) -> Any:
    """The proof's smaller bound: |S_ij|² n^(−r) v^(2r + 2(1 − p)k + (p − 2)k/2) ℓ^(2r − pk) 4^r."""
    power_of_v = 2 * r + 2 * (1 - p) * k + (p - 2) * k / 2
    return size**2 * n**-r * v**power_of_v * length ** (2 * r - p * k) * PER_SHARED_VERTEX**r


def printed_edge_orders(v: int) -> int:
    """v for each layer."""
    return v


def corrected_edge_orders(v: int) -> int:
    """v! for each layer."""
    return factorial(v)


def even_open_size(n: int, length: int, v: int, *, edge_orders: Callable[[int], int]) -> Fraction:
    """(C(n, p₁v) C(n, p₂v))^(ℓ−1) C(n, (p₁v−1)/2) C(n, (p₂v−1)/2) ((p₁v)! (p₂v)! / orders)^(2ℓ−1) / 2^((pv−2)/2)."""
    inner_levels = (comb(n, P1 * v) * comb(n, P2 * v)) ** (length - 1)
    end_levels = comb(n, (P1 * v - 1) // 2) * comb(n, (P2 * v - 1) // 2)
    layer = Fraction(factorial(P1 * v) * factorial(P2 * v), edge_orders(v))
    return inner_levels * end_levels * layer ** (2 * length - 1) / 2 ** (((P1 + P2) * v - 2) // 2)


def size_over_formula(n: int, *, edge_orders: Callable[[int], int]) -> Fraction:
    """|S_ij| over the proof's formula for it, at p = 4, ℓ = 2 and v = 3."""
    size = est.tensor_recovery(order=4, length=2, width=3).size(n)
    return size / even_open_size(n, length=2, v=3, edge_orders=edge_orders)


def lost_factorial_erratum() -> Erratum:
    """The proof's size of the family divides by v for v!."""
    as_printed = partial(size_over_formula, edge_orders=printed_edge_orders)
    as_corrected = partial(size_over_formula, edge_orders=corrected_edge_orders)
    return erratum(
        "proof",
        "typo",
        printed=r"The size of the family has $v^{2\ell - 1}$ in its denominator.",
        corrected=r"""$(v!)^{2\ell - 1}$, since the $v$ edges of a layer come in no order. A factorial may have been
        lost.""",
        effect="None: the later steps divide by $k_t!$, as they should.",
        refutation=limit(
            "The size over the printed one, at p = 4, ℓ = 2, v = 3", as_printed, DECADES, to=1, within=1e-6
        ),
        repair=limit("The size over the corrected one", as_corrected, DECADES, to=1, within=1e-6),
    )


def swapped_blocks_erratum(definition: Definition) -> Erratum:
    """The proof exchanges the odd levels and the even ones."""
    return erratum(
        "proof",
        "typo",
        printed=r"In $N_{\alpha \cap \beta}$, an edge takes $p_1$ vertices of an odd level and $p_2$ of an even one.",
        corrected="It takes $p_2$ of an odd level and $p_1$ of an even one, as in Definition C.9.",
        effect=r"None: either way these factors are at most $e^{O(r)}$.",
        refutation=on_paths_from_root("Paths from a root, against the printed count", definition, block=printed_block),
        repair=on_paths_from_root("Paths from a root, against the corrected count", definition, block=corrected_block),
    )


def printed_last_level(v: int) -> int:
    """(p₁v − 1) / 2."""
    return (P1 * v - 1) // 2


def corrected_last_level(v: int) -> int:
    """(p₂v − 1) / 2."""
    return (P2 * v - 1) // 2


def completions(n: int, *, last_level: Callable[[int], int]) -> int:
    """N_(α∖β) with nothing shared, at ℓ = 2 and v = 1: C(n, (p₁−1)/2) C(n, last level) C(n, p₂) C(n, p₁) (p₁! p₂!)³."""
    end_levels = comb(n, (P1 - 1) // 2) * comb(n, last_level(1))
    inner_levels = comb(n, P2) * comb(n, P1)
    return end_levels * inner_levels * (factorial(P1) * factorial(P2)) ** 3


def completions_cover_copies(n: int, *, last_level: Callable[[int], int]) -> Comparison:
    """With nothing shared the rest of α is a whole copy, so N_(α∖β) is at least |S_ij|."""
    return at_least(completions(n, last_level=last_level), levels.recovery(order=4, length=2).size(n))


def last_level_erratum() -> Erratum:
    """The proof gives the last level the size of the first."""
    as_printed = partial(completions_cover_copies, last_level=printed_last_level)
    as_corrected = partial(completions_cover_copies, last_level=corrected_last_level)
    return erratum(
        "proof",
        "typo",
        printed=r"In $N_{\alpha \setminus \beta}$, the last level has $(p_1 v - 1)/2$ free vertices.",
        corrected=r"It has $(p_2 v - 1)/2$. In the same display, $k_t!$ stands for $(v - k_t)!$.",
        effect="None: the bound that is drawn from it is right.",
        refutation=exhaustive("The printed count, against the number of copies", grid(n=[100]), as_printed),
        repair=exhaustive("The corrected count covers every copy", grid(n=[7, 100, 10**6]), as_corrected),
    )


@tensor_claim(
    "lemma-C.10",
    title="Counting pairs of open hypergraphs, at even orders",
    location="Appendix C.3; Definition C.9",
    statement=r"""The pairs with the same two roots and a given profile $(k_t, r_t)$ number at most
    $$|S_{\ell,v,i,j}|^2 n^{-r} v^{2r - 2(1-p)k + (p-2)k/2} \ell^{O(2r - pk)} e^{O(r)}.$$""",
    hypotheses=SPLIT + r" Also $\ell = O(\log n)$, $v = o(n)$, and $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $\ell^{2r - pk} 4^r$ for the last two factors, and with the smaller power
    $v^{2r + 2(1-p)k + (p-2)k/2}$ that the proof derives and Lemma C.12 uses; the printed bound follows from it. At
    width 1 the two agree, and every profile with $r \ge 1$ is counted exactly, at order 4 and length 2 and at order 2
    and length 3. At $r = 0$ the bound is the number of all pairs. An $n$ below 5 times the vertices of a copy is raised
    to that. The power of $v$ is checked at length 3 up to $v = 10^4$, on the edge sets that both copies hold in the
    same layers.""",
    asymptotic=True,
    most={"n": 10**100},
)
def lemma_c_10(n: tuple[int, ...] = (40, 10**12)) -> Iterator[object]:
    families = open_families(order=4, length=2)
    yield exhaustive("The pairs by k and r, counted two ways", grid(n=n), partial(pair_counts_agree, families=families))

    definition, printed = families.definition, partial(printed_pair_bound, p=4)
    yield on_every_profile("The bound on every profile, at order 4 and length 2", definition, n, bound=printed)
    paths, printed_for_paths = levels.recovery(order=2, length=3), partial(printed_pair_bound, p=2)
    yield on_every_profile("The bound on every profile, at order 2 and length 3", paths, n, bound=printed_for_paths)
    over_n = partial(over_n_per_edge, printed)
    yield control(on_every_profile("One more factor 1/n for each shared edge", definition, n, bound=over_n))

    derived = partial(derived_pair_bound, p=4)
    yield on_runs_of_layers("The proof's power of the width, at order 4", levels.recovery, order=4, bound=derived)
    over_v = partial(over_v_per_edge, derived)
    yield control(on_runs_of_layers("One more factor 1/v for each shared edge", levels.recovery, order=4, bound=over_v))

    yield lost_factorial_erratum()
    yield swapped_blocks_erratum(definition)
    yield last_level_erratum()


def inner_levels_fit(k: Counts, r: Counts, *, p1: int, p2: int) -> bool:
    """r_t ≥ δ(t) max(k_(t−1), k_t) for 1 ≤ t ≤ 2ℓ − 2."""
    delta = (p1, p2)  # at even t and at odd t
    return all(r[t] >= delta[t % 2] * max(k[t - 1], k[t]) for t in range(1, len(r) - 1))


def in_printed_range(k: Counts, r: Counts, v: int, *, p1: int, p2: int) -> bool:
    """r₀ + 1 ≥ p₂k₀, the inner levels fit, and p₁v ≥ r_(2ℓ−1) ≥ p₂k_(2ℓ−2), since no layer follows the last level."""
    ends_fit = r[0] + 1 >= p2 * k[0] and p1 * v >= r[-1] >= p2 * k[-1]
    return ends_fit and inner_levels_fit(k, r, p1=p1, p2=p2)


def in_wider_range(k: Counts, r: Counts, v: int, *, p1: int, p2: int) -> bool:
    """As Lemma C.12 needs: 2r₀ + 1 ≥ p₁k₀, the inner levels fit, 2r_(2ℓ−1) + 1 ≥ p₂k_(2ℓ−2), and r_(2ℓ−1) ≤ p₂v."""
    ends_fit = 2 * r[0] + 1 >= p1 * k[0] and 2 * r[-1] + 1 >= p2 * k[-1] and r[-1] <= p2 * v
    return ends_fit and inner_levels_fit(k, r, p1=p1, p2=p2)


def listed_sum(p: int, length: int, v: int, *, in_range: Callable[..., bool], eta: float, psi: float) -> float:
    """Σ η^(r − pk/2) ψ^k, term by term, over the k_t, r_t ∈ {0, …, p₂v} in the range that have 2r ≥ pk + 1."""
    p1, p2 = levels.split(p)
    total = 0.0
    for edges, vertices in every_profile(layers=2 * length - 1, levels=2 * length, largest=p2 * v):
        k, r = sum(edges), sum(vertices)
        if 2 * r >= p * k + 1 and in_range(edges, vertices, v, p1=p1, p2=p2):
            total += eta ** (r - p * k / 2) * psi**k
    return total


def transfer_matches_listing(
    length: int, width: int, *, order: int, range_name: str, in_range: Callable[..., bool]
) -> Comparison:
    """The transfer matrices of that range give the listed sum."""
    by_transfer = RANGES[range_name](order, length, width).total(LISTING_ETA, OPEN_PSI)
    return close(by_transfer, listed_sum(order, length, width, in_range=in_range, eta=LISTING_ETA, psi=OPEN_PSI))


def root_eta(length: int) -> float:
    """√η = ℓ⁻⁵."""
    return 1 / length**5


@tensor_claim(
    "lemma-C.11",
    title="The sum over open profiles, at even orders",
    location="Appendix C.3",
    statement=r"""Sum $\eta^{r - pk/2} \psi^k$ over the profiles on $2\ell$ levels in a row with $r_0 + 1 \ge p_2 k_0$,
    $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \ge 1$, and $2r \ge pk + 1$. The result is $o(1)$.""",
    hypotheses=r"""$\eta = O(\ell^{-10})$, $\psi < 1$ is constant, and $\delta(t)$ is $p_1$ for even $t$ and $p_2$ for
    odd $t$. Every $k_t$ and $r_t$ is at most $p_2 v$, and the last $r_t$ at most $p_1 v$. The order is $p = p_1 + p_2$,
    with both parts odd and $p_1 \le p_2$ as close as can be.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^{-10}$ and $\psi = 1/2$
    the sum is, from $\ell = 2$ on, at most $\sqrt{\eta}$, on the printed range and on the wider one that
    Lemma C.12 needs. That is checked at widths 1 and 3. No layer follows the last level.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"order": 6, "length": 10**6, "width": 20},
)
def lemma_c_11(
    order: tuple[int, ...] = (4,), length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)
) -> Iterator[object]:
    vanishes = partial(limit, along=OPEN_LENGTHS, to=0, within=1e-6, name="length")
    for p in even_orders(order, most=6):
        as_printed = partial(transfer_matches_listing, order=p, range_name="printed", in_range=in_printed_range)
        yield exhaustive(f"Term by term, on the printed range at order {p}", LISTED_SHAPES, as_printed)
        as_widened = partial(transfer_matches_listing, order=p, range_name="wider", in_range=in_wider_range)
        yield exhaustive(f"Term by term, on the wider range at order {p}", LISTED_SHAPES, as_widened)

        cases = grid(length=[2, *length], width=width, range_name=["printed", "wider"])
        is_within = partial(open_sum_is_within, order=p, bound=root_eta)
        yield exhaustive(f"The bound, on both ranges at order {p}", cases, is_within)

        the_sum = partial(open_sum, order=p, width=1, range_name="wider")
        yield vanishes(f"The sum, on the wider range at order {p} and width 1", the_sum)
        at_large_psi = partial(the_sum, psi=PSI_ABOVE_1)
        yield control(vanishes(f"ψ may exceed 1, on the wider range at order {p} and width 1", at_large_psi))
