"""The second moments of a basis, as far as they bear on the optimum."""

import sys
from collections.abc import Callable, Sequence
from functools import cache

from estimators.core.limits import afford_steps
from estimators.families.gluing import Packed, Sum

from ..planted.expectations import Expectations
from ..planted.ring import Element
from .expansion import Expansion

Gram = dict[int, dict[int, Element]]  # some rows, each without its zeros

_MICROSECONDS_A_GLUING = 8  # for its share of a density, since most gluings recur
GRAM_INSTEAD = "use a lower degree or a smaller basis (with one root, degree 4 or trees of about 6 edges fit)"


def gram(E: Expectations, basis: Sequence[Sum], needed: Sequence[int]) -> Gram:
    """The rows that are `needed`, and those of every member that is not orthogonal to one with a row.

    The other members have no weight in the optimum. In a model with a symmetry, such as x -> -x, that is most of them.
    """
    job = f"the second moments of {len(basis):,} polynomials"
    by_gluing = _forecast(E, basis, needed)
    if expansion := Expansion.of(E, basis):
        by_expansion = expansion.microseconds()
        if by_expansion < by_gluing:
            afford_steps(job, by_expansion, GRAM_INSTEAD)
            every = expansion.gram()
            return _reached(needed, lambda members: {i: every[i] for i in members})
    pairs = Pairs(E, basis)

    def rows(members: Sequence[int]) -> Gram:
        afford_steps(job, _forecast(E, basis, members), GRAM_INSTEAD)
        return {i: pairs.row(i) for i in members}

    return _reached(needed, rows)


class Pairs:
    """Second moments by gluing, which serves any basis in any model."""

    def __init__(self, E: Expectations, basis: Sequence[Sum]) -> None:
        self.E, self.basis = E, basis
        self.single_edges = _most_single_edges(E)
        self.of_pair, self.mean = cache(self._of_pair), cache(self._mean)
        self.injections = cache(E.injections)

    def row(self, i: int) -> dict[int, Element]:
        entries = {j: self._entry(self.basis[i], theirs) for j, theirs in enumerate(self.basis)}
        return {j: entry for j, entry in entries.items() if entry != 0}

    def _entry(self, ours: Sum, theirs: Sum) -> Element:
        return sum(a * b * self.of_pair(*sorted([p, q])) for p, a in ours.items() for q, b in theirs.items())

    def _of_pair(self, first: Packed, second: Packed) -> Element:
        return sum(count * self.mean(glued) for glued, count in self.E.gluer.glue(first, second, self.single_edges))

    def _mean(self, packed: Packed) -> Element:
        injections = self.injections(self.E.counts(packed))
        return 0 if injections == 0 else injections * self.E.density(packed)


def _reached(needed: Sequence[int], rows: Callable[[Sequence[int]], Gram]) -> Gram:
    found: Gram = {}
    while needed:
        found |= rows(needed)
        needed = sorted({j for row in found.values() for j in row} - found.keys())
    return found


def _most_single_edges(E: Expectations) -> int:
    """In a gluing whose mean may be other than 0."""
    return 0 if E.is_centered() else sys.maxsize // 2


def _forecast(E: Expectations, basis: Sequence[Sum], members: Sequence[int]) -> float:
    ours = dict.fromkeys((packed for i in members for packed in basis[i]), 1)
    theirs = dict.fromkeys((packed for member in basis for packed in member), 0)
    if not ours:
        return 0
    repeated = len(ours) / len(theirs) / 2  # the share of the pairs that are met in both orders
    return (1 - repeated) * E.gluer.forecast(ours, [theirs], [_most_single_edges(E)], _MICROSECONDS_A_GLUING)
