import pickle
from fractions import Fraction
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import estimators as est
from verify import strategies
from verify.brute.outcomes import Dependent, RawLaw, expectation
from verify.harness import fuzz
from verify.kinds import IndexRule, SharedDraw, SpikeRule, kinds

quick = settings(max_examples=40, derandomize=True, database=None, deadline=None)
ENTRIES = [(0, 1), (0, 2), (1, 2), (0, 3), (2, 3)]


def moment(noise, *entries, x=(1, -1, 1, 1)):
    return expectation(lambda Y, _: prod(Y[entry] for entry in entries), entries, x=x, lam=0, noise=noise)


@quick
@given(strategies.noises(finite=True), strategies.spikes(4), st.sampled_from(ENTRIES))
def test_every_entry_of_admissible_noise_has_mean_0_and_variance_1(noise, x, entry):
    assert (moment(noise, entry, x=x), moment(noise, entry, entry, x=x)) == (0, 1)
    assert not kinds(noise) & {"non-zero mean", "wrong variance", "dependent entries"}


@quick
@given(strategies.noises(), strategies.spikes(5))
def test_every_noise_can_be_sampled_and_sent_to_a_worker(noise, x):
    first, second = (
        est.spiked_matrix(5, 1, one, x, rng=0, size=2)[0] for one in (noise, pickle.loads(pickle.dumps(noise)))
    )
    assert np.isfinite(first).all() and (first == second).all()


@quick
@given(strategies.biased_laws())
def test_biased_laws_break_only_the_mean(law):
    mean = moment(law, (0, 1))
    assert mean != 0 and (moment(law, (0, 1), (0, 1)) - mean**2).expand() == 1
    assert kinds(law) & {"non-zero mean", "wrong variance"} == {"non-zero mean"}


@quick
@given(strategies.misscaled_laws())
def test_misscaled_laws_break_only_the_variance(law):
    assert moment(law, (0, 1)) == 0 and moment(law, (0, 1), (0, 1)) != 1
    assert kinds(law) & {"non-zero mean", "wrong variance"} == {"wrong variance"}


@quick
@given(strategies.dependent_noises())
def test_dependent_noises_break_only_independence(noise):
    assert (moment(noise, (0, 1)), moment(noise, (0, 1), (0, 1)), moment(noise, (0, 3), (1, 2))) == (0, 1, 1)
    assert "dependent entries" in kinds(noise)


@quick
@given(strategies.sparse_laws(500), strategies.finite_laws(5), strategies.skewed_laws())
def test_the_arguments_bound_the_laws(sparse, finite, skewed):
    assert Fraction(1, 500) <= min(sparse.probabilities) <= Fraction(1, 10)
    assert 2 <= len(finite.atoms) <= 5
    assert "skewed" in kinds(skewed)


@quick
@given(st.integers(1, 8).flatmap(strategies.spikes))
def test_spikes_have_squared_norm_n(x):
    assert sum(value**2 for value in x) == len(x)


@pytest.mark.parametrize("strategy", [lambda: strategies.sparse_laws(9), lambda: strategies.finite_laws(1)])
def test_impossible_arguments_are_refused(strategy):
    with pytest.raises(ValueError, match="at least"):
        strategy()


def test_a_short_run_meets_every_kind():
    found = fuzz("Any", lambda noise: True, rng=np.random.default_rng(0), examples=150, noise=strategies.noises())
    every = {"finite support", "skewed", "sparse", "infinite higher moments", "different by entry", "dependent on x"}
    assert set(found.counts) == every


def test_sparse_laws_reach_both_ends_of_their_range():
    odds = []
    fuzz(
        "Any",
        lambda law: odds.append(1 / min(law.probabilities)) or True,
        rng=np.random.default_rng(0),
        examples=200,
        law=strategies.sparse_laws(),
    )
    assert sum(value < 100 for value in odds) >= 20 and max(odds) > 10**5


def test_a_failure_shrinks_to_the_plainest_law():
    found = fuzz("None", lambda noise: False, rng=np.random.default_rng(0), examples=10, noise=strategies.noises())
    assert found.counterexample["case"]["noise"] == "Rademacher()"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3, set()),
        (est.Gaussian(), set()),
        (est.Sparse(0.1), {"finite support", "sparse"}),
        (est.Pareto(2.5), {"skewed", "infinite higher moments"}),
        (est.ByEntry((est.Gaussian(), est.Gaussian()), IndexRule(2)), set()),
        (est.ByEntry((est.Gaussian(), est.LogNormal()), IndexRule(2)), {"skewed", "different by entry"}),
        (est.ByEntry((est.Gaussian(), est.Rademacher()), SpikeRule()), {"finite support", "dependent on x"}),
        (RawLaw([0, 1]), {"finite support", "non-zero mean", "wrong variance"}),
        (Dependent(est.Rademacher(), SharedDraw()), {"finite support", "dependent entries"}),
    ],
)
def test_kinds(value, expected):
    assert kinds(value) == expected
