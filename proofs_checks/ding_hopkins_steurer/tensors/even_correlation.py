"""Appendix C.3: the correlation of the open polynomial with the spike, at even orders."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

import estimators as est
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    at_least,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    symbolic,
)

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.families import open_families
from ..support.tensors.levels import Definition
from ..support.tensors.moment_checks import on_longer_chains
from ..support.tensors.moment_proofs import correlation_proof
from ..support.tensors.overlap_checks import every_edge_set, every_meeting, second_moments
from ..support.tensors.overlaps import Meeting
from ..support.tensors.profile_checks import lies_in_range
from ..support.tensors.profiles import printed_range, wider_range
from ..support.tensors.regimes import (
    FAINTER,
    GAUSSIAN_FOURTH,
    GROWING_CS,
    NEAR,
    PRINTED,
    SHORTER,
    correlation_at_growing_c,
    loss_times_gamma,
    squared_correlation,
)
from ..support.tensors.sampling import sampled_signal, sampled_variance, sampling_size
from ..support.tensors.setting import ALONG, EVEN, NARROW, WIDTH_BELOW_ROOT_N, even_orders, length_reading, tensor_claim
from .even_recovery import SPLIT, limit_at_order_2, limit_at_order_4

ORDER = 4  # the overlaps are listed at the smallest order with p₁ ≠ p₂
# Beside every overlap of the smallest family, the cases are tried on the edge sets of a few random copies of these.
WIDER_AND_LONGER = (levels.recovery(ORDER, length=2, width=3), levels.recovery(ORDER, length=4))
RANDOM_COPIES = 3
EQUAL_PARTS = levels.recovery(order=6, length=2)  # p₁ = p₂, so it does not matter which part comes first


# The chains on which the recurrence is checked: levels of one size and of two, with a lone root and without.
CHAINS = (
    *grid(order=[2, 4], length=[1, 2, 3], projected=[False, True]),
    *grid(order=[5], length=[1, 2], projected=[False, True]),
    *grid(order=[6], length=[1], projected=[False, True]),
)


def needs_its_hypotheses() -> Iterator[Evidence]:
    """At order 4 the limit is reached for a Gaussian spike and at λ = 45/n, and under no near miss."""
    near = partial(limit, along=NEAR.sizes, to=limit_at_order_4(NEAR.c), within=1e-3)
    for_gaussians = partial(squared_correlation, order=ORDER, fourth=GAUSSIAN_FOURTH)
    yield near("For a Gaussian spike", partial(for_gaussians, regime=NEAR))
    rejected = near("The exponent p/2 + 1/20 of n in γ", partial(for_gaussians, regime=FAINTER))
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    rejected = near("A third of the length", partial(for_gaussians, regime=SHORTER))
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    large_gamma = partial(for_gaussians, regime=PRINTED)
    yield limit("At λ = 45/n", large_gamma, PRINTED.sizes, to=limit_at_order_4(PRINTED.c), within=1e-9)


def loss_is_a_third(c: int, power: int) -> Comparison:
    """At order 4 and n = 2⁴⁰, (1 − the squared correlation) γ^power is 1/3, to 1%."""
    return close(loss_times_gamma(c, order=ORDER, power=power), Fraction(1, 3), tolerance=0.01)


def tends_to_1_with_gamma() -> Iterator[Evidence]:
    """The squared correlation is 1 − 1/(3γ) for a large γ = c², and tends to 1 along n if γ grows with it."""
    large = GROWING_CS[2:]
    yield exhaustive("The loss is 1/(3γ)", grid(c=large, power=[1]), loss_is_a_third, kind="limit")
    yield control(exhaustive("The loss is 1/(3γ²)", grid(c=large, power=[2]), loss_is_a_third, kind="limit"))
    at_growing_c = partial(correlation_at_growing_c, order=ORDER)
    yield limit("Strong recovery at c = log₄ n", at_growing_c, NEAR.sizes, to=1, within=1e-3)


def printed_slots(met: Meeting) -> int:
    """2r − s − 2."""
    return 2 * met.r - met.s - 2


def corrected_slots(met: Meeting) -> int:
    """2r − s + 2."""
    return 2 * met.r - met.s + 2


def slots_cover_shared_edges(met: Meeting, *, slots: Callable[[Meeting], int]) -> Iterator[Comparison]:
    """The shared vertices have at least pk slots, and exactly that many if they lie on paths from both roots."""
    yield at_least(slots(met), ORDER * met.k)
    if met.rooted and met.edges[0] and met.edges[-1]:
        yield equal(slots(met), ORDER * met.k)


def sign_erratum(definition: Definition) -> Erratum:
    """The roots add two slots, and the proof takes two away."""
    every = every_meeting(definition)
    as_printed = partial(slots_cover_shared_edges, slots=printed_slots)
    as_corrected = partial(slots_cover_shared_edges, slots=corrected_slots)
    return erratum(
        "proof",
        "typo",
        printed=r"$2r - s - 2 \ge pk$",
        corrected=r"""$2r - s + 2 \ge pk$, since each of the two roots may fill a slot of a shared edge. The printed
        form would be right if $r$ counted the roots, which the section excludes.""",
        effect="None.",
        symbols=notation.of_tensors("copy p k,r k_t,r_t s"),
        sides=("the printed $2r - s - 2$", "$pk$"),
        refutation=exhaustive("2r − s − 2, against pk", every, as_printed),
        repair=exhaustive("The degree constraint", every, as_corrected),
    )


def keeps_printed_case(met: Meeting) -> Comparison | None:
    """If 2r − s < pk, the copies share 2ℓ − 1 edges or more."""
    if 2 * met.r - met.s >= ORDER * met.k:
        return None
    return at_least(met.k, len(met.edges))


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
        printed=r"""The cases compare $2r - s$ with $pk$. Below it the copies share more than $2\ell - 1$ edges, and at
        it they share two paths from the roots.""",
        corrected=r"""The cases compare $2r$ with $pk$. Below it the shared edges meet every layer. At it they form
        paths from the roots or, from width 3 on, meet every layer, as in the last case of Lemma B.15.""",
        effect="None: overlaps that meet every layer add up to $o(1)$ either way.",
        symbols=notation.of_tensors("copy p k,r k_t,r_t s"),
        sides=("the number of shared edges, although $2r - s < pk$ for p = 4 and ℓ = 2,", "the printed 2ℓ − 1"),
        refutation=exhaustive("With 2r − s < pk, the shared edges against 2ℓ − 1", every, keeps_printed_case),
        repair=exhaustive("The corrected cases", [*every, *edge_sets], keeps_corrected_cases),
    )


RANGE_READING = Reading(
    printed=r"""Lemma C.11 is applied to the overlaps. Its range has $r_0 + 1 \ge p_2 k_0$, and caps the last $r_t$ at
    $p_1 v$.""",
    read_as=r"""With the end levels as corrected under Lemma B.19, and $p_1 \le p_2$, the range has
    $2 r_0 + 1 \ge p_1 k_0$ and $2 r_{2\ell-1} + 1 \ge p_2 k_{2\ell-2}$. This wider range also lifts the cap on the last
    level from $p_1 v$ to $p_2 v$. Lemma C.11 passes on it too.""",
    because=r"""The text does not say which part is the larger, and an edge takes $p_1$ vertices of level 0. At $p = 6$
    the parts are equal. There the printed range leaves out shared end edges such as $(\ldots, w, w, j)$, but only
    because $w$ fills two slots, which is the erratum on Lemma B.19.""",
)


def the_range(definition: Definition, rng: np.random.Generator) -> Iterator[Evidence]:
    """The overlaps lie in the wider range. At order 6, where p₁ = p₂, some lie outside the printed one."""
    in_wider_range = partial(lies_in_range, definition=definition, profiles=wider_range)
    yield exhaustive("Every overlap lies in the wider range", every_meeting(definition), in_wider_range)
    edge_sets = [{"met": case["met"]} for case in every_edge_set([EQUAL_PARTS], trials=RANDOM_COPIES, rng=rng)]
    at_order_6 = partial(lies_in_range, definition=EQUAL_PARTS)
    yield exhaustive("So do sets of shared edges at order 6", edge_sets, partial(at_order_6, profiles=wider_range))
    yield control(exhaustive("They lie in the printed range", edge_sets, partial(at_order_6, profiles=printed_range)))


def printed_limit(c: Fraction) -> Fraction:
    """1 − v^(−(p − 2)/2) n^(−p/2) λ⁻², which is 1 − 1/c² at p = 2."""
    return 1 - 1 / c**2


def exceeds_printed_limit(c: Fraction) -> Comparison:
    """At order 4, the limit of the squared correlation is at least the printed 1 − 1/c²."""
    return at_least(limit_at_order_4(c), printed_limit(c))


def square_erratum() -> Erratum:
    """The proof's last line has lost a square."""
    at_order_2 = partial(squared_correlation, order=2, regime=PRINTED)
    as_printed, as_corrected = printed_limit(PRINTED.c), limit_at_order_2(PRINTED.c)
    return erratum(
        "proof",
        "typo",
        printed=r"The squared correlation is $1 - v^{-(p-2)/2} n^{-p/2} \lambda^{-2} + o(1)$.",
        corrected="""The display before it bounds the squared correlation from below by the square of that. As a lower
        bound the printed form holds at order 4; the counterexample is at order 2.""",
        effect=r"None: both are $1 - O(1/\gamma)$.",
        symbols=notation.of_tensors("Y copy P γ", r"The correlation is that of $P(Y)$ with $x x^\top$."),
        sides=("the squared correlation, for p = 2, v = 1 and λ = 45/√n,", "the printed limit"),
        refutation=limit("At p = 2 and c = 45, toward 1 − 1/c²", at_order_2, PRINTED.sizes, to=as_printed, within=1e-9),
        repair=limit("Toward (1 − 1/c²)²", at_order_2, PRINTED.sizes, to=as_corrected, within=1e-9),
    )


@tensor_claim(
    "lemma-C.12",
    title="The open polynomial correlates with the spike, at even orders",
    location="Appendix C.3",
    statement=r"""For $\ell = O(\log_\gamma n)$ and a large enough constant $\gamma$,
    $E \langle P, x x^\top \rangle / (E \|P\|_F^2 E \|x\|^4)^{1/2} = 1 - \gamma^{-O(1)}$.""",
    hypotheses=f"{EVEN}{NARROW} {SPLIT}",
    finite_form=rf"""At order 4 and width 1 the exact squared correlation, {ALONG}, tends to
    $(1 - q)^2 / (1 - q + 1/(3c^2))$ with $q = 1/(6c^4)$. At order 2 it tends to $(1 - 1/c^2)^2$. It tends
    to 1 if $\gamma$ grows, which is the strong recovery that the proof ends with. At length 2 the
    second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$. The power of $v$
    in $\gamma$ is tested under Theorem C.4.""",
    depends=("lemma-C.10", "lemma-C.11"),
    asymptotic=True,
    full={"order": (2, 4)},
    most={"order": 4},
)
def lemma_c_12(rng: np.random.Generator, order: tuple[int, ...] = (2,)) -> Iterator[object]:
    families = open_families(ORDER, length=2)
    yield correlation_proof(order=ORDER, lengths=[2])
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    yield on_longer_chains(CHAINS, est.tensor_recovery)
    yield needs_its_hypotheses()
    yield tends_to_1_with_gamma()
    yield sign_erratum(families.definition)
    yield cases_erratum(families.definition, rng)
    yield RANGE_READING
    yield the_range(families.definition, rng)
    yield square_erratum()
    signals = grid(c=[NEAR.c, *map(Fraction, GROWING_CS), PRINTED.c])
    yield exhaustive("At order 4 the printed value is a lower bound", signals, exceeds_printed_limit)
    for p in even_orders(order, most=4):
        family = est.tensor_recovery(order=p, length=2)
        n = sampling_size(family)
        yield sampled_signal(f"The mean of ⟨P, xx'⟩ at order {p}", family, n=n, rng=rng)
        yield sampled_variance(f"The variance of an entry at order {p}", family, n=n, rng=rng)
    yield length_reading("The proof asks for a large enough hidden constant.")
    yield WIDTH_BELOW_ROOT_N
