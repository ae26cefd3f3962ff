"""Appendix B.6: from weak recovery to strong, by one power step."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import expm1, log1p, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    close,
    control,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    mean_above,
)

from ..support.tensors.injective import injective_lower, injective_upper
from ..support.tensors.regimes import NEAR, PRINTED
from ..support.tensors.setting import ALONG, DECADES, GROWING_LENGTH, LENGTH_EFFECT, ORDER_3, tensor_claim
from ..support.tensors.trials import recoveries, sampled_signal, sampled_variance, wild
from ..support.tensors.widths import detached_variance
from .recovery_counts import printed_size


def power_step(Y: Array, y: Array) -> Array:
    return np.einsum("ijk,j,k->i", Y, y, y)


@tensor_claim(
    "theorem-B.22",
    title="Strong recovery by one power step",
    location="Appendix B.6",
    statement=r"""Let $y$ be the walk estimator of length $\ell = O(\log_\gamma n)$. If the injective norm of $W$ is
    $n^{3/4 - \Omega(1)}$ with high probability, then so is it that $\hat{x}_i = \sum_{j,k} Y_{ijk} y_j y_k$ has cosine
    $1 - n^{-\Omega(1)}$ with $x$.""",
    hypotheses=ORDER_3 + "  The width is constant.",
    finite_form=r"""With the exact correlation and a norm of $4 \sqrt{n}$, Lemma B.24's bound on the sine tends to 0 at
    length $\log_4 n$. The vector that recover returns is that power step. At length 2 and $\lambda = 1.75 n^{-3/4}$
    under Student t(13) noise the step raises the overlap, and leaves less than $2 / \sqrt{n}$ of it missing on
    average.""",
    depends=("lemma-B.19", "lemma-B.23", "lemma-B.24", "lemma-B.25"),
    asymptotic=True,
    full={"n": (24, 32, 48, 64, 100), "trials": 150},
    most={"n": 160, "trials": 2000},
)
def strong_recovery(rng: np.random.Generator, n: tuple[int, ...] = (24, 32), trials: int = 50) -> Iterator[object]:
    weak, strong = ({"method": "saw", "length": 2, "amplify": flag} for flag in (False, True))

    def is_the_step(n: int) -> object:
        T, _ = est.spiked_tensor(n, 3, 2 * n**-0.75, "student-t(13)", rng=rng)
        step = power_step(T, est.evaluate(est.tensor_recovery(3, 2), T))
        return close(est.overlap(est.recover(T, "saw", length=2), step), 1)

    def sine(n: int, length: int | None = None) -> float:
        return 4 * sqrt(n) / float(NEAR.lam(3, n) * NEAR.overlap(3, n, length)) / n**1.5

    yield limit("The bound on the sine", sine, NEAR.sizes, to=0, within=0.01)
    yield control(limit("The same at length 2", lambda n: sine(n, 2), NEAR.sizes, to=0, within=0.01))
    yield Note(r"""The theorem inherits its length from Lemma B.19, and is checked with the corrected one. At a constant
    length the bound on the sine grows like $n^{1/4}$. That refutes the argument and not the amplified vector, whose
    moments are not computed, so no erratum is repeated here.""")
    yield exhaustive("The estimator is the power step", grid(n=n), is_the_step)
    runs = {size: recoveries([weak, strong], size, 3, 1.75, "student-t(13)", trials, rng) for size in n}
    for size, (before, after) in runs.items():
        yield mean_above(f"The step raises the overlap, at n = {size}", after > before, 0.5)
        yield mean_above(f"The overlap after it, at n = {size}", after, 1 - 2 / sqrt(size))
    below = recoveries([strong], 24, 3, 0.5, "student-t(13)", 25, rng)
    yield control(mean_above("The step needs no weak recovery: λ = 0.5 n^(-3/4)", below, 1 - 2 / sqrt(24)))


@tensor_claim(
    "lemma-B.23",
    title="The injective norm of bounded noise",
    location="Appendix B.6",
    statement=r"""If the entries of $W$ are bounded by $B = o(n^{1/4})$ with high probability, then its injective norm
    is $O(\sqrt{n})$ with high probability. A bounded moment of order $12 + \epsilon$ gives such a $B$.""",
    hypotheses="""We supply, from the model, that the entries are independent, with mean 0 and variance 1; the lemma
    does not repeat it.""",
    finite_form=r"""The norm is bracketed between a value that unit vectors attain and a spectral certificate. Both ends
    are at most $4 \sqrt{n}$ for signs and for entries in $\{0, \pm n^{1/4}\}$. The certificate itself grows like
    $n^{3/4}$, so beyond $n = 30$ only the lower end is computed. The chance of an entry above $n^{0.24}$ is exact, for
    a Pareto tail.""",
    asymptotic=True,
    full={"n": (8, 12, 16, 24, 30, 64, 100, 200)},
    most={"n": 400},
)
def injective_norm(rng: np.random.Generator, n: tuple[int, ...] = (8, 12, 16, 48)) -> Iterator[object]:
    def bracket(W: Array) -> tuple[float, ...]:
        low = injective_lower(W, rng)
        return (low, injective_upper(W)) if len(W) <= 30 else (low,)

    def within(ends: tuple[float, ...], bound: float) -> Iterator[object]:
        yield ends[0] * (1 - 1e-9) <= ends[-1]
        yield at_most(ends[-1], bound)

    def tail(moments: float) -> Callable[[int], float]:
        return lambda n: -expm1(n**3 * log1p(-(n ** (-0.24 * moments))))

    def fiber(n: int) -> float:
        """Signs times B = n^(1/8): the norm is at least the length of one fiber, whatever the signs."""
        return n ** (1 / 8) * sqrt(n)

    laws = {"signs": lambda n: est.Rademacher(), "sparse": lambda n: est.Sparse(Fraction(1, round(sqrt(n))))}
    found = {(name, size): bracket(law(size).sample((size,) * 3, rng)) for name, law in laws.items() for size in n}
    yield exhaustive("The bracket", grid(noise=laws, n=n), lambda noise, n: within(found[noise, n], 4 * sqrt(n)))
    unbounded = bracket(wild(40, 3, 25).sample((40,) * 3, rng))[:1]
    yield control(exhaustive("Unit variance is enough", grid(n=[40]), lambda n: within(unbounded, 4 * sqrt(n))))
    yield limit("The chance of a large entry, with tail exponent 14", tail(14), DECADES, to=0, within=1e-3)
    yield control(limit("Tail exponent 12", tail(12), DECADES, to=0, within=1e-3))

    def scaled_signs(n: int) -> Iterator[object]:
        ends = bracket(n ** (1 / 8) * est.Rademacher().sample((n,) * 3, rng))
        yield at_most(fiber(n), ends[0])
        yield from within(ends, 4 * fiber(n))

    yield erratum(
        "proof",
        "substantive",
        printed=r"""From independent, centered entries of size at most $B$, the proof is to give $O(\sqrt{n})$.""",
        corrected=r"""It gives $O(B \sqrt{n})$, which is $n^{3/4 - \Omega(1)}$ for $B = n^{1/4 - \Omega(1)}$, as its
        last lines say. Random signs times $B$ show that those properties give no more. The sharper bound would have to
        use the unit variance, and nothing here contradicts it.""",
        effect=r"None: Theorem B.22 needs only $n^{3/4 - \Omega(1)}$.",
        refutation=limit(
            "For signs times n^(1/8), a fiber's length over √n log n vanishes",
            lambda n: fiber(n) / sqrt(n) / np.log(float(n)),
            [10**k for k in range(10, 60, 10)],
            to=0,
            within=1,
        ),
        repair=exhaustive("Signs times B lie between B√n and 4B√n", grid(n=[8, 12]), scaled_signs),
    )
    series = []
    for name in laws:
        for end, label in enumerate(["attained", "certified"]):
            known = [size for size in n if len(found[name, size]) > end]
            ratios = [found[name, size][end] / sqrt(size) for size in known]
            series.append(Series(f"{name}, {label}", known, ratios, dashed=bool(end)))
    yield Figure(
        "The injective norm, from both sides",
        "One tensor a point. The norm lies between the two curves of its noise.",
        [Panel("Bounded noise", "n", "norm / √n", series, log_x=True)],
    )


@tensor_claim(
    "lemma-B.24",
    title="One power step amplifies any weak estimate",
    location="Appendix B.6",
    statement=r"""If the injective norm of $W$ is $n^{3/4 - \Omega(1)}$ and a unit vector $y$ has constant cosine with
    $x$, then $\hat{x}_i = \sum_{j,k} Y_{ijk} y_j y_k$ has squared cosine $1 - n^{-\Omega(1)}$ with $x$.""",
    hypotheses=r"We supply $\lambda = \Omega(n^{-3/4})$ from the section. The vector $y$ may depend on $W$.",
    finite_form=r"""For every $W$ and every unit $y$, the sine of the angle between $\hat{x}$ and $x$ is at most
    $\|W\|_{\mathrm{inj}} / (\lambda \|x\| \langle x, y \rangle^2)$, with the certified upper bound for the norm. It is
    fuzzed over laws and spikes, and tried on noise that is aimed at $y$, where it is nearly attained.""",
    asymptotic=True,
    full={"examples": 1000, "n": 10},
    most={"n": 20, "examples": 10_000},
)
def amplification(rng: np.random.Generator, n: int = 6, examples: int = 40) -> Iterator[object]:
    def bounded(W: Array, x: Array, y: Array, lam: float, power: int = 2) -> object:
        step = power_step(lam * np.einsum("i,j,k->ijk", x, x, x) + W, y)
        sine = np.linalg.norm(step - x * (x @ step) / (x @ x)) / np.linalg.norm(step)
        cosine = abs(x @ y) / np.linalg.norm(x)
        return at_most(sine, injective_upper(W) / (lam * np.linalg.norm(x) ** 3 * cosine**power) + 1e-12)

    def random(noise: Any, x: tuple[Fraction, ...]) -> object:
        W, spike = est.spiked_tensor(n, 3, 0, noise, np.array(x, dtype=float), rng=rng)
        y = spike / sqrt(n) + rng.standard_normal(n) / (2 * sqrt(n))
        return bounded(W, spike, y / np.linalg.norm(y), lam=5)

    def aimed(power: int) -> Callable[..., object]:
        def check(cosine: float, lam: float) -> object:
            y = np.array([cosine, sqrt(1 - cosine**2)])
            return bounded(np.einsum("i,j,k->ijk", [0, 1], y, y), np.array([sqrt(2), 0]), y, lam, power)

        return check

    yield fuzz("The bound", random, rng=rng, examples=examples, noise=strategies.noises(), x=strategies.spikes(n))
    cases = list(grid(cosine=[0.1, 0.5, 0.9], lam=[1.0, 10.0, 100.0]))
    yield exhaustive("Noise that is aimed at y", cases, aimed(2))
    yield control(exhaustive("The signal is linear in the cosine", cases, aimed(1)))


@tensor_claim(
    "lemma-B.25",
    title="The estimator's inner product with the spike concentrates",
    location="Appendix B.6",
    statement=r"""With $\ell = O(\log_\gamma n)$ and $v$ as in Lemma B.19,
    $E \langle P, x \rangle^2 = (1 + o(1)) (E \langle P, x \rangle)^2$.""",
    hypotheses=ORDER_3 + " The lemma cites Definition 3.1, of width 1; since it takes a $v$, we read Definition B.13.",
    finite_form=rf"""The exact relative variance at width 1, {ALONG}, for $\pm 1$ and Gaussian spikes. At width 1 it
    vanishes even at a fixed length. At width 3 two copies can share a piece that avoids both roots, and that part of
    the variance is computed exactly; the full profile sets it against the whole.""",
    depends=("lemma-B.14", "lemma-B.18", "lemma-B.19"),
    asymptotic=True,
    full={"n": 8, "width": (1, 3)},
    most={"n": 14, "width": 3},
)
def concentration(rng: np.random.Generator, n: int = 5, width: tuple[int, ...] = (1,)) -> Iterator[object]:
    def detached(n: int, length: int) -> Fraction:
        """In units of its value at length 2 and the smallest n."""
        first = PRINTED.sizes[0]
        return detached_variance(length, n, PRINTED.lam(3, n)) / detached_variance(2, first, PRINTED.lam(3, first))

    def is_part(n: int) -> object:
        family, lam = est.tensor_recovery(3, 2, 3), PRINTED.lam(3, n)
        mean, variance = (moment(family, n=n, lam=lam, projected=True) for moment in (verify.mean, verify.variance))
        return at_most(detached_variance(2, n, lam), variance / mean**2)

    def union(first: int, roots: Callable[[int], int]) -> Callable[[int], Fraction]:
        return lambda n: n * est.tensor_recovery(3, 2, 3).size(n) / (roots(n) * printed_size(n, 2, 3, first))

    for fourth in (1, 3):
        spread = partial(NEAR.spread, 3, fourth=fourth)
        yield limit(f"The relative variance at Γ = {fourth}", spread, NEAR.sizes, to=0, within=1e-3)
    yield limit("The same at length 2", lambda n: NEAR.spread(3, n, 2), NEAR.sizes, to=0, within=1e-3)
    if 3 in width:
        yield exhaustive("At width 3, the rootless part against the whole variance", grid(n=PRINTED.sizes), is_part)
    yield control(limit("Each entry concentrates too", lambda n: 1 / NEAR.overlap(3, n), NEAR.sizes, to=1, within=1e-3))
    yield erratum(
        "statement",
        "typo",
        printed=r"""The length of Lemma B.19, $\ell = O(\log_\gamma n)$.""",
        corrected=GROWING_LENGTH + " At a constant length and a width of 3, the relative variance does not vanish.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "At width 3, γ = 3.5 and length 2, a lower bound on it, relative to its first value",
            lambda n: detached(n, 2),
            PRINTED.sizes,
            to=0,
            within=1e-3,
        ),
        repair=limit(
            "That obstacle vanishes at a growing length",
            lambda n: detached(n, PRINTED.length(n)),
            PRINTED.sizes,
            to=0,
            within=1e-3,
        ),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"The size of the union over all roots has the factor $\binom{n}{(v+1)/2}$ for level 0.",
        corrected=r"$n \binom{n}{(v-1)/2}$, about $(v+1)/2$ times as much, since the root differs from the others.",
        effect=r"None: only ratios of sizes are used.",
        refutation=limit(
            "The size over the printed one, at width 3", union(2, lambda n: 1), DECADES, to=1, within=1e-6
        ),
        repair=limit("The size over the corrected one", union(1, lambda n: n), DECADES, to=1, within=1e-6),
    )
    yield sampled_signal("The mean of ⟨P, x⟩", est.tensor_recovery(3, 2), n, rng)
    yield sampled_variance("The variance of ⟨P, x⟩", est.tensor_recovery(3, 2), n, rng, projected=True)
    yield Note(
        r"""The proof's $v = \omega(n^{1/2 - \Omega(1)})$ is read as $O(n^{1/2 - \Omega(1)})$, as in its last line, and
        its $2v - 2r_{2t-1}$ as $2v - r_{2t-1}$."""
    )
