"""Validation shared by the public functions. Each check names the cause and leaves its input alone."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from math import isfinite
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .containers import is_frame, masked, unpack

Array = NDArray[Any]
Rng = int | np.random.Generator | np.random.SeedSequence | None
Fill = Callable[[Array], Array] | None  # fills in those gaps, NaN or missing, that a computation never reads

# Entries that should be equal may differ by the rounding of the products that made them.
SYMMETRY_TOLERANCE = 1e-10
_NARROW_TOLERANCES = {np.float32: 4e-6, np.float16: 2e-3}  # some 30 roundings, and 2
_SKEW_TOLERANCE = 1e-5  # it only chooses between two refusals, so it can be loose enough for float32
_TILE = 256  # two tiles of float64 with this side take 1 MiB
_SCALE_SAMPLE = 4099  # about so many entries show the size of a typical one
SKEW = (
    "Y is not symmetric but skew-symmetric: Y[j, i] = -Y[i, j], as in a table of differences or net flows. "
    "A spike x x' is symmetric, so Y holds none. To rank the rows of such a table, take their means"
)
_OR_TABLE = ". If its rows and columns are different things, pass table=True (--table) instead"


def integer(name: str, value: Any, minimum: int = 1) -> int:
    """Return `value` as an int, or refuse it if it is not a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}")
    return int(value)


def real(name: str, value: Any, above: float = -np.inf) -> float:
    """Return `value` as a float, or refuse it if it is not a finite number greater than `above`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not above < float(value) < np.inf:
        bound = f" greater than {above:g}" if above > -np.inf else ""
        raise ValueError(f"{name} must be a finite number{bound}, not {value!r}")
    return float(value)


def rational(name: str, value: Any) -> Fraction:
    """Return `value` as a Fraction; a float is read as the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(repr(real(name, value)))


def generator(rng: Rng) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a non-negative integer seed or a numpy Generator, not {rng!r}") from None


def numbers(
    Y: Any, name: str = "Y", *, keep_integers: bool = False, order: int | None = None, fill: Fill = None
) -> Array:
    """Return finite real entries as float64, or unchanged if they are integers and `keep_integers` is set.

    Narrower floats that are symmetric to their own precision, in all axes or the last `order`, come out symmetric.
    `fill` is called only on data that would be refused for their gaps, so clean data take no further pass.
    """
    array, _ = unpack(Y, name)
    if fill and np.ma.is_masked(array):
        return numbers(fill(array), name, keep_integers=keep_integers, order=order)
    if np.ma.is_masked(array):
        raise ValueError(
            f"{name} has missing (masked) entries, the first at {_first(np.ma.getmaskarray(array))}. "
            "Only recover and detect accept them, with method='auto'"
        )
    if array.dtype == object and all(isinstance(entry, Real) for entry in array.flat):
        if keep_integers and all(isinstance(entry, Integral) for entry in array.flat):
            return array
    elif array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    elif keep_integers and array.dtype.kind != "f":
        return array.astype(np.int64) if array.dtype == bool else array
    try:
        floats = array.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} holds a number that is too large for a float: rescale it") from None
    if not _has_finite_sum(floats):
        if fill:
            return numbers(fill(array), name, keep_integers=keep_integers, order=order)
        _check_finite(floats, name)  # the sum may only have overflowed
    order = array.ndim if order is None else order
    if array.dtype.type in _NARROW_TOLERANCES and _is_symmetric_by_rounding(array, order):
        return mirrored(floats, order)  # as float64, its rounding would pass for asymmetry
    return floats


def _has_finite_sum(array: Array) -> bool:
    """A sign that every entry is finite, in one pass and with no temporary."""
    with np.errstate(over="ignore", invalid="ignore"):
        return isfinite(array.sum())


def _check_finite(array: Array, name: str) -> None:
    if (gaps := np.isnan(array)).any():
        remedy = f". If NaN marks a missing entry, pass np.ma.masked_invalid({name}) to recover or detect"
        raise ValueError(f"{name} must be finite, but holds NaN at {_first(gaps)}{remedy if array.ndim > 1 else ''}")
    if (infinite := np.isinf(array)).any():
        raise ValueError(f"{name} must be finite, but holds infinity at {_first(infinite)}")


def _first(where: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(where.argmax(), where.shape)))


def _has_equal_sides(Y: Array, order: int) -> bool:
    return 2 <= order <= Y.ndim and len(set(Y.shape[-order:])) == 1


def _is_symmetric_by_rounding(Y: Array, order: int) -> bool:
    """Whether Y is symmetric to the precision of its dtype, but not exactly."""
    if not _has_equal_sides(Y, order) or asymmetry(Y, order, exact=True) is None:
        return False
    return asymmetry(Y, order) is None


def mirrored(Y: Array, order: int) -> Array:
    """The symmetric tensor that has the entries of Y at sorted indices."""
    index = np.indices(Y.shape[-order:], sparse=True)
    for a, b in reversed(list(combinations(range(-order, 0), 2))):  # a sorting network, run backward
        Y = np.where(index[a] <= index[b], Y, Y.swapaxes(a, b))
    return Y


def diagonal(n: int, order: int) -> Array:
    """The mask of the entries with a repeated index."""
    repeated = np.zeros((n,) * order, dtype=bool)
    for i, j in combinations(np.indices(repeated.shape, sparse=True), 2):
        repeated |= i == j
    return repeated


def _repeating_like(index: Sequence[int], n: int) -> Array:
    """The mask of the entries whose indices are equal in just the slots in which those of `index` are."""
    alike = np.ones((n,) * len(index), dtype=bool)
    grid = np.indices(alike.shape, sparse=True)
    for a, b in combinations(range(len(index)), 2):
        alike &= (grid[a] == grid[b]) == (index[a] == index[b])
    return alike


def mask_diagonal_nan(Y: Any, order: int | None = None) -> Array:
    """Y as an array in which NaN on the diagonal is masked. Axes before the last `order` are a batch."""
    array, _ = unpack(Y)
    order = array.ndim if order is None else order
    values = np.asarray(array)
    if not (_has_equal_sides(values, order) and _has_diagonal_nan(values, order)):
        return array
    gaps = np.isnan(values) & diagonal(values.shape[-1], order)
    return masked(values, np.ma.getmaskarray(array) | gaps)


def _has_diagonal_nan(values: Array, order: int) -> bool:
    if values.dtype.kind != "f":
        return False
    diagonals = (values.diagonal(axis1=a, axis2=b) for a, b in combinations(range(-order, 0), 2))
    return any(np.count_nonzero(np.isnan(entries)) for entries in diagonals)


def fill_diagonal_gaps(Y: Any, order: int | None = None, *, read: Iterable[Sequence[int]] = ()) -> Array:
    """Y with 0 for NaN and missing entries on its diagonal: for a computation that never reads the diagonal.

    If it does read some of it, `read` says which, and those gaps stay: (0, 1, 1) stands for Y[i, j, j] with i != j.
    Axes before the last `order` are a batch.

    >>> fill_diagonal_gaps([[np.nan, 2.0], [2.0, 1.0]]).tolist()
    [[0.0, 2.0], [2.0, 1.0]]
    """
    array, _ = unpack(Y)
    order = array.ndim if order is None else order
    if not _has_equal_sides(array, order):
        return array
    if not (isinstance(array, np.ma.MaskedArray) or _has_diagonal_nan(array, order)):
        return array
    n = array.shape[-1]
    unread = diagonal(n, order)
    for index in read:
        unread &= ~_repeating_like(index, n)
    harmless = unread & np.ma.getmaskarray(mask_diagonal_nan(array, order))
    values = np.ma.filled(array, 0).copy()
    values[harmless] = 0
    return masked(values, np.ma.getmaskarray(array) & ~harmless)


def colorings(coloring: Any, n: int) -> tuple[Array, int]:
    """The colorings along the last axis, with the colors in use renamed 0..q-1, and q."""
    array = np.asarray(coloring)
    if array.shape[-1:] != (n,):
        raise ValueError(f"a coloring gives a color to each of the n = {n} indices, but has shape {array.shape}")
    if array.dtype.kind not in "biu" or (array < 0).any():
        raise ValueError("colors must be the integers 0, 1, 2, ...")
    used, renamed = np.unique(array, return_inverse=True)
    return renamed.reshape(array.shape), len(used)


def tensor(
    Y: Any, order: int | None = None, *, batch: bool = False, keep_integers: bool = False, fill: Fill = None
) -> Array:
    """Return Y as a finite n x ... x n array; with `batch`, axes before the last `order` are free."""
    array = numbers(Y, keep_integers=keep_integers, order=order, fill=fill)
    order = max(array.ndim, 2) if order is None else order
    sides = array.shape[-order:] if batch else array.shape
    if len(sides) != order or len(set(sides)) != 1 or sides[0] == 0:
        kind = "a square matrix" if order == 2 else f"a tensor of order {order} with equal sides"
        unequal = ". Tensors with unequal sides are not supported" if order > 2 and len(set(sides)) > 1 else ""
        raise ValueError(f"Y must be {kind}, not empty, but has shape {array.shape}{unequal}")
    return array


def symmetry_tolerance(dtype: Any) -> float:
    """The relative difference up to which two floats of this type count as equal."""
    return _NARROW_TOLERANCES.get(dtype.type, SYMMETRY_TOLERANCE)


def asymmetry(
    Y: Array, order: int | None = None, *, exact: bool = False
) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Return two positions that symmetry would make equal but that differ, or None if Y is symmetric.

    Floats are compared on the scale of the pair and of a typical entry, so that one huge entry hides nothing.
    The tolerance follows the dtype; with `exact` there is none.
    """
    order = Y.ndim if order is None else order
    tolerance = symmetry_tolerance(Y.dtype)
    floor = None
    for axis in range(Y.ndim - order, Y.ndim - 1):
        view = np.moveaxis(Y, (axis, axis + 1), (-2, -1))
        n = view.shape[-1]
        for i in range(0, n, _TILE):  # tiles keep the transposed reads in cache
            for j in range(i, n, _TILE):
                upper = view[..., i : i + _TILE, j : j + _TILE]
                lower = view[..., j : j + _TILE, i : i + _TILE].swapaxes(-1, -2)
                differs = upper != lower
                if Y.dtype.kind == "f" and not exact and differs.any():
                    if floor is None:
                        sample = Y.flat[:: Y.size // _SCALE_SAMPLE + 1]
                        floor = np.median(np.abs(sample).astype(float))
                    differs = np.abs(upper / 2 - lower / 2) > tolerance * (np.abs(upper) + floor)
                if differs.any():
                    *rest, a, b = np.argwhere(differs)[0].tolist()
                    before, after = rest[:axis], rest[axis:]
                    return (*before, i + a, j + b, *after), (*before, j + b, i + a, *after)
    return None


def symmetric(
    Y: Any, order: int | None = None, *, batch: bool = False, keep_integers: bool = False, fill: Fill = None
) -> Array:
    """Return Y as `tensor` does, refusing it unless it is symmetric."""
    array = tensor(Y, order, batch=batch, keep_integers=keep_integers, fill=fill)
    if pair := asymmetry(array, order):
        refuse_skew(array)
        a, b = pair
        raise ValueError(
            f"Y is not symmetric: entry {a} is {array[a]} but entry {b} is {array[b]}. To average such entries, "
            "pass symmetrize=True to recover or detect (--symmetrize on the command line), or use symmetrize(Y)"
            + (_OR_TABLE if array.ndim == 2 else "")
        )
    return array


def refuse_skew(Y: Array) -> None:
    """Refuse a matrix that is minus its transpose off the diagonal, since averaging the two leaves nothing."""
    if Y.ndim != 2 or Y.dtype.kind not in "if":
        return
    if not np.allclose(Y[0, 1:], -Y[1:, 0], rtol=_SKEW_TOLERANCE, atol=0):  # the first row settles most cases
        return
    upper, lower = np.triu(Y, 1), np.triu(Y.T, 1)
    if upper.any() and np.allclose(upper, -lower, rtol=_SKEW_TOLERANCE, atol=0):
        raise ValueError(SKEW)


def symmetrize(Y: Any) -> Any:
    """Average Y over the permutations of its axes, in order(order - 1)/2 passes.

    Parameters
    ----------
    Y : array, masked array or DataFrame
        A square matrix, or a tensor with equal sides.

    Returns
    -------
    array, masked array or DataFrame
        Of the same kind as Y. An average is missing if one of its terms is.

    Examples
    --------
    >>> symmetrize([[0, 1], [3, 0]]).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    given, labels = unpack(Y)
    given = mask_diagonal_nan(given)
    array = tensor(np.ma.filled(given, 0))
    if np.ma.is_masked(given):
        array = masked(array, np.ma.getmaskarray(given))
    for last in range(1, array.ndim):
        share = array / (last + 1)
        array = sum((share.swapaxes(axis, last) for axis in range(last)), start=share)
    if is_frame(Y):
        return type(Y)(np.ma.filled(array, np.nan), index=list(labels or ()), columns=list(labels or ()))
    return array
