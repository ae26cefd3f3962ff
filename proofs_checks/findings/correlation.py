"""Non-backtracking walks against self-avoiding ones, where both have a second moment."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import sympy

import estimators as est
import verify
from verify.harness import Comparison, Figure, Panel, Series, claim, control, equal, exhaustive, grid, proof, symbolic
from verify.proofs.outcome import Proof

from .source import SOURCE
from .support.enumeration import second_moment_by_pairs
from .support.exact import first_order, gain, lam, m, n, need_lengths, s, second_moment

FIRST_ORDER = {4: 2 / s, 5: 6 / s + 2 / s**2, 6: 16 / s + 6 / s**2}  # by length, the limit of n times the gain

u, v, w = sympy.symbols("u v w", nonnegative=True)  # the slack in each hypothesis, so that its range is a cone


def pairs_give_the_second_moment(length: int) -> Comparison:
    """The symbolic layer's E[P²] is the sum over all pairs of walks, as a polynomial in n, λ and the moments."""
    exact = second_moment(est.nonbacktracking_walk(length))
    return equal(sympy.expand(exact), second_moment_by_pairs(length, n, lam, m))


def leads_by(length: int, factor: int = 1) -> Comparison:
    """n times the gain tends to FIRST_ORDER, whatever the noise's moments."""
    return equal(first_order(length, fourth=m(4)), factor * FIRST_ORDER[length])


@cache
def lead(length: int) -> Any:
    """The numerator of the gain, without its factors n − 2, ..., n − ℓ. The denominator is positive."""
    numerator, _ = gain(length)
    return numerator.exquo(sympy.Poly((n - 2) ** 2 * sympy.ff(n - 2, length - 1), n)).terms_gcd()[1].as_expr()


def is_free_of_skew(length: int) -> bool:
    """Neither part of the gain holds m₃."""
    return all(m(3) not in part.free_symbols for part in gain(length))


def lead_at(length: int, *, strength: Any, size: Any, fourth: Any) -> Any:
    """That numerator at these s, n and m₄."""
    return lead(length).xreplace({s: strength, n: size, m(4): fourth})


def is_ahead(length: int, room: int = 10) -> Proof:
    """The gain is positive for s ≥ 1, n ≥ `room` s^ℓ and 0 < m₄ ≤ n/s."""
    size = room * (1 + u) ** length + v
    return verify.prove(lead_at(length, strength=1 + u, size=size, fourth=size / (1 + u) / (1 + w)) > 0)


def is_behind_for_heavy_tails(length: int, factor: int = 3) -> Proof:
    """The gain is negative for s ≥ 1, n ≥ 20 and m₄ ≥ `factor` n/s."""
    return verify.prove(lead_at(length, strength=1 + u, size=20 + v, fourth=factor * (20 + v) / (1 + u) + w) < 0)


def is_behind_for_strong_spikes(length: int, least_root: int = 3) -> Proof:
    """The gain is negative for `least_root`^ℓ ≤ n ≤ s^ℓ and any m₄, which is at least 1."""
    root = least_root + v
    return verify.prove(lead_at(length, strength=root + u, size=root**length, fourth=1 + w) < 0)


def change_of_sign() -> Figure:
    """n times the gain, against n, for Gaussian noise."""
    sizes = [round(10 ** (j / 4)) for j in range(6, 21)]
    panels = []
    for length in (4, 5):
        curves = []
        for strength in (1, 2, 3):
            numerator, denominator = (part.eval({s: strength, m(4): 3}) for part in gain(length))
            values = [size * numerator(size) / denominator(size) for size in sizes]
            curves.append(Series(f"s = {strength}", sizes, values))
        level = Series("no difference", [sizes[0], sizes[-1]], [0, 0], dashed=True)
        panels.append(Panel(f"Length {length}, Gaussian noise", "n", "n times the gain", [*curves, level], log_x=True))
    caption = r"""Exact, at $\lambda^2 n = s$. The gain is the ratio of the squared correlations, less 1. Above 0 the
    non-backtracking walks lead, and below it the self-avoiding ones. A level curve is a lead that vanishes as $1/n$."""
    return Figure("Which walks lead", caption, panels)


@claim(
    "walk-correlation",
    title="At short lengths the two kinds of walks differ by order 1/n",
    source=SOURCE,
    hypotheses="The noise has a fourth moment. The expansion holds $s$ and the moments fixed.",
    finite_form="In all symbols. The limit at length 6 and the signs at length 5 are left to the full profile.",
    full={"lengths": (4, 5, 6), "proved": (4, 5)},
    most={"lengths": 6, "proved": 5},
)
def walk_correlation(lengths: tuple[int, ...] = (4, 5), proved: tuple[int, ...] = (4,)) -> Iterator[object]:
    r"""Let the gain be the ratio of $E[P x_i x_j]^2 / E[P^2]$ for non-backtracking walks to that for self-avoiding
    ones, less 1. Times $n$, it tends to $2/s$, $6/s + 2/s^2$ and $16/s + 6/s^2$ at lengths 4, 5 and 6, whatever $m_3$
    and $m_4$. At lengths 4 and 5 it is free of $m_3$, and for $s \ge 1$: positive if $n \ge 10 s^\ell$ and
    $m_4 \le n/s$; negative if $m_4 \ge 3n/s$ and $n \ge 20$; and negative for every noise if
    $3^\ell \le n \le s^\ell$."""
    need_lengths(lengths + proved)
    yield exhaustive("Listing all pairs of walks gives E[P²]", grid(length=lengths), pairs_give_the_second_moment)
    on_pure_noise = second_moment(est.nonbacktracking_walk(4), strength=0)
    yield symbolic("E[P²] at length 4, on pure noise", on_pure_noise, (n - 2) * (n * (n - 3) + m(4)))
    yield exhaustive("The first order of the gain", grid(length=lengths), leads_by)
    yield control(exhaustive("With the other sign", grid(length=lengths), partial(leads_by, factor=-1)))
    yield exhaustive("The gain is free of m₃", grid(length=[4, 5]), is_free_of_skew)
    at = " and ".join(map(str, proved))
    scope = f"for all n, s and m₄ in that range, at ℓ = {at}. Trusted: the exact moments, which are tested."
    signed = partial(proof, cases=list(grid(length=proved)), scope=scope, covers="main")
    wrong = partial(is_ahead, room=1)
    yield signed("Ahead for a weak spike and light tails", is_ahead, wrong=wrong, variant="From n = s^ℓ on")
    wrong = partial(is_behind_for_heavy_tails, factor=1)
    yield signed("Behind for heavy tails", is_behind_for_heavy_tails, wrong=wrong, variant="From m₄ = n/s on")
    wrong = partial(is_behind_for_strong_spikes, least_root=2)
    yield signed("Behind for a strong spike", is_behind_for_strong_spikes, wrong=wrong, variant="From n = 2^ℓ on")
    yield change_of_sign()
