"""Densities where the moments of an entry are polynomials in the latents: only the latents' moments are needed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, product
from math import prod
from typing import Any

from sympy import Dummy, Expr, Integer, Poly, PolynomialError, expand

from estimators.core.limits import afford_steps
from estimators.models.latents import Latent
from estimators.models.laws import Gaussian, Pareto, StudentT
from estimators.models.model import MissingMoment, Model, Powers, Sorts

from ..targets import Target, product_of_roots
from .densities import Densities, Multigraph, nearly_equal, not_symmetric
from .reading import Reading
from .ring import Element, Polynomials, length

# A monomial in one vertex's coordinates is a single integer, with a digit for each, so that products are sums.
_BASE = 2**16
# Where a function of the user's is tried, for a latent that takes every real value, and for any other infinite one.
_REAL_PROBES = (Integer(0), Integer(1), Integer(-1000))
_PROBES = (Integer(0), Integer(1))
_MICROSECONDS_A_PROBE = 300

Terms = list[tuple[tuple[int, ...], Element]]  # a monomial for each slot, and their coefficient
States = dict[tuple[int, ...], Element]  # the same for each vertex that is not yet averaged


def has_heavy_latents(model: Model) -> bool:
    """Whether some latent has infinite moments."""
    laws = (law for latent in model.latents.values() for law in (latent if isinstance(latent, tuple) else [latent]))
    return any(isinstance(law, StudentT | Pareto) for law in laws)


class PolynomialDensities(Densities):
    def __init__(self, reading: Reading, ring: Polynomials, ordered: bool) -> None:
        super().__init__(reading, ring, ordered)
        self.mean_of = cache(self._mean_of)

    def __call__(self, edges: Multigraph, sorts: Sequence[str], aim: tuple[int, Terms] | None = None) -> Element:
        kernels = self.kernels(edges, sorts)
        if kernels is None:
            return 0
        factors = list(zip(edges, kernels, strict=True))
        if aim is not None:
            factors.append((tuple(range(aim[0])), aim[1]))
        if all(terms for _, terms in factors):
            return self._mean_of_product(factors, sorts)
        if has_heavy_latents(self.reading.model):  # the other factors may have no mean, which must be named
            self._mean_of_product([(vertices, terms) for vertices, terms in factors if terms], sorts)
        return 0

    def _mean_of_product(self, factors: Sequence[tuple[tuple[int, ...], Terms]], sorts: Sequence[str]) -> Element:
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
        multiplied: States = defaultdict(int)
        for state, value in states.items():
            for monomials, coefficient in terms:
                raised = list(state)
                for v, monomial in zip(vertices, monomials, strict=True):
                    raised[v] += monomial
                multiplied[tuple(raised)] += value * coefficient
            self.work += len(terms) * length(value)
        return multiplied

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

        is_users = not self.reading.model.is_polynomial
        terms = self._terms(moment, sorts, f"moment {sum(powers)} of an entry", is_users)
        if is_users and all(self._probes_are_values(self.reading.model.latents[sort]) for sort in sorts):
            for latents in self._probes(sorts):
                self.check_exists(powers, sorts, latents)
        for first, second in combinations(range(len(sorts)), 2):
            if sorts[first] == sorts[second] and not self.ordered:
                swap = {first: second, second: first}
                swapped = {tuple(monomials[swap.get(k, k)] for k in range(len(sorts))): c for monomials, c in terms}
                if swapped != dict(terms) and not self._nearly_equal(swapped, dict(terms)):
                    raise not_symmetric(self.reading, powers)
        return terms

    def _nearly_equal(self, first: States, second: States) -> bool:
        written = self.ring.expanded
        return first.keys() == second.keys() and all(nearly_equal(written(first[m]), written(second[m])) for m in first)

    def _aim(self, target: Target, power: int, sorts: Sorts) -> tuple[int, Terms]:
        def aim(latents: Sequence[Any]) -> Expr:
            return self.target_value(target, latents) ** power

        return len(sorts), self._terms(aim, sorts, "the target", is_users=target is not product_of_roots)

    def _terms(self, function: Callable[[Sequence[Any]], Expr], sorts: Sorts, name: str, is_users: bool) -> Terms:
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
        # Symbols pass a test such as x == y without a word, and numbers then disagree.
        for point in self._probes(sorts) if is_users else []:
            numbers = [x for latent in point for x in (latent if isinstance(latent, tuple) else [latent])]
            expected = value.xreplace(dict(zip(symbols, numbers, strict=True)))
            size = value.xreplace(dict(zip(symbols, (Dummy() * (1 + abs(x)) for x in numbers), strict=True)))
            if not nearly_equal(function(point), expected, size):
                raise _not_polynomial(name, f"it makes an exception where they are {point}")
        terms = []
        for (_, *exponents), coefficient in polynomial.terms():
            digits = iter(exponents)
            monomials = tuple(sum(next(digits) * _BASE**k for k in range(len(vertex))) for vertex in coordinates)
            if coefficient != 0:
                terms.append((monomials, self.ring(coefficient)))
                for sort, monomial in zip(sorts, monomials, strict=True):
                    with suppress(MissingMoment):  # an infinite one is refused now, before it can meet a factor 0
                        self.mean_of(sort, monomial)
        return terms

    def _probes(self, sorts: Sorts) -> list[tuple[Any, ...]]:
        """Some latents for these sorts, with every value of each coordinate that has only a few."""
        choices = [self._probes_of(self.reading.model.latents[sort]) for sort in sorts]
        microseconds = _MICROSECONDS_A_PROBE * prod(map(len, choices))
        afford_steps("checking that a function is a polynomial", microseconds, "use fewer latent coordinates")
        return list(product(*choices))

    def _probes_of(self, latent: Latent) -> Sequence[Any]:
        if not isinstance(latent, tuple):
            if support := self.reading.support(latent):
                return [value for value, _ in support]
            return _REAL_PROBES if isinstance(latent, Gaussian | StudentT) else _PROBES
        # The infinite coordinates move together, or many would make too many points.
        probes = [self._probes_of(law) for law in latent]
        finite = [self.reading.support(law) is not None for law in latent]
        points: list[Any] = []
        for step in range(len(_REAL_PROBES)):
            choices = (p if is_finite else [p[step % len(p)]] for p, is_finite in zip(probes, finite, strict=True))
            points += product(*choices)
        return list(dict.fromkeys(points))

    def _probes_are_values(self, latent: Latent) -> bool:
        laws = latent if isinstance(latent, tuple) else (latent,)
        return all(isinstance(law, Gaussian | StudentT) or self.reading.support(law) for law in laws)


def _not_polynomial(name: str, sign: str) -> ValueError:
    return ValueError(
        f"{name} must be a polynomial in the latents, unless they take finitely many values ({sign}). "
        "For a graph with other latents, use GraphByDensity"
    )
