"""Appendix B.6: the two lemmas that take weak recovery to strong, by one power step."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import comb, perm, prod, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array, symmetrize
from estimators.methods.saw import walk_vector
from verify import strategies
from verify.harness import (
    Comparison,
    Erratum,
    Reading,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    proof,
)

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.estimator_checks import is_parallel, power_step
from ..support.tensors.injective import injective_upper
from ..support.tensors.moment_checks import GENERIC_LAM, GENERIC_N, on_longer_chains
from ..support.tensors.moment_proofs import projection_proof
from ..support.tensors.regimes import FAINTER, GAUSSIAN_FOURTH, NEAR, PRINTED, relative_variance, squared_correlation
from ..support.tensors.sampling import sampled_signal, sampled_variance
from ..support.tensors.setting import ALONG, DECADES, ORDER_3, SMALL_CONSTANT, length_reading, tensor_claim
from ..support.tensors.widths import rootless_variance
from . import power_step_proofs
from .recovery_family import open_size

SINE_ROUNDING = 1e-12  # what floats may leave of a sine that is exactly 0
FUZZED_LAM = 5  # strong enough that the bound on the sine is often below 1, where it says something
AIMED_LENGTH, AIMED_NORM = 1.7, 0.6  # ‖x‖ and ‖W‖, away from 1 so that their powers show


def sine_bound(*, norm: float, lam: float, spike_length: float, cosine: float) -> float:
    """‖W‖ / (λ ‖x‖³ cos²(x, y)), which is ‖W‖ / (λ ‖x‖ ⟨x, y⟩²)."""
    return norm / (lam * spike_length**3 * cosine**2)


def bound_linear_in_cosine(**values: float) -> float:
    """Too small: the bound times the cosine."""
    return sine_bound(**values) * values["cosine"]


def bound_over_spike_length(**values: float) -> float:
    """Too small: the bound over ‖x‖."""
    return sine_bound(**values) / values["spike_length"]


def sine_after_step(*, W: Array, x: Array, y: Array, lam: float) -> float:
    """For Y = λ x⊗x⊗x + W, the sine between x and the power step that `recover` takes from y."""
    Y = lam * np.einsum("i,j,k->ijk", x, x, x) + W
    step = walk_vector(y, Y, rng=np.random.default_rng(0))  # a vector needs no rounding, so nothing is drawn
    return float(np.linalg.norm(step - x * (x @ step) / (x @ x)))


def sine_is_within(*, W: Array, x: Array, y: Array, lam: float, bound: Callable[..., float]) -> Comparison:
    """For a unit y, that sine is at most the bound."""
    spike_length = np.linalg.norm(x)
    most = bound(norm=injective_upper(W), lam=lam, spike_length=spike_length, cosine=abs(x @ y) / spike_length)
    return at_most(sine_after_step(W=W, x=x, y=y, lam=lam), most + SINE_ROUNDING)


def holds_for_random_noise(noise: Any, x: tuple[Fraction, ...], *, rng: np.random.Generator) -> Comparison:
    """The bound holds for W from this law, and for y along x plus a random vector of length about √n / 2."""
    n = len(x)
    W, spike = est.spiked_tensor(n, order=3, lam=0, noise=noise, prior=np.array(x, dtype=float), rng=rng)
    y = spike / sqrt(n) + rng.standard_normal(n) / (2 * sqrt(n))
    return sine_is_within(W=W, x=spike, y=y / np.linalg.norm(y), lam=FUZZED_LAM, bound=sine_bound)


def aimed_noise(cosine: float) -> dict[str, Array]:
    """In the plane, x, a unit y at this cosine, and W = ‖W‖ u⊗y⊗y with u orthogonal to x, which turns the step most."""
    x, u = np.array([AIMED_LENGTH, 0]), np.array([0, 1])
    y = np.array([cosine, sqrt(1 - cosine**2)])
    return {"W": AIMED_NORM * np.einsum("i,j,k->ijk", u, y, y), "x": x, "y": y}


def holds_for_aimed_noise(cosine: float, lam: float, *, bound: Callable[..., float]) -> Comparison:
    """The bound holds for noise that is aimed at y."""
    return sine_is_within(**aimed_noise(cosine), lam=lam, bound=bound)


def tangent_attains_the_bound(cosine: float, lam: float) -> Comparison:
    """For that noise, the tangent of the angle equals the bound."""
    tangent = sine_bound(norm=AIMED_NORM, lam=lam, spike_length=AIMED_LENGTH, cosine=cosine)
    return close(sine_after_step(**aimed_noise(cosine), lam=lam), tangent / sqrt(1 + tangent**2))


def split_gives_the_sine(n: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """For random W, x and y, the proof's two parts of W(·, y, y) give the sine, and meet its hypothesis."""
    W, x, y = rng.standard_normal((n, n, n)), rng.standard_normal(n), rng.standard_normal(n)
    y /= np.linalg.norm(y)
    spike_length, from_noise = np.linalg.norm(x), power_step(W, y)
    along = from_noise @ x / spike_length
    across = np.linalg.norm(from_noise - along * x / spike_length)
    signal = power_step_proofs.signal_length(lam=FUZZED_LAM, spike_length=spike_length, cosine=x @ y / spike_length)
    squared_length = power_step_proofs.squared_length_of_step(signal, along=along, across=across)
    yield close(sine_after_step(W=W, x=x, y=y, lam=FUZZED_LAM), across / sqrt(squared_length))
    yield at_most(along**2 + across**2, injective_upper(W) ** 2)


def the_bound_for_every_tensor(rng: np.random.Generator) -> Iterator[object]:
    """The proof of the bound on the sine, and the test of its encoding."""
    yield proof(
        "The bound on the sine, for every tensor",
        partial(power_step_proofs.sine_is_bounded, sine_bound),
        scope=power_step_proofs.SCOPE,
        covers="main",
        wrong=partial(power_step_proofs.sine_is_bounded, bound_linear_in_cosine),
        variant="That proof with one power of the cosine fewer",
    )
    yield exhaustive("The proof's split gives the sine", grid(n=[2, 3, 5, 8]), partial(split_gives_the_sine, rng=rng))


def power_iteration_takes_the_step(n: int, *, rng: np.random.Generator) -> Comparison:
    """On a symmetric tensor, one round of power iteration from y is the lemma's step."""
    Y, y = symmetrize(rng.standard_normal((n, n, n))), rng.standard_normal(n)
    return is_parallel(est.recover(Y, "power", start=y, steps=1).vector, power_step(Y, y))


@tensor_claim(
    "lemma-B.24",
    title="One power step amplifies any weak estimate",
    location="Appendix B.6",
    statement=r"""If the injective norm of $W$ is $O(n^{3/4 - \Omega(1)})$ and a unit vector $y$ has constant cosine
    with $x$, then $\hat{x}_i = \sum_{j_1, j_2} Y_{i, j_1, j_2} y_{j_1} y_{j_2}$ has squared cosine
    $1 - n^{-\Omega(1)}$ with $x$.""",
    hypotheses=r"We supply $\lambda = \Omega(n^{-3/4})$ from the section. The vector $y$ may depend on $W$.",
    finite_form=r"""For every $W$ and every unit $y$, the sine of the angle between $\hat{x}$ and $x$ is at most
    $\|W\|_{\mathrm{inj}} / (\lambda \|x\| \langle x, y \rangle^2)$, with the certified upper bound for the norm. It is
    fuzzed over laws and spikes, and tried on noise that is aimed at $y$, where the tangent attains it. Theorem
    B.22 follows the bound along $n$, and rejects a norm of $n^{3/4}$.""",
    asymptotic=True,
    full={"examples": 1000, "n": 10},
    most={"n": 20, "examples": 10_000},
)
def lemma_b_24(rng: np.random.Generator, n: int = 6, examples: int = 40) -> Iterator[object]:
    holds = partial(holds_for_random_noise, rng=rng)
    yield fuzz("The bound", holds, rng=rng, examples=examples, noise=strategies.noises(), x=strategies.spikes(n))
    cases = list(grid(cosine=[0.1, 0.5, 0.9], lam=[1.0, 10.0, 100.0]))
    yield exhaustive("Noise that is aimed at y", cases, partial(holds_for_aimed_noise, bound=sine_bound))
    yield exhaustive("There the tangent attains the bound", cases, tangent_attains_the_bound)
    yield exhaustive("One round of power iteration", grid(n=[n]), partial(power_iteration_takes_the_step, rng=rng))
    near_misses = {"One power of the cosine fewer": bound_linear_in_cosine, "One more of ‖x‖": bound_over_spike_length}
    for title, bound in near_misses.items():
        yield control(exhaustive(title, cases, partial(holds_for_aimed_noise, bound=bound)))
    yield the_bound_for_every_tensor(rng)


def entry_moment_ratio(n: int) -> Fraction:
    """E P_i² / (E P_i x_i)², which is 1 over the squared correlation."""
    return 1 / squared_correlation(n, order=3, regime=NEAR)


def ratio_is_that_of_an_entry(n: int) -> Comparison:
    """That ratio is the symbolic layer's, for one entry of P and a ±1 spike."""
    family, lam = est.tensor_recovery(order=3, length=NEAR.length(n)), NEAR.lam(3, n)
    mean = verify.mean(family, n=n, lam=lam)
    return equal(entry_moment_ratio(n), verify.second_moment(family, n=n, lam=lam) / mean**2)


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


def rootless_part_stays(n: int) -> Comparison:
    """At length 2 the rootless part keeps its first value."""
    return close(rootless_part(n, length=2), 1)


def rootless_part_is_counted(length: int) -> Comparison:
    """The rootless part is Σ λ^(−2|F|) (the share of the copies that hold F)², with every layer's fillings listed."""
    n, lam = GENERIC_N, GENERIC_LAM
    of_width_2 = levels.Definition((1, 2) * length, width=2, roots=1)
    _, first = of_width_2.first_placement[0][:2]  # level 0 loses its root
    placed = [(first, first), *of_width_2.first_placement[1:]]
    vertices = sum(of_width_2.free)
    fillings = prod(len(levels.layers(placed[s], placed[t], width=2)) for s, t in of_width_2.joins)
    sets = fillings * perm(n, vertices) // of_width_2.renamings
    completions = (n - vertices) * levels.recovery(3, length).size(n - vertices)
    copies = n * levels.recovery(3, length, width=3).size(n)
    share = Fraction(completions, copies)
    return equal(rootless_variance(length, n, lam), sets * share**2 / lam ** (2 * of_width_2.degree))


def at_width_3(widths: tuple[int, ...]) -> Iterator[object]:
    """The rootless part vanishes at a growing length, and not at length 2. If asked, it is set against the whole."""
    if not set(widths) <= {1, 3}:
        raise ValueError(f"the whole variance is within reach at widths 1 and 3 only, not at {widths}")
    yield exhaustive("At width 3, the rootless part is counted", grid(length=[2, 3, 4]), rootless_part_is_counted)
    yield limit("It vanishes at γ = 3.5 and a growing length", rootless_part, PRINTED.sizes, to=0, within=1e-3)
    at_length_2 = partial(rootless_part, length=2)
    yield exhaustive("At length 2 it is constant", grid(n=PRINTED.sizes), rootless_part_stays, kind="limit")
    rejected = limit("It vanishes at length 2 too", at_length_2, PRINTED.sizes, to=0, within=1e-3)
    yield control(rejected.with_sides("the scaled rootless part", "the claimed limit"))
    if 3 in widths:
        yield exhaustive("It is part of the whole variance", grid(n=PRINTED.sizes), rootless_part_is_part)


READINGS_OF_B_25 = (
    length_reading(r"The lemma takes the length of Lemma B.19, and its proof asks for a large enough constant."),
    Reading(
        printed="The estimator is that of Definition 3.1.",
        read_as="That of Definition B.13, which is Definition 3.1 at width 1.",
        because="The lemma takes a width $v$, and its proof counts the copies of Definition B.13.",
    ),
    Reading(
        printed=r"The proof has $v = \omega(n^{1/2 - \Omega(1)})$.",
        read_as=r"$v = O(n^{1/2 - \Omega(1)})$.",
        because="Its last line has that.",
    ),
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
        printed=r"In the size $|S_{\ell,v}|$ of the union over all roots, level 0 gives $\binom{n}{(v+1)/2}$.",
        corrected=r"$n \binom{n}{(v-1)/2}$, about $(v+1)/2$ times as much, since the root differs from the others.",
        effect=r"None: only ratios of sizes are used.",
        symbols=notation.of_tensors("copy", r"$S_{\ell,v}$ is the set of the copies, whatever their root."),
        sides=("the true size over the printed one, for ℓ = 2 and v = 3,", "the limit that the printed formula needs"),
        refutation=limit("The size over the printed one, at width 3", as_printed, DECADES, to=1, within=1e-6),
        repair=limit("The size over the corrected one", as_corrected, DECADES, to=1, within=1e-6),
    )


def printed_odd_level(n: int, v: int, r: int) -> int:
    """C(n, 2v − 2r)."""
    return comb(n, 2 * v - 2 * r)


def corrected_odd_level(n: int, v: int, r: int) -> int:
    """C(n, 2v − r)."""
    return comb(n, 2 * v - r)


def completions_are_within(n: int, v: int, r: int, *, bound: Callable[[int, int, int], int]) -> Comparison:
    """The levels of 2v vertices that hold r given ones, listed, are at most the bound."""
    shared = set(range(r))
    completions = [level for level in combinations(range(n), 2 * v) if shared.issubset(level)]
    return at_most(len(completions), bound(n, v, r))


def odd_level_erratum() -> Erratum:
    """The proof takes each shared vertex of an odd level away twice."""
    cases = list(grid(n=[13], v=[1, 3], r=[0, 1]))
    as_printed = partial(completions_are_within, bound=printed_odd_level)
    as_corrected = partial(completions_are_within, bound=corrected_odd_level)
    return erratum(
        "proof",
        "typo",
        printed=r"In $N_{\alpha \setminus \beta}$, an odd level gives $\binom{n}{2v - 2r_{2t-1}}$.",
        corrected=r"$\binom{n}{2v - r_{2t-1}}$, as in the proof of Lemma B.17.",
        effect=r"None: the power $n^{-r}$ in the same display is that of the corrected count.",
        symbols=notation.of_tensors("copy k,r k_t,r_t N∖"),
        sides=("the number of ways to complete an odd level that has r shared vertices", "the printed count"),
        refutation=exhaustive("The ways to complete an odd level, against the printed count", cases, as_printed),
        repair=exhaustive("The ways to complete an odd level", cases, as_corrected),
    )


@tensor_claim(
    "lemma-B.25",
    title="The estimator's inner product with the spike concentrates",
    location="Appendix B.6",
    statement=r"""With $\ell = O(\log_\gamma n)$ and $v$ as in Lemma B.19,
    $E \langle P, x \rangle^2 = (1 + o(1)) (E \langle P, x \rangle)^2$.""",
    hypotheses=ORDER_3,
    finite_form=rf"""The exact relative variance at width 1, {ALONG}, for $\pm 1$ and Gaussian spikes. At width 1 it
    vanishes even at a fixed length. At width 3 two copies can share a piece that avoids both roots, and that part of
    the variance is computed exactly; the full profile sets it against the whole. The power of $v$ in $\gamma$ is tested
    under Lemma B.19.""",
    depends=("lemma-B.14", "lemma-B.18", "lemma-B.19"),
    asymptotic=True,
    full={"n": 8, "width": (1, 3)},
    most={"n": 14, "width": 3},
)
def lemma_b_25(rng: np.random.Generator, n: int = 5, width: tuple[int, ...] = (1,)) -> Iterator[object]:
    yield projection_proof(lengths=[2, 3])
    at_width_1 = partial(relative_variance, order=3, regime=NEAR)
    for gamma in (1, GAUSSIAN_FOURTH):
        at_gamma = partial(at_width_1, fourth=gamma)
        yield limit(f"The relative variance at Γ = {gamma}", at_gamma, NEAR.sizes, to=0, within=1e-3)
    yield limit("The same at length 2", partial(at_width_1, length=2), NEAR.sizes, to=0, within=1e-3)
    yield on_longer_chains(list(grid(order=[3], length=[1, 2, 3, 4], projected=[True])), est.tensor_recovery)
    fainter = partial(relative_variance, order=3, regime=FAINTER)
    rejected = limit("The exponent 3/2 + 1/20 of n in γ", fainter, NEAR.sizes, to=0, within=1e-3)
    yield control(rejected.with_sides("the relative variance", "the claimed limit"))
    yield exhaustive("The ratio of an entry's moments", grid(n=NEAR.sizes[:1]), ratio_is_that_of_an_entry)
    rejected = limit("Each entry concentrates too", entry_moment_ratio, NEAR.sizes, to=1, within=1e-3)
    yield control(rejected.with_sides("E Pᵢ² / (E Pᵢxᵢ)²", "the claimed limit"))
    yield at_width_3(width)
    yield union_erratum(), odd_level_erratum()

    family = est.tensor_recovery(order=3, length=2)
    yield sampled_signal("The mean of ⟨P, x⟩", family, n=n, rng=rng)
    yield sampled_variance("The variance of ⟨P, x⟩", family, n=n, rng=rng, projected=True)
    yield READINGS_OF_B_25, SMALL_CONSTANT
