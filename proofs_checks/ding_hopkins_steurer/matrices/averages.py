"""Section 2: averages of x over distinct vertices, and the mean of the walk matrix."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise, permutations
from math import factorial, log, perm, prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    at_least,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    sampled_mean,
)

from ..support.matrices.draws import matrices
from ..support.matrices.setting import HEAVY, SIZES, long_enough, matrix_claim
from ..support.matrices.spikes import (
    NAMED_SPIKES,
    Spike,
    dimension,
    elementary,
    flat,
    for_named_spike,
    for_spike,
    largest_square,
    moment_table,
    peaked,
    too_peaked,
    uneven,
    without,
)
from ..support.matrices.walks import Walk, chi, self_avoiding

# Lemma 2.2. The set V holds the first indices, and the parameter V is its size.


def upper_bound(*, n: int, V: int, t1: int, t2: int, largest: Any) -> Fraction:
    """(n / (n − |V|))^(t₁ + t₂) ‖x‖∞^(2 t₂), where `largest` is ‖x‖∞²."""
    return Fraction(n, n - V) ** (t1 + t2) * largest**t2


def bound_with_half_the_exponent(*, n: int, V: int, t1: int, t2: int, largest: Any) -> Fraction:
    """(n / (n − |V|))^(t₁ + t₂) ‖x‖∞^(2 ⌊t₂ / 2⌋), which is wrong."""
    return Fraction(n, n - V) ** (t1 + t2) * largest ** (t2 // 2)


def lower_bound(*, n: int, V: int, t: int, largest: Any) -> Fraction:
    """1 − t (|V| + t) ‖x‖∞² / n, where `largest` is ‖x‖∞²."""
    return 1 - Fraction(t * (V + t) * largest, n)


def s_is_bounded(x: Spike, V: int, *, most: int, upper: Callable[..., Fraction] = upper_bound) -> Iterator[Comparison]:
    """For 1 ≤ t₁ + t₂ ≤ `most`, S is at most the upper bound, and if t₂ = 0, at least the lower one."""
    n, largest = dimension(x), largest_square(x)
    for (t1, t2), S in moment_table(without(x, V), most).items():
        if t1 + t2 == 0:
            continue
        yield at_most(S, upper(n=n, V=V, t1=t1, t2=t2, largest=largest))
        if t2 == 0:
            yield at_least(S, lower_bound(n=n, V=V, t=t1, largest=largest))


def s_of_log_n_squares(x: Spike) -> Fraction:
    """S = t! e_t / (n − 1)_t at t₁ = t = log n, t₂ = 0 and |V| = 1, with e taken of the squares outside V."""
    n = dimension(x)
    t = round(log(n))
    return elementary(without(x, 1), t) * Fraction(factorial(t), perm(n - 1, t))


@matrix_claim(
    "lemma-2.2",
    title="Averages over distinct coordinates",
    location="Section 2; proof in appendix A.1",
    statement=r"""Draw $t_1 + t_2$ distinct vertices outside a set $V$, and let $S$ be the mean of the product of
        $x_v^2$ over the first $t_1$ and $x_v^4$ over the others. Then
        $S \le (1 + n^{-\Omega(1)}) \|x\|_\infty^{2 t_2}$, and $S \ge 1 - n^{-\Omega(1)}$ if $t_2 = 0$.""",
    hypotheses=r"$\|x\|^2 = n$, $\|x\|_\infty^2 = n^{1 - \Omega(1)}$, and $|V|, t_1, t_2 = O(\log n)$.",
    finite_form=r"""With $t = t_1 + t_2$ and any $x$ of squared norm $n$:
        $$S \le \left(\frac{n}{n - |V|}\right)^t \|x\|_\infty^{2 t_2}, \qquad
        S \ge 1 - \frac{t (|V| + t) \|x\|_\infty^2}{n} \quad (t_2 = 0).$$""",
    asymptotic=True,
    full={"n": tuple(range(4, 17)), "length": 8, "examples": 400},
    most={"n": 800, "length": 60, "examples": 10_000},
)
def lemma_2_2(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 9, 12), length: int = 5, examples: int = 30
) -> Iterator[object]:
    bounded = partial(s_is_bounded, most=length)
    yield exhaustive("Both bounds", grid(n=n, spike=NAMED_SPIKES, V=range(3)), for_named_spike(bounded))
    yield exhaustive(
        "Both bounds, for two entries of n^(1/4)", grid(n=SIZES, V=[0, 2, 9]), for_spike(peaked, bounded), kind="limit"
    )
    any_spike = {"x": strategies.spikes(7), "V": st.integers(0, 3)}
    yield fuzz("Both bounds, for any spike", bounded, rng=rng, examples=examples, **any_spike)

    tends_to_1 = partial(limit, along=SIZES, to=1)
    yield tends_to_1("S tends to 1, with log n squares", for_spike(peaked, s_of_log_n_squares), within=1e-4)
    yield control(tends_to_1("Without the bound on the entries", for_spike(too_peaked, s_of_log_n_squares), within=0.5))

    too_tightly = partial(bounded, V=0, upper=bound_with_half_the_exponent)
    yield control(exhaustive("Half the exponent of the largest entry", grid(n=[9]), for_spike(uneven, too_tightly)))


# Lemma 2.3


def mean_of_walk_matrix(x: Spike, lam: Any, length: int) -> Any:
    """E⟨P, x x′⟩ = λ^ℓ (ℓ + 1)! e_(ℓ+1)(x₁², …, xₙ²)."""
    return lam**length * factorial(length + 1) * elementary(x, length + 1)


def mean_walk_by_walk(x: Sequence[Fraction], lam: Fraction, length: int) -> Any:
    """Σ_(i ≠ j) xᵢ xⱼ Σ_α χ_α(λ x x′), over the self-avoiding walks α from i to j."""
    n = len(x)
    signal = [[lam * u * v for v in x] for u in x]
    total = Fraction(0)
    for i, j in permutations(range(n), 2):
        total += x[i] * x[j] * sum(chi(alpha, signal) for alpha in self_avoiding(n, length, i, j))
    return total


def closed_form_holds(x: Sequence[Fraction], length: int) -> Iterator[Comparison]:
    """The closed form and the symbolic layer both give the sum over walks."""
    if length >= len(x):
        return
    lam = Fraction(2, 3)
    by_walks = mean_walk_by_walk(x, lam, length)
    yield equal(by_walks, mean_of_walk_matrix(x, lam, length))
    yield equal(verify.mean(est.walk(length), x=x, lam=lam, projected=True), by_walks)


def ratio_to_printed_mean(x: Spike, *, snr: Fraction) -> Fraction:
    """E⟨P, x x′⟩ / (λ^ℓ n^(ℓ+1)) at ℓ = ⌈log n / log snr⌉. The powers of λ cancel."""
    n = dimension(x)
    length = long_enough(n, snr)
    return Fraction(mean_of_walk_matrix(x, lam=1, length=length), n ** (length + 1))


def projections(count: int, *, length: int, x: Sequence[Fraction], noise: str, rng: np.random.Generator) -> Array:
    """`count` draws of ⟨P, x x′⟩, at λ = 1."""
    P = est.evaluate(est.walk(length), matrices(count, x=x, lam=1, noise=noise, rng=rng))
    spike = np.array(x, dtype=float)
    return P @ spike @ spike


def sampled_projection(title: str, noise: str, rng: np.random.Generator) -> list[Evidence]:
    """Draws of ⟨P, x x′⟩, at length 3 and λ = 1, have the mean of the closed form."""
    x, length = uneven(5), 3
    exact = mean_of_walk_matrix(x, lam=1, length=length)
    return sampled_mean(
        title,
        partial(projections, length=length, x=x, noise=noise, rng=rng),
        exact=exact,
        variance=verify.variance(est.walk(length), x=x, lam=1, projected=True),
        wrong=exact * 3 / 2,
        variant="A mean half as large again",
    )


def printed_count(n: int, length: int) -> int:
    """(n − 2)! / (n − (ℓ − 1))!, rounded down."""
    return factorial(n - 2) // factorial(n - (length - 1))


def corrected_count(n: int, length: int) -> int:
    """(n − 2)! / (n − ℓ − 1)!."""
    return factorial(n - 2) // factorial(n - length - 1)


def counts_the_walks(n: int, length: int, *, count: Callable[[int, int], int]) -> Comparison | None:
    """The formula gives the number of self-avoiding walks from i to j, listed one by one."""
    if length >= n:
        return None
    return equal(len(self_avoiding(n, length)), count(n, length))


def count_erratum(n: Sequence[int], length: Sequence[int]) -> Erratum:
    """The number of walks from i to j."""
    return erratum(
        "proof",
        "typo",
        printed=r"There are $(n - 2)! / (n - (\ell - 1))!$ walks between $i$ and $j$.",
        corrected=r"There are $(n - 2)! / (n - \ell - 1)!$.",
        effect=r"None: the next line of the proof uses the right order, $n^{\ell - 1}$.",
        refutation=exhaustive(
            "The walks, counted one by one, against the printed number",
            grid(n=[4], length=[3]),
            partial(counts_the_walks, count=printed_count),
        ),
        repair=exhaustive(
            "The number of walks", grid(n=n, length=length), partial(counts_the_walks, count=corrected_count)
        ),
    )


def printed_product(alpha: Walk, x: Sequence[Fraction], lam: int) -> Any:
    """∏ λ x_(α_t) x_(α_(t+1)), over t from 1 to ℓ − 1."""
    return prod(lam * x[u] * x[v] for u, v in pairwise(alpha[1:]))


def corrected_product(alpha: Walk, x: Sequence[Fraction], lam: int) -> Any:
    """∏ λ x_(α_t) x_(α_(t+1)), over t from 0 to ℓ − 1."""
    return prod(lam * x[u] * x[v] for u, v in pairwise(alpha))


def sums_to_the_mean(length: int, lam: int, *, mean_of_walk: Callable[..., Any]) -> Comparison:
    """Summed over the walks from i to j on ℓ + 1 vertices, the formula gives E Pᵢⱼ."""
    x = uneven(length + 1)
    total = sum(mean_of_walk(alpha, x, lam) for alpha in self_avoiding(len(x), length))
    return equal(total, verify.mean(est.walk(length), x=x, lam=lam, at=(0, 1)))


def product_erratum() -> Erratum:
    """The first edge is missing from the mean of a walk."""
    return erratum(
        "proof",
        "typo",
        printed=r"The mean of a walk is $\prod_{t=1}^{\ell - 1} \lambda x_{\alpha_t} x_{\alpha_{t+1}}$.",
        corrected=r"The product starts at $t = 0$, so that it has a factor for each of the $\ell$ edges.",
        effect=r"None: the next line has $\lambda^\ell$.",
        refutation=exhaustive(
            "The printed product, from t = 1, against the mean",
            grid(length=[1], lam=[2]),
            partial(sums_to_the_mean, mean_of_walk=printed_product),
        ),
        repair=exhaustive(
            "The product from t = 0",
            grid(length=[1, 2, 3], lam=[2]),
            partial(sums_to_the_mean, mean_of_walk=corrected_product),
        ),
    )


@matrix_claim(
    "lemma-2.3",
    title="The mean of the walk matrix",
    location="Section 2",
    statement=r"$E \langle P(Y), x x^\top \rangle = (1 \pm o(1)) \lambda^\ell n^{\ell + 1}$.",
    hypotheses="Those of Lemma 2.1.",
    finite_form=r"""The mean is exactly $\lambda^\ell (\ell + 1)! \, e_{\ell + 1}(x_1^2, \ldots, x_n^2)$, where $e$ is
        the elementary symmetric polynomial. Its ratio to $\lambda^\ell n^{\ell + 1}$ is followed to $n = 10^{12}$.""",
    depends=("equation-1", "lemma-2.2"),
    asymptotic=True,
    full={"n": (4, 5, 6, 7, 8), "length": (1, 2, 3, 4, 5), "examples": 300},
    most={"n": 40, "length": 8, "snr": 10_000, "examples": 10_000},
)
def lemma_2_3(
    rng: np.random.Generator,
    n: tuple[int, ...] = (4, 5, 6),
    length: tuple[int, ...] = (1, 2, 3),
    snr: Fraction = Fraction(3, 2),
    examples: int = 20,
) -> Iterator[object]:
    yield exhaustive("The closed form, walk by walk", grid(n=n, length=length), for_spike(uneven, closed_form_holds))
    at_length_3 = partial(closed_form_holds, length=3)
    yield fuzz("The closed form, for any spike", at_length_3, rng=rng, examples=examples, x=strategies.spikes(5))

    ratio = partial(ratio_to_printed_mean, snr=snr)
    yield limit("The ratio, for a flat spike", for_spike(flat, ratio), SIZES, to=1, within=1e-3)
    yield limit("The ratio, for two entries of n^(1/4)", for_spike(peaked, ratio), SIZES, to=1, within=1e-3)
    yield control(limit("An entry of order n^(1/2)", for_spike(too_peaked, ratio), SIZES, to=1, within=0.5))

    for noise in HEAVY:
        yield sampled_projection(f"The sampled mean, under {noise}", noise, rng)
    yield count_erratum(n, length)
    yield product_erratum()
