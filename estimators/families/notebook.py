"""What a notebook shows for a family, a template or a pair of copies: drawings on a card, as one SVG image.

The card has a background of its own, so that it is legible on any page. Nothing here lists a family's templates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

from markupsafe import Markup

from ..core.svg import line, tag
from . import drawing
from .family import Family
from .template import Template
from .terms import Weight, orders
from .walks import Walks

_MOST_TEMPLATES, _MOST_FACTORS = 12, 4  # that are drawn
_MOST_VERTICES, _MOST_EDGES = 30, 60  # of a template that is drawn
_MOST_BITS = 64  # of a weight that is written exactly
_ACROSS = 4  # plates in a row

_MARGIN, _LINE, _LETTER = 12, 20, 7.3  # pixels; the last is the width of a character
_SAMPLE = 24  # the room for a sign in the legend

# Each is legible on the light card and on the dark one.
_SERIES = ("#2f7fd0", "#e0701a", "#1f9e6e", "#cc5fa0", "#8a9a2b", "#a9754f", "#de4b4b", "#2fb5c4", "#9678d8", "#d4ae1f")
_STYLE = """
& { --card: #fff; --ink: #1c1f24; }
@media (prefers-color-scheme: dark) { & { --card: #1c1f24; --ink: #e8eaed; } }
& .card { fill: var(--card, #fff); stroke: #8888; }
& text { font: 12px monospace; fill: var(--ink, #000); white-space: pre; }
& .caption { text-anchor: middle; }
& .sketch text { font: italic 12px serif; text-anchor: middle; }
& .note { stroke: var(--card, #fff); stroke-width: 4; paint-order: stroke; }
& .edge { fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linejoin: round; }
& .edge.dashed:not(.arrow) { stroke-dasharray: 5 3; }
& .shared { color: var(--ink, #000); }
& .edge.shared { stroke-width: 4; }
& .vertex { fill: var(--card, #fff); stroke: var(--ink, #000); stroke-width: 1.3; }
& .vertex.filled { fill: var(--ink, #000); }
& polygon.sorted:not(.filled) { fill: currentColor; }
& rect.sorted { stroke: currentColor; stroke-width: 2.5; }
& .patch { fill: currentColor; fill-opacity: .45; stroke: currentColor; stroke-width: 1.5; stroke-linejoin: round; }
& .patch.shared { stroke-width: 3; }
& .patch.dashed { fill: none; stroke-dasharray: 5 3; }
""" + "".join(f"& .s{k} {{ color: {color}; }}\n" for k, color in enumerate(_SERIES))


@dataclass
class _Card:
    """Lines of text and rows of plates, from the top down."""

    sorts: list[str] = field(default_factory=list)  # those met so far
    channels: set[int] = field(default_factory=set)
    parts: list[Markup] = field(default_factory=list)
    width: float = 0
    height: float = _MARGIN

    def write(self, text: str, sign: Markup | None = None) -> None:
        indent = _SAMPLE + _LETTER if sign else 0
        text = _fitted(text, _ACROSS * drawing.PLATE_SIZE[0] - indent)
        if sign:
            self._put(sign, 0)
        self._put(tag("text", text, y=0.7 * _LINE), indent)
        self.width = max(self.width, indent + _LETTER * len(text))
        self.height += _LINE

    def show(self, plates: Sequence[tuple[Markup, str]], size: tuple[int, int] = drawing.PLATE_SIZE) -> None:
        """Drawings, each above its caption."""
        width, height = size
        for start in range(0, len(plates), _ACROSS):
            for k, (sketch, caption) in enumerate(plates[start : start + _ACROSS]):
                words = tag("text", _fitted(caption, width), cls="caption", x=width / 2, y=height + _LINE / 2)
                self._put(sketch + words, k * width)
                self.width = max(self.width, (k + 1) * width)
            self.height += height + _LINE

    def numbered(self, sorts: Sequence[str | None]) -> list[int | None]:
        """A number for each sort, which is the same all over the card."""
        self.sorts += sorted({sort for sort in sorts if sort is not None} - set(self.sorts))
        return [None if sort is None else self.sorts.index(sort) for sort in sorts]

    def explain(self, style: str, meaning: str) -> None:
        self.write(meaning, tag("path", cls=f"edge {style}", d=line([(0, _LINE / 2), (_SAMPLE, _LINE / 2)])))

    def finished(self, label: str) -> str:
        for k, sort in enumerate(self.sorts):
            self.write(f"sort {sort}", drawing.sort_sign(k, (_SAMPLE / 2, _LINE / 2)))
        if any(self.channels):
            for channel in sorted(self.channels):
                self.explain(drawing.channel_style(channel), f"channel {channel}")
        width, height = round(self.width + 2 * _MARGIN), round(self.height + _MARGIN)
        return str(
            tag(
                "svg",
                tag("style", _STYLE.replace("&", ".spikecheck")),  # scoped, since a page may hold the image inline
                tag("rect", cls="card", x=0.5, y=0.5, width=width - 1, height=height - 1, rx=6),
                *self.parts,
                xmlns="http://www.w3.org/2000/svg",
                cls="spikecheck",
                viewBox=f"0 0 {width} {height}",
                width=width,
                height=height,
                role="img",
                aria_label=_fitted(label, _ACROSS * drawing.PLATE_SIZE[0]),
            )
        )

    def _put(self, part: Markup, left: float) -> None:
        self.parts.append(tag("g", part, transform=f"translate({_MARGIN + left:g} {self.height:g})"))


def template_svg(template: Template) -> str:
    card = _Card()
    card.show([(_sketch(card, template), f"|Aut| = {_number(Fraction(template.automorphisms))}")])
    return card.finished("A template")


def family_svg(family: Family) -> str:
    card = _Card()
    card.write(family.name)
    if len(family.factors) == 1:
        _show_family(card, family)
        return card.finished(family.name)
    for k, factor in enumerate(family.factors[:_MOST_FACTORS], start=1):
        card.write(f"factor {k} of {len(family.factors)}")
        _show_family(card, factor)
    if (hidden := len(family.factors) - _MOST_FACTORS) > 0:
        card.write(f"and {hidden} more")
    return card.finished(family.name)


def shape_svg(shape: Any) -> str:
    """A `Shape` of the symbolic layer, which this layer knows only by its attributes."""
    card = _Card()
    sketch = _too_large(shape.vertices, len(shape.alpha) + len(shape.beta)) or drawing.pair(
        shape.alpha,
        shape.beta,
        shape.roots,
        vertices=shape.vertices,
        ordered=shape.ordered,
        sorts=card.numbered(shape.sorts),
        channels=shape.channels,
    )
    card.show([(sketch, "shared vertices are filled")])
    for style, meaning in {"s0": "alpha", "dashed s1": "beta", "shared": "both"}.items():
        card.explain(style, meaning)
    if any(map(any, shape.channels)):
        card.write("a number is an edge's channel")
    return card.finished("A pair of copies")


def _show_family(card: _Card, family: Family) -> None:
    if family.layers:
        sketch = _too_large(family.vertices, family.degree) or drawing.layered(family.layers)
        card.show([(sketch, "one of its templates")], drawing.LAYERED_SIZE)
    elif "factored" in vars(family):  # which is where a lazy family keeps its terms, once it has listed them
        shown = family.factored[:_MOST_TEMPLATES]
        card.show([(_sketch(card, template), _caption(template, c, family.ordered)) for template, c in shown])
        if (hidden := len(family.factored) - len(shown)) > 0:
            card.write(f"and {hidden:,} more, of {len(family.factored):,} templates")
    else:
        if isinstance(family, Walks):
            stops = [*range(family.length), 0] if family.closed else [0, *range(2, family.length + 1), 1]
            steps = list(zip(stops, stops[1:], strict=False))
            sketch = _too_large(family.vertices, family.degree) or drawing.template(steps, family.roots)
            card.show([(sketch, "with no vertex revisited")])
        card.write("Its templates are listed on demand: see .templates")


def _sketch(card: _Card, template: Template) -> Markup:
    card.channels.update(channel for channel, _ in template.entries)
    return _too_large(template.vertices, len(template.blocks)) or drawing.template(
        template.edges,
        template.roots,
        vertices=template.vertices,
        ordered=any(len(edge) > 1 for edge in template.blocks),
        sorts=card.numbered(template.sorts),
        channels=template.channels,
    )


def _too_large(vertices: int, edges: int) -> Markup | None:
    """Words in the place of a drawing that nobody could read."""
    if vertices <= _MOST_VERTICES and edges <= _MOST_EDGES:
        return None
    width, height = drawing.PLATE_SIZE
    return tag("text", f"{vertices} vertices, {edges} edges", cls="caption", x=width / 2, y=height / 2)


def _caption(template: Template, coefficient: Weight, ordered: bool) -> str:
    if ordered and orders(template) > 1:
        return "and reorderings of its slots"
    return f"weight {_number(coefficient * template.automorphisms)}"


def _number(weight: Weight) -> str:
    if isinstance(weight, Fraction) and (weight.numerator * weight.denominator).bit_length() > _MOST_BITS:
        return f"≈ {Decimal(weight.numerator) / Decimal(weight.denominator):.6g}"
    return str(weight)


def _fitted(text: str, room: float) -> str:
    """Text cut to its room, without the control characters that XML forbids."""
    most = int(room / _LETTER)
    cut = text if len(text) <= most else text[: most - 1] + "…"
    return "".join(character if character.isprintable() else " " for character in cut)
