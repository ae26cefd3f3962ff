"""The page in real, headless browsers. Each test runs in Chromium and in Firefox."""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from spikecheck.report import render

from .browsers import DESKTOP, PHONE, Chromium, Firefox

REFERENCE = Path(__file__).parents[3] / "reports" / "reference" / "results.json"


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    path = shutil.which(request.param.program)
    if not path and not os.environ.get("CI"):
        pytest.skip(f"needs {request.param.program}")
    assert path, f"CI must install {request.param.program}"
    browser = request.param(path, tmp_path_factory.mktemp("browser"))
    yield browser
    browser.close()


@cache
def reference_page(outline):
    """An outline has the same claims, errata and proofs, without the rest, which takes most of the time to lay out."""
    results = json.loads(REFERENCE.read_text(encoding="utf-8"))
    if outline:
        for claim in results["claims"]:
            proofs = [{**e, "statement": "", "scope": ""} for e in claim["evidence"] if e["kind"] == "proof"]
            claim |= {"evidence": proofs, "figures": [], "tables": [], "formulas": [], "code": "", "notes": []}
            claim |= {"statement": "", "hypotheses": "", "finite_form": "", "parameters": {}}
            claim["readings"] = [r | dict.fromkeys(("printed", "read_as", "because"), "") for r in claim["readings"]]
            claim["errata"] = [e | dict.fromkeys(("printed", "corrected", "effect"), "") for e in claim["errata"]]
        results["sources"] = [{**source, "atlas": None} for source in results["sources"]]
    return render(results)


@pytest.fixture
def visit(browser, tmp_path, report_results):
    """Open the page of some results. Afterward, it must have logged nothing and asked for nothing else."""

    def visit(results=report_results, size=DESKTOP, *, at="", scripts=True, dark=False, outline=False):
        path = tmp_path / "index.html"
        path.write_text(reference_page(outline) if results is REFERENCE else render(results), encoding="utf-8")
        assert path.stat().st_size < 5_000_000
        browser.open(path.as_uri() + at, size, scripts=scripts, dark=dark)
        assert browser("innerWidth") == size[0]
        return browser

    yield visit
    assert browser.noise() == []


@pytest.fixture
def lemmas(report_results):
    """Enough claims for their evidence to be folded. Each has a typo, and the first ones mention the last."""
    base = report_results["claims"][0]
    claims = [{**base, "id": f"lemma-2.{k}", "notes": ["As in Lemma B.19 and Algorithm 2."]} for k in range(10, 0, -1)]
    claims += [
        {**base, "id": "algorithm-1", "title": "Algorithms 1 and 2 sum walks", "asymptotic": True},
        {**base, "id": "lemma-B.19", "asymptotic": True, "main": True, "depends": ["lemma-2.4", "lemma-2.5"]},
    ]
    return {**report_results, "claims": claims}


def shown(page):
    articles = page("seen('article[data-claim]').map((a) => a.id)")
    assert articles == page("seen('tr[data-claim]').map((row) => row.dataset.claim)")
    assert page("one('output').value").startswith(f"{len(articles)} of")
    return articles


def assert_fits_a_phone(page, unfolded="details"):
    ids, targets = page("[all('[id]').map((a) => a.id), all('[href]:not(link)').map((a) => a.getAttribute('href'))]")
    assert len(ids) == len(set(ids))
    assert set(page("all('article').map((a) => a.id)")) <= {target.partition("#")[2] for target in targets} <= set(ids)
    page(f"all({unfolded!r}).forEach((details) => (details.open = true))")
    assert page("document.documentElement.scrollWidth") <= PHONE[0]
    scrolling = """seen('body :is(div, p, dd, li, pre, td, th, figcaption, h3, h4, h5, .case)').filter((item) =>
        item.scrollWidth > item.clientWidth + 2 && getComputedStyle(item).overflowX !== 'visible')"""
    cues = page(f"{scrolling}.map((item) => getComputedStyle(item).backgroundAttachment)")
    assert set(cues) == {"local, local, scroll, scroll"}
    assert page("all('.scope li, .limits li').every((item) => getComputedStyle(item).overflowX === 'visible')")


def assert_fits_paper(page):
    page.to_paper()
    holder = "item.parentElement.closest('p, dd, div, li, figcaption, h3, h4, h5, td, th')"
    cut = (
        f"seen('math, table').filter((item) => box(item).right > Math.min(box({holder} ?? one('main')).right, 688) + 1)"
    )
    assert page(f"{cut}.map((item) => item.textContent)") == []
    assert page("document.documentElement.scrollWidth <= innerWidth")


def assert_numbers_lead_to_as_many(page):
    """Follow one link to each destination whose text starts with a count, and count what is there."""
    links = page("""all('[id="section:summary"] a, .verdicts td a')
        .map((a) => [a.getAttribute('href'), a.textContent.trim()])""")
    counts = {(href, int(found[0])) for href, text in links if (found := re.match(r"\d+", text))}
    assert len(counts) > 3
    things = {
        "section:claims": "article",
        "section:errata": "[data-erratum]",
        "section:readings": "tbody tr",
        "section:findings": "article",
        "section:scope": "li",
    }
    for href, count in sorted(counts, key=lambda link: link[0].partition("#")[::-1]):
        anchor = href.partition("#")[2]
        if anchor not in things:
            assert ":erratum-" in anchor and count == 1
            continue
        follow = f"""one('a[href="{href}"]').click()"""
        there = page(f"({follow}, [seen(':target {things[anchor]}').length, box(one(':target')).top < 400])")
        assert there == [count, True], href


@pytest.mark.parametrize("kind", ["mixed", "own selection"])
def test_a_small_page_fits_a_phone_and_paper(visit, report_results, kind):
    changes = {
        "mixed": {"sources": [{**report_results["sources"][0], "not_covered": ["The cited $x^2$."]}]},
        "own selection": {"claims": report_results["claims"][-1:], "claims_file": "claims.py", "not_covered": []},
    }
    page = visit(report_results | changes[kind], PHONE)
    assert_fits_a_phone(page)
    assert_fits_paper(page)


def test_the_reference_page_fits_a_phone_and_paper(visit):
    page = visit(REFERENCE, PHONE)
    assert {"snr", "overlap"} <= set(page("all('dfn').map((term) => term.textContent)"))
    assert page("all('msub, msup, mfrac').every((item) => item.children.length === 2)")
    assert_fits_a_phone(page, "details:not(footer *, [id='section:support'] *)")  # laying out all code takes long
    assert_fits_paper(page)


def test_the_reference_page_answers_at_once_and_its_numbers_lead_to_as_many(visit):
    page = visit(REFERENCE, outline=True)
    bottoms = page("all('.answer, .caveat').map((item) => box(item).bottom)")
    assert len(bottoms) == 6 and max(bottoms) <= DESKTOP[1]
    assert_numbers_lead_to_as_many(page)


def test_a_table_too_wide_for_paper_is_set_smaller(visit, report_results):
    table = {"title": "Wide", "columns": [f"column{k}" for k in range(16)], "rows": [list(range(16))]}
    assert_fits_paper(visit({**report_results, "claims": [{**report_results["claims"][0], "tables": [table]}]}))


def test_filter_and_search(visit):
    page = visit(size=PHONE)
    everything = shown(page)
    assert len(everything) == 6
    page.choose("substantive")
    assert shown(page) == ["bound"]
    assert page("all('.node').every((node) => getComputedStyle(node).opacity === '1')")
    assert page("box(one('select')).width > 300 && seen('.filter > *').every((item) => box(item).right <= innerWidth)")
    page.type("mobius WALKS")
    assert shown(page) == []
    assert page("seen('.nothing').length") == 1
    page.choose("")
    assert shown(page) == ["count"]
    page.click("[type=reset]")
    assert shown(page) == everything


def test_search_puts_the_named_claim_first(visit, lemmas):
    page = visit(lemmas)
    everything = shown(page)
    for query, first in {
        "Lemma B.19": "lemma-B.19",
        "Lemma B19": "lemma-B.19",
        "b.19": "lemma-B.19",
        "Algorithm 2": "algorithm-1",
        "Lemma 2.4,": "lemma-2.4",
        "(lemma-2.1)": "lemma-2.1",
    }.items():
        page.type(query)
        assert shown(page)[0] == first, query
    page.click("[type=reset]")
    assert shown(page) == everything


def test_the_filter_lives_in_the_address(visit, lemmas):
    page = visit(lemmas, at="?token=kept")
    page.choose("asymptotic")
    page.type("algorithm")
    page.reload()
    assert shown(page) == ["algorithm-1"]
    assert page("[one('select').value, one('input').value]") == ["asymptotic", "algorithm"]
    page.click("tr[data-claim=algorithm-1] th a")
    assert page("location.search + location.hash") == "?token=kept&show=asymptotic&search=algorithm#algorithm-1"
    assert len(shown(visit(lemmas, at="?show=nonsense&errata=99#%"))) == 12
    assert len(shown(visit(lemmas, at="?show=asymptotic#lemma-2.4"))) == 12


def test_back_returns_to_the_same_place_and_filter(visit, lemmas):
    page = visit(lemmas)
    trail = []
    for link in (
        "a[href^='?show=asymptotic']",
        "tr[data-claim='lemma-B.19'] th a",
        "[id='lemma-B.19'] dd a[href='#lemma-2.4']",  # which the filter hides
        "[id='lemma-2.4'] dd a[href='#lemma-B.19']",
        "[id='lemma-B.19'] dd a[href='#lemma-2.5']",  # whose evidence unfolds above
        "[id='section:summary'] a[href^='?errata']",
    ):
        page(f"one({link!r}).scrollIntoView({{block: 'center'}})")
        place = f"[Math.round(box(one({link!r})).top), seen('article, [data-erratum]').length, location.href]"
        trail.append((place, page(place)))
        page.click(link)
    for place, (top, *rest) in reversed(trail):
        page.back()
        assert page(place) == [pytest.approx(top, abs=1), *rest]
    assert len(shown(page)) == 12


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_a_node_leads_to_its_claim_even_if_the_filter_hid_it(visit, size):
    page = visit(size=size, at="?show=failed")
    page.click("[data-node=bound] text")
    assert page("[location.search, one(':target').id]") == ["", "bound"]
    assert page("box(one('.filter')).bottom") <= page("box(one('#bound')).top") < 200


@pytest.mark.parametrize(
    ("address", "section", "notice"),
    [
        ("?show=asymptotic&search=sum", "section:claims", "Filtered to 1 of 12 claims: asymptotic, matching “sum”."),
        ("?errata=2,3", "section:errata", "Filtered to 2 of 12 errata."),
    ],
)
def test_a_filtered_list_is_printed_alone_and_says_so(visit, lemmas, address, section, notice):
    page = visit(lemmas, at=address)
    page.to_paper()
    assert page("seen('main section').map((section) => section.id)") == [section]
    assert page("seen('.notice, h1').map((item) => item.innerText.trim())") == ["Verification report", notice]


def test_a_failure_and_its_counterexample_come_first(visit):
    page = visit()
    assert "5" in page("one('.alarm .case').innerText")
    assert page("box(one('.alarm')).bottom <= Math.min(innerHeight, box(one('.answer')).top)")


def test_the_first_link_skips_the_navigation(visit):
    page = visit()
    assert page("box(one('a')).bottom") < 0
    page("one('a').focus()")
    assert page("box(one('a')).top") >= 0
    page.click("a")
    assert page("one(':target') === one('main > :first-child')")


@pytest.mark.parametrize("scripts", [True, False])
def test_supporting_code_opens_in_place_or_else_by_its_link(visit, report_results, scripts):
    shared = {"name": "helper", "support": "text.support", "docstring": "", "source": "def helper(): ...\n"}
    claims = [{**report_results["claims"][0], "formulas": [0]}]
    page = visit({**report_results, "claims": claims, "formulas": [shared]}, scripts=scripts)
    for selector in (".code > summary", ".support > summary", ".support a"):
        page.click(selector)
    where = ".support" if scripts else "[id='section:support']"
    assert page(f'seen("{where} pre").map((code) => code.innerText.trim())') == ["def helper(): ..."]


def test_users_text_stays_text(visit):
    page = visit(at="?search=<img src=x.png>")
    assert shown(page) == ["bound"]
    assert page("all('main img, main script, main b').length") == 0
    assert "<img src=x.png>" in page("one('#bound h3').innerText")


def test_dark_on_screen_and_light_in_print(visit):
    page = visit(dark=True)

    def brightness(selector, name):
        return int(page(f"getComputedStyle(one({selector!r})).{name}").removeprefix("rgb(").split(",")[0])

    assert brightness("body", "backgroundColor") < 40 < 140 < brightness(".chart text", "fill")
    page.to_paper()
    assert brightness(".chart text", "fill") < 120 < 240 < brightness("body", "backgroundColor")
    assert page("seen('nav').length") == 0


def test_without_scripts_every_claim_is_there(visit):
    page = visit(scripts=False, at="?show=failed")
    assert page("[seen('article').length, seen('.filter, .notice, .best').length]") == [6, 0]


def test_evidence_unfolds_by_link_by_button_and_for_print(visit, lemmas):
    page = visit(lemmas)
    unfolded = "all('.checks[open]').length"
    assert page(unfolded) == 0
    page.click("tr[data-claim='lemma-2.3'] th a")
    assert page(unfolded) == 1
    page("dispatchEvent(new Event('beforeprint'))")
    assert page(unfolded) == 12
    page("dispatchEvent(new Event('afterprint'))")
    assert page(unfolded) == 1
    page.click("[data-unfold]")
    assert page(unfolded) == 12
