import re
import subprocess
import sys
from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array

import estimators as est
from estimators.core.inputs import diagonal
from estimators.core.labels import match
from estimators.nonbacktracking import colorful_nonbacktracking_operator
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


NEVER_READ_THE_DIAGONAL = {
    **{name: FUNCTIONS[name] for name in ("evaluate", "colorful", "nonbacktracking", "kikuchi")},
    "batch": lambda Y: est.evaluate(est.cycle(3), [Y, Y]),
    "ordered": lambda Y: est.evaluate(est.Family([(0, 1), (1, 2)], ordered=True), Y),
    "color coding": lambda Y: est.color_coding(est.walk(2), Y, colorings=3).value,
    "color coding operator": lambda Y: est.color_coding_operator(est.walk(2), Y, colorings=3) @ np.arange(N),
    "nonbacktracking operator": lambda Y: est.nonbacktracking_operator(Y, 3) @ np.arange(N),
    "algorithm 3": lambda Y: est.colorful_nonbacktracking(Y, 3, 2, np.arange(N) % 4),
    "algorithm 3 operator": lambda Y: colorful_nonbacktracking_operator(Y, 3, 2, np.arange(N) % 4) @ np.arange(N),
}


@pytest.mark.parametrize("name", NEVER_READ_THE_DIAGONAL)
def test_gaps_on_the_diagonal_are_accepted_wherever_it_is_never_read(pd, name):
    function, holed = NEVER_READ_THE_DIAGONAL[name], np.where(np.eye(N), np.nan, Y)
    for given in holed, holed.tolist(), np.ma.masked_invalid(holed), pd.DataFrame(holed, NAMES, NAMES):
        assert function(given) == pytest.approx(function(Y))
    assert np.isnan(holed.diagonal()).all()
    holed[2, 3] = holed[3, 2] = np.nan
    with pytest.raises(ValueError, match=r"NaN at \((0, )?2, 3\)"):
        function(holed)
    with pytest.raises(ValueError, match=r"missing .* at \((0, )?2, 3\)"):
        function(np.ma.masked_invalid(holed))


def test_integers_with_a_masked_diagonal_stay_exact():
    b = 2**62 + 1
    assert est.evaluate(est.cycle(3), np.ma.MaskedArray(np.full((3, 3), b), np.eye(3))) == b**3


def test_nan_on_the_diagonal_of_a_sparse_part_is_accepted():
    holed = csr_array(np.where(np.eye(N), np.nan, Y))
    walks = est.nonbacktracking_operator(est.SparsePlusRankOne(holed, np.ones(N)), 3)
    assert walks @ np.arange(N) == pytest.approx(est.nonbacktracking_operator(Y + 1, 3) @ np.arange(N))
    assert np.isnan(holed.diagonal()).all()


def test_the_kikuchi_matrix_of_a_tensor_accepts_nan_at_every_repeated_index():
    T = est.spiked_tensor(6, 4, 1, symmetric=True)[0]
    holed = np.where(diagonal(6, 4), np.nan, T)
    assert np.array_equal(est.kikuchi_operator(holed, 2).toarray(), est.kikuchi_operator(T, 2).toarray())


@pytest.mark.parametrize("route", [est.evaluate, lambda family, T: est.evaluate_colorful(family, T, np.arange(5))])
@pytest.mark.parametrize(
    "family",
    [
        est.tensor_recovery(3, 2),
        est.tensor_detection(3, 2),
        est.Family([(0, 0), (0, 1)]),
        est.Family([(0, 1, 0), (1, 2, 3)], ordered=True),
    ],
    ids=str,
)
def test_a_gap_is_refused_exactly_if_the_family_reads_it(route, family):
    T = np.ones((5,) * family.order)
    value = route(family, T)
    for index in product(range(2), repeat=family.order):
        if len(set(index)) == family.order:
            continue
        changed = T.copy()
        changed[index] = 2
        is_read = not np.allclose(route(family, changed), value)
        changed[index] = np.nan
        if is_read:
            with pytest.raises(ValueError, match=re.escape(f"NaN at {index}")):
                route(family, changed)
        else:
            assert route(family, changed) == pytest.approx(value)


def test_overlap_matches_entries_by_label(pd, frame):
    result = est.recover(frame, "pca")
    same = pd.Series(result.vector, NAMES)
    shuffled = same.iloc[SHUFFLED]
    assert est.overlap(result.vector, shuffled) < 0.5  # an array has no labels
    reordered = est.recover(frame.iloc[SHUFFLED], "pca")
    for pair in (result, shuffled), (shuffled, result), (same, shuffled), (result, reordered):
        assert est.overlap(*pair) == pytest.approx(1)


def test_overlap_matches_the_numbered_nodes_of_a_graph(pd):
    result = est.Recovery(np.array([1.0, 2.0, 3.0]), labels=(2, 0, 1))
    assert est.overlap(result, pd.Series([2, 3, 1])) == pytest.approx(1)
    assert est.overlap(result, pd.Series([3, 2, 1], ["1", "0", "2"])) == pytest.approx(1)


def test_overlap_goes_by_position_where_labels_say_nothing(pd):
    assert est.overlap(pd.Series([1, 2], ["vector", "labels"]), pd.Series([1, 2])) == pytest.approx(1)
    assert est.overlap(pd.Series([1, 2], ["a", "a"]), pd.Series([1, 2], ["a", "a"])) == pytest.approx(1)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("abc", "abd", "only x_hat has 'c'"),
        ("ab", "cab", "only x has 'c'"),
        ("aab", "ba", "'a' stands on 2 entries of x_hat"),
        ("ab", "bba", "'b' stands on 2 entries of x:"),
    ],
)
def test_overlap_refuses_labels_that_cannot_be_matched(pd, first, second, cause):
    with pytest.raises(ValueError, match=cause):
        est.overlap(pd.Series(1.0, list(first)), pd.Series(1.0, list(second)))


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


@pytest.mark.parametrize("method", ["saw", "color-coding"])
def test_nan_at_a_repeated_index_is_refused_where_a_tensor_method_reads_it(method):
    T, _ = est.spiked_tensor(8, 3, 1.0)
    T[2, 2, 2] = T[1, 2, 2] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        est.recover(T, method)
