"""What `shapes`, `moments` and `advantage` print."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import sympy
from sympy import Expr

import verify
from estimators import Family, Model, TooLarge
from estimators.families.walks import Walks
from verify.symbolic.asymptotics import SymbolicExponent, growing_symbols
from verify.symbolic.exponents.names import spelled

from . import notation
from .diagrams import SYMBOLIC_EXPONENT, Diagram, range_note
from .printout import Printout, Table
from .setting import Options

MOST_SHAPES = 20_000  # rows; each takes a fraction of a millisecond to print


def moments(
    family: Family, options: Options, *, flags: dict[str, Any], cumulant: int | None, leading: bool, diagram: Diagram
) -> Printout:
    """`flags` holds `colored` and `projected`."""
    setting, null = options.keywords(family)
    growing = growing_symbols(family, **setting) if leading else []
    if not leading:
        diagram.refuse("--leading")
    values = _size(family, setting) | {
        "mean": verify.mean(family, **setting, **flags),
        "second_moment": verify.second_moment(family, **setting, **flags),
        "variance": verify.variance(family, **setting, **flags),
    }
    if cumulant is not None:
        if any(flags.values()):
            raise ValueError("--cumulant goes with neither --colored nor --projected")
        without_target = {key: value for key, value in setting.items() if key != "target"}
        values[f"cumulant_{cumulant}"] = verify.cumulant(family, cumulant, **without_target)
    if not options.is_short:
        values["null_mean"] = verify.mean(family, **null, **flags)
    values["null_variance"] = verify.variance(family, **null, **flags)
    if values["second_moment"] != 0 and (options.is_short or "target" in setting):
        values["correlation"] = verify.correlation(family, **setting, **flags)

    notes = [*_notes(family, setting | flags), *_what_is_estimated(family, options, setting | flags)]
    if not options.is_short:
        notes.append(f"The null is {null['model']}.")
    if leading and diagram.applies(values.values()):
        ranges = diagram.ranges(values.values())
        exponents = {name: verify.exponent(value, diagram.n, where=ranges) for name, value in values.items()}
        table = Table.of_values("exponents", {f"{name}_exponent": power for name, power in exponents.items()})
        return Printout("family", family, [*notes, range_note(diagram.n, ranges)], [table])
    if leading:
        values = {name: verify.leading_term(value, growing) for name, value in values.items()}
        sizes = " and ".join(map(str, growing))
        notes.append(f"Leading terms as {sizes} {'grows' if len(growing) == 1 else 'grow in proportion'}.")
    is_plain = options.is_short and not family.unusual
    return Printout("family", family, notes, [Table.of_values("moments", values)], null_is_lam_zero=is_plain)


def _size(family: Family, setting: dict[str, Any]) -> dict[str, Expr]:
    """The number of copies, unless some of them lie where the model has no entries."""
    model = setting["model"]
    if isinstance(model, Model) and len(model.sorts) > 1:
        if family.root_sorts is None:
            return {}
        n = setting["n"]
        return {"size": verify.size(family, dict(zip(model.sorts, n, strict=False)) if isinstance(n, list) else n)}
    return {"size": verify.size(family, setting["n"])}


def _what_is_estimated(family: Family, options: Options, setting: dict[str, Any]) -> list[str]:
    if not options.is_short and "target" not in setting:
        return []
    is_plain_mean = options.x is not None or setting["projected"] or not family.roots
    times = "" if is_plain_mean else f" times {options.target or 'x at each root'}"
    return [
        f"mean = E[P{times}], and the variance is what the mean leaves of E[P^2].",
        "The correlation is not squared.",
    ]


def shapes(family: Family, options: Options, dominant: str | None, diagram: Diagram) -> Printout:
    setting, _ = options.keywords(family)
    found: Iterable[verify.Shape]
    if dominant:
        centered = dominant == "variance"
        try:
            found = verify.dominant_shapes(family, centered=centered, **setting)
        except SymbolicExponent:
            tables, notes = diagram.tables(dict(verify.shape_shares(family, centered=centered, **setting)))
            what = f"The shapes that dominate the {dominant.replace('-', ' ')}."
            return Printout("family", family, [*_notes(family, setting), what, *notes], tables)
        diagram.refuse(SYMBOLIC_EXPONENT)
    else:
        diagram.refuse("--dominant")
        found = verify.shapes(family)
    listed = list(islice(found, MOST_SHAPES + 1))
    if len(listed) > MOST_SHAPES:
        raise TooLarge(
            f"{family} has over {MOST_SHAPES:,} shapes: use --counts, --dominant, or verify.shapes in Python"
        )
    verify.mean(family, **setting)  # checks the keywords even if no shape fits in [n]
    of_pair = {key: value for key, value in setting.items() if key != "target"}
    model = None if options.is_short else setting["model"]
    rows = [
        {"shared_edges": s.shared_edges, "shared_vertices": s.shared_vertices, "alpha": s.alpha, "beta": s.beta}
        | _marks(s, family)
        | {"weight": sympy.S(s.weight), "count": count, "moment": s.moment(**of_pair)}
        for s in listed
        if (count := s.count(setting["n"], model=model)) != 0
    ]
    notes = [
        *_notes(family, setting),
        "E[P^2] is the sum over all shapes of weight * count * moment. Roots are numbered first, and are not counted "
        "among the shared vertices.",
    ]
    plain = ("shared_edges", "shared_vertices", "alpha", "beta", "weight", "count", "moment")
    table = Table("shapes", tuple(rows[0]) if rows else plain, [tuple(row.values()) for row in rows])
    return Printout("family", family, notes, [table])


def _marks(shape: verify.Shape, family: Family) -> dict[str, Any]:
    """The sorts of a shape's vertices and the channels of its edges, if its family has them."""
    marks: dict[str, Any] = {}
    if family.root_sorts is not None:
        marks["sorts"] = list(shape.sorts)
    if family.unusual and any(template.channels for template, _ in family.factored):
        marks["channels"] = ["".join(map(str, channels)) for channels in shape.channels]
    return marks


def counts(family: Family) -> Printout:
    rows = [(k, r, classes) for (k, r), classes in verify.shape_counts(family).items()]
    notes = ["Classes of ordered pairs of copies, in any large enough n. Shared vertices do not include the roots."]
    return Printout("family", family, notes, [Table("counts", ("shared_edges", "shared_vertices", "shapes"), rows)])


def advantage(options: Options, degree: int, basis: str, *, terms: bool, diagram: Diagram) -> Printout:
    """The best test or, if the options hold a target, the best estimator."""
    model, null = options.models()
    over = f"over the polynomials f of degree at most {degree}, in the basis '{basis}'"
    best: Any
    if options.target is None:
        if options.at is not None:
            raise ValueError("--at gives the sorts of the roots, so it goes with --estimate")
        best = verify.advantage(model, null, degree, n=options.sizes, basis=basis)
        name, values, total = "advantage", {"squared_advantage": best.squared}, best.squared
        notes = [f"The null is {null}.", f"The squared advantage is the most of E[f]^2 / E_null[f^2] {over}."]
    else:
        if options.null is not None:
            raise ValueError("give --null, for the best test, or --estimate, for the best estimator; not both")
        target = notation.target(options.target)
        best = verify.best_estimator(model, degree, n=options.sizes, target=target, at=options.places, basis=basis)
        name, values, total = "estimator", {"mmse": best.mmse, "explained": best.explained}, best.explained
        notes = [
            f"The target is {options.target}, in the latents of the roots, which are numbered first.",
            f"mmse is the least of E[(f - target)^2] {over}, and explained is E[target^2] less that.",
            "Shares and exponents are those of explained.",
        ]
    tables = [Table.of_values(name, values)]
    if terms:
        tables.append(_shares(best.terms))
        notes.append("The templates' shares add up to it.")
    if model.channels > 1:
        notes.append("The two graphs are aligned, and f may use that. A prime marks an edge of the second.")
    if diagram.applies([total]):
        more, more_notes = diagram.tables(dict(best.terms))
        tables, notes = tables + more, notes + more_notes
    return Printout("model", model, notes, tables)


def _shares(terms: Mapping[Any, Expr]) -> Table:
    rows = [(len(template.edges), template.vertices, spelled(template), share) for template, share in terms.items()]
    return Table("terms", ("degree", "vertices", "template", "share"), sorted(rows, key=lambda row: row[:3]))


def _notes(family: Family, setting: dict[str, Any]) -> list[str]:
    fixed = " with the roots fixed" if family.roots else ""
    if isinstance(family, Walks):
        notes = [f"P sums the product of Y over the steps of each walk{fixed}. It is not rescaled."]
    else:
        notes = [f"P sums the product of Y over the edges of each copy{fixed}, once a copy. It is not rescaled."]
    if setting.get("colored"):
        notes.append(f"Only the copies count that are colorful in a uniform coloring with {family.vertices} colors.")
    if setting.get("projected") and family.roots:
        notes.append("P here stands for its sum over all places of the roots, times x at each root.")
    if isinstance(setting["model"], Model):
        return [*notes, f"Y follows {setting['model']}."]
    spike = "x is fixed" if setting["x"] is not None else f"x is i.i.d. with prior {setting['prior'] or 'rademacher'}"
    additive = "Gaussian noise of variance 1" if family.unusual else "variance 1"
    noise = additive if setting["model"] == "additive" else "values +1 and -1"
    entries = "Ordered entries" if family.ordered else "Y is symmetric, and its distinct entries"
    return [*notes, f"{entries} are independent given x, with mean ({setting['lam']}) prod x and {noise}; {spike}."]
