"""What a typical draw does where the second moment is huge or infinite."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from math import log10, sqrt
from typing import NamedTuple

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Note, Table, at_least, claim, control, exhaustive, grid, mean_above, mean_below

from .source import SOURCE
from .support.cliques import small_tangles

N = 200
SNR = 2  # so that s = 4
GOOD, POOR = 0.5, 0.25  # mean overlaps. That of PCA under Gaussian noise tends to 0.75.
ORDINARY, HUGE = 100, 10**11  # mean squares, in units of n^(ℓ − 1)
SHORT = 17  # the longest walk of the paper's Figure 2
TRIANGLE = 3


class Setting(NamedTuple):
    """Example A.5 at one d."""

    d: Fraction
    length: int  # the first from SHORT on at which `least_mean_square` is HUGE
    clique: int  # the least r with (r − 2)² > s d


SETTINGS = (Setting(Fraction(1, 10), SHORT, TRIANGLE), Setting(Fraction(1), 28, 5), Setting(Fraction(4), 61, 7))


def estimate(Y: Array, length: int, rng: np.random.Generator) -> Array:
    """The walks of Y/√n, closed ones too, times a Gaussian vector."""
    return est.nonbacktracking_operator(Y / sqrt(N), length) @ rng.standard_normal(N)


def with_clique(W: Array, size: int, d: Fraction) -> Array:
    """The noise, given that all entries among the first `size` vertices are large."""
    planted = W.copy()
    for a, b in combinations(range(size), 2):
        planted[a, b] = planted[b, a] = -sqrt((N - d) / d)
    return planted


def sample(setting: Setting, trials: int, rng: np.random.Generator) -> tuple[dict[int, Array], dict[int, Array]]:
    """Overlaps with a spike, and means of P_ij² / n^(ℓ − 1) without one, by the size of the planted clique."""
    overlaps = {size: np.empty(trials) for size in (0, TRIANGLE, setting.clique)}
    squares = {size: np.empty(trials) for size in (0, setting.clique)}
    for trial in range(trials):
        W, x = est.spiked_matrix(N, snr=0, noise=est.ExampleA5(setting.d), rng=rng)
        spike = SNR / sqrt(N) * np.outer(x, x)
        for size in overlaps:
            noise = with_clique(W, size, setting.d)
            overlaps[size][trial] = est.overlap(estimate(spike + noise, setting.length, rng), x)
            if size in squares:
                squares[size][trial] = np.mean(estimate(noise, setting.length, rng) ** 2)
    return overlaps, squares


def overlap_under_student_noise(rng: np.random.Generator) -> float:
    """The overlap on one draw of a noise that has no third moment."""
    Y, x = est.spiked_matrix(N, snr=SNR, noise="student-t(3)", rng=rng)
    return est.overlap(estimate(Y, SHORT, rng), x)


def least_mean_square(d: Fraction, length: int) -> Fraction:
    """An exact lower bound on the mean of the sampled squares: the pairs of walks on at most 5 vertices."""
    return Fraction(N - 1, N) * small_tangles(N, d, length)[length] / N ** (length - 1)


def is_huge(d: Fraction, length: int) -> Comparison:
    """The exact mean square is above HUGE."""
    return at_least(least_mean_square(d, length), HUGE)


REASON = r"""This is a heuristic. In units of $\sqrt{n}$, a step multiplies the walks along the spike by $\sqrt{s}$,
    those round a cycle of large entries by $1/\sqrt{d}$, and those within a clique of $r$ vertices by
    $(r-2)/\sqrt{d}$. So if $sd < 1$, any cycle hides the spike from long walks. Its chance does not fall with $n$, and
    is about $d^3/6$ for small $d$. If $sd > 1$ it takes several cycles close together, whose chance does fall."""


@claim(
    "walk-typical",
    title="Heavy tails break the variance, but not the typical draw",
    source=SOURCE,
    hypotheses=r"$n = 200$ and $s = 4$. The length is 17, 28 and 61 at $d = 1/10$, 1 and 4, and 17 for Student noise. "
    "The estimate is $P g$ for a Gaussian vector $g$, with the closed walks on the diagonal of $P$.",
    finite_form=f"Sampled at $n = {N}$ and these settings, and not proved. The full profile adds $d = 4$.",
    depends=["walk-multiplicity", "walk-tangles"],
    full={"trials": 400, "largest_d": 4},
    most={"trials": 10_000, "largest_d": 4},
)
def walk_typical(rng: np.random.Generator, trials: int = 60, largest_d: int = 1) -> Iterator[object]:
    r"""Under Example A.5 without a spike, the mean of $P^2$ exceeds $10^{11} n^{\ell-1}$, yet most draws stay below
    $100 \, n^{\ell-1}$. With a spike the mean overlap exceeds 1/2, also under Student t(3) noise, where $E[P^2]$ is
    infinite. It falls below 1/4 if large entries form a clique of 3, 5 or 7 vertices, at $d = 1/10$, 1 or 4. At
    $d = 1$ and 4 it stays above 1/2 beside a triangle."""
    if largest_d < 1:
        raise ValueError("largest_d must be at least 1")
    rows = []
    for setting in (setting for setting in SETTINGS if setting.d <= largest_d):
        d, length, clique = setting
        overlaps, squares = sample(setting, trials, rng)
        yield exhaustive(f"d = {d}: the exact mean square is huge", grid(d=[d], length=[length]), is_huge)
        yield mean_above(f"d = {d}: most draws are ordinary", squares[0] <= ORDINARY, 0.5)
        title, ordinary = f"d = {d}: also with a clique of {clique}", squares[clique] <= ORDINARY
        yield control(mean_above(title, ordinary, 0.5, called="the share of ordinary draws"))
        yield mean_above(f"d = {d}: the walks find the spike", overlaps[0], GOOD)
        if clique > TRIANGLE:
            yield mean_above(f"d = {d}: also beside a triangle", overlaps[TRIANGLE], GOOD)
        yield mean_below(f"d = {d}: a clique of {clique} hides it", overlaps[clique], POOR)
        yield control(mean_below(f"d = {d}: so does the noise as it comes", overlaps[0], POOR, called="the overlap"))
        sizes = [round(log10(square), 1) for square in (least_mean_square(d, length), np.median(squares[0]))]
        rows.append([str(d), length, *sizes, *(float(overlaps[size].mean()) for size in (0, TRIANGLE, clique))])
    heavy = [overlap_under_student_noise(rng) for _ in range(trials)]
    yield mean_above("The walks find the spike under Student t(3) noise", heavy, GOOD)
    columns = ["d", "ℓ", "log₁₀ mean square, at least", "log₁₀ median", "overlap", "with a triangle", "with the clique"]
    yield Table(f"Squares in units of n^(ℓ − 1), and mean overlaps, over {trials} draws", columns, rows)
    yield Note(REASON)
