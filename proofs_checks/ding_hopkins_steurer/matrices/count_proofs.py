"""The count of pairs for all n, from the symbolic layer's polynomials in n."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

import estimators as est
import verify
from verify import Proof, prove
from verify.harness import Evidence, grid, proof

n = sympy.Symbol("n", integer=True)

LONGEST = 5


def counts_are_of_order(length: int, *, power: Callable[..., Any], shapes: Callable[..., Any]) -> Proof:
    """For each r ≥ k that occurs, the count lies between the power at n − 2ℓ, and the power at n times the shapes."""
    bounds = []
    for (k, r), count in verify.pair_counts(est.walk(length), n).items():
        if r >= k:
            bounds.append(count <= shapes(length=length, k=k, r=r) * power(n=n, length=length, r=r))
            bounds.append(count >= power(n=n - 2 * length, length=length, r=r))
    return prove(bounds, where=n >= 2 * length)


def one_shape_less(shapes: Callable[..., Any], **overlap: int) -> Any:
    """The bound on the shapes with k for k + 1 where k > 0, which is wrong."""
    k = overlap["k"]
    return shapes(**overlap) * sympy.Rational(max(k, 1), k + 1)


def proved_counts(power: Callable[..., Any], shapes: Callable[..., Any]) -> list[Evidence]:
    """The order of the count, for these formulas for the power of n and for the number of shapes."""
    return proof(
        "The count is between (n − 2ℓ)^e and (k + 1) ℓ^(3(r − k)) n^e, where e = 2(ℓ − 1) − r",
        partial(counts_are_of_order, power=power, shapes=shapes),
        cases=grid(length=range(2, LONGEST + 1)),
        scope=f"for all n ≥ 2ℓ and every r ≥ k that occurs, at lengths 2 to {LONGEST}. Trusted: the symbolic layer's "
        "counts as polynomials in n, which are tested against a listing of pairs.",
        covers="main",
        wrong=partial(counts_are_of_order, power=power, shapes=partial(one_shape_less, shapes)),
        variant="The factor k in place of k + 1",
    )
