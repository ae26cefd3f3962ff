"""`auto` for a symmetric matrix: PCA, walks and entrywise transforms compete on held-out entries."""

from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np

from ..inputs import Array
from ..results import Recovery
from ..spectral import unit
from .cautions import cautions, effective_rows, spikeless
from .choice import CREDIBLE, EVIDENCE, Judge
from .dependence import GRAM, is_dependent
from .directions import Direction, Search
from .entries import tame, upper_triangle
from .fit import Fit, least_squares
from .transforms import transforms

_SHOWN = 10  # eigenvalues reported at each end
_LEARNABLE = 100  # rows, from which the law of the spike's coordinates can be estimated
_HANDFUL = 7  # rows, up to which no entry can be spared for a fold


def recover_matrix(Y: Array, seen: Array | None, center: bool, rng: np.random.Generator) -> Recovery:
    """`seen` marks the entries that are not missing, if any are."""
    n = len(Y)
    upper = upper_triangle(n)
    center = center and (n > 3 or not np.ptp(Y))  # three entries cannot tell an offset from a spike
    entries = tame(Y[upper], n, seen=None if seen is None else seen[upper], center=center, pairs=True)
    if not entries.scale:
        return spikeless(np.ones(n), "pca", entries)

    search = Search(entries, n, center, rng)
    result = _dominant(search, center)
    if result is None:
        found = search.directions("pca") + search.directions("walks")
        for transform in transforms(entries.sample(rng)):
            found += search.directions(transform.name, transform)
        result = _contest(search, found, center)
    if result.evidence and result.snr is not None and is_dependent(Y, seen):
        return replace(result, evidence=None, overlap=None, warnings=(GRAM, *result.warnings))
    return result


def _dominant(search: Search, center: bool) -> Recovery | None:
    """The least-squares fit, if it leaves next to nothing or if the matrix is too small for anything else."""
    entries, n = search.entries, search.n
    spectrum, vectors = search.glance()
    if n > 30 and max(spectrum[0], -spectrum[-1]) ** 2 < 0.2 * search.degree:
        return None
    spare = entries.count - n - center  # degrees of freedom
    fits = []
    for end, sign in (0, 1), (-1, -1):
        fit = least_squares(entries, start := unit(vectors[end].astype(float)), sign, center)
        # Among so few rows a fit can always run off to one of them, so it counts only if it is all but exact.
        if n <= _HANDFUL and not fit.unexplained < 1e-3 * spare:
            fit = Fit(start, float(spectrum[end]) * sqrt(search.degree), 0.0, 1 - float(spectrum[end]) ** 2 / n)
        fits.append(fit)
    fit = min(fits, key=lambda fit: fit.unexplained * (1 if fit.strength > 0 else 2) - 1e-9 * np.sign(fit.strength))
    noise = sqrt(fit.unexplained * entries.count / spare) if spare > 0 else 1.0
    exact, tight = noise < 1e-6, spare > 2 and noise < 0.3 * min(1, spare / 20)
    clean = exact or (tight and effective_rows(fit.vector) > max(2.5, n / 20) and _stands(fit, noise, center))
    if not clean and n > _HANDFUL:
        return None
    evidence = bool(clean and np.count_nonzero(np.abs(fit.vector) > 1e-4) > 2)
    snr = abs(fit.strength) / (max(noise, 1e-8) * sqrt(n))
    return Recovery(
        fit.vector,
        "pca",
        {**_shown(spectrum), "wild_entries": entries.wild},
        cautions(fit.vector, evidence, entries),
        sign=1 if fit.strength >= 0 else -1,
        snr=snr if evidence and not exact else None,
        overlap=max(1 - n / (search.degree * snr**2), 0.0) if evidence else 1 / n,
        evidence=evidence,
        offset=entries.offset + entries.scale * fit.offset,
    )


def _contest(search: Search, found: list[Direction], center: bool) -> Recovery:
    entries, n = search.entries, search.n
    judge = Judge(search.held, search.typical)
    winner = plain = judge.choose(found)
    if judge.evidence(plain) and plain.method != "sparse" and 0.2 < plain.overlap < 0.99 and n >= _LEARNABLE:
        refined = search.denoised(plain)
        # A false spike raises the transformed score too, so the data must not speak against the change.
        if refined.overlap > plain.overlap + 0.01 and judge.lead(refined, plain) > -1:
            winner = replace(
                refined, vector=refined.vector if (refined.vector @ plain.vector) ** 2 > 0.4 else plain.vector
            )
    evidence, coefficient = judge.evidence(plain), judge.coefficient(winner)
    overlap = _overlap(winner, evidence, n)
    uncenter = center and evidence and winner.method != "sparse"
    vector = unit((search.with_mean(winner) if uncenter else winner.vector).astype(float))
    strength = coefficient / max(overlap - (1 - overlap) / 9, 0.05)  # a refit has less overlap
    strength *= _restored(winner.vector, vector) if center else 1
    noise = sqrt(max(1 - strength**2 * (1 - center * (n * vector.mean() ** 2) ** 2) / n**2, 1e-4))
    if winner.method in ("pca", "sparse") and winner is plain and not winner.transform and evidence and overlap > 0.9:
        fit = least_squares(entries, vector, winner.sign, center)
        spread = effective_rows(fit.vector) > effective_rows(vector) / 3
        if spread and _stands(fit, sqrt(fit.unexplained), center):
            strength, noise = fit.strength, max(sqrt(fit.unexplained), 1e-8)
            vector = fit.vector if winner.method == "pca" else unit(fit.vector * (vector != 0))
    rival = any(_rivals(other, winner) for other in found)
    diagnostics = {
        **_shown(winner.spectrum),
        "z": winner.z,
        "denoised": winner is not plain,
        "transform_parameter": winner.transform.parameter * entries.scale if winner.transform else None,
        "wild_entries": entries.wild,
        "candidates": [
            {"method": c.method, "sign": c.sign, "score": c.linear.value / sqrt(n), "z": c.z, "overlap": c.overlap}
            for c in found
        ],
    }
    return Recovery(
        vector,
        winner.method,
        diagnostics,
        cautions(vector, evidence, entries, rival),
        sign=winner.sign,
        snr=abs(strength) / (noise * sqrt(n)) if evidence else None,
        overlap=float(overlap),
        evidence=evidence,
        offset=entries.offset - (center and evidence) * entries.scale * strength * float(vector.mean()) ** 2,
    )


def _stands(fit: Fit, noise: float, center: bool) -> bool:
    """Whether the fit is a spike. Beside a free offset, a nearly constant vector can also mimic a_i + a_j."""
    n = len(fit.vector)
    return abs(fit.strength) * (1 - center * n * fit.vector.mean() ** 2) > 2.5 * noise * sqrt(n)


def _restored(before: Array, after: Array) -> float:
    """The whole spike's strength over that of its centered form along `before`."""
    n, before = len(after), unit(before.astype(float))
    return 1 / max(float(before @ after) ** 2 - float(n * before.mean() * after.mean()) ** 2, 0.02)


def _rivals(other: Direction, winner: Direction) -> bool:
    """Whether the winner's matrix has another direction, nearly as strong there and borne out by the data."""
    distinct = other.held is winner.held and (other.vector @ winner.vector) ** 2 < 0.1
    strong = other.eigenvalue > 0.8 * winner.eigenvalue and other.size > winner.size / 2 - winner.linear.stderr
    return distinct and strong and other.z > EVIDENCE


def _overlap(winner: Direction, evidence: bool, n: int) -> float:
    """The expected overlap. Without evidence, much of what the best of several candidates scored is luck."""
    if winner.method == "sparse" and winner.z > CREDIBLE:  # only its own rows carry noise, but it may have missed some
        return (winner.overlap + 2 * max(1 - np.count_nonzero(winner.vector) / (n * winner.eigenvalue**2), 0)) / 3
    if evidence:
        return winner.overlap
    size = max(winner.eigenvalue, 2)  # a spike of strength s has the eigenvalue s + 1/s
    spectral = 1 - 4 / (size + sqrt(size**2 - 4)) ** 2
    return max((min(spectral, winner.overlap) + 2 * winner.overlap * min(max(winner.z, 0) / 2.5, 1)) / 3, 1 / n)


def _shown(spectrum: Array) -> dict[str, Any]:
    return {"spectrum": spectrum[:_SHOWN].tolist(), "spectrum_bottom": spectrum[-_SHOWN:].tolist()}
