"""The shortcuts in reading text give just what the csv module, and a look at every cell, would."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from estimators import Graph
from spikecheck.files import cells, edges, grid, rows
from spikecheck.files.data import Features, Request, read

ODD_CELLS = [
    *grid.MISSING,
    *["NAN", "-nan", "inf", "1e999", "1e-999", "-0", "+.5", "5.", "1_0", "0x1", "1d3", "1e", "-", "1.2.3", "1-2"],
    *["−1", "١٢", "1\u00a0000", "\u00a07", " 7 ", "7\x1f", "1\0", "\0", " NA", "1.234", "1,234", "0,5", "1 2"],
    *['"7"', '"1,5"', '"a;b c\td"', '"1\n2"', '"3\n"', '"', '4"', '""'],
    *["#3", "%", "x", "true", "é", "e\u0301", "7.0", "a long name"],
]
ODD_LINES = ["", " ", ",,", ";", "# a remark", "A title", "Source: a survey", "1,2", '"open']


def random_text(rng: np.random.Generator) -> str:
    """A matrix, a table or a list of edges, as it might be saved, with a few odd cells and lines anywhere."""

    def pick(options: list[Any]) -> Any:
        return options[rng.integers(len(options))]

    height, width = pick([(4, 4), (9, 9), (45, 45), (8, 5), (70, 6), (230, 7), (3, 120), (12, 2), (230, 2), (230, 3)])
    delimiter = pick([",", ",", ";", "\t", " ", ", ", "  "])
    values = rng.integers(30, size=(height, width)) if width < 4 else rng.standard_normal((height, width))
    form = "{}" if width < 4 else pick(["{:.3f}", "{:.17g}", "{:.2e}", "{:.0f}"])
    table = [list(map(form.format, row)) for row in values.tolist()]
    if delimiter == ";" and pick([True, False]):
        table = [[cell.replace(".", ",") for cell in row] for row in table]
    for _ in range(pick([0, 0, 3, 40])):
        pick(table)[rng.integers(width)] = pick(list(grid.MISSING))
    if width > 3 and pick([True, False, False, False, False]):
        for row in table:
            row[2] = pick(["TRUE", "false", "NA"])
    name = pick(["g{}", '"g{}"', '"g, {}"', "{}", "#g{}"])
    if pick([True, False]):
        table.insert(0, [name.format(k) for k in range(width)] if width > 3 else ["from", "to", "weight"][:width])
    if width > 3 and pick([True, False]):
        table = [[name.format(k + height - len(table)), *row] for k, row in enumerate(table)]
        table[0][:1] = pick([table[0][:1], [""], ["id"], []])
    for _ in range(pick([0, 0, 1, 2])):
        row = pick(table)
        row[rng.integers(len(row))] = pick(ODD_CELLS)
    before, after = pick([("", "")] * 6 + [(delimiter, ""), ("", delimiter)])
    lines = [before + delimiter.join(row) + after for row in table]
    for _ in range(pick([0, 0, 1, 2])):
        lines.insert(pick([0, len(lines), rng.integers(len(lines))]), pick(ODD_LINES))
    ending = pick(["\n", "\r\n"])
    return pick(["", "\ufeff"]) + ending.join(lines) + pick([ending, ""])


OPTIONS: list[dict[str, Any]] = [{}, {"table": True}, {"labeled": True}, {"drop": ("2",)}]


def outcome(reader: Callable[[Request], Any], path: Path, options: dict[str, Any]) -> Any:
    """The values bit for bit, the gaps, the labels and the notes; or else the refusal."""
    notes: list[str] = []
    try:
        data, labels = reader(Request(path, note=notes.append, **options))
    except ValueError as refusal:
        return str(refusal)
    if isinstance(data, Graph):
        return data.all_edges.tolist(), data.all_weights.tolist(), labels, notes
    values, columns = (data.values, data.columns) if isinstance(data, Features) else (data, "a matrix")
    return values.shape, np.ma.getdata(values).tobytes(), np.ma.getmaskarray(values).tolist(), labels, columns, notes


def every_record(path: Path, lines: list[str], delimiter: str) -> rows.Rows:
    return rows.Rows.of((row for row in rows.records(path, lines, delimiter) if any(row[1])), delimiter)


def every_cell(filled: rows.Rows) -> Any:
    return np.array([filled[k][1] for k in range(len(filled))], dtype=grid.TEXT)


def read_slowly(request: Request) -> Any:
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "filled_rows", every_record)
        patch.setattr(grid.Grid, "of", every_cell)
        patch.setattr(edges, "_packed", lambda ends: None)
        return read(request)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(OPTIONS))
def test_a_file_reads_as_it_does_cell_by_cell(tmp_path_factory, seed, option):
    path = tmp_path_factory.getbasetemp() / "quick.csv"
    path.write_bytes(random_text(np.random.default_rng(seed)).encode())
    for options in option, {"graph": True}:
        assert outcome(read, path, options) == outcome(read_slowly, path, options)


@pytest.mark.parametrize("delimiter", ",;")
def test_every_odd_cell_deep_inside_reads_as_it_does_cell_by_cell(tmp_path, delimiter):
    path = tmp_path / "Y.csv"
    for cell in ODD_CELLS:
        table = [[str(-i * j) for j in range(1, 6)] for i in range(1, 6)]
        table[3][2] = cell
        path.write_text("\n".join(map(delimiter.join, table)), encoding="utf-8")
        assert outcome(read, path, {}) == outcome(read_slowly, path, {}), cell


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.text('a1,; \t"\n\n\r\0\u00a0', max_size=30), st.sampled_from(",; \t"), st.sampled_from([4, 1000]))
def test_rows_are_those_of_the_csv_module(text, delimiter, longest_cell):
    def listed(reader: Callable[[], Any]) -> Any:
        try:
            return [(line, list(row)) for line, row in reader() if any(row)]
        except ValueError as refusal:
            return str(refusal)

    arguments = Path("Y.csv"), text.split("\n"), delimiter
    usual = csv.field_size_limit(longest_cell)
    try:
        assert listed(lambda: rows.filled_rows(*arguments)) == listed(lambda: rows.records(*arguments))
    finally:
        csv.field_size_limit(usual)


@pytest.mark.parametrize(("width", "letter"), [(250, "g"), (30, "c")])
def test_labels_and_gaps_leave_the_body_uncut(tmp_path, monkeypatch, width, letter):
    Y = np.random.default_rng(0).standard_normal((250, width))
    Y[-1, 7] = Y[220, 3] = Y[220, 4] = np.nan
    lines = [f'"g{k}",' + ",".join(map(repr, row)).replace("nan", "NA") for k, row in enumerate(Y.tolist())]
    path = tmp_path / "Y.csv"
    path.write_text("\n".join(['"",' + ",".join(f'"{letter}{k}"' for k in range(width)), *lines]))
    monkeypatch.delattr(grid._Source, "whole")
    data, labels = read(Request(path))
    np.testing.assert_array_equal(getattr(data, "values", data).filled(np.nan), Y)
    assert labels == [f"g{k}" for k in range(250)]
