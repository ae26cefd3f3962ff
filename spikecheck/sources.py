"""The sources of a run as results.json holds them, with the counts and moments of each atlas computed."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import sympy

import proofs_checks
import verify
from estimators.core.limits import TooLarge
from estimators.families import Family
from verify.harness import Atlas, Claim, Source
from verify.harness.claims import sources_of
from verify.harness.plain import plain

Plain = dict[str, Any]

MOST_SHAPES = 300  # of one family. A plate takes about 2 kB of the page, which should stay under 5 MB.

_N, _LAM = sympy.symbols("n lam")


def described(claims: Iterable[Claim]) -> list[Plain]:
    """The field `sources` for a run of these claims."""
    return [_source(source) for source in sources_of(claims)]


def recorded(results: Mapping[str, Any]) -> list[Plain]:
    """The sources of a stored run. The field is optional: without it, built-in ones are found by their citations."""
    if "sources" in results:
        return results["sources"]
    cited = {claim["source"] for claim in results["claims"] if claim["source"]}
    if results.get("claims_file") or not cited:
        return []
    built_in = described(claim for claim in proofs_checks.claims() if claim.source.citation in cited)
    return [{**source, "not_covered": []} for source in built_in]  # the run has its own list, made for its own claims


def own_findings(results: Mapping[str, Any]) -> set[str]:
    """The ids of the claims that stand apart from the verdicts on a text. In a run without a text, none do."""
    own = {source["citation"] for source in results.get("sources", ()) if source.get("own")}
    apart = {claim["id"] for claim in results["claims"] if claim["source"] in own}
    return apart if len(apart) < len(results["claims"]) else set()


def _source(source: Source) -> Plain:
    return {
        "citation": source.citation,
        "parts": list(source.parts),
        "not_covered": list(source.not_covered),
        "caveat": source.caveat,
        "paraphrased": source.paraphrased,
        "own": source.own,
        "atlas": _atlas(source.atlas) if source.atlas else None,
    }


def _atlas(atlas: Atlas) -> Plain:
    return {
        "pairs": [{"title": title, "shapes": _shapes(family)} for title, family in atlas.pairs.items()],
        "templates": [{"title": title, **_template(family)} for title, family in atlas.templates.items()],
        "legend": atlas.legend,
    }


def _shapes(family: Family) -> list[Plain]:
    shapes = list(islice(verify.shapes(family), MOST_SHAPES + 1))
    if len(shapes) > MOST_SHAPES:
        raise TooLarge(
            f"the pairs of {family} have more than {MOST_SHAPES} shapes, too many for an atlas: "
            "draw a smaller family, and list these with `spikecheck shapes`"
        )
    shapes.sort(key=lambda shape: (shape.shared_edges, shape.shared_vertices, shape.beta))
    return [
        {
            "alpha": plain(shape.alpha),
            "beta": plain(shape.beta),
            "roots": shape.roots,
            "ordered": shape.ordered,
            "shared_edges": shape.shared_edges,
            "shared_vertices": shape.shared_vertices,
            "count": verify.latex(shape.count(_N)),
            "moment": verify.latex(shape.moment(lam=_LAM)),
        }
        for shape in shapes
    ]


def _template(family: Family) -> Plain:
    """A family of layers is drawn by its levels, and any other by the edges of its largest template."""
    if family.layers:
        drawn = {"blocks": list(family.layers.blocks), "width": family.layers.width}
        vertices, degree = family.vertices, family.degree
    else:
        largest = max((template for template, _ in family.factored), key=lambda template: template.vertices)
        drawn = {"edges": plain(largest.edges)}
        vertices, degree = largest.vertices, len(largest.edges)
    return {
        **drawn,
        "roots": family.roots,
        "ordered": family.ordered,
        "vertices": vertices,
        "degree": degree,
        "copies": verify.latex(verify.size(family, _N)),
        "mean": verify.latex(verify.mean(family, n=_N, lam=_LAM)),
    }
