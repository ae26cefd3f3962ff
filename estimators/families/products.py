"""The templates of a product of families."""

from collections.abc import Sequence
from fractions import Fraction

from .gluing import Gluer, Packed
from .template import Template, as_blocks
from .terms import Terms, merged

_MICROSECONDS_A_TEMPLATE = 300  # for its canonical form; shared among the pairs that give it


def multiplied_out(factors: Sequence[Terms], order: int, ordered: bool, name: str) -> Terms:
    """The product, as `Family.factored` holds it, of some families given as `Family.templates`."""
    templates = [template for factor in factors for template, _ in factor]
    roots = templates[0].roots
    root_sorts = max(template.sorts[:roots] for template in templates)
    sorts = tuple(sorted({sort for template in templates for sort in template.sorts}))
    gluer = Gluer(order=order, ordered=ordered, roots=roots, sorts=sorts)
    sums = [{gluer.pack(t): weight * Fraction(1, t.automorphisms) for t, weight in factor} for factor in factors]
    total = gluer.product(sums, f"multiplying out {name}", _MICROSECONDS_A_TEMPLATE)
    return merged((as_template(packed, gluer, root_sorts), coefficient) for packed, coefficient in total.items())


def as_template(packed: Packed, gluer: Gluer, root_sorts: Sequence[str] = ()) -> Template:
    """A result of gluing, in canonical form."""
    entries, ranks = gluer.unpack(packed)
    return Template.of(
        [as_blocks(edge, gluer.ordered) for _, edge in entries],
        vertices=gluer.roots + len(ranks),
        roots=gluer.roots,
        sorts=[*root_sorts, *(gluer.sorts[rank] for rank in ranks)] if gluer.sorts else (),
        channels=[channel for channel, _ in entries],
    )
