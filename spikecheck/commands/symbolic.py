"""shapes, moments and advantage, for a built-in family or the user's own, in any built-in model."""

from pathlib import Path
from typing import Annotated, Literal

import typer

MODELS = """\b
Models. A parameter is a number or a formula, by position or by name. One that is left
out is a symbol, or has the value shown.
  planted-clique(rho, p=1/2)          planted-subgraph(rho, p, q)
  erdos-renyi(p)                      block-model([[a/n, b/n], [b/n, a/n]], weights)
  circle(p)                           correlated-graphs(p, r)
  spiked(lam, prior, noise, order)    spiked-signs(lam, prior, order)
  wishart(beta, prior)                rectangular(lam, row_prior, column_prior, noise)
  variance-profile(lam, [[1, 2], [2, 3]], prior, noise)

\b
Laws, for a prior (rademacher by default) or a noise (gaussian by default):
  gaussian, rademacher, sparse(rho), bernoulli(rho), student-t(5), pareto(4.5),
  {-1: 2/3, 2: 1/3}, moments(3=0, 4=m4)
"""

Name = Annotated[
    str | None,
    typer.Argument(
        metavar="[FAMILY]",
        help="walk, cycle, nonbacktracking-walk, closed-walk, tensor-detection or tensor-recovery; or as in 'walk(3)'.",
    ),
]
Length = Annotated[int | None, typer.Option(help="Of a built-in family.")]
Order = Annotated[int | None, typer.Option(help="Of a tensor family; 3 by default.")]
Width = Annotated[int | None, typer.Option(help="Of a tensor family; 1 by default.")]
Edges = Annotated[
    str | None, typer.Option(help="Your own template, as in 'a-b,b-c,c-a' or 'i-u-v,u-v-w'. Edges may repeat.")
]
Roots = Annotated[str | None, typer.Option(help="Some of its vertices, as in 'a,b'.")]
Ordered = Annotated[bool, typer.Option("--ordered", help="The order within its edges matters.")]
Sorts = Annotated[str | None, typer.Option(help="The sort of each of its vertices, as in 'a=row,b=column'.")]
Channels = Annotated[str | None, typer.Option(help="With '0,1', the product of its counts in two correlated graphs.")]
N = Annotated[
    str | None,
    typer.Option("--n", "-n", help="The dimension, as in 1e12, or 'row=n,column=2*n'; a symbol by default."),
]
Lam = Annotated[str | None, typer.Option(help="A number or a formula, as in 'c*n^(-3/4)'; a symbol by default.")]
Snr = Annotated[str | None, typer.Option(help="Sets lam to this over sqrt(n).")]
Prior = Annotated[str | None, typer.Option(help="A law, as in 'sparse(0.1)', or its moments, as in '3=0,4=Gamma'.")]
X = Annotated[str | None, typer.Option("--x", help="A fixed spike, as '1,-1,2' or as 'value:multiplicity,...'.")]
At = Annotated[str | None, typer.Option(help="The roots' indices in a fixed spike, as in '0,1', or their sorts.")]
Model = Annotated[str, typer.Option(help="additive (signal + noise), binary (+-1), or one of the models below.")]
Noise = Annotated[str | None, typer.Option(help="Its law, as in 'student-t(5)', or its moments, as in '3=0,4=m4'.")]
Center = Annotated[str | None, typer.Option(help="Subtract this from every entry.")]
Scale = Annotated[str | None, typer.Option(help="Then divide every entry by this.")]
Null = Annotated[str | None, typer.Option(help="The null model; by default the same with nothing planted.")]
Target = Annotated[str | None, typer.Option(help="What P estimates, in the roots' latents: x, 'x*y' or 'x == y'.")]
Where = Annotated[str | None, typer.Option(help="The ranges of symbols in exponents of n, as in '0<a<1, b<2*a'.")]
Plot = Annotated[Path | None, typer.Option(metavar="X.png", help="Draw the regions of those symbols.")]
Overlaps = Annotated[bool, typer.Option("--overlaps", help="LaTeX, as sums of a coefficient times (n)_v.")]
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
    sorts: Sorts = None,
    channels: Channels = None,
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
    noise: Noise = None,
    center: Center = None,
    scale: Scale = None,
    target: Target = None,
    where: Where = None,
    plot: Plot = None,
    style: Format = "table",
    as_json: AsJson = False,
    as_latex: AsLatex = False,
    overlaps: Overlaps = False,
) -> None:
    """List the ways in which two copies of a family overlap, with their counts and moments."""
    given = locals().copy()
    from . import notation, printout, tables
    from .diagrams import Diagram
    from .setting import Options

    family, options = notation.family_of(given), Options.among(given)
    chosen = printout.Style.among(given, options.size_symbols)
    diagram = Diagram(options.sizes, where, plot, in_full=chosen.format == "json")
    if counts and dominant:
        raise ValueError("give --counts or --dominant, not both")
    if counts:
        options.keywords(family)  # a mistake in them is named, though the counts do not depend on them
        diagram.refuse("--dominant")
    printout.show(tables.counts(family) if counts else tables.shapes(family, options, dominant, diagram), chosen)


def moments(
    name: Name = None,
    length: Length = None,
    order: Order = None,
    width: Width = None,
    edges: Edges = None,
    roots: Roots = None,
    ordered: Ordered = False,
    sorts: Sorts = None,
    channels: Channels = None,
    n: N = None,
    lam: Lam = None,
    snr: Snr = None,
    prior: Prior = None,
    x: X = None,
    at: At = None,
    model: Model = "additive",
    noise: Noise = None,
    center: Center = None,
    scale: Scale = None,
    target: Target = None,
    null: Null = None,
    cumulant: Annotated[int | None, typer.Option(min=1, metavar="K", help="Also the K-th cumulant.")] = None,
    colored: Annotated[bool, typer.Option("--colored", help="Count only the colorful copies.")] = False,
    projected: Annotated[bool, typer.Option("--projected", help="Of the scalar <P, x> or <P, xx'>.")] = False,
    leading: Annotated[
        bool, typer.Option("--leading", help="Only the leading terms as n grows; with n^-a, only their exponents.")
    ] = False,
    where: Where = None,
    style: Format = "table",
    as_json: AsJson = False,
    as_latex: AsLatex = False,
    overlaps: Overlaps = False,
) -> None:
    """Print a family's size and its exact moments, planted and null."""
    given = locals().copy()
    from . import notation, printout, tables
    from .diagrams import Diagram
    from .setting import Options

    family, options = notation.family_of(given), Options.among(given)
    chosen = printout.Style.among(given, options.size_symbols)
    flags = {"colored": colored, "projected": projected}
    diagram = Diagram(options.sizes, where)
    found = tables.moments(family, options, flags=flags, cumulant=cumulant, leading=leading, diagram=diagram)
    printout.show(found, chosen)


def advantage(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="One of those below, as in 'planted-clique(n^-a)'.")],
    degree: Annotated[int, typer.Option("--degree", "-d", min=0, help="The largest degree of a polynomial.")],
    null: Null = None,
    basis: Annotated[Literal["all", "multilinear", "trees"], typer.Option(help="Which templates it may use.")] = "all",
    target: Annotated[
        str | None,
        typer.Option("--estimate", help="Find instead the best estimator of x, 'x*y' or 'x == y': the roots' latents."),
    ] = None,
    at: Annotated[str | None, typer.Option(help="The sorts of those roots, as in 'row'.")] = None,
    n: N = None,
    lam: Lam = None,
    snr: Snr = None,
    prior: Prior = None,
    noise: Noise = None,
    terms: Annotated[bool, typer.Option(help="List each template's share.")] = True,
    where: Where = None,
    plot: Plot = None,
    style: Format = "table",
    as_json: AsJson = False,
    as_latex: AsLatex = False,
    overlaps: Overlaps = False,
) -> None:
    """Find the best polynomial of a given degree, for telling a model from its null or for estimating a latent."""
    given = locals().copy()
    from . import printout, tables
    from .diagrams import Diagram
    from .setting import Options

    options = Options.among(given)
    chosen = printout.Style.among(given, options.size_symbols)
    diagram = Diagram(options.sizes, where, plot, in_full=chosen.format == "json")
    printout.show(tables.advantage(options, degree, basis, terms=terms, diagram=diagram), chosen)
