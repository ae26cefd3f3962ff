"""What `advantage` and `best_estimator` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Protocol

from sympy import Expr, Rational, oo

from estimators.families import Family

_MOST_BITS_SHOWN = 200  # of a denominator; exact optima can have thousands of digits


class Optimum(Protocol):
    """A value c' G^-1 c, with the means to say more about it."""

    @property
    def value(self) -> Expr: ...

    def terms(self) -> dict[Any, Expr]: ...

    def polynomial(self) -> Family: ...


@dataclass(frozen=True, eq=False)
class _Best:
    _optimum: Optimum = field(repr=False, kw_only=True)

    @cached_property
    def terms(self) -> Mapping[Any, Expr]:
        """The share of each template, or of each of the user's families, where it is not 0."""
        return MappingProxyType(self._optimum.terms())

    @cached_property
    def polynomial(self) -> Family:
        """The best polynomial, in the entries as the model gives them."""
        if self._optimum.value == oo:
            raise ValueError(
                "the advantage is infinite, so no polynomial attains it: some polynomial is 0 under the null, "
                "but has a mean other than 0 in the model"
            )
        return self._optimum.polynomial()


@dataclass(frozen=True, eq=False, repr=False)
class Advantage(_Best):
    """The most that E_model[f]^2 / E_null[f^2] can be, and the polynomial f that attains it.

    Attributes
    ----------
    squared : sympy.Expr
        That ratio, which is 1 for a constant. It is `sympy.oo` if some f is 0 under the null but has a mean.
    terms : mapping
        {template: its share of `squared`}, without the shares that are 0. If `squared` is infinite, it holds only
        some templates that make it so. Computed on first use.
    polynomial : Family
        The best f, scaled so that E_model[f] = E_null[f^2] = `squared`. Computed on first use.

    Examples
    --------
    >>> from estimators import ErdosRenyi, PlantedSubgraph
    >>> from verify import advantage
    >>> advantage(PlantedSubgraph(0.5, 0.5), ErdosRenyi(0.5), 1, n=5)
    Advantage(squared=13/8)
    """

    squared: Expr

    def __repr__(self) -> str:
        return f"Advantage(squared={_shown(self.squared)})"


@dataclass(frozen=True, eq=False, repr=False)
class BestEstimator(_Best):
    """The least that E[(f - target)^2] can be, and the polynomial f that attains it.

    Attributes
    ----------
    mmse : sympy.Expr
        That least error.
    explained : sympy.Expr
        E[target^2] - `mmse`, which is also E[f target] and E[f^2].
    terms : mapping
        {template: its share of `explained`}, without the shares that are 0. A share is the template's weight in f
        times the mean of its product with the target, and may be negative. Computed on first use.
    polynomial : Family
        The best f. Computed on first use.

    Examples
    --------
    >>> from estimators import Spiked
    >>> from verify import best_estimator
    >>> best_estimator(Spiked(1), 1, n=4, target=lambda x, y: x * y)
    BestEstimator(mmse=1/2, explained=1/2)
    """

    mmse: Expr
    explained: Expr

    def __repr__(self) -> str:
        return f"BestEstimator(mmse={_shown(self.mmse)}, explained={_shown(self.explained)})"


def _shown(value: Expr) -> str:
    is_long = any(max(abs(r.p), r.q).bit_length() > _MOST_BITS_SHOWN for r in value.atoms(Rational))
    return f"about {value.evalf()}" if is_long else str(value)
