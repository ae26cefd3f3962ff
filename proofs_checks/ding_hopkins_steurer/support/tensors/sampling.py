"""Monte Carlo for the tensor families: samples from `estimators`, against exact moments from the symbolic layer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy

import estimators as est
import verify
from estimators.core.inputs import Array
from estimators.families import Family
from verify.harness import Evidence, sampled_mean

from .coloring_checks import rescaling, second_moment_of_average

PARETO = "pareto(2.1)"  # it has a variance, and no moment of order 2.1
LIGHT_NOISES = {"Gaussian noise": "gaussian", "±1 noise": "rademacher"}
STUDENT_NOISE = {"Student t(5) noise": "student-t(5)"}  # heavy, but with the fourth moment of a sampled variance
NOISES = {**LIGHT_NOISES, "Pareto(2.1) noise": PARETO}

HALF = 0.5  # a method counts as working if its mean overlap, or its rate of success, exceeds this

# The samples that are needed grow with the relative variance, so moments are sampled on few vertices, under a signal
# far above the threshold.
FEWEST_VERTICES = 5
SAMPLED_N = 6  # where a claim has no n of its own to sample at
_MEAN_LAM = Fraction(3, 2)  # away from 1, where the control's lost power of λ would change nothing
_STRONG_LAM = 4  # the terms of low degree in the noise dominate; for those, Bonami's inequality is tight

_BONAMI_VARIANCE = 3  # the square root of 9, the fourth moment of standardized Student t(5) noise
_BATCH_ENTRIES = 2**20  # 8 MB of tensors at a time


def wild_noise(n: int, *, entries: int) -> est.Law:
    """Noise that has all of its variance in about this many entries of a tensor of order 3."""
    return est.Sparse(min(Fraction(entries, n**3), Fraction(1)))


def sampling_size(family: Family) -> int:
    """The small n at which a family is sampled: enough vertices for a copy."""
    return max(family.vertices, FEWEST_VERTICES)


def sampled_signal(
    what: str, family: Family, *, n: int, rng: np.random.Generator, lam: Fraction = _MEAN_LAM
) -> Iterator[list[Evidence]]:
    """The mean of P, ⟨P, x⟩ or ⟨P, x x'⟩, under light and heavy tails. The control lacks one power of λ."""
    setting: Any = {"n": n, "lam": lam, "projected": family.roots > 0}
    exact = verify.mean(family, **setting)
    variance = verify.variance(family, **setting)
    for name, noise in NOISES.items():
        yield sampled_mean(
            f"{what}, sampled at n = {n} under {name}",
            partial(sample_polynomial, family=family, n=n, lam=lam, noise=noise, rng=rng),
            exact=exact,
            variance=variance,
            wrong=exact / lam,
            variant=f"One power of λ fewer, under {name}",
        )


def sampled_variance(
    what: str,
    family: Family,
    *,
    n: int,
    rng: np.random.Generator,
    projected: bool = False,
    wrong_factor: float = 2,
    noises: Mapping[str, str] = LIGHT_NOISES | STUDENT_NOISE,
) -> Iterator[list[Evidence]]:
    """The variance of an entry of P, or of its projection, under each law. The control is a multiple of it.

    A squared deviation has a variance only if the noise has a fourth moment. Here that is at most 9 and the third is 0,
    so by Bonami's inequality the fourth central moment of P is at most the squared variance under noise of variance 3.
    """
    lam = _STRONG_LAM
    setting: Any = {"n": n, "projected": projected}
    mean = float(verify.mean(family, lam=lam, **setting))
    exact = verify.variance(family, lam=lam, **setting)
    weaker_signal = lam / sympy.sqrt(_BONAMI_VARIANCE)
    under_louder_noise = _BONAMI_VARIANCE**family.degree * verify.variance(family, lam=weaker_signal, **setting)
    against_spike = _projection if projected else _first_entry

    def squared_deviation(T: Array, x: Array) -> Array:
        return (against_spike(est.evaluate(family, T), x) - mean) ** 2

    for name, noise in noises.items():
        yield sampled_mean(
            f"{what}, sampled at n = {n} under {name}",
            partial(_sample, statistic=squared_deviation, order=family.order, n=n, lam=lam, noise=noise, rng=rng),
            exact=exact,
            variance=under_louder_noise**2 - exact**2,
            wrong=wrong_factor * exact,
            variant=f"A variance {wrong_factor:g} times as large, under {name}",
        )


def sampled_color_coding(
    what: str, family: Family, *, n: int, rng: np.random.Generator, colorings: int, noises: Sequence[str]
) -> Iterator[list[Evidence]]:
    """The mean, over Y and uniform colorings, of the rescaled average of p_c.

    The samples are enough to tell that mean from the one without rescaling. The control lies as far above it, which is
    less than a factor 2.
    """
    lam = _STRONG_LAM
    mean = verify.mean(family, n=n, lam=lam)
    variance = second_moment_of_average(family, n=n, lam=lam, colorings=colorings) - mean**2
    wrong_factor = 2 - 1 / rescaling(family.vertices)

    def estimate(T: Array, x: Array) -> Array:
        return _first_entry(est.color_coding(family, T, colorings, rng, balanced=False).value, x)

    for noise in noises:
        yield sampled_mean(
            f"{what} of {colorings} colorings, sampled at n = {n} under {noise} noise",
            partial(_sample, statistic=estimate, order=family.order, n=n, lam=lam, noise=noise, rng=rng),
            exact=mean,
            variance=variance,
            wrong=wrong_factor * mean,
            variant=f"A rescaling {float(wrong_factor):.2f} times as large, under {noise} noise",
        )


def sample_polynomial(
    count: int,
    *,
    family: Family,
    n: int,
    lam: Any,
    noise: Any,
    rng: np.random.Generator,
    deviation: float = 1,
    symmetric: bool = False,
) -> Array:
    """Independent samples of P, ⟨P, x⟩ or ⟨P, x x'⟩. The data are multiplied by `deviation`, signal and all."""

    def projected(T: Array, x: Array) -> Array:
        return _projection(est.evaluate(family, deviation * T), x)

    order = family.order
    return _sample(count, statistic=projected, order=order, n=n, lam=lam, noise=noise, symmetric=symmetric, rng=rng)


def _projection(P: Array, x: Array) -> Array:
    """P, ⟨P, x⟩ or ⟨P, x x'⟩, for each member of a batch."""
    while P.ndim > 1:
        P = np.einsum("b...i,bi->b...", P, x)
    return P


def _first_entry(P: Array, x: Array) -> Array:
    """P, P₀ x₀ or P₀₁ x₀ x₁, for each member of a batch."""
    roots = range(P.ndim - 1)
    return P[:, *roots] * x[:, roots].prod(axis=1)


def _sample(
    count: int,
    *,
    statistic: Callable[[Array, Array], Array],
    order: int,
    n: int,
    lam: Any,
    noise: Any,
    rng: np.random.Generator,
    symmetric: bool = False,
) -> Array:
    """The statistic on `count` independent tensors and their spikes, which it receives in batches."""
    batch = max(_BATCH_ENTRIES // n**order, 1)
    found = []
    for done in range(0, count, batch):
        T, x = est.spiked_tensor(
            n, order, float(lam), noise, symmetric=symmetric, rng=rng, size=min(batch, count - done)
        )
        found.append(statistic(T, x))
    return np.concatenate(found)
