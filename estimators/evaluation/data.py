"""The data of `evaluate`: which layout they have, and whether they suit the family."""

from dataclasses import replace
from functools import partial
from typing import Any

from ..core import inputs
from ..core.containers import is_frame, is_networkx, unpack
from ..core.inputs import Array
from ..exact.layout import Layout, fits_a_table, listed_terms
from ..families import Family
from ..families.gaps import fill_unread_gaps

_TABLE_SORTS = ("row", "column")


def checked_data(family: Family, Y: Any, sorts: Any, channels: int | None) -> tuple[Array, Layout]:
    """Y as an array of finite numbers, and its layout."""
    Y = Y if is_frame(Y) else unpack(Y)[0]
    sides = Y.shape[-family.order :]
    layout = layout_of(family, sides, sorts)
    if layout and layout.is_table:
        if is_frame(Y):  # so that its columns are not matched to its rows by their labels
            Y = Y.set_axis(range(sides[0]), axis=0).set_axis(range(sides[1]), axis=1)
        Y = inputs.numbers(Y, keep_integers=True, order=1)  # order 1, since a table has no symmetry
    else:
        Y = inputs.tensor(Y, family.order, batch=True, keep_integers=True, fill=partial(fill_unread_gaps, family))
    layout = layout or Layout.square(Y.shape[-1])
    _check_channels(family, Y.shape, channels)
    return Y, layout if channels is None else replace(layout, channels=int(channels))


def is_sparse(Y: Any) -> bool:
    """Whether Y is a SciPy sparse array, a `SparsePlusRankOne` or a graph."""
    return hasattr(Y, "toarray") or is_networkx(Y)


def layout_of(family: Family, sides: tuple[int, ...], sorts: Any) -> Layout | None:
    """None for a square without sorts."""
    return _default_layout(family, sides) if sorts is None else _given_layout(sorts, sides, family.order)


def _default_layout(family: Family, sides: tuple[int, ...]) -> Layout | None:
    """A table of rows and columns, or None for a square without sorts."""
    has_two_axes = family.order == len(sides) == 2 and min(sides) > 0
    if family.root_sorts is None:
        is_table = has_two_axes and sides[0] != sides[1] and not family.ordered
        return Layout(sides, _TABLE_SORTS, is_table=True) if is_table else None
    names = sorted({sort for template, _ in listed_terms(family) for sort in template.sorts})
    if has_two_axes and set(names) <= set(_TABLE_SORTS) and fits_a_table(family):
        return Layout(sides, _TABLE_SORTS, is_table=True)
    raise ValueError(
        f"{family} has the sorts {names}: say where they lie in Y with sorts={{sort: size}}, "
        "in the order of a table's axes or of the runs in a square"
    )


def _given_layout(sorts: Any, sides: tuple[int, ...], order: int) -> Layout:
    runs = Layout.of_sorts(sorts)
    if len(sides) == order and sides == runs.sides:
        return replace(runs, is_table=True)
    if sides != (runs.n,) * order:
        as_table = f"{runs.sides} for a table, or " if len(runs.sides) == order else ""
        raise ValueError(
            f"with sorts={runs}, the shape of Y must end in {as_table}{(runs.n,) * order} for a square, not in {sides}"
        )
    return runs


def _check_channels(family: Family, shape: tuple[int, ...], channels: int | None) -> None:
    needed = 1 + max((channel for template, _ in listed_terms(family) for channel in template.channels), default=0)
    if channels is None:
        if needed > 1:
            raise ValueError(f"{family} reads {needed} data sets: stack them, and pass their number as channels=")
        return
    if inputs.integer("channels", channels) < needed:
        raise ValueError(f"{family} reads {needed} data sets, but channels={channels}")
    if shape[: -family.order][-1:] != (channels,):
        raise ValueError(
            f"with channels={channels}, Y needs an axis of that length before its last {family.order}, "
            f"but has shape {shape}"
        )
