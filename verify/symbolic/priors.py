"""Exact moments of the prior on a coordinate of x."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import Any

from sympy import Add, Dummy, Expr, Integer, Mul, exp, factor, sqrt

from estimators.inputs import integer
from estimators.laws import Law, LogNormal, Pareto, StudentT
from estimators.noise import Noise, as_prior

from .algebra import exact


@dataclass(frozen=True)
class Prior:
    """A law, a table of its moments, or a function from k to E[x^k]."""

    source: Law | tuple[tuple[int, Expr], ...] | Callable[[int], Any]

    @staticmethod
    def of(prior: Any) -> "Prior":
        if isinstance(prior, str):
            return _named(prior)
        if isinstance(prior, Law | Noise):
            return Prior(as_prior(prior))  # type: ignore[arg-type]
        if isinstance(prior, Mapping):
            return Prior(_table(prior))
        if callable(prior) and not isinstance(prior, Expr | type):
            return Prior(prior)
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
            return _law_moment(self.source, k)
        if callable(self.source):
            return exact(f"moment {k} of the prior", self.source(k))
        table = dict(self.source)
        if k not in table:
            raise ValueError(f"this needs moment {k} of the prior, which is missing: add {{{k}: ...}} to prior=")
        return table[k]


@lru_cache(maxsize=64)
def _named(name: str) -> Prior:
    return Prior(as_prior(name))


def _table(given: Mapping[int, Any]) -> tuple[tuple[int, Expr], ...]:
    table = {1: Integer(0), 2: Integer(1)}
    table |= {integer("the order of a moment", k): exact(f"moment {k} of the prior", m) for k, m in given.items()}
    for k, m in table.items():
        half = table.get(k // 2, Integer(0))
        if k % 2 == 0 and m.is_number and half.is_number and m < half**2:
            raise ValueError(f"no law has these moments: E[x^{k}] = {m} is below E[x^{k // 2}]^2")
    return tuple(sorted(table.items()))


def _law_moment(law: Any, k: int) -> Expr:
    if hasattr(law, "atoms"):
        return _finite_moment(law, k)
    if isinstance(law, StudentT):
        df = _tail_index(law, law.df, k)
        return Integer(0) if k % 2 else Mul(*((2 * i - 1) * (df - 2) / (df - 2 * i) for i in range(1, k // 2 + 1)))
    if isinstance(law, Pareto):
        alpha = _tail_index(law, law.alpha, k)
        return _standardized(lambda j: alpha / (alpha - j), k)
    if isinstance(law, LogNormal):
        w = Dummy(positive=True)
        return factor(_standardized(lambda j: w ** comb(j, 2), k)).subs(w, exp(exact("sigma", law.sigma) ** 2))
    if hasattr(law, "moment"):
        return exact(f"moment {k} of {law}", law.moment(k))
    raise ValueError(f"the moments of {law} are not known: give it a method moment(k), or pass them as prior={{4: 3}}")


@lru_cache(maxsize=1024)
def _finite_moment(law: Any, k: int) -> Expr:
    unscaled = sum(atom**k * p for atom, p in zip(law.atoms, law.probabilities, strict=True))
    return exact("a moment", unscaled) * sqrt(exact("a scale", law.scale_squared)) ** k


def _tail_index(law: Law, index: float, k: int) -> Expr:
    if k >= index:
        raise ValueError(f"this needs moment {k} of the prior, which is infinite for {law}: use a lighter tail")
    return exact("the tail index", index)


def _standardized(raw: Callable[[int], Expr], k: int) -> Expr:
    """Moment k of (X - E X) / sd(X), from the moments of X."""
    if k <= 2:
        return Integer(k - 1)
    central = Add(*(comb(k, j) * raw(j) * (-raw(1)) ** (k - j) for j in range(k + 1)))
    return central / sqrt(raw(2) - raw(1) ** 2) ** k
