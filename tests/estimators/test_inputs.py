import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array

import estimators as est
from estimators.core.labels import match
from estimators.recovery import _IGNORE_DIAGONAL

N = 12
Y = est.spiked_matrix(N, 4, rng=0)[0]
NAMES = [f"gene {k}" for k in range(N)]
SHUFFLED = np.random.default_rng(0).permutation(N)
FUNCTIONS = {
    "recover": lambda Y: est.recover(Y).vector,
    "pca": lambda Y: est.recover(Y, "pca").vector,
    "detect": lambda Y: est.detect(Y).statistic,
    "threshold": lambda Y: est.detect(Y, variance=1, length=4).statistic,
    "evaluate": lambda Y: est.evaluate(est.walk(2), Y),
    "colorful": lambda Y: est.evaluate_colorful(est.walk(2), Y, np.arange(N) % 3),
    "nonbacktracking": lambda Y: est.nonbacktracking_matrix(Y, 3),
    "kikuchi": lambda Y: est.kikuchi_operator(Y, 1) @ np.arange(N),
    "round": est.round_matrix,
    "symmetrize": lambda Y: np.asarray(est.symmetrize(Y)),
    "graph": lambda Y: est.from_graph(abs(Y)).toarray(),
}


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def frame(pd):
    return pd.DataFrame(Y, NAMES, NAMES).iloc[:, SHUFFLED]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_columns_are_matched_to_rows_by_label(frame, name):
    assert FUNCTIONS[name](frame) == pytest.approx(FUNCTIONS[name](Y))


def test_results_keep_the_labels(frame):
    assert est.recover(frame).labels == est.recover(frame, "pca").labels == tuple(NAMES)
    assert est.from_graph(abs(frame)).labels == est.recover(est.symmetrize(frame)).labels == tuple(NAMES)
    assert est.recover(Y).labels is None


@pytest.mark.parametrize(
    ("rows", "columns", "labels", "order"),
    [
        (range(3), "cab", "cab", None),
        ("cab", range(3), "cab", None),
        ("cab", [1, 2, 3], "cab", None),
        ("cab", ["V1", "V2", "V3"], "cab", None),
        (range(3), [1, 2, 3], [1, 2, 3], None),
        (range(3), [2, 0, 1], range(3), [1, 2, 0]),
        ([7, 5], ["5", "7"], [7, 5], [1, 0]),
        (["a b", "7"], ["X7", "a.b"], ["a b", "7"], [1, 0]),
    ],
)
def test_labels_as_pandas_and_r_leave_them(rows, columns, labels, order):
    assert match(rows, columns) == (tuple(labels), order)


@pytest.mark.parametrize(
    ("rows", "columns", "cause"),
    [
        ("abc", "abd", "row 'c' has no column, and the column 'd' has no row"),
        ("aab", "aba", "'a' stands on 2 rows"),
        ([2, 0, 1], "abc", "same labels"),
        (range(3), [2, 0, 1], "symmetric as it stands"),
    ],
)
@pytest.mark.parametrize("function", [est.recover, est.detect, est.from_graph])
def test_labels_that_cannot_be_matched_are_refused(pd, function, rows, columns, cause):
    with pytest.raises(ValueError, match=cause):
        function(pd.DataFrame(abs(Y[:3, :3]), list(rows), list(columns)))


def test_a_column_of_names_is_named(frame):
    with pytest.raises(ValueError, match=r"set_index\('index'\)"):
        est.recover(frame.reset_index())


@pytest.mark.parametrize("dtype", ["float64", "Float64", "object", "Sparse[float64]"])
def test_nan_or_na_in_a_frame_is_missing(pd, dtype):
    holed = Y.copy()
    holed[0, 1:4] = holed[1:4, 0] = np.nan
    frame = pd.DataFrame(holed, NAMES, NAMES).astype(dtype).iloc[:, SHUFFLED]
    for name in "recover", "detect":
        assert FUNCTIONS[name](frame) == pytest.approx(FUNCTIONS[name](np.ma.masked_invalid(holed)))
    for name in "pca", "threshold", "evaluate":
        with pytest.raises(ValueError, match="missing"):
            FUNCTIONS[name](frame)
    assert frame.isna().to_numpy().sum() == 6


def test_a_missing_entry_of_an_adjacency_matrix_is_no_edge_and_is_counted(pd):
    A = nx.to_pandas_adjacency(nx.cycle_graph("abcd"), nonedge=np.nan)
    graph = est.from_graph(A[list("dbca")])
    assert graph.edges.T.tolist() == [[0, 1], [0, 3], [1, 2], [2, 3]]
    assert "no edge: 4 of them" in graph.notes[0]


def test_a_batch_of_frames_is_matched_too(frame):
    assert est.evaluate(est.cycle(3), [frame, frame]) == pytest.approx(est.evaluate(est.cycle(3), [Y, Y]))
    with pytest.raises(ValueError, match="same labels"):
        est.evaluate(est.cycle(3), [frame, frame[::-1]])


def test_pandas_is_never_imported():
    code = "import sys, estimators as est; est.recover([[1, 2], [2, 1]], 'pca'); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_lists_of_masked_arrays_are_masked_arrays():
    M = np.ma.masked_greater(Y, 2)
    for batch in [M, M], [[M], [Y]], (list(M),), [[list(row) for row in M]]:
        with pytest.raises(ValueError, match="masked"):
            est.evaluate(est.cycle(3), batch)
    assert est.recover(list(M)).vector == pytest.approx(est.recover(M).vector)


@pytest.mark.parametrize("b", [2**63 + 1, 2**64 - 1, 2**64 + 1])
def test_large_integers_in_lists_stay_exact(b):
    assert est.evaluate(est.cycle(3), [[0, b, -1], [b, 0, 1], [-1, 1, 0]]) == -b


def test_signed_and_unsigned_integers_together_stay_exact(pd):
    b = 2**62 + 1
    rows = [np.array([0, b, 1], np.uint64), np.array([b, 0, -1]), np.array([1, -1, 0])]
    assert est.evaluate(est.cycle(3), rows) == -b
    assert est.evaluate(est.cycle(3), pd.DataFrame(dict(enumerate(rows)))) == -b
    assert est.evaluate(est.cycle(3), pd.DataFrame(dict(enumerate(rows))).astype("Int64")) == -b


@pytest.mark.parametrize("name", FUNCTIONS)
def test_symmetry_is_judged_at_the_precision_of_the_dtype(name):
    samples = np.random.default_rng(0).standard_normal((N, 30))
    C = np.corrcoef(samples + samples[0], dtype=np.float32)
    assert (C != C.T).any()
    assert FUNCTIONS[name](C) == pytest.approx(FUNCTIONS[name](np.triu(C) + np.triu(C, 1).T), abs=1e-5)


def test_float32_hides_no_real_asymmetry():
    C = Y.astype(np.float32)
    C[0, 1] += 1e-4
    with pytest.raises(ValueError, match=r"not symmetric: entry \(0, 1\)"):
        est.recover(C)


@pytest.mark.parametrize("method", _IGNORE_DIAGONAL)
def test_nan_on_the_diagonal_is_accepted_by_the_methods_that_ignore_it(method):
    holed = np.where(np.eye(N), np.nan, Y)
    assert est.recover(holed, method).vector == pytest.approx(est.recover(Y, method).vector, abs=1e-5)
    assert np.isnan(holed.diagonal()).all()


def test_nan_on_the_diagonal_is_missing_and_elsewhere_is_refused_with_the_remedy():
    holed = np.where(np.eye(N), np.nan, Y)
    for name in "recover", "detect", "threshold", "graph":
        assert FUNCTIONS[name](holed) == pytest.approx(FUNCTIONS[name](np.ma.masked_invalid(holed)))
    with pytest.raises(ValueError, match=r"NaN at \(0, 0\)"):
        est.recover(holed, "pca")
    holed[2, 3] = holed[3, 2] = np.nan
    with pytest.raises(ValueError, match=r"NaN at \(2, 3\).*masked_invalid"):
        est.recover(holed)


@pytest.mark.parametrize("symmetrize", [False, True])
@pytest.mark.parametrize(("function", "method"), [(est.recover, "auto"), (est.recover, "pca"), (est.detect, "auto")])
def test_a_skew_symmetric_matrix_is_told_what_it_is(function, method, symmetrize):
    with pytest.raises(ValueError, match="skew-symmetric") as refusal:
        function(np.triu(Y) - np.triu(Y, 1).T, method, symmetrize=symmetrize)
    assert "symmetrize" not in str(refusal.value)


def test_a_few_entries_of_a_huge_sparse_matrix_are_refused():
    with pytest.raises(est.TooLarge, match="2,000,000,000 nodes and only 2 entries"):
        est.from_graph(coo_array(([1, 1], ([0, 1], [1, 2])), shape=(2 * 10**9,) * 2))
