"""The kinds of noise that fuzzing counts, read off the laws themselves."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from estimators.inputs import Array
from estimators.laws import FiniteLaw, Law, LogNormal, Pareto, StudentT
from estimators.noise import ByEntry, Index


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


def kinds(value: Any) -> set[str]:
    """What is notable about a law; empty for anything else.

    >>> sorted(kinds(FiniteLaw([0, 1], [0.99, 0.01])))
    ['finite support', 'skewed', 'sparse']
    """
    if isinstance(value, ByEntry):
        varies = "dependent on x" if isinstance(value.rule, SpikeRule) else "different by entry"
        return {kind for law in value.choices for kind in kinds(law)} | (
            {varies} if len({*value.choices}) > 1 else set()
        )
    if not isinstance(value, Law):
        return set()
    finite = isinstance(value, FiniteLaw)
    masses = list(zip(value.atoms, value.probabilities, strict=True)) if isinstance(value, FiniteLaw) else []
    traits = {
        "finite support": finite,
        "skewed": isinstance(value, Pareto | LogNormal) or sum(a**3 * p for a, p in masses) != 0,
        "sparse": any(p >= Fraction(9, 10) for _, p in masses),
        "infinite higher moments": isinstance(value, Pareto | StudentT),
    }
    return {kind for kind, applies in traits.items() if applies}
