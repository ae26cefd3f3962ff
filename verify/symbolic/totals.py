"""The value of a census, for given n, lam and spike. The sums run over integers wherever the input is rational."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from math import lcm, perm, prod

from sympy import Expr, Integer

from .algebra import Element, Ring, Series, horner
from .overlaps import Census, Profile, afford_steps, coincidences, count_coincidences, union, vertices
from .placements import Placements
from .priors import Prior
from .setting import Setting, Spike

# Terms that agree in their number of inner vertices, `left`, `right` and `sizes` are placed in the same ways.
Frame = tuple[int, Profile, Profile, tuple[int, int]]
Frames = dict[Frame, dict[tuple[tuple[int, ...], Profile], Element]]


class Totals:
    """Sums censuses in one setting, into series that can be combined before they are written out."""

    def __init__(self, setting: Setting, *censuses: Census) -> None:
        self.setting = setting
        self.others = setting.n - setting.roots
        exponents = len(_exponents(term[2:6] for census in censuses for term in census)) + 1
        if isinstance(setting.spike, Spike):
            values = [*setting.spike.roots, *(part for pair in setting.spike.others for part in pair)]
            self.ring = Ring(4 + sum(not value.is_Rational for value in values))
        else:
            self.ring = Ring(4 + exponents)

    def expression(self, series: Series) -> Expr:
        return self.ring.expression(series, self.others)

    def constant(self, value: Expr) -> Series:
        (element,), denominator = self.ring.embed([value])
        return Series({0: element}, denominator)

    def __call__(self, census: Census, *, placed: bool = True) -> Series:
        """The sum over all placements of each term; or if not `placed`, under a prior, the value of one placement."""
        frames, denominator = self._frames(census)
        if not frames:
            return Series({})
        if isinstance(self.setting.spike, Spike):
            series = self._fixed(frames, self.setting.spike)
        else:
            series = self._independent(frames, self.setting.spike, placed)
        return Series(series.terms, series.denominator * denominator)

    def _frames(self, census: Census) -> tuple[Frames, int]:
        """Group the terms, with their powers of lam and of the noise's variance multiplied in."""
        setting = self.setting
        room = int(self.others) if self.others.is_number else float("inf")
        null = setting.lam == 0
        kept = {t: w for t, w in census.items() if w and not (null and t.signal) and max(t.sizes) <= room}
        if setting.diagonal or not kept:
            return {}, 1
        scale = lcm(*{weight.denominator for weight in kept.values()})
        # With a spike of signs, a route leaves the binary model's variance 1 - lam^2 to be multiplied in here.
        shrinks = setting.binary and setting.spike.signs
        top = max(term.noise for term in kept) if shrinks else 0
        powers, below = self.ring.powers(setting.lam, sorted({term.signal for term in kept}))
        square, unit = self.ring.powers(setting.lam, [0, 2])
        variances = [_power(square[0] - square[2], k) * unit ** (top - k) for k in range(top + 1)]
        frames: Frames = defaultdict(lambda: defaultdict(int))
        for term, weight in kept.items():
            value = powers[term.signal] * (weight.numerator * (scale // weight.denominator))
            frame = frames[vertices(term.inner), term.left, term.right, term.sizes]
            frame[term.roots, term.inner] += value * variances[term.noise] if shrinks else value
        return frames, scale * below * unit**top

    def _colorful(self, sizes: tuple[int, int], free: int) -> int:
        """In how many colorings of their union, of `free` vertices besides the roots, both copies are colorful."""
        colors, roots = self.setting.colors, self.setting.roots
        if colors is None:
            return 1
        shared = roots + sum(sizes) - free
        return perm(colors, roots + sizes[0]) * perm(max(colors - shared, 0), free - sizes[0])

    def _independent(self, frames: Frames, prior: Prior, placed: bool) -> Series:
        exponents = sorted(_exponents((*key, *frame[1:3]) for frame, terms in frames.items() for key in terms))
        elements, scale = self.ring.embed(map(prior.moment, exponents))
        moments = dict(zip(exponents, elements, strict=True))
        afford_steps(
            "summing over the vertices that two copies share",
            10 * sum(count_coincidences(*outside) for outside in {frame[1:3] for frame in frames}),
            "use a smaller family",
        )

        @cache
        def power(exponent: int, count: int) -> Element:
            return moments[exponent] ** count

        def product(part: Profile) -> Element:
            return prod([power(*item) for item in part])

        @cache
        def outside(left: Profile, right: Profile) -> dict[int, Element]:
            by_count: dict[int, Element] = defaultdict(int)
            for j, joined, ways in coincidences(left, right):
                by_count[vertices(left) + vertices(right) - j] += product(joined) * ways
            return by_count

        # Each vertex brings one moment and one color, so one factor `step` to the denominator.
        step = scale * (self.setting.colors or 1)
        most = max(inner + vertices(left) + vertices(right) for inner, left, right, _ in frames)
        lifts = [step ** (most - V) for V in range(most + 1)]
        series: dict[int, Element] = defaultdict(int)
        for (inner, left, right, sizes), terms in frames.items():
            inside = sum(c * (product(part) * prod(moments[k] for k in roots)) for (roots, part), c in terms.items())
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

    def _fixed(self, frames: Frames, spike: Spike) -> Series:
        # Gather the terms by the profile of the union, so that each large sum over placements is multiplied in once.
        exponents = _exponents((*key, *frame[1:3]) for frame, terms in frames.items() for key in terms)
        placements = Placements(self.ring, spike, exponents)
        colors = self.setting.colors or 1
        most = max(inner + vertices(left) + vertices(right) for inner, left, right, _ in frames)
        work = sum(
            count_coincidences(*frame[1:3]) * len({part for _, part in terms}) for frame, terms in frames.items()
        )
        placements.afford(work, most)
        by_profile: dict[Profile, Element] = defaultdict(int)
        for (inner, left, right, sizes), terms in frames.items():
            insides: dict[Profile, Element] = defaultdict(int)
            for (roots, part), c in terms.items():
                insides[part] += c * placements.at_roots(roots)
            for _, joined, ways in coincidences(left, right):
                V = inner + vertices(joined)
                ways *= self._colorful(sizes, V) * (colors * placements.scale) ** (most - V)
                for part, c in insides.items():
                    by_profile[union(part, joined)] += c * ways
        total = sum(c * placements(part) for part, c in by_profile.items())
        return Series({0: total}, (colors * placements.scale) ** (most + self.setting.roots))


def total(census: Census, setting: Setting, *, placed: bool = True) -> Expr:
    totals = Totals(setting, census)
    return totals.expression(totals(census, placed=placed)) if census else Integer(0)


def _exponents(terms: Iterable[tuple]) -> set[int]:
    """Every power of x that a vertex can have, from the roots, inner, left and right of some terms."""
    found: set[int] = set()
    outsides = set()
    for roots, inner, left, right in terms:
        found.update(roots, [exponent for exponent, _ in inner])
        outsides.add((left, right))
    for left, right in outsides:
        found.update([a for a, _ in left + right], [a + b for a, _ in left for b, _ in right])
    return found


def _power(base: Element, exponent: int) -> Element:
    return base**exponent if exponent else 1
