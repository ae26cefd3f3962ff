"""The mean of non-backtracking walks, given the spike."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from typing import Any

import estimators as est
import verify
from verify.harness import Comparison, Note, claim, control, equal, exhaustive, grid, symbolic

from .source import SOURCE
from .support.enumeration import entry_moment, traversed, walks
from .support.exact import lam, m, mean, n, product_of_ends

STRENGTH = Fraction(1, 2)  # λ, where the walks are listed


@cache
def skewed(j: int) -> Fraction:
    """The moments of a noise that is 2 with chance 1/5, and otherwise −1/2."""
    return Fraction(1, 5) * 2**j + Fraction(4, 5) * Fraction(-1, 2) ** j


@cache
def entry(sign: int, power: int) -> Any:
    """E[Y^power] for an entry whose spike has this sign."""
    return entry_moment(power, sign * STRENGTH, skewed)


def mean_given(x: tuple[int, ...], length: int, k: int) -> Any:
    """E[P | x] for the ends 0 and 1, walk by walk."""
    every_walk = walks(length, k, named=len(x), most=len(x))
    return sum(prod(entry(x[a] * x[b], j) for (a, b), j in traversed(walk).items()) for walk in every_walk)


def is_unbiased(length: int, k: int, size: int) -> Iterator[Comparison]:
    """For every spike of signs, E[P | x] is x_i x_j times the symbolic layer's E[P x_i x_j]."""
    model = est.Spiked(STRENGTH, noise=skewed)
    scale = verify.mean(est.nonbacktracking_walk(length, k), n=size, model=model, target=product_of_ends)
    for others in product((1, -1), repeat=size - 1):  # −x gives the same Y
        x = (1, *others)
        yield equal(mean_given(x, length, k), scale * x[0] * x[1])


@claim("walk-bias", title="When the walks are unbiased", source=SOURCE, depends=["walk-multiplicity"])
def walk_bias() -> Iterator[object]:
    r"""For $k \ge 2$ and $\ell \le 2(k+1)$, $E[P \mid x] = c \, x_i x_j$, with one constant $c$ for every spike of
    signs and every noise. One step further, skewed noise biases $P$: at $k = 2$ and $\ell = 7$ its mean on pure noise
    is $(n-2) m_3$."""
    within = [*grid(length=range(2, 7), k=[2], size=[4, 5]), *grid(length=range(5, 9), k=[3], size=[5])]
    yield exhaustive("Unbiased up to length 2(k + 1)", within, is_unbiased)
    yield control(exhaustive("At length 7, for k = 2", grid(length=[7], k=[2], size=[4]), is_unbiased))
    yield control(exhaustive("At length 9, for k = 3", grid(length=[9], k=[3], size=[5]), is_unbiased))
    on_pure_noise = verify.mean(est.nonbacktracking_walk(7), n=n, model=est.Spiked(0, noise=m))
    yield symbolic("The bias at length 7", on_pure_noise, (n - 2) * m(3))
    excess = mean(est.nonbacktracking_walk(4)) - mean(est.walk(4))
    revisits = (n - 2) * (2 * n - 5) * lam**4
    yield symbolic("At length 4, c exceeds that of self-avoiding walks", excess, revisits + (n - 2) * lam**2)
    yield control(symbolic("By λ⁴ for each further walk", excess, revisits))
    yield Note(r"""Up to that length no edge is taken three times. An edge taken once has mean $\lambda x_a x_b$, and
        one taken twice has mean $1 + \lambda^2$. The signs along a walk multiply to $x_i x_j$, so $c$ is the sum over
        the walks of $\lambda^{\text{once}} (1 + \lambda^2)^{\text{twice}}$.""")
