"""A linear score without folds, for a table of few rows and many columns.

The difference of two entries of a column has mean zero whatever their laws and scales, and is independent of the rest
of that column. So each pair is held out in turn, and predicted from the rest. That gives one term for each column.
"""

from itertools import combinations, pairwise
from math import sqrt

import numpy as np

from ...core.inputs import Array
from .holdout import Score, effective_count

_BLOCKS = 20  # of columns: each is scored with a vector from those before it
_MOST_COLUMNS = 2**15  # that are scored
_MODELS = 12  # of the fullest columns, whose copies are sought
_TELLING = 4  # entries, from which two columns do not agree by chance
_TIED = 1e-10  # of a column's sum of squares: a rest that varies less is constant


def pair_score(values: Array, seen: Array) -> Score:
    """`values` is 0 where it is not `seen`. The score does not depend on the columns' levels, given the vectors."""
    step = values.shape[1] // _MOST_COLUMNS + 1
    values, seen = values[:, ::step], seen[:, ::step]
    terms = column_terms(values, seen, _earlier_vectors(values, seen))
    terms[(terms > 0) & _are_copies(values, seen)] = 0
    if not terms.any():
        return Score(0.0, 1.0)
    terms /= np.abs(terms).max()
    deviations = terms - terms.mean()
    # The rare terms of a skewed noise oppose the others, and the sum is high whenever few of them occur.
    skewness = min(float(np.sum(deviations**3)) / (float(deviations @ deviations) ** 1.5 or 1), 0.0)
    return Score(float(terms.sum()), sqrt(terms @ terms), max(effective_count(terms), 1), skewness)


def column_terms(x: Array, seen: Array, u: Array) -> Array:
    """The sum over pairs of (u_a - u_b) (x_a - x_b), times the slope of u on x in the rest of the column.

    That slope cancels the column's unit. It has no mean from a rest of two, and its weight is then 0.
    """
    u = u * seen
    rest = np.maximum(seen.sum(axis=0) - 2, 2)
    sum_x, sum_u, sum_xx, sum_xu = (each.sum(axis=0) for each in (x, u, x * x, x * u))
    terms = np.zeros(x.shape[1])
    for a, b in combinations(range(len(x)), 2):
        rest_x, rest_u = sum_x - x[a] - x[b], sum_u - u[a] - u[b]
        squares = sum_xx - x[a] ** 2 - x[b] ** 2 - rest_x**2 / rest
        products = sum_xu - x[a] * u[a] - x[b] * u[b] - rest_x * rest_u / rest
        usable = seen[a] & seen[b] & (squares > _TIED * sum_xx)
        terms += (u[a] - u[b]) * (x[a] - x[b]) * products / np.where(usable, squares, np.inf)
    return terms * (rest - 2)


def _unit_columns(values: Array, seen: Array) -> Array:
    centered = (values - values.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)) * seen
    norms = np.linalg.norm(centered, axis=0)
    return centered / np.where(norms > 0, norms, 1)


def _are_copies(values: Array, seen: Array) -> Array:
    """Which columns without ties are an exact image of one that many share.

    A column in which no rare value has occurred lists the rows' scales. It must not count for a spike.
    """
    columns = _unit_columns(values, seen)
    ordered = np.sort(np.where(seen, columns, np.nan), axis=0)
    untied = ~(np.diff(ordered, axis=0) < _TIED).any(axis=0) & (seen.sum(axis=0) >= _TELLING)
    copies = np.zeros(len(untied), dtype=bool)
    for j in np.flatnonzero(untied)[np.argsort(-seen.sum(axis=0)[untied], kind="stable")][:_MODELS]:
        if not copies[j]:
            both = seen & seen[:, [j]]
            model = _unit_columns(values[:, [j]] * both, both)
            cosines = np.einsum("ij,ij->j", model, _unit_columns(values * both, both))
            images = untied & (np.abs(cosines) > 1 - _TIED) & (both.sum(axis=0) >= _TELLING)
            copies |= images & (np.count_nonzero(images) > 2)
    return copies


def _earlier_vectors(values: Array, seen: Array) -> Array:
    """For each column, the top left singular vector of the earlier blocks. So the terms sum to a martingale."""
    centered = _unit_columns(values, seen)
    # Blocks are interleaved, since a table may be sorted so that all of its signal comes last.
    blocks = [slice(start, None, _BLOCKS) for start in range(min(_BLOCKS, values.shape[1]))]
    vectors, gram = np.zeros(values.shape), np.zeros((len(values), len(values)))
    for earlier, block in pairwise(blocks):
        gram += centered[:, earlier] @ centered[:, earlier].T
        vectors[:, block] = np.linalg.eigh(gram)[1][:, -1:]
    return vectors
