"""Probability laws with mean exactly 0 and variance exactly 1, for noise entries and for priors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import expm1, prod, sqrt
from typing import Any

import numpy as np

from ..core.inputs import Array, Rng, generator, rational, real

Shape = int | tuple[int, ...]
_MOST_SIGMA = 20  # exp(sigma^2) overflows from sigma = 26.7 on
MASS_TOLERANCE = 1e-12  # probabilities that were computed as floats sum to 1 only up to rounding


class Law(ABC):
    """The law of one entry, with mean 0 and variance 1: the base class of every such law.

    Examples
    --------
    >>> isinstance(Gaussian(), Law), Gaussian().sample((2, 3), rng=0).shape
    (True, (2, 3))
    """

    def sample(self, shape: Shape, rng: Rng = None) -> Array:
        """Draw independent values.

        Parameters
        ----------
        shape : int or tuple of int
            The shape of the result.
        rng : int or Generator, optional
            The source of randomness; fresh entropy by default.

        Returns
        -------
        array
            The values, as floats.

        Examples
        --------
        >>> abs(Rademacher().sample(3, rng=0)).tolist()
        [1.0, 1.0, 1.0]
        """

        return self._sample(shape, generator(rng))

    @abstractmethod
    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array: ...


@dataclass(frozen=True)
class Gaussian(Law):
    """The standard normal law.

    Examples
    --------
    >>> Gaussian().sample(5, rng=0).shape, Gaussian().moment(4)
    ((5,), 3)
    """

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.standard_normal(shape)

    @staticmethod
    def moment(k: int) -> int:
        """E[X^k]: (k - 1)!! for even k."""
        return 0 if k % 2 else prod(range(k - 1, 0, -2))


@dataclass(frozen=True)
class StudentT(Law):
    """Student's t, rescaled to variance 1.

    Parameters
    ----------
    df : float, default 3
        The degrees of freedom, above 2. Moments of order `df` and above are infinite.

    Examples
    --------
    >>> round(float(StudentT(10).sample(100_000, rng=0).var()), 1)
    1.0
    """

    df: float = 3.0

    def __post_init__(self) -> None:
        real("df (for a finite variance)", self.df, above=2)

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.standard_t(float(self.df), shape) * sqrt((self.df - 2) / self.df)


@dataclass(frozen=True)
class Pareto(Law):
    """P(X > t) = t^-alpha for t >= 1, centered and rescaled: heavy on one side only.

    Parameters
    ----------
    alpha : float, default 2.5
        The exponent of the tail, above 2. Moments of order `alpha` and above are infinite.

    Examples
    --------
    >>> values = Pareto(2.5).sample(10_000, rng=0)
    >>> bool(values.min() > -0.5), bool(values.max() > 10)
    (True, True)
    """

    alpha: float = 2.5

    def __post_init__(self) -> None:
        real("alpha (for a finite variance)", self.alpha, above=2)

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        a = float(self.alpha)
        return (rng.pareto(a, shape) * (a - 1) - 1) * sqrt((a - 2) / a)  # numpy draws X - 1


@dataclass(frozen=True)
class LogNormal(Law):
    """exp(sigma Z) for a standard normal Z, centered and rescaled.

    Parameters
    ----------
    sigma : float, default 1
        Above 0 and at most 20. The larger it is, the heavier the upper tail.

    Examples
    --------
    >>> round(float(LogNormal(0.5).sample(100_000, rng=0).var()), 1)
    1.0
    """

    sigma: float = 1.0

    def __post_init__(self) -> None:
        if real("sigma", self.sigma, above=0) > _MOST_SIGMA:
            raise ValueError(f"sigma must be at most {_MOST_SIGMA}, or the variance overflows; got {self.sigma}")

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        s = float(self.sigma)
        return np.expm1(s * rng.standard_normal(shape) - s * s / 2) / sqrt(expm1(s * s))


@dataclass(frozen=True, init=False)
class FiniteLaw(Law):
    """A law of finite support, centered and rescaled exactly.

    Parameters
    ----------
    values : iterable of numbers
        The support before centering and rescaling. A float is read as the decimal that it prints as.
    probabilities : iterable of numbers, optional
        One for each value, with sum 1. They are equal by default.

    Attributes
    ----------
    atoms : tuple of Fraction
        The values of positive probability, centered.
    probabilities : tuple of Fraction
        One for each atom.
    scale_squared : Fraction
        One over the variance of the atoms.
    values : array
        What is drawn: `atoms` times sqrt(`scale_squared`).

    Examples
    --------
    >>> law = FiniteLaw([0, 1], [0.9, 0.1])
    >>> law.values.round(4).tolist(), law.scale_squared
    ([-0.3333, 3.0], Fraction(100, 9))
    """

    atoms: tuple[Fraction, ...]
    probabilities: tuple[Fraction, ...]
    scale_squared: Fraction

    def __init__(self, values: Iterable[Any], probabilities: Iterable[Any] | None = None) -> None:
        atoms = [rational("a value", value) for value in values]
        if probabilities is None:
            masses = [Fraction(1, len(atoms)) for _ in atoms]
        else:
            masses = [rational("a probability", p) for p in probabilities]
        total = sum(masses, Fraction())
        if len(masses) != len(atoms) or any(p < 0 for p in masses) or abs(total - 1) > MASS_TOLERANCE:
            raise ValueError("a finite law needs one non-negative probability for each value, and they must sum to 1")
        support = [(a, p / total) for a, p in zip(atoms, masses, strict=True) if p]
        mean = sum(a * p for a, p in support)
        variance = sum((a - mean) ** 2 * p for a, p in support)
        if not variance:
            raise ValueError("a finite law needs two distinct values to have variance 1")
        object.__setattr__(self, "atoms", tuple(a - mean for a, _ in support))
        object.__setattr__(self, "probabilities", tuple(p for _, p in support))
        object.__setattr__(self, "scale_squared", Fraction(1) / variance)

    @property
    def values(self) -> Array:
        return np.array([sqrt(a * a * self.scale_squared) * (1 if a > 0 else -1) for a in self.atoms])

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        cuts = np.cumsum([float(p) for p in self.probabilities[:-1]])
        return self.values[np.searchsorted(cuts, rng.random(shape), side="right")]

    def __neg__(self) -> "FiniteLaw":
        return FiniteLaw([-a for a in self.atoms], self.probabilities)

    def __repr__(self) -> str:
        return f"FiniteLaw([{', '.join(map(str, self.atoms))}], [{', '.join(map(str, self.probabilities))}])"


class Rademacher(FiniteLaw):
    """+1 or -1, equally likely.

    Examples
    --------
    >>> Rademacher().values.tolist()
    [-1.0, 1.0]
    """

    def __init__(self) -> None:
        super().__init__([-1, 1])

    def __repr__(self) -> str:
        return "Rademacher()"


class Sparse(FiniteLaw):
    """+-1/sqrt(density) with probability `density`, and 0 otherwise.

    Parameters
    ----------
    density : number, default 0.1
        The chance of a nonzero value, in (0, 1].

    Examples
    --------
    >>> Sparse(0.25).values[[0, 2]].tolist(), Sparse(0.25).probabilities[1]
    ([-2.0, 2.0], Fraction(3, 4))
    """

    def __init__(self, density: Any = 0.1) -> None:
        rho = rational("density", density)
        if not 0 < rho <= 1:
            raise ValueError(f"density must lie in (0, 1], not {density}")
        super().__init__([-1, 0, 1], [rho / 2, 1 - rho, rho / 2])

    def __repr__(self) -> str:
        return f"Sparse({1 / self.scale_squared})"
