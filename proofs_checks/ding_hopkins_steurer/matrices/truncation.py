"""Appendices A.3 and A.4: where truncation rescues PCA."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.methods.pca import truncate
from verify import strategies
from verify.harness import (
    Note,
    Table,
    at_least,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    mean_above,
    mean_below,
)

from ..support.matrices.setting import SEARCH, matrix_claim, need
from ..support.matrices.spikes import uneven
from ..support.matrices.trials import method, overlaps
from ..support.matrices.truncation import mean_clipped_overlap


@matrix_claim(
    "theorem-A.4",
    title="Truncation rescues PCA under identically distributed noise",
    location="Appendix A.3; proof in appendix A.4",
    statement=r"""Clip the entries at $\tau = 100 / \min(\epsilon^2, 1)$, subtract their mean, and return the top
        eigenvector or the all-ones direction on a coin toss (Algorithm A.3). Then
        $E \langle x, \hat{x} \rangle^2 = \Omega(n)$.""",
    hypotheses=r"""$\lambda \sqrt{n} = 1 + \epsilon$ with $\epsilon = \Omega(1)$, the noise entries are identically
        distributed, and the entries of $\lambda x x^\top$ are $o(1)$.""",
    finite_form=r"""The proof's decomposition and constants, exactly. For any finite law, the mean of the truncated
        matrix at $n = 1.2 \cdot 10^9$ has $x$ as its top eigenvector. Sampled runs take the eigenvector, which the coin
        toss returns half the time, and use $\tau = 3$, since the printed threshold clips next to nothing at any size
        that can be sampled.""",
    depends=("theorem-A.7", "lemma-A.8"),
    asymptotic=True,
    full={"n": 1000, "trials": 60, "examples": 500},
    most={"n": 2000, "trials": 10_000, "examples": 5000},
)
def theorem_a_4(rng: np.random.Generator, n: int = 150, trials: int = 60, examples: int = 40) -> Iterator[object]:
    need("n", n, 150)

    def gap_survives(epsilon: Fraction, sigma: Fraction) -> object:
        snr, tau = 1 + epsilon, 100 / min(epsilon**2, Fraction(1))
        return at_most(2 * 9 / tau, (snr + sigma**2 / snr - 2 * sigma) / snr)

    yield exhaustive(
        "Twice the perturbation 9λn/τ is less than the gap, with Theorem A.7 as corrected",
        grid(epsilon=[Fraction(k, 20) for k in range(1, 101)], sigma=[Fraction(k, 4) for k in range(5)]),
        gap_survives,
    )

    def decomposition(noise: str, tau: float) -> Iterator[object]:
        Y, x = est.spiked_matrix(40, 2, noise, rng=rng)
        X = 2 / sqrt(40) * np.outer(x, x)
        W = Y - X
        Delta = (tau * np.sign(Y) - Y) * (1.0 * (abs(Y) >= tau) - (abs(W) >= tau))
        clipped = X + np.where(abs(W) < tau, W, tau * np.sign(W)) - X * (abs(W) >= tau) + Delta
        yield close(truncate(Y, tau), clipped - clipped.mean())
        yield bool((abs(Delta) <= abs(X) + 1e-12).all())

    yield exhaustive(
        "Y′ = λxx′ + T + M + Δ, with Δ no larger than the signal",
        grid(noise=["gaussian", "student-t(2.5)", "log-normal"], tau=[1.0, 2.0]),
        decomposition,
    )

    def centering(x: Any, cross_terms: bool) -> object:
        x = np.array(x, dtype=object)
        bar = np.full(len(x), Fraction(sum(x), len(x)))
        cross = np.outer(x - bar, bar) + np.outer(bar, x - bar)
        return equal(np.outer(x, x), np.outer(x - bar, x - bar) + np.outer(bar, bar) + cross_terms * cross)

    yield erratum(
        "proof",
        "typo",
        printed=r"""$Y'' = \lambda (x - \bar{x})(x - \bar{x})^\top + (T - E T) + M + \Delta
            - (H - E T - \lambda \bar{x} \bar{x}^\top)$.""",
        corrected=r"""It also has the cross terms
            $\lambda (x - \bar{x}) \bar{x}^\top + \lambda \bar{x} (x - \bar{x})^\top$.""",
        effect=r"None: in the case at hand $\|\bar{x}\| = o(\sqrt{n})$, so their norm is $o(\lambda n)$.",
        refutation=exhaustive(
            "xx′ against the two printed terms", [{"x": (1, 1, -1)}], partial(centering, cross_terms=False)
        ),
        repair=exhaustive("With the cross terms", grid(n=range(2, 9)), lambda n: centering(uneven(n), True)),
    )

    def points_at_x(noise: Any) -> object:
        return at_least(mean_clipped_overlap(noise, 12 * 10**8, snr=2, threshold=5), 0.5)

    finite = strategies.laws(finite=True)
    yield fuzz(
        "Under any one law, the mean truncated matrix points at x",
        points_at_x,
        rng=rng,
        examples=examples,
        noise=finite,
    )
    yield control(
        fuzz(
            "Laws that differ by entry: the fuzzer finds some that defeat clipping at 5",
            points_at_x,
            rng=rng,
            examples=SEARCH,
            noise=strategies.noises(finite=True),
        )
    )

    methods = {"clipped": method("truncation", threshold=3), "printed": method("truncation", threshold=100)}
    sample = partial(overlaps, methods, n=n, snr=2, trials=trials, rng=rng)
    pareto, sparse = sample(noise="pareto(2.5)"), sample(noise=est.ExampleA5(0.25))
    yield mean_above("Clipping at 3 recovers under Pareto noise, at snr 2", pareto["clipped"], 0.5)
    yield mean_above("And under Example A.5 with d = 1/4", sparse["clipped"], 0.5)
    yield mean_below("There the printed τ = 100 leaves PCA as it was", sparse["printed"], 0.5)
    yield Table(
        "The printed threshold, and the size up to which it clips no entry of Example A.5 with d = 1",
        ["ε", "τ", "n"],
        [[epsilon, round(100 / epsilon**2), round(100 / epsilon**2) ** 2] for epsilon in (1, 0.5, 0.1)],
    )
    yield Note(
        r"""Three slips of notation leave the proof intact. It invokes $\sum_i x_i = 0$, where its case assumes, and the
        step needs, only $\langle x, 1 \rangle^2 = o(n^2)$. In $\langle \hat{x}, \bar{x} \rangle = o(n)$ the square is
        meant, and may have been lost in extracting the text. Its last paragraph writes $\lambda = 1 + \epsilon$ for
        $\lambda \sqrt{n} = 1 + \epsilon$."""
    )
