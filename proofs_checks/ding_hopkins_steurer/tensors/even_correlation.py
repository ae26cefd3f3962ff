"""Appendix C.3: the correlation of the open polynomial with the spike, at even orders."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

import estimators as est
from verify.harness import Comparison, Erratum, Note, at_least, erratum, exhaustive, limit, symbolic

from ..support.tensors import levels
from ..support.tensors.families import open_families
from ..support.tensors.levels import Definition
from ..support.tensors.overlap_checks import every_edge_set, every_meeting, second_moments
from ..support.tensors.overlaps import Meeting
from ..support.tensors.profile_checks import lies_in_range
from ..support.tensors.profiles import printed_range, wider_range
from ..support.tensors.regimes import GAUSSIAN_FOURTH, MATRIX, NEAR, PRINTED, squared_correlation
from ..support.tensors.sampling import sampled_signal, sampled_variance, sampling_size
from ..support.tensors.setting import (
    ALONG,
    BOUNDED_LENGTH,
    EVEN,
    GROWING_LENGTH,
    LENGTH_EFFECT,
    even_orders,
    tensor_claim,
)
from .even_recovery import SPLIT, limit_at_order_4

ORDER = 4  # the overlaps are listed at the smallest order with p₁ ≠ p₂
# Beside every overlap of the smallest family, the cases are tried on the edge sets of a few random copies of these.
WIDER_AND_LONGER = (levels.recovery(ORDER, length=2, width=3), levels.recovery(ORDER, length=4))
RANDOM_COPIES = 3


def even_length_erratum() -> Erratum:
    """A constant length is O(log n) too, and is not enough."""
    growing = partial(squared_correlation, order=ORDER, regime=PRINTED)
    constant = partial(growing, length=2)
    goal = limit_at_order_4(PRINTED.c)
    return erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=GROWING_LENGTH + " At a constant length the correlation falls like $n^{-1/2}$.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The squared correlation at λ = 45/n and length 2", constant, PRINTED.sizes, to=goal, within=0.5
        ),
        repair=limit("The same at a growing length", growing, PRINTED.sizes, to=goal, within=1e-3),
    )


def printed_slots(met: Meeting) -> int:
    """2r − s − 2."""
    return 2 * met.r - met.s - 2


def corrected_slots(met: Meeting) -> int:
    """2r − s + 2."""
    return 2 * met.r - met.s + 2


def slots_cover_shared_edges(met: Meeting, *, slots: Callable[[Meeting], int]) -> Comparison:
    """The shared vertices have at least pk slots, one for each place on a shared edge."""
    return at_least(slots(met), ORDER * met.k)


def sign_erratum(definition: Definition) -> Erratum:
    """The roots add two slots, and the proof takes two away."""
    every = every_meeting(definition)
    as_printed = partial(slots_cover_shared_edges, slots=printed_slots)
    as_corrected = partial(slots_cover_shared_edges, slots=corrected_slots)
    return erratum(
        "proof",
        "typo",
        printed=r"$2r - s - 2 \ge pk$",
        corrected=r"$2r - s + 2 \ge pk$, since each of the two roots may fill a slot of a shared edge.",
        effect="None.",
        refutation=exhaustive("2r − s − 2, against pk", every, as_printed),
        repair=exhaustive("The degree constraint", every, as_corrected),
    )


def keeps_printed_case(met: Meeting) -> Comparison | None:
    """If 2r − s < pk, every k_t ≥ 1."""
    if 2 * met.r - met.s >= ORDER * met.k:
        return None
    return at_least(min(met.edges), 1)


def keeps_corrected_cases(met: Meeting, **shown_only: object) -> bool:
    """2r > pk; or every k_t ≥ 1; or 2r = pk on paths from the roots."""
    has_spare_vertices = 2 * met.r > ORDER * met.k
    meets_every_layer = min(met.edges) >= 1
    forms_paths = 2 * met.r == ORDER * met.k and met.rooted and max(met.edges) <= 1
    return has_spare_vertices or meets_every_layer or forms_paths


def cases_erratum(definition: Definition, rng: np.random.Generator) -> Erratum:
    """The proof's cases go by 2r, not by 2r − s."""
    every = every_meeting(definition)
    edge_sets = every_edge_set(WIDER_AND_LONGER, trials=RANDOM_COPIES, rng=rng)
    return erratum(
        "proof",
        "typo",
        printed=r"""The cases compare $2r - s$ with $pk$: below it the shared edges span every layer, and at it they
        form paths from the roots.""",
        corrected=r"""The cases compare $2r$ with $pk$. Below it the shared edges meet every layer. At it they form
        paths from the roots or, from width 3 on, meet every layer, as in the last case of Lemma B.15.""",
        effect="None: overlaps that meet every layer add up to $o(1)$ either way.",
        refutation=exhaustive("With 2r − s < pk, the fewest shared edges in a layer", every, keeps_printed_case),
        repair=exhaustive("The corrected cases", [*every, *edge_sets], keeps_corrected_cases),
    )


def even_range_erratum(definition: Definition) -> Erratum:
    """The sum of Lemma C.11 leaves out some overlaps."""
    every = every_meeting(definition)
    as_printed = partial(lies_in_range, definition=definition, profiles=printed_range)
    as_corrected = partial(lies_in_range, definition=definition, profiles=wider_range)
    return erratum(
        "proof",
        "typo",
        printed=r"""Lemma C.11, whose range has $r_0 + 1 \ge p_2 k_0$ and $r_{2\ell-1} \ge p_2 k_{2\ell-2}$, bounds
        every overlap with $2r > pk$.""",
        corrected=r"""The range must have $2 r_0 + 1 \ge p_1 k_0$ and $2 r_{2\ell-1} + 1 \ge p_2 k_{2\ell-2}$, as in the
        proof of Lemma C.10. At order 4 and width 1 the printed one leaves out every shared edge at a root.""",
        effect="None: Lemma C.11 passes on the wider range too.",
        refutation=exhaustive("Every overlap lies in the printed range", every, as_printed),
        repair=exhaustive("Every overlap lies in the wider range", every, as_corrected),
    )


def printed_limit(c: Fraction) -> Fraction:
    """1 − v^(−(p − 2)/2) n^(−p/2) λ⁻², which is 1 − 1/c² at p = 2."""
    return 1 - 1 / c**2


def corrected_limit(c: Fraction) -> Fraction:
    """(1 − 1/c²)²."""
    return printed_limit(c) ** 2


def square_erratum() -> Erratum:
    """The proof's last line has lost a square."""
    at_order_2 = partial(squared_correlation, order=2, regime=MATRIX)
    as_printed, as_corrected = printed_limit(MATRIX.c), corrected_limit(MATRIX.c)
    return erratum(
        "proof",
        "typo",
        printed=r"The squared correlation is $1 - v^{-(p-2)/2} n^{-p/2} \lambda^{-2} + o(1)$.",
        corrected="The display before it bounds the squared correlation from below by the square of that.",
        effect=r"None: both are $1 - O(1/\gamma)$.",
        refutation=limit("At p = 2 and λ√n = 2, toward 3/4", at_order_2, MATRIX.sizes, to=as_printed, within=1e-3),
        repair=limit("At p = 2 and λ√n = 2, toward 9/16", at_order_2, MATRIX.sizes, to=as_corrected, within=1e-3),
    )


@tensor_claim(
    "lemma-C.12",
    title="The open polynomial correlates with the spike, at even orders",
    location="Appendix C.3",
    statement=r"""For $\ell = O(\log_\gamma n)$ and a large enough constant $\gamma$,
    $E \langle P, x x^\top \rangle / \sqrt{E \|P\|_F^2 E \|x\|^4} = 1 - \gamma^{-O(1)}$.""",
    hypotheses=f"{EVEN} {SPLIT}",
    finite_form=rf"""At order 4 and width 1 the exact squared correlation, {ALONG}, tends to
    $(1 - q)^2 / (1 - q + 1/(3c^2))$ with $q = 1/(6c^4)$. At order 2 and $c = 2$ it tends to $(1 - 1/c^2)^2$. At length
    2 the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$.""",
    depends=("lemma-C.10", "lemma-C.11"),
    asymptotic=True,
    full={"order": (2, 4)},
    most={"order": 4},
)
def lemma_c_12(rng: np.random.Generator, order: tuple[int, ...] = (2,)) -> Iterator[object]:
    families = open_families(ORDER, length=2)
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    for_gaussians = partial(squared_correlation, order=ORDER, regime=NEAR, fourth=GAUSSIAN_FOURTH)
    yield limit("For a Gaussian spike", for_gaussians, NEAR.sizes, to=limit_at_order_4(NEAR.c), within=1e-3)
    yield even_length_erratum()
    yield sign_erratum(families.definition)
    yield cases_erratum(families.definition, rng)
    yield even_range_erratum(families.definition)
    yield square_erratum()
    for p in even_orders(order, most=4):
        family = est.tensor_recovery(order=p, length=2)
        n = sampling_size(family)
        yield sampled_signal(f"The mean of ⟨P, xx'⟩ at order {p}", family, n=n, rng=rng)
        yield sampled_variance(f"The variance of an entry at order {p}", family, n=n, rng=rng)
    yield Note(r"""Definition C.9 directs every edge from its even level to its odd one, while Algorithm 7 runs forward
    throughout. The family is taken as the algorithm builds it.""")
