"""What keeps a figure from misleading: the panel on show, names and colors, intervals and axes."""

import copy
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from estimators.methods import METHODS
from proofs_checks.ding_hopkins_steurer.tensors.theorems import walks_beside_unfolding
from proofs_checks.wein.rivals import RIVALS, measured_curves
from spikecheck.report import charts, plots, render
from spikecheck.report.curves import SET_APART, curves, remark, share_a_legend
from spikecheck.report.styles import METHOD_STYLES
from spikecheck.sweep.running import _figure as sweep_figure
from verify.harness import Figure, Panel, Series
from verify.harness.plain import plain

X = [1.7, 3.5, 7]


def sampled(subject, label="", x=X):
    return Series.of_means(label, x, [[0.2, 0.9]] * len(x), subject=subject)


def figure_of(*panels, log=False, **options):
    panels = [Panel(f"Panel {k}", "snr", "overlap", series, log, log) for k, series in enumerate(panels)]
    return plain(Figure("Title", "The caption.", panels, **options))


def chart_of(figure):
    return ElementTree.fromstring(charts.chart(figure["panels"][0], curves(figure)[0]))


def test_the_list_of_figures_has_each_by_its_lead_panel_with_title_and_caption(report_results):
    results = copy.deepcopy(report_results)
    for claim in results["claims"]:
        claim["figures"] = [figure_of([sampled("pca")], [sampled("saw")], lead=1)]
    section = render(results).split('<section id="section:figures">')[1].split("</section>")[0]
    for shown in ("Panel 1", "panel 2 of 2", "The caption.", "self-avoiding walks</li>"):
        assert section.count(shown) == len(results["claims"])
    assert "PCA" not in section


@pytest.mark.parametrize("lead", [-1, 1, 0.0, "first"])
def test_a_lead_that_is_no_panel_is_refused(lead):
    with pytest.raises(ValueError, match="index of a panel"):
        figure_of([], lead=lead)


def test_walks_win_in_the_panel_that_stands_for_their_win():
    figure = walks_beside_unfolding(24, 4, np.random.default_rng(0))
    panel = figure.panels[figure.lead]
    walks, unfolding, _ = panel.series
    assert (walks.subject, unfolding.subject, panel.title) == ("saw", "unfolding", "Wild noise, n = 24")
    assert sum(walks.y) > sum(unfolding.y)


def test_each_method_has_a_name_and_a_marker_of_its_own():
    assert set(METHOD_STYLES) == {*METHODS, "auto"}
    looks = {(style.shape, style.hollow) for _, style in METHOD_STYLES.values()}  # which need no color
    assert len(looks) == len({name for name, _ in METHOD_STYLES.values()}) == len(METHOD_STYLES)


def test_a_method_looks_the_same_in_any_company_and_in_a_sweep():
    first, second = curves(figure_of([sampled("saw"), sampled("amp")], [sampled("mine"), sampled("AMP")]))
    row = {"method": "amp", "noise": "gaussian", "prior": "signs", "order": 2, "n": 9, "snr": 1, "overlap": 0.5}
    ((swept, variant),) = curves(plain(sweep_figure([row, row | {"method": "amp(steps=3)"}])))
    assert {(c.label, c.style) for c in (first[1], second[1], swept)} == {METHOD_STYLES["amp"]}
    assert (variant.label, variant.style.color) == ("AMP, steps=3", swept.style.color)
    assert variant.marker != swept.marker
    assert second[0].style.color not in {curve.style.color for curve in first}


def test_a_label_is_never_taken_for_a_method():
    assert curves(figure_of([Series("power", X, X)]))[0][0].label == "power"


def test_a_predicted_slope_has_the_color_of_its_curve():
    rng = np.random.default_rng(0)
    series = [curve for rival in RIVALS for curve in measured_curves(rival, [8], instances=1, rng=rng)]
    colors = [curve.style.color for curve in curves(figure_of(series))[0]]
    assert colors[::2] == colors[1::2] == [METHOD_STYLES[name][1].color for name in ("mle", "unfolding", "power")]


def test_a_shared_legend_has_no_two_entries_alike():
    panels = [[sampled("pca"), Series(label, X, X, dashed=True)] for label in ("one limit", "another")]
    assert not share_a_legend(curves(figure_of(*panels)))
    assert share_a_legend(curves(figure_of(panels[0], panels[0])))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("x", [X, [2]])
def test_equal_intervals_stand_apart_around_a_tick_at_their_true_place(x, log):
    figure = figure_of([sampled(name, x=x) for name in list(METHODS)[:8]], log=log)
    tree = chart_of(figure)
    bars = [re.findall(r"M([\d.]+)", path.get("d"))[::2] for path in tree.findall("g/path[@class='bar']")]
    places = np.array(bars, dtype=float)
    ticks = {t.text: float(t.get("x")) for t in tree.iter("text") if t.get("class") is None}
    assert np.diff(np.sort(places.ravel())).min() > 3
    assert ticks == pytest.approx(dict(zip(map(str, x), places.mean(axis=0), strict=True)), abs=0.2)
    assert remark(curves(figure)) == SET_APART


def test_a_lone_interval_stays_in_its_place():
    panels = curves(figure_of([sampled("pca"), Series("exact", X, X)]))
    assert [list(curve.drawn_x) for curve in panels[0]] == [X, X]
    assert remark(panels) == ""


@pytest.mark.parametrize("log", [False, True])
def test_a_logarithmic_axis_says_so(log, tmp_path):
    figure = figure_of([sampled("pca")], log=log)
    plots.save(figure, tmp_path / "a.svg")
    trend = charts.trend({"name": "n", "x": [1, 1000 if log else 2], "y": [1, 1000 if log else 2], "to": 1})
    for text in ("".join(chart_of(figure).itertext()), (tmp_path / "a.svg").read_text(), trend.striptags()):
        assert text.count("log scale") == 2 * log
