"""Tables of samples by features, from text, arrays and workbooks to the commands' outputs."""

import csv
import json
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from scipy.sparse import coo_array, issparse, random_array, save_npz

import estimators as est
from estimators.data.results import Component
from spikecheck.commands.summary import print_recovery
from spikecheck.files.data import Request, read
from spikecheck.files.figure import recovery_figure
from spikecheck.files.heat import ordered
from spikecheck.files.variances import read_variance

PUBLIC = Path(__file__).parents[3] / "shared" / "data"
X = np.random.default_rng(0).standard_normal((9, 5)).round(3)
ROWS, COLUMNS = [f"s{k}" for k in range(9)], list("abcde")
IDS = ["31", "7", "104", "12", "55", "9", "870", "2", "66"]
FRAME = pd.DataFrame(X, index=ROWS, columns=COLUMNS)
BY_ID = FRAME.set_axis(IDS)
YEARS = [str(year) for year in range(1990, 1995)]


def counted(n, start=0):
    return [str(k) for k in range(start, start + n)]


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "X.csv").write_text(text)
        table, labels = read(Request(tmp_path / "X.csv", **options))
        return table.values.tolist(), labels, table.columns

    return load


ARRANGEMENTS = {
    "both": (FRAME.to_csv(), {}, ROWS, COLUMNS),
    "named corner": (FRAME.to_csv(index_label="who"), {}, ROWS, COLUMNS),
    "R": (FRAME.to_csv(index_label=False, sep=" "), {}, ROWS, COLUMNS),
    "R with ids": (BY_ID.to_csv(index_label=False), {}, IDS, COLUMNS),
    "header": (FRAME.to_csv(index=False), {}, None, COLUMNS),
    "index": (FRAME.to_csv(header=False), {}, ROWS, None),
    "neither": (FRAME.to_csv(header=False, index=False), {}, None, None),
    "pandas": (pd.DataFrame(X).to_csv(), {}, counted(9), counted(5)),
    "pandas' header": (pd.DataFrame(X).to_csv(index=False), {}, None, counted(5)),
    "id": (BY_ID.to_csv(index_label="patientID"), {}, IDS, COLUMNS),
    "id last": (FRAME.assign(id=IDS).to_csv(index=False), {}, IDS, COLUMNS),
    "European": (FRAME.to_csv(sep=";", decimal=","), {}, ROWS, COLUMNS),
    "remarks": ("Scores,,,,,\n" + FRAME.to_csv() + ",,,,,\nFrom a survey,,,,,\n", {}, ROWS, COLUMNS),
    "years": (FRAME.set_axis(YEARS, axis=1).to_csv(index_label="land"), {"header": True}, ROWS, YEARS),
    "dropped": (FRAME.assign(kind="x").to_csv(), {"drop": ("kind",)}, ROWS, COLUMNS),
    "dropped by number": (FRAME.to_csv(header=False), {"drop": ("1",)}, None, None),
    "labels last": (FRAME.assign(who=ROWS).to_csv(index=False), {"label_column": "who"}, ROWS, COLUMNS),
    "told": (BY_ID.to_csv(index_label="plot"), {"labeled": True}, IDS, COLUMNS),
}


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_a_table_reads_the_same_however_it_was_saved(load, name):
    text, options, rows, columns = ARRANGEMENTS[name]
    assert load(text, **options) == (X.tolist(), rows, columns)


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("labeled", [False, True])
def test_gaps_are_missing_even_in_the_corner(load, gap, labeled):
    gaps = FRAME.mask(np.eye(9, 5, dtype=bool))
    values, *_ = load(gaps.to_csv(na_rep=gap, header=labeled, index=labeled))
    assert values == np.ma.masked_invalid(gaps.to_numpy()).tolist()


def test_a_header_that_makes_the_cells_square_takes_no_feature_for_labels(load):
    assert load(FRAME[:4].to_csv(index=False)) == (X[:4].tolist(), None, COLUMNS)


def test_a_square_table_needs_its_flag(load):
    with pytest.raises(ValueError, match="--table"):
        load(FRAME[:5].to_csv())
    assert load(FRAME[:5].to_csv(), table=True) == (X[:5].tolist(), ROWS[:5], COLUMNS)


DOUBTS = {
    "text": (FRAME.assign(kind="x", site="y").to_csv(), "columns 'kind', 'site' hold text.* --drop 'kind'"),
    "slip": (FRAME.to_csv().replace(str(X[3, 2]), "oops"), "line 5: 'oops' is not a number"),
    "unnamed ids": (BY_ID.to_csv(index_label="plot"), "'plot', could label the rows .* --labels or --no-labels"),
    "feature called index": (FRAME.rename(columns={"a": "index"}).to_csv(index=False), "'index', could label"),
    "ids among features": (FRAME.assign(sample_id=IDS).to_csv(), "'sample_id' seems to hold ids"),
    "count among features": (FRAME.assign(t=range(9)).to_csv(), "'t' seems to hold ids"),
    "years": (FRAME.set_axis(YEARS, axis=1).to_csv(index_label="land"), "--header or --no-header"),
    "total": (FRAME.assign(Total=X.sum(axis=1)).to_csv(), "--drop 'Total'"),
    "edges": ("1 2\n2 3\n3 1\n4 1\n5 2\n", "--graph.* --table"),
    "weighted edges": ("ann,bob,.5\nbob,cy,2\ncy,ann,1\ndi,ann,1\ned,di,3\n", "--graph.* --table"),
    "wide edges": ("w,source,target,x,y\n" + "".join(f".5,{k},{k // 2},1,2\n" for k in range(9)), "--graph"),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_names_its_cause_and_the_flag(load, name):
    text, cause = DOUBTS[name]
    with pytest.raises(ValueError, match=cause):
        load(text)


@pytest.mark.parametrize("lost", [0, 5, 11, 23])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("form", ["bare", "labeled", "npy"])
def test_a_symmetric_matrix_that_lost_a_line_is_no_table(tmp_path, lost, axis, form):
    names = [f"g{k}" for k in range(24)]
    damaged = pd.DataFrame(est.spiked_matrix(24, 2)[0], names, names).drop(names[lost], axis=axis)
    path = tmp_path / ("Y.npy" if form == "npy" else "Y.csv")
    if form == "npy":
        np.save(path, damaged.to_numpy())
    else:
        damaged.to_csv(path, header=form == "labeled", index=form == "labeled")
    cause = f"same labels but for 'g{lost}'" if form == "labeled" else "symmetric"
    with pytest.raises(ValueError, match=f"{cause}.* --table"):
        read(Request(path))
    assert read(Request(path, table=True))[0].values.shape == damaged.shape


WRITERS = {
    "X.npy": np.save,
    "X.npz": lambda path, A: np.savez(path, X=A, y=np.ones(9)),
    "X.mat": lambda path, A: scipy.io.savemat(path, {"X": A}),
    "X.mtx": lambda path, A: scipy.io.mmwrite(path, coo_array(A)),
    "X.xlsx": lambda path, A: pd.DataFrame(A).to_excel(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_holds_a_table(tmp_path, name):
    WRITERS[name](tmp_path / name, X)
    assert read(Request(tmp_path / name))[0].values.tolist() == X.tolist()


def test_a_large_sparse_table_stays_sparse(tmp_path):
    A = random_array((6000, 4000), density=1e-3, rng=0)
    save_npz(tmp_path / "X.npz", A)
    values = read(Request(tmp_path / "X.npz"))[0].values
    assert issparse(values) and (values != A).nnz == 0


@pytest.fixture
def book():
    """A table at C4, under a merged title, with dates for labels, a gap, a footnote and a stray format."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet["C2"] = "Scores"
    sheet.merge_cells("C2:H2")
    lines = [["day", *COLUMNS], *([datetime(2020, 1, k + 1), *row] for k, row in enumerate(X.tolist()))]
    for i, line in enumerate(lines, 4):
        for j, value in enumerate(line, 3):
            sheet.cell(i, j, value)
    sheet["E6"] = None
    sheet["C16"] = "From a survey"
    sheet["Z900"].number_format = "0.00"
    book.create_sheet("empty")
    return book


def test_a_sheet_is_read_past_its_margins(tmp_path, book):
    book.save(tmp_path / "X.xlsx")
    table, labels = read(Request(tmp_path / "X.xlsx"))
    assert table.values.tolist() == np.ma.masked_equal(X, X[1, 1]).tolist()
    assert (labels, table.columns) == ([f"2020-01-0{k}" for k in range(1, 10)], COLUMNS)


SPOILED = {
    "formula": (lambda book: book.active.cell(7, 6, "=1+1"), "formula in F7 was saved without its value"),
    "merged": (lambda book: book.active.merge_cells("F7:F8"), "F7:F8 are merged"),
    "error": (lambda book: book.active.cell(7, 6, "#DIV/0!"), "line 7: '#DIV/0!' is not a number"),
    "date": (lambda book: book.active.cell(7, 6, datetime(2020, 3, 1)), "line 7: '2020-03-01' is not a number"),
    "two sheets": (lambda book: book["empty"].append([1, 2]), "'Sheet', 'empty'.* --key"),
}


@pytest.mark.parametrize("name", SPOILED)
def test_a_sheet_that_could_be_misread_is_refused(tmp_path, book, name):
    spoil, cause = SPOILED[name]
    spoil(book)
    book.save(tmp_path / "X.xlsx")
    with pytest.raises(ValueError, match=cause):
        read(Request(tmp_path / "X.xlsx"))


def test_a_sheet_of_edges_is_chosen_by_its_name(tmp_path, book):
    for line in [["source", "target"], [1, 2], [2, 3], [3, 1]]:
        book["empty"].append(line)
    book.save(tmp_path / "X.xlsx")
    assert read(Request(tmp_path / "X.xlsx", key="empty", graph=True))[1] == ["1", "2", "3"]


@pytest.fixture
def votes():
    rng = np.random.default_rng(1)
    party, line = rng.choice([-1, 1], 40), rng.choice([-1, 1], 70)
    cast = np.outer(party, line) * rng.choice([-1, 1], (40, 70), p=[0.15, 0.85])
    frame = pd.DataFrame(cast, [f"voter {k}" for k in range(40)], ["=bill", *(f"bill {k}" for k in range(69))])
    return frame.mask(rng.random(frame.shape) < 0.05), party, line


def test_recover_gives_both_sides_of_a_table(cli, votes):
    frame, party, line = votes
    frame.to_csv("X.csv")
    done = cli("recover", "X.csv", "--out", "u.csv", "--out-columns", "v.csv", "--json")
    result, rows, columns = json.loads(done.out), pd.read_csv("u.csv"), pd.read_csv("v.csv")
    assert (list(rows)[:2], list(columns)) == (["label", "value"], ["label", "value", "loading"])
    assert (result["column_labels"], columns.label[0]) == (list(frame), "'=bill")
    assert result["components"][0]["column_vector"] == pytest.approx(columns.value.tolist())
    assert min(est.overlap(rows.value.to_numpy(), party), est.overlap(columns.value.to_numpy(), line)) > 0.85
    assert json.loads(cli("detect", "X.csv", "--json").out)["p_value"] < 0.01


def test_the_summary_and_the_file_give_every_direction(cli, monkeypatch):
    first = Component(np.array([0.8, 0.6, 0]), None, 1, 3.0, 0.9, True, 1e-6, confidence=np.array([1, 0.96, 0.5]))
    second = Component(np.array([0.0, 0, 1]), sign=-1, evidence=False, p_value=0.4, tied=True)
    result = est.Recovery(first.vector, "pca", components=(first, second), groups=np.array([0, 0, -1]))
    asked = {}
    monkeypatch.setattr(est, "recover", lambda Y, **options: asked.update(options) or result)
    np.save("Y.npy", np.eye(3))
    out = cli("recover", "Y.npy", "--components", 2, "--variance", 0.5, "--out", "x.csv").out
    assert (asked["components"], asked["variance"]) == (2, 0.5)
    assert "direction 1: positive, strength 3, evidence (p = 1e-06), overlap 0.90\n" in out
    assert "direction 2: negative, no evidence (p = 0.4), tied\n" in out
    assert "groups: 1, of size 2; 1 left out\ntrustworthy signs: 2 of 3 " in out
    assert rows_of("x.csv")[:2] == [
        ["label", "value", "confidence", "value_2", "group"],
        ["0", "0.8", "1.0", "0.0", "0"],
    ]


def test_variances_are_matched_by_label(tmp_path):
    def matched(folder, variances):
        FRAME.to_csv(folder / "X.csv")
        variances.to_csv(folder / "V.csv")
        request = Request(folder / "X.csv")
        return read_variance(str(folder / "V.csv"), request, read(request))

    assert matched(tmp_path, FRAME.abs().iloc[::-1, ::-1]).tolist() == np.abs(X).tolist()
    with pytest.raises(ValueError, match="no variances for 'a'"):
        matched(tmp_path, FRAME.abs().rename(columns={"a": "z"}))


def test_the_picture_orders_the_data_and_ignores_a_wild_entry():
    x = np.random.default_rng(0).permutation(np.repeat([-1.0, 1.0], 250))
    Y = np.outer(x, x)
    Y[3, 4] = Y[4, 3] = 1e9
    heat = ordered(est.Recovery(x), Y)
    assert heat.cells.shape == (100, 100) and heat.limit == pytest.approx(1, abs=0.01)
    assert (heat.cells[:50, :50] > 0).all() and (heat.cells[:50, 50:] < 0).all()


def test_the_picture_of_a_graph_has_its_groups_on_the_diagonal():
    graph = est.from_graph(np.kron(1 - np.eye(3), np.eye(2)))  # a triangle of even nodes, and one of odd ones
    result = est.Recovery(np.ones(6), groups=np.arange(6) % 2, diagnostics={"spectrum": [1.0, 0.5]})
    assert ordered(result, graph).cells.tolist() == np.kron(np.eye(2), 1 - np.eye(3)).tolist()
    assert "no sharp edge" in recovery_figure(result, graph, counted(6), None).axes[0].get_title()


def test_the_credible_direction_is_marked_beyond_the_edge():
    Y = -est.spiked_matrix(100, 3)[0]
    spectrum = recovery_figure(est.recover(Y), Y, counted(100), None).axes[0]
    plain, credible = (line.get_ydata() for line in spectrum.lines)
    assert "noise's edge" in spectrum.get_title() and np.abs(plain).max() < 2.2
    assert len(credible) == 1 and credible[0] < -2.5


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the votes of Poole and Lewis are not part of the project")
def test_the_senate_splits_by_party(cli):
    assert "evidence of a spike: yes" in cli("recover", PUBLIC / "senate_votes.csv", "--out", "x.csv").out
    found = pd.read_csv("x.csv", index_col="label").value > 0
    agreement = (found == (pd.read_csv(PUBLIC / "senate_labels.csv", index_col="voter").label == "R")).mean()
    assert max(agreement, 1 - agreement) >= 0.98


def test_the_leading_columns_do_not_depend_on_their_units(capsys):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 12))
    X[:, :6] += 2 * rng.standard_normal((200, 1))
    X[:, 6:] *= 1e6
    names = [f"{'signal' if k < 6 else 'noise'} {k}" for k in range(12)]
    print_recovery(est.recover(X), list(map(str, range(200))), names, judged=True)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("leading columns"))
    assert "signal" in line and "noise" not in line


@pytest.mark.parametrize("name", ["answers.csv", "answers.xlsx"])
@pytest.mark.parametrize("place", [0, 2])
def test_true_and_false_are_one_and_zero(name, place, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 5)).round(3), columns=list("abcde"))
    frame.insert(place, "smokes", frame.a > 0)
    (frame.to_csv if name.endswith("csv") else frame.to_excel)(tmp_path / name, index=False)
    notes = []
    table, _ = read(Request(tmp_path / name, note=notes.append))
    assert table.columns == list(frame) and np.array_equal(table.values, frame.to_numpy(float))
    assert any("'smokes'" in note for note in notes)


def test_the_columns_of_a_table_without_a_direction_are_listed_without_values(cli):
    np.savetxt("noise.csv", np.random.default_rng(0).normal(size=(40, 8)), delimiter=",")
    cli("recover", "noise.csv", "--components", "auto", "--out-columns", "v.csv", "--plot", "x.png")
    assert Path("v.csv").read_text(encoding="utf-8-sig").split() == ["label", *map(str, range(8))]


@pytest.mark.parametrize(
    ("column", "cause"),
    [(pd.date_range("2020", periods=9), "column 'z' holds Timestamp"), (np.inf, "row 0 and the column 'z'")],
    ids=["dates", "infinity"],
)
def test_a_frame_names_the_column_that_it_is_refused_for(column, cause):
    with pytest.raises(ValueError, match=cause):
        est.recover(pd.DataFrame(np.eye(9, 3)).assign(z=column))
