"""The optimum c' G^-1 c in any basis, through its Gram matrix."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import le
from typing import Any

from flint import fmpq_mpoly
from sympy import Expr, Mul, expand, oo

from estimators.core.limits import TooLarge
from estimators.families import Family, Template
from estimators.families.terms import as_weight
from estimators.models.model import Powers, Sorts

from ..planted.expectations import Expectations
from ..planted.ring import Element, Polynomials
from .entries import Transformed, kinds, marginal_moment, monomials, orthogonalized
from .gram import GRAM_INSTEAD, gram
from .solving import SYMBOLIC_INSTEAD, NoSolution, solve
from .templates import Allowed, counts_of, listed, template_of

_MICROSECONDS_A_PAIR = 10  # of templates, at the very least
_MOST_WITH_SYMBOLS = 60  # members of a basis; beyond these, not even one symbol is within reach


class Projection:
    """`means` gives c, with its target if it has one, and `squares` gives G. For an estimator they are the same."""

    def __init__(
        self, means: Expectations, squares: Expectations, n: Any, degree: int, basis: str | Sequence[Family]
    ) -> None:
        self.E, self.degree = squares, degree
        self.families: dict[Template | Family, Family]
        if isinstance(basis, str):
            allowed = _independent_powers(means, squares, n) if basis == "all" and degree > 1 else _is_multilinear
            templates = listed(squares, degree, allowed, _least_cost, trees=basis == "trees", instead=GRAM_INSTEAD)
            self.families = {template: self._family(template) for template in templates}
        else:
            constant = template_of(squares, [], squares.root_sorts)
            self.families = {constant: self._family(constant)}
            self.families.update((family, family) for family in basis)

        c = [means([family], target_power=1) for family in self.families.values()]
        needed = [i for i, mean in enumerate(c) if mean != 0]
        if len(needed) > _MOST_WITH_SYMBOLS and not all(unknown.is_number for unknown in means.ring.unknowns):
            raise TooLarge(f"{len(needed):,} templates are too many to solve for in symbols: {SYMBOLIC_INSTEAD}")
        rows = gram(squares, [squares.terms(family) for family in self.families.values()], needed)

        members, keys = sorted(rows), list(self.families)
        self.keys = [keys[i] for i in members]
        self.ring = Polynomials()
        from_means, from_squares = _translation(means, self.ring), _translation(squares, self.ring)
        self.c = [from_means(c[i]) for i in members]
        G = [[from_squares(rows[i].get(j, 0)) for j in members] for i in members]
        try:
            self.solution = solve(self.ring, G, self.c)
            self.value = self.solution.value
        except NoSolution as failure:
            self.value, self.witness = oo, self.keys[failure.column]

    @cached_property
    def weights(self) -> list[Expr]:
        return self.solution.weights()

    def terms(self) -> dict[Any, Expr]:
        if self.value == oo:
            return {self.witness: oo}
        shares = map(Mul, self.weights, map(self.ring.expression, self.c))
        pairs = zip(self.keys, shares, strict=True)
        return {key: expand(share) if share.is_number else share for key, share in pairs if share != 0}

    def polynomial(self) -> Family:
        terms = [
            (template, coefficient * as_weight(weight))
            for key, weight in zip(self.keys, self.weights, strict=True)
            for template, coefficient in self.families[key].factored
        ]
        name = f"the best polynomial of degree {self.degree}"
        return Family.from_terms(terms, order=self.E.model.order, ordered=self.E.gluer.ordered, name=name)

    def _family(self, template: Template) -> Family:
        """The sum over a template's copies."""
        terms = [(template, as_weight(1) / template.automorphisms)]
        return Family.from_terms(
            terms, order=self.E.model.order, ordered=self.E.gluer.ordered, name=str(template.edges)
        )


def _least_cost(templates: float) -> float:
    return _MICROSECONDS_A_PAIR * templates**2


def _is_multilinear(powers: Powers, kind: Sorts) -> bool:
    return max(powers) <= 1


def _independent_powers(means: Expectations, squares: Expectations, n: Any) -> Allowed:
    """Leave out the powers of an entry that takes two values, such as 0 and 1. `solve` finds any other dependence."""
    leading = monomials(squares.model.channels, degree=2, highest=2)
    polynomials = {
        kind: orthogonalized(leading, partial(marginal_moment, squares, kind)) for kind in kinds(squares.model)
    }
    transformed = Transformed(means.model, polynomials)
    densities = Expectations(transformed, n, root_sorts=()).densities
    dependent = {
        kind: [p for p in leading if of_kind[p].norm == 0 and densities.is_zero(transformed.channel(p), kind)]
        for kind, of_kind in polynomials.items()
    }
    return lambda powers, kind: not any(all(map(le, lower, powers)) for lower in dependent[kind])


def _translation(E: Expectations, ring: Polynomials) -> Callable[[Element], Element]:
    """Carries values into a ring that two models can share, where the sizes have their own names."""
    stand_ins = [E.ring.expanded(E.injections(counts_of(E, [sort]))) for sort in E.model.sorts]
    sizes = dict(zip(stand_ins, E.others, strict=True))
    images = [ring.context.constant(0)] * ring.context.nvars()
    for unknown, k in E.ring.unknowns.items():
        images[k] = images[k] + ring(sizes.get(unknown, unknown).xreplace(E.reading.users_symbols))
    return lambda element: element.compose(*images) if isinstance(element, fmpq_mpoly) else element
