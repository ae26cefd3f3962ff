"""sweep."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Jobs, Scheduler


def sweep(
    file: Annotated[Path, typer.Argument(metavar="GRID.toml", help="Lists methods, noise, n, snr and trials.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default reports/ and the grid's name.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run a grid of recovery trials into a CSV and plots; resumes."""
    from ..sweep.grid import read_grid
    from ..sweep.running import run_sweep

    out = out or Path("reports", file.stem)
    rows, reused = run_sweep(read_grid(file), out, jobs, scheduler)
    failed = [row for row in rows if row["error"]]
    for method, error in {row["method"]: row["error"] for row in failed}.items():
        print(f"{method} gave no result in some trials: {error}")
    print(f"{len(rows) - len(failed)} of {len(rows)} trials finished ({reused} of them before this run).")
    print(f"The table is {out / 'results.csv'} and the plot is {out / 'overlap.png'}")
    raise typer.Exit(1 if failed else 0)
