"""The exact moments of a family's polynomial, under any noise with independent entries of mean 0 and variance 1.

All of them take the same keywords. Numbers may be integers, Fractions or sympy expressions.

n, lam     The dimension and the signal strength; by default the symbols n and lam.
prior      The law of a coordinate of x: a name, a law, {k: E[x^k]}, or a function of k. By default +1 or -1.
x, at      A fixed spike instead, as a sequence or {value: multiplicity}, and the indices of the roots.
model      "additive", where E[Y^2 | x] = 1 + (lam prod x)^2, or "binary", where Y is +1 or -1.
colored    Count only the copies that are colorful in a uniform random coloring with `colors` colors.
projected  Use the scalar <P, x> or <P, xx'> in place of an entry of P.
route      "auto", "closed", "subsets" or "shapes". All give the same value.
"""

from dataclasses import replace
from typing import Any, TypedDict, Unpack

from sympy import Expr, Integer, Mul

from estimators.families import Family
from estimators.inputs import integer

from .algebra import falling, over_square_root, tidy
from .overlaps import Census, Overlap, first_moments, summed_over_roots
from .priors import Prior
from .routes import second_moments
from .setting import Setting, Spike
from .shape import comparable
from .totals import Totals, total


class Options(TypedDict, total=False):
    n: Any
    lam: Any
    prior: Any
    x: Any
    at: Any
    model: str
    colored: bool
    colors: int | None
    projected: bool
    route: str


class _Question:
    """One or two families in a setting."""

    def __init__(
        self,
        family: Family,
        other: Family | None = None,
        *,
        colored: bool = False,
        colors: int | None = None,
        projected: bool = False,
        route: str = "auto",
        **model: Any,
    ) -> None:
        self.family, self.other = family, comparable(family, other)
        self.projected, self.route = bool(projected) and family.roots > 0, route
        if colored or colors is not None:
            needed = max(family.vertices, self.other.vertices)
            colors = needed if colors is None else integer("colors (one for each vertex of a copy)", colors, needed)
        self.setting = Setting.of(0 if projected else family.roots, colors=colors, **model)

    def first(self, family: Family) -> Census:
        """E[P]; under a prior, E[P times x at each root]."""
        census = first_moments(family, self.projected)
        if isinstance(self.setting.spike, Spike):
            return census
        return {term.times_roots(): weight for term, weight in census.items()}

    def second(self) -> Census:
        binary, signs = self.setting.binary, self.setting.spike.signs
        return second_moments(self.family, self.other, self.route, projected=self.projected, binary=binary, signs=signs)

    def target(self, power: int = 1) -> Expr:
        """The product of x over the roots, to a power; under a prior, the mean of its square."""
        spike = self.setting.spike
        if isinstance(spike, Prior):
            return spike.moment(2) ** self.setting.roots
        return Mul(*spike.roots) ** power


def mean(family: Family, **options: Unpack[Options]) -> Expr:
    """E[P] for a fixed x, at the roots `at`. Under a prior, E[P times x at each root]. One term a template.

    >>> from estimators import walk
    >>> mean(walk(3)), mean(walk(2), x=[1, 2, 3, 4], lam=1, at=(0, 3))
    (lam**3*(n - 3)*(n - 2), 52)
    """
    question = _Question(family, **options)
    return total(question.first(family), question.setting)


def second_moment(family: Family, **options: Unpack[Options]) -> Expr:
    """E[P^2]; if `colored`, E[p_c^2] over the coloring too, not rescaled.

    Walks and cycles cost length^2 terms, the tensor families of width 1 up to length^6, and any other family
    2^edges for each template. That work is kept for the next call on the family.

    >>> from estimators import walk
    >>> second_moment(walk(2))
    (n - 2)*(lam**4*(n - 3) + (lam**2 + 1)**2)
    >>> second_moment(walk(2), n=10, lam=0, colored=True)
    16/9
    """
    question = _Question(family, **options)
    return total(question.second(), question.setting)


def covariance(family: Family, other: Family, **options: Unpack[Options]) -> Expr:
    """E[P Q] - mean(P) mean(Q), for two families with the same roots.

    With roots and a prior, that is the covariance of what is left of P and Q after taking away their multiples of
    the product of x over the roots. (If E[x^2] is not 1, the product of the means is divided by E[x^2]^roots.)

    >>> from estimators import cycle
    >>> covariance(cycle(3), cycle(4), lam=0)
    0
    """
    question = _Question(family, other, **options)
    ours, theirs, both = question.first(family), question.first(other), question.second()
    totals = Totals(question.setting, ours, theirs, both)
    scale = question.target(0)
    if scale == 0:
        return totals.expression(totals(both))
    product = totals(ours) * totals(theirs)
    scaled = totals.expression(totals(both) * totals.constant(scale) - product)
    return scaled / scale if scale.is_number else tidy(scaled / scale)


def variance(family: Family, **options: Unpack[Options]) -> Expr:
    """second_moment - mean^2; see `covariance`.

    >>> from estimators import cycle
    >>> variance(cycle(3), lam=0)
    n*(n - 2)*(n - 1)/6
    """
    return covariance(family, family, **options)


def bias(family: Family, **options: Unpack[Options]) -> Expr:
    """The bias of P, divided by its mean at x = 1 (lam^degree size), as an estimate of the product of x over the roots.

    Under a prior, both the estimate and its target are multiplied by x at each root, as in `mean`.

    >>> from estimators import walk
    >>> bias(walk(3)), bias(walk(2), x=[1, 2, 3, 4], at=(0, 3))
    (0, 22)
    """
    question = _Question(family, **options)
    census, setting = question.first(family), question.setting
    if setting.diagonal:
        return -question.target()
    if len({term.signal for term in census}) == 1:  # lam cancels, even if it is 0
        setting = replace(setting, lam=Integer(1))
    norm = total(census, replace(setting, spike=Prior.of(_one)))
    if norm == 0:
        raise ValueError(f"{family} has mean 0 at x = 1 for this n and lam, so it cannot be scaled to an estimate")
    return tidy(total(census, setting) / norm - question.target())


def correlation(family: Family, **options: Unpack[Options]) -> Expr:
    """E<P, X> / sqrt(E|P|^2 E|X|^2), where X is 1, x or xx' by the number of roots (Lemmas 2.1, B.19 and C.12).

    It is not squared. It concerns the whole vector or matrix, or with `at`, that one entry.

    >>> from estimators import walk
    >>> correlation(walk(1), n=2, lam=1)
    1/2
    """
    question = _Question(family, **options)
    setting, second = question.setting, question.second()
    if options.get("at") is not None and isinstance(setting.spike, Spike):
        aligned = total(question.first(family), setting) * question.target()
        norms = total(second, setting) * question.target(2)
    elif options.get("at") is not None:
        aligned, norms = total(question.first(family), setting), total(second, setting) * question.target()
    else:
        roots, everywhere = setting.roots, options.copy()
        everywhere["projected"] = True
        setting = _Question(family, **everywhere).setting
        aligned = total(first_moments(family, projected=True), setting)
        # |x|^4 is a sum over two indices that may coincide, just like a pair of copies.
        square = Overlap(0, 0, (), (), ((2, 1),) * (roots > 0), ((2, 1),) * (roots > 1), (0, 0))
        norms = total({square: 1}, replace(setting, colors=None))
        if isinstance(setting.spike, Spike):
            norms *= total(summed_over_roots(second), setting)
        else:  # all entries are alike
            norms *= falling(setting.n, roots) * total(second, question.setting)
    if norms == 0:
        raise ValueError(f"the correlation is undefined, since {family} or the spike is zero there")
    return over_square_root(aligned, norms)


def _one(k: int) -> int:
    return 1
