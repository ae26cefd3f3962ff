"""What the theorems that trade width for signal have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from math import ceil

import verify
from verify.harness import Comparison, Evidence, Untested, at_least, at_most, close, control, exhaustive, limit

from . import levels
from .families import Families
from .levels import Definition, odd_width
from .regimes import GAUSSIAN_FOURTH, NEAR, log4
from .setting import ROUNDING
from .widths import Bracket, bracket_at, ratio_bracket, spike_excess

Build = Callable[..., Definition]  # `levels.detection` or `levels.recovery`

# Widths v for the trade-off, each with n = v⁶ and c⁴ = 1/v, that is c = n^(−1/24).
WIDTHS = (5, 9, 15, 21, 31)

# Theorems C.3 and C.4 at n = 10¹²: some higher orders, each at two values of c below the threshold of width 1.
HIGHER_ORDERS = (4, 5, 6)
SMALL_CS = (0.5, 0.3)
HIGHER_LENGTH = 30  # of the size of log n, which is 27.6
# By order, a c so small that the constant in an edge's factor cannot make up for a wrong power of v.
TELLING_CS = {4: 0.15, 6: 0.02}
# At order 2 no width lowers the threshold: c is just below it, and the width is the widest of the cases above.
MATRIX_C = 0.9
MATRIX_WIDTH = 12

# At n = 2³², what separates the lower end of a bracket from the exact ratio is of the order of n^(−1/2) = 1.5e-5.
SHARP_FROM, SHARPNESS = 2**32, 1e-3

VAST = tuple(10**digits for digits in (36, 72, 108, 144, 180))  # n^(1/9) outgrows (log n)² only at such sizes

WIDEST_TRADE_OFF = Untested(
    what=r"That every $c \ge n^{-1/8 + \Omega(1)}$ is enough",
    because=r"""The bracket costs about $v^3$, and reaches $c = n^{-1/16}$ at most. Nearer to $n^{-1/8}$ only the term
    that the spike's fourth moment adds is followed: it vanishes at $n^{-1/9}$, and not at $n^{-1/8}$.""",
)


def width_for(order: int, c: float) -> int:
    """The smallest v with c² v^((p − 2)/2) ≥ 1."""
    return ceil(c ** (-4 / (order - 2)))


def narrow_width_for(order: int, c: float) -> int:
    """Too narrow: the smallest v with c² v^((p − 1)/2) ≥ 1."""
    return width_for(order + 1, c)


def width_is_the_least(order: int, c: float) -> Iterator[Comparison]:
    """`width_for` is the first v to meet the theorems' condition v^((p − 2)/4) c ≥ 1, so it costs no more time."""
    v = width_for(order, c)
    yield at_least(v ** ((order - 2) / 4) * c * (1 + ROUNDING), 1)
    yield at_most((v - 1) ** ((order - 2) / 4) * c, 1 - ROUNDING)


def higher_order_cases() -> list[tuple[int, float]]:
    """The pairs (p, c) on which width has to make up for signal."""
    return [*((order, c) for order in HIGHER_ORDERS for c in SMALL_CS), *TELLING_CS.items()]


def trade_off_length(n: int) -> int:
    """ℓ = 2 + log₄ n."""
    return 2 + log4(n)


def trade_off(v: int, *, build: Build, fourth: int = 1, power: int = 6) -> Bracket:
    """Bounds on the ratio of moments at order 3, the width v = 1/c⁴ and n = v^power. By default c = n^(−1/24)."""
    n = v**power
    return bracket_at(build(3, trade_off_length(n), v), n=n, c=v**-0.25, fourth=fourth)


def correlation_if_wide(v: int, *, fourth: int = 1, power: int = 6) -> float:
    """The squared correlation from below, along that trade-off."""
    return 1 / trade_off(v, build=levels.recovery, fourth=fourth, power=power).high


def excess_if_wide(v: int, *, fourth: int = 1) -> float:
    """E P² / (E P)² − 1 for the closed family from above, along that trade-off."""
    return trade_off(v, build=levels.detection, fourth=fourth).high - 1


def narrow_trade_off(v: int, *, build: Build, fourth: int = 1) -> Bracket:
    """The same with a width of only 1/c³ = v^(3/4), rounded up to an odd integer."""
    n, width = v**6, odd_width(ceil(v**0.75))
    return bracket_at(build(3, trade_off_length(n), width), n=n, c=v**-0.25, fourth=fourth)


def correlation_if_narrow(v: int, *, fourth: int = 1) -> float:
    """The squared correlation from above, at that narrower width."""
    return 1 / narrow_trade_off(v, build=levels.recovery, fourth=fourth).low


def excess_if_narrow(v: int, *, fourth: int = 1) -> float:
    """E P² / (E P)² − 1 for the closed family from below, at that narrower width."""
    return narrow_trade_off(v, build=levels.detection, fourth=fourth).low - 1


def spike_term(n: int, *, build: Build, root: int) -> float:
    """(Γ − 1) V²/n for a Gaussian spike, at c = n^(−1/root) and the width 1/c⁴."""
    width = odd_width(ceil(n ** (4 / root)))
    return spike_excess(build(3, trade_off_length(n), width), n, GAUSSIAN_FOURTH)


def eighth_root_is_the_limit(build: Build) -> Iterator[Evidence]:
    """The spike's term in the ratio of moments vanishes at c = n^(−1/9), and not at c = n^(−1/8)."""
    inside, at_the_edge = partial(spike_term, build=build, root=9), partial(spike_term, build=build, root=8)
    yield limit("What a Gaussian spike adds, at c = n^(-1/9)", inside, VAST, to=0, within=1e-6)
    rejected = limit("The same at c = n^(-1/8)", at_the_edge, VAST, to=0, within=1e-6)
    yield control(rejected.with_sides("the spike's term (Γ − 1)V²/n", "the claimed limit"))


def bracket_holds(
    n: int, order: int, length: int, fourth: int, width: int = 1, *, build: Callable[..., Families]
) -> Iterator[Comparison]:
    """The exact E P² / (E P)² lies in the bracket, whose lower end is within 0.1% of it from n = 2³² on."""
    family, definition = build(order, length, width)
    lam = NEAR.lam(order, n)
    second_moment = verify.second_moment(family, n=n, lam=lam, prior={4: fourth})
    exact = float(second_moment / verify.mean(family, n=n, lam=lam) ** 2)
    low, high = ratio_bracket(definition, n, lam**2, fourth)
    yield at_most(low, exact * (1 + ROUNDING))
    yield at_most(exact, high * (1 + ROUNDING))
    if n >= SHARP_FROM:
        yield close(low, exact, tolerance=SHARPNESS)


def on_known_ratios(families: Iterable[Mapping[str, int]], build: Callable[..., Families]) -> Evidence:
    """Check the bracket on each family (its order, length and perhaps width), at three n and for Γ = 1 and 3."""
    cases = [
        {"n": n, **family, "fourth": fourth}
        for family in families
        for n in NEAR.sizes[::2]
        for fourth in (1, GAUSSIAN_FOURTH)
    ]
    return exhaustive("The bracket holds the exact ratio of moments", cases, partial(bracket_holds, build=build))
