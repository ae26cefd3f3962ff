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
    Evidence,
    Reading,
    Table,
    Untested,
    at_least,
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
from verify.trials import method

from ..support import notation
from ..support.matrices.draws import overlaps_of
from ..support.matrices.laws import DEFINITIONS, drawn_entries, follow_their_laws
from ..support.matrices.setting import SEARCH, matrix_claim, need
from ..support.matrices.spikes import for_spike, uneven
from ..support.matrices.truncation import centered, mean_clipped_overlap
from .coin_toss import COIN_TOSS_READING, SAMPLED_TAU, first_case, second_case
from .pca import corrected_eigenvalue, noise_edge
from .spectral_proofs import proof_of_the_threshold

ROUNDING = 1e-12  # W is recovered as Y − λxx′, which rounds entries of order 1
HUGE_N = 12 * 10**8  # a multiple of the spike's period, at which the signal's entries are below 10^-4
RECOVERED = 0.6  # the mean overlap is about 1 with clipping, and about 0.1 where it does not act

EPSILONS = (Fraction(1, 10**4), Fraction(1, 100), *(Fraction(k, 20) for k in range(1, 101)))
SIGMAS = tuple(Fraction(k, 4) for k in range(5))  # clipping lowers the variance by an unknown amount


def printed_threshold(epsilon: Any, minimum: Callable[..., Any] = min) -> Any:
    """τ = 100 / min(ε², 1). A symbol needs sympy's `minimum`."""
    return Fraction(100) / minimum(epsilon**2, 1)


def smaller_constant(epsilon: Any, minimum: Callable[..., Any] = min) -> Any:
    """70 / min(ε², 1), which is too low for the proof."""
    return printed_threshold(epsilon, minimum) * Fraction(7, 10)


def smaller_exponent(epsilon: Any) -> Any:
    """100 / min(ε^(3/2), 1), which is too low for the proof."""
    return printed_threshold(epsilon) * sqrt(min(epsilon, 1))


def relative_gap(snr: Fraction, sigma: Fraction) -> Fraction:
    """(θ + σ²/θ − 2σ) / θ, with θ = snr: the top eigenvalue's lead over that of the noise, as a share of λn."""
    return (corrected_eigenvalue(snr, sigma) - noise_edge(sigma)) / snr


def margin(epsilon: Any, sigma: Any, *, threshold: Callable[[Any], Any]) -> Any:
    """At snr 1 + ε, the gap less twice the perturbation 9λn / τ. Both are divided by λn."""
    perturbation = 9 / threshold(epsilon)
    return relative_gap(1 + epsilon, sigma) - 2 * perturbation


def gap_survives(epsilon: Fraction, sigma: Fraction, *, threshold: Callable[[Any], Any]) -> Comparison:
    """Twice the perturbation is at most the gap."""
    return at_least(margin(epsilon, sigma, threshold=threshold), 0)


def room_is_the_constant(epsilon: Fraction) -> Comparison:
    """For ε ≤ 1 and σ = 1, τ times the gap is 100 / (1 + ε)²: the exponent of τ is just that of the gap."""
    snr = 1 + epsilon
    return equal(printed_threshold(epsilon) * relative_gap(snr, sigma=Fraction(1)), 100 / snr**2)


def threshold_suffices() -> Iterator[Evidence]:
    """The printed τ serves the proof, and one with a smaller exponent would not."""
    for_every_case = partial(exhaustive, cases=list(grid(epsilon=EPSILONS, sigma=SIGMAS)))
    title = "Twice the perturbation 9λn/τ is less than the gap, with Theorem A.7 as corrected"
    yield for_every_case(title, check=partial(gap_survives, threshold=printed_threshold))
    yield control(
        for_every_case("With ε^(3/2) in place of ε²", check=partial(gap_survives, threshold=smaller_exponent))
    )
    title = "For small ε the gap is 100λn/τ, up to the factor (1 + ε)²"
    yield exhaustive(title, grid(epsilon=EPSILONS[:4]), room_is_the_constant)


def chebyshev_bound(tau: int) -> Fraction:
    """1 / τ², which bounds P(|W| ≥ τ), and so makes E‖M‖ at most λn / τ."""
    return Fraction(1, tau**2)


def chebyshev_is_attained(tau: int) -> Comparison:
    """Under the sparse law of density 1 / τ², an entry reaches τ with just that probability."""
    law = est.Sparse(chebyshev_bound(tau))
    reaching = [p for value, p in zip(law.values, law.probabilities, strict=True) if abs(value) == tau]
    return equal(sum(reaching), chebyshev_bound(tau))


def noise_is_as_assumed(rng: np.random.Generator) -> Iterator[Evidence]:
    """Under each named law, the drawn entries of W follow that law, brought to mean 0 and variance 1."""
    entries = {noise: drawn_entries(noise, rng) for noise in DEFINITIONS}
    yield follow_their_laws("The drawn noise follows each named law, with mean 0 and variance 1", entries)
    yield control(follow_their_laws("Gaussian noise of variance 1.21", {"gaussian": 1.1 * entries["gaussian"]}))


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
        symbols=notation.of_matrices(
            "Y",
            r"$Y''$ is $Y$ clipped and centered, and $H$ is what centering subtracts. Every entry of $\bar{x}$ is "
            r"the mean of $x$. $T$ is the clipped noise, and $M$ and $\Delta$ are the other changes that clipping "
            "makes.",
        ),
        sides=(r"$x x^\top$", r"the printed $(x - \bar{x})(x - \bar{x})^\top + \bar{x} \bar{x}^\top$"),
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


def printed_threshold_is_idle(*, n: int, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """Under Example A.5 with d = 1/4, at snr 2, clipping at 3 recovers x and clipping at the printed τ does not."""
    under_sparse_noise = partial(overlaps_of, n=n, snr=2, noise=est.ExampleA5(0.25), trials=trials, rng=rng)
    low = under_sparse_noise(method("truncation", threshold=SAMPLED_TAU))
    yield mean_above(f"Under Example A.5 with d = 1/4, the eigenvector recovers x at τ = 3 (n = {n})", low, RECOVERED)
    as_printed = under_sparse_noise(method("truncation", threshold=printed_threshold(epsilon=1)))
    yield mean_below(f"There the printed τ = 100 leaves PCA as it was (n = {n})", as_printed, RECOVERED)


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


NOTATION = (
    Reading(
        printed=r"The proof invokes $\sum_i x_i = 0$.",
        read_as=r"$\langle x, 1 \rangle^2 = o(n^2)$.",
        because="That is the case which the proof has just entered, and the step needs no more.",
    ),
    Reading(
        printed=r"The proof concludes from $\langle \hat{x}, \bar{x} \rangle = o(n)$.",
        read_as=r"$\langle \hat{x}, \bar{x} \rangle^2 = o(n)$.",
        because=r"""It follows from $\|\bar{x}\|^2 = o(n)$, and is what the step needs. The square may have been lost
            in extracting the text.""",
    ),
    Reading(
        printed=r"The proof's last paragraph takes $\lambda = 1 + \epsilon$.",
        read_as=r"$\lambda \sqrt{n} = 1 + \epsilon$.",
        because=r"The theorem defines $\epsilon$ so.",
    ),
)

THRESHOLD_IN_SAMPLED_RUNS = Untested(
    what=r"The constant 100 and the exponent 2 of $\tau$, in sampled runs",
    because=r"""They are tested as what the proof's inequality needs. At any size that can be sampled so high a
        threshold clips next to nothing, and nor do its neighbors.""",
)


@matrix_claim(
    "theorem-A.4",
    title="Truncation rescues PCA under identically distributed noise",
    location="Appendix A.3; proof in appendix A.4",
    statement=r"""Clip the entries at $\tau = \frac{100}{\min(\epsilon^2, 1)}$, subtract their mean, and return the top
        eigenvector or the all-ones direction on a coin toss (Algorithm A.3). Then
        $E \langle x, \hat{x} \rangle^2 = \Omega(n)$.""",
    hypotheses=r"""$\epsilon = n^{1/2} \lambda - 1 = \Omega(1)$, the noise entries are identically distributed with mean
        0 and variance 1, and the entries of $\lambda x x^\top$ are $o(1)$.""",
    finite_form=r"""Both sides of the coin are computed, and their overlaps averaged. In the proof's first case, where
        $\langle x, 1 \rangle^2 = c n^2$, that average is at least $c / 2$ on every draw. For its second case: the
        decomposition and the constants, exactly; for any finite law, the mean of the truncated matrix at
        $n = 1.2 \cdot 10^9$ has $x$ as its top eigenvector; and sampled runs at snr 2.5 have a mean overlap above
        0.2, of the 1/2 that the coin leaves. They use $\tau = 3$.""",
    depends=("theorem-A.7", "lemma-A.8"),
    asymptotic=True,
    full={"n": 1000, "trials": 60, "examples": 500},
    most={"n": 2000, "trials": 10_000, "examples": 5000},
)
def theorem_a_4(rng: np.random.Generator, n: int = 150, trials: int = 30, examples: int = 40) -> Iterator[object]:
    need("n", n, least=150)
    yield proof_of_the_threshold(margin, printed_threshold, wrong=smaller_constant)
    yield noise_is_as_assumed(rng)
    yield first_case(rng)

    yield threshold_suffices()
    yield exhaustive("The chance 1/τ² of a clipped entry is attained", grid(tau=[3, 5, 100]), chebyshev_is_attained)
    draws = grid(noise=["gaussian", "student-t(2.5)", "log-normal"], tau=[0.7, 2.3])
    decomposes = partial(clipping_decomposes, rng=rng)
    yield exhaustive("Y′ = λxx′ + T + M + Δ, with Δ no larger than the signal", draws, decomposes)
    yield cross_terms_erratum()

    under = partial(fuzz, check=mean_matrix_points_at_x, rng=rng)
    one_law, any_laws = strategies.laws(finite=True), strategies.noises(finite=True)
    yield under("Under any one law, the mean truncated matrix points at x", examples=examples, noise=one_law)
    title = "Laws that differ by entry: the fuzzer finds some that defeat clipping at 5"
    yield control(under(title, examples=SEARCH, noise=any_laws))

    yield second_case(n=n, trials=trials, rng=rng)
    yield printed_threshold_is_idle(n=n, trials=trials, rng=rng)
    yield threshold_table()
    yield COIN_TOSS_READING, NOTATION, THRESHOLD_IN_SAMPLED_RUNS
