"""recover and detect, on a user's file."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .options import Seed, assignments

File = Annotated[
    Path,
    typer.Argument(help="CSV, TSV, .xlsx, an edge list, .npy, .npz, .mtx, .mat, .gml or .graphml; text may be .gz."),
]
Graph = Annotated[bool, typer.Option("--graph", help="The file is an edge list or an adjacency matrix.")]
Table = Annotated[bool, typer.Option("--table", help="Rows and columns are different things, even if as many.")]
Labels = Annotated[
    bool | None, typer.Option("--labels/--no-labels", help="Whether the file has labels, where that is ambiguous.")
]
Header = Annotated[bool | None, typer.Option("--header/--no-header", help="Whether the first row names the columns.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that labels a table's rows.")]
Drop = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave out a column, by name or number.")]
Key = Annotated[str | None, typer.Option(metavar="NAME", help="The array of a .npz or .mat file, or the sheet.")]
Weight = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column or attribute with the edges' weights.")]
Unweighted = Annotated[bool, typer.Option("--unweighted", help="Give every edge the weight 1.")]
Symmetrize = Annotated[bool, typer.Option("--symmetrize", help="Average an asymmetric matrix with its transpose.")]
Length = Annotated[int | None, typer.Option(help="Of the walks.")]
Width = Annotated[int | None, typer.Option(help="Of the tensor walks.")]
Level = Annotated[int | None, typer.Option(help="Of the Kikuchi matrix.")]
Options = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other option of the method.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def recover(
    file: File,
    graph: Graph = False,
    table: Table = False,
    components: Annotated[
        str | None, typer.Option(metavar="K|auto", help="Directions to find; auto for as many as are credible.")
    ] = None,
    variance: Annotated[
        str | None, typer.Option(metavar="NUMBER|FILE", help="Of the noise; a file has one for each entry.")
    ] = None,
    method: Annotated[str, typer.Option(help="auto, pca, truncation, saw, nonbacktracking, kikuchi, ...")] = "auto",
    out: Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the estimate as label,value,...")] = None,
    out_columns: Annotated[Path | None, typer.Option(metavar="V.csv", help="Write that of a table's columns.")] = None,
    as_json: AsJson = False,
    plot: Annotated[Path | None, typer.Option(metavar="X.png", help="Draw the spectrum and the ordered data.")] = None,
    labels: Labels = None,
    header: Header = None,
    label_column: LabelColumn = None,
    drop: Drop = None,
    key: Key = None,
    weight: Weight = None,
    unweighted: Unweighted = False,
    symmetrize: Symmetrize = False,
    center: Annotated[
        bool | None, typer.Option(help="Whether auto fits a constant offset; it does by default.")
    ] = None,
    length: Length = None,
    width: Width = None,
    level: Level = None,
    rank: Annotated[int | None, typer.Option(help="Eigenvectors that the rounding mixes.")] = None,
    colorings: Annotated[int | None, typer.Option(help="For color coding.")] = None,
    threshold: Annotated[float | None, typer.Option(help="For truncation.")] = None,
    mode: Annotated[Literal["clip", "zero"] | None, typer.Option(help="For truncation.")] = None,
    others: Options = None,
    seed: Seed = 0,
) -> None:
    """Estimate the spike in a matrix, table, tensor or graph."""
    import estimators as est
    from estimators.recovery import check_method

    from ..files.data import Features, Request, read
    from ..files.estimates import write_columns, write_rows
    from ..files.output import prepare
    from ..files.variances import read_variance
    from .summary import in_flags, print_json, print_notes, print_recovery

    flags: dict[str, Any] = {"center": center, "length": length, "width": width, "level": level, "rank": rank}
    flags |= {"colorings": colorings, "threshold": threshold, "mode": mode}
    options = _options(others, flags | {"components": _components(components), "variance": variance})
    check_method(method, options)
    outputs = _outputs(out, out_columns, plot)
    notes: list[str] = []
    request = Request(
        file,
        graph=graph,
        table=table,
        labeled=labels,
        header=header,
        label_column=label_column,
        drop=tuple(drop or ()),
        key=key,
        weight=weight,
        unweighted=unweighted,
        note=notes.append,
    )
    data, names = read(request)
    if out_columns and not isinstance(data, Features):
        raise ValueError(f"--out-columns is for a table, but the columns of {file} are its rows: use --out, or --table")
    if variance is not None:
        options["variance"] = read_variance(variance, request, (data, names))
        prepare(*outputs, keep=Path(variance) if Path(variance).exists() else None)
    prepare(*outputs, keep=file)

    Y, columns = data, None
    if isinstance(data, Features):
        Y, columns = data.values, data.columns or _numbered(data.values.shape[1])
        options["table"] = True
    result = est.recover(Y, method=method, rng=seed, symmetrize=symmetrize, **options)
    names = names or _numbered(len(result.vector))

    if out:
        write_rows(out, result, names)
    if out_columns and columns:
        write_columns(out_columns, result, columns)
    if plot:
        from ..files.figure import write_recovery  # loads matplotlib

        write_recovery(plot, result, Y, names, columns)
    if as_json:
        print_json(result, labels=names, column_labels=columns, confidence=result.confidence, notes=notes)
        return
    print_notes(notes)
    print_recovery(result, names, columns, judged=method == "auto")
    print(f"The estimate is in {out}" if out else "Save the whole estimate with --out X.csv")
    if columns:
        print(f"The loadings are in {out_columns}" if out_columns else "Save the loadings with --out-columns V.csv")
    for warning in result.warnings:
        print(f"warning: {in_flags(warning)}", file=sys.stderr)


def detect(
    file: File,
    graph: Graph = False,
    table: Table = False,
    method: Annotated[str, typer.Option(help="auto, permutation, saw, linear or kikuchi.")] = "auto",
    variance: Annotated[float | None, typer.Option(help="Of the noise; then any zero-mean noise is allowed.")] = None,
    as_json: AsJson = False,
    labels: Labels = None,
    header: Header = None,
    label_column: LabelColumn = None,
    drop: Drop = None,
    key: Key = None,
    weight: Weight = None,
    unweighted: Unweighted = False,
    symmetrize: Symmetrize = False,
    length: Length = None,
    width: Width = None,
    level: Level = None,
    others: Options = None,
    seed: Seed = 0,
) -> None:
    """Test whether a matrix, table, tensor or graph holds a spike."""
    import estimators as est

    from ..files.data import Features, Request, read
    from .summary import print_facts, print_json, print_notes

    options = _options(others, {"length": length, "width": width, "level": level})
    notes: list[str] = []
    request = Request(
        file,
        graph=graph,
        table=table,
        labeled=labels,
        header=header,
        label_column=label_column,
        drop=tuple(drop or ()),
        key=key,
        weight=weight,
        unweighted=unweighted,
        note=notes.append,
    )
    Y, _ = read(request)
    if isinstance(Y, Features):
        Y, options["table"] = Y.values, True
    result = est.detect(Y, method=method, variance=variance, rng=seed, symmetrize=symmetrize, **options)
    if as_json:
        print_json(result, notes=notes)
        return
    print_notes(notes)
    facts = {"method": result.method, "statistic": result.statistic, "p-value": result.p_value, "null": result.null}
    if result.p_value is None:
        facts["p-value"] = f"withheld: {result.reason}"
    elif result.reason:
        facts["caution"] = result.reason
    print_facts(facts)


def _components(text: str | None) -> int | str | None:
    if text is None or text == "auto":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"--components takes a positive whole number or auto, not {text!r}")
    return int(text)


def _outputs(out: Path | None, out_columns: Path | None, plot: Path | None) -> list[Path]:
    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or plot == out):
        raise ValueError(f"--plot takes a file of its own that ends in .png, .svg or .pdf, not {plot}")
    paths = [path for path in (out, out_columns, plot) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("--out, --out-columns and --plot each need a file of their own")
    return paths


def _numbered(count: int) -> list[str]:
    return [str(k) for k in range(count)]


def _options(assigned: list[str] | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return json.loads(text.lower())
        except ValueError:
            return text

    options = {name: value(text) for name, text in assignments(assigned).items()}
    if clash := {"method", "rng", "variance", "symmetrize", "table", "Y"} & set(options):
        raise ValueError(f"{min(clash)} is not set with --set: see --help for its flag")
    return options | {name: flag for name, flag in flags.items() if flag is not None}
