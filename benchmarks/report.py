"""The report of the reference run: its size, and the time to write it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spikecheck.report import render
from spikecheck.report.mathml import formula

from .measure import Row, seconds

REFERENCE = Path(__file__).parent.parent / "reports" / "reference" / "results.json"


def _afresh(results: dict[str, Any]) -> str:
    formula.cache_clear()
    return render(results)


def rows() -> Iterator[Row]:
    whole = json.loads(REFERENCE.read_text(encoding="utf-8"))
    single = {**whole, "claims": whole["claims"][:1]}
    yield Row("the whole report's size", len(render(whole).encode()) / 1e6, "MB", at_most=5)
    yield Row("writing the whole report", seconds(lambda: _afresh(whole)), "s", at_most=3)
    yield Row("writing the report of one claim", seconds(lambda: _afresh(single)), "s", at_most=0.5)
