"""The page in a real, headless Chromium."""

import json
import os
import shutil
from pathlib import Path

import pytest

from spikecheck.report import render

CHROMIUM = shutil.which("chromium")
REFERENCE = Path(__file__).parents[3] / "reports" / "reference" / "results.json"

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    assert CHROMIUM, "CI must install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Open the page of some results. Afterward, it must have logged nothing and asked for nothing else."""
    noise, pages = [], []

    def visit(results, **options):
        path = tmp_path / "index.html"
        path.write_text(render(results), encoding="utf-8")
        assert path.stat().st_size < 5_000_000
        pages.append(page := browser.new_page(**options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: noise.append(message))
        page.on("request", lambda request: request.url == path.as_uri() or noise.append(request.url))
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert noise == []


@pytest.fixture(params=["mixed", "selection", "own", "reference"])
def results(request, report_results):
    if request.param == "reference":
        if not REFERENCE.exists():
            pytest.skip("there is no reference run")
        return json.loads(REFERENCE.read_text(encoding="utf-8"))
    if request.param == "selection":
        return {**report_results, "claims": [c for c in report_results["claims"] if c["id"] == "theorem"]}
    return (
        {**report_results, "claims_file": "claims.py", "not_covered": []} if request.param == "own" else report_results
    )


def shown(page):
    articles = page.eval_on_selector_all("article:visible", "all => all.map(a => a.id)")
    assert articles == page.eval_on_selector_all("tr[data-claim]:visible", "all => all.map(a => a.dataset.claim)")
    return articles


def test_links_resolve_and_the_page_fits_a_phone(visit, results):
    page = visit(results, viewport={"width": 360, "height": 740})
    ids = page.eval_on_selector_all("[id]", "all => all.map(a => a.id)")
    targets = page.eval_on_selector_all("[href]:not(link)", "all => all.map(a => a.getAttribute('href'))")
    assert len(ids) == len(set(ids))
    assert {f"#{claim['id']}" for claim in results["claims"]} <= set(targets) <= {f"#{name}" for name in ids}
    page.eval_on_selector_all("details", "all => all.forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_filter_and_search(visit, report_results):
    page = visit(report_results)
    everything = shown(page)
    assert len(everything) == 6
    page.select_option("select", "substantive")
    assert shown(page) == ["bound"]
    assert set(page.eval_on_selector_all(".node:not(.excluded)", "all => all.map(a => a.dataset.node)")) == {"bound"}
    page.fill("input", "mobius WALKS")
    assert shown(page) == []
    assert page.get_by_text("No claim matches.").is_visible()
    page.select_option("select", "")
    assert shown(page) == ["count"]
    page.click("[type=reset]")
    assert shown(page) == everything
    page.click("a[data-show=asymptotic]")
    assert shown(page) == ["theorem"]


def test_a_node_leads_to_its_claim_even_if_the_filter_hid_it(visit, report_results):
    page = visit(report_results)
    page.select_option("select", "failed")
    page.click("[data-node=bound]")
    assert page.url.endswith("#bound")
    bar = page.locator(".filter").bounding_box()
    assert bar["y"] + bar["height"] <= page.locator("#bound").bounding_box()["y"] < 200


def test_the_first_screen_has_the_three_answers(visit, report_results):
    page = visit(
        {**report_results, "claims": [c for c in report_results["claims"] if c["id"] in ("count", "theorem")]},
        viewport={"width": 1280, "height": 800},
    )
    boxes = [answer.bounding_box() for answer in page.locator(".answer, .caveat").all()]
    assert len(boxes) == 4
    assert all(box["y"] + box["height"] <= 800 for box in boxes)


@pytest.mark.parametrize("scripts", [True, False])
def test_supporting_code_opens_in_place_or_else_by_its_link(visit, report_results, scripts):
    shared = {"name": "helper", "support": "text.support", "docstring": "", "source": "def helper(): ...\n"}
    claims = [{**report_results["claims"][0], "formulas": [0]}]
    page = visit({**report_results, "claims": claims, "formulas": [shared]}, java_script_enabled=scripts)
    page.click(".code > summary")
    page.click(".support > summary")
    page.click(".support a")
    where = ".support" if scripts else "[id='section:support']"
    assert page.locator(f"{where} pre:visible").inner_text().strip() == "def helper(): ..."


def test_users_text_stays_text(visit, report_results):
    page = visit(report_results)
    assert page.locator("main img, main script, main b").count() == 0
    assert "<img src=x.png>" in page.locator("#bound h3").inner_text()


def test_dark_on_screen_and_light_in_print(visit, report_results):
    page = visit(report_results, color_scheme="dark")

    def brightness(selector, name):
        color = page.eval_on_selector(selector, f"e => getComputedStyle(e).{name}")
        return int(color.removeprefix("rgb(").split(",")[0])

    assert brightness("body", "backgroundColor") < 40 < 140 < brightness(".chart text", "fill")
    page.emulate_media(media="print")
    assert brightness(".chart text", "fill") < 120 < 240 < brightness("body", "backgroundColor")
    assert not page.locator("nav").is_visible()


def test_without_scripts_every_claim_is_there(visit, report_results):
    page = visit(report_results, java_script_enabled=False)
    assert page.locator("article:visible").count() == 6
    assert not page.locator(".filter").is_visible()


def test_evidence_unfolds_by_link_by_button_and_for_print(visit, report_results):
    claims = [{**report_results["claims"][0], "id": f"lemma-2.{k}"} for k in range(12)]
    page = visit({**report_results, "claims": claims})
    unfolded = page.locator(".checks[open]")
    assert unfolded.count() == 0
    page.click("tr[data-claim='lemma-2.3'] th a")
    assert unfolded.count() == 1
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert unfolded.count() == 12
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert unfolded.count() == 1
    page.click("[data-unfold]")
    assert unfolded.count() == 12
    page.fill("input", "Lemma 2.4")
    assert shown(page) == ["lemma-2.4"]
