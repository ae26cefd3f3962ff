"""Lemmas B.7 and B.15 for every length and width: what two copies share is read off level by level.

A shared vertex fills two slots of the shared edges, one, or none. Only the number of each kind matters, and the one
thing assumed of a level is that these vertices fill exactly the slots that its shared edges have in it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import And, Eq, Implies, Max, Min, Or, Piecewise, Symbol

from verify import Process, Proof, Step
from verify.harness import Comparison, equal, exhaustive, proof
from verify.proofs import points

from ..support.tensors import levels
from ..support.tensors.levels import Definition
from ..support.tensors.overlaps import Meeting, meeting


class Shared(NamedTuple):
    """A level's shared vertices, by the slots of shared edges that they fill; and the next layer's shared edges."""

    twice: Any
    once: Any
    never: Any
    after: Any

    @property
    def vertices(self) -> Any:
        """r_t."""
        return self.twice + self.once + self.never

    @property
    def slots(self) -> Any:
        """The slots that these vertices fill."""
        return 2 * self.twice + self.once

    def fits(self, *, block: int, before: Any) -> list[Any]:
        """An inner level: an edge has `block` slots in it, and a vertex fills one slot of each layer beside it."""
        fills_the_slots = Eq(self.slots, block * (before + self.after))
        return [*self.are_counts(), fills_the_slots, self.twice <= block * before, self.twice <= block * self.after]

    def are_counts(self) -> list[Any]:
        """None of these numbers is negative."""
        return [count >= 0 for count in self]


class Totals(NamedTuple):
    """The paper's k, r and s."""

    k: Any
    r: Any
    s: Any


def unknown(level: str) -> Shared:
    """A symbol for each number of that level."""
    return Shared(*(Symbol(f"{name}_{level}", integer=True) for name in Shared._fields))


EVEN, ODD, FIRST, LAST = map(unknown, ("even", "odd", "first", "last"))
K, R, S = sympy.symbols("k r s", integer=True)
# The k_t of the latest layer and of the one that closes a ring, and the least and the greatest so far.
LATEST, CLOSING, LEAST, MOST = sympy.symbols("latest closing least most", integer=True)
# Of a row: the slots that its root fills, its layers, the shared path's edges, and the vertices on no shared edge.
ROOT, LAYERS, PATH, LONE = sympy.symbols("root layers path lone", integer=True)


def period(first: Shared, second: Shared) -> dict[Symbol, Any]:
    """What two more levels, and the layer after each, make of the totals."""
    return {
        K: K + first.after + second.after,
        R: R + first.vertices + second.vertices,
        LATEST: second.after,
        LEAST: Min(LEAST, first.after, second.after, evaluate=False),
    }


# Lemma B.7.


@cache
def ring() -> Process:
    """The levels of a closed copy, two at a time. The ring closes when the latest layer is the closing one."""
    update = period(EVEN, ODD) | {
        S: S + EVEN.once + EVEN.never + ODD.once + ODD.never,
        MOST: Max(MOST, EVEN.after, ODD.after, evaluate=False),
    }
    step = Step(update, when=[*EVEN.fits(block=1, before=LATEST), *ODD.fits(block=2, before=EVEN.after)])
    start = {K: 0, R: 0, S: 0, LATEST: CLOSING, LEAST: CLOSING, MOST: CLOSING}
    return Process(start, [step], parameters=[CLOSING], where=CLOSING >= 0)


def ring_proof(slack: Callable[[Any], Any]) -> Proof:
    """On a ring, the slack is at least 0; and if 2r = 3k, then k = r = 0 or all k_t are equal and at least 1."""
    disjoint = And(Eq(K, 0), Eq(R, 0))
    even = And(Eq(LEAST, MOST), LEAST >= 1)
    totals = Totals(K, R, S)
    lemma = And(slack(totals) >= 0, Implies(Eq(2 * R, 3 * K), Or(disjoint, even)))

    slots = 3 * K + CLOSING - LATEST  # of the shared edges, in the levels so far
    nothing_changed = And(Eq(LATEST, CLOSING), Eq(LEAST, CLOSING), Eq(MOST, CLOSING), Or(disjoint, even))
    invariant = [slack(totals) >= CLOSING - LATEST, S >= 0, Implies(Eq(2 * R, slots), nothing_changed)]
    return ring().prove([Implies(Eq(LATEST, CLOSING), lemma), *invariant])


def with_more_of_s(slack: Callable[[Any], Any], totals: Totals) -> Any:
    """Wrong: the slack, less s/8."""
    return slack(totals) - totals.s / 8


# Lemma B.15.


def passes_through(level: Shared) -> Any:
    """The layer after this level shares one edge, which meets a shared edge of the layer before."""
    return And(Eq(level.after, 1), level.twice >= 1)


@cache
def row() -> Process:
    """The inner levels of an open copy, two at a time. What its two end levels share are parameters."""
    one_further = And(Eq(PATH, LAYERS), passes_through(ODD))
    two_further = And(one_further, passes_through(EVEN))
    update = period(ODD, EVEN) | {
        LAYERS: LAYERS + 2,
        PATH: PATH + Piecewise((2, two_further), (1, one_further), (0, True)),
        LONE: LONE + ODD.never + EVEN.never,
    }
    step = Step(update, when=[*ODD.fits(block=2, before=LATEST), *EVEN.fits(block=1, before=ODD.after)])
    k_0 = FIRST.after
    from_the_root = Piecewise((1, And(Eq(k_0, 1), Eq(ROOT, 1))), (0, True))
    start = {K: k_0, R: FIRST.vertices, LATEST: k_0, LEAST: k_0, LAYERS: 1, PATH: from_the_root, LONE: FIRST.never}
    ends = [*FIRST.are_counts(), *LAST.are_counts(), ROOT >= 0, ROOT <= 1, Eq(ROOT + FIRST.slots, k_0)]
    return Process(start, [step], parameters=[ROOT, *FIRST, *LAST], where=ends)


@cache
def row_cases(spare: int = 1) -> tuple[Any, ...]:
    """The four cases once the last level is added, if the last of them allows 2r ≥ 3k − `spare`."""
    r = R + LAST.vertices
    is_path = And(Eq(PATH, K), Eq(LONE + LAST.never, 0))
    return (
        2 * r > 3 * K,
        And(Eq(2 * r, 3 * K), K > 0, is_path),
        And(Eq(r, 0), Eq(K, 0)),
        And(2 * r <= 3 * K, 2 * r >= 3 * K - spare, LEAST >= 1),
    )


def row_proof(cases: Callable[[], Sequence[Any]]) -> Proof:
    """If the last level fills the two slots of each shared edge before it, one of the cases holds."""
    # The slots that shared vertices leave unfilled, in the levels so far.
    unfilled = 2 * R + ROOT - (3 * K - 2 * LATEST)
    is_a_path_so_far = And(Eq(PATH, K), Eq(LAYERS, K))
    nothing_changed = And(
        Eq(LEAST, LATEST),
        Implies(Eq(LATEST, 0), And(Eq(K, 0), Eq(ROOT, 0))),
        Implies(And(Eq(LATEST, 1), Eq(ROOT, 1)), is_a_path_so_far),
    )
    path_has_ended = And(Eq(LATEST, 0), Eq(PATH, K), K > 0)
    invariant = [
        unfilled >= 2 * LONE,
        LONE >= 0,
        K >= 0,
        LEAST >= 0,
        LEAST <= LATEST,
        Implies(Eq(unfilled, 0), nothing_changed),
        Implies(And(Eq(unfilled, 1), Eq(ROOT, 1), Eq(LEAST, 0)), path_has_ended),
    ]
    return row().prove([Implies(Eq(LAST.slots, 2 * LATEST), Or(*cases())), *invariant])


# The second reading: real sets of edges and vertices, followed through the processes.


def overlaps(definition: Definition, rng: np.random.Generator, *, most_lone: int) -> Iterator[dict[str, Any]]:
    """A case for each distinct way to share edges of a random copy, their vertices, and up to `most_lone` others."""
    placement, copy = definition.random_copy(rng)
    free = set(range(definition.roots, definition.vertices))
    found = {}
    for edges in subsets(list(chain(*copy)), most=definition.degree):
        filled = Counter(chain(*edges))
        for lone in subsets(sorted(free.difference(filled)), most=most_lone):
            vertices = free.intersection(filled).union(lone)
            met = meeting(placement, copy, edges=edges, vertices=vertices, roots=definition.roots)
            kinds = [Counter(filled[v] for v in vertices.intersection(level)) for level in placement]
            by_level = tuple(Shared(n[2], n[1], n[0], k) for n, k in zip(kinds, (*met.edges, 0), strict=False))
            found[met, by_level] = {"met": met, "by_level": by_level, "root": filled[0] if definition.roots else 0}
    yield from found.values()


def subsets(items: Sequence[Any], *, most: int) -> Iterator[tuple[Any, ...]]:
    """Every set of at most so many items."""
    return chain.from_iterable(combinations(items, size) for size in range(most + 1))


def choices(by_level: Sequence[Shared], first: Shared, second: Shared) -> list[dict[Symbol, int]]:
    """The levels, two for each step, as values of the symbols of the `first` and of the `second`."""
    pairs = zip(by_level[::2], by_level[1::2], strict=True)
    return [dict(zip((*first, *second), (*one, *other), strict=True)) for one, other in pairs]


def is_a_run_of_the_ring(met: Meeting, by_level: Sequence[Shared], **shown_only: object) -> Comparison:
    """The process allows these levels, closes, and ends with the overlap's k, r, s and least and greatest k_t."""
    closing = met.edges[-1]
    expected = {K: met.k, R: met.r, S: met.s, LATEST: closing, LEAST: min(met.edges), MOST: max(met.edges)}
    state = ring().run(choices(by_level, EVEN, ODD), {CLOSING: closing}) or {}
    return equal({str(x): int(state[x]) for x in state}, {str(x): expected[x] for x in expected})


def is_a_run_of_the_row(
    met: Meeting, by_level: Sequence[Shared], root: int, *, cases: Sequence[Callable[[Meeting], bool]]
) -> Iterator[Comparison]:
    """The process allows these levels, the last one fits, and the run ends in just the cases that the overlap is in."""
    first, *inner, last = by_level
    ends = {ROOT: root, **choices([first, last], FIRST, LAST)[0]}
    state = row().run(choices(inner, ODD, EVEN), ends)
    yield equal(state is not None, True)
    if state is not None:
        yield equal(last.slots, 2 * state[LATEST])
        point = {symbol: Fraction(number) for symbol, number in (state | ends).items()}
        yield equal([bool(points.value(case, point)) for case in row_cases()], [case(met) for case in cases])


TRUSTED = """Trusted: that the shared vertices of a level fill exactly the slots which the shared edges have in it, each
at most two, and in an inner level at most one in each layer. Listed overlaps are followed through the proof's steps."""


def the_ring_for_all_lengths(slack: Callable[[Any], Any], rng: np.random.Generator) -> Iterator[object]:
    """The proof of Lemma B.7, and the test of its encoding."""
    yield proof(
        "2r − s ≥ 3k, and the case 2r = 3k",
        partial(ring_proof, slack),
        scope=f"for all n, lengths and widths. {TRUSTED}",
        covers="whole",
        wrong=partial(ring_proof, partial(with_more_of_s, slack)),
        variant="2r − 9s/8 ≥ 3k",
    )
    narrow = overlaps(levels.detection(order=3, length=2), rng, most_lone=2)
    wide = overlaps(levels.detection(order=3, length=2, width=2), rng, most_lone=0)
    yield exhaustive("Every listed overlap is a run of the proof's process", [*narrow, *wide], is_a_run_of_the_ring)


def the_row_for_all_lengths(cases: Sequence[Callable[[Meeting], bool]], rng: np.random.Generator) -> Iterator[object]:
    """The proof of Lemma B.15 as corrected, and the test of its encoding against the claim's own `cases`."""
    yield proof(
        "One of the four cases holds, as corrected",
        partial(row_proof, row_cases),
        scope=f"for all n, lengths and widths. {TRUSTED}",
        covers="whole",
        wrong=partial(row_proof, partial(row_cases, spare=0)),
        variant="The same with 2r = 3k in the last case",
    )
    narrow = overlaps(levels.recovery(order=3, length=3), rng, most_lone=1)
    wide = overlaps(levels.recovery(order=3, length=2, width=3), rng, most_lone=0)
    is_a_run = partial(is_a_run_of_the_row, cases=cases)
    yield exhaustive("Every listed overlap is a run of the proof's process", [*narrow, *wide], is_a_run)
