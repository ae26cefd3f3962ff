"""What random colorings add to the second moment, for all n, λ and Γ (Lemmas B.20, B.21, C.8 and C.13)."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy

import verify
from verify.harness import Comparison, equal, exhaustive, proof
from verify.proofs.outcome import Proof

from .coloring_checks import rescaling, rescaling_one_short, second_moment_of_average
from .families import Families
from .levels import Definition
from .moment_checks import GENERIC_FOURTH, GENERIC_LAM, GENERIC_N
from .moment_proofs import GAMMA, LAM, MODEL, N, at_generic_values, by_power
from .pair_sums import pairs_with_the_same_roots, summed_over

COLORS = sympy.Symbol("K", integer=True, positive=True)
OWN = sympy.Symbol("m", integer=True, nonnegative=True)


def both_moments(families: Families) -> list[Any]:
    """E P², and the second moment of the rescaled colorful sum of one uniform coloring."""
    family = families.catalog
    return [verify.second_moment(family, **MODEL), second_moment_of_average(family, **MODEL, colorings=1)]


def cost_is_bounded(families: Families, *, factor: Callable[[int], Fraction]) -> Proof:
    """For n ≥ K and Γ ≥ 1, one coloring multiplies each power of λ in E P² by at most the factor."""
    family, definition = families
    scale = verify.size(family, N) * LAM ** (2 * definition.degree)  # positive, and a factor of both
    plain, colored = (by_power(moment / scale, definition.degree) for moment in both_moments(families))
    most = sympy.S(factor(definition.vertices))
    goals = [sympy.Le(left, most * right, evaluate=False) for left, right in zip(colored, plain, strict=True)]
    return verify.prove(goals, where=[GAMMA >= 1, definition.vertices <= N])


def colorful_completion(colors: Any, own: Any) -> Any:
    """m! / K^m: the chance that m vertices take the m colors that are left."""
    return sympy.factorial(own) / sympy.S(colors) ** own


@cache
def no_pair_gains_more() -> Proof:
    """m! / K^m ≤ 1 for all m ≤ K, so no pair of copies has a weight above K^K / K!."""
    favorable, possible = sympy.fraction(colorful_completion(COLORS, OWN))
    return verify.prove(favorable <= possible, where=OWN <= COLORS)


def weight_of_a_pair(definition: Definition, r: int) -> Any:
    """(K^K / K!)² times the chance that two copies are colorful, where the second has m vertices to itself."""
    colors, own = definition.vertices, sum(definition.free) - r
    return rescaling(colors) * colorful_completion(colors, own)


def moments_match_pairs(families: Families) -> Iterator[Comparison]:
    """At generic numbers, both moments are sums over all pairs of copies."""
    definition = families.definition
    pairs = pairs_with_the_same_roots(definition, GENERIC_N)
    roots = range(definition.roots)
    listed = partial(summed_over, pairs, degree=definition.degree, roots=roots, lam=GENERIC_LAM, fourth=GENERIC_FOURTH)
    plain, colored = map(at_generic_values, both_moments(families))
    yield equal(plain, listed())
    yield equal(colored, listed(weight=partial(weight_of_a_pair, definition)))


def cost_proofs(families: Families) -> Iterator[Proof]:
    """The sum for this family, and the weight of each pair for every family."""
    yield cost_is_bounded(families, factor=rescaling)
    yield no_pair_gains_more()


def coloring_proof(families: Families) -> Iterator[object]:
    """The proof for a family of width 1, its control, and the test of its encoding."""
    definition = families.definition
    scope = f"""for all n ≥ K, λ > 0 and Γ ≥ 1, at order {definition.order}, width 1 and length {definition.length}: one
    rescaled coloring has at most K^K / K! times the second moment of P, power by power of λ. For every K, no single
    pair of copies gains more than that factor. Not covered: the running time, and the step from this bound to the
    accuracy of an average of independent, unbiased colorings. Trusted: the exact moments of the symbolic layer, and the
    weight of a pair, which are tested against each other over all pairs of copies."""
    yield proof(
        "The second moment of one coloring, for all n",
        partial(cost_proofs, families),
        scope=scope,
        wrong=partial(cost_is_bounded, families, factor=rescaling_one_short),
        variant="That bound with the factor for one vertex fewer",
    )
    yield exhaustive("The moments in that proof, pair by pair", [{}], partial(moments_match_pairs, families))
