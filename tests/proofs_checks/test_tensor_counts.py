"""The counting lemmas on tensors can fail: on a miscoded range, and on a wrong count at any length asked for."""

from dataclasses import replace

import pytest

import verify
from proofs_checks.ding_hopkins_steurer.support.tensors import profiles
from proofs_checks.ding_hopkins_steurer.tensors import (
    color_coding,
    detection_counts,
    detection_moments,
    detection_pairs,
    even_color_coding,
    even_divergence,
    even_recovery_counts,
    recovery_counts,
    recovery_family,
)
from verify.harness import Evidence, exhaustive
from verify.harness.verdicts import Run, decide

SUMS = [detection_pairs.lemma_b_11, recovery_counts.lemma_b_18, even_recovery_counts.lemma_c_11]


def finite_checks(claim, **parameters):
    """Those that the claim's body yields itself, and not through a proof."""
    return (found for found in claim.function(**parameters) if isinstance(found, Evidence))


def first_evidence(claim, **parameters):
    return next(finite_checks(claim, **parameters))


@pytest.mark.parametrize("order", [2, 4, 6])
def test_the_transfer_matrices_give_the_listed_sums_at_each_even_order(order):
    found = finite_checks(even_recovery_counts.lemma_c_11, order=(order,))
    assert [next(found).status, next(found).status] == ["passed", "passed"]


@pytest.mark.parametrize("claim", SUMS, ids=lambda claim: claim.id)
def test_the_listed_sum_catches_a_miscoded_rule(claim, monkeypatch):
    assert first_evidence(claim).status == "passed"
    allows = profiles.Rule.allows
    monkeypatch.setattr(profiles.Rule, "allows", lambda rule, r, before, after: allows(rule, r, after, after))
    assert first_evidence(claim).status == "failed"


@pytest.mark.parametrize("claim", SUMS[1:], ids=lambda claim: claim.id)
@pytest.mark.parametrize("end", ["first", "last"])
def test_the_listed_sum_catches_a_miscoded_end(claim, end, monkeypatch):
    row = profiles._row

    def stricter_row(first, last, length):
        ends = {"first": first, "last": last}
        ends[end] = replace(ends[end], needs=ends[end].needs + 1)
        return row(**ends, length=length)

    monkeypatch.setattr(profiles, "_row", stricter_row)
    assert first_evidence(claim).status == "failed"


def double(monkeypatch, name):
    """Make a count of `verify` wrong, except where it is 0."""
    right = getattr(verify, name)
    monkeypatch.setattr(verify, name, lambda *args, **keywords: 2 * right(*args, **keywords))


def test_the_closed_mean_is_checked_beyond_100_vertices(monkeypatch):
    assert first_evidence(detection_moments.lemma_b_10, rng=None, length=(40,)).status == "passed"
    double(monkeypatch, "mean")
    assert first_evidence(detection_moments.lemma_b_10, rng=None, length=(40,)).status == "failed"


def test_the_open_mean_is_checked_beyond_1000_vertices(monkeypatch):
    sizes = []
    mean = verify.mean

    def recording_mean(family, *, n, lam):
        sizes.append(family.size(n))
        return mean(family, n=n, lam=lam)

    monkeypatch.setattr(verify, "mean", recording_mean)
    assert recovery_family.signal_erratum(lengths=[400], widths=[1]).repair.status == "passed"
    assert min(sizes) > 0


@pytest.mark.parametrize(
    ("cases", "check"),
    [
        (list(detection_counts.size_cases([400], [1])), detection_counts.size_is_near_printed),
        (even_divergence.size_cases([4], [600]), even_divergence.even_size_is_exact),
        (even_divergence.size_cases([10], [3]), even_divergence.even_size_is_exact),
    ],
)
def test_a_wrong_size_fails_every_case_of_a_large_family(cases, check, monkeypatch):
    assert exhaustive("right", cases, check).status == "passed"
    double(monkeypatch, "size")
    assert [exhaustive("wrong", [case], check).status for case in cases] == ["failed", "failed"]


def test_an_odd_order_is_refused():
    with pytest.raises(ValueError, match="even orders up to 14, not 5"):
        first_evidence(even_divergence.lemma_c_6, rng=None, order=(5,))


@pytest.mark.parametrize(
    ("module", "claim"),
    [(detection_pairs, "lemma_b_8"), (recovery_counts, "lemma_b_17"), (even_recovery_counts, "lemma_c_10")],
)
@pytest.mark.parametrize("power", [0, 2], ids=["constant", "squared"])
def test_a_wrong_power_of_the_length_changes_the_verdict(module, claim, power, monkeypatch):
    """Both variants agree with the printed bound at length 2, where every profile is counted."""
    printed = module.printed_pair_bound

    def miscopied(*, length, **values):
        return printed(length=2 * (length / 2) ** power, **values)

    monkeypatch.setattr(module, "printed_pair_bound", miscopied)
    assert decide(getattr(module, claim), Run())["verdict"] == "failed"


@pytest.mark.parametrize(
    ("claim", "length"),
    [
        (detection_counts.lemma_b_7, "1,2"),
        (detection_pairs.lemma_b_11, "8,16"),
        (recovery_family.lemma_b_14, "1,2"),
        (recovery_family.lemma_b_15, "1,2"),
        (recovery_counts.lemma_b_18, "1,2"),
        (even_recovery_counts.lemma_c_11, "1,2"),
        (color_coding.algorithm_5, "1,2"),
        (even_color_coding.algorithm_7, "1,2"),
    ],
    ids=lambda value: getattr(value, "id", value),
)
def test_a_length_below_the_range_is_refused(claim, length):
    decided = decide(claim, Run(settings={"length": length}))
    assert decided["verdict"] == "inconclusive"
    assert "takes lengths from" in decided["reason"]


def test_an_n_without_room_for_a_copy_is_raised_and_shown():
    decided = decide(color_coding.algorithm_5, Run(settings={"n": "5", "length": "3"}))
    (product,) = [found for found in decided["evidence"] if found["title"] == "The corrected power"]
    assert product["range"] == "order = 3; length = 3; n = 8"
