"""Recovery from the top eigenvector. The slides do not print the rounding, which is supplied here."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import voting_matrix
from verify.harness import Comparison, Evidence, control, equal, exhaustive, grid, mean_above
from verify.trials import Ensemble, method, overlaps

from .signal_proofs import noiseless_votes_are_proved
from .support import brute
from .support.draws import integer_vector, signs
from .support.figures import few_huge_entries, heavy_tails_figure
from .support.runs import LIGHT_NOISES, Runs, finds_the_spike, method_is_literal
from .support.setting import EVEN, even_levels, n_above_p, slide
from .support.thresholds import kikuchi_threshold

VOTING_CASES = list(grid(n=[6, 7], level=range(1, 6)))  # levels on both sides of n/2, at an even and an odd n
NOISELESS = {"n": [3, 5, 7, 8], "order": [2, 4, 6]}  # each order from n = p + 1 on
LITERAL = [  # (n, p, l): the lowest level and higher ones, by the dense solver and by Lanczos
    {"n": n, "order": order, "level": level} for n, order, level in [(8, 4, 3), (8, 2, 3), (7, 2, 1), (7, 4, 2)]
]
DEFAULT_LEVELS = list(grid(n=[5, 6, 9], order=[2, 3, 4]))  # on both sides of n = p + 2
GOOD_OVERLAP = 0.7  # "close to ±x", as the finite form reads it

# Neither text covers the Kikuchi method under the paper's noise. Here the spike is strong enough for walks, and too
# weak to outweigh the largest entries.
WILD = Ensemble(n=40, order=3, snr=1.3, noise=few_huge_entries(40))
WILD_METHODS = {"walks": method("saw", length=2), "Kikuchi": method("kikuchi", level=1)}
WILD_OVERLAP = 0.6  # between the mean overlaps of the two
WILD_TRIALS = 100  # enough to tell both means from it with confidence 99.9%


def number_of_voters(n: Any, level: Any) -> Any:
    """C(n − 2, l − 1), the sets with i and without j."""
    return sympy.binomial(n - 2, level - 1)


def voters_with_or_without_j(n: Any, level: Any) -> Any:
    """C(n − 1, l − 1), which is wrong: a set that holds j has no vote."""
    return sympy.binomial(n - 1, level - 1)


def votes_are_the_sum(
    n: int, level: int, *, voters: Callable[[int, int], int], rng: np.random.Generator
) -> Iterator[Comparison]:
    """V_ij is the sum of v_S v_(S − i + j) for any v, and V = voters · (x x' − I) for v_S = x^S."""
    v = integer_vector(n, level, rng)
    yield equal(voting_matrix(v, n, level), brute.voting_matrix(brute.on_sets(n, level, v), n))
    x = signs(n, rng)
    unanimous: Array = int(voters(n, level)) * (np.outer(x, x) - np.eye(n))
    yield equal(voting_matrix(brute.products(x, level), n, level), unanimous)


def default_is_one_above_unfolding(n: int, order: int, *, rng: np.random.Generator) -> Comparison:
    """Unless told a level, the method takes ⌊p/2⌋ + 1 for a small tensor with n ≥ p + 2, and else ⌊p/2⌋."""
    tensor, _ = est.spiked_tensor(n, order, lam=1, symmetric=True, rng=rng)
    has_room = order > 2 and n >= order + 2
    expected = order // 2 + 1 if has_room else order // 2
    return equal(est.recover(tensor, "kikuchi", rng=rng).diagnostics["level"], expected)


def sampled_recovery(n: int, order: int, level: int, *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The overlap is good once λ d reaches the Chernoff bound on the norm of the noise, and not at a quarter of it."""
    lam = float(kikuchi_threshold(n, order, level)) / 2
    kikuchi = method("kikuchi", level=level, symmetrize=order == 2)  # only a matrix is not averaged unasked
    for noise in LIGHT_NOISES:
        found = Runs(kikuchi, n, order, trials, noise).overlaps(lam, rng)
        yield mean_above(f"The overlap at level {level}, under {noise.name} (n = {n})", found, GOOD_OVERLAP)
    found = Runs(kikuchi, n, order, trials).overlaps(lam / 4, rng)
    yield control(
        mean_above(
            f"A quarter of that λ is enough at level {level} (n = {n})", found, GOOD_OVERLAP, called="the mean overlap"
        )
    )


@slide(
    "kikuchi-recovery",
    title="Recovery by voting",
    location="“The Algorithm”; the rounding is not printed",
    statement=r"""Let $v$ be the top eigenvector of $M$, and $V_{ij} = \sum_S v_S v_{S - i + j}$, over the sets with $i$
    and without $j$. Once $\lambda d$ is well above the norm of the noise, the top eigenvector of $V$ is close to
    $\pm x$.""",
    hypotheses=rf"""{EVEN} Also $n > p$, since at $n = p$ there is one observation. The noise is Gaussian and
    $x \in \{{\pm 1\}}^n$.""",
    finite_form=r"""$V$ is the literal sum, and for $v_S = x^S$ it is $\binom{n-2}{\ell-1} (x x^\top - I)$. The method
    kikuchi is this procedure. Without noise, every level finds $\pm x$ from $n = p + 1$ on. Where $\lambda d$ equals
    the Chernoff bound on the noise, which is half the $\lambda$ of the detection claim, the mean overlap exceeds 0.7.
    The figure shows heavy tails.""",
    depends=["kikuchi-signal", "kikuchi-chernoff"],
    asymptotic=True,
    main=True,
    printed=False,
    slow=True,
    full={"n": 18, "level": (2, 3, 4), "trials": 60, "figure_n": 44, "figure_trials": 20},
    most={"n": 24, "order": 6, "level": 6, "trials": 1000, "figure_n": 50, "figure_trials": 100},
)
def recovery(
    rng: np.random.Generator,
    n: int = 12,
    order: int = 4,
    level: tuple[int, ...] = (2, 3),
    trials: int = 40,
    figure_n: int = 30,
    figure_trials: int = 3,
) -> Iterator[object]:
    yield from noiseless_votes_are_proved(number_of_voters, wrong=voters_with_or_without_j)
    votes = partial(votes_are_the_sum, rng=rng)
    yield exhaustive("The voting matrix", VOTING_CASES, partial(votes, voters=number_of_voters))
    yield control(
        exhaustive("C(n − 1, ℓ − 1) sets vote", VOTING_CASES, partial(votes, voters=voters_with_or_without_j))
    )
    yield exhaustive("The method rounds the top eigenvector by voting", LITERAL, partial(method_is_literal, rng=rng))
    yield exhaustive("The level that it takes", DEFAULT_LEVELS, partial(default_is_one_above_unfolding, rng=rng))
    noiseless = n_above_p(even_levels(**NOISELESS))
    yield exhaustive("Without noise, every level finds the spike", noiseless, partial(finds_the_spike, rng=rng))
    for ell in level:
        yield from sampled_recovery(n, order, ell, trials=trials, rng=rng)

    wild = overlaps(WILD_METHODS, WILD, trials=WILD_TRIALS, rng=rng)
    yield mean_above("Walks recover beside a few huge entries (n = 40, p = 3)", wild["walks"], WILD_OVERLAP)
    yield control(
        mean_above(
            "So does the Kikuchi method at level 1 (n = 40, p = 3)",
            wild["Kikuchi"],
            WILD_OVERLAP,
            called="the mean overlap",
        )
    )
    yield heavy_tails_figure(figure_n, trials=figure_trials, rng=rng)
