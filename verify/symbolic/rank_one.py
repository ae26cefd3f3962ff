"""The moments of plain families in a model of rank one, by the fast routes."""

from dataclasses import replace
from typing import Any

from sympy import Expr, Integer, Mul

from estimators.core.inputs import integer
from estimators.families import Family

from .algebra import falling, tidy
from .overlaps import Census, Overlap, alike, first_moments, summed_over_roots
from .priors import Prior
from .routes import second_moments
from .setting import Setting, Spike
from .totals import Totals, total


class RankOneQuestion:
    """One or two families in a setting. If `aimed`, the target under a prior is the product of x over the roots."""

    def __init__(
        self,
        family: Family,
        other: Family,
        *,
        aimed: bool = True,
        whole: bool = False,
        colored: bool = False,
        colors: int | None = None,
        projected: bool = False,
        route: str = "auto",
        **model: Any,
    ) -> None:
        self.family, self.other, self.whole, self.model = family, other, whole, model
        self.projected, self.route = bool(projected) and family.roots > 0, route
        if colored or colors is not None:
            needed = max(family.vertices, other.vertices)
            colors = needed if colors is None else integer("colors (one for each vertex of a copy)", colors, needed)
        self.setting = Setting.of(0 if projected else family.roots, family.order, colors=colors, **model)
        self.aimed = aimed and isinstance(self.setting.spike, Prior)

    def mean(self) -> Expr:
        return total(self._first(self.family), self.setting)

    def second_moment(self) -> Expr:
        return total(self._second(), self.setting)

    def covariance(self) -> Expr:
        ours, theirs, both = self._first(self.family), self._first(self.other), self._second()
        totals = Totals(self.setting, ours, theirs, both)
        scale = self._target(0)
        if scale == 0:
            return totals.expression(totals(both))
        product = totals(ours) * totals(theirs)
        scaled = totals.expression(totals(both) * totals.constant(scale) - product)
        return scaled / scale if scale.is_number else tidy(scaled / scale)

    def bias(self) -> Expr:
        census, setting = self._first(self.family), self.setting
        if setting.diagonal:
            return -self._target()
        if len({term.signal for term in census}) == 1:  # lam cancels, even if it is 0
            setting = replace(setting, lam=Integer(1))
        norm = total(census, replace(setting, spike=Prior.of(_one)))
        if norm == 0:
            raise ValueError(
                f"{self.family} has mean 0 at x = 1 for this n and lam, so it cannot be scaled to an estimate"
            )
        return tidy(total(census, setting) / norm - self._target())

    def alignment(self) -> tuple[Expr, Expr]:
        """E<P, X> and E|P|^2 E|X|^2, for the `whole` vector or matrix, or for one entry."""
        if not self.whole and isinstance(self.setting.spike, Spike):
            return self.mean() * self._target(), self.second_moment() * self._target(2)
        if not self.whole:
            return self.mean(), self.second_moment() * self._target()
        roots = self.setting.roots
        unrooted = Setting.of(0, self.family.order, colors=self.setting.colors, **self.model)
        aligned = total(first_moments(self.family, projected=True), unrooted)
        if isinstance(unrooted.spike, Spike):
            squares = total(summed_over_roots(self._second()), unrooted)
        else:  # all entries are alike
            squares = falling(unrooted.n, roots) * self.second_moment()
        return aligned, squared_norm(unrooted, roots) * squares

    def _first(self, family: Family) -> Census:
        """E[P target]."""
        census = first_moments(family, self.projected)
        return {term.times_roots(): weight for term, weight in census.items()} if self.aimed else census

    def _second(self) -> Census:
        slope, signs = self.setting.slope, self.setting.spike.signs
        return second_moments(self.family, self.other, self.route, projected=self.projected, slope=slope, signs=signs)

    def _target(self, power: int = 1) -> Expr:
        """The product of x over the roots, to a power; under a prior, the mean of the target's square."""
        spike = self.setting.spike
        if isinstance(spike, Spike):
            return Mul(*spike.roots) ** power
        return spike.moment(2) ** self.setting.roots if self.aimed else Integer(1)


def squared_norm(unrooted: Setting, roots: int) -> Expr:
    """E|X|^2, where X is 1, x or xx' by the number of roots."""
    # |x|^4 is a sum over two indices that may coincide, just like a pair of copies.
    first_index, second_index = (alike(2, 1) if roots > k else () for k in (0, 1))
    square = Overlap(signal=0, noise=0, roots=(), inner=(), left=first_index, right=second_index, sizes=(0, 0))
    return total({square: 1}, replace(unrooted, colors=None))


def _one(k: int) -> int:
    return 1
