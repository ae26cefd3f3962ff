"""Weighted lists of templates: their weights, and how they are merged and written out."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import factorial, prod
from numbers import Rational, Real
from typing import Any

from ..core.inputs import rational
from ..core.limits import TooLarge, capped
from .template import Template

MOST_TEMPLATES = 3000  # that are listed one by one; each takes several canonical labelings

Weight = Any  # a Fraction, or a symbolic expression
Terms = tuple[tuple[Template, Weight], ...]


def is_symbolic(value: Any) -> bool:
    """Whether a value is a sympy expression other than a fraction. This layer knows those only by their methods."""
    return hasattr(value, "free_symbols") and getattr(value, "is_commutative", False) and not is_fraction(value)


def is_fraction(value: Any) -> bool:
    return isinstance(value, Rational) or getattr(value, "is_Float", False)


def is_weight(value: Any) -> bool:
    return isinstance(value, Real) or is_fraction(value) or is_symbolic(value)


def as_weight(value: Any) -> Weight:
    """A number as a Fraction, and a symbolic expression with its floats as the decimals that they print as."""
    if is_symbolic(value):
        if value.is_finite is False or (value.is_number and not value.is_real):
            raise ValueError(f"a weight must be real and finite, not {value}")
        return _without_floats(value)
    return rational("a weight", value if isinstance(value, Real) else float(value))


def _without_floats(value: Any) -> Any:
    """Those in exponents and in the arguments of functions stay, since they never decide whether weights cancel."""
    if value.is_Float:
        return Fraction(str(value))
    if value.is_Add or value.is_Mul:
        return value.func(*map(_without_floats, value.args))
    return value.func(_without_floats(value.base), value.exp) if value.is_Pow else value


def merged(terms: Iterable[tuple[Template, Weight]]) -> Terms:
    """Each template once, with the sum of its weights, unless that is zero."""
    total: dict[Template, Weight] = defaultdict(Fraction)
    for template, weight in terms:
        total[template] += weight
    weights = ((template, _cancelled(total[template])) for template in sorted(total))
    return tuple(term for term in weights if term[1] != 0)


def normal(weight: Weight) -> Weight:
    """A form that equal weights share, if they are ratios of polynomials."""
    if isinstance(weight, Fraction):
        return weight
    return weight.expand() if weight.is_polynomial() else weight.cancel()


def _cancelled(weight: Weight) -> Weight:
    """A symbolic weight may have cancelled to a number."""
    if isinstance(weight, Fraction):
        return weight
    simplest = normal(weight) if weight.is_Add else weight.expand()
    return as_weight(simplest) if is_fraction(simplest) else weight


def orders(template: Template) -> int:
    """The number of ways to order the slots within every block."""
    return prod(factorial(len(block)) for edge in template.blocks for block in edge)


def with_ordered_edges(factored: Terms, name: str) -> Terms:
    """Write out the sums over the orders within blocks."""
    count = sum(orders(template) // template.automorphisms for template, _ in factored if orders(template) > 1)
    if count > MOST_TEMPLATES:
        raise TooLarge(
            f"{name} has about {capped(count):.2g} templates, too many to list (limit {MOST_TEMPLATES:,}): "
            "use a smaller width or length"
        )
    # One edge at a time, so that isomorphic ones merge before they multiply.
    while any(orders(template) > 1 for template, _ in factored):
        terms = []
        for template, coefficient in factored:
            finer = template.order_one_edge() if orders(template) > 1 else [template]
            terms += [(each, coefficient) for each in finer]
        factored = merged(terms)
    return factored
