"""Theorem 1.6 in every dimension, by a process over the eigenvalues and another over the outcomes."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import isqrt
from typing import Any

import sympy
from sympy import Implies, Or

from verify import Process, Proof, Step

Formula = Callable[[Any], Any]

c, delta = sympy.symbols("c delta", positive=True)
K, count, last, squares, mass, inner, top, good = sympy.symbols("K count last squares mass inner top good", real=True)
value, weight, norm, cosine = sympy.symbols("value weight norm cosine", real=True)


def spectrum(enough: Formula) -> Process:
    """The eigenvalues of P from the top, each with the squared coordinate of x as its weight, for ‖P‖ = ‖x‖ = 1.

    `inner` sums up to ⟨P, x x′⟩, and `top` to the share of x in the first ⌈K⌉ eigenvectors, where K ≥ enough(c).
    """
    sums = {squares: squares + value**2, mass: mass + weight, inner: inner + value * weight}
    onward = {count: count + 1, last: value, **sums}
    may_follow = [value <= last, weight >= 0, sums[squares] <= 1, sums[mass] <= 1]
    steps = [Step({**onward, top: top + weight}, [*may_follow, count < K]), Step(onward, [*may_follow, count >= K])]
    start = {count: 0, last: 1, squares: 0, mass: 0, inner: 0, top: 0}
    return Process(start, steps, parameters=[c, K], where=enough(c) <= K)


def top_holds(*, enough: Formula, share: Formula) -> Proof:
    """If ⟨P, x x′⟩ ≥ c, the top ⌈K⌉ eigenvectors hold this share. No later eigenvalue exceeds the rest of c."""
    rest = c - share(c)
    all_were_large = squares >= count * rest**2
    invariant = [count >= 0, last <= 1, mass <= 1, Or(last <= rest, all_were_large), inner <= top + mass * rest]
    return spectrum(enough).prove(Implies(inner >= c, top >= share(c)), invariant)


def run_of_a_spectrum(eigenvalues: Sequence[int], weights: Sequence[int], *, enough: Formula) -> tuple[Any, Any]:
    """The cosine of a matrix whose norm is a whole number, and the share in its top enough(1) eigenvectors."""
    length = isqrt(sum(eigenvalue**2 for eigenvalue in eigenvalues))
    choices = [
        {value: Fraction(eigenvalue, length), weight: Fraction(share, sum(weights))}
        for eigenvalue, share in zip(eigenvalues, weights, strict=True)
    ]
    state = spectrum(enough).run(choices, {c: 1, K: enough(Fraction(1))})
    return state[inner], state[top]


def outcomes(good_cosine: Formula) -> Process:
    """The values of P, each with its probability as its weight, its norm, and its cosine with x x′, for ‖x‖ = 1.

    `squares` sums up to E‖P‖², `inner` to E⟨P, x x′⟩, and `good` to the chance of a good cosine.
    """
    onward = {mass: mass + weight, squares: squares + weight * norm**2, inner: inner + weight * norm * cosine}
    possible = [weight >= 0, norm >= 0, cosine <= 1]
    steps = [
        Step({**onward, good: good + weight}, [*possible, cosine >= good_cosine(delta)]),
        Step(onward, [*possible, cosine < good_cosine(delta)]),
    ]
    return Process({mass: 0, squares: 0, inner: 0, good: 0}, steps, parameters=[delta])


def good_is_likely(*, good_cosine: Formula, chance: Formula) -> Proof:
    """If E‖P‖² ≤ 1 and E⟨P, x x′⟩ ≥ δ, the cosine is good with this chance."""
    invariant = 4 * delta * inner <= delta**2 * (mass + 2 * squares) + 4 * good
    correlates = (mass <= 1) & (squares <= 1) & (inner >= delta)
    return outcomes(good_cosine).prove(Implies(correlates, good >= chance(delta)), invariant)


def run_of_a_law(law: Iterable[tuple[Any, Any, Any]], correlation: Any, *, good_cosine: Formula) -> tuple[Any, ...]:
    """E‖P‖², E⟨P, x x′⟩ and the chance of a good cosine, from the probability, norm and cosine of each value."""
    choices = [dict(zip((weight, norm, cosine), outcome, strict=True)) for outcome in law]
    state = outcomes(good_cosine).run(choices, {delta: correlation})
    return state[squares], state[inner], state[good]
