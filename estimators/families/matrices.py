"""Matrices whose entries are polynomials in the data, and their traces as families."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from math import factorial
from typing import TYPE_CHECKING, Any

from ..core.inputs import integer
from ..core.limits import TooLarge
from .family import Family
from .terms import Terms, as_weight, is_weight, merged

if TYPE_CHECKING:
    from .diagrams import Diagrams

_MOST_FACTORS = 100  # in a power; beyond it the edges no longer fit a product of templates
_LONGEST_INDEX = 50  # the same for the marks of two indices

Index = tuple[str, ...]  # the sort of each vertex of an index; "" if they have none


class GraphMatrix:
    """A matrix whose rows and columns are tuples of distinct vertices, and whose entries are polynomials in Y.

        M[a, b] = sum over injections that send `rows` to a and `columns` to b, of prod Y[edge]

    Every injection counts: nothing is divided by the number of automorphisms, and there is no power of n. An entry is 0
    unless a and b overlap exactly as `rows` and `columns` do. Graph matrices have `@`, `.T`, `** k`, sums and scalar
    multiples. A product is multiplied out only when a sum or a trace needs it.

    Parameters
    ----------
    edges : iterable of tuples, or networkx graph
        As for `Family`. A vertex that is in neither index is a middle vertex.
    rows, columns : sequence
        The distinct vertices of each index. The two may share vertices, and a vertex need not lie on an edge.
    ordered : bool, default False
        Whether the order within an edge matters.
    sorts : dict, optional
        The sort of every vertex.

    Attributes
    ----------
    name : str
        What messages call the matrix.

    Examples
    --------
    >>> from estimators import closed_walk
    >>> Y = GraphMatrix(["ab"], rows="a", columns="b")
    >>> (Y**4).trace() == closed_walk(4)
    True
    >>> Z = GraphMatrix(["ac", "bc", "bd"], rows="ab", columns="cd")
    >>> (Z @ Z.T).trace().vertex_counts
    (4,)
    """

    name: str

    def __init__(
        self,
        edges: Any,
        rows: Sequence[Hashable],
        columns: Sequence[Hashable],
        ordered: bool = False,
        sorts: Mapping[Hashable, Hashable] | None = None,
    ) -> None:
        edges = list(edges) if isinstance(edges, Iterator) else edges  # since they are read twice
        words = [index for index in (rows, columns) if isinstance(index, str) and len(index) > 1]
        rows, columns = _index("rows", rows), _index("columns", columns)
        roots = list(dict.fromkeys(rows + columns))
        family = Family(edges, roots, ordered, sorts)
        names = set(edges) if hasattr(edges, "is_directed") else {v for edge in edges for v in edge}
        if mistaken := [word for word in words if word in names]:
            raise ValueError(f"an index is a tuple of vertices: for the one vertex {mistaken[0]!r}, write it in a list")
        ((template, _),) = family.factored  # in which the roots keep their order
        row_places, column_places = ({roots.index(v): k for k, v in enumerate(index)} for index in (rows, columns))
        self._diagrams = _diagrams_of(family.order, family.ordered)
        diagram = self._diagrams.of(template.edges, row_places, column_places, template.vertices, template.sorts)
        self._factors: tuple[Terms, ...] = (((diagram, Fraction(1)),),)
        self._has_sorts = bool(template.sorts)
        self._rows: Index = tuple(template.sorts[v] if template.sorts else "" for v in row_places)
        self._columns: Index = tuple(template.sorts[v] if template.sorts else "" for v in column_places)
        self.name = "GraphMatrix" + family.name.removeprefix("Family").replace(
            f"roots={tuple(roots)}", f"rows={rows}, columns={columns}"
        )

    def _derived(self, factors: Sequence[Terms], name: str) -> "GraphMatrix":
        matrix = copy(self)
        matrix._factors, matrix.name = tuple(factors), name
        return matrix

    @property
    def T(self) -> "GraphMatrix":
        """The transpose."""
        matrix = self._derived([self._diagrams.transposed(f) for f in reversed(self._factors)], f"{self}.T")
        matrix._rows, matrix._columns = self._columns, self._rows
        return matrix

    def trace(self) -> Family:
        """The sum of the diagonal entries, as a family without roots. `TooLarge` if it has too many templates."""
        self._check_square("a trace")
        factors = self._factors if len(self._factors) > 1 else (*self._factors, self._identity())
        return _trace(self._diagrams, factors, f"{self}.trace()")

    def _identity(self) -> Terms:
        places = {v: v for v in range(len(self._rows))}
        diagram = self._diagrams.of([], places, places, len(places), self._rows if self._has_sorts else ())
        return ((diagram, Fraction(1)),)

    def _multiplied_out(self) -> Terms:
        return self._diagrams.product(self._factors, f"multiplying out {self}")

    def _check_square(self, job: str) -> None:
        if self._rows != self._columns:
            raise ValueError(
                f"{job} needs a square matrix, but {self} has rows of {_described(self._rows)} and columns of "
                f"{_described(self._columns)}: use M @ M.T"
            )

    def _check_reads_the_same(self, other: "GraphMatrix", verb: str) -> None:
        if (self._diagrams, self._has_sorts) != (other._diagrams, other._has_sorts):
            raise ValueError(
                f"graph matrices {verb} only if they agree in order, in being ordered, and in having sorts"
            )

    def __matmul__(self, other: "GraphMatrix") -> "GraphMatrix":
        if not isinstance(other, GraphMatrix):
            return NotImplemented
        self._check_reads_the_same(other, "multiply")
        if self._columns != other._rows:
            raise ValueError(
                f"{self} has columns of {_described(self._columns)}, but {other} has rows of {_described(other._rows)}"
            )
        matrix = self._derived(self._factors + other._factors, f"({self} @ {other})")
        matrix._columns = other._columns
        return matrix

    def __pow__(self, exponent: int) -> "GraphMatrix":
        exponent = _power("the exponent of a graph matrix", exponent, minimum=0)
        self._check_square("a power")
        return self._derived(self._factors * exponent or [self._identity()], f"({self} ** {exponent})")

    def __add__(self, other: Any) -> "GraphMatrix":
        if is_weight(other):
            if as_weight(other) != 0:  # which sum() starts from
                raise ValueError(f"a number cannot be added to {self}: for a multiple of the identity, use c * M**0")
            return self
        if not isinstance(other, GraphMatrix):
            return NotImplemented
        self._check_reads_the_same(other, "add")
        if (self._rows, self._columns) != (other._rows, other._columns):
            raise ValueError(
                f"{self} and {other} do not add, since their rows or their columns differ in size or sorts"
            )
        return self._derived([merged(self._multiplied_out() + other._multiplied_out())], f"({self} + {other})")

    def __mul__(self, other: Any) -> "GraphMatrix":
        if not is_weight(other):
            return NotImplemented
        weight = as_weight(other)
        first, *others = self._factors
        return self._derived([merged((diagram, c * weight) for diagram, c in first), *others], f"({self} * ({weight}))")

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "GraphMatrix":
        if not is_weight(other):
            return NotImplemented
        if as_weight(other) == 0:
            raise ValueError(f"{self} cannot be divided by zero")
        return self * (1 / as_weight(other))

    def __neg__(self) -> "GraphMatrix":
        return -1 * self

    def __sub__(self, other: Any) -> "GraphMatrix":
        return self + -other

    def __rsub__(self, other: Any) -> "GraphMatrix":
        return -self + other

    def __repr__(self) -> str:
        return self.name


def kikuchi_trace(order: int, level: int, power: int) -> Family:
    """The trace of a power of the Kikuchi matrix, in which M[S, S'] is Y at the symmetric difference of S and S'.

    Parameters
    ----------
    order : int
        The order of Y. An entry of M is 0 unless the symmetric difference has so many elements.
    level : int
        The size of the sets that index the rows, at least order // 2.
    power : int
        At least 2. At odd orders the columns are sets of size level + 1, so the power must be even, and the trace is
        that of (M M')^(power / 2): the sum of the singular values to that power.

    Returns
    -------
    Family
        An unordered family without roots. A vertex that stays in every set lies on no edge of its template.

    Examples
    --------
    >>> from estimators import closed_walk
    >>> kikuchi_trace(2, 1, 4) == closed_walk(4)
    True
    >>> [(template.edges, template.isolated, int(weight)) for template, weight in kikuchi_trace(2, 2, 2).templates]
    [(((1, 2), (1, 2)), (0,), 2)]
    """
    order, power = integer("order", order, minimum=2), _power("power", power, minimum=2)
    level = integer("level", level, minimum=order // 2)
    if level > _LONGEST_INDEX:
        raise TooLarge(f"level must be at most {_LONGEST_INDEX}, not {level}")
    if order % 2 and power % 2:
        raise ValueError(
            f"at the odd order {order} the Kikuchi matrix is not square, so power must be even, not {power}"
        )
    leaving = range(order // 2)
    entering = range(order // 2, order)
    staying = range(order, order + level - len(leaving))
    diagrams = _diagrams_of(order, ordered=False)
    rows, columns = dict.fromkeys([*leaving, *staying], 0), dict.fromkeys([*entering, *staying], 0)
    step = diagrams.of([tuple(range(order))], rows, columns, vertices=staying.stop)
    injections = factorial(len(leaving)) * factorial(len(entering)) * factorial(len(staying))  # onto one pair of sets
    matrix: Terms = ((step, Fraction(1, injections)),)
    transpose = diagrams.transposed(matrix)
    factors = [transpose if k % 2 else matrix for k in range(power)]
    return _trace(diagrams, factors, f"kikuchi_trace({order}, {level}, {power})")


def _diagrams_of(order: int, ordered: bool) -> "Diagrams":
    from .diagrams import Diagrams  # which loads numba

    return Diagrams(order, ordered)


def _trace(diagrams: "Diagrams", factors: Sequence[Terms], name: str) -> Family:
    return Family.from_terms(diagrams.trace(factors, name), order=diagrams.order, ordered=diagrams.ordered, name=name)


def _index(name: str, vertices: Any) -> tuple[Hashable, ...]:
    try:
        index = tuple(vertices)
        distinct = set(index)
    except TypeError:
        raise ValueError(f"{name} must be a tuple of vertices, not {vertices!r}") from None
    if len(distinct) < len(index):
        raise ValueError(f"the vertices of {name} are distinct; got {index}")
    if len(index) > _LONGEST_INDEX:
        raise TooLarge(f"{name} may have at most {_LONGEST_INDEX} vertices, not {len(index)}")
    return index


def _power(name: str, power: Any, minimum: int) -> int:
    if integer(name, power, minimum) > _MOST_FACTORS:
        raise TooLarge(
            f"{name} must be at most {_MOST_FACTORS}, not {power}; a trace is in reach up to about 12 vertices"
        )
    return int(power)


def _described(index: Index) -> str:
    if any(index):
        return f"the sorts {index}"
    return "1 vertex" if len(index) == 1 else f"{len(index)} vertices"
