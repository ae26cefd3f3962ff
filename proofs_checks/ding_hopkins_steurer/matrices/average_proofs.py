"""Proofs about averages over distinct coordinates, for every n and spike: Lemmas 2.2, 2.3 and 2.5.

Each average is of a product with one factor for each drawn vertex. Draw the vertices not uniformly, but each with a
chance in proportion to its factor. The average is then the mean of a `weight`, in which each factor is replaced by its
mean over the vertices that were left. So a bound on the weight of every run is a bound on the average. (Where all
the factors that are left are 0, so is the weight, and any vertex may be drawn.)

The squares add up to n, which bounds the mean of those that are left. That is proved first. The processes then take
any mean within those bounds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import permutations
from typing import Any

import sympy

from verify import Process, Step, prove
from verify.harness import Comparison, equal, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from ..support.matrices.spikes import largest_square, moment_table, segment_mean, uneven

Formula = Callable[..., Any]

# Before a draw at most T vertices are gone: those of V, and those drawn. No square is above B = ‖x‖∞².
n, most, largest = sympy.symbols("n T B", positive=True)
lam, lam_squared = sympy.symbols("lambda lambda^2", positive=True)
low, high = sympy.symbols("low high", positive=True)  # 1 − T B / n and n / (n − T)
t1, t2, h, ell, is_fourth = sympy.symbols("t_1 t_2 h ell is_fourth", integer=True, nonnegative=True)
square, first_square, last = sympy.symbols("square first_square last", nonnegative=True)
mean_left, sum_left, gone = sympy.symbols("mean_left sum_left gone", nonnegative=True)
weight, first, used = sympy.symbols("weight first used", real=True)

TESTED_SPIKE = uneven(4)
TESTED_LAM = Fraction(2, 7)
REWEIGHTING = """the average is the mean of the process's weight when each vertex is drawn in proportion to its factor
    (x² for a fourth power), and the certified bounds on the squares that are left give the conditions of its steps.
    Both are tested on every choice of up to three vertices from a spike of four"""


@cache
def left_is_at_most() -> list[Proof]:
    """If the vertices that are gone hold `used` of the n, the mean square of the others is at most n / (n − T)."""
    return [prove((n - used) / (n - gone) <= n / (n - most), where=[used >= 0, gone <= most, most < n])]


@cache
def left_is_at_least() -> list[Proof]:
    """Their sum of squares is at least n (1 − T B / n), and their mean square is at least that sum over n."""
    return [
        prove(n - used >= n * (1 - most * largest / n), where=[used <= gone * largest, gone <= most]),
        prove(sum_left / (n - gone) >= sum_left / n, where=gone < n),
    ]


@cache
def bernoulli(lower: Formula) -> Proof:
    """low^t is at least Lemma 2.2's lower bound, where T = |V| + t and low = 1 − T B / n."""
    return prove(low**t1 >= lower(n=n, V=most - t1, t=t1, largest=(1 - low) * n / most))


def most_gone() -> Any:
    """T, in terms of high = n / (n − T)."""
    return n - n / high


@dataclass(frozen=True)
class Draw:
    """One draw from the tested spike: the squares drawn before it, its own, and all that were left to choose from."""

    before: list[Fraction]
    square: Fraction
    left: list[Fraction]

    @property
    def mean(self) -> Fraction:
        """The mean of the squares that were left."""
        return sum(self.left) / Fraction(len(self.left))

    def chance(self, constant: Any, slope: Any) -> Fraction:
        """Its chance, in proportion to the factor constant + slope · square."""
        return (constant + slope * self.square) / sum(constant + slope * other for other in self.left)


def every_choice(outside: int, count: int) -> Iterator[list[Draw]]:
    """Each sequence of draws of distinct vertices from the tested spike, outside its first few."""
    squares = [value**2 for value in TESTED_SPIKE[outside:]]
    for order in {chosen[:count]: chosen for chosen in permutations(squares)}.values():
        yield [Draw(list(order[:t]), order[t], list(order[t:])) for t in range(count)]


def tested_parameters(process: Process, T: int) -> dict[Any, Any]:
    """The process's parameters for the tested spike, if at most T vertices are gone before a draw."""
    size, B = len(TESTED_SPIKE), largest_square(TESTED_SPIKE)
    bounds = {high: Fraction(size, size - T), low: 1 - T * B / size}
    values = bounds | {n: size, largest: B, lam: TESTED_LAM, lam_squared: TESTED_LAM**2}
    return {symbol: value for symbol, value in values.items() if symbol in process.parameters}


@cache
def distinct_draws() -> Process:
    """Lemma 2.2. Each draw brings the mean of the squares that are left, and a fourth power also its own square."""
    weighted = weight * mean_left
    steps = [
        Step({t1: t1 + 1, weight: weighted}, when=[mean_left <= high, is_fourth <= 0]),
        Step({t2: t2 + 1, weight: weighted * square}, when=[mean_left <= high, square <= largest]),
    ]
    return Process({t1: 0, t2: 0, weight: 1}, steps, parameters=[high, largest])


@cache
def draws_of_squares() -> Process:
    """The same with squares alone, and the lower bound on their mean."""
    update = distinct_draws().steps[0].update
    return Process({t1: 0, weight: 1}, [Step(update, when=mean_left >= low)], parameters=[low])


@cache
def s_is_at_most(upper: Formula) -> Proof:
    """S is at most the upper bound, with T in place of |V|."""
    return distinct_draws().prove(weight <= upper(n=n, V=most_gone(), t1=t1, t2=t2, largest=largest))


def s_is_bounded(upper: Formula, lower: Formula) -> Iterator[object]:
    """That bound holds, and with squares alone, S is at least low^t, and so at least the lower bound."""
    yield s_is_at_most(upper)
    yield bernoulli(lower)
    yield draws_of_squares().prove(weight >= low**t1)
    yield left_is_at_most(), left_is_at_least()


def s_is_the_mean_weight(outside: int, squares: int, fourths: int) -> Comparison:
    """Every choice of vertices is a run, and the mean weight is S."""
    count = squares + fourths
    parameters = tested_parameters(distinct_draws(), T=outside + count - 1)
    kinds = [0] * squares + [1] * fourths
    total = 0
    for draws in every_choice(outside, count):
        choices = [{mean_left: d.mean, square: d.square, is_fourth: kind} for d, kind in zip(draws, kinds, strict=True)]
        end = distinct_draws().run(choices, parameters)
        total += sympy.prod(draw.chance(0, 1) for draw in draws) * end[weight]
    return equal(total, moment_table(TESTED_SPIKE[outside:], count)[squares, fourths])


def squares_give_the_mean_weight(outside: int, count: int) -> Comparison:
    """The same for the process of the lower bound."""
    parameters = tested_parameters(draws_of_squares(), T=outside + count - 1)
    total = 0
    for draws in every_choice(outside, count):
        end = draws_of_squares().run([{mean_left: draw.mean} for draw in draws], parameters)
        total += sympy.prod(draw.chance(0, 1) for draw in draws) * end[weight]
    return equal(total, moment_table(TESTED_SPIKE[outside:], count)[count, 0])


def proof_of_lemma_2_2(upper: Formula, lower: Formula, *, wrong_lower: Formula) -> Iterator[object]:
    """Lemma 2.2, by induction over the draws."""
    yield proof(
        "With T = |V| + t: S ≤ (n/(n − T))^t ‖x‖∞^(2t₂), and S ≥ 1 − t T ‖x‖∞²/n if t₂ = 0",
        partial(s_is_bounded, upper, lower),
        scope=f"""for all n, V, t₁ and t₂ and every spike, with T ‖x‖∞² < n, which the hypotheses give for large n.
            Trusted: {REWEIGHTING}.""",
        covers="whole",
        wrong=partial(s_is_bounded, upper, wrong_lower),
        variant="With half the deficit",
    )
    cases = [*grid(outside=[0, 1], squares=[0, 1], fourths=[1, 2]), {"outside": 1, "squares": 2, "fourths": 0}]
    yield exhaustive("S is the mean weight of the proof's process", cases, s_is_the_mean_weight)
    cases = [{"outside": 0, "count": 2}, {"outside": 1, "count": 2}]
    yield exhaustive("And of its process for the lower bound", cases, squares_give_the_mean_weight)


def growing_walk(*conditions: Any) -> Process:
    """Lemma 2.3. By equation (1), the mean sums λ^ℓ ∏ x_v² over all sequences of ℓ + 1 distinct vertices.

    The first vertex brings the sum n of all squares. Each further one brings λ, and the sum of those that are left.
    """
    step = Step({ell: ell + 1, weight: weight * lam * sum_left}, when=conditions)
    return Process({ell: 0, weight: n}, [step], parameters=[n, lam, low])


def mean_is_bounded(formula: Formula) -> Iterator[object]:
    """The mean is at most the formula, and at least low^ℓ ≥ 1 − ℓ (1 − low) times it, where T = ℓ."""
    stated = formula(n, lam, ell)
    yield growing_walk(sum_left <= n).prove(weight <= stated)
    yield growing_walk(sum_left >= low * n).prove(weight >= low**ell * stated)
    yield prove(low**ell >= 1 - ell * (1 - low))
    yield left_is_at_least()


def mean_is_the_mean_weight(length: int, *, exact: Formula) -> Comparison:
    """Every walk is a run that meets both conditions, and the mean weight is E⟨P, x x′⟩."""
    walk = growing_walk(sum_left <= n, sum_left >= low * n)
    parameters = tested_parameters(walk, T=length)
    total = 0
    for draws in every_choice(0, length + 1):
        end = walk.run([{sum_left: sum(draw.left)} for draw in draws[1:]], parameters)
        total += sympy.prod(draw.chance(0, 1) for draw in draws) * end[weight]
    return equal(total, exact(TESTED_SPIKE, TESTED_LAM, length))


def proof_of_lemma_2_3(formula: Formula, *, wrong: Formula, exact: Formula) -> Iterator[object]:
    """Lemma 2.3, by induction along the walk."""
    yield proof(
        "The mean over λ^ℓ n^(ℓ+1) lies between 1 − ℓ² ‖x‖∞²/n and 1",
        partial(mean_is_bounded, formula),
        scope=f"""for all n, all lengths, all λ > 0 and every spike, with ℓ ‖x‖∞² < n, which the hypotheses give for
            large n. Trusted: equation (1), and that {REWEIGHTING}.""",
        covers="whole",
        wrong=partial(mean_is_bounded, wrong),
        variant="With λ^(ℓ+1)",
    )
    is_the_weight = partial(mean_is_the_mean_weight, exact=exact)
    yield exhaustive("The mean is the mean weight of the proof's process", grid(length=[1, 2]), is_the_weight)


@cache
def growing_segment() -> Process:
    """Lemma 2.5. A step from u has the mean factor 1 + λ² x_u² · (the mean of the squares that are left).

    The first vertex brings 1, or with a factor x² the mean of the squares. Either is at most `high`.
    """
    update = {h: h + 1, weight: weight * (1 + lam_squared * last * mean_left), last: square}
    step = Step(update, when=[mean_left <= high, square <= largest])
    where = [high >= 1, first <= high, first_square <= largest]
    parameters = [high, largest, lam_squared, first, first_square]
    return Process({h: 0, weight: first, last: first_square}, [step], parameters, where)


def segment_is_bounded(bound: Formula, both_ends: Formula) -> Iterator[object]:
    """With T in place of |V|, the weight is within the bound, and times the last square within that for both ends."""
    setting = {"n": n, "V": most_gone(), "h": h, "lam_squared": lam_squared, "largest": largest}
    bounded = weight <= bound(**setting)
    relations = [bounded, weight * last <= both_ends(**setting)]
    yield growing_segment().prove(relations, invariant=[bounded, last <= largest])
    yield left_is_at_most()


def segment_is_the_mean_weight(outside: int, steps: int, at_first: int) -> Iterator[Comparison]:
    """Every segment is a run. The mean weight is the average with x^(2 at_first) at one end, whichever it is.

    Times the last square, it is the average with x² at the other end too.
    """
    parameters = tested_parameters(growing_segment(), T=outside + steps)
    total = with_last = 0
    for start, *draws in every_choice(outside, steps + 1):
        begun = parameters | {first: start.mean if at_first else 1, first_square: start.square}
        end = growing_segment().run([{mean_left: draw.mean, square: draw.square} for draw in draws], begun)
        chance = start.chance(0, 1) if at_first else start.chance(1, 0)
        chance *= sympy.prod(draw.chance(1, TESTED_LAM**2 * draw.before[-1]) for draw in draws)
        total += chance * end[weight]
        with_last += chance * end[weight] * end[last]
    average = partial(segment_mean, TESTED_SPIKE[outside:], TESTED_LAM**2, steps)
    yield equal(total, average(ends=(at_first, 0)))
    yield equal(total, average(ends=(0, at_first)))
    yield equal(with_last, average(ends=(at_first, 1)))


def proof_of_lemma_2_5(bound: Formula, both_ends: Formula, *, wrong: Formula) -> Iterator[object]:
    """Lemma 2.5, by induction along the segment."""
    yield proof(
        "The four bounds, with the constant (n/(n − |V| − h))^(h+1)",
        partial(segment_is_bounded, bound, both_ends),
        scope=f"""for all n, V and h with |V| + h < n, without which there is no such walk, and for all λ > 0 and every
            spike. Trusted: a segment may be read from either end; {REWEIGHTING}.""",
        covers="whole",
        wrong=partial(segment_is_bounded, wrong, both_ends),
        variant="With the exponent h − 1",
    )
    cases = grid(outside=[0, 1], steps=[1, 2], at_first=[0, 1])
    yield exhaustive("Each average is the mean weight of the proof's process", cases, segment_is_the_mean_weight)
