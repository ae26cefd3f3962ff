"""Appendix C.2: the second moment of the closed polynomial at even orders."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, combinations, product
from math import prod
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    at_least,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    symbolic,
)

from ..support import notation
from ..support.tensors.families import closed_families
from ..support.tensors.levels import Definition, Edge
from ..support.tensors.moment_checks import on_longer_chains
from ..support.tensors.moment_proofs import concentration_proof
from ..support.tensors.overlap_checks import every_meeting, second_moments
from ..support.tensors.overlaps import Meeting
from ..support.tensors.regimes import FAINTER, GAUSSIAN_FOURTH, NEAR, PRINTED, excess
from ..support.tensors.sampling import sampled_variance, sampling_size
from ..support.tensors.setting import ALONG, EVEN, WIDTH_BELOW_ROOT_N, even_orders, length_reading, tensor_claim
from .even_divergence import ONE_RING, RING_VERTICES, sum_at_length_3

RING_ORDER, RING_LENGTH = 4, 3  # of ONE_RING
LAMS = (Fraction(2, 7), Fraction(1, 100))


def scaled_excess(n: int, length: int | None = None) -> Fraction:
    """E P² / (E P)² − 1 at order 4 and λ = 45/n, times (2n²λ²)³. By default the length grows."""
    return excess(n, order=4, regime=PRINTED, length=length) * sum_at_length_3(PRINTED.c)


def printed_ring_bound(*, p: int, length: int, k: int, r: int, Gamma: int, lam: Fraction) -> Fraction:
    """λ^(4ℓv − 2k) Γ^(2r − pk), at v = 1."""
    return lam ** (4 * length - 2 * k) * Gamma ** (2 * r - p * k)


def corrected_ring_bound(*, p: int, length: int, k: int, r: int, Gamma: int, lam: Fraction) -> Fraction:
    """(1 + Γ^(p/2) λ²)^k λ^(2ℓv − 2k) Γ^(2r − pk), at v = 1."""
    return (1 + Gamma ** (p // 2) * lam**2) ** k * lam ** (2 * length - 2 * k) * Gamma ** (2 * r - p * k)


def subsets(items: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """Every subset, small ones first."""
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


def ways_to_share(gammas: Sequence[int], lams: Sequence[Fraction]) -> Iterator[Mapping[str, Any]]:
    """Each set of edges of the ring, with each set of vertices that holds them: all that a moment depends on."""
    for edges, vertices in product(subsets(ONE_RING), subsets(range(RING_VERTICES))):
        if set(chain(*edges)) <= set(vertices):
            yield from grid(edges=[edges], vertices=[vertices], Gamma=gammas, lam=lams)


def other_ring(edges: Sequence[Edge], vertices: Sequence[int]) -> list[Edge]:
    """A copy that shares just these edges and vertices with the ring. In its other edges, two indices trade places."""
    name = [v if v in vertices else v + RING_VERTICES for v in range(RING_VERTICES)]
    turned = [edge if edge in edges else (edge[1], edge[0], *edge[2:]) for edge in ONE_RING]
    return [tuple(name[v] for v in edge) for edge in turned]


def ring_moment(alpha: Sequence[Edge], beta: Sequence[Edge], *, Gamma: int, lam: Fraction) -> Fraction:
    """E[χ_α χ_β]: each shared edge brings E W² = 1 or its signal twice, and a vertex of degree 4 brings Γ."""
    moment = Fraction(0)
    for from_noise in subsets([edge for edge in alpha if edge in beta]):
        signal = [edge for edge in (*alpha, *beta) if edge not in from_noise]
        degrees = Counter(chain(*signal)).values()
        moment += lam ** len(signal) * prod({2: 1, 4: Gamma}[degree] for degree in degrees)
    return moment


def rings_keep_bound(
    edges: Sequence[Edge], vertices: Sequence[int], Gamma: int, lam: Fraction, *, bound: Callable[..., Fraction]
) -> Iterator[Comparison]:
    """At p = 4, ℓ = 3 and v = 1, E[χ_α χ_β] is at most the bound, and for a ±1 spike it equals it."""
    moment = ring_moment(ONE_RING, other_ring(edges, vertices), Gamma=Gamma, lam=lam)
    allowed = bound(p=RING_ORDER, length=RING_LENGTH, k=len(edges), r=len(vertices), Gamma=Gamma, lam=lam)
    yield at_most(moment, allowed)
    if Gamma == 1:
        yield equal(moment, allowed)
    if not edges:  # each shared vertex brings Γ, and the bound allows it Γ²
        yield equal(moment * Gamma ** len(vertices), allowed)


def every_pair_keeps_corrected_bound(length: int, Gamma: int, lam: Fraction) -> Iterator[Comparison]:
    """At order 2, on every shape of pair, E[χ_α χ_β] is at most the corrected bound."""
    for shape in verify.shapes(est.tensor_detection(order=2, length=length)):
        k, r = shape.shared_edges, shape.shared_vertices
        moment = shape.moment(lam=lam, prior={4: Gamma})
        yield at_most(moment, corrected_ring_bound(p=2, length=length, k=k, r=r, Gamma=Gamma, lam=lam))


def layers_erratum() -> Erratum:
    """The proof counts 2ℓ layers, as at order 3, where there are ℓ."""
    cases = list(ways_to_share([1, GAUSSIAN_FOURTH], LAMS))
    return erratum(
        "proof",
        "typo",
        printed=r"""$E[\chi_\alpha(Y) \chi_\beta(Y)] \le \lambda^{4 \ell v - 2k} \Gamma^{2r - pk}$; and later, that
        $r = pk/2$ implies $k \ge 2\ell$.""",
        corrected=r"""$\lambda^{2 \ell v - 2k}$ and $k \ge \ell$: the ring of Definition C.5 has $\ell$ layers, where
        that of order 3 has $2\ell$. The same slip is in the counts of Lemma C.8: see the erratum there. The check
        keeps a factor $(1 + \Gamma^{p/2} \lambda^2)^k = 1 + o(1)$.""",
        effect=r"None: the power of $\lambda$ cancels against $(E P)^2$, and the constant in the length doubles.",
        symbols=notation.of_tensors("Y copy χ closed-k,r Γ"),
        sides=(
            "the moment of two copies that share these edges and vertices, for p = 4, ℓ = 3 and v = 1,",
            "the printed bound",
        ),
        refutation=exhaustive("The moment at order 4", cases, partial(rings_keep_bound, bound=printed_ring_bound)),
        repair=exhaustive("Every pair at order 4", cases, partial(rings_keep_bound, bound=corrected_ring_bound)),
    )


def shares_enough_edges(met: Meeting, *, definition: Definition, fewest: int) -> Comparison | None:
    """If the copies meet and r = pk/2, then k ≥ `fewest`."""
    if met.r == 0 or 2 * met.r != definition.order * met.k:
        return None
    return at_least(met.k, fewest)


def tight_overlaps_span_the_ring(definition: Definition) -> Iterator[Evidence]:
    """An overlap with r = pk/2 has k ≥ ℓ edges, and may have no more."""
    every, shares = every_meeting(definition), partial(shares_enough_edges, definition=definition)
    yield exhaustive("Overlaps with r = pk/2 have k ≥ ℓ", every, partial(shares, fewest=definition.length))
    rejected = exhaustive("They have k ≥ ℓ + 1", every, partial(shares, fewest=definition.length + 1))
    yield control(rejected.with_sides("the number of shared edges", "the least allowed"))


READINGS_OF_C_7 = (
    length_reading(r"The proof takes $\ell = C \log_\gamma n$ and asks for a large enough $C$."),
    Reading(
        printed=r"The proof has $\gamma = c_p n^{-p/2} \lambda^{-2} v^{-1/2}$, and bounds $\ell^s$ by a factor $\ell$.",
        read_as=r"The lemma's own $\gamma$, and the factor $\ell^{2r - pk}$.",
        because="The statement defines the first, and the same step of Lemma B.12 has the second.",
    ),
)


@tensor_claim(
    "lemma-C.7",
    title="The closed polynomial concentrates, at even orders",
    location="Appendix C.2",
    statement=r"For $\ell = O(\log_\gamma n)$, $E P^2 = (1 + o(1)) (E P)^2$.",
    hypotheses=EVEN + r" Also $n / v^2 = \omega(\mathrm{poly}(\Gamma \ell))$.",
    finite_form=rf"""The exact $E P^2 / (E P)^2 - 1$ at order 4 and width 1, {ALONG}, for a Gaussian spike. At length 3
    the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$. The
    proof's bound on a pair's moment is checked on every pair at orders 2 and 4. Theorem C.3 covers larger widths.""",
    depends=("lemma-C.6", "lemma-B.11"),
    asymptotic=True,
    full={"order": (2, 4)},
    most={"order": 4},
)
def lemma_c_7(rng: np.random.Generator, order: tuple[int, ...] = (2,)) -> Iterator[object]:
    families = closed_families(order=4, length=3)
    yield concentration_proof(order=4, lengths=[3, 4])
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    for_gaussians = partial(excess, order=4, regime=NEAR, fourth=GAUSSIAN_FOURTH)
    yield limit("The excess", for_gaussians, NEAR.sizes, to=0, within=1e-6)
    fainter = partial(for_gaussians, regime=FAINTER)
    rejected = limit("The exponent p/2 + 1/20 of n in γ", fainter, NEAR.sizes, to=0, within=1e-6)
    yield control(rejected.with_sides("the relative variance", "the claimed limit"))
    yield limit("The excess at λ = 45/n, times 4050³", scaled_excess, PRINTED.sizes, to=0, within=1e-6)
    at_length_3 = partial(scaled_excess, length=3)
    yield limit("At length 3 that product tends to 1", at_length_3, PRINTED.sizes, to=1, within=1e-9)
    rejected = limit("It vanishes at length 3 too", at_length_3, PRINTED.sizes, to=0, within=1e-6)
    yield control(rejected.with_sides("the scaled relative variance", "the claimed limit"))
    yield on_longer_chains([*grid(order=[2, 4], length=[3, 4, 6]), {"order": 5, "length": 2}], est.tensor_detection)

    yield layers_erratum()
    cases = grid(length=[3, 4], Gamma=[1, GAUSSIAN_FOURTH], lam=LAMS)
    yield exhaustive("Every pair at order 2", cases, every_pair_keeps_corrected_bound)
    yield tight_overlaps_span_the_ring(families.definition)
    for p in even_orders(order, most=4):
        family = est.tensor_detection(order=p, length=3)
        yield sampled_variance(f"The variance at order {p}", family, n=sampling_size(family), rng=rng)
    yield READINGS_OF_C_7, WIDTH_BELOW_ROOT_N
