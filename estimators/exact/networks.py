"""Tensor networks, and the ways to write one as a single contraction of two smaller ones.

The search handles sets of vertices and sets of edges as bit masks.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from ..families.canonical import Form, TaggedEdge
from .labeling import labeling

Indices = tuple[int, ...]

# Alternatives are compared at this side, so that one program serves every n. A pass over memory costs as much for
# each entry as this many operations inside a matrix product.
_SIDE, PASS = 300.0, 30
_LONGER = 3  # a vertex of any sort but the smallest is taken to have so many times as many values
# A split may cost this many times the cheapest, in the hope that other terms share it.
_SLACK, _MOST_SPLITS = 2.2, 12
_CACHE = 2**16  # answers that each step of the search remembers


class Network(NamedTuple):
    """The product of the tensors on `edges`, summed over all values of every vertex but the first `rank`.

    An edge's tag names its tensor, and its blocks are the groups of axes in which that tensor is symmetric. An empty
    block stands between one sort and the next.
    """

    edges: Form
    rank: int


class Split(NamedTuple):
    """A network as the sum of factor[left] * rest[right] over the indices that are not its own axes."""

    factor: Network
    left: Indices
    rest: Network
    right: Indices
    cost: float


@lru_cache(maxsize=_CACHE)
def vertices_of(edge: TaggedEdge) -> Indices:
    return sum(edge[1], ())


def sorts_of(edges: Form) -> dict[int, int]:
    """The sort of each vertex."""
    return {v: blocks[:b].count(()) for _, blocks in edges for b, block in enumerate(blocks) for v in block}


def _long(net: Network) -> int:
    """The vertices that are not of the smallest sort."""
    long = [blocks[blocks.index(()) :] for _, blocks in net.edges if () in blocks]
    return _union(1 << v for blocks in long for block in blocks for v in block)


def network(edges: Sequence[TaggedEdge], axes: Indices) -> Network:
    """The canonical network with the given vertices as its axes, in order."""
    return _canonical(tuple(edges), axes, len(axes))[0]


@lru_cache(maxsize=_CACHE)
def transposed(matrix: Network) -> Network:
    return network(matrix.edges, (1, 0))


@lru_cache(maxsize=_CACHE)
def unlabelled(net: Network) -> tuple[Network, Indices]:
    """One representative for all transposes of a network, and for each of its axes, the axis of `net` that it is."""
    if net.rank < 2:
        return net, tuple(range(net.rank))
    _, axes = _canonical(net.edges, tuple(range(net.rank)), 0)
    return network(net.edges, axes), axes


@lru_cache(maxsize=_CACHE)
def _canonical(edges: Form, axes: Indices, fixed: int) -> tuple[Network, Indices]:
    """The canonical network and order of `axes`, of which the first `fixed` keep their places."""
    # A color for each fixed axis, one for the other axes, and one for the summed vertices.
    colors = dict.fromkeys(_members(_union(map(mask_of, edges))), len(axes))
    for k, v in enumerate(axes):
        colors[v] = min(k, fixed)
    form, order = labeling(edges, colors)
    return Network(form, len(axes)), tuple(order[: len(axes)])


@lru_cache(maxsize=_CACHE)
def mask_of(edge: TaggedEdge) -> int:
    return _union(1 << v for v in vertices_of(edge))


@lru_cache(maxsize=_CACHE)
def outline(net: Network) -> tuple[Indices, Network]:
    """A key that sorts like networks together: first those with the most edges and vertices close to vertex 0."""
    masks, reached, counts = list(map(mask_of, net.edges)), 1, []
    while near := [mask for mask in masks if mask & reached]:
        masks = [mask for mask in masks if not mask & reached]
        reached |= _union(near)
        counts += [-len(near), -reached.bit_count()]
    return tuple(counts), net


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


@lru_cache(maxsize=_CACHE)
def _members(mask: int) -> Indices:
    return tuple(v for v in range(mask.bit_length()) if mask >> v & 1)


def pass_cost(rank: int) -> float:
    """Of one pass over a tensor with this many axes."""
    return PASS * _SIDE**rank


def product_cost(indices: int) -> float:
    """Of the multiplications and additions in a matrix product that runs over this many indices."""
    return 2 * _SIDE**indices


def _volume(indices: int, long: int) -> float:
    return _SIDE ** indices.bit_count() * _LONGER ** (indices & long).bit_count()


@lru_cache(maxsize=_CACHE)
def _step_cost(left: int, right: int, axes: int, long: int) -> float:
    volume = _volume(left | right, long)
    only_left, only_right, summed = left & ~right, right & ~left, left & right & ~axes
    if only_left and only_right and summed:  # a matrix product, and one pass of the mean size of its three tensors
        return 2 * volume + sum(PASS * _volume(mask, long) for mask in (left, right, axes)) / 3
    return PASS * volume


@lru_cache(maxsize=_CACHE)
def _summing_out(vertex: int, touching: frozenset[int], long: int) -> tuple[float, int, int, int]:
    """The cost of the sum over one vertex, its exponent, that vertex, and all those of the tensors that touch it."""
    bag = _union(touching)
    # The sum is a matrix product if two of the neighbors never meet in one tensor.
    product = any(_union([mask for mask in touching if mask >> u & 1]) != bag for u in _members(bag))
    volume = _volume(bag, long)
    cost = 2 * volume + PASS * _volume(bag & ~vertex, long) if product else PASS * volume
    return cost, bag.bit_count(), vertex, bag


@lru_cache(maxsize=_CACHE)
def _eliminate(masks: frozenset[int], axes: int, long: int) -> tuple[float, int]:
    """The cost, and its exponent, of summing out one vertex after another, the cheapest first."""
    options = []
    for v in _members(_union(masks) & ~axes):
        bit = 1 << v
        options.append(_summing_out(bit, frozenset([mask for mask in masks if mask & bit]), long))
    if not options:  # only axes are left, and several tensors on them take one entrywise product
        return (PASS * _volume(axes, long) if len(masks) > 1 else 0.0), axes.bit_count()
    cost, size, bit, bag = min(options)
    untouched = [mask for mask in masks if not mask & bit]
    later, exponent = _eliminate(frozenset([bag & ~bit, *untouched]), axes, long)
    return cost + later, max(size, exponent)


@lru_cache(maxsize=_CACHE)
def estimate(net: Network) -> tuple[float, int]:
    """A quick estimate of the cost of one network alone, and of the exponent of n in it."""
    return _eliminate(frozenset(map(mask_of, net.edges)), (1 << net.rank) - 1, _long(net))


def _pieces(masks: Sequence[int], cut: int) -> list[tuple[int, int]]:
    """The sets of edges that hang together through vertices outside `cut`, each with its vertices."""
    pieces: list[tuple[int, int]] = []
    for e, mask in enumerate(masks):
        edges, inner, apart = 1 << e, mask & ~cut, []
        for its_edges, its_vertices in pieces:
            if its_vertices & inner:
                edges, mask = edges | its_edges, mask | its_vertices
            else:
                apart.append((its_edges, its_vertices))
        pieces = [*apart, (edges, mask)]
    return pieces


def _sides(masks: Sequence[int], axes: int) -> Iterator[int]:
    """Sets of edges worth contracting with the others last: the pieces left by cutting at a few vertices."""
    connected = len(_pieces(masks, axes)) == 1
    inner = _members(_union(masks) & ~axes)
    widest = max(mask.bit_count() for mask in masks)
    sizes = range(1, widest + 1) if connected else (0,)
    for size in sizes:
        is_cut = False
        for summed in combinations(inner, size):
            cut = axes | sum(1 << v for v in summed)
            pieces = _pieces(masks, cut)
            if len(pieces) == 1:
                continue
            is_cut = True
            for edges, vertices in pieces:
                yield edges  # the piece alone
                yield sum(e for e, v in pieces if v == vertices)  # with those on the same vertices
                yield sum(e for e, v in pieces if not v & cut & ~vertices)  # with those that add no vertex of the cut
        if is_cut and not axes:  # a scalar has very many larger cuts, which seldom make its program better
            return


@lru_cache(maxsize=_CACHE)
def _cheap_sides(masks: tuple[int, ...], axes: int, long: int) -> list[tuple[int, int, int, float]]:
    """The cheapest bipartitions: one side's edges, the indices of each side, and the cost of joining them."""
    everything, options = (1 << len(masks)) - 1, []
    for side in {min(side, everything ^ side) for side in _sides(masks, axes)} - {0}:
        one, other = (frozenset([masks[e] for e in _members(edges)]) for edges in (side, everything ^ side))
        a, b = _union(one), _union(other)
        left, right = a & (axes | b), b & (axes | a)
        cost = _step_cost(left, right, axes, long)
        total = cost + _eliminate(one, left, long)[0] + _eliminate(other, right, long)[0]
        options.append((total, (side, left, right, cost)))
    options.sort()
    return [option for total, option in options[:_MOST_SPLITS] if total <= _SLACK * options[0][0]]


@lru_cache(maxsize=_CACHE)
def splits(net: Network) -> tuple[Split, ...]:
    """The cheap last steps for a network of two or more edges, with either side as the factor."""
    found = {}
    masks = tuple(map(mask_of, net.edges))
    for side, left, right, cost in _cheap_sides(masks, (1 << net.rank) - 1, _long(net)):
        one = tuple([edge for e, edge in enumerate(net.edges) if side >> e & 1])
        other = tuple([edge for e, edge in enumerate(net.edges) if not side >> e & 1])
        for factor, a, rest, b in ((one, left, other, right), (other, right, one, left)):
            kept, other_kept = (tuple(v for v in _members(mask) if v < net.rank) for mask in (a, b))
            summed = _members(a)[len(kept) :]
            if len(summed) > 1:  # the factor orders them, so that equal factors are recognized
                _, axes = _canonical(factor, kept + summed, len(kept))
                summed = axes[len(kept) :]
            new = tuple(range(net.rank, net.rank + len(summed)))
            split = Split(
                factor=network(factor, kept + summed),
                left=kept + new,
                rest=network(rest, other_kept + summed),
                right=other_kept + new,
                cost=cost,
            )
            found[split.factor, split.left, split.rest, split.right] = split
    return tuple(found.values())
