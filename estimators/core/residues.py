"""Integers as residues in float64, modulo primes small enough that matrix products are exact, and the way back."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import isqrt, log2, prod
from operator import mul

import numpy as np

from .inputs import Array
from .limits import TooLarge

_EXACT = 2**52  # sums of products up to this size are exact in float64, and `reduce_modulo` takes them
_FEWEST_TERMS = 256  # that a sum is allowed for, however short it is said to be
_MARGIN = 32  # by which primes stay below their bound: residues exceed p/2 a little, since quotients are rounded
_SMALLEST_PRIME = 32  # a lower bound, so that each prime adds at least 5 bits


@lru_cache(maxsize=1024)
def primes_for(bits: int, longest: int, avoid: int = 1) -> tuple[int, ...]:
    """Primes with a product above 2**bits that do not divide `avoid`, and keep a sum of `longest` products exact.

    To get back integers below 2**b in size, ask for b + 2 bits.
    """
    terms = max(longest, _FEWEST_TERMS, bits // 4)  # Garner's sums have a term for each prime
    candidate = 2 * isqrt(_EXACT // terms) - _MARGIN  # so that terms * (p/2)^2 is exact
    primes, covered = [], 0.0
    while covered < bits:
        candidate -= 1
        if candidate < _SMALLEST_PRIME:
            raise TooLarge(f"a result of {bits} bits is too long for exact arithmetic at this n: use a smaller n")
        if _is_prime(candidate) and avoid % candidate:
            primes.append(candidate)
            covered += log2(candidate)
    return tuple(primes)


@lru_cache(maxsize=2**14)
def _is_prime(candidate: int) -> bool:
    """By trial division, for a candidate above 2."""
    if candidate % 2 == 0:
        return False
    odd_divisors = np.arange(3, isqrt(candidate) + 1, 2)
    return bool((candidate % odd_divisors).all())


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
    places = radices(primes)
    for j, prime in enumerate(primes):
        # Digit j is (residue j - the value of the earlier digits) / places[j], modulo this prime.
        inverse = pow(places[j], -1, prime)
        weights = [balanced(-(place % prime) * inverse, prime) for place in places[:j]]
        weights.append(balanced(inverse, prime))
        digit = np.tensordot(np.array(weights, dtype=float), residues[: j + 1], axes=1)
        residues[j] = reduce_modulo(digit, prime)
    return residues


def integers_of(digits: Array, primes: Sequence[int]) -> Array:
    """The integers with these digits: int64 if they surely fit, else Python integers."""
    used = 1 + max((j for j, digit in enumerate(digits) if digit.any()), default=0)
    largest = (int(np.abs(digits[used - 1]).max()) + 1) * prod(primes[: used - 1])
    total = np.zeros(digits.shape[1:], dtype=np.int64 if largest < 2**63 else object)
    for j in reversed(range(used)):
        total = total * primes[j] + digits[j].astype(np.int64).astype(total.dtype)
    return total
