"""Appendix B.4: counting the pairs of open hypergraphs at order 3, and summing over their profiles."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from verify.harness import Erratum, erratum, exhaustive, grid, limit

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.families import lengths_from, open_families
from ..support.tensors.overlap_checks import bound_counts_paths, corrected_block, pair_counts_agree, printed_block
from ..support.tensors.pair_bounds import (
    HOW_PAIRS_ARE_CHECKED,
    PER_SHARED_VERTEX,
    roomy,
    the_power_of_length,
    the_power_of_width,
    the_whole_bound,
)
from ..support.tensors.profile_checks import (
    DECAY_HAS_ROOM,
    GENERIC_PSI,
    OPEN_LENGTHS,
    inner_levels_fit,
    open_sum,
    term_by_term,
    the_hypotheses,
    the_size_of_the_sum,
)
from ..support.tensors.profiles import Counts
from ..support.tensors.setting import tensor_claim
from .pair_count_proofs import the_bound_for_all_n
from .profile_proofs import the_row_sum_for_all_lengths


def printed_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any) -> Any:
    """|S_i|² n^(−r) v^(2r − 7k/2) ℓ^(2r − 3k) 4^r."""
    return size**2 * n**-r * v ** (2 * r - 7 * k / 2) * length ** (2 * r - 3 * k) * PER_SHARED_VERTEX**r


def swapped_levels_erratum() -> Erratum:
    """The proof exchanges the odd levels and the even ones. At order 3, p₁ = 1 and p₂ = 2."""
    cases = list(grid(order=[3], width=[1, 3], layers=[3, 2, 1]))
    as_printed = partial(bound_counts_paths, block=printed_block)
    as_corrected = partial(bound_counts_paths, block=corrected_block)
    return erratum(
        "proof",
        "typo",
        location="The proofs of Lemmas B.17, B.25 and C.10",
        printed=r"""$N_{\alpha \cap \beta}$ has the factors $\binom{r_{2t-1}}{k_{2t-1}}$ and $\binom{r_{2t}}{2k_{2t}}$,
        so an edge takes one vertex of an odd level and two of an even one. Lemma C.10 has $p_1$ and $p_2$ there.""",
        corrected=r"""$\binom{r_{2t-1}}{2k_{2t-1}}$ and $\binom{r_{2t}}{k_{2t}}$, and likewise the other two, as in the
        proof of Lemma B.8. In Lemma C.10, an odd level gives $p_2$ vertices and an even one $p_1$, as in
        Definition C.9.""",
        effect=r"None: either way these factors are at most $\exp(O(r))$.",
        symbols=notation.of_tensors("copy p k,r k_t,r_t N∩ p1,p2"),
        sides=("the number of paths from the root, for ℓ = 2 and n = 10¹²,", "the printed count"),
        refutation=exhaustive("Paths from the root, against the printed count", cases, as_printed),
        repair=exhaustive("Paths from the root, against the corrected count", cases, as_corrected),
    )


@tensor_claim(
    "lemma-B.17",
    title="Counting pairs of open hypergraphs",
    location="Appendix B.4",
    statement=r"""The pairs with one root that share $r_t$ other vertices in level $t$ and $k_t$ edges in layer $t$ of
    the first copy number at most $$|S_{\ell,v,i}|^2 n^{-r} v^{2r - 7k/2} \ell^{2r - 3k} \exp(O(r)).$$""",
    hypotheses=r"$\ell = O(\log n)$, $v = o(n)$, and the totals have $k, r \le \ell v$.",
    finite_form=HOW_PAIRS_ARE_CHECKED,
    depends=("lemma-B.14",),
    asymptotic=True,
    full={"length": (2, 3)},
    most={"n": 10**100, "length": 4},
)
def lemma_b_17(n: tuple[int, ...] = (30, 10**3, 10**12), length: tuple[int, ...] = (2,)) -> Iterator[object]:
    row = partial(levels.recovery, order=3)
    sizes = roomy(n, row(length=2))
    narrow = grid(order=[3], length=lengths_from(2, length), width=[1], route=["closed", "subsets"], n=sizes)
    by_shapes = grid(order=[3], length=[2], width=[1], route=["shapes"], n=sizes)
    wide = grid(order=[3], length=[1], width=[3], route=["subsets", "shapes"], n=sizes)  # its templates have symmetries
    counts_agree = partial(pair_counts_agree, build=open_families)
    yield exhaustive("The pairs by k and r, counted four ways", [*narrow, *by_shapes, *wide], counts_agree)

    yield the_bound_for_all_n(printed_pair_bound, open_families, grid(order=[3], length=[2]), at="at length 2")
    for ell in length:
        yield the_whole_bound(printed_pair_bound, row(length=ell), sizes=n)
    yield the_power_of_length(printed_pair_bound, row)
    yield the_power_of_width(printed_pair_bound, row)
    yield swapped_levels_erratum()


def in_printed_range(k: Counts, r: Counts, *, p: int, v: int) -> bool:
    """r₀ + 1 ≥ k₀, the inner levels fit, and v ≥ r_(2ℓ−1) ≥ 2k_(2ℓ−2), since no layer follows the last level."""
    return r[0] + 1 >= k[0] and inner_levels_fit(k, r, p=p) and v >= r[-1] >= 2 * k[-1]


def in_wider_range(k: Counts, r: Counts, *, p: int, v: int) -> bool:
    """As Lemma B.19 needs: 2r₀ + 1 ≥ k₀, the inner levels fit, and 2v ≥ r_(2ℓ−1) ≥ k_(2ℓ−2)."""
    return 2 * r[0] + 1 >= k[0] and inner_levels_fit(k, r, p=p) and 2 * v >= r[-1] >= k[-1]


def root_eta(length: int) -> float:
    """√η = ℓ⁻⁵."""
    return 1 / length**5


def odd_paths(psi: float) -> float:
    """ψ + ψ³ + … = ψ / (1 − ψ²): on the printed range, 2r = 3k + 1 on a path of odd length from the root."""
    return psi / (1 - psi**2)


def paths_from_either_end(psi: float) -> float:
    """On the wider range, also on a path of odd length from the far end, beside one of even length from the root."""
    even_paths = 1 / (1 - psi**2)
    return odd_paths(psi) + odd_paths(psi) * even_paths


def sum_over_leading_term(length: int, *, width: int, range_name: str, paths: Callable[[float], float]) -> float:
    """The sum over √η times the weight of the paths that have 2r = 3k + 1."""
    the_sum = open_sum(length, order=3, width=width, range_name=range_name, psi=GENERIC_PSI)
    return the_sum / (root_eta(length) * paths(GENERIC_PSI))


@tensor_claim(
    "lemma-B.18",
    title="The sum over open profiles",
    location="Appendix B.4",
    statement=r"""Sum $\eta^{r - 3k/2} \psi^k$ over the profiles on $2\ell$ levels in a row with $r_0 + 1 \ge k_0$,
    $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \ge 1$, and $2r \ge 3k + 1$. The result is $o(1)$.""",
    hypotheses=r"""$\eta = O(\ell^{-10})$, $\psi < 1$ is constant, and $\delta(t)$ is 1 for even $t$ and 2 for odd $t$.
    Every $k_t$ and $r_t$ is at most $2v$, and the last $r_t$ at most $v$.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term, on the printed range and on the wider
    one that Lemma B.19 needs. No layer follows the last level. At $\eta = \ell^{-10}$ and $\psi = 1/2$ the sum is
    within a factor 2 of $\sqrt{\eta}$ from $\ell = 2$ on. Its leading term comes from the paths with $2r = 3k + 1$.""",
    asymptotic=True,
    full={"width": (1, 3, 5), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"length": 10**6, "width": 30},
)
def lemma_b_18(length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)) -> Iterator[object]:
    yield the_row_sum_for_all_lengths(tested_orders=[3])
    yield term_by_term(order=3, range_name="printed", in_range=in_printed_range)
    yield term_by_term(order=3, range_name="wider", in_range=in_wider_range)
    shapes = grid(length=lengths_from(2, length), width=width)
    yield the_size_of_the_sum(3, shapes, size=root_eta, between=(1 / 2, 2))

    for range_name, paths in {"printed": odd_paths, "wider": paths_from_either_end}.items():
        ratio = partial(sum_over_leading_term, width=3, range_name=range_name, paths=paths)
        title = f"The sum over its leading term, on the {range_name} range at width 3"
        yield limit(title, ratio, OPEN_LENGTHS, to=1, within=1e-6, name="length")
    yield the_hypotheses(order=3)
    yield DECAY_HAS_ROOM
