"""Lemmas A.1 and A.2 for all n, all lengths and all spikes, by coloring the walks one vertex at a time."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import sympy
from sympy import Eq, binomial, factorial, rf

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, Evidence, equal, exhaustive, grid, proof

from ..support.matrices.spikes import uneven
from ..support.matrices.walks import Walk, colorful_probability, edges, pairs, shared_edges
from .color_coding import q

length, colors, left, j, move = sympy.symbols("ell colors left j move", integer=True)
chance, alone, free = sympy.symbols("chance q free", real=True)
moment, plain, colored, square, noise = sympy.symbols("moment plain colored square noise", real=True)

# Lemma A.2: one walk


def coloring_of_a_walk() -> Process:
    """The ℓ + 1 vertices take their colors in turn. As many colors are unused as vertices are `left`."""
    unused_color = Step({left: left - 1, chance: chance * left / (length + 1)}, when=left >= 1)
    return Process({left: length + 1, chance: 1}, [unused_color], parameters=[length], where=length >= 1)


def ends_with_the_chance(factor: Callable[[Any], Any]) -> Proof:
    """chance · left! / (ℓ + 1)^left is always the factor. When no vertex is left, that says that the chance is."""
    still_to_come = factorial(left) / (length + 1) ** left
    return coloring_of_a_walk().prove([Eq(chance * still_to_come, factor(length), evaluate=False), left >= 0])


def one_walk_is_a_run(steps: int) -> Iterator[Comparison]:
    """After every vertex, the process has the share of colorings under which the walk so far is colorful."""
    for vertices in range(1, steps + 2):
        state = coloring_of_a_walk().run([{}] * vertices, {length: steps})
        yield equal(state[chance], colorful_probability([tuple(range(vertices))], k=steps, colors=steps + 1))


def proved_unbiased(wrong_factor: Callable[[Any], Any]) -> Iterator[list[Evidence] | Evidence]:
    """Each walk has the coefficient q in the mean of p_c, and not the wrong factor."""
    yield proof(
        "Each walk is colorful with chance q = (ℓ + 1)! / (ℓ + 1)^(ℓ + 1), so the expectation is qP",
        partial(ends_with_the_chance, q),
        scope="for all n, all lengths and all Y; for the expectation, and not the second moments or the time. "
        "Trusted: that the expectation is taken walk by walk, and that a walk's vertices are colored in turn. "
        "Both are tested against every coloring of small cases.",
        covers="main",
        wrong=partial(ends_with_the_chance, wrong_factor),
        variant="The chance for a walk with ℓ vertices, at every length",
    )
    yield exhaustive("Coloring a walk is a run of the proof's process", grid(steps=range(1, 5)), one_walk_is_a_run)


# Lemma A.1: every pair of walks

MULTIPLY, COLOR, ADD = range(3)


def sum_over_pairs() -> Process:
    """E P² and E p_c², as `plain` and `colored`, one pair of walks α and β after another.

    A pair's `moment` E[χ_α χ_β] is a product of squares, to which a shared edge adds the variance 1 of its noise.
    Its `chance` starts at that of α alone. Each further vertex of β must then take a color from the `free` share.
    """
    next_pair = {moment: 1, chance: alone}
    steps = [
        Step({moment: moment * (square + noise)}, when=[Eq(move, MULTIPLY), square >= 0, noise >= 0]),
        Step({chance: chance * free}, when=[Eq(move, COLOR), free >= 0, free <= 1]),
        Step({plain: plain + moment, colored: colored + chance * moment, **next_pair}, when=Eq(move, ADD)),
    ]
    return Process({plain: 0, colored: 0, **next_pair}, steps, parameters=[alone], where=[alone > 0, alone <= 1])


def moves_of_a_pair(alpha: Walk, beta: Walk, x: Any, lam: Fraction) -> Iterator[dict[sympy.Symbol, Any]]:
    """The choices that add this pair. Each vertex meets an even number of unshared edges, so those give a square."""
    shared = shared_edges(alpha, beta)
    unshared = set(edges(alpha)) ^ set(edges(beta))
    yield {move: MULTIPLY, square: sympy.prod(lam * x[u] * x[v] for u, v in unshared), noise: 0}
    for u, v in shared:
        yield {move: MULTIPLY, square: (lam * x[u] * x[v]) ** 2, noise: 1}
    for unused in range(1, len(set(beta) - set(alpha)) + 1):
        yield {move: COLOR, free: Fraction(unused, len(beta))}
    yield {move: ADD}


def all_pairs_are_a_run(n: int, steps: int, *, second_moment: Callable[..., Any]) -> Comparison:
    """The run through every pair ends with E p_c², for a spike with both signs."""
    x, lam = [(-1) ** v * entry for v, entry in enumerate(uneven(n))], Fraction(2, 3)
    moves = [choice for alpha, beta in pairs(n, steps) for choice in moves_of_a_pair(alpha, beta, x, lam)]
    idle = dict.fromkeys((square, noise, free), 0)
    state = sum_over_pairs().run([idle | choice for choice in moves], {alone: q(steps)})
    return equal(state[colored], second_moment(x, lam, steps))


def colored_is_at_most(share: Any) -> Proof:
    """E p_c² is at most this share of E P²."""
    bounded = colored <= share * plain
    return sum_over_pairs().prove(bounded, invariant=[bounded, moment >= 0, chance >= 0, chance <= alone])


def variance_is_small() -> Iterator[Proof]:
    """E p_c² ≤ q E P², so one coloring's variance is at most 1/q times E (qP)². And 1/q ≤ 4^(ℓ + 1)."""
    yield colored_is_at_most(alone)
    # At j = colors = ℓ + 1 the left side is 1/q, and the right side is the binomial of the next line.
    yield prove(colors**j / factorial(j) <= rf(colors + 1, j) / factorial(j), where=[j >= 0, colors >= 1])
    yield prove(binomial(2 * colors, colors) <= 4**colors, where=colors >= 0)


def proved_variance(second_moment: Callable[..., Any]) -> Iterator[list[Evidence] | Evidence]:
    """The bound on the variance, and the test of its process against this formula for E p_c²."""
    yield proof(
        "E p_c² ≤ q E P² and 1/q ≤ 4^(ℓ + 1), so the ratio of the two sides is at most 4^(ℓ + 1) / C",
        variance_is_small,
        scope="for all n, λ, lengths and spikes. Trusted: that a mean of C independent colorings has 1/C of one's "
        "variance, which is sampled; and that both second moments are sums over pairs of walks, of products of "
        "squares and variances, which E p_c² weights by q times chances for the second walk's further vertices. That "
        "is tested against a listing of pairs and colorings.",
        covers="main",
        wrong=partial(colored_is_at_most, alone * Fraction(99, 100)),
        variant="E p_c² ≤ 0.99 q E P²",
    )
    is_a_run = partial(all_pairs_are_a_run, second_moment=second_moment)
    yield exhaustive("The sum over pairs is a run of the proof's process", grid(n=[5], steps=[2, 3]), is_a_run)
