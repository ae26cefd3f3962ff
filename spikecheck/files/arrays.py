"""NumPy's and MATLAB's files of arrays. Nothing is ever unpickled."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import scipy.sparse

from .request import Read, Request, listing, reading

_HDF5_VERSION = 2  # what `matfile_version` calls MATLAB's -v7.3


def read_numpy(request: Request) -> Read:
    with reading(request.path, "a NumPy file of numbers (pickles are never loaded)"), request.path.open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            if file.read(1):
                raise ValueError("more data follow its first array; save several arrays with np.savez")
            return stored, None
        if {"format", "shape", "data"} <= set(stored):
            return _checked(scipy.sparse.load_npz(request.path)), None
        arrays = {name: stored[name] if request.key in (None, name) else None for name in stored}
    return _choose(request, arrays), None


def read_matlab(request: Request) -> Read:
    from scipy.io.matlab import loadmat, matfile_version

    with reading(request.path, "a MATLAB file"):
        if matfile_version(request.path, appendmat=False)[0] == _HDF5_VERSION:
            raise ValueError("it was saved with -v7.3; save it with -v7")
        variables = loadmat(request.path, appendmat=False, simplify_cells=True, spmatrix=False)
        arrays = {name: _checked(value) for name, value in _fields(variables)}
    return _choose(request, arrays), None


def _fields(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every variable and every field of a struct, by a name such as Problem.A."""
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, value


def _checked(array: Any) -> Any:
    """SciPy trusts the stored indices of a compressed matrix, and means the sum by entries in one place."""
    if hasattr(array, "check_format"):
        array.check_format(full_check=True)
    if hasattr(array, "sum_duplicates"):
        array.sum_duplicates()
    return array


def _choose(request: Request, arrays: dict[str, Any]) -> Any:
    """The array that --key names, or else the only one that is square, or else the only table."""
    square = [name for name, array in arrays.items() if _is_data(array) and len(set(array.shape)) == 1]
    tables = [name for name, array in arrays.items() if _is_data(array) and array.ndim == 2]
    kind, found = ("square arrays", square) if square and not request.table else ("tables", tables)
    if request.key is None and len(found) > 1:
        raise ValueError(f"{request.path} holds several {kind} ({', '.join(found)}): choose one with --key")
    chosen = request.key or next(iter(found), None)
    if chosen not in arrays:
        wanted = repr(request.key) if request.key else "that is a matrix, a table or a tensor with equal sides"
        raise ValueError(f"{request.path} has no array {wanted}; it holds {', '.join(arrays) or 'nothing'}")
    if request.key is None and len(arrays) > 1:
        request.note(f"the array is {chosen!r}; not used: {listing(name for name in arrays if name != chosen)}")
    return arrays[chosen]


def _is_data(array: Any) -> bool:
    shape: tuple[int, ...] = getattr(array, "shape", ())
    return len(shape) > 1 and min(shape) > 1 and array.dtype.kind in "biufc"
