"""Cases and checks that the lemmas on pairs of copies have in common, at order 3 and at even orders."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from math import comb, factorial, perm, prod
from typing import Any

import numpy as np

import verify
from estimators.core.limits import TooLarge
from estimators.families.canonical import canonical
from verify.harness import Comparison, at_most, close, equal

from .families import Families
from .levels import Definition, recovery
from .levels import layers as every_layer
from .overlaps import edge_subsets, meetings, pair_counts, second_moment_by_pairs
from .setting import LAM, LARGE_N, N

_MOST_EDGES = 16  # a copy with this many has 65,536 sets of edges


def every_meeting(definition: Definition) -> list[dict[str, Any]]:
    """A case for each way in which two copies meet, small ones first."""
    return [{"met": met} for met in meetings(definition)]


def every_edge_set(
    definitions: Iterable[Definition], *, trials: int, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """A case for each distinct meeting that `edge_subsets` finds on `trials` random copies of each family."""
    for definition in definitions:
        if definition.degree > _MOST_EDGES:
            raise TooLarge(
                f"the edge sets of a copy are listed up to {_MOST_EDGES} edges: use a smaller length or width"
            )
        found = {met for _ in range(trials) for met in edge_subsets(definition, rng)}
        for met in sorted(found):
            yield {"levels": len(definition.blocks), "width": definition.width, "met": met}


def second_moments(families: Families) -> tuple[Any, Any]:
    """E P² in the symbols n and λ: from the symbolic layer, and as the sum over all pairs of copies."""
    return verify.second_moment(families.catalog, n=N, lam=LAM), second_moment_by_pairs(families.definition, N, LAM)


def pair_counts_agree(
    order: int, length: int, width: int, route: str, n: int, *, build: Callable[..., Families]
) -> Comparison:
    """By this route, the symbolic layer counts the pairs with each (k, r) as laying copies on each other does."""
    family, definition = build(order, length, width)
    return equal(_nonzero(verify.pair_counts(family, n, route=route)), _nonzero(pair_counts(definition, n)))


def classes_are_distinct(
    order: int, length: int, width: int, *, build: Callable[..., Families]
) -> Iterator[Comparison]:
    """No two of the classes of pairs that `shapes` lists are isomorphic, and each has the symmetries that it states."""
    family, _ = build(order, length, width)
    shapes, forms = list(verify.shapes(family)), set()
    for shape in shapes:
        copies = enumerate((shape.alpha, shape.beta))
        tagged = [(tag, tuple((v,) for v in edge)) for tag, copy in copies for edge in copy]
        form = canonical(tagged, colors=[min(v, shape.roots) for v in range(shape.vertices)])
        forms.add(form.edges)
        yield equal(shape.automorphisms, form.automorphisms)
    yield equal(len(forms), len(shapes))


def _nonzero(counts: Mapping[tuple[int, int], Any]) -> dict[tuple[int, int], int]:
    """The counts that are not zero, as integers."""
    return {key: int(count) for key, count in counts.items() if count}


# The count of intersections, in the proofs of Lemmas B.17 and C.10.


def printed_block(definition: Definition, t: int) -> int:
    """As printed, an edge takes p₁ vertices of an odd level and p₂ of an even one."""
    return definition.blocks[t - 1]


def corrected_block(definition: Definition, t: int) -> int:
    """An edge takes p₂ vertices of an odd level and p₁ of an even one."""
    return definition.blocks[t]


def intersection_bound(definition: Definition, n: int, layers: int, *, block: Callable[[Definition, int], int]) -> int:
    """N_(α∩β), when the first `layers` layers are shared whole: k_t = v in those, and r_t is all of a level.

    Each level gives C(n, r_t). An end gives C(2r_t + 1, δ(t) v), or C(2r_t, δ(t) v) if it has no root. An inner level
    gives C(r_t, block · v) for each shared layer beside it. Each layer gives (p₁v)! (p₂v)! / v!.
    """
    v = definition.width
    bound = 1
    for t, r in enumerate(definition.free[: layers + 1]):
        bound *= comb(n, r)
        if t in definition.ends:
            slots = 2 * r + 1 if t in definition.rooted_ends else 2 * r
            bound *= comb(slots, definition.blocks[t] * v)
        else:
            shared_layers_beside = 2 if t < layers else 1
            bound *= comb(r, block(definition, t) * v) ** shared_layers_beside
    p1, p2 = definition.blocks[:2]
    per_layer = factorial(p1 * v) * factorial(p2 * v) // factorial(v)
    return bound * per_layer**layers


def count_paths(definition: Definition, n: int, layers: int) -> int:
    """The number of sets of edges that the first `layers` layers of a copy in [n] can be.

    They are the ways to choose those levels, times the layers that are listed between them.
    """
    free, levels = definition.free[: layers + 1], definition.first_placement
    placements = perm(n - definition.roots, sum(free)) // prod(map(factorial, free))
    joins = definition.joins[:layers]
    return placements * prod(len(every_layer(levels[s], levels[t], definition.width)) for s, t in joins)


def bound_counts_paths(
    order: int, width: int, layers: int, *, block: Callable[[Definition, int], int]
) -> Iterator[Comparison]:
    """At length 2, N_(α∩β) is at least the number of paths from a root, and at large n it counts each 2^d times.

    Here d is the number of shared vertices in the end levels, each of which fills two slots in either order.
    """
    definition = recovery(order, length=2, width=width)
    paths = count_paths(definition, LARGE_N, layers)
    bound = intersection_bound(definition, LARGE_N, layers, block=block)
    doubled = sum(definition.free[t] for t in definition.ends if t <= layers)
    yield at_most(paths, bound)
    yield close(bound, 2**doubled * paths)
