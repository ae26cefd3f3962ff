"""The public questions: the best test and the best estimator of a given degree."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from inspect import Parameter, signature
from typing import Any

from sympy import Expr, expand

from estimators.core.inputs import integer
from estimators.families import Family, Template
from estimators.families.family import as_family
from estimators.families.terms import as_weight
from estimators.models.model import Model
from estimators.models.signals import Spiked

from ..keywords import is_product, sorts_of_roots
from ..planted.reading import Reading
from ..targets import Target, product_of_roots
from .results import Advantage, BestEstimator, Optimum

BASES = ("all", "multilinear", "trees")

Basis = str | list[Family]


def advantage(
    model: Model, null: Model, degree: int, *, n: Any = None, basis: str | Iterable[Family] = "all"
) -> Advantage:
    """Find the most that E_model[f]^2 / E_null[f^2] can be, over the polynomials f of at most a given degree.

    Parameters
    ----------
    model : Model
        The planted law.
    null : Model
        The law to tell it from, with the same entries. It is quickest if those are independent.
    degree : int
        The largest degree of f in the entries.
    n : int, sympy.Expr or dict, optional
        The number of vertices, or {sort: number}; by default symbolic.
    basis : {"all", "multilinear", "trees"} or list of Family
        What f may be a combination of, beside a constant: any monomials; those with no repeated entry; connected
        templates with no cycle; or these families, which have no roots.

    Returns
    -------
    Advantage
        With `squared`, its `terms` by template, and the best `polynomial`.

    Examples
    --------
    >>> from estimators import ErdosRenyi, PlantedSubgraph
    >>> from sympy import Symbol
    >>> advantage(PlantedSubgraph(Symbol("rho"), 0.5), ErdosRenyi(0.5), 1).squared
    n*rho**4*(n - 1)/2 + 1
    """
    degree = integer("degree", degree, minimum=0)
    members = _checked_basis(basis, degree, roots=0)
    readings = Reading(model, n), Reading(_checked_null(model, null), n)
    search = partial(_best_test, model, null, degree, n, members)
    ratio = _low_degree_ratio(*readings, degree) if members == "all" else None
    optimum = search() if ratio is None else _Known(ratio, search)
    return Advantage(optimum.value, _optimum=optimum)


def best_estimator(
    model: Model,
    degree: int,
    *,
    n: Any = None,
    target: Target | None = None,
    at: Any = None,
    basis: str | Iterable[Family] = "all",
) -> BestEstimator:
    """Find the least that E[(f - target)^2] can be, over the polynomials f of at most a given degree.

    Parameters
    ----------
    model : Model
        The law of the data and of the latents.
    degree : int
        The largest degree of f in the entries.
    n : int, sympy.Expr or dict, optional
        The number of vertices, or {sort: number}; by default symbolic. Only small bases allow symbols.
    target : callable, optional
        A function of the roots' latents, with one argument for each root. By default the latent of one root.
    at : str or tuple, optional
        The roots' sorts, in a model with several.
    basis : {"all", "multilinear", "trees"} or list of Family
        What f may be a combination of, beside a constant: any monomials; those with no repeated entry; templates with
        no cycle and a root in every component; or these families.

    Returns
    -------
    BestEstimator
        With `mmse`, `explained`, its `terms` by template, and the best `polynomial`.

    Examples
    --------
    >>> from estimators import Spiked
    >>> best_estimator(Spiked(1, prior={0: 0.5, 1: 0.5}), 1, n=4).explained
    125/437
    """
    from ..planted.expectations import Expectations  # which loads numba
    from .projection import Projection

    degree = integer("degree", degree, minimum=0)
    roots = 1 if target is None else _arity(target)
    members = _checked_basis(basis, degree, roots)
    reading = Reading(model, n)
    if target is None and any(isinstance(law, tuple) for law in model.latents.values()):
        raise ValueError(f"a latent of {model} has several coordinates: choose one, as in target=lambda x: x[0]")
    constant = [(Template.of([], roots, roots), as_weight(1))]
    families = [Family.from_terms(constant, order=model.order, ordered=False, name="1")]
    root_sorts = sorts_of_roots(families if isinstance(members, str) else members, model, at)
    if target is None or is_product(target, reading, root_sorts):
        target = product_of_roots  # which allows the quicker expansion in powers of the latents
    E = Expectations(model, n, root_sorts=root_sorts, ordered=_is_ordered(members), target=target)
    mean_square = E.expression(E([], target_power=2))
    optimum = Projection(E, E, n, degree, members)
    if optimum.value.is_infinite or (mean_square - optimum.value).is_negative:
        raise ValueError(f"{model} cannot exist, since its moments make a mean square negative")
    mmse = mean_square - optimum.value
    return BestEstimator(expand(mmse) if mmse.is_number else mmse, optimum.value, _optimum=optimum)


class _Known:
    """An optimum whose value came by a short cut. The search is made only if more is asked."""

    def __init__(self, value: Expr, search: Callable[[], Optimum]) -> None:
        self.value, self.search = value, search

    @cached_property
    def found(self) -> Optimum:
        return self.search()

    def terms(self) -> dict[Any, Expr]:
        return self.found.terms()

    def polynomial(self) -> Family:
        return self.found.polynomial()


def _best_test(model: Model, null: Model, degree: int, n: Any, basis: Basis) -> Optimum:
    from ..planted.expectations import Expectations  # which loads numba
    from .entries import DependsOnLatents
    from .independent import IndependentNull
    from .projection import Projection

    means, squares = (Expectations(law, n, root_sorts=(), ordered=_is_ordered(basis)) for law in (model, null))
    if isinstance(basis, str) and degree > 0:
        with suppress(DependsOnLatents):
            return IndependentNull(means, squares, n, degree, basis)
    return Projection(means, squares, n, degree, basis)


def _low_degree_ratio(planted: Reading, pure: Reading, degree: int) -> Expr | None:
    """The squared advantage of a spike of signs over Gaussian noise at a numeric n; None in any other case."""
    from ...kikuchi.low_degree import squared_low_degree_ratio  # whose module imports this package's parent

    model, null, standard = planted.model, pure.model, Spiked(0)
    if type(model) is not Spiked or type(null) is not Spiked or model.has_several:
        return None
    if model.latents != standard.latents or not model.noise == null.noise == standard.noise:
        return None
    (size,) = planted.sizes.values()
    if any(lam != 0 for lam in null.strengths(pure)) or not size.is_number or size < model.order:
        return None
    return squared_low_degree_ratio(int(size), model.order, degree, *model.strengths(planted))


def _checked_null(model: Model, null: Model) -> Model:
    for name, law in ("model", model), ("null", null):
        if not isinstance(law, Model):
            raise ValueError(f"{name} must be a Model, such as estimators.Spiked(0) or ErdosRenyi(p), not {law!r}")
    ours, theirs = ((law.sorts, sorted(map(sorted, law.kinds)), law.channels) for law in (model, null))
    if ours != theirs:
        raise ValueError(
            f"the model and the null must have the same sorts, entries and channels, but {model} has {ours} "
            f"and {null} has {theirs}"
        )
    return null


def _checked_basis(basis: Any, degree: int, roots: int) -> Basis:
    if isinstance(basis, str) and basis in BASES:
        return basis
    families = [] if isinstance(basis, str) or not isinstance(basis, Iterable) else list(map(as_family, basis))
    if not families:
        raise ValueError(f"basis must be one of {', '.join(BASES)}, or a list of families, not {basis!r}")
    for family in families:
        if family.roots != roots:
            raise ValueError(
                f"{family} has {family.roots} roots, but {roots} are needed: one for each latent of the target"
            )
        if family.degree > degree:
            raise ValueError(f"{family} has degree {family.degree}, which is above degree={degree}")
        if family.ordered != families[0].ordered:
            raise ValueError("the families of a basis must all be ordered, or all unordered")
    return families


def _is_ordered(basis: Basis) -> bool:
    return not isinstance(basis, str) and basis[0].ordered


def _arity(target: Any) -> int:
    """The number of arguments that a target requires."""
    parameters = signature(target).parameters.values() if callable(target) else []
    positional = Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD
    required = [p for p in parameters if p.kind in positional and p.default is Parameter.empty]
    if not required:
        raise ValueError(
            f"target must be a function with an argument for each root, as in lambda x, y: x * y, not {target!r}"
        )
    return len(required)
