"""How often a walk can take one edge, and so which moment of the noise it needs."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from math import ceil
from typing import Any

import sympy
from sympy import And, Eq, Or, Piecewise

import estimators as est
import verify
from verify.harness import Comparison, Note, Table, claim, control, equal, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from .source import SOURCE
from .support.enumeration import traversed, walks
from .support.exact import m, second_moment

# A walk stands at position t. It was last at the two ends of a marked edge at positions `at_a` and `at_b`, and has
# taken that edge `uses` times, most recently in the step to position `latest`. For "never", each of them is −k.
k, t, at_a, at_b, uses, latest, start, to = sympy.symbols("k t at_a at_b uses latest start to", integer=True)
A, B, ELSEWHERE = 0, 1, 2  # where the walk starts, and where a step goes


@cache
def past_one_edge(least_k: int) -> verify.Process:
    """A walk that returns to no end of the marked edge within k steps. Elsewhere it is free."""

    def arrival(end: int, here: Any, opposite: Any) -> list[verify.Step]:
        allowed = [Eq(to, end), t + 1 - here > k]
        moved = {t: t + 1, here: t + 1}
        along_the_edge = verify.Step(moved | {uses: uses + 1, latest: t + 1}, when=[*allowed, Eq(opposite, t)])
        return [along_the_edge, verify.Step(moved, when=[*allowed, opposite < t])]

    steps = [*arrival(A, at_a, at_b), *arrival(B, at_b, at_a), verify.Step({t: t + 1}, when=Eq(to, ELSEWHERE))]
    first = {here: Piecewise((0, Eq(start, end)), (-k, True)) for end, here in ((A, at_a), (B, at_b))}
    return verify.Process({t: 0, uses: 0, latest: -k, **first}, steps, [k, start], where=k >= least_k)


def uses_are_spaced(least_k: int) -> Proof:
    """Two uses of an edge lie at least k + 1 steps apart, so (k + 1) uses ≤ t + k."""
    since_then = [Or(Eq(end, latest - 1), Eq(end, latest), end >= latest + k) for end in (at_a, at_b)]
    history = Or(And(Eq(uses, 0), Eq(latest, -k)), And(*since_then))
    invariant = [t >= 0, latest <= t, at_a <= t, at_b <= t, (k + 1) * uses <= latest + k, history]
    return past_one_edge(least_k).prove((k + 1) * uses <= t + k, invariant=invariant)


def process_counts_the_uses(length: int, memory: int) -> Iterator[Comparison]:
    """The process allows each walk, and counts the uses of its most used edge."""
    for walk in walks(length, memory):
        ((a, b), count), *_ = traversed(walk).most_common()
        first, *places = ({a: A, b: B}.get(vertex, ELSEWHERE) for vertex in walk)
        end = past_one_edge(least_k=2).run([{to: place} for place in places], {k: memory, start: first})
        yield equal(end[uses], count)


def multiplicity(length: int, memory: int) -> int:
    """M = ⌈ℓ/(k + 1)⌉ for k ≥ 2. For k = 1 it is the largest odd number up to ℓ."""
    if memory == 1:
        return length if length % 2 else length - 1
    return ceil(Fraction(length, memory + 1))


def once_in_k_plus_2_steps(length: int, memory: int) -> int:
    """⌈ℓ/(k + 2)⌉, as if an edge could not come back after a cycle of k + 1 steps."""
    return ceil(Fraction(length, memory + 2))


def is_the_largest(formula: Callable[[int, int], int], length: int, memory: int, size: int) -> Comparison | None:
    """If there is any walk on so many vertices, the formula is the most that one of them takes an edge."""
    found = [max(traversed(walk).values()) for walk in walks(length, memory, most=size)]
    return equal(max(found), formula(length, memory)) if found else None


def needs_twice_that_moment(formula: Callable[[int, int], int], length: int, memory: int) -> Comparison:
    """The highest moment of the noise in the exact E[P²], on pure noise, is twice the formula."""
    symbols = second_moment(est.nonbacktracking_walk(length, memory), strength=0).free_symbols
    highest = max((j for j in range(3, 2 * length + 1) if m(j) in symbols), default=2)
    return equal(highest, 2 * formula(length, memory))


def needed_moments(longest: int) -> Table:
    """2M, by length and k."""
    lengths = range(2, longest + 1)
    rows = [[memory, *(2 * multiplicity(length, memory) for length in lengths)] for memory in range(1, 5)]
    return Table("The moment of the noise that E[P²] needs", ["k", *(f"ℓ = {length}" for length in lengths)], rows)


@claim(
    "walk-multiplicity",
    title="When the second moment is finite",
    source=SOURCE,
    hypotheses="There is at least one walk.",
    full={"longest": 10, "exact": 8},
    most={"longest": 11, "exact": 9},
)
def walk_multiplicity(longest: int = 8, exact: int = 7) -> Iterator[object]:
    r"""For $k \ge 2$ and any $n$, the most that a walk takes one edge is $M = \lceil \ell/(k+1) \rceil$ times.
    For $k = 1$, $M$ is the largest odd number up to $\ell$. So $E[P^2]$ is finite just if $E[W^{2M}]$ is, and
    $E|P|$ just if $E|W|^M$ is. A finite variance alone suffices for $E[P^2]$ only if the walks are self-avoiding."""
    yield proof(
        "No edge is taken more than ⌈ℓ/(k + 1)⌉ times",
        partial(uses_are_spaced, least_k=2),
        scope="""for all n, all lengths and all k ≥ 2. Trusted: that every walk is a run of the process, which is
            tested. That M is attained, and what follows for the moments, is argued in the note and tested.""",
        covers="main",
        wrong=partial(uses_are_spaced, least_k=1),
        variant="Also for k = 1",
    )
    yield exhaustive("The process counts the uses", grid(length=range(2, 7), memory=[2, 3]), process_counts_the_uses)
    sizes = list(grid(length=range(1, longest + 1), memory=range(1, 5), size=range(2, 7)))
    yield exhaustive("M is attained, on however few vertices", sizes, partial(is_the_largest, multiplicity))
    sizes = [case for case in sizes if case["memory"] >= 2]
    yield control(exhaustive("Once in k + 2 steps", sizes, partial(is_the_largest, once_in_k_plus_2_steps)))
    families = [*grid(length=range(2, exact + 1), memory=[2, 3]), *grid(length=range(2, 6), memory=[1])]
    yield exhaustive("E[P²] holds moment 2M, and no higher", families, partial(needs_twice_that_moment, multiplicity))
    yield control(exhaustive("Moment 2⌈ℓ/(k + 2)⌉", families, partial(needs_twice_that_moment, once_in_k_plus_2_steps)))
    yield needed_moments(longest=12)
    yield Note(r"""A walk attains $M$ by going round a cycle of $k + 1$ vertices, and stepping off it at the end if it
        would close. Each term of $P$ is a product of independent powers up to $M$, so moment $2M$ suffices. It is
        needed, since $P$ has degree $M$ in one entry, with a leading coefficient that is a nonzero polynomial in the
        others. A law that lacks a moment has infinite support, so that coefficient is not almost surely 0.""")
