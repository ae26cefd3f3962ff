"""The part of E[P²] under Example A.5 that lies on a few vertices, at any length, by summing over all small graphs."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from math import comb
from typing import Any

import numpy as np

Graph = tuple[tuple[int, int], ...]


@cache
def graphs(vertices: int) -> Counter[Graph]:
    """A graph of each isomorphism class on so many vertices, with the number of its labelings."""
    slots = list(combinations(range(vertices), 2))
    seen: set[frozenset[frozenset[int]]] = set()
    found: Counter[Graph] = Counter()
    for graph in (chosen for size in range(len(slots) + 1) for chosen in combinations(slots, size)):
        if frozenset(map(frozenset, graph)) not in seen:
            labelings = {frozenset(frozenset((to[a], to[b])) for a, b in graph) for to in permutations(range(vertices))}
            seen |= labelings
            found[graph] = len(labelings)
    return found


def squared_sums(W: Any, longest: int) -> list[int]:
    """For each length from 0 on, the sum of P_ij² over i ≠ j, for a matrix of integers with a zero diagonal."""
    identity = np.eye(len(W), dtype=object)
    ending = identity[:, :, None] * W  # at [i, a, b], the sum over the walks from i whose last step is from a to b
    found = [0]
    for _ in range(longest):
        P = ending.sum(axis=1)
        found.append((P * P).sum() - (P.diagonal() ** 2).sum())
        ending = (P[:, :, None] - ending.transpose(0, 2, 1)) * W
    return found


def within(vertices: int, p: Fraction, longest: int) -> list[Fraction]:
    """For each length, E[P²] for the walks within so many given vertices, if an entry is large with chance p."""
    edge, no_edge = p.numerator, p.denominator - p.numerator  # the odds
    totals = np.zeros(longest + 1, dtype=object)
    for graph, labelings in graphs(vertices).items():
        W = edge * (1 - np.eye(vertices, dtype=object))  # the noise, times √(edge · no_edge)
        for a, b in graph:
            W[a, b] = W[b, a] = -no_edge
        odds = labelings * edge ** len(graph) * no_edge ** (comb(vertices, 2) - len(graph))
        totals += odds * np.array(squared_sums(W, longest), dtype=object)
    outcomes_and_ends = p.denominator ** comb(vertices, 2) * vertices * (vertices - 1)
    return [Fraction(total, outcomes_and_ends * (edge * no_edge) ** length) for length, total in enumerate(totals)]


@cache
def small_tangles(n: int, d: Fraction, longest: int, most: int = 5) -> list[Fraction]:
    """For each length, the part of E[P²] on pure noise from the pairs of walks that span at most `most` vertices."""
    spanning: dict[int, Any] = {}  # by the number of given vertices beside the ends, the pairs that meet them all
    for free in range(most - 1):
        on_fewer = sum(comb(free, fewer) * part for fewer, part in spanning.items())
        spanning[free] = np.array(within(free + 2, d / n, longest)) - on_fewer
    return list(np.sum([comb(n - 2, free) * part for free, part in spanning.items()], axis=0))
