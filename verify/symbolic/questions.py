"""Reads the keywords that all the moments share, and chooses between the fast routes and the general one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import comb, prod
from typing import TYPE_CHECKING, Any

from sympy import Dummy, Expr, Integer, Mul, expand

from estimators.families import Family
from estimators.models.latents import Discrete, Moments
from estimators.models.laws import Gaussian
from estimators.models.model import VERTEX, Model, Sorts
from estimators.models.parameters import every_kind
from estimators.models.signals import Spiked, SpikedSigns

from .algebra import falling
from .planted.reading import Reading
from .rank_one import RankOneQuestion, squared_norm
from .setting import Setting, Spike
from .shape import comparable
from .targets import Target, product_of_roots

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
    _check_one_model(model, target, setting)
    if route != "gluing" and not family.unusual and not other.unusual:
        options: dict[str, Any] = {"colored": colored, "colors": colors, "projected": projected, "route": route}
        if not isinstance(model, Model):
            return RankOneQuestion(family, other, whole=setting["at"] is None, model=model, **options, **setting)
        if short := _short_form(model, target, [family, other], setting):
            return RankOneQuestion(family, other, aimed=target is not None, **options, **short)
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
    from .planted.expectations import Expectations  # which loads numba
    from .planted.question import GeneralQuestion

    other = comparable(family, other)
    _check_one_model(model, target, setting)
    n, at, scales = setting["n"], setting["at"], None
    if not isinstance(model, Model):
        short = Setting.of(family.roots, family.order, model=model, **setting)
        if short.diagonal:
            raise ValueError(f"the roots of {family} are distinct, so they cannot be at {at}")
        scales = partial(_scales_of_correlation, short, whole=at is None)
        if isinstance(short.spike, Spike):
            model, n, at = _with_fixed_spike(short, short.spike, family.order)
        else:
            kind = SpikedSigns if short.binary else Spiked
            model = kind(short.lam, Moments(short.spike.moment), order=family.order)
            n, target = short.n, product_of_roots
    root_sorts = _root_sorts([family, other], model, at)
    expectations = Expectations(model, n, root_sorts=root_sorts, ordered=family.ordered, target=target)
    return GeneralQuestion(family, other, expectations, scales)


def _check_one_model(model: Model | str, target: Target | None, setting: dict[str, Any]) -> None:
    given = [name for name in ("lam", "prior", "x") if setting[name] is not None]
    if isinstance(model, Model) and given:
        raise ValueError(f"give either a model object or {given[0]}=, not both: {model} holds its own parameters")
    if not isinstance(model, Model) and target is not None:
        raise ValueError("target= goes with a model object, such as model=Spiked(lam)")


def _short_form(
    model: Model, target: Target | None, families: Sequence[Family], setting: dict[str, Any]
) -> dict[str, Any] | None:
    """The keywords of the fast routes, if they serve this model and target."""
    is_additive = type(model) is Spiked and not model.has_several
    if not (is_additive or type(model) is SpikedSigns) or model.order != families[0].order:
        return None
    if any(_repeats_a_vertex(family) for family in families):
        return None
    if target is not None and not _is_product(target, families[0].roots):
        return None
    reading, law = Reading(model, setting["n"]), model.latents[VERTEX]
    if isinstance(model, Spiked) and [reading.moment(model.noise, k, "noise") for k in (1, 2)] != [0, 1]:
        return None
    prior = reading.prior(law, "prior").source if isinstance(law, Discrete) else law
    size = reading.size(VERTEX)
    return {
        "n": reading.users_symbols.get(size) if setting["n"] is None else size,
        "lam": model.lams[0] if isinstance(model, Spiked) else model.lam,  # type: ignore[attr-defined]
        "prior": prior.given if isinstance(prior, Moments) else prior,
        "at": setting["at"],
        "model": "additive" if is_additive else "binary",
    }


def _repeats_a_vertex(family: Family) -> bool:
    if family.layers:
        return family.layers.width > 1 and family.roots > 0
    return any(len(set(edge)) < len(edge) for template, _ in family.factored for edge in template.edges)


def _is_product(target: Target, roots: int) -> bool:
    """Whether a target is the product of the roots' latents, on symbols and where a test such as x == y would show."""
    points = [[Dummy() for _ in range(roots)], *([value] * roots for value in (-1, 0, 1))]
    try:
        return all(expand(target(*point) - prod(point)) == 0 for point in points)
    except (TypeError, LookupError, ArithmeticError):  # the general route says what is wrong, if anything is
        return False


def _with_fixed_spike(setting: Setting, spike: Spike, order: int) -> tuple[Model, dict[str, Any], Sorts]:
    """A model with a sort for each value of a fixed x; the sizes of those sorts; and the sorts of the roots."""
    sizes = Counter(dict(spike.others))
    sizes.update(spike.roots)

    def entry_moment(k: int, *x: Any) -> Any:
        mean = setting.lam * prod(x)
        if setting.binary:
            return mean if k % 2 else 1
        return sum(comb(k, j) * mean ** (k - j) * Gaussian.moment(j) for j in range(k + 1))

    latents = {str(value): {value: 1} for value in sizes}
    model = Model(latents, dict.fromkeys(every_kind(list(latents), order), entry_moment), order)
    return model, {str(value): size for value, size in sizes.items()}, tuple(map(str, spike.roots))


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


def _root_sorts(families: Sequence[Family], model: Model, at: Any) -> Sorts:
    roots = families[0].roots
    stated = {family.root_sorts for family in families if family.root_sorts is not None}
    if at is not None:
        places = tuple(map(str, at if isinstance(at, Iterable) and not isinstance(at, str) else [at]))
        if len(places) != roots:
            raise ValueError(f"at needs a place for each of the {roots} roots, but is {at}")
        if len(model.sorts) > 1 or set(places) <= set(model.sorts):
            stated.add(places)
        elif len(set(places)) < roots:  # they are indices, and with one sort all distinct ones are alike
            raise ValueError(f"the roots are distinct, so they cannot be at {at}")
    if len(stated) > 1:
        raise ValueError(f"the roots are given different sorts: {' and '.join(map(str, sorted(stated)))}")
    if not stated and roots and len(model.sorts) > 1:
        example = (model.sorts * roots)[:roots]
        raise ValueError(f"{model} has several sorts, so those of the roots must be stated, as in at={example}")
    sorts = stated.pop() if stated else model.sorts[:1] * roots
    if unknown := set(sorts) - set(model.sorts):
        raise ValueError(f"a root has the sort {min(unknown)!r}, but {model} has only {model.sorts}")
    return sorts
