"""Sums of a monomial in a fixed x over the placements of its vertices at distinct indices."""

from collections.abc import Iterable
from math import comb, lcm, prod

from estimators.core.limits import afford_steps

from .algebra import Element, Ring, count_unknown
from .overlaps import Profile, vertices, without
from .setting import Spike

# Rough costs, for refusing a job at once. A "word" is so long an integer that arithmetic on it costs as much again.
_BITS_A_WORD = 1000
_BITS_OF_N = 40  # each vertex brings a factor of up to n, taken as 10^12
_PRODUCTS_A_MICROSECOND, _SUMS_A_MICROSECOND = 8, 2  # on integers of one word
_MOST_MONOMIALS = 10**200  # so that the cost is still a float


class Placements:
    """M(profile): the sum, over distinct indices i_1, i_2, ... that avoid the roots, of prod x[i_k]^(exponent k).

    Let M_v be the same sum with one index of value v barred. Placing one vertex of exponent d first, and sorting the
    placements by the vertex that takes the barred index, give

        M(a + d) = sum over values v of  multiplicity(v) v^d M_v(a),
        M_v(a) = M(a) - sum over the vertices of a, of exponent e, of  v^e M_v(a - e).

    So a profile costs a few operations for each distinct value, whatever n is. Each vertex is scaled by `scale`.
    """

    def __init__(self, ring: Ring, spike: Spike, exponents: Iterable[int]) -> None:
        self.exponents = sorted({0, *exponents})
        values = [*spike.roots, *(value for value, _ in spike.others)]
        counts, self.below = ring.embed(count for _, count in spike.others)
        self.powers, scale = _powers(ring, values, self.exponents)
        self.scale = scale * self.below
        self.listed = all(count == 1 for _, count in spike.others)
        self.roots = len(spike.roots)
        # The powers and the multiplicity of each value; v and -v are one value if every exponent is even.
        merged: dict[tuple[int | str, ...], tuple[dict[int, Element], Element]] = {}
        for row, count in zip(self.powers[self.roots :], counts, strict=True):
            key = tuple(power if isinstance(power, int) else str(power) for power in row.values())  # flint has no hash
            _, earlier = merged.get(key, (row, 0))
            merged[key] = row, earlier + count
        self.counts = [count for _, count in merged.values()]
        self.columns = {d: [row[d] for row, _ in merged.values()] for d in self.exponents}
        # For each profile, M and every M_v.
        self.known: dict[Profile, tuple[Element, list[Element]]] = {(): (1, [1] * len(merged))}

    def afford(self, terms: int, most: int) -> None:
        """Refuse by cost `terms` terms of up to `most` vertices."""
        # Unknown values and multiplicities make every number a polynomial in them.
        values = count_unknown(self.columns[self.exponents[-1]])
        counts = count_unknown(self.counts)
        monomials = comb(most + values, most)
        if self.listed:  # each value stands at one vertex at most
            monomials = min(monomials, len(self.exponents) ** values)
        monomials *= comb(most + counts, most)
        profiles = min(terms * most, comb(most + len(self.exponents) - 1, most))
        words = 1 + most * (self.scale.bit_length() + _BITS_OF_N) / _BITS_A_WORD
        products = terms * words**2 / _PRODUCTS_A_MICROSECOND
        sums = profiles * len(self.counts) * words / _SUMS_A_MICROSECOND
        afford_steps(
            f"a fixed x of {len(self.counts)} distinct values on {most} vertices",
            (products + sums) * min(monomials, _MOST_MONOMIALS),
            "use a prior, a shorter length, or an x with fewer distinct values or symbols",
        )

    def at_roots(self, exponents: tuple[int, ...]) -> Element:
        return prod(row[d] * self.below for row, d in zip(self.powers, exponents, strict=False))

    def __call__(self, part: Profile, by_zeros: dict[int, Element]) -> Element:
        """The sum of by_zeros[z] M(part and z vertices of exponent 0), which take any indices that are left."""
        spare = sum(self.counts) - vertices(part) * self.below
        unit = self.scale // self.below
        value = 0
        for zeros in range(max(by_zeros), -1, -1):
            value = value * ((spare - zeros * self.below) * unit) + by_zeros.get(zeros, 0)
        return value * self._sum(part)

    def _sum(self, part: Profile) -> Element:
        pending = [part]  # a stack, since the recursion is as deep as the profile is large
        while pending:
            top = pending[-1]
            smaller = [without(top, k) for k in range(len(top))]
            if missing := [other for other in smaller if other not in self.known]:
                pending += missing
            elif pending.pop() not in self.known:
                self.known[top] = self._step(top, barred_sums=[self.known[other][1] for other in smaller])
        return self.known[part][0]

    def _step(self, part: Profile, barred_sums: list[list[Element]]) -> tuple[Element, list[Element]]:
        """The two recurrences. `barred_sums` holds every M_v(part - e), for each exponent e of `part`."""
        first_exponent, _ = part[0]
        first = zip(self.counts, self.columns[first_exponent], barred_sums[0], strict=True)
        whole = sum(count * power * barred for count, power, barred in first)
        barring = [whole] * len(self.counts)
        for (exponent, count), smaller in zip(part, barred_sums, strict=True):
            taken = zip(barring, self.columns[exponent], smaller, strict=True)
            barring = [value - count * self.below * power * barred for value, power, barred in taken]
        return whole, barring


def _powers(ring: Ring, values: list, exponents: list[int]) -> tuple[list[dict[int, Element]], int]:
    """The powers of each value, over one common denominator."""
    rows = [ring.powers(value, exponents) for value in values]
    scale = lcm(*(below for _, below in rows))
    return [{d: power * (scale // below) for d, power in row.items()} for row, below in rows], scale
