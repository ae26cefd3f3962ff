"""A family: a weighted list of templates, and the polynomial that it defines."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import factorial, perm, prod
from numbers import Real
from typing import Any

from ..core.inputs import integer, rational
from ..core.limits import TooLarge, capped
from .layers import Layers
from .template import Template

MOST_TEMPLATES = 3000  # that are listed one by one; each takes several canonical labelings
_EDGES_SHOWN = 20  # in a family's name, which every message about it holds

Terms = tuple[tuple[Template, Fraction], ...]


class Family:
    """The polynomial that sums, over the copies of some rooted hypergraphs in [n], the product of Y over the edges.

        P = sum over templates T of weight(T) / |Aut T| * sum over injections, roots fixed, of prod Y[edge]

    A family starts as one template of weight 1. Families add and scale.

    Parameters
    ----------
    edges : iterable of tuples, or networkx graph
        Distinct edges with one number of slots, over any vertex names. A directed graph is ordered.
    roots : sequence, default ()
        At most two vertices. The value has an axis for each.
    ordered : bool, default False
        Whether the order within an edge matters. An unordered family reads symmetric data.

    Attributes
    ----------
    order : int
        The number of slots in an edge, which is that of the axes of Y.
    roots : int
        The number of roots.
    ordered : bool
        As given.
    name : str
        What messages call the family.

    Examples
    --------
    >>> triangle = Family([(0, 1), (1, 2), (2, 0)])
    >>> triangle.size(5), (2 * triangle).null_variance(5)
    (10, 40)
    """

    order: int
    roots: int
    ordered: bool
    name: str
    layers: Layers | None = None  # set for the paper's tensor families, whose templates are listed only on demand

    def __init__(self, edges: Any, roots: Sequence[Hashable] = (), ordered: bool = False) -> None:
        if hasattr(edges, "is_directed"):
            if lonely := [v for v, degree in edges.degree if degree == 0]:
                raise ValueError(f"vertex {lonely[0]!r} lies on no edge")
            edges, ordered = edges.edges(), ordered or edges.is_directed()
        try:
            edges, roots = [tuple(edge) for edge in edges], tuple(roots)
            names = dict.fromkeys(v for edge in edges for v in edge)
        except TypeError:
            raise ValueError("edges must be tuples of vertices or a networkx graph, and roots a tuple") from None
        if not edges or len({len(edge) for edge in edges}) > 1 or len(edges[0]) < 2:
            raise ValueError(
                "a family needs at least one edge, and all edges need the same number (2 or more) of slots"
            )
        if len(roots) > 2 or len(set(roots)) < len(roots):
            raise ValueError(f"a family has at most two roots, and they are distinct; got {roots}")
        if missing := [root for root in roots if root not in names]:
            raise ValueError(f"root {missing[0]!r} lies on no edge")
        index = {v: k for k, v in enumerate(dict.fromkeys([*roots, *names]))}
        numbered = [tuple(index[v] for v in edge) for edge in edges]
        blocks = [tuple((v,) for v in edge) if ordered else (edge,) for edge in numbered]
        template = Template.of(blocks, vertices=len(index), roots=len(roots))
        if _repeats_an_edge(template.blocks):
            raise ValueError("an edge is repeated: the polynomial must be multilinear in the entries of Y")
        self.order, self.roots, self.ordered = len(edges[0]), len(roots), bool(ordered)
        self.name = f"Family({_listed(edges)}, roots={roots}{', ordered=True' if ordered else ''})"
        self.factored = ((template, Fraction(1, template.automorphisms)),)

    @classmethod
    def from_layers(cls, layers: Layers, name: str) -> "Family":
        """One of the paper's tensor families."""
        family = cls._blank(layers.order, layers.roots, ordered=True, name=name)
        if layers.may_repeat_an_edge:
            family.factored = _expanded(_merged(layers.factored().items()), name)
        else:
            family.layers = layers
        return family

    @classmethod
    def _blank(cls, order: int, roots: int, ordered: bool, name: str) -> "Family":
        family = cls.__new__(cls)
        family.order, family.roots, family.ordered, family.name = order, roots, ordered, name
        return family

    def _derived(self, terms: Iterable[tuple[Template, Fraction]], name: str, ordered: bool) -> "Family":
        family = self._blank(self.order, self.roots, ordered, name)
        family.factored = _merged(terms)
        if not family.factored:
            raise ValueError(f"{name} is the zero polynomial")
        return family

    @cached_property
    def factored(self) -> Terms:
        """The compact form, for evaluation: P = sum of coefficient * sum over injections of prod Z[edge].

        For an ordered family Z is Y summed over the permutations of the slots within each of the edge's blocks, so
        one term can stand for exponentially many templates. For an unordered family Z is Y.
        """
        assert self.layers is not None
        return _merged(self.layers.factored().items())

    @cached_property
    def templates(self) -> Terms:
        """Each template, with plain edges, and its weight: the coefficient in P of every one of its copies."""
        terms = _expanded(self.factored, self.name) if self.ordered else self.factored
        return tuple((template, coefficient * template.automorphisms) for template, coefficient in terms)

    @property
    def vertex_counts(self) -> tuple[int, ...]:
        """The numbers of vertices, roots included, that the templates have, in increasing order."""
        if self.layers:
            return (self.roots + sum(self.layers.free),)
        return tuple(sorted({template.vertices for template, _ in self.factored}))

    @property
    def vertices(self) -> int:
        """The number of vertices of the largest template, roots included."""
        return self.vertex_counts[-1]

    @property
    def degree(self) -> int:
        """The number of edges of the template that has the most."""
        return self.layers.degree if self.layers else max(len(template.blocks) for template, _ in self.factored)

    def densities(self, power: int = 0) -> Mapping[int, Fraction]:
        """Map f to c, where the sum of weight**power over the copies is the sum of c (n - roots)_f."""
        if self.layers:
            return {sum(self.layers.free): self.layers.density}
        total: dict[int, Fraction] = defaultdict(Fraction)
        for template, weight in self.templates:
            total[template.free] += weight**power / template.automorphisms
        return total

    def size(self, n: int) -> int:
        """The number of copies in [n], with the roots fixed."""
        return int(self._total(n, power=0))

    def null_variance(self, n: int) -> int | Fraction:
        """E[P^2] when the entries that P reads are independent, with mean 0 and variance 1.

        An ordered family treats Y[i, j] and Y[j, i] as independent: on symmetric data use `symmetrized()`.
        """
        total = self._total(n, power=2)
        return int(total) if total.denominator == 1 else total

    def _total(self, n: int, power: int) -> Fraction:
        others = integer("n", n, max(self.roots, 1)) - self.roots
        return sum((c * perm(others, free) for free, c in self.densities(power).items()), Fraction())

    def symmetrized(self) -> "Family":
        """The unordered family that takes the same values on symmetric data."""
        if not self.ordered:
            return self
        terms = [(_unordered(t), c * _orders(t)) for t, c in self.factored]
        if any(_repeats_an_edge(template.blocks) for template, _ in terms):
            raise ValueError(f"{self} reads one entry twice on symmetric data, so it is not multilinear there")
        return self._derived(terms, f"{self}.symmetrized()", ordered=False)

    def __add__(self, other: "Family") -> "Family":
        if not isinstance(other, Family):
            return self if other == 0 else NotImplemented  # so that sum() works
        if (self.order, self.roots, self.ordered) != (other.order, other.roots, other.ordered):
            raise ValueError("families add only if they agree in order, in number of roots, and in being ordered")
        return self._derived(self.factored + other.factored, f"({self} + {other})", self.ordered)

    def __mul__(self, weight: Any) -> "Family":
        if not isinstance(weight, Real):
            return NotImplemented
        weight = rational("a weight", weight)
        return self._derived(((t, c * weight) for t, c in self.factored), f"{weight} * {self}", self.ordered)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Family":
        return -1 * self

    def __sub__(self, other: "Family") -> "Family":
        return self + -other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> Hashable:
        return self.layers or (self.ordered, self.factored)

    def __repr__(self) -> str:
        return self.name


def as_family(family: Any) -> Family:
    if not isinstance(family, Family):
        raise ValueError(f"expected a family: it must be a Family, such as walk(3), not {type(family).__name__}")
    return family


def _listed(edges: list[tuple[Hashable, ...]]) -> str:
    if len(edges) <= _EDGES_SHOWN:
        return str(edges)
    return f"[{edges[0]}, {edges[1]}, ... {len(edges):,} edges]"


def _merged(terms: Iterable[tuple[Template, Fraction]]) -> Terms:
    total: dict[Template, Fraction] = defaultdict(Fraction)
    for template, coefficient in terms:
        total[template] += coefficient
    return tuple(sorted(term for term in total.items() if term[1]))


def _unordered(template: Template) -> Template:
    return Template.of([(edge,) for edge in template.edges], template.vertices, template.roots)


def _orders(template: Template) -> int:
    """The number of ways to order the slots within every block."""
    return prod(factorial(len(block)) for edge in template.blocks for block in edge)


def _repeats_an_edge(edges: Sequence[Hashable]) -> bool:
    return len(set(edges)) < len(edges)


def _expanded(factored: Terms, name: str) -> Terms:
    """Write out the sums over orders within blocks, keeping the hypergraphs whose edges are distinct."""
    count = sum(_orders(template) // template.automorphisms for template, _ in factored)
    if count > MOST_TEMPLATES:
        raise TooLarge(
            f"{name} has about {capped(count):.2g} templates, too many to list (limit {MOST_TEMPLATES:,}): "
            "use a smaller width or length"
        )
    # One edge at a time, so that isomorphic ones merge before they multiply.
    while any(_orders(template) > 1 for template, _ in factored):
        terms = []
        for template, coefficient in factored:
            finer = template.order_one_edge() if _orders(template) > 1 else [template]
            terms += [(each, coefficient) for each in finer]
        factored = _merged(terms)
    return tuple(term for term in factored if not _repeats_an_edge(term[0].blocks))
