"""A model: a latent value at each vertex, and entries that are independent given those values."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import product
from math import comb, prod
from typing import Any

import numpy as np

from ..core.inputs import Array, Rng, integer
from ..families.terms import is_weight
from .arithmetic import Arithmetic, surely
from .edges import adjacency, independent_edges
from .latents import Discrete, Latent, Moments, as_latent
from .laws import Law
from .layout import Block, Sorts
from .numeric import ROUNDING
from .sampling import Latents, Sampler, looked_up
from .two_point import TELLING_MOMENTS, moments_at, two_point

__all__ = ["VERTEX", "Centered", "MissingMoment", "Model", "Powers", "Sorts", "uncentered"]

VERTEX = "vertex"  # the one sort of a model that names none

Powers = tuple[int, ...]  # of an entry, in each channel


class Model:
    """A law for the data: a latent value at each vertex, and entries that are independent given those values.

    The entries are those at distinct indices. Parameters may be sympy expressions, in which a symbol named n stands
    for the number of vertices, and n_row, say, for the number of the sort "row".

    Parameters
    ----------
    latent : dict, law, tuple of those, or {sort: one of those}
        The law of a vertex's latent value: {value: chance}; a `Law`, its name or its `Moments`; or a tuple, for
        independent coordinates.
    moment : callable, or {tuple of sorts: callable}
        moment(k, *latents) is E[Y^k] given the latents of the entry's indices. Unless the latents take finitely many
        values, it must be a polynomial in them. With several sorts, a dict lists the kinds of entries that exist, and
        a single function describes entries with one index of each sort.
    order : int, default 2
        The number of an entry's indices.
    draw : callable, or {tuple of sorts: callable}, optional
        draw(rng, *latents) gives entries at random, for arrays of latents. Only `sample` uses it, and does not need
        it for entries that take two values. With several channels it gives an array for each.
    channels : int, default 1
        The number of data sets on the same vertices, which `Family.on` tells apart. With several, k is a tuple with
        a power for each.

    Attributes
    ----------
    latents : dict
        The law of the latent value for each sort.
    order, channels : int
        As given.

    Examples
    --------
    >>> graph = Model({2: 0.2, -0.5: 0.8}, lambda k, x, y: 0.25 + x * y / 8)  # entries 0 or 1: every moment is the mean
    >>> graph.sorts, graph.order
    (('vertex',), 2)
    """

    latents: Mapping[str, Latent]
    order: int
    channels: int = 1
    name: str
    is_polynomial = False  # whether to expand in powers of the latents even if they take finitely many values
    _draws: Mapping[Sorts, Callable[..., Any]] = {}

    def __init__(
        self,
        latent: Any,
        moment: Callable[..., Any] | Mapping[tuple[Hashable, ...], Callable[..., Any]],
        order: int = 2,
        *,
        draw: Callable[..., Any] | Mapping[tuple[Hashable, ...], Callable[..., Any]] | None = None,
        channels: int = 1,
    ) -> None:
        by_sort = latent if _names_sorts(latent) else {VERTEX: latent}
        self.latents = {str(sort): as_latent(law) for sort, law in by_sort.items()}
        self.order, self.channels = integer("order", order, minimum=2), integer("channels", channels)
        self.name = f"Model({self.latents.get(VERTEX, self.latents)}, ...)"
        self._moments = self._by_kind(moment, "moment")
        self._draws = {} if draw is None else self._by_kind(draw, "draw")

    @property
    def sorts(self) -> Sorts:
        """The names of the sorts of vertices."""
        return tuple(self.latents)

    @property
    def kinds(self) -> Sequence[Sorts]:
        """The sorts of the indices of each kind of entry that exists. Any other entry is 0."""
        return list(self._moments)

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        """The mean of a product of powers of an entry's channels, given the latents of its indices."""
        k = powers if self.channels > 1 else powers[0]
        try:
            moment = self._moments[kind](k, *latents)
        except LookupError as error:
            raise MissingMoment(f"this needs moment {k} of an entry, but moment() fails there: {error!r}") from error
        if moment is None:
            raise MissingMoment(f"this needs moment {k} of an entry, for which moment() returns None")
        if surely(abs(moment) == float("inf")):
            raise ValueError(f"this needs moment {k} of an entry, which is infinite")
        return arithmetic.value(f"moment {k} of an entry", moment)

    def check(self, arithmetic: Arithmetic) -> None:
        """Refuse parameters for which the model does not exist."""

    def centered(self, c: Any, scale: Any = 1) -> "Model":
        """The model of (Y - c) / scale.

        Parameters
        ----------
        c : number or sympy.Expr
            What is subtracted from every entry that exists.
        scale : number or sympy.Expr, default 1
            What the difference is divided by.

        Returns
        -------
        Model
            With the same latents.

        Examples
        --------
        >>> from estimators import ErdosRenyi
        >>> ErdosRenyi(0.5).centered(0.5, scale=0.5)  # entries +1 or -1
        ErdosRenyi(0.5).centered(0.5, scale=0.5)
        """
        return Centered(self, c, scale)

    def sample(
        self, n: Any, rng: Rng = 0, size: int | None = None, *, sparse: bool = False, ordered: bool = False
    ) -> tuple[Any, Any]:
        """Draw the data and the latents. Every parameter must be a number, or an expression in the sizes alone.

        Parameters
        ----------
        n : int, list or {sort: size}
            The number of vertices of each sort.
        rng : int or Generator, default 0
            The source of randomness.
        size : int, optional
            Add a leading axis of this many independent draws.
        sparse : bool, default False
            Give a SciPy sparse array, in time and memory linear in its edges; for several channels, a tuple of them.
            The model must be of order 2, with entries 0 or 1. The law is the same, but a seed gives another graph.
        ordered : bool, default False
            Draw Y[i, j] and Y[j, i] independently, as ordered families assume. It does not change a table.

        Returns
        -------
        Y : array
            If every entry has one index of each sort, a table with an axis for each sort. Otherwise every axis runs
            over all the vertices, sort after sort, and Y is 0 at repeated indices and where the model has no entry.
            Several channels lie along a leading axis, after that of `size`.
        z : array, or {sort: array} if there are several sorts
            The latent of each vertex. The coordinates of a tuple lie along a last axis.

        Examples
        --------
        >>> from estimators import PlantedSubgraph, Wishart
        >>> Y, z = PlantedSubgraph(0.1, 0.5).sample(100, rng=0)
        >>> Y.shape, bool(Y[z == 1][:, z == 1].sum() == z.sum() * (z.sum() - 1))  # a clique
        ((100, 100), True)
        >>> Y, z = Wishart(2).sample({"row": 30, "column": 20}, size=5)
        >>> Y.shape, z["column"].shape
        ((5, 30, 20), (5, 20))
        """
        sampler = Sampler(self.sorts, self.kinds, n, rng=rng, size=size, ordered=ordered)
        self.check(sampler.numbers)
        if not sparse:
            sampler.afford_dense(self.channels)
            Y, z = self.draw_dense(sampler)
        elif self.order != 2:
            raise ValueError(f"sparse=True gives a matrix, but {self} is of order {self.order}: leave it out")
        elif size is not None:
            raise ValueError("sparse=True gives one graph: leave out size, and pass one Generator as rng to each call")
        else:
            sampler.afford_vertices()
            Y, z = self.draw_sparse(sampler)
        latents = {sort: vertices.as_array() for sort, vertices in z.items()}
        return Y, latents if len(latents) > 1 else latents[self.sorts[0]]

    def draw_latents(self, sampler: Sampler) -> Latents:
        """The latents of every sort."""
        return {
            sort: sampler.draw_law(law, (*sampler.batch, sampler.sizes[sort]), f"the latent of a {sort}")
            for sort, law in self.latents.items()
        }

    def draw_dense(self, sampler: Sampler) -> tuple[Array, Latents]:
        """The data as an array, and the latents."""
        z = self.draw_latents(sampler)
        drawn = (self.draw_entries(sampler, block, z) for block in sampler.layout.blocks)
        channels = (self.channels,) if self.channels > 1 else ()
        return sampler.layout.assemble(drawn, leading=sampler.batch + channels), z

    def draw_entries(self, sampler: Sampler, block: Block, z: Latents) -> Array:
        """A block's entries given the latents, with leading axes for the batch and for several channels."""
        if block.kind in self._draws:
            return sampler.draw_with(self._draws[block.kind], block, z, self.channels)
        if self.channels > 1:
            raise ValueError("a sample of several channels needs Model(..., draw=), which gives an array for each")
        if all(z[sort].support for sort in block.kind):
            tables = two_point(self._tabulated_moments(sampler, block.kind, z))
            low, high, chance = (looked_up(table, block, z) for table in tables)
        else:
            low, high, chance = two_point(moments_at(self._moments[block.kind], sampler, block, z))
        return np.where(sampler.rng.random(chance.shape) < chance, high, low)

    def draw_sparse(self, sampler: Sampler) -> tuple[Any, Latents]:
        """The data as a sparse array, and the latents."""
        z = self.draw_latents(sampler)
        if not all(vertices.support for vertices in z.values()):
            raise ValueError(f"sparse=True needs latents that take finitely many values, unlike those of {self}")
        chances = {kind: self.edge_chances(sampler, kind, z) for kind in self.kinds}
        return adjacency(sampler, independent_edges(sampler, chances, z)), z

    def edge_chances(self, sampler: Sampler, kind: Sorts, z: Latents) -> Array:
        """The chance of an edge, for all values of its ends' latents."""
        if self.channels > 1:
            raise ValueError(f"sparse=True takes one channel, or CorrelatedGraphs, but {self} has {self.channels}")
        mean, *higher = moments = self._tabulated_moments(sampler, kind, z)
        if any((abs(moment - mean) > ROUNDING * abs(mean)).any() for moment in higher):
            raise ValueError(f"sparse=True needs entries that are 0 or 1, unlike those of {self}")
        two_point(moments)  # which refuses a chance outside [0, 1]
        return mean.astype(float).clip(0, 1)

    def _tabulated_moments(self, sampler: Sampler, kind: Sorts, z: Latents) -> list[Array]:
        tables = []
        for k in TELLING_MOMENTS:
            moment = partial(self.entry_moment, (k,), kind, arithmetic=sampler.numbers)
            try:
                tables.append(sampler.tabulate(moment, kind, z))
            except MissingMoment as error:
                raise ValueError(f"without draw=, a sample needs the first four moments: {error}") from error
        return tables

    def _by_kind(self, given: Any, name: str) -> dict[Sorts, Callable[..., Any]]:
        if not isinstance(given, Mapping):
            if len(self.sorts) not in (1, self.order):
                raise ValueError(
                    f"with {len(self.sorts)} sorts and order {self.order}, {name} must be a dict that says which "
                    f"entries exist, as in {{{self.sorts[:1] * self.order}: function}}"
                )
            given = {self.sorts * self.order if len(self.sorts) == 1 else self.sorts: given}
        functions: dict[Sorts, Callable[..., Any]] = {}
        for key, function in given.items():
            kind = tuple(map(str, key)) if isinstance(key, tuple) else ()
            if len(kind) != self.order or not set(kind) <= set(self.sorts):
                raise ValueError(f"a key of {name} must hold {self.order} of the sorts {self.sorts}, not {key!r}")
            if not callable(function):
                raise ValueError(f"{name} must be a function, not {function!r}")
            if any(sorted(kind) == sorted(other) for other in functions):
                raise ValueError(f"{name} describes the entries between the sorts {kind} twice")
            functions[kind] = function
        return functions

    def __repr__(self) -> str:
        return self.name


class MissingMoment(ValueError):
    """A moment that the user has not given. It may well be finite."""


class Centered(Model):
    """The model of (Y - c) / scale."""

    def __init__(self, base: Model, c: Any, scale: Any) -> None:
        self.base, self.c, self.scale = base, c, scale
        self.latents, self.order, self.channels = base.latents, base.order, base.channels
        self.is_polynomial = base.is_polynomial
        self.name = f"{base}.centered({c}{'' if scale == 1 else f', scale={scale}'})"
        self.shift(Arithmetic())

    @property
    def kinds(self) -> Sequence[Sorts]:
        return self.base.kinds

    def shift(self, arithmetic: Arithmetic) -> tuple[Any, Any]:
        """The values of c and of the scale."""
        scale = arithmetic.value("scale", self.scale)
        if scale == 0:
            raise ValueError("the scale of a centered model cannot be 0")
        return arithmetic.value("c", self.c), scale

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        c, scale = self.shift(arithmetic)
        total = 0
        for kept in product(*(range(k + 1) for k in powers)):  # the binomial theorem, in each channel
            factor = prod(map(comb, powers, kept)) * (-c) ** (sum(powers) - sum(kept))
            if factor != 0:
                total += factor * (self.base.entry_moment(kept, kind, latents, arithmetic) if any(kept) else 1)
        return total / scale ** sum(powers)

    def check(self, arithmetic: Arithmetic) -> None:
        self.base.check(arithmetic)
        self.shift(arithmetic)

    def draw_dense(self, sampler: Sampler) -> tuple[Array, Latents]:
        c, scale = map(float, self.shift(sampler.numbers))
        Y, z = self.base.draw_dense(sampler)
        Y -= sampler.layout.assemble((np.full(block.shape, c) for block in sampler.layout.blocks), leading=())
        Y /= scale
        return Y, z

    def draw_sparse(self, sampler: Sampler) -> tuple[Any, Latents]:
        raise ValueError(
            f"{self} is not sparse. Draw A, z = {uncentered(self)}.sample(n, sparse=True); off the diagonal, "
            "(A - c) / scale is then estimators.SparsePlusRankOne(A / scale, numpy.ones(n), -c / scale)"
        )


def uncentered(model: Model) -> Model:
    """The model before any shift or rescaling."""
    return uncentered(model.base) if isinstance(model, Centered) else model


def _names_sorts(latent: Any) -> bool:
    """Whether a dict gives a law for each sort, and not a chance for each value."""
    laws = Mapping | Law | Discrete | str | tuple | list
    return isinstance(latent, Mapping) and any(isinstance(law, laws) or _has_moments(law) for law in latent.values())


def _has_moments(law: Any) -> bool:
    return isinstance(law, Moments) or (callable(law) and not is_weight(law))
