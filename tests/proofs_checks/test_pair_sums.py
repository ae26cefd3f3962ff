"""The sums over pairs against every outcome of the noise, and the ranges that a listing refuses."""

from fractions import Fraction

import pytest

import estimators as est
from estimators.core.limits import TooLarge
from proofs_checks.ding_hopkins_steurer.matrices.color_coding_mean import coloring_cases
from proofs_checks.ding_hopkins_steurer.support.matrices.pair_sums import LOPSIDED, PairSums
from proofs_checks.ding_hopkins_steurer.support.matrices.spikes import uneven
from proofs_checks.ding_hopkins_steurer.support.matrices.walks import pair_cases, walk_cases
from verify.brute import outcomes

MODELS = {
    "fixed": {"x": uneven(4)},
    "random": {"n": 4, "prior": LOPSIDED},
    "projected": {"x": uneven(4), "projected": True},
    "binary": {"x": uneven(4), "model": "binary"},
    "colored": {"x": uneven(4), "colors": 4},
}


@pytest.mark.parametrize("model", MODELS)
def test_the_sums_are_the_means_over_every_outcome(model):
    keywords = {"lam": Fraction(2, 7), **MODELS[model]}
    family, other = 3 * est.walk(2) + est.walk(3), est.walk(3)
    sums = PairSums(**keywords)
    assert sums.mean(family) == outcomes.mean(family, **keywords)
    assert sums.product_moment(family, other) == outcomes.product_moment(family, other, **keywords)


@pytest.mark.parametrize(("n", "length", "needed"), [([4, 6], [2, 7], 8), ([3, 9], [3, 4], 4)])
def test_a_value_that_would_have_no_case_is_refused(n, length, needed):
    with pytest.raises(ValueError, match=f"needs n of at least {needed}"):
        walk_cases(n, length)


@pytest.mark.parametrize("cases", [pair_cases, coloring_cases])
def test_a_listing_that_is_too_long_is_refused_at_once(cases):
    assert cases([5], [3]) == [{"n": 5, "length": 3}]
    with pytest.raises(TooLarge, match="smaller n or length"):
        cases([5, 12], [3, 5])
