"""Exact results on integer input, from a computation that runs in float64 modulo small primes."""

from collections.abc import Callable
from math import ceil

import numpy as np

from .inputs import Array
from .residues import integers_of, primes_for, reduce_modulo, to_digits


def moduli_for(bits: float, terms: int) -> tuple[int, ...]:
    """The moduli for results below 2**bits and sums of `terms` products; 0 stands for plain floats, if they suffice."""
    return (0,) if bits < 53 else primes_for(ceil(bits) + 2, terms)


def exactly(compute: Callable[[Array, int], Array], Y: Array, moduli: tuple[int, ...]) -> Array:
    """The integers whose residues are compute(Y mod p, p): int64 if they fit, else Python integers."""
    if moduli == (0,):
        return compute(Y.astype(float), 0).astype(np.int64)
    if Y.dtype.kind != "O" and Y.dtype.itemsize < 8:
        Y = Y.astype(np.int64)  # a narrower type cannot hold the modulus
    elif Y.dtype.kind == "O":
        Y = np.vectorize(int, otypes=[object])(Y)  # nor can the NumPy integers that it may hold
    residues = np.array([compute(reduced((Y % p).astype(float), p), p) for p in moduli])
    return narrowed(integers_of(to_digits(residues, moduli), moduli))


def reduced(array: Array, modulus: int) -> Array:
    """The residues nearest to zero, in place; modulo 0, the array itself."""
    return reduce_modulo(array, modulus) if modulus else array


def narrowed(integers: Array) -> Array:
    return integers.astype(np.int64) if np.abs(integers).max(initial=0) < 2**63 else integers


def bit_length(Y: Array) -> int:
    """Of the entry that is largest in magnitude."""
    return max(int(Y.max(initial=0)), -int(Y.min(initial=0))).bit_length()
