"""The value of a polynomial in networks: rounded, with a bound on its error; or else exact.

Each network is also summed with every number replaced by its magnitude. Nothing cancels in that sum, so the rounding
error is a small multiple of it. And if the numbers are whole and it is below 2^53, then so is every partial sum that
enters the result, and nothing was rounded.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from math import frexp, fsum, lcm, ldexp, log2, perm, prod
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.integers import FLOAT_BITS, bit_length, digits_of, narrowed, primes_covering, times
from ..core.limits import afford
from ..core.residues import integers_of
from ..exact.networks import Network
from ..exact.rounded import ROUNDOFF, TRUSTED, UNDERFLOW, Scaled, binary
from .arithmetic import Arithmetic
from .data import SparseData
from .execution import run
from .numbers import Numbers
from .program import compile_networks
from .terms import Monomial

Polynomial = Mapping[Monomial, Fraction]

# An allowance, with the factor 10 between TRUSTED and the promise as its margin. Each edge brings a few products and
# compensated sums, and at most one level of balls, whose results are added up three times more.
_ROUNDINGS_AN_EDGE = 12
# Primes are chosen so that a message, which adds one product for each neighbor, is exact; no degree in a ball exceeds
# the graph's largest. Allowing for this many at least keeps them below 2^19, so that 2^34 residues can be added too.
_LONGEST_SUM = 2**16
_BYTES_A_PRIME, _BYTES_AN_INTEGER = 24, 48  # for each entry of a network: its digits, and the number that they make
_PRIMES_TOGETHER = 4
_INT64_BITS = 62


class _Number(NamedTuple):
    """2**exponent times a value, which is within `error` of the true one."""

    value: float
    error: float
    exponent: int

    @classmethod
    def of(cls, exact: Fraction) -> "_Number":
        value, exponent = binary(exact)
        return cls(value, ROUNDOFF * abs(value), exponent)

    def times(self, other: "_Number") -> "_Number":
        value = self.value * other.value
        error = self.error * (abs(other.value) + other.error) + abs(self.value) * other.error + ROUNDOFF * abs(value)
        return _Number(value, error, self.exponent + other.exponent)


class Rounded(NamedTuple):
    """2**exponent times `values`, each within `errors`. `sizes` are those of the sums of magnitudes."""

    values: Array
    errors: Array
    sizes: Array
    exponent: int
    is_exact: bool  # whether nothing was rounded

    @property
    def bits(self) -> float:
        """No true value reaches 2**bits in size."""
        return log2(2 * self.sizes.max(initial=0) + UNDERFLOW) + self.exponent

    def as_number(self) -> _Number:
        """Its one entry, brought near 1 so that no product underflows."""
        value, error = float(self.values[0]), float(self.errors[0])
        shift = frexp(abs(value) + error)[1]
        return _Number(ldexp(value, -shift), ldexp(error, -shift), self.exponent + shift)


class Exact(NamedTuple):
    integers: Array
    unit: Fraction


class Values:
    """The networks of some polynomials on given data. All are summed in one run, and so share their steps."""

    def __init__(
        self, polynomials: Iterable[Polynomial], data: SparseData, loads: Mapping[int, Numbers], job: str
    ) -> None:
        self.data, self.job = data, job
        networks = _networks(polynomials)
        self.loads = {tag: loads[tag] for net in networks for tag, _ in net.edges if tag in loads}
        self.rounded = self._rounded(networks)
        self.exact: dict[Network, Exact] = {}

    def exactly(self, polynomial: Polynomial, size: int) -> Exact:
        """P, with `size` entries."""
        self._make_exact(polynomial)
        scalar = cache(lambda net: int(self.exact[net].integers[0]) * self.exact[net].unit)
        coefficients: dict[Network | None, Fraction] = defaultdict(Fraction)
        for monomial, c in polynomial.items():
            coefficients[monomial.rooted] += c * self._constant(*monomial[:3]) * prod(map(scalar, monomial.scalars))
        one = Exact(np.ones(size, dtype=np.int64), Fraction(1))
        vectors = [one if net is None else self.exact[net] for net in coefficients]
        terms = [(v.integers, c * v.unit) for v, c in zip(vectors, coefficients.values(), strict=True)]

        denominator = lcm(*(c.denominator for _, c in terms))
        multiples = [(integers, int(c * denominator)) for integers, c in terms if c and integers.any()]
        bound = sum(abs(multiple) << bit_length(integers) for integers, multiple in multiples)
        total = np.zeros(size, dtype=np.int64 if bound.bit_length() <= _INT64_BITS else object)
        for integers, multiple in multiples:
            total += multiple * integers.astype(total.dtype)
        return Exact(total, Fraction(1, denominator))

    def nearly(self, polynomial: Polynomial, size: int, tolerance: float = TRUSTED) -> Scaled | None:
        """P as one item, if its relative error is within the tolerance."""
        one = Rounded(np.ones(size), np.zeros(size), np.ones(size), 0, is_exact=True)
        constant = cache(lambda *counts: _Number.of(self._constant(*counts)))
        scalar = cache(lambda net: self.rounded[net].as_number())
        terms: dict[Network | None, list[_Number]] = defaultdict(list)
        for monomial, coefficient in polynomial.items():
            factors = [constant(*monomial[:3]), *map(scalar, monomial.scalars)]
            term = reduce(_Number.times, factors, _Number.of(coefficient))
            if term.value or term.error:
                terms[monomial.rooted].append(term)

        vectors = {net: one if net is None else self.rounded[net] for net in terms}
        exponent = max((term.exponent + vectors[net].exponent for net in terms for term in terms[net]), default=0)
        P, errors = np.zeros(size), np.zeros(size)
        for net, vector in vectors.items():
            shift = vector.exponent - exponent
            c = fsum(ldexp(term.value, term.exponent + shift) for term in terms[net])
            doubt = fsum(ldexp(term.error, term.exponent + shift) for term in terms[net])
            P += c * vector.values
            errors += (abs(c) + doubt) * vector.errors
            errors += (doubt + abs(c) * ROUNDOFF * (len(terms) + 2)) * np.abs(vector.values)
        is_accurate = np.linalg.norm(errors) + (UNDERFLOW if terms else 0) <= tolerance * np.linalg.norm(P)
        return Scaled(P[None], np.array([exponent])) if is_accurate else None

    def _make_exact(self, polynomial: Polynomial) -> None:
        """Those networks that were rounded are summed again, modulo primes."""
        missing = [net for net in _networks([polynomial]) if net not in self.exact]
        for net in missing:
            if (found := self.rounded[net]).is_exact:
                self.exact[net] = Exact(np.ldexp(found.values, found.exponent).astype(np.int64), Fraction(1))
        if not (missing := [net for net in missing if net not in self.exact]):
            return
        lowest = [self._exponent(net, lambda numbers: numbers.lowest) for net in missing]
        bits = max(self.rounded[net].bits - low for net, low in zip(missing, lowest, strict=True))
        primes = primes_covering(max(bits, 1), max(self.data.largest_degree, _LONGEST_SUM))
        entries = sum(len(self.rounded[net].values) for net in missing)
        job = f"{self.job}, modulo {len(primes)} primes,"
        memory = entries * (_BYTES_A_PRIME * len(primes) + _BYTES_AN_INTEGER)
        afford(job, memory=memory, instead="use a smaller graph or pattern, or cap the largest entries")
        program = compile_networks(tuple(missing), self.data.reading)

        def residues(some: Sequence[int]) -> Array:
            load = cache(lambda tag: self.loads[tag].residues(some))
            arithmetic = Arithmetic(load, len(some), primes=some)
            return np.hstack(run(program, self.data.top, arithmetic, job, repeats=len(primes) / len(some)))

        digits = digits_of(residues, primes, _PRIMES_TOGETHER)
        ends = np.cumsum([len(self.rounded[net].values) for net in missing])
        for net, own, low in zip(missing, np.split(digits, ends[:-1], axis=1), lowest, strict=True):
            self.exact[net] = Exact(integers_of(own, primes), Fraction(2) ** low)

    def _rounded(self, networks: tuple[Network, ...]) -> dict[Network, Rounded]:
        lanes = 2 if any(numbers.is_signed for numbers in self.loads.values()) else 1
        compensated = not all(numbers.is_whole for numbers in self.loads.values())
        load = cache(lambda tag: self.loads[tag].scaled(lanes))
        arithmetic = Arithmetic(load, lanes, compensated=compensated)
        with np.errstate(under="ignore"):
            vectors = run(compile_networks(networks, self.data.reading), self.data.top, arithmetic, self.job)
        found = {}
        for net, vector in zip(networks, vectors, strict=True):
            values, sizes = vector[0], vector[-1]
            exponent = self._exponent(net, lambda numbers: numbers.highest)
            is_whole = all(self.loads[tag].is_whole for tag, _ in net.edges if tag in self.loads)
            is_exact = is_whole and log2(sizes.max(initial=0) + UNDERFLOW) + exponent < FLOAT_BITS
            # Without compensation, a sum has at most as many roundings as the data have entries, in each level.
            longest = 1 if compensated else self.data.size
            errors = _ROUNDINGS_AN_EDGE * len(net.edges) * longest * ROUNDOFF * sizes + UNDERFLOW
            found[net] = Rounded(values, np.zeros_like(errors) if is_exact else errors, sizes, exponent, is_exact)
        return found

    def _exponent(self, net: Network, of: Callable[[Numbers], int]) -> int:
        return sum(of(self.loads[tag]) for tag, _ in net.edges if tag in self.loads)

    def _constant(self, rank_one: int, placed: int, unplaced: int) -> Fraction:
        """That of a monomial with these counts."""
        return self.data.weight**rank_one * perm(max(self.data.top.n - placed, 0), unplaced)


def as_numbers(factors: Sequence[Exact]) -> Array:
    """Their product: int64 if it fits, else integers or Fractions."""
    integers = factors[0].integers
    for factor in factors[1:]:
        integers = integers.astype(object) * factor.integers.astype(object)
    return narrowed(times(integers, prod((factor.unit for factor in factors), start=Fraction(1))))


def _networks(polynomials: Iterable[Polynomial]) -> tuple[Network, ...]:
    found = {net for each in polynomials for monomial in each for net in (monomial.rooted, *monomial.scalars)}
    return tuple(sorted((net for net in found if net is not None), key=lambda net: (len(net.edges), net)))
