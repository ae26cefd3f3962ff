"""Hypothesis strategies for laws and spikes, for noise that breaks one hypothesis, and for models and families.

Laws shrink toward +-1 values. Every finite law has exact rational moments, for `verify.brute.outcomes` to sum over.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, permutations, product
from math import prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

from estimators.core.inputs import integer
from estimators.families import Family
from estimators.families.walks import closed_walk, nonbacktracking_walk
from estimators.models.graphs import BlockModel, CorrelatedGraphs, ErdosRenyi, PlantedSubgraph
from estimators.models.latents import Discrete
from estimators.models.laws import FiniteLaw, Law, LogNormal, Pareto, Rademacher, StudentT
from estimators.models.model import Model
from estimators.models.noise import ByEntry
from estimators.models.signals import Rectangular, Spiked, SpikedSigns, VarianceProfile, Wishart

from .brute.outcomes import Dependent, RawLaw
from .kinds import SPARSE_ODDS, IndexRule, SharedDraw, SpikeRule

# Small whole numbers keep exact sums quick, and counterexamples readable.
_LARGEST_ATOM, _LARGEST_MASS = 20, 12
_LEAST_SKEWED_ODDS = 3  # at odds of 2, a law on two values is symmetric
_TAIL_STEPS = 20  # tail indices lie strictly between 2 and 4, in steps of 1/20
_LOG_NORMAL_SIGMAS = (1.0, 1.5, 2.0)  # fourth moments from 10^2 to 10^7
_PYTHAGOREAN_TRIPLES = ((3, 4, 5), (20, 21, 29), (5, 12, 13))


def finite_laws(atoms: int = 3) -> st.SearchStrategy[FiniteLaw]:
    """Up to `atoms` values, with rational probabilities, so that every moment is exact."""

    def law(masses: dict[int, int]) -> FiniteLaw:
        return FiniteLaw(masses, [Fraction(mass, sum(masses.values())) for mass in masses.values()])

    most = integer("atoms", atoms, 2)
    values, masses = st.integers(-_LARGEST_ATOM, _LARGEST_ATOM), st.integers(1, _LARGEST_MASS)
    return st.dictionaries(values, masses, min_size=2, max_size=most).map(law)


def skewed_laws() -> st.SearchStrategy[FiniteLaw]:
    """Two values, one of them up to 9 times as likely as the other."""
    return st.builds(_rare_value, st.integers(_LEAST_SKEWED_ODDS, SPARSE_ODDS), st.sampled_from([1, -1]))


def sparse_laws(rarest: int = 10**6) -> st.SearchStrategy[FiniteLaw]:
    """Nearly all of the variance in one value, whose probability lies between 1/`rarest` and 1/10."""
    top = integer("rarest", rarest, SPARSE_ODDS)
    # A ceiling is drawn first, so that every order of magnitude comes up.
    ceilings = st.integers(1, top.bit_length()).map(lambda bits: min(SPARSE_ODDS * 2**bits, top))
    odds = ceilings.flatmap(lambda ceiling: st.integers(SPARSE_ODDS, ceiling))
    return st.builds(_rare_value, odds, st.sampled_from([1, -1]))


def _rare_value(odds: int, sign: int) -> FiniteLaw:
    return FiniteLaw([0, sign], [1 - Fraction(1, odds), Fraction(1, odds)])


def heavy_laws() -> st.SearchStrategy[Law]:
    """Student t and Pareto laws with no fourth moment, and log-normal ones."""
    tail = st.integers(1, 2 * _TAIL_STEPS - 1).map(lambda k: round(4 - k / _TAIL_STEPS, 2))
    sigma = st.sampled_from(_LOG_NORMAL_SIGMAS)
    return st.builds(StudentT, tail) | st.builds(Pareto, tail) | st.builds(LogNormal, sigma)


def laws(*, finite: bool = False, atoms: int = 3) -> st.SearchStrategy[Law]:
    """Any of the above; if `finite`, only those with at most `atoms` values, for exact sums over outcomes."""
    exact = st.one_of(st.just(Rademacher()), finite_laws(atoms), skewed_laws(), sparse_laws())
    return exact if finite else exact | heavy_laws()


def entrywise_noises(laws: st.SearchStrategy[Law]) -> st.SearchStrategy[ByEntry]:
    """Two or three laws, dealt to the entries by their indices."""
    return st.builds(
        lambda choices, power: ByEntry(tuple(choices), IndexRule(len(choices), power)),
        st.lists(laws, min_size=2, max_size=3),
        st.integers(1, 2),
    )


def spike_dependent_noises(laws: st.SearchStrategy[Law]) -> st.SearchStrategy[ByEntry]:
    """Two laws, dealt to the entries by the signal there, as an adversary who knows x might."""
    return st.builds(ByEntry, st.tuples(laws, laws), st.builds(SpikeRule, st.integers(0, 1)))


def noises(*, finite: bool = False, atoms: int = 3) -> st.SearchStrategy[Law | ByEntry]:
    """Everything that the model allows: one law, laws that differ by entry, and laws that depend on x."""
    single = laws(finite=finite, atoms=atoms)
    return st.one_of(single.map(lambda law: law), entrywise_noises(single), spike_dependent_noises(single))


def biased_laws() -> st.SearchStrategy[RawLaw]:
    """For controls: variance 1, but a mean other than 0."""

    def shifted(law: FiniteLaw, shift: Fraction) -> RawLaw:
        return RawLaw([atom + shift for atom in law.atoms], law.probabilities, law.scale_squared)

    return st.builds(shifted, laws(finite=True), _steps(1, -1, 2, -2, "1/10", "-1/10"))


def misscaled_laws() -> st.SearchStrategy[RawLaw]:
    """For controls: mean 0, but a variance other than 1."""

    def scaled(law: FiniteLaw, variance: Fraction) -> RawLaw:
        return RawLaw(law.atoms, law.probabilities, law.scale_squared * variance)

    return st.builds(scaled, laws(finite=True), _steps(4, 2, "1/2", "6/5", "99/100"))


def _steps(*values: int | str) -> st.SearchStrategy[Fraction]:
    return st.sampled_from([Fraction(value) for value in values])


def dependent_noises() -> st.SearchStrategy[Dependent]:
    """For controls: every entry has mean 0 and variance 1, but some entries are one and the same draw."""
    return st.builds(Dependent, laws(finite=True), st.builds(SharedDraw, st.integers(1, 4)))


def sign_spikes(n: int) -> st.SearchStrategy[tuple[int, ...]]:
    """Vectors of n entries +-1."""
    return st.tuples(*[st.sampled_from([1, -1])] * n)


@st.composite
def spikes(draw: st.DrawFn, n: int) -> tuple[Fraction, ...]:
    """Rational vectors of squared norm exactly n, flat or spiky: signs, turned by Pythagorean rotations."""
    x = [Fraction(sign) for sign in draw(sign_spikes(n))]
    for _ in range(draw(st.integers(0, n if n > 1 else 0))):
        i, j = draw(st.lists(st.integers(0, n - 1), min_size=2, max_size=2, unique=True))
        a, b, c = draw(st.sampled_from(_PYTHAGOREAN_TRIPLES))
        x[i], x[j] = (a * x[i] + b * x[j]) / c, (a * x[j] - b * x[i]) / c
    return tuple(x)


def _chances() -> st.SearchStrategy[Fraction]:
    return _steps("1/2", "1/3", "3/4", "1/5", 0, 1)


def _strengths() -> st.SearchStrategy[Fraction]:
    return _steps("1/2", 1, "-2/3", 2, 0)


@st.composite
def _two_values(draw: st.DrawFn) -> Discrete:
    """A law on two values between -1 and 1, with any mean."""
    first, second = draw(st.lists(_steps(1, -1, 0, "1/2", "-1/3"), min_size=2, max_size=2, unique=True))
    chance = draw(_chances())
    return Discrete({first: chance, second: 1 - chance})


@st.composite
def _tables(draw: st.DrawFn, entries: st.SearchStrategy[Any], order: int, symmetric: bool = True) -> Any:
    """An array with `order` axes of length 2."""
    table = np.empty((2,) * order, dtype=object)
    for index in product(range(2), repeat=order):
        is_new = not symmetric or list(index) == sorted(index)
        table[index] = draw(entries) if is_new else table[tuple(sorted(index))]
    return table


def _two_point_moment(weights: Sequence[Fraction], k: int | tuple[int, ...], *latents: Any) -> Any:
    """A coin decides whether an entry is a polynomial in the latents, or in each channel a constant."""
    coordinates = [latent if isinstance(latent, tuple) else (latent, 1) for latent in latents]
    linear = sum(weight * x for weight, (x, _) in zip(weights, coordinates, strict=True))
    value = linear + prod(y for _, y in coordinates)
    powers = k if isinstance(k, tuple) else (k,)
    constants = prod((-channel - 1) ** power for channel, power in enumerate(powers))
    return Fraction(1, 3) * value ** sum(powers) + Fraction(2, 3) * constants


@st.composite
def _stated_models(draw: st.DrawFn, order: int, ordered: bool) -> Model:
    """Models that are given by a function: with finite or Gaussian latents, several sorts, and several channels."""
    sorts = ["b"] if ordered else draw(st.sampled_from([["b"], ["b", "a"]]))
    latents = st.one_of(_two_values(), st.just("gaussian"), st.tuples(_two_values(), st.just("rademacher")))
    every = st.sampled_from(list(combinations_with_replacement(sorts, order)))
    moments: dict[Any, Any] = {}
    for kind in draw(st.lists(every, min_size=1, unique=True)):
        of_sort = {sort: draw(_strengths()) for sort in sorts}
        weights = [draw(_strengths()) if ordered else of_sort[sort] for sort in kind]
        moments[kind] = partial(_two_point_moment, weights)
    return Model({sort: draw(latents) for sort in sorts}, moments, order, channels=draw(st.integers(1, 2)))


@st.composite
def models(draw: st.DrawFn, order: int = 2, ordered: bool = False) -> Model:
    """Models of every kind that `verify.brute.outcomes` can sum over. If `ordered`, they suit ordered families."""
    priors = st.one_of(st.just("rademacher"), _two_values(), skewed_laws(), st.just("gaussian"))
    noises = st.one_of(st.just("gaussian"), skewed_laws(), _two_values())
    lams = _strengths() | st.lists(_strengths(), min_size=2, max_size=2)
    of_order = st.just(order)
    weights = _chances().map(lambda chance: [chance, 1 - chance])
    kinds = [
        st.builds(Spiked, lams, priors, noises, of_order),
        st.builds(SpikedSigns, _chances(), _two_values(), of_order),
        st.builds(BlockModel, _tables(_chances(), order, symmetric=not ordered), weights),
        st.builds(ErdosRenyi, _chances(), of_order),
        st.builds(PlantedSubgraph, _chances(), _chances(), _chances(), of_order),
        _stated_models(order, ordered),
    ]
    if order == 2:
        kinds.append(st.builds(CorrelatedGraphs, _chances(), _chances()))
    if not ordered:
        kinds.append(st.builds(VarianceProfile, lams, _tables(_steps(1, 2, "1/4", 0), order), priors, noises))
        kinds.append(st.builds(BlockModel, _tables(_chances(), order), sorts=st.just(["right", "left"])))
    if order == 2 and not ordered:
        kinds += [st.builds(Rectangular, lams, priors, priors, noises), st.builds(Wishart, _chances(), priors)]
    model = draw(st.one_of(kinds))
    return model.centered(draw(_chances()), scale=draw(_steps(1, "-1/2"))) if draw(st.booleans()) else model


@st.composite
def _templates(draw: st.DrawFn, model: Model, root_sorts: Sequence[str], ordered: bool, with_sorts: bool) -> Family:
    """One template of up to three edges, which may repeat, and need not touch the roots."""
    roots = range(len(root_sorts))
    sort_of = [*root_sorts, *draw(st.sampled_from(model.kinds)), draw(st.sampled_from(model.sorts))]
    kinds = [sorted(kind) for kind in model.kinds]
    possible = [
        edge for edge in permutations(range(len(sort_of)), model.order) if sorted(sort_of[v] for v in edge) in kinds
    ]
    edges = draw(st.lists(st.sampled_from(possible), min_size=1, max_size=3))
    sorts: Any = {v: sort_of[v] for v in set(roots).union(*edges)} if with_sorts else None
    return Family(edges, roots, ordered, sorts).on(draw(st.integers(0, model.channels - 1)))


@st.composite
def families(
    draw: st.DrawFn, model: Model, root_sorts: Sequence[str] = (), ordered: bool = False, with_sorts: bool = False
) -> Family:
    """Small polynomials in the entries of a model: weighted sums and products of templates, constants and walks."""
    templates = _templates(model, root_sorts, ordered, with_sorts)
    if model.order == 2 and not ordered and not with_sorts and len(root_sorts) in (0, 2):
        walks = [nonbacktracking_walk(3, k=1)] if root_sorts else [closed_walk(2), closed_walk(4)]
        templates = st.one_of(templates, st.sampled_from(walks))
    first, second = draw(templates), draw(templates)
    weight = draw(_steps(2, "-1/3"))
    return draw(st.sampled_from([first, first + weight, first + weight * second, first * second]))
