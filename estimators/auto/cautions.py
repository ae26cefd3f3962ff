"""The warnings that go with an estimate."""

from math import sqrt

import numpy as np

from ..inputs import Array
from ..results import Recovery
from .entries import Entries

NO_EVIDENCE = "no evidence of a spike: on entries that were held out, the vector does no better than chance"
SECOND = "a second direction is comparable, so the vector may be one of several, or a mixture of them"


def effective_rows(vector: Array) -> float:
    """k, for a vector spread evenly over k rows."""
    squares = np.square(vector / np.abs(vector).max(), dtype=float)
    return float(squares.sum() ** 2 / (squares @ squares))


def cautions(vector: Array, evidence: bool, entries: Entries | None = None, rival: bool = False) -> tuple[str, ...]:
    found = [] if evidence else [NO_EVIDENCE]
    if evidence and rival:
        found.append(SECOND)
    n, rows = len(vector), effective_rows(vector)
    if rows < max(min(n / 20, 20), min(n / 5, 6)):
        found.append(f"the vector sits on a few rows, about {rows:.0f} of {n}: a very sparse spike, or outliers")
    if entries and entries.wild:
        found.append(f"{entries.wild} wild {'entry was' if entries.wild == 1 else 'entries were'} set aside")
    if entries and not evidence and abs(entries.offset) * sqrt(entries.count) > 5 * entries.scale:
        found.append(f"a constant {entries.offset:.3g} was removed from every entry; center=False keeps it as a spike")
    return tuple(found)


def spikeless(vector: Array, method: str, entries: Entries) -> Recovery:
    """The result where the entries are all equal, or too few to hold any out."""
    warnings = cautions(vector, False, entries)
    return Recovery(vector, method, {}, warnings, sign=1, overlap=0.0, evidence=False, offset=entries.offset)
