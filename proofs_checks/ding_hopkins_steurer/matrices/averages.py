"""Section 2: averages of x over distinct vertices, and the mean of the walk matrix."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import factorial, isqrt, log, perm, prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.harness import at_least, at_most, control, equal, erratum, exhaustive, fuzz, grid, limit, sampled_mean

from ..support.matrices.setting import HEAVY, SIZES, long_enough, matrix_claim, peaked
from ..support.matrices.spikes import Spike, elementary, moment_table, peak, segment_mean, spiky, uneven, without
from ..support.matrices.trials import matrices
from ..support.matrices.walks import chi, self_avoiding

SPIKES: dict[str, Callable[[int], Spike]] = {
    "flat": lambda n: {1: n},
    "uneven": uneven,
    "spiky": lambda n: spiky(n, isqrt(n // 2), 1),
}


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
    def bounds(x: Spike, V: int, power: Fraction = Fraction(1)) -> Iterator[object]:
        n, M = Counter(x).total(), peak(x)
        for (t1, t2), S in moment_table(without(x, V), length).items():
            if t := t1 + t2:
                yield at_most(S, Fraction(n, n - V) ** t * M ** int(power * t2))
            if t and not t2:
                yield at_least(S, 1 - Fraction(t * (V + t) * M, n))

    cases = list(grid(n=n, spike=SPIKES, V=range(3)))
    yield exhaustive("Both bounds", cases, lambda n, spike, V: bounds(SPIKES[spike](n), V))
    yield exhaustive(
        "Both bounds, for two entries of n^(1/4)",
        grid(n=SIZES, V=[0, 2, 9]),
        lambda n, V: bounds(peaked(n), V),
        kind="limit",
    )
    yield fuzz(
        "Both bounds, for any spike",
        bounds,
        rng=rng,
        examples=examples,
        x=strategies.spikes(7),
        V=st.integers(0, 3),
    )

    def S(x: Spike, n: int) -> Fraction:
        t = round(log(n))
        return elementary(without(x, 1), t) * Fraction(factorial(t), perm(n - 1, t))

    yield limit("S tends to 1, with log n squares", lambda n: S(peaked(n), n), SIZES, to=1, within=1e-4)
    yield control(
        limit("Without the bound on the entries", lambda n: S(spiky(n, isqrt(n) // 2, 1), n), SIZES, to=1, within=0.5)
    )
    yield control(
        exhaustive(
            "Half the exponent of the largest entry", grid(n=[9]), lambda n: bounds(uneven(n), 0, Fraction(1, 2))
        )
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
    def mean(x: Spike, lam: Any, length: int) -> Any:
        return lam**length * factorial(length + 1) * elementary(x, length + 1)

    def agrees(x: tuple[Fraction, ...], length: int, lam: Fraction = Fraction(2, 3)) -> object:
        if length >= len(x):
            return None
        signal = [[lam * u * v for v in x] for u in x]
        roots = [(i, j) for i, j in product(range(len(x)), repeat=2) if i != j]
        by_walks = sum(
            x[i] * x[j] * chi(walk, signal) for i, j in roots for walk in self_avoiding(len(x), length, i, j)
        )
        by_shapes = verify.mean(est.walk(length), x=x, lam=lam, projected=True)
        return equal(by_walks, mean(x, lam, length)), equal(by_shapes, by_walks)

    yield exhaustive(
        "The closed form, walk by walk", grid(n=n, length=length), lambda n, length: agrees(uneven(n), length)
    )
    yield fuzz(
        "The closed form, for any spike", partial(agrees, length=3), rng=rng, examples=examples, x=strategies.spikes(5)
    )

    def ratio(n: int, x: Spike) -> Fraction:
        length = long_enough(n, snr)
        return Fraction(mean(x, 1, length), n ** (length + 1))

    yield limit("The ratio, for a flat spike", lambda n: ratio(n, {1: n}), SIZES, to=1, within=1e-3)
    yield limit("The ratio, for two entries of n^(1/4)", lambda n: ratio(n, peaked(n)), SIZES, to=1, within=1e-3)
    yield control(
        limit("An entry of order n^(1/2)", lambda n: ratio(n, spiky(n, isqrt(n) // 2, 1)), SIZES, to=1, within=0.5)
    )

    x, walk = uneven(5), est.walk(3)
    variance, spike = verify.variance(walk, x=x, lam=1, projected=True), np.array(x, dtype=float)
    for noise in HEAVY:
        yield sampled_mean(
            f"The sampled mean, under {noise}",
            partial(lambda noise, count: est.evaluate(walk, matrices(x, 1, noise, rng, count)) @ spike @ spike, noise),
            exact=mean(x, 1, 3),
            variance=variance,
            wrong=mean(x, 1, 3) * 3 / 2,
            variant="A mean half as large again",
        )

    def count(formula: Any) -> Any:
        return lambda n, length: equal(len(self_avoiding(n, length)), formula(n, length)) if length < n else None

    yield erratum(
        "proof",
        "typo",
        printed=r"There are $(n - 2)! / (n - (\ell - 1))!$ walks between $i$ and $j$.",
        corrected=r"There are $(n - 2)! / (n - \ell - 1)!$.",
        effect=r"None: the next line of the proof uses the right order, $n^{\ell - 1}$.",
        refutation=exhaustive(
            "The walks, counted one by one, against the printed number",
            grid(n=[4], length=[3]),
            count(lambda n, k: factorial(n - 2) // factorial(n - k + 1)),
        ),
        repair=exhaustive(
            "The number of walks",
            grid(n=n, length=length),
            count(lambda n, k: factorial(n - 2) // factorial(n - k - 1)),
        ),
    )

    def one_walk(first: int) -> Any:
        def check(length: int, lam: int) -> object:
            x, steps = uneven(length + 1), est.walk(length)
            walks = self_avoiding(length + 1, length)
            total = sum(prod(lam * x[walk[t]] * x[walk[t + 1]] for t in range(first, length)) for walk in walks)
            return equal(total, verify.mean(steps, x=x, lam=lam, at=(0, 1)))

        return check

    yield erratum(
        "proof",
        "typo",
        printed=r"The mean of a walk is $\prod_{t=1}^{\ell - 1} \lambda x_{\alpha_t} x_{\alpha_{t+1}}$.",
        corrected=r"The product starts at $t = 0$, so that it has a factor for each of the $\ell$ edges.",
        effect=r"None: the next line has $\lambda^\ell$.",
        refutation=exhaustive(
            "The printed product, from t = 1, against the mean", grid(length=[1], lam=[2]), one_walk(1)
        ),
        repair=exhaustive("The product from t = 0", grid(length=[1, 2, 3], lam=[2]), one_walk(0)),
    )


@matrix_claim(
    "lemma-2.5",
    title="Averages along a shared segment",
    location="Section 2; proof in appendix A.1",
    statement=r"""Over self-avoiding walks $\xi$ of $h$ steps outside $V$, the mean of
        $\prod_{(u,v) \in \xi} (1 + \lambda^2 x_u^2 x_v^2)$ is at most
        $(1 + n^{-\Omega(1)}) (1 + \lambda^2 \|x\|_\infty^2)^h$. So is the mean with a factor $x^2$ at either end; with
        one at both ends, the bound gains a factor $\|x\|_\infty^2$.""",
    hypotheses=r"$\|x\|^2 = n$ and $|V|, h = O(\log n)$.",
    finite_form=r"All four bounds, with $(n / (n - |V|))^{h + 1}$ in the place of $1 + n^{-\Omega(1)}$.",
    depends=("lemma-2.2",),
    asymptotic=True,
    full={"n": tuple(range(4, 13)), "length": tuple(range(1, 8)), "examples": 300},
    most={"n": 500, "length": 12, "snr": 10_000, "examples": 10_000},
)
def lemma_2_5(
    rng: np.random.Generator,
    n: tuple[int, ...] = (5, 8),
    length: tuple[int, ...] = (1, 2, 4),
    snr: Fraction = Fraction(3, 2),
    examples: int = 20,
) -> Iterator[object]:
    def bounds(x: Spike, V: int, h: int, both_ends: int = 1) -> Iterator[object]:
        n, M = Counter(x).total(), peak(x)
        lam2 = snr**2 / n
        for ends in product((1, 0), repeat=2) if V + h < n else ():
            bound = Fraction(n, n - V) ** (h + 1) * (1 + lam2 * M) ** h * M ** (both_ends * min(ends))
            yield at_most(segment_mean(without(x, V), lam2, h, (ends[0], ends[1])), bound)

    cases = grid(n=n, spike=SPIKES, V=[0, 2], h=length)
    yield exhaustive("The four bounds", cases, lambda n, spike, V, h: bounds(SPIKES[spike](n), V, h))
    yield exhaustive(
        "The four bounds, for two entries of n^(1/4)",
        grid(n=SIZES, V=[1], h=length),
        lambda n, V, h: bounds(peaked(n), V, h),
        kind="limit",
    )
    yield fuzz(
        "The four bounds, for any spike",
        bounds,
        rng=rng,
        examples=examples,
        x=strategies.spikes(6),
        V=st.integers(0, 2),
        h=st.integers(1, 3),
    )
    yield limit(
        "The constant tends to 1, with |V| = h = log n",
        lambda n: Fraction(n, n - round(log(n))) ** (round(log(n)) + 1),
        SIZES,
        to=1,
        within=1e-6,
    )
    yield control(
        exhaustive(
            "No extra factor for a square at both ends",
            grid(n=[256], h=[1]),
            lambda n, h: bounds(spiky(n, 4, 16), 0, h, both_ends=0),
        )
    )
