"""A table of cells as a list of edges. No line that could be an edge is dropped, and no other line becomes one."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, filterfalse
from unicodedata import normalize

import numpy as np
from scipy.sparse import coo_array

from estimators.core.inputs import Array
from estimators.core.labels import counts

from .cells import SPREADSHEET_ERROR, Cells, appearance, is_number, is_text
from .grid import SAMPLE, TEXT
from .request import Request, listing
from .weights import choose_weight, note_absent_weights

_SOURCE = r"source|src|from|tail|u|i|row|(node|vertex|id|v|x)[ _.]?[1a]|from[ _]?node[ _]?id"
_TARGET = r"target|dst|dest|destination|to|head|v|j|col|column|(node|vertex|id|v|x)[ _.]?[2b]|to[ _]?node[ _]?id"
_FOOTER = re.compile(r".*:|(grand )?totals?|sum", re.IGNORECASE)
_DICTIONARY = re.compile(r"([ ,;\t])(\{(?:'.*)?\})[ \t]*$", re.MULTILINE)
_ITEM = re.compile(r"'([^']*)': (?:np\.\w+\()?'?([^,})']*)")
_PACKED = "S8"  # as many characters as an integer has bytes
_MOST_UNNAMED = 3  # columns that are read without their names: source, target and weight


def named_ends(header: list[str]) -> list[int]:
    """The columns that a header names as source and target, or nothing unless it names both."""
    found = []
    for pattern in _SOURCE, _TARGET:
        named = [k for k, name in enumerate(header) if re.fullmatch(pattern, name, re.IGNORECASE)]
        if not named:
            return []
        # In a header such as row,source,target the plainest name is meant.
        found.append(min(named, key=lambda k: header[k].lower() not in ("source", "target", "from", "to")))
    return found


def without_dictionaries(request: Request, text: str) -> tuple[Request, str]:
    """networkx ends each line with a dictionary of attributes. Put the weight in its place, and so settle --weight."""
    if "{" not in text or not (dictionaries := [found for _, found in _DICTIONARY.findall(text)]):
        return request, text
    parsed = {dictionary: dict(_ITEM.findall(dictionary)) for dictionary in dict.fromkeys(dictionaries)}
    attributes = dict.fromkeys(name for items in parsed.values() for name in items)
    chosen = choose_weight(request, {name: [items.get(name) for items in parsed.values()] for name in attributes})
    if chosen is None:
        return request, _DICTIONARY.sub("", text)
    without = [dictionary for dictionary in dictionaries if chosen not in parsed[dictionary]]
    note_absent_weights(request, chosen, len(without))
    text = _DICTIONARY.sub(lambda found: found[1] + parsed[found[2]].get(chosen, "1"), text)
    return replace(request, weight=None), text


def edges(cells: Cells, header: bool | None, request: Request | None = None) -> tuple[coo_array, list[str]]:
    """An entry for each line, and the nodes' names in order of appearance."""
    request = request or Request(cells.path)
    cells = replace(cells, table=np.asarray(cells.table))  # every cell will be looked at
    if header is not False and (commented := _commented_header(cells)):
        cells, header = commented, True
    header, columns = _layout(cells, header, request)
    first = 1 if header else 0
    ends = cells.table[first:, :2] if columns == [0, 1] else cells.table[first:, columns]  # a slice copies nothing
    if not len(ends):
        hint = "; a name that begins with # or % needs quotation marks" if cells.comments else ""
        raise ValueError(f"{cells.path} lists no edge{hint}")
    written, as_written = _numbered(ends)
    node, spelled = _nodes(written)
    _check_names(cells, first, as_written, node)
    _check_edges(cells, first, ends, cells.table[0, columns])
    _check_skipped_lines(cells, node)
    _note_similar_names(request, spelled)
    nodes = np.array(list(node.values()))
    pairs = nodes[as_written].reshape(-1, 2)
    labels = [written[k] for k in np.unique(nodes, return_index=True)[1].tolist()]  # each node's first spelling
    weights = _weights(cells, header=header, ends=columns, request=request)
    A = coo_array((weights, tuple(pairs.T)), shape=(len(labels), len(labels)))
    return A, labels


def _numbered(ends: Array) -> tuple[list[str], Array]:
    """The names in order of appearance, and for each end the place of its name among them."""
    keys = _packed(ends)
    if keys is None:
        places: dict[str, int] = defaultdict(count().__next__)
        numbers = np.fromiter(map(places.__getitem__, ends.ravel().tolist()), dtype=np.int64, count=ends.size)
        return list(places), numbers
    order = np.argsort(keys)
    starts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
    firsts = np.minimum.reduceat(order, starts)
    numbers = np.empty(len(keys), dtype=np.int64)
    numbers[order] = np.repeat(np.argsort(np.argsort(firsts)), np.diff(starts, append=len(keys)))
    return keys[np.sort(firsts)].view(_PACKED).astype(TEXT).tolist(), numbers


def _nodes(names: list[str]) -> tuple[dict[str, int], dict[str, int]]:
    """The node of each name, and of each `appearance`."""
    if all(map(str.isascii, names)):  # which are their own appearance
        node = dict(zip(names, count()))
        return node, node
    spelled: dict[str, int] = {}
    return {name: spelled.setdefault(appearance(name), len(spelled)) for name in names}, spelled


def _packed(ends: Array) -> Array | None:
    """Each name as one integer, if all are short and ASCII. Sorting those is much faster than looking up text."""
    try:
        packed = ends.astype(_PACKED, order="C")
    except UnicodeError:
        return None
    return packed.view(np.int64).ravel() if (packed.astype(TEXT) == ends).all() else None


def _commented_header(cells: Cells) -> Cells | None:
    """The table with the last comment above it for a header, if that names its columns, as in SNAP's files."""
    above = [line for line in cells.comments if line < cells.lines[0]]
    if not above or named_ends(cells.table[0].tolist()):
        return None
    names = cells.cut(cells.comments[above[-1]].lstrip("#% "))
    if len(names) != cells.table.shape[1] or not named_ends(names):
        return None
    table = np.vstack([np.array(names, dtype=TEXT), cells.table])
    return replace(cells, table=table, lines=np.insert(cells.lines, 0, above[-1]))


def _layout(cells: Cells, header: bool | None, request: Request) -> tuple[bool, list[int]]:
    """Whether the first row is a header, and the columns of the sources and the targets."""
    top = cells.table[0].tolist()
    if cells.no_corner and not (header is not False and _has_row_numbers(cells)):
        raise cells.error(0, "it has one cell fewer than most lines")
    if header is not False and (columns := named_ends(top)):
        could_be_an_edge = len(top) <= _MOST_UNNAMED and all(map(is_number, top[2:]))
        if header is None and could_be_an_edge and _occur_below(cells, columns):
            raise _header_or_edge(cells)  # nodes may be called v1 and v2, or u and v, just as columns are
        return True, columns
    has_empty_corner = top[0] == "" and len(top) > 2
    indexed = has_empty_corner and (_is_header_over_index(cells) if header is None else header)
    columns = [1, 2] if indexed else [0, 1]
    if len(top) - columns[0] > _MOST_UNNAMED:
        raise cells.error(0, f"an edge list with {len(top)} columns needs a header that names source and target")
    if header is None:
        header = indexed or _has_header(cells)
        if header:
            request.note(f"line {cells.lines[0]} is taken as a header")
    return header, columns


def _has_row_numbers(cells: Cells) -> bool:
    """R's write.table numbers the rows, and gives that column no name. Bare numbers there could be sources too."""
    index = cells.table[1:, 0].tolist()
    numbered = all(map(str.isdigit, index)) and len(set(index)) == len(index)
    if not (numbered and all(map(is_text, cells.table[0, 1:].tolist()))):
        return False
    return cells.quoted or (cells.table.shape[1] > 2 and any(map(is_text, cells.table[1:SAMPLE, 2].tolist())))


def _is_header_over_index(cells: Cells) -> bool:
    """Whether an empty corner is that of pandas and R, and not an edge that lacks its source."""
    names = cells.table[0, 1:].tolist()
    if all(map(is_text, names)):
        return not _occur_below(cells, [1, 2])
    return counts(names) and names[0] == "0" and all(map(str.isdigit, cells.table[1:, 0].tolist()))


def _has_header(cells: Cells) -> bool:
    top, rest = cells.table[0].tolist(), cells.table[1:]
    if not len(rest):
        return False
    numeric = [all(map(is_number, column.tolist())) for column in rest[:SAMPLE].T]
    if any(is_text(cell) and below for cell, below in zip(top, numeric, strict=True)):
        if any(map(is_number, top)) or _occur_below(cells, [0, 1]):
            raise _header_or_edge(cells)
        return True
    if top in (["0", "1"], ["0", "1", "2"]) and not any(map(is_number, rest[:, :2].ravel().tolist())):
        return True  # pandas' names for unnamed columns
    if _could_be_sizes(top, rest):
        raise cells.error(0, "it could count the nodes and edges, or be an edge: pass --header or --no-header")
    # A header's names occur on no edge; neither do those of an edge that is a component of its own.
    if len(top) == 2 and (is_text(rest[0, 0]) or not is_number(top[0])) and not _occur_below(cells, [0, 1]):
        raise _header_or_edge(cells)
    return False


def _could_be_sizes(top: list[str], rest: Array) -> bool:
    """Many files begin with the numbers of nodes and of edges."""
    if not top[0].isdecimal() or top[-1] != str(len(rest)) or len(set(top[:-1])) > 1:
        return False
    return int(top[0]) >= len(set(rest[:, :2].ravel().tolist()))


def _occur_below(cells: Cells, columns: list[int]) -> bool:
    """Whether one of the first row's names in these columns is also a node."""
    return any((cells.table[1:, k] == name).any() for name in cells.table[0, columns].tolist() for k in columns)


def _header_or_edge(cells: Cells) -> ValueError:
    first, second = cells.table[0, :2].tolist()
    return cells.error(0, f"{first!r} and {second!r} could be a header or an edge: pass --header or --no-header")


def _check_names(cells: Cells, first: int, as_written: Array, node: dict[str, int]) -> None:
    for number, name in enumerate(node):
        if name.isalnum():  # as nearly all are
            continue
        if not name:
            cause = "an edge needs a source and a target"
        elif "\n" in name:
            cause = "a name runs over several lines; is a quotation mark left open?"
        elif name[0] == "#" and SPREADSHEET_ERROR.match(name):
            cause = f"{name!r} is a spreadsheet's error, not a name"
        elif name.endswith(".0") and name[:-2].isdigit() and name[:-2] in node:
            cause = f"{name!r} and {name[:-2]!r} would be two nodes: write each name in one way"
        else:
            continue
        raise cells.error(first + int(np.argmax(as_written == number)) // 2, cause)


def _note_similar_names(request: Request, names: Iterable[str]) -> None:
    """Names are text, so these stay different nodes, though they are more often slips of typing."""
    seen: dict[str, str] = {}
    similar = []
    for name in filterfalse(str.isdigit, names):
        earlier = seen.setdefault(normalize("NFKC", name).casefold().rstrip(". \0"), name)
        if earlier != name:
            similar.append((earlier, name))
    if similar:
        request.note(f"these names are nearly the same, but are different nodes: {listing(similar)}")


def _check_edges(cells: Cells, first: int, ends: Array, top: Array) -> None:
    """Refuse a repeated header or a footer that happens to have the width of an edge."""
    if first:
        for row in np.flatnonzero(ends[:, 0] == top[0]).tolist():
            if (cells.table[first + row] == cells.table[0]).all():
                raise cells.error(first + row, "it repeats the header")
    last, rest = ends[-1].tolist(), ends[:-1]
    words_among_numbers = all(map(is_text, last)) and all(map(is_number, rest[-SAMPLE:].ravel().tolist()))
    if len(rest) and (_FOOTER.fullmatch(last[0]) or words_among_numbers) and not (rest == last[0]).any():
        raise cells.error(-1, "it could be a footer or an edge: put # before a footer, or move an edge further up")


def _check_skipped_lines(cells: Cells, node: dict[str, int]) -> None:
    """Refuse a comment, title or footnote that may be an edge, or what is left of one."""
    for line, comment in cells.comments.items():
        if (name := cells.cut(comment)[0]) in node:
            cause = f"it could be a comment or an edge of the node {name!r}: put such names in quotation marks"
            raise ValueError(f"{cells.path}, line {line}: {cause}")
    for line, (start, *_) in cells.remarks.items():
        below = line > cells.lines[-1]
        set_apart = line > cells.lines[-1] + 1 or ":" in start or not any(map(is_text, node))
        may_be_cut_off = below and (not set_apart or any(name.startswith(start) for name in node))
        if start in node or may_be_cut_off:
            cause = f"{start!r} begins no whole edge: complete the line, or put # before it if it is a remark"
            raise ValueError(f"{cells.path}, line {line}: {cause}")


def _weights(cells: Cells, header: bool, ends: list[int], request: Request) -> Array:
    first = 1 if header else 0
    others = [k for k in range(cells.table.shape[1]) if k not in ends]
    names = [cells.table[0, k] if header else "weight" for k in others]
    if header:  # the index column of pandas and R holds no data, but any other column without a name does
        names = [name or (f"column {k + 1}" if k else "") for k, name in zip(others, names, strict=True)]
    chosen = choose_weight(request, {name: cells.table[first:, k] for name, k in zip(names, others, strict=True)})
    if chosen is None:
        return np.ones(len(cells.table) - first)
    if names.count(chosen) > 1:
        raise cells.error(0, f"several columns are called {chosen!r}")
    column = others[names.index(chosen)]
    weights = cells.numbers(first, slice(column, column + 1))[:, 0]
    for row in np.flatnonzero(np.ma.getmaskarray(weights))[:1]:
        raise cells.error(first + row, "a weight is missing: give it, delete the line, or pass --unweighted")
    return weights.data
