"""Integers as residues in float64, modulo primes small enough that matrix products are exact, and the way back."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import isqrt, log2, prod
from operator import mul

import numpy as np

from .inputs import Array
from .limits import TooLarge


@lru_cache(maxsize=1024)
def primes_for(bits: int, longest: int, avoid: int = 1) -> tuple[int, ...]:
    """Primes with a product above 2**bits that do not divide `avoid`, and keep a sum of `longest` products exact.

    To get back integers below 2**b in size, ask for b + 2 bits.
    """
    # Garner's sums have a term for each prime. Residues reach p/2, and a little more since quotients are rounded.
    candidate, primes, covered = 2 * isqrt(2**52 // max(longest, 256, bits // 4)) - 32, [], 0.0
    while covered < bits:
        if (candidate := candidate - 1) < 32:
            raise TooLarge(f"a result of {bits} bits is too long for exact arithmetic at this n: use a smaller n")
        if _is_prime(candidate) and avoid % candidate:
            primes.append(candidate)
            covered += log2(candidate)
    return tuple(primes)


@lru_cache(maxsize=2**14)
def _is_prime(candidate: int) -> bool:
    return bool(candidate % 2 and (candidate % np.arange(3, isqrt(candidate) + 1, 2)).all())


def balanced(value: int, prime: int) -> int:
    """The residue nearest to zero."""
    return (value + prime // 2) % prime - prime // 2


def reduce_modulo(array: Array, primes: Array | int) -> Array:
    """Subtract, in place, the nearest multiple of the prime from whole floats of at most 2**52."""
    multiple = array * (1 / primes)
    np.rint(multiple, out=multiple)
    multiple *= primes
    array -= multiple
    return array


@lru_cache(maxsize=1024)
def powers_of_two(prime: int, count: int) -> Array:
    return np.array([pow(2, k, prime) for k in range(count)], dtype=float)


def radices(primes: Sequence[int]) -> list[int]:
    """1, p0, p0 p1, ...: what each mixed-radix digit stands for."""
    return list(accumulate(primes[:-1], mul, initial=1))


def to_digits(residues: Array, primes: Sequence[int]) -> Array:
    """Garner's algorithm: turn reduced residues, by prime along the first axis, into balanced digits, in place.

    >>> primes = primes_for(72, 1)
    >>> residues = np.array([[balanced(-(10**21), p)] for p in primes], dtype=float)
    >>> integers_of(to_digits(residues, primes), primes).tolist()
    [-1000000000000000000000]
    """
    for j, (prime, radix) in enumerate(zip(primes, places := radices(primes), strict=True)):
        inverse = pow(radix, -1, prime)
        weights = [*(balanced(-(place % prime) * inverse, prime) for place in places[:j]), balanced(inverse, prime)]
        residues[j] = reduce_modulo(np.tensordot(np.array(weights, dtype=float), residues[: j + 1], 1), prime)
    return residues


def integers_of(digits: Array, primes: Sequence[int]) -> Array:
    """The integers with these digits: int64 if they surely fit, else Python integers."""
    used = 1 + max((j for j, digit in enumerate(digits) if digit.any()), default=0)
    largest = (int(np.abs(digits[used - 1]).max()) + 1) * prod(primes[: used - 1])
    total = np.zeros(digits.shape[1:], dtype=np.int64 if largest < 2**63 else object)
    for j in reversed(range(used)):
        total = total * primes[j] + digits[j].astype(np.int64).astype(total.dtype)
    return total
