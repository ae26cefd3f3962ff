"""The orthogonal polynomials of one entry, and the model whose entries are those polynomials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from operator import add
from typing import Any

from sympy import Add, Dummy, Expr, Integer, construct_domain, count_ops, expand, factor

from estimators.core.limits import afford_steps
from estimators.models.arithmetic import Arithmetic
from estimators.models.graphs import GraphByDensity
from estimators.models.model import Centered, Model, Powers, Sorts, uncentered

from ..planted.expectations import Expectations
from .solving import vanishes

_MICROSECONDS_A_PRODUCT = 50  # of two numbers, in sympy
_MICROSECONDS_A_CUBED_OPERATION = 100  # of the last norm, since symbolic ones multiply in length with each degree


@dataclass(frozen=True)
class Orthogonal:
    """A monomial in an entry's channels, less its projection on the earlier monomials."""

    coefficients: dict[Powers, Expr]
    norm: Expr  # its mean square, which is 0 if the entry takes few values


Polynomials = dict[Powers, Orthogonal]  # by their leading monomials


def monomials(channels: int, degree: int, highest: int) -> list[Powers]:
    """Those of at most this degree, with no power above `highest`, from the constant upward."""
    afford_steps(
        f"orthogonalizing the powers of an entry up to {highest}",
        _MICROSECONDS_A_PRODUCT * (highest + 1) ** (channels + 2),
        "use a lower degree, or basis='multilinear'",
    )
    every = product(range(highest + 1), repeat=channels)
    return sorted((powers for powers in every if sum(powers) <= degree), key=lambda powers: (sum(powers), powers))


def orthogonalized(leading: Sequence[Powers], moment: Callable[[Powers], Expr]) -> Polynomials:
    """The Gram-Schmidt process, for an entry with these moments."""
    products = sorted({_times(first, second) for first, second in product(leading, repeat=2)})
    field, values = construct_domain([moment(powers) for powers in products], field=True, extension=True)
    moments = dict(zip(products, values, strict=True))

    def mean_with(powers: Powers, polynomial: dict[Powers, Any]) -> Any:
        return sum((c * moments[_times(powers, other)] for other, c in polynomial.items()), field.zero)

    found: Polynomials = {}
    earlier: list[tuple[dict[Powers, Any], Any]] = []  # those whose norm is not 0, with it, in the field
    for powers in leading:
        polynomial = {powers: field.one}
        for lower, lower_norm in earlier:
            share = mean_with(powers, lower) / lower_norm
            for other, c in lower.items():
                polynomial[other] = polynomial.get(other, field.zero) - share * c
        mean_square = mean_with(powers, polynomial)
        norm = _checked_norm(field.to_sympy(mean_square))
        if norm != 0:
            earlier.append((polynomial, mean_square))
        found[powers] = Orthogonal({other: field.to_sympy(c) for other, c in polynomial.items() if c}, norm)
        afford_steps(
            f"orthogonalizing the powers of an entry beyond {sum(powers)}",
            _MICROSECONDS_A_CUBED_OPERATION * (int(count_ops(norm)) * (len(leading) - len(found))) ** 3,
            f"use degree {sum(powers)}, or give numbers for the moments of the noise",
        )
    return found


def marginal_moment(E: Expectations, kind: Sorts, powers: Powers) -> Expr:
    """A moment of one entry, averaged over the latents."""
    if not any(powers):
        return Integer(1)
    return E.ring.expanded(E.densities({tuple(range(len(kind))): powers}, kind))


class DependsOnLatents(Exception):
    """The entries of a model may not be independent."""


def constant_moment(E: Expectations, kind: Sorts, powers: Powers) -> Expr:
    """A moment of one entry, which must be the same whatever the latents."""
    if isinstance(uncentered(E.model), GraphByDensity):
        raise DependsOnLatents
    if not any(powers):
        return Integer(1)
    if sum(powers) <= 2:
        E.densities.kernel(powers, kind)  # which refuses a model that is not symmetric, or cannot exist
    choices = []
    for sort in kind:
        law = E.model.latents[sort]
        support = E.reading.support(law)
        generic = tuple(Dummy(real=True) for _ in law) if isinstance(law, tuple) else Dummy(real=True)
        choices.append([generic] if support is None or E.model.is_polynomial else [value for value, _ in support])
    moments = {expand(E.reading.entry_moment(powers, kind, latents)) for latents in product(*choices)}
    moment = moments.pop()
    if moments or moment.atoms(Dummy) & _symbols(choices):
        raise DependsOnLatents
    return moment


class Transformed(Centered):
    """The model with a channel for each orthogonal polynomial of an entry. It gives only their means."""

    def __init__(self, base: Model, polynomials: dict[Sorts, Polynomials]) -> None:
        super().__init__(base, 0, 1)
        self.polynomials = polynomials
        self.leading = list(next(iter(polynomials.values())))
        self.channels, self.name = len(self.leading), base.name

    def channel(self, leading: Powers) -> Powers:
        """The powers that pick out the polynomial with this leading monomial."""
        return tuple(1 if other == leading else 0 for other in self.leading)

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        polynomial = self.polynomials[tuple(sorted(kind))][self.leading[powers.index(1)]]
        terms = (
            c * (self.base.entry_moment(monomial, kind, latents, arithmetic) if any(monomial) else 1)
            for monomial, c in polynomial.coefficients.items()
        )
        return expand(Add(*terms))


def kinds(model: Model) -> list[Sorts]:
    """The kinds of a model's entries, each with its sorts in alphabetical order."""
    return sorted(tuple(sorted(kind)) for kind in model.kinds)


def _symbols(choices: list[list[Any]]) -> set[Dummy]:
    coordinates = (latent if isinstance(latent, tuple) else (latent,) for latents in choices for latent in latents)
    return {x for latent in coordinates for x in latent if isinstance(x, Dummy)}


def _times(first: Powers, second: Powers) -> Powers:
    return tuple(map(add, first, second))


def _checked_norm(norm: Expr) -> Expr:
    if vanishes(norm):
        return Integer(0)
    if norm.is_number and norm.is_negative:
        raise ValueError("this model cannot exist: its moments give a polynomial in one entry a negative mean square")
    return norm if norm.is_number else factor(norm)
