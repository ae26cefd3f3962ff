"""Matrix Market files. SciPy reads each number as far as it can and drops the rest, so the lines are checked first."""

import re
from io import BytesIO
from itertools import islice

import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from .request import Read, Request, reading
from .text import line_at

_SPACE = r"[ \t]"
_VALUES = {
    "integer": r"[-+]?+[0-9]++",
    "unsigned-integer": r"\+?+[0-9]++",
    "real": r"[-+]?+(?:(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eEdD][-+]?+[0-9]++)?+|(?i:nan|infinity|inf))",
}
_VALUES["double"] = _VALUES["real"]
_HEAD = re.compile(r"(?:\s*+%.*\n)*+\s*+(.*)\n")  # the banner, comments, and the line of sizes
_BLANK = re.compile(r"\n[ \t]*+(?=\n)")
_MOST_QUOTED = 80  # characters of a bad line, in a message


def read_market(request: Request, text: str) -> Read:
    if not text.endswith("\n") or text[-2:].isspace():  # a large text is copied only where it must be
        text = text.rstrip() + "\n"
    with reading(request.path, "Matrix Market"):
        head = _HEAD.match(text)
        if head is None:
            raise ValueError("it has no line of sizes")
        header, start = head[0].lstrip().encode(), head.end()
        rows, _, entries, layout, field, symmetry = mminfo(BytesIO(header))
        if field == "complex":
            raise ValueError("its entries are complex, and only real ones are taken")
        if layout == "array" and symmetry != "general":
            entries = rows * (rows - 1) // 2 if symmetry == "skew-symmetric" else rows * (rows + 1) // 2
        _check_lines(text, start, layout=layout, field=field)
        if (found := _count_lines(text, start)) != entries:
            raise ValueError(f"line {line_at(text, head.start(1))} calls for {entries} entries, but {found} follow")
        A = mmread(BytesIO(_plain(text, start)), spmatrix=False)
        if layout == "coordinate" and not (request.graph and field == "pattern"):  # a repeated edge is the same edge
            _refuse_repeats(A, entries=entries, symmetry=symmetry, text=text, start=start)
    return A, None


def _check_lines(text: str, start: int, layout: str, field: str) -> None:
    """Refuse the first line from `start` on that is neither blank nor exactly one entry."""
    parts = {"a row": "[0-9]++", "a column": "[0-9]++"} if layout == "coordinate" else {}
    if field != "pattern":
        parts[f"one {field} value"] = _VALUES[field]
    entry = f"{_SPACE}++".join(parts.values())
    valid = re.compile(rf"(?:\s*+{entry}{_SPACE}*+\n)*+\s*+").match(text, start)
    if valid and valid.end() < len(text):
        line = text[valid.end() : text.index("\n", valid.end())]
        quoted = line[:_MOST_QUOTED]
        raise ValueError(f"line {line_at(text, valid.end())} should hold {', '.join(parts)}, but is {quoted!r}")


def _plain(text: str, start: int) -> bytes:
    """Without the spellings from `start` on that SciPy misreads or refuses: Fortran's exponent D, and plus signs."""
    if all(text.find(mark, start) < 0 for mark in "dD+"):
        return text.lstrip().encode()
    return text[:start].lstrip().encode() + text[start:].encode().translate(bytes.maketrans(b"dD", b"ee"), delete=b"+")


def _count_lines(text: str, start: int) -> int:
    """How many lines from `start` on are not blank."""
    return text.count("\n", start) - len(_BLANK.findall(text, start - 1))


def _refuse_repeats(A: coo_array, *, entries: int, symmetry: str, text: str, start: int) -> None:
    """SciPy adds up the entries in one place. It lists those of the file first, in order, and then their mirrors."""
    i, j = A.row[:entries], A.col[:entries]
    if symmetry != "general":
        i, j = np.minimum(i, j), np.maximum(i, j)
    places = i.astype(np.int64) * A.shape[1] + j
    if np.diff(np.sort(places)).all():
        return
    _, firsts = np.unique(places, return_index=True)
    repeat = int(np.setdiff1d(np.arange(entries), firsts)[0])
    line = next(islice(re.compile(r"\S.*").finditer(text, start), repeat, None))
    rule = "" if symmetry == "general" else f"; a {symmetry} file lists only one triangle"
    raise ValueError(f"line {line_at(text, line.start())} repeats the entry ({i[repeat] + 1}, {j[repeat] + 1}){rule}")
