"""The sums of Lemmas B.11, B.18 and C.11, over profiles (k_t, r_t) of shared edges and vertices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np

from estimators.core.inputs import Array

from .levels import beside_each_level, split

Counts = tuple[int, ...]  # the k_t of each layer, or the r_t of each level

# A level adds at least 0 to the excess 2r - pk, and an end level at least -1, so its sign needs only these values.
_EXCESSES = range(-2, 3)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A level has r <= `max_r` shared vertices, with `fills` * r + `spare` >= `needs` * (its layers' larger k).

    An edge has `block` slots in the level: that is the lemmas' δ(t).
    """

    block: int
    max_r: int
    needs: int
    fills: int = 1
    spare: int = 0

    def allows(self, r: int, before: int, after: int) -> bool:
        """Whether the level may share r vertices, between layers that share these numbers of edges."""
        return r <= self.max_r and self.fills * r + self.spare >= self.needs * max(before, after)


@dataclass(frozen=True)
class Profiles:
    """A rule for each level, and up to `max_k` shared edges in each layer."""

    rules: tuple[Rule, ...]
    max_k: int
    closed: bool

    def allows(self, edges: Sequence[int], vertices: Sequence[int]) -> bool:
        """Whether the profile (k_t, r_t) keeps every level's rule."""
        beside = beside_each_level(edges, closed=self.closed)
        for rule, r, (before, after) in zip(self.rules, vertices, beside, strict=True):
            if not rule.allows(r, before, after):
                return False
        return True

    def total(self, eta: float, psi: float) -> float:
        """The sum of eta^(r - pk/2) psi^k over the profiles with 2r >= pk + 1, by transfer matrices.

        A state is the current k_t and the excess so far. No term is subtracted, so floats lose nothing.

        >>> round(ring_range(2, 1).total(1e-9, 0) * 1e9)  # one shared vertex, in any of 4 levels
        4
        """
        counts, excesses = self.max_k + 1, len(_EXCESSES)
        transfer = cache(partial(self._transfer, eta=eta, psi=psi))
        # A row for each k that the first level has before it, starting with no excess.
        states = np.eye(counts * excesses)[_EXCESSES.index(0) :: excesses]
        for rule in self.rules:
            states = states @ transfer(rule)
        with_excess = states.reshape(counts, counts, excesses)[:, :, _EXCESSES.index(1) :]
        by_first_and_last_k = with_excess.sum(axis=2)
        return float(by_first_and_last_k.trace() if self.closed else by_first_and_last_k[0, 0])

    def _transfer(self, rule: Rule, eta: float, psi: float) -> Array:
        """The weight of one level and the layer after it, from each state to each state."""
        counts = range(self.max_k + 1)
        so_far = np.arange(len(_EXCESSES))
        T = np.zeros((len(counts), len(so_far), len(counts), len(so_far)))
        for before, after, r in product(counts, counts, range(rule.max_r + 1)):
            excess = 2 * r - rule.block * (before + after)
            if rule.allows(r, before, after) and excess >= -1:  # less needs edges on both sides of an end level
                updated = np.clip(so_far + excess, 0, so_far[-1])
                T[before, so_far, after, updated] += eta ** (excess / 2) * psi**after
        return T.reshape(len(counts) * len(so_far), -1)

    def choices(self, edges: Sequence[int], r: int) -> int:
        """How many (r_t) with the sum r go with these (k_t)."""
        return len([vertices for vertices in self._every_r() if sum(vertices) == r and self.allows(edges, vertices)])

    def _every_r(self) -> Iterator[tuple[int, ...]]:
        return product(*(range(rule.max_r + 1) for rule in self.rules))


def every_profile(*, layers: int, levels: int, largest: int) -> Iterator[tuple[Counts, Counts]]:
    """Every (k_t) for the layers with every (r_t) for the levels, each entry from 0 to `largest`."""
    values = range(largest + 1)
    return product(product(values, repeat=layers), product(values, repeat=levels))


def ring_range(length: int, width: int) -> Profiles:
    """Lemma B.11: 2v ≥ r_t ≥ δ(t) max(k_(t−1), k_t) around a ring of 2ℓ levels, with δ = 1, 2 in turn."""
    even = Rule(block=1, max_r=2 * width, needs=1)
    odd = Rule(block=2, max_r=2 * width, needs=2)
    return Profiles((even, odd) * length, max_k=2 * width, closed=True)


def printed_range(order: int, length: int, width: int) -> Profiles:
    """The range of Lemma B.18, where r₀ + 1 ≥ k₀, or of Lemma C.11, where r₀ + 1 ≥ p₂k₀.

    In both, the last level has p₁v ≥ r ≥ p₂k.
    """
    p1, p2 = split(order)
    first = Rule(block=p1, max_r=p2 * width, spare=1, needs=p2 if order % 2 == 0 else p1)
    last = Rule(block=p2, max_r=p1 * width, needs=p2)
    return _row(first, last, length)


def wider_range(order: int, length: int, width: int) -> Profiles:
    """What two copies can share: 2r₀ + 1 ≥ p₁k₀, and 2r ≥ p₂k in the last level, or 2r + 1 if it has a root.

    A free vertex of an end level fills two slots, and a root fills one.
    """
    p1, p2 = split(order)
    first = Rule(block=p1, max_r=p2 * width, fills=2, spare=1, needs=p1)
    last = Rule(block=p2, max_r=p2 * width, fills=2, spare=1 if order % 2 == 0 else 0, needs=p2)
    return _row(first, last, length)


def _row(first: Rule, last: Rule, length: int) -> Profiles:
    """2ℓ levels with these ends. Between them, r_t ≥ δ(t) max(k_(t−1), k_t), and r₀'s cap holds for all."""
    odd = Rule(block=last.block, max_r=first.max_r, needs=last.block)
    even = Rule(block=first.block, max_r=first.max_r, needs=first.block)
    inner = (odd, even) * (length - 1)
    return Profiles((first, *inner, last), max_k=first.max_r, closed=False)
