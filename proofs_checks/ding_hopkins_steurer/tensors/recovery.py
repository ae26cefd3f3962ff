"""Appendix B.4: weak recovery at order 3."""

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
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    limit,
    symbolic,
)

from ..support.tensors.families import open_families
from ..support.tensors.levels import Definition, Edge
from ..support.tensors.overlap_checks import every_meeting, second_moments
from ..support.tensors.profile_checks import lies_in_range
from ..support.tensors.profiles import printed_range, wider_range
from ..support.tensors.regimes import GAUSSIAN_FOURTH, NEAR, PRINTED, limit_at_order_3, log2, squared_correlation
from ..support.tensors.sampling import sampled_signal, sampled_variance
from ..support.tensors.setting import ALONG, BOUNDED_LENGTH, GROWING_LENGTH, LENGTH_EFFECT, MODEL, ORDER_3, tensor_claim
from .recovery_family import COPY_VERTICES, ONE_COPY, OUTCOME_LAM

Edges = tuple[Edge, ...]

COPY_EDGES = 3  # at length 2 and width 1
PAIR_VERTICES = 9  # two such copies that share only their root
SMALL_LAM = Fraction(1, 1000)  # stands for the section's λ ≤ n^(−Ω(1))
GAMMAS = (1, GAUSSIAN_FOURTH, 100)  # the finite form's Γ from 1 to 100
TEMPLATE_FACTOR = 1.3  # the control of the sampled variance is this many times the exact one


@cache
def pair_shapes() -> dict[tuple[Edges, Edges], Any]:
    """Every shape of a pair of copies at length 2 and width 1, by its edges, small ones first."""
    shapes = verify.shapes(est.tensor_recovery(order=3, length=2))
    return {(shape.alpha, shape.beta): shape for shape in sorted(shapes, key=attrgetter("vertices"))}


def every_shape(gammas: Sequence[int]) -> list[dict[str, Any]]:
    """A case for each shape and each Γ."""
    return [
        {"alpha": alpha, "beta": beta, "gamma": gamma, "lam": SMALL_LAM}
        for gamma in gammas
        for alpha, beta in pair_shapes()
    ]


def bound_without_gamma(*, k: int, r: int, gamma: int, lam: Fraction) -> Fraction:
    """(1 + Γ²λ²)^k λ^(−2k) E[χ_α x_i] E[χ_β x_i], where each mean is λ³. Alone, this is too small."""
    return (1 + gamma**2 * lam**2) ** k * lam ** (-2 * k) * lam ** (2 * COPY_EDGES)


def printed_moment_bound(*, k: int, r: int, gamma: int, lam: Fraction) -> Fraction:
    """(1 + Γ²λ²)^k λ^(−2k) Γ^(2r − 3k) E[χ_α x_i] E[χ_β x_i]."""
    return bound_without_gamma(k=k, r=r, gamma=gamma, lam=lam) * Fraction(gamma) ** (2 * r - 3 * k)


def corrected_moment_bound(*, k: int, r: int, gamma: int, lam: Fraction) -> Fraction:
    """(1 + Γ²λ²)^k λ^(−2k) Γ^max(2r − 3k, 0) E[χ_α x_i] E[χ_β x_i]."""
    return bound_without_gamma(k=k, r=r, gamma=gamma, lam=lam) * Fraction(gamma) ** max(2 * r - 3 * k, 0)


def moment_is_within(
    alpha: Edges, beta: Edges, gamma: int, lam: Fraction, *, bound: Callable[..., Fraction]
) -> Comparison:
    """E[χ_α χ_β] is at most the bound, for a prior with E x⁴ = Γ."""
    shape = pair_shapes()[alpha, beta]
    moment = shape.moment(lam=lam, prior={4: gamma})
    return at_most(moment, bound(k=shape.shared_edges, r=shape.shared_vertices, gamma=gamma, lam=lam))


def moment_matches_outcomes(pair: tuple[Edges, Edges], x: tuple[Fraction, ...], noise: Any) -> Comparison:
    """E[χ_α χ_β | x] from the symbolic layer is the sum over every outcome of the noise."""
    alpha, beta = pair
    summed = outcomes.pair_moment(alpha, beta, x=x, lam=OUTCOME_LAM, noise=noise)
    return equal(verify.pair_moment(alpha, beta, x, OUTCOME_LAM), summed)


def negative_power_erratum() -> Erratum:
    """The printed power of Γ can be negative."""
    as_printed = partial(moment_is_within, bound=printed_moment_bound)
    as_corrected = partial(moment_is_within, bound=corrected_moment_bound)
    return erratum(
        "statement",
        "typo",
        printed=r"$\Gamma^{2r - 3k}$",
        corrected=r"""$\Gamma^{\max(2r - 3k, 0)}$. For $\alpha = \beta$ the printed factor is $1/\Gamma$, while
        $E \chi_\alpha^2 \ge 1$ however small $\lambda$ is.""",
        effect=r"""None: such pairs share an edge in every layer, and their total is $n^{-\Omega(1)}$ even after another
        factor $\Gamma = n^{o(1)}$.""",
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
    + r""" Here $p = 3$, $\ell = O(\log n)$ and $v \le n^{1/2 - \Omega(1)}$. We supply $\lambda \le n^{-\Omega(1)}$ from
    the section.""",
    finite_form=r"""With $(1 + \Gamma^2 \lambda^2)^k$ for the first factor, on every shape of pair at length 2, for
    $\Gamma$ from 1 to 100. The pair moments are fuzzed against the sum over every outcome of the noise.""",
    asymptotic=True,
    full={"examples": 200},
    most={"examples": 1000},
)
def lemma_b_16(rng: np.random.Generator, examples: int = 10) -> Iterator[object]:
    yield negative_power_erratum()
    without_gamma = partial(moment_is_within, bound=bound_without_gamma)
    yield control(exhaustive("Γ plays no part", every_shape([GAUSSIAN_FOURTH]), without_gamma))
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
    yield sampled_variance(
        "The covariances of one template's pairs, summed",
        template,
        n=COPY_VERTICES,
        rng=rng,
        wrong_factor=TEMPLATE_FACTOR,
    )


def correlation_at_log_gamma(n: int) -> Fraction:
    """The squared correlation at Γ = log₂ n."""
    return squared_correlation(n, order=3, regime=NEAR, fourth=log2(n))


def correlation_at_linear_gamma(n: int) -> Fraction:
    """The squared correlation at Γ = n, which the hypotheses rule out."""
    return squared_correlation(n, order=3, regime=NEAR, fourth=n)


def limit_without_the_2(c: Fraction) -> Fraction:
    """Wrong: 1 − 1/c⁴."""
    return 1 - 1 / c**4


def correlation_length_erratum() -> Erratum:
    """A constant length is O(log n) too, and is not enough."""
    growing = partial(squared_correlation, order=3, regime=PRINTED)
    constant = partial(growing, length=2)
    goal = limit_at_order_3(PRINTED.c)
    return erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=GROWING_LENGTH + " At a constant length the correlation falls like $n^{-1/4}$.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The squared correlation at γ = 2.025 and length 2", constant, PRINTED.sizes, to=goal, within=0.5
        ),
        repair=limit("The same at a growing length", growing, PRINTED.sizes, to=goal, within=1e-9),
    )


def range_erratum(definition: Definition) -> Erratum:
    """The sum of Lemma B.18 leaves out some overlaps."""
    every = every_meeting(definition)
    as_printed = partial(lies_in_range, definition=definition, profiles=printed_range)
    as_corrected = partial(lies_in_range, definition=definition, profiles=wider_range)
    return erratum(
        "proof",
        "typo",
        printed=r"""Lemma B.18, whose range has $r_0 + 1 \ge k_0$ and $r_{2\ell-1} \ge 2 k_{2\ell-2}$, bounds every
        overlap with $2r > 3k$.""",
        corrected=r"""The range must have $2 r_0 + 1 \ge k_0$ and $r_{2\ell-1} \ge k_{2\ell-2}$, since a vertex of an
        end level fills two slots. The printed one leaves out a shared last edge $(u, w, w)$.""",
        effect="None: Lemma B.18 passes on the wider range too.",
        refutation=exhaustive("Every overlap lies in the printed range", every, as_printed),
        repair=exhaustive("Every overlap lies in the wider range", every, as_corrected),
    )


def correlation_figure() -> Figure:
    """The squared correlation along n, at a growing length and at three fixed ones."""
    lengths = {"length log₄ n": None, "length 8": 8, "length 4": 4, "length 2": 2}
    series = []
    for name, length in lengths.items():
        values = [squared_correlation(n, order=3, regime=NEAR, length=length) for n in NEAR.sizes]
        series.append(Series(name, NEAR.sizes, values))
    series.append(Series("1 − 1/(2c⁴)", NEAR.sizes, [limit_at_order_3(NEAR.c)] * len(NEAR.sizes), dashed=True))
    return Figure(
        "The exact correlation of the tensor estimator",
        r"""Definition 3.1 at $\lambda = c n^{-3/4}$ with $c = 5/4$, for a $\pm 1$ spike and any noise. Every fixed
        length fails once $\sqrt{n}$ outgrows $(2c^4)^\ell$; a logarithmic one does not.""",
        [Panel("Order 3, width 1", "n", "squared correlation", series, log_x=True)],
        featured=True,
    )


@tensor_claim(
    "lemma-B.19",
    title="The open polynomial correlates with the spike",
    location="Appendix B.4",
    statement=r"""For $\ell = O(\log_\gamma n)$,
    $E \langle P, x \rangle / \sqrt{E \|P\|^2 E \|x\|^2} = \gamma^{-O(1)}$.""",
    hypotheses=ORDER_3 + r" Also $n = \omega(v^2 \Gamma^2 \mathrm{poly}(\ell))$.",
    finite_form=rf"""At width 1 the exact squared correlation tends to $1 - 1/(2 n^3 \lambda^4)$ for $\Gamma = 1$ and
    $\Gamma = \log_2 n$: {ALONG}, and at the paper's own $\gamma$. At length 2 the second moment equals the sum over all
    pairs of copies, as an identity in $n$ and $\lambda$. Theorem 1.4 covers larger widths.""",
    depends=("lemma-B.14", "lemma-B.15", "lemma-B.16", "lemma-B.17", "lemma-B.18"),
    asymptotic=True,
    full={"n": 8},
    most={"n": 14},
)
def lemma_b_19(rng: np.random.Generator, n: int = 5) -> Iterator[object]:
    families = open_families(order=3, length=2)
    yield symbolic("The second moment, pair by pair", *second_moments(families))

    goal = limit_at_order_3(NEAR.c)
    yield limit("At Γ = log₂ n", correlation_at_log_gamma, NEAR.sizes, to=goal, within=1e-3)
    yield control(limit("At Γ = n", correlation_at_linear_gamma, NEAR.sizes, to=goal, within=1e-3))
    for_signs = partial(squared_correlation, order=3, regime=NEAR)
    yield control(limit("The limit is 1 − 1/c⁴", for_signs, NEAR.sizes, to=limit_without_the_2(NEAR.c), within=1e-3))
    yield correlation_length_erratum()
    yield range_erratum(families.definition)

    yield sampled_signal("The mean of ⟨P, x⟩", families.catalog, n=n, rng=rng)
    yield sampled_variance("The variance of an entry", families.catalog, n=n, rng=rng)
    yield correlation_figure()
    yield Note(r"""The proof shows more than is stated: a squared correlation of $1 - O(1/\gamma)$, which is what
    Theorem 1.3 uses.""")
