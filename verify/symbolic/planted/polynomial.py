"""Densities where the moments of an entry are polynomials in the latents: only the latents' moments are needed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from math import prod
from typing import Any

from sympy import Dummy, Expr, Integer, Poly, PolynomialError, expand

from estimators.models.model import Powers, Sorts

from ..targets import Target
from .densities import Densities, Multigraph, not_symmetric
from .reading import Reading
from .ring import Element, Polynomials, length

# A monomial in one vertex's coordinates is a single integer, with a digit for each, so that products are sums.
_BASE = 2**16
_PROBES = (Integer(0), Integer(1))

Terms = list[tuple[tuple[int, ...], Element]]  # a monomial for each slot, and their coefficient
States = dict[tuple[int, ...], Element]  # the same for each vertex that is not yet averaged


class PolynomialDensities(Densities):
    def __init__(self, reading: Reading, ring: Polynomials, ordered: bool) -> None:
        super().__init__(reading, ring, ordered)
        self.mean_of = cache(self._mean_of)

    def __call__(self, edges: Multigraph, sorts: Sequence[str], aim: tuple[int, Terms] | None = None) -> Element:
        factors = [(edge, self.kernel(powers, tuple([sorts[v] for v in edge]))) for edge, powers in edges.items()]
        if aim is not None:
            factors.append((tuple(range(aim[0])), aim[1]))
        if not all(terms for _, terms in factors):
            return 0
        # A factor with one term only raises some exponents. In a model of rank one, that is every single edge.
        start, scale, branching = [0] * len(sorts), 1, []
        for vertices, terms in factors:
            if len(terms) > 1:
                branching.append((vertices, terms))
                continue
            ((monomials, coefficient),) = terms
            scale *= coefficient
            for v, monomial in zip(vertices, monomials, strict=True):
                start[v] += monomial
        remaining = {v for vertices, _ in branching for v in vertices}
        for v in set(range(len(sorts))) - remaining:
            scale *= self.mean_of(sorts[v], start[v])
        states: States = {tuple(start): 1}
        reached: set[int] = set()
        while remaining:
            # Next, a vertex that brings the fewest new ones into the states.
            v = min(remaining, key=lambda u: len({w for at, _ in branching if u in at for w in at} - reached))
            for vertices, terms in branching:
                if v in vertices:
                    states = self._times(states, vertices, terms)
                    reached.update(vertices)
            branching = [factor for factor in branching if v not in factor[0]]
            states = self._averaged(states, v, sorts[v])
            remaining.remove(v)
        (value,) = states.values()
        return scale * value

    def is_zero(self, powers: Powers, sorts: Sorts) -> bool:
        return not self.kernel(powers, sorts)

    def _times(self, states: States, vertices: tuple[int, ...], terms: Terms) -> States:
        product: States = defaultdict(int)
        for state, value in states.items():
            for monomials, coefficient in terms:
                raised = list(state)
                for v, monomial in zip(vertices, monomials, strict=True):
                    raised[v] += monomial
                product[tuple(raised)] += value * coefficient
            self.work += len(terms) * length(value)
        return product

    def _averaged(self, states: States, v: int, sort: str) -> States:
        averaged: States = defaultdict(int)
        for state, value in states.items():
            averaged[(*state[:v], 0, *state[v + 1 :])] += value * self.mean_of(sort, state[v])
        return averaged

    def _mean_of(self, sort: str, monomial: int) -> Element:
        latent = self.reading.model.latents[sort]
        laws = latent if isinstance(latent, tuple) else (latent,)
        moments = (self.reading.moment(law, monomial // _BASE**k % _BASE, "prior") for k, law in enumerate(laws))
        return self.ring(expand(prod(moments)))

    def _kernel(self, powers: Powers, sorts: Sorts) -> Terms:
        def moment(latents: Sequence[Any]) -> Expr:
            return self.reading.entry_moment(powers, sorts, latents)

        terms = self._terms(moment, sorts, f"moment {sum(powers)} of an entry")
        for first, second in combinations(range(len(sorts)), 2):
            if sorts[first] == sorts[second] and not self.ordered:
                swap = {first: second, second: first}
                swapped = {tuple(monomials[swap.get(k, k)] for k in range(len(sorts))): c for monomials, c in terms}
                if swapped != dict(terms):
                    raise not_symmetric(self.reading, powers)
        return terms

    def _aim(self, target: Target, power: int, sorts: Sorts) -> tuple[int, Terms]:
        return len(sorts), self._terms(lambda latents: self.target_value(target, latents) ** power, sorts, "the target")

    def _terms(self, function: Callable[[Sequence[Any]], Expr], sorts: Sorts, name: str) -> Terms:
        """A polynomial function of the latents of some vertices, by calling it on symbols."""
        laws = [self.reading.model.latents[sort] for sort in sorts]
        coordinates = [[Dummy(real=True) for _ in (law if isinstance(law, tuple) else [law])] for law in laws]
        latents = [tuple(x) if isinstance(law, tuple) else x[0] for x, law in zip(coordinates, laws, strict=True)]
        symbols = [x for vertex in coordinates for x in vertex]
        try:
            value = function(latents)
            polynomial = Poly(value, Dummy(), *symbols, domain="EX")  # the extra symbol allows for no latents at all
        except (TypeError, PolynomialError) as error:
            raise _not_polynomial(name, str(error)) from error
        for point in _PROBES:  # symbols pass a test such as x == y without a word, and numbers then disagree
            at_point = [tuple(point for _ in latent) if isinstance(latent, tuple) else point for latent in latents]
            if expand(function(at_point) - value.xreplace(dict.fromkeys(symbols, point))) != 0:
                raise _not_polynomial(name, f"it makes an exception where they equal {point}")
        terms = []
        for (_, *exponents), coefficient in polynomial.terms():
            digits = iter(exponents)
            monomials = tuple(sum(next(digits) * _BASE**k for k in range(len(vertex))) for vertex in coordinates)
            if coefficient != 0:
                terms.append((monomials, self.ring(coefficient)))
        return terms


def _not_polynomial(name: str, sign: str) -> ValueError:
    return ValueError(
        f"{name} must be a polynomial in the latents, unless they take finitely many values ({sign}). "
        "For a graph with other latents, use GraphByDensity"
    )
