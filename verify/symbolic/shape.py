"""Shapes: the isomorphism classes of ordered pairs of copies."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import factorial
from typing import Any

from sympy import Expr

from estimators.families import Family, as_family
from estimators.models.model import Model

from .algebra import falling
from .classes import MICROSECONDS_A_MOMENT, Terms, classes_of, expanded
from .matchings import HOPELESS, afford_classes, blocks, count_classes, most_bijections, sorts_of_pair
from .overlaps import Census, Overlap, Summand, summands, whole
from .rooms import Room, is_one_size
from .setting import dimension
from .targets import Target

Edges = tuple[tuple[int, ...], ...]

# Rough costs for each shape, for refusing a job at once.
_MICROSECONDS_TO_LIST = 3
_MICROSECONDS_TO_PLAN = 20  # the least for each bijection of the free vertices, of which a table is made
_MICROSECONDS_A_BLOCK = 50  # beside its shapes


@dataclass(frozen=True, slots=True)
class _Pair:
    first: Summand
    second: Summand
    alpha: Edges
    beta: Edges  # in its own numbering
    families: tuple[Family, Family] = field(compare=False)


@dataclass(frozen=True, slots=True, repr=False)
class Shape:
    """A class of ordered pairs of copies with the same roots, shown by one pair. `shapes` lists them.

    Its methods `count` and `moment` give the number of pairs in the class, and their mean E[chi_alpha chi_beta].

    Attributes
    ----------
    shared_edges : int
        How many edges lie in both copies, in the same channel. One that repeats counts as often as both have it.
    shared_vertices : int
        How many vertices do, not counting the roots.
    alpha, beta : tuple of tuple of int
        The edges of the two copies, on the vertices 0..vertices-1 with the roots first. An edge is listed as often
        as it repeats.
    sorts : tuple
        The sort of each vertex; None for one that ranges over all sorts.
    channels : pair of tuple of int
        Which data set each edge of alpha reads, and each edge of beta.
    vertices, roots : int
        How many the pair has.
    ordered : bool
        Whether the order within an edge matters.
    weight : Fraction or sympy.Expr
        The product of the two templates' weights.
    automorphisms : int
        The number of relabellings that fix the roots and keep each copy.

    Examples
    --------
    >>> from estimators import walk
    >>> _, apart = shapes(walk(2))
    >>> apart.shared_edges, apart.vertices, apart.count(n=10), apart.moment(lam=2)
    (0, 4, 56, 16)
    """

    shared_edges: int
    shared_vertices: int  # not counting the roots
    _pair: _Pair = field(hash=False)
    _places: tuple[int, ...]
    _matchings: int

    @property
    def alpha(self) -> Edges:
        return self._pair.alpha

    @property
    def beta(self) -> Edges:
        edges = ([self._places[v] for v in edge] for edge in self._pair.beta)
        return tuple(tuple(edge if self.ordered else sorted(edge)) for edge in edges)

    @property
    def ordered(self) -> bool:
        """Whether the order within an edge matters. If not, every edge is sorted."""
        return self._pair.first.ordered

    @property
    def roots(self) -> int:
        return self._pair.first.roots

    @property
    def vertices(self) -> int:
        return len(self._pair.first.degrees) + self._pair.second.free - self.shared_vertices

    @property
    def weight(self) -> Fraction | Expr:
        """The product of the two templates' weights."""
        return self._pair.first.weight * self._pair.second.weight

    @property
    def automorphisms(self) -> int:
        """The number of relabellings that fix the roots and map alpha to alpha and beta to beta."""
        return self._pair.first.automorphisms * self._pair.second.automorphisms // self._matchings

    @property
    def sorts(self) -> tuple[str | None, ...]:
        """The sort of each vertex; None for one that ranges over all sorts."""
        return sorts_of_pair(self._pair.first, self._pair.second, self._places)

    @property
    def channels(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Which data set each edge of alpha reads, and each edge of beta."""
        return self._pair.first.channels, self._pair.second.channels

    def count(self, n: Any = None, *, model: Model | None = None) -> Expr:
        """The number of pairs of the class, with the roots fixed.

        n is a number, a symbol or {sort: size}. Given a model, it is read for that model's sorts, as in `moment`.
        """
        if isinstance(model, Model) or not is_one_size(self._pair.families, n):
            room = Room(self._pair.families, n, model if isinstance(model, Model) else None)
            return room.total({self.sorts[self.roots :]: Fraction(1, self.automorphisms)})
        return falling(dimension(n, self.roots) - self.roots, self.vertices - self.roots) / self.automorphisms

    def moment(
        self,
        *,
        n: Any = None,
        lam: Any = None,
        prior: Any = None,
        x: Any = None,
        at: Any = None,
        model: Model | str = "additive",
    ) -> Expr:
        """The mean of E[chi_alpha chi_beta] over the class. E[P^2] is the sum of weight * count * moment.

        The keywords are those of `mean`. For a fixed x, or for vertices that range over several sorts, the mean
        depends on n, and an empty class is refused. `shape_shares` gives the whole product, for every shape.
        """
        return classes_of(self._pair.families, model, target=None, n=n, lam=lam, prior=prior, x=x, at=at).moment(self)

    def terms(self, slope: int = 0, signs: bool = False, *, noise: bool = True) -> Terms:
        """For plain families: E[chi_alpha chi_beta | x] in powers of lam and x; or the same without the noise.

        An entry of mean mu has variance 1 + slope mu^2. With `signs`, the terms are valid only where x^2 = 1.
        """
        first, second = self._pair.first, self._pair.second
        exponents = [*first.degrees, *[0] * (second.free - self.shared_vertices)]
        for place, degree in zip(self._places, second.degrees, strict=True):
            exponents[place] += degree
        shared = set(self.alpha).intersection(self.beta) if noise and self.shared_edges else set()
        touched = sorted({v for edge in shared for v in edge}.union(range(self.roots)))
        # Number the touched vertices first and sort the rest, so that many shapes ask the cache for the same thing.
        renumbered = tuple(sorted(tuple(map(touched.index, edge)) for edge in shared))
        untouched = sorted(d for v, d in enumerate(exponents) if v not in touched)
        powers = (*(exponents[v] for v in touched), *untouched)
        sizes = (self.roots, first.free, second.free, len(first.blocks) + len(second.blocks))
        return expanded(renumbered, powers, sizes, slope, signs)

    def means(self) -> tuple[Overlap, Overlap]:
        """For plain families: E[chi_alpha | x] and E[chi_beta | x]."""
        return self._pair.first.mean, self._pair.second.mean

    def _repr_svg_(self) -> str:
        from estimators.families.notebook import shape_svg  # which loads networkx

        return shape_svg(self)

    def __repr__(self) -> str:
        sorts = f", sorts={self.sorts}" if any(self.sorts) else ""
        channels = f", channels={self.channels}" if any(map(any, self.channels)) else ""
        return f"Shape(alpha={self.alpha}, beta={self.beta}, roots={self.roots}{sorts}{channels})"


def shapes(family: Family, other: Family | None = None) -> Iterator[Shape]:
    """Every isomorphism class of ordered pairs of copies with the same roots.

    With f free vertices there are about sum over k of C(f, k)^2 k! / |Aut|^2 classes for each pair of templates, at a
    few microseconds each. That serves up to f = 9; more is refused. Any family will do; a product is multiplied out.

    Parameters
    ----------
    family : Family
        The polynomial P.
    other : Family, optional
        The family of the second copy; by default the same. It must agree in order, in roots and in being ordered.

    Returns
    -------
    iterator of Shape
        For each pair of templates, those with the most shared vertices come first.

    Examples
    --------
    >>> from estimators import walk
    >>> [(s.shared_edges, s.count(), s.moment()) for s in shapes(walk(2))]
    [(2, n - 2, (lam**2 + 1)**2), (0, (n - 3)*(n - 2), lam**4)]
    """
    return affordable_shapes(family, comparable(family, other), _MICROSECONDS_TO_LIST)


def shape_shares(
    family: Family,
    other: Family | None = None,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
    target: Target | None = None,
    centered: bool = False,
) -> Iterator[tuple[Shape, Expr]]:
    """Every shape with its share of E[P^2], weight * count * moment, or with its share of the variance.

    Parameters
    ----------
    family : Family
        The polynomial P.
    other : Family, optional
        A second polynomial Q, for the shares of E[P Q] or of the covariance.
    n, lam, prior, x, at, model, target : optional
        As in `mean`.
    centered : bool, optional
        Give the shares of the variance: from each pair's moment, take the product of its copies' means, as
        `covariance` does.

    Returns
    -------
    iterator of (Shape, sympy.Expr)
        In the order of `shapes`. The shares add up to `second_moment`, or if `centered`, to `variance`.

    Examples
    --------
    >>> from estimators import ErdosRenyi, cycle
    >>> shares = shape_shares(cycle(3), n=10, model=ErdosRenyi(0.5), centered=True)
    >>> [(shape.shared_edges, share) for shape, share in shares]
    [(3, 105/8), (1, 315/8), (0, 0), (0, 0)]
    """
    other = comparable(family, other)
    affordable_summands(family, other, MICROSECONDS_A_MOMENT)  # before the model multiplies a product out
    classes = classes_of([family, other], model, target, n=n, lam=lam, prior=prior, x=x, at=at)
    every = affordable_shapes(family, other, classes.microseconds)
    return ((shape, classes.share(shape, centered)) for shape in every)


def comparable(family: Family, other: Family | None) -> Family:
    """The second family of a pair, checked to read the same data as the first."""
    family, other = as_family(family), as_family(family if other is None else other)
    if (family.order, family.roots, family.ordered) != (other.order, other.roots, other.ordered):
        raise ValueError(
            f"{family} and {other} must agree in order, in number of roots, and in being ordered; "
            "on symmetric data use symmetrized()"
        )
    return other


def affordable_summands(
    family: Family, other: Family, microseconds: float, projected: bool = False
) -> tuple[list[Summand], list[Summand]]:
    """The two families' summands, unless their shapes are too many to spend `microseconds` on each."""
    ours, theirs = family.root_sorts, other.root_sorts
    if ours is None or theirs is None:  # before any template is listed
        free = min(family.vertices, other.vertices) - family.roots
        afford_classes(str(family), max(microseconds, _MICROSECONDS_TO_PLAN) * factorial(min(free, HOPELESS)))
    elif ours != theirs:
        raise ValueError(f"the roots are given different sorts: {ours} and {theirs}")
    firsts, seconds = summands(family, projected), summands(other, projected)
    afford_classes(str(family), _MICROSECONDS_TO_PLAN * most_bijections(firsts, seconds))
    classes = count_classes(firsts, seconds, each_block=_MICROSECONDS_A_BLOCK / microseconds)
    afford_classes(str(family), microseconds * classes)
    return firsts, seconds


def affordable_shapes(family: Family, other: Family, microseconds: float, projected: bool = False) -> Iterator[Shape]:
    firsts, seconds = affordable_summands(family, other, microseconds, projected)
    pairs = (_Pair(first, second, first.edges, second.edges, (family, other)) for first in firsts for second in seconds)
    return (
        Shape(shared, block.shared_vertices, pair, tuple(places), matchings)
        for pair in pairs
        for block in blocks(pair.first, pair.second)
        for places, matchings, shared in zip(*(column.tolist() for column in block[:3]), strict=True)
    )


def census(family: Family, other: Family, projected: bool, slope: int, signs: bool) -> Census:
    """The route through the shapes: plain, and the cheapest for dense templates on few vertices."""
    densities: dict[tuple[Terms, Fraction, int], int] = Counter()
    for shape in affordable_shapes(family, other, MICROSECONDS_A_MOMENT, projected):
        densities[shape.terms(slope, signs), shape.weight, shape.automorphisms] += 1
    found: Census = defaultdict(int)
    for (terms, weight, automorphisms), classes in densities.items():
        for term, count in terms:
            found[term] += whole(weight * classes * count / automorphisms)
    return found
