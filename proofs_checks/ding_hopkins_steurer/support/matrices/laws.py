"""The named laws of noise, from their textbook densities and masses, to set beside the library's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import exp, inf, log, sqrt
from typing import Any

import numpy as np
from scipy.integrate import quad

from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, at_most, close, exhaustive, grid
from verify.harness.sampling import FALSE_ALARM
from verify.symbolic.priors import Prior

from .draws import pure_noise, upper_entries

INTEGRATION_ERROR = 1e-6  # far above what the quadrature leaves, even of a tail like t^(−1.1)
HIGHEST_MOMENT = 6  # the paper's hypotheses go up to the fifth, and symmetric laws have only even ones
SIDE, MATRICES = 40, 150  # 123,000 independent entries, which fix a distribution function to about 0.01
POINTS = (-1.7, -0.9, -0.45, -0.2, -0.05, 0.15, 0.7, 1.3, 2.6)  # none is an atom of a law below


@dataclass(frozen=True)
class Density:
    """A law on the numbers above `low`, whose density is a multiple of `weight`."""

    weight: Callable[[float], float]
    low: float = -inf
    tail_index: float = inf  # the moments from this order on are infinite

    def total(self, f: Callable[[float], float], up_to: float = inf) -> float:
        """The integral of f times the weight."""
        integral, _ = quad(lambda t: f(t) * self.weight(t), self.low, max(up_to, self.low))
        return float(integral)


@dataclass(frozen=True)
class Masses:
    """A law of finite support, whose probabilities are multiples of `weights`."""

    weights: Mapping[float, float]
    tail_index: float = inf

    def total(self, f: Callable[[float], float], up_to: float = inf) -> float:
        """The sum of f times the weights."""
        return sum(f(t) * weight for t, weight in self.weights.items() if t <= up_to)


Definition = Density | Masses


def gaussian(t: float) -> float:
    """exp(−t² / 2)."""
    return exp(-(t**2) / 2)


def student_t(t: float, *, df: float) -> float:
    """(1 + t²/df)^(−(df + 1)/2)."""
    return (1 + t**2 / df) ** (-(df + 1) / 2)


def pareto(t: float, *, alpha: float) -> float:
    """t^(−α − 1), from 1 on."""
    return t ** (-alpha - 1)


def log_normal(t: float, *, sigma: float) -> float:
    """exp(−(log t)² / (2σ²)) / t, from 0 on."""
    return exp(-(log(t) ** 2) / (2 * sigma**2)) / t


# Each name with its default parameter, and with others.
DEFINITIONS: dict[str, Definition] = {
    "gaussian": Density(gaussian),
    "rademacher": Masses({-1: 1, 1: 1}),
    "sparse": Masses({-1: 1, 0: 18, 1: 1}),
    "sparse(3/5)": Masses({-1: 3, 0: 4, 1: 3}),
    "student-t": Density(partial(student_t, df=3), tail_index=3),
    "student-t(7.5)": Density(partial(student_t, df=7.5), tail_index=7.5),
    "pareto": Density(partial(pareto, alpha=2.5), low=1, tail_index=2.5),
    "pareto(2.1)": Density(partial(pareto, alpha=2.1), low=1, tail_index=2.1),
    "pareto(7.5)": Density(partial(pareto, alpha=7.5), low=1, tail_index=7.5),
    "log-normal": Density(partial(log_normal, sigma=1), low=0),
    "log-normal(0.4)": Density(partial(log_normal, sigma=0.4), low=0),
}


def mean_of(law: Definition, f: Callable[[float], float]) -> float:
    """E f(X)."""
    return law.total(f) / law.total(lambda t: 1)


def mean_and_deviation(law: Definition) -> tuple[float, float]:
    """E X and √Var X, by which the law is brought to mean 0 and variance 1."""
    mean = mean_of(law, lambda t: t)
    return mean, sqrt(mean_of(law, lambda t: (t - mean) ** 2))


def standard_moment(law: Definition, k: int) -> float:
    """E Wᵏ, for W = (X − E X) / √Var X."""
    mean, deviation = mean_and_deviation(law)
    return mean_of(law, lambda t: ((t - mean) / deviation) ** k)


def standard_chances(law: Definition) -> Array:
    """P(W ≤ t) at each of the points, for W = (X − E X) / √Var X."""
    mean, deviation = mean_and_deviation(law)
    below = [law.total(lambda t: 1, up_to=mean + deviation * point) for point in POINTS]
    return np.array(below) / law.total(lambda t: 1)


def finite_moments() -> Iterator[dict[str, Any]]:
    """Each law, with each order at which its moment is finite."""
    cases = grid(noise=DEFINITIONS, k=range(1, HIGHEST_MOMENT + 1))
    return (dict(case) for case in cases if case["k"] < DEFINITIONS[case["noise"]].tail_index)


def has_declared_moment(noise: str, k: int) -> Comparison:
    """E Wᵏ, as the exact calculations take it, is the integral or the sum."""
    declared = float(Prior.of(noise).moment(k))
    return close(declared, standard_moment(DEFINITIONS[noise], k), INTEGRATION_ERROR, scale=1)


def drawn_entries(noise: str, rng: np.random.Generator) -> Array:
    """The independent entries of some draws of W."""
    return upper_entries(pure_noise(SIDE, noise, rng, size=MATRICES)).ravel()


def follows_its_law(noise: str, *, entries: Mapping[str, Array]) -> Comparison:
    """The share of the entries below each point is within √(log(2/α) / (2N)) of the chance.

    By the inequality of Dvoretzky, Kiefer and Wolfowitz, N entries of the right law fail with probability at most α.
    """
    drawn = entries[noise]
    shares = np.array([np.mean(drawn <= point) for point in POINTS])
    distance = abs(shares - standard_chances(DEFINITIONS[noise])).max()
    alpha = FALSE_ALARM / len(entries)
    return at_most(float(distance), sqrt(log(2 / alpha) / (2 * len(drawn))))


def follow_their_laws(title: str, entries: Mapping[str, Array]) -> Evidence:
    """The entries that are given for each name follow its law."""
    found = exhaustive(
        title, grid(noise=entries), partial(follows_its_law, entries=entries), kind="monte-carlo"
    ).with_sides("the distance from the law", "the bound")
    return replace(found, cases=sum(map(len, entries.values())), false_alarm=FALSE_ALARM)
