"""Which blocks each join multiplies. This depends on the number of colors, but not on n, Y or the coloring.

A table stores its blocks by assignment (the colors of its axes, in lexicographic order), and within an assignment by
the colexicographic rank of the color set among the sets of the remaining colors.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from .program import ColorProgram
from .tables import ColorTable, Join, Operand, Twins

_KEPT_BYTES, _KEPT = 2**25, 16  # so many indexes of at most this size are kept between calls: half a GiB at most
_SLICE = 2**16  # color sets ranked at a time
_LARGEST_RANK = 2**31 - 1  # ranks are int32


class Access(NamedTuple):
    """Where a join finds the blocks of one table, for each of its assignments."""

    rows: Array  # the table's assignment
    vertices: Array  # the join's vertex on each stored axis
    kinds: Array  # assignments are of a kind if the join's other colors fall alike among those free for the table
    ranks: Array  # of the color set: by kind, by set of the right operand, and by set of the left one


@dataclass(frozen=True, eq=False)
class JoinIndex:
    assignments: Array  # the colors of the join's vertices
    left_layout: Array  # the vertices of H, M, K
    right_layout: Array  # the vertices of H, K, N
    left: Access
    right: Access
    out: Access


@dataclass(frozen=True, eq=False)
class Index:
    assignments: dict[ColorTable, Array]
    joins: dict[Join, JoinIndex]


def index_for(program: ColorProgram) -> Index:
    return _kept_index(program) if program.index_bytes <= _KEPT_BYTES else _index(program)


def _index(program: ColorProgram) -> Index:
    stored = {table: _assignments(program.colors, table.arity, table.twins) for table in program.tables}
    return Index(stored, {join: _join_index(join, program.colors, stored) for join in program.joins})


_kept_index = lru_cache(maxsize=_KEPT)(_index)


def _assignments(colors: int, vertices: int, increasing: Twins) -> Array:
    """Every way to give the vertices different colors that increase along each group, in lexicographic order."""
    before = {v: u for group in increasing for u, v in pairwise(group)}
    rows = np.empty((1, 0), dtype=np.int32)
    for v in range(vertices):
        free = np.ones((len(rows), colors), bool)
        if v in before:
            free &= np.arange(colors) > rows[:, before[v], None]
        np.put_along_axis(free, rows, False, axis=1)
        row, color = np.nonzero(free)
        rows = np.column_stack([rows[row], color.astype(np.int32)])
    return rows


def _join_index(join: Join, colors: int, stored: dict[ColorTable, Array]) -> JoinIndex:
    assignments = _assignments(colors, sum(join.groups), join.increasing)
    if join.left.table.arity > join.arity:  # visit the larger table in order, for the cache
        assignments = assignments[np.lexsort(assignments[:, join.left.vertices[::-1]].T)]
    # The color sets of the right operand, those of the left one beside each, and their unions.
    spare = colors - sum(join.groups)
    rights = _subsets(spare, join.right.table.interior)[None, :, None]
    lefts = _skipping(_subsets(spare - rights.shape[-1], join.left.table.interior), rights)
    both = np.concatenate([lefts, np.broadcast_to(rights, (*lefts.shape[:3], rights.shape[-1]))], axis=-1)

    out = Operand(join, tuple(range(join.arity)))
    H, M, N, K = np.split(np.arange(sum(join.groups)), np.cumsum(join.groups[:3]))
    access = partial(_access, assignments, stored, colors)
    return JoinIndex(
        assignments,
        left_layout=np.concatenate([H, M, K]),
        right_layout=np.concatenate([H, K, N]),
        left=access(join.left, lefts, absorbs=False),
        right=access(join.right, rights, absorbs=False),
        out=access(out, both, absorbs=True),
    )


def _access(
    assignments: Array, stored: dict[ColorTable, Array], colors: int, operand: Operand, sets: Array, absorbs: bool
) -> Access:
    """`sets` number the colors that the assignment leaves free. A table that `absorbs` adds the summed colors."""
    # 1. The table's own assignment, with its twins in the order of their colors.
    table = operand.table
    vertices = np.tile(np.array(operand.vertices, np.int32), (len(assignments), 1))
    for group in table.twins:
        twins = vertices[0, group]
        vertices[:, group] = twins[np.argsort(assignments[:, twins], axis=1)]
    own = np.take_along_axis(assignments, vertices, axis=1)
    rows = np.searchsorted(_codes(stored[table], colors), _codes(own, colors))
    if not table.interior:
        return Access(rows, vertices, np.zeros_like(rows), np.zeros((1, *sets.shape[1:3]), np.int32))
    # 2. The join's other colors, numbered among those that are free for the table. They decide the kind.
    others = np.delete(assignments, operand.vertices, axis=1)
    own_below = (own[:, None, :] < others[:, :, None]).sum(axis=2, dtype=np.int32)
    others = np.sort(others - own_below, axis=1)
    _, first, kinds = np.unique(_codes(others, colors), return_index=True, return_inverse=True)
    # 3. For each kind, the rank of each set c_0 < c_1 < ...: the sum of C(c_k, k + 1).
    ranks = np.zeros((len(first), *sets.shape[1:3]), np.int32)
    # Larger binomials are never looked up, since a table has fewer sets than that.
    binomials = np.array(
        [[min(comb(c, k + 1), _LARGEST_RANK) for c in range(colors)] for k in range(table.interior)], np.int32
    )
    step = max(_SLICE // ranks[0].size, 1)
    for start in range(0, len(first), step):
        taken = others[first[start : start + step], None, None, :]
        found = _skipping(sets, taken)
        if absorbs:
            taken = np.broadcast_to(taken, (*found.shape[:3], taken.shape[-1]))
            found = np.sort(np.concatenate([found, taken], axis=-1), axis=-1)
        for k, binomial in enumerate(binomials):
            ranks[start : start + step] += binomial[found[..., k]]
    return Access(rows, vertices, kinds, ranks)


def _codes(rows: Array, colors: int) -> Array:
    """Numbers in the order of the rows."""
    return np.ravel_multi_index((np.zeros(len(rows), int), *rows.T), (1,) + (colors,) * rows.shape[1])


def _subsets(items: int, size: int) -> Array:
    return np.array(list(combinations(range(items), size)), dtype=np.int32).reshape(comb(items, size), size)


def _skipping(values: Array, taken: Array) -> Array:
    """The values-th numbers that are not taken. `taken` increases along its last axis; the other axes broadcast."""
    values = values + np.zeros((*taken.shape[:-1], 1), np.int32)
    for k in range(taken.shape[-1]):
        values += values >= taken[..., k, None]
    return values
