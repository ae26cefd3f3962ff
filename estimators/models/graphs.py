"""Random graphs and hypergraphs, whose entries are 0 or 1."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..core.inputs import Array, integer
from ..families.template import Template
from .arithmetic import Arithmetic, probability, surely
from .edges import adjacency, independent_edges
from .latents import NO_LATENT, Discrete
from .layout import Block, Sorts
from .model import VERTEX, Model, Powers
from .parameters import called, check_symmetric, every_kind, sort_names, square_table
from .sampling import Latents, Sampler, Vertices, looked_up

Edges = tuple[tuple[int, ...], ...]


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

    def edge_chances(self, sampler: Sampler, kind: Sorts, z: Latents) -> Array:
        return sampler.tabulate(partial(self.chance, kind, arithmetic=sampler.numbers), kind, z).astype(float)

    def draw_entries(self, sampler: Sampler, block: Block, z: Latents) -> Array:
        chance = looked_up(self.edge_chances(sampler, block.kind, z), block, z)
        return sampler.rng.random(chance.shape) < chance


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
        self.p, self.order, self.latents = p, integer("order", order, minimum=2), {VERTEX: NO_LATENT}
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
        self.p, self.r, self.order, self.latents = p, r, 2, {VERTEX: NO_LATENT}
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

    def draw_entries(self, sampler: Sampler, block: Block, z: Latents) -> Array:
        u = sampler.rng.random(sampler.batch + block.shape)
        return np.stack(self._in_each(u, sampler.numbers), axis=len(sampler.batch))

    def draw_sparse(self, sampler: Sampler) -> tuple[Any, Latents]:
        z = self.draw_latents(sampler)
        one, both = self.chances(sampler.numbers)
        either = min(float(2 * one - both), 1)
        union = independent_edges(sampler, {(VERTEX, VERTEX): np.array([[either]])}, z)
        u = sampler.rng.uniform(0, either, size=int(union.shape[1]))
        return tuple(adjacency(sampler, union[:, kept]) for kept in self._in_each(u, sampler.numbers)), z

    def _in_each(self, u: Array, arithmetic: Arithmetic) -> tuple[Array, Array]:
        """The edges of each graph are those whose uniform u lies in its interval. The two overlap by `both`."""
        one, both = map(float, self.chances(arithmetic))
        return u < one, (one - both <= u) & (u < 2 * one - both)


class Piece(NamedTuple):
    """A formula for a density. It holds once the parameter exceeds `start`, until the next piece starts."""

    value: Any
    parameter: Any = None
    start: Fraction = Fraction(0)


def unlabeled(edges: Sequence[tuple[int, ...]]) -> Template:
    """A set of edges up to isomorphism, on the vertices 0, 1, ..."""
    number = {v: k for k, v in enumerate(sorted({v for edge in edges for v in edge}))}
    blocks = [(tuple(number[v] for v in edge),) for edge in edges]
    return Template.of(blocks, vertices=len(number), roots=0)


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
    draw : callable, optional
        draw(rng, n) gives one graph, as a symmetric array of 0s and 1s, and an array with the latent of each vertex.
        Only `sample` uses it.

    Examples
    --------
    >>> GraphByDensity(lambda edges: 0.5 ** len(edges)).order  # independent edges
    2
    """

    def __init__(
        self, density: Callable[[Edges], Any], order: int = 2, *, draw: Callable[..., tuple[Any, Any]] | None = None
    ) -> None:
        if draw is not None and not callable(draw):
            raise ValueError(f"draw must be a function of a generator and n, not {draw!r}")
        if not callable(density):
            raise ValueError(f"density must be a function of a tuple of edges, not {density!r}")
        self._density, self.order, self.latents = density, integer("order", order, minimum=2), {VERTEX: NO_LATENT}
        self._draw, self.name = draw, "GraphByDensity(...)"

    @property
    def kinds(self) -> Sequence[Sorts]:
        return [(VERTEX,) * self.order]

    def density(self, edges: Edges, arithmetic: Arithmetic) -> Any:
        """The chance that all these edges are present."""
        return probability(f"the density of {edges}", self._density(edges), arithmetic)

    def pieces(self, edges: Edges, arithmetic: Arithmetic) -> list[Piece]:
        """The density, in the order of a parameter's ranges if it has a formula on each."""
        return [Piece(self.density(edges, arithmetic))]

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        """Here the one latent is the entry itself."""
        (present,) = latents
        return present

    def check_undirected(self, sampler: Sampler) -> None:
        if sampler.ordered:
            raise ValueError(f"{self} is an undirected graph, so it has no ordered sample")

    def draw_dense(self, sampler: Sampler) -> tuple[Array, Latents]:
        self.check_undirected(sampler)
        Y, z = self.draw_graphs(sampler)
        return Y, {VERTEX: Vertices(z)}

    def draw_graphs(self, sampler: Sampler) -> tuple[Array, Array]:
        """The graphs of a batch, and their latents."""
        if self._draw is None:
            raise ValueError("densities do not say how to sample: give GraphByDensity(..., draw=)")
        draws = [self._draw(sampler.rng, sampler.sizes[VERTEX]) for _ in np.ndindex(sampler.batch)]
        if not all(isinstance(pair, tuple) and len(pair) == 2 and np.shape(pair[0]) == sampler.shape for pair in draws):
            raise ValueError(f"draw(rng, n) must give a pair: a graph of shape {sampler.shape}, and its latents")
        given, z = (np.array(part) if sampler.batch else np.array(part[0]) for part in zip(*draws, strict=True))
        is_symmetric = all((given == given.swapaxes(-1, -1 - k)).all() for k in range(1, self.order))
        if not (is_symmetric and np.isin(given, (0, 1)).all()):
            raise ValueError("draw(rng, n) must give a symmetric array of 0s and 1s")
        (block,) = sampler.layout.blocks
        entries: tuple[Any, ...] = (..., *block.index)
        return sampler.layout.assemble([given[entries]], leading=sampler.batch), z

    def draw_sparse(self, sampler: Sampler) -> tuple[Any, Latents]:
        raise ValueError(f"sparse=True needs edges that are independent given the latents, unlike those of {self}")
