"""Checks of the sum over open profiles (Lemmas B.18 and C.11), and of its use in Lemmas B.19 and C.12."""

from collections.abc import Callable

from verify.harness import Comparison, at_most

from .levels import Definition
from .overlaps import Meeting
from .profiles import Profiles, printed_range, wider_range

OPEN_PSI = 0.5  # the finite forms' constant ψ < 1
PSI_ABOVE_1 = 1.5  # for the control
OPEN_LENGTHS = (2, 4, 8, 16, 64)  # the last has √η = ℓ⁻⁵ < 10⁻⁹
LISTING_ETA = 0.2  # large, so that every term weighs in the comparison with the listed sum

# Small enough to sum term by term. The first has inner levels, and in the second the last layer may share an edge.
LISTED_SHAPES = ({"length": 2, "width": 1}, {"length": 1, "width": 3})

RANGES = {"printed": printed_range, "wider": wider_range}


def open_sum(length: int, *, order: int, width: int, range_name: str, psi: float = OPEN_PSI) -> float:
    """Σ η^(r − pk/2) ψ^k at η = ℓ⁻¹⁰, over the profiles of that range that have 2r ≥ pk + 1, by transfer matrices."""
    eta = float(length) ** -10
    return RANGES[range_name](order, length, width).total(eta, psi)


def open_sum_is_within(
    length: int, width: int, range_name: str, *, order: int, bound: Callable[[int], float]
) -> Comparison | None:
    """From length 2 on, the sum is at most the bound."""
    if length < 2:
        return None
    return at_most(open_sum(length, order=order, width=width, range_name=range_name), bound(length))


def lies_in_range(met: Meeting, *, definition: Definition, profiles: Callable[..., Profiles]) -> bool | None:
    """If 2r > pk, the profile (k_t, r_t) is a term of the sum."""
    if 2 * met.r <= definition.order * met.k:
        return None
    return profiles(definition.order, definition.length, definition.width).allows(met.edges, met.vertices)
