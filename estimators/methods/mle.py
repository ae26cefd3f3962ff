"""The maximum likelihood estimate of a +-1 spike under Gaussian noise, by trying every one."""

from math import comb

import numpy as np

from ..core.inputs import Array
from ..core.limits import afford
from ..data.results import Recovery
from ..kikuchi.entries import SubsetValues
from ..kikuchi.subsets import gather, padded, subsets, unions

_SLICE = 2**18  # candidates scored at a time: 2 MiB
_FEWEST_ROWS = 64  # of a slice, so that it is still a matrix product at full speed
_SCORE_FLOPS = 50  # reading a score costs as much as some tens of products
_FEATURE_BYTES = 32  # a float for each half, before and after the features are stacked
_MONOMIAL_BYTES = 10  # two int8 while it is multiplied out, and a float for the product with Y


def mle(Y: Array, *, rng: np.random.Generator) -> Recovery:
    """The x in {-1, 1}^n that maximizes the sum of Y_U x^U over sets U of p distinct indices.

    With x cut into halves (a, b), that sum is an inner product of features of a and of b, about n^(p // 2) of them,
    so all 2^(n - 1) values up to sign are the entries of one matrix product.
    """
    n, p, cut = len(Y), Y.ndim, (len(Y) + 1) // 2
    # How many of a set's indices lie in the first half, and how many in the second.
    splits = [(j, p - j) for j in range(p + 1) if j <= cut and p - j <= n - cut]
    features = sum(min(comb(cut, j), comb(n - cut, k)) for j, k in splits)
    afford(
        f"trying all 2^{n} signs",
        flops=2**n * (features + _SCORE_FLOPS),
        memory=2**cut * (_FEATURE_BYTES * features + _MONOMIAL_BYTES * comb(cut, min(p, cut // 2))),
        instead="use n up to about 30, or method='kikuchi'",
    )
    data = SubsetValues.of(Y)
    if not (scale := np.abs(data.values).max()):
        raise ValueError("Y is zero wherever the indices are distinct, so every x is as likely as any other")
    values = padded(data.values / scale)
    a, b = _corners(cut)[::2], _corners(n - cut)  # x_0 = 1
    left, right = [], []
    for j, k in splits:
        A, B = subsets(cut, j), subsets(n - cut, k)
        C = gather(values, unions(n, A, B + cut))
        if len(A) <= len(B):  # the side with fewer monomials gives the features, and the other takes in Y
            left.append(_monomials(a, A))
            right.append(_monomials(b, B) @ C.T)
        else:
            left.append(_monomials(a, A) @ C)
            right.append(_monomials(b, B))
    L, R = np.hstack(left, dtype=float), np.hstack(right, dtype=float)
    best, x = -np.inf, np.ones(n)
    step = max(_FEWEST_ROWS, _SLICE // len(b))
    for first in range(0, len(a), step):
        scores = L[first : first + step] @ R.T
        if p % 2:  # -x scores the opposite
            np.abs(scores, out=scores)
        row, column = divmod(int(scores.argmax()), len(b))
        if scores[row, column] > best:
            best, x = scores[row, column], np.concatenate([a[first + row], b[column]], dtype=float)
    return Recovery(x, diagnostics={"value": float(best * scale)})


def _corners(n: int) -> Array:
    """Every vector of n signs. Row k has -1 where k has a binary 1."""
    bits = (np.arange(2**n)[:, None] >> np.arange(n)) & 1
    return (1 - 2 * bits).astype(np.int8)


def _monomials(corners: Array, sets: Array) -> Array:
    """x^S for each corner x and each set S."""
    products = np.ones((len(corners), len(sets)), dtype=np.int8)
    for column in sets.T:
        products *= corners[:, column]
    return products
