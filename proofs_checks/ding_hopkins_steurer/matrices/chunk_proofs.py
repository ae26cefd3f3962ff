"""Appendix A.6: the proof that a path is colorful with chance exp(−O(k)), for every length and every k."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy
from sympy import Eq, Implies

from verify import Process, Step, prove
from verify.harness import Comparison, equal, exhaustive, proof
from verify.proofs.outcome import Proof

from ..support.matrices.walks import colorful_probability

ell, k, t, halvings = sympy.symbols("ell k t j", integer=True)
chance, scaled, debt = sympy.symbols("chance scaled debt", real=True)
loss = sympy.Symbol("u", positive=True)  # k / (ℓ + 1)

HALF = sympy.Rational(1, 2)


@cache
def coloring_a_path() -> Process:
    """Vertex t + 1 must avoid the colors of the last min(t + 1, k) vertices, which differ from each other."""
    colors = ell + 1
    steps = [
        Step({t: t + 1, chance: chance * (colors - (t + 1)) / colors}, when=t + 1 <= k),
        Step({t: t + 1, chance: chance * (colors - k) / colors}, when=t + 1 > k),
    ]
    return Process({t: 0, chance: 1}, steps, parameters=[ell, k], where=[k >= 1, k <= ell])


@cache
def powers() -> Process:
    """`scaled` is 2^j (1 − u)^t. Each step adds u to a debt, and a debt above 1/2 is paid off with one halving."""
    plain = {t: t + 1, scaled: scaled * (1 - loss), debt: debt + loss}
    halved = {t: t + 1, scaled: 2 * scaled * (1 - loss), debt: debt + loss - HALF, halvings: halvings + 1}
    steps = [Step(plain, when=debt + loss <= HALF), Step(halved, when=debt + loss > HALF)]
    return Process({t: 0, scaled: 1, debt: 0, halvings: 0}, steps, parameters=[loss, k], where=loss <= HALF)


@cache
def power_is_exponential_in_k() -> list[Proof]:
    """For u ≤ 1/2 and t u < k, (1 − u)^t ≥ 2^−(j+1) with j + 1 ≤ 2k. At u = k / (ℓ + 1) and t = ℓ that gives 4^−k."""
    is_scaled = Eq(scaled, 2**halvings * (1 - loss) ** t)
    is_paid = [Eq(debt, t * loss - halvings / 2), debt >= 0, debt <= HALF]
    few_halvings = Implies(t * loss < k, halvings < 2 * k)
    return [
        powers().prove(is_scaled),
        powers().prove([scaled >= HALF, few_halvings], invariant=[scaled >= 1 - debt, *is_paid]),
        prove(ell * k / (ell + 1) < k, where=[k >= 1, k <= ell]),
    ]


def path_is_colorful(per_step: Callable[[Any, Any], Any]) -> Iterator[object]:
    """After t steps the chance is at least per_step^t. At t = ℓ, the printed bound is at least 4^−k."""
    yield coloring_a_path().prove(chance >= per_step(ell, k) ** t)
    yield power_is_exponential_in_k()


def path_is_a_run(length: int, k_steps: int) -> Iterator[Comparison]:
    """After ℓ steps, the chance is the share of all colorings; and `scaled` over 2^j is (1 − u)^ℓ."""
    path = tuple(range(length + 1))
    steps: list[dict[Any, Any]] = [{}] * length  # no step has a choice
    end = coloring_a_path().run(steps, {ell: length, k: k_steps})
    yield equal(end[chance], colorful_probability([path], k_steps, colors=length + 1))
    u = Fraction(k_steps, length + 1)
    if u <= HALF:
        end = powers().run(steps, {loss: u, k: k_steps})
        yield equal(end[scaled] / 2 ** end[halvings], (1 - u) ** length)


def proof_for_paths(per_step: Callable[[Any, Any], Any], *, wrong: Callable[[Any, Any], Any]) -> Iterator[object]:
    """Both inequalities, by induction along the path."""
    yield proof(
        "A path is colorful with chance at least (1 − k/(ℓ + 1))^ℓ, which is at least 4^−k",
        partial(path_is_colorful, per_step),
        scope="""for all n, all lengths and all k ≤ ℓ, and with 2k ≤ ℓ + 1 for the second inequality. A path
            revisits no vertex; the bound for other non-backtracking walks is checked, not proved. Trusted: each vertex
            of a path has a fresh uniform color, and must avoid those of the k before it. That is tested against the
            listed colorings.""",
        covers="whole",
        wrong=partial(path_is_colorful, wrong),
        variant="With ℓ + 2 colors in the bound",
    )
    sizes = [{"length": length, "k_steps": steps} for length in range(1, 6) for steps in range(1, length + 1)]
    yield exhaustive("The proof's process gives the chance of a path", sizes, path_is_a_run)
