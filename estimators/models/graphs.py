"""Random graphs and hypergraphs, whose entries are 0 or 1."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any

from ..core.inputs import integer
from .arithmetic import Arithmetic, probability, surely
from .latents import Discrete
from .model import VERTEX, Model, Powers, Sorts
from .parameters import called, check_symmetric, every_kind, sort_names, square_table

Edges = tuple[tuple[int, ...], ...]

_NO_LATENT = Discrete({0: 1})


class IndependentEdges(Model):
    """A graph whose edges are independent given the latents. Every moment of an entry is its chance."""

    def chance(self, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        """The chance of an edge between vertices with these latents."""
        raise NotImplementedError

    @property
    def kinds(self) -> Sequence[Sorts]:
        return every_kind(self.sorts, self.order)

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        return self.chance(kind, latents, arithmetic)


class BlockModel(IndependentEdges):
    """The stochastic block model: an edge between blocks a and b has the chance B[a][b].

    Parameters
    ----------
    B : nested list or array
        The chances, which may depend on n, as in a / n. For a hypergraph it has a level for each index. It is
        symmetric, unless the graph is directed and so read by ordered families.
    weights : sequence, optional
        The chance that a vertex lies in each block; by default equal. Its latent is its block's number.
    sorts : sequence, optional
        Names for the blocks, in place of `weights`. Each block is then a sort, whose size is fixed and given by n.

    Examples
    --------
    >>> BlockModel([[0.6, 0.2], [0.2, 0.6]]).latents
    {'vertex': Discrete({0: Fraction(1, 2), 1: Fraction(1, 2)})}
    >>> BlockModel([[0.6, 0.2], [0.2, 0.6]], sorts=["left", "right"]).sorts
    ('left', 'right')
    """

    def __init__(self, B: Any, weights: Sequence[Any] | None = None, sorts: Sequence[Hashable] | None = None) -> None:
        self.B = square_table("B", B)
        self.order, blocks = self.B.ndim, len(self.B)
        self.name = called(self, self.B.tolist(), weights=weights, sorts=sorts)
        if sorts is not None and weights is not None:
            raise ValueError("give weights, for blocks of random sizes, or sorts, for fixed ones; not both")
        if sorts is not None:
            check_symmetric("B", self.B)
            self.latents = {sort: Discrete({block: 1}) for block, sort in enumerate(sort_names(sorts, blocks))}
        elif weights is None:
            self.latents = {VERTEX: Discrete(dict.fromkeys(range(blocks), Fraction(1, blocks)))}
        elif hasattr(weights, "__len__") and len(weights) == blocks:
            self.latents = {VERTEX: Discrete(dict(enumerate(weights)))}
        else:
            raise ValueError(f"weights must hold {blocks} chances, one for each block, not {weights!r}")
        self.check(Arithmetic())

    def chance(self, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        return arithmetic.value("an entry of B", self.B[tuple(map(int, latents))])

    def check(self, arithmetic: Arithmetic) -> None:
        for entry in self.B.flat:
            probability("an entry of B", entry, arithmetic)


class ErdosRenyi(IndependentEdges):
    """Independent edges, each with the chance p.

    Parameters
    ----------
    p : number or sympy.Expr
        The chance of an edge.
    order : int, default 2
        The number of an edge's vertices.

    Examples
    --------
    >>> ErdosRenyi(0.25).centered(0.25)
    ErdosRenyi(0.25).centered(0.25)
    """

    def __init__(self, p: Any, order: int = 2) -> None:
        self.p, self.order, self.latents = p, integer("order", order, minimum=2), {VERTEX: _NO_LATENT}
        self.name = called(self, p, order=order)
        self.check(Arithmetic())

    def chance(self, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        return arithmetic.value("p", self.p)

    def check(self, arithmetic: Arithmetic) -> None:
        probability("p", self.p, arithmetic)


class PlantedSubgraph(IndependentEdges):
    """A random graph with a denser set planted in it; by default a clique.

    Parameters
    ----------
    rho : number or sympy.Expr
        The chance that a vertex is planted. Its latent is then 1, and otherwise 0.
    p : number or sympy.Expr
        The chance of an edge that does not lie within the planted set.
    q : number or sympy.Expr, default 1
        The chance of an edge within it.
    order : int, default 2
        The number of an edge's vertices.

    Examples
    --------
    >>> PlantedSubgraph(0.1, 0.5).latents
    {'vertex': Discrete({0: Fraction(9, 10), 1: Fraction(1, 10)})}
    """

    def __init__(self, rho: Any, p: Any, q: Any = 1, order: int = 2) -> None:
        planted = probability("rho", rho, Arithmetic())
        self.p, self.q, self.order = p, q, integer("order", order, minimum=2)
        self.latents = {VERTEX: Discrete({0: 1 - planted, 1: planted})}
        self.name = called(self, rho, p, q=q, order=order)
        self.check(Arithmetic())

    def chance(self, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        return arithmetic.value("q", self.q) if all(latents) else arithmetic.value("p", self.p)

    def check(self, arithmetic: Arithmetic) -> None:
        probability("p", self.p, arithmetic)
        probability("q", self.q, arithmetic)


class CorrelatedGraphs(Model):
    """Two Erdős-Rényi graphs on the same vertices, whose edges at one place have the correlation r.

    They are the channels 0 and 1, which `Family.on` selects. The vertices are aligned. A product of a count in one
    graph and a count in the other does not change if either is relabeled, so it also has these moments when the
    alignment is hidden.

    Parameters
    ----------
    p : number or sympy.Expr
        The chance of an edge in either graph.
    r : number or sympy.Expr
        The correlation; 0 for independent graphs.

    Examples
    --------
    >>> CorrelatedGraphs(0.5, 0.25).channels
    2
    """

    channels = 2

    def __init__(self, p: Any, r: Any) -> None:
        self.p, self.r, self.order, self.latents = p, r, 2, {VERTEX: _NO_LATENT}
        self.name = called(self, p, r)
        self.check(Arithmetic())

    @property
    def kinds(self) -> Sequence[Sorts]:
        return [(VERTEX, VERTEX)]

    def chances(self, arithmetic: Arithmetic) -> tuple[Any, Any]:
        """The chance of an edge in one given graph, and in both."""
        p, r = probability("p", self.p, arithmetic), arithmetic.value("r", self.r)
        return p, p**2 + r * p * (1 - p)

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        one, both = self.chances(arithmetic)
        return both if all(powers) else one

    def check(self, arithmetic: Arithmetic) -> None:
        one, both = self.chances(arithmetic)
        neither = 1 - 2 * one + both
        if surely(abs(arithmetic.value("r", self.r)) > 1) or surely(both < 0) or surely(neither < 0):
            raise ValueError(f"this model cannot exist: no two edges of chance {one} have the correlation {self.r}")


class GraphByDensity(Model):
    """A random graph, invariant under relabeling, that is given by the chance of every set of edges.

    It serves latents that neither take finitely many values nor enter as polynomials.

    Parameters
    ----------
    density : callable
        density(edges) is the chance that all these edges are present. They are distinct, connected, and on the
        vertices 0, 1, ... Sets of edges with no vertex in common are taken to be independent.
    order : int, default 2
        The number of an edge's vertices.

    Examples
    --------
    >>> GraphByDensity(lambda edges: 0.5 ** len(edges)).order  # independent edges
    2
    """

    def __init__(self, density: Callable[[Edges], Any], order: int = 2) -> None:
        if not callable(density):
            raise ValueError(f"density must be a function of a tuple of edges, not {density!r}")
        self._density, self.order, self.latents = density, integer("order", order, minimum=2), {VERTEX: _NO_LATENT}
        self.name = "GraphByDensity(...)"

    @property
    def kinds(self) -> Sequence[Sorts]:
        return [(VERTEX,) * self.order]

    def density(self, edges: Edges, arithmetic: Arithmetic) -> Any:
        """The chance that all these edges are present."""
        return probability(f"the density of {edges}", self._density(edges), arithmetic)

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        """Here the one latent is the entry itself."""
        (present,) = latents
        return present
