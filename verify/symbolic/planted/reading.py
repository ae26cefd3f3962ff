"""A model at given sizes, with its parameters and the moments of its laws made exact."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sympy import Add, Dummy, Expr, Integer, Symbol, nan, sqrt, sympify, zoo
from sympy.logic.boolalg import BooleanAtom

from estimators.core.inputs import integer
from estimators.families.terms import is_weight
from estimators.models.arithmetic import Arithmetic, by_sort, joint_support, probability, size_names
from estimators.models.latents import Discrete, Latent, Moments
from estimators.models.model import MissingMoment, Model, Powers, Sorts
from estimators.models.noise import ExampleA5, Noise
from estimators.models.written import Originals

from ...written import WithExactRoots
from ..algebra import exact, simple_exponents
from ..priors import Prior

Support = list[tuple[Any, Expr]]  # the values of a latent, with their chances


class Reading(Arithmetic):
    """The exact arithmetic of one model, for one size of each sort."""

    def __init__(self, model: Model, n: Any) -> None:
        if not isinstance(model, Model):
            raise ValueError(f"model must be a Model, such as estimators.Spiked(lam), not {model!r}")
        self.model, self.sizes = model, _sizes(model.sorts, n)
        self.named = _names(self.sizes, n)
        self.takes_users_symbols = n is None
        self.users_symbols: dict[Expr, Expr] = {}  # for each default size, its namesake among the parameters
        self._priors: dict[tuple[int, str], tuple[Any, Prior]] = {}
        self.originals = Originals(WithExactRoots)
        self._stand_ins: dict[str, Dummy] | None = None  # for each missing moment, by the message that names it
        model.check(self)

    def value(self, name: str, parameter: Any) -> Expr:
        if isinstance(parameter, bool | np.bool_ | BooleanAtom):
            return Integer(1 if parameter else 0)
        value = exact(name, parameter)
        namesakes = {symbol: self.named[str(symbol)] for symbol in value.free_symbols if str(symbol) in self.named}
        if self.takes_users_symbols:
            self.users_symbols |= {size: symbol for symbol, size in namesakes.items() if size != symbol}
        return exact(name, simple_exponents(value).xreplace(namesakes)) if namesakes else value

    def root(self, value: Any) -> Expr:
        return sqrt(value)

    def size(self, sort: str) -> Expr:
        return self.sizes[sort]

    def moment(self, law: Any, k: int, role: str) -> Expr:
        try:
            return self.value(f"moment {k} of the {role}", self.prior(law, role).moment(k))
        except MissingMoment as error:
            if self._stand_ins is None:
                raise
            return self._stand_ins.setdefault(str(error), Dummy(real=True))

    def postpone_missing_moments(self) -> None:
        """From now on a symbol stands in for a moment that a law lacks, since it may cancel. See `complete`."""
        self._stand_ins = {}

    def complete(self, result: Expr) -> Expr:
        """A result, unless it depends on a missing moment."""
        for message, symbol in (self._stand_ins or {}).items():
            if result.has(symbol) and result.expand().has(symbol):
                raise MissingMoment(message)
        return result

    def reached(self, prior: Any, order: int) -> Iterable[tuple[int, Expr]]:
        if isinstance(prior, Discrete):
            return [(1, self.value("a value", value) ** order) for value, _ in self.support(prior) or []]
        return self.prior(prior, "prior").reached(order)

    def entry_moment(self, powers: Powers, sorts: Sorts, latents: Sequence[Any]) -> Expr:
        """The model's moment for indices of these sorts, in any order; 0 if there is no such entry."""
        for kind in self.model.kinds:
            if sorted(kind) == sorted(sorts):
                of_sort = {sort: iter([x for x, s in zip(latents, sorts, strict=True) if s == sort]) for sort in kind}
                arranged = [next(of_sort[sort]) for sort in kind]
                if not self.model.is_polynomial:
                    arranged = list(map(self.originals.written, arranged))
                moment = sympify(self.model.entry_moment(powers, kind, arranged, self))
                if moment.has(zoo, nan):
                    raise ValueError(f"{self.model} divides by zero at the sizes {self.sizes}")
                return moment
        return Integer(0)

    def has_entry(self, sorts: Sorts) -> bool:
        return any(sorted(kind) == sorted(sorts) for kind in self.model.kinds)

    def support(self, latent: Latent) -> Support | None:
        """The values that a latent takes, with their chances; or None if they are not few."""
        if isinstance(latent, tuple):
            return joint_support([self.support(coordinate) for coordinate in latent])
        if isinstance(latent, Discrete):
            pairs = zip(map(self._latent_value, latent.values), latent.chances(self), strict=True)
        elif hasattr(latent, "atoms"):
            law: Any = latent
            scale = sqrt(exact("a scale", law.scale_squared))
            values = (self._latent_value(exact("an atom", atom) * scale) for atom in law.atoms)
            pairs = zip(values, (exact("a chance", p) for p in law.probabilities), strict=True)
        else:
            return None
        return [(value, chance) for value, chance in pairs if chance != 0]

    def _latent_value(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self._latent_value, value))
        if not is_weight(value):
            return value
        number = self.value("a latent value", value)
        self.originals.remember(value, number)
        return number

    def prior(self, law: Any, role: str) -> Prior:
        """A law's exact moments. They are kept by its identity, since a user's law need not be hashable."""
        key = id(law), role
        if key not in self._priors:
            self._priors[key] = law, self._prior(law, role)  # with the law, so that its id is not used again
        return self._priors[key][1]

    def _prior(self, law: Any, role: str) -> Prior:
        n = self.named.get("n")
        if isinstance(law, Discrete):
            support = [(self.value(f"a value of the {role}", x), chance) for x, chance in self.support(law) or []]
            return Prior.of(lambda k: Add(*(chance * x**k for x, chance in support)), role=role)
        if isinstance(law, Noise):
            return Prior.of(lambda k: self._noise_moment(law, k), role=role)
        return Prior.of(law.given if isinstance(law, Moments) else law, n, role=role)

    def _noise_moment(self, noise: Noise, k: int) -> Expr:
        """Every noise has mean 0 and variance 1. Higher moments are known where all its entries have one law."""
        if k <= 2:
            return Integer(k - 1)
        if type(noise) is not ExampleA5:
            raise ValueError(f"this needs moment {k} of the noise, but the entries of {noise} have no single law")
        p = probability("d/n", exact("d", noise.d) / Add(*self.sizes.values()), self)
        return (p * (p - 1) ** k + (1 - p) * p**k) / (sqrt(p) * sqrt(1 - p)) ** k


def _sizes(sorts: Sorts, n: Any) -> dict[str, Expr]:
    """The exact size of each sort; by default a symbol."""
    if n is None:
        return {sort: Symbol("n" if len(sorts) == 1 else f"n_{sort}") for sort in sorts}
    sizes = {sort: exact("n", size) for sort, size in by_sort(sorts, n).items()}
    least = 1 if len(sorts) == 1 else 0
    return {sort: Integer(integer("n", size, least)) if size.is_number else size for sort, size in sizes.items()}


def _names(sizes: Mapping[str, Expr], n: Any) -> dict[str, Expr]:
    """What the names n and n_sort stand for. A name that the sizes themselves use, as in n=2*n, stays a symbol."""
    named = size_names(sizes, n)
    used = {str(symbol): symbol for size in sizes.values() for symbol in size.free_symbols}
    return named | {name: symbol for name, symbol in used.items() if name in named or name == "n"}
