"""Validation of the variances that a user gives for the entries of a matrix or a table."""

from typing import Any

import numpy as np

from ..core.containers import is_frame, series_labels, unpack
from ..core.inputs import Array
from ..core.labels import match_entries

_ROUNDING = 1e-5  # the relative difference that single precision may leave between equal variances


def beside_data(Y: Any, variance: Any, is_table: bool, symmetrize: bool) -> tuple[Any, Array]:
    """Y, missing where the variance is infinite, and a variance for each of its entries once they are validated.

    Variances that are never read, on a matrix's diagonal or where Y is missing, may be anything, and come out as 1.

    >>> beside_data(np.ones((2, 2)), [[0, 2], [6, 0]], is_table=False, symmetrize=True)[1].tolist()
    [[1.0, 2.0], [2.0, 1.0]]
    """
    data = unpack(Y, match_labels=False)[0]
    if data.ndim != 2:
        raise ValueError(f"variance takes a matrix or a table, but Y has order {data.ndim}: leave it out")
    if not is_table and data.shape[0] != data.shape[1]:
        raise ValueError(f"Y must be a square matrix, but has shape {data.shape}")
    variances = _broadcast(Y, variance, data.shape, is_table)
    if (is_infinite := np.isposinf(variances)).any():
        Y = Y.mask(is_infinite) if is_frame(Y) else np.ma.array(data, mask=np.ma.getmaskarray(data) | is_infinite)
    if is_frame(Y) and not is_table:  # its columns are put in the order of its rows
        positions = np.broadcast_to(np.arange(len(data)), data.shape)
        variances = variances[:, unpack(type(Y)(positions, index=Y.index, columns=Y.columns))[0][0]]

    is_read = ~np.ma.getmaskarray(unpack(Y, match_labels=not is_table)[0])
    if not is_table:
        np.fill_diagonal(is_read, False)
    _refuse(is_read & np.isnan(variances), "is missing or NaN", "give one there, or infinity to leave the entry out")
    _refuse(is_read & (variances < 0), "is negative", "give the squares of the standard deviations")
    _refuse(is_read & (variances == 0), "is 0", "give a small one to trust an entry, or infinity to leave it out")
    variances = np.where(is_read, variances, 1.0)
    return Y, variances if is_table else _mirrored(variances, is_read, symmetrize)


def _broadcast(Y: Any, variance: Any, shape: tuple[int, ...], is_table: bool) -> Array:
    """In the order in which Y was given, with NaN where one is missing."""
    array = unpack(variance, "variance", match_labels=False)[0]
    is_real = array.dtype.kind in "iuf" or (array.dtype == object and all(map(np.isreal, array.flat)))
    if not is_real or array.dtype == object and any(isinstance(entry, str | None) for entry in array.flat):
        raise ValueError(f"variance must hold real numbers, not {array.dtype}")
    array = np.ma.filled(array.astype(float), np.nan)
    own = [variance.index, variance.columns] if is_frame(variance) else [None, series_labels(variance)]
    if is_table and array.shape == shape[:1] and _is_for_rows(Y, own[1], shape):
        array, own = array[:, None], own[::-1]
    try:
        full = np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(f"variance has shape {array.shape}, which does not broadcast to Y's, {shape}") from None
    if not is_frame(Y):
        return full
    for axis, (wanted, labels) in enumerate(zip(Y.axes, own, strict=True)):
        if labels is not None and len(labels) == len(wanted):
            order = match_entries(tuple(wanted), tuple(labels), names=("Y", "variance"))
            full = full if order is None else full.take(order, axis=axis)
    return full


def _is_for_rows(Y: Any, labels: Any, shape: tuple[int, ...]) -> bool:
    """Of a vector that fits a table's rows. In a square table it is for the columns, unless its labels say not."""
    if shape[0] != shape[1]:
        return True
    return is_frame(Y) and labels is not None and set(labels) == set(Y.index) != set(Y.columns)


def _mirrored(variances: Array, is_read: Array, symmetrize: bool) -> Array:
    """Those of the symmetric matrix, in which a missing entry is its mirror image."""
    both = is_read & is_read.T
    variances = np.where(is_read, variances, variances.T)
    if symmetrize:  # the mean of two independent entries
        return np.where(both, variances / 4 + variances.T / 4, variances)
    if (differs := ~np.isclose(variances, variances.T, rtol=_ROUNDING, atol=0)).any():
        i, j = np.argwhere(differs)[0].tolist()
        raise ValueError(
            f"variance is not symmetric: it is {variances[i, j]} at {i, j} but {variances[j, i]} at {j, i}. For a "
            "scale s of each row, pass np.outer(s, s); for two measurements of each pair, pass symmetrize=True"
        )
    return variances


def _refuse(where: Array, fault: str, remedy: str) -> None:
    if where.any():
        raise ValueError(f"variance {fault} at {tuple(np.argwhere(where)[0].tolist())}, where Y has an entry: {remedy}")
