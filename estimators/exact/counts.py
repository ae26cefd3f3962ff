"""What a family's products are like on given data: how many there are, and how often they read one entry."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm, perm, prod

from ..families import Family, Template
from ..families.terms import orders
from ..families.walks import Walks
from .layout import Layout, sort_numbers


def has_copies(family: Family, layout: Layout) -> bool:
    """Whether there may be room for a copy."""
    if isinstance(family, Walks):
        return layout.n >= min(family.memory + 1, family.vertices)
    if not layout.names:
        return layout.n >= family.vertex_counts[0]
    return any(_injections(template, layout) for template, _ in family.factored)


def most_repeats(family: Family) -> int:
    """A bound on the degree of P in one entry."""
    if isinstance(family, Walks):
        return family.length
    if family.layers or not family.unusual:
        return 1
    return max(max(Counter(template.entries).values(), default=1) for template, _ in family.factored)


def unit_and_mass(family: Family, layout: Layout) -> tuple[Fraction, int]:
    """The largest number that divides every coefficient, and a bound on the products in P, weighted in that unit."""
    if isinstance(family, Walks):
        return Fraction(1), layout.n**family.length
    return _unit_and_mass(family, layout)


@lru_cache(maxsize=256)
def _unit_and_mass(family: Family, layout: Layout) -> tuple[Fraction, int]:
    coefficients = [coefficient for _, coefficient in family.factored]
    unit = Fraction(gcd(*(c.numerator for c in coefficients)), lcm(*(c.denominator for c in coefficients)))
    mass = 0
    for template, coefficient in family.factored:
        products = _injections(template, layout) * (orders(template) if family.ordered else 1)
        mass += int(abs(coefficient) / unit) * products
    return unit, mass


def _injections(template: Template, layout: Layout) -> int:
    """The ways to place the free vertices, with the roots fixed; 0 if the template does not fit."""
    sorts = sort_numbers(template)
    roots, free = Counter(sorts[: template.roots]), Counter(sorts[template.roots :])
    if any(roots[sort] > size for sort, size in enumerate(layout.sizes)):
        return 0
    return prod(perm(size - roots[sort], free[sort]) for sort, size in enumerate(layout.sizes))
