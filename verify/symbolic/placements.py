"""Sums of a monomial in a fixed x over the placements of its vertices at distinct indices."""

from collections.abc import Iterable
from math import comb, lcm, prod

from .algebra import Element, Ring
from .overlaps import Profile, afford_steps, vertices, without
from .setting import Spike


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
        merged: dict[tuple[Element, ...], Element] = {}  # v and -v are one value if every exponent is even
        for row, count in zip(self.powers[self.roots :], counts, strict=True):
            merged[tuple(row.values())] = merged.get(tuple(row.values()), 0) + count
        self.counts = list(merged.values())
        self.columns = {d: [row[k] for row in merged] for k, d in enumerate(self.exponents)}
        self.known: dict[Profile, tuple[Element, list[Element]]] = {(): (1, [1] * len(merged))}

    def afford(self, terms: int, most: int) -> None:
        """Refuse by cost `terms` terms of up to `most` vertices."""
        # Unknown values and multiplicities make every number a polynomial in them.
        values = sum(not isinstance(power, int) for power in self.columns[self.exponents[-1]])
        counts = sum(not isinstance(count, int) for count in self.counts)
        monomials = min(comb(most + values, most), len(self.exponents) ** values if self.listed else 10**200)
        monomials *= comb(most + counts, most)
        profiles = min(terms * most, comb(most + len(self.exponents) - 1, most))
        digits = 1 + most * (self.scale.bit_length() + 40) / 1000
        steps = terms * digits**2 / 8 + profiles * len(self.counts) * digits / 2
        afford_steps(
            f"a fixed x of {len(self.counts)} distinct values on {most} vertices",
            steps * min(monomials, 10**200),
            "use a prior, a shorter length, or an x with fewer distinct values or symbols",
        )

    def at_roots(self, exponents: tuple[int, ...]) -> Element:
        return prod(row[d] * self.below for row, d in zip(self.powers, exponents, strict=False))

    def __call__(self, part: Profile, by_zeros: dict[int, Element]) -> Element:
        """The sum of by_zeros[z] M(part and z vertices of exponent 0), which take any indices that are left."""
        spare, unit = sum(self.counts) - vertices(part) * self.below, self.scale // self.below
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
                first = zip(self.counts, self.columns[top[0][0]], self.known[smaller[0]][1], strict=True)
                whole = sum(count * power * barred for count, power, barred in first)
                barring = [whole] * len(self.counts)
                for (d, c), other in zip(top, smaller, strict=True):
                    taken = zip(barring, self.columns[d], self.known[other][1], strict=True)
                    barring = [value - c * self.below * power * barred for value, power, barred in taken]
                self.known[top] = whole, barring
        return self.known[part][0]


def _powers(ring: Ring, values: list, exponents: list[int]) -> tuple[list[dict[int, Element]], int]:
    """The powers of each value, over one common denominator."""
    rows = [ring.powers(value, exponents) for value in values]
    scale = lcm(*(below for _, below in rows))
    return [{d: power * (scale // below) for d, power in row.items()} for row, below in rows], scale
