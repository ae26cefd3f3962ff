"""Gaps in the data (NaN or missing entries) at places that a family never reads."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from ..core.inputs import Array, fill_diagonal_gaps
from .family import Family
from .template import block_orders
from .walks import Walks


def fill_unread_gaps(family: Family, Y: Any) -> Array:
    """Y with 0 for the gaps on its diagonal, except where the family reads it. Leading axes are a batch.

    >>> from estimators import walk
    >>> Y = [[float("nan"), 2.0], [2.0, 1.0]]
    >>> fill_unread_gaps(walk(2), Y)[0].tolist(), fill_unread_gaps(Family([(0, 0), (0, 1)]), Y)[0].tolist()
    ([0.0, 2.0], [nan, 2.0])
    """
    return fill_diagonal_gaps(Y, family.order, read=_repeating_edges(family))


def _repeating_edges(family: Family) -> Iterator[tuple[int, ...]]:
    """Each edge that repeats a vertex, in every order in which it is read. Nothing is listed until it is asked for."""
    factors = [factor for factor in family.factors if not isinstance(factor, Walks)]  # a walk never stays put
    edges = {edge for factor in factors for template, _ in factor.factored for edge in template.blocks}
    for edge in edges:
        if len(set(chain(*edge))) < family.order:
            yield from {tuple(chain(*order)) for order in block_orders(edge)}
