"""Only a false statement is corrected, and no words are put in the authors' mouths."""

import pytest

from spikecheck import report, runs, sources
from verify import harness as h
from verify.harness.verdicts import Run

TRUE, FALSE = h.symbolic("Right", 2, 2), h.symbolic("Wrong", 2, 3)
READING = h.Reading(printed="$l = O(1)$", read_as="A large constant.", because="The proof says so.")


def slip(where="statement", kind="typo", printed="$3$", **options):
    texts = {"printed": printed, "corrected": "$2$", "effect": "None."}
    return h.erratum(where, kind, **texts, refutation=FALSE, repair=TRUE, **options)


def run_of(*findings, **options):
    claim = h.claim("lemma-1", statement="It is $2$.", **options)(lambda: [TRUE, h.control(FALSE), *findings])
    return runs.execute([claim], Run(), jobs=1) | {"sources": sources.described([claim])}


@pytest.mark.parametrize(
    ("finding", "verdict"),
    [
        (slip(), "corrected"),
        (slip(kind="substantive"), "corrected"),
        (slip(harmless=True), "holds"),
        (slip("proof", "substantive"), "holds"),
        (READING, "holds"),
        (h.Untested(what="The $2$", because="Too small."), "holds"),
    ],
)
def test_what_changes_a_verdict(finding, verdict):
    assert run_of(finding)["claims"][0]["verdict"] == verdict


def test_a_harmless_typo_still_needs_its_counterexample():
    texts = {"printed": "$2$", "corrected": "$2$", "effect": "None."}
    unfounded = h.erratum("statement", "typo", **texts, refutation=TRUE, repair=TRUE, harmless=True)
    assert run_of(unfounded)["claims"][0]["verdict"] == "failed"


def test_a_substantive_erratum_is_not_harmless():
    with pytest.raises(ValueError, match="only a typo can be harmless"):
        slip(kind="substantive", harmless=True)


def test_a_reading_is_shown_and_is_no_erratum():
    run = run_of(READING)
    page, letter = report.render(run), report.errata_markdown(run)
    assert 'id="lemma-1:reading-1"' in page and "The proof says so." in page
    assert "No erratum was found." in page and "No erratum was found." in letter
    assert "1 reading" in letter


def test_the_page_says_what_is_not_tested():
    page = report.render(run_of(h.Untested(what="The exponent", because="No size tells.")))
    assert "Illustrated, not tested" in page and "No size tells." in page
    assert '?show=untested#section:claims">1 claim has' in page


def test_an_erratum_elsewhere_is_not_laid_to_its_claim():
    letter = report.errata_markdown(run_of(slip(harmless=True, location="Section 1")))
    assert "1. Section 1 (checked with Lemma 1" in letter and "), in the statement, harmless" in letter


@pytest.mark.parametrize(
    ("printed", "options", "heading"),
    [
        ("It is $3$.", {}, "As printed"),
        ("$3$.", {"source": h.Source("A text", paraphrased=True)}, "As printed"),
        ("It is $3$.", {"source": h.Source("A text", paraphrased=True)}, "The text, paraphrased"),
        ("$3$", {"printed": False}, "As supplied here"),
    ],
)
def test_only_what_is_printed_is_called_so(printed, options, heading):
    run = run_of(slip(printed=printed), **options)
    assert f"<h5>{heading}</h5>" in report.render(run)
    assert f"**{heading}.**" in report.errata_markdown(run)
