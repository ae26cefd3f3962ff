"""Exact expectations, by summing over every outcome of finite-support noise and of a finite prior.

Nothing here assumes that the noise is centered, normalized or independent, so it also shows what goes wrong without.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations, product
from math import prod
from typing import Any

import numpy as np
import sympy

from estimators.core.inputs import Array, integer, rational
from estimators.core.limits import afford
from estimators.families import Family
from estimators.models.laws import Law
from estimators.models.noise import Noise, as_noise, as_prior

from .copies import Copy, copies, is_colorful
from .surds import from_number, square_root, to_sympy

Entry = tuple[int, ...]
Support = list[tuple[Any, Any]]  # values with their probabilities
Statistic = Callable[[Mapping[Entry, Any], Sequence[Any]], Any]

_FLOPS_PER_STEP = 3e5  # an exact operation takes as long as this many floating-point ones in a matrix product
_STEPS_TO_LIST_A_COPY = 100  # a rough figure for building its set of edges
_STEPS_TO_COMBINE = 4  # the polynomials of one class of colorings, beside summing their copies
_MOST_VERTICES, _MOST_STEPS = 99, 10**200  # far past any limit; they keep a cost cheap to state, and a float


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
    key: Callable[[Entry], Hashable] = lambda entry: 0


def expectation(
    statistic: Statistic,
    entries: Iterable[Entry],
    *,
    lam: Any,
    x: Sequence[Any] | None = None,
    n: int | None = None,
    prior: Any = "rademacher",
    noise: str | Law | Noise | Dependent = "rademacher",
    model: str = "additive",
    steps: int = 10,
) -> sympy.Expr:
    """E[statistic(Y, x)], for a fixed x or for n i.i.d. coordinates. The statistic may add, subtract and multiply.

    Y maps each of `entries` to lam prod x + W; under the binary model, to +-1 with mean lam prod x. The cost is the
    number of outcomes times `steps`, the operations that the statistic takes on one.

    >>> expectation(lambda Y, x: Y[0, 1] ** 3, [(0, 1)], x=[1, 1], lam=0, noise="example-A.5(0.5)")
    -2*sqrt(3)/3
    """
    if model not in ("additive", "binary"):
        raise ValueError(f"model must be 'additive' or 'binary', not {model!r}")
    if model == "binary" and isinstance(noise, Dependent):
        raise ValueError("the binary model has a noise of its own, with independent entries")
    entries, lam = sorted(set(entries)), from_number("lam", lam)
    key = noise.key if isinstance(noise, Dependent) else tuple
    laws = as_noise(noise.law if isinstance(noise, Dependent) else noise)
    total: Any = 0
    for spike, chance, spikes in _spikes(x, n, prior):
        signal = {entry: lam * prod(spike[v] for v in entry) for entry in entries}
        floats = [float(value) for value in spike]
        draws: dict[Hashable, Support] = {}
        for entry, mu in signal.items():
            if model == "binary":
                if _exceeds_one(mu):
                    raise ValueError(f"under the binary model entry {entry} is a sign, so its mean cannot exceed 1")
                draws[key(entry)] = [(y - mu, (1 + y * mu) * Fraction(1, 2)) for y in (-1, 1)]
            else:
                draws[key(entry)] = _support(laws.law_at(entry, floats))
        outcomes = spikes * prod(map(len, draws.values()))
        _afford(outcomes * steps)
        # Each independent draw has an axis of its own, so an expression in Y is a table over all the outcomes.
        axes = np.ix_(*(np.array([w for w, _ in support], dtype=object) for support in draws.values()))
        W = dict(zip(draws, axes, strict=True))
        table = statistic({entry: W[key(entry)] + mu for entry, mu in signal.items()}, spike)
        table = np.broadcast_to(np.asarray(table, dtype=object), [len(support) for support in draws.values()])
        for support in draws.values():
            table = sum(row * p for row, (_, p) in zip(table, support, strict=True))
        total = total + np.asarray(table, dtype=object).item() * chance
    return to_sympy(total)


def pair_moment(alpha: Iterable[Entry], beta: Iterable[Entry], **model: Any) -> sympy.Expr:
    """E[chi_alpha chi_beta], with the keywords of `expectation`. For symmetric data, give each edge sorted."""
    edges = [tuple(edge) for edge in (*alpha, *beta)]
    return expectation(lambda Y, x: prod(Y[edge] for edge in edges), edges, **model)


def mean(family: Family, **options: Any) -> sympy.Expr:
    """E[P] for a fixed x; for a prior, E[P times x at each root]. The keywords are those of `product_moment`."""
    return _moment([family], with_roots=options.get("x") is None, **options)


def second_moment(family: Family, **options: Any) -> sympy.Expr:
    """E[P^2], with the keywords of `product_moment`.

    >>> from estimators import walk
    >>> second_moment(walk(2), n=4, lam=1, noise="sparse(0.5)")
    10
    """
    return product_moment(family, family, **options)


def product_moment(family: Family, other: Family, **options: Any) -> sympy.Expr:
    """E[P Q] with the roots `at`, and the keywords of `expectation`.

    With `colors`, only colorful copies count, and every coloring is summed over too. With `projected`, P and Q stand
    for their sums over all places of the roots, each place weighted by x at the roots.
    """
    return _moment([family, other], with_roots=False, **options)


def _moment(
    families: Sequence[Family],
    *,
    with_roots: bool,
    at: Sequence[int] | None = None,
    colors: int | None = None,
    projected: bool = False,
    **model: Any,
) -> sympy.Expr:
    n = integer("n", model.get("n")) if model.get("x") is None else len(model["x"])
    roots = families[0].roots
    root_places = n**roots if projected else 1
    colorings = (colors or 1) ** min(n, _MOST_VERTICES)
    _afford(max(f.size(n) for f in families) * root_places * (_STEPS_TO_LIST_A_COPY + colorings))
    places = list(permutations(range(n), roots)) if projected else [tuple(range(roots) if at is None else at)]
    terms = {f: [(place, *term) for place in places for term in copies(f, n, place).items()] for f in families}
    every = {copy for listed in terms.values() for _, copy, _ in listed}
    kept: Counter[frozenset[Copy]] = Counter([frozenset(every)])
    if colors is not None:
        kept = Counter(frozenset(c for c in every if is_colorful(c, k)) for k in product(range(colors), repeat=n))

    def polynomial(family: Family, counted: frozenset[Copy], Y: Mapping[Entry, Any], x: Sequence[Any]) -> Any:
        total: Any = 0
        for place, copy, weight in terms[family]:
            if copy in counted:
                at_roots = prod(x[v] for v in place) if with_roots or projected else 1
                total = total + prod(Y[edge] for edge in copy) * (weight * at_roots)
        return total

    def statistic(Y: Mapping[Entry, Any], x: Sequence[Any]) -> Any:
        total: Any = 0
        for counted, colorings in kept.items():
            values = {family: polynomial(family, counted, Y, x) for family in terms}
            total = total + prod(values[family] for family in families) * colorings
        return total

    steps = len(kept) * (sum(map(len, terms.values())) + _STEPS_TO_COMBINE)
    return expectation(statistic, (edge for copy in every for edge in copy), steps=steps, **model) / kept.total()


def _exceeds_one(mean: Any) -> bool:
    return abs(float(mean)) > 1 and bool(abs(to_sympy(mean)) > 1)  # the float is quick, but may round up


def _afford(steps: int) -> None:
    flops = min(steps, _MOST_STEPS) * _FLOPS_PER_STEP
    afford("summing over every outcome", flops=flops, instead="use a smaller n, or laws with fewer values")


def _support(law: Any) -> Support:
    if not hasattr(law, "atoms"):
        raise ValueError(f"{law} does not have finite support, so its outcomes cannot be listed")
    scale = square_root(law.scale_squared)
    return [(scale * atom, p) for atom, p in zip(law.atoms, law.probabilities, strict=True)]


def _spikes(x: Sequence[Any] | None, n: int | None, prior: Any) -> Iterator[tuple[list[Any], Any, int]]:
    """Each spike, its probability, and how many spikes there are."""
    if x is not None:
        yield [from_number("x", value) for value in x], Fraction(1), 1
        return
    support, n = _support(as_prior(prior)), integer("n", n)
    for choice in product(support, repeat=n):
        yield [value for value, _ in choice], prod(p for _, p in choice), len(support) ** n
