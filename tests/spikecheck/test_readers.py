import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from spikecheck.files.cells import split
from spikecheck.files.data import Request, read
from spikecheck.files.edges import edges

Y = [[0.5, -1.25, 2.0], [-1.25, 0.0, 3.5], [2.0, 3.5, 1.0]]
ABC = ["a", "b", "c"]
BARE = "0.5,-1.25,2\n-1.25,0,3.5\n2,3.5,1\n"
NAMED = ",a,b,c\na,0.5,-1.25,2\nb,-1.25,0,3.5\nc,2,3.5,1\n"


def european(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="Y.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (BARE, None),
        (NAMED, ABC),
        ("\ufeff" + NAMED.replace("\n", "\r\n"), ABC),
        (BARE.replace("\n", "\r"), None),
        (european(BARE), None),
        ("sep=;\n" + european(NAMED), ABC),
        (european(NAMED).replace(";", "\t"), ABC),
        ('"0,5","-1,25",2\n"-1,25",0,"3,5"\n2,"3,5",1', None),
        (BARE.replace(",", "   ").replace("-", "−"), None),
        ("# saved by numpy\n" + BARE.replace(",", " "), None),
        (BARE.replace("\n", ",\n\n,,,\n"), None),
        ("Similarities\n\n" + NAMED + "\nSource: survey\n", ABC),
        ("Similarities,,,\n,,,\n" + NAMED, ABC),
        ("Similarities, 2026\n" + NAMED, ABC),
        ("Similarities, wave 2, final\n" + NAMED, ABC),
        ("".join(f",{line}\n" for line in NAMED.splitlines()), ABC),
        ("a,b,c\n" + BARE, ABC),
        ("0,1,2\n" + BARE, ["0", "1", "2"]),
        (NAMED.split("\n", 1)[1], ABC),
        ("gene" + NAMED, ABC),
        (",0,1,2\n0,0.5,-1.25,2\n1,-1.25,0,3.5\n2,2,3.5,1\n", ["0", "1", "2"]),
        (",007,010,9\n007,0.5,-1.25,2\n010,-1.25,0,3.5\n9,2,3.5,1\n", ["007", "010", "9"]),
        ('"","V1","V2","V3"\n"1",0.5,-1.25,2\n"2",-1.25,0,3.5\n"3",2,3.5,1\n', ["1", "2", "3"]),
        ('"","a","b","c"\n"1",0.5,-1.25,2\n"2",-1.25,0,3.5\n"3",2,3.5,1\n', ABC),
        ('"a" "b" "c"\n"a" 0.5 -1.25 2\n"b" -1.25 0 3.5\n"c" 2 3.5 1\n', ABC),
        (",c,a,b\na,2,0.5,-1.25\nb,3.5,-1.25,0\nc,1,2,3.5\n", ABC),
        (NAMED.replace("a", '"x, y"').replace("b", "p;q").replace("c", "NA"), ["x, y", "p;q", "NA"]),
        (NAMED.replace("a", "#1").replace("b", '"two\nlines"').replace("c", "=é"), ["#1", "two\nlines", "=é"]),
    ],
)
def test_a_matrix_reads_the_same_however_it_was_saved(saved, text, labels):
    found, names = read(Request(saved(text)))
    assert (found.tolist(), names) == (Y, labels)


def test_empty_cells_and_na_are_missing(saved):
    found, labels = read(Request(saved(",1.5,NA\n1.5,,2.5\nNA,2.5,\n")))
    assert (found.tolist(), labels) == ([[None, 1.5, None], [1.5, None, 2.5], [None, 2.5, None]], None)


def test_an_ambiguous_first_row_is_settled_by_the_flag(saved):
    path = saved(",7,3\n7,,4\n3,4,\n")
    with pytest.raises(ValueError, match="line 1: .* --labels or --no-labels"):
        read(Request(path))
    assert [len(read(Request(path, labeled=flag))[0]) for flag in (True, False)] == [2, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("words\n", "no table"),
        (BARE.replace(",3.5\n", "\n"), "line 2: it has 2 cells"),
        (BARE.replace(",2\n", "\n"), "line 1: it has 2 cells"),
        (BARE.replace("0,3.5", "0,oops"), "line 2: 'oops' is not a number"),
        (BARE.replace("0,3.5", "0,inf"), "line 2: 'inf' is not finite"),
        (BARE + "4,5.5,6\n", "not a square"),
        (NAMED.rsplit("c,", 1)[0], "not a square"),
        (",0,1,2\n0,0.5,-1.25,2\n1,-1.25,0,3.5\n", "not a square"),
        ("1\t1,250\n1,250\t7\n", "line 1: '1,250' may have a decimal mark or a thousands separator"),
        ("0.5;1,25\n1,25;7\n", "line 1: .* one decimal mark"),
        (BARE.replace("0.5", "#DIV/0!"), "line 1: "),
        (NAMED + "Total,1.25,2.25,6.5\n", "line 5: the row 'Total' is the sum"),
        (NAMED.replace("b", "é").encode("cp1252"), "line 1: this is not UTF-8"),
        ("source,target\n1,2\n2,3\n3,1\n", "pass --graph"),
    ],
)
def test_a_broken_table_names_the_line_and_the_cause(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(Request(saved(text)))


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("a,b\nb,c\nc,a\n", [1, 1, 1]),
        ("a;b;0,5\nb;c;2,5\nc;a;1,5\n", [0.5, 2.5, 1.5]),
        ('a,b,0.5\nb,c,"2,500.5"\nc,a,"1,000"\n', [0.5, 2500.5, 1000]),
        ("a;b;0,5\nb;c;2.500,5\nc;a;1.000\n", [0.5, 2500.5, 1000]),
        ("Source;Target;Weight\na;b;0,5\nb;c;2\nc;a;1\n", [0.5, 2, 1]),
        ("Id,Target,Type,Source\n1,b,Undirected,a\n2,c,Undirected,b\n3,a,Undirected,c\n", [1, 1, 1]),
        ("# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\na\tb\nb\tc\nc\ta\n", [1, 1, 1]),
        ("% comment here\na b 3\nb c 2\nc a 1\n", [3, 2, 1]),
        (",left,right\n0,a,b\n1,b,c\n2,c,a\n", [1, 1, 1]),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"3" "c" "a"\n', [1, 1, 1]),
        ("one,other,strength\na,b,3\nb,c,2\nc,a,1\n", [3, 2, 1]),
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(saved, text, weights):
    A, names = edges(split(saved(text), text), None)
    assert (names, A.row.tolist(), A.col.tolist(), A.data.tolist()) == (ABC, [0, 1, 2], [1, 2, 0], weights)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("left,right\na,b\nb,c\n", "line 1: .* header or an edge"),
        ("v1,v2\nv2,v3\nv3,v1\n", "line 1: .* header or an edge"),
        ("u v 2\nv w 1\n", "line 1: .* header or an edge"),
        ("source,target\n1,2\n3,\n", "line 3: an edge needs"),
        ("source,target,weight\n1,2,1\n3,1,\n", "line 3: a weight"),
        ("source,target\n", "no edge"),
    ],
)
def test_a_broken_edge_list_names_the_line_and_the_cause(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(Request(saved(text), graph=True))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("Y.npy", np.save),
        ("Y.npz", lambda path, A: np.savez(path, A=A, x=np.ones(3))),
        ("Y.npz", lambda path, A: scipy.sparse.save_npz(path, scipy.sparse.csr_array(A))),
        ("Y.mat", lambda path, A: scipy.io.savemat(path, {"A": A, "snr": 1.5})),
        ("Y.mat", lambda path, A: scipy.io.savemat(path, {"Problem": {"A": scipy.sparse.csc_array(A), "id": 3}})),
        ("Y.mtx", scipy.io.mmwrite),
        ("Y.mtx", lambda path, A: scipy.io.mmwrite(path, scipy.sparse.coo_array(A))),
    ],
)
def test_array_formats_read_whole_and_refuse_half_a_file(tmp_path, name, write):
    path = tmp_path / name
    write(path, np.array(Y))
    assert read(Request(path))[0].tolist() == Y
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(ValueError, match="cannot be read"):
        read(Request(path))


def test_several_arrays_need_a_key(tmp_path):
    np.savez(tmp_path / "two.npz", A=np.eye(3), B=Y)
    with pytest.raises(ValueError, match=r"\(A, B\): choose one with --key"):
        read(Request(tmp_path / "two.npz"))
    with pytest.raises(ValueError, match="no array 'C'; it holds A, B"):
        read(Request(tmp_path / "two.npz", key="C"))
    assert read(Request(tmp_path / "two.npz", key="B"))[0].tolist() == Y


def test_nothing_is_unpickled(tmp_path):
    witness = tmp_path / "unpickled"

    class Touch:
        def __reduce__(self):
            return witness.touch, ()

    np.save(tmp_path / "a.npy", np.array([[Touch()]]))
    np.savez(tmp_path / "b.npz", Y=np.array([[Touch()]]))
    for name in ("c.npy", "d.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(Touch()))
    for name in ("a.npy", "b.npz", "c.npy", "d.pkl"):
        with pytest.raises(ValueError, match=name):
            read(Request(tmp_path / name))
    assert not witness.exists()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("G.gml", nx.write_gml),
        ("G.graphml", nx.write_graphml),
        ("G.edges", nx.write_edgelist),
        ("G.txt", nx.write_weighted_edgelist),
        ("G.csv", lambda G, path: np.savetxt(path, nx.to_numpy_array(G), delimiter=",")),
    ],
)
def test_graph_formats_give_the_same_graph(tmp_path, name, write):
    import estimators as est

    G = nx.karate_club_graph()
    write(G, tmp_path / name)
    graph, names = read(Request(tmp_path / name, graph=True))
    order = np.argsort([int(name) for name in names or range(34)])
    assert graph.toarray()[np.ix_(order, order)] == pytest.approx(est.from_graph(G).toarray())


def test_gml_may_repeat_edges_without_saying_so(saved):
    nodes = "".join(f'node [ id {k} label "{name}" ]\n' for k, name in enumerate(ABC))
    links = "".join(f"edge [ source {s} target {t} ]\n" for s, t in [(0, 1), (0, 1), (1, 2), (2, 0)])
    assert read(Request(saved(f"graph [\ndirected 1\n{nodes}{links}]", "G.gml")))[1] == ABC


def test_both_spellings_of_an_accent_are_one_node(saved):
    text = "source,target\nJose\u0301,b\nb,Jos\u00e9\n"
    assert edges(split(saved(text), text), None)[1] == ["Jose\u0301", "b"]


def test_nodes_named_like_columns_lose_no_edge(saved):
    text = "v1,v2\nv2,v3\nv3,v1\n"
    assert [edges(split(saved(text), text), header)[0].nnz for header in (False, True)] == [3, 2]
