"""Validation of data that may have missing entries."""

from typing import Any

import numpy as np

from ..core import inputs
from ..core.inputs import Array


def observed(Y: Any, symmetrize: bool) -> Array:
    """Y as a finite tensor, masked only if entries are missing; a matrix must be, or is made, symmetric.

    Where one of an entry and its mirror image is missing, the other stands for both. NaN on the diagonal is missing.

    >>> observed(np.ma.masked_invalid([[np.nan, 2.0], [np.nan, 1.0]]), symmetrize=False).tolist()
    [[None, 2.0], [2.0, 1.0]]
    """
    Y = inputs.mask_diagonal_nan(Y)
    missing = np.ma.getmaskarray(Y) if np.ma.is_masked(Y) else None
    Y = np.ma.filled(Y, 0)
    if missing is not None and Y.ndim == 2 and Y.shape == Y.T.shape:
        Y, missing = np.where(missing, Y.T, Y), missing & missing.T
    Y = inputs.tensor(Y)
    if symmetrize:
        inputs.refuse_skew(Y)
    if Y.ndim == 2 and not symmetrize:
        Y = inputs.symmetric(Y)
    elif symmetrize and missing is None:
        Y = inputs.symmetrize(Y)
    elif symmetrize and missing is not None:
        share = inputs.symmetrize(~missing)
        Y, missing = inputs.symmetrize(Y) / np.where(share, share, 1), share == 0
    if missing is None or not missing.any():
        return Y
    if np.count_nonzero(~missing) == np.count_nonzero(~missing[(np.arange(len(Y)),) * Y.ndim]):
        raise ValueError("every entry off the diagonal is missing")
    return np.ma.array(Y, mask=missing)
