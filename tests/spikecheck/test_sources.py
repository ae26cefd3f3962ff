"""A source, built in or in a claims file, brings its own parts, scope, atlas and caveat to the report."""

import json
import sys
from pathlib import Path

import pytest

import estimators as est
import proofs_checks
from spikecheck import formats, report, sources
from spikecheck.report.findings import Findings
from verify.harness import Atlas, Source, claim
from verify.harness.claims import distinct, sources_of
from verify.harness.verdicts import Run, decide

ROOT = Path(__file__).parents[2]

THIRD = """
import estimators as est
from verify.harness import *

SOURCE = Source(
    "Nobody, “Squares”",
    parts=["Lower bounds", "Upper bounds"],
    not_covered=["Cubes, and <b>higher</b> powers."],
    atlas=Atlas(pairs={"Pairs of triangles": est.cycle(3)}, templates={"A square": est.cycle(4)}),
    caveat="This is a draft.",
)

def bound(n):
    "n^2."
    return n**2

def evidence():
    yield exhaustive("n <= n^2", grid(n=[2]), lambda n: at_most(n, bound(n)))
    yield control(exhaustive("n^2 <= n", grid(n=[2]), lambda n: at_most(bound(n), n)))

@claim("third-upper", source=SOURCE, part="Upper bounds")
def upper():
    yield evidence()

@claim("third-lower", source=SOURCE)
def lower():
    yield evidence()

CLAIMS = collect(globals())
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Add a package to proofs_checks, as if its folder lay beside the others."""
    folder = tmp_path / "more" / "third"
    folder.mkdir(parents=True)
    monkeypatch.setattr(proofs_checks, "__path__", [*proofs_checks.__path__, str(folder.parent)])
    yield lambda text: (folder / "__init__.py").write_text(text, encoding="utf-8")
    sys.modules.pop("proofs_checks.third", None)
    vars(proofs_checks).pop("third", None)


@pytest.mark.parametrize("home", ["package", "file"])
def test_a_third_text_needs_only_its_own_file(cli, package, home):
    if home == "package":
        package(THIRD)
        words = ["--jobs", 1]
    else:
        Path("third.py").write_text(THIRD, encoding="utf-8")
        words = ["--jobs", 2, "--claims", "third.py"]
    assert cli("verify", "third-*", "--out", "out", *words).status == 0
    page = Path("out/index.html").read_text(encoding="utf-8")
    for text in ("Nobody, “Squares”", "This is a draft.", "Pairs of triangles: all 4 shapes", "4 vertices, 4 edges"):
        assert text in page
    assert "Cubes, and &lt;b&gt;higher&lt;/b&gt; powers." in page
    assert page.index('id="third-lower"') < page.index('id="third-upper"')
    assert not any(word in page for word in ("Ding", "Wein", "paper", "slides", "PDF", "self-avoiding"))
    results = json.loads(Path("out/results.json").read_text(encoding="utf-8"))
    assert (results["format"], results["not_covered"]) == (2, ["Cubes, and <b>higher</b> powers."])
    assert [results["formulas"][k]["name"] for k in results["claims"][0]["formulas"]] == ["bound", "evidence"]
    assert results["claims"][0]["code"].startswith("def upper():")
    assert report.render(results) == page

    results["formulas"][0]["source"] = "def bound(n): ..."
    del results["claims"][1]["formulas"], results["sources"]
    Path("out/results.json").write_text(json.dumps(results))
    assert cli("reproduce", "out/results.json", *words).status == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (THIRD.replace("third-upper", "lemma-2.4"), "two claims have the id 'lemma-2.4', one of Ding"),
        ("", "proofs_checks.third lists no claims"),
    ],
    ids=["a taken id", "no claims"],
)
def test_a_package_that_would_lose_a_claim_is_refused(cli, package, text, cause):
    package(text)
    done = cli("list")
    assert done.status == 2
    assert cause in done.err


def test_an_atlas_that_is_too_large_is_refused_before_any_claim_runs(cli):
    Path("third.py").write_text(THIRD.replace("est.cycle(3)", "est.walk(6)"), encoding="utf-8")
    done = cli("verify", "--claims", "third.py", "--out", "out")
    assert (done.status, done.out) == (2, "")
    assert "too many for an atlas" in done.err


def results_of(*claims):
    run = {"format": formats.FORMAT, "seed": 0, "profile": "quick", "environment": {}, "claims_file": "mine.py"}
    return {**run, "sources": sources.described(claims), **formats.pooled(decide(one, Run()) for one in claims)}


def empty(id, **options):
    return claim(id, **options)(lambda: None)


def test_a_source_may_be_plain_text():
    results = results_of(empty("a", source="Some text"), empty("b", source="Another text"), empty("c"))
    assert [(entry["source"], entry["part"]) for entry in results["claims"]] == [
        ("Some text", "Claims"),
        ("Another text", "Claims"),
        ("", "Claims"),
    ]
    assert list(Findings(results).parts) == ["Claims"]
    assert "<li>Some text</li>" in report.render(results)


def test_two_sources_keep_their_parts_and_scopes_apart():
    first = Source("A", parts=["Bounds"], not_covered=["Left out of A"])
    second = Source("B", parts=["Bounds"], not_covered=["Left out of B"])
    found = Findings(results_of(empty("a", source=first), empty("b", source=second)))
    assert list(found.parts) == ["A: Bounds", "B: Bounds"]
    assert found.not_covered == {"A": ["Left out of A"], "B": ["Left out of B"]}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Source("A", not_covered="One topic"), "`not_covered` as a list of texts"),
        (lambda: Source("A", atlas={"Triangle": est.cycle(3)}), "must be an Atlas"),
        (lambda: Atlas(pairs=[est.cycle(3)]), "{heading: family}"),
        (lambda: Atlas(templates={"Triangle": est.cycle}), "{heading: family}"),
        (lambda: empty("a", source=3), "citation of a source must be text"),
        (lambda: empty("a", source=Source("A", parts=["One"]), part="Two"), "A has no part 'Two'"),
        (lambda: distinct([empty("a", source="A"), empty("a", source="B")]), "one of A and one of B"),
        (lambda: sources_of(empty(k, source=Source("A", caveat=k)) for k in "ab"), "two different sources"),
    ],
)
def test_a_bad_declaration_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_stored_run_without_sources_is_shown_whole():
    results = json.loads((ROOT / "tests/stored/format-1/results.json").read_text(encoding="utf-8"))
    assert "sources" not in results
    page = report.render(results)
    for text in (
        "self-avoiding walks of length 4",
        "Definition B.13",
        "11 topics are not covered",
        "slides&#39; survey",
    ):
        assert text in page
    for text in page, report.errata_markdown(results):
        assert text.count("confirm each erratum against the PDF") == 1


def test_nothing_outside_proofs_checks_names_a_text():
    files = [path for folder in ("spikecheck", "verify") for path in (ROOT / folder).rglob("*.*")]
    texts = {path: path.read_text(encoding="utf-8") for path in files if path.suffix in (".py", ".html")}
    names = ("Ding", "Hopkins", "Steurer", "Wein", "the paper", "the slides")
    assert [(path.name, name) for path, text in texts.items() for name in names if name in text] == []
