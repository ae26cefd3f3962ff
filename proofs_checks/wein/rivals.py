"""The methods that came before the hierarchy, and the strength from which each succeeds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import comb, exp, inf

import mpmath
import numpy as np

from estimators.core.inputs import integer
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Note,
    Panel,
    Series,
    Untested,
    at_most,
    close,
    control,
    exhaustive,
    grid,
    mean_above,
)
from verify.kikuchi.low_degree import krawtchouk
from verify.trials import Estimator, method

from .support.evolution import (
    refuse_a_small_side,
    state_evolution_exactly,
    state_evolution_on_matrices,
    state_evolution_on_tensors,
)
from .support.figures import phase_diagram
from .support.local import methods_follow_their_definitions
from .support.runs import ASYMMETRIC, SIGNS, SUCCESS, Noise, Runs, measured_threshold
from .support.setting import FAILURE, QUARTER, exponent_tends_to, slide
from .support.thresholds import (
    MLE_FAILURE,
    Threshold,
    amp_threshold,
    exponent_of,
    kikuchi_threshold,
    mle_threshold,
    odd_threshold,
    spectral_exponent,
)


def mle_exponent(order: int) -> Fraction:
    """(1 − p) / 2."""
    return Fraction(1 - order, 2)


def local_exponent(order: int) -> Fraction:
    """−1/2, at every order."""
    return Fraction(-1, 2)


def unfolding_threshold(n: int, order: int) -> mpmath.mpf:
    """The threshold of the Kikuchi method at its lowest level, l = ⌊p/2⌋."""
    if order % 2 == 1:
        return odd_threshold(n, order)
    return kikuchi_threshold(n, order, level=order // 2)


@dataclass(frozen=True)
class Rival:
    """A method, the exponent that the slides give it, and an exact threshold that should have that exponent.

    At order 3 it should fail at λ = below · n^exponent and succeed at λ = above · n^exponent.
    """

    name: str
    estimator: Estimator
    exponent: Callable[[int], Fraction]
    threshold: Threshold
    below: float
    above: float
    repeats: int = 1  # multiplies the trials, where success sets in slowly
    other_noises: Sequence[Noise] = (SIGNS, ASYMMETRIC)
    largest_n: float = inf

    def sizes(self, n: Sequence[int]) -> list[int]:
        """Those of the sizes at which it can be run, in increasing order."""
        return sorted(size for size in n if size <= self.largest_n)


ORDER = 3  # of the sampled runs: the least at which the three thresholds differ
FOLLOWED_ORDERS = (3, 4, 6)
# The slides give no constants. These lie as near to the measured thresholds as the trials can resolve.
RIVALS = [
    Rival(
        "maximum likelihood",
        method("mle"),
        exponent=mle_exponent,
        threshold=mle_threshold,
        below=1.9,
        above=4,
        repeats=2,
        largest_n=24,  # it lists 2^n vectors
    ),
    Rival(
        "unfolding",
        method("unfolding"),
        exponent=spectral_exponent,
        threshold=unfolding_threshold,
        below=0.75,
        above=2.5,
        other_noises=(SIGNS,),  # it does not average asymmetric entries, so their constant is another
    ),
    Rival(
        "power iteration",
        method("power", restarts=1, steps=10),
        exponent=local_exponent,
        threshold=amp_threshold,  # from a random start, its first step is AMP's
        below=0.6,
        above=1.8,
        repeats=5,
    ),
]
UNION_CASES = list(grid(n=[44, 1000], order=[2, 3, 5]))
UNFOLDING_CASES = list(grid(digits=[3], order=[4, 6]))

# A strength between the spectral threshold and the local one, at an n where the two have drawn apart.
BETWEEN_N = 48
BETWEEN_LAM = 2 * BETWEEN_N ** (-3 / 4)
BETWEEN_RATE = 0.7  # between the rates of success of unfolding and of descent there
BETWEEN_TRIALS = 80  # enough to tell both from it with confidence 99.9%
DESCENT = method("gradient", restarts=1, steps=30)


def refuse_sizes_beyond_a_rival(n: Sequence[int]) -> None:
    """Refuse sizes at none of which some rival can be run."""
    for rival in RIVALS:
        if not rival.sizes(n):
            raise ValueError(f"{rival.name} is run only up to n = {rival.largest_n}, so give one size that small")


def union_bound_holds(n: int, order: int) -> Iterator[Comparison]:
    """At the threshold 2^n exp(−λ² c / 2) is 0.1, and each v with |⟨v, x⟩| ≤ n/2 differs from x on c sets or more."""
    c = comb(n, order) * (1 - Fraction(1, 2**order) - Fraction(order * (order - 1), n)) / 2
    differing = [(comb(n, order) - krawtchouk(n, order, minus)) // 2 for minus in range(n // 4, 3 * n // 4 + 1)]
    yield at_most(c, min(differing))
    lam = float(mle_threshold(n, order))
    yield close(2**n * exp(-(lam**2) * c / 2), MLE_FAILURE)


def unfolding_is_the_lowest_level(digits: int, order: int) -> Comparison:
    """At the threshold, read off its exponent, 2 C(n, h) exp(−λ² C(n − h, h) / 8) is 0.2, for h = p/2."""
    n, h = 10**digits, order // 2
    lam = float(n ** exponent_of(digits, threshold=unfolding_threshold, order=order))
    return close(2 * comb(n, h) * exp(-(lam**2) * comb(n - h, h) / 8), FAILURE)


def threshold_has_its_exponent(rival: Rival) -> Iterator[Evidence]:
    """The rival's exact threshold is n^(exponent + o(1)), and not n^(1/4) to either side of that."""
    for p in FOLLOWED_ORDERS:
        followed = partial(exponent_of, threshold=rival.threshold, order=p)
        yield exponent_tends_to(f"The exponent of {rival.name} at p = {p}", followed, rival.exponent(p))
    followed = partial(exponent_of, threshold=rival.threshold, order=ORDER)
    for wrong in (rival.exponent(ORDER) - QUARTER, rival.exponent(ORDER) + QUARTER):
        yield control(exponent_tends_to(f"It is {wrong} at p = {ORDER}", followed, wrong))


def succeeds_above(rival: Rival, runs: Runs, power: Fraction, rng: np.random.Generator) -> Evidence:
    """The rival mostly succeeds at λ = above · n^power."""
    return runs.succeed(f"Success of {rival.name} at λ = {rival.above} n^({power})", rival.above * runs.n**power, rng)


def fails_below(rival: Rival, runs: Runs, power: Fraction, rng: np.random.Generator) -> Evidence:
    """The rival mostly fails at λ = below · n^power."""
    return runs.fail(f"Failure of {rival.name} at λ = {rival.below} n^({power})", rival.below * runs.n**power, rng)


def succeeds_only_above(rival: Rival, n: Sequence[int], *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The same constants bracket the threshold at each size; with an exponent that is off by 1/4 they do not."""
    sizes = rival.sizes(n)
    runs_at = partial(Runs, rival.estimator, order=ORDER, trials=rival.repeats * trials)
    power = rival.exponent(ORDER)
    for size in sizes:
        yield succeeds_above(rival, runs_at(size), power, rng)
        yield fails_below(rival, runs_at(size), power, rng)
    for noise in rival.other_noises:
        yield succeeds_above(rival, runs_at(sizes[0], noise=noise), power, rng)
    yield control(succeeds_above(rival, runs_at(sizes[-1]), power - QUARTER, rng))
    yield control(fails_below(rival, runs_at(sizes[-1]), power + QUARTER, rng))


def unfolding_beats_descent(rng: np.random.Generator) -> Iterator[Evidence]:
    """Between the two thresholds, unfolding succeeds and gradient descent does not."""
    unfolding = Runs(method("unfolding"), BETWEEN_N, ORDER, BETWEEN_TRIALS).overlaps(BETWEEN_LAM, rng)
    yield mean_above("Unfolding succeeds at n = 48, λ = 2 n^(−3/4)", unfolding > SUCCESS, BETWEEN_RATE)
    descent = Runs(DESCENT, BETWEEN_N, ORDER, BETWEEN_TRIALS).overlaps(BETWEEN_LAM, rng)
    yield control(
        mean_above(
            "So does gradient descent, at n = 48", descent > SUCCESS, BETWEEN_RATE, called="the rate of recovery"
        )
    )


def measured_curves(rival: Rival, n: Sequence[int], *, instances: int, rng: np.random.Generator) -> list[Series]:
    """The measured thresholds, from half of the least size on, and the line with the slides' slope through the last."""
    sizes = rival.sizes([min(n) // 2, *n])
    slope = rival.exponent(ORDER)
    measured = [measured_threshold(rival.estimator, size, ORDER, trials=instances, rng=rng) for size in sizes]
    line = [measured[-1] * (size / sizes[-1]) ** slope for size in sizes]
    fitted = np.polyfit(np.log(sizes), np.log(measured), deg=1)[0]
    return [
        Series(f"fitted slope {fitted:.2f}".replace("-", "−"), sizes, measured, subject=rival.name),
        Series(f"predicted slope {slope}".replace("-", "−"), sizes, line, dashed=True, subject=rival.name),
    ]


def measured_exhibits(curves: Sequence[Series], instances: int) -> Iterator[Figure | Note | Untested]:
    """The figure of the measured thresholds, and how far it can be trusted."""
    yield Figure(
        "Measured thresholds beside the slides' slopes",
        f"""The median, over {instances} instances, of the λ at which the overlap reaches 1/2. Each dashed line has the
        slides' slope, and is put through the last point of its curve. Compare slopes, not heights: maximum likelihood
        ignores the entries with a repeated index here, and at small n it can need the strongest spike.""",
        [Panel("Gaussian noise, order 3", "n", "threshold λ", curves, log_x=True, log_y=True)],
    )
    yield Note(
        r"""At order 3 the three thresholds are a factor $n^{1/4}$ apart, which is 3 at $n = 81$. The constants of the
        sampled runs were fitted at such sizes, so the runs only agree with the exponents, and the exact sequences carry
        the claim. They show where particular analyses succeed or stall, and are no lower bound for all methods."""
    )
    yield Untested(
        what=r"The exponent $-1/2$ for gradient descent and Langevin dynamics, and $-p/4$ for sum of squares",
        because=r"""No exact threshold is followed for these three, and at sizes that can be run a constant weighs as
        much as $n^{1/4}$.""",
    )


@slide(
    "tensor-thresholds",
    title="The thresholds of the rival methods",
    location="“Algorithms for Tensor PCA”; the constants and state evolution are not printed",
    statement=r"""Maximum likelihood works for $\lambda \gtrsim n^{(1-p)/2}$, and spectral methods and sum of squares
    for $\lambda \gg n^{-p/4}$. Local methods (gradient descent, power iteration, Langevin dynamics, AMP) need
    $\lambda \gg n^{-1/2}$.""",
    hypotheses=r"Gaussian noise, $x \in \{\pm 1\}^n$, and a random start for the local methods.",
    finite_form=r"""The exponents of three exact thresholds are followed in $n$: a union bound for the estimate, the
    lowest level of the hierarchy for unfolding, and for AMP and power iteration the $\lambda$ at which a step of state
    evolution leaves a random start. State evolution is sampled at orders 2 and 3, and each local method is set against
    its definition. At order 3, success (an overlap above 1/2) of the estimate (up to $n = 24$), unfolding and power
    iteration is sampled on both sides of each threshold, with the same constants at each size.""",
    depends=["kikuchi-unfolding", "kikuchi-odd-order", "tensor-likelihood"],
    asymptotic=True,
    slow=True,
    full={
        "n": (16, 22, 32, 48, 80),
        "trials": 60,
        "amp_n": 180,
        "figure_n": 12,
        "figure_trials": 16,
        "figure_stride": 1,
    },
    most={"n": 100, "trials": 500, "amp_n": 250, "figure_n": 14, "figure_trials": 50, "figure_stride": 3},
)
def thresholds(
    rng: np.random.Generator,
    n: tuple[int, ...] = (16, 48),
    trials: int = 40,
    amp_n: int = 64,
    figure_n: int = 10,
    figure_trials: int = 3,
    figure_stride: int = 2,
) -> Iterator[object]:
    integer("figure_stride", figure_stride, minimum=1)
    refuse_a_small_side(amp_n)
    refuse_sizes_beyond_a_rival(n)
    yield exhaustive("The union bound for the estimate", UNION_CASES, union_bound_holds)
    yield exhaustive("The Chernoff bound for unfolding", UNFOLDING_CASES, unfolding_is_the_lowest_level)
    yield from state_evolution_exactly()
    for rival in RIVALS:
        yield from threshold_has_its_exponent(rival)

    yield from methods_follow_their_definitions(rng)
    yield from state_evolution_on_matrices(trials, rng)
    yield from state_evolution_on_tensors(amp_n, rng)

    curves = []
    instances = 2 * figure_trials + 1  # odd, so that the median is one of them
    for rival in RIVALS:
        yield from succeeds_only_above(rival, n, trials=trials, rng=rng)
        curves += measured_curves(rival, n, instances=instances, rng=rng)
    yield from unfolding_beats_descent(rng)
    yield from measured_exhibits(curves, instances)
    yield phase_diagram(figure_n, stride=figure_stride, trials=figure_trials, rng=rng)
