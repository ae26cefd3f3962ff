"""Appendix C.3: counting the pairs of open hypergraphs at even orders, and summing over their profiles."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import comb, factorial

import estimators as est
from verify.harness import Comparison, Erratum, at_least, control, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.families import open_families
from ..support.tensors.levels import Definition
from ..support.tensors.overlap_checks import (
    corrected_block,
    on_every_profile,
    on_paths_from_root,
    on_runs_of_layers,
    pair_bound,
    pair_bound_over_n,
    pair_counts_agree,
    printed_block,
    width_power,
    width_power_less_k,
)
from ..support.tensors.profile_checks import (
    OPEN_LENGTHS,
    PSI_ABOVE_1,
    RANGES,
    open_sum,
    open_sum_is_within,
    transfer_matches_listing,
)
from ..support.tensors.setting import DECADES, even_orders, tensor_claim
from .even_recovery import SPLIT

P1, P2 = levels.split(order=4)  # the errata are shown at order 4, where p₁ = 1 and p₂ = 3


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


def swapped_blocks_erratum(smallest: Definition) -> Erratum:
    """The proof exchanges the odd levels and the even ones."""
    return erratum(
        "proof",
        "typo",
        printed=r"In $N_{\alpha \cap \beta}$, an edge takes $p_1$ vertices of an odd level and $p_2$ of an even one.",
        corrected="It takes $p_2$ of an odd level and $p_1$ of an even one, as in Definition C.9.",
        effect=r"None: either way these factors are at most $e^{O(r)}$.",
        refutation=on_paths_from_root("Paths from a root, against the printed count", smallest, block=printed_block),
        repair=on_paths_from_root("Paths from a root, against the corrected count", smallest, block=corrected_block),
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
    width 1 every profile is counted exactly. The power of $v$ is checked up to $v = 10^4$, on the edge sets that both
    copies hold in the same layers.""",
    asymptotic=True,
    most={"n": 10**100},
)
def lemma_c_10(n: tuple[int, ...] = (40, 10**12)) -> Iterator[object]:
    families = open_families(order=4, length=2)
    smallest, paths = families.definition, levels.recovery(order=2, length=3)
    yield exhaustive("The pairs by k and r, counted two ways", grid(n=n), partial(pair_counts_agree, families=families))
    yield on_every_profile("The bound on every profile, at order 4", smallest, n, bound=pair_bound)
    yield on_every_profile("The bound on every profile, at order 2", paths, n, bound=pair_bound)
    yield control(on_every_profile("One more factor 1/n for each shared edge", smallest, n, bound=pair_bound_over_n))
    yield on_runs_of_layers("The power of the width, at order 4", levels.recovery, order=4, power=width_power)
    yield control(
        on_runs_of_layers(
            "One more factor 1/v for each shared edge", levels.recovery, order=4, power=width_power_less_k
        )
    )
    yield lost_factorial_erratum()
    yield swapped_blocks_erratum(smallest)
    yield last_level_erratum()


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
    odd $t$. Every $k_t$ and $r_t$ is at most $p_2 v$, and the last $r_t$ at most $p_1 v$.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^{-10}$ and $\psi = 1/2$
    the sum is at most $\sqrt{\eta}$, on the printed range and on the wider one that Lemma C.12 needs.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"order": 6, "length": 10**6, "width": 20},
)
def lemma_c_11(
    order: tuple[int, ...] = (4,), length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)
) -> Iterator[object]:
    for p in even_orders(order, most=6):
        matches_listing = partial(transfer_matches_listing, order=p)
        yield exhaustive(f"Term by term, at order {p}", grid(printed=RANGES), matches_listing)
        cases = grid(length=[2, *length], width=width, printed=RANGES)
        yield exhaustive(f"The bound, at order {p}", cases, partial(open_sum_is_within, order=p, bound=root_eta))
        the_sum = partial(open_sum, order=p)
        yield limit(f"The sum, at order {p}", the_sum, OPEN_LENGTHS, to=0, within=1e-6, name="length")
        at_large_psi = partial(the_sum, psi=PSI_ABOVE_1)
        yield control(limit("ψ may exceed 1", at_large_psi, OPEN_LENGTHS, to=0, within=1e-6, name="length"))
