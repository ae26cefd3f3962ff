"""Appendix B.4: the moment of a pair of open hypergraphs."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from operator import attrgetter
from typing import Any

import numpy as np
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import (
    Comparison,
    Erratum,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    proof,
)

from ..support import notation
from ..support.tensors.levels import Edge
from ..support.tensors.regimes import GAUSSIAN_FOURTH
from ..support.tensors.sampling import LIGHT_NOISES, STUDENT_NOISE, sampled_variance
from ..support.tensors.setting import MODEL, WIDTH_BELOW_ROOT_N, tensor_claim
from .pair_moment_proofs import PAIR_MOMENT_SCOPE, expanded_moment, pair_moment_proofs, terms_are_runs
from .recovery_family import COPY_VERTICES, ONE_COPY, OUTCOME_LAM

Edges = tuple[Edge, ...]

COPY_EDGES = 3  # at length 2 and width 1
PAIR_VERTICES = 9  # two such copies that share only their root
SMALL_LAM = Fraction(1, 1000)  # stands for the section's λ = O(n^(−3/4))
GAMMAS = (1, GAUSSIAN_FOURTH, 100)  # the finite form's Γ from 1 to 100
TEMPLATE_FACTOR = 1.3  # under Student t noise, the control of the sampled variance is this many times the exact one


@cache
def pair_shapes() -> dict[tuple[Edges, Edges], Any]:
    """Every shape of a pair of copies at length 2 and width 1, by its edges, small ones first."""
    shapes = verify.shapes(est.tensor_recovery(order=3, length=2))
    return {(shape.alpha, shape.beta): shape for shape in sorted(shapes, key=attrgetter("vertices"))}


def every_shape(gammas: Sequence[int]) -> list[dict[str, Any]]:
    """A case for each shape and each Γ."""
    return [
        {"alpha": alpha, "beta": beta, "Gamma": Gamma, "lam": SMALL_LAM}
        for Gamma in gammas
        for alpha, beta in pair_shapes()
    ]


def leading_term(*, k: Any, lam: Any, edges: Any) -> Any:
    """λ^(−2k) E[χ_α x_i] E[χ_β x_i], where each mean has one λ for each of the `edges` of a copy."""
    return lam ** (-2 * k) * lam ** (2 * edges)


def moment_bound(*, k: Any, power: Any, Gamma: Any, lam: Any, edges: Any = COPY_EDGES) -> Any:
    """(1 + Γ²λ²)^k λ^(−2k) Γ^power E[χ_α x_i] E[χ_β x_i]."""
    if isinstance(Gamma, int):
        Gamma = Fraction(Gamma)  # so that a negative power stays exact
    return (1 + Gamma**2 * lam**2) ** k * Gamma**power * leading_term(k=k, lam=lam, edges=edges)


def printed_power(k: Any, r: Any) -> Any:
    """2r − 3k."""
    return 2 * r - 3 * k


def corrected_power(k: int, r: int) -> int:
    """max(2r − 3k, 0)."""
    return max(printed_power(k, r), 0)


def sharp_power(k: int, r: int) -> int:
    """Half of the corrected power, rounded down: a vertex that brings a factor Γ adds 2 to 2r − 3k."""
    return corrected_power(k, r) // 2


def power_below_sharp(k: int, r: int) -> int:
    """Too small: one less than the sharp power, where that is positive."""
    return max(sharp_power(k, r) - 1, 0)


@cache
def shape_by_expansion() -> dict[Any, Any]:
    """One shape for each expansion of E[χ_α χ_β | x] in λ and x. Shapes with the same one have the same moment."""
    return {shape.terms(): shape for shape in pair_shapes().values()}


@cache
def moment_of_expansion(terms: Any, Gamma: int, lam: Fraction) -> Fraction:
    """The mean of that expansion, for a prior with E x⁴ = Γ."""
    moment = shape_by_expansion()[terms].moment(lam=lam, prior={4: Gamma})
    return Fraction(moment.p, moment.q)


def moment_of_pair(alpha: Edges, beta: Edges, Gamma: int, lam: Fraction) -> Fraction:
    """E[χ_α χ_β] for a prior with E x⁴ = Γ."""
    return moment_of_expansion(pair_shapes()[alpha, beta].terms(), Gamma, lam)


def moment_is_within(
    alpha: Edges, beta: Edges, Gamma: int, lam: Fraction, *, power: Callable[[int, int], int]
) -> Iterator[Comparison]:
    """E[χ_α χ_β] is at most the bound with this power of Γ, and equals it if Γ = 1 or the copies are disjoint."""
    shape = pair_shapes()[alpha, beta]
    k, r = shape.shared_edges, shape.shared_vertices
    moment = moment_of_pair(alpha, beta, Gamma, lam)
    bound = moment_bound(k=k, power=power(k, r), Gamma=Gamma, lam=lam)
    yield at_most(moment, bound)
    if Gamma == 1 or r == 0:
        yield equal(moment, bound)


def one_shared_edge_attains_the_bound(Gamma: int) -> Iterator[Comparison]:
    """Two copies that share just the edge at the root have r = 2, and attain the bound with the sharp power."""
    for (alpha, beta), shape in pair_shapes().items():
        if shape.shared_vertices == 2 and any(0 in edge and edge in beta for edge in alpha):
            bound = moment_bound(k=1, power=sharp_power(k=1, r=2), Gamma=Gamma, lam=SMALL_LAM)
            yield equal(moment_of_pair(alpha, beta, Gamma, SMALL_LAM), bound)


def keeps_bound_with_one_more_lam(alpha: Edges, beta: Edges, Gamma: int, lam: Fraction) -> Comparison | None:
    """Wrong: if an edge is shared, the corrected bound holds with λ^(1 − 2k)."""
    shape = pair_shapes()[alpha, beta]
    k, r = shape.shared_edges, shape.shared_vertices
    if k == 0:
        return None
    bound = moment_bound(k=k, power=corrected_power(k, r), Gamma=Gamma, lam=lam)
    return at_most(moment_of_pair(alpha, beta, Gamma, lam), lam * bound)


def moment_matches_outcomes(pair: tuple[Edges, Edges], x: tuple[Fraction, ...], noise: Any) -> Comparison:
    """E[χ_α χ_β | x] from the symbolic layer is the sum over every outcome of the noise."""
    alpha, beta = pair
    summed = outcomes.pair_moment(alpha, beta, x=x, lam=OUTCOME_LAM, noise=noise)
    return equal(verify.pair_moment(alpha, beta, x, OUTCOME_LAM), summed)


def expansion_gives_the_moment(alpha: Edges, beta: Edges, Gamma: int, lam: Fraction) -> Iterator[Comparison]:
    """Each term of the proof's expansion is a run of its process, and the terms add up to E[χ_α χ_β]."""
    shape = pair_shapes()[alpha, beta]
    yield from terms_are_runs(alpha, beta, k=shape.shared_edges, r=shape.shared_vertices)
    yield equal(expanded_moment(alpha, beta, Gamma=Gamma, lam=lam), moment_of_pair(alpha, beta, Gamma, lam))


def power_less_2(k: Any, r: Any) -> Any:
    """Too small: 2r − 3k − 2."""
    return printed_power(k, r) - 2


def the_moment_for_all_n() -> Iterator[object]:
    """The proof of the lemma as corrected, and the test of its encoding."""
    yield proof(
        "The corrected bound, with 1 + 2kΓ²λ² for its first factor",
        partial(pair_moment_proofs, printed_power, moment_bound),
        scope=PAIR_MOMENT_SCOPE,
        covers="whole",
        wrong=partial(pair_moment_proofs, power_less_2, moment_bound),
        variant="The power max(2r − 3k − 2, 0) of Γ",
    )
    distinct = [{"alpha": shape.alpha, "beta": shape.beta} for shape in shape_by_expansion().values()]
    is_expanded = partial(expansion_gives_the_moment, Gamma=GAUSSIAN_FOURTH, lam=OUTCOME_LAM)
    yield exhaustive("The proof's expansion is the moment", distinct, is_expanded)


def negative_power_erratum() -> Erratum:
    """The printed power of Γ can be negative."""
    as_printed = partial(moment_is_within, power=printed_power)
    as_corrected = partial(moment_is_within, power=corrected_power)
    return erratum(
        "statement",
        "typo",
        printed=r"$\Gamma^{2r - 3k}$",
        corrected=r"""$\Gamma^{\max(2r - 3k, 0)}$. For $\alpha = \beta$ the printed factor is $1/\Gamma$, while
        $E \chi_\alpha^2 \ge 1$ however small $\lambda$ is. The proof's last display has $\Gamma^h$ with $h \ge 0$,
        which is right.""",
        effect=r"""None: pairs with $2r < 3k$ share an edge in every layer, and their total is $n^{-\Omega(1)}$ even
        after another factor $\Gamma = n^{o(1)}$.""",
        symbols=notation.of_tensors(
            "Y p=3 χ k,r Γ",
            r"The power of $\Gamma$ is a factor of the bound on $E[\chi_\alpha \chi_\beta]$. A copy is given by "
            "its edges.",
        ),
        sides=("the moment", "the printed bound"),
        refutation=exhaustive("The moment, against the printed bound", every_shape([GAUSSIAN_FOURTH]), as_printed),
        repair=exhaustive("Every shape", every_shape(GAMMAS), as_corrected),
    )


@tensor_claim(
    "lemma-B.16",
    title="The moment of a pair of open hypergraphs",
    location="Appendix B.4",
    statement=r"""If two copies share $k$ edges and $r$ vertices besides their root $i$, then
    $$E[\chi_\alpha \chi_\beta] \le (1 + n^{-\Omega(1)}) \lambda^{-2k} \Gamma^{2r - 3k}
    E[\chi_\alpha x_i] E[\chi_\beta x_i].$$""",
    hypotheses=MODEL
    + r""" Here $p = 3$, $\ell = O(\log n)$ and $v \le n^{1/2 - \Omega(1)}$. We supply $\lambda = O(n^{-3/4})$ from
    the section.""",
    finite_form=r"""With $(1 + \Gamma^2 \lambda^2)^k$ for the first factor, on every shape of pair at length 2, for
    $\Gamma$ from 1 to 100. At $\Gamma = 1$ every pair attains it, and at this width half the power of
    $\Gamma$ is sharp. The pair moments are fuzzed against the sum over every outcome of the noise.""",
    asymptotic=True,
    full={"examples": 200},
    most={"examples": 1000},
)
def lemma_b_16(rng: np.random.Generator, examples: int = 10) -> Iterator[object]:
    yield negative_power_erratum(), WIDTH_BELOW_ROOT_N
    yield the_moment_for_all_n()
    gaussian = every_shape([GAUSSIAN_FOURTH])
    yield exhaustive("Half of that power of Γ is enough", gaussian, partial(moment_is_within, power=sharp_power))
    yield exhaustive("The first factor is attained", grid(Gamma=GAMMAS), one_shared_edge_attains_the_bound)
    rejected = exhaustive("One less than half", gaussian, partial(moment_is_within, power=power_below_sharp))
    yield control(rejected.with_sides("the moment", "the bound"))
    rejected = exhaustive("The power of λ is 1 − 2k", gaussian, keeps_bound_with_one_more_lam)
    yield control(rejected.with_sides("the moment", "the bound"))
    yield fuzz(
        "The pair moment, over every outcome",
        moment_matches_outcomes,
        rng=rng,
        examples=examples,
        pair=st.sampled_from(list(pair_shapes())),
        x=strategies.spikes(PAIR_VERTICES),
        noise=strategies.noises(finite=True, atoms=2),
    )
    template = est.Family(ONE_COPY, roots=(0,), ordered=True)
    title = "The covariances of one template's pairs, summed"
    sampled = partial(sampled_variance, title, template, n=COPY_VERTICES, rng=rng)
    yield sampled(noises=LIGHT_NOISES), sampled(noises=STUDENT_NOISE, wrong_factor=TEMPLATE_FACTOR)
