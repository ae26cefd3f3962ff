"""The directions that one matrix proposes, each with its twins: the same direction, found without a fold.

The constants were tuned on the settings of benchmarks/accuracy.py.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.rectangle import Rectangle
from ...data.transforms import Transform
from ...linalg.lanczos import ENDS
from ..judging.choice import CLEAR, CREDIBLE, Candidate
from ..judging.holdout import doubt, effective_count, overlap_at
from .refits import FoldedMatrix
from .sparse import sparse_refits
from .table_sparse import sparse_table_refits

_SETTLED = 0.8  # the overlap of a dense direction that makes the search for a sparse one needless
_SETTLED_IF_LARGE = 0.3  # the same in a large table, where that search would take most of the time
_DENSE = 0.2  # of the rows
_SETTLED_IF_FLAT = 0.45  # the same for a direction in a matrix that is as evenly spread as noise
_FLAT = 0.3  # of the rows; a Gaussian vector is spread over a third
_FEW_ROWS = 10  # of a table, on which an outlier may be noise
_PROMISING = 1.5  # standard errors that a sparse direction must score to compete
_GAP = 0.03  # of the bulk's width: no narrower gap sets an outlier apart
_SAME = 0.25  # the overlap from which a vector and its twins are one direction
_CHANCE = 3  # the squared z-score below which two directions are taken not to mix


@dataclass(frozen=True, eq=False)
class Direction(Candidate):
    noise: float  # the standard deviation of the transformed entries, without the spikes
    eigenvalue: float  # in units where the bulk ends near 2
    runners_up: Array | None  # the refits' next eigenvectors at its end, unless a gap shows where the outliers stop
    spectrum: Array  # the matrix's Ritz values, in the same units


class Proposals:
    """The directions in one transform of a matrix, or in its walks. A `brief` look resolves only clear ones."""

    def __init__(self, matrix: FoldedMatrix, method: str, transform: Transform | None, brief: bool = False) -> None:
        self.matrix, self.method, self.transform = matrix, method, transform
        values = matrix.values(transform)
        self.held = matrix.held_of(values) if transform else matrix.held.copy()
        self.rests = matrix.rests(transform)
        spectra = matrix.walk_spectra(values, brief) if method == "walks" else matrix.spectra(values, self.rests, brief)
        self.spectrum, self.ends = spectra[0]
        self.refits = [ends for _, ends in spectra[1:]]
        self.top = _outliers(self.spectrum, matrix.n)
        self.bottom = 0 if matrix.layout.is_mirrored else _outliers(-self.spectrum[::-1], matrix.n)

        # An outlier s + 1/s holds about s^2 / n of the variance, and the rest is left to the noise.
        outliers = self.spectrum[np.r_[: self.top, -self.bottom : 0]]
        explained = np.maximum(outliers**2 - 2, 0).sum() / max(matrix.n - 2, 1)
        if matrix.layout.is_mirrored:  # a squared singular value, beyond what a row and a column of noise hold
            of_noise = matrix.n * matrix.entries.count / len(matrix.entries.seen)
            explained = np.maximum((outliers / matrix.unit) ** 2 - of_noise, 0).sum() / matrix.entries.count
        self.noise = sqrt(max(1 - explained, 1e-6))

    def directions(self, restore_mean: bool, may_be_sparse: bool = True) -> list[Direction]:
        """With `restore_mean`, the constant vector is signal, which a transform has lost."""
        found = self._eigenvectors()
        if may_be_sparse and self.method != "walks" and not self._is_settled(found):
            found += self._sparse()
        if self.transform and restore_mean:
            found += [mixed for lost in found for mixed in self._with_constant(lost)]
        return found

    def _is_settled(self, found: list[Direction]) -> bool:
        """Whether one of these is so accurate, and on so many rows, that a sparse direction could not beat it."""
        layout, dense = self.matrix.layout, _DENSE * self.matrix.n
        if not layout.is_mirrored and leads_flat(found, standard_errors=CLEAR):
            return True
        enough = _SETTLED_IF_LARGE if layout.is_large else _SETTLED
        return any(d.overlap > enough and effective_count(d.vector) > dense for d in found)

    def _eigenvectors(self) -> list[Direction]:
        """Those that stand out at either end of the spectrum, and the next one at each end."""
        ranks = np.r_[: self.top + 1]
        if len(self.spectrum) > 1 and not self.matrix.layout.is_mirrored:
            ranks = np.r_[ranks, -self.bottom - 1 : 0]
        twins = np.array([self._twins(ranks, refit) for refit in self.refits])  # fold, rank, row
        signs = np.sign(self.spectrum[ranks])
        scores = signs * [self._snr(twin) for twin in twins.swapaxes(0, 1)]
        # Removing a fold from a strong spike leaves a pattern of holes, which that fold then scores below zero.
        keep = (scores > 0) | (ranks == 0)
        ranks, twins = ranks[keep], twins[:, keep]
        overlaps = np.array([overlap_at(score, self.matrix.layout.aspect) for score in scores[keep]])
        sizes = abs(self.spectrum[ranks]) / self.noise

        outlying = (ranks < self.top) & (ranks >= -self.bottom)
        mixes = np.eye(len(ranks), dtype=np.float32)
        if self.transform and outlying.sum() > 1:
            mixes[np.ix_(outlying, outlying)] = self._unmix(twins[:, outlying])
        found = []
        for mix in mixes:
            overlap, size = float(mix**2 @ overlaps), float(mix**2 @ sizes)
            found.append(self._scored(self.method, mix @ self.ends[ranks], mix @ twins, overlap=overlap, size=size))
        return found

    def _sparse(self) -> list[Direction]:
        matrix, ends = self.matrix, [self.ends, *self.refits]
        if isinstance(matrix.layout, Rectangle):
            found = sparse_table_refits(matrix, matrix.layout, ends, self.rests)
        else:
            found = sparse_refits(matrix, ends)
        if found is None:
            return []
        vector, height, twins = found
        sign = np.sign(height)
        overlap = overlap_at(sign * self._snr(twins), self.matrix.layout.aspect)
        direction = self._scored("sparse", vector, twins, overlap=overlap, size=abs(height) / self.noise)
        return [direction] if sign * direction.own.z > _PROMISING else []

    def _with_constant(self, lost: Direction) -> list[Direction]:
        """The eigenvectors of the data in the span of a direction and the constant vector."""
        pairs = beside_constant(np.vstack([lost.vector, lost.twins]))
        found = []
        for mix in self._unmix(pairs[1:]):
            mixed, overlap = mix @ pairs, float(mix**2 @ [lost.overlap, 1])
            found.append(self._scored(lost.method, mixed[0], mixed[1:], overlap=overlap, size=lost.eigenvalue))
        return found

    def _snr(self, twins: Array) -> float:
        """Their held-out score, in units where the bulk ends at 2."""
        matrix = self.matrix
        score = matrix.score(matrix.pattern(twins), self.held)
        return score.value * sqrt(matrix.degree) / (matrix.layout.span * self.noise)

    def _scored(self, method: str, vector: Array, twins: Array, *, overlap: float, size: float) -> Direction:
        matrix = self.matrix
        pattern, factor = matrix.pattern(twins), doubt(overlap, len(twins))
        own = matrix.score(pattern, self.held).widened(factor)
        outliers, next_rank = (self.top, 1) if own.value > 0 else (self.bottom, -2)
        return Direction(
            method=method,
            transform=self.transform,
            vector=_agreed(vector, twins) if abs(own.z) > CREDIBLE else vector,
            twins=twins,
            held=self.held,
            pattern=pattern,
            linear=matrix.score(pattern, matrix.held).widened(factor),
            own=own,
            overlap=overlap,
            noise=self.noise,
            eigenvalue=size,
            runners_up=None if outliers else np.array([refit[next_rank % len(refit)] for refit in self.refits]),
            spectrum=self.spectrum / self.noise,
        )

    def _twins(self, ranks: Array, refit: Array) -> Array:
        """The refit's eigenvectors of these ranks; but several outliers at one end may have mixed, and are matched.

        Matching looks at the whole matrix, held-out entries included. That is harmless only for outliers.
        """
        twins = refit[np.clip(ranks, -len(refit), len(refit) - 1)]
        above = (ranks >= 0) & (ranks < self.top)
        below = (ranks < 0) & (ranks >= -self.bottom)
        for group in above, below:
            if group.any() and self._may_be_loud_rows(ranks[group]):
                agreement = np.einsum("ij,ij->i", self.ends[ranks[group]], twins[group])
                twins[group] *= np.copysign(1, agreement)[:, None]
            elif group.any():
                left, _, right = np.linalg.svd(self.ends[ranks[group]] @ twins[group].T)
                twins[group] = left @ right @ twins[group]
        return twins

    def _may_be_loud_rows(self, ranks: Array) -> bool:
        """In a table, a row of larger noise makes an outlier too, and held-out entries decide how such outliers mix."""
        layout = self.matrix.layout
        if not isinstance(layout, Rectangle):
            return False
        return any(effective_count(vector[: layout.rows]) < _FEW_ROWS for vector in self.ends[ranks])

    def _unmix(self, twins: Array) -> Array:
        """Rotate eigenvectors to those of the data within their span, as far as the held-out entries warrant.

        Where laws differ by entry, a transform has false spikes, which mix with the true one. The data have none.
        """
        matrix, size = self.matrix, twins.shape[1]
        form = np.zeros((size, size))
        for a, b in zip(*np.triu_indices(size), strict=True):
            score = matrix.score(matrix.pattern(twins[:, a], twins[:, b]), matrix.held, mixed=a != b)
            shrinkage = max(0, 1 - _CHANCE / max(score.z**2, 1))
            form[b, a] = score.value if a == b else shrinkage * score.value / 2
        return np.linalg.eigh(form)[1].T.astype(np.float32)


def leads_flat(found: list[Direction], standard_errors: float) -> bool:
    """Whether the best of a matrix's directions has so high a linear score, and is as evenly spread as noise."""
    best = max(found, key=lambda direction: direction.overlap)
    is_flat = effective_count(best.vector) > _FLAT * len(best.vector)
    return is_flat and best.overlap > _SETTLED_IF_FLAT and abs(best.linear.z) > standard_errors


def _outliers(spectrum: Array, n: int) -> int:
    """How many of the decreasing values stand clear of the ones that follow."""
    if len(spectrum) < 2 * ENDS + 2:
        return 0
    gaps = spectrum[: ENDS - 1] - spectrum[1:ENDS]
    width = spectrum[ENDS - 1] - spectrum[-ENDS]
    spacing = 2 * n ** (-2 / 3)  # a generous one, at the edge of a semicircle
    clear = np.flatnonzero(gaps > max(_GAP, spacing) * width + 1e-3)
    return int(clear[-1]) + 1 if len(clear) else 0


def _agreed(vector: Array, twins: Array) -> Array:
    """The vector; or what its twins have in common, if it is not the direction that earned them their score."""
    if np.mean((twins @ vector) ** 2) > _SAME:
        return vector
    return np.linalg.svd(twins, full_matrices=False)[2][0]


def beside_constant(rows: Array) -> Array:
    """For each row an orthonormal pair: the row centered and signed like the first, and the constant vector."""
    centered = rows - rows.mean(axis=1, keepdims=True)
    centered /= np.copysign(np.linalg.norm(centered, axis=1) + 1e-20, centered @ centered[0])[:, None]
    return np.stack([centered, np.full_like(centered, 1 / sqrt(rows.shape[1]))], axis=1)
