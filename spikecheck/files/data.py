"""A user's file as input for `recover` and `detect`. Nothing is ever unpickled."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import estimators as est
from estimators.limits import afford

from .cells import split
from .edges import edges, named_columns
from .matrix import matrix
from .text import read_text


@dataclass(frozen=True)
class Request:
    path: Path
    graph: bool = False
    labeled: bool | None = None  # whether a table has labels, or an edge list a header
    key: str | None = None  # the array to take from a file that holds several


Read = tuple[Any, list[str] | None]


def read(request: Request) -> Read:
    """The matrix, tensor or graph in a file, and a label for each index if the file has them."""
    path = request.path
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise ValueError(f"{path}: {suffix} files are not read; save the data as CSV or .npy")
    if request.key and suffix not in (".npz", ".mat"):
        raise ValueError(f"--key chooses an array in a .npz or .mat file, and {path} is neither")
    if suffix in _GRAPHS + _EDGE_LISTS:
        request = replace(request, graph=True)
    path.open("rb").close()  # so that a missing file is reported as missing, not as damaged
    data, labels = _READERS.get(suffix, _delimited)(request)
    if request.graph:
        return (est.from_graph(data) if suffix in _GRAPHS else est.from_graph(data, labels=labels)), labels
    if scipy.sparse.issparse(data):
        afford(f"{path}, as a dense matrix,", memory=8 * data.shape[0] * data.shape[-1], instead="pass --graph")
        data = data.toarray()
    return data, labels


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    """The libraries' readers raise exceptions of every kind on a damaged file."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"{path} cannot be read as {kind}: {error or type(error).__name__}") from error


def _delimited(request: Request) -> Read:
    text = read_text(request.path)
    if text.startswith("%%MatrixMarket"):
        return _matrix_market(request)
    cells = split(request.path, _without_attributes(text) if request.graph else text)
    del text
    height, width = cells.table.shape
    adjacency = abs(height - width) <= 1 and (width > 4 or (width == 4 and not named_columns(cells)))
    if request.graph and not adjacency:
        return edges(cells, request.labeled)
    return matrix(cells, request.labeled)


def _without_attributes(text: str) -> str:
    """networkx ends each line of an edge list with a dictionary, of which only the weight matters."""
    weighted = "{'weight':" in text or ", 'weight':" in text

    def weight(attributes: re.Match[str]) -> str:
        found = re.search(r"'weight': (?:np\.\w+\()?([^,})]+)", attributes[2])
        return f"{attributes[1]}{found[1] if found else 1}" if weighted else ""

    return re.sub(r"(?m)([ ,;\t])(\{(?:'.*)?\})$", weight, text)


def _numpy(request: Request) -> Read:
    with _reading(request.path, "a NumPy file of numbers (pickled objects are never loaded)"):
        with request.path.open("rb") as file:
            if file.read(2) not in (b"\x93N", b"PK"):
                raise ValueError("it is neither a .npy array nor a .npz archive")
        stored = np.load(request.path, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            return stored, None
        with stored:
            if {"format", "shape", "data"} <= set(stored.files):
                return scipy.sparse.load_npz(request.path), None
            arrays = {name: stored[name] for name in stored.files if request.key in (None, name)} or dict.fromkeys(
                stored
            )
    return _choose(request, arrays), None


def _matlab(request: Request) -> Read:
    from scipy.io import loadmat

    with _reading(request.path, "a MATLAB file (save it with -v7, not -v7.3)"):
        variables = loadmat(request.path, appendmat=False, spmatrix=False)
    arrays: dict[str, Any] = {}
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:  # a struct, such as Problem.A
            arrays |= {f"{name}.{field}": value[field].item() for field in value.dtype.names}
        elif not name.startswith("__"):
            arrays[name] = value
    return _choose(request, arrays), None


def _choose(request: Request, arrays: dict[str, Any]) -> Any:
    """The array that --key names, or else the only one that is square."""
    shapes: dict[str, tuple[int, ...]] = {name: getattr(array, "shape", ()) for name, array in arrays.items()}
    square = [name for name, shape in shapes.items() if len(shape) > 1 and len(set(shape)) == 1 and shape[0] > 1]
    if request.key in arrays or (request.key is None and len(square) == 1):
        return arrays[request.key or square[0]]
    if request.key or not square:
        wanted = repr(request.key) if request.key else "with equal sides"
        raise ValueError(f"{request.path} has no array {wanted}; it holds {', '.join(arrays) or 'nothing'}")
    raise ValueError(f"{request.path} holds several square arrays ({', '.join(square)}): choose one with --key")


def _matrix_market(request: Request) -> Read:
    from scipy.io import mmread

    text = read_text(request.path)
    with _reading(request.path, "Matrix Market"):
        return mmread(io.BytesIO(text.strip().encode() + b"\n"), spmatrix=False), None


def _gml(request: Request) -> Read:
    import networkx as nx

    # Published files repeat edges without declaring a multigraph, which networkx would refuse.
    text = re.sub(r"(?m)^\s*multigraph\s+\d[ \t]*", "", read_text(request.path))
    text = re.sub(r'(?m)^([^"\n#]*\bgraph\s*\[)', r"\1 multigraph 1", text, count=1)
    with _reading(request.path, "GML"):
        return _named(nx.parse_gml(text, label=None))


def _graphml(request: Request) -> Read:
    import networkx as nx

    with _reading(request.path, "GraphML"):
        return _named(nx.read_graphml(request.path))


def _named(G: Any) -> Read:
    """Nodes go by their `label` or `name` if each has its own, and otherwise by their ids."""
    for attribute in ("label", "name"):
        names = [name for _, name in G.nodes(data=attribute)]
        if None not in names and len(set(map(str, names))) == len(names):
            return G, list(map(str, names))
    return G, list(map(str, G))


_GRAPHS = (".gml", ".graphml")
_EDGE_LISTS = (".edges", ".edgelist")
_UNREAD = (".pkl", ".pickle", ".gpickle", ".xls", ".xlsx", ".ods", ".rds", ".rdata", ".parquet", ".h5", ".gz", ".zip")
_READERS: dict[str, Callable[[Request], Read]] = {
    ".npy": _numpy,
    ".npz": _numpy,
    ".mat": _matlab,
    ".mtx": _matrix_market,
    ".gml": _gml,
    ".graphml": _graphml,
}
