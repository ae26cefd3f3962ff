from math import sqrt

import numpy as np
import pytest
from scipy import stats

from estimators.core.limits import TooLarge
from proofs_checks.ding_hopkins_steurer.matrices import experiments, nonbacktracking, walk_routines
from proofs_checks.ding_hopkins_steurer.support.matrices import laws
from proofs_checks.ding_hopkins_steurer.support.matrices.draws import integer_matrix
from verify.harness.verdicts import Run, decide


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("gaussian", stats.norm()),
        ("student-t", stats.t(3)),
        ("pareto(2.1)", stats.pareto(2.1)),
        ("log-normal(0.4)", stats.lognorm(0.4)),
    ],
)
def test_the_integrated_laws_agree_with_scipy(name, law):
    expected = law.cdf(law.mean() + sqrt(law.var()) * np.array(laws.POINTS))
    assert laws.standard_chances(laws.DEFINITIONS[name]) == pytest.approx(expected, abs=1e-6)


def test_the_sums_for_large_matrices_agree_with_the_listed_walks():
    Y, v, c = integer_matrix(5, np.random.default_rng(0)) / 4096, np.arange(1.0, 6), np.array([0, 1, 2, 0, 3])
    plain = walk_routines.plain_sum(Y, 4, k=2).astype(float)
    assert walk_routines.sum_by_last_edge(Y, 4, v) == pytest.approx(v @ plain)
    colorful = walk_routines.colorful_sum(Y, 4, 2, c).astype(float)
    assert walk_routines.sum_by_colors(Y, 4, 2, c) == pytest.approx(colorful)


def test_long_walks_are_checked_or_refused_and_never_dropped():
    assert [size["k"] for size in nonbacktracking.literal_sizes(n=[4], length=[7])] == [1, 2, 3]
    with pytest.raises(TooLarge, match="n = 9 and length 7"):
        nonbacktracking.literal_sizes(n=[9], length=[2, 7])


def test_a_length_that_no_panel_would_use_is_refused():
    result = decide(experiments.figure_2, Run(settings={"nonbacktracking": "5,7,9"}))
    assert result["verdict"] == "inconclusive"
    assert "a length for (a) and (b) and one for (c)" in result["reason"]


def test_the_mass_up_to_an_atom_includes_it():
    law = laws.Masses({-1: 3, 0: 4, 1: 3})
    assert [law.total(lambda t: 1, up_to=t) for t in (-2, -1, 0, 1)] == [0, 3, 7, 10]
