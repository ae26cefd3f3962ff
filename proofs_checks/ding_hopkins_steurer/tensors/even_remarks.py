"""Appendix C.2, the remarks after Lemma C.8: a constant width, a statistic in linear time, and the matrix case."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations
from math import comb, log, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from estimators.families import Family
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    at_least,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    sampled_mean,
)

from ..support.tensors.regimes import NEAR, excess
from ..support.tensors.sampling import NOISES, sampled_variance
from ..support.tensors.setting import LAM, MODEL, N, tensor_claim
from .even_detection import edge_factor

STATISTIC_LAM = 0.3  # the statistic is compared on one tensor, for which any signal serves
SAMPLED_LAM = 0.5  # here λ is twice λ², so the control is far from the mean
REMARK_WIDTHS = (1, 10, 100, 1000)


def mirror_statistic(Y: Any, order: int) -> Any:
    """S = Σ Y_(i₁…i_p) Y_(i_p…i₁) over i₁ < … < i_p, for one tensor or a batch."""
    n = Y.shape[-1]
    return sum(Y[..., *index] * Y[..., *reversed(index)] for index in combinations(range(n), order))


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


def detect_standardizes_the_sum(order: int, *, n: int, rng: np.random.Generator) -> Comparison:
    """The statistic of the linear test is S / √C(n, p)."""
    Y, _ = est.spiked_tensor(n, order, STATISTIC_LAM, noise="student-t(3)", rng=rng)
    found = est.detect(Y, "linear", variance=1)
    return close(found.statistic, mirror_statistic(Y, order) / sqrt(comb(n, order)))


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


def cycle_excess_over_rate(n: int) -> Any:
    """Var P / (E P)² for the cycles of length ℓ = log₄ n in a symmetric matrix, over 2ℓ / (nλ²)^ℓ."""
    length, lam = NEAR.length(n), NEAR.lam(2, n)
    cycles = est.cycle(length)
    rate = 2 * length / (n * lam**2) ** length
    return verify.variance(cycles, n=n, lam=lam) / verify.mean(cycles, n=n, lam=lam) ** 2 / rate


def printed_c(v: int) -> float:
    """λ n^(p/4) = 1/v."""
    return 1 / v


def corrected_c(v: int) -> float:
    """λ n^(p/4) = 1/v^((p − 2)/4), at p = 4."""
    return v**-0.5


def shortfall_over_root(v: int) -> float:
    """1 / (an edge's factor at the printed λ) / √v, at order 4. It would vanish if the factor stayed away from 0."""
    return 1 / edge_factor(order=4, width=v, c=printed_c(v)) / sqrt(v)


def edge_gains(width: int) -> Comparison:
    """At order 4 and the corrected λ, an edge's factor is at least 1."""
    return at_least(edge_factor(order=4, width=width, c=corrected_c(width)), 1)


def width_condition_erratum() -> Erratum:
    """The printed condition has the wrong power of v."""
    return erratum(
        "statement",
        "typo",
        printed=r"$c_p \lambda n^{p/4} v > 1$",
        corrected=r"""$c_p \lambda n^{p/4} v^{(p-2)/4} > 1$, as in Theorem C.3. The printed condition is that one at
        $p = 6$, and suffices above. At order 4 and $\lambda n = C/v$, each edge multiplies $\sum (E \chi_\alpha)^2$ by
        about $4 C^2 / (e v)$, which is below 1 for a large $v$, whatever $C$ is.""",
        effect="None: the theorem has the right power.",
        refutation=limit(
            "At λ = C/(n v), C² over an edge's factor is o(√v), as it would be if it were bounded",
            shortfall_over_root,
            REMARK_WIDTHS,
            to=0,
            within=1,
            name="v",
        ),
        repair=exhaustive("An edge's factor at λ = 1/(n √v)", grid(width=REMARK_WIDTHS), edge_gains),
    )


@tensor_claim(
    "remark-C.8",
    title="A linear-time statistic, and the matrix case",
    location="Appendix C.2, the remarks after Lemma C.8",
    statement=r"""For $\lambda = \Omega(n^{-p/4})$, a constant width with $c_p \lambda n^{p/4} v > 1$ detects the spike.
    For $\lambda = \omega(n^{-p/4})$, so does $S = \sum_{i_1 < \cdots < i_p} Y_{i_1 \ldots i_p} Y_{i_p \ldots i_1}$. At
    $p = 2$ and $v = 1$ the polynomial detects a spiked matrix once $\lambda \sqrt{n} \ge 1 + \Omega(1)$.""",
    hypotheses=MODEL + " The statistic $S$ needs an entry and its mirror image to be independent.",
    finite_form=r"""For a $\pm 1$ spike and $m = \binom{n}{p}$, $S$ has mean $\lambda^2 m$ and variance
    $(1 + 2\lambda^2) m$, so its relative variance vanishes when $\lambda n^{p/4}$ grows, and only then. At $p = 2$ the
    exact excess tends to 0 at $\lambda \sqrt{n} = 5/4$, for directed cycles and, like $2\ell / (n \lambda^2)^\ell$, for
    cycles in a symmetric matrix.""",
    depends=("theorem-B.3", "lemma-C.6", "lemma-C.7"),
    asymptotic=True,
    full={"order": (2, 3, 4, 5)},
    most={"n": 80, "order": 8},
)
def remark_c_8(rng: np.random.Generator, n: int = 6, order: tuple[int, ...] = (2, 4)) -> Iterator[object]:
    orders = grid(order=[2, 3, 4])
    yield exhaustive(
        "The terms are uncorrelated, with these moments", orders, terms_have_these_moments, kind="symbolic"
    )
    yield sampled_variance("The variance of S", mirror_terms(order=2), n=n, rng=rng)
    is_standardized = partial(detect_standardizes_the_sum, n=n, rng=rng)
    yield exhaustive("The statistic of detect is S, standardized", grid(order=order), is_standardized)
    for name, noise in NOISES.items():
        yield sampled_mirror_mean(f"The mean of S under {name}", n=n, noise=noise, rng=rng)
    yield limit(
        "The relative variance at p = 4, λ = log(n)/n", relative_variance_at_log_n, NEAR.sizes, to=0, within=1e-3
    )
    yield control(limit("λ = 5/n is enough", partial(relative_variance_of_sum, c=5), NEAR.sizes, to=0, within=1e-3))

    yield limit("The excess of directed cycles", partial(excess, order=2, regime=NEAR), NEAR.sizes, to=0, within=1e-3)
    yield limit("That of undirected cycles, over 2ℓ/(nλ²)^ℓ", cycle_excess_over_rate, NEAR.sizes, to=1, within=1e-3)
    yield width_condition_erratum()
