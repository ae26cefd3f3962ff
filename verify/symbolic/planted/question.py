"""The moments of any families in any model."""

from collections.abc import Callable
from math import comb

from sympy import Expr

from estimators.families import Family

from ..algebra import tidy
from .expectations import Expectations
from .ring import Element


class GeneralQuestion:
    """One or two families, with the expectations of their model.

    Where the correlation is not that of one entry with the target, `scales` gives the factors by which E<P, X> and
    E|P|^2 E|X|^2 exceed the mean and the second moment.
    """

    def __init__(
        self, family: Family, other: Family, expectations: Expectations, scales: Callable[[], tuple[Expr, Expr]] | None
    ) -> None:
        self.family, self.other, self.E, self.scales = family, other, expectations, scales
        expectations.reading.postpone_missing_moments()

    def mean(self) -> Expr:
        return self._written(self.E([self.family], target_power=1))

    def second_moment(self) -> Expr:
        return self._written(self.E([self.family, self.other]))

    def covariance(self) -> Expr:
        both = self.E([self.family, self.other])
        scale = self.E([], target_power=2)
        written = self._written(scale)
        if written == 0:
            return self._written(both)
        ours, theirs = (self.E([family], target_power=1) for family in (self.family, self.other))
        scaled = self._written(both * scale - ours * theirs)
        return scaled / written if written.is_number else tidy(scaled / written)

    def bias(self) -> Expr:
        raise ValueError(
            "bias takes a plain family, and lam with prior or x. In general, divide mean(P, target=...) by what P "
            "is scaled by, and subtract the target's mean square"
        )

    def alignment(self) -> tuple[Expr, Expr]:
        """E<P, X> and E|P|^2 E|X|^2."""
        above, below = self.scales() if self.scales else (1, self._written(self.E([], target_power=2)))
        return above * self.mean(), below * self.second_moment()

    def moment(self, k: int) -> Expr:
        return self._written(self.E([self.family**k]))

    def cumulant(self, k: int) -> Expr:
        # The highest moment first, so that a job past the limits is refused before any other work.
        moments = {j: self.E([self.family**j]) for j in range(k, 0, -1)}
        cumulants: dict[int, Element] = {}
        for j in range(1, k + 1):  # a moment is the sum, over the partitions of its factors, of products of cumulants
            cumulants[j] = moments[j] - sum(comb(j - 1, i - 1) * cumulants[i] * moments[j - i] for i in range(1, j))
        return self._written(cumulants[k])

    def _written(self, value: Element) -> Expr:
        return self.E.reading.complete(self.E.expression(value))
