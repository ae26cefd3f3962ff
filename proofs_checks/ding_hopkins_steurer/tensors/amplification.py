"""Appendix B.6: the two lemmas that take weak recovery to strong, by one power step."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import comb, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.harness import Comparison, Erratum, Note, at_most, control, erratum, exhaustive, fuzz, grid, limit

from ..support.tensors.injective import injective_upper
from ..support.tensors.regimes import GAUSSIAN_FOURTH, NEAR, PRINTED, relative_variance, squared_correlation
from ..support.tensors.sampling import sampled_signal, sampled_variance
from ..support.tensors.setting import ALONG, DECADES, GROWING_LENGTH, LENGTH_EFFECT, ORDER_3, tensor_claim
from ..support.tensors.widths import rootless_variance
from .recovery_family import open_size
from .strong_recovery import power_step

SINE_ROUNDING = 1e-12  # what floats may leave of a sine that is exactly 0
FUZZED_LAM = 5  # strong enough that the bound on the sine is often below 1, where it says something


def sine_bound(*, norm: float, lam: float, spike_length: float, cosine: float) -> float:
    """‖W‖ / (λ ‖x‖³ cos²(x, y)), which is ‖W‖ / (λ ‖x‖ ⟨x, y⟩²)."""
    return norm / (lam * spike_length**3 * cosine**2)


def sine_bound_linear_in_cosine(*, norm: float, lam: float, spike_length: float, cosine: float) -> float:
    """Too small: ‖W‖ / (λ ‖x‖³ cos(x, y))."""
    return norm / (lam * spike_length**3 * cosine)


def sine_is_within(*, W: Array, x: Array, y: Array, lam: float, bound: Callable[..., float]) -> Comparison:
    """For Y = λ x⊗x⊗x + W and a unit y, the sine between x and the power step from y is at most the bound."""
    step = power_step(lam * np.einsum("i,j,k->ijk", x, x, x) + W, y)
    off_spike = step - x * (x @ step) / (x @ x)
    sine = np.linalg.norm(off_spike) / np.linalg.norm(step)
    spike_length = np.linalg.norm(x)
    most = bound(norm=injective_upper(W), lam=lam, spike_length=spike_length, cosine=abs(x @ y) / spike_length)
    return at_most(sine, most + SINE_ROUNDING)


def holds_for_random_noise(noise: Any, x: tuple[Fraction, ...], *, rng: np.random.Generator) -> Comparison:
    """The bound holds for W from this law, and for y along x plus a random vector of length about √n / 2."""
    n = len(x)
    W, spike = est.spiked_tensor(n, order=3, lam=0, noise=noise, prior=np.array(x, dtype=float), rng=rng)
    y = spike / sqrt(n) + rng.standard_normal(n) / (2 * sqrt(n))
    return sine_is_within(W=W, x=spike, y=y / np.linalg.norm(y), lam=FUZZED_LAM, bound=sine_bound)


def holds_for_aimed_noise(cosine: float, lam: float, *, bound: Callable[..., float]) -> Comparison:
    """In the plane, the bound holds for W = u⊗y⊗y with u orthogonal to x, which turns the step furthest."""
    x, u = np.array([sqrt(2), 0]), np.array([0, 1])
    y = np.array([cosine, sqrt(1 - cosine**2)])
    return sine_is_within(W=np.einsum("i,j,k->ijk", u, y, y), x=x, y=y, lam=lam, bound=bound)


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
def lemma_b_24(rng: np.random.Generator, n: int = 6, examples: int = 40) -> Iterator[object]:
    holds = partial(holds_for_random_noise, rng=rng)
    yield fuzz("The bound", holds, rng=rng, examples=examples, noise=strategies.noises(), x=strategies.spikes(n))
    cases = list(grid(cosine=[0.1, 0.5, 0.9], lam=[1.0, 10.0, 100.0]))
    yield exhaustive("Noise that is aimed at y", cases, partial(holds_for_aimed_noise, bound=sine_bound))
    if_linear = partial(holds_for_aimed_noise, bound=sine_bound_linear_in_cosine)
    yield control(exhaustive("The signal is linear in the cosine", cases, if_linear))


def entry_moment_ratio(n: int) -> Fraction:
    """E P_i² / (E P_i x_i)², which is 1 over the squared correlation."""
    return 1 / squared_correlation(n, order=3, regime=NEAR)


def rootless_part_is_part(n: int) -> Comparison:
    """At width 3 and length 2, the rootless part is at most the exact Var ⟨P, x⟩ / (E ⟨P, x⟩)²."""
    family, lam = est.tensor_recovery(order=3, length=2, width=3), PRINTED.lam(3, n)
    mean = verify.mean(family, n=n, lam=lam, projected=True)
    variance = verify.variance(family, n=n, lam=lam, projected=True)
    return at_most(rootless_variance(length=2, n=n, lam=lam), variance / mean**2)


def rootless_part(n: int, length: int | None = None) -> Fraction:
    """The rootless part at width 3, over its value at length 2 and the smallest n. By default the length grows."""
    first = PRINTED.sizes[0]
    unit = rootless_variance(length=2, n=first, lam=PRINTED.lam(3, first))
    return rootless_variance(length=length or PRINTED.length(n), n=n, lam=PRINTED.lam(3, n)) / unit


def variance_length_erratum() -> Erratum:
    """A constant length is O(log n) too, and at width 3 it is not enough."""
    at_length_2 = partial(rootless_part, length=2)
    return erratum(
        "statement",
        "typo",
        printed=r"""The length of Lemma B.19, $\ell = O(\log_\gamma n)$.""",
        corrected=GROWING_LENGTH + " At a constant length and a width of 3, the relative variance does not vanish.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "At width 3, γ = 3.5 and length 2, a lower bound on it, relative to its first value",
            at_length_2,
            PRINTED.sizes,
            to=0,
            within=1e-3,
        ),
        repair=limit("That obstacle vanishes at a growing length", rootless_part, PRINTED.sizes, to=0, within=1e-3),
    )


def printed_level_0(n: int, v: int) -> int:
    """C(n, (v + 1)/2)."""
    return comb(n, (v + 1) // 2)


def corrected_level_0(n: int, v: int) -> int:
    """n C(n, (v − 1)/2)."""
    return n * comb(n, (v - 1) // 2)


def union_over_formula(n: int, *, level_0: Callable[[int, int], int]) -> Fraction:
    """n |S_i| over Lemma B.14's formula with these choices of level 0, at ℓ = 2 and v = 3."""
    union = n * est.tensor_recovery(order=3, length=2, width=3).size(n)
    return union / open_size(n, length=2, v=3, level_0_choices=level_0(n, 3))


def union_erratum() -> Erratum:
    """The proof chooses the root as if it were one more free vertex."""
    as_printed = partial(union_over_formula, level_0=printed_level_0)
    as_corrected = partial(union_over_formula, level_0=corrected_level_0)
    return erratum(
        "proof",
        "typo",
        printed=r"The size of the union over all roots has the factor $\binom{n}{(v+1)/2}$ for level 0.",
        corrected=r"$n \binom{n}{(v-1)/2}$, about $(v+1)/2$ times as much, since the root differs from the others.",
        effect=r"None: only ratios of sizes are used.",
        refutation=limit("The size over the printed one, at width 3", as_printed, DECADES, to=1, within=1e-6),
        repair=limit("The size over the corrected one", as_corrected, DECADES, to=1, within=1e-6),
    )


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
def lemma_b_25(rng: np.random.Generator, n: int = 5, width: tuple[int, ...] = (1,)) -> Iterator[object]:
    at_width_1 = partial(relative_variance, order=3, regime=NEAR)
    for gamma in (1, GAUSSIAN_FOURTH):
        at_gamma = partial(at_width_1, fourth=gamma)
        yield limit(f"The relative variance at Γ = {gamma}", at_gamma, NEAR.sizes, to=0, within=1e-3)
    yield limit("The same at length 2", partial(at_width_1, length=2), NEAR.sizes, to=0, within=1e-3)
    if 3 in width:
        cases = grid(n=PRINTED.sizes)
        yield exhaustive("At width 3, the rootless part against the whole variance", cases, rootless_part_is_part)
    yield control(limit("Each entry concentrates too", entry_moment_ratio, NEAR.sizes, to=1, within=1e-3))
    yield variance_length_erratum()
    yield union_erratum()

    family = est.tensor_recovery(order=3, length=2)
    yield sampled_signal("The mean of ⟨P, x⟩", family, n=n, rng=rng)
    yield sampled_variance("The variance of ⟨P, x⟩", family, n=n, rng=rng, projected=True)
    yield Note(
        r"""The proof's $v = \omega(n^{1/2 - \Omega(1)})$ is read as $O(n^{1/2 - \Omega(1)})$, as in its last line, and
        its $2v - 2r_{2t-1}$ as $2v - r_{2t-1}$."""
    )
