"""Lemma 2.7 for all n, for sparse spikes: p entries of size √(n/p), and zeros. At p = n they are spikes of signs."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy

import verify
from verify import Proof, prove
from verify.harness import Comparison, Evidence, equal, exhaustive, grid, proof

from ..support.matrices.walks import class_members, from_edges
from .class_means import every_shape
from .pairs import displayed_moment

Formula = Callable[..., Any]

peaks, zeros = sympy.symbols("p z", integer=True)
height, lam = sympy.symbols("h lambda", positive=True)

LONGEST = 3


@cache
def sparse_mean(shape: verify.Shape) -> Any:
    """The class's mean moment for p entries h, among them xᵢ and xⱼ, and z zeros."""
    return shape.moment(x={height: peaks, 0: zeros}, at=(0, 1), lam=lam)


def sparse_mean_is_the_listing(length: int) -> Iterator[Comparison]:
    """At p = 2ℓ and z = 1, that is the mean over the listed members of the class, whatever the signs."""
    at = {height: 2, peaks: 2 * length, zeros: 1, lam: Fraction(2, 7)}
    x = [2 * (-1) ** v for v in range(2 * length)] + [0]
    for shape in every_shape(length):
        members = list(class_members(from_edges(shape.alpha), from_edges(shape.beta), len(x)))
        moments = [displayed_moment(alpha, beta, x, at[lam]) for alpha, beta in members]
        yield equal(sparse_mean(shape).subs(at), sum(moments) / len(moments))


def sparse_means_are_bounded(length: int, *, bound: Formula, slack: Formula, ends: int) -> Proof:
    """Each class's mean is at most the slack times the bound, times xᵢ² = xⱼ² = n/p for each of so many ends."""
    n = peaks + zeros
    largest = n / peaks
    bounds = []
    for shape in every_shape(length):
        mean = sparse_mean(shape).subs(height, sympy.sqrt(largest))
        B = bound(length=length, k=shape.shared_edges, r=shape.shared_vertices, largest=largest, lam=lam)
        bounds.append(mean <= largest**ends * slack(n, length) * B)
    return prove(list(dict.fromkeys(bounds)), where=[peaks >= 2 * length, zeros >= 0])


def proved_for_sparse_spikes(bound: Formula, slack: Formula) -> Iterator[list[Evidence] | Evidence]:
    """The corrected lemma, with these formulas for B and for its factor 1 + n^(−Ω(1))."""
    bounded = partial(sparse_means_are_bounded, bound=bound, slack=slack)
    yield proof(
        "Each class's mean is at most xᵢ² xⱼ² (n / (n − 2))^(2ℓ − 2) B",
        partial(bounded, ends=2),
        cases=grid(length=range(2, LONGEST + 1)),
        scope=f"for the corrected bound, for all n and λ, at lengths 2 to {LONGEST}, for every spike with p ≥ 2ℓ "
        "entries ±√(n/p), among them xᵢ and xⱼ, and zeros; p = n gives the ±1 spikes. Trusted: the symbolic layer's "
        "mean of a class, which is tested against a listing of its pairs.",
        covers="main",
        wrong=partial(bounded, ends=0),
        variant="Without the factor for the ends, as printed",
    )
    yield exhaustive("The proof's class means, pair by pair", grid(length=[2, 3]), sparse_mean_is_the_listing)
