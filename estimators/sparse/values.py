"""The value of a polynomial in networks: rounded, with a bound on its error; or else exact.

No network has a sum of its own that cancels, once every entry is replaced by its magnitude. So that second sum bounds
the rounding error, and shows when whole numbers were added exactly.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import lcm, log2, perm, prod
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.integers import FLOAT_BITS, bit_length, digits_of, narrowed, primes_covering, times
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

_ROUNDINGS_AN_EDGE = 12  # of a network: its own product, and the compensated sums at its ends in every level
_LONGEST_SUM = 2**16  # that the primes allow for at least, which leaves room to add up 2^34 residues
_PRIMES_TOGETHER = 4
_INT64_BITS = 62


class Rounded(NamedTuple):
    """2**exponent times `values`, each within `errors`. `sizes` are those of the sums of magnitudes."""

    values: Array
    errors: Array
    sizes: Array
    exponent: int
    is_exact: bool

    @property
    def bits(self) -> float:
        """No true value reaches 2**bits in size."""
        return log2(2 * self.sizes.max(initial=0) + UNDERFLOW) + self.exponent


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
        self.make_exact([polynomial])
        scalar = cache(lambda net: int(self.exact[net].integers[0]) * self.exact[net].unit)
        terms = [
            (np.ones(size, dtype=np.int64), c) if net is None else (self.exact[net].integers, c * self.exact[net].unit)
            for net, c in self._coefficients(polynomial, scalar).items()
        ]
        denominator = lcm(*(c.denominator for _, c in terms))
        multiples = [(integers, int(c * denominator)) for integers, c in terms if c and integers.any()]
        bound = sum(abs(multiple) << bit_length(integers) for integers, multiple in multiples)
        total = np.zeros(size, dtype=np.int64 if bound.bit_length() <= _INT64_BITS else object)
        for integers, multiple in multiples:
            total += multiple * integers.astype(total.dtype)
        return Exact(total, Fraction(1, denominator))

    def nearly(self, polynomial: Polynomial, size: int, tolerance: float = TRUSTED) -> Scaled | None:
        """P as one item, if its relative error is surely within the tolerance."""

        def scalar(part: Callable[[Rounded], Array]) -> Callable[[Network], Fraction]:
            return cache(lambda net: Fraction(part(self.rounded[net])[0]) * Fraction(2) ** self.rounded[net].exponent)

        value, error = scalar(lambda r: r.values), scalar(lambda r: r.errors)
        coefficients = self._coefficients(polynomial, value)
        at_most = self._coefficients(polynomial, lambda net: abs(value(net)) + error(net), absolute=True)
        at_least = self._coefficients(polynomial, lambda net: abs(value(net)), absolute=True)
        one = Rounded(np.ones(size), np.zeros(size), np.ones(size), 0, is_exact=True)

        terms = []
        for net, c in coefficients.items():
            vector = one if net is None else self.rounded[net]
            if (doubt := at_most[net] - at_least[net]) or c:
                terms.append((vector, c * Fraction(2) ** vector.exponent, doubt * Fraction(2) ** vector.exponent))
        exponent = max((binary(abs(c) + doubt)[1] for _, c, doubt in terms), default=0)
        P, errors, unit = np.zeros(size), np.zeros(size), Fraction(2) ** exponent
        for vector, c, doubt in terms:
            P += float(c / unit) * vector.values
            rounding = float(abs(c) / unit) * ROUNDOFF * (len(terms) + 1)
            errors += float((abs(c) + doubt) / unit) * vector.errors
            errors += (float(doubt / unit) + rounding) * np.abs(vector.values)
        is_accurate = np.linalg.norm(errors) + (UNDERFLOW if terms else 0) <= tolerance * np.linalg.norm(P)
        return Scaled(P[None], np.array([exponent])) if is_accurate else None

    def make_exact(self, polynomials: Iterable[Polynomial]) -> None:
        """Those networks that were rounded are summed again, modulo primes."""
        missing = [net for net in _networks(polynomials) if net not in self.exact]
        for net in missing:
            if (found := self.rounded[net]).is_exact:
                self.exact[net] = Exact(np.ldexp(found.values, found.exponent).astype(np.int64), Fraction(1))
        if not (missing := [net for net in missing if net not in self.exact]):
            return
        lowest = [self._exponent(net, lambda numbers: numbers.lowest) for net in missing]
        bits = max(self.rounded[net].bits - low for net, low in zip(missing, lowest, strict=True))
        primes = primes_covering(max(bits, 1), max(self.data.largest_degree, _LONGEST_SUM))
        program = compile_networks(tuple(missing), self.data.reading)

        def residues(some: Sequence[int]) -> Array:
            load = cache(lambda tag: self.loads[tag].residues(some))
            arithmetic = Arithmetic(load, len(some), primes=some)
            job = f"{self.job}, modulo {len(primes)} primes,"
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

    def _coefficients(
        self, polynomial: Polynomial, scalar: Callable[[Network], Fraction], absolute: bool = False
    ) -> dict[Network | None, Fraction]:
        """Of each network with roots, once the others have these values."""
        total: dict[Network | None, Fraction] = defaultdict(Fraction)
        for monomial, c in polynomial.items():
            room = perm(max(self.data.top.n - monomial.placed, 0), monomial.unplaced)
            c *= room * self.data.weight**monomial.rank_one
            total[monomial.rooted] += (abs(c) if absolute else c) * prod(map(scalar, monomial.scalars))
        return total


def as_numbers(factors: Sequence[Exact]) -> Array:
    """Their product: int64 if it fits, else integers or Fractions."""
    integers = factors[0].integers
    for factor in factors[1:]:
        integers = integers.astype(object) * factor.integers.astype(object)
    return narrowed(times(integers, prod((factor.unit for factor in factors), start=Fraction(1))))


def _networks(polynomials: Iterable[Polynomial]) -> tuple[Network, ...]:
    found = {net for each in polynomials for monomial in each for net in (monomial.rooted, *monomial.scalars)}
    return tuple(sorted((net for net in found if net is not None), key=lambda net: (len(net.edges), net)))
