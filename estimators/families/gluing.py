"""Products of sums over injections, as sums over injections of glued hypergraphs.

    sum over injections of A  *  sum over injections of B  =  sum over partial matchings of their free vertices
                                                              of the sum over injections of A and B glued along it

B's vertices are placed one at a time, and isomorphic states merge after each, so symmetries cost nothing. States are
compared after color refinement, with no search. That may leave two isomorphic ones apart, which costs time alone.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from math import comb, factorial
from typing import Any, NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.limits import FLOPS_PER_MICROSECOND, TooLarge, afford_steps, limits
from .gluing_kernels import STATES, glue_rows, relabel
from .template import Template

Packed = bytes  # a hypergraph as a row of `gluing_kernels`, without the vertices that are gone
Sum = dict[Packed, Any]  # the coefficient of each one's sum over injections, in any ring

_MOST_IN_A_BYTE = 255
_MOST_MATCHINGS = 2**63 - 1  # of two templates; they are counted in 64 bits
_UNLIMITED = 2**62

# For the forecast of a product's cost, which follows a few states of a few pairs.
_BEAM, _PAIRS_TRIED = 400, 30
_MICROSECONDS_A_PAIR, _MICROSECONDS_A_STATE, _MICROSECONDS_A_RESULT = 15, 3, 1.5
_MOST_REPEATS = 10  # about so many pairs give one result, at most
_NEGLIGIBLE = 300_000  # microseconds; so cheap a step is taken before the next is forecast


class Hypergraph(NamedTuple):
    """An unpacked hypergraph. Its first vertices are the roots, and an edge is listed as often as it repeats."""

    entries: list[tuple[int, tuple[int, ...]]]  # the channel and the vertices of each edge
    sorts: list[int]  # of the free vertices, each as its place in `Gluer.sorts`


@dataclass(frozen=True)
class Gluer:
    """Multiplies sums over hypergraphs that have their order, their roots and their sorts in common."""

    order: int
    ordered: bool
    roots: int
    sorts: tuple[str, ...] = ()
    room: int = _UNLIMITED  # the most vertices that a result may have
    doubled: bool = False  # whether to keep only the results with no single edge, as under a centered null

    def pack(self, template: Template) -> Packed:
        """A template with plain edges, relabeled as the results are."""
        ranks = [self.sorts.index(sort) for sort in template.sorts[self.roots :]] or [0] * template.free
        colors = [*range(1, self.roots + 1), *(self.roots + 1 + STATES * rank for rank in ranks)]
        numbers = [len(template.blocks), *(k for channel, edge in template.entries for k in (channel, *edge)), *colors]
        _check_size(max(max(numbers) + STATES, template.vertices))
        rows = np.array([numbers], dtype=np.uint8)
        relabel(rows, self.order, self.ordered)
        return rows.tobytes()

    def unpack(self, packed: Packed) -> Hypergraph:
        width = self.order + 1
        end = 1 + packed[0] * width
        entries = [(packed[k], tuple(packed[k + 1 : k + width])) for k in range(1, end, width)]
        return Hypergraph(entries, [(color - self.roots - 1) // STATES for color in packed[end + self.roots :]])

    def free(self, packed: Packed) -> int:
        """The number of a hypergraph's vertices that are not roots."""
        return len(packed) - 1 - packed[0] * (self.order + 1) - self.roots

    def product(self, factors: Sequence[Sum], job: str, microseconds_each: float = 0) -> Sum:
        """The product of some sums. The caller will spend `microseconds_each` on each hypergraph in it."""
        factors = [self._fitting(factor) for factor in factors]
        if not all(factors):
            return {}
        degrees = [max(packed[0] for packed in factor) for factor in factors]
        _check_size(max(sum(degrees), self.roots + sum(max(map(self.free, factor)) for factor in factors)))
        laters = [sum(degrees[k + 1 :]) if self.doubled else _UNLIMITED for k in range(len(factors))]
        total = factors[0]
        for k in range(1, len(factors)):
            _check_matchings(max(map(self.free, total), default=0), max(map(self.free, factors[k])))
            afford_steps(job, self.forecast(total, factors[k:], laters[k:], microseconds_each), _INSTEAD)
            total = self._times(total, factors[k], laters[k])
        return total

    def forecast(self, total: Sum, factors: Sequence[Sum], laters: Sequence[int], microseconds_each: float) -> float:
        """About how many microseconds the remaining multiplications take, from a few pairs in each.

        It stops counting once they are past the limit.
        """
        random = np.random.default_rng(0)
        sample = list(total)
        count = (len(total) + 1) / 2 if total == factors[0] else len(total)  # a square takes each pair in one order
        microseconds = results = 0.0
        for factor, later in zip(factors, laters, strict=True):
            seconds = list(factor)
            pairs = len(sample) * len(seconds)
            tried = random.choice(pairs, min(pairs, _PAIRS_TRIED), replace=False).tolist()
            stands_for = count * len(seconds) / max(len(tried), 1)
            found, results = [], 0.0
            for pair in tried:
                rows, _, made, scale = self._glue(
                    sample[pair // len(seconds)], seconds[pair % len(seconds)], later, _BEAM
                )
                microseconds += stands_for * (_MICROSECONDS_A_PAIR + _MICROSECONDS_A_STATE * made)
                results += stands_for * scale * len(rows)
                found += _packed(rows)
                if not limits().allow(flops=microseconds * FLOPS_PER_MICROSECOND):
                    return microseconds
            microseconds += _MICROSECONDS_A_RESULT * results
            sample, count = found, results / _MOST_REPEATS
            if microseconds < _NEGLIGIBLE and len(factors) > 1:
                return microseconds  # the next forecast will start from the true result
        return microseconds + microseconds_each * results

    def glue(self, first: Packed, second: Packed, later: int = _UNLIMITED) -> list[tuple[Packed, int]]:
        """The gluings of two hypergraphs that have at most `later` single edges, with their numbers of matchings."""
        rows, counts, _, _ = self._glue(first, second, later, beam=_UNLIMITED)
        return list(zip(_packed(rows), counts.tolist(), strict=True))

    def _fitting(self, factor: Sum) -> Sum:
        return {packed: c for packed, c in factor.items() if self.roots + self.free(packed) <= self.room}

    def _times(self, ours: Sum, theirs: Sum, later: int) -> Sum:
        is_square = ours == theirs
        pairs = combinations_with_replacement(ours, 2) if is_square else product(ours, theirs)
        total: Sum = defaultdict(int)
        for first, second in pairs:
            if gluings := self.glue(first, second, later):
                weight = ours[first] * theirs[second]
                if is_square and first != second:
                    weight *= 2
                for packed, count in gluings:
                    total[packed] += weight * count
        return total

    def _glue(self, first: Packed, second: Packed, later: int, beam: int) -> tuple[Array, Array, float, float]:
        if len(second) > len(first):  # placing the smaller one's vertices makes fewer states
            first, second = second, first
        rows = np.frombuffer(bytearray(first), np.uint8), np.frombuffer(bytearray(second), np.uint8)
        return glue_rows(*rows, self.order, self.ordered, self.roots, self.room, later, beam)


_INSTEAD = "use a lower moment or smaller templates (about 9 free vertices for a second moment, or 4 for a fourth)"


def _packed(rows: Array) -> list[Packed]:
    """As strings, the rows lose their trailing zeros, which are the vertices that are gone."""
    return [row or b"\0" for row in rows.view(f"S{rows.shape[1]}").ravel().tolist()]


def _check_size(largest: int) -> None:
    if largest > _MOST_IN_A_BYTE:
        raise TooLarge(
            f"a product of templates may have at most {_MOST_IN_A_BYTE} edges and as many vertices: {_INSTEAD}"
        )


def _check_matchings(ours: int, theirs: int) -> None:
    if sum(comb(ours, k) * comb(theirs, k) * factorial(k) for k in range(theirs + 1)) > _MOST_MATCHINGS:
        raise TooLarge(f"templates with {ours} and {theirs} free vertices overlap in too many ways: {_INSTEAD}")
