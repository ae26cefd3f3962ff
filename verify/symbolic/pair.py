"""The moment of one pair of copies, given the latents of their vertices."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any

from sympy import Expr, Mul

from estimators.core.inputs import integer
from estimators.models.graphs import GraphByDensity
from estimators.models.latents import Discrete
from estimators.models.model import Model, Powers, uncentered
from estimators.models.signals import SpikedSigns

from .algebra import exact
from .planted.reading import Reading
from .setting import SLOPES, entries, named_model

Edge = tuple[Any, ...]


def pair_moment(
    alpha: Iterable[Any],
    beta: Iterable[Any],
    x: Any,
    lam: Any = None,
    *,
    model: Model | str = "additive",
    ordered: bool | None = None,
    n: Any = None,
    sorts: Sequence[Any] | Mapping[int, Any] | None = None,
    channels: tuple[Any, Any] = (0, 0),
) -> Expr:
    """E[chi_alpha chi_beta] for a fixed x: the product over the edges of E[Y^k], for an edge that occurs k times.

    Parameters
    ----------
    alpha, beta : sequence
        Each copy as a list of edges, which may repeat, or as the vertices of a walk. Vertices are indices into x.
    x : sequence or dict
        The spike, as its entries or as {value: multiplicity}; with a model object, the latents.
    lam : number or sympy.Expr, optional
        Without a model object: the signal strength.
    model : Model, "additive" or "binary"
        Under "additive", Y is lam prod x plus a standard Gaussian. Under "binary" it is a sign with that mean.
    ordered : bool, optional
        Whether the order within an edge matters. By default a matrix is symmetric, and a tensor is ordered unless
        the model has several sorts.
    n : int, sympy.Expr or dict, optional
        The sizes, for a model object whose parameters depend on them.
    sorts : sequence or dict, optional
        The sort of each vertex, for a model with several.
    channels : pair, default (0, 0)
        Which data set each copy reads: a number, or a list with one for each edge.

    Returns
    -------
    sympy.Expr
        The exact moment.

    Examples
    --------
    >>> from sympy import symbols
    >>> pair_moment([0, 1, 2], [(1, 0), (1, 3)], symbols("a b c d"), symbols("lam"))
    b**2*c*d*lam**2*(a**2*b**2*lam**2 + 1)
    >>> from estimators import BlockModel
    >>> pair_moment([0, 1, 2], [0, 1], x=[0, 0, 1], model=BlockModel([[0.5, 0.1], [0.1, 0.5]]))
    1/20
    """
    if isinstance(model, Model):
        if lam is not None:
            raise ValueError(f"give either a model object or lam=, not both: {model} holds its own parameters")
        if ordered and len(model.sorts) > 1:
            raise ValueError(f"{model} has several sorts, which tell an entry's indices apart: use ordered=False")
        ordered = False if len(model.sorts) > 1 else ordered
        return _in_model(_powers([alpha, beta], channels, model.channels, ordered), x, Reading(model, n), sorts)
    if sorts is not None or n is not None:
        raise ValueError("sorts= and n= go with a model object, such as model=Rectangular(lam)")
    kind, lam = named_model(model), exact("lam", lam)
    edges = _powers([alpha, beta], channels, data_sets=1, ordered=ordered)
    values = entries(x, set().union(*edges))
    moments = []
    for edge, (k,) in edges.items():
        spike = Mul(*(values[v] for v in edge))
        kind.check_means(lam, [(1, spike)])
        mean = lam * spike
        if k <= 2:
            moments.append(mean if k == 1 else 1 + (1 + SLOPES[kind]) * mean**2)
        else:
            unit = kind(1)
            moments.append(Reading(unit, None).entry_moment((k,), unit.kinds[0], [mean, 1]))
    return Mul(*moments)


def _in_model(edges: Mapping[Edge, Powers], x: Any, reading: Reading, sorts: Any) -> Expr:
    model, base = reading.model, uncentered(reading.model)
    if isinstance(base, GraphByDensity):
        raise ValueError(f"{model} is known only by its densities, so it has no moments given the latents")
    if sorts is None and len(model.sorts) > 1:
        raise ValueError(f"{model} has several sorts, so sorts= must give that of each vertex")
    used = set().union(*edges)
    given = entries(x, used) if isinstance(x, Mapping) else {v: _at("x", x, v) for v in used}
    latents = {v: (reading.support(Discrete({value: 1})) or [])[0][0] for v, value in given.items()}  # made exact
    sort_of = {v: model.sorts[0] if sorts is None else str(_at("sorts", sorts, v)) for v in used}
    if unknown := set(sort_of.values()) - set(model.sorts):
        raise ValueError(f"a vertex has the sort {min(unknown)!r}, but {model} has only {model.sorts}")
    for v, latent in latents.items():  # a formula in the latents holds at any x, but a table only at its own values
        support = None if model.is_polynomial else reading.support(model.latents[sort_of[v]])
        if support and latent not in [value for value, _ in support]:
            raise ValueError(f"x holds {given[v]!r} at index {v}, but no latent of {model} takes that value")
    if isinstance(base, SpikedSigns):
        base.check_means(reading.value("lam", base.lam), [(1, prod(latents[v] for v in edge)) for edge in edges])
    moments = []
    for edge, powers in edges.items():
        if len(edge) != model.order or len(set(edge)) < len(edge):
            raise ValueError(f"{model} has no entry at {edge}: an entry has {model.order} distinct indices")
        moments.append(reading.entry_moment(powers, tuple(sort_of[v] for v in edge), [latents[v] for v in edge]))
    return Mul(*moments).xreplace(reading.users_symbols)


def _at(name: str, values: Any, vertex: Any) -> Any:
    try:
        value = values[integer(f"an index into {name}", vertex, 0)]
    except (LookupError, TypeError):
        raise ValueError(f"{name} must hold a value for each vertex, but has none at index {vertex}") from None
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else value


def _powers(copies: Sequence[Iterable[Any]], channels: Any, data_sets: int, ordered: bool | None) -> dict[Edge, Powers]:
    """How often the copies hold each edge, in each channel."""
    if not isinstance(channels, tuple | list) or len(channels) != len(copies):
        raise ValueError(f"channels must be a pair, with those of alpha and those of beta, not {channels!r}")
    times: dict[Edge, Counter[int]] = defaultdict(Counter)
    for copy, read in zip(copies, channels, strict=True):
        edges = _edges(copy, ordered)
        of_edges = list(read) if isinstance(read, Iterable) else [read] * len(edges)
        if len(of_edges) != len(edges) or not set(of_edges) <= set(range(data_sets)):
            raise ValueError(f"each of the {len(edges)} edges needs a channel below {data_sets}, but they have {read}")
        for edge, channel in zip(edges, of_edges, strict=True):
            times[edge][channel] += 1
    return {edge: tuple(counts[channel] for channel in range(data_sets)) for edge, counts in times.items()}


def _edges(copy: Iterable[Any], ordered: bool | None) -> list[Edge]:
    items: Sequence[Any] = list(copy)
    is_walk = not all(isinstance(item, Iterable) for item in items)
    edges: list[Edge] = list(zip(items, items[1:], strict=False)) if is_walk else [tuple(edge) for edge in items]
    keep_their_order = any(len(edge) > 2 for edge in edges) if ordered is None else ordered
    return edges if keep_their_order else [tuple(sorted(edge)) for edge in edges]
