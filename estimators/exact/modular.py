"""Exact evaluation: the same program on integers, modulo primes small enough that float64 products are exact.

A float is an integer times a power of two, so the input is scaled to integers without rounding.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import lcm, log2, prod
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.integers import digits_of, odd_parts, primes_covering, remainders, times, widened
from ..core.limits import afford
from ..core.residues import balanced, integers_of, powers_of_two, radices, reduce_modulo
from . import kernels
from .counts import most_repeats, unit_and_mass
from .execution import Loads, batch_size, entries_read, run
from .planning import Plan
from .program import Source, Step
from .rounded import Scaled, binary

_SAFE_DEGREE = 500  # this power of a number between 1/2 and 1 is a normal float


class Digits(NamedTuple):
    """The polynomial on integers: `unit` times the sum over j of digits[j] * primes[0] * ... * primes[j - 1]."""

    digits: Array  # by prime, then by item; each at most about half its prime in size
    primes: tuple[int, ...]
    unit: Fraction


def exact_integers(plan: Plan, Y: Array, waiting: int = 0) -> Array:
    """P of each item of an integer batch: int64 where that is safe, else Python integers or Fractions."""
    loads = entries_read(widened(Y), plan.schedule)
    if Y.dtype == object:
        logs = [np.vectorize(int.bit_length, otypes=[float])(load) for load in loads.values()]
    else:
        logs = [np.log2(np.maximum(np.abs(load.astype(float)), 1)) for load in loads.values()]
    digits, primes, unit = _digits(plan, loads, shifts={}, logs=logs, waiting=waiting)
    return times(integers_of(digits, primes), unit)


def exact_floats(plan: Plan, Y: Array, waiting: int = 0) -> Scaled:
    """P of each item of a float batch, rounded only at the end."""
    integers, shifts = dict(entries_read(Y, plan.schedule)), {}
    for load, array in integers.items():
        if load.scales:
            integers[load], shifts[load] = odd_parts(array)

    # Each item is its own common factor, common * 2**lowest, times integers; for noise on a lattice these are small.
    lowest = _rows(shifts.values()).min(axis=1)
    common = np.maximum(np.gcd.reduce(_rows(integers[load] for load in shifts), axis=1), 1)
    for load in shifts:
        odd = integers[load]
        shifts[load] = np.where(odd, shifts[load] - kernels.per_item(lowest, odd), 0)
        odd //= kernels.per_item(common, odd)
    logs = [np.log2(np.maximum(np.abs(array), 1)) + shifts.get(load, 0) for load, array in integers.items()]
    digits, primes, unit = _digits(plan, integers, shifts=shifts, logs=logs, waiting=waiting)

    # Add up the digits on the scale of each item's highest nonzero one, and put the common factor back.
    mantissas, exponents = map(np.array, zip(*(binary(unit * radix) for radix in radices(primes)), strict=True))
    nonzero = digits.reshape(len(primes), len(Y), -1).any(axis=2)
    top = np.where(nonzero, exponents[:, None], exponents[0]).max(axis=0)
    weights = np.ldexp(mantissas[:, None], np.minimum(exponents[:, None] - top, 0))
    fraction, exponent = np.frexp(common)
    degree = plan.family.degree
    factor, power = _power(fraction, degree)
    mantissa = np.einsum("pi...,pi->i...", digits, weights * factor)
    return Scaled(mantissa, top + degree * (lowest + exponent) + power)


def _power(fractions: Array, degree: int) -> tuple[Array, Array]:
    """fractions**degree as a mantissa and an exponent, since for a long walk it would underflow."""
    mantissa, exponent = np.ones_like(fractions), np.zeros(len(fractions), dtype=np.int64)
    for done in range(0, degree, _SAFE_DEGREE):
        mantissa, shift = np.frexp(mantissa * fractions ** min(_SAFE_DEGREE, degree - done))
        exponent += shift
    return mantissa, exponent


def _rows(arrays: Iterable[Array]) -> Array:
    """All the entries of each item, in a row."""
    return np.concatenate([array.reshape(len(array), -1) for array in arrays], axis=1)


def _digits(plan: Plan, integers: Loads, shifts: Loads, logs: Sequence[Array], waiting: int) -> Digits:
    """The polynomial on the entries `integers * 2**shifts`, whose logarithms to base 2 are at most `logs`.

    If these items are the first of `waiting`, the limit on time is applied to them all.
    """
    family, schedule, items = plan.family, plan.schedule, len(logs[0])
    unit, mass = unit_and_mass(family, schedule.layout)
    bits = _largest_product_bits(integers, logs, family.degree, most_repeats(family)) + log2(mass)

    scale = schedule.program.scale / unit
    steps = schedule.program.steps
    longest = max(prod(sides[step.rank :]) for step, sides in zip(steps, schedule.sides, strict=True))
    denominators = lcm(scale.denominator, *(step.weight.denominator for step in steps if step.weight))
    results = items * schedule.layout.volume(schedule.root_sorts)
    primes = primes_covering(bits, longest, avoid=denominators)
    afford(
        f"exact arithmetic for {family} at n = {plan.n}, modulo {len(primes)} primes,",
        flops=len(primes) * max(items, waiting) * plan.flops,
        memory=plan.memory + 8 * (len(primes) * results + 4 * max(array.size for array in integers.values())),
        instead="use a smaller n or batch, a shorter length, or color_coding",
    )

    def residues(some: Sequence[int]) -> Array:
        field = _Residues(some, items)
        loads = {load: field.of_integers(array, shifts.get(load)) for load, array in integers.items()}
        last = run(schedule, field, loads)
        P = kernels.zero_diagonals(field.reduce(last * field.of_fraction(scale, last)), schedule.root_sorts)
        return P.reshape(len(some), items, *P.shape[1:])

    together = max(1, batch_size(schedule) // items)
    return Digits(digits_of(residues, primes, together), primes, unit)


def _largest_product_bits(integers: Loads, logs: Sequence[Array], degree: int, repeats: int) -> float:
    """No product exceeds that of the largest entries, each taken `repeats` times; the padding may occur more often."""
    padding = [log for load, log in zip(integers, logs, strict=True) if load.source == Source.PADDING]
    sizes = _rows([*logs, *padding * degree])
    count = min(degree, sizes.shape[1])
    largest = np.partition(sizes, -count, axis=1)[:, -count:]
    if repeats == 1:
        return largest.sum(axis=1).max()
    times_taken = np.clip(degree - repeats * np.arange(largest.shape[1]), 0, repeats)  # from the largest down
    return (np.sort(largest, axis=1)[:, ::-1] @ times_taken).max()


class _Residues:
    """Arithmetic modulo several primes at once: the batch holds all the items for one prime, then for the next."""

    def __init__(self, primes: Sequence[int], items: int) -> None:
        self.primes, self.items = primes, items
        self.moduli = np.repeat(np.array(primes, dtype=float), items)

    def reduce(self, array: Array) -> Array:
        return reduce_modulo(array, kernels.per_item(self.moduli, array))

    def of_fraction(self, value: Fraction, like: Array) -> Array | float:
        if value.denominator == 1 and 2 * abs(value.numerator) < self.primes[-1]:
            return float(value)
        residues = [balanced(value.numerator * pow(value.denominator, -1, p), p) for p in self.primes]
        return kernels.per_item(np.repeat(np.array(residues, dtype=float), self.items), like)

    def of_integers(self, integers: Array, shifts: Array | None) -> Array:
        residues = [remainders(integers, p) for p in self.primes]
        if shifts is not None:
            count = 1 << int(shifts.max()).bit_length()  # rounded up, so that few tables are cached
            for p, residue in zip(self.primes, residues, strict=True):
                residue *= powers_of_two(p, count)[shifts]
        return self.reduce(kernels.batched(np.concatenate(residues)))

    def add(self, step: Step, first: Array, second: Array, overwrite: bool) -> Array:
        assert step.weight is not None
        return self.reduce(kernels.add(step, first, second, self.of_fraction(step.weight, first), overwrite))

    def contract(self, step: Step, operands: Sequence[Array], spare: int | None) -> Array:
        return self.reduce(kernels.contract(step, operands, spare))

    def window(self, tensor: Array, where: tuple[slice, ...]) -> Array:
        return tensor[where]

    def concatenate(self, parts: Sequence[Array], axis: int) -> Array:
        return np.concatenate(parts, axis)
