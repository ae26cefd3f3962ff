"""Every way in which two copies of a tensor family can meet, counted level by level."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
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

# Beyond these, laying one copy on another in every way is refused.
_MOST_PAIRS = 10**8
_MOST_FREE_VERTICES = 8


@dataclass(frozen=True, order=True)
class Meeting:
    """What a copy alpha shares with a copy beta that has the same roots. Roots are never counted as shared."""

    edges: tuple[int, ...]  # the paper's k_t: shared edges in each layer of alpha
    vertices: tuple[int, ...]  # the paper's r_t: shared vertices in each level of alpha
    s: int  # shared vertices that fill at most one slot of the shared edges
    rooted: bool  # whether all that is shared hangs together with a root

    def __str__(self) -> str:
        return f"k_t = {self.edges}, r_t = {self.vertices}, s = {self.s}"

    @property
    def k(self) -> int:
        """The number of shared edges."""
        return sum(self.edges)

    @property
    def r(self) -> int:
        """The number of shared vertices."""
        return sum(self.vertices)


def meeting(
    levels: Sequence[Level], alpha: Sequence[Layer], *, edges: Collection[Edge], vertices: Collection[int], roots: int
) -> Meeting:
    """Describe the shared `edges` and `vertices` of alpha, whose roots are 0..roots-1."""
    slots_filled = Counter(chain(*edges))
    reached = set(range(roots))
    for _ in edges:  # each round reaches one more edge, if any can be reached
        touching = [edge for edge in edges if not reached.isdisjoint(edge)]
        reached.update(*touching)
    return Meeting(
        edges=tuple(len(set(layer).intersection(edges)) for layer in alpha),
        vertices=tuple(len(set(level).intersection(vertices)) for level in levels),
        s=len([v for v in vertices if slots_filled[v] <= 1]),
        rooted=reached.issuperset(vertices),
    )


@cache
def meetings(definition: Definition) -> Mapping[Meeting, Fraction]:
    """Each meeting that occurs, small ones first, with its density; see `pairs_that_meet`.

    Beta's free vertices are laid on alpha's, or on new ones, in every way. That is feasible up to 7 of them.
    """
    roots, levels = definition.roots, definition.first_placement
    _refuse_if_too_many(definition)
    classes = _classes(definition)

    # 1. Every way to lay beta on alpha. What is shared is a bit mask: a bit for each vertex, then one for each edge.
    new = definition.vertices  # the name of every vertex outside alpha
    images = _partial_injections(roots, sum(definition.free))
    free_images = images[:, roots:]
    vertex_bits = np.where(free_images < new, 1 << free_images, 0).sum(axis=1)

    # 2. Beta's edges under each of those ways, each edge coded as a number in base new + 1.
    place_values = (new + 1) ** np.arange(definition.order)
    betas = [(images[:, list(chain(*beta))] @ place_values, count) for beta, count in classes.items()]

    # 3. For each alpha, how often each mask occurs, and what it says.
    found: Counter[Meeting] = Counter()
    for alpha, alpha_count in classes.items():
        edges = list(chain(*alpha))
        edge_bit = np.zeros((new + 1) ** definition.order, dtype=np.int64)
        edge_bit[np.array(edges) @ place_values] = 1 << (new + np.arange(len(edges)))
        tally = np.zeros(1 << (new + len(edges)), dtype=np.int64)
        for codes, beta_count in betas:
            masks = vertex_bits + edge_bit[codes].sum(axis=1)
            tally += beta_count * np.bincount(masks, minlength=len(tally))
        for mask in np.flatnonzero(tally).tolist():
            shared_edges = [edge for bit, edge in enumerate(edges, start=new) if mask & (1 << bit)]
            shared_vertices = [v for v in range(new) if mask & (1 << v)]
            met = meeting(levels, alpha, edges=shared_edges, vertices=shared_vertices, roots=roots)
            found[met] += alpha_count * int(tally[mask])

    small_first = sorted(found, key=lambda met: (met.r, met.k, met))
    return {met: Fraction(found[met], definition.renamings**2) for met in small_first}


def pairs_that_meet(definition: Definition, met: Meeting, n: Any) -> Any:
    """The number of ordered pairs of copies in [n] that meet in this way; n may be a symbol."""
    return meetings(definition)[met] * _placements(definition, met.r, n)


def pair_counts(definition: Definition, n: Any) -> dict[tuple[int, int], Any]:
    """The number of ordered pairs of copies in [n] that share k edges and r vertices, for each (k, r)."""
    densities: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
    for met, density in meetings(definition).items():
        densities[met.k, met.r] += density
    return {(k, r): density * _placements(definition, r, n) for (k, r), density in densities.items()}


def _placements(definition: Definition, r: int, n: Any) -> Any:
    """The ways to name, in [n], the free vertices of two copies that share r of them."""
    free_in_union = 2 * sum(definition.free) - r
    return prod(n - definition.roots - j for j in range(free_in_union))


def second_moment_by_pairs(definition: Definition, n: Any, lam: Any) -> Any:
    """E P² for a ±1 spike: the sum over the pairs of copies of (1 + λ²)^k λ^(2(degree − k))."""
    return sum(_moments_by_overlap(definition, n, lam).values())


def colored_second_moment_by_pairs(definition: Definition, n: Any, lam: Any) -> Any:
    """E p_c² for a ±1 spike: the same sum, with each pair weighted by the chance that both copies are colorful."""
    moments = _moments_by_overlap(definition, n, lam)
    return sum(moment * _both_colorful(definition, r) for (_, r), moment in moments.items())


def listed_colored_second_moment(definition: Definition, n: int, lam: Any, moment: Callable[[int], Any]) -> Any:
    """E p_c² for a spike with E x^j = moment(j), with every β in [n] listed against each α on the first placement."""
    alphas = [frozenset(chain(*copy)) for copy in definition.fillings(definition.first_placement)]
    terms: Counter[tuple[int, int, tuple[int, ...]]] = Counter()
    for alpha, beta in product(alphas, definition.copies(n)):
        r = len(set(chain(*alpha)) & set(chain(*beta))) - definition.roots
        # A shared edge gives 1 + λ² x_e²: either nothing, or its signal twice.
        for squared in _every_subset(alpha & beta):
            with_signal = [*(alpha ^ beta), *squared, *squared]
            powers = sorted(Counter(chain(*with_signal)).values())
            terms[r, len(with_signal), tuple(powers)] += 1
    total = sum(
        count * _both_colorful(definition, r) * lam**edges * prod(map(moment, powers))
        for (r, edges, powers), count in terms.items()
    )
    return total * Fraction(definition.size(n), len(alphas))


def _every_subset(edges: Collection[Edge]) -> Iterator[tuple[Edge, ...]]:
    """Every set of the edges, small ones first."""
    return chain.from_iterable(combinations(edges, k) for k in range(len(edges) + 1))


def _moments_by_overlap(definition: Definition, n: Any, lam: Any) -> dict[tuple[int, int], Any]:
    """The terms of E P², by (k, r): a shared edge gives 1 + λ², and an edge of one copy alone gives λ."""
    counts = pair_counts(definition, n)
    return {
        (k, r): count * (1 + lam**2) ** k * lam ** (2 * (definition.degree - k)) for (k, r), count in counts.items()
    }


def _both_colorful(definition: Definition, r: int) -> Fraction:
    """K!/K^K for alpha, times m!/K^m for the m vertices that beta has to itself."""
    colors = definition.vertices
    own = sum(definition.free) - r
    return Fraction(factorial(colors), colors**colors) * Fraction(factorial(own), colors**own)


def edge_subsets(definition: Definition, rng: np.random.Generator) -> Iterator[Meeting]:
    """For a random copy of any width: every set of its edges, shared with their vertices and at most one more."""
    levels, alpha = definition.random_copy(rng)
    edges = list(chain(*alpha))
    free = set(range(definition.roots, definition.vertices))
    for shared in _every_subset(edges):
        touched = free.intersection(chain(*shared))
        yield meeting(levels, alpha, edges=shared, vertices=touched, roots=definition.roots)
        if untouched := free - touched:
            one_more = touched | {min(untouched)}
            yield meeting(levels, alpha, edges=shared, vertices=one_more, roots=definition.roots)


def _refuse_if_too_many(definition: Definition) -> None:
    """Raise TooLarge, before any work, if the meetings of two copies are too many to list."""
    free = sum(definition.free)
    if free <= _MOST_FREE_VERTICES:
        levels = definition.first_placement
        injections = sum(comb(free, r) * perm(free, r) for r in range(free + 1))
        fillings = prod(len(layers(levels[s], levels[t], definition.width)) for s, t in definition.joins)
        classes = fillings / definition.renamings
        if injections * classes**2 < _MOST_PAIRS:
            return
    raise TooLarge(f"two copies with {free} free vertices meet in too many ways to list: use a smaller length or width")


def _classes(definition: Definition) -> Counter[tuple[Layer, ...]]:
    """The copies on the first placement, up to renaming within the levels, each with the size of its class."""
    levels, roots = definition.first_placement, range(definition.roots)
    free_by_level = [sorted(set(level).difference(roots)) for level in levels]
    renamings = [(*roots, *chain(*choice)) for choice in product(*map(permutations, free_by_level))]
    return Counter(min(_renamed(copy, names) for names in renamings) for copy in definition.fillings(levels))


def _renamed(copy: Sequence[Layer], names: Sequence[int]) -> tuple[Layer, ...]:
    """The copy with each vertex v called names[v], and with its layers sorted."""
    renamed = ([tuple(names[v] for v in edge) for edge in layer] for layer in copy)
    return tuple(tuple(sorted(layer)) for layer in renamed)


def _partial_injections(roots: int, free: int) -> Array:
    """A row for each way to send the free vertices to distinct free vertices, or to "new", which is roots + free."""
    new = roots + free
    rows = np.arange(roots)[None]
    for _ in range(free):
        longer = []
        for image in range(roots, new + 1):
            allowed = rows if image == new else rows[(rows != image).all(axis=1)]
            longer.append(np.column_stack([allowed, np.full(len(allowed), image)]))
        rows = np.vstack(longer)
    return rows
