"""Lemma 2.1 for spikes of signs, for all n and all lengths at once.

Put u = 1 / (λ² n), and let R = E[Pᵢⱼ²] / E[Pᵢⱼ]². Each shared edge of two walks brings λ² + 1. Multiplied out, R is the
sum, over sets S of edges, of λ^(−2|S|) times the square of the share of walks that hold S. If S has m edges and c
segments that touch neither end, that is

    R = Σ_(m < ℓ) u^m Σ_c T(m, c) + u^ℓ n T(ℓ − 1, 0) / ℓ,

where T is `term`, and the last summand is for an S that is a whole walk. The steps of `second_moment_is_bounded` bound
each Σ_c T(m, c) by (1 + 2ℓ³/n)(m + 1), and the last summand by (1 + 2ℓ³/n) n u^ℓ.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import sympy
from sympy import Eq, binomial, factorial, ff

import estimators as est
import verify
from verify import Process, Proof, Step, prove
from verify.harness import Comparison, Evidence, Note, at_least, at_most, equal, exhaustive, grid, proof

from ..support.matrices.pair_sums import PairSums

n, length, m, c = sympy.symbols("n ell m c", integer=True)
u, g, delta = sympy.symbols("u g delta", positive=True)
total, last, following, power = sympy.symbols("total last following power", real=True)

# The closed form


def term(*, n: Any, length: Any, m: Any, c: Any) -> Any:
    """T(m, c) = n^m C(m + 1, c + 1) C(ℓ − m − 1, c)² c! 2^c / (n − 2)_(m + c), for c ≤ min(m, ℓ − m − 1)."""
    segments = binomial(m + 1, c + 1)  # the lengths of the c inner segments, and of the two at the ends
    gaps = binomial(length - m - 1, c)  # the lengths of the gaps between them, in one walk
    orders = factorial(c) * 2**c  # their order and directions in the second walk
    return n**m * segments * gaps**2 * orders / ff(n - 2, m + c)


def closed_form(n: int, length: int, u: Fraction) -> Any:
    """R = Σ_(m < ℓ) u^m Σ_c T(m, c) + u^ℓ n T(ℓ − 1, 0) / ℓ."""
    T = partial(term, n=n, length=length)
    parts = sum(u**m * T(m=m, c=c) for m in range(length) for c in range(min(m, length - m - 1) + 1))
    return parts + u**length * n * T(m=length - 1, c=0) / length


def squared_correlation(n: Any, R: Any) -> Any:
    """(n − 1) / (n R), since the n (n − 1) entries of P have the same moments, up to the sign xᵢ xⱼ."""
    return (n - 1) / (n * R)


def closed_form_is_the_listing(n: int, length: int) -> Comparison:
    """The closed form is E[Pᵢⱼ²] / E[Pᵢⱼ]², summed pair by pair for a spike with both signs."""
    walk, sums = est.walk(length), PairSums(x=[(-1) ** v for v in range(n)], lam=Fraction(2, 3))
    R = sums.product_moment(walk, walk) / sums.mean(walk) ** 2
    return equal(closed_form(n, length, u=1 / (sums.lam**2 * n)), R)


def closed_form_gives_the_correlation(length: int) -> Iterator[Comparison]:
    """It gives the symbolic layer's correlation. At the least n of the proof, the chain's two conclusions hold."""
    n, u = length**3, Fraction(1, 64)  # so that (λ² n)^ℓ ≥ n² at each length from 2 on
    R = closed_form(n, length, u)
    exact = verify.correlation(est.walk(length), n=n, lam=1 / sympy.sqrt(u * n)) ** 2
    yield equal(squared_correlation(n, R), exact)
    series = sum((m + 1) * u**m for m in range(length))
    yield at_most(R, slack(sympy.Integer(n), length) * (n * u**length + series))
    yield at_least(exact, least_squared_correlation(sympy.Integer(n), length, u))


# The bounds


def slack(n: Any, length: Any) -> Any:
    """1 + 2ℓ³/n."""
    return 1 + 2 * length**3 / n


def distinct_vertices(n: Any, m: Any) -> Any:
    """1 − m (m + 3) / (2n), a lower bound on (n − 2)_m / n^m."""
    return 1 - m * (m + 3) / (2 * n)


def least_squared_correlation(n: Any, length: Any, u: Any) -> Any:
    """(1 − u)² / (1 + 3ℓ³/n)."""
    return (1 - u) ** 2 / (1 + 3 * length**3 / n)


def first_term_is_at_most(bound: Any) -> Proof:
    """T(m, 0) (1 − m (m + 3) / (2n)) is at most the bound, by induction on m."""
    first = term(n=n, length=length, m=m, c=0)
    return prove(first * distinct_vertices(n, m) <= bound, where=[m >= 0, n >= m + 2])


def geometric_series_is_bounded() -> Proof:
    """If each term is at most g / (1 + g) times the one before, the sum is at most 1 + g times the first."""
    one_more = Step({total: total + following, last: following}, when=[following >= 0, following * (1 + g) <= g * last])
    series = Process({total: 1, last: 1}, [one_more], parameters=[g])
    return series.prove(total <= 1 + g, invariant=[last >= 0, total + g * last <= 1 + g])


def weighted_series_is_at_most(bound: Any) -> Proof:
    """Σ (m + 1) u^m is at most the bound, for u < 1. The invariant adds the whole tail, and clears (1 − u)²."""
    one_more = Step({m: m + 1, power: power * u, total: total + (m + 1) * power})
    series = Process({m: 0, power: 1, total: 0}, [one_more], parameters=[u], where=u < 1)
    with_the_tail = total * (1 - u) ** 2 + power * (1 + m * (1 - u))
    return series.prove(total <= bound, invariant=[m >= 0, power >= 0, with_the_tail <= 1])


def second_moment_is_bounded() -> Iterator[Proof]:
    """R ≤ (1 + 2ℓ³/n) (n u^ℓ + Σ_(m < ℓ) (m + 1) u^m), for ℓ ≥ 2 and n ≥ ℓ³."""
    T = partial(term, n=n, length=length, m=m)
    has_next_term = [c >= 0, m >= c + 1, length >= m + c + 2, n >= length + 1]
    ratio = 2 * (m - c) * (length - m - c - 1) ** 2 / ((c + 1) * (c + 2) * (n - 2 - m - c))
    most_ratio = m * (length - m - 1) ** 2 / (n - length)
    growth = length**3 / (2 * n)  # the g of the geometric series

    # 1. The first term of each sum over c is about m + 1.
    yield first_term_is_at_most(m + 1)
    # 2. The later terms fall geometrically, so the sum is at most 1 + ℓ³/(2n) times the first.
    yield prove(Eq(T(c=c + 1) / T(c=c), ratio, evaluate=False), where=has_next_term)
    yield prove(ratio <= most_ratio, where=has_next_term)
    yield prove(most_ratio * (1 + growth) <= growth, where=[m >= 1, length >= m + 2, n >= length**3])
    yield geometric_series_is_bounded()
    # 3. The two losses together are within the slack.
    in_range = [m >= 0, length >= m + 1, length >= 2, n >= length**3]
    yield prove(1 + growth <= slack(n, length) * distinct_vertices(n, m), where=in_range)


def correlation_is_bounded(limiting: Callable[[Any], Any]) -> Iterator[Proof]:
    """If also u < 1 and u^ℓ ≤ 1/n², the squared correlation is at least (1 − u)² / (1 + 3ℓ³/n)."""
    yield from second_moment_is_bounded()

    # 4. The series is bounded, however long the walks are.
    whole_series = 1 / (1 - u) ** 2
    yield weighted_series_is_at_most(whole_series)
    # 5. With n u^ℓ ≤ 1/n, that bounds R, and so the correlation.
    largest_R = slack(n, length) * (1 / n + whole_series)
    conclusion = squared_correlation(n, largest_R) >= least_squared_correlation(n, length, u)
    yield prove(conclusion, where=[length >= 2, n >= length**3, u < 1])
    # 6. At λ √n = 1 + δ, the limit 1 − u is δ^O(1).
    yield prove(limiting(1 + delta) >= delta / (1 + delta))


THE_CHAIN = Note(
    r"""The proof for signs. With $u = 1 / (\lambda^2 n)$, the ratio $R = E P_{ij}^2 / (E P_{ij})^2$ is exactly
    $\sum_{m < \ell} u^m \sum_c T(m, c) + u^\ell n \, T(\ell - 1, 0) / \ell$, where
    $$T(m, c) = \binom{m + 1}{c + 1} \binom{\ell - m - 1}{c}^2 \frac{c! \, 2^c n^m}{(n - 2)_{m + c}}.$$
    Let $\ell \ge 2$ and $n \ge \ell^3$. The certificates show that $T(m, 0) (1 - m (m + 3) / (2n)) \le m + 1$; that the
    terms fall geometrically in $c$, so that $\sum_c T(m, c) \le (1 + \ell^3 / (2n)) T(m, 0)$; and that the two losses
    together are at most $1 + 2 \ell^3 / n$. Hence
    $$R \le (1 + 2 \ell^3 / n) \Big( n u^\ell + \sum_{m < \ell} (m + 1) u^m \Big).$$
    They also show that this series is at most $(1 - u)^{-2}$. So once $(\lambda^2 n)^\ell \ge n^2$, the squared
    correlation $(n - 1) / (n R)$ is at least $(1 - u)^2 / (1 + 3 \ell^3 / n)$, and the correlation is at least
    $\delta / (2 + 2 \delta)$. Other spikes have no such closed form, and for them the lemma is checked, not proved."""
)


def proved_for_signs(limiting: Callable[[Any], Any]) -> Iterator[list[Evidence] | Evidence | Note]:
    """The chain of certificates, and the tests of its closed form. `limiting` is 1 − u, as a function of snr."""
    yield proof(
        "The squared correlation is at least (1 − 1/snr²)² / (1 + 3ℓ³/n)",
        partial(correlation_is_bounded, limiting),
        scope="for ±1 spikes, all snr > 1, and all n and all lengths ℓ ≥ 2 with ℓ³ ≤ n and (λ² n)^ℓ ≥ n². Trusted: "
        "the closed form of the second moment, which is tested against a listing of pairs and the symbolic "
        "layer, and that the certified steps join as the note says.",
        covers="main",
        wrong=partial(first_term_is_at_most, 1),
        variant="Without the factor m + 1, as in the printed count of pairs",
    )
    yield THE_CHAIN
    listed = [*grid(n=[5], length=[2, 3, 4]), {"n": 6, "length": 5}]
    yield exhaustive("The proof's closed form, pair by pair", listed, closed_form_is_the_listing)
    longer = grid(length=[2, 3, 7, 12])
    yield exhaustive("That form and the proof's bounds, at greater lengths", longer, closed_form_gives_the_correlation)
