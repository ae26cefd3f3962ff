"""Sums over every outcome, on cases that can be done by hand."""

from fractions import Fraction as F
from itertools import combinations, product

import numpy as np
import pytest
import sympy as sp

import verify
from estimators import ByEntry, ExampleA6, FiniteLaw, PlantedSubgraph, TooLarge, walk
from verify.brute import outcomes
from verify.brute.copies import polynomial
from verify.brute.outcomes import Dependent, RawLaw

X = {"x": [1, 2, -1, 1], "lam": F(1, 2)}


def test_irrational_scales_stay_exact():
    thirds, fifths = FiniteLaw([0, 1], [F(2, 3), F(1, 3)]), FiniteLaw([0, 1], [F(5, 6), F(1, 6)])
    noise = ByEntry([thirds, fifths], lambda index, x: index[0])
    cubes = outcomes.expectation(lambda Y, x: (Y[0, 1] * Y[1, 1]) ** 3, [(0, 1), (1, 1)], x=[1, 1], lam=0, noise=noise)
    assert cubes == 1 / sp.sqrt(2) * 4 / sp.sqrt(5)  # the two skewnesses
    assert outcomes.mean(walk(1), x=[sp.sqrt(2), -sp.sqrt(3)], lam=1) == -sp.sqrt(6)


@pytest.mark.parametrize(
    ("noise", "first_holds", "second_holds"),
    [
        (ExampleA6(1), True, True),
        (RawLaw([0, 2]), False, False),
        (RawLaw([-1, 1], scale_squared=F(6, 5)), True, False),
        (Dependent(RawLaw([-1, 1])), False, False),
        (Dependent(RawLaw([-1, 1]), key=lambda entry: entry[0]), True, False),
    ],
    ids=["good", "mean", "variance", "one draw", "a draw a row"],
)
def test_bad_noise_breaks_the_formulas(noise, first_holds, second_holds):
    assert (outcomes.mean(walk(2), noise=noise, **X) == verify.mean(walk(2), **X)) == first_holds
    assert (outcomes.second_moment(walk(2), noise=noise, **X) == verify.second_moment(walk(2), **X)) == second_holds


def test_multiplying_out_gives_the_mean_over_every_graph():
    family, edges, total = (walk(2) + walk(1) - 1) ** 3, list(combinations(range(3), 2)), 0
    for planted, present in product(product([0, 1], repeat=3), repeat=2):
        A, chance = np.zeros((3, 3), dtype=int), F(1, 8)
        for (i, j), value in zip(edges, present, strict=True):
            p = F(3, 4) if planted[i] and planted[j] else F(1, 5)
            A[i, j] = A[j, i] = value
            chance *= p if value else 1 - p
        total += chance * planted[0] * polynomial(family, 2 * A - 1)[0, 1]
    model = PlantedSubgraph(0.5, 0.2, 0.75).centered(0.5, scale=0.5)
    assert outcomes.mean(family, n=3, model=model, target=lambda x, y: x) == total


def test_what_cannot_be_listed_is_refused():
    with pytest.raises(ValueError, match="finite support"):
        outcomes.mean(walk(2), noise="student-t", **X)
    with pytest.raises(ValueError, match="summing to 1"):
        RawLaw([0, 1], [F(1, 2), F(1, 3)])
    for length, n in (3, 20), (8, 100):
        with pytest.raises(TooLarge):
            outcomes.second_moment(walk(length), n=n, lam=1)
