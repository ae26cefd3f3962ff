"""The methods that came before the hierarchy, and the strength from which each succeeds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import inf

import mpmath
import numpy as np

from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Note,
    Panel,
    Series,
    close,
    control,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
)
from verify.trials import Ensemble, Estimator, method

from .support.evolution import refuse_a_small_side, state_evolution_on_matrices, state_evolution_on_tensors
from .support.figures import phase_diagram
from .support.runs import SUCCESS, measured_threshold, overlaps_of, spiked_model
from .support.setting import EXPONENT_TOLERANCE, MOSTLY, slide
from .support.thresholds import amp_threshold, kikuchi_threshold, mle_threshold, state_evolution

Threshold = Callable[[int, int], mpmath.mpf]  # (n, order) -> λ


@dataclass(frozen=True)
class Rival:
    """A method that, at order 3, should fail at λ = below · n^exponent and succeed at λ = above · n^exponent."""

    name: str
    estimator: Estimator
    exponent: float
    below: float
    above: float
    largest_n: float = inf

    def sizes(self, n: Sequence[int]) -> list[int]:
        """Those of the sizes at which it can be run."""
        return [size for size in n if size <= self.largest_n]


DIGITS = [4 * 2**k for k in range(8)]  # n = 10^digits, so large that logarithms no longer show in an exponent
FIXED_POINT_CASES = list(grid(n=[10, 1000, 10**6], order=[2, 3, 4, 5]))

ORDER = 3  # of the sampled runs: the least at which the three thresholds differ
# The exponents are the slides'. They give no constants: these lie well to each side of the measured thresholds.
RIVALS = [
    Rival("maximum likelihood", method("mle"), exponent=-1, below=0.5, above=7, largest_n=24),  # it lists 2^n vectors
    Rival("unfolding", method("unfolding"), exponent=-0.75, below=0.5, above=3),
    Rival("power iteration", method("power", restarts=1, steps=10), exponent=-0.5, below=0.15, above=6),
]

# A strength between the spectral threshold and the local one, at an n where the two have drawn apart.
BETWEEN = Ensemble(n=48, order=ORDER, snr=2, symmetric=True)
BETWEEN_RATE = 0.7  # between the rates of success of unfolding and of descent there
BETWEEN_TRIALS = 80  # enough to tell both from it with confidence 99.9%
DESCENT = method("gradient", restarts=1, steps=30)


def mle_exponent(order: int) -> Fraction:
    """(1 − p) / 2."""
    return Fraction(1 - order, 2)


def spectral_exponent(order: int) -> Fraction:
    """−p / 4."""
    return Fraction(-order, 4)


def local_exponent(order: int) -> Fraction:
    """−1/2, at every order."""
    return Fraction(-1, 2)


def unfolding_threshold(n: int, order: int) -> mpmath.mpf:
    """The threshold of the Kikuchi method at its lowest level, l = p/2."""
    return kikuchi_threshold(n, order, level=order // 2)


def exponent_at(digits: int, *, threshold: Threshold, order: int) -> mpmath.mpf:
    """log λ / log n, for the threshold λ at n = 10^digits."""
    return mpmath.log10(threshold(10**digits, order)) / digits


def has_exponent(title: str, threshold: Threshold, exponent: Callable[[int], Fraction], *, order: int) -> Evidence:
    """The threshold is n^(exponent + o(1))."""
    followed = partial(exponent_at, threshold=threshold, order=order)
    return limit(title, followed, DIGITS, to=exponent(order), within=EXPONENT_TOLERANCE, name="log₁₀ n")


def random_start_is_fixed(n: int, order: int) -> Comparison:
    """At AMP's threshold, a step of state evolution takes the overlap 1/n to itself."""
    lam = float(amp_threshold(n, order))
    return close(n * state_evolution(n, order, lam, overlap=1 / n, steps=1), 1)


def successes(estimator: Estimator, ensemble: Ensemble, *, trials: int, rng: np.random.Generator) -> Array:
    """Whether the overlap exceeds 1/2, in each trial."""
    return overlaps_of(estimator, ensemble, trials=trials, rng=rng) > SUCCESS


def succeeds_only_above(rival: Rival, n: Sequence[int], *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """At each size the rival mostly succeeds above its threshold, and mostly fails below."""
    sizes = rival.sizes(n)
    for size in sizes[1:] or sizes:  # the smallest size is only drawn, unless there is no other
        unit = size**rival.exponent
        weak = successes(rival.estimator, spiked_model(size, ORDER, lam=rival.below * unit), trials=trials, rng=rng)
        strong = successes(rival.estimator, spiked_model(size, ORDER, lam=rival.above * unit), trials=trials, rng=rng)
        title = f"Success of {rival.name} at n = {size}"
        yield mean_above(f"{title}, λ = {rival.above} n^({rival.exponent})", strong, MOSTLY)
        yield mean_below(f"{title}, λ = {rival.below} n^({rival.exponent})", weak, MOSTLY)


def measured_curves(rival: Rival, n: Sequence[int], *, instances: int, rng: np.random.Generator) -> list[Series]:
    """The rival's measured thresholds, and the line with the slides' slope through the last of them."""
    sizes = rival.sizes(n)
    if not sizes:
        return []
    measured = [measured_threshold(rival.estimator, size, ORDER, trials=instances, rng=rng) for size in sizes]
    line = [measured[-1] * (size / sizes[-1]) ** rival.exponent for size in sizes]
    return [Series(rival.name, sizes, measured), Series(f"slope {rival.exponent}", sizes, line, dashed=True)]


def measured_exhibits(curves: Sequence[Series], instances: int) -> Iterator[Figure | Note]:
    """The figure of the measured thresholds, and how far it can be trusted."""
    yield Figure(
        "Measured thresholds beside the slides' slopes",
        f"The median, over {instances} instances, of the λ at which the overlap reaches 1/2.",
        [Panel("Order 3", "n", "λ", curves, log_x=True, log_y=True)],
    )
    yield Note(
        r"""At order 3 the three thresholds are a factor $n^{1/4}$ apart, which is 3 at $n = 81$. Constants and
        logarithms are as large, so the sampled runs only suggest the exponents, and the exact sequences carry
        the claim. They show where particular analyses succeed or stall, and are no lower bound for all methods."""
    )


@slide(
    "tensor-thresholds",
    title="The thresholds of the rival methods",
    location="“Algorithms for Tensor PCA”",
    statement=r"""The maximum likelihood estimate succeeds from $\lambda \approx n^{(1-p)/2}$ on, spectral methods and
    sum of squares from $n^{-p/4}$, and local methods (gradient descent, power iteration, Langevin dynamics, AMP) only
    from $n^{-1/2}$.""",
    hypotheses=r"Gaussian noise, $x \in \{\pm 1\}^n$, and a random start for the local methods.",
    finite_form=r"""The exponents of three exact thresholds are followed in $n$: a union bound for the estimate, the
    Chernoff bound for unfolding, and for AMP the $\lambda$ at which its state evolution leaves a random start.
    State evolution is sampled at orders 2 and 3. At order 3, success (an overlap above 1/2) of the
    estimate, unfolding and power iteration is sampled on both sides of each threshold, with the same constants at each
    size. The thresholds of Langevin dynamics and sum of squares are only drawn, not tested.""",
    depends=["kikuchi-unfolding", "tensor-likelihood"],
    asymptotic=True,
    slow=True,
    full={"n": (8, 16, 22, 32, 48, 80), "trials": 60, "amp_n": 180, "figure_n": 12, "figure_trials": 16},
    most={"n": 100, "trials": 500, "amp_n": 250, "figure_n": 14, "figure_trials": 50},
)
def thresholds(
    rng: np.random.Generator,
    n: tuple[int, ...] = (8, 16, 32),
    trials: int = 40,
    amp_n: int = 64,
    figure_n: int = 10,
    figure_trials: int = 4,
) -> Iterator[object]:
    refuse_a_small_side(amp_n)
    for p in (3, 4):
        yield has_exponent(f"The estimate's exponent at p = {p}", mle_threshold, mle_exponent, order=p)
        yield has_exponent(f"AMP's exponent at p = {p}", amp_threshold, local_exponent, order=p)
    yield has_exponent("Unfolding's exponent at p = 4", unfolding_threshold, spectral_exponent, order=4)
    yield control(has_exponent("AMP has the spectral exponent", amp_threshold, spectral_exponent, order=4))

    title = "At AMP's threshold, a random start is a fixed point of state evolution"
    yield exhaustive(title, FIXED_POINT_CASES, random_start_is_fixed)
    yield from state_evolution_on_matrices(trials, rng)
    yield from state_evolution_on_tensors(amp_n, rng)

    curves = []
    instances = 2 * figure_trials + 1  # odd, so that the median is one of them
    for rival in RIVALS:
        yield from succeeds_only_above(rival, n, trials=trials, rng=rng)
        curves += measured_curves(rival, n, instances=instances, rng=rng)
    between = partial(successes, ensemble=BETWEEN, trials=BETWEEN_TRIALS, rng=rng)
    yield mean_above("Unfolding succeeds at n = 48, λ = 2 n^(−3/4)", between(method("unfolding")), BETWEEN_RATE)
    yield control(mean_above("So does gradient descent", between(DESCENT), BETWEEN_RATE))
    yield from measured_exhibits(curves, instances)
    yield phase_diagram(figure_n, trials=figure_trials, rng=rng)
