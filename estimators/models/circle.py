"""The random geometric graph on a circle."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ..core.inputs import Array, rational
from ..families.template import Template
from .arcs import ranges, volume
from .arithmetic import Arithmetic, probability, surely
from .edges import adjacency, afford_edges
from .graphs import Edges, GraphByDensity, Piece, unlabeled
from .latents import NO_LATENT
from .model import VERTEX
from .parameters import called
from .sampling import Latents, Sampler, Vertices


class Circle(GraphByDensity):
    """Points uniform on a circle of length 1, joined when at most p / 2 apart, so that an edge has the chance p.

    A sample's latents are the points, in [0, 1). For a symbolic p, a moment is a `Piecewise` of polynomials in p that
    holds on all of 0 <= p <= 1, or on the range `between` if that is given. Its pieces can meet only at p = 2 a / b,
    with b at most the number of vertices in a product of templates. With one piece it is a plain polynomial.

    Parameters
    ----------
    p : number or sympy.Expr
        The chance of an edge.
    between : pair of numbers, default (0, 1)
        The least and the greatest value of a symbolic p. Results need not hold outside them.

    Examples
    --------
    >>> Y, points = Circle(0.25).sample(100, rng=0)
    >>> Y.shape, points.shape
    ((100, 100), (100,))
    """

    def __init__(self, p: Any, between: tuple[Any, Any] = (0, 1)) -> None:
        self.p, self.order, self.latents = p, 2, {VERTEX: NO_LATENT}
        self.name = called(self, p, between=between)
        ends = [rational("an end of between", end) for end in between] if isinstance(between, tuple | list) else []
        if len(ends) != 2 or not 0 <= ends[0] < ends[1] <= 1:
            raise ValueError(f"between must be two increasing numbers from 0 to 1, as in (0, 0.5), not {between!r}")
        self.least, self.greatest = ends
        self.check(Arithmetic())

    def check(self, arithmetic: Arithmetic) -> None:
        p = probability("p", self.p, arithmetic)
        if surely(p < self.least) or surely(p > self.greatest):
            raise ValueError(f"p is stated to lie between {self.least} and {self.greatest}, but equals {p}")

    def density(self, edges: Edges, arithmetic: Arithmetic) -> Any:
        first, *others = self.pieces(edges, arithmetic)
        if others:
            raise ValueError(f"the density of {edges} is no single polynomial in {self.p}: narrow it with between=")
        return first.value

    def pieces(self, edges: Edges, arithmetic: Arithmetic) -> list[Piece]:
        p, blocks = arithmetic.value("p", self.p), _blocks(edges)
        pieces = []
        for low, high in ranges(max(block.vertices for block in blocks)):
            if 2 * high <= self.least or surely(p > 2 * high):
                continue
            density = prod(volume(block.edges, p / 2, within=(low, high)) for block in blocks)
            pieces.append(Piece(density, parameter=p, start=2 * low))
            if 2 * high >= self.greatest or surely(p <= 2 * high):
                break
        return pieces

    def draw_graphs(self, sampler: Sampler) -> tuple[Array, Array]:
        points = sampler.rng.random((*sampler.batch, sampler.sizes[VERTEX]))
        gaps = abs(points[..., :, None] - points[..., None, :])
        is_edge = np.minimum(gaps, 1 - gaps) <= self._radius(sampler)
        is_edge &= ~np.eye(sampler.sizes[VERTEX], dtype=bool)
        return is_edge.astype(float), points

    def draw_sparse(self, sampler: Sampler) -> tuple[Any, Latents]:
        self.check_undirected(sampler)
        n, radius = sampler.sizes[VERTEX], self._radius(sampler)
        afford_edges(radius * n * (n - 1))
        points = sampler.rng.random(n)
        order = np.argsort(points)
        # Each point is joined to the run of points that follow it within the radius, which may pass 1.
        around = points[order]
        ends = np.searchsorted(np.concatenate([around, around + 1]), around + radius, side="right")
        lengths = ends - np.arange(n) - 1
        first = np.repeat(np.arange(n), lengths)
        steps = np.arange(len(first)) - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1
        return adjacency(sampler, order[np.stack([first, (first + steps) % n])]), {VERTEX: Vertices(points)}

    def _radius(self, sampler: Sampler) -> float:
        return float(sampler.numbers.value("p", self.p)) / 2


@lru_cache(maxsize=2**14)
def _blocks(edges: Edges) -> list[Template]:
    """The 2-connected blocks of a graph. They are independent, since each can be rotated about a cut vertex."""
    import networkx  # which is slow to load

    return [unlabeled(block) for block in networkx.biconnected_component_edges(networkx.Graph(edges))]
