"""Which column or attribute of the edges is their weight, and what a list of weighted edges stands for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from estimators.core.inputs import Array
from estimators.core.limits import afford

from .cells import MISSING, is_number
from .request import Request, listing

_WEIGHT = re.compile(r"weights?", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(.*[ _.])?id|suid|index|key|label|unnamed: 0|#|", re.IGNORECASE)
_SAMPLE = 200  # values enough to tell a column of numbers from one of text
_BYTES_AN_ENTRY = 24  # of a signed matrix: it, its triangle and their sum, in doubles


@dataclass(frozen=True, eq=False)
class SignedMatrix:
    """A network with negative weights. Degrees mean nothing where weights cancel, so it is analyzed as a matrix."""

    entries: Array


def choose_weight(request: Request, attributes: Mapping[str, Iterable[Any]]) -> str | None:
    """The attribute that --weight names, else the one called weight, else the only one that holds numbers."""
    if request.unweighted:
        return None
    if request.weight is not None:
        if request.weight not in attributes:
            have = listing(attributes) or "nothing named besides their ends"
            raise ValueError(f"{request.path}: --weight names {request.weight!r}, but the edges have {have}")
        return request.weight
    named = [name for name in attributes if _WEIGHT.fullmatch(name)]
    candidates = named or [
        name for name, values in attributes.items() if not _IDENTIFIER.fullmatch(name) and _are_numbers(values)
    ]
    if len(candidates) > 1:
        raise ValueError(
            f"{request.path}: each of {listing(candidates)} could be the edges' weight: "
            "choose one with --weight COLUMN, or pass --unweighted"
        )
    if candidates and not named:
        request.note(f"{candidates[0]!r} is taken as the edges' weight; if it is none, pass --unweighted")
    if unused := [name for name in attributes if name and name not in candidates]:
        request.note(f"these data on the edges are not used: {listing(unused)}")
    return candidates[0] if candidates else None


def note_absent_weights(request: Request, attribute: str, count: int) -> None:
    if count:
        request.note(f"edges that have no {attribute!r} get the weight 1: {count} of them")


def _are_numbers(values: Iterable[Any]) -> bool:
    """Whether most are, so that a typing error is refused with its line and does not hide the column."""
    cells = (str(value).strip() for value in values if value is not None)
    sample = list(islice((cell for cell in cells if cell not in MISSING), _SAMPLE))
    numbers = list(filter(is_number, sample))
    return bool(sample) and len(numbers) >= len(sample) / 2


def adjacency(request: Request, A: coo_array, names: list[str]) -> coo_array | SignedMatrix:
    """The listed edges as they are, noting what a graph drops of them; or, if they have signs, their dense matrix."""
    low, high = np.minimum(A.row, A.col), np.maximum(A.row, A.col)
    if (A.data < 0).any():
        return _signed(request, coo_array((A.data, (low, high)), A.shape), names)
    if loops := np.count_nonzero(low == high):
        request.note(f"edges from a node to itself are left out: {loops} of them")
    codes = low.astype(np.int64) * len(names) + high  # one number for each pair of nodes
    pairs = np.sort(codes[low != high])
    if repeats := np.count_nonzero(np.diff(pairs) == 0):
        request.note(f"an edge listed again, in either direction, counts once, with its largest weight: {repeats} such")
    return A


def _signed(request: Request, upper: coo_array, names: list[str]) -> SignedMatrix:
    n = len(names)
    afford(f"{request.path}, as a signed matrix,", memory=_BYTES_AN_ENTRY * n * n, instead="pass --unweighted")
    Y = np.zeros((n, n))
    Y[upper.row, upper.col] = upper.data
    for k in np.flatnonzero(Y[upper.row, upper.col] != upper.data)[:1]:
        i, j = upper.row[k], upper.col[k]
        raise ValueError(
            f"{request.path}: the edge between {names[i]!r} and {names[j]!r} has the weights {upper.data[k]:g} and "
            f"{Y[i, j]:g}, but a signed network needs one weight for each pair"
        )
    negative = np.count_nonzero(upper.data < 0)
    request.note(f"{negative} of {upper.nnz} weights are negative, so this is read as a matrix with 0 for no edge")
    return SignedMatrix(Y + np.triu(Y, 1).T)
