"""No claim vanishes, and only a refutation or a crash makes one fail."""

import sys
import unittest
from dataclasses import replace
from fractions import Fraction

import pytest

import estimators as est
import proofs_checks
from verify.harness import Table, claim, control, erratum, exhaustive, grid
from verify.harness.claims import load
from verify.harness.verdicts import Run, decide, lost

TRUE, FALSE = exhaustive("true", [{}], lambda: True), exhaustive("false", [{}], lambda: False)


def throw(error):
    raise error


def unraised():
    with pytest.raises(ValueError):
        pass


@pytest.mark.parametrize(
    ("action", "verdict", "with_own_values"),
    [
        (unraised, "failed", "failed"),
        (lambda: pytest.fail("no"), "failed", "failed"),
        (lambda: sys.exit(0), "failed", "failed"),
        (lambda: throw(AssertionError()), "failed", "failed"),
        (lambda: throw(GeneratorExit()), "failed", "failed"),
        (lambda: throw(BaseException()), "failed", "failed"),
        (lambda: pytest.skip("later"), "inconclusive", "inconclusive"),
        (lambda: pytest.xfail("later"), "inconclusive", "inconclusive"),
        (lambda: throw(unittest.SkipTest()), "inconclusive", "inconclusive"),
        (lambda: throw(MemoryError()), "inconclusive", "inconclusive"),
        (lambda: throw(est.TooLarge()), "inconclusive", "inconclusive"),
        (lambda: 10.0**400, "failed", "inconclusive"),
        (lambda: [][0], "failed", "inconclusive"),
    ],
)
def test_every_exception_is_a_verdict(action, verdict, with_own_values):
    @claim("c")
    def stopped(n=3):
        yield TRUE, control(FALSE)
        action()

    assert decide(stopped, Run())["verdict"] == verdict
    assert decide(stopped, Run(settings={"n": "4"}))["verdict"] == with_own_values


def test_an_interrupt_is_no_verdict():
    with pytest.raises(KeyboardInterrupt):
        decide(claim("c")(lambda: throw(KeyboardInterrupt())), Run())


def test_evidence_that_is_returned_counts():
    @claim("c")
    def returns():
        yield TRUE, control(FALSE)
        return FALSE

    assert decide(returns, Run())["verdict"] == "failed"


def test_an_exhibit_that_cannot_be_stored_fails_its_own_claim_only():
    class Unprintable:
        def __str__(self):
            raise TypeError("no text")

    assert "no text" in decide(claim("c")(lambda: Table("", ["a"], [[Unprintable()]])), Run())["reason"]


def test_a_range_without_the_erratums_counterexample_refutes_nothing():
    @claim("c")
    def mended(n=(1, 5)):
        printed = exhaustive("printed", grid(n=n), lambda n: n < 5)
        yield erratum("statement", "typo", printed="", corrected="", effect="", refutation=printed, repair=TRUE)
        yield control(FALSE)

    assert decide(mended, Run())["verdict"] == "corrected"
    assert decide(mended, Run(settings={"n": "1..3"}))["verdict"] == "inconclusive"


def test_a_worker_killed_by_the_readers_values_refutes_nothing():
    c = claim("c")(lambda n=3: None)
    assert [lost(c, "killed", run)["verdict"] for run in (Run(), Run(settings={"n": "9"}))] == [
        "failed",
        "inconclusive",
    ]


def test_a_crash_found_by_fuzzing_is_a_failure_however_long_it_runs():
    c = claim("c", most={"examples": 10})(lambda examples=5: throw(ValueError(examples)))
    result = decide(c, Run(examples=99))
    assert (result["verdict"], result["reason"]) == ("failed", "the check crashed: ValueError: 99")
    assert result["command"] == "spikecheck fuzz c --seed 0 --examples 99"


def largest(value):
    return max(value) if isinstance(value, tuple) else value


@pytest.mark.parametrize("built_in", proofs_checks.claims(), ids=lambda c: c.id)
def test_every_huge_value_is_refused_before_any_work(built_in):
    def no_work(**parameters):
        raise AssertionError("the claim was started")

    no_work.__wrapped__ = built_in.function  # for its signature
    idle = replace(built_in, function=no_work)
    for profile in ("quick", "full"):
        idle.afford(idle.parameters(profile))
    for name, default in idle.defaults.items():
        if isinstance(largest(default), str):
            continue
        ranges = ["2..10000000000", "2..1e200"] if isinstance(default, tuple) else []
        for text in [str(int(idle.most[name]) + 1), "1e200", "1e999999999", *ranges]:
            assert decide(idle, Run(settings={name: text}))["verdict"] == "inconclusive", (name, text)


@pytest.mark.parametrize(
    ("id", "settings"),
    [("lemma-B.7", {"length": "1"}), ("lemma-2.2", {"examples": "0"}), ("figure-2", {"loss": "-1"})],
)
def test_a_value_too_small_to_mean_anything_refutes_nothing(id, settings):
    (built_in,) = (c for c in proofs_checks.claims() if c.id == id)
    assert decide(built_in, Run(settings=settings))["verdict"] == "inconclusive"


@pytest.mark.parametrize(("text", "cause"), [("5..3", "is empty"), ("1.5..3", "whole number"), ("nan", "a number")])
def test_a_range_is_read_as_written_or_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        claim("c")(lambda snr=(Fraction(1),): None).parameters("quick", {"snr": text})


def source(*ids):
    return "from verify.harness import claim\n" + "".join(f"@claim('{id}')\ndef lemma(): pass\n" for id in ids)


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    """The ids in a claims file, which may import the other files that are given."""
    monkeypatch.syspath_prepend(tmp_path)

    def ids(text, **modules):
        for name, content in {**modules, "mine": text}.items():
            (tmp_path / f"{name}.py").write_text(content)
        try:
            return [c.id for c in load(tmp_path / "mine.py")]
        finally:
            for name in modules:
                sys.modules.pop(name, None)

    return ids


def test_claims_are_found_whatever_their_functions_are_called(loaded):
    assert loaded(source("a", "b")) == ["a", "b"]
    assert loaded(source() + "for k in 'abc': claim(k)(lambda: None)") == ["a", "b", "c"]
    assert loaded("from one import *\nfrom two import *", one=source("a", "b"), two=source("c")) == ["a", "b", "c"]
    factory = source() + "def make(id): claim(id)(lambda: None)"
    assert loaded("from one import make\nmake('a')", one=factory) == ["a"]


def test_importing_a_module_does_not_add_its_claims(loaded):
    assert loaded("import one\n" + source("b"), one=source("a").replace("lemma", "theorem")) == ["b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (source("a", "a"), "two claims have the id 'a'"),
        (source("a") + "import sys; sys.exit(0)", "line 4: SystemExit"),
        (source("a") + "import pytest; pytest.importorskip('no_such_module')", "line 4: Skipped"),
    ],
)
def test_a_file_that_would_lose_a_claim_is_refused(loaded, text, cause):
    with pytest.raises(ValueError, match=cause):
        loaded(text)


def test_two_parts_cannot_share_an_id(monkeypatch):
    from proofs_checks import wein as slides

    monkeypatch.setattr(slides, "CLAIMS", [claim("lemma-2.4")(lambda: None)])
    with pytest.raises(ValueError, match="two claims have the id"):
        proofs_checks.claims()
