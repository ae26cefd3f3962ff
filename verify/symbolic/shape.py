"""Shapes: the isomorphism classes of ordered pairs of copies, and the moment of a pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import comb, factorial
from typing import Any, NamedTuple

from sympy import Expr, Integer, Mul

from estimators.families import Family, as_family, as_plain

from .algebra import exact, falling
from .matchings import HOPELESS, afford_classes, blocks, count_classes
from .overlaps import Census, Overlap, Summand, profile, squares, summands, vertices, whole
from .priors import check_binary_mean
from .setting import Setting, Spike, dimension, entries, is_binary
from .totals import total

Edges = tuple[tuple[int, ...], ...]
Terms = tuple[tuple[Overlap, int], ...]

# Rough costs for each shape, for refusing a job at once.
MICROSECONDS_A_MOMENT = 30
_MICROSECONDS_TO_LIST = 3
_MICROSECONDS_TO_PLAN = 20  # the least for each bijection of the free vertices, of which a table is made


class _Pair(NamedTuple):
    first: Summand
    second: Summand
    alpha: Edges
    beta: Edges  # in its own numbering


@dataclass(frozen=True, slots=True, repr=False)
class Shape:
    """A class of ordered pairs of copies with the same roots, shown by one pair. `shapes` lists them.

    Its methods `count` and `moment` give the number of pairs in the class, and their mean E[chi_alpha chi_beta].

    Attributes
    ----------
    shared_edges : int
        How many edges lie in both copies.
    shared_vertices : int
        How many vertices do, not counting the roots.
    alpha, beta : tuple of tuple of int
        The edges of the two copies, on the vertices 0..vertices-1 with the roots first.
    vertices, roots : int
        How many the pair has.
    ordered : bool
        Whether the order within an edge matters.
    weight : Fraction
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
    def weight(self) -> Fraction:
        """The product of the two templates' weights."""
        return self._pair.first.weight * self._pair.second.weight

    @property
    def automorphisms(self) -> int:
        """The number of relabellings that fix the roots and map alpha to alpha and beta to beta."""
        return self._pair.first.automorphisms * self._pair.second.automorphisms // self._matchings

    def count(self, n: Any = None) -> Expr:
        """The number of pairs of the class in [n], with the roots fixed."""
        return falling(dimension(n, self.roots) - self.roots, self.vertices - self.roots) / self.automorphisms

    def moment(
        self, *, lam: Any = None, prior: Any = None, x: Any = None, at: Any = None, model: str = "additive"
    ) -> Expr:
        """The mean of E[chi_alpha chi_beta] over the class. E[P^2] is the sum of weight * count * moment."""
        setting = Setting.of(self.roots, len(self.alpha[0]), lam=lam, prior=prior, x=x, at=at, model=model)
        return class_mean(self.terms(setting.binary, setting.spike.signs), setting)

    def terms(self, binary: bool, signs: bool, *, noise: bool = True) -> Terms:
        """E[chi_alpha chi_beta | x], expanded in powers of lam and x; or the same product without the noise."""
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
        return _terms(renumbered, powers, sizes, binary, signs)

    def separate_terms(self) -> tuple[Terms, Terms]:
        """E[chi_alpha | x] and E[chi_beta | x], each times x at every root."""
        first, second = self._pair.first.mean.times_roots(), self._pair.second.mean.times_roots()
        return ((first, 1),), ((second, 1),)

    def __repr__(self) -> str:
        return f"Shape(alpha={self.alpha}, beta={self.beta}, roots={self.roots})"


@lru_cache(maxsize=1 << 14)
def _terms(shared: Edges, exponents: tuple[int, ...], sizes: tuple[int, ...], binary: bool, signs: bool) -> Terms:
    roots, first, second, edges = sizes
    k, slots = len(shared), Counter(v for edge in shared for v in edge)
    bare = tuple(d - 2 * slots[v] for v, d in enumerate(exponents))
    if signs:  # x^2 = 1, so only the number of squared means matters
        expansion = {(t, bare): comb(k, t) for t in range(k + 1)}
    else:
        expansion = {(0, bare): 1} if binary else squares(shared, bare)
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


def shapes(family: Family, other: Family | None = None) -> Iterator[Shape]:
    """Every isomorphism class of ordered pairs of copies with the same roots.

    With f free vertices there are about sum over k of C(f, k)^2 k! / |Aut|^2 classes for each pair of templates, at a
    few microseconds each. That serves up to f = 9; more is refused.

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
    family, other = as_plain(family, "a list of shapes"), as_plain(other, "a list of shapes")
    free = min(family.vertices, other.vertices) - family.roots
    bijections = factorial(min(free, HOPELESS))
    afford_classes(str(family), max(microseconds, _MICROSECONDS_TO_PLAN) * bijections)  # before any template is listed
    firsts, seconds = summands(family, projected), summands(other, projected)
    afford_classes(str(family), microseconds * count_classes(firsts, seconds))
    return firsts, seconds


def affordable_shapes(family: Family, other: Family, microseconds: float, projected: bool = False) -> Iterator[Shape]:
    firsts, seconds = affordable_summands(family, other, microseconds, projected)
    return (
        Shape(shared, block.shared_vertices, pair, tuple(places), matchings)
        for pair in (_Pair(first, second, first.edges, second.edges) for first in firsts for second in seconds)
        for block in blocks(pair.first, pair.second)
        for places, matchings, shared in zip(*(column.tolist() for column in block[:3]), strict=True)
    )


def census(family: Family, other: Family, projected: bool, binary: bool, signs: bool) -> Census:
    """The route through the shapes: plain, and the cheapest for dense templates on few vertices."""
    densities: dict[tuple[Terms, Fraction, int], int] = Counter()
    for shape in affordable_shapes(family, other, MICROSECONDS_A_MOMENT, projected):
        densities[shape.terms(binary, signs), shape.weight, shape.automorphisms] += 1
    found: Census = defaultdict(int)
    for (terms, weight, automorphisms), classes in densities.items():
        for term, count in terms:
            found[term] += whole(weight * classes * count / automorphisms)
    return found


def pair_moment(
    alpha: Iterable[Any], beta: Iterable[Any], x: Any, lam: Any, *, model: str = "additive", ordered: bool | None = None
) -> Expr:
    """E[chi_alpha chi_beta] for a fixed x: lam prod x for each unshared edge, and E[Y^2] for each shared one.

    Parameters
    ----------
    alpha, beta : sequence
        Each copy as a list of edges, or as the vertices of a walk. Vertices are indices into x.
    x : sequence or dict
        The spike, as its entries or as {value: multiplicity}.
    lam : number or sympy.Expr
        The signal strength.
    model : {"additive", "binary"}
        Under "additive", E[Y^2] = 1 + (lam prod x)^2. Under "binary" it is 1.
    ordered : bool, optional
        Whether the order within an edge matters. By default a matrix is symmetric and a tensor is ordered.

    Returns
    -------
    sympy.Expr
        The exact moment.

    Examples
    --------
    >>> from sympy import symbols
    >>> pair_moment([0, 1, 2], [(1, 0), (1, 3)], symbols("a b c d"), symbols("lam"))
    b**2*c*d*lam**2*(a**2*b**2*lam**2 + 1)
    """
    first, second = _edge_set(alpha, ordered), _edge_set(beta, ordered)
    lam = exact("lam", lam)
    values = entries(x, set().union(*first, *second))
    binary = is_binary(model)
    means = {edge: Mul(lam, *(values[v] for v in edge)) for edge in first | second}
    if binary:
        for mean in means.values():
            check_binary_mean(mean)
    squared = (Integer(1) if binary else 1 + means[edge] ** 2 for edge in first & second)
    return Mul(*(means[edge] for edge in first ^ second), *squared)


def _edge_set(copy: Iterable[Any], ordered: bool | None) -> set[tuple[Any, ...]]:
    items: Sequence[Any] = list(copy)
    walk = not all(isinstance(item, Iterable) for item in items)
    edges = list(zip(items, items[1:], strict=False)) if walk else [tuple(edge) for edge in items]
    found = set()
    for edge in edges:
        keeps_its_order = len(edge) > 2 if ordered is None else ordered
        found.add(edge if keeps_its_order else tuple(sorted(edge)))
    if len(found) < len(edges):
        raise ValueError(f"{items} repeats an edge, so its moment depends on more than the variance of the noise")
    return found
