"""Chooses, for the moments, between the fast routes and the general one."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sympy import Expr, Integer, Mul

from estimators.families import Family
from estimators.models.model import Model

from .algebra import falling
from .keywords import check_one_model, expectations_of, short_form
from .rank_one import RankOneQuestion, squared_norm
from .setting import Setting, Spike
from .shape import comparable
from .targets import Target

if TYPE_CHECKING:
    from .planted.question import GeneralQuestion

ROUTES = ("auto", "closed", "subsets", "shapes", "gluing")


def ask(
    family: Family,
    other: Family | None = None,
    *,
    model: Model | str,
    target: Target | None,
    colored: bool,
    colors: int | None,
    projected: bool,
    route: str,
    **setting: Any,
) -> "RankOneQuestion | GeneralQuestion":
    """The question that the arguments of `mean` or its kin pose. `setting` holds n, lam, prior, x and at."""
    other = comparable(family, other)
    if route not in ROUTES:
        raise ValueError(f"route must be one of {', '.join(ROUTES)}, not {route!r}")
    check_one_model(model, target, setting)
    if route != "gluing" and (short := short_form([family, other], model, target, setting)):
        is_named = not isinstance(model, Model)  # a short name brings its own target
        options: dict[str, Any] = {"colored": colored, "colors": colors, "projected": projected, "route": route}
        aimed, whole = is_named or target is not None, is_named and setting["at"] is None
        return RankOneQuestion(family, other, aimed=aimed, whole=whole, **options, **short)
    if colored or colors is not None or projected or route not in ("auto", "gluing"):
        trait = family.unusual or other.unusual
        raise ValueError(
            "colored, projected and the routes other than 'gluing' need a plain family in a model of rank one with "
            f"noise of variance 1{f', but this family has {trait}' if trait else ''}"
        )
    return ask_in_general(family, other, model=model, target=target, **setting)


def ask_in_general(
    family: Family, other: Family | None = None, *, model: Model | str, target: Target | None = None, **setting: Any
) -> "GeneralQuestion":
    """The same question, for the route that serves any family and model."""
    from .planted.question import GeneralQuestion  # which loads numba

    other = comparable(family, other)
    check_one_model(model, target, setting)
    scales = None
    if not isinstance(model, Model):
        short = Setting.of(family.roots, family.order, model=model, **setting)
        scales = partial(_scales_of_correlation, short, whole=setting["at"] is None)
    return GeneralQuestion(family, other, expectations_of([family, other], model, target, setting), scales)


def _scales_of_correlation(setting: Setting, whole: bool) -> tuple[Expr, Expr]:
    """What `GeneralQuestion` takes as `scales`, for the `whole` vector or matrix of rank one, or for one entry."""
    spike, roots = setting.spike, setting.roots
    if whole and roots > (0 if isinstance(spike, Spike) else 2):
        raise ValueError("for this family and spike the correlation is that of one entry: say which, with at=")
    if isinstance(spike, Spike):
        return Mul(*spike.roots), Mul(*spike.roots) ** 2
    if not whole:
        return Integer(1), spike.moment(2) ** roots
    entries = falling(setting.n, roots)
    return entries, entries * squared_norm(replace(setting, roots=0), roots)
