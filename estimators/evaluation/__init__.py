"""`evaluate`: `data` checks the input and finds its layout, and `routes` chooses how each part is computed."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.inputs import Array
from ..exact.evaluation import as_items
from ..exact.layout import Layout, check_numbers
from ..exact.rounded import Scaled, to_floats
from ..families import Family, as_family
from . import routes
from .data import checked_data, is_sparse


def evaluate(
    family: Family | Sequence[Family],
    Y: Any,
    *,
    sorts: Mapping[Any, int] | None = None,
    channels: int | None = None,
    at: Any = None,
) -> Any:
    """The polynomial P(Y), exactly on integers and to a guaranteed accuracy on floats.

        P = sum over templates T of weight(T) / |Aut T| * sum over injections, roots fixed, of prod Y[edge]

    Parameters
    ----------
    family : Family or list of Family
        The polynomial, such as `walk(6)`. Its weights must be numbers. A list gives a list, and on sparse data its
        families share their work.
    Y : array_like, sparse array, SparsePlusRankOne or graph
        A matrix or tensor with equal sides, symmetric unless the family is ordered, or a table with an axis for each
        sort. Leading axes are a batch. An entry with a repeated index may be NaN or missing, unless the family reads
        it. A networkx graph stands for its adjacency matrix, with the weights of its edges if they have any.
    sorts : dict, optional
        The size of each sort, in the order of a table's axes or of the runs of indices in a square. Without it, Y is a
        table of the sorts "row" and "column" if the family has those sorts or the two sides differ.
    channels : int, optional
        The number of data sets, which lie along an axis of Y after those of the batch.
    at : tuple, optional
        For sparse data: an index, or an array of indices, for each root. Only those entries are computed.

    Returns
    -------
    number or array
        With an axis for each root, over its sort or else over all vertices; zero where two roots coincide, and if there
        is no room for a copy. On floats, each item has a relative error of at most 1e-6 in the Frobenius norm. On
        integers the result is exact: int64 if it fits, else Python integers, or Fractions if the weights require them.
        On sparse data, two roots give a `SparseValue` in place of a dense matrix.

    Raises
    ------
    ValueError
        If Y does not suit the family, or a result is outside the range of a float.
    TooLarge
        If the cost is beyond `cost_limits`.

    Notes
    -----
    The cost is `plan(family, n)` for each item: n^3 for walks up to length 6, and n^4 for lengths 7 and 8. An item
    with k <= 4 wild entries takes 1 + 2^k times that; any other that rounding would spoil, some tens of times.

    Examples
    --------
    >>> from estimators import cycle, walk
    >>> Y = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    >>> evaluate(walk(2), Y).tolist(), evaluate(cycle(3), Y)
    ([[0, 6, 3], [6, 0, 2], [3, 2, 0]], 6)
    >>> evaluate(cycle(4), [[1, 2, 3], [4, 5, 6]]), evaluate(cycle(3) ** 2 + 1, Y)
    (292, 37)
    >>> import networkx as nx
    >>> evaluate([cycle(5), cycle(6)], nx.petersen_graph())
    [12, 10]
    """
    is_list = isinstance(family, list | tuple)
    families = list(map(as_family, family if isinstance(family, list | tuple) else [family]))
    for each in families:
        check_numbers(each)
    if families and is_sparse(Y):
        from .sparse import on_sparse_data  # which loads numba

        values = on_sparse_data(families, Y, sorts, channels, at)
    elif at is not None:
        raise ValueError("at= chooses entries on sparse data. On dense data all are computed: index the result")
    else:
        values = [_on_dense_data(each, Y, sorts, channels) for each in families]
    return values if is_list else values[0]


def _on_dense_data(family: Family, Y: Any, sorts: Any, channels: int | None) -> Any:
    Y, layout = checked_data(family, Y, sorts, channels)
    batch = Y.shape[: -len(layout.item_shape(family.order))]
    try:
        items = as_items(family, Y, layout)
    except ValueError as asymmetry:
        if layout.names or family.order > 2:
            raise
        as_table = {"row": layout.n, "column": layout.n}
        raise ValueError(f"{asymmetry}. If Y is a table, pass sorts={as_table}") from None
    if Y.dtype.kind == "f":
        P = to_floats(routes.floats(family, items, layout), family)
    else:
        P = routes.integers(family, items, layout)
    return P.reshape(batch + P.shape[1:]) if batch or family.roots else P.item()


def scaled(family: Family, Y: Array) -> Scaled:
    """P of each item of a finite float array with equal sides, as a mantissa and an exponent."""
    layout = Layout.square(Y.shape[-1])
    return routes.floats(family, as_items(family, Y, layout), layout)
