"""What the theorems that trade width for signal have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from math import ceil

import verify
from verify.harness import Comparison, at_most

from .families import Families
from .regimes import NEAR
from .setting import ROUNDING
from .widths import ratio_bracket

# Widths v for the trade-off, each with n = v⁶ and c⁴ = 1/v, that is c = n^(−1/24).
WIDTHS = (5, 9, 15, 21, 31)

# Theorems C.3 and C.4 at n = 10¹²: some higher orders, each at two values of c below the threshold of width 1.
HIGHER_ORDERS = (4, 5, 6)
SMALL_CS = (0.5, 0.3)
HIGHER_LENGTH = 30  # of the size of log n, which is 27.6
# Their controls: just below the threshold at order 2, which no width lowers, not even the widest of those cases.
MATRIX_C = 0.9
MATRIX_WIDTH = 12


def width_for(order: int, c: float) -> int:
    """The smallest v with c² v^((p − 2)/2) ≥ 1."""
    return ceil(c ** (-4 / (order - 2)))


def bracket_cases(families: Iterable[Mapping[str, int]]) -> list[dict[str, int]]:
    """Each family, given by its order, length and perhaps width, at n = 2¹², 2²⁰ and 2³²."""
    return [{"n": n, **family} for family in families for n in NEAR.sizes[::2]]


def bracket_holds(
    n: int, order: int, length: int, width: int = 1, *, build: Callable[..., Families]
) -> Iterator[Comparison]:
    """The exact E P² / (E P)², from the symbolic layer, lies between the two ends of the bracket."""
    family, definition = build(order, length, width)
    lam = NEAR.lam(order, n)
    exact = float(verify.second_moment(family, n=n, lam=lam) / verify.mean(family, n=n, lam=lam) ** 2)
    low, high = ratio_bracket(definition, n, lam**2)
    yield at_most(low, exact * (1 + ROUNDING))
    yield at_most(exact, high * (1 + ROUNDING))
