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


class Law(ABC):
    """The law of one entry."""

    def sample(self, shape: Shape, rng: Rng = None) -> Array:
        return self._sample(shape, generator(rng))

    @abstractmethod
    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array: ...


@dataclass(frozen=True)
class Gaussian(Law):
    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.standard_normal(shape)

    @staticmethod
    def moment(k: int) -> int:
        return 0 if k % 2 else prod(range(k - 1, 0, -2))


@dataclass(frozen=True)
class StudentT(Law):
    """Student's t with `df` > 2 degrees of freedom, rescaled. Moments of order `df` and above are infinite."""

    df: float = 3.0

    def __post_init__(self) -> None:
        real("df (for a finite variance)", self.df, above=2)

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.standard_t(float(self.df), shape) * sqrt((self.df - 2) / self.df)


@dataclass(frozen=True)
class Pareto(Law):
    """P(X > t) = t^-alpha for t >= 1 and `alpha` > 2, centered and rescaled: heavy on one side only."""

    alpha: float = 2.5

    def __post_init__(self) -> None:
        real("alpha (for a finite variance)", self.alpha, above=2)

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        a = float(self.alpha)
        return (rng.pareto(a, shape) * (a - 1) - 1) * sqrt((a - 2) / a)  # numpy draws X - 1


@dataclass(frozen=True)
class LogNormal(Law):
    """exp(sigma Z), centered and rescaled."""

    sigma: float = 1.0

    def __post_init__(self) -> None:
        if real("sigma", self.sigma, above=0) > 20:
            raise ValueError(f"sigma must be at most 20, or the variance overflows; got {self.sigma}")

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Array:
        s = float(self.sigma)
        return np.expm1(s * rng.standard_normal(shape) - s * s / 2) / sqrt(expm1(s * s))


@dataclass(frozen=True, init=False)
class FiniteLaw(Law):
    """Any finite support, centered and rescaled exactly: the values are `atoms` times sqrt(`scale_squared`).

    >>> law = FiniteLaw([0, 1], [0.9, 0.1])
    >>> law.values.round(4).tolist(), law.scale_squared
    ([-0.3333, 3.0], Fraction(100, 9))
    """

    atoms: tuple[Fraction, ...]
    probabilities: tuple[Fraction, ...]
    scale_squared: Fraction

    def __init__(self, values: Iterable[Any], probabilities: Iterable[Any] | None = None) -> None:
        atoms = [rational("a value", value) for value in values]
        masses = (
            [Fraction(1, len(atoms)) for _ in atoms]
            if probabilities is None
            else [rational("a probability", p) for p in probabilities]
        )
        total = sum(masses, Fraction())
        if len(masses) != len(atoms) or any(p < 0 for p in masses) or abs(total - 1) > 1e-12:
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
    """+1 or -1, equally likely."""

    def __init__(self) -> None:
        super().__init__([-1, 1])

    def __repr__(self) -> str:
        return "Rademacher()"


class Sparse(FiniteLaw):
    """+-1/sqrt(density) with probability `density`, and 0 otherwise."""

    def __init__(self, density: Any = 0.1) -> None:
        rho = rational("density", density)
        if not 0 < rho <= 1:
            raise ValueError(f"density must lie in (0, 1], not {density}")
        super().__init__([-1, 0, 1], [rho / 2, 1 - rho, rho / 2])

    def __repr__(self) -> str:
        return f"Sparse({1 / self.scale_squared})"
