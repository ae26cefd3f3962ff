"""Appendix C.2, the remarks after Lemma C.8: a constant width, a statistic in linear time, and the matrix case."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, product
from math import comb, log, sqrt
from typing import Any

import numpy as np
import sympy

import estimators as est
import verify
from estimators.core.inputs import Array
from estimators.detection.threshold import cantelli
from estimators.families import Family
from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    Untested,
    at_least,
    at_most,
    close,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    proof,
    sampled_mean,
)
from verify.proofs.outcome import Proof

from ..support.tensors import moment_proofs
from ..support.tensors.moment_checks import GENERIC_LAM
from ..support.tensors.regimes import FAINTER, NEAR, excess
from ..support.tensors.sampling import NOISES, sampled_variance
from ..support.tensors.setting import LAM, MODEL, N, tensor_claim
from .detection import VARIANCE
from .even_divergence import edge_factor

STATISTIC_LAM = 0.3  # the statistic is compared on one tensor, for which any signal serves
SAMPLED_LAM = 0.5  # here λ is twice λ², so the control is far from the mean
REMARK_WIDTHS = (1, 10, 100, 1000)


def mirror_statistic(Y: Any, order: int) -> Any:
    """S = Σ Y_(i₁…i_p) Y_(i_p…i₁) over i₁ < … < i_p, for one tensor or a batch."""
    n = Y.shape[-1]
    return sum(Y[..., *index] * Y[..., *reversed(index)] for index in combinations(range(n), order))


def reads_at_most_the_tensor(n: int, order: int) -> Iterator[Comparison]:
    """S has C(n, p) terms, as its value on ones shows. Their two factors each are at most the n^p entries."""
    ones = np.ones((n,) * order, dtype=int)
    terms = int(mirror_statistic(ones, order))
    yield equal(terms, comb(n, order))
    yield at_most(2 * terms, ones.size)


def mirror_terms(order: int) -> Family:
    """Every product of an entry and its mirror image. At order 2 that is S; above it, S takes one per index set."""
    entry = tuple(range(order))
    return est.Family([entry, entry[::-1]], ordered=True)


def mean_of_terms(lam: Any, m: Any) -> Any:
    """λ² m, for m such products."""
    return lam**2 * m


def mean_linear_in_lam(lam: Any, m: Any) -> Any:
    """Wrong: λ m."""
    return lam * m


def variance_of_terms(lam: Any, m: Any) -> Any:
    """(1 + 2λ²) m, for m such products."""
    return (1 + 2 * lam**2) * m


def terms_have_these_moments(order: int) -> Iterator[Comparison]:
    """The sum of all m products has mean λ²m and variance (1 + 2λ²)m, as identities in n and λ."""
    terms = mirror_terms(order)
    m = verify.size(terms, N)
    yield equal(verify.mean(terms, n=N, lam=LAM), mean_of_terms(LAM, m))
    yield equal(verify.variance(terms, n=N, lam=LAM), variance_of_terms(LAM, m))


def detect_standardizes_the_sum(order: int, *, n: int, rng: np.random.Generator) -> Iterator[Comparison]:
    """For noise of variance σ², the statistic of the linear test is z = S / (σ² √C(n, p)), with Cantelli's p-value."""
    Y, _ = est.spiked_tensor(n, order, STATISTIC_LAM, noise="student-t(3)", rng=rng)
    Y *= sqrt(VARIANCE)
    z = mirror_statistic(Y, order) / (VARIANCE * sqrt(comb(n, order)))
    found = est.detect(Y, "linear", variance=VARIANCE)
    yield close(found.statistic, z)
    yield close(found.p_value, cantelli(z))


def detect_falls_back_on_markov(order: int, *, n: int, rng: np.random.Generator) -> Iterator[Comparison]:
    """On symmetric data S is a sum of squares with null mean σ² C(n, p), and Markov's p-value is that mean over S."""
    Y, _ = est.spiked_tensor(n, order, STATISTIC_LAM, noise="rademacher", symmetric=True, rng=rng)
    S = mirror_statistic(Y, order)
    for variance in (VARIANCE, 1 / VARIANCE):  # S falls below its null mean under the first, and above under the second
        null_mean = variance * comb(n, order)
        found = est.detect(Y, "linear", variance=variance)
        yield close(found.statistic, S / null_mean)
        yield close(found.p_value, min(null_mean / S, 1))


def sample_mirror_statistic(count: int, *, n: int, noise: str, rng: np.random.Generator) -> Array:
    """Independent samples of S at order 2 and λ = 1/2."""
    Y, _ = est.spiked_tensor(n, order=2, lam=SAMPLED_LAM, noise=noise, rng=rng, size=count)
    return mirror_statistic(Y, order=2)


def sampled_mirror_mean(title: str, *, n: int, noise: str, rng: np.random.Generator) -> list[Evidence]:
    """The sampled mean of S at order 2 is λ² C(n, 2), and not λ C(n, 2)."""
    m = comb(n, 2)
    return sampled_mean(
        title,
        partial(sample_mirror_statistic, n=n, noise=noise, rng=rng),
        exact=mean_of_terms(SAMPLED_LAM, m),
        variance=variance_of_terms(SAMPLED_LAM, m),
        wrong=mean_linear_in_lam(SAMPLED_LAM, m),
        variant="λ for λ²",
    )


@cache
def relative_variance_of_a_term() -> Any:
    """The variance of one product over its squared mean, at order 4, in the symbol λ."""
    terms, n = mirror_terms(order=4), 4
    return verify.variance(terms, n=n, lam=LAM) * verify.size(terms, n) / verify.mean(terms, n=n, lam=LAM) ** 2


def relative_variance_of_sum(n: int, *, c: float) -> Any:
    """Var S / (E S)² at order 4 and λ = c/n: that of one term, over C(n, 4)."""
    return relative_variance_of_a_term().subs(LAM, c / n) / comb(n, 4)


def relative_variance_at_log_n(n: int) -> Any:
    """Var S / (E S)² at order 4 and λ = log(n)/n."""
    return relative_variance_of_sum(n, c=log(n))


def variance_bound(n: Any, lam: Any, order: int) -> Any:
    """(1 + 2λ²) p^p / (n^p λ⁴), which vanishes if λ n^(p/4) grows."""
    return (1 + 2 * lam**2) * order**order / (n**order * lam**4)


def without_the_cross_terms(n: Any, lam: Any, order: int) -> Any:
    """Too small: the bound with 1 + λ² in place of 1 + 2λ²."""
    return variance_bound(n, lam, order) * (1 + lam**2) / (1 + 2 * lam**2)


def statistic_concentrates(order: int, *, bound: Callable[[Any, Any, int], Any]) -> Proof:
    """For a ±1 spike, Var S / (E S)² is at most the bound for all n ≥ p."""
    n, lam = moment_proofs.N, moment_proofs.LAM
    m = sympy.binomial(n, order)
    return verify.prove(variance_of_terms(lam, m) / mean_of_terms(lam, m) ** 2 <= bound(n, lam, order), n >= order)


def moments_match_outcomes(n: int, order: int) -> Iterator[Comparison]:
    """Over every ±1 noise on the entries that S reads, and for a spike of mixed signs, S has those two moments."""
    x, lam, m = np.resize([1, -1, -1], n), GENERIC_LAM, comb(n, order)
    entries = [entry for index in combinations(range(n), order) for entry in (index, index[::-1])]
    noises = np.array(list(product((1, -1), repeat=len(entries))), dtype=object)
    Y: Any = np.zeros((len(noises), *(n,) * order), dtype=object)
    for entry, noise in zip(entries, noises.T, strict=True):
        Y[:, *entry] = lam * int(x[list(entry)].prod()) + noise
    S = mirror_statistic(Y, order)
    yield equal(S.mean(), mean_of_terms(lam, m))
    yield equal((S**2).mean() - S.mean() ** 2, variance_of_terms(lam, m))


def the_two_tests_for_all_n() -> Iterator[object]:
    """The proofs for the statistic S and for the matrix case, and the tests of their encodings."""
    yield proof(
        "The relative variance of S, for all n",
        partial(statistic_concentrates, bound=variance_bound),
        cases=grid(order=[2, 3, 4]),
        scope=(
            "for all λ > 0 and n ≥ p, at orders 2 to 4, for ±1 spikes: Var S / (E S)² ≤ (1 + 2λ²) p^p / (n^p λ⁴). "
            "Trusted: the mean and the variance of S, which are tested over every ±1 noise."
        ),
        wrong=partial(statistic_concentrates, bound=without_the_cross_terms),
        variant="1 + λ² in place of 1 + 2λ²",
    )
    shapes = [{"n": 3, "order": 2}, {"n": 4, "order": 3}, {"n": 4, "order": 4}]
    yield exhaustive("The moments of S, over every outcome", shapes, moments_match_outcomes)
    yield moment_proofs.concentration_proof(order=2, lengths=[3, 4], covers="part")


def cycle_excess_over_rate(n: int) -> Any:
    """Var P / (E P)² for the cycles of length ℓ = log₄ n in a symmetric matrix, over 2ℓ / (nλ²)^ℓ."""
    length, lam = NEAR.length(n), NEAR.lam(2, n)
    cycles = est.cycle(length)
    rate = 2 * length / (n * lam**2) ** length
    return verify.variance(cycles, n=n, lam=lam) / verify.mean(cycles, n=n, lam=lam) ** 2 / rate


def remarks_c(v: int) -> float:
    """λ n^(p/4) = 1/v."""
    return 1 / v


def theorems_c(v: int) -> float:
    """λ n^(p/4) = 1/v^((p − 2)/4), at p = 4."""
    return v**-0.5


def edge_gains(width: int, *, c: Callable[[int], float]) -> Iterator[Comparison]:
    """At order 4 and λ = c(v)/n, an edge multiplies Σ (E χ_α)² by at least 1, and by at most (p/2)^(p/2) = 4."""
    factor = edge_factor(order=4, width=width, c=c(width))
    yield at_least(factor, 1)
    yield at_most(factor, 4)


def width_is_that_of_the_theorem() -> Iterator[Evidence]:
    """At order 4, λ n √v = 1 is enough at every width, and λ n v = 1 alone is not."""
    widths = list(grid(width=REMARK_WIDTHS))
    yield exhaustive("An edge's factor at λ = 1/(n √v)", widths, partial(edge_gains, c=theorems_c))
    rejected = exhaustive("λ = 1/(n v) is enough at every width", widths, partial(edge_gains, c=remarks_c))
    yield control(rejected.with_sides("an edge's factor", "the bound"))


CHOICE_OF_WIDTH = Reading(
    printed=r"For $\lambda = \Omega(n^{-p/4})$ one may take $c_p \lambda n^{p/4} v > 1$, with a constant $v$.",
    read_as=r"""The order is $p \ge 4$, and a large enough constant $v$ is chosen: one that meets Theorem C.3's
    $c_p n^{p/4} v^{(p-2)/4} \lambda = 1 + \Omega(1)$ too. At order 4 the remark's inequality alone is not enough, and
    from order 6 on it is. At order 2 no width helps, and the next remark treats that case.""",
    because="""The remark only says that a constant width can be chosen, and it stands beside the proof of Theorem C.3.
    The exponent of $v$ may also have been lost in extraction.""",
)
TIME_HAS_ROOM = Untested(
    what=r"The exponent in the time $O(n^{2pv})$",
    because=r"""It is more than is needed, so its near misses are true as well. Lemma C.8 checks that the work is $2^K$
    times a polynomial in $n$ of degree exactly $3pv/2$, for $K$ colors.""",
)


@tensor_claim(
    "remark-C.8",
    title="A linear-time statistic, and the matrix case",
    location="Appendix C.2, the remarks after Lemma C.8",
    statement=r"""For $\lambda = \Omega(n^{-p/4})$, one may take $c_p \lambda n^{p/4} v > 1$ with a constant width,
    and detect the spike in time $O(n^{2pv})$. For $\lambda = \omega(n^{-p/4})$, it is enough to threshold
    $S = \sum_{i_1 < \cdots < i_p} Y_{i_1 \ldots i_p} Y_{i_p \ldots i_1}$, which takes linear time. At $p = 2$ and
    $v = 1$ the polynomial detects a spiked matrix once $\lambda = (1 + \Omega(1)) n^{-1/2}$.""",
    hypotheses=MODEL + " The statistic $S$ needs an entry and its mirror image to be independent.",
    finite_form=r"""For a $\pm 1$ spike and $m = \binom{n}{p}$, $S$ has mean $\lambda^2 m$ and variance
    $(1 + 2\lambda^2) m$, so its relative variance vanishes when $\lambda n^{p/4}$ grows, and only then. At $p = 2$ the
    exact excess tends to 0 at $\lambda \sqrt{n} = 5/4$, for directed cycles and, like $2\ell / (n \lambda^2)^\ell$, for
    cycles in a symmetric matrix. Linear time means that $S$ has at most one factor for each of the $n^p$ entries.""",
    depends=("theorem-B.3", "lemma-C.6", "lemma-C.7"),
    asymptotic=True,
    full={"order": (2, 3, 4, 5)},
    most={"n": 80, "order": 8},
)
def remark_c_8(rng: np.random.Generator, n: int = 6, order: tuple[int, ...] = (2, 4)) -> Iterator[object]:
    yield exhaustive("The moments of the terms", grid(order=[2, 3, 4]), terms_have_these_moments, kind="symbolic")
    yield sampled_variance("The variance of S", mirror_terms(order=2), n=n, rng=rng)
    is_standardized = partial(detect_standardizes_the_sum, n=n, rng=rng)
    yield exhaustive("The statistic of detect is S, standardized", grid(order=order), is_standardized)
    by_markov = partial(detect_falls_back_on_markov, n=n, rng=rng)
    yield exhaustive("On symmetric data it is S over its null mean", grid(order=order), by_markov)
    for name, noise in NOISES.items():
        yield sampled_mirror_mean(f"The mean of S under {name}", n=n, noise=noise, rng=rng)

    vanishes = partial(limit, along=NEAR.sizes, to=0, within=1e-3)
    yield vanishes("The relative variance at p = 4, λ = log(n)/n", relative_variance_at_log_n)
    at_constant_c = partial(relative_variance_of_sum, c=5)
    yield limit("At λ = 5/n it tends to 4!/5⁴", at_constant_c, NEAR.sizes, to=24 / 5**4, within=1e-9)
    yield control(vanishes("λ = 5/n is enough", at_constant_c).with_sides("the relative variance", "the claimed limit"))
    yield vanishes("The excess of directed cycles", partial(excess, order=2, regime=NEAR))
    rejected = vanishes("The exponent 1/2 + 1/40 serves too", partial(excess, order=2, regime=FAINTER))
    yield control(rejected.with_sides("the relative variance", "the claimed limit"))
    yield limit("That of undirected cycles, over 2ℓ/(nλ²)^ℓ", cycle_excess_over_rate, NEAR.sizes, to=1, within=1e-3)
    yield width_is_that_of_the_theorem()
    yield exhaustive("S takes linear time", grid(n=[5, 9], order=[2, 3, 4]), reads_at_most_the_tensor)
    yield the_two_tests_for_all_n(), CHOICE_OF_WIDTH, TIME_HAS_ROOM
