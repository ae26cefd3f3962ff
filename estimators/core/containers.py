"""DataFrames and nested lists as arrays, with their labels, their missing entries and their exact integers."""

import sys
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .labels import Labels, counts, match


def unpack(Y: Any, name: str = "Y", *, match_labels: bool = True) -> tuple[NDArray[Any], Labels | None]:
    """Y as an array, masked only if entries are missing, and the labels of its rows if it is a DataFrame.

    With `match_labels`, the columns of a square DataFrame are put in the order of its rows.

    >>> unpack([[2**63 + 1, -1]])[0].tolist()
    [[9223372036854775809, -1]]
    """
    if is_frame(Y):
        return _from_frame(Y, name, match_labels)
    if hasattr(Y, "toarray"):
        raise ValueError(
            f"{name} is a sparse matrix, which this method does not take: "
            f"pass {name}.toarray(), or from_graph({name}) for a graph"
        )
    if isinstance(Y, list | tuple):
        return _from_lists(Y, name), None
    return (Y if np.ma.is_masked(Y) else np.asarray(Y)), None


def is_frame(Y: Any) -> bool:
    return _is_frame_type(type(Y))


def is_networkx(G: Any) -> bool:
    return hasattr(type(G), "adjacency") and hasattr(type(G), "nodes")  # without importing it


def _is_frame_type(kind: type) -> bool:
    """Whoever holds a DataFrame has imported pandas, so this package never has to."""
    return issubclass(kind, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def series_labels(x: Any) -> Labels | None:
    """The index of a pandas Series; None for anything else."""
    is_series = isinstance(x, getattr(sys.modules.get("pandas"), "Series", ()))
    return tuple(x.index.tolist()) if is_series else None


def masked(values: NDArray[Any], missing: NDArray[Any]) -> NDArray[Any]:
    """The values, as a masked array only if some are missing."""
    return np.ma.MaskedArray(values, missing) if missing.any() else values


def _from_frame(frame: Any, name: str, match_labels: bool) -> tuple[NDArray[Any], Labels]:
    rows = tuple(frame.index.tolist())
    values, missing = _frame_values(frame, name), frame.isna().to_numpy(dtype=bool)
    if frame.empty or frame.shape[0] != frame.shape[1] or not match_labels:
        return masked(values, missing), rows
    labels, order = match(rows, frame.columns.tolist())
    if order is None:
        return masked(values, missing), labels
    matched = values.take(order, axis=1)
    if counts(rows) and np.array_equal(values, values.T) and not np.array_equal(matched, matched.T):
        raise ValueError(
            f"{name} is symmetric as it stands, but not once its columns are matched to its rows, which are numbered "
            f"in another order. If the rows are in the order of the columns, set {name}.index = {name}.columns"
        )
    return masked(matched, missing.take(order, axis=1)), labels


def _frame_values(frame: Any, name: str) -> NDArray[Any]:
    """The entries in one dtype that holds them all, with 0 where they are missing."""
    # pandas' nullable and sparse dtypes each wrap one of NumPy's.
    dtypes = {getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)) for dtype in set(frame.dtypes)}
    kinds = {dtype.kind for dtype in dtypes}
    if kinds and kinds <= set("biuf"):
        common = np.result_type(*dtypes)
        if common.kind != "f" or "f" in kinds:  # signed and unsigned integers together would be rounded
            return np.ascontiguousarray(frame.to_numpy(dtype=common, na_value=0))
    values = np.where(frame.isna().to_numpy(dtype=bool), 0, frame.astype(object).to_numpy())
    for label, column in zip(frame.columns, values.T, strict=True):
        if text := [entry for entry in column if isinstance(entry, str)]:
            raise ValueError(
                f"{name} must hold real numbers, but its column {label!r} holds the text {text[0]!r}. "
                f"If that column labels the rows, pass {name}.set_index({label!r})"
            )
        if others := [entry for entry in column if not isinstance(entry, Number | np.bool_)]:
            raise ValueError(
                f"{name} must hold real numbers, but its column {label!r} holds {others[0]!r}: "
                "convert that column, or leave it out"
            )
    return values


def _from_lists(Y: list[Any] | tuple[Any, ...], name: str) -> NDArray[Any]:
    kinds = _kinds(Y)
    if any(issubclass(kind, np.ma.MaskedArray) or _is_frame_type(kind) for kind in kinds):
        items, labels = zip(*(unpack(item, name) for item in Y), strict=True)
        if len(set(labels) - {None}) > 1:
            raise ValueError(f"the DataFrames in {name} must all have the same labels, with their rows in one order")
        values = _from_lists([np.ma.getdata(item) for item in items], name)
        return masked(values, np.array([np.ma.getmaskarray(item) for item in items]))
    try:
        values = np.asarray(Y)
    except ValueError:
        raise ValueError(f"{name} must be an array, but its rows differ in length") from None
    # NumPy falls back on floats when no one type of integer holds every entry.
    if values.dtype.kind == "f" and values.size and all(issubclass(kind, Integral | np.bool_) for kind in kinds):
        return np.frompyfunc(int, 1, 1)(np.array(Y, dtype=object))
    return values


def _kinds(Y: list[Any] | tuple[Any, ...]) -> set[type]:
    """The types found in nested lists. A plain array counts as the type of its entries."""
    if Y and type(Y[0]) is float:  # a row of floats has no integers to keep exact, so it is not gone through
        return {float}
    kinds = set(map(type, Y))
    nested = {kind for kind in kinds if kind is np.ndarray or issubclass(kind, list | tuple)}
    if not nested:
        return kinds
    for item in Y:
        if type(item) is np.ndarray:
            kinds.add(item.dtype.type)
        elif type(item) in nested:
            kinds |= _kinds(item)
    return kinds - nested
