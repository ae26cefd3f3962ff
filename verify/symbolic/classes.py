"""The moments of shapes: by their powers of lam and x in a model of rank one, and otherwise by the general route."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import comb
from typing import TYPE_CHECKING, Any

from sympy import Expr, Mul

from estimators.families import Family
from estimators.models.model import Model

from .algebra import falling
from .keywords import check_one_model, expectations_of, short_form
from .overlaps import Overlap, profile, squares, vertices
from .setting import Setting, Spike
from .targets import Target
from .totals import total

if TYPE_CHECKING:
    from .planted.classes import GeneralClasses
    from .shape import Edges, Shape

Terms = tuple[tuple[Overlap, int], ...]

MICROSECONDS_A_MOMENT = 30  # roughly, for refusing a job at once


def classes_of(
    families: Sequence[Family], model: Model | str, target: Target | None, **keywords: Any
) -> "RankOneClasses | GeneralClasses":
    """What gives the `moment` and the `share` of the shapes of two families. `keywords` holds n, lam, prior, x, at."""
    check_one_model(model, target, keywords)
    if short := short_form(families, model, target, keywords):
        setting = Setting.of(families[0].roots, families[0].order, **short)
        return RankOneClasses(setting, aimed=target is not None or not isinstance(model, Model))
    from .planted.classes import GeneralClasses  # which loads numba

    return GeneralClasses(families, expectations_of(families, model, target, keywords))


class RankOneClasses:
    """Shapes of plain families in a setting. If `aimed`, the target under a prior is the product of the roots' x."""

    microseconds = MICROSECONDS_A_MOMENT  # for one shape's share

    def __init__(self, setting: Setting, aimed: bool) -> None:
        self.setting, self.aimed, self.signs = setting, aimed, setting.spike.signs
        self._shares: dict[Any, Expr] = {}

    def moment(self, shape: "Shape") -> Expr:
        """The mean of E[chi_alpha chi_beta] over the class."""
        return class_mean(shape.terms(self.setting.slope, self.signs), self.setting)

    def share(self, shape: "Shape", centered: bool) -> Expr:
        """What the class adds to E[P Q], or to the covariance."""
        terms = shape.terms(self.setting.slope, self.signs)
        means = self._means(shape) if centered else ()
        key = terms, means, shape.weight, shape.automorphisms
        if key not in self._shares:
            pairs = shape.count(self.setting.n)
            self._shares[key] = pairs if pairs == 0 else shape.weight * pairs * self._less_means(terms, means)
        return self._shares[key]

    def _means(self, shape: "Shape") -> tuple[Terms, ...]:
        """The factors of what centering takes from the shape's moment."""
        if isinstance(self.setting.spike, Spike):
            return (shape.terms(signs=self.signs, noise=False),)
        return tuple(((mean.times_roots() if self.aimed else mean, 1),) for mean in shape.means())

    def _less_means(self, terms: Terms, means: tuple[Terms, ...]) -> Expr:
        setting = self.setting
        has_target = self.aimed and not isinstance(setting.spike, Spike)
        scale = setting.moment(2) ** setting.roots if has_target else 1
        if not means or scale == 0:
            return class_mean(terms, setting)
        return class_mean(terms, setting) - Mul(*(class_mean(mean, setting) for mean in means)) / scale


@lru_cache(maxsize=1 << 14)
def expanded(shared: "Edges", exponents: tuple[int, ...], sizes: tuple[int, ...], slope: int, signs: bool) -> Terms:
    """The terms of a pair with these shared edges, each of which brings E[Y^2] = 1 + (1 + slope) mu^2."""
    roots, first, second, edges = sizes
    k, slots = len(shared), Counter(v for edge in shared for v in edge)
    bare = tuple(d - 2 * slots[v] for v, d in enumerate(exponents))
    # Where x^2 = 1 only the number of squared means matters, and `totals` multiplies the variances in.
    expansion = {(t, bare): comb(k, t) for t in range(k + 1)} if signs else squares(shared, bare, 1 + slope)
    terms: Counter[Overlap] = Counter()
    for (t, powers), count in expansion.items():
        noise = k - t  # the other t shared edges carry the signal twice
        term = Overlap(
            signal=edges - 2 * noise,
            noise=noise,
            roots=powers[:roots],
            inner=profile(powers[roots:]),
            left=(),
            right=(),
            sizes=(first, second),
        )
        terms[term] += count
    return tuple(sorted(terms.items()))


@lru_cache(maxsize=1 << 14)
def class_mean(terms: Terms, setting: Setting) -> Expr:
    """The mean of some terms over the placements of their vertices."""
    if not isinstance(setting.spike, Spike):
        return total(dict(terms), setting, placed=False)
    any_term, _ = terms[0]
    free = vertices(any_term.inner)
    placements = falling(setting.n - setting.roots, free)
    if placements == 0:
        raise ValueError(
            f"the class has {free + setting.roots} vertices, so it is empty for an x of {setting.n} entries"
        )
    return total(dict(terms), setting) / placements
