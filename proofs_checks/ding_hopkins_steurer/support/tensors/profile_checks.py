"""Checks of the sums over profiles (Lemmas B.11, B.18 and C.11), and of their use in Lemmas B.19 and C.12."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from math import sqrt

from verify.harness import Comparison, Evidence, Untested, at_least, at_most, close, control, exhaustive, grid, limit

from .levels import Definition, split
from .overlaps import Meeting
from .profiles import Counts, Profiles, every_profile, printed_range, wider_range

InRange = Callable[..., bool]  # whether the profile (k, r) lies in a range, given the order p and the width v

OPEN_PSI = 0.5  # the finite forms' constant ψ < 1
GENERIC_PSI = 0.4  # where a limit is a formula in ψ; at 1/2 it could not tell ψ from 1 − ψ
PSI_ABOVE_1 = 1.25  # for the control; ψ^(2ℓ) outweighs ℓ⁻¹⁰ at the last of the lengths
OPEN_LENGTHS = (4, 8, 16, 64, 256)
LISTING_ETA = 0.2  # large, so that every term weighs in the comparison with the listed sum

# Small enough to sum term by term. The first has inner levels, and in the second the last layer may share an edge.
LISTED_SHAPES = ({"length": 2, "width": 1}, {"length": 1, "width": 3})

RANGES = {"printed": printed_range, "wider": wider_range}


def listed_sum(profiles: Iterable[tuple[Counts, Counts]], *, p: int, eta: float, psi: float) -> float:
    """Σ η^(r − pk/2) ψ^k, term by term, over those of the profiles that have 2r ≥ pk + 1."""
    total = 0.0
    for edges, vertices in profiles:
        k, r = sum(edges), sum(vertices)
        if 2 * r >= p * k + 1:
            total += eta ** (r - p * k / 2) * psi**k
    return total


def inner_levels_fit(k: Counts, r: Counts, *, p: int) -> bool:
    """r_t ≥ δ(t) max(k_(t−1), k_t) for 1 ≤ t ≤ 2ℓ − 2, where δ(t) is p₁ at even t and p₂ at odd t."""
    delta = split(p)
    return all(r[t] >= delta[t % 2] * max(k[t - 1], k[t]) for t in range(1, len(r) - 1))


def transfer_matches_listing(length: int, width: int, *, order: int, range_name: str, in_range: InRange) -> Comparison:
    """The transfer matrices of that range give the sum over the k_t, r_t ∈ {0, …, p₂v} that are `in_range`."""
    _, p2 = split(order)
    every = every_profile(layers=2 * length - 1, levels=2 * length, largest=p2 * width)
    allowed = [(k, r) for k, r in every if in_range(k, r, p=order, v=width)]
    by_transfer = RANGES[range_name](order, length, width).total(LISTING_ETA, GENERIC_PSI)
    return close(by_transfer, listed_sum(allowed, p=order, eta=LISTING_ETA, psi=GENERIC_PSI))


def term_by_term(order: int, *, range_name: str, in_range: InRange) -> Evidence:
    """Hold the transfer matrices against the listed sum, on the shapes that can be listed."""
    check = partial(transfer_matches_listing, order=order, range_name=range_name, in_range=in_range)
    return exhaustive(f"Term by term, on the {range_name} range at order {order}", LISTED_SHAPES, check)


PRINTED_DECAY = 10  # η = ℓ⁻¹⁰


def open_sum(
    length: int, *, order: int, width: int, range_name: str, psi: float = OPEN_PSI, decay: int = PRINTED_DECAY
) -> float:
    """Σ η^(r − pk/2) ψ^k at η = ℓ^(−decay), over the profiles of that range that have 2r ≥ pk + 1."""
    return RANGES[range_name](order, length, width).total(float(length) ** -decay, psi)


def sum_with_half_a_power_less(length: int, *, order: int, width: int, range_name: str) -> float:
    """Wrong: Σ η^(r − (p + 1)k/2) ψ^k, which is the sum at ψ / √η."""
    psi = OPEN_PSI * sqrt(length**PRINTED_DECAY)
    return open_sum(length, order=order, width=width, range_name=range_name, psi=psi)


def sum_is_of_size(
    length: int,
    width: int,
    range_name: str,
    *,
    the_sum: Callable[..., float],
    size: Callable[[int], float],
    between: tuple[float, float],
) -> Iterator[Comparison]:
    """The sum lies `between` two multiples of the `size`."""
    multiple = the_sum(length, width=width, range_name=range_name) / size(length)
    yield at_most(multiple, between[1])
    yield at_least(multiple, between[0])


def the_size_of_the_sum(
    order: int, shapes: Iterable[Mapping[str, int]], *, size: Callable[[int], float], between: tuple[float, float]
) -> Iterator[Evidence]:
    """On both ranges the sum has that size, and with half a power of η less for each edge it has not."""
    cases = [{**shape, **named} for shape in shapes for named in grid(range_name=RANGES)]
    is_of_size = partial(sum_is_of_size, size=size, between=between)
    as_printed = partial(is_of_size, the_sum=partial(open_sum, order=order))
    yield exhaustive(f"The size of the sum, on both ranges at order {order}", cases, as_printed)
    near_miss = partial(is_of_size, the_sum=partial(sum_with_half_a_power_less, order=order))
    shortest = grid(length=[2], width=[1], range_name=["wider"])  # on long rows that sum overflows
    rejected = exhaustive(f"The exponent r − (p + 1)k/2, at order {order}", shortest, near_miss)
    yield control(rejected.with_sides("the sum over its claimed size", "the bound"))


def the_hypotheses(order: int) -> Iterator[Evidence]:
    """The sum vanishes as printed, and already at η = ℓ⁻². It does not at η = 1/ℓ, or at ψ > 1."""
    the_sum = partial(open_sum, order=order, width=1, range_name="wider")
    vanishes = partial(limit, along=OPEN_LENGTHS, to=0, within=0.1, name="length")
    where = f"on the wider range at order {order} and width 1"
    yield vanishes(f"The sum, {where}", the_sum)
    yield vanishes(f"The sum at η = ℓ⁻², {where}", partial(the_sum, decay=2))
    rejected = vanishes(f"η = 1/ℓ is enough, {where}", partial(the_sum, decay=1))
    yield control(rejected.with_sides("the sum", "the claimed limit"))
    rejected = vanishes(f"ψ may exceed 1, {where}", partial(the_sum, psi=PSI_ABOVE_1))
    yield control(rejected.with_sides("the sum", "the claimed limit"))


DECAY_HAS_ROOM = Untested(
    what=r"The exponent 10 in $\eta = O(\ell^{-10})$",
    because=r"""It is more than the lemma needs, so its near misses are true as well. The sum still vanishes at
    $\eta = \ell^{-2}$, and no longer at $\eta = 1/\ell$.""",
)


def lies_in_range(met: Meeting, *, definition: Definition, profiles: Callable[..., Profiles]) -> bool | None:
    """If 2r > pk, the profile (k_t, r_t) is a term of the sum."""
    if 2 * met.r <= definition.order * met.k:
        return None
    return profiles(definition.order, definition.length, definition.width).allows(met.edges, met.vertices)
