"""Exact evaluation: the same program on integers, modulo primes small enough that float64 products are exact.

A float is an integer times a power of two, so the input is scaled to integers without rounding.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm, log2, perm, prod
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.integers import FLOAT_BITS, digits_of, primes_covering, remainders, times, widened
from ..core.limits import afford
from ..core.residues import balanced, integers_of, powers_of_two, radices, reduce_modulo
from . import kernels
from .execution import Loads, batch_size, entries_read, run
from .networks import vertices_of
from .planning import Plan, expanded
from .program import Step
from .rounded import Scaled, binary

_ZERO_SHIFT = 2000  # stands for the exponent of 0: above that of any float, so it is never the lowest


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
    odd, shifts = {}, {}
    for pattern, load in entries_read(Y, plan.schedule).items():
        odd[pattern], shifts[pattern] = _odd_parts(load)

    # Each item is its own common factor, common * 2**lowest, times integers; for noise on a lattice these are small.
    lowest = _rows(shifts.values()).min(axis=1)
    common = np.maximum(np.gcd.reduce(_rows(odd.values()), axis=1), 1)
    for pattern, whole in odd.items():
        shifts[pattern] = np.where(whole, shifts[pattern] - kernels.per_item(lowest, whole), 0)
        whole //= kernels.per_item(common, whole)
    logs = [np.log2(np.maximum(np.abs(odd[pattern]), 1)) + shifts[pattern] for pattern in odd]
    digits, primes, unit = _digits(plan, odd, shifts=shifts, logs=logs, waiting=waiting)

    # Add up the digits on the scale of each item's highest nonzero one, and put the common factor back.
    mantissas, exponents = map(np.array, zip(*(binary(unit * radix) for radix in radices(primes)), strict=True))
    nonzero = digits.reshape(len(primes), len(Y), -1).any(axis=2)
    top = np.where(nonzero, exponents[:, None], exponents[0]).max(axis=0)
    weights = np.ldexp(mantissas[:, None], np.minimum(exponents[:, None] - top, 0))
    fraction, exponent = np.frexp(common)
    mantissa = np.einsum("pi...,pi->i...", digits, weights * fraction**plan.family.degree)
    return Scaled(mantissa, top + plan.family.degree * (lowest + exponent))


def _odd_parts(values: Array) -> tuple[Array, Array]:
    """Odd integers (or 0) and shifts, with values = odd * 2**shift."""
    fraction, exponent = np.frexp(values)
    whole = (fraction * 2.0**FLOAT_BITS).astype(np.int64)
    lowest_bit = whole & -whole
    trailing_zeros = np.bitwise_count(lowest_bit - 1)
    return whole >> trailing_zeros, np.where(whole, exponent - FLOAT_BITS + trailing_zeros, _ZERO_SHIFT)


def _rows(arrays: Iterable[Array]) -> Array:
    """All the entries of each item, in a row."""
    return np.concatenate([array.reshape(len(array), -1) for array in arrays], axis=1)


def _digits(plan: Plan, integers: Loads, shifts: Loads, logs: Sequence[Array], waiting: int) -> Digits:
    """The polynomial on the entries `integers * 2**shifts`, whose logarithms to base 2 are at most `logs`.

    If these items are the first of `waiting`, the limit on time is applied to them all.
    """
    family, schedule, items = plan.family, plan.schedule, len(logs[0])
    unit, mass = _unit_and_mass(plan)
    bits = _largest_product_bits(integers, logs, family.degree) + log2(mass)

    scale = schedule.program.scale / unit
    steps = schedule.program.steps
    longest = plan.n ** max(step.indices - step.rank for step in steps)
    denominators = lcm(scale.denominator, *(step.weight.denominator for step in steps if step.weight))
    primes = primes_covering(bits, longest, avoid=denominators)
    afford(
        f"exact arithmetic for {family} at n = {plan.n}, modulo {len(primes)} primes,",
        flops=len(primes) * max(items, waiting) * plan.flops,
        memory=plan.memory + 8 * items * (len(primes) * plan.n**family.roots + 4 * plan.n**family.order),
        instead="use a smaller n or batch, a shorter length, or color_coding",
    )

    def residues(some: Sequence[int]) -> Array:
        field = _Residues(some, items)
        loads = {pattern: field.of_integers(integers[pattern], shifts.get(pattern)) for pattern in integers}
        last = run(schedule, field, loads)
        P = kernels.zero_diagonals(field.reduce(last * field.of_fraction(scale, last)))
        return P.reshape(len(some), items, *P.shape[1:])

    together = max(1, batch_size(schedule) // items)
    return Digits(digits_of(residues, primes, together), primes, unit)


def _largest_product_bits(integers: Loads, logs: Sequence[Array], degree: int) -> float:
    """P is multilinear, so no product exceeds that of the largest entries; only the constant can occur twice."""
    constants = [log for pattern, log in zip(integers, logs, strict=True) if not pattern]
    sizes = _rows([*logs, *constants * degree])
    count = min(degree, sizes.shape[1])
    largest = np.partition(sizes, -count, axis=1)[:, -count:]
    return largest.sum(axis=1).max()


def _unit_and_mass(plan: Plan) -> tuple[Fraction, int]:
    """The largest number that divides every coefficient, and the number of products in P, weighted in that unit."""
    readings, templates = expanded(plan.family)
    unit = Fraction(gcd(*(c.numerator for _, c in templates)), lcm(*(c.denominator for _, c in templates)))
    mass = 0
    for (edges, roots), coefficient in templates:
        free = 1 + max(v for edge in edges for v in vertices_of(edge)) - roots
        orders = prod(sum(weight for weight, _ in readings[tag]) for tag, _ in edges)
        mass += int(abs(coefficient) / unit) * orders * perm(plan.n - roots, free)
    return unit, mass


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

    def contract(self, step: Step, operands: Sequence[Array]) -> Array:
        return self.reduce(kernels.contract(step, operands))

    def window(self, tensor: Array, where: tuple[slice, ...]) -> Array:
        return tensor[where]

    def concatenate(self, parts: Sequence[Array], axis: int) -> Array:
        return np.concatenate(parts, axis)
