"""Monte Carlo for the tensor families: samples from `estimators`, against exact moments from the symbolic layer."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

import estimators as est
import verify
from estimators.core.inputs import Array
from estimators.families import Family
from verify.harness import Evidence, Series, interval, sampled_mean

from .tensor_algorithms import colorful_chance

NOISES = {"Gaussian noise": "gaussian", "Pareto(2.1) noise": "pareto(2.1)"}
_ENTRIES = 2**20  # in one batch


def sampled_signal(
    what: str, family: Family, n: int, rng: np.random.Generator, lam: Fraction = Fraction(3, 2)
) -> Iterator[list[Evidence]]:
    """The mean of P, <P, x> or <P, x x'>, under light and heavy tails. The control lacks one power of lam."""
    options: Any = {"n": n, "lam": lam, "projected": family.roots > 0}
    exact, variance = verify.mean(family, **options), verify.variance(family, **options)
    for name, noise in NOISES.items():
        yield sampled_mean(
            f"{what}, sampled at n = {n} under {name}",
            _draws(family, n, lam, noise, rng, lambda T, x: _project(est.evaluate(family, T), x)),
            exact=exact,
            variance=variance,
            wrong=exact / lam,
            variant=f"One power of λ fewer, under {name}",
        )


def sampled_variance(
    what: str, family: Family, n: int, rng: np.random.Generator, *, projected: bool = False, wrong: float = 2
) -> list[Evidence]:
    """The variance of an entry of P, or of its projection, under Student t(5) noise; the control is `wrong` times it.

    A squared deviation has a variance only if the noise has a fourth moment. Here that is 9 and the third is 0, so
    by Bonami's inequality the fourth central moment of P is at most the squared variance under noise of variance 3.
    """
    lam = 4  # so that the terms of low degree in the noise dominate, for which that bound is tight
    options: Any = {"n": n, "projected": projected}
    mean, exact = verify.mean(family, lam=lam, **options), verify.variance(family, lam=lam, **options)
    louder = 3**family.degree * verify.variance(family, lam=lam / sympy.sqrt(3), **options)

    def deviation(T: Array, x: Array) -> Array:
        P, at = est.evaluate(family, T), range(family.roots)
        return ((_project(P, x) if projected else P[:, *at] * x[:, at].prod(axis=1)) - float(mean)) ** 2

    return sampled_mean(
        f"{what}, sampled at n = {n} under Student t(5) noise",
        _draws(family, n, lam, "student-t(5)", rng, deviation),
        exact=exact,
        variance=louder**2 - exact**2,
        wrong=wrong * exact,
        variant=f"A variance {wrong:g} times as large",
    )


def sampled_color_coding(
    family: Family, n: int, rng: np.random.Generator, *, colorings: int, noises: Sequence[str], lam: int = 4
) -> Iterator[list[Evidence]]:
    """The mean, over Y and uniform colorings, of the rescaled average of p_c. The control is not rescaled."""
    chance = colorful_chance(family.vertices)
    mean, plain = verify.mean(family, n=n, lam=lam), verify.second_moment(family, n=n, lam=lam)
    one = verify.second_moment(family, n=n, lam=lam, colored=True) / chance**2

    def estimate(T: Array, x: Array) -> Array:
        P, at = est.color_coding(family, T, colorings, rng, balanced=False).value, range(family.roots)
        return P[:, *at] * x[:, at].prod(axis=1)

    for noise in noises:
        yield sampled_mean(
            f"The average of {colorings} colorings, sampled at n = {n} under {noise} noise",
            _draws(family, n, lam, noise, rng, estimate),
            exact=mean,
            variance=plain - mean**2 + (one - plain) / colorings,
            wrong=mean * chance,
            variant=f"No rescaling, under {noise} noise",
        )


def values(family: Family, n: int, lam: Any, noise: Any, count: int, rng: np.random.Generator) -> Array:
    """Independent samples of P, <P, x> or <P, x x'>."""
    return _draws(family, n, lam, noise, rng, lambda T, x: _project(est.evaluate(family, T), x))(count)


def recoveries(
    methods: Sequence[dict[str, Any]], n: int, order: int, c: float, noise: Any, trials: int, rng: np.random.Generator
) -> Array:
    """A row of overlaps for each set of options of `recover`, on the same tensors, at lam = c n^(-order/4)."""
    draws = (est.spiked_tensor(n, order, c * n ** (-order / 4), noise, rng=rng) for _ in range(trials))
    return np.array([[est.overlap(est.recover(T, rng=rng, **options), x) for options in methods] for T, x in draws]).T


def rejections(n: int, order: int, c: float, noise: Any, trials: int, rng: np.random.Generator, **test: Any) -> Array:
    """Whether `detect`, told the variance, rejects at level 0.05, on each of some tensors at lam = c n^(-order/4)."""
    draws = (est.spiked_tensor(n, order, c * n ** (-order / 4), noise, rng=rng)[0] for _ in range(trials))
    return np.array([est.detect(T, variance=1, **test).p_value for T in draws]) <= 0.05


def wild(n: int, order: int, entries: int = 20) -> est.Law:
    """Noise with all of its variance in about this many entries."""
    return est.Sparse(min(Fraction(entries, n**order), Fraction(1)))


def curve(label: str, x: Sequence[Any], samples: Sequence[Array]) -> Series:
    """The mean of the samples at each x, with its 95% interval."""
    low, high = zip(*map(interval, samples), strict=True)
    return Series(label, x, [np.mean(some) for some in samples], low, high)


def _project(P: Array, x: Array) -> Array:
    while P.ndim > 1:
        P = np.einsum("b...i,bi->b...", P, x)
    return P


def _draws(
    family: Family, n: int, lam: Any, noise: Any, rng: np.random.Generator, statistic: Callable[[Array, Array], Array]
) -> Callable[[int], Array]:
    def draw(count: int) -> Array:
        most = max(_ENTRIES // n**family.order, 1)
        sizes = [min(most, count - done) for done in range(0, count, most)]
        tensors = (est.spiked_tensor(n, family.order, float(lam), noise, rng=rng, size=size) for size in sizes)
        return np.concatenate([statistic(T, x) for T, x in tensors])

    return draw
