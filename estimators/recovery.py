"""`recover`: one door to every method."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .core import inputs
from .core.containers import is_networkx, unpack
from .core.inputs import Array, Rng
from .data.graphs import Graph, from_graph
from .data.missing import observed
from .data.results import Component, Recovery
from .data.sparse import dense_if_full, from_sparse
from .data.tables import Table, as_table, is_table
from .data.variances import beside_data
from .linalg.spectral import fix_sign, unit
from .methods import METHODS

# These methods never read a matrix's diagonal, so it may be NaN or missing. Of a tensor, the walks read every entry.
_IGNORE_DIAGONAL = ("saw", "color-coding", "nonbacktracking", "colorful-nonbacktracking", "bethe-hessian", "kikuchi")
_IGNORE_REPEATED_INDICES = ("kikuchi",)


def recover(
    Y: Any, method: str = "auto", rng: Rng = 0, *, symmetrize: bool = False, table: bool | None = None, **options: Any
) -> Recovery:
    """Estimate the direction of x from a matrix or tensor Y = lam x^(p) + noise, or the split of a graph.

    Parameters
    ----------
    Y : array_like, DataFrame or graph
        A symmetric matrix, a table, a tensor with equal sides, a networkx graph, or the result of `from_graph`. The
        default method accepts missing entries: masked ones, or NaN or NA in a DataFrame. Unless it is a table, a
        DataFrame's columns are matched to its rows by label. A SciPy sparse matrix stays sparse unless it is
        mostly full; its zeros are data.
    method : str
        "auto" needs no tuning, and says whether to believe its answer. docs/estimators.md lists the others.
    rng : int or numpy.random.Generator
        The seed of all random choices.
    symmetrize : bool
        Average an asymmetric matrix with its transpose, where it would be refused.
    table : bool, optional
        Whether the rows and the columns are different things. By default they are just if their numbers differ.
        A table's columns may each have their own units and law; `column_vectors` is in those units.
    **options
        The method's own keywords. "auto" takes `components`, `variance`, `center` and `budget`.

    Returns
    -------
    Recovery
        For even orders its vector's entry of largest magnitude is positive; for odd orders <Y, v^(p)> is.

    Examples
    --------
    >>> from estimators import overlap, spiked_matrix
    >>> Y, x = spiked_matrix(200, snr=0.8, noise="pareto(2.5)", rng=0)
    >>> result = recover(Y)
    >>> result.evidence, overlap(result, x) > 0.8
    (True, True)
    """
    run, random = check_method(method, options), inputs.generator(rng)
    Y = dense_if_full(Y)
    if issparse(Y) and method == "auto":
        graph = from_sparse(Y, table=is_table(Y, table, symmetrize), symmetrize=symmetrize)
        return replace(_recover_graph(graph, method, run, random, options), labels=None)
    if method == "auto" and options.get("variance") is not None and not (isinstance(Y, Graph) or is_networkx(Y)):
        Y, options["variance"] = beside_data(Y, options["variance"], is_table(Y, table, symmetrize), symmetrize)
    if is_table(Y, table, symmetrize):
        return _recover_table(as_table(Y), method, run, random, options)
    if isinstance(Y, Graph) or is_networkx(Y):
        return _recover_graph(from_graph(Y), method, run, random, options)
    Y, labels = unpack(Y)
    if method == "auto":
        Y = observed(Y, symmetrize)
    else:
        unread = method in (_IGNORE_DIAGONAL if Y.ndim == 2 else _IGNORE_REPEATED_INDICES)
        Y = inputs.tensor(inputs.fill_diagonal_gaps(Y) if unread else Y)
        if Y.ndim > 2 and not METHODS[method].tensors:
            raise ValueError(f"method {method!r} takes a matrix, but Y has order {Y.ndim}")
        if symmetrize or (Y.ndim > 2 and METHODS[method].symmetrizes and inputs.asymmetry(Y)):
            inputs.refuse_skew(Y)
            Y = inputs.symmetrize(Y)
        elif Y.ndim == 2:
            Y = inputs.symmetric(Y)
    if not (np.ma.getdata(Y)[0].any() or np.ma.getdata(Y).any()):
        raise ValueError("Y is zero, so it has no spike to recover")
    result = run(Y, rng=random, **options)
    if method == "auto" and Y.ndim % 2:  # which orients by the data without their wild entries and offset
        return _finished(replace(result, labels=labels), method, unit)
    return _finished(replace(result, labels=labels), method, lambda v: orient(unit(v), Y))


def _finished(result: Recovery, method: str, presented: Callable[[Array], Array]) -> Recovery:
    """With its method's name, and with each direction's vector as it is `presented`."""
    if method == "auto" and not result.components:  # none is credible
        return replace(result, vector=presented(result.vector))
    components = []
    for component in result.components or [Component(result.vector)]:
        vector, column_vector = presented(component.vector), component.column_vector
        if column_vector is not None and vector @ component.vector < 0:  # the two change sign together
            column_vector = -column_vector
        components.append(replace(component, vector=vector, column_vector=column_vector))
    return replace(result, vector=components[0].vector, components=tuple(components), method=result.method or method)


def _recover_table(
    table: Table, method: str, run: Callable[..., Recovery], rng: np.random.Generator, options: Mapping[str, Any]
) -> Recovery:
    from .methods.pca import svd

    if method not in ("auto", "pca"):
        raise ValueError(
            f"method {method!r} takes a square matrix that is symmetric, but Y is a table of shape "
            f"{table.values.shape}: choose from auto, pca"
        )
    result = (svd if method == "pca" else run)(table, rng=rng, **options)
    result = replace(result, labels=table.labels, column_labels=table.column_labels)
    return _finished(result, method, lambda v: fix_sign(unit(v)))


def _recover_graph(
    graph: Graph, method: str, run: Callable[..., Recovery], rng: np.random.Generator, options: Mapping[str, Any]
) -> Recovery:
    from .methods.graphs import GRAPH_METHODS

    if method != "auto" and method not in GRAPH_METHODS:
        raise ValueError(
            f"method {method!r} needs a dense matrix: pass from_graph(G).toarray(), or choose from auto, "
            + ", ".join(GRAPH_METHODS)
        )
    result = GRAPH_METHODS.get(method, run)(graph, rng=rng, **options)
    result = replace(result, warnings=result.warnings + graph.notes, labels=graph.labels)
    if graph.kind.rows is not None:  # a sparse table, whose vectors already cover all its rows and columns
        return _finished(result, method, lambda v: fix_sign(v) + 0.0)
    return _finished(result, method, lambda v: fix_sign(graph.embed(unit(v))) + 0.0)


def orient(v: Array, Y: Array) -> Array:
    """Apply the sign rule."""
    if Y.ndim % 2 == 0:
        return fix_sign(v)
    for _ in range(Y.ndim):
        Y = Y.reshape(-1, len(v)) @ v
    return v * np.sign(Y[0]) if Y[0] else fix_sign(v)


def check_method(method: str, options: Mapping[str, Any]) -> Callable[..., Recovery]:
    """Return a method's function, refusing an unknown method or option, without running anything."""
    if method not in ("auto", *METHODS):
        raise ValueError(f"unknown method {method!r}: choose from auto, {', '.join(METHODS)}")
    run = import_module(".auto", __package__).auto if method == "auto" else METHODS[method].load()
    check_options(method, run, options)
    return run


def check_options(method: str, run: Callable[..., Any], options: Mapping[str, Any]) -> None:
    """Refuse an option that `run` does not take as a keyword."""
    parameters = inspect.signature(run).parameters.values()
    known = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY and p.name != "rng"]
    if unknown := sorted(set(options) - set(known)):
        raise ValueError(f"method {method!r} has no option {unknown[0]!r}; it takes {', '.join(known) or 'none'}")
