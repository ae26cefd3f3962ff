"""Exact results on integer input, from a computation that runs in float64 modulo small primes."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import ceil

import numpy as np

from .inputs import Array
from .residues import integers_of, primes_for, reduce_modulo, to_digits

FLOAT_BITS = 53  # a float64 holds every integer below 2**53
_INT64_BOUND = 2**63
_SPARE_BITS = 2  # one for the sign, and one because balanced digits can slightly exceed half their prime
_ZERO_SHIFT = 2000  # stands for the exponent of 0: above that of any float, so it is never the lowest
_PLAIN_FLOATS = (0,)  # "modulo 0", nothing is reduced


def primes_covering(bits: float, terms: int, avoid: int = 1) -> tuple[int, ...]:
    """Primes that do not divide `avoid`, for results below 2**bits in size and sums of `terms` products."""
    return primes_for(ceil(bits) + _SPARE_BITS, terms, avoid)


def moduli_for(bits: float, terms: int) -> tuple[int, ...]:
    """`primes_covering`, or the one modulus 0 if plain floats suffice."""
    return _PLAIN_FLOATS if bits < FLOAT_BITS else primes_covering(bits, terms)


def digits_of(compute: Callable[[Sequence[int]], Array], primes: Sequence[int], together: int = 1) -> Array:
    """The mixed-radix digits of some integers, by prime along the first axis.

    compute(some) gives their reduced residues modulo `together` of the primes at most, also along the first axis.
    """
    first = compute(primes[:together])
    residues = np.empty((len(primes), *first.shape[1:]))
    residues[:together] = first
    del first
    for start in range(together, len(primes), together):
        residues[start : start + together] = compute(primes[start : start + together])
    return to_digits(residues, primes)


def exactly(compute: Callable[[Array, int], Array], Y: Array, moduli: tuple[int, ...]) -> Array:
    """The integers whose residues are compute(Y mod p, p): int64 if they fit, else Python integers."""
    if moduli == _PLAIN_FLOATS:
        return compute(Y.astype(float), 0).astype(np.int64)
    Y = widened(Y)

    def modulo_one_prime(some: Sequence[int]) -> Array:
        (p,) = some
        return compute(reduce_modulo(remainders(Y, p), p), p)[None]

    return narrowed(integers_of(digits_of(modulo_one_prime, moduli), moduli))


def widened(Y: Array) -> Array:
    """Integers in a type that can hold a prime and whose remainders cannot overflow."""
    if Y.dtype == object:  # which may hold narrow NumPy integers
        return np.vectorize(int, otypes=[object])(Y)
    return Y if Y.dtype.itemsize == 8 else Y.astype(np.int64)


def remainders(Y: Array, prime: int) -> Array:
    """Widened integers modulo a prime, as floats from 0 to prime - 1."""
    if Y.dtype == object:
        return (Y % prime).astype(float)
    return (Y - Y // prime * prime).astype(float)  # NumPy's // is faster than its %


def odd_parts(values: Array) -> tuple[Array, Array]:
    """Odd integers (or 0) and shifts, with values = odd * 2**shift."""
    fraction, exponent = np.frexp(values)
    whole = (fraction * 2.0**FLOAT_BITS).astype(np.int64)
    lowest_bit = whole & -whole
    trailing_zeros = np.bitwise_count(lowest_bit - 1)
    return whole >> trailing_zeros, np.where(whole, exponent - FLOAT_BITS + trailing_zeros, _ZERO_SHIFT)


def reduced(array: Array, modulus: int) -> Array:
    """The residues nearest to zero, in place; modulo 0, the array itself."""
    return reduce_modulo(array, modulus) if modulus else array


def times(integers: Array, unit: Fraction) -> Array:
    """integers * unit, exactly: integers if every product is one, else Fractions."""
    if unit == 1:
        return integers
    if unit.numerator > 1 or unit.denominator >= _INT64_BOUND:
        integers = integers.astype(object)
    if (integers % unit.denominator).any():
        return integers.astype(object) * np.array(unit)
    return integers // unit.denominator * unit.numerator


def narrowed(values: Array) -> Array:
    """Exact values as int64, if they are all integers that fit."""
    if values.dtype != object:
        return values
    fits = all(isinstance(value, int) and -_INT64_BOUND <= value < _INT64_BOUND for value in values.flat)
    return values.astype(np.int64) if fits else values


def bit_length(Y: Array) -> int:
    """Of the entry that is largest in magnitude."""
    return max(int(Y.max(initial=0)), -int(Y.min(initial=0))).bit_length()
