"""`evaluate` on sparse data: their layout, and the kind of result that suits each family's roots."""

from collections.abc import Sequence
from typing import Any

from ..exact.layout import Layout, listed_terms, parts
from ..families import Family
from ..sparse.data import as_matrix, checked
from ..sparse.evaluation import plain_values
from ..sparse.operator import SparseValue, entries_of
from .data import layout_of


def on_sparse_data(families: Sequence[Family], Y: Any, sorts: Any, channels: int | None, at: Any) -> list[Any]:
    Y = as_matrix(Y)
    if len(Y.shape) != 2 or not min(Y.shape):
        raise ValueError(f"a sparse Y must be a matrix that is not empty, but has shape {Y.shape}")
    layouts = {_layout(family, Y.shape, sorts, channels) for family in families}
    if len(layouts) > 1:
        raise ValueError("some of the families read Y as a table and some as a square: say which with sorts=")
    edges = [edge for family in families for template, _ in listed_terms(family) for edge in template.edges]
    ordered = all(family.ordered for family in families)
    data = checked(Y, layouts.pop(), ordered=ordered, reads_diagonal=any(a == b for a, b in edges))

    if at is not None:
        return [entries_of(family, data, at) for family in families]
    if many := [family for family in families if family.roots > 2]:
        raise ValueError(f"{many[0]} has {many[0].roots} roots: on sparse data, choose its entries with at=")
    plain = iter(plain_values([family for family in families if family.roots < 2], data))
    return [next(plain) if family.roots < 2 else SparseValue(family, data) for family in families]


def _layout(family: Family, shape: tuple[int, int], sorts: Any, channels: int | None) -> Layout:
    if family.order != 2:
        raise ValueError(f"sparse data are a matrix, but {family} has edges of {family.order} slots")
    if channels is not None or any(template.channels for template, _ in listed_terms(family)):
        raise ValueError("several data sets must be dense: stack Y.toarray() of each, and pass channels=")
    layout = layout_of(family, shape, sorts)
    if layout is None and shape[0] != shape[1]:
        raise ValueError(f"{family} takes a square matrix, but Y has shape {shape}")
    layout = layout or Layout.square(shape[0])
    if layout.is_table and family.ordered:
        parts(family, layout)  # which refuses edges that do not follow the table's axes
    for sort in {sort for template, _ in listed_terms(family) for sort in template.sorts}:
        layout.number(sort)  # which refuses an unknown sort
    return layout
