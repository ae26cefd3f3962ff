"""Tensor networks, and the ways to write one as a single contraction of two smaller ones."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from ..families.canonical import Form, TaggedEdge, canonical

Indices = tuple[int, ...]

# Alternatives are compared at this side, so that one program serves every n. A pass over memory costs as much for
# each entry as this many operations inside a matrix product.
_SIDE, PASS = 300, 30
# A split may cost this many times the cheapest, in the hope that other terms share it.
_SLACK, _MOST_SPLITS = 2.2, 12
_CACHE = 2**16


class Network(NamedTuple):
    """The product of the tensors on `edges`, summed over all values of every vertex but the first `rank`.

    An edge's tag names its tensor, and its blocks are the groups of axes in which that tensor is symmetric.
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


def vertices_of(edge: TaggedEdge) -> Indices:
    return sum(edge[1], ())


def relabel(edges: Iterable[TaggedEdge], label: Sequence[int] | dict[int, int]) -> Form:
    return tuple(
        sorted([(tag, tuple([tuple(sorted([label[v] for v in b])) for b in blocks])) for tag, blocks in edges])
    )


def network(edges: Sequence[TaggedEdge], axes: Indices) -> Network:
    """The canonical network with the given vertices as its axes, in order."""
    return Network(_canonical(edges, axes, len(axes))[0], len(axes))


@lru_cache(maxsize=_CACHE)
def transposed(matrix: Network) -> Network:
    return network(matrix.edges, (1, 0))


@lru_cache(maxsize=_CACHE)
def unlabelled(net: Network) -> tuple[Network, Indices]:
    """One representative for all transposes of a network, and for each of its axes, the axis of `net` that it is."""
    if net.rank < 2:
        return net, tuple(range(net.rank))
    edges, axes = _canonical(net.edges, tuple(range(net.rank)), 0)
    return network(edges, tuple(range(net.rank))), axes


def _canonical(edges: Sequence[TaggedEdge], axes: Indices, fixed: int) -> tuple[Form, Indices]:
    """The canonical edges and order of `axes`, of which the first `fixed` keep their places."""
    label = {v: k for k, v in enumerate(dict.fromkeys([*axes, *(v for e in edges for b in e[1] for v in b)]))}
    form, labels = _labelling(relabel(edges, label), len(label), len(axes), fixed)
    return form, tuple(sorted(axes, key=lambda v: labels[label[v]]))


@lru_cache(maxsize=_CACHE)
def _labelling(edges: Form, vertices: int, axes: int, fixed: int) -> tuple[Form, Indices]:
    return canonical(edges, [min(v, fixed) if v < axes else axes for v in range(vertices)])[:2]


def _mask(edge: TaggedEdge) -> int:
    return sum(1 << v for v in vertices_of(edge))


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


@lru_cache(maxsize=_CACHE)
def _members(mask: int) -> Indices:
    return tuple(v for v in range(mask.bit_length()) if mask >> v & 1)


def pass_cost(rank: int) -> float:
    return float(PASS * _SIDE**rank)


def _step_cost(left: int, right: int, axes: int) -> float:
    indices = (left | right).bit_count()
    if left & ~right and right & ~left and left & right & ~axes:  # a matrix product
        return 2.0 * _SIDE**indices + sum(pass_cost(mask.bit_count()) for mask in (left, right, axes)) / 3
    return pass_cost(indices)


@lru_cache(maxsize=_CACHE)
def _eliminate(masks: frozenset[int], axes: int) -> tuple[float, int]:
    """The cost, and its exponent, of summing out one vertex after another, the cheapest first."""
    options = []
    for v in _members(_union(masks) & ~axes):
        touching = [mask for mask in masks if mask >> v & 1]
        bag = _union(touching)
        # The sum is a matrix product if two of the neighbors never meet in one tensor.
        product = any(_union([mask for mask in touching if mask >> u & 1]) != bag for u in _members(bag))
        size = bag.bit_count()
        options.append((2.0 * _SIDE**size + pass_cost(size - 1) if product else pass_cost(size), size, v, bag))
    if not options:
        return (pass_cost(axes.bit_count()) if len(masks) > 1 else 0.0), axes.bit_count()
    cost, size, v, bag = min(options)
    later, exponent = _eliminate(frozenset([bag ^ 1 << v, *(mask for mask in masks if not mask >> v & 1)]), axes)
    return cost + later, max(size, exponent)


def estimate(net: Network) -> tuple[float, int]:
    """A quick estimate of the cost of one network alone, and of the exponent of n in it."""
    return _eliminate(frozenset(map(_mask, net.edges)), (1 << net.rank) - 1)


def _pieces(masks: Sequence[int], cut: int) -> list[tuple[int, int]]:
    """The sets of edges that hang together through vertices outside `cut`, each with its vertices."""
    pieces: list[tuple[int, int]] = []
    for e, mask in enumerate(masks):
        edges, inner, apart = 1 << e, mask & ~cut, []
        for piece in pieces:
            if piece[1] & inner:
                edges, mask = edges | piece[0], mask | piece[1]
            else:
                apart.append(piece)
        pieces = [*apart, (edges, mask)]
    return pieces


def _sides(masks: Sequence[int], axes: int) -> Iterator[int]:
    """Sets of edges worth contracting with the others last: the pieces left by cutting at a few vertices."""
    connected = len(_pieces(masks, axes)) == 1
    inner = _members(_union(masks) & ~axes)
    for size in range(1, max(mask.bit_count() for mask in masks) + 1) if connected else (0,):
        for summed in combinations(inner, size):
            cut = axes | sum(1 << v for v in summed)
            pieces = _pieces(masks, cut)
            for edges, vertices in pieces if len(pieces) > 1 else ():
                yield edges
                yield sum(e for e, v in pieces if v == vertices)
                yield sum(e for e, v in pieces if not v & cut & ~vertices)


@lru_cache(maxsize=_CACHE)
def _cheap_sides(masks: tuple[int, ...], axes: int) -> list[tuple[int, int, int, float]]:
    """The cheapest bipartitions: one side's edges, the indices of each side, and the cost of joining them."""
    everything, options = (1 << len(masks)) - 1, []
    for side in {min(side, everything ^ side) for side in _sides(masks, axes)} - {0}:
        one, other = (frozenset([masks[e] for e in _members(edges)]) for edges in (side, everything ^ side))
        a, b = _union(one), _union(other)
        left, right = a & (axes | b), b & (axes | a)
        cost = _step_cost(left, right, axes)
        options.append((cost + _eliminate(one, left)[0] + _eliminate(other, right)[0], side, left, right, cost))
    options.sort()
    return [option[1:] for option in options[:_MOST_SPLITS] if option[0] <= _SLACK * options[0][0]]


@lru_cache(maxsize=_CACHE)
def splits(net: Network) -> tuple[Split, ...]:
    """The cheap last steps for a network of two or more edges, with either side as the factor."""
    found = {}
    for side, left, right, cost in _cheap_sides(tuple(map(_mask, net.edges)), (1 << net.rank) - 1):
        one, other = ([edge for e, edge in enumerate(net.edges) if side >> e & 1 == bit] for bit in (1, 0))
        for factor, a, rest, b in ((one, left, other, right), (other, right, one, left)):
            kept, other_kept = (tuple(v for v in _members(mask) if v < net.rank) for mask in (a, b))
            summed = _members(a)[len(kept) :]
            if len(summed) > 1:  # the factor orders them, so that equal factors are recognized
                summed = _canonical(factor, kept + summed, len(kept))[1][len(kept) :]
            new = tuple(range(net.rank, net.rank + len(summed)))
            split = network(factor, kept + summed), kept + new, network(rest, other_kept + summed), other_kept + new
            found[split] = Split(*split, cost)
    return tuple(found.values())
