"""count: the copies of patterns in a user's graph, beside what a null model expects."""

from pathlib import Path
from typing import Annotated

import typer

from .data import AsJson, Header, Key, Labels


def count(
    file: Annotated[Path, typer.Argument(help="An edge list or an adjacency matrix, in any format of recover.")],
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATTERN]...",
            help="triangle (the default), 'cycle(4)', 'clique(4)', 'path(3)', 'star(3)', or edges as 'a-b,b-c,c-d'.",
        ),
    ] = None,
    centered: Annotated[bool, typer.Option("--centered", help="Subtract the null's density from every entry.")] = False,
    null: Annotated[
        str | None, typer.Option(help="A model of graphs, with numbers; by default erdos-renyi at the file's density.")
    ] = None,
    nodes: Annotated[int | None, typer.Option(help="Their number, if the file leaves out isolated ones.")] = None,
    root: Annotated[
        str | None, typer.Option(help="Count for each node, as this vertex of the patterns' edges.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the counts of --root.")] = None,
    as_json: AsJson = False,
    labels: Labels = None,
    header: Header = None,
    key: Key = None,
) -> None:
    """Count patterns in a graph exactly, with their exact mean and variance under a null model."""
    from ..files.data import Request, read
    from ..files.output import prepare, write_csv
    from . import counting
    from .summary import print_notes

    if (root is None) != (out is None):
        raise ValueError("--root and --out go together: a count for each node needs a file")
    names = patterns or ["triangle"]
    families = [counting.pattern(name) for name in names]
    rooted = [counting.pattern(name, root) for name in names] if root is not None else []
    model = counting.null_model(null) if null else None
    prepare(*filter(None, [out]), keep=file)

    notes: list[str] = []
    request = Request(file, graph=True, labeled=labels, header=header, key=key, unweighted=True, note=notes.append)
    graph, node_names = read(request)
    setting = counting.Setting.of(graph, nodes, model, centered)
    moments = [setting.moments(family) for family in families]  # first, since these may be refused
    values = setting.evaluate(families + rooted)
    counts = [counting.Count(name, values[k], *moments[k]) for k, name in enumerate(names)]
    if out:
        columns = [counting.as_cells(vector) for vector in values[len(names) :]]
        write_csv(out, ["label", *names], zip(node_names or range(len(graph.labels)), *columns, strict=False))
    if as_json:
        counting.print_as_json(setting, counts, notes)
        return
    print_notes(notes)
    counting.print_as_table(setting, counts)
    if out:
        print(f"The counts of each node are in {out}")
