"""The law of the latent value at a vertex."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..families.terms import is_symbolic, is_weight
from .arithmetic import Arithmetic, probability, surely
from .laws import MASS_TOLERANCE, Law
from .noise import Noise, as_prior, named


@dataclass(frozen=True, init=False)
class Discrete:
    """A law on finitely many values, exactly as given: neither centered nor rescaled.

    Parameters
    ----------
    chances : dict
        {value: chance}. Values are numbers, symbols or any labels. Chances are numbers or sympy expressions, with
        sum 1.

    Examples
    --------
    >>> Discrete({1: 0.25, 2: 0.75})
    Discrete({1: 0.25, 2: 0.75})
    """

    values: tuple[Hashable, ...]
    given: tuple[Any, ...]  # the chances, before an arithmetic has read them

    def __init__(self, chances: Mapping[Any, Any]) -> None:
        if not isinstance(chances, Mapping) or not chances:
            raise ValueError(f"a discrete law is a dict {{value: chance}} with at least one value, not {chances!r}")
        object.__setattr__(self, "values", tuple(chances))
        object.__setattr__(self, "given", tuple(chances.values()))
        self.chances(Arithmetic())

    def chances(self, arithmetic: Arithmetic) -> list[Any]:
        """The chance of each value, unless they are those of no law."""
        pairs = zip(self.values, self.given, strict=True)
        chances = [probability(f"the chance of {value!r}", chance, arithmetic) for value, chance in pairs]
        total: Any = sum(chances)
        if is_symbolic(total):
            total = total.simplify()
        if not surely(abs(total - 1) <= MASS_TOLERANCE):
            raise ValueError(f"this model cannot exist: the chances of the latent values sum to {total}, not to 1")
        return [chance / total for chance in chances]

    def __repr__(self) -> str:
        return f"Discrete({dict(zip(self.values, self.given, strict=True))})"


@dataclass(frozen=True, init=False)
class Moments:
    """A law that is known only by its moments. It gives exact moments, but no samples.

    Parameters
    ----------
    moments : dict or callable
        {k: E[x^k]}, with mean 0 and variance 1 unless it says otherwise; or a function of k.

    Examples
    --------
    >>> Moments({3: 0, 4: 9})
    Moments({3: 0, 4: 9})
    """

    source: tuple[tuple[int, Any], ...] | Callable[[int], Any]

    def __init__(self, moments: Mapping[int, Any] | Callable[[int], Any]) -> None:
        if not (isinstance(moments, Mapping) or _is_function(moments)):
            raise ValueError(f"moments are a dict such as {{4: 3}} or a function from k to E[x^k], not {moments!r}")
        object.__setattr__(self, "source", tuple(moments.items()) if isinstance(moments, Mapping) else moments)

    @property
    def given(self) -> Mapping[int, Any] | Callable[[int], Any]:
        return dict(self.source) if isinstance(self.source, tuple) else self.source

    def __repr__(self) -> str:
        return f"Moments({self.given})"


NO_LATENT = Discrete({0: 1})  # for a model whose vertices are all alike

Scalar = Discrete | Moments | Law
Latent = Scalar | tuple[Scalar, ...]  # a tuple holds the laws of independent coordinates


def as_latent(spec: Any) -> Latent:
    """A latent law, where a dict is {value: chance}."""
    if isinstance(spec, tuple | list) and spec:
        return tuple(_as_scalar(Discrete(part) if isinstance(part, Mapping) else part, "a latent") for part in spec)
    return _as_scalar(Discrete(spec) if isinstance(spec, Mapping) else spec, "a latent")


def as_spike_law(spec: Any, role: str) -> Scalar:
    """The law of a spike's coordinate, where a dict with only positive integers as keys is a table of moments."""
    if isinstance(spec, Mapping | Discrete):
        values = spec.values if isinstance(spec, Discrete) else tuple(spec)
        if not all(map(is_weight, values)):
            raise ValueError(f"the values of the {role} must be numbers or sympy expressions, not {values}")
    if not isinstance(spec, Mapping):
        return _as_scalar(spec, role)
    if not all(isinstance(key, Integral) and int(key) > 0 for key in spec):
        return Discrete(spec)
    could_be_chances = all(is_weight(value) and not surely(value <= 0) for value in spec.values())
    if len(spec) > 1 and could_be_chances and surely(abs(sum(spec.values()) - 1) <= MASS_TOLERANCE):
        raise ValueError(
            f"{role} = {dict(spec)} could be a table of moments or the chances of some values: "
            "wrap it in Moments(...) or Discrete(...)"
        )
    return Moments(spec)


def as_noise_law(spec: Any) -> Scalar | Noise:
    """The same for a noise, whose law may also depend on n or on the entry."""
    return named(spec) if isinstance(spec, str | Noise) else as_spike_law(spec, "noise")


def _as_scalar(spec: Any, role: str) -> Scalar:
    if isinstance(spec, Discrete | Moments):
        return spec
    if isinstance(spec, str | Law | Noise):
        return as_prior(spec)  # type: ignore[arg-type]
    if _is_function(spec):
        return Moments(spec)
    raise ValueError(f"{role} must be a law, its name, a dict, or a function from k to its k-th moment, not {spec!r}")


def _is_function(spec: Any) -> bool:
    return callable(spec) and not is_weight(spec) and not isinstance(spec, type)
