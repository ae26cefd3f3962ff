"""A family: a weighted list of templates, and the polynomial that it defines."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import perm
from typing import Any

from ..core.inputs import integer
from .layers import Layers
from .notation import parsed
from .template import Template
from .terms import Terms, Weight, as_weight, is_weight, merged, normal, orders, with_ordered_edges

_MOST_FACTORS = 255  # in a power; nothing can be done with more


class Family:
    """The polynomial that sums, over the copies of some rooted hypergraphs in [n], the product of Y over the edges.

        P = sum over templates T of weight(T) / |Aut T| * sum over injections, roots fixed, of prod Y[edge]

    A family starts as one template of weight 1. Families add, multiply and take powers, with each other and with
    numbers or sympy expressions. Those in a sum or a product share their roots.

    Parameters
    ----------
    edges : iterable of tuples, or networkx graph
        Edges with one number of slots, over any vertex names. An edge may repeat: a copy is a multiset of edges, and
        counts once. A directed graph is ordered.
    roots : sequence, default ()
        Distinct vertices, which need not lie on an edge. The value has an axis for each.
    ordered : bool, default False
        Whether the order within an edge matters. An unordered family reads symmetric data.
    sorts : dict, optional
        The sort of every vertex, such as "row" or "column". Without it, a vertex ranges over all sorts.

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
    >>> edge = Family([(0, 1)])
    >>> [(template.edges, int(weight)) for template, weight in (edge**2).templates]
    [(((0, 1), (0, 1)), 1), (((0, 1), (2, 3)), 2), (((0, 2), (1, 2)), 2)]
    """

    order: int
    roots: int
    ordered: bool
    name: str
    layers: Layers | None = None  # set for the paper's tensor families, whose templates are listed only on demand

    def __init__(
        self,
        edges: Any,
        roots: Sequence[Hashable] = (),
        ordered: bool = False,
        sorts: Mapping[Hashable, Hashable] | None = None,
    ) -> None:
        template, self.ordered, self.name = parsed(edges, roots, ordered, sorts)
        self.order, self.roots = len(template.edges[0]), template.roots
        self.factored = ((template, Fraction(1, template.automorphisms)),)

    @staticmethod
    def from_layers(layers: Layers, name: str) -> "Family":
        """One of the paper's tensor families."""
        family = Family._blank(layers.order, layers.roots, ordered=True, name=name)
        if layers.may_repeat_an_edge:
            terms = with_ordered_edges(merged(layers.factored().items()), name)
            family.factored = tuple(term for term in terms if term[0].is_multilinear)
        else:
            family.layers = layers
        return family

    @staticmethod
    def from_terms(terms: Iterable[tuple[Template, Weight]], *, order: int, ordered: bool, name: str) -> "Family":
        """The sum, over some templates with the same roots, of a coefficient times the sum over all injections."""
        factored = merged(terms)
        if not factored:
            raise ValueError(f"{name} is the zero polynomial")
        family = Family._blank(order, factored[0][0].roots, ordered, name)
        family.factored = factored
        return family

    @classmethod
    def _blank(cls, order: int, roots: int, ordered: bool, name: str) -> Any:
        family = cls.__new__(cls)
        family.order, family.roots, family.ordered, family.name = order, roots, ordered, name
        return family

    def _derived(self, terms: Iterable[tuple[Template, Weight]], name: str) -> "Family":
        return Family.from_terms(terms, order=self.order, ordered=self.ordered, name=name)

    @cached_property
    def factored(self) -> Terms:
        """The compact form, for evaluation: P = sum of coefficient * sum over injections of prod Z[edge].

        For an ordered family Z is Y summed over the permutations of the slots within each of the edge's blocks, so
        one term can stand for exponentially many templates. For an unordered family Z is Y.
        """
        assert self.layers is not None
        return merged(self.layers.factored().items())

    @cached_property
    def templates(self) -> Terms:
        """Each template, with plain edges, and its weight: the coefficient in P of every one of its copies."""
        terms = with_ordered_edges(self.factored, self.name) if self.ordered else self.factored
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

    @property
    def factors(self) -> tuple["Family", ...]:
        """The families that were multiplied to make this one; or else the family alone."""
        return (self,)

    @property
    def root_sorts(self) -> tuple[str, ...] | None:
        """The sorts of the roots, or None if the vertices have no sorts."""
        if self.layers:
            return None
        return next((template.sorts[: self.roots] for template, _ in self.factored if template.sorts), None)

    @cached_property
    def unusual(self) -> str | None:
        """What keeps the family from being plain, if anything does.

        A plain family is multilinear in one data set, with numbers as weights, at most two roots, no sorts, and every
        vertex on an edge. Color coding, `detect` and the fast routes to moments take only those.
        """
        if self.layers:
            return None
        templates = [template for template, _ in self.factored]
        traits = {
            "more than two roots": self.roots > 2,
            "a repeated edge": not all(template.is_multilinear for template in templates),
            "a constant term": not all(template.blocks for template in templates),
            "a vertex on no edge": any(template.isolated for template in templates),
            "sorts": self.root_sorts is not None,
            "several data sets": any(template.channels for template in templates),
            "a symbolic weight": not all(isinstance(weight, Fraction) for _, weight in self.factored),
        }
        return next((trait for trait, present in traits.items() if present), None)

    def densities(self, power: int = 0) -> Mapping[int, Weight]:
        """Map f to c, where the sum of weight**power over the copies is the sum of c (n - roots)_f."""
        if self.layers:
            return {sum(self.layers.free): self.layers.density}
        if self.root_sorts is not None:
            raise ValueError(f"{self} has sorts, so its copies depend on the size of each: use verify.size")
        total: dict[int, Weight] = defaultdict(Fraction)
        for template, weight in self.templates:
            total[template.free] += weight**power * Fraction(1, template.automorphisms)
        return total

    def size(self, n: int) -> int:
        """The number of copies in [n], with the roots fixed."""
        return int(self._total(n, power=0))

    def null_variance(self, n: int) -> int | Fraction:
        """E[P^2] when the entries that P reads are independent, with mean 0 and variance 1.

        An ordered family treats Y[i, j] and Y[j, i] as independent: on symmetric data use `symmetrized()`.
        """
        if self.unusual:
            raise ValueError(f"{self} has {self.unusual}: for its variance, use verify.variance with a model")
        total = self._total(n, power=2)
        return int(total) if total.denominator == 1 else total

    def _total(self, n: int, power: int) -> Fraction:
        others = integer("n", n, max(self.roots, 1)) - self.roots
        return sum((c * perm(others, free) for free, c in self.densities(power).items()), Fraction())

    def symmetrized(self) -> "Family":
        """The unordered family that takes the same values on symmetric data."""
        if not self.ordered:
            return self
        terms = [(t.with_edges((edge,) for edge in t.edges), c * orders(t)) for t, c in self.factored]
        return Family.from_terms(terms, order=self.order, ordered=False, name=f"{self}.symmetrized()")

    def transposed(self) -> "Family":
        """The family with its two roots exchanged, whose value is the transpose."""
        if self.roots != 2:
            raise ValueError(f"only a family with two roots has a transpose, but {self} has {self.roots}")
        terms = [(template.transposed(), coefficient) for template, coefficient in self.factored]
        return self._derived(terms, f"{self}.transposed()")

    def on(self, channel: int) -> "Family":
        """The same polynomial in another of several data sets, which are numbered from 0."""
        channel = integer("channel", channel, minimum=0)
        terms = [
            (Template.of(t.blocks, t.vertices, t.roots, t.sorts, channels=[channel] * len(t.blocks)), c)
            for t, c in self.factored
        ]
        return self._derived(terms, f"{self}.on({channel})")

    def subs(self, values: Mapping[Any, Any]) -> "Family":
        """The family with these values in place of the symbols in its weights."""
        if len(self.factors) > 1:
            return Product.of(tuple(factor.subs(values) for factor in self.factors), self.name)
        if self.layers:
            return self
        terms = [(t, c if isinstance(c, Fraction) else as_weight(c.subs(values))) for t, c in self.factored]
        return self._derived(terms, f"{self}.subs({values})")

    def _check_matches(self, other: "Family", verb: str) -> None:
        if (self.order, self.roots, self.ordered) != (other.order, other.roots, other.ordered):
            raise ValueError(f"families {verb} only if they agree in order, in number of roots, and in being ordered")
        if self.root_sorts != other.root_sorts and self.vertices and other.vertices:
            raise ValueError(f"families {verb} only if both have sorts or neither, and their roots' sorts agree")

    def _constant(self, value: Any) -> tuple[Template, Weight]:
        return Template.of([], self.roots, self.roots, self.root_sorts or ()), as_weight(value)

    def _scaled(self, weight: Weight, name: str) -> "Family":
        return self._derived(((template, c * weight) for template, c in self.factored), name)

    def __add__(self, other: Any) -> "Family":
        if isinstance(other, Family):
            self._check_matches(other, "add")
            return self._derived(self.factored + other.factored, f"({self} + {other})")
        if not is_weight(other):
            return NotImplemented
        if as_weight(other) == 0:  # as at the start of sum()
            return self
        return self._derived((*self.factored, self._constant(other)), f"({self} + {other})")

    def __mul__(self, other: Any) -> "Family":
        if isinstance(other, Family):
            self._check_matches(other, "multiply")
            return Product.of(self.factors + other.factors, f"{self} * {other}")
        if not is_weight(other):
            return NotImplemented
        weight = as_weight(other)
        return self._scaled(weight, f"({weight}) * {self}" if " " in str(weight) else f"{weight} * {self}")

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Family":
        if not is_weight(other):
            return NotImplemented
        if as_weight(other) == 0:
            raise ValueError(f"{self} cannot be divided by zero")
        return self * (1 / as_weight(other))

    def __pow__(self, exponent: int) -> "Family":
        if integer("the exponent of a family", exponent, minimum=0) > _MOST_FACTORS:
            raise ValueError(f"the exponent of a family must be at most {_MOST_FACTORS}, not {exponent}")
        name = f"({self}) ** {exponent}"
        if exponent == 0:
            return self._derived([self._constant(1)], name)
        return self if exponent == 1 else Product.of(self.factors * int(exponent), name)

    def __neg__(self) -> "Family":
        return -1 * self

    def __sub__(self, other: Any) -> "Family":
        return self + -other

    def __rsub__(self, other: Any) -> "Family":
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> Hashable:
        return self.layers or (self.order, self.ordered, tuple((t, normal(c)) for t, c in self.factored))

    def __repr__(self) -> str:
        return self.name

    def _repr_svg_(self) -> str:
        from .notebook import family_svg  # which loads networkx

        return family_svg(self)


class Product(Family):
    """A product of families. Moments and values come from its factors, so its templates are listed only on demand."""

    _factors: tuple[Family, ...]

    @classmethod
    def of(cls, factors: tuple[Family, ...], name: str) -> Family:
        first = factors[0]
        product = cls._blank(first.order, first.roots, first.ordered, name)
        product._factors = factors
        return product

    @property
    def factors(self) -> tuple[Family, ...]:
        return self._factors

    @cached_property
    def factored(self) -> Terms:
        from .products import multiplied_out  # which loads numba

        return multiplied_out([factor.templates for factor in self.factors], self.order, self.ordered, self.name)

    @property
    def vertices(self) -> int:
        return self.roots + sum(factor.vertices - self.roots for factor in self.factors)

    @property
    def degree(self) -> int:
        return sum(factor.degree for factor in self.factors)

    @property
    def root_sorts(self) -> tuple[str, ...] | None:
        return next((factor.root_sorts for factor in self.factors if factor.root_sorts is not None), None)

    @cached_property
    def unusual(self) -> str | None:
        return "several factors"

    def symmetrized(self) -> Family:
        if not self.ordered:
            return self
        return Product.of(tuple(factor.symmetrized() for factor in self.factors), f"({self}).symmetrized()")

    def on(self, channel: int) -> Family:
        return Product.of(tuple(factor.on(channel) for factor in self.factors), f"({self}).on({channel})")

    def _scaled(self, weight: Weight, name: str) -> Family:
        first, *others = self.factors
        return Product.of((first * weight, *others), name)


def as_family(family: Any) -> Family:
    if not isinstance(family, Family):
        raise ValueError(f"expected a family: it must be a Family, such as walk(3), not {type(family).__name__}")
    return family


def as_plain(family: Any, job: str) -> Family:
    """The family, if it is plain, as `job` requires: see `Family.unusual`."""
    if trait := as_family(family).unusual:
        raise ValueError(f"{job} takes only plain multilinear families, but {family} has {trait}")
    return family
