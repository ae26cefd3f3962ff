"""The second moment under Example A.5, shape by shape."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from math import comb, log10
from typing import Any

import sympy

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Figure,
    Note,
    Panel,
    Series,
    Table,
    at_least,
    at_most,
    claim,
    control,
    equal,
    exhaustive,
    grid,
)

from .source import SOURCE
from .support.cliques import small_tangles
from .support.enumeration import shapes
from .support.exact import d, first_order, n, need_lengths, s

GAIN = {4: 2 / s - 1 / d, 5: 6 / s + 2 / s**2 - 3 / d - 1 / d**2}  # by length, the limit of n times the gain
DEGREE = 4  # d, where it is a number
LONGEST = 80  # of the walks in the figure
TAKEOVER = {100: 24, 1000: 40, 10_000: 60}  # by n, a length from which small tangles dominate at that d
SIZES = tuple(TAKEOVER)


def only_a_path_has_no_cycle(length: int) -> Comparison:
    """Just one pair of walks has a tree as its union: a self-avoiding walk, twice."""
    trees = {shape: count for shape, count in shapes(length).items() if shape.cycles == 0}
    return equal([[*shape.multiplicities, count] for shape, count in trees.items()], [[2] * length + [1]])


def tangles(length: int) -> Counter[tuple[int, int]]:
    """The pairs with a cycle and no single edge, which are those that pure noise sees, by their cycles and edges."""
    found: Counter[tuple[int, int]] = Counter()
    for shape, count in shapes(length).items():
        if shape.cycles and min(shape.multiplicities) >= 2:
            found[shape.cycles, len(shape.multiplicities)] += count
    return found


def share(length: int, cycles: int, edges: int) -> Any:
    """The part of E[P²] from one pair's relabelings, over that of the self-avoiding walks, to first order."""
    return d ** (edges - length) / n**cycles


def gaussian_share(length: int, cycles: int, edges: int) -> Any:
    """As if the moments of the noise were bounded, so that only pairs with ℓ edges counted."""
    return share(length, cycles, edges) if edges == length else 0


@cache
def on_pure_noise(length: int) -> Any:
    """The symbolic layer's E[P²] under Example A.5, as a function of n."""
    model = est.Spiked(0, noise=est.ExampleA5(DEGREE))
    return verify.second_moment(est.nonbacktracking_walk(length), n=n, model=model)


def shares_add_up(formula: Any, length: int) -> Comparison:
    """The shares of the pairs with one cycle give the first order of the exact excess over self-avoiding walks."""
    self_avoiding = sympy.ff(n - 2, length - 1)
    one_cycle: Any = sum(count * formula(length, c, e) for (c, e), count in tangles(length).items() if c == 1)
    return equal(verify.leading_term(on_pure_noise(length) / self_avoiding - 1, n), one_cycle.subs(d, DEGREE))


def gains(length: int) -> Comparison:
    """With a spike, the gain over self-avoiding walks is GAIN/n to first order. Only m₄ = n/d + O(1) enters."""
    return equal(first_order(length, fourth=1 / d, growth=1), GAIN[length])


def cliques_give_a_part(length: int, size: int) -> Comparison:
    """The pairs on at most 5 vertices are all of the exact E[P²] if n = 5, and otherwise no more than it."""
    part, whole = small_tangles(size, Fraction(DEGREE), length)[length], on_pure_noise(length).subs(n, size)
    return equal(part, whole) if size == 5 else at_most(part, whole)


def excess(size: int, length: int) -> Fraction:
    """The pairs on at most 5 vertices, over (n − 2)^(ℓ − 1), which is more than the number of all walks."""
    return small_tangles(size, Fraction(DEGREE), LONGEST)[length] / (size - 2) ** (length - 1)


def tangles_dominate(size: int, length: int) -> Comparison:
    """Those pairs alone outweigh the number of walks."""
    return at_least(excess(size, length), 1)


def one_clique_is_a_bound(size: int, length: int) -> Comparison:
    """They exceed the chance that 5 given vertices form a clique, times the square of 2^(ℓ − 1) walks in it."""
    p = Fraction(DEGREE, size)
    bound = p ** comb(5, 2) * 4 ** (length - 1) * ((1 - p) / p) ** length
    return at_least(small_tangles(size, Fraction(DEGREE), LONGEST)[length], bound)


def shares(lengths: tuple[int, ...]) -> Table:
    """For each length and number of cycles, the sum of the shares."""
    rows = []
    for length in lengths:
        by_cycles: dict[int, Any] = {}
        for (c, e), count in sorted(tangles(length).items()):
            by_cycles[c] = by_cycles.get(c, 0) + count * share(length, c, e) * n**c
        rows += [[length, c, f"$({sympy.latex(total)}) \\, n^{{-{c}}}$"] for c, total in by_cycles.items()]
    return Table("Shares of E[P²] on pure noise, beside 1 for self-avoiding walks", ["ℓ", "cycles", "share"], rows)


def takeover() -> Figure:
    """The excess against the length."""
    lengths = range(8, LONGEST + 1, 4)
    curves = [Series(f"n = {size}", lengths, [log10(excess(size, length)) for length in lengths]) for size in SIZES]
    level = Series("the number of walks", [lengths[0], lengths[-1]], [0, 0], dashed=True)
    return Figure(
        "Where tangles take over",
        "The exact part of $E[P^2]$ that pairs of walks on at most 5 vertices give, over $(n-2)^{\\ell-1}$, on pure "
        "noise. It is a lower bound: larger tangles add to it.",
        [Panel(f"Noise of Example A.5, d = {DEGREE}", "length", "log₁₀ of the ratio", [*curves, level])],
    )


ARGUMENT = r"""An edge taken $j$ times has a moment of order at most $n^{j/2-1}$, also for $j = 1$, where it is
    $\lambda$. So a pair whose union has $c$ independent cycles gives at most order $n^{\ell-1-c}$, and a walk that
    never turns back is a path on a tree. Likewise for the mean. On pure noise with $d \le n/2$ no pair has a negative
    moment, so $E[P^2]$ is at least that of the walks within $r$ given vertices. These form a clique with chance
    $(d/n)^{r(r-1)/2}$, and then at least $(r-3)^{\ell-1}$ walks each give $((n-d)/d)^{\ell/2}$ with one sign. Take
    $(r-3)^2 > 2d$."""


@claim(
    "walk-tangles",
    title="Tangles decide the second moment of long walks only",
    source=SOURCE,
    hypotheses="The noise is that of Example A.5, with $d$ and $s$ fixed. A tangle is a pair of walks with a cycle.",
    finite_form="Exact shares at short lengths, and exact lower bounds up to length 80. The note argues the rest.",
    asymptotic=True,
    full={"lengths": (4, 5, 6)},
    most={"lengths": 6},
)
def walk_tangles(lengths: tuple[int, ...] = (4, 5)) -> Iterator[object]:
    r"""On pure noise, take a pair of walks with $e$ edges, none single, and $c$ independent cycles. Together, its
    relabelings add a share $d^{e-\ell} n^{-c}$ to $E[P^2]$, to first order.
    At any fixed length, with a spike or without, tangles have a share
    $O(1/n)$. The gain over self-avoiding walks is about $(2/s - 1/d)/n$ at length 4 and
    $(6/s + 2/s^2 - 3/d - 1/d^2)/n$ at length 5. But on pure noise, from a length $C(d) \log n$ on,
    rare cliques outweigh all self-avoiding walks."""
    need_lengths(lengths)
    short = list(grid(length=lengths))
    yield exhaustive("Only a self-avoiding walk, taken twice, has no cycle", short, only_a_path_has_no_cycle)
    yield exhaustive("The shares give the exact first order", short, partial(shares_add_up, share))
    yield control(
        exhaustive("The shares of a noise with bounded moments", short, partial(shares_add_up, gaussian_share))
    )
    yield exhaustive("The gain over self-avoiding walks", grid(length=GAIN), gains)
    yield exhaustive("Summing over small graphs agrees", grid(length=[4, 5, 6], size=[5, 20]), cliques_give_a_part)
    long = [{"size": size, "length": length} for size in SIZES for length in range(TAKEOVER[size], LONGEST + 1)]
    yield exhaustive("From these lengths to 80, tangles on 5 vertices dominate", long, tangles_dominate)
    rejected = exhaustive("At length 10 already", grid(size=SIZES, length=[10]), tangles_dominate)
    yield control(rejected.with_sides("the tangles' part over the number of walks", "the bound"))
    yield exhaustive("The bound from one clique", grid(size=SIZES, length=range(4, LONGEST + 1)), one_clique_is_a_bound)
    yield shares(lengths)
    yield takeover()
    yield Note(ARGUMENT)
