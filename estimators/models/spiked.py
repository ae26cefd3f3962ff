"""The spiked Wigner and spiked tensor models, and the overlap by which an estimate is judged."""

from functools import lru_cache
from math import sqrt
from typing import Any

import numpy as np

from ..core.containers import series_labels
from ..core.inputs import Array, Rng, generator, integer, numbers, real
from ..core.labels import Labels, match_entries
from ..core.limits import afford
from .laws import Law
from .noise import Index, Noise, as_noise, as_prior


def spiked_matrix(
    n: int,
    snr: float,
    noise: str | Law | Noise = "gaussian",
    prior: Any = "rademacher",
    rng: Rng = 0,
    *,
    size: int | None = None,
) -> tuple[Array, Array]:
    """Draw (Y, x) with Y = lam x x' + W symmetric and lam = snr / sqrt(n). See `spiked_tensor` for the options.

    >>> Y, x = spiked_matrix(50, 1.5, noise="student-t(3)", rng=0)
    >>> Y.shape, bool((Y == Y.T).all())
    ((50, 50), True)
    """
    return spiked_tensor(n, 2, real("snr", snr) / sqrt(integer("n", n)), noise, prior, True, rng, size=size)


def spiked_tensor(
    n: int,
    order: int,
    lam: float,
    noise: str | Law | Noise = "gaussian",
    prior: Any = "rademacher",
    symmetric: bool = False,
    rng: Rng = 0,
    *,
    size: int | None = None,
) -> tuple[Array, Array]:
    """Draw (T, x) with T = lam x^(order) + W, where every entry of W has mean 0 and variance 1.

    The entries are independent, or if `symmetric`, independent but for the order of their indices. `prior` is a law
    for i.i.d. coordinates, or a fixed x, which is used as given. `size` adds a leading axis of independent draws.
    """
    n, order, lam = integer("n", n), integer("order", order, 2), real("lam", lam)
    batch = () if size is None else (integer("size", size),)
    afford(f"a tensor with {n}^{order} entries", memory=16 * n**order * (size or 1), instead="use a smaller n or size")
    noise, random = as_noise(noise), generator(rng)
    if isinstance(prior, str | Law | Noise):
        x = as_prior(prior).sample((*batch, n), random)  # type: ignore[arg-type]
    elif (x := numbers(prior, "x")).shape == (n,):
        x = np.broadcast_to(x, (*batch, n)).copy()
    else:
        raise ValueError(f"a fixed x must have n = {n} entries, but has shape {x.shape}")

    # Small layouts are kept, since Monte Carlo asks for them again and again.
    layout = _kept_layout if n**order <= 2**18 else symmetric_layout
    index, position = layout(n, order) if symmetric else (np.indices((n,) * order, sparse=True), None)
    T = noise.sample(index, x, random)
    if lam:
        signal = lam * x[..., index[0]]
        for i in index[1:]:
            signal = signal * x[..., i]
        T += signal
    return (T if position is None else np.take(T, position, axis=-1)), x


def symmetric_layout(n: int, order: int) -> tuple[Index, Array]:
    """The non-decreasing indices, and for every index of the whole tensor, where its sorted form stands."""
    index: Index = (np.arange(n, dtype=np.int32),)
    position: Array = index[0]
    for _ in range(order - 1):
        # In colexicographic order, the tuples that can precede k are a prefix of the shorter tuples.
        counts = np.searchsorted(index[-1], np.arange(n), side="right")
        starts = (np.cumsum(counts) - counts).astype(np.int32)
        last = np.repeat(np.arange(n, dtype=np.int32), counts)
        shorter = np.arange(len(last), dtype=np.int32) - starts[last]
        index = (*(i[shorter] for i in index), last)
        longer: Array = np.empty((n, *position.shape), dtype=np.int32)
        for k in range(n):  # fill the entries whose largest index is k, wherever it stands
            corner: tuple[Any, ...] = (slice(k + 1),) * position.ndim
            face = starts[k] + position[corner]
            for axis in range(longer.ndim):
                longer[(*corner[:axis], k, *corner[axis:])] = face
        position = longer
    return index, position


_kept_layout = lru_cache(maxsize=16)(symmetric_layout)


def overlap(x_hat: Any, x: Any) -> float:
    """The squared cosine between an estimate and the spike.

    Parameters
    ----------
    x_hat, x : array_like, Series or Recovery
        Two nonzero vectors of one length. If both have labels, their entries are matched by label. If the labels
        differ, and those of one side are just 0, 1, 2, ... or 1, 2, 3, ..., they are matched by position.

    Returns
    -------
    float
        From 0, for orthogonal vectors, to 1, for parallel ones of either sign.

    Examples
    --------
    >>> round(overlap([1, 0], [-3, 3]), 12)
    0.5
    """
    u, u_labels = _labeled_vector(x_hat, "x_hat")
    v, v_labels = _labeled_vector(x, "x")
    if u_labels and v_labels and (order := match_entries(u_labels, v_labels, names=("x_hat", "x"))):
        v = v[order]
    if u.ndim != 1 or u.shape != v.shape:
        raise ValueError(f"overlap needs two vectors of one length, not shapes {u.shape} and {v.shape}")
    if not (u.any() and v.any()):
        raise ValueError("the overlap with a zero vector is undefined")
    u, v = u / np.abs(u).max(), v / np.abs(v).max()
    return min(1.0, float((u @ v) ** 2 / (u @ u) / (v @ v)))


def _labeled_vector(x: Any, name: str) -> tuple[Array, Labels | None]:
    """The entries of an array, a Series or a Recovery, and their labels if it has any."""
    if labels := series_labels(x):  # asked first, since a Series gives its entries as attributes too
        return numbers(x, name), labels
    return numbers(getattr(x, "vector", x), name), getattr(x, "labels", None)
