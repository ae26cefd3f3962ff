"""The exact moments of a family's polynomial, under any noise with independent entries of mean 0 and variance 1."""

from collections.abc import Callable
from dataclasses import replace
from inspect import cleandoc
from typing import Any, TypeVar

from sympy import Expr, Integer, Mul

from estimators.core.inputs import integer
from estimators.families import Family

from .algebra import falling, over_square_root, tidy
from .overlaps import Census, Overlap, alike, first_moments, summed_over_roots
from .priors import Prior
from .routes import second_moments
from .setting import Setting, Spike
from .shape import comparable
from .totals import Totals, total

Function = TypeVar("Function", bound=Callable[..., Expr])

_KEYWORDS = """\
n : int or sympy.Expr, optional
    The dimension; by default the symbol n, or the length of `x`. In `lam`, `prior` and `x`, a symbol named n
    stands for it.
lam : number or sympy.Expr, optional
    The signal strength; by default the symbol lam. A float is read as the decimal that it prints as, or in an
    exponent, as the simple fraction that it rounds.
prior : str, law, dict or callable, optional
    The law of a coordinate of x: a name, a law, {k: E[x^k]}, or a function of k. By default +1 or -1.
x : sequence or dict, optional
    A fixed spike in place of a prior, as its entries or as {value: multiplicity}.
at : int or tuple of int, optional
    The indices of the roots; by default the first ones.
model : {"additive", "binary"}
    Under "additive", E[Y^2 | x] = 1 + (lam prod x)^2. Under "binary", Y is +1 or -1 with mean lam prod x, which
    must not exceed 1 in size.
colored : bool
    Count only the copies that are colorful in a uniform random coloring. The result is not rescaled.
colors : int, optional
    The number of colors; by default one for each vertex of a copy. Giving it implies `colored`.
projected : bool
    Use the scalar <P, x> or <P, xx'> in place of an entry of P.
route : {"auto", "closed", "subsets", "shapes"}
    How the pairs of copies are classed. All give the same value."""


def _with_parameters(function: Function) -> Function:
    """Write the keywords that all the moments share into a docstring."""
    function.__doc__ = cleandoc(function.__doc__ or "").replace("{keywords}", _KEYWORDS)
    return function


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
        self.setting = Setting.of(0 if projected else family.roots, family.order, colors=colors, **model)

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

    def covariance(self) -> Expr:
        ours, theirs, both = self.first(self.family), self.first(self.other), self.second()
        totals = Totals(self.setting, ours, theirs, both)
        scale = self.target(0)
        if scale == 0:
            return totals.expression(totals(both))
        product = totals(ours) * totals(theirs)
        scaled = totals.expression(totals(both) * totals.constant(scale) - product)
        return scaled / scale if scale.is_number else tidy(scaled / scale)


def _not_negative(name: str, value: Expr) -> Expr:
    """Not every impossible model shows in its keywords, such as a function that gives the moments of no law."""
    if value.is_number and value.is_negative:
        raise ValueError(
            f"this model cannot exist, since its {name} would be negative: check the moments of the prior, "
            "and under the binary model, that |lam prod x| is at most 1 on every edge"
        )
    return value


@_with_parameters
def mean(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E[P] for a fixed x, at the roots `at`. Under a prior, E[P times x at each root]. One term a template.

    Parameters
    ----------
    family : Family
        The polynomial P.
    {keywords}

    Returns
    -------
    sympy.Expr
        The exact mean.

    Examples
    --------
    >>> from estimators import walk
    >>> mean(walk(3)), mean(walk(2), x=[1, 2, 3, 4], lam=1, at=(0, 3))
    (lam**3*(n - 3)*(n - 2), 52)
    """
    question = _Question(
        family,
        n=n,
        lam=lam,
        prior=prior,
        x=x,
        at=at,
        model=model,
        colored=colored,
        colors=colors,
        projected=projected,
        route=route,
    )
    return total(question.first(family), question.setting)


@_with_parameters
def second_moment(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E[P^2]; if `colored`, E[p_c^2] over the coloring too, not rescaled.

    Walks and cycles cost length^2 terms, the tensor families of width 1 up to length^6, and any other family
    2^edges for each template. That work is kept for the next call on the family.

    Parameters
    ----------
    family : Family
        The polynomial P.
    {keywords}

    Returns
    -------
    sympy.Expr
        The exact second moment.

    Examples
    --------
    >>> from estimators import walk
    >>> second_moment(walk(2))
    (n - 2)*(lam**4*(n - 3) + (lam**2 + 1)**2)
    >>> second_moment(walk(2), n=10, lam=0, colored=True)
    16/9
    """
    question = _Question(
        family,
        n=n,
        lam=lam,
        prior=prior,
        x=x,
        at=at,
        model=model,
        colored=colored,
        colors=colors,
        projected=projected,
        route=route,
    )
    return _not_negative("second moment", total(question.second(), question.setting))


@_with_parameters
def covariance(
    family: Family,
    other: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E[P Q] - mean(P) mean(Q), for two families with the same roots.

    With roots and a prior, that is the covariance of what is left of P and Q after taking away their multiples of
    the product of x over the roots. (If E[x^2] is not 1, the product of the means is divided by E[x^2]^roots.)

    Parameters
    ----------
    family : Family
        The polynomial P.
    other : Family
        The polynomial Q.
    {keywords}

    Returns
    -------
    sympy.Expr
        The exact covariance.

    Examples
    --------
    >>> from estimators import cycle
    >>> covariance(cycle(3), cycle(4), lam=0)
    0
    """
    question = _Question(
        family,
        other,
        n=n,
        lam=lam,
        prior=prior,
        x=x,
        at=at,
        model=model,
        colored=colored,
        colors=colors,
        projected=projected,
        route=route,
    )
    return question.covariance()


@_with_parameters
def variance(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """second_moment - mean^2; see `covariance`.

    Parameters
    ----------
    family : Family
        The polynomial P.
    {keywords}

    Returns
    -------
    sympy.Expr
        The exact variance.

    Examples
    --------
    >>> from estimators import cycle
    >>> variance(cycle(3), lam=0)
    n*(n - 2)*(n - 1)/6
    """
    question = _Question(
        family,
        n=n,
        lam=lam,
        prior=prior,
        x=x,
        at=at,
        model=model,
        colored=colored,
        colors=colors,
        projected=projected,
        route=route,
    )
    return _not_negative("variance", question.covariance())


@_with_parameters
def bias(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """The bias of P, divided by its mean at x = 1 (lam^degree size), as an estimate of the product of x over the roots.

    Under a prior, both the estimate and its target are multiplied by x at each root, as in `mean`.

    Parameters
    ----------
    family : Family
        The polynomial P.
    {keywords}

    Returns
    -------
    sympy.Expr
        The exact bias.

    Examples
    --------
    >>> from estimators import walk
    >>> bias(walk(3)), bias(walk(2), x=[1, 2, 3, 4], at=(0, 3))
    (0, 22)
    """
    question = _Question(
        family,
        n=n,
        lam=lam,
        prior=prior,
        x=x,
        at=at,
        model=model,
        colored=colored,
        colors=colors,
        projected=projected,
        route=route,
    )
    census, setting = question.first(family), question.setting
    if setting.diagonal:
        return -question.target()
    if len({term.signal for term in census}) == 1:  # lam cancels, even if it is 0
        setting = replace(setting, lam=Integer(1))
    norm = total(census, replace(setting, spike=Prior.of(_one)))
    if norm == 0:
        raise ValueError(f"{family} has mean 0 at x = 1 for this n and lam, so it cannot be scaled to an estimate")
    return tidy(total(census, setting) / norm - question.target())


@_with_parameters
def correlation(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E<P, X> / sqrt(E|P|^2 E|X|^2), where X is 1, x or xx' by the number of roots.

    It is not squared. It concerns the whole vector or matrix, or with `at`, that one entry.

    Parameters
    ----------
    family : Family
        The polynomial P.
    {keywords}

    Returns
    -------
    sympy.Expr
        The exact correlation.

    Examples
    --------
    >>> from estimators import walk
    >>> correlation(walk(1), n=2, lam=1)
    1/2
    """
    question = _Question(
        family,
        n=n,
        lam=lam,
        prior=prior,
        x=x,
        at=at,
        model=model,
        colored=colored,
        colors=colors,
        projected=projected,
        route=route,
    )
    setting, second = question.setting, question.second()
    if at is not None and isinstance(setting.spike, Spike):
        aligned = total(question.first(family), setting) * question.target()
        norms = total(second, setting) * question.target(2)
    elif at is not None:
        aligned, norms = total(question.first(family), setting), total(second, setting) * question.target()
    else:
        roots = setting.roots
        setting = Setting.of(0, family.order, n=n, lam=lam, prior=prior, x=x, model=model, colors=setting.colors)
        aligned = total(first_moments(family, projected=True), setting)
        # |x|^4 is a sum over two indices that may coincide, just like a pair of copies.
        first_index, second_index = (alike(2, 1) if roots > k else () for k in (0, 1))
        square = Overlap(signal=0, noise=0, roots=(), inner=(), left=first_index, right=second_index, sizes=(0, 0))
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
