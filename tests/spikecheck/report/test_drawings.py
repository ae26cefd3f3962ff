"""Axes, charts, image files and the atlas."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from matplotlib.path import Path as Outline
from PIL import Image

import estimators as est
import verify
from estimators.families import drawing
from estimators.families.drawing import layered_edges
from estimators.families.template import Template
from spikecheck import sources
from spikecheck.report import charts, plots
from spikecheck.report.atlas import shape_plate, template_plate
from spikecheck.report.curves import curves
from spikecheck.report.mathml import rich
from spikecheck.report.scales import Scale
from verify.harness import Atlas, Figure, Panel, Series, Source, claim
from verify.harness.plain import plain


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values",
    [[], [0], [3], [1, 1 + 1e-9], [-5, 7], [1e-300, 1e300], [-1e308, 1e308], [20, 30], [np.nan, 2, 90], [0, 5e-324]],
)
def test_ticks_lie_on_the_axis_and_say_where(values, log):
    scale = Scale.around(np.array(values, dtype=float), log)
    places = [scale.place(tick, 0, 1) for tick, _ in scale.ticks]
    assert 1 <= len(places) <= 10
    assert all(0 <= place <= 1 for place in places)
    assert len(set(places)) == len({label for _, label in scale.ticks}) == len(places)


def figure_of(*series, log=False):
    return plain(Figure("Cost in $ and $", "_caption", [Panel(r"$\bad{$", "x", "y", series, log, log)]))


def test_a_chart_puts_points_where_its_axes_say():
    figure = figure_of(Series("a", [1, 10, 100], [1000, 100, 10]), log=True)
    tree = ElementTree.fromstring(charts.chart(figure["panels"][0], curves(figure)[0]))
    xs = {t.text: float(t.get("x")) for t in tree.iter("text") if t.get("class") is None}
    ys = {t.text: float(t.get("y")) - 3.5 for t in tree.iter("text") if t.get("class") == "end"}
    drawn = [float(v) for v in tree.find("g/path[@class='line']").get("d")[1:].split()]
    assert drawn == pytest.approx([xs["1"], ys["1000"], xs["10"], ys["100"], xs["100"], ys["10"]], abs=0.11)


def test_a_long_line_is_thinned_and_keeps_its_outlier():
    y = np.zeros(50_000)
    y[12_345] = 1
    figure = figure_of(Series("a", range(len(y)), y))
    chart = charts.chart(figure["panels"][0], curves(figure)[0])
    heights = ElementTree.fromstring(chart).find("g/path").get("d").split()[1::2]
    assert len(chart) < 12_000
    assert len(set(heights)) == 2


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".PDF", b"%PDF")])
def test_an_image_has_the_format_of_its_suffix_and_repeats(tmp_path, suffix, start):
    figure = figure_of(Series("_a $", [1, 2, 3], [0, np.inf, 2], [0, 0, 1], [1, 1, 3]), Series("", [], []), log=True)
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        plots.save(figure, path)
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize("count", [1, 20_000])
def test_points_are_visible_however_many(tmp_path, count):
    plots.save(figure_of(Series("", range(count), np.sin(np.arange(count)), points=True)), tmp_path / "a.png")
    red, _, blue = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), dtype=int).T
    assert 40 < (blue - red > 80).sum() < red.size / 2


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"\.png, \.svg, \.pdf"):
        plots.save(figure_of(), tmp_path / "a.bmp")


def described(**families):
    drawn = claim("c", source=Source("A text", atlas=Atlas(**families)))(lambda: None)
    return sources.described([drawn])[0]["atlas"]


@pytest.mark.parametrize(
    "family", [est.walk(3), est.walk(4), est.cycle(4), est.Family([(0, 1, 2), (2, 3, 4)], roots=[0])], ids=str
)
def test_the_atlas_draws_every_shape_with_its_count(family):
    plates = [shape_plate(shape) for shape in described(pairs={"Pairs": family})["pairs"][0]["shapes"]]
    counts = [f"${verify.latex(shape.count(sympy.Symbol('n')))}$" for shape in verify.shapes(family)]
    assert len({plate.drawing for plate in plates}) == len(counts)
    assert sorted(plate.facts["Ordered pairs"] for plate in plates) == sorted(counts)


@pytest.mark.parametrize(
    ("family", "vertices", "edges"),
    [
        (est.tensor_recovery(4, 2), 7, 3),
        (est.cycle(3) + est.cycle(5), 5, 5),
        (est.Family([(0, 2), (1, 3)], roots=[0, 1]), 4, 2),
    ],
    ids=str,
)
def test_the_atlas_draws_a_template_of_any_family(family, vertices, edges):
    plate = template_plate(described(templates={"One": family})["templates"][0])
    assert (plate.drawing.count('class="vertex'), plate.drawing.count("<path")) == (vertices, edges)
    assert plate.facts["Drawn"] == f"{vertices} vertices, {edges} {'ordered ' * family.ordered}edges"
    assert ("within an edge" in plate.counting) == family.ordered
    assert 'class="tex"' not in "".join(map(rich, plate.facts.values()))


@pytest.mark.parametrize(
    "family",
    [est.tensor_recovery(3, 3), est.tensor_recovery(4, 2), est.tensor_recovery(3, 2, 3), est.tensor_detection(3, 3)],
)
def test_a_drawn_template_belongs_to_its_family(family):
    layers = family.layers
    blocks = [
        (edge[: layers.blocks[s]], edge[layers.blocks[s] :])
        for (s, _), layer in zip(layers.joins, layered_edges(layers), strict=True)
        for edge in layer
    ]
    assert Template.of(blocks, family.vertices, family.roots) in dict(family.factored)


def held_by_each_patch(sketch):
    """For each patch, the vertices that its outline covers or comes near, by their places in the drawing."""
    tree = ElementTree.fromstring(sketch)
    roots = [(float(e.get("x")) + 8, float(e.get("y")) + 8) for e in tree.iter("rect")]
    centers = np.array(roots + [(float(e.get("cx")), float(e.get("cy"))) for e in tree.iter("circle")])
    t = np.linspace(0, 1, 200)[:, None]
    bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    for path in tree.iter("path"):
        points = np.array(re.findall(r"-?[\d.]+", path.get("d")), dtype=float).reshape(-1, 2)
        outline = np.vstack([bernstein @ points[k : k + 4] for k in range(0, len(points) - 1, 3)])
        near = np.linalg.norm(centers[:, None] - outline, axis=2).min(axis=1) < 7  # a vertex has the radius 4.5
        yield set(np.flatnonzero(near | Outline(outline).contains_points(centers)))


@pytest.mark.parametrize(
    "family",
    [est.tensor_recovery(*sizes) for sizes in [(3, 3, 1), (3, 2, 3), (3, 3, 3), (4, 2, 1), (5, 2, 1)]]
    + [est.tensor_detection(*sizes) for sizes in [(3, 2, 1), (3, 3, 1), (4, 3, 1), (3, 2, 2)]],
    ids=str,
)
def test_a_layered_edge_holds_just_its_own_vertices(family):
    edges = [set(edge) for layer in layered_edges(family.layers) for edge in layer]
    assert list(held_by_each_patch(drawing.layered(family.layers))) == edges


def test_so_does_an_edge_of_any_other_hypergraph():
    rng = np.random.default_rng(0)
    for vertices in range(5, 15):
        edges = list({tuple(sorted(rng.choice(vertices, 3).tolist())) for _ in range(5)})
        assert list(held_by_each_patch(drawing.template(edges, 1, vertices=vertices))) == [set(edge) for edge in edges]


def test_the_atlas_draws_the_order_that_it_counts():
    atlas = described(pairs={"Pairs": (path := est.Family(["ab", "bc"], ordered=True))}, templates={"One": path})
    plates = [*map(shape_plate, atlas["pairs"][0]["shapes"]), template_plate(atlas["templates"][0])]
    assert all("arrow" in plate.drawing and "order" in plate.counting for plate in plates)
