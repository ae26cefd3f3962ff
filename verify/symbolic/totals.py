"""The value of a census, for given n, lam and spike. The sums run over integers wherever the input is rational."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from math import lcm, perm, prod

from sympy import Expr

from .algebra import Element, Ring, Series, horner
from .overlaps import Census, Overlap, Profile, afford_steps, coincidences, count_coincidences, union, vertices, without
from .placements import Placements
from .setting import Setting, Spike

# Terms that agree in their number of inner vertices, `left`, `right` and `sizes` are placed in the same ways.
Frame = tuple[int, Profile, Profile, tuple[int, int]]
Frames = dict[Frame, list[tuple[Overlap, int]]]
Strength = Callable[[int, int], Element]  # what a term's edges bring, from how many carry signal and how many noise


class Totals:
    """Sums censuses in one setting, into series that can be combined before they are written out."""

    def __init__(self, setting: Setting, *censuses: Census) -> None:
        self.setting = setting
        self.others = setting.n - setting.roots
        # A fourth root brings three unknowns, its powers; a moment brings one.
        if isinstance(setting.spike, Spike):
            values = [*setting.spike.roots, *(part for pair in setting.spike.others for part in pair)]
            self.ring = Ring(4 + 3 * sum(not value.is_Rational for value in values))
        else:
            self.ring = Ring(5 + len(_exponents(term for census in censuses for term in census)))

    def expression(self, series: Series) -> Expr:
        return self.ring.expression(series, self.others)

    def constant(self, value: Expr) -> Series:
        (element,), denominator = self.ring.embed([value])
        return Series({0: element}, denominator)

    def __call__(self, census: Census, *, placed: bool = True) -> Series:
        """The sum over all placements of each term; or if not `placed`, under a prior, the value of one placement."""
        setting = self.setting
        room = int(self.others) if self.others.is_number else float("inf")
        null = setting.lam == 0
        kept = [(t, w) for t, w in census.items() if w and not (null and t.signal) and max(t.sizes) <= room]
        if setting.diagonal or not kept:
            return Series({})
        scale = lcm(*{weight.denominator for _, weight in kept})
        frames: Frames = defaultdict(list)
        for term, weight in kept:
            whole = weight if scale == 1 else weight * scale
            frames[vertices(term.inner), term.left, term.right, term.sizes].append((term, whole.numerator))
        terms = [term for term, _ in kept]
        strength, below = self._strength(terms)
        if isinstance(setting.spike, Spike):
            series = self._fixed(frames, strength, Placements(self.ring, setting.spike, _exponents(terms)))
        else:
            moments = {k: setting.spike.moment(k) for k in _exponents(terms)}
            series = self._independent(frames, strength, moments, placed)
        return Series(series.terms, series.denominator * scale * below)

    def _strength(self, terms: list[Overlap]) -> tuple[Strength, int]:
        powers, below = self.ring.powers(self.setting.lam, sorted({term.signal for term in terms}))
        if not (self.setting.binary and self.setting.spike.signs):
            return lambda signal, noise: powers[signal], below
        # With a spike of signs, a route leaves the binary model's variance 1 - lam^2 to be multiplied in here.
        top = max(term.noise for term in terms)
        square, unit = self.ring.powers(self.setting.lam, [0, 2])
        variance = unit - square[2]
        variances = [(variance**k if k else 1) * unit ** (top - k) for k in range(top + 1)]
        return lambda signal, noise: powers[signal] * variances[noise], below * unit**top

    def _colorful(self, sizes: tuple[int, int], free: int) -> int:
        """In how many colorings of their union, of `free` vertices besides the roots, both copies are colorful."""
        colors, roots = self.setting.colors, self.setting.roots
        if colors is None:
            return 1
        shared = roots + sum(sizes) - free
        return perm(colors, roots + sizes[0]) * perm(max(colors - shared, 0), free - sizes[0])

    def _independent(self, frames: Frames, strength: Strength, prior: dict[int, Expr], placed: bool) -> Series:
        elements, scale = self.ring.embed(prior.values())
        moments = dict(zip(prior, elements, strict=True))
        unknowns = sum(not isinstance(moment, int) for moment in elements)
        afford_steps(
            "summing over the vertices that two copies share",
            sum(min(count_coincidences(*sides), 100 << unknowns) for sides in {frame[1:3] for frame in frames}),
            "use a smaller family, or numbers for the prior's moments",
        )

        @cache
        def power(exponent: int, count: int) -> Element:
            return moments[exponent] ** count

        def product(part: Profile) -> Element:
            return prod([power(*item) for item in part])

        @cache
        def at_roots(exponents: tuple[int, ...]) -> Element:
            return prod(moments[k] for k in exponents)

        @cache
        def outside(left: Profile, right: Profile) -> dict[int, Element]:
            """The moments of the vertices outside S, summed over the ways they coincide, by how many they then are."""
            by_count: dict[int, Element] = defaultdict(int)
            if len(left) * len(right) <= 1:
                for j, joined, ways in coincidences(left, right):
                    by_count[vertices(left) + vertices(right) - j] += product(joined) * ways
                return by_count
            # With several degrees, follow one left vertex: it stays alone, or falls on one of the right.
            options = [(0, 1, right), *((b, ways, without(right, k)) for k, (b, ways) in enumerate(right))]
            for b, ways, rest in options:
                for count, c in outside(without(left, 0), rest).items():
                    by_count[count + 1] += c * (moments[left[0][0] + b] * ways)
            return by_count

        # Each vertex brings one moment and one color, so one factor `step` to the denominator.
        step = scale * (self.setting.colors or 1)
        most = max(inner + vertices(left) + vertices(right) for inner, left, right, _ in frames)
        lifts = [step ** (most - V) for V in range(most + 1)]
        series: dict[int, Element] = defaultdict(int)
        for (inner, left, right, sizes), terms in frames.items():
            by_edges: dict[tuple[int, int], Element] = defaultdict(int)
            for term, weight in terms:
                by_edges[term.signal, term.noise] += weight * (product(term.inner) * at_roots(term.roots))
            inside = sum(c * strength(*edges) for edges, c in by_edges.items())
            by_count = {
                inner + count: c * (self._colorful(sizes, inner + count) * lifts[inner + count])
                for count, c in outside(left, right).items()
            }
            if not placed:
                series[0] += inside * sum(by_count.values())
            elif self.others.is_number:
                series[0] += inside * horner(by_count, int(self.others))
            else:
                for V, c in by_count.items():
                    series[V] += inside * c
        return Series(dict(series), step ** (most + self.setting.roots))

    def _fixed(self, frames: Frames, strength: Strength, placements: Placements) -> Series:
        step = placements.scale * (self.setting.colors or 1)
        most = max(inner + vertices(left) + vertices(right) for inner, left, right, _ in frames)
        work = sum(count_coincidences(*frame[1:3]) * len({t.inner for t, _ in frames[frame]}) for frame in frames)
        placements.afford(work, most)
        # Gather the terms by the profile of the union, so that each large sum over placements is multiplied in once.
        by_profile: dict[Profile, dict[int, Element]] = defaultdict(lambda: defaultdict(int))
        for (inner, left, right, sizes), terms in frames.items():
            insides: dict[tuple[int, Profile], Element] = defaultdict(int)
            for term, weight in terms:
                zeros = dict(term.inner).get(0, 0)
                value = strength(term.signal, term.noise) * (placements.at_roots(term.roots) * weight)
                insides[zeros, term.inner[zeros > 0 :]] += value
            for _, joined, ways in coincidences(left, right):
                V = inner + vertices(joined)
                ways *= self._colorful(sizes, V) * step ** (most - V)
                for (zeros, part), c in insides.items():
                    by_profile[union(part, joined)][zeros] += c * ways
        value = sum(placements(part, by_zeros) for part, by_zeros in by_profile.items())
        return Series({0: value}, step ** (most + self.setting.roots))


def total(census: Census, setting: Setting, *, placed: bool = True) -> Expr:
    totals = Totals(setting, census)
    return totals.expression(totals(census, placed=placed))


def _exponents(terms: Iterable[Overlap]) -> list[int]:
    """Every power of x that a vertex can have."""
    roots, inners, outsides = set(), set(), set()
    for term in terms:
        roots.add(term.roots)
        inners.add(term.inner)
        outsides.add((term.left, term.right))
    found = {k for part in roots for k in part} | {k for part in inners for k, _ in part}
    for left, right in outsides:
        found.update([a for a, _ in left + right], [a + b for a, _ in left for b, _ in right])
    return sorted(found)
