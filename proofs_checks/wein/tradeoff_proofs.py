"""The exponent of the threshold λ² = 8 log(2N / failure) / d, and the cost of a level, from bounds on N and d."""

from collections.abc import Callable, Iterator
from functools import partial
from math import comb
from typing import Any

import sympy

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, equal, exhaustive, grid, proof
from verify.kikuchi import kikuchi_degree

from .set_proofs import same

Exponent = Callable[[Any, Any], Any]  # (p, δ) -> the power of n in λ

n, level, h = sympy.symbols("n l h", integer=True, positive=True)  # p = 2h
k = sympy.Symbol("k", integer=True)  # the factors so far
ratio, delta = sympy.symbols("ratio delta", real=True)


def ratios() -> dict[str, Process]:
    """Four ratios, each built factor by factor from C(a, k + 1) = C(a, k) (a − k) / (k + 1), for h ≤ l ≤ n/2."""
    of_d = (level - k) * (n - level - k) / (k + 1) ** 2
    of_rows = (n - level + k + 1) / (k + 1)  # those of C(n, l), with the numerators in increasing order
    factors = {
        "(l n)^h / d": (level * n / of_d, h),
        "d / (l n / 2h⁴)^h": (of_d * 2 * h**4 / (level * n), h),
        "n^l / N": (n / of_rows, level),
        "N / 2^l": (of_rows / 2, level),
    }
    return {name: product_of(factor, length) for name, (factor, length) in factors.items()}


def product_of(factor: sympy.Expr, length: sympy.Symbol) -> Process:
    """The product of a factor over 0 ≤ k < length."""
    one_factor = Step({k: k + 1, ratio: ratio * factor}, when=[k >= 0, k < length])
    return Process({k: 0, ratio: 1}, [one_factor], parameters=[n, level, h], where=[length <= level, 2 * level <= n])


def threshold_has(exponent: Exponent) -> Iterator[Proof]:
    """No ratio is below 1. So log N is l up to a factor log n, d is (l n)^h up to a constant, and λ² is l / (l n)^h."""
    power_of_level, power_of_d = delta, h * (1 + delta)
    yield prove(same((power_of_level - power_of_d) / 2, exponent(2 * h, delta)))
    for process in ratios().values():
        yield process.prove(ratio >= 1)


def ratios_are_literal(size: int, ell: int, half: int) -> Comparison:
    """Each product, run to its end, is the ratio that it is named for."""
    d = sympy.Integer(kikuchi_degree(size, 2 * half, ell))
    rows = sympy.Integer(comb(size, ell))
    scale = (ell * size) ** half
    expected = [scale / d, d * (2 * half**4) ** half / scale, size**ell / rows, rows / 2**ell]
    runs = zip(ratios().values(), [half, half, ell, ell], strict=True)
    ends = [process.run([{}] * length, {n: size, level: ell, h: half}) for process, length in runs]
    return equal([end[ratio] for end in ends], expected)


def exponent_is_proved(exponent: Exponent, wrong: Exponent) -> Iterator[object]:
    """The threshold has the printed exponent."""
    yield proof(
        "With h = p/2, (ℓn/2h⁴)ʰ ≤ d ≤ (ℓn)ʰ and ℓ log 2 ≤ log N ≤ ℓ log n, so λ has the printed exponent",
        partial(threshold_has, exponent),
        scope="""for all n, even orders and levels from p/2 to n/2. So the threshold of the detection claim is the
        printed power of n up to a factor √(log n) and constants, and M has between 2^ℓ and n^ℓ rows. Not that the test
        succeeds there, nor the time that an eigenvalue takes. Trusted: the binomials as products, tested at small
        sizes; and putting these bounds into λ² = 8 log(10N) / d, tested by following the exponent of that λ.""",
        wrong=partial(threshold_has, wrong),
        variant="The exponent has δ (1/4 − p/4), at every order",
    )
    listed = grid(size=[8, 11], ell=[3, 4], half=[1, 3])
    yield exhaustive("The products of the proof are those ratios", listed, ratios_are_literal)
