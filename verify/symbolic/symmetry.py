"""Automorphisms of a small hypergraph, and the orbits of things that they move."""

from collections.abc import Sequence

import numpy as np

from estimators.core.inputs import Array
from estimators.families.canonical import TaggedEdge, canonical

Permutation = tuple[int, ...]


def generators(edges: Sequence[TaggedEdge], colors: Sequence[int]) -> list[Permutation]:
    """Permutations that generate the group of the automorphisms that keep the colors.

    If singling out u gives the same canonical form as singling out v, then the two labellings differ by an
    automorphism that takes v to u. Find those for one v, then hold v fixed and go on.

    >>> generators([(0, ((0, 1),)), (0, ((1, 2),))], [0, 0, 0])
    [(2, 1, 0)]
    """
    colors, found = list(colors), []
    remaining = canonical(edges, colors).automorphisms
    for v in range(len(colors)):
        if remaining == 1:
            break
        alone = max(colors) + 1
        base = canonical(edges, [*colors[:v], alone, *colors[v + 1 :]])
        orbit, moves = {v}, []
        for u in range(v + 1, len(colors)):
            if len(orbit) * base.automorphisms >= remaining:  # the orbit of v is complete
                break
            if colors[u] != colors[v] or u in orbit:
                continue
            other = canonical(edges, [*colors[:u], alone, *colors[u + 1 :]])
            if other.edges == base.edges:
                moves.append(tuple(other.labels.index(label) for label in base.labels))
                while larger := {move[w] for move in moves for w in orbit} - orbit:
                    orbit |= larger
        found += moves
        colors[v], remaining = alone, base.automorphisms
    return found


def orbits(count: int, moves: Sequence[Array]) -> tuple[Array, Array]:
    """The least member and the size of each orbit of 0..count-1 under some permutations."""
    if not moves:
        return np.arange(count), np.ones(count, dtype=np.int64)
    least = np.arange(count)
    while True:  # pull the least label along each move, and follow labels to their own labels
        before = least
        for move in moves:
            least = np.minimum(least, least[move])
        least = least[least]
        if np.array_equal(before, least):
            return np.unique(least, return_counts=True)


def subset_orbits(count: int, moves: Sequence[Permutation]) -> list[tuple[int, int]]:
    """The orbits of the subsets of 0..count-1: a bit mask for each, and its size."""
    images = []
    for move in moves:
        image = np.zeros(1, dtype=np.int32)
        for target in move:
            image = np.concatenate([image, image | (1 << target)])
        images.append(image)
    masks, sizes = orbits(1 << count, images)
    return list(zip(masks.tolist(), sizes.tolist(), strict=True))
