"""The graphs on which a program runs: the data, and balls side by side. Each has nodes of several sorts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from . import kernels
from .patterns import CHOSEN, ENTRIES, VERTICES, WHOLE, Sort

INDEX = np.uint32
_NO_CEILING = np.iinfo(np.int64).max


class Link(NamedTuple):
    """Edges from one sort of nodes to another, each with its place among the stored entries."""

    tails: Array
    heads: Array
    entries: Array

    def reversed(self) -> "Link":
        return Link(self.heads, self.tails, self.entries ^ 1)


class Rows(NamedTuple):
    """A link in compressed rows."""

    starts: Array
    heads: Array
    entries: Array


class Crowded(Exception):
    """The balls have too many edges to be held at once."""

    def __init__(self, edges: int) -> None:
        self.edges = edges


class Level(ABC):
    def __init__(self) -> None:
        self._rankings: dict[frozenset[tuple[Sort, Sort]], Ranking] = {}
        self._rows: dict[tuple[Sort, Sort], Rows] = {}

    @abstractmethod
    def runs(self, sort: Sort) -> Array:
        """Where the nodes of each ball start, and where the last ends."""

    @abstractmethod
    def link(self, tails: Sort, heads: Sort) -> Link: ...

    def size(self, sort: Sort) -> int:
        return int(self.runs(sort)[-1])

    def ball_of(self, sort: Sort) -> Array:
        runs = self.runs(sort)
        return np.repeat(np.arange(len(runs) - 1, dtype=INDEX), np.diff(runs))

    def rows(self, tails: Sort, heads: Sort) -> Rows:
        if (tails, heads) not in self._rows:
            self._rows[tails, heads] = Rows(*kernels.by_tail(*self.link(tails, heads), self.size(tails)))
        return self._rows[tails, heads]

    def ranking(self, links: frozenset[tuple[Sort, Sort]]) -> "Ranking":
        if links not in self._rankings:
            self._rankings[links] = Ranking(self, links)
        return self._rankings[links]


class Top(Level):
    """The data, as one ball. `chosen` has a row for each root, with its vertex in each entry that was asked for."""

    def __init__(self, rows: Rows) -> None:
        super().__init__()
        self.n = len(rows.starts) - 1
        self.chosen = np.zeros((0, 0), dtype=INDEX)
        self.stored = self._rows[VERTICES, VERTICES] = rows
        self._link: Link | None = None

    def runs(self, sort: Sort) -> Array:
        sizes = {VERTICES: self.n, ENTRIES: len(self.stored.heads), WHOLE: 1, CHOSEN: self.chosen.shape[1]}
        return np.array([0, sizes[sort]], dtype=INDEX)

    def link(self, tails: Sort, heads: Sort) -> Link:
        if self._link is None:
            rows = np.repeat(np.arange(self.n, dtype=INDEX), np.diff(self.stored.starts))
            self._link = Link(rows, self.stored.heads, self.stored.entries)
        return self._link


class Ranking:
    """A level's nodes in the order of their degrees in some of its links. No two have the same key."""

    def __init__(self, level: Level, links: frozenset[tuple[Sort, Sort]]) -> None:
        self.rows = {link: level.rows(*link) for link in links}
        self._upward: dict[tuple[Sort, Sort], Rows] = {}
        self.keys: dict[Sort, Array] = {}
        first = 0
        for sort in sorted({tails for tails, _ in links}):
            degrees = sum(np.diff(rows.starts) for (tails, _), rows in self.rows.items() if tails == sort)
            self.keys[sort] = (np.asarray(degrees, dtype=np.int64) << 34) + np.arange(first, first + level.size(sort))
            first += level.size(sort)

    def upward(self, tails: Sort, heads: Sort) -> Rows:
        """The edges toward higher nodes. Even a hub has few."""
        if (tails, heads) not in self._upward:
            found = kernels.upward(*self.rows[tails, heads], self.keys[tails], self.keys[heads])
            self._upward[tails, heads] = Rows(*found)
        return self._upward[tails, heads]


class Balls(Level):
    """The balls around some nodes of the level above. A node here is a copy of its origin there.

    It raises `Crowded` before it makes a link that could have more than `room` edges.
    """

    def __init__(self, ranking: Ranking, centers: dict[Sort, Array], is_capped: bool, room: float) -> None:
        super().__init__()
        self.above, self.room, self.edges_read = ranking, room, 0
        sort, nodes = next(iter(centers.items()))
        self.ceilings = ranking.keys[sort.origin][nodes] if is_capped else np.full(len(nodes), _NO_CEILING)
        self._origins = dict(centers)
        self._runs = dict.fromkeys(centers, np.arange(len(nodes) + 1, dtype=INDEX))
        self._links: dict[tuple[Sort, Sort], Link] = {}

    def runs(self, sort: Sort) -> Array:
        self.origins(sort)
        return self._runs[sort]

    def origins(self, sort: Sort) -> Array:
        if sort not in self._origins:
            inner = sort.inner
            rows, keys = self.above.rows[inner.origin, sort.origin], self.above.keys[sort.origin]
            most = self._reserve(rows, inner)
            runs, origins, *link = kernels.grow(*rows, keys, self.ceilings, self.runs(inner), self.origins(inner), most)
            self._runs[sort], self._origins[sort], self._links[inner, sort] = runs, origins, Link(*link)
        return self._origins[sort]

    def link(self, tails: Sort, heads: Sort) -> Link:
        self.origins(tails), self.origins(heads)
        if (tails, heads) not in self._links:
            if (heads, tails) in self._links:
                self._links[tails, heads] = self._links[heads, tails].reversed()
            else:  # each edge is found from its lower end
                up = self._upward(tails, heads)
                down = (up if tails == heads else self._upward(heads, tails)).reversed()
                self._links[tails, heads] = Link(*map(np.concatenate, zip(up, down, strict=True)))
        return self._links[tails, heads]

    def build(self, sorts: Sequence[Sort], links: Sequence[tuple[Sort, Sort]]) -> int:
        """Make these now, so that `Crowded` comes before any arithmetic. Return the size of the largest."""
        return max([*map(self.size, sorts), *(len(self.link(*link).tails) for link in links)])

    def _upward(self, tails: Sort, heads: Sort) -> Link:
        rows, size = self.above.upward(tails.origin, heads.origin), len(self.above.keys[heads.origin])
        ends = self.runs(tails), self.origins(tails), self.runs(heads), self.origins(heads)
        return Link(*kernels.join(*rows, size, *ends, self._reserve(rows, tails, is_sifted=True)))

    def _reserve(self, rows: Rows, tails: Sort, is_sifted: bool = False) -> int:
        """The number of edges to be read at these nodes. Of those that are sifted, most are usually dropped."""
        edges = kernels.volume(rows.starts, self.origins(tails))
        if (held := edges // 4 if is_sifted else edges) > self.room:
            raise Crowded(held)
        self.edges_read += edges
        return edges
