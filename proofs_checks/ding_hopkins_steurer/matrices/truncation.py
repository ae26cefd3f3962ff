"""Appendices A.3 and A.4: where truncation rescues PCA."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.pca import truncate
from verify import strategies
from verify.harness import (
    Comparison,
    Erratum,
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
from verify.trials import Ensemble, method, overlaps

from ..support.matrices.setting import SEARCH, matrix_claim, need
from ..support.matrices.spikes import for_spike, uneven
from ..support.matrices.truncation import centered, mean_clipped_overlap

ROUNDING = 1e-12  # W is recovered as Y − λxx′, which rounds entries of order 1
HUGE_N = 12 * 10**8  # a multiple of the spike's period, at which the signal's entries are below 10^-4

# Clipping at 3 acts at a size that can be sampled; 100 is the printed τ at ε = 1, which is snr 2.
CLIPPINGS = {"at 3": method("truncation", threshold=3), "as printed": method("truncation", threshold=100)}
RECOVERED = 0.5  # the mean overlaps are about 0.9 or more with clipping, and about 0.1 where it does not act


def printed_threshold(epsilon: Any) -> Any:
    """τ = 100 / min(ε², 1)."""
    return Fraction(100) / min(epsilon**2, 1)


def relative_gap(snr: Fraction, sigma: Fraction) -> Fraction:
    """(θ + σ²/θ − 2σ) / θ, with θ = snr: the top eigenvalue's lead over that of the noise, as a share of λn."""
    return (snr + sigma**2 / snr - 2 * sigma) / snr


def gap_survives(epsilon: Fraction, sigma: Fraction) -> Comparison:
    """At snr 1 + ε, twice the perturbation 9λn / τ is at most the gap. Both are divided by λn."""
    perturbation = 9 / printed_threshold(epsilon)
    return at_most(2 * perturbation, relative_gap(1 + epsilon, sigma))


def beyond(A: Array, tau: float) -> Array:
    """The indicator 1(|Aᵢⱼ| ≥ τ)."""
    return np.where(abs(A) >= tau, 1.0, 0.0)


def clipping_decomposes(noise: str, tau: float, *, rng: np.random.Generator) -> Iterator[Comparison | bool]:
    """On a draw of Y, Algorithm A.3's matrix is λxx′ + T + M + Δ less its mean, and |Δᵢⱼ| ≤ |λ xᵢ xⱼ|."""
    n, snr = 40, 2
    Y, x = est.spiked_matrix(n, snr, noise, rng=rng)
    signal = snr / sqrt(n) * np.outer(x, x)
    W = Y - signal
    T = np.where(abs(W) < tau, W, tau * np.sign(W))
    M = -signal * beyond(W, tau)
    Delta = (tau * np.sign(Y) - Y) * (beyond(Y, tau) - beyond(W, tau))
    yield close(truncate(Y, tau), centered(signal + T + M + Delta))
    yield bool(np.all(abs(Delta) <= abs(signal) + ROUNDING))


def printed_terms(x: Array, x_bar: Array) -> Array:
    """(x − x̄)(x − x̄)′ + x̄ x̄′."""
    return np.outer(x - x_bar, x - x_bar) + np.outer(x_bar, x_bar)


def corrected_terms(x: Array, x_bar: Array) -> Array:
    """(x − x̄)(x − x̄)′ + x̄ x̄′ + (x − x̄) x̄′ + x̄ (x − x̄)′."""
    return printed_terms(x, x_bar) + np.outer(x - x_bar, x_bar) + np.outer(x_bar, x - x_bar)


def add_up_to_the_signal(x: Sequence[Any], *, terms: Callable[[Array, Array], Array]) -> Comparison:
    """The terms add up to x x′, where every entry of x̄ is the mean of x."""
    exact_x = np.array(x, dtype=object)
    x_bar = np.full(len(x), Fraction(sum(x), len(x)))
    return equal(np.outer(exact_x, exact_x), terms(exact_x, x_bar))


def cross_terms_erratum() -> Erratum:
    """The centered matrix lacks two terms."""
    return erratum(
        "proof",
        "typo",
        printed=r"""$Y'' = \lambda (x - \bar{x})(x - \bar{x})^\top + (T - E T) + M + \Delta
            - (H - E T - \lambda \bar{x} \bar{x}^\top)$.""",
        corrected=r"""It also has the cross terms
            $\lambda (x - \bar{x}) \bar{x}^\top + \lambda \bar{x} (x - \bar{x})^\top$.""",
        effect=r"None: in the case at hand $\|\bar{x}\| = o(\sqrt{n})$, so their norm is $o(\lambda n)$.",
        refutation=exhaustive(
            "xx′ against the two printed terms", [{"x": (1, 1, -1)}], partial(add_up_to_the_signal, terms=printed_terms)
        ),
        repair=exhaustive(
            "With the cross terms",
            grid(n=range(2, 9)),
            for_spike(uneven, partial(add_up_to_the_signal, terms=corrected_terms)),
        ),
    )


def mean_matrix_points_at_x(noise: Any) -> Comparison:
    """At snr 2 and τ = 5, the top eigenvector of E Y″ has an overlap of at least 1/2 with x."""
    return at_least(mean_clipped_overlap(noise, HUGE_N, snr=2, threshold=5), 0.5)


def threshold_table() -> Table:
    """The printed τ, and n = τ², at which the large entries √(n − 1) of Example A.5 are about to reach it."""
    rows = []
    for epsilon in (1, 0.5, 0.1):
        tau = round(printed_threshold(epsilon))
        rows.append([epsilon, tau, tau**2])
    return Table(
        "The printed threshold, and the size up to which it clips no entry of Example A.5 with d = 1",
        columns=["ε", "τ", "n"],
        rows=rows,
    )


SLIPS_OF_NOTATION = Note(
    r"""Three slips of notation leave the proof intact. It invokes $\sum_i x_i = 0$, where its case assumes, and the
    step needs, only $\langle x, 1 \rangle^2 = o(n^2)$. In $\langle \hat{x}, \bar{x} \rangle = o(n)$ the square is
    meant, and may have been lost in extracting the text. Its last paragraph writes $\lambda = 1 + \epsilon$ for
    $\lambda \sqrt{n} = 1 + \epsilon$."""
)

GAP_CASES = tuple(grid(epsilon=[Fraction(k, 20) for k in range(1, 101)], sigma=[Fraction(k, 4) for k in range(5)]))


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
    need("n", n, least=150)
    yield exhaustive(
        "Twice the perturbation 9λn/τ is less than the gap, with Theorem A.7 as corrected", GAP_CASES, gap_survives
    )
    draws = grid(noise=["gaussian", "student-t(2.5)", "log-normal"], tau=[1.0, 2.0])
    decomposes = partial(clipping_decomposes, rng=rng)
    yield exhaustive("Y′ = λxx′ + T + M + Δ, with Δ no larger than the signal", draws, decomposes)
    yield cross_terms_erratum()

    under = partial(fuzz, check=mean_matrix_points_at_x, rng=rng)
    one_law, any_laws = strategies.laws(finite=True), strategies.noises(finite=True)
    yield under("Under any one law, the mean truncated matrix points at x", examples=examples, noise=one_law)
    title = "Laws that differ by entry: the fuzzer finds some that defeat clipping at 5"
    yield control(under(title, examples=SEARCH, noise=any_laws))

    pareto = overlaps(CLIPPINGS, Ensemble(n=n, snr=2, noise="pareto(2.5)"), trials=trials, rng=rng)
    sparse = overlaps(CLIPPINGS, Ensemble(n=n, snr=2, noise=est.ExampleA5(0.25)), trials=trials, rng=rng)
    yield mean_above("Clipping at 3 recovers under Pareto noise, at snr 2", pareto["at 3"], RECOVERED)
    yield mean_above("And under Example A.5 with d = 1/4", sparse["at 3"], RECOVERED)
    yield mean_below("There the printed τ = 100 leaves PCA as it was", sparse["as printed"], RECOVERED)
    yield threshold_table()
    yield SLIPS_OF_NOTATION
