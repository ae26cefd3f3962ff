"""The Kikuchi product by BLAS (or a sparse product), a slice of the cores at a time."""

from collections.abc import Iterator
from contextlib import suppress
from math import comb

import numpy as np
from scipy.linalg.blas import dgemm

from ..core.inputs import Array
from .entries import Flattening
from .subsets import gather, padded, scatter, unions

_WIDTH = 2048  # columns of V: a wider product is no faster
_POSITION_BYTES = 4
_SLICE_BYTES = 24  # for each position in a slice: twice the 12 that it and its float in V or W take


class SlicedProduct:
    """Half of `memory` holds V, W and their tables for one slice; the other half keeps all the tables, if they fit."""

    def __init__(self, n: int, flat: Flattening, cores: Array, memory: float) -> None:
        self.n, self.flat, self.cores = n, flat, cores
        self.rows, self.parts = comb(n, flat.rows.shape[1] + cores.shape[1]), sum(flat.F.shape)
        self.width = int(np.clip(memory / 2 // (_SLICE_BYTES * self.parts), 1, _WIDTH))
        tables_fit = _POSITION_BYTES * self.parts * len(cores) <= memory / 2
        self.kept = list(self._tables()) if tables_fit else None
        self.spare: list[Array] = []

    def _tables(self) -> Iterator[tuple[Array, Array]]:
        """For each slice of the cores R, the positions of R + B and of R + A."""
        rows, columns = self.flat.rows, self.flat.columns
        for r in range(0, len(self.cores), self.width):
            cores = self.cores[r : r + self.width]
            target = unions(self.n, rows, cores)
            source = target if columns is rows else unions(self.n, columns, cores)
            yield target, source

    def _borrow(self, size: int) -> Array:
        """Room for V and W. It is reused, as fresh pages cost as much as the product; no two threads hold the same."""
        with suppress(IndexError):
            if len(space := self.spare.pop()) >= size:
                return space
        return np.empty(size)

    def __call__(self, X: Array) -> Array:
        F, product = self.flat.F, np.empty((self.rows, X.shape[1]))
        step = max(1, min(self.width // len(self.cores), X.shape[1]))  # vectors share a product while it has room
        space = self._borrow(self.parts * min(self.width, len(self.cores)) * step)
        for c in range(0, X.shape[1], step):
            block = padded(X[:, c : c + step])
            total = np.zeros((self.rows + 1, block.shape[1]))
            for target, source in self.kept or self._tables():
                V = gather(block, source, space)
                W = space[V.size : V.size + target.size * block.shape[1]].reshape(len(target), -1)
                W = _times(F, V, W) if isinstance(F, np.ndarray) else F @ V
                scatter(total, target, W)
            product[:, c : c + step] = total[:-1]
        self.spare.append(space)
        return product


def _times(F: Array, V: Array, W: Array) -> Array:
    """F V, written into W. This is ARPACK's BLAS: NumPy brings another, and the two sets of threads would fight."""
    flipped = not F.flags.c_contiguous
    return dgemm(1.0, V.T, F if flipped else F.T, c=W.T, trans_b=flipped, overwrite_c=True).T
