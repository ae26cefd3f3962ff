"""What the built-in models share in reading their parameters."""

from collections.abc import Hashable, Sequence
from inspect import signature
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from ..core.inputs import Array
from .arithmetic import Arithmetic


def called(model: Any, *arguments: Any, **keywords: Any) -> str:
    """A model's name: the call that made it, without the keywords that have their default."""
    defaults = {name: parameter.default for name, parameter in signature(type(model)).parameters.items()}
    given = [f"{key}={value!r}" for key, value in keywords.items() if repr(value) != repr(defaults.get(key))]
    return f"{type(model).__name__}({', '.join([*map(str, arguments), *given])})"


def square_table(name: str, table: Any) -> Array:
    """A nested list, an array or a sympy matrix with equal sides, as an array of its entries."""
    entries = np.array(table.tolist() if hasattr(table, "tolist") else table, dtype=object)
    if entries.ndim < 2 or len(set(entries.shape)) > 1 or not entries.size:
        raise ValueError(f"{name} must be a square table, with a row and a column for each block, not {table!r}")
    for entry in entries.flat:
        Arithmetic().value(f"an entry of {name}", entry)
    return entries


def check_symmetric(name: str, table: Array) -> None:
    for axis in range(table.ndim - 1):
        if not (table == table.swapaxes(axis, axis + 1)).all():
            raise ValueError(f"{name} must be symmetric, but is {table.tolist()}")


def sort_names(sorts: Sequence[Hashable] | None, count: int) -> tuple[str, ...]:
    names = tuple(map(str, range(count) if sorts is None else sorts))
    if len(set(names)) != count or len(names) != count:
        raise ValueError(f"sorts must hold {count} distinct names, one for each block, not {sorts!r}")
    return names


def every_kind(sorts: Sequence[str], order: int) -> list[tuple[str, ...]]:
    """The kinds of entries of a model in which all exist."""
    return list(combinations_with_replacement(sorts, order))
