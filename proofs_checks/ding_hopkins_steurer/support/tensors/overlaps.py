"""Every way in which two copies of a tensor family can meet, counted level by level."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, permutations, product
from math import comb, factorial, perm, prod
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

from .levels import Definition, Edge, Layer, Level, layers

_MOST_PAIRS = 10**8


@dataclass(frozen=True, order=True)
class Overlap:
    """What a copy alpha shares with a copy beta that has the same roots. Roots are never counted as shared."""

    edges: tuple[int, ...]  # the paper's k_t: shared edges in each layer of alpha
    vertices: tuple[int, ...]  # the paper's r_t: shared vertices in each level of alpha
    loose: int  # the paper's s: shared vertices that fill at most one slot of the shared edges
    rooted: bool  # whether all that is shared hangs together with a root

    def __str__(self) -> str:
        return f"k_t = {self.edges}, r_t = {self.vertices}, s = {self.loose}"

    @property
    def k(self) -> int:
        return sum(self.edges)

    @property
    def r(self) -> int:
        return sum(self.vertices)


def overlap(
    levels: Sequence[Level], alpha: Sequence[Layer], edges: Collection[Edge], vertices: Collection[int], roots: int
) -> Overlap:
    """Describe the shared `edges` and `vertices` of alpha, whose roots are 0..roots-1."""
    degree = Counter(chain(*edges))
    reached = set(range(roots))
    for _ in edges:
        reached = reached.union(*(edge for edge in edges if not reached.isdisjoint(edge)))
    return Overlap(
        tuple(sum(edge in edges for edge in layer) for layer in alpha),
        tuple(len(set(level).intersection(vertices)) for level in levels),
        sum(degree[v] < 2 for v in vertices),
        reached.issuperset(vertices),
    )


@cache
def overlaps(definition: Definition) -> Mapping[Overlap, Fraction]:
    """Each overlap that occurs, small ones first, with its density; see `pairs`.

    Beta's free vertices are laid on alpha's, or on new ones, in every way. That is feasible up to 7 of them.
    """
    roots, free = definition.roots, sum(definition.free)
    levels = definition.first_placement
    _refuse_if_too_many(definition, levels)
    classes = _classes(definition, levels)
    images = _partial_injections(roots, free)
    new = definition.vertices
    shared = np.where(images[:, roots:] < new, 1 << images[:, roots:], 0).sum(axis=1)
    digits = (new + 1) ** np.arange(definition.order)
    betas = [(images[:, list(chain(*beta))] @ digits, copies) for beta, copies in classes.items()]
    found: dict[Overlap, int] = defaultdict(int)
    for alpha, copies in classes.items():
        edges = list(chain(*alpha))
        bit = np.zeros((new + 1) ** definition.order, dtype=np.int64)
        bit[np.array(edges) @ digits] = 1 << (new + np.arange(len(edges)))
        size = 1 << (new + len(edges))
        tally = sum(others * np.bincount(shared + bit[codes].sum(axis=1), minlength=size) for codes, others in betas)
        for mask in np.flatnonzero(tally).tolist():
            both = [edge for e, edge in enumerate(edges) if mask >> (new + e) & 1]
            met = overlap(levels, alpha, both, [v for v in range(new) if mask >> v & 1], roots)
            found[met] += copies * int(np.asarray(tally)[mask])
    labellings = prod(map(factorial, definition.free)) ** 2
    return {met: Fraction(found[met], labellings) for met in sorted(found, key=lambda met: (met.r, met.k, met))}


def pairs(definition: Definition, met: Overlap, n: Any) -> Any:
    """The number of ordered pairs of copies in [n] that overlap in this way; n may be a symbol."""
    return overlaps(definition)[met] * _placements(definition, met.r, n)


def pair_counts(definition: Definition, n: Any) -> dict[tuple[int, int], Any]:
    """The same, by the totals (k, r)."""
    densities: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
    for met, density in overlaps(definition).items():
        densities[met.k, met.r] += density
    return {(k, r): density * _placements(definition, r, n) for (k, r), density in densities.items()}


def _placements(definition: Definition, shared: int, n: Any) -> Any:
    return prod(n - definition.roots - j for j in range(2 * sum(definition.free) - shared))


def second_moment(definition: Definition, n: Any, lam: Any, *, colored: bool = False) -> Any:
    """E[P^2] for a +-1 spike, pair by pair; if `colored`, E[p_c^2] with as many colors as a copy has vertices."""
    colors, degree = definition.vertices, len(definition.joins) * definition.width

    def colorful(r: int) -> Fraction:
        rest = sum(definition.free) - r
        return Fraction(factorial(colors) * factorial(rest), colors ** (colors + rest)) if colored else Fraction(1)

    return sum(
        count * colorful(r) * (1 + lam**2) ** k * lam ** (2 * (degree - k))
        for (k, r), count in pair_counts(definition, n).items()
    )


def edge_subsets(definition: Definition, rng: np.random.Generator) -> Iterator[Overlap]:
    """For a random copy of any width: every set of its edges, shared with their vertices and at most one more."""
    levels, alpha = definition.random_copy(rng)
    edges, free = list(chain(*alpha)), set(range(definition.roots, definition.vertices))
    for both in chain(*(combinations(edges, k) for k in range(len(edges) + 1))):
        touched = free.intersection(chain(*both))
        for extra in [[], *([v] for v in sorted(free - touched)[:1])]:
            yield overlap(levels, alpha, both, touched.union(extra), definition.roots)


def beginnings(definition: Definition, n: int, count: int) -> int:
    """How many different sets of edges the first `count` layers of a copy in [n] can be."""
    return len({copy[:count] for levels in definition.placements(n) for copy in definition.fillings(levels)})


def beginnings_bound(definition: Definition, n: int, count: int, *, swapped: bool) -> int:
    """The bound on them in the proofs of Lemmas B.17 and C.10; if `swapped`, inner levels take each other's block."""
    v, blocks, bound = definition.width, definition.blocks, 1
    for t, free in enumerate(definition.free[: count + 1]):
        sides = (t > 0) + (t < count)
        if t in definition.ends:
            bound *= comb(n, free) * comb(2 * free + (t in definition.ends[: definition.roots]), blocks[t] * v)
        else:
            bound *= comb(n, free) * comb(free, blocks[t - swapped] * v) ** sides
    return bound * (factorial(blocks[0] * v) * factorial(blocks[1] * v) // factorial(v)) ** count


def _refuse_if_too_many(definition: Definition, levels: Sequence[Level]) -> None:
    free = sum(definition.free)
    work = sum(comb(free, r) * perm(free, r) for r in range(free + 1))
    if work < _MOST_PAIRS and free < 9:
        fillings = prod(len(layers(levels[s], levels[t], definition.width)) for s, t in definition.joins)
        if work * (fillings / prod(map(factorial, definition.free))) ** 2 < _MOST_PAIRS:
            return
    raise TooLarge(f"two copies with {free} free vertices meet in too many ways to list: use a smaller length or width")


def _classes(definition: Definition, levels: Sequence[Level]) -> Counter[tuple[Layer, ...]]:
    """The copies on fixed levels, up to renaming within the levels."""
    groups = [sorted(set(level) - set(range(definition.roots))) for level in levels]
    names = [(*range(definition.roots), *chain(*choice)) for choice in product(*map(permutations, groups))]
    return Counter(
        min(tuple(tuple(sorted(tuple(name[v] for v in edge) for edge in layer)) for layer in copy) for name in names)
        for copy in definition.fillings(levels)
    )


def _partial_injections(roots: int, free: int) -> Array:
    """A row for each way to send the free vertices to distinct free vertices, or to "new", which is roots + free."""
    new = roots + free
    rows = np.arange(roots)[None]
    for _ in range(free):
        allowed = [rows[(rows != v).all(axis=1) | (v == new)] for v in range(roots, new + 1)]
        rows = np.vstack([np.column_stack([old, np.full(len(old), v)]) for v, old in enumerate(allowed, roots)])
    return rows
