"""Noise whose law depends on n, on the entry or on the spike; and the names by which laws are asked for."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ..core.inputs import Array, rational, real
from .laws import FiniteLaw, Gaussian, Law, LogNormal, Pareto, Rademacher, Sparse, StudentT

Index = tuple[Array, ...]


class Noise(ABC):
    """Independent entries, each with one of a few laws: the base class of noise that one law does not describe.

    A subclass lists the laws in `laws`, and if there are several, says in `assign` which each entry has.

    Examples
    --------
    >>> class HeavyFirstRow(Noise):
    ...     def laws(self, n):
    ...         return [Gaussian(), StudentT(3)]
    ...
    ...     def assign(self, index, x):
    ...         return np.where(index[0] == 0, 1, 0)
    >>> HeavyFirstRow().law_at((0, 2), x=[1, 1, -1])
    StudentT(df=3)
    """

    @abstractmethod
    def laws(self, n: int) -> Sequence[Law]:
        """The laws that the entries have, when Y has side n."""

    def assign(self, index: Index, x: Array) -> Any:
        """Which of `laws` each entry has. `index` has an array for each axis of Y; x may have leading batch axes."""
        return 0

    def law_at(self, entry: Sequence[int], x: Any) -> Law:
        """The law of one entry, given the spike. For symmetric data `entry` is in increasing order."""
        x = np.asarray(x, dtype=float)
        index = tuple(np.array([i]) for i in entry)
        which = np.ravel(self.assign(index, x))[0]
        return self.laws(len(x))[int(which)]

    def sample(self, index: Index, x: Array, rng: np.random.Generator) -> Array:
        """The noise at `index`, for each spike in x."""
        shape = x.shape[:-1] + np.broadcast_shapes(*(i.shape for i in index))
        laws = self.laws(x.shape[-1])
        if len(laws) == 1:
            return laws[0].sample(shape, rng)
        which = np.broadcast_to(self.assign(index, x), shape)
        if which.size and not (which.dtype.kind in "biu" and which.min() >= 0 and which.max() < len(laws)):
            raise ValueError(f"the rule must give each entry an integer from 0 to {len(laws) - 1}")
        W = np.empty(shape)
        for k, law in enumerate(laws):
            chosen = which == k
            W[chosen] = law.sample(int(np.count_nonzero(chosen)), rng)
        return W


def _first_law(index: Index, x: Array) -> int:
    """Unlike a lambda, it can be pickled."""
    return 0


@dataclass(frozen=True)
class ByEntry(Noise):
    """Noise in which a rule picks each entry's law, and may look at the spike.

    Parameters
    ----------
    choices : sequence of Law
        The laws.
    rule : callable, optional
        The entry at `index` has the law `choices[rule(index, x)]`. The rule works on arrays: `index` has one for each
        axis of Y, and x may have leading batch axes. By default every entry has the first law.

    Examples
    --------
    >>> noise = ByEntry([Gaussian(), Pareto(2.5)], lambda index, x: x[..., index[0]] > 0)
    >>> noise.law_at((1, 2), [-1, 1, 1])
    Pareto(alpha=2.5)
    """

    choices: Sequence[Law]
    rule: Callable[[Index, Array], Any] = _first_law

    def __post_init__(self) -> None:
        if not self.choices or not all(isinstance(law, Law) for law in self.choices):
            raise ValueError("ByEntry needs a list of laws, such as [Gaussian(), StudentT(3)]")

    def __hash__(self) -> int:
        return hash((*self.choices, self.rule))  # `choices` may be a list

    def laws(self, n: int) -> Sequence[Law]:
        return self.choices

    def assign(self, index: Index, x: Array) -> Any:
        return self.rule(index, x)


@dataclass(frozen=True)
class ExampleA5(Noise):
    """-sqrt((n - d)/d) with probability d/n, else sqrt(d/(n - d)): a centered random graph.

    Parameters
    ----------
    d : float or Fraction, default 4
        The mean degree, above 0 and below n.

    Examples
    --------
    >>> ExampleA5(d=2).law(n=10).values.tolist()
    [-2.0, 0.5]
    """

    d: float | Fraction = 4

    def __post_init__(self) -> None:
        real("d", self.d, above=0)

    def law(self, n: int) -> FiniteLaw:
        """The law of Example A.5 when Y has side n."""
        if self.d >= n:
            raise ValueError(f"d/n is a probability, so d must be below n; got d = {self.d}, n = {n}")
        p = rational("d", self.d) / n
        return FiniteLaw([-1, 0], [p, 1 - p])

    def laws(self, n: int) -> Sequence[Law]:
        return [self.law(n)]


class ExampleA6(ExampleA5):
    """Example A.5 where the indices have an even sum, and its negative where they have an odd one.

    Parameters
    ----------
    d : float or Fraction, default 4
        The mean degree, above 0 and below n.

    Examples
    --------
    >>> noise, x = ExampleA6(d=2), np.ones(10)
    >>> noise.law_at((0, 2), x).values.tolist(), noise.law_at((0, 1), x).values.tolist()
    ([-2.0, 0.5], [2.0, -0.5])
    """

    def laws(self, n: int) -> Sequence[Law]:
        return [self.law(n), -self.law(n)]

    def assign(self, index: Index, x: Array) -> Any:
        return sum(index) % 2


class MixtureA7(ExampleA6):
    """Section A.7: Gaussian where the indices have an even sum, and Example A.5 where they have an odd one.

    Parameters
    ----------
    d : float or Fraction, default 4
        The parameter of Example A.5, above 0 and below n.

    Examples
    --------
    >>> noise, x = MixtureA7(d=2), np.ones(10)
    >>> noise.law_at((0, 2), x), noise.law_at((0, 1), x).values.tolist()
    (Gaussian(), [-2.0, 0.5])
    """

    def laws(self, n: int) -> Sequence[Law]:
        return [Gaussian(), self.law(n)]


NAMES: dict[str, Callable[..., Law | Noise]] = {
    "gaussian": Gaussian,
    "rademacher": Rademacher,
    "sparse": Sparse,
    "student-t": StudentT,
    "pareto": Pareto,
    "log-normal": LogNormal,
    "example-A.5": ExampleA5,
    "example-A.6": ExampleA6,
    "mixture-A.7": MixtureA7,
}


def named(spec: str | Law | Noise) -> Law | Noise:
    """Look up a name, with an optional parameter; case and punctuation are free. An object is returned as it is.

    >>> named("student-t(2.5)"), named("Example A.6 (8)")
    (StudentT(df=2.5), ExampleA6(d=8.0))
    """
    if isinstance(spec, Law | Noise):
        return spec
    return _look_up(spec if isinstance(spec, str) else repr(spec))


@lru_cache(maxsize=256)  # laws are immutable, and making one costs more than drawing a small matrix
def _look_up(spec: str) -> Law | Noise:
    match = re.fullmatch(r"(?P<name>[^()]+)(?:\((?P<parameter>.+)\))?\s*", spec)
    makers = {_letters(name): make for name, make in NAMES.items()}
    if not match or _letters(match["name"]) not in makers:
        raise ValueError(f"unknown law {spec!r}: use a law object or one of {', '.join(NAMES)}, as in 'student-t(2.5)'")
    make = makers[_letters(match["name"])]
    if match["parameter"] is None:
        return make()
    try:
        parameter = Fraction(match["parameter"])
        decimal = float(parameter)
    except (ValueError, ZeroDivisionError, OverflowError):
        raise ValueError(f"the parameter in {spec!r} must be one number") from None
    if make in (Gaussian, Rademacher):
        raise ValueError(f"{match['name']} takes no parameter")
    # A float stands for the decimal that it prints as, so a fraction such as 1/9 must stay one.
    return make(decimal if rational("the parameter", decimal) == parameter else parameter)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def as_noise(spec: str | Law | Noise) -> Noise:
    noise = named(spec)
    return ByEntry([noise]) if isinstance(noise, Law) else noise


def as_prior(spec: str | Law) -> Law:
    law = named(spec)
    if not isinstance(law, Law):
        raise ValueError(f"{spec!r} describes the noise of a whole matrix and cannot be a prior")
    return law
