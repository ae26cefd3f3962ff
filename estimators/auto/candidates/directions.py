"""The directions that one matrix proposes, each with its twins: the same direction, found without a fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries, pair_at
from ...data.transforms import Transform
from ...data.triangle import Triangle
from ...linalg.bethe import walk_extremes, walk_weights
from ...linalg.lanczos import ENDS, extremes, steps_for
from ..judging.choice import CREDIBLE, Candidate
from ..judging.holdout import Folds, Score, coefficient, doubt, effective_count, overlap_at
from .denoise import denoise
from .sparse import sparse_direction


@dataclass(frozen=True, eq=False)
class Direction(Candidate):
    noise: float  # the standard deviation of the transformed entries, without the spikes
    eigenvalue: float  # in units where the bulk ends near 2
    runners_up: Array | None  # the refits' next eigenvectors at its end, unless a gap shows where the outliers stop
    spectrum: Array  # the matrix's Ritz values, in the same units


class Search:
    """Finds directions in transforms of one matrix, with the same folds and the same start for all."""

    def __init__(self, entries: Entries, triangle: Triangle, center: bool, rng: np.random.Generator) -> None:
        n = len(triangle.array)
        self.entries, self.triangle, self.n = entries, triangle, n
        self.degree = 2 * entries.count / n  # entries seen in a row
        self.has_mean = not center and abs(entries.values.sum()) > 4 * sqrt(entries.count)
        self.start = rng.standard_normal(n)
        # A score's error falls as the root of the degree times the folds, so a large matrix needs few of them.
        self.folds = Folds.draw(entries.seen, ceil(4000 / self.degree), rng)
        self.pairs = [pair_at(self.folds.positions[part], n) for part in self.folds.parts]
        self.held = entries.values[self.folds.positions].astype(np.float32)
        self.typical = 1 / n**2

    def glance(self) -> tuple[Array, Array]:
        """`extremes` of the data from a few steps: enough to see a spike that dwarfs the noise."""
        self.triangle.fill(self.entries.values)
        return extremes(self._product, self.start, self.n if self.n <= 30 else 6)

    def directions(self, method: str, transform: Transform | None = None) -> list[Direction]:
        """The eigenvectors that stand out at either end of the spectrum, and the next one at each end."""
        values = transform(self.entries) if transform else self.entries.values
        held = values[self.folds.positions].astype(np.float32)
        (spectrum, ends), *refits = self._spectra(values, walks=method == "walks")
        top, bottom = _outliers(spectrum, self.n), _outliers(-spectrum[::-1], self.n)
        chosen = np.r_[: top + 1, -bottom - 1 : 0] if len(spectrum) > 1 else np.r_[0]
        twins = np.array([_twins(ends, chosen, refit, top, bottom) for _, refit in refits])
        vectors, eigenvalues = ends[chosen], spectrum[chosen]
        clear = (chosen < top) & (chosen >= -bottom)
        # The share of the variance that is left to the noise.
        explained = np.maximum(eigenvalues[clear] ** 2 - 2, 0).sum() / (self.n - 2)
        noise = sqrt(max(1 - explained, 1e-6))
        unit = self.n / sqrt(self.degree) * noise
        own = np.array([self.score(self.pattern(twin), held).value for twin in twins.swapaxes(0, 1)])
        agreed = own * np.sign(eigenvalues) / unit
        # Removing a fold from a strong spike leaves a pattern of holes, which that fold then scores below zero.
        keep = (agreed > 0) | (chosen == 0)
        overlaps = np.array([overlap_at(score) for score in agreed[keep]])
        vectors, twins, clear, sizes = vectors[keep], twins[:, keep], clear[keep], abs(eigenvalues[keep]) / noise

        runners_up = [
            None if outliers else np.array([refit[rank % len(refit)] for _, refit in refits])
            for outliers, rank in ((top, 1), (bottom, -2))
        ]
        mixes = np.eye(len(vectors), dtype=np.float32)
        if transform and clear.sum() > 1:
            mixes[np.ix_(clear, clear)] = self._unmix(twins[:, clear])

        def direction(name: str, vector: Array, twin: Array, overlap: float, size: float) -> Direction:
            pattern, factor = self.pattern(twin), doubt(overlap, len(twin))
            linear, own = (self.score(pattern, data).widened(factor) for data in (self.held, held))
            vector = _agreed(vector, twin) if abs(own.z) > CREDIBLE else vector
            return Direction(
                method=name,
                transform=transform,
                vector=vector,
                twins=twin,
                held=held,
                pattern=pattern,
                linear=linear,
                own=own,
                overlap=overlap,
                noise=noise,
                eigenvalue=size,
                runners_up=runners_up[0 if own.value > 0 else 1],
                spectrum=spectrum / noise,
            )

        found = [direction(method, m @ vectors, m @ twins, float(m**2 @ overlaps), float(m**2 @ sizes)) for m in mixes]
        settled = method == "walks" or any(d.overlap > 0.8 and effective_count(d.vector) > self.n / 5 for d in found)
        if not settled and (sparse := self._sparse([ends, *(refit for _, refit in refits)])):
            vector, height, twin = sparse
            score = self.score(self.pattern(twin), held).value * np.sign(height) / unit
            thin = direction("sparse", vector, twin, overlap_at(float(score)), abs(height) / noise)
            found += [thin] if np.sign(height) * thin.own.z > 1.5 else []
        if transform and self.has_mean:  # a transform has lost the mean, which only the data can put back
            for lost in found[:]:
                pair = _beside_constant(np.vstack([lost.vector, lost.twins]))
                for m in self._unmix(pair[1:]):
                    mixed, overlap = m @ pair, float(m**2 @ [lost.overlap, 1])
                    found.append(direction(lost.method, mixed[0], mixed[1:], overlap, lost.eigenvalue))
        return found

    def denoised(self, found: Direction) -> Direction:
        """The direction and its twins after message passing, scored anew."""
        self.triangle.fill(found.transform(self.entries) if found.transform else self.entries.values)
        sign, strength = (1 if found.own.value > 0 else -1), 1 / sqrt(1 - found.overlap)
        factor = sign / (found.noise * sqrt(self.degree))
        passed = []
        for (pairs, _), start in zip(self._without_each_fold(), [found.vector, *found.twins], strict=True):
            kept = sqrt(1 - 2 * pairs.shape[1] / (self.degree * self.n))
            passed.append(denoise(partial(self.triangle.product, factor=factor / kept), start, strength * kept))
        twins = np.array(passed[1:])
        pattern, widen = self.pattern(twins), doubt(found.overlap, len(twins))
        linear, own = (self.score(pattern, data).widened(widen) for data in (self.held, found.held))
        overlap = min(found.overlap * own.value / found.own.value, 1 - (1 - found.overlap) / 10)
        return replace(found, vector=passed[0], pattern=pattern, linear=linear, own=own, overlap=overlap, twins=twins)

    def with_mean(self, found: Direction) -> Array:
        """The direction with the mean that centering took from it.

        If x = y + m, then x x' is y y' + m (y 1' + 1 y') plus a constant, so the rows' sums give m.
        """
        pair = _beside_constant(np.vstack([found.vector, found.twins]))
        square, cross = self.pattern(pair[1:, 0]), self.pattern(pair[1:, 0], pair[1:, 1])
        margin = self.score(cross, found.held, 0.5)
        for _ in range(2):  # either term may dwarf the noise, and so hide the other
            core = self.score(square, found.held - margin.value * cross)
            margin = self.score(cross, found.held - core.value * square, 0.5)
        if abs(core.z) < 4 or abs(margin.z) < 3:
            return found.vector
        return np.array([1, margin.value / (2 * core.value)]) @ pair[0]

    def pattern(self, u: Array, v: Array | None = None) -> Array:
        """u_i u_j, or (u_i v_j + v_i u_j) / 2, on the held-out entries; u and v have a row for each fold."""
        if v is None:
            return np.concatenate([a[i] * a[j] for a, (i, j) in zip(u, self.pairs, strict=True)])
        return (self.pattern(u + v) - self.pattern(u - v)) / 4

    def score(self, pattern: Array, held: Array, mass: float = 1.0) -> Score:
        return coefficient(pattern, held, mass * self.typical)

    def _product(self, v: Array) -> Array:
        return self.triangle.product(v, self.degree**-0.5)

    def _spectra(self, values: Array, walks: bool) -> list[tuple[Array, Array]]:
        """`extremes` of the whole matrix, then of the matrix without each fold."""
        triangle, steps = self.triangle, steps_for(self.n)
        if walks:
            values, loads = walk_weights(values, self.n)
            total, loads = triangle.row_sums(loads), loads[self.folds.positions]
        triangle.fill(values)
        found = []
        for (i, j), part in self._without_each_fold():
            if walks:
                lost = np.bincount(i, loads[part], self.n) + np.bincount(j, loads[part], self.n)
                spectrum, vectors = walk_extremes(triangle.product, total - lost, self.start, steps)
                found.append((2 * spectrum, vectors))
            else:
                found.append(extremes(self._product, self.start, steps))
        return found

    def _without_each_fold(self) -> Iterator[tuple[Array, slice]]:
        """Leave the triangle whole, then zero each fold in turn; yield the fold's pairs and its part of the list."""
        flat = self.triangle.array.reshape(-1)
        yield self.pairs[0][:, :0], slice(0)
        for pairs, part in zip(self.pairs, self.folds.parts, strict=True):
            at = pairs[0] * self.n + pairs[1]
            saved, flat[at] = flat[at], 0
            yield pairs, part
            flat[at] = saved

    def _sparse(self, ends: list[Array]) -> tuple[Array, float, Array] | None:
        """A direction on few rows of the triangle, its height and its twins; unless it is no better than noise.

        The search starts from the eigenvectors at the ends and from the rows of largest norm.
        """
        twins, found = [], None
        for _, vectors in zip(self._without_each_fold(), ends, strict=True):
            rows = self.triangle.heaviest_rows(min(max(3, 4_000_000 // self.n**2), self.n))
            starts = np.vstack([vectors[[0, 1 % len(vectors)]], rows, vectors[-1:], rows])
            signs = np.repeat(np.array([1, -1], dtype=np.float32), [len(rows) + 2, len(rows) + 1])
            vector, height, excess = sparse_direction(self._product, starts, signs)
            if found is None and (excess < 0 or not 2 < np.count_nonzero(vector) < self.n / 4):
                return None
            found = found or (vector, height)
            twins.append(vector)
        return found and (*found, np.array(twins[1:]))

    def _unmix(self, twins: Array) -> Array:
        """Rotate eigenvectors to those of the data within their span, as far as the held-out entries warrant.

        Where laws differ by entry, a transform has false spikes, which mix with the true one. The data have none.
        """
        size = twins.shape[1]
        form = np.zeros((size, size))
        for a, b in zip(*np.triu_indices(size), strict=True):
            score = self.score(self.pattern(twins[:, a], twins[:, b]), self.held, 1 if a == b else 0.5)
            form[b, a] = score.value if a == b else score.value / 2 * max(0, 1 - 3 / max(score.z**2, 1))
        return np.linalg.eigh(form)[1].T.astype(np.float32)


def _outliers(spectrum: Array, n: int) -> int:
    """How many of the decreasing values stand clear of the ones that follow."""
    if len(spectrum) < 2 * ENDS + 2:
        return 0
    gaps = spectrum[: ENDS - 1] - spectrum[1:ENDS]
    clear = np.flatnonzero(gaps > max(0.03, 2 * n ** (-2 / 3)) * (spectrum[ENDS - 1] - spectrum[-ENDS]) + 1e-3)
    return int(clear[-1]) + 1 if len(clear) else 0


def _twins(ends: Array, chosen: Array, refit: Array, top: int, bottom: int) -> Array:
    """The refit's eigenvectors of the same ranks; but several outliers at one end may have mixed, and are matched.

    Matching looks at the whole matrix, held-out entries included. That is harmless only for outliers.
    """
    twins = refit[np.clip(chosen, -len(refit), len(refit) - 1)]
    for group in (chosen >= 0) & (chosen < top), (chosen < 0) & (chosen >= -bottom):
        if group.any():
            left, _, right = np.linalg.svd(ends[chosen[group]] @ twins[group].T)
            twins[group] = left @ right @ twins[group]
    return twins


def _agreed(vector: Array, twins: Array) -> Array:
    """The vector; or what its twins have in common, if it is not the direction that earned them their score."""
    if np.mean((twins @ vector) ** 2) > 0.25:
        return vector
    return np.linalg.svd(twins, full_matrices=False)[2][0]


def _beside_constant(rows: Array) -> Array:
    """For each row an orthonormal pair: the row centered and signed like the first, and the constant vector."""
    centered = rows - rows.mean(axis=1, keepdims=True)
    centered /= np.copysign(np.linalg.norm(centered, axis=1) + 1e-20, centered @ centered[0])[:, None]
    return np.stack([centered, np.full_like(centered, 1 / sqrt(rows.shape[1]))], axis=1)
