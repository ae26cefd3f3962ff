"""Appendix B.4: counting the pairs of open hypergraphs at order 3, and summing over their profiles."""

from collections.abc import Iterator
from functools import partial

from verify.harness import Comparison, Erratum, control, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.families import open_families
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
from ..support.tensors.setting import tensor_claim


def open_pair_counts_agree(length: int, n: int) -> Comparison:
    """At this length, the two counts of the pairs with each (k, r) agree."""
    return pair_counts_agree(n, families=open_families(order=3, length=length))


def swapped_levels_erratum() -> Erratum:
    """The proof exchanges the odd levels and the even ones. At order 3, p₁ = 1 and p₂ = 2."""
    smallest = levels.recovery(order=3, length=2)
    return erratum(
        "proof",
        "typo",
        printed=r"""In $N_{\alpha \cap \beta}$, an edge takes one vertex of an odd level and two of an even one:
        $\binom{r_{2t-1}}{k_{2t-1}}$ and $\binom{r_{2t}}{2k_{2t}}$. The proof of Lemma B.25 repeats this.""",
        corrected=r"$\binom{r_{2t-1}}{2k_{2t-1}}$ and $\binom{r_{2t}}{k_{2t}}$, as in the proof of Lemma B.8.",
        effect=r"None: either way these factors are at most $e^{O(r)}$.",
        refutation=on_paths_from_root("Paths from the root, against the printed count", smallest, block=printed_block),
        repair=on_paths_from_root("Paths from the root, against the corrected count", smallest, block=corrected_block),
    )


@tensor_claim(
    "lemma-B.17",
    title="Counting pairs of open hypergraphs",
    location="Appendix B.4",
    statement=r"""The pairs with one root that share $r_t$ other vertices in level $t$ and $k_t$ edges in layer $t$ of
    the first copy number at most $$|S_{\ell,v,i}|^2 n^{-r} v^{2r - 7k/2} \ell^{2r - 3k} e^{O(r)}.$$""",
    hypotheses=r"$\ell = O(\log n)$, $v = o(n)$, and the totals $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $4^r$ for $e^{O(r)}$. At width 1 every profile is counted exactly, also beyond
    $k, r \le \ell v$. The power of $v$ is checked up to $v = 10^4$, on the edge sets that both copies hold in the same
    layers.""",
    depends=("lemma-B.14",),
    asymptotic=True,
    full={"length": (2, 3)},
    most={"n": 10**100, "length": 4},
)
def lemma_b_17(n: tuple[int, ...] = (30, 10**3, 10**12), length: tuple[int, ...] = (2,)) -> Iterator[object]:
    yield exhaustive("The pairs by k and r, counted two ways", grid(length=length, n=n), open_pair_counts_agree)
    for ell in length:
        definition = levels.recovery(order=3, length=ell)
        yield on_every_profile(f"The bound on every profile, at length {ell}", definition, n, bound=pair_bound)
    smallest = levels.recovery(order=3, length=2)
    yield control(on_every_profile("One more factor 1/n for each shared edge", smallest, n, bound=pair_bound_over_n))
    yield on_runs_of_layers("The power of the width", levels.recovery, order=3, power=width_power)
    yield control(
        on_runs_of_layers(
            "One more factor 1/v for each shared edge", levels.recovery, order=3, power=width_power_less_k
        )
    )
    yield swapped_levels_erratum()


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
    the sum is at most $8 \sqrt{\eta}$, on the printed range and on the wider one that Lemma B.19 needs.""",
    asymptotic=True,
    full={"width": (1, 3, 5), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"length": 10**6, "width": 30},
)
def lemma_b_18(length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)) -> Iterator[object]:
    yield exhaustive("Term by term, at order 3", grid(printed=RANGES), partial(transfer_matches_listing, order=3))
    cases = grid(length=[2, *length], width=width, printed=RANGES)
    yield exhaustive("The bound, at order 3", cases, partial(open_sum_is_within, order=3, bound=eight_root_eta))
    yield limit("The sum, at order 3", partial(open_sum, order=3), OPEN_LENGTHS, to=0, within=1e-6, name="length")
    at_large_psi = partial(open_sum, order=3, psi=PSI_ABOVE_1)
    yield control(limit("ψ may exceed 1", at_large_psi, OPEN_LENGTHS, to=0, within=1e-6, name="length"))
