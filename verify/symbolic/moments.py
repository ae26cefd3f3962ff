"""The exact moments of a family's polynomial."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Any, TypeVar

from sympy import Expr

from estimators.core.inputs import integer
from estimators.families import Family
from estimators.models.model import Model

from .algebra import over_square_root
from .questions import Target, ask, ask_in_general

Function = TypeVar("Function", bound=Callable[..., Expr])

_SETTING = """\
n : int, sympy.Expr or dict, optional
    The number of vertices, or {sort: number}. By default the symbol n, a symbol such as n_row for each of several
    sorts, or the length of `x`. In the parameters, a symbol of that name stands for it.
lam : number or sympy.Expr, optional
    Without a model object: the signal strength; by default the symbol lam. A float is read as the decimal that it
    prints as, or in an exponent, as the simple fraction that it rounds.
prior : str, law, dict or callable, optional
    Without a model object: the law of a coordinate of x, as a name, a law, {k: E[x^k]}, or a function of k. By
    default +1 or -1.
x : sequence or dict, optional
    A fixed spike in place of a prior, as its entries or as {value: multiplicity}.
at : int, str or tuple, optional
    The indices of the roots; by default the first ones. In a model with several sorts, the roots' sorts.
model : Model, "additive" or "binary"
    The law of the data. "additive" is short for `Spiked(lam, prior)`, and "binary" for `SpikedSigns(lam, prior)`;
    under a prior, both have the product of x over the roots as their target."""

_OPTIONS = """\
target : callable, optional
    With a model object: what P estimates, as a function of the roots' latents. By default 1.
colored : bool
    Count only the copies that are colorful in a uniform random coloring. The result is not rescaled. This and the
    next two need a plain family and a model of rank one.
colors : int, optional
    The number of colors; by default one for each vertex of a copy. Giving it implies `colored`.
projected : bool
    Use the scalar <P, x> or <P, xx'> in place of an entry of P.
route : {"auto", "closed", "subsets", "shapes", "gluing"}
    How the pairs of copies are classed. All give the same value, and the last serves any family and model."""


def _with_parameters(function: Function) -> Function:
    """Write the keywords that all the moments share into a docstring."""
    text = cleandoc(function.__doc__ or "").replace("{keywords}", f"{_SETTING}\n{_OPTIONS}")
    function.__doc__ = text.replace("{setting}", _SETTING)
    return function


def _not_negative(name: str, value: Expr) -> Expr:
    """Not every impossible model shows in its keywords, such as a function that gives the moments of no law."""
    is_negative = value.p < 0 if value.is_Rational else value.is_number and value.is_negative  # deductions are slow
    if is_negative:
        raise ValueError(
            f"this model cannot exist, since its {name} would be negative: check the moments of the prior "
            "and of the entries, and under the binary model, that |lam prod x| is at most 1 on every edge"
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
    model: Model | str = "additive",
    target: Target | None = None,
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E[P target]. With a model object or a fixed x that is E[P]; under a prior, E[P times x at each root].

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
    return ask(**locals()).mean()


@_with_parameters
def second_moment(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
    target: Target | None = None,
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
    return _not_negative("second moment", ask(**locals()).second_moment())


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
    model: Model | str = "additive",
    target: Target | None = None,
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E[P Q] - mean(P) mean(Q), for two families with the same roots.

    With a target, it is the covariance of what is left of P and Q after taking away their best multiples of it. So
    the product of the means is divided by the target's mean square.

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
    return ask(**locals()).covariance()


@_with_parameters
def variance(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
    target: Target | None = None,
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
    return _not_negative("variance", ask(**locals()).covariance())


@_with_parameters
def bias(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
    target: Target | None = None,
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """The bias of P, divided by its mean at x = 1 (lam^degree size), as an estimate of the product of x over the roots.

    Under a prior, both the estimate and its target are multiplied by x at each root, as in `mean`. It needs a plain
    family, and `lam` with `prior` or `x`.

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
    return ask(**locals()).bias()


@_with_parameters
def correlation(
    family: Family,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
    target: Target | None = None,
    colored: bool = False,
    colors: int | None = None,
    projected: bool = False,
    route: str = "auto",
) -> Expr:
    """E<P, X> / sqrt(E|P|^2 E|X|^2), where X is 1, x or xx' by the number of roots.

    It is not squared. It concerns the whole vector or matrix, or with `at`, that one entry. With a model object it
    always concerns one entry, and X is the target.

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
    aligned, norms = ask(**locals()).alignment()
    if norms == 0:
        raise ValueError(f"the correlation is undefined, since {family} or its target is zero there")
    return over_square_root(aligned, norms)


@_with_parameters
def moment(
    family: Family,
    k: int,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
) -> Expr:
    """E[P^k].

    Parameters
    ----------
    family : Family
        The polynomial P.
    k : int
        The power, at least 1.
    {setting}

    Returns
    -------
    sympy.Expr
        The exact moment.

    Examples
    --------
    >>> from estimators import cycle
    >>> moment(cycle(3), 4, n=3, lam=0)
    27
    """
    return ask_in_general(family, n=n, lam=lam, prior=prior, x=x, at=at, model=model).moment(integer("k", k))


@_with_parameters
def cumulant(
    family: Family,
    k: int,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
) -> Expr:
    """The k-th cumulant of P: its mean, its variance, its third central moment, and so on.

    Parameters
    ----------
    family : Family
        The polynomial P.
    k : int
        The order, at least 1.
    {setting}

    Returns
    -------
    sympy.Expr
        The exact cumulant.

    Examples
    --------
    >>> from estimators import Spiked, cycle
    >>> cumulant(cycle(3), 4, n=6, model=Spiked(0, noise="rademacher"))
    320
    """
    return ask_in_general(family, n=n, lam=lam, prior=prior, x=x, at=at, model=model).cumulant(integer("k", k))
