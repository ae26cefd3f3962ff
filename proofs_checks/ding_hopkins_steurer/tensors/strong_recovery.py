"""Appendix B.6: strong recovery at order 3."""

from collections.abc import Iterator
from functools import partial
from math import sqrt

import numpy as np

import estimators as est
from verify.harness import (
    Comparison,
    Evidence,
    control,
    exhaustive,
    grid,
    limit,
    mean_above,
)
from verify.trials import Ensemble, method

from ..support.tensors.estimator_checks import LIGHT_TAILS, LOUD, WALKS, Noise, is_parallel, overlaps_under, power_step
from ..support.tensors.regimes import (
    NEAR,
    SHORTER,
    Regime,
    correlation_at_growing_c,
    limit_at_order_3,
    squared_correlation,
)
from ..support.tensors.sampling import HALF
from ..support.tensors.setting import ORDER_3, SMALL_CONSTANT, length_reading, tensor_claim
from .amplification import sine_bound

LIGHT_NOISE = "student-t(13)"  # it has the moment of order 12 + ε that Lemma B.23 asks for

WEAK_AND_STRONG = {"weak": method("saw", length=2, amplify=False), "strong": method("saw", length=2, amplify=True)}
STRONG_C = 1.75  # as in the finite form

# The control has the exponent 1 in place of 3/4: λ = 1.75/n.
FAINT_SPIKES = Ensemble(n=24, order=3, snr=STRONG_C * 24**-0.25)
FAINT_SPIKE_TRIALS = 40


def sine_after_step(n: int, *, regime: Regime, exponent: float) -> float:
    """Lemma B.24's bound on the sine, with ‖W‖ = n^exponent, ‖x‖² = n and the exact correlation for the cosine."""
    cosine = sqrt(squared_correlation(n, order=3, regime=regime))
    return sine_bound(norm=n**exponent, lam=float(regime.lam(3, n)), spike_length=sqrt(n), cosine=cosine)


def norm_must_stay_below_three_quarters() -> Iterator[Evidence]:
    """The bound on the sine vanishes for a norm of √n or n^(5/8); not for n^(3/4), nor at a third of the length."""
    vanishes = partial(limit, along=NEAR.sizes, to=0, within=0.04)  # n^(−1/8) is 1/32 at the last n
    sine = partial(sine_after_step, regime=NEAR)
    yield vanishes("The bound on the sine, for a norm of √n", partial(sine, exponent=1 / 2), within=0.002)
    yield vanishes("The same for a norm of n^(5/8)", partial(sine, exponent=5 / 8))
    rejected = vanishes("A norm of n^(3/4)", partial(sine, exponent=3 / 4))
    yield control(rejected.with_sides("the bound on the sine", "the claimed limit"))
    constant = 1 / (NEAR.c * limit_at_order_3(NEAR.c))
    yield limit("There it tends to 1/(c cos²)", partial(sine, exponent=3 / 4), NEAR.sizes, to=constant, within=1e-4)
    rejected = vanishes("n^(5/8), at a third of the length", partial(sine, regime=SHORTER, exponent=5 / 8))
    yield control(rejected.with_sides("the bound on the sine", "the claimed limit"))


def target_overlap(n: int) -> float:
    """1 − 2/√n."""
    return 1 - 2 / sqrt(n)


def recover_takes_the_step(n: int, *, rng: np.random.Generator) -> Comparison:
    """At c = 2, the vector that `recover` returns is parallel to the power step from the walk polynomial."""
    Y, _ = est.spiked_tensor(n, order=3, lam=2 * n**-0.75, noise=LIGHT_NOISE, rng=rng)
    y = est.evaluate(est.tensor_recovery(order=3, length=2), Y)
    return is_parallel(est.recover(Y, "saw", length=2).vector, power_step(Y, y))


def sampled_step(name: str, noise: Noise, *, n: int, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """At c = 1.75 the step raises the overlap more often than not, and to a mean above 1 − 2/√n."""
    found = overlaps_under(noise, WEAK_AND_STRONG, Ensemble(n=n, order=3, snr=STRONG_C), trials=trials, rng=rng)
    yield mean_above(f"The step raises the overlap, at n = {n} under {name}", found["strong"] > found["weak"], HALF)
    yield mean_above(f"The overlap after it, at n = {n} under {name}", found["strong"], target_overlap(n))


@tensor_claim(
    "theorem-B.22",
    title="Strong recovery by one power step",
    location="Appendix B.6",
    statement=r"""Let $y$ be the walk estimator of length $\ell = O(\log_\gamma n)$. If the injective norm of $W$ is
    $O(n^{3/4 - \Omega(1)})$ with high probability, then with high probability
    $\hat{x}_i = \sum_{j_1, j_2} Y_{i, j_1, j_2} y_{j_1} y_{j_2}$ has cosine $1 - n^{-\Omega(1)}$ with $x$.""",
    hypotheses=ORDER_3 + "  The width is constant.",
    finite_form=r"""With the exact correlation at length $\log_4 n$ and a norm of $\sqrt{n}$ or $n^{5/8}$, Lemma B.24's
    bound on the sine tends to 0. The vector that recover returns is that power step. At length 2 and
    $\lambda = 1.75 n^{-3/4}$, under Student t(13), Gaussian and $\pm 1$ noise, the step raises the overlap and leaves
    less than $2 / \sqrt{n}$ of it missing on average. Without the step, as the section says, the correlation tends to 1
    if $\gamma$ grows, and not if it is constant.""",
    depends=("lemma-B.19", "lemma-B.23", "lemma-B.24", "lemma-B.25"),
    asymptotic=True,
    full={"n": (24, 32, 48, 64, 100), "trials": 150},
    most={"n": 160, "trials": 2000},
)
def theorem_b_22(rng: np.random.Generator, n: tuple[int, ...] = (24, 32), trials: int = 50) -> Iterator[object]:
    yield norm_must_stay_below_three_quarters()
    at_growing_c = partial(correlation_at_growing_c, order=3)
    yield limit("Without the step, the squared correlation at c = log₄ n", at_growing_c, NEAR.sizes, to=1, within=1e-4)
    at_constant_c = partial(squared_correlation, order=3, regime=NEAR)
    rejected = limit("A constant γ needs no step either", at_constant_c, NEAR.sizes, to=1, within=1e-4)
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    yield exhaustive("The estimator is the power step", grid(n=n), partial(recover_takes_the_step, rng=rng))

    for size in n:
        yield sampled_step("Student t(13) noise", Noise(LIGHT_NOISE), n=size, trials=trials, rng=rng)
    for name, noise in LIGHT_TAILS.items():
        yield sampled_step(name, noise, n=min(n), trials=trials, rng=rng)
    faint = overlaps_under(LOUD, WALKS, FAINT_SPIKES, trials=FAINT_SPIKE_TRIALS, rng=rng)
    title = f"λ = 1.75/n serves too (n = {FAINT_SPIKES.n})"
    yield control(mean_above(title, faint["walks"], target_overlap(FAINT_SPIKES.n), called="the mean overlap"))
    yield length_reading("The theorem rests on Lemmas B.19 and B.25, whose proofs ask for a large enough constant.")
    yield SMALL_CONSTANT
