"""shapes and moments, for a built-in family or the user's own."""

from typing import Annotated, Any, Literal

import typer

Name = Annotated[
    str | None,
    typer.Argument(metavar="[FAMILY]", help="walk, cycle, tensor-detection or tensor-recovery; or as in 'walk(3)'."),
]
Length = Annotated[int | None, typer.Option(help="Of a built-in family.")]
Order = Annotated[int | None, typer.Option(help="Of a tensor family; 3 by default.")]
Width = Annotated[int | None, typer.Option(help="Of a tensor family; 1 by default.")]
Edges = Annotated[str | None, typer.Option(help="Your own template, as in 'a-b,b-c,c-a' or 'i-u-v,u-v-w'.")]
Roots = Annotated[str | None, typer.Option(help="Up to two of its vertices, as in 'a,b'.")]
Ordered = Annotated[bool, typer.Option("--ordered", help="The order within its edges matters.")]
N = Annotated[str | None, typer.Option("--n", "-n", help="The dimension, as in 1e12; a symbol by default.")]
Lam = Annotated[str | None, typer.Option(help="A number or a formula, as in 'c*n^(-3/4)'; a symbol by default.")]
Snr = Annotated[str | None, typer.Option(help="Sets lam to this over sqrt(n).")]
Prior = Annotated[str | None, typer.Option(help="A law, as in 'sparse(0.1)', or its moments, as in '3=0,4=Gamma'.")]
X = Annotated[str | None, typer.Option("--x", help="A fixed spike, as '1,-1,2' or as 'value:multiplicity,...'.")]
At = Annotated[str | None, typer.Option(help="The indices of the roots in a fixed spike, as in '0,1'.")]
Model = Annotated[Literal["additive", "binary"], typer.Option(help="Y = signal + noise, or Y = +-1.")]
Format = Annotated[Literal["table", "latex", "json"], typer.Option("--format", help="How to print.")]
AsJson = Annotated[bool, typer.Option("--json", help="Short for --format json.")]
AsLatex = Annotated[bool, typer.Option("--latex", help="Short for --format latex.")]


def shapes(
    name: Name = None,
    length: Length = None,
    order: Order = None,
    width: Width = None,
    edges: Edges = None,
    roots: Roots = None,
    ordered: Ordered = False,
    counts: Annotated[bool, typer.Option("--counts", help="Only count them, by shared edges and vertices.")] = False,
    dominant: Annotated[
        Literal["second-moment", "variance"] | None, typer.Option(help="Only those that dominate this as n grows.")
    ] = None,
    n: N = None,
    lam: Lam = None,
    snr: Snr = None,
    prior: Prior = None,
    x: X = None,
    at: At = None,
    model: Model = "additive",
    style: Format = "table",
    as_json: AsJson = False,
    as_latex: AsLatex = False,
) -> None:
    """List the ways in which two copies of a family overlap, with their counts and moments."""
    from . import notation, tables

    family = notation.family(name, edges=edges, roots=roots, ordered=ordered, length=length, order=order, width=width)
    setting = _setting(n=n, lam=lam, snr=snr, prior=prior, x=x, at=at, model=model)
    chosen = _style(style, as_json=as_json, as_latex=as_latex)
    if counts and dominant:
        raise ValueError("give --counts or --dominant, not both")
    printout = tables.counts(family) if counts else tables.shapes(family, setting, dominant)
    tables.show(printout, chosen)


def moments(
    name: Name = None,
    length: Length = None,
    order: Order = None,
    width: Width = None,
    edges: Edges = None,
    roots: Roots = None,
    ordered: Ordered = False,
    n: N = None,
    lam: Lam = None,
    snr: Snr = None,
    prior: Prior = None,
    x: X = None,
    at: At = None,
    model: Model = "additive",
    colored: Annotated[bool, typer.Option("--colored", help="Count only the colorful copies.")] = False,
    projected: Annotated[bool, typer.Option("--projected", help="Of the scalar <P, x> or <P, xx'>.")] = False,
    leading: Annotated[bool, typer.Option("--leading", help="Only the leading terms as n grows.")] = False,
    style: Format = "table",
    as_json: AsJson = False,
    as_latex: AsLatex = False,
) -> None:
    """Print a family's size and its exact moments, planted and null."""
    from . import notation, tables

    family = notation.family(name, edges=edges, roots=roots, ordered=ordered, length=length, order=order, width=width)
    setting = _setting(n=n, lam=lam, snr=snr, prior=prior, x=x, at=at, model=model)
    setting |= {"colored": colored, "projected": projected}
    tables.show(tables.moments(family, setting, leading), _style(style, as_json=as_json, as_latex=as_latex))


def _style(style: str, *, as_json: bool, as_latex: bool) -> str:
    asked = {style, "json" if as_json else "table", "latex" if as_latex else "table"} - {"table"}
    if len(asked) > 1:
        raise ValueError("choose one format: JSON or LaTeX")
    return asked.pop() if asked else "table"


def _setting(
    *, n: str | None, lam: str | None, snr: str | None, prior: str | None, x: str | None, at: str | None, model: str
) -> dict[str, Any]:
    """The keywords of the moments. In every formula, `n` stands for the dimension."""
    from sympy import Symbol, sqrt

    from . import notation

    if lam is not None and snr is not None:
        raise ValueError("give --lam or --snr, not both")
    size = notation.formula("n" if n is None else n)

    def at_size(value: Any) -> Any:
        if isinstance(value, dict):
            return {at_size(key): at_size(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(at_size, value))
        if hasattr(value, "subs") and not size.has(Symbol("n")):
            return value.subs(Symbol("n"), size)
        return value

    spike = None if x is None else at_size(notation.spike(x))
    if spike is not None and n is None:
        size = sum(spike.values()) if isinstance(spike, dict) else notation.formula(str(len(spike)))
    strength = notation.formula(lam or "lam") if snr is None else notation.formula(snr)
    return {
        "n": size,
        "lam": at_size(strength) if snr is None else at_size(strength) / sqrt(size),
        "prior": None if prior is None else at_size(notation.prior(prior)),
        "x": at_size(spike),
        "at": None if at is None else tuple(map(notation.formula, at.split(","))),
        "model": model,
    }
