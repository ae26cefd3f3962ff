"""Each model as its definition states it: the outcomes of the latents, and of the entries given those."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from math import prod
from typing import Any

import numpy as np
import sympy
from sympy.logic.boolalg import BooleanAtom

from estimators.core.inputs import integer
from estimators.families.terms import is_weight
from estimators.models.graphs import BlockModel, CorrelatedGraphs, ErdosRenyi, PlantedSubgraph
from estimators.models.latents import Discrete, Moments
from estimators.models.laws import Gaussian
from estimators.models.model import Centered, Model, uncentered
from estimators.models.noise import Noise
from estimators.models.signals import Additive, SpikedSigns, VarianceProfile, Wishart
from estimators.models.written import Originals

from ..written import WithExactRoots
from .copies import Edge, Entry, vertex_sorts
from .expansions import Expansion, Value, averaged, exact, simplest, terms_of, to_sympy

Latents = Sequence[Any]  # of each vertex: a sympy expression, a label, or a tuple of those
Support = list[tuple[Any, Value]]  # values with their chances

_NOISE = "W"  # the unknown that stands for one draw of an additive noise


class Definition:
    """A model on the vertices 0, 1, ..., in which the sorts lie in consecutive runs.

    With `x`, the latents are fixed. Edges with the same `key` take one and the same draw of an additive noise.
    """

    def __init__(
        self, model: Model, n: Any, x: Sequence[Any] | None = None, key: Callable[[Edge], Hashable] = tuple
    ) -> None:
        self.model, self.key = model, key
        self.sizes = _sizes(model, n if x is None or n is not None else len(x))
        self.sorts = vertex_sorts(self.sizes)
        self.originals = Originals(WithExactRoots)
        self.law_moment = cache(self._law_moment)
        self._given_latents = cache(partial(self._moment, model))
        self._continuous: dict[sympy.Dummy, Any] = {}  # the law of each latent that is left as an unknown
        if x is None:
            self._supports = [self._support(model.latents[sort]) for sort in self.sorts]
        else:
            self._supports = [[(self._latent(value), 1)] for value in x]

    @property
    def outcome_count(self) -> int:
        return prod(map(len, self._supports))

    def outcomes(self) -> Iterator[tuple[Latents, Value]]:
        """Every outcome of the latents, and its chance."""
        for choice in product(*self._supports):
            yield [value for value, _ in choice], prod(chance for _, chance in choice)

    def over_continuous_latents(self, value: Value) -> Value:
        """The mean over those latents that take too many values to list."""
        for unknown, law in self._continuous.items():
            value = averaged(value, unknown, partial(self.law_moment, law))
        return value

    def has(self, edge: Edge) -> bool:
        """Whether the model has an entry between vertices of these sorts."""
        return len(self.sizes) == 1 or self._kind(edge) is not None

    def moment(self, entries: tuple[Entry, ...], z: Latents) -> Value:
        """The mean, given the latents, of a product of entries that come from one draw."""
        noise = getattr(uncentered(self.model), "noise", None)
        if isinstance(noise, Noise):  # which may look at the whole spike
            noise = noise.law_at(entries[0].edge, [float(x) if is_weight(x) and x.is_number else 0.0 for x in z])
        latents = tuple((v, z[v]) for entry in entries for v in entry.edge)
        return self._given_latents(entries, latents, noise)

    def _moment(self, model: Model, entries: Sequence[Any], latents: tuple[tuple[int, Any], ...], noise: Any) -> Value:
        if not entries:
            return 1
        if isinstance(model, Centered):
            c, scale = self.number(model.c), self.number(model.scale)
            shifted = prod((Expansion.unknown(entry) - c) / scale for entry in entries)
            total = 0
            for monomial, coefficient in terms_of(shifted).items():
                kept = [unknown for unknown in monomial if isinstance(unknown, Entry)]
                constant = Expansion({tuple(u for u in monomial if not isinstance(u, Entry)): coefficient})
                total += constant * self._moment(model.base, kept, latents, noise)
            return simplest(total)
        z = dict(latents)
        if isinstance(model, Additive):
            values = (self._additive_entry(model, entry.edge, z) for entry in entries)
            return averaged(prod(values), _NOISE, partial(self.law_moment, noise))
        edge, channels = entries[0].edge, [entry.channel for entry in entries]
        if type(model) is Model:
            return self._stated_moment(model, edge, channels, z)
        outcomes = self._entry_outcomes(model, [z[v] for v in edge])
        return sum(chance * prod(values[channel] for channel in channels) for values, chance in outcomes)

    def _additive_entry(self, model: Additive, edge: Edge, z: Mapping[int, Any]) -> Value:
        """The signal, plus the noise as an unknown."""
        signal = 0
        for spike, lam in enumerate(map(self.number, model.lams)):
            strength = sympy.sqrt(lam / self.sizes["column"]) if isinstance(model, Wishart) else lam
            coordinates = [z[v][spike] if model.has_several else z[v] for v in edge]
            signal += exact(strength) * prod(map(exact, coordinates))
        noise = Expansion.unknown(_NOISE)
        if isinstance(model, VarianceProfile):
            variance = model.variances[tuple(model.sorts.index(self.sorts[v]) for v in edge)]
            noise *= sympy.sqrt(self.number(variance))
        return noise + signal

    def _entry_outcomes(self, model: Model, latents: Latents) -> Support:
        """The values of an entry in each channel, with their chances."""
        if isinstance(model, SpikedSigns):
            mean = self.number(model.lam) * prod(latents)
            if (abs(mean) - 1).is_positive:
                raise ValueError("under the binary model an entry is a sign, so its mean cannot exceed 1")
            return [((y,), exact((1 + y * mean) / 2)) for y in (-1, 1)]
        if isinstance(model, CorrelatedGraphs):
            p, r = exact(self.number(model.p)), exact(self.number(model.r))
            # With weight r the second graph repeats the first, and otherwise it is drawn afresh.
            repeated = [((a, a), r * chance) for (a,), chance in _coin(p)]
            return repeated + [(a + b, (1 - r) * s * t) for a, s in _coin(p) for b, t in _coin(p)]
        if isinstance(model, BlockModel):
            return _coin(exact(self.number(model.B[tuple(map(int, latents))])))
        if isinstance(model, PlantedSubgraph):
            return _coin(exact(self.number(model.q if all(latents) else model.p)))
        if isinstance(model, ErdosRenyi):
            return _coin(exact(self.number(model.p)))
        raise ValueError(f"the outcomes of {model} cannot be listed")

    def _stated_moment(self, model: Model, edge: Edge, channels: list[int], z: Mapping[int, Any]) -> Value:
        """A model of the user's is defined by its function, which takes the latents in the order of its sorts."""
        kind = self._kind(edge)
        assert kind is not None
        waiting, latents = list(edge), []
        for sort in kind:
            v = next(v for v in waiting if self.sorts[v] == sort)
            waiting.remove(v)
            latents.append(self.originals.written(z[v]))
        powers = tuple(channels.count(channel) for channel in range(model.channels))
        return exact(self.number(model._moments[kind](powers if model.channels > 1 else powers[0], *latents)))

    def _kind(self, edge: Edge) -> tuple[str, ...] | None:
        return next((kind for kind in self.model.kinds if sorted(kind) == sorted(self.sorts[v] for v in edge)), None)

    def number(self, parameter: Any) -> sympy.Expr:
        """A parameter made exact, with the sizes in place of their names."""
        if isinstance(parameter, np.bool_ | BooleanAtom):
            return sympy.Integer(1 if parameter else 0)
        if not isinstance(parameter, sympy.Expr):
            return to_sympy(parameter)
        if parameter.is_Rational:
            return parameter
        sizes = {f"n_{sort}": size for sort, size in self.sizes.items()}
        if len(set(self.sizes.values())) == 1:
            sizes["n"] = next(iter(self.sizes.values()))
        named = {symbol: sizes[str(symbol)] for symbol in parameter.free_symbols if str(symbol) in sizes}
        decimals = {decimal: to_sympy(decimal) for decimal in parameter.atoms(sympy.Float)}
        return parameter.xreplace(decimals).subs(named)

    def _latent(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self._latent, value))
        if not is_weight(value):
            return value
        self.originals.remember(value, self.number(value))
        return self.number(value)

    def _support(self, law: Any) -> Support:
        if isinstance(law, tuple):
            choices = product(*map(self._support, law))
            return [(tuple(x for x, _ in choice), prod(p for _, p in choice)) for choice in choices]
        if isinstance(law, Discrete):
            return [(self._latent(x), exact(self.number(p))) for x, p in zip(law.values, law.given, strict=True)]
        if hasattr(law, "atoms"):
            scale = sympy.sqrt(self.number(law.scale_squared))
            return [(scale * self.number(atom), p) for atom, p in zip(law.atoms, law.probabilities, strict=True)]
        unknown = sympy.Dummy(real=True)
        self._continuous[unknown] = law
        return [(unknown, 1)]

    def _law_moment(self, law: Any, k: int) -> Value:
        if isinstance(law, Discrete) or hasattr(law, "atoms"):
            return sum(chance * exact(value**k) for value, chance in self._support(law))
        if isinstance(law, Gaussian):
            return 0 if k % 2 else prod(range(1, k, 2))
        if not isinstance(law, Moments):
            raise ValueError(f"{law} does not have finite support, so its outcomes cannot be listed")
        if callable(law.given):
            return exact(self.number(law.given(k)))
        table = {1: 0, 2: 1, **law.given}
        if k not in table:
            raise ValueError(f"this needs moment {k}, which {law} lacks")
        return exact(self.number(table[k]))


def _coin(p: Value) -> Support:
    return [((1,), p), ((0,), 1 - p)]


def _sizes(model: Model, n: Any) -> dict[str, int]:
    if isinstance(n, Mapping):
        n = [{str(sort): size for sort, size in n.items()}.get(sort) for sort in model.sorts]
    sizes = n if isinstance(n, list | tuple) else [n] * len(model.sorts)
    return {sort: integer("n", size, minimum=0) for sort, size in zip(model.sorts, sizes, strict=True)}
