"""What families, templates and shapes show in a notebook."""

from xml.etree import ElementTree

import pytest
import sympy

import estimators as est
import verify
from estimators import Family


def drawn(thing):
    return ElementTree.fromstring(thing._repr_svg_())


def with_class(image, name):
    sketches = [element for element in image.iter() if element.get("class") == "sketch"]
    return [element for sketch in sketches for element in sketch if name in element.get("class", "").split()]


def words(image):
    return [element.text for element in image.iter("{http://www.w3.org/2000/svg}text")]


def test_repeated_edges_are_distinct_arcs_and_every_vertex_is_drawn():
    image = drawn(Family(["ab", "ab", "ba", "bc", "cc"], roots="ade"))
    assert len({edge.get("d") for edge in with_class(image, "edge")}) == 5
    assert len(with_class(image, "vertex")) == 5
    assert {"i", "j", "k"} <= set(words(image))
    assert not with_class(image, "arrow")


def test_an_arrow_points_from_the_first_slot_to_the_second():
    for edge, head in (("ab", 1), ("ba", 0)):
        image = drawn(Family([edge], roots="ab", ordered=True).templates[0][0])
        heights = [float(root.get("y")) for root in with_class(image, "vertex")]
        (arrow,) = with_class(image, "arrow")
        _, barb, _, tip, _, _ = map(float, arrow.get("d").removeprefix("M").split())
        assert (tip > barb) == (heights[head] > heights[1 - head])


def test_hyperedges_sorts_channels_and_weights_are_told_apart():
    image = drawn(Family(["abc", "abc", "bcd"]))
    assert len({patch.get("class") for patch in with_class(image, "patch")}) == 2
    assert "×2" in words(image)
    edge = Family(["ab"], sorts={"a": "row", "b": "column"})
    image = drawn(sympy.Symbol("w") * edge + edge.on(1) / 3 + 2)
    assert {"weight w", "weight 1/3", "weight 2", "sort row", "sort column", "channel 1"} <= set(words(image))
    assert len({vertex.get("class") for vertex in with_class(image, "vertex")}) == 2
    assert len({edge.get("class") for edge in with_class(image, "edge")}) == 2


def test_many_templates_are_cut_off_with_their_count():
    family = 2 * est.closed_walk(8)
    count = len(family.templates)
    assert f"and {count - 12} more, of {count} templates" in words(drawn(family))


@pytest.mark.parametrize(
    "family",
    [est.cycle(6) ** 200, est.closed_walk(900), est.nonbacktracking_walk(20), est.tensor_detection(5, 9, 7)],
    ids=str,
)
def test_a_lazy_family_is_shown_without_listing_it(family):
    assert family.name in words(drawn(family))
    assert not {"factored", "templates"} & set(vars(family))


def test_a_users_text_stays_text():
    image = drawn(10**30 * Family([("<b>", "&")], sorts={"<b>": "<i>\0", "&": "&"}))
    assert {"sort <i> ", "sort &", "weight ≈ 1.00000e+30"} <= set(words(image))


@pytest.mark.parametrize(
    "family", [est.walk(3), est.cycle(4), Family(["ab", "ab", "bc"]), est.walk(2) + est.walk(2).on(1)], ids=str
)
def test_a_shape_shows_both_copies_and_what_they_share(family):
    for shape in verify.shapes(family):
        image = drawn(shape)
        counts = [len(with_class(image, name)) for name in ("shared", "s0", "s1", "filled")]
        own = [len(copy) - shape.shared_edges for copy in (shape.alpha, shape.beta)]
        assert counts == [shape.shared_edges, *own, shape.shared_vertices]
