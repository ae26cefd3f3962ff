"""Which column or attribute of the edges is their weight, and what a list of weighted edges stands for."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from .cells import is_number
from .grid import MISSING
from .request import Request, listing

_WEIGHT = re.compile(r"weights?", re.IGNORECASE)
_SIGN = re.compile(r"signs?", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(.*[ _.])?id|suid|index|key|label|unnamed: 0|#|", re.IGNORECASE)
_SAMPLE = 200  # values enough to tell a column of numbers from one of text


def choose_weight(request: Request, attributes: Mapping[str, Iterable[Any]]) -> str | None:
    """The attribute that --weight names, else the one called weight or sign, else the only one that holds numbers."""
    if request.unweighted:
        return None
    if request.weight is not None:
        if request.weight not in attributes:
            have = listing(attributes) or "nothing named besides their ends"
            raise ValueError(f"{request.path}: --weight names {request.weight!r}, but the edges have {have}")
        return request.weight
    named = [name for name in attributes if _WEIGHT.fullmatch(name)]
    signs = [name for name, values in attributes.items() if _SIGN.fullmatch(name) and _are_numbers(values)]
    named += signs  # beside a weight, the user must choose: dropping the signs would change every edge's meaning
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


def adjacency(request: Request, A: coo_array, names: list[str]) -> coo_array:
    """The listed edges as they are, noting what a graph drops of them."""
    low, high = np.minimum(A.row, A.col), np.maximum(A.row, A.col)
    if negative := np.count_nonzero(A.data < 0):
        request.note(f"{negative} of {A.nnz} weights are negative, so the graph is signed")
    if loops := np.count_nonzero(low == high):
        request.note(f"edges from a node to itself are left out: {loops} of them")
    codes = low.astype(np.int64) * len(names) + high  # one number for each pair of nodes
    pairs = np.sort(codes[low != high])
    if repeats := np.count_nonzero(np.diff(pairs) == 0):
        kept = "its largest weight of each sign" if negative else "its largest weight"
        request.note(f"an edge listed again, in either direction, counts once, with {kept}: {repeats} such")
    return A
