"""The spiked Wigner and spiked tensor models, and the overlap by which an estimate is judged."""

from functools import lru_cache
from math import prod, sqrt
from typing import Any

import numpy as np

from ..core.containers import series_labels
from ..core.inputs import Array, Rng, generator, integer, numbers, real
from ..core.labels import Labels, match_entries
from ..core.limits import afford
from .laws import Law
from .noise import Index, Noise, as_noise, as_prior

KEPT_ENTRIES = 2**18  # layouts up to this size (a few MiB) are kept, since Monte Carlo asks for them again and again


def spiked_matrix(
    n: int,
    snr: float,
    noise: str | Law | Noise = "gaussian",
    prior: Any = "rademacher",
    rng: Rng = 0,
    *,
    size: int | None = None,
) -> tuple[Array, Array]:
    """Draw a symmetric Y = lam x x' + W with lam = snr / sqrt(n), diagonal included.

    Parameters
    ----------
    n : int
        The side of Y.
    snr : float
        The strength of the spike. Under Gaussian noise, PCA starts to see it at 1.
    noise : str, Law or Noise, default "gaussian"
        The law of W's entries, which have mean 0 and variance 1: an object, or a name such as "student-t(3)".
    prior : str, Law or array_like, default "rademacher"
        The law of x's independent coordinates; or a fixed x, which is used as given.
    rng : int or Generator, default 0
        The source of randomness.
    size : int, optional
        Add a leading axis of this many independent draws.

    Returns
    -------
    Y : array
        The data.
    x : array
        The spike.

    Examples
    --------
    >>> Y, x = spiked_matrix(50, 1.5, noise="student-t(3)", rng=0)
    >>> Y.shape, bool((Y == Y.T).all())
    ((50, 50), True)
    """
    lam = real("snr", snr) / sqrt(integer("n", n))
    return spiked_tensor(n, order=2, lam=lam, noise=noise, prior=prior, symmetric=True, rng=rng, size=size)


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
    """Draw T = lam x^(order) + W.

    Parameters
    ----------
    n : int
        The side of T.
    order : int
        The number of its axes, at least 2.
    lam : float
        The strength of the spike.
    noise : str, Law or Noise, default "gaussian"
        The law of W's entries, which have mean 0 and variance 1: an object, or a name such as "student-t(3)".
    prior : str, Law or array_like, default "rademacher"
        The law of x's independent coordinates; or a fixed x, which is used as given.
    symmetric : bool, default False
        Whether W has one entry for each multiset of indices. Otherwise all its entries are independent.
    rng : int or Generator, default 0
        The source of randomness.
    size : int, optional
        Add a leading axis of this many independent draws.

    Returns
    -------
    T : array
        The data.
    x : array
        The spike.

    Examples
    --------
    >>> T, x = spiked_tensor(10, 3, lam=0.5, size=4)
    >>> T.shape, x.shape
    ((4, 10, 10, 10), (4, 10))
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

    if symmetric:
        layout = _kept_layout if n**order <= KEPT_ENTRIES else symmetric_layout
        index, position = layout(n, order)
    else:
        index, position = np.indices((n,) * order, sparse=True), None
    T = noise.sample(index, x, random)
    if lam:
        T += prod((x[..., i] for i in index), start=lam)
    if position is not None:
        T = np.take(T, position, axis=-1)
    return T, x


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
