"""Options that several subcommands take."""

from pathlib import Path
from typing import Annotated

import typer

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Claims, such as lemma-2.4 or 'lemma-B.*'.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same output.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Worker processes. By default, one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on an existing Dask cluster.")]
ClaimsFile = Annotated[
    Path | None, typer.Option("--claims", metavar="FILE.py", help="Use the claims of your own file.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Replace a parameter: n=9, length=3,5 or length=2..6."),
]


def assignments(items: list[str] | None) -> dict[str, str]:
    pairs = [item.partition("=") for item in items or []]
    for name, sign, value in pairs:
        if not (name and value):
            raise ValueError(f"--set takes NAME=VALUE, such as n=9, not {name + sign + value!r}")
    return {name.strip(): value.strip() for name, _, value in pairs}
