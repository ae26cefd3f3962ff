"""The kinds of noise that fuzzing counts, read off the laws themselves."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.models.laws import FiniteLaw, Law, LogNormal, Pareto, StudentT
from estimators.models.noise import ByEntry, Index

from .brute.copies import Edge
from .brute.outcomes import Dependent, RawLaw

SPARSE_ODDS = 10  # by convention, a law is sparse if it leaves its usual value at most once in so many draws


@dataclass(frozen=True)
class IndexRule:
    """For `ByEntry`: the sum of an entry's indices, each raised to `power`, modulo the number of laws."""

    laws: int
    power: int = 1

    def __call__(self, index: Index, x: Array) -> Any:
        return sum(i.astype(np.int64) ** self.power for i in index) % self.laws


@dataclass(frozen=True)
class SpikeRule:
    """For `ByEntry`: the second law where the signal, the product of x over the entry, exceeds `above`."""

    above: int = 0

    def __call__(self, index: Index, x: Array) -> Any:
        return np.prod(np.broadcast_arrays(*(x[..., i] for i in index)), axis=0) > self.above


@dataclass(frozen=True)
class SharedDraw:
    """For `Dependent`: entries share a draw if the sums of their indices agree modulo `draws`."""

    draws: int = 1

    def __call__(self, entry: Edge) -> int:
        return sum(entry) % self.draws


def kinds(value: Any) -> set[str]:
    """What is notable about a law; empty for anything else.

    >>> sorted(kinds(FiniteLaw([0, 1], [0.99, 0.01])))
    ['finite support', 'skewed', 'sparse']
    """
    if isinstance(value, ByEntry):
        found = {kind for law in value.choices for kind in kinds(law)}
        if len(set(value.choices)) > 1:
            found.add("dependent on x" if isinstance(value.rule, SpikeRule) else "different by entry")
        return found
    if isinstance(value, Dependent):
        return kinds(value.law) | {"dependent entries"}
    if not isinstance(value, Law):
        return set()
    if isinstance(value, FiniteLaw | RawLaw):
        masses = list(zip(value.atoms, value.probabilities, strict=True))
        mean = sum(a * p for a, p in masses)
        traits = {
            "finite support": True,
            "skewed": sum((a - mean) ** 3 * p for a, p in masses) != 0,
            "sparse": max(value.probabilities) >= 1 - Fraction(1, SPARSE_ODDS),
            "non-zero mean": mean != 0,
            "wrong variance": sum((a - mean) ** 2 * p for a, p in masses) * value.scale_squared != 1,
        }
    else:
        traits = {
            "skewed": isinstance(value, Pareto | LogNormal),
            "infinite higher moments": isinstance(value, Pareto | StudentT),
        }
    return {kind for kind, applies in traits.items() if applies}
