"""The plates of an atlas: a drawing of each shape and template that results.json describes."""

from dataclasses import dataclass

from markupsafe import Markup

from estimators.families import drawing as sketches
from estimators.families.layers import Layers

from .curves import Plain


@dataclass(frozen=True)
class Plate:
    title: str
    drawing: Markup
    facts: dict[str, str]  # with $mathematics$


def shape_plate(shape: Plain) -> Plate:
    return Plate(
        title=f"$k = {shape['shared_edges']}$, $r = {shape['shared_vertices']}$",
        drawing=sketches.pair(shape["alpha"], shape["beta"], shape["roots"]),
        facts={"Pairs": f"${shape['count']}$", "Moment": f"${shape['moment']}$"},
    )


def template_plate(template: Plain) -> Plate:
    if "edges" in template:
        drawing = sketches.template(template["edges"], template["roots"])
    else:
        drawing = sketches.layered(Layers(tuple(template["blocks"]), template["width"], template["roots"]))
    facts = {
        "Copies": f"${template['copies']}$",
        "Mean": f"${template['mean']}$",
        "Size": f"{template['vertices']} vertices, {template['degree']} edges",
    }
    return Plate(template["title"], drawing, facts)
