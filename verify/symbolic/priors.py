"""Exact moments of the prior on a coordinate of x."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from math import comb, inf
from typing import Any

from sympy import Add, Dummy, Expr, Integer, Matrix, Mul, exp, factor, sqrt

from estimators.core.inputs import integer
from estimators.models.laws import Gaussian, Law, LogNormal, Pareto, StudentT
from estimators.models.model import MissingMoment
from estimators.models.noise import Noise, as_prior

from .algebra import exact, with_dimension

_MOST_MINORS = 6  # a table is checked against the Hankel matrix of up to this many powers of x: 2^6 minors


@dataclass(frozen=True, eq=False)
class Prior:
    """A law, a table of its moments, or a function from k to E[x^k]."""

    source: Law | tuple[tuple[int, Expr], ...] | Callable[[int], Any]
    n: Expr | None = None  # what the name n stands for in a function's moments
    role: str = "prior"  # what messages call the law

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prior) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> Hashable:
        """Results are kept under this. A user's function or law may change between calls, and need not be hashable."""
        is_fixed = isinstance(self.source, tuple | Gaussian | StudentT | Pareto | LogNormal)
        if is_fixed or hasattr(self.source, "atoms"):
            return self.source, self.n, self.role
        return id(self)

    @staticmethod
    def of(prior: Any, n: Expr | None = None, role: str = "prior") -> "Prior":
        if isinstance(prior, str):
            return replace(_named(prior), role=role)
        if isinstance(prior, Law | Noise):
            return Prior(as_prior(prior), role=role)  # type: ignore[arg-type]
        if isinstance(prior, Mapping):
            return Prior(_table(prior, n, role), role=role)
        if callable(prior) and not isinstance(prior, Expr | type):
            return Prior(prior, n, role=role)
        raise ValueError(
            f"prior must be a law, its name, a table of moments such as {{4: 3}}, or a function from k to E[x^k], "
            f"not {prior!r}; a fixed spike goes in x="
        )

    @property
    def signs(self) -> bool:
        """Whether x is known to be +1 or -1."""
        return hasattr(self.source, "atoms") and self.moment(2) == self.moment(4) == 1

    def moment(self, k: int) -> Expr:
        """E[x^k]. One that is missing or infinite is refused.

        >>> Prior.of("student-t(6)").moment(4), Prior.of("pareto(4)").moment(3)
        (6, 5*sqrt(2))
        """
        if k == 0:
            return Integer(1)
        if isinstance(self.source, Law):
            return _law_moment(self.source, k, self.role)
        if callable(self.source):
            return _given_moment(k, self.source(k), self.n, self.role)
        table = dict(self.source)
        if k not in table:
            raise MissingMoment(
                f"this needs moment {k} of the {self.role}, which is missing: add {{{k}: ...}} to {self.role}="
            )
        return table[k]

    def reached(self, order: int) -> Iterator[tuple[int, Any]]:
        """Pairs (k, c) where the k-th power of a product of `order` draws is known to reach |c|."""
        if isinstance(self.source, tuple):
            yield from ((k, moment**order) for k, moment in self.source)
        elif hasattr(self.source, "atoms"):
            law: Any = self.source
            largest = max(abs(atom) for atom, p in zip(law.atoms, law.probabilities, strict=True) if p)
            yield 1, (exact("an atom", largest) * sqrt(exact("a scale", law.scale_squared))) ** order
        elif isinstance(self.source, Gaussian | StudentT | Pareto | LogNormal):
            yield 1, inf
        else:
            yield 2, self.moment(2) ** order


def _given_moment(k: int, value: Any, n: Expr | None, role: str) -> Expr:
    moment = exact(f"moment {k} of the {role}", value if n is None else with_dimension(value, n))
    if k % 2 == 0 and moment.is_negative:
        raise ValueError(f"no law has these moments: E[x^{k}] = {moment} is below 0")
    return moment


@lru_cache(maxsize=64)
def _named(name: str) -> Prior:
    return Prior(as_prior(name))


def _table(given: Mapping[int, Any], n: Expr | None, role: str) -> tuple[tuple[int, Expr], ...]:
    table = {1: Integer(0), 2: Integer(1)}
    table |= {integer("the order of a moment", k): _given_moment(k, m, n, role) for k, m in given.items()}
    check_moments(table)
    return tuple(sorted(table.items()))


def check_moments(table: Mapping[int, Expr], variable: str = "x") -> None:
    """Refuse some moments, if the numbers among them are those of no law."""
    for k, m in table.items():
        half = table.get(k // 2, Integer(0))
        if k % 2 == 0 and m.is_number and half.is_number and m < half**2:
            raise ValueError(f"no law has these moments: E[{variable}^{k}] = {m} is below E[{variable}^{k // 2}]^2")
    _check_hankel(tuple((k, m) for k, m in table.items() if m.is_Rational), variable)


@lru_cache(maxsize=64)
def _check_hankel(known: tuple[tuple[int, Expr], ...], variable: str) -> None:
    """No polynomial in x has a negative mean square, so no principal minor of (E[x^(i+j)]) is negative."""
    moments = {0: Integer(1), **dict(known)}
    powers = [k // 2 for k in sorted(moments) if k % 2 == 0][:_MOST_MINORS]
    for size in range(2, len(powers) + 1):
        for chosen in combinations(powers, size):
            orders = {i + j for i in chosen for j in chosen}
            if orders <= moments.keys() and Matrix([[moments[i + j] for j in chosen] for i in chosen]).det() < 0:
                listed = ", ".join(f"E[{variable}^{k}] = {moments[k]}" for k in sorted(orders - {0}))
                raise ValueError(
                    f"no law has these moments: {listed} give a polynomial in {variable} a negative mean square"
                )


def _law_moment(law: Any, k: int, role: str) -> Expr:
    if hasattr(law, "atoms"):
        return _finite_moment(law, k)
    if isinstance(law, StudentT):
        df = _tail_index(law, law.df, k, role)
        if k % 2:
            return Integer(0)
        return Mul(*((2 * i - 1) * (df - 2) / (df - 2 * i) for i in range(1, k // 2 + 1)))
    if isinstance(law, Pareto):
        alpha = _tail_index(law, law.alpha, k, role)
        return _standardized(lambda j: alpha / (alpha - j), k)
    if isinstance(law, LogNormal):
        w = Dummy(positive=True)
        in_w = factor(_standardized(lambda j: w ** comb(j, 2), k))
        return in_w.subs(w, exp(exact("sigma", law.sigma) ** 2))
    if hasattr(law, "moment"):
        return exact(f"moment {k} of {law}", law.moment(k))
    raise ValueError(f"the moments of {law} are not known: give it a method moment(k), or pass them as {role}={{4: 3}}")


@lru_cache(maxsize=1024)
def _finite_moment(law: Any, k: int) -> Expr:
    unscaled = sum(atom**k * p for atom, p in zip(law.atoms, law.probabilities, strict=True))
    return exact("a moment", unscaled) * sqrt(exact("a scale", law.scale_squared)) ** k


def _tail_index(law: Law, index: float, k: int, role: str) -> Expr:
    if k >= index:
        raise ValueError(f"this needs moment {k} of the {role}, which is infinite for {law}: use a lighter tail")
    return exact("the tail index", index)


def _standardized(raw: Callable[[int], Expr], k: int) -> Expr:
    """Moment k of (X - E X) / sd(X), from the moments of X."""
    if k <= 2:
        return Integer(0 if k == 1 else 1)
    central = Add(*(comb(k, j) * raw(j) * (-raw(1)) ** (k - j) for j in range(k + 1)))
    return central / sqrt(raw(2) - raw(1) ** 2) ** k
