"""Appendix A.3: noise that defeats the truncation that sets large entries to zero."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.pca import truncate
from estimators.models.noise import as_noise
from verify import strategies
from verify.harness import (
    Comparison,
    Evidence,
    Note,
    Reading,
    at_least,
    close,
    control,
    equal,
    exhaustive,
    fuzz,
    grid,
    limit,
    mean_above,
    mean_below,
)
from verify.trials import Ensemble, plan_trials

from ..support.matrices.setting import SEARCH, SIZES, matrix_claim, need
from ..support.matrices.truncation import (
    SPARSE_ENOUGH,
    TOO_DENSE,
    alternating,
    balanced,
    centered,
    large_value,
    mean_clipped_overlap,
    mean_overlap_along,
    small_value,
)
from .spectral_proofs import proof_for_example_a_6

TAU = 2  # between the small entries of Y and the large ones, for every n and d below
# Where zeroing fails, its mean overlap is about 0.02 with x and 1 with h.
MISSES = 0.35
FOLLOWS = 0.5
DEGREES = {"example-A.6": 4, "example-A.6(3)": 3}
FUZZED_N = 160  # the quick profile's n
ABOVE_CHANCE = 0.1  # for a single draw: 16 times the overlap 1/n of a random vector


def zeroed_entries_are_as_stated(n: int, d: int, *, rng: np.random.Generator) -> Comparison:
    """On a draw at snr 1, each entry that zeroing keeps is λ xᵢ xⱼ + √(d / (n − d)) hᵢ hⱼ."""
    Y, x = est.spiked_matrix(n, snr=1, noise=est.ExampleA6(d), rng=rng)
    h = alternating(n)
    kept = np.outer(x, x) / sqrt(n) + small_value(n, d) * np.outer(h, h)
    zeroed = np.where(abs(Y) < TAU, kept, 0)
    return close(truncate(Y, TAU, mode="zero"), centered(zeroed))


def signs_alternate(name: str, n: int) -> Iterator[Comparison]:
    """The law of entry (i, j) has the values of Example A.5 times (−1)^(i + j). By default d = 4."""
    noise, x = as_noise(name), np.ones(n)
    d = DEGREES[name]
    for i, j in combinations_with_replacement(range(n), 2):
        law: Any = noise.law_at((i, j), x)
        yield close(law.values, (-1) ** (i + j) * np.array([-large_value(n, d), small_value(n, d)]))
        yield equal(law.probabilities, (Fraction(d, n), 1 - Fraction(d, n)))


def keeps_entries_at_the_threshold(tau: int) -> Comparison:
    """On the integers from −4 to 4, zeroing drops those of magnitude above τ and no others."""
    Y = np.arange(-4.0, 5.0).reshape(3, 3)
    kept = [[entry if -tau <= entry <= tau else 0 for entry in row] for row in Y]
    return close(truncate(Y, tau, mode="zero"), centered(np.array(kept)))


def mean_overlap_at_bounded_d(n: int, *, d: int) -> float:
    """The overlap with x of the top eigenvector of E Y″, at snr 2 and τ = 2. There h wins if √d exceeds the snr."""
    return mean_clipped_overlap(est.ExampleA6(d), n, snr=2, threshold=TAU, mode="zero")


def mean_matrix_misses() -> Iterator[Evidence]:
    """The mean of the zeroed matrix turns away from x within the stated range of d, and not just outside it."""
    vanishes = partial(limit, along=SIZES, to=0, within=1e-9)
    at_powers = partial(mean_overlap_along, snr=2, mode="zero")
    title = "At τ = n^(1/4) and d = n/τ^(5/2), the overlap of the mean zeroed matrix with x"
    yield vanishes(title, partial(at_powers, powers=SPARSE_ENOUGH), name="n/12")
    rejected = vanishes("At d = n/τ^(3/2)", partial(at_powers, powers=TOO_DENSE), name="n/12")
    yield control(rejected.with_sides("the overlap", "the claimed limit"))
    yield vanishes("At snr 2, a d of 5 is large enough", partial(mean_overlap_at_bounded_d, d=5))
    rejected = vanishes("A d of 3, below snr²", partial(mean_overlap_at_bounded_d, d=3))
    yield control(rejected.with_sides("the overlap", "the claimed limit"))


def zeroing(Y: Array) -> Any:
    """The top eigenvector, after the entries beyond τ are set to zero and the mean is removed."""
    return est.recover(Y, "truncation", threshold=TAU, mode="zero")


def zeroing_overlaps(noise: Any, *, n: int, trials: int, rng: np.random.Generator) -> dict[str, list[float]]:
    """The overlaps of that eigenvector with x and with h, on independent instances at snr 2."""
    found: dict[str, list[float]] = {"x": [], "h": []}
    for trial in plan_trials(Ensemble(n=n, snr=2, noise=noise), trials=trials, rng=rng):
        Y, x = trial.draw()
        eigenvector = zeroing(Y)
        found["x"].append(est.overlap(eigenvector, x))
        found["h"].append(est.overlap(eigenvector, alternating(n)))
    return found


def zeroing_recovers(noise: Any) -> Comparison:
    """On one draw at snr 2.5, with x orthogonal to h, the eigenvector's overlap with x is far above chance."""
    Y, x = est.spiked_matrix(FUZZED_N, snr=2.5, noise=noise, prior=balanced(FUZZED_N), rng=0)
    return at_least(est.overlap(zeroing(Y), x), ABOVE_CHANCE)


READINGS = (
    Reading(
        printed=r"Entries $Y_{ij} > \tau$ are set to 0.",
        read_as=r"Entries with $|Y_{ij}| > \tau$.",
        because="Algorithm A.3 truncates by magnitude, and the example goes on to drop large entries of both signs.",
    ),
    Reading(
        printed=r"The top eigenvector follows $h$ and not $x$.",
        read_as=r"$h$ is the vector of alternating signs, and $x$ is nearly orthogonal to it.",
        because=r"Appendix A.5 defines $h$ so, and a counterexample may choose its spike.",
    ),
)

FRAGILE = Note(
    """Zeroing is more fragile than clipping: even one law can defeat it, if it has an atom near the threshold, where
    the signal decides which entries are dropped."""
)


@matrix_claim(
    "example-A.6",
    title="Alternating signs defeat zeroing",
    location="Appendix A.3",
    statement=r"""Take Example A.5 where $i + j$ is even, and its negative where it is odd. If entries beyond $\tau$ are
        set to zero, the top eigenvector follows the alternating vector $h$ rather than $x$.""",
    hypotheses=r"""$\tau = o(\sqrt{n})$ and $d = o(n / \tau^2)$, with $d = \omega(1)$ as in Example A.5;
        $\lambda = \Theta(n^{-1/2})$, and $x$ is not aligned with $h$.""",
    finite_form=r"""Each truncated entry is $\lambda x_i x_j + \sqrt{d / (n - d)} \, h_i h_j$ or zero. The mean of the
        truncated matrix is followed exactly along $n$. Sampled at snr 2, $d = 16$ and $\tau = 2$.""",
    depends=("example-A.5",),
    asymptotic=True,
    full={"n": 1000, "trials": 60, "examples": 300},
    most={"n": 3000, "trials": 2000, "examples": 5000},
)
def example_a_6(rng: np.random.Generator, n: int = 160, trials: int = 30, examples: int = 20) -> Iterator[object]:
    need("n", n, least=160)
    yield proof_for_example_a_6()
    yield exhaustive("The law of each entry", grid(name=DEGREES, n=[7]), signs_alternate)
    yield exhaustive("Zeroing goes by magnitude", grid(tau=[1, 3]), keeps_entries_at_the_threshold)
    as_stated = partial(zeroed_entries_are_as_stated, rng=rng)
    yield exhaustive("The truncated entries", grid(n=[40, 61], d=[1, 4]), as_stated)
    yield mean_matrix_misses()

    sampled = partial(zeroing_overlaps, n=n, trials=trials, rng=rng)
    with_signs = sampled(est.ExampleA6(16))
    yield mean_below(f"The eigenvector misses x (n = {n})", with_signs["x"], MISSES)
    yield mean_above(f"It follows h (n = {n})", with_signs["h"], FOLLOWS)
    yield control(
        mean_below(f"No alternating signs, n = {n}", sampled(est.ExampleA5(16))["x"], MISSES, called="the mean overlap")
    )
    yield control(mean_below(f"Gaussian noise, n = {n}", sampled("gaussian")["x"], MISSES, called="the mean overlap"))
    yield control(mean_below(f"Noise ±1, n = {n}", sampled("rademacher")["x"], MISSES, called="the mean overlap"))

    under = partial(fuzz, check=zeroing_recovers, rng=rng)
    heavy_law, any_noise = strategies.heavy_laws(), strategies.noises()
    yield under("Zeroing at 2 recovers under any one heavy-tailed density", examples=examples, noise=heavy_law)
    title = "Under any noise at all: the fuzzer finds one that defeats it"
    yield control(under(title, examples=SEARCH, noise=any_noise))
    yield READINGS, FRAGILE
