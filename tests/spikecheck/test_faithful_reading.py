"""Nothing in a file is ignored or changed in silence: it is read as its format means, noted, or refused."""

import gzip

import networkx as nx
import numpy as np
import pytest
import scipy.io
from scipy.sparse import coo_array, csr_array, save_npz

from spikecheck.files.data import Request, read

TRIANGLE = {"ab": 1, "bc": 1, "ac": 1}
WEIGHTED = {"ab": 1, "bc": 0.5, "ac": 0.25}
NODES = "".join(f'node [ id {k} label "{name}" ]\n' for k, name in enumerate("abc"))


@pytest.fixture
def notes():
    return []


@pytest.fixture
def load(tmp_path, notes):
    def load(text, name="G.txt", **options):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return read(Request(tmp_path / name, note=notes.append, **options))

    return load


@pytest.fixture
def weights(load):
    """A graph's edges by the names of their ends, with the largest weight scaled to 1."""

    def weights(text, name="G.txt", **options):
        graph, names = load(text, name, graph=True, **options)
        names = [(names or "abc")[k] for k in graph.main]
        pairs = ["".join(sorted([names[i], names[j]])) for i, j in graph.edges.T]
        return dict(zip(pairs, graph.weights.tolist(), strict=True))

    return weights


def gml(*attributes):
    ends = ["source 0 target 1", "source 1 target 2", "source 2 target 0"]
    links = "".join(f"edge [ {end} {data} ]\n" for end, data in zip(ends, attributes, strict=True))
    return f"graph [\n{NODES}{links}]\n"


def graphml(key='attr.name="Weight">', data=("4", "2", "1"), extra=""):
    cells = ["" if value is None else f'<data key="d">{value}</data>' for value in data]
    ends = ['source="a" target="b" directed="true"', 'source="b" target="c"', 'source="c" target="a"']
    links = "".join(f"<edge {end}>{cell}</edge>" for end, cell in zip(ends, cells, strict=True))
    return (
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="d" for="edge" {key}</key>'
        f'<graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>{links}{extra}</graph></graphml>'
    )


def market(kind, body):
    return f"%%MatrixMarket matrix {kind}\n% a comment\n{body}"


@pytest.mark.parametrize("comment", ["# family", "#c d", "% 4 4", "%c d", '# "open', "# one\n# two\n# three\n# four"])
@pytest.mark.parametrize("position", range(4))
def test_a_comment_is_no_edge_whatever_its_width(weights, comment, position):
    lines = ["a b", "b c", "c a"]
    lines.insert(position, comment)
    assert weights("\n".join(lines)) == TRIANGLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("source,target,rating\na,b,4\nb,c,2\nc,a,1\n", WEIGHTED),
        ("source,target,\na,b,4\nb,c,2\nc,a,1\n", WEIGHTED),
        ("id,emails,from,to,kind\n1,4,a,b,x\n2,2,b,c,y\n3,1,c,a,z\n", WEIGHTED),
        ("source,target,year,Weight\na,b,7,4\nb,c,8,2\nc,a,9,1\n", WEIGHTED),
        ("# weight target source\n4 a b\n2 b c\n1 c a\n", WEIGHTED),
        ("weight,target,source,\n4,a,b\n2,b,c\n1,c,a\n", WEIGHTED),
        ("row,source,target,weight\n7,a,b,4\n8,b,c,2\n9,c,a,1\n", WEIGHTED),
        ("a b {'value': 4, 'kind': 'x'}\nb c {'value': np.float64(2.0)}\nc a {}\n", WEIGHTED),
        ("a;b;2\u00a0000,5\nb;c;1\u202f000,25\nc;a;500,125\n", WEIGHTED),
        ("0,4,1\n4,0,2\n1,2,0\n", WEIGHTED),
        (",a,b,c\na,0,4,1\nb,4,0,2\nc,1,2,0\n", WEIGHTED),
        ("0,1\na,b\nb,c\nc,a\n", TRIANGLE),
        ("Friends\na,b\nb,c\nc,a\n\nFrom a survey\n", TRIANGLE),
        ('"#a",b\nb,c\nc,#a\n', {"#ab": 1, "bc": 1, "#ac": 1}),
    ],
)
def test_a_graph_in_text_is_read_as_meant(weights, text, expected):
    assert weights(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b\nb c\nc a\nd", "line 4: 'd' begins no whole edge"),
        ("ann,bob\n\nbob,cy\n\ncy,ann\n\nbo", "line 7: 'bo' begins no whole edge"),
        ("a\nb c\nc a\na b\n", "line 1: 'a' begins no whole edge"),
        ("1 2\n2 3\n3 1\n3", "line 4: it has 1 cells"),
        ("a b\nb c 2\nc a 1\n", "line 1: it has one cell fewer"),
        ("1 2\n2 3 2\n3 1 1\n", "line 1: it has one cell fewer"),
        ("source,target\n1,2,5\n2,3,4\n3,1,2\n", "line 1: it has one cell fewer"),
        ("source,target,weight\na,b,0,5\nb,c,1,5\n", "line 1: it has one cell fewer"),
        (",b,4\nb,c,2\nc,a,1\nc,d,1\n", "line 1: an edge needs"),
        ("hub 1\n1 2\n2 3\n", "line 1: .* header or an edge"),
        ("3 3\n1 2\n2 3\n3 1\n", "line 1: it could count the nodes"),
        ("from,to,w\na,b,1\nfrom,to,w\nb,c,2\n", "line 3: it repeats the header"),
        ("a b\nb c\nc a\nSource: survey\n", "line 4: it could be a footer"),
        ("a,#b\n#b,c\nc,a\n", "line 2: it could be a comment or an edge"),
        ("a,b\n#N/A,c\nc,a\n", "line 2: '#N/A' is a spreadsheet's error"),
        ("1,2.0\n2,3.0\n3,1.0\n", "line 1: '2.0' and '2' would be two nodes"),
        ('source,target,kind\na,b,x\nb,c,"y\nc,a,z\n', "line 3: a quotation mark is left open"),
        ("source,target,rating\na,b,4\nb,c,two\nc,a,1\n", "line 3: 'two' is not a number"),
        ("source,target,rating\na,b,4\nb,c,NaN\nc,a,1\n", "line 3: a weight is missing"),
    ],
)
def test_a_line_that_may_be_misread_is_refused(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load(text, graph=True)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("source,target,year,calls\na,b,7,4\nb,c,8,2\nc,a,9,1\n", "G.csv"),
        ("a b {'year': 7, 'calls': 4}\nb c {'year': 8, 'calls': 2}\nc a {'year': 9, 'calls': 1}\n", "G.edges"),
        (gml("year 7 calls 4", "year 8 calls 2", "year 9 calls 1"), "G.gml"),
    ],
)
def test_several_numeric_columns_need_a_choice(weights, text, name):
    with pytest.raises(ValueError, match="'year', 'calls' .* --weight COLUMN"):
        weights(text, name)
    with pytest.raises(ValueError, match="'cals', but the edges have 'year', 'calls'"):
        weights(text, name, weight="cals")
    assert weights(text, name, weight="calls") == WEIGHTED
    assert weights(text, name, unweighted=True) == TRIANGLE


@pytest.mark.parametrize("text", ["source,target,Sign,year\na,b,1,7\nb,c,-1,8\nb,a,1,9\n", "0,1,0\n1,0,-1\n0,-1,0\n"])
def test_negative_weights_make_a_signed_graph(weights, text):
    assert weights(text) == {"ab": 1, "bc": -1}


def test_signs_are_not_dropped_for_a_weight(weights):
    with pytest.raises(ValueError, match="'weight', 'sign' could be"):
        weights("source,target,weight,sign\na,b,2,1\nb,c,3,-1\n")


def test_names_that_look_the_same_are_one_node_and_similar_ones_are_noted(load, notes):
    _, names = load("source,target\nAnn Lee,Bo\nAnn\u00a0Lee,Cy\nCy,BO\n", graph=True)
    assert names == ["Ann Lee", "Bo", "Cy", "BO"]
    assert notes == ["these names are nearly the same, but are different nodes: ('Bo', 'BO')"]


def test_whatever_is_left_out_is_noted(load, notes):
    load("Friends\nsource,target,kind\na,b,x\n#b,d,x\nb,a,x\nb,b,y\nb,c,y\n", graph=True)
    expected = ["footnotes: 1", "comments: 4", "not used: 'kind'", "itself are left out: 1", "largest weight: 1"]
    assert all(part in note for part, note in zip(expected, notes, strict=True))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (gml("weight 4e-05", "weight 2E-05", "weight 1.0e-05"), "G.gml"),
        (gml("value 4", 'value "2"', ""), "G.gml"),
        (gml('value 4\n# a 5" disk\n', 'value 2 kind "1e5 # graph ["', "value 1"), "G.gml.gz"),
        (graphml(), "G.graphml"),
        (graphml('attr.name="weight"><default>2</default>', ("4", None, "1")), "G.graphml.gz"),
        ("a b 4\nb c 2\nc a 1\n", "G.edges.gz"),
        (market("coordinate real symmetric", "3 3 3\n2 1 4\n3 2 2\n3 1 1\n"), "G.mtx.gz"),
    ],
)
def test_weights_are_found_in_every_format(weights, text, name):
    assert weights(text, name) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (gml("weight 1.5D+02", "", ""), "G.gml", r"line 5: '1.5D\+02' is not a number"),
        (gml("weight 1", "weight NaN", ""), "G.gml", "from 'b' to 'c' has the weight nan"),
        (gml("", "", "") * 2, "G.gml", "line 9 begins a second graph"),
        (graphml(extra='<node id="d"><graph><node id="e"/></graph></node>'), "G.graphml", "2 graphs"),
        (graphml(extra="</graph><graph>"), "G.graphml", "2 graphs"),
        (graphml(extra="<hyperedge/>"), "G.graphml", "hyperedges"),
        (graphml(extra='<node id="a"/>'), "G.graphml", "two nodes have the id 'a'"),
        (graphml(data=("4", "0,5", "1")), "G.graphml", "has the Weight '0,5'"),
    ],
)
def test_a_graph_file_that_would_lose_something_is_refused(load, text, name, cause):
    with pytest.raises(ValueError, match=cause):
        load(text, name)


@pytest.mark.parametrize("body", ["2 2 1\n2 1 1.5D+02\n", "2 2 1\n\n 2\t1 +150 ", "2 2 1\r\n1 2 1.5e+2\r\n\r\n"])
def test_matrix_market_values_are_read_whole(load, body):
    assert load(market("coordinate real symmetric", body), "Y.mtx")[0].tolist() == [[0, 150], [150, 0]]


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("coordinate real general", "2 2 1\n1 2 0,75\n", "line 4 should hold .* '1 2 0,75'"),
        ("coordinate integer general", "2 2 1\n1 2 1e3\n", "line 4 should hold .* integer"),
        ("coordinate pattern general", "2 2 1\n1 2 5\n", "line 4 should hold a row, a column, but"),
        ("coordinate real general", "2 2 1\n1 2 3 4\n", "line 4 should hold"),
        ("array real symmetric", "2 2\n1\n2\n", "line 3 calls for 3 entries, but 2 follow"),
        ("array real general", "900000 900000\n1\n", "but 1 follow"),
        (
            "coordinate real symmetric",
            "2 2 3\n2 1 5\n1 1 1\n1 2 5\n",
            r"line 6 repeats the entry \(1, 2\); .* triangle",
        ),
        ("coordinate real general", "2 2 2\n2 1 5\n\n2 1 5\n", r"line 6 repeats the entry \(2, 1\)"),
    ],
)
def test_broken_matrix_market_is_refused_with_its_line(load, kind, body, cause):
    with pytest.raises(ValueError, match=cause):
        load(market(kind, body), "Y.mtx")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("Y.csv", lambda path, A: np.savetxt(path, A, delimiter=",")),
        ("Y.txt.gz", np.savetxt),
        ("Y.npy", np.save),
        ("Y.npz", np.savez),
        ("Y.npz", lambda path, A: save_npz(path, csr_array(A))),
        ("Y.mat", lambda path, A: scipy.io.savemat(path, {"outer": {"inner": {"A": A}}})),
        ("Y.mtx", scipy.io.mmwrite),
        ("Y.mtx", lambda path, A: scipy.io.mmwrite(path, coo_array(A))),
    ],
)
def test_nan_is_a_missing_entry_and_is_counted(tmp_path, notes, name, write):
    A = nx.to_numpy_array(nx.complete_graph(5))
    A[0, 1] = A[1, 0] = np.nan
    write(tmp_path / name, A)
    assert read(Request(tmp_path / name, note=notes.append))[0].tolist() == np.ma.masked_invalid(A).tolist()
    assert len(read(Request(tmp_path / name, graph=True, note=notes.append))[0].weights) == 9
    assert notes == ["2 of 25 entries are missing", "2 of 25 entries are missing, taken as no edge"]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("# my matrix\n0 1 2\n1 0 3\n2 3 0\n", None),
        ("#9,9,9\n0,1,2\n1,0,3\n2,3,0\n", None),
        ("# a,b,c\n0,1,2\n1,0,3\n2,3,0\n", ["a", "b", "c"]),
        (",#1,#2,#3\n#1,0,1,2\n#2,1,0,3\n#3,2,3,0\n", ["#1", "#2", "#3"]),
        (",B,A,C\na,1,0,2\nb,0,1,3\nc,3,2,0\n", ["a", "b", "c"]),
        (",X7,a.b,c\na b,1,0,2\n7,0,1,3\nc,3,2,0\n", ["a b", "7", "c"]),
    ],
)
def test_comments_and_labels_of_a_matrix_are_told_apart(load, text, labels):
    Y, names = load(text)
    assert (Y.tolist(), names) == ([[0, 1, 2], [1, 0, 3], [2, 3, 0]], labels)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b,d\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "line 1: .* the row 'c' has no column"),
        ("1,?,2\n?,1,3\n2,3,1\n", r"line 1: '\?' is not a number"),
        (",,,\n1.5,,,\n2.5,3.5,,\n4.5,5.5,6.5,\n", "padding or missing entries"),
    ],
)
def test_a_matrix_that_could_be_another_is_refused(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load(text)


@pytest.mark.parametrize("shape", [(2 * 10**9,) * 2, (5 * 10**6,) * 2, (5000,) * 3])
@pytest.mark.parametrize("graph", [False, True])
def test_a_tiny_sparse_file_of_huge_dimension_is_refused(tmp_path, shape, graph):
    save_npz(tmp_path / "Y.npz", coo_array(([1.0], [[k] for k in range(len(shape))]), shape=shape))
    with pytest.raises(ValueError, match="rows empty|square matrix"):
        read(Request(tmp_path / "Y.npz", graph=graph))


def test_damaged_files_are_refused(tmp_path):
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(b"0,1\n1,0\n")[:-6])
    (tmp_path / "new.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    np.savez(tmp_path / "wild.npz", format="csr", shape=[2, 2], data=[1.0], indices=[99], indptr=[0, 1, 1])
    with open(tmp_path / "two.npy", "wb") as file:
        np.save(file, np.eye(2))
        np.save(file, np.eye(2))
    causes = {"cut.csv.gz": "gzip", "new.mat": "save it with -v7", "wild.npz": "indices", "two.npy": "more data"}
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            read(Request(tmp_path / name))
