"""The norm of the noise, and what follows from it: detection, recovery, and the price of a weaker spike."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import comb, log, sqrt
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import voting_matrix
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
    sampled_mean,
)
from verify.kikuchi import kikuchi_degree

from .support import brute
from .support.setting import DEGREE, EVEN, finds_the_spike, levels, slide
from .support.thresholds import chernoff_norm, kikuchi_threshold, log_binomial
from .support.trials import curves, noise_matrix, overlaps, spectral_norm


@slide(
    "kikuchi-variance",
    title="The variance of the noise matrix",
    location="“Analysis”",
    statement=rf"""Write $M = \sum_U Y_U A_U$. Then $\sum_U A_U^2$ is a multiple of the identity, namely $d I$ with
    {DEGREE}.""",
    hypotheses=EVEN,
    finite_form=r"""The sum is formed exactly at every level. So a row of pure noise has mean square norm $d$, which
    is sampled under Gaussian noise and under Student's $t$ with 5 degrees of freedom.""",
    depends=["kikuchi-matrix"],
    full={"n": (4, 5, 6, 7, 8, 9)},
    most={"n": 10, "order": 10},
)
def variance(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    def sums_to(multiple: Callable[[int, int, int], int]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> object:
            basis = (est.kikuchi_operator(one, level, n=n, order=order).toarray() for one in np.eye(comb(n, order)))
            return equal(sum(A @ A for A in basis), multiple(n, order, level) * np.eye(comb(n, level)))

        return check

    yield exhaustive("The squares sum to dI", levels(n, order), sums_to(kikuchi_degree))
    yield control(exhaustive("Every $A_U$ squares to I", levels(n, order), sums_to(lambda n, p, _: comb(n, p))))

    d = kikuchi_degree(12, 4, 2)
    for law, kurtosis in ("gaussian", 3), ("student-t(5)", 9):

        def square_norms(count: int, law: str = law) -> Array:
            return np.array(
                [np.mean(noise_matrix(12, 4, 2, rng, law).toarray() ** 2) * comb(12, 2) for _ in range(count)]
            )

        yield sampled_mean(
            f"The mean square norm of a row, under {law} noise (n = 12, p = 4, level 2)",
            square_norms,
            exact=d,
            variance=d**2 * Fraction(kurtosis - 1, comb(12, 4)),
            wrong=comb(11, 2),
            variant="d counts n − ℓ + 1 elements outside S",
        )


@slide(
    "kikuchi-chernoff",
    title="The matrix Chernoff bound",
    location="“Analysis”",
    statement=r"""For pure noise, $\Pr(\|M\| \ge t) \le 2 N e^{-t^2 / 2d}$ for every $t \ge 0$, where
    $N = \binom{n}{\ell}$ is the number of rows.""",
    hypotheses=rf"{EVEN} The $Y_U$ are independent standard Gaussians.",
    finite_form=r"""Sampled norms pass the $t$ at which the bound is 0.2 less often than that. When $n = p$ the norm is
    that of one Gaussian, and its exact tail is compared.""",
    depends=["kikuchi-variance"],
    full={"n": 12, "level": (2, 3, 4), "trials": 300},
    most={"n": 16, "order": 8, "level": 8, "trials": 20_000},
)
def chernoff(
    rng: np.random.Generator, n: int = 10, order: int = 4, level: tuple[int, ...] = (2, 3), trials: int = 150
) -> Iterator[object]:
    def single(t: Fraction) -> object:
        return at_most(float(mpmath.erfc(t / sqrt(2))), float(2 * comb(4, 2) * mpmath.exp(-float(t * t) / 2)))

    yield exhaustive("The exact tail at n = p = 4", grid(t=[Fraction(k, 2) for k in range(41)]), single)
    series = []
    for k in level:
        norms = np.array([spectral_norm(noise_matrix(n, order, k, rng)) for _ in range(trials)])
        yield mean_below(f"The tail at level {k}", norms >= float(chernoff_norm(n, order, k, 0.2)), 0.2)
        unit, chances = sqrt(kikuchi_degree(n, order, k)), np.geomspace(1, 1 / trials, 20)
        bound = [chernoff_norm(n, order, k, chance) / unit for chance in chances]
        series += [
            Series(f"level {k}", list(np.quantile(norms, 1 - chances) / unit), list(chances)),
            Series(f"its bound at level {k}", bound, list(chances), dashed=True),
        ]
    alone = sqrt(2 * kikuchi_degree(10, 4, 4) * log(2 / 0.2))
    norms = np.array([spectral_norm(noise_matrix(10, 4, 4, rng)) for _ in range(40)])
    yield control(mean_below("The bound without the factor N", norms >= alone, 0.2))
    sparse = est.Sparse(Fraction(1, comb(16, 4)))
    norms = np.array([spectral_norm(noise_matrix(16, 4, 2, rng, sparse)) for _ in range(150)])
    yield control(mean_below("Any noise of variance 1 will do", norms >= float(chernoff_norm(16, 4, 2, 0.2)), 0.2))
    panel = Panel(f"n = {n}, p = {order}", "t / √d", "chance that ‖M‖ ≥ t", series, log_y=True)
    yield Figure("Sampled norms beside the bound", f"{trials} Gaussian tensors at each level.", [panel])


@slide(
    "kikuchi-detection",
    title="Detection by the top eigenvalue",
    location="“Analysis”; the threshold and the error rates are not printed",
    statement=r"""Declare a spike when the top eigenvalue of $M$ reaches $\lambda d / 2$. Pure noise does so with
    probability at most $2 N e^{-\lambda^2 d / 8}$, and a spike of strength $\lambda$ fails to with no greater one.""",
    hypotheses=rf"{EVEN} The noise is Gaussian and $x \in \{{\pm 1\}}^n$.",
    finite_form=r"""Both errors are sampled at the $\lambda$ that makes the bound 0.2. The test behind
    detect(method="kikuchi"), which damps large entries, must also hold its level under heavy tails.""",
    depends=["kikuchi-signal", "kikuchi-chernoff"],
    main=True,
    printed=False,
    full={"n": 18, "level": 4, "trials": 120},
    most={"n": 24, "order": 6, "level": 10, "trials": 10_000},
)
def detection(
    rng: np.random.Generator, n: int = 12, order: int = 4, level: int = 3, trials: int = 60
) -> Iterator[object]:
    lam, d = float(kikuchi_threshold(n, order, level, 0.2)), kikuchi_degree(n, order, level)

    def tensors(lam: float, noise: Any = "gaussian") -> Iterator[Array]:
        return (est.spiked_tensor(n, order, lam, noise, symmetric=True, rng=rng)[0] for _ in range(trials))

    def top(lam: float) -> Array:
        return np.array([est.kikuchi_operator(T, level).top(rng, 1e-3)[0] for T in tensors(lam)])

    def p_values(lam: float, noise: Any) -> Array:
        return np.array([est.detect(T, "kikuchi", variance=1, level=level).p_value for T in tensors(lam, noise)])

    null = top(0)
    yield mean_below("False alarms", null >= lam * d / 2, 0.2)
    yield mean_below("Missed spikes", top(lam) < lam * d / 2, 0.2)
    yield control(mean_below("A third of that λ is enough", null >= lam * d / 6, 0.2))
    for noise in ("pareto(2.1)", f"sparse(1/{comb(n, order)})"):
        yield mean_below(f"The damped test: p ≤ 0.2 under pure {noise} noise", p_values(0, noise) <= 0.2, 0.2)
    yield mean_above("The damped test: p ≤ 0.01 for a spike in pareto(2.1)", p_values(lam, "pareto(2.1)") <= 0.01, 0.8)


@slide(
    "kikuchi-recovery",
    title="Recovery by voting",
    location="“The Algorithm”; the rounding is not printed",
    statement=r"""Let $v$ be the top eigenvector of $M$, and $V_{ij} = \sum_S v_S v_{S - i + j}$, over the sets with $i$
    and without $j$. Once $\lambda d$ is well above the norm of the noise, the top eigenvector of $V$ is close to
    $\pm x$.""",
    hypotheses=rf"""{EVEN} Also $n > p$, since at $n = p$ there is one observation. The noise is Gaussian and
    $x \in \{{\pm 1\}}^n$.""",
    finite_form=r"""$V$ is the literal sum, and for $v_S = x^S$ it is $\binom{n-2}{\ell-1} (x x^\top - I)$. Without
    noise, every level finds $\pm x$ from $n = p + 1$ on. At the $\lambda$ of the detection claim, the mean overlap
    exceeds 0.7. The figure shows other noise.""",
    depends=["kikuchi-signal", "kikuchi-chernoff"],
    asymptotic=True,
    main=True,
    printed=False,
    slow=True,
    full={"n": 18, "level": (2, 3, 4), "trials": 60, "figure_n": 44, "figure_trials": 20},
    most={"n": 24, "order": 6, "level": 6, "trials": 1000, "figure_n": 50, "figure_trials": 100},
)
def recovery(
    rng: np.random.Generator,
    n: int = 12,
    order: int = 4,
    level: tuple[int, ...] = (2, 3),
    trials: int = 40,
    figure_n: int = 30,
    figure_trials: int = 6,
) -> Iterator[object]:
    def votes(n: int, level: int) -> Iterator[object]:
        v, x = rng.integers(-9, 10, comb(n, level)), rng.choice([-1, 1], n)
        yield equal(voting_matrix(v, n, level), brute.voting_matrix(brute.on_sets(n, level, v), n))
        unanimous = comb(n - 2, level - 1) * (np.outer(x, x) - np.eye(n))
        yield equal(voting_matrix(brute.products(x.tolist(), level), n, level), unanimous)

    yield exhaustive("The voting matrix", grid(n=[6, 7], level=range(1, 6)), votes)
    yield finds_the_spike(rng, [3, 5, 7, 8], [2, 4, 6])
    for k in level:
        lam = float(kikuchi_threshold(n, order, k, 0.2))
        weak, strong = overlaps({"": {"method": "kikuchi", "level": k}}, n, order, [lam / 20, lam], trials, rng)[""]
        yield mean_above(f"The overlap at level {k}", strong, 0.7)
        yield control(mean_above(f"A twentieth of that λ is enough at level {k}", weak, 0.7))
    yield from heavy_tails(rng, figure_n, figure_trials)


def heavy_tails(rng: np.random.Generator, n: int, trials: int) -> Iterator[object]:
    """New ground: the slides' method under the paper's noise, beside the paper's method."""
    kikuchi = {f"Kikuchi, level {k}": {"method": "kikuchi", "level": k} for k in (1, 2)}
    walks = {"self-avoiding walks": {"method": "saw", "length": 2}}

    def few_huge(n: int) -> est.ExampleA6:
        return est.ExampleA6(Fraction(5, n * n))

    lowest = {"Kikuchi, level 1": kikuchi["Kikuchi, level 1"]}
    found = overlaps(lowest | walks, 40, 3, [1.3 * 40**-0.75], 150, rng, few_huge(40), symmetric=False)
    yield mean_above("Walks recover beside a few huge entries (n = 40, p = 3)", found["self-avoiding walks"], 0.6)
    yield control(mean_above("So does the Kikuchi method at level 1", found["Kikuchi, level 1"], 0.6))

    panels, strengths = [], np.array([0.3, 0.6, 1, 1.5, 2.2])
    laws = {"Gaussian": "gaussian", "Pareto(2.1)": "pareto(2.1)", "log-normal(2)": "log-normal(2)"}
    for name, noise in (laws | {"Example A.6, d = 5/n²": few_huge(n)}).items():
        found = overlaps(kikuchi | walks, n, 3, strengths * n**-0.75, trials, rng, noise, symmetric=False)
        panels.append(Panel(f"Order 3, n = {n}: {name}", "λ n^(3/4)", "overlap", curves(strengths, found)))
    size, strengths = 3 * n, np.array([0.8, 1.2, 1.6, 2.2, 3])
    walks = {"non-backtracking walks": {"method": "nonbacktracking"}}
    for name, noise in {"Student t(2.5)": "student-t(2.5)", "Example A.6, d = 0.5": "example-A.6(0.5)"}.items():
        found = overlaps(kikuchi | walks, size, 2, strengths / sqrt(size), trials, rng, noise)
        panels.append(Panel(f"Matrix, n = {size}: {name}", "λ √n", "overlap", curves(strengths, found)))
    yield Figure(
        "The Kikuchi method beside the walks, under heavy tails",
        f"""Neither text covers this. Mean overlap on {trials} shared instances a point, with 95% intervals. The Kikuchi
        method breaks when single entries rival the signal's eigenvalue, since the top eigenvector then sits on them;
        a higher level raises that eigenvalue and so postpones the break. A walk uses no entry twice and is unmoved, but
        under light tails short walks need a stronger spike. The tensors are asymmetric, as in the paper; the Kikuchi
        method averages them first.""",
        panels,
        featured=True,
    )


@slide(
    "kikuchi-tradeoff",
    title="Time against strength",
    location="“Subexponential-Time Algorithms”, “Our Contributions” and “The Algorithm”",
    statement=r"""Level $\ell$ takes time $n^{O(\ell)}$. With $\ell = n^\delta$ that is $2^{n^{\delta + o(1)}}$, and the
    method works from $\lambda = n^{-p/4 + \delta (1/2 - p/4) + o(1)}$ on: from $n^{-p/4}$ in polynomial time to
    $n^{(1-p)/2}$ in exponential time.""",
    hypotheses=rf"{EVEN} $0 \le \delta \le 1$.",
    finite_form=r"""The exponent of $n$ in the threshold of the detection claim is followed exactly to $n = 10^{768}$,
    with $\ell = p/2$ for $\delta = 0$ and $\ell = n/2$ for $\delta = 1$. The matrix, written out from its definition,
    has $\binom{n}{\ell} d \le n^{\ell + p/2}$ nonzeros, which bounds the cost of a product. In samples, the norm of the
    noise over $d$ falls from each level to the next.""",
    depends=["kikuchi-detection", "kikuchi-recovery"],
    asymptotic=True,
    main=True,
    slow=True,
    full={"n": 20, "level": (2, 3, 4, 5), "trials": 20},
    most={"n": 26, "order": 6, "level": 6, "trials": 500},
)
def tradeoff(
    rng: np.random.Generator, n: int = 16, order: int = 4, level: tuple[int, ...] = (2, 3, 4), trials: int = 12
) -> Iterator[object]:
    digits = [12 * 2**k for k in range(7)]  # n = 10^digits

    def level_at(digits: int, delta: Fraction, p: int) -> int:
        return min(max(p // 2, 10 ** int(digits * delta)), 10**digits // 2)

    def exponent(title: str, p: int, delta: Fraction, to: Fraction) -> Any:
        def measured(digits: int) -> Any:
            return mpmath.log10(kikuchi_threshold(10**digits, p, level_at(digits, delta, p))) / digits

        return limit(title, measured, digits, to=to, within=0.01, name="log₁₀ n")

    for p, delta in [(4, Fraction(0)), (4, Fraction(1, 2)), (4, Fraction(1)), (6, Fraction(1, 3)), (2, Fraction(1, 2))]:
        to = -Fraction(p, 4) + delta * (Fraction(1, 2) - Fraction(p, 4))
        yield exponent(f"The threshold's exponent for p = {p}, δ = {delta}", p, delta, to)
    yield control(exponent("The exponent is −(1 + δ) p/4, for p = 4, δ = 1/2", 4, Fraction(1, 2), Fraction(-3, 2)))

    def nonzeros(power: Callable[[int, int], int]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> Iterator[object]:
            count = int(np.count_nonzero(brute.kikuchi_matrix(dict.fromkeys(brute.sets(n, order), 1), n, level)))
            yield at_most(count, n ** power(order, level))
            yield equal(count, comb(n, level) * kikuchi_degree(n, order, level))

        return check

    def runtime(title: str, log_of_power: Callable[[int], Any]) -> Any:
        """The time n^power is 2^(n^e), and e should tend to δ = 1/2."""
        sizes = [10**k for k in digits]
        e = {
            k: (log_of_power(n) + mpmath.log(mpmath.log(n, 2))) / mpmath.log(n)
            for k, n in zip(digits, sizes, strict=True)
        }
        return limit(title, e.get, digits, to=Fraction(1, 2), within=0.01, name="log₁₀ n")

    cases = list(levels([6, 7, 8], [2, 4, 6]))
    yield exhaustive("The nonzeros of the matrix", cases, nonzeros(lambda p, level: level + p // 2))
    yield control(exhaustive(r"There are at most $n^\ell$", cases, nonzeros(lambda p, level: level)))
    yield erratum(
        "statement",
        "typo",
        printed=r"For $\ell = n^\delta$ the running time is $n^{O(n^\ell)} = 2^{n^{\delta + o(1)}}$.",
        corrected=r"It is $n^{O(n^\delta)} = 2^{n^{\delta + o(1)}}$.",
        effect="None. The line above it has the right form, and the letter may have been misread in extraction.",
        refutation=runtime("n^(n^ℓ) is 2^(n^(δ + o(1))), for δ = 1/2", lambda n: mpmath.sqrt(n) * mpmath.log(n)),
        repair=runtime("n^(n^δ) is 2^(n^(δ + o(1))), for δ = 1/2", lambda n: mpmath.log(n) / 2),
    )
    yield limit(
        "The matrix has 2^(n^(δ + o(1))) rows, for δ = 1/2",
        lambda k: mpmath.log10(log_binomial(10**k, 10 ** (k // 2))) / k,
        digits,
        to=Fraction(1, 2),
        within=0.01,
        name="log₁₀ n",
    )

    def noise_over_signal(k: int) -> Array:
        tops = [noise_matrix(n, order, k, rng).top(rng, 1e-2)[0] for _ in range(3 * trials)]
        return np.array(tops) / kikuchi_degree(n, order, k)

    ratios = {k: noise_over_signal(k) for k in level}
    for lower, higher in zip(level, level[1:], strict=False):
        yield mean_above(f"The noise over d falls from level {lower} to {higher}", ratios[higher] < ratios[lower], 0.5)

    unit, strengths = n ** (-order / 4), np.array([0.8, 1.3, 1.7, 2.1, 2.6, 3.4])
    methods = {f"level {k}": {"method": "kikuchi", "level": k} for k in level}
    found = overlaps(methods, n, order, strengths * unit, trials, rng)
    falling = [
        Series("measured: top eigenvalue of the noise / d", level, [ratios[k].mean() / unit for k in level]),
        Series("guaranteed", level, [kikuchi_threshold(n, order, k) / unit for k in level], dashed=True),
    ]
    yield Figure(
        "The threshold falls as the level rises",
        f"n = {n}, p = {order}, Gaussian noise. Overlaps are means of {trials} shared instances, with 95% intervals.",
        [
            Panel("Recovery", "λ n^(p/4)", "overlap", curves(strengths, found)),
            Panel("Where the signal's eigenvalue passes the noise", "level", "λ n^(p/4)", falling, log_y=True),
        ],
        featured=True,
    )
    yield Note("At sizes that can be run, the gain is largest from the first level to the second.")
