"""A model: a latent value at each vertex, and entries that are independent given those values."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from math import comb, prod
from typing import Any

from ..core.inputs import integer
from ..families.terms import is_weight
from .arithmetic import Arithmetic, surely
from .latents import Discrete, Latent, Moments, as_latent
from .laws import Law

VERTEX = "vertex"  # the one sort of a model that names none

Powers = tuple[int, ...]  # of an entry, in each channel
Sorts = tuple[str, ...]  # of an entry's indices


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
        it for entries that take two values.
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


def uncentered(model: Model) -> Model:
    """The model before any shift or rescaling."""
    return uncentered(model.base) if isinstance(model, Centered) else model


def _names_sorts(latent: Any) -> bool:
    """Whether a dict gives a law for each sort, and not a chance for each value."""
    laws = Mapping | Law | Discrete | str | tuple | list
    return isinstance(latent, Mapping) and any(isinstance(law, laws) or _has_moments(law) for law in latent.values())


def _has_moments(law: Any) -> bool:
    return isinstance(law, Moments) or (callable(law) and not is_weight(law))
