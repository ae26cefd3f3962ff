"""How a model's parameters become values. A model states each formula once, for any of these."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from ..core.inputs import rational
from ..families.terms import is_fraction, is_symbolic


class Arithmetic:
    """Parameters as they were given: numbers as Fractions, and symbolic expressions untouched.

    That is enough to refuse a model at once. `verify` extends it with exact roots, sizes and the moments of laws.
    """

    def value(self, name: str, parameter: Any) -> Any:
        if is_symbolic(parameter):
            return parameter
        if is_fraction(parameter) and not isinstance(parameter, Real):
            parameter = float(parameter)
        return rational(f"{name}, unless it is a sympy expression,", parameter)

    def root(self, value: Any) -> Any:
        """The square root."""
        return value ** Fraction(1, 2)

    def size(self, sort: str) -> Any:
        """The number of vertices of a sort."""
        raise NotImplementedError

    def moment(self, law: Any, k: int, role: str) -> Any:
        """Moment k of a law, which messages call the `role`."""
        raise NotImplementedError

    def reached(self, prior: Any, order: int) -> Iterable[tuple[int, Any]]:
        """Pairs (k, c) where the k-th power of a product of `order` draws from the prior is known to reach |c|."""
        return ()


def surely(relation: Any) -> bool:
    """Whether a comparison is true. One that depends on a symbol is not."""
    return bool(relation == True)  # noqa: E712 (an undecided relation has no truth value, but is unequal to True)


def probability(name: str, parameter: Any, arithmetic: Arithmetic) -> Any:
    """A parameter's value, unless it is known to lie outside [0, 1]."""
    value = arithmetic.value(name, parameter)
    if surely(value < 0) or surely(value > 1):
        raise ValueError(f"this model cannot exist: {name} is a probability, but equals {value}")
    return value


def by_sort(sorts: Sequence[str], n: Any) -> dict[str, Any]:
    """The size of each sort, from one size for all, a sequence, or {sort: size}."""
    if isinstance(n, list | tuple | np.ndarray):
        if len(n) != len(sorts):
            raise ValueError(f"n must hold a size for each of the sorts {sorts}, not {n!r}")
        return dict(zip(sorts, n, strict=True))
    given = {str(sort): size for sort, size in n.items()} if isinstance(n, Mapping) else dict.fromkeys(sorts, n)
    if set(given) != set(sorts):
        raise ValueError(f"n must give the size of each of the model's sorts {sorts}, not of {tuple(given)}")
    return {sort: given[sort] for sort in sorts}


def size_names(sizes: Mapping[str, Any], n: Any) -> dict[str, Any]:
    """What the names n_sort stand for in a parameter; and n too, if the user's `n` gives one size for all."""
    named = {f"n_{sort}": size for sort, size in sizes.items()}
    if len(sizes) == 1 or not isinstance(n, Mapping | list | tuple | np.ndarray | None):
        named["n"] = next(iter(sizes.values()))
    return named


def joint_support(parts: Sequence[Sequence[tuple[Any, Any]] | None]) -> list[tuple[Any, Any]] | None:
    """The values and chances of a tuple of independent coordinates; None unless each takes few values."""
    supports = [part for part in parts if part is not None]
    if len(supports) < len(parts):
        return None
    return [(tuple(x for x, _ in pairs), prod(p for _, p in pairs)) for pairs in product(*supports)]
