"""Appendix C.2: the second moment of the closed polynomial at even orders."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

import estimators as est
import verify
from verify.harness import Comparison, Erratum, Note, at_least, at_most, erratum, exhaustive, grid, limit, symbolic

from ..support.tensors.families import closed_families
from ..support.tensors.levels import Definition
from ..support.tensors.overlap_checks import every_meeting, second_moments
from ..support.tensors.overlaps import Meeting
from ..support.tensors.regimes import GAUSSIAN_FOURTH, NEAR, PRINTED, excess
from ..support.tensors.sampling import sampled_variance, sampling_size
from ..support.tensors.setting import (
    ALONG,
    BOUNDED_LENGTH,
    EVEN,
    GROWING_LENGTH,
    LENGTH_EFFECT,
    even_orders,
    tensor_claim,
)
from .even_detection import sum_at_length_3

ONE_RING = ((0, 1, 2, 3), (2, 3, 4, 5), (0, 1, 4, 5))  # a copy at p = 4, ℓ = 3 and v = 1
RING_VERTICES = 6


def scaled_excess(n: int, length: int | None = None) -> Fraction:
    """E P² / (E P)² − 1 at order 4 and λ = 45/n, times (2n²λ²)³. By default the length grows."""
    return excess(n, order=4, regime=PRINTED, length=length) * sum_at_length_3(PRINTED.c)


def excess_length_erratum() -> Erratum:
    """A constant length is O(log n) too, and is not enough."""
    at_length_3 = partial(scaled_excess, length=3)
    return erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=GROWING_LENGTH
        + r" At a constant length, order 4 and width 1, the excess tends to $(2 n^2 \lambda^2)^{-\ell}$.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The excess at λ = 45/n and length 3, times 4050³", at_length_3, PRINTED.sizes, to=0, within=1e-6
        ),
        repair=limit("The same at a growing length", scaled_excess, PRINTED.sizes, to=0, within=1e-6),
    )


def printed_ring_bound(*, p: int, length: int, k: int, r: int, gamma: int, lam: Fraction) -> Fraction:
    """λ^(4ℓv − 2k) Γ^(2r − pk), at v = 1."""
    return lam ** (4 * length - 2 * k) * gamma ** (2 * r - p * k)


def corrected_ring_bound(*, p: int, length: int, k: int, r: int, gamma: int, lam: Fraction) -> Fraction:
    """(1 + Γ^(p/2) λ²)^k λ^(2ℓv − 2k) Γ^(2r − pk), at v = 1."""
    return (1 + gamma ** (p // 2) * lam**2) ** k * lam ** (2 * length - 2 * k) * gamma ** (2 * r - p * k)


def disjoint_rings_keep_printed_bound(lam: Fraction) -> Comparison:
    """For two disjoint copies and a spike of ones, E[χ_α χ_β] is at most the printed bound."""
    other_ring = [tuple(v + RING_VERTICES for v in edge) for edge in ONE_RING]
    ones = [1] * (2 * RING_VERTICES)
    moment = verify.pair_moment(ONE_RING, other_ring, ones, lam)
    return at_most(moment, printed_ring_bound(p=4, length=3, k=0, r=0, gamma=1, lam=lam))


def every_pair_keeps_corrected_bound(length: int, gamma: int, lam: Fraction) -> Iterator[Comparison]:
    """At order 2, on every shape of pair, E[χ_α χ_β] is at most the corrected bound."""
    for shape in verify.shapes(est.tensor_detection(order=2, length=length)):
        k, r = shape.shared_edges, shape.shared_vertices
        moment = shape.moment(lam=lam, prior={4: gamma})
        yield at_most(moment, corrected_ring_bound(p=2, length=length, k=k, r=r, gamma=gamma, lam=lam))


def pair_moment_erratum() -> Erratum:
    """The proof's power of λ is that of a copy with 2ℓv edges."""
    cases = grid(length=[3, 4], gamma=[1, GAUSSIAN_FOURTH], lam=[Fraction(1, 2), Fraction(1, 100)])
    return erratum(
        "proof",
        "typo",
        printed=r"$E[\chi_\alpha \chi_\beta] \le \lambda^{4 \ell v - 2k} \Gamma^{2r - pk}$",
        corrected=r"""$(1 + \Gamma^{p/2} \lambda^2)^k \lambda^{2 \ell v - 2k} \Gamma^{2r - pk}$: a copy has $\ell v$
        edges here, and the first factor is $1 + o(1)$.""",
        effect=r"None: the power cancels against $(E P)^2$.",
        refutation=exhaustive(
            "The moment of two disjoint copies at p = 4, ℓ = 3, v = 1, against the printed bound",
            grid(lam=[Fraction(1, 2)]),
            disjoint_rings_keep_printed_bound,
        ),
        repair=exhaustive("Every shape of pair at order 2", cases, every_pair_keeps_corrected_bound),
    )


def printed_fewest_edges(length: int) -> int:
    """2ℓ."""
    return 2 * length


def corrected_fewest_edges(length: int) -> int:
    """ℓ."""
    return length


def shares_enough_edges(met: Meeting, *, definition: Definition, fewest: Callable[[int], int]) -> Comparison | None:
    """If the copies meet and r = pk/2, then k ≥ fewest(ℓ)."""
    if met.r == 0 or 2 * met.r != definition.order * met.k:
        return None
    return at_least(met.k, fewest(definition.length))


def fewest_edges_erratum(definition: Definition) -> Erratum:
    """The proof counts 2ℓ layers where there are ℓ."""
    every = every_meeting(definition)
    as_printed = partial(shares_enough_edges, definition=definition, fewest=printed_fewest_edges)
    as_corrected = partial(shares_enough_edges, definition=definition, fewest=corrected_fewest_edges)
    return erratum(
        "proof",
        "typo",
        printed=r"If $r = pk/2$ and the copies meet, then $k \ge 2\ell$.",
        corrected=r"$k \ge \ell$: the ring has $\ell$ layers here.",
        effect="None: it doubles the constant in the length.",
        refutation=exhaustive("The shared edges, against the printed 2ℓ = 6", every, as_printed),
        repair=exhaustive("Overlaps with r = pk/2 span the ring", every, as_corrected),
    )


@tensor_claim(
    "lemma-C.7",
    title="The closed polynomial concentrates, at even orders",
    location="Appendix C.2",
    statement=r"For $\ell = O(\log_\gamma n)$, $E P^2 = (1 + o(1)) (E P)^2$.",
    hypotheses=EVEN + r" Also $n / v^2 = \omega(\mathrm{poly}(\Gamma \ell))$.",
    finite_form=rf"""The exact $E P^2 / (E P)^2 - 1$ at order 4 and width 1, {ALONG}, for a Gaussian spike. At length 3
    the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$.""",
    depends=("lemma-C.6", "lemma-B.11"),
    asymptotic=True,
    full={"order": (2, 4)},
    most={"order": 4},
)
def lemma_c_7(rng: np.random.Generator, order: tuple[int, ...] = (2,)) -> Iterator[object]:
    families = closed_families(order=4, length=3)
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    for_gaussians = partial(excess, order=4, regime=NEAR, fourth=GAUSSIAN_FOURTH)
    yield limit("The excess", for_gaussians, NEAR.sizes, to=0, within=1e-6)
    yield excess_length_erratum()
    yield pair_moment_erratum()
    yield fewest_edges_erratum(families.definition)
    for p in even_orders(order, most=4):
        family = est.tensor_detection(order=p, length=3)
        yield sampled_variance(f"The variance at order {p}", family, n=sampling_size(family), rng=rng)
    yield Note(r"""The proof later writes $\gamma = c_p n^{-p/2} \lambda^{-2} v^{-1/2}$, and drops the power of $\ell$
    from $\ell^s$; both are read as in Lemma B.12.""")
