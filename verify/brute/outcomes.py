"""Exact expectations, by multiplying a statistic out, and summing over every outcome of the latents and of each draw.

Nothing here assumes that the noise is centered, normalized or independent, so it also shows what goes wrong without.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import permutations, product
from math import perm, prod
from typing import Any

import numpy as np
import sympy

from estimators.core.inputs import Array, rational
from estimators.core.limits import afford_steps
from estimators.families import Family
from estimators.families.terms import is_weight
from estimators.families.walks import Walks
from estimators.models.laws import Law
from estimators.models.model import Model
from estimators.models.noise import Noise
from estimators.models.signals import Spiked, SpikedSigns

from .copies import Edge, Entry, Placed, is_colorful, placed_copies
from .definitions import Definition, Latents
from .expansions import Expansion, Monomial, Value, exact, terms_of, to_sympy

Statistic = Callable[[Mapping[tuple[int, ...], Any], Sequence[Any]], Any]

_MICROSECONDS_A_STEP = 3  # an exact operation
_STEPS_TO_LIST_A_COPY = 10
_MOST_VERTICES = 99  # far past any limit; it keeps a cost cheap to state


@dataclass(frozen=True, init=False)
class RawLaw(Law):
    """A finite law exactly as given, with whatever mean and variance that makes: for controls, or a 0/1 prior."""

    atoms: tuple[Fraction, ...]
    probabilities: tuple[Fraction, ...]
    scale_squared: Fraction  # the values are the atoms times its square root

    def __init__(self, values: Iterable[Any], probabilities: Iterable[Any] | None = None, scale_squared: Any = 1):
        atoms = tuple(rational("a value", value) for value in values)
        masses = [Fraction(1, len(atoms)) for _ in atoms] if probabilities is None else probabilities
        masses = tuple(rational("a probability", p) for p in masses)
        if len(masses) != len(atoms) or sum(masses) != 1 or min(masses) < 0 or scale_squared < 0:
            raise ValueError("a law needs a non-negative probability for each value, summing to 1, and a real scale")
        object.__setattr__(self, "atoms", atoms)
        object.__setattr__(self, "probabilities", masses)
        object.__setattr__(self, "scale_squared", rational("scale_squared", scale_squared))

    def _sample(self, shape: Any, rng: np.random.Generator) -> Array:
        values = np.array(self.atoms, dtype=float) * float(self.scale_squared) ** 0.5
        return rng.choice(values, shape, p=np.array(self.probabilities, dtype=float))


@dataclass(frozen=True)
class Dependent:
    """Entries with the same `key(entry)` take one and the same draw from `law`; by default all of them do."""

    law: Law
    key: Callable[[Edge], Hashable] = lambda entry: 0


def expectation(
    statistic: Statistic, entries: Iterable[tuple[int, ...]], *, steps: int = 10, **setting: Any
) -> sympy.Expr:
    """E[statistic(Y, x)], where x lists the latents. The statistic may add, subtract and multiply.

    Y maps each of `entries` to its value; with several channels, an entry's first index is its channel. The law is
    that of a `model` object with `n` vertices, whose sorts lie in consecutive runs. Or else it is lam prod x + W, by
    the keywords `lam`, `prior` and `noise` (both "rademacher" by default); or with model="binary", +-1 with mean
    lam prod x. A list `x` fixes the latents. The cost is the number of their outcomes times `steps`, the operations
    that the statistic takes on one.

    >>> expectation(lambda Y, x: Y[0, 1] ** 3, [(0, 1)], x=[1, 1], lam=0, noise="example-A.5(0.5)")
    -2*sqrt(3)/3
    """
    definition = _definition(**setting)
    _afford(definition.outcome_count * steps)
    has_channels = definition.model.channels > 1
    named = {index: Entry(index[0], index[1:]) if has_channels else Entry(0, index) for index in entries}
    Y = {index: Expansion.unknown(entry) if definition.has(entry.edge) else 0 for index, entry in named.items()}
    return _mean(definition, lambda z: statistic(Y, [_as_value(latent) for latent in z]))


def pair_moment(alpha: Iterable[Edge], beta: Iterable[Edge], **setting: Any) -> sympy.Expr:
    """E[chi_alpha chi_beta], with the keywords of `expectation`. For symmetric data, give each edge sorted."""
    edges = [tuple(edge) for edge in (*alpha, *beta)]
    return expectation(lambda Y, x: prod(Y[edge] for edge in edges), edges, **setting)


def mean(family: Family, *, target: Callable[..., Any] | None = None, **options: Any) -> sympy.Expr:
    """E[P target], with the keywords of `product_moment`.

    With a model object or a fixed x, the target is 1 unless given. For a prior, it is the product of the roots' x.

    >>> from estimators import ErdosRenyi, cycle
    >>> mean(cycle(3) ** 2, n=4, model=ErdosRenyi(0.5))
    7/8
    """
    has_prior = options.get("x") is None and not isinstance(options.get("model"), Model)
    if target is None and has_prior and not options.get("projected"):
        return _moment([family], target=lambda *x: prod(x), **options)
    return _moment([family], target=target, **options)


def second_moment(family: Family, **options: Any) -> sympy.Expr:
    """E[P^2], with the keywords of `product_moment`.

    >>> from estimators import walk
    >>> second_moment(walk(2), n=4, lam=1, noise="sparse(0.5)")
    10
    """
    return product_moment(family, family, **options)


def product_moment(family: Family, other: Family, **options: Any) -> sympy.Expr:
    """E[P Q] with the roots `at`, which are indices or sorts, and the keywords of `expectation`.

    With `colors`, only colorful copies count, and every coloring is summed over too. With `projected`, P and Q stand
    for their sums over all places of the roots, each place weighted by x at the roots. A `target` has no part in it.
    """
    options.pop("target", None)
    return _moment([family, other], target=None, **options)


def _moment(
    families: Sequence[Family],
    *,
    target: Callable[..., Any] | None,
    at: Any = None,
    colors: int | None = None,
    projected: bool = False,
    **setting: Any,
) -> sympy.Expr:
    definition = _definition(**setting)
    n, roots = len(definition.sorts), families[0].roots
    factors = [factor for family in families for factor in family.factors]
    colorings = (colors or 1) ** min(n, _MOST_VERTICES)
    _afford(max(_listing_steps(f, n) for f in factors) * (n**roots if projected else 1) + colorings)
    places = list(permutations(range(n), roots)) if projected else [_roots_at(families[0], definition.sorts, at)]
    listed = {(f, place): placed_copies(f, definition.sorts, place) for f in factors for place in places}
    every = {copy for found in listed.values() for copy in found if all(definition.has(e.edge) for e in copy.entries)}
    _afford(colorings * len(every))
    kept: Counter[frozenset[Placed]] = Counter([frozenset(every)])  # with the number of colorings that keep just those
    if colors is not None:
        kept = Counter(frozenset(c for c in every if is_colorful(c, k)) for k in product(range(colors), repeat=n))
    monomials = prod(sum(len(listed[factor, place]) for place in places) for factor in factors)
    _afford(monomials * (len(kept) + definition.outcome_count))

    def sum_of_copies(factor: Family, place: tuple[int, ...], counted: frozenset[Placed]) -> Value:
        found = listed[factor, place].items()
        return sum(Expansion({c.entries: 1}) * definition.number(weight) for c, weight in found if c in counted)

    def polynomial(family: Family, counted: frozenset[Placed]) -> Value:
        total: Value = 0
        for place in places:
            value = prod(sum_of_copies(factor, place, counted) for factor in family.factors)
            total += value * Expansion({place: 1}) if projected else value  # an index stands for x there
        return total

    statistic = sum(prod(polynomial(f, counted) for f in families) * times for counted, times in kept.items())

    def aim(z: Latents) -> Value:
        if target is None:
            return 1
        return exact(definition.number(target(*(definition.originals.written(z[v]) for v in places[0]))))

    return _mean(definition, lambda z: statistic, aim) / kept.total()


def _mean(
    definition: Definition, statistic: Callable[[Latents], Value], aim: Callable[[Latents], Value] = lambda z: 1
) -> sympy.Expr:
    """The mean of a product of two functions of the latents, of which the first is a polynomial in the entries."""
    parts = cache(partial(_independent_parts, definition))
    total: Value = 0
    for z, chance in definition.outcomes():
        moment = cache(partial(definition.moment, z=z))
        given_latents: Value = 0
        for monomial, value in terms_of(statistic(z)).items():
            draws, indices, constant = parts(monomial)
            factors = [*map(moment, draws), *(exact(z[v]) for v in indices), *constant]
            if all(factors):
                given_latents += prod(factors, start=value)
        total += given_latents * aim(z) * chance
    return to_sympy(definition.over_continuous_latents(total))


def _independent_parts(
    definition: Definition, monomial: Monomial
) -> tuple[list[tuple[Entry, ...]], list[int], list[Expansion]]:
    """A monomial's entries, by the draw that they come from; the indices that stand for latents; and the rest."""
    draws: dict[Hashable, list[Entry]] = defaultdict(list)
    indices, rest = [], []
    for unknown in monomial:
        if isinstance(unknown, Entry):
            draws[definition.key(unknown.edge)].append(unknown)
        elif isinstance(unknown, int):
            indices.append(unknown)
        else:
            rest.append(Expansion.unknown(unknown))
    return [tuple(entries) for entries in draws.values()], indices, rest


def _definition(
    *,
    lam: Any = None,
    x: Sequence[Any] | None = None,
    n: Any = None,
    prior: Any = "rademacher",
    noise: str | Law | Noise | Dependent = "rademacher",
    model: Model | str = "additive",
) -> Definition:
    if isinstance(model, Model):
        if lam is not None:
            raise ValueError(f"give either a model object or lam=, not both: {model} holds its own parameters")
        return Definition(model, n, x)
    if model not in ("additive", "binary"):
        raise ValueError(f"model must be a Model, 'additive' or 'binary', not {model!r}")
    if not isinstance(noise, Dependent):
        return Definition(Spiked(lam, prior, noise) if model == "additive" else SpikedSigns(lam, prior), n, x)
    if model == "binary":
        raise ValueError("the binary model has a noise of its own, with independent entries")
    return Definition(Spiked(lam, prior, noise.law), n, x, key=noise.key)


def _roots_at(family: Family, sorts: Sequence[str], at: Any) -> tuple[int, ...]:
    """The roots' vertices. A sort stands for its first vertex that is still free."""
    if at is None:
        at = family.root_sorts or range(family.roots)
    place: list[int] = []
    for root in [at] if isinstance(at, str | int) else at:
        if isinstance(root, str):
            free = [v for v, sort in enumerate(sorts) if sort == root and v not in place]
        else:
            free = [root] if 0 <= root < len(sorts) else []
        if not free:
            raise ValueError(f"among {len(sorts)} vertices there is no room for the roots at {tuple(at)}")
        place.append(free[0])
    return tuple(place)


def _as_value(latent: Any) -> Any:
    if isinstance(latent, tuple):
        return tuple(map(_as_value, latent))
    if not is_weight(latent):
        return latent
    return Fraction(latent.p, latent.q) if latent.is_Rational else exact(latent)


def _listing_steps(family: Family, n: int) -> int:
    if isinstance(family, Walks):
        return n ** min(family.vertices - family.roots, _MOST_VERTICES)
    others = max(n - family.roots, 0)
    placements = perm(others, min(family.vertices - family.roots, others, _MOST_VERTICES))
    _afford(placements)  # before the templates are listed
    return placements * len(family.templates) * _STEPS_TO_LIST_A_COPY


def _afford(steps: int) -> None:
    instead = "use a smaller n, or laws with fewer values"
    afford_steps("summing over every outcome", steps * _MICROSECONDS_A_STEP, instead)
