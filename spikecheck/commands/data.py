"""recover and detect, on a user's file."""

import json
import sys
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .options import Seed, assignments

File = Annotated[
    Path, typer.Argument(help="CSV, TSV, an edge list, .npy, .npz, .mtx, .mat, .gml or .graphml; text may be .gz.")
]
Graph = Annotated[bool, typer.Option("--graph", help="The file is an edge list or an adjacency matrix.")]
Labels = Annotated[
    bool | None, typer.Option("--labels/--no-labels", help="Whether a table has labels, where that is ambiguous.")
]
Key = Annotated[str | None, typer.Option(metavar="NAME", help="The array to take from a .npz or .mat file.")]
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

_ENTRIES_SHOWN = 5  # of the estimate; they fit on a line
_VERDICTS = {
    True: "yes",
    False: "none: the estimate below is no better than a guess",
    None: "cannot be judged; see the warning",
}


def recover(
    file: File,
    graph: Graph = False,
    method: Annotated[str, typer.Option(help="auto, pca, truncation, saw, nonbacktracking, kikuchi, ...")] = "auto",
    out: Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the estimate as label,value.")] = None,
    as_json: AsJson = False,
    plot: Annotated[Path | None, typer.Option(metavar="X.png", help="Draw the spectrum and the estimate.")] = None,
    labels: Labels = None,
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
    """Estimate the spike in a matrix, tensor or graph."""
    import estimators as est
    from estimators.recovery import check_method

    from ..files.data import Request, read
    from ..files.output import prepare, write_csv

    flags = {"center": center, "length": length, "width": width, "level": level, "rank": rank}
    options = _options(others, flags | {"colorings": colorings, "threshold": threshold, "mode": mode})
    check_method(method, options)
    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or plot == out):
        raise ValueError(f"--plot takes a file of its own that ends in .png, .svg or .pdf, not {plot}")
    notes: list[str] = []
    Y, names = read(
        Request(file, graph=graph, labeled=labels, key=key, weight=weight, unweighted=unweighted, note=notes.append)
    )
    prepare(*filter(None, [out, plot]), keep=file)
    result = est.recover(Y, method=method, rng=seed, symmetrize=symmetrize, **options)
    names = names or [str(k) for k in range(len(result.vector))]
    if out:
        write_csv(out, ["label", "value"], zip(names, result.vector.tolist(), strict=True))
    if plot:
        from ..files.plot import recovery_figure, write_plot

        write_plot(plot, recovery_figure(result, Y))
    if as_json:
        _print_json(result, labels=names, notes=notes)
        return
    _print_notes(notes)
    verdict = None  # a named method does not judge the evidence
    if method == "auto" or result.evidence is not None:
        verdict = _VERDICTS[result.evidence]
    sign = {1: "positive", -1: "negative"}.get(result.sign or 0)
    facts = {
        "method": result.method,
        "evidence of a spike": verdict,
        "sign": sign,
        "strength (snr)": result.snr,
        "estimated overlap": result.overlap,
        "constant removed": result.offset,
    }
    _print_facts(facts)
    by_size = abs(result.vector).argsort(kind="stable")[::-1]
    largest = by_size[:_ENTRIES_SHOWN]
    print(f"largest of {len(names)} entries: " + ", ".join(f"{names[k]!r} {result.vector[k]:+.3g}" for k in largest))
    print(f"The estimate is in {out}" if out else "Save the whole estimate with --out X.csv")
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)


def detect(
    file: File,
    graph: Graph = False,
    method: Annotated[str, typer.Option(help="auto, permutation, saw, linear or kikuchi.")] = "auto",
    variance: Annotated[float | None, typer.Option(help="Of the noise; then any zero-mean noise is allowed.")] = None,
    as_json: AsJson = False,
    labels: Labels = None,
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
    """Test whether a matrix, tensor or graph holds a spike."""
    import estimators as est

    from ..files.data import Request, read

    options = _options(others, {"length": length, "width": width, "level": level})
    notes: list[str] = []
    Y, _ = read(
        Request(file, graph=graph, labeled=labels, key=key, weight=weight, unweighted=unweighted, note=notes.append)
    )
    result = est.detect(Y, method=method, variance=variance, rng=seed, symmetrize=symmetrize, **options)
    if as_json:
        _print_json(result, notes=notes)
        return
    _print_notes(notes)
    facts = {"method": result.method, "statistic": result.statistic, "p-value": result.p_value, "null": result.null}
    if result.p_value is None:
        facts["p-value"] = f"withheld: {result.reason}"
    elif result.reason:
        facts["caution"] = result.reason
    _print_facts(facts)


def _options(assigned: list[str] | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return json.loads(text.lower())
        except ValueError:
            return text

    options = {name: value(text) for name, text in assignments(assigned).items()}
    if clash := {"method", "rng", "variance", "symmetrize", "Y"} & set(options):
        raise ValueError(f"{min(clash)} is not set with --set: see --help for its flag")
    return options | {name: flag for name, flag in flags.items() if flag is not None}


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        print(f"note: {note}")


def _print_facts(facts: Mapping[str, Any]) -> None:
    for name, fact in facts.items():
        if fact is not None:
            print(f"{name}: {fact:.3g}" if isinstance(fact, float) else f"{name}: {fact}")


def _print_json(result: Any, **replaced: Any) -> None:
    record = {field.name: getattr(result, field.name) for field in fields(result)} | replaced
    # JSON has no infinity, which the strength of a noise-free spike is: it becomes the text "Infinity".
    text = json.dumps(record, default=lambda value: value.tolist() if hasattr(value, "tolist") else dict(value))
    print(json.dumps(json.loads(text, parse_constant=str)))
