"""`auto` for a symmetric matrix: the search, beside what else such a matrix may hold."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.inputs import Array
from ..data.entries import Entries, tame
from ..data.triangle import Triangle
from .candidates.block import rank_one_block
from .components.stages import several
from .judging.background import beside_background, is_real
from .judging.estimate import Estimate
from .judging.gram import COMMON_FACTOR, GRAM, gram_offset, may_be_correlations
from .request import Request
from .search import search

_BACKGROUND = ("wild_entries", "row_effects")  # the diagnostics that hold whichever direction is returned

_SHARED = 0.3  # the overlap above which a sparse direction holds a block


def estimate_matrix(Y: Array, seen: Array | None, request: Request, rng: np.random.Generator) -> Estimate:
    """`seen` marks the entries that are not missing, if any are."""
    n, center = len(Y), request.center
    origin = gram_offset(Y, seen)
    if center is None:  # inner products have no free offset: a constant in them is a common factor
        center = origin is None
    if n <= 3 and np.ptp(Y):  # three entries cannot tell an offset from a spike
        center = False
    triangle = Triangle(n)
    listed = None if seen is None else seen[triangle.mask]
    entries = tame(Y[triangle.mask], n, seen=listed, center=center, origin=origin or 0.0, pairs=True)
    if request.variance is not None:
        request = replace(request, variance=request.variance[triangle.mask])

    def strongest(entries: Entries, request: Request) -> Estimate:
        searched = partial(search, layout=triangle, center=center, request=request, rng=rng)
        return beside_background(searched, entries, triangle, center)

    first = strongest(entries, request)
    if origin is None and not first.judgement.has_structure:
        block = rank_one_block(Y, seen, entries)
        if block is not None and not _contains(first, block):
            background = {key: value for key, value in first.diagnostics.items() if key in _BACKGROUND}
            block = replace(block, notes=first.notes, diagnostics=background)
            return several(block, strongest, entries, triangle, center, request, rng)
    estimate = several(first, strongest, entries, triangle, center, request, rng)
    if origin is not None and not estimate.exact:
        return estimate.withheld(GRAM)
    if center and estimate.judgement.evidence and may_be_correlations(Y) and is_real(estimate.offset or 0, entries):
        return estimate.noting(COMMON_FACTOR.format(estimate.offset))
    return estimate


def _contains(estimate: Estimate, block: Estimate) -> bool:
    """Whether the search found the block and further rows with it, whose diagonal entries noise has lowered."""
    more_rows = np.count_nonzero(estimate.vector) > np.count_nonzero(block.vector)
    return bool(estimate.method == "sparse" and more_rows and (estimate.vector @ block.vector) ** 2 > _SHARED)
