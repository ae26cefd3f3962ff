"""Validation shared by the public functions. Each check names the cause and leaves its input alone."""

from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rng = int | np.random.Generator | np.random.SeedSequence | None

# Entries that should be equal may differ by the rounding of the products that made them.
SYMMETRY_TOLERANCE = 1e-10
_TILE = 256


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


def numbers(Y: Any, name: str = "Y", *, keep_integers: bool = False) -> Array:
    """Return finite real entries as float64, or unchanged if they are integers and `keep_integers` is set."""
    if np.ma.is_masked(Y):
        raise ValueError(f"{name} has missing (masked) entries, which only method='auto' accepts")
    if hasattr(Y, "toarray"):
        raise ValueError(f"{name} is a sparse matrix: pass {name}.toarray(), or from_graph({name}) for a graph")
    array = np.asarray(Y)
    if array.dtype == object and all(isinstance(entry, Real) for entry in array.flat):
        if keep_integers and all(isinstance(entry, Integral) for entry in array.flat):
            return array
    elif array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    elif keep_integers and array.dtype.kind != "f":
        return array.astype(np.int64) if array.dtype == bool else array
    array = array.astype(np.float64, copy=False)
    with np.errstate(over="ignore", invalid="ignore"):
        suspect = not np.isfinite(array.sum())  # one pass and no temporary; overflow alone is cleared below
    if suspect and len(bad := np.argwhere(~np.isfinite(array))):
        at = tuple(bad[0].tolist())
        raise ValueError(f"{name} must be finite, but holds {'NaN' if np.isnan(array[at]) else 'infinity'} at {at}")
    return array


def tensor(Y: Any, order: int | None = None, *, batch: bool = False, keep_integers: bool = False) -> Array:
    """Return Y as a finite n x ... x n array; with `batch`, axes before the last `order` are free."""
    array = numbers(Y, keep_integers=keep_integers)
    order = max(array.ndim, 2) if order is None else order
    sides = array.shape[-order:] if batch else array.shape
    if len(sides) != order or len(set(sides)) != 1 or sides[0] == 0:
        kind = "a square matrix" if order == 2 else f"a tensor of order {order} with equal sides"
        raise ValueError(f"Y must be {kind}, not empty, but has shape {array.shape}")
    return array


def asymmetry(Y: Array, order: int | None = None) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Return two positions that symmetry would make equal but that differ, or None if Y is symmetric.

    Floats are compared on the scale of the pair and of a typical entry, so that one huge entry hides nothing.
    """
    order = Y.ndim if order is None else order
    floor = None
    for axis in range(Y.ndim - order, Y.ndim - 1):
        view = np.moveaxis(Y, (axis, axis + 1), (-2, -1))
        n = view.shape[-1]
        for i in range(0, n, _TILE):  # tiles keep the transposed reads in cache
            for j in range(i, n, _TILE):
                upper = view[..., i : i + _TILE, j : j + _TILE]
                lower = view[..., j : j + _TILE, i : i + _TILE].swapaxes(-1, -2)
                differs = upper != lower
                if Y.dtype.kind == "f" and differs.any():
                    floor = np.median(np.abs(Y.flat[:: Y.size // 4099 + 1])) if floor is None else floor
                    differs = np.abs(upper / 2 - lower / 2) > SYMMETRY_TOLERANCE * (np.abs(upper) + floor)
                if differs.any():
                    *rest, a, b = np.argwhere(differs)[0].tolist()
                    return (*rest[:axis], i + a, j + b, *rest[axis:]), (*rest[:axis], j + b, i + a, *rest[axis:])
    return None


def symmetric(Y: Any, order: int | None = None, *, batch: bool = False, keep_integers: bool = False) -> Array:
    """Return Y as `tensor` does, refusing it unless it is symmetric."""
    array = tensor(Y, order, batch=batch, keep_integers=keep_integers)
    if pair := asymmetry(array, order):
        a, b = pair
        raise ValueError(
            f"Y is not symmetric: entry {a} is {array[a]} but entry {b} is {array[b]}. To average such entries, "
            "pass symmetrize=True to recover or detect (--symmetrize on the command line), or use symmetrize(Y)"
        )
    return array


def symmetrize(Y: Any) -> Array:
    """Average Y over the permutations of its axes, in order(order - 1)/2 passes.

    >>> symmetrize([[0, 1], [3, 0]]).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    array = np.ma.asarray(Y, dtype=float) if np.ma.is_masked(Y) else tensor(Y)
    for last in range(1, array.ndim):
        share = array / (last + 1)
        array = sum((share.swapaxes(axis, last) for axis in range(last)), start=share)
    return array
