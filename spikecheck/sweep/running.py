"""Running the trials that are still missing, and summarizing all of them."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

from verify.harness import Figure, Panel, Series
from verify.parallel import run_tasks

from ..files.output import exclusive, prepare, write_csv
from ..files.plot import write_plot
from ..progress import progress
from . import journal
from .grid import Grid
from .journal import COLUMNS, Row
from .trials import row, run_trial


def run_sweep(grid: Grid, out: Path, jobs: int | None, scheduler: str | None) -> tuple[list[Row], int]:
    """Run the trials that `out` does not hold yet. Returns the grid's rows, and how many were there already."""
    with exclusive(out):
        return _complete(grid, out, jobs, scheduler)


def _complete(grid: Grid, out: Path, jobs: int | None, scheduler: str | None) -> tuple[list[Row], int]:
    log, table, plot = out / "trials.jsonl", out / "results.csv", out / "overlap.png"
    if table.exists() and not log.exists():
        raise ValueError(f"{table} exists without the journal {log.name} and would be lost: choose another --out")
    prepare(log, table, plot)
    done = journal.resume(log)
    tasks = {journal.key(row((m, i))): (m, i) for i in grid.instances for m in grid.methods}
    waiting = [task for key, task in tasks.items() if key not in done or done[key]["error"]]
    with closing(run_tasks(run_trial, waiting, lost=row, jobs=jobs, scheduler=scheduler)) as finished:
        for result in progress(finished, len(waiting), "Running trials"):
            journal.append(log, [result])
            done[journal.key(result)] = result
    # Trials of an earlier, different grid stay in the table.
    write_csv(table, COLUMNS, ([done[key][name] for name in COLUMNS] for key in sorted(done)))
    rows = [done[key] for key in tasks]
    if any(not r["error"] for r in rows):
        write_plot(plot, _figure([r for r in rows if not r["error"]]))
    return rows, len(tasks) - len(waiting)


def _figure(rows: list[Row]) -> Figure:
    """Mean overlap against snr (or against n, if only that varies), with a panel for each other setting."""
    along = "n" if len({r["snr"] for r in rows}) == 1 < len({r["n"] for r in rows}) else "snr"
    varied = [name for name in ("prior", "order") if len({r[name] for r in rows}) > 1]
    overlaps: dict[str, dict[str, dict[float, list[float]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for r in rows:
        title = ", ".join([r["noise"], *(f"{name} = {r[name]}" for name in [*varied, "n", "snr"] if name != along)])
        overlaps[title][r["method"]][r[along]].append(r["overlap"])

    def series(method: str, points: dict[float, list[float]]) -> Series:
        x = sorted(points)
        name, _, options = method.removesuffix(")").partition("(")
        samples = [points[value] for value in x]
        return Series.of_means(options, x, samples, decimals=None, subject=name)  # as results.csv has them

    panels = [
        Panel(title, along, "mean overlap", [series(*item) for item in methods.items()])
        for title, methods in overlaps.items()
    ]
    return Figure("Overlap with the spike", "Means over the trials, with 95% intervals.", panels)
