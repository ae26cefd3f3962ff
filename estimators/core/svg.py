"""Inline SVG. Colors come from the page's style sheet, by class."""

from collections.abc import Iterable

from markupsafe import Markup, escape

Point = tuple[float, float]


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An element, with text and attributes escaped. `cls` is the class, and an underscore in a name is a hyphen."""
    written = ""
    for key, value in attributes.items():
        attribute = "class" if key == "cls" else key.replace("_", "-")
        written += f' {attribute}="{escape(_short(value))}"'
    inside = "".join(map(escape, children))
    return Markup(f"<{name}{written}>{inside}</{name}>" if inside else f"<{name}{written}/>")


def picture(*children: object, cls: str, size: Point, label: str, role: str = "img") -> Markup:
    width, height = size
    box = f"0 0 {at(size)}"
    return tag("svg", *children, cls=cls, viewBox=box, width=width, height=height, role=role, aria_label=label)


def at(*points: Point) -> str:
    """Coordinates for a path."""
    return " ".join(f"{_short(x)} {_short(y)}" for x, y in points)


def line(points: Iterable[Point]) -> str:
    return f"M{path}" if (path := at(*points)) else ""


def _short(value: object) -> str:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else str(value)
