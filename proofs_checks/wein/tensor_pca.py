"""Tensor PCA before the hierarchy: the likelihood, the rival methods, and the evidence of hardness."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import comb, factorial, inf, prod, sqrt
from typing import Any

import mpmath
import numpy as np
import sympy

import estimators as est
from estimators.methods import METHODS
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    close,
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
from verify.kikuchi import squared_low_degree_ratio
from verify.kikuchi.low_degree import closed_walks, krawtchouk_moments

from .evolution import amp_follows_state_evolution
from .support import brute
from .support.setting import slide
from .support.thresholds import amp_threshold, kikuchi_threshold, mle_threshold
from .support.trials import curves, measured_threshold, overlaps, successes

lam = sympy.Symbol("lambda", positive=True)


@slide(
    "tensor-likelihood",
    title="The posterior and the maximum likelihood estimate",
    location="“Algorithms for Tensor PCA”",
    statement=r"""The posterior of $x$ is proportional to $\exp(\lambda \sum_U Y_U x^U)$, whose exponent is a multiple
    of $\langle Y, x^{\otimes p} \rangle$. So the most likely $x$ maximizes that inner product over $\{\pm 1\}^n$.""",
    hypotheses=r"""$x$ is uniform on $\{\pm 1\}^n$ and $Y_U = \lambda x^U + N(0, 1)$ for each $p$-set $U$; as a
    tensor, $Y$ is symmetric and zero where an index repeats.""",
    finite_form=r"""For symbolic $x$, $Y$ and $\lambda$, the Gaussian log-density differs from that exponent
    by a constant. The method mle finds the $x$ of highest density.""",
    full={"n": (4, 5, 6), "order": (2, 3, 4, 5)},
    most={"n": 9, "order": 9},
)
def likelihood(
    rng: np.random.Generator, n: tuple[int, ...] = (4,), order: tuple[int, ...] = (2, 3, 4)
) -> Iterator[object]:
    def log_density(Y: brute.Data, x: Any, lam: Any) -> Any:
        return -sum((value - lam * prod(x[i] for i in U)) ** 2 for U, value in Y.items()) / 2

    def symbols(n: int, order: int) -> tuple[brute.Data, Any]:
        Y = {U: sympy.Symbol("Y" + "_".join(str(i + 1) for i in U)) for U in brute.sets(n, order)}
        return Y, sympy.symbols(f"x1:{n + 1}")

    def posterior(n: int, order: int) -> object:
        Y, x = symbols(n, order)
        exponent = sympy.expand(log_density(Y, x, lam)).xreplace({sign**2: 1 for sign in x})
        return equal(exponent + sum(value**2 + lam**2 for value in Y.values()) / 2, lam * brute.score(Y, x))

    def inner_product(divisor: Callable[[int], int]) -> Callable[..., object]:
        def check(n: int, order: int) -> object:
            Y, x = symbols(n, order)
            T = brute.full_tensor(Y, n)
            inner = sympy.Add(*(T[index] * prod(x[i] for i in index) for index in np.ndindex(T.shape) if T[index] != 0))
            return equal(lam * inner / divisor(order), lam * brute.score(Y, x))

        return check

    def most_likely(n: int, order: int) -> object:
        Y = brute.on_sets(n, order, rng.standard_normal(comb(n, order)))
        found = np.sign(est.recover(brute.full_tensor(Y, n), "mle").vector)
        return close(log_density(Y, found, 0.5), max(log_density(Y, x, 0.5) for x in brute.spikes(n)))

    cases = [case for case in grid(n=n, order=order) if case["n"] >= case["order"]]
    smallest = [{"n": 3, "order": 3}]
    yield exhaustive("The posterior", cases, posterior, kind="symbolic")
    yield erratum(
        "statement",
        "typo",
        printed=r"$\sum_U \lambda Y_U x^U = \frac{\lambda}{p} \langle Y, x^{\otimes p} \rangle$",
        corrected=r"$\sum_U \lambda Y_U x^U = \frac{\lambda}{p!} \langle Y, x^{\otimes p} \rangle$",
        effect="""None: the two agree for matrices, and the maximizer is the same for any positive factor. The factorial
        sign may have been lost in extraction.""",
        refutation=exhaustive("The factor λ/p", smallest, inner_product(lambda p: p), kind="symbolic"),
        repair=exhaustive("The factor λ/p!", cases, inner_product(factorial), kind="symbolic"),
    )
    yield control(exhaustive("The factor λ", smallest, inner_product(lambda p: 1), kind="symbolic"))
    yield exhaustive("The estimate has the highest density", grid(n=[5, 7, 8], order=[2, 3, 4, 5]), most_likely)


@slide(
    "tensor-thresholds",
    title="The thresholds of the rival methods",
    location="“Algorithms for Tensor PCA”",
    statement=r"""The maximum likelihood estimate succeeds from $\lambda \approx n^{(1-p)/2}$ on, spectral methods and
    sum of squares from $n^{-p/4}$, and local methods (gradient descent, power iteration, Langevin dynamics, AMP) only
    from $n^{-1/2}$.""",
    hypotheses=r"Gaussian noise, $x \in \{\pm 1\}^n$, and a random start for the local methods.",
    finite_form=r"""The exponents of three exact thresholds are followed in $n$: a union bound for the estimate, the
    Chernoff bound for unfolding, and for AMP the $\lambda$ at which its state evolution leaves a random start.
    State evolution is sampled at orders 2 and 3. At order 3, success (an overlap above 1/2) of the
    estimate, unfolding and power iteration is sampled on both sides of each threshold, with the same constants at each
    size. The thresholds of Langevin dynamics and sum of squares are only drawn, not tested.""",
    depends=["kikuchi-unfolding", "tensor-likelihood"],
    asymptotic=True,
    slow=True,
    full={"n": (8, 16, 22, 32, 48, 80), "trials": 60, "amp_n": 180, "figure_n": 12, "figure_trials": 16},
    most={"n": 100, "trials": 500, "amp_n": 250, "figure_n": 14, "figure_trials": 50},
)
def thresholds(
    rng: np.random.Generator,
    n: tuple[int, ...] = (8, 16, 32),
    trials: int = 40,
    amp_n: int = 64,
    figure_n: int = 10,
    figure_trials: int = 4,
) -> Iterator[object]:
    def exponent(title: str, threshold: Callable[[int], Any], to: Fraction) -> Any:
        digits = [4 * 2**k for k in range(8)]
        return limit(title, lambda k: mpmath.log10(threshold(10**k)) / k, digits, to=to, within=0.01, name="log₁₀ n")

    for p in (3, 4):
        yield exponent(f"The estimate's exponent at p = {p}", partial(mle_threshold, order=p), Fraction(1 - p, 2))
        yield exponent(f"AMP's exponent at p = {p}", partial(amp_threshold, order=p), Fraction(-1, 2))
    yield exponent("Unfolding's exponent at p = 4", lambda n: kikuchi_threshold(n, 4, 2), Fraction(-1))
    yield control(exponent("AMP has the spectral exponent", lambda n: amp_threshold(n, 4), Fraction(-1)))

    yield from amp_follows_state_evolution(rng, amp_n, trials)

    kinds: dict[str, tuple[dict[str, Any], float, float, float]] = {  # options, exponent, constants below and above
        "maximum likelihood": ({"method": "mle"}, -1, 0.5, 7),
        "unfolding": ({"method": "unfolding"}, -0.75, 0.5, 3),
        "power iteration": ({"method": "power", "restarts": 1, "steps": 10}, -0.5, 0.15, 6),
    }
    series = []
    for name, (options, power, below, above) in kinds.items():
        sizes = [size for size in n if size <= 24 or power > -1]
        for size in sizes[1:] or sizes:
            weak, strong = (successes(options, size, 3, c * size**power, trials, rng) for c in (below, above))
            yield mean_above(f"Success of {name} at n = {size}, λ = {above} n^({power})", strong, 0.5)
            yield mean_below(f"Success of {name} at n = {size}, λ = {below} n^({power})", weak, 0.5)
        if measured := [measured_threshold(options, size, 3, 2 * figure_trials + 1, rng) for size in sizes]:
            slope = [measured[-1] * (size / sizes[-1]) ** power for size in sizes]
            series += [Series(name, sizes, measured), Series(f"slope {power}", sizes, slope, dashed=True)]
    spectral, descent = 2 * 48**-0.75, {"method": "gradient", "restarts": 1, "steps": 30}
    title = "Unfolding succeeds at n = 48, λ = 2 n^(−3/4)"
    yield mean_above(title, successes({"method": "unfolding"}, 48, 3, spectral, 80, rng), 0.7)
    yield control(mean_above("So does gradient descent", successes(descent, 48, 3, spectral, 80, rng), 0.7))
    yield Figure(
        "Measured thresholds beside the slides' slopes",
        f"The median, over {2 * figure_trials + 1} instances, of the λ at which the overlap reaches 1/2.",
        [Panel("Order 3", "n", "λ", series, log_x=True, log_y=True)],
    )
    yield Note(
        r"""At order 3 the three thresholds are a factor $n^{1/4}$ apart, which is 3 at $n = 81$. Constants and
        logarithms are as large, so the sampled runs only suggest the exponents, and the exact sequences carry
        the claim. They show where particular analyses succeed or stall, and are no lower bound for all methods."""
    )
    yield phase_diagram(rng, figure_n, figure_trials)


def phase_diagram(rng: np.random.Generator, n: int, trials: int) -> Figure:
    """Every method, on shared instances. The tensors are small enough for the exhaustive and convex methods."""
    local = ["power", "gradient", "replicated-gradient", "langevin", "amp"]
    options: dict[str, dict[str, Any]] = {
        "power": {"restarts": 1, "steps": 30},
        "gradient": {"restarts": 1, "steps": 60},
        "replicated-gradient": {"steps": 64},
        "langevin": {"steps": 150},
        "amp": {"steps": 30},
        "saw": {"length": 2},
        "color-coding": {"length": 2, "colorings": 20},
        "sos": {"tolerance": 1e-2},
        "colorful-nonbacktracking": {"length": 4, "colorings": 4},
    }
    methods = {name: {"method": name, **options.get(name, {})} for name in METHODS}
    default = {"auto": {"method": "auto"}}
    panels = []
    for order in (3, 4):
        strengths = np.array([1, 1.7, 2.5, 3.5, 5, 7])
        chosen = {name: method for name, method in methods.items() if METHODS[name].tensors} | default
        found = overlaps(chosen, n, order, strengths * n ** (-order / 4), trials, rng)
        for title, group in ("local methods", local), ("other methods", [name for name in chosen if name not in local]):
            series = curves(strengths, {name: found[name] for name in group})
            panels.append(
                Panel(f"Order {order}, n = {n}: {title}", "λ n^(3/4)" if order == 3 else "λ n", "overlap", series)
            )
    chosen = {name: methods[name] for name in [*local, "saw", "unfolding", "partial-trace"]}
    found = overlaps(chosen, 4 * n, 3, strengths * (4 * n) ** -0.75, trials, rng)
    panels.append(Panel(f"Order 3, n = {4 * n}", "λ n^(3/4)", "overlap", curves(strengths, found)))
    size, strengths = 6 * n, np.array([0.5, 1, 1.4, 2, 3])
    chosen = {name: method for name, method in methods.items() if name == "amp" or not METHODS[name].tensors}
    found = overlaps(chosen | default, size, 2, strengths / sqrt(size), trials, rng)
    above = [1 + k / 10 for k in range(21)]
    best = Series("1 − 1/(λ²n)", above, [1 - snr**-2 for snr in above], dashed=True)
    panels.append(Panel(f"Matrix, n = {size}", "λ √n", "overlap", [*curves(strengths, found), best]))
    caption = f"""Mean overlap on {trials} shared instances a point, with 95% intervals, under Gaussian noise. Local
    methods have one random start, and walks on tensors have length 2. The methods kikuchi, sos and mle ignore the
    entries with a repeated index, which at these sizes hold much of the signal."""
    return Figure("The phase diagram", caption, panels, featured=True)


@slide(
    "low-degree-ratio",
    title="The low-degree likelihood ratio",
    location="“Aside: Low-Degree Likelihood Ratio”",
    statement=r"""The best ratio of a degree-$D$ polynomial's mean under the spike to its root mean square under noise
    has its transition at $\lambda = c \, n^{-p/4} D^{1/2 - p/4}$: as $n$ and $D$ tend to infinity, it stays bounded
    for a small enough constant $c$ and diverges for a large enough one. With $D = n^\delta$ that is the tradeoff which
    the hierarchy achieves. Its square is $\sum_{k \le D} \lambda^{2k} E[K^k] / k!$, where
    $K = \sum_U x^U$ is a Krawtchouk polynomial in the number of negative signs.""",
    hypotheses=r"""Gaussian noise, uniform $x \in \{\pm 1\}^n$ and $D \le n$. The slides print the ratio and cite it as
    evidence that the tradeoff is optimal; they print neither its closed form nor its threshold in $D$, which are
    supplied here.""",
    finite_form=r"""The closed form against the sum over all Hermite products, as polynomials in $\lambda$. Then
    exactly, for $p = 4$, $D = n^{1/2}$ and $\lambda = c \, n^{-1} D^{-1/2}$: the square stays below 2 for $c = 1$ and
    diverges for $c = 5$.""",
    asymptotic=True,
    full={"degree": (4, 8, 16, 32, 64, 128, 256)},
    most={"degree": 1024},
)
def low_degree(rng: np.random.Generator, degree: tuple[int, ...] = (4, 8, 16, 32, 64)) -> Iterator[object]:
    def hermite(formula: Callable[..., Any]) -> Callable[..., object]:
        return lambda n, order, degree: equal(
            formula(n, order, degree, lam), brute.hermite_ratio(n, order, degree, lam)
        )

    def without_factorials(n: int, order: int, degree: int, lam: Any) -> Any:
        return sum(moment * lam ** (2 * k) for k, moment in enumerate(krawtchouk_moments(n, order, degree)))

    small = [{"n": n, "order": p, "degree": D} for n, p, D in [(3, 2, 4), (4, 2, 3), (4, 3, 4), (5, 4, 3)]]
    yield exhaustive("The closed form", small, hermite(squared_low_degree_ratio), kind="symbolic")
    yield control(exhaustive("Without the k!", small, hermite(without_factorials), kind="symbolic"))
    yield exhaustive(
        "The moments also count sequences of sets that cancel, which reaches any n",
        grid(n=[6, 15, 40], order=[2, 3, 4, 5]),
        lambda n, order: equal(closed_walks(n, order, 10), krawtchouk_moments(n, order, 10)),
    )

    def triangles(noise: str) -> Callable[[int], Any]:
        def draw(count: int) -> Any:
            Y, _ = est.spiked_tensor(3, 2, 1, noise, symmetric=True, rng=rng, size=count)
            return Y[:, 0, 1] * Y[:, 1, 2] * Y[:, 0, 2]

        return draw

    triangle = sympy.sqrt(squared_low_degree_ratio(3, 2, 3, lam).coeff(lam, 6))
    for noise in ("gaussian", "student-t(2.5)"):
        title = f"At n = 3, p = 2 the term of degree 3 is the triangle's squared mean, under {noise} noise"
        yield sampled_mean(title, triangles(noise), exact=triangle, variance=7, wrong=0.75, variant="It is 3/4")

    def square(c: int, D: int, n: int | None = None) -> Any:
        n = n or D * D
        return squared_low_degree_ratio(n, 4, D, c / (n * sympy.sqrt(D)))

    yield exhaustive("It stays bounded for c = 1", grid(D=degree), lambda D: at_most(square(1, D), 2), kind="limit")
    yield limit("It diverges for c = 5", lambda D: square(5, D), degree, to=inf, beyond=1e6, name="D")
    fixed = limit(
        "Degree 4 does as well there",
        lambda D: squared_low_degree_ratio(D * D, 4, 4, 5 / (D * D * sympy.sqrt(D))),
        degree,
        to=inf,
        beyond=1e6,
        name="D",
    )
    yield control(fixed)

    n, strengths = 10**6, [sympy.Rational(k, 10) for k in range(1, 21)]
    series = [
        Series(
            f"degree {D}",
            strengths,
            [sympy.log(squared_low_degree_ratio(n, 4, D, c / n).evalf(), 10) / 2 for c in strengths],
        )
        for D in degree[:4]
    ]
    caption = "Exact values. A higher degree takes off at a weaker spike."
    yield Figure("The transition", caption, [Panel("n = 10⁶, p = 4", "λ n", "log₁₀ of the ratio", series)])


@slide(
    "sum-of-squares",
    title="The sum-of-squares relaxation",
    location="“Sum-of-Squares (SoS) Hierarchy” and “Algorithms for Tensor PCA”",
    statement=r"""The relaxation of degree 4 bounds the maximum of $\sum_U Y_U x^U$ over $\{\pm 1\}^n$ from above, and
    its solution recovers a strong spike.""",
    hypotheses="The degree is even and at least $p$.",
    finite_form=r"""The solver's dual bound against the best of all $2^n$ vectors, on noise and on spikes. For even $p$
    the relaxation's value is also within 1% of, or below, the Kikuchi certificate at level 2. Recovery is sampled at
    $\lambda = 6 n^{-p/4}$.""",
    depends=["tensor-likelihood"],
    printed=False,
    full={"n": (6, 8, 10), "trials": 60},
    most={"n": 20, "order": 4, "trials": 5000},
)
def sum_of_squares(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 7), order: tuple[int, ...] = (2, 3, 4), trials: int = 25
) -> Iterator[object]:
    def relaxed(Y: brute.Data, n: int, **options: Any) -> float:
        return est.recover(brute.full_tensor(Y, n), "sos", **options).diagnostics["upper_bound"]

    def bounds(n: int, order: int, lam: int) -> Iterator[object]:
        T, _ = est.spiked_tensor(n, order, lam, symmetric=True, rng=rng)
        Y = {U: T[U] for U in brute.sets(n, order)}
        bound = relaxed(Y, n)
        yield at_most(round(brute.best_score(Y, Y.values(), n), 2), round(bound, 2))
        if order in (2, 4):
            M = brute.kikuchi_matrix(Y, n, 2)
            certificate = comb(n, order) * np.linalg.eigvalsh(M)[-1] / np.count_nonzero(M[0])
            yield at_most(round(bound, 2), round(1.01 * certificate, 2))

    yield exhaustive("Optimum ≤ relaxation ≤ Kikuchi", grid(n=n, order=order, lam=[0, 1]), bounds)

    def is_exact(degree: int) -> Callable[[int], object]:
        def check(n: int) -> object:
            Y = dict.fromkeys(brute.sets(n, 2), -1.0)
            return close(relaxed(Y, n, degree=degree), brute.best_score(Y, Y.values(), n), 0.02)

        return check

    yield exhaustive("Degree 4 is exact on a frustrated triangle", grid(n=[3]), is_exact(4))
    yield control(exhaustive("So is degree 2", grid(n=[3]), is_exact(2)))
    for p in order:
        found = overlaps({"": {"method": "sos", "tolerance": 1e-2}}, 8, p, [6 * 8 ** (-p / 4)], trials, rng)[""]
        yield mean_above(f"The overlap at n = 8, p = {p}", found, 0.55)
