import json
import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import strategies as st
from scipy.stats import binom

import estimators as est
from verify.harness import (
    at_least,
    at_most,
    bounded_mean,
    claim,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    interval,
    limit,
    mean_above,
    mean_below,
    sampled_mean,
    symbolic,
)
from verify.harness.intervals import median_of_means_design
from verify.harness.plain import plain
from verify.harness.verdicts import Run, decide, explain

TRUE = exhaustive("true", grid(n=range(5)), lambda n: at_most(n, 8))
FALSE = exhaustive("false", grid(n=range(5)), lambda n: at_most(n, 2))
EMPTY = exhaustive("empty", grid(n=range(5)), lambda n: None)


def mended(where, refutation=FALSE, repair=TRUE):
    return erratum(where, "typo", printed="a", corrected="b", effect="", refutation=refutation, repair=repair)


@pytest.mark.parametrize(
    ("findings", "asymptotic", "verdict"),
    [
        ([TRUE, control(FALSE)], False, "holds"),
        ([TRUE, control(FALSE)], True, "consistent"),
        ([control(FALSE), mended("proof")], False, "holds"),
        ([control(FALSE), mended("statement")], True, "corrected"),
        ([control(FALSE), mended("statement", refutation=TRUE)], False, "failed"),
        ([control(FALSE), mended("statement", repair=FALSE)], False, "failed"),
        ([TRUE, control(FALSE), mended("statement", refutation=EMPTY)], False, "inconclusive"),
        ([TRUE, control(TRUE)], False, "inconclusive"),
        ([TRUE, control(EMPTY)], False, "inconclusive"),
        ([TRUE], False, "inconclusive"),
        ([control(FALSE)], False, "inconclusive"),
        ([EMPTY, control(FALSE), mended("statement")], False, "inconclusive"),
        ([FALSE, EMPTY], False, "failed"),
        ([TRUE, control(FALSE), True], False, "failed"),
        ([control(FALSE), *(mean_above("many", [1.0] * 20, 0.1) for _ in range(101))], False, "inconclusive"),
        ([], False, "unchecked"),
    ],
)
def test_verdicts_follow_from_the_evidence(findings, asymptotic, verdict):
    assert decide(claim("c", asymptotic=asymptotic)(lambda: findings), Run())["verdict"] == verdict


def test_a_failure_names_the_case_the_seed_and_the_command():
    text = explain(decide(claim("c")(lambda n=3: FALSE), Run(7, settings={"n": "4", "other": "1"})))
    assert "n = 3; it is false that 3 <= 2" in text
    assert text.endswith("spikecheck verify c --seed 7 --profile quick --set n=4")


def test_a_crash_keeps_the_evidence_before_it():
    def crashes():
        yield TRUE
        yield 1 / 0

    result = decide(claim("c")(crashes), Run())
    assert (result["verdict"], len(result["evidence"])) == ("failed", 1)
    assert "ZeroDivisionError" in result["reason"]


def test_a_refused_setting_is_not_a_failure_of_the_claim():
    refuses = claim("c")(lambda length=0: est.walk(length))
    assert decide(refuses, Run(settings={"length": "-1"}))["verdict"] == "inconclusive"
    assert decide(refuses, Run())["verdict"] == "failed"


def test_a_setting_beyond_the_most_is_refused_before_any_work():
    capped = claim("c", most={"n": 9})(lambda n=(2,): 1 / 0)
    assert decide(capped, Run(settings={"n": "3,10"}))["reason"].endswith("use n of at most 9")
    assert "ZeroDivisionError" in decide(capped, Run(settings={"n": "9"}))["reason"]


def test_settings_take_the_type_of_the_default():
    c = claim("c", full={"k": 9})(lambda n=(1,), snr=Fraction(1), d=0.5, k=2: None)
    expected = {"n": (3, 4, 5, 1000), "snr": Fraction(11, 10), "d": 0.25, "k": 9}
    assert c.parameters("full", {"n": "3..5,1e3", "snr": "1.1", "d": "1/4"}) == expected
    with pytest.raises(ValueError, match="whole number"):
        c.parameters("quick", {"k": "1.5"})


def test_exhaustive_reports_its_range_and_tightest_margin():
    assert (TRUE.cases, TRUE.range) == (5, "n from 0 to 4")
    assert (TRUE.margin["case"], TRUE.margin["tightness"]) == ({"n": 4}, 0.5)


def test_comparisons_reject_what_is_nearly_or_not_a_number():
    n = sympy.Symbol("n")
    assert symbolic("", sympy.ff(n, 2), n**2 - n).passed
    assert not symbolic("", sympy.ff(n, 2), n**2).passed
    assert equal(sympy.sqrt(2) + sympy.sqrt(3), sympy.sqrt(5 + 2 * sympy.sqrt(6)))
    assert not equal(Fraction(10**30 + 1, 10**30), 1)
    assert not any([at_most(np.nan, 1), at_least(np.nan, 1), close(np.nan, 1), close([1, 1], 1), close(1e-200, 2e-200)])
    assert close(1e200, 1e200 * (1 + 1e-12)) and close(0, 0) and not close(1e-30, 0)


def test_a_limit_needs_both_the_trend_and_the_distance():
    along = [10**k for k in range(1, 9)]
    assert limit("", lambda n: 1 + Fraction(1, n), along, to=1, within=1e-6).passed
    assert not limit("", lambda n: 1.01 + 1 / n, along, to=1, within=1e-3).passed
    assert not limit("", lambda n: 1 + n / 1e12, along, to=1, within=1e-3).passed
    assert limit("", lambda n: n**99, along, to=math.inf, beyond=10).passed
    assert not limit("", lambda n: 99, along, to=math.inf, beyond=10).passed


def test_median_of_means_is_sized_by_cantelli_and_the_binomial_tail():
    groups, size = median_of_means_design(4, 0.1, 1e-10)
    assert (
        2 * binom.sf(groups // 2, groups, 4 / (4 + size * 0.01))
        <= 1e-10
        < 2 * binom.sf(groups // 2, groups, 4 / (4 + size * 0.0095))
    )


@pytest.mark.parametrize("law", [est.Pareto(2.01), est.Sparse(1e-6), est.Gaussian()])
def test_sampled_means_survive_heavy_tails_and_catch_a_shift(law):
    rng = np.random.default_rng(0)

    def statuses(shift, **options):
        found = sampled_mean(
            "", lambda m: law.sample(m, rng) + shift, exact=0, variance=1, wrong=0.3, variant="", **options
        )
        return [e.status for e in found]

    assert statuses(0) == ["passed", "passed"]
    assert statuses(0.3) == ["failed", "inconclusive"]
    assert statuses(0, most=100) == ["inconclusive"]


@pytest.mark.parametrize(("count", "kind"), [(20, bool), (20, float), (2500, float)])
@pytest.mark.parametrize("p", [0.02, 0.5])
def test_intervals_cover_even_two_point_laws(count, kind, p):
    hits = np.arange(int(binom.ppf(1e-6, count, p)), int(binom.isf(1e-6, count, p)) + 1)
    bounds = np.array([interval((np.arange(count) < k).astype(kind), miss=0.05) for k in hits])
    assert binom.pmf(hits, count, p) @ ((bounds[:, 0] <= p) & (p <= bounds[:, 1])) >= 0.95


def test_too_few_samples_are_inconclusive_rather_than_passed():
    assert bounded_mean("", [0.5] * 5, exact=0.5, wrong=0.6, variant="")[0].status == "inconclusive"
    assert [mean_above("", [0.5] * m, 0.4).status for m in (5, 200)] == ["inconclusive", "passed"]
    assert [mean_below("", [0.5] * m, 0.4).status for m in (5, 200)] == ["inconclusive", "failed"]
    with pytest.raises(ValueError, match="within 0 and 1"):
        interval([0.5, np.nan])


def test_fuzzing_shrinks_its_counterexample():
    found = fuzz("", lambda k: at_most(k, 70), rng=np.random.default_rng(0), examples=200, k=st.integers(0, 1000))
    assert (found.status, found.counterexample["case"]) == ("failed", {"k": 71})


def test_fuzzed_cases_do_not_depend_on_what_was_imported(tmp_path):
    (tmp_path / "literals.py").write_text(f"VALUES = {list(range(101, 999, 7))}")
    script = """
import numpy as np
from hypothesis import strategies as st
from verify.harness import fuzz
def cases():
    seen = []
    fuzz("", lambda k: not seen.append(k), rng=np.random.default_rng(0), examples=200, k=st.integers(0, 10**4))
    return seen
before = cases()
import literals
print(before == cases())
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "True\n"


def test_plain_values_are_strict_json_and_stay_exact():
    values = plain([Fraction(1, 3), 2**60, 10**5000, np.float32(0.5), math.inf, sympy.sqrt(2), {(1, 2): {3}}])
    huge = "≈1.00000000000000000000000000000E+5000"
    assert json.loads(json.dumps(values, allow_nan=False)) == [
        "1/3",
        str(2**60),
        huge,
        0.5,
        "inf",
        "sqrt(2)",
        {"[1, 2]": [3]},
    ]
