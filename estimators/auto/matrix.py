"""`auto` for a symmetric matrix: PCA, walks and entrywise transforms compete on held-out entries."""

from math import sqrt
from typing import Any

import numpy as np

from ..inputs import Array
from ..results import Recovery
from ..spectral import unit
from .cautions import cautions, effective_rows
from .choice import EVIDENCE, Judge
from .dependence import GRAM, is_gram
from .directions import Direction, Search
from .entries import Entries, tame, upper_triangle
from .fit import Fit, exact_factor, least_squares
from .transforms import transforms

_SHOWN = 10  # eigenvalues reported at each end
_HANDFUL = 7  # rows, up to which no entry can be spared for a fold


def recover_matrix(Y: Array, seen: Array | None, center: bool, rng: np.random.Generator) -> Recovery:
    """`seen` marks the entries that are not missing, if any are."""
    n = len(Y)
    if seen is None and (factor := exact_factor(Y)):
        x, sign = factor
        diagnostics = {"spectrum": [float(sign * np.linalg.norm(x) ** 2), 0.0][::sign]}
        return Recovery(x, "pca", diagnostics, cautions(x, True), None, sign, None, 1.0, True, 0.0)
    upper = upper_triangle(n)
    center = center and (n > 3 or not np.ptp(Y))  # three entries cannot tell an offset from a spike
    entries = tame(Y[upper], n, seen=None if seen is None else seen[upper], center=center, pairs=True)
    if not entries.scale:
        flat = np.ones(n)
        warnings = cautions(flat, False, entries)
        return Recovery(flat, "pca", {"spectrum": [0.0]}, warnings, None, 1, None, 0.0, False, entries.offset)

    search = Search(entries, n, center, rng)
    result = _dominant(search, center)
    if result is None:
        found = search.directions("pca") + search.directions("walks")
        for transform in transforms(entries.sample(rng)):
            found += search.directions(transform.name, transform)
        result = _contest(search, found, center)
    if seen is None and result.evidence and is_gram(Y, entries):
        return Recovery(**{**vars(result), "evidence": None, "overlap": None, "warnings": (GRAM, *result.warnings)})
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
    clean = noise < 0.1 * min(1, spare / 10) + 1e-6 and (effective_rows(fit.vector) > 2.5 or noise < 1e-6)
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
        snr=snr if evidence else None,
        overlap=max(1 - n / (search.degree * snr**2), 0.0) if evidence else 1 / n,
        evidence=evidence,
        offset=entries.offset + entries.scale * fit.offset,
    )


def _contest(search: Search, found: list[Direction], center: bool) -> Recovery:
    entries, n = search.entries, search.n
    judge = Judge(search.held, search.typical)
    winner = judge.choose(found)
    evidence, coefficient = judge.evidence(winner), judge.coefficient(winner)
    overlap = _overlap(winner, evidence, n)
    vector = unit((search.with_mean(winner) if center and evidence else winner.vector).astype(float))
    strength = coefficient / max(winner.overlap - (1 - winner.overlap) / 9, 0.05)  # a refit has less overlap
    # Centering left the spike without the square of its mean, and a refit caught only that part.
    strength *= 1.0 if not center else _restored(winner.vector, vector)
    if winner.method == "pca" and evidence and overlap > 0.9:
        fit = least_squares(entries, vector, winner.sign, center)
        if (fit.vector @ vector) ** 2 > 0.8:
            vector, strength = fit.vector, fit.strength
    noise = sqrt(max(1 - strength**2 * (1 - center * (n * vector.mean() ** 2) ** 2) / n**2, 1e-4))
    rival = any(
        other.method == winner.method
        and other is not winner
        and other.held is winner.held
        and other.z > EVIDENCE
        and _comparable(other, winner)
        for other in found
    )
    diagnostics = {
        **_shown(winner.spectrum),
        "z": winner.z,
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
        overlap=overlap,
        evidence=evidence,
        offset=entries.offset - (center and evidence) * entries.scale * strength * float(vector.mean()) ** 2,
    )


def _restored(before: Array, after: Array) -> float:
    """The whole spike's strength over that of its centered form along `before`."""
    n, before = len(after), unit(before.astype(float))
    return 1 / max(float(before @ after) ** 2 - float(n * before.mean() * after.mean()) ** 2, 0.02)


def _comparable(other: Direction, winner: Direction) -> bool:
    return other.eigenvalue > 0.8 * winner.eigenvalue and other.size > 0.5 * winner.size - winner.linear.stderr


def _overlap(winner: Direction, evidence: bool, n: int) -> float:
    return winner.overlap


def _shown(spectrum: Array) -> dict[str, Any]:
    return {"spectrum": spectrum[:_SHOWN].tolist(), "spectrum_bottom": spectrum[-_SHOWN:].tolist()}
