"""The value of a census, for given n, lam and spike. The sums run over integers wherever the input is rational."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from math import lcm, perm, prod

from sympy import Expr

from estimators.core.limits import afford_steps

from .algebra import Element, FallingSum, Ring, count_unknown, horner
from .overlaps import Census, Overlap, Profile, coincidences, count_coincidences, union, vertices, without
from .placements import Placements
from .setting import Setting, Spike

# Terms that agree in their number of inner vertices, `left`, `right` and `sizes` are placed in the same ways.
Frame = tuple[int, Profile, Profile, tuple[int, int]]
Frames = dict[Frame, list[tuple[Overlap, int]]]
Strength = Callable[[int, int], Element]  # what a term's edges bring, from how many carry signal and how many noise

# The unknowns that a ring needs room for.
_UNKNOWNS_OF_A_VALUE = 3  # a fourth root brings its three powers
_UNKNOWNS_OF_LAM = _UNKNOWNS_OF_A_VALUE + 1  # with one to spare
_UNKNOWNS_OF_A_CONSTANT = 1  # that a result is scaled by; each moment of a prior is one more
# A rough bound on the microseconds for one pair of profiles; each unknown moment doubles it.
_MICROSECONDS_OUTSIDE = 100


class Totals:
    """Sums censuses in one setting, into falling sums that can be combined before they are written out."""

    def __init__(self, setting: Setting, *censuses: Census) -> None:
        self.setting = setting
        self.others = setting.n - setting.roots
        if isinstance(setting.spike, Spike):
            values = [*setting.spike.roots, *(part for pair in setting.spike.others for part in pair)]
            irrational = [value for value in values if not value.is_Rational]
            self.ring = Ring(_UNKNOWNS_OF_LAM + _UNKNOWNS_OF_A_VALUE * len(irrational))
        else:
            moments = _exponents(term for census in censuses for term in census)
            self.ring = Ring(_UNKNOWNS_OF_LAM + _UNKNOWNS_OF_A_CONSTANT + len(moments))

    def expression(self, summed: FallingSum) -> Expr:
        return self.ring.expression(summed, self.others)

    def constant(self, value: Expr) -> FallingSum:
        (element,), denominator = self.ring.embed([value])
        return FallingSum({0: element}, denominator)

    def __call__(self, census: Census, *, placed: bool = True) -> FallingSum:
        """The sum over all placements of each term; or if not `placed`, under a prior, the value of one placement."""
        setting = self.setting
        room = int(self.others) if self.others.is_number else float("inf")
        kept = [(term, weight) for term, weight in census.items() if weight and max(term.sizes) <= room]
        if setting.lam == 0:
            kept = [(term, weight) for term, weight in kept if not term.signal]
        if setting.diagonal or not kept:
            return FallingSum({})
        scale = lcm(*{weight.denominator for _, weight in kept})
        frames: Frames = defaultdict(list)
        for term, weight in kept:
            whole = weight if scale == 1 else weight * scale
            frames[vertices(term.inner), term.left, term.right, term.sizes].append((term, whole.numerator))
        terms = [term for term, _ in kept]
        strength, below = self._strength(terms)
        if isinstance(setting.spike, Spike):
            summed = self._fixed(frames, strength, Placements(self.ring, setting.spike, _exponents(terms)))
        else:
            moments = {k: setting.moment(k) for k in _exponents(terms)}
            summed = self._independent(frames, strength, moments, placed)
        return FallingSum(summed.terms, summed.denominator * scale * below)

    def _strength(self, terms: list[Overlap]) -> tuple[Strength, int]:
        powers, below = self.ring.powers(self.setting.lam, sorted({term.signal for term in terms}))
        if not (self.setting.slope and self.setting.spike.signs):
            return lambda signal, noise: powers[signal], below
        # With a spike of signs, a route leaves the variance 1 + slope lam^2 to be multiplied in here.
        top = max(term.noise for term in terms)
        square, unit = self.ring.powers(self.setting.lam, [0, 2])
        variance = unit + self.setting.slope * square[2]
        variances = [(variance**k if k else 1) * unit ** (top - k) for k in range(top + 1)]
        return lambda signal, noise: powers[signal] * variances[noise], below * unit**top

    def _colorful(self, sizes: tuple[int, int], free: int) -> int:
        """In how many colorings of their union, of `free` vertices besides the roots, both copies are colorful."""
        colors, roots = self.setting.colors, self.setting.roots
        if colors is None:
            return 1
        shared = roots + sum(sizes) - free
        return perm(colors, roots + sizes[0]) * perm(max(colors - shared, 0), free - sizes[0])

    def _independent(self, frames: Frames, strength: Strength, prior: dict[int, Expr], placed: bool) -> FallingSum:
        elements, scale = self.ring.embed(prior.values())
        moments = dict(zip(prior, elements, strict=True))
        outsides = {(left, right) for _, left, right, _ in frames}
        at_most = _MICROSECONDS_OUTSIDE * 2 ** count_unknown(elements)
        afford_steps(
            "summing over the vertices that two copies share",
            sum(min(count_coincidences(left, right), at_most) for left, right in outsides),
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
            a, _ = left[0]
            options = [(0, 1, right)]  # the exponent that it gains, in how many ways, and what is left of the right
            options += [(b, ways, without(right, k)) for k, (b, ways) in enumerate(right)]
            for b, ways, rest in options:
                for count, c in outside(without(left, 0), rest).items():
                    by_count[count + 1] += c * (moments[a + b] * ways)
            return by_count

        # Each vertex brings one moment and one color, so one factor `step` to the denominator.
        step = scale * (self.setting.colors or 1)
        most = max(inner + vertices(left) + vertices(right) for inner, left, right, _ in frames)
        lifts = [step ** (most - V) for V in range(most + 1)]
        summed: dict[int, Element] = defaultdict(int)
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
                summed[0] += inside * sum(by_count.values())
            elif self.others.is_number:
                summed[0] += inside * horner(by_count, int(self.others))
            else:
                for V, c in by_count.items():
                    summed[V] += inside * c
        return FallingSum(dict(summed), step ** (most + self.setting.roots))

    def _fixed(self, frames: Frames, strength: Strength, placements: Placements) -> FallingSum:
        step = placements.scale * (self.setting.colors or 1)
        most = max(inner + vertices(left) + vertices(right) for inner, left, right, _ in frames)
        work = 0
        for (_, left, right, _), terms in frames.items():
            work += count_coincidences(left, right) * len({term.inner for term, _ in terms})
        placements.afford(work, most)
        # Gather the terms by the profile of the union, so that each large sum over placements is multiplied in once.
        by_profile: dict[Profile, dict[int, Element]] = defaultdict(lambda: defaultdict(int))
        for (inner, left, right, sizes), terms in frames.items():
            insides: dict[tuple[int, Profile], Element] = defaultdict(int)
            for term, weight in terms:
                zeros = dict(term.inner).get(0, 0)
                value = strength(term.signal, term.noise) * (placements.at_roots(term.roots) * weight)
                nonzero = term.inner[1:] if zeros else term.inner
                insides[zeros, nonzero] += value
            for _, joined, ways in coincidences(left, right):
                V = inner + vertices(joined)
                ways *= self._colorful(sizes, V) * step ** (most - V)
                for (zeros, part), c in insides.items():
                    by_profile[union(part, joined)][zeros] += c * ways
        value = sum(placements(part, by_zeros) for part, by_zeros in by_profile.items())
        return FallingSum({0: value}, step ** (most + self.setting.roots))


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
