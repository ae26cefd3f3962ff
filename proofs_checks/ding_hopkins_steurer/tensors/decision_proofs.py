"""The errors of the test that thresholds a polynomial at half its planted mean (Theorem B.3).

Wherever the test errs, the bound is at least 1 with P's squared distance from its mean in place of the variance. The
bound is linear in the variance, so its mean over P is at least the chance of an error.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import permutations, product
from math import prod
from typing import Any, NamedTuple

import sympy

from verify import prove
from verify.proofs.outcome import Proof

from ..support.tensors.levels import Definition

Bound = Callable[[Any, Any], Any]  # of the variance and the planted mean

MEAN = sympy.Symbol("D", positive=True)
VALUE = sympy.Symbol("P", real=True)


class Error(NamedTuple):
    """The values of P at which the test errs, and the mean of P in that case."""

    when: Any
    center: Any


def false_alarm() -> Error:
    """With no spike, P is above the threshold."""
    return Error(when=VALUE > MEAN / 2, center=0)


def miss() -> Error:
    """With a spike, P is not above the threshold."""
    return Error(when=VALUE <= MEAN / 2, center=MEAN)


def at_one_value(bound: Bound, error: Error) -> Any:
    """The bound, with the squared distance of P from its mean for the variance."""
    return bound((VALUE - error.center) ** 2, MEAN)


def errors_are_within(bound: Bound) -> Iterator[Proof]:
    """At each value of P, the bound is at least the indicator of an error."""
    for error in (false_alarm(), miss()):
        yield prove(at_one_value(bound, error) >= 1, where=error.when)
        yield prove(sympy.Ge(at_one_value(bound, error), 0, evaluate=False))


def law_under_signs(definition: Definition, lam: Fraction) -> dict[Any, Fraction]:
    """The law of P over every ±1 noise, on as many vertices as a copy has. The spike's signs do not change it."""
    n = definition.vertices
    entries, copies = list(permutations(range(n), definition.order)), definition.copies(n)
    values: Counter[Any] = Counter()
    for noise in product((1, -1), repeat=len(entries)):
        Y = {entry: lam + sign for entry, sign in zip(entries, noise, strict=True)}
        values[sum(prod(Y[edge] for edge in copy) for copy in copies)] += 1
    return {value: Fraction(count, values.total()) for value, count in values.items()}


def both_means(bound: Bound, error: Error, *, law: dict[Any, Fraction], mean: Any) -> tuple[Any, Any]:
    """The chance of the error, and the mean of the bound at one value, under this law of P."""
    points = [({VALUE: sympy.S(value), MEAN: mean}, chance) for value, chance in law.items()]
    of_error = sum(chance for point, chance in points if error.when.xreplace(point))
    return of_error, sum(chance * at_one_value(bound, error).xreplace(point) for point, chance in points)


SCOPE = """for every polynomial, every n and every law: at the threshold D/2, false alarms have a chance of at most 4/D,
and misses at most 4 (E P² / (E P)² − 1). Trusted: that the planted mean and the null variance are both D, and the step
from a bound at each value of P to its mean, which is tested on every ±1 noise of a small ring."""
