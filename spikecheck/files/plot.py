"""Figures as image files."""

from pathlib import Path

from verify.harness.exhibits import Figure
from verify.harness.plain import plain

from .output import replacing


def write_plot(path: Path, figure: Figure) -> None:
    from ..report.plots import save

    with replacing(path) as scratch:
        save(plain(figure), scratch)
