"""The top eigenvector of the Kikuchi matrix, rounded by voting."""

from dataclasses import replace

import numpy as np

from ..core.inputs import Array
from ..data.results import Recovery
from ..kikuchi import KikuchiOperator, odd_votes, voting_matrix
from ..kikuchi.entries import SubsetValues
from ..kikuchi.operator import MEMORY, default_level
from ..linalg.spectral import top_eigenvector


def kikuchi(Y: Array, *, rng: np.random.Generator, level: int | None = None, memory: float = MEMORY) -> Recovery:
    """Level order // 2 is unfolding; the default is the next one for tensors, while a product is cheap.

    It reads only the entries with distinct indices, and takes some tens to hundreds of products.
    """
    data = SubsetValues.of(Y)
    if data.n == data.order > 2:
        raise ValueError(
            f"at n = order = {data.n} only one entry has distinct indices, and it cannot identify x: "
            "the Kikuchi method needs n > order, so use method='unfolding'"
        )
    if not (scale := np.abs(data.values).max()):
        raise ValueError("Y is zero wherever the indices are distinct, and the Kikuchi matrix reads nothing else")
    level = default_level(data) if level is None else level
    M = KikuchiOperator(replace(data, values=data.values / scale), level, memory)
    value, v = M.top(rng)
    if M.order % 2:
        x = odd_votes(v, M.rmatvec(v), M.n, M.level)
    elif M.level == 1:
        x = v
    elif (votes := voting_matrix(v, M.n, M.level)).any():
        x = top_eigenvector(votes, rng=rng)
    else:
        raise ValueError("the top eigenvector casts no votes: Y has too few nonzero entries for this level")
    return Recovery(x, diagnostics={"level": M.level, "eigenvalue": float(value * scale), "degree": M.degree})
