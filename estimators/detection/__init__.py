"""`detect`: one door to every test of whether there is a spike."""

from dataclasses import replace
from importlib import import_module
from inspect import signature
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ..auto import dependence
from ..core import inputs
from ..core.containers import is_networkx
from ..core.inputs import Rng
from ..data.graphs import Graph, from_graph
from ..data.missing import observed
from ..data.sparse import dense_if_full, from_sparse
from ..data.tables import as_table, is_table
from ..recovery import check_options
from .result import Detection

__all__ = ["TESTS", "Detection", "detect"]

# Each test is a function `(Y, variance, **options) -> Detection`, loaded on first use. It gets `rng` if it takes it.
TESTS = {
    "permutation": "permutation:permutation",
    "saw": "threshold:threshold",
    "linear": "threshold:linear_time",
    "kikuchi": "kikuchi:kikuchi",
}


def detect(
    Y: Any,
    method: str = "auto",
    variance: float | None = None,
    rng: Rng = 0,
    *,
    symmetrize: bool = False,
    table: bool | None = None,
    **options: Any,
) -> Detection:
    """Test whether a matrix, table, tensor or graph holds a spike.

    Parameters
    ----------
    Y : array_like, DataFrame or graph
        As for `recover`. Tables, graphs and missing entries need the default test, without `variance`.
    method : {"auto", "permutation", "saw", "linear", "kikuchi"}
        With `variance`, "auto" is "saw", which thresholds a walk polynomial and is valid for every zero-mean law.
        Without, it is "permutation": the p-value behind `recover`'s `evidence`, checked by shuffles if borderline.
    variance : float, optional
        A bound on the variance of every noise entry.
    rng : int or numpy.random.Generator
        The seed of all random choices. With the same seed, `recover` reaches the same judgement.
    symmetrize : bool
        Average Y over the orders of its axes first.
    table : bool, optional
        As for `recover`. A table is tested for whether its columns are independent.
    **options
        The test's own keywords: `permutations`; `length` and `width`; or `level`.

    Returns
    -------
    Detection
        Its `null` says what was assumed of the noise. Its p-value is None where the data cannot tell.

    Examples
    --------
    >>> from estimators import spiked_matrix
    >>> Y, _ = spiked_matrix(100, snr=0.8, noise="pareto(2.1)", rng=0)
    >>> detect(Y).p_value < 0.01
    True
    """
    if method not in ("auto", *TESTS):
        raise ValueError(f"unknown method {method!r}: choose from auto, {', '.join(TESTS)}")
    variance = None if variance is None else inputs.real("variance", variance, above=0)
    if chosen := method == "auto":
        method = "permutation" if variance is None else "saw"
    module, function = TESTS[method].split(":")
    run = getattr(import_module(f"{__name__}.{module}"), function)
    check_options(method, run, options)
    random = inputs.generator(rng)
    if "rng" in signature(run).parameters:
        options["rng"] = random

    Y = dense_if_full(Y)
    if issparse(Y) and method == "permutation":
        Y = from_sparse(Y, table=is_table(Y, table, symmetrize), symmetrize=symmetrize)
    elif is_table(Y, table, symmetrize):
        if method != "permutation" or variance is not None:
            raise ValueError(
                "a test with a known variance takes a square matrix or a tensor, but Y is a table, which is tested by "
                "shuffling its columns: leave out method and variance"
            )
        Y = as_table(Y)
    elif isinstance(Y, Graph) or is_networkx(Y):
        if method != "permutation":
            raise ValueError("a graph is tested by rewiring it: leave out method and variance")
        Y = from_graph(Y)
    elif method == "permutation":
        Y = observed(Y, symmetrize)
    else:
        Y = inputs.fill_diagonal_gaps(Y)
        if np.ma.is_masked(Y):
            raise ValueError("missing entries need the permutation test: leave out method and variance")
        Y = inputs.tensor(Y)
        if symmetrize:
            inputs.refuse_skew(Y)
            Y = inputs.symmetrize(Y)
    result = run(Y, variance, **options)
    if chosen and method == "saw" and Y.ndim == 2 and not inputs.asymmetry(Y) and (reason := dependence(Y)):
        result = replace(result, p_value=None, reason=reason)
    return replace(result, method=result.method or method)
