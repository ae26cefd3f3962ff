"""The plates of an atlas: a drawing of each shape and template that results.json describes."""

from dataclasses import dataclass

from markupsafe import Markup

from estimators.families import drawing as sketches
from estimators.families.layers import Layers

from .curves import Plain
from .wording import counted


@dataclass(frozen=True)
class Plate:
    title: str
    drawing: Markup
    facts: dict[str, str]  # with $mathematics$
    counting: str = ""  # what is counted as different


def shape_plate(shape: Plain) -> Plate:
    ordered = shape.get("ordered", False)  # optional in results.json
    edges = counted(shape["shared_edges"], "edge")
    vertices = counted(shape["shared_vertices"], "inner vertex", "inner vertices")
    return Plate(
        title=f"Sharing {edges}, {vertices}",
        drawing=sketches.pair(shape["alpha"], shape["beta"], shape["roots"], ordered=ordered),
        facts={"Ordered pairs": f"${shape['count']}$", "Moment of each": f"${shape['moment']}$"},
        counting="Edges are ordered too, as the arrows show." if ordered else "",
    )


def template_plate(template: Plain) -> Plate:
    ordered = template.get("ordered", "blocks" in template)  # optional in results.json; layers are always ordered
    if "edges" in template:
        drawing = sketches.template(template["edges"], template["roots"], ordered=ordered)
    else:
        drawing = sketches.layered(Layers(tuple(template["blocks"]), template["width"], template["roots"]))
    vertices = counted(template["vertices"], "vertex", "vertices")
    edges = counted(template["degree"], "ordered edge" if ordered else "edge")
    facts = {"Drawn": f"{vertices}, {edges}", "Copies": f"${template['copies']}$", "Mean": f"${template['mean']}$"}
    return Plate(template["title"], drawing, facts, _counting(template, ordered))


def _counting(template: Plain, ordered: bool) -> str:
    fixed = {0: "", 1: ", with the root fixed"}.get(template["roots"], ", with the roots fixed")
    scope = f"Copies are counted in the whole family, on $n$ vertices{fixed}."
    if "blocks" in template:
        return f"{scope} Swapping two vertices of one level within an edge gives another copy."
    return f"{scope} Copies that differ only in the order within an edge count separately." if ordered else scope
