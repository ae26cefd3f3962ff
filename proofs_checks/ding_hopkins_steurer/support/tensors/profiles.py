"""The sums of Lemmas B.11, B.18 and C.11, over profiles (k_t, r_t) of shared edges and vertices."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from estimators.core.inputs import Array

# A level adds at least 0 to the excess 2r - pk, and an end level at least -1, so its sign needs only these values.
_EXCESSES = range(-2, 3)


@dataclass(frozen=True)
class Rule:
    """A level has r <= `most` shared vertices, with `fills` * r + `spare` >= `needs` * (its layers' larger k)."""

    block: int
    most: int
    needs: int
    fills: int = 1
    spare: int = 0

    def allows(self, r: int, before: int, after: int) -> bool:
        return r <= self.most and self.fills * r + self.spare >= self.needs * max(before, after)


@dataclass(frozen=True)
class Profiles:
    """A rule for each level, and up to `most` shared edges in each layer."""

    rules: tuple[Rule, ...]
    most: int
    closed: bool

    def allows(self, edges: Sequence[int], vertices: Sequence[int]) -> bool:
        k = [edges[-1], *edges] if self.closed else [0, *edges, 0]
        return all(rule.allows(vertices[t], k[t], k[t + 1]) for t, rule in enumerate(self.rules))

    def total(self, eta: float, psi: float) -> float:
        """The sum of eta^(r - pk/2) psi^k over the profiles with 2r >= pk + 1, by transfer matrices.

        A state is the current k_t and the excess so far. No term is subtracted, so floats lose nothing.

        >>> round(closed_profiles(2, 1).total(1e-9, 0) * 1e9)  # one shared vertex, in any of 4 levels
        4
        """
        transfer = cache(lambda rule: self._transfer(rule, eta, psi))
        states = np.eye((self.most + 1) * len(_EXCESSES))[_EXCESSES.index(0) :: len(_EXCESSES)]
        for rule in self.rules:
            states = states @ transfer(rule)
        ends = states.reshape(self.most + 1, self.most + 1, -1)[:, :, _EXCESSES.index(1) :].sum(axis=2)
        return float(ends.trace() if self.closed else ends[0, 0])

    def _transfer(self, rule: Rule, eta: float, psi: float) -> Array:
        counts = range(self.most + 1)
        T = np.zeros((len(counts), len(_EXCESSES)) * 2)
        so_far = np.arange(len(_EXCESSES))
        for before, after, r in product(counts, counts, range(rule.most + 1)):
            excess = 2 * r - rule.block * (before + after)
            if rule.allows(r, before, after) and excess >= -1:  # less needs edges on both sides of an end level
                T[before, so_far, after, np.clip(so_far + excess, 0, so_far[-1])] += eta ** (excess / 2) * psi**after
        return T.reshape(len(counts) * len(_EXCESSES), -1)

    def total_by_listing(self, eta: float, psi: float) -> float:
        """The same sum, term by term."""
        order, total = self.rules[0].block + self.rules[1].block, 0.0
        for edges in product(range(self.most + 1), repeat=len(self.rules) - (not self.closed)):
            for vertices in product(*(range(rule.most + 1) for rule in self.rules)):
                k, r = sum(edges), sum(vertices)
                if 2 * r > order * k and self.allows(edges, vertices):
                    total += eta ** (r - order * k / 2) * psi**k
        return total

    def choices(self, edges: Sequence[int], r: int) -> int:
        """How many (r_t) with the sum r go with these (k_t)."""
        every = product(*(range(rule.most + 1) for rule in self.rules))
        return sum(sum(vertices) == r and self.allows(edges, vertices) for vertices in every)


def closed_profiles(length: int, width: int) -> Profiles:
    """The range of Lemma B.11."""
    return Profiles((Rule(1, 2 * width, 1), Rule(2, 2 * width, 2)) * length, 2 * width, closed=True)


def open_profiles(first: int, second: int, length: int, width: int, *, printed: bool) -> Profiles:
    """The range of Lemma B.18 (blocks 1 and 2) or C.11.

    Unless `printed`, the end levels are widened to what two copies can share: a free vertex there fills two slots.
    """
    most, odd = second * width, (first + second) % 2
    inner = (Rule(second, most, second), Rule(first, most, first)) * (length - 1)
    if printed:
        ends = Rule(first, most, first if odd else second, spare=1), Rule(second, first * width, second)
    else:
        ends = Rule(first, most, first, fills=2, spare=1), Rule(second, most, second, fills=2, spare=1 - odd)
    return Profiles((ends[0], *inner, ends[1]), most, closed=False)
